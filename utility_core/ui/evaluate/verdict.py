"""What the Evaluate page leads with: the verdict, what speaks against the release, and four figures."""

import streamlit as st

from utility_core.disclosure.risk import measure_risk
from utility_core.disclosure.wording import shown
from utility_core.evaluation.comparison import ReleaseResult
from utility_core.evaluation.headline import headline
from utility_core.evaluation.results import Evaluation
from utility_core.glossary import TERMS
from utility_core.measures import RISK, SCORES
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.ui import state, work
from utility_core.ui.evaluate.running import BUTTON
from utility_core.ui.risk.findings import show_findings
from utility_core.ui.widgets import md, show_warnings
from utility_core.workspace.requests.evaluate import Evaluate


def show_verdict(evaluation: Evaluation, release: ReleaseResult) -> None:
    sentence, tone, caveats = headline(release)
    work.lead(Evaluate, BUTTON, sentence, tone)
    with st.container(key="earlier-grounds"):
        _show_grounds(evaluation, release, caveats)
        show_warnings(
            text for about, text in dict.fromkeys(evaluation._warnings) if about in (None, release.name)
        )


def _show_grounds(evaluation: Evaluation, release: ReleaseResult, caveats: tuple[str, ...]) -> None:
    risk = release.risk
    for caveat in caveats:
        st.caption(md(caveat))
    if risk and shown(risk, "k") == 1 and (lenient := _k(release._release, missing_matches_any=True)) != 1:
        st.caption(f"k is 1; if a missing cell may match anything, as in sdcMicro, it is {lenient}.")
    if risk:
        show_findings(risk, "evaluate")
    _show_figures(evaluation, release)
    with st.container(horizontal=True, vertical_alignment="center"):
        if release.changes and not release._others_changed:
            st.caption(md(release.changes), width="content")
        st.page_link("pages/estimates.py", label="What else changed?", icon=":material/compare_arrows:")
        st.page_link("pages/risk.py", label="Whom could someone find?", icon=":material/person_search:")


def _k(subject: Original | Release, missing_matches_any: bool = False) -> int | None:
    def measure() -> int | None:
        risk = measure_risk(subject, missing_matches_any=missing_matches_any)
        return risk.k_in_people or risk.k

    original = subject if isinstance(subject, Original) else subject.original
    version = subject.table.digest, original.roles
    return state.workspace().memo(f"evaluate/k {missing_matches_any}", version, measure)


def _show_figures(evaluation: Evaluation, release: ReleaseResult) -> None:
    # Cards of a fixed width wrap on a projector, where columns would cut their text short.
    row, verdict, scoring = st.container(horizontal=True), release.verdict(), evaluation._scoring

    def card(title: str, value: str, purpose: str) -> None:
        row.container(width=210 if len(title) > 15 else 170).metric(title, value, help=purpose, border=True)

    if verdict.gain_kept and verdict.model:
        card(scoring.kept.title, scoring.kept.show(verdict.gain_kept.estimate), scoring.kept.help)
        result = release.classifiers[verdict.model]
        before, after = result._judged
        title = f"{scoring.headline_title}, input → {'output' if after is result.output else 'real rows'}"
        card(title, f"{before.headline:z.3f} → {after.headline:z.3f}", SCORES[scoring.headline].help)
    if risk := release.risk:
        if (k := shown(risk, "k")) is not None:
            purpose = f"What the anonymisation bought. k-anonymity: {TERMS['k-anonymity']}"
            card(
                "Each hides among (k)",
                f"{_k(evaluation._original) or 'n/a'} → {risk['k_in_people'] or k:,}",
                purpose,
            )
        elif (share := shown(risk, "reidentified_share")) is not None:
            measure = RISK["reidentified_share"]
            card(measure.title, measure.show(share), measure.help)
    card("Rows suppressed", f"{release.suppressed_rows / evaluation.rows:.1%}", TERMS["Suppression"])
