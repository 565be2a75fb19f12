"""The charts that follow the settings. Only the open tab's is made."""

from collections.abc import Callable, Mapping
from functools import partial
from weakref import WeakKeyDictionary

import streamlit as st

from utility_core.evaluation.comparison import ModelResult
from utility_core.evaluation.results import Figure
from utility_core.figures import curves, regression
from utility_core.figures.style import in_panel
from utility_core.prediction.scores import Scores
from utility_core.ui.evaluate.pin import Pin
from utility_core.ui.evaluate.threshold import Points
from utility_core.ui.evaluate.view import View
from utility_core.ui.widgets import chart

Tabs = Mapping[str, tuple[str, Callable[[], Figure], str]]
"""By title: the chart's key, what makes it, and how to read it."""
_LAST_DRAWN: WeakKeyDictionary[ModelResult, tuple[object, Figure]] = WeakKeyDictionary()
"""Making a figure is a third of a redraw. It is kept with its result, so a class on the example makes one."""


def show_pictures(view: View, pin: Pin | None, label: str | None, points: Points) -> str:
    """Returns how to read the open one."""
    assert view.result is not None
    conditions = {**(pin.conditions if pin else {}), **view.result.conditions}  # the pinned lie underneath
    tabs = _number_tabs(view, conditions) if label is None else _class_tabs(view, conditions, label, points)
    opened, said = st.tabs(list(tabs), key=f"{view.evaluation.task}-tabs", on_change="rerun"), ""
    for tab, (title, (key, make, reading)) in zip(opened, tabs.items(), strict=True):
        if tab.open:
            with tab, st.container(key=f"panel-{key}"):
                said, asked = reading, (key, label, points)
                drawn, figure = _LAST_DRAWN.get(view.result, (None, None))
                if pin or drawn != asked or figure is None:
                    figure = in_panel(make(), legend_inside=key in ("roc", "roc-models"))
                    if not pin:
                        _LAST_DRAWN[view.result] = asked, figure
                chart(figure, key, alt=f"{title}. {reading}")
    return said


def _number_tabs(view: View, conditions: Mapping[str, Scores]) -> Tabs:
    return {
        "Predicted against true": (
            "predictions",
            partial(regression.prediction_figure, conditions, view.evaluation.target),
            "Each point is a band of people with like predictions, and its whisker their standard deviation. "
            "A better model keeps to the diagonal, reaches further along it and has shorter whiskers.",
        ),
        "Residuals": (
            "residuals",
            partial(regression.residual_figure, conditions, view.evaluation.target),
            "Taller and narrower around 0 is better. Steps of fewer than 10 people are left out.",
        ),
    }


def _class_tabs(view: View, conditions: Mapping[str, Scores], label: str, points: Points) -> Tabs:
    return {
        "ROC": (
            "roc",
            partial(curves.roc_figure, conditions, label, points),
            "Nearer the top left is better, and the gap between input and output is the cost.",
        ),
        "ROC of all models": (
            "roc-models",
            partial(curves.models_roc_figure, view.release, label),
            "One colour for each model: solid on the original, dashed on the release.",
        ),
        "Precision and recall": (
            "precision-recall",
            partial(curves.precision_recall_figure, conditions, label, points),
            "Higher is better. This curve says more than the ROC curve when the class is rare.",
        ),
        "Calibration": (
            "calibration",
            partial(curves.calibration_figure, conditions, label),
            "On the diagonal, a probability means what it says.",
        ),
    }
