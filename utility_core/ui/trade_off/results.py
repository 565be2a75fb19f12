"""A sweep's recommendation, chart and table, and any one of its releases."""

from collections.abc import Mapping

import streamlit as st

from utility_core.api.sweep import SweepResult
from utility_core.disclosure.wording import risk_sentence, status_sentence
from utility_core.measures.measure import Measure
from utility_core.prediction.models import MODELS
from utility_core.sweeps.points import placed_on, points_of
from utility_core.sweeps.table import LOADED, PRIVACY_AXES, utility_axes
from utility_core.tables.original import Original
from utility_core.tables.table import Table
from utility_core.ui import form, state, widgets, work
from utility_core.ui.anonymise.hand_over import hand_over
from utility_core.ui.risk.findings import show_findings
from utility_core.ui.risk.measures import show_measures
from utility_core.ui.trade_off.settings import FORM
from utility_core.workspace.requests.sweep import Sweep

BUTTON = "Run the sweep"


def lead(result: SweepResult | None, original: Original) -> None:
    if result is None:
        widgets.answer(
            "The sweep is under way. It goes on if you open another page."
            if state.workspace().is_working_on(Sweep)
            else f"Press {BUTTON} to make a release for each setting in the sidebar, and see them on "
            "one chart with those that are loaded."
        )
        if original.roles.target is None:
            st.caption("No target is chosen, so utility is fidelity: how like the original a release is.")
        return
    best = result.recommendation
    tone = widgets.VERDICT_TONES.get(best.status, "bad")
    work.lead(Sweep, BUTTON, best.sentence, "unsure" if tone == "good" and not best.clear else tone)
    doubts = list(best.caveats)
    if (risk := result._leading_risk) and best.status == "stop":
        show_findings(risk, "lead")
    elif risk and (risk["status"] != "no_finding" or risk["not_checked"]):
        doubts.insert(0, status_sentence(risk))
    if doubts:
        st.warning("\n".join(f"- {widgets.md(doubt)}" for doubt in doubts), icon=":material/warning:")


def show(result: SweepResult) -> None:
    _view_controls(result)
    entries = result._document["releases"]
    event = widgets.chart(result.figure(), "trade-off", on_select="rerun", selection_mode="points")
    for clicked in event.selection.points[:1]:
        if "customdata" in clicked and result._axes.model and work.is_current(Sweep):
            state.open_evaluation(_table(result, entries[clicked["customdata"][0]]["name"]))
    lines = ["No release beats one on the frontier in both respects. A hollow point cannot be recommended."]
    lines += ["Click a point to open its evaluation."] * bool(result._axes.model)
    st.caption("  \n".join(map(widgets.md, [" ".join(lines), *result.notes])))
    count = len(result.warnings)
    with st.expander(f"{count} warnings", icon=":material/warning:") if count > 3 else st.container():
        widgets.show_warnings(result.warnings)
    _release(result)
    rows = result.summary()
    st.dataframe(rows, hide_index=True, height="content" if len(rows) <= 25 else "auto")
    with st.container(horizontal=True):
        work.download_result(Sweep, "Download the table", SweepResult.summary, "trade-off.csv")
        work.download_result(Sweep, "Exact figures (CSV)", SweepResult.table, "trade-off-figures.csv")


def _view_controls(result: SweepResult) -> None:
    """These only read the result another way."""
    workspace, document, axes = state.workspace(), result._document, result._axes
    first, second, third, fourth = st.columns(4)
    with first:
        form.percent(
            f"{axes.needed.title.removesuffix(' kept')} to keep",
            axes.tolerance,
            lambda share: workspace.set_config(workspace.config.replace(tolerance=share)),
            key=FORM.key("tolerance"),
            min_value=0.01,
            max_value=100.0,
            help=f"The least that a release must keep. {axes.needed.meaning}",
        )
    with second:
        placed = {
            key: own for key, own in PRIVACY_AXES.items() if own is axes.across or placed_on(document, own)
        }
        _axis("Privacy axis", "privacy", placed, axes.across)
    with third:
        placed = {
            k: own
            for k, own in utility_axes(document).items()
            if k == axes.up.key or placed_on(document, own)
        }
        _axis("Utility axis", "utility", placed, axes.up)
    if axes.model:
        with fourth:
            names = (document["model"], *document["releases"][0]["classifiers"])
            titles = {name: MODELS[name].title for name in names}
            FORM.pick("Model", "model", titles, help="The first is the best on the original.")


def _axis(label: str, field: str, axes: Mapping[str, Measure], shown: Measure) -> None:
    purpose = "\n\n".join(f"**{axis.title}**. {axis.help}" for axis in axes.values())
    FORM.pick(label, field, {key: axis.title for key, axis in axes.items()}, shown.key, help=purpose)


def _table(result: SweepResult, name: str) -> Table:
    loaded = {table.name: table for table in state.workspace().inputs.releases}
    return result._candidates.tables.get(name) or loaded[result._entry(name).get("loaded_as", name)]


def _release(result: SweepResult) -> None:
    best, points = result.recommendation.name, points_of(result._document, result._axes)
    titles = ({"": f"Recommended: {best}"} if best else {}) | {point.name: point.title for point in points}
    name = FORM.pick("Release", "point", titles, help="The release to download, open or look into.") or str(
        best
    )
    entry = result._entry(name)
    st.markdown(widgets.md(risk_sentence(entry["risk"])))
    show_findings(entry["risk"], "point")
    widgets.show_warnings(entry.get("warnings", ()))
    if notes := entry.get("notes"):
        st.caption("  \n".join(map(widgets.md, notes)))
    if entry["method"] != LOADED:
        hand_over(Sweep, result.release(name), lambda current: current.release(name))
    elif result._axes.model and st.button("Open its evaluation", icon=":material/query_stats:"):
        state.open_evaluation(_table(result, name))
    with st.expander("Its risk and structural quality", icon=":material/straighten:"):
        show_measures(entry["risk"], entry["quality"], result._document["original_risk"], "point")
