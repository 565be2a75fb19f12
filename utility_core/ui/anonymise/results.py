"""A release that was made: what speaks against it, what it keeps, and what it looks like."""

from collections.abc import Mapping

import streamlit as st

from utility_core.anonymization.problem import Search
from utility_core.api.anonymize import AnonymizationResult
from utility_core.disclosure.hundred import found_sentence
from utility_core.disclosure.verdict import safety
from utility_core.disclosure.wording import protection_sentence
from utility_core.display import Block, Tone, table, worse
from utility_core.evaluation.summary import class_labels
from utility_core.fidelity.wording import given_up_sentence
from utility_core.figures.hundred import hundred_people
from utility_core.prediction.models import MODELS
from utility_core.serialise import Undefined
from utility_core.ui import picture, state, widgets, work
from utility_core.ui.anonymise import dial
from utility_core.ui.anonymise.hand_over import hand_over
from utility_core.ui.risk.findings import show_findings, show_notes
from utility_core.ui.risk.measures import show_measures
from utility_core.ui.widgets import md
from utility_core.workspace.requests.anonymise import Anonymise

BUTTON = "Make the release"
_PREVIEW_ROWS = 200
_IN_THE_CORNER = {"orientation": "v", "x": 1, "xanchor": "right", "y": 0.03, "bgcolor": "rgba(0, 0, 0, 0)"}


def show_first_screen(result: AnonymizationResult | None, secret: str | None) -> None:
    """The pictures come first and keep their size, so that nothing moves as the dial does."""
    predicts = state.workspace().inputs.roles.target is not None
    left, right = st.columns(2, gap="medium")
    with right:  # first, as the left starts the work on the neighbours, and waits a moment for it
        if predicts:
            _curve(result)
        elif dial.has_dial():
            _people(result)
    with left:
        if dial.has_dial():
            dial.show_dial(secret)
        else:
            _people(result)
    picture.sentence(Anonymise, BUTTON, _sentence(result) if result else None)


def _sentence(result: AnonymizationResult) -> tuple[str, Tone]:
    """A stop comes before any figure that might reassure."""
    risk, verdict = result.risk, safety(result.risk)
    parts = [found_sentence(risk, result.original_risk), given_up_sentence(result.quality)]
    parts = [verdict.brief] if risk.stops else [*parts, verdict.brief]
    return " ".join(filter(None, parts)), worse(verdict.tone, "unsure" if result.warnings else "good")


def _waiting() -> str:
    if state.workspace().is_working_on(Anonymise):
        return "The release is being made."
    return f"Choose a method and its settings in the sidebar, then press {BUTTON}."


def _people(result: AnonymizationResult | None) -> None:
    figure = result and hundred_people({"Release": result.risk})
    picture.picture("made-people", figure, current=work.is_current(Anonymise), waiting=_waiting(), live=True)


def _curve(result: AnonymizationResult | None) -> None:
    figure, about, waiting = None, "", _waiting()
    first = state.workspace().provisional(Anonymise)
    evaluation = first or (result.preview if result else None)
    if isinstance(evaluation, Undefined):
        waiting = f"No model was tried on it. {evaluation.reason}"
    elif evaluation:
        release = evaluation.releases[0]
        model = next(iter(release.classifiers))
        if evaluation.classes:
            per_class = evaluation.baseline.per_class
            label = min(per_class, key=lambda name: (per_class[name].rows < 10, per_class[name].rows))
            figure = evaluation.roc_figure(release.name, model, label)
            about = f"finding '{class_labels(evaluation)[label]}' in '{evaluation.target}'"
            figure.update_layout(legend=_IN_THE_CORNER, margin_t=4)
        else:
            figure = evaluation.prediction_figure(release.name, model)
            about = f"predicting '{evaluation.target}'"
        about = f"A quick look at {about}, with {MODELS[model].in_sentence}."
        if not release.paired and first:
            about += " Provisional: Real rows are still the people whom it was made from."
        elif not release.paired:
            about += " Go by Real rows, as Output is graded on the release itself."
    current = bool(first) or work.is_current(Anonymise)
    picture.picture("made-curve", figure, current=current, waiting=waiting, live=True)
    with st.container(key="under-curve"):
        st.caption(md(about))


def show(result: AnonymizationResult, *, editing: bool) -> None:
    """`editing` is whether a hierarchy shows edits that the release does not have."""
    st.subheader(md(result.name), anchor=False)
    if not result.risk.stops:
        st.markdown(md(f"{protection_sentence(result.risk)} {result.making.promise}"))
    show_findings(result.risk, "made")
    show_notes(result.warnings)
    hand_over(Anonymise, result, lambda current: current, outdated=editing)
    with st.expander("Its first rows, and what was done", icon=":material/table_rows:"):
        frame, first = result.release.source.frame, state.workspace().inputs.roles.quasi_identifiers
        order = sorted(frame.columns, key=lambda name: name not in first)
        st.dataframe(frame[order].head(_PREVIEW_ROWS).astype(str), hide_index=True)
        widgets.show(result.making_blocks())
    with st.expander("Its risk and structural quality", icon=":material/straighten:"):
        show_measures(result.risk, result.quality, result.original_risk, "made")
    if (search := result.making.search) and search.shortlist:
        with st.expander("The shortlist", icon=":material/checklist:"):
            st.caption(
                "These scores are from the folds used for choosing. The evaluation gives the ones to report."
            )
            widgets.show(_shortlist(search, result.making.levels))


def _shortlist(search: Search, chosen: Mapping[str, int] | None) -> list[Block]:
    rows = (
        [
            ", ".join(f"{name} {level}" for name, level in one.levels.items()),
            ", ".join(["chosen"] * (one.levels == chosen) + ["least loss"] * one.least_loss),
            *(f"{score:.3f}" for score in one.scores.values()),
        ]
        for one in sorted(search.shortlist, key=lambda one: -[*one.scores.values()][-1])
    )
    return table(["Levels", "Note", "Quick estimate", "Model's score"], rows, left=2)
