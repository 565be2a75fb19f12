"""An evaluation on the page."""

import pandas as pd
import streamlit as st

from utility_core.evaluation import summary
from utility_core.evaluation.comparison import ReleaseResult
from utility_core.evaluation.results import Evaluation
from utility_core.figures import curves, scores
from utility_core.measures import SCORES
from utility_core.prediction.models import MODELS
from utility_core.ui import form, work
from utility_core.ui.widgets import chart, md
from utility_core.workspace.requests.evaluate import Evaluate

_FORM = form.Form(Evaluate)


def choose_release(evaluation: Evaluation) -> ReleaseResult:
    titles = {release.name: release._title for release in evaluation.releases}
    name = _FORM.pick("Release", "release", titles, help="The release that this page describes.")
    return next(release for release in evaluation.releases if release.name == name)


def choose_model(release: ReleaseResult) -> str:
    titles = {name: MODELS[name].title for name in release.classifiers}
    return _FORM.pick(
        "Model", "model", titles, release._leading_model, help="At first, the best model on the original."
    )


def text_table(frame: pd.DataFrame, left: int = 1) -> None:
    """A small table of text. The columns after the first `left` hold numbers, aligned on the right."""
    helps = {measure.title: measure.help for measure in SCORES.values()}
    columns = {
        name: st.column_config.TextColumn(help=helps.get(name), alignment="left" if place < left else "right")
        for place, name in enumerate(frame.columns)
    }
    st.dataframe(
        frame, hide_index=True, column_config=columns, height="content" if len(frame) < 20 else "auto"
    )


def show_predictions(evaluation: Evaluation, release: ReleaseResult) -> None:
    st.subheader("Predictions", anchor=False)
    with st.columns(2)[0]:
        model = choose_model(release)
    against, residuals = st.tabs(["Predicted against true", "Residuals"])
    with against:
        chart(evaluation.prediction_figure(release, model), "predictions")
        st.caption(
            "Each point is a band of people with like predictions, and its whisker their standard deviation. "
            "A better model keeps to the diagonal, reaches further along it and has shorter whiskers."
        )
    with residuals:
        chart(evaluation.residual_figure(release, model), "residuals")
        st.caption("Taller and narrower around 0 is better. Steps of fewer than 10 people are left out.")
    st.caption(md(summary.real_sentence(release)))


def show_curves(evaluation: Evaluation, release: ReleaseResult) -> None:
    st.subheader("Curves", anchor=False)
    first, second = st.columns(2)
    with first:
        result = release.classifiers[choose_model(release)]
    with second:
        sizes = {name: own.rows for name, own in evaluation.baseline.per_class.items()}
        default = min(sizes, key=sizes.__getitem__) if len(sizes) == 2 else max(sizes, key=sizes.__getitem__)
        held, remember = form.remembered("evaluate/class", default)
        label = form.choice(
            "Class",
            held if held in sizes else default,
            {name: name for name in sizes},
            remember,
            key="class",
            help="Scored against all other classes.",
        )
    conditions = result._conditions
    roc, models, precision, calibration, confusion, per_class = st.tabs(
        [
            "ROC",
            "ROC of all models",
            "Precision and recall",
            "Calibration",
            "Confusion matrices",
            "Scores by class",
        ]
    )
    with roc:
        chart(curves.roc_figure(conditions, label), "roc")
        st.caption("Nearer the top left is better, and the gap between input and output is the cost.")
    with models:
        chart(evaluation.roc_figure(release, "all", label), "roc-models")
        st.caption("One colour for each model: solid on the original, dashed on the release.")
    with precision:
        chart(curves.precision_recall_figure(conditions, label), "precision-recall")
        st.caption("Higher is better. This curve says more than the ROC curve when the class is rare.")
    with calibration:
        chart(curves.calibration_figure(conditions, label), "calibration")
        st.caption("On the diagonal, a probability means what it says.")
    with confusion:
        chart(scores.confusion_figure(conditions), "confusion")
    with per_class:
        text_table(summary.class_rows(evaluation, result), left=2)
    st.caption(md(summary.real_sentence(release)))


def show_scores(evaluation: Evaluation, release: ReleaseResult) -> None:
    st.subheader("Scores", anchor=False)
    st.caption(md(summary.task_sentence(evaluation)))
    text_table(summary.score_rows(evaluation, release), left=2 if release.classifiers else 1)
    if not release.classifiers:
        return
    text_table(summary.kept_rows(release))
    if evaluation.classes:
        st.caption(
            "A Brier skill of 0 means nothing lost, and below 0 is a loss. Relative accuracy is unreliable "
            "where the model's accuracy on the original is not clearly above the baseline's."
        )
    st.subheader("Is the change real, or noise?", anchor=False)
    st.caption(
        f"Output minus input, with {'paired' if release.paired else 'unpaired'} 95% intervals. "
        "One that crosses 0 could be noise."
    )
    chart(evaluation.difference_figure(release), "differences")


def show_comparison(evaluation: Evaluation) -> None:
    st.subheader("All releases", anchor=False)
    chart(evaluation.kept_figure(), "kept")
    text_table(summary.release_rows(evaluation), left=3)


def show_downloads(evaluation: Evaluation) -> None:
    st.subheader("The numbers", anchor=False)
    with st.container(horizontal=True):
        work.download_result(Evaluate, "Scores (CSV)", Evaluation.table, "scores.csv")
        if evaluation.classes:
            work.download_result(Evaluate, "By class (CSV)", Evaluation.class_table, "per_class.csv")
            work.download_result(Evaluate, "ROC curves (CSV)", Evaluation.roc_table, "roc.csv")
        work.download_result(
            Evaluate, "Everything (JSON)", lambda own: own.to_json().encode(), "results.json"
        )
