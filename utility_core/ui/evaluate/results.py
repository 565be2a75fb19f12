"""An evaluation on the page."""

from typing import Any

import pandas as pd
import streamlit as st

from utility_core.disclosure.risk import measure_risk
from utility_core.evaluation import summary
from utility_core.evaluation.export import conditions_of
from utility_core.evaluation.results import Evaluation, ReleaseResult
from utility_core.figures import curves, scores
from utility_core.glossary import TERMS
from utility_core.measures import SCORES
from utility_core.prediction.models import MODELS
from utility_core.ui import form, work
from utility_core.ui.evaluate.running import BUTTON
from utility_core.ui.widgets import (
    VERDICT_TONES,
    chart,
    md,
    show_warnings,
)
from utility_core.workspace.requests.evaluate import Evaluate

_FORM = form.Form(Evaluate)


def choose_release(evaluation: Evaluation) -> ReleaseResult:
    titles = {release.name: summary.release_title(release) for release in evaluation.releases}
    name = _FORM.pick("Release", "release", titles, help="The release that this page describes.")
    return next(release for release in evaluation.releases if release.name == name)


def choose_model(release: ReleaseResult) -> str:
    titles = {name: MODELS[name].title for name in release.classifiers}
    return _FORM.pick(
        "Model", "model", titles, release.verdict().model, help="At first, the best model on the original."
    )


def text_table(frame: pd.DataFrame) -> None:
    """A small table of text, with each metric's help on its column."""
    helps: dict[str, Any] = {m.title: st.column_config.TextColumn(help=m.help) for m in SCORES.values()}
    st.dataframe(frame, hide_index=True, column_config=helps, height="content" if len(frame) < 20 else "auto")


def show_verdict(evaluation: Evaluation, release: ReleaseResult) -> None:
    verdict = release.verdict()
    work.lead(Evaluate, BUTTON, verdict.sentence, VERDICT_TONES[verdict.status])
    for caveat in verdict.caveats:
        st.caption(md(caveat))
    before, after = measure_risk(release._release.original), measure_risk(release._release)
    # Cards of a fixed width wrap on a projector, where columns would cut their text short.
    row = st.container(horizontal=True)
    kept, auc, hidden, suppressed = (row.container(width=210) for _ in range(4))
    gain = SCORES["gain_kept"]
    kept.metric(
        gain.title,
        gain.show(verdict.gain_kept.estimate if verdict.gain_kept else None),
        help=gain.help,
        border=True,
    )
    if verdict.model:
        result = release.classifiers[verdict.model]
        change = f"{result.input.auc:.3f} → {result.output.auc:.3f}"
        auc.metric("AUC, input → output", change, help=SCORES["auc"].help, border=True)
    if after.distorted:
        linked = "n/a" if after.linked_share is None else f"{after.linked_share:.1%}"
        purpose = "The share of rows that distance links to their own. For distorted numbers, k says nothing."
        hidden.metric("Rows that can be linked", linked, help=purpose, border=True)
    else:
        purpose = f"What the anonymisation bought. k-anonymity: {TERMS['k-anonymity']}"
        hidden.metric(
            "Each hides among (k)", f"{before.k or 'n/a'} → {after.k or 'n/a'}", help=purpose, border=True
        )
    share = f"{release.suppressed_rows / evaluation.rows:.1%}"
    suppressed.metric("Rows suppressed", share, help=TERMS["Suppression"], border=True)
    if after.k == 1 and not after.distorted:
        lenient = measure_risk(release._release, missing_matches_any=True).k
        other = (
            f" If a missing cell may match anything, as in sdcMicro, k is {lenient}." if lenient != 1 else ""
        )
        show_warnings(
            [f"The verdict is on utility alone. {after.unique_rows:,} row(s) look like no other.{other}"]
        )
    for warning in after.warnings:
        st.caption(f":material/warning: {md(warning)}")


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
    conditions = conditions_of(evaluation.baseline, result)
    roc, precision, calibration, confusion, per_class = st.tabs(
        ["ROC", "Precision and recall", "Calibration", "Confusion matrices", "Scores by class"]
    )
    with roc:
        chart(curves.roc_figure(conditions, label), "roc")
        st.caption(
            "Nearer the top left is better, and the gap between input and output is the cost. Real rows is "
            "the release's model tested on the original's people."
        )
    with precision:
        chart(curves.precision_recall_figure(conditions, label), "precision-recall")
        st.caption("Higher is better. This curve says more than the ROC curve when the class is rare.")
    with calibration:
        chart(curves.calibration_figure(conditions, label), "calibration")
        st.caption("On the diagonal, a probability means what it says.")
    with confusion:
        chart(scores.confusion_figure(conditions), "confusion")
    with per_class:
        text_table(summary.class_rows(evaluation, result))
    if release.real_reason:
        st.caption(md(f"No test on real rows. {release.real_reason}"))


def show_scores(evaluation: Evaluation, release: ReleaseResult) -> None:
    st.subheader("Scores", anchor=False)
    text_table(summary.score_rows(evaluation, release))
    if not release.classifiers:
        return
    text_table(summary.kept_rows(release))
    st.caption(
        "A Brier skill of 0 means nothing lost, and below 0 is a loss. Relative accuracy is unreliable where "
        "the model's accuracy on the original is not clearly above the baseline's."
    )
    st.subheader("Is the change real, or noise?", anchor=False)
    st.caption(
        f"Output minus input, with {'paired' if release.paired else 'unpaired'} 95% intervals. "
        "One that crosses 0 could be noise."
    )
    chart(scores.difference_figure(release), "differences")
    text_table(summary.difference_rows(release))


def show_comparison(evaluation: Evaluation) -> None:
    st.subheader("All releases", anchor=False)
    chart(scores.kept_figure(evaluation, evaluation.config.tolerance), "kept")
    text_table(summary.release_rows(evaluation))


def show_downloads() -> None:
    st.subheader("The numbers", anchor=False)
    with st.container(horizontal=True):
        work.download_result(Evaluate, "Scores (CSV)", Evaluation.table, "scores.csv")
        work.download_result(Evaluate, "By class (CSV)", Evaluation.class_table, "per_class.csv")
        work.download_result(Evaluate, "ROC curves (CSV)", Evaluation.roc_table, "roc.csv")
        work.download_result(
            Evaluate, "Everything (JSON)", lambda own: own.to_json().encode(), "results.json"
        )
