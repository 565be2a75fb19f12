"""The columns' roles, as every page shows them."""

import streamlit as st

from utility_core.errors import InputError, quoted
from utility_core.options import OPTIONS
from utility_core.tables.columns.doubts import Doubt
from utility_core.tables.original import Original
from utility_core.tables.reading import Kind
from utility_core.tables.roles import COLUMN_ROLES, Roles
from utility_core.tables.suggest import changed_columns
from utility_core.tables.table import Table
from utility_core.ui import form, state
from utility_core.ui.data.columns import column_table
from utility_core.ui.widgets import md
from utility_core.workspace.inputs import table_key

_MOST_OFFERED = 200
"""Of a wider table's other columns only those with a role are looked at, as each must be read."""


def show_roles() -> None:
    """One line that names the roles, which opens into the Data page's table of columns."""
    inputs = state.workspace().inputs
    if inputs.table is None:
        return
    st.caption(md(roles_sentence(inputs.roles)))
    panel = st.expander("Columns", icon=":material/table_view:", key="columns-panel", on_change="rerun")
    if panel.open:
        with panel:
            column_table(inputs.table)
            further_roles(inputs.table)


def say_if_suggested() -> None:
    """Every risk figure rests on the quasi-identifiers, and a guess at them may miss the ones that matter."""
    now, place = state.workspace().state, st.empty()  # a box below would close if its own place changed
    if now.roles_chosen or not (names := now.inputs.roles.quasi_identifiers):
        return
    guess = md(f"The quasi-identifiers are only a guess: {quoted(names, 10)}.")
    advice = "Under **Columns**, mark all that an outsider could know."
    with place.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":orange[:material/warning:] {guess} {advice}", width="stretch")
        st.button("They are right", on_click=lambda: state.workspace().set_roles())


def roles_sentence(roles: Roles) -> str:
    parts = []
    for role, title in COLUMN_ROLES.items():
        held = getattr(roles, role)
        if names := [held] if isinstance(held, str) else held:
            plural = "s" * (len(names) > 1 and role not in ("sensitive", "person"))
            parts.append(f"{title.capitalize()}{plural}: {quoted(names, 10)}.")
    return (
        " ".join(parts + ["All other columns are predictors."] * roles.all_features)
        or "No column has a role."
    )


def show_doubts(doubts: tuple[Doubt, ...]) -> None:
    """Each as a warning, with the button that settles it."""
    for doubt in doubts:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(md(str(doubt.message)), icon=":material/warning:")
            label = "Mark as missing" if doubt.remedy == "missing" else "Merge the spellings"
            st.button(label, key=f"doubt-{doubt.column}", on_click=_settle, args=(doubt,))


def _settle(doubt: Doubt) -> None:
    workspace = state.workspace()
    roles = workspace.inputs.roles
    if doubt.remedy == "missing":
        codes = (*roles.missing.get(doubt.column, ()), *doubt.cells)
        workspace.set_roles(missing={**roles.missing, doubt.column: codes})
    else:
        workspace.set_roles(merge_spellings=(*roles.merge_spellings, doubt.column))


def offer_codes(original: Original) -> None:
    """One offer for all the columns that may hold codes. Either answer sets their type, and ends it."""
    names = dict.fromkeys((*original.table.columns[:_MOST_OFFERED], *original.columns_in_use))
    if not (proposal := original.proposed_codes(names)):
        return

    def read_as(kind: Kind) -> None:
        workspace = state.workspace()
        workspace.set_roles(kinds={**workspace.inputs.roles.kinds, **dict.fromkeys(proposal.columns, kind)})

    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(md(str(proposal.message)), icon=":material/info:")
        st.button("Read as categories", key="codes-accept", on_click=read_as, args=("categorical",))
        st.button(
            "Keep as numbers", key="codes-decline", type="tertiary", on_click=read_as, args=("numeric",)
        )


def offer_changed_columns(table: Table) -> None:
    """A release never changes the roles by itself, as k would change with them."""
    workspace = state.workspace()
    roles = workspace.inputs.roles
    loaded = [release for release in workspace.inputs.releases if not release.made_from]
    changed = workspace.memo(
        "changed columns",
        [table_key(one) for one in (table, *loaded)],
        lambda: changed_columns(table, loaded, table.columns),
    )
    declined, decline = form.remembered("data/declined", list[str]())
    offered = [name for name in changed if not roles.of(name) and name not in declined]
    if not offered:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        text = f"A release changes columns that have no role, so k leaves them out: {quoted(offered)}."
        st.info(md(text), icon=":material/info:")
        st.button(
            "Add to the quasi-identifiers",
            on_click=lambda: state.workspace().set_roles(
                quasi_identifiers=(*roles.quasi_identifiers, *offered)
            ),
        )
        st.button("Keep the roles", type="tertiary", on_click=decline, args=([*declined, *offered],))


def further_roles(table: Table) -> None:
    """The settings that belong to no one column."""
    roles = state.workspace().inputs.roles

    def set_population(size: int | None) -> None:
        if size is not None and size < table.rows:
            raise InputError(f"The population cannot be smaller than the table's {table.rows:,} rows.")
        state.workspace().set_roles(population=size)

    left, middle, right = st.columns(3)
    with left:
        form.choice(
            OPTIONS["task"].label,
            roles.task or "",
            {"": "Whatever its values suggest", "classification": "Classes", "regression": "A number"},
            lambda task: state.workspace().set_roles(task=task or None),
            key="task",
            help=OPTIONS["task"].sentence,
        )
    with middle:
        form.control(
            st.number_input,
            OPTIONS["population"].label,
            roles.population,
            set_population,
            key="population",
            value=None,
            step=1,
            placeholder="Unknown",
            help=OPTIONS["population"].sentence,
        )
    with right:
        form.choices(
            OPTIONS["merge_spellings"].label,
            roles.merge_spellings,
            {name: name for name in table.columns},
            lambda names: state.workspace().set_roles(merge_spellings=names),
            key="merge-spellings",
            placeholder="No column",
            help=OPTIONS["merge_spellings"].sentence,
        )
    form.control(
        st.checkbox,
        "Predict from all other columns too",
        roles.all_features,
        lambda on: state.workspace().set_roles(all_features=on),
        key="all-features",
        help="Every column that is no identifier, key or weight becomes a predictor.",
    )
