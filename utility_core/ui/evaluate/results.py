"""An evaluation on the page."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from utility_core.evaluation import summary
from utility_core.evaluation.comparison import ReleaseResult
from utility_core.evaluation.results import Evaluation, Figure
from utility_core.measures import SCORES
from utility_core.prediction.models import MODELS
from utility_core.ui import form, state, work
from utility_core.ui.widgets import chart, md
from utility_core.workspace.requests.evaluate import Evaluate

_FORM = form.Form(Evaluate)


def shown_release(evaluation: Evaluation) -> ReleaseResult:
    name = _FORM.request.release
    return next((own for own in evaluation.releases if own.name == name), evaluation.releases[0])


def choose_release(evaluation: Evaluation) -> ReleaseResult:
    titles = {release.name: release._title for release in evaluation.releases}
    _FORM.pick("Release", "release", titles, help="The release that this page describes.")
    return shown_release(evaluation)


def choose_model(release: ReleaseResult, default: str | None = None) -> str:
    titles = {name: MODELS[name].title for name in release.classifiers}
    purpose = "At first, the best model on the original; later, the one whose setting you changed last."
    return _FORM.pick("Model", "model", titles, default or release._leading_model, help=purpose)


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


def _lasting_chart(evaluation: Evaluation, make: Callable[[], Figure], key: str, *view: object) -> None:
    """Made once for an evaluation and a `view` of it, as making figures is most of a redraw."""
    chart(state.workspace().memo(f"evaluate/{key}", (evaluation._protocol, view), make), key)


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
    _lasting_chart(evaluation, lambda: evaluation.difference_figure(release), "differences", release.name)


def show_comparison(evaluation: Evaluation) -> None:
    st.subheader("All releases", anchor=False)
    names = [release.name for release in evaluation.releases]
    _lasting_chart(evaluation, evaluation.kept_figure, "kept", names, evaluation.config.tolerance)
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
