"""A sweep's recommendation, chart and table, and any one of its releases."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from utility_core.anonymization.methods import METHODS
from utility_core.api.sweep import SweepResult, ranked
from utility_core.disclosure.wording import protection_sentence
from utility_core.display import text
from utility_core.measures import PRIVACY_AXES
from utility_core.measures.measure import Measure
from utility_core.prediction.models import MODELS
from utility_core.sweeps.points import placed_on
from utility_core.sweeps.table import utility_axes
from utility_core.tables.original import Original
from utility_core.tables.table import Table
from utility_core.ui import form, picture, state, widgets, work
from utility_core.ui.anonymise.hand_over import hand_over
from utility_core.ui.risk.findings import count_findings, show_findings, show_notes
from utility_core.ui.risk.measures import show_measures
from utility_core.ui.trade_off.settings import FORM, plan_sentence
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.sweep import Sweep

BUTTON = "Run the sweep"


def show_first_screen(result: SweepResult | None, original: Original) -> None:
    """Until there is a sweep, the chart has the loaded releases, if they have been evaluated."""
    workspace = state.workspace()
    working, plan = workspace.is_working_on(Sweep), plan_sentence(original)
    if result is None:
        loaded = ranked(workspace.state.current(Evaluate))
        loaded = loaded if loaded and any(point.placed for point in loaded.releases) else None
        figure = loaded and _beside_its_legend(loaded)
        methods = [f"{METHODS[key].title}: {METHODS[key].about}" for key in FORM.request.methods]
        waiting = ["Each release will be a point here: safer to the right, more useful upwards.", *methods]
        picture.picture("trade-off", figure, current=True, waiting="\n".join(waiting))
        if not work.show_ending(Sweep):
            said = "It is under way, and goes on if you open another page." if working else f"Press {BUTTON}."
            widgets.answer(f"{'The chart has only the loaded releases so far. ' * bool(loaded)}{plan} {said}")
        if original.roles.target is None:
            st.caption("No target is chosen, so utility is fidelity: how like the original a release is.")
        return
    current = work.is_current(Sweep)
    options: dict[str, Any] = {"on_select": "rerun", "selection_mode": "points"}
    event = picture.picture("trade-off", _beside_its_legend(result), current=current, **options)
    for clicked in event.selection.points[:1]:
        if "customdata" in clicked and result.view.model and current:
            state.open_evaluation(_table(result, result.releases[clicked["customdata"][0]].name))
    said_first, controls = st.container(key="recommendation"), st.container()
    with controls:
        _view_controls(result)
    with said_first:
        picture.sentence(Sweep, BUTTON, (result.recommendation.brief, result.recommendation.tone))
    lines = ["No release beats one on the frontier in both respects. A hollow point cannot be recommended."]
    lines += ["Click a point to open its evaluation."] * bool(result.view.model)
    widgets.show(text("note", " ".join(result.recommendation.caveats), " ".join(lines), plan * (not current)))


def _beside_its_legend(result: SweepResult) -> Any:
    return result.figure().update_layout(legend_font_size=12, margin_t=10)


def show(result: SweepResult) -> None:
    show_notes(result.warnings)
    _release(result)
    with st.expander("Every release", icon=":material/table_rows:"):
        widgets.text_table(result.summary())
        widgets.show(text("note", *result.notes))
        with st.container(horizontal=True):
            work.download_result(Sweep, "Download the table", SweepResult.summary, "trade-off.csv")
            work.download_result(Sweep, "Exact figures (CSV)", SweepResult.table, "trade-off-figures.csv")


def _view_controls(result: SweepResult) -> None:
    """These only read the result another way."""
    workspace, sweep, axes = state.workspace(), result.candidates, result.view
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
            key: axis for key, axis in PRIVACY_AXES.items() if axis is axes.across or placed_on(sweep, axis)
        }
        _axis("Privacy axis", "privacy", placed, axes.across)
    with third:
        placed = {
            k: axis for k, axis in utility_axes(sweep).items() if k == axes.up.key or placed_on(sweep, axis)
        }
        _axis("Utility axis", "utility", placed, axes.up)
    if axes.model:
        with fourth:
            names = (str(sweep.model), *sweep.releases[0].classifiers)
            titles = {name: MODELS[name].title for name in names}
            FORM.pick("Model", "model", titles, help="The first is the best on the original.")


def _axis(label: str, field: str, axes: Mapping[str, Measure], shown: Measure) -> None:
    purpose = "\n\n".join(f"**{axis.title}**. {axis.help}" for axis in axes.values())
    FORM.pick(label, field, {key: axis.title for key, axis in axes.items()}, shown.key, help=purpose)


def _table(result: SweepResult, name: str) -> Table:
    loaded = {table.name: table for table in state.workspace().inputs.releases}
    made = result.candidates.made.get(name)
    return made.source if made else loaded[result.candidates.named(name).loaded_as or name]


def _release(result: SweepResult) -> None:
    best, sweep = result.recommendation.name, result.candidates
    titles = ({"": f"Recommended: {best}"} if best else {}) | {one.name: one.title for one in sweep.releases}
    about = result.recommendation.about
    purpose = "The release to download, open or look into."
    default = about.name if about and not best else None
    name = FORM.pick("Release", "point", titles, default, help=purpose) or str(best)
    candidate = sweep.named(name)
    if not candidate.risk.stops:
        st.markdown(widgets.md(protection_sentence(candidate.risk)))
    if candidate.loaded:
        count_findings(candidate.risk, candidate.loaded_as or name, "point")
    else:
        show_findings(candidate.risk, "point")
    show_notes(candidate.making.warnings)
    widgets.show(text("note", *candidate.making.notes))
    if not candidate.loaded:
        hand_over(Sweep, result.release(name), lambda current: current.release(name))
    elif result.view.model and st.button("Open its evaluation", icon=":material/query_stats:"):
        state.open_evaluation(_table(result, name))
    with st.expander("Its risk and structural quality", icon=":material/straighten:"):
        show_measures(candidate.risk, candidate.quality, sweep.original_risk, "point")
