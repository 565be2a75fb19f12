"""The verdict on the model that is shown, and what it rests on."""

from contextlib import suppress

import streamlit as st

from utility_core.assessment import Assessment
from utility_core.disclosure.result import Risk
from utility_core.disclosure.verdict import safety, things_to_check
from utility_core.display import Tone, text, worse
from utility_core.errors import InputError, quoted
from utility_core.glossary import TERMS
from utility_core.measures import RISK, SCORES
from utility_core.ui import state, work
from utility_core.ui.evaluate.running import BUTTON
from utility_core.ui.evaluate.view import View, finished_view
from utility_core.ui.widgets import answer, md, show, warning_lines
from utility_core.workspace.requests.evaluate import Evaluate


def show_verdict() -> None:
    """The page's one banner. A sketch never gives it."""
    view, ended = finished_view(), work.show_ending(Evaluate)
    if view and ended:
        st.caption(md(f"{'Earlier: ' * (not work.is_current(Evaluate))}{_answer(view)[0]}"))
    elif view:
        work.lead(Evaluate, BUTTON, *_answer(view))
    elif not ended:
        answer(_invitation())


def _invitation() -> str:
    workspace = state.workspace()
    if (target := workspace.inputs.roles.target) is None:
        return "Choose the column to predict first, under Columns."
    if (sketch := workspace.provisional(Evaluate)) and sketch.whole:
        return "The scores are in. The verdict comes when the risk has been checked."
    if workspace.is_working_on(Evaluate):
        return f"The models are learning to predict '{target}'. The verdict comes when all have finished."
    return f"Press {BUTTON} to learn how well '{target}' can be predicted from the original and the release."


def _model(view: View) -> str | None:
    return view.result.model.name if view.result else None


def _answer(view: View) -> tuple[str, Tone]:
    """Short, as the findings are on Risk and the grounds are below. A stop comes first."""
    release, risk = view.release, view.release.assessment.risk()
    parts = [release.usefulness(model=_model(view)).sentence]
    if risk.stops:
        parts.insert(0, safety(risk).sentence)
    elif risk.findings:
        parts.append(f"Risk has {things_to_check(risk)} before publishing.")
    elif risk.status == "not_checked":
        parts.append(safety(risk).sentence)
    if others := release.others_changed:
        parts.append(f"It also changes {quoted(others, 2)}.")
    if count := len(_warnings(view)):
        parts.append(f"See the {'warning' if count == 1 else f'{count} warnings'} below.")
    return " ".join(parts), worse(release.verdict(model=_model(view)).tone, safety(risk).tone)


def _warnings(view: View) -> list[str]:
    about_it = (line for about, line in view.evaluation.all_warnings if about in (None, view.release.name))
    return list(dict.fromkeys(about_it))


def show_grounds(view: View) -> None:
    release, risk = view.release, view.release.assessment.risk()
    warning_lines(_warnings(view))
    _show_figures(view)
    caveats = release.verdict(model=_model(view)).caveats
    show(text("note", *caveats, None if release.others_changed else release.changes))
    if not risk.findings:
        st.caption(md(safety(risk).sentence))
    if risk.shown("k") == 1:
        with suppress(InputError):  # too many patterns of blanks
            if (k := _k(Assessment(release.release, missing_matches_any=True).checks())) != "1":
                st.caption(f"k is 1; if a missing cell may match anything, as in sdcMicro, it is {k}.")


def _k(risk: Risk) -> str:
    return RISK["k"].show(risk.k_in_people or risk.k or None)


def _show_figures(view: View) -> None:
    evaluation, release, result, scoring = view.evaluation, view.release, view.result, view.evaluation.scoring
    row = st.container(horizontal=True, key="cards")

    def card(title: str, value: str, purpose: str) -> None:
        row.metric(title, value, help=purpose, border=True)

    if result and (kept := release.usefulness(model=_model(view)).gain_kept):
        card(scoring.kept.title, scoring.kept.show(kept.estimate), scoring.kept.help)
        before, after = result.judged
        title = f"{scoring.headline_title}, input → {'output' if after is result.output else 'real rows'}"
        card(title, f"{before.headline:z.3f} → {after.headline:z.3f}", SCORES[scoring.headline].help)
    risk = release.assessment.risk()
    if risk.stops:  # a k of 13 would reassure, though the file may name everyone
        card("Protection", "Do not publish", md(risk.stops[0].sentence))
    elif risk.shown("k") is not None:
        purpose = f"What the anonymisation bought. k-anonymity: {TERMS['k-anonymity']}"
        card("Smallest group (k)", f"{_k(release.assessment.original_risk())} → {_k(risk)}", purpose)
    elif (share := risk.shown("reidentified_share")) is not None:
        measure = RISK["reidentified_share"]
        card(measure.title, measure.show(share), measure.help)
    card("Rows suppressed", f"{release.suppressed_rows / evaluation.rows:.1%}", TERMS["Suppression"])
