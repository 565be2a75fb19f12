"""The first screen below the overview: the curves on the left, and the scores and verdict beside them."""

import streamlit as st

from utility_core.prediction.models import MODELS
from utility_core.ui import state, work
from utility_core.ui.evaluate import pictures, scores, threshold, verdict
from utility_core.ui.evaluate.pin import pinned
from utility_core.ui.evaluate.view import View, tuned_model
from utility_core.ui.widgets import md
from utility_core.workspace.requests.evaluate import Evaluate


def show_stage(view: View | None) -> None:
    # Each part keeps its place whether it is filled or not, so that the browser keeps what it has drawn.
    left, right = st.container(key="stage").columns(2, gap="medium")
    picture, controls, reading = left.container(key="pictures"), left.container(), left.container()
    table, answer = right.container(key="earlier-scores"), right.container(key="verdict")
    matrices, pin = right.container(key="earlier-matrices"), pinned(view)
    label: str | None = None
    points: threshold.Points = {}
    if view and view.result:
        if view.evaluation.classes:
            with controls:
                label, points = threshold.choose_points(view)
        with picture:
            said = pictures.show_pictures(view, pin, label, points)
        reading.caption(said)
    else:
        picture.container(key="no-picture").caption("The curves will be drawn here.", text_alignment="center")
    if view:
        with table:
            scores.show_scores(view, pin)
    with answer:
        verdict.show_verdict()
    if view and label is not None:
        with matrices:
            threshold.show_confusion(view, label, points)
    if not work.is_current(Evaluate):
        earlier = ".st-key-pictures .stPlotlyChart { opacity: 0.45; }" * bool(view and not view.sketch)
        st.html(f"<style>.st-key-pictures .modebar-container {{ display: none; }} {earlier}</style>")


def show_status(view: View | None) -> None:
    """What the curves are, where they are not the finished ones of the tuned model."""
    model = MODELS[tuned_model()]
    if view and view.sketch and not view.sketch.whole:
        first, wanted = view.sketch.trees.get(model.name, (0, 0))
        trees = f": {model.in_sentence} from {first} of {wanted:,} trees" if first else ""
        st.badge(f"Provisional{trees}", color="orange")
    elif view and view.result and not state.workspace().config.enabled_models(model.name):
        st.badge(md(f"{model.title} is off, so this is {view.result.model.in_sentence}"), color="gray")
