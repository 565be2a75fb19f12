"""An evaluation on the page."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from utility_core.evaluation import summary
from utility_core.evaluation.comparison import ModelResult, ReleaseResult
from utility_core.evaluation.results import Evaluation, Figure
from utility_core.figures.scores import confusion_figure
from utility_core.prediction.models import MODELS
from utility_core.ui import form, state, work
from utility_core.ui.evaluate.view import View
from utility_core.ui.widgets import chart, md, show, text_table
from utility_core.workspace.requests.evaluate import Evaluate

_FORM = form.Form(Evaluate)


def shown_release(evaluation: Evaluation) -> ReleaseResult:
    name = _FORM.request.release
    return next((release for release in evaluation.releases if release.name == name), evaluation.releases[0])


def choose_release(evaluation: Evaluation) -> ReleaseResult:
    titles = {release.name: release.title for release in evaluation.releases}
    _FORM.pick("Release", "release", titles, help="The release that this page describes.")
    return shown_release(evaluation)


def choose_model(release: ReleaseResult) -> str:
    titles = {name: MODELS[name].title for name in release.classifiers}
    purpose = "At first, the best model on the original; later, the one that you chose or tuned last."
    return _FORM.pick("Model", "model", titles, release.leading_model, help=purpose)


def _lasting_chart(evaluation: Evaluation, make: Callable[[], Figure], key: str, *view: object) -> None:
    """Made once for an evaluation and a `view` of it, as making figures is most of a redraw."""
    chart(state.workspace().memo(f"evaluate/{key}", (evaluation.setup, view), make), key)


def show_details(view: View) -> None:
    """Below the first screen. Only the open tab is made."""
    evaluation, release, result = view.evaluation, view.release, view.result
    tabs: dict[str, Callable[[], None]] = {"Every model": partial(_show_models, evaluation, release)}
    if result:
        tabs["Real, or noise?"] = partial(_show_differences, evaluation, release)
    if result and len(evaluation.releases) > 1:
        tabs["All releases"] = partial(_show_releases, evaluation)
    if result and evaluation.classes:
        tabs["Confusion matrices"] = partial(_show_confusion, evaluation, result)
        tabs["Scores by class"] = lambda: text_table(summary.class_rows(evaluation, result), left=2)
    st.subheader("In detail", anchor=False)
    st.caption(md(summary.task_sentence(evaluation)))
    for tab, draw in zip(
        st.tabs(list(tabs), key="detail-tabs", on_change="rerun"), tabs.values(), strict=True
    ):
        if tab.open:
            with tab:
                draw()
    _show_downloads(evaluation)


def _show_models(evaluation: Evaluation, release: ReleaseResult) -> None:
    show(summary.score_blocks(evaluation, release))


def _show_differences(evaluation: Evaluation, release: ReleaseResult) -> None:
    st.caption(
        f"Output minus input, with {'paired' if release.paired else 'unpaired'} 95% intervals. "
        "One that crosses 0 could be noise."
    )
    _lasting_chart(evaluation, lambda: evaluation.difference_figure(release), "differences", release.name)


def _show_releases(evaluation: Evaluation) -> None:
    names = [release.name for release in evaluation.releases]
    _lasting_chart(evaluation, evaluation.kept_figure, "kept", names, evaluation.config.tolerance)
    text_table(summary.release_rows(evaluation), left=3)


def _show_confusion(evaluation: Evaluation, result: ModelResult) -> None:
    labels = summary.class_labels(evaluation)
    with st.container(horizontal=True, key="confusion"):  # a chart each, so that they wrap on a phone
        for name, scores in result.conditions.items():
            chart(confusion_figure({name: scores}, labels), f"confusion-{name}")
    st.caption("Each row is given its likeliest class. Shaded by the share of each true class.")


def _show_downloads(evaluation: Evaluation) -> None:
    with st.container(horizontal=True):
        work.download_result(Evaluate, "Scores (CSV)", Evaluation.table, "scores.csv")
        if evaluation.classes:
            work.download_result(Evaluate, "By class (CSV)", Evaluation.class_table, "per_class.csv")
            work.download_result(Evaluate, "ROC curves (CSV)", Evaluation.roc_table, "roc.csv")
        work.download_result(
            Evaluate, "Everything (JSON)", lambda result: result.to_json().encode(), "results.json"
        )
