"""The charts that follow the settings. Only the open tab's is made."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from utility_core.evaluation import summary
from utility_core.evaluation.comparison import ReleaseResult
from utility_core.evaluation.results import Evaluation, Figure
from utility_core.evaluation.sketch import Sketch
from utility_core.figures import curves, scores
from utility_core.prediction.models import MODELS
from utility_core.ui import form, state, work
from utility_core.ui.evaluate.results import choose_model, shown_release, text_table
from utility_core.ui.widgets import chart, md
from utility_core.workspace.requests.evaluate import Evaluate

Tabs = Mapping[str, Callable[[], None]]
_NO_SAVING = "<style>.st-key-pictures .modebar-container { display: none; }</style>"


@st.fragment
def show_pictures() -> None:
    """From the sketch if it has the release and model that are being looked at, or else the evaluation.

    Streamlit keeps a fragment's arguments, where they would outlive "Forget my data", so it takes none.
    """
    workspace = state.workspace()
    evaluation, sketch = workspace.state.result(Evaluate), workspace.provisional(Evaluate)
    release = shown_release(evaluation) if evaluation else None
    mark = "" if work.is_current(Evaluate) else ":gray-badge[From earlier settings]"
    leading = release._leading_model if release else None
    if sketch and (release is None or _covers(sketch, release)):
        evaluation, release, mark = sketch.evaluation, sketch.evaluation.releases[0], _provisional(sketch)
    if evaluation is None or release is None or not release.classifiers:
        return
    if mark:
        st.html(_NO_SAVING)
    st.subheader(f"{'Curves' if evaluation.classes else 'Predictions'} {mark}", anchor=False)
    first, second = st.columns(2)
    with first:
        model = choose_model(release, leading)
    with second:
        tabs = (_class_tabs if evaluation.classes else _number_tabs)(evaluation, release, model)
    opened = st.tabs(list(tabs), key=f"{evaluation.task}-tabs", on_change="rerun")
    for tab, show in zip(opened, tabs.values(), strict=True):
        if tab.open:
            with tab:
                show()
    st.caption(md(summary.real_sentence(release)))


def _covers(sketch: Sketch, release: ReleaseResult) -> bool:
    own, workspace = sketch.evaluation.releases[0], state.workspace()
    model = workspace.state.request(Evaluate).model or release._leading_model
    coming = workspace.config.models_for(sketch.evaluation.task)
    return own.name == release.name and (model in own.classifiers or model not in coming)


def _provisional(sketch: Sketch) -> str:
    parts = [
        f"{MODELS[name].in_sentence} from {first} of {wanted:,} trees"
        for name, (first, wanted) in sketch.trees.items()
    ]
    return f":orange-badge[Provisional{': ' * bool(parts)}{', '.join(parts)}]"


def _tab(make: Callable[[], Figure], key: str, caption: str) -> Callable[[], None]:
    def show() -> None:
        chart(make(), key)
        st.caption(caption)

    return show


def _number_tabs(evaluation: Evaluation, release: ReleaseResult, model: str) -> Tabs:
    return {
        "Predicted against true": _tab(
            partial(evaluation.prediction_figure, release, model),
            "predictions",
            "Each point is a band of people with like predictions, and its whisker their standard deviation. "
            "A better model keeps to the diagonal, reaches further along it and has shorter whiskers.",
        ),
        "Residuals": _tab(
            partial(evaluation.residual_figure, release, model),
            "residuals",
            "Taller and narrower around 0 is better. Steps of fewer than 10 people are left out.",
        ),
    }


def _class_tabs(evaluation: Evaluation, release: ReleaseResult, model: str) -> Tabs:
    result, label = release.classifiers[model], _choose_class(evaluation)
    conditions = result._conditions
    return {
        "ROC": _tab(
            partial(curves.roc_figure, conditions, label),
            "roc",
            "Nearer the top left is better, and the gap between input and output is the cost.",
        ),
        "ROC of all models": _tab(
            partial(curves.models_roc_figure, release, label),
            "roc-models",
            "One colour for each model: solid on the original, dashed on the release.",
        ),
        "Precision and recall": _tab(
            partial(curves.precision_recall_figure, conditions, label),
            "precision-recall",
            "Higher is better. This curve says more than the ROC curve when the class is rare.",
        ),
        "Calibration": _tab(
            partial(curves.calibration_figure, conditions, label),
            "calibration",
            "On the diagonal, a probability means what it says.",
        ),
        "Confusion matrices": _tab(
            partial(scores.confusion_figure, conditions),
            "confusion",
            "Shaded by the share of each true class.",
        ),
        "Scores by class": lambda: text_table(summary.class_rows(evaluation, result), left=2),
    }


def _choose_class(evaluation: Evaluation) -> str:
    sizes = {name: own.rows for name, own in evaluation.baseline.per_class.items()}
    default = min(sizes, key=sizes.__getitem__) if len(sizes) == 2 else max(sizes, key=sizes.__getitem__)
    held, remember = form.remembered("evaluate/class", default)
    return form.choice(
        "Class",
        held if held in sizes else default,
        {name: name for name in sizes},
        remember,
        key="class",
        help="Scored against all other classes.",
    )
