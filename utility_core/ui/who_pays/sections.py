"""The two halves of the Who pays page."""

from functools import partial

import streamlit as st

from utility_core.evaluation.column_losses import column_sentence, why_not_by_column
from utility_core.evaluation.comparison import ReleaseResult
from utility_core.evaluation.results import Evaluation
from utility_core.evaluation.who_pays import SMALL_GROUP, group_losses, group_text, most_unequal
from utility_core.figures.who_pays import MOST_BARS, column_figure, group_figure
from utility_core.ui import form, picture, state, work
from utility_core.ui.evaluate.running import BUTTON
from utility_core.ui.risk.findings import show_notes
from utility_core.ui.widgets import chart, md, text_table
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.who_pays import MeasureColumns

_MOST_ROWS = 500


def choose_column(evaluation: Evaluation, release: ReleaseResult, model: str) -> str:
    worst = state.workspace().memo(
        "who_pays/worst",
        (evaluation.setup, release.name, model),
        lambda: most_unequal(evaluation, release, model)[0].column,
    )
    columns = {name: name for name in dict.fromkeys([worst, *evaluation.original.table.columns])}
    purpose = "Any column of the original. At first, the quasi-identifier whose groups fare most unequally."
    held, remember = form.remembered("who_pays/groups", worst)
    return form.choice("Groups by", held, columns, remember, key="groups-by", help=purpose)


def show_groups(evaluation: Evaluation, release: ReleaseResult, model: str, column: str) -> None:
    losses = group_losses(evaluation, release, model, column)
    picture.sentence(Evaluate, BUTTON, (losses.sentence, "neutral"))
    chart(group_figure(losses), "groups")
    if not losses.sure:
        approximate = (
            f"These figures are approximate. The rows of '{release.name}' were matched, and '{column}' "
            "could not be matched exactly. Give the release with an id, or in the original's order."
        )
        show_notes([approximate])
    shown = (
        f" {MOST_BARS} of {len(losses.table):,} groups are drawn." if len(losses.table) > MOST_BARS else ""
    )
    st.caption(
        "Worst first. A coloured bar is worse than the rest beyond chance; a grey one is not. Dashed lines "
        "are the figures for everyone, and whiskers 95% intervals. A group of fewer than "
        f"{SMALL_GROUP} people is marked small.{shown}"
    )
    text_table(group_text(losses, _MOST_ROWS), left=2)
    work.download_result(Evaluate, "Groups (CSV)", lambda _: losses.sheet(), "groups.csv")


def show_columns(release: ReleaseResult, model: str) -> None:
    st.subheader("Which column costs the most?", anchor=False)
    if reason := why_not_by_column(release):
        st.markdown(md(reason))
        return
    workspace, metric = state.workspace(), release.setup.scoring.headline_title
    measured = workspace.state.current(MeasureColumns)
    table = measured.tables.get(release.name, {}).get(model) if measured else None
    if table is None:
        st.caption("This fits the model twice more for each column that the release changed.")
        ask = partial(workspace.ask, MeasureColumns, release=release.name, model=model)
        work.run_button(MeasureColumns, "Measure the columns", "play_arrow", on_click=ask)
        work.show_ending(MeasureColumns)
        return
    st.markdown(f"**{md(column_sentence(table, release, model))}**")
    chart(column_figure(table, metric), "columns")
    st.caption("Columns stand in for one another, so the parts need not add up to the whole.")
    titles = {
        "column": "Column",
        "causes": f"{metric} lost if it alone is changed",
        "returns": f"{metric} regained if it alone is intact",
    }
    shown = table.assign(**{key: table[key].map("{:z.4f}".format) for key in ("causes", "returns")})
    text_table(shown[list(titles)].rename(columns=titles))
    work.download_result(MeasureColumns, "Columns (CSV)", lambda _: table, "columns.csv")
