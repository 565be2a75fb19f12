"""The columns' roles, as every page shows them."""

import streamlit as st

from utility_core.errors import InputError, quoted
from utility_core.tables.doubts import Doubt
from utility_core.tables.roles import COLUMN_ROLES, Roles
from utility_core.tables.suggest import changed_columns
from utility_core.tables.table import Table
from utility_core.ui import form, state
from utility_core.ui.data.columns import column_table
from utility_core.ui.widgets import md
from utility_core.workspace.inputs import table_key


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


def roles_sentence(roles: Roles) -> str:
    parts = []
    for role, title in COLUMN_ROLES.items():
        held = getattr(roles, role)
        if names := [held] if isinstance(held, str) else held:
            plural = "s" * (len(names) > 1 and role != "sensitive")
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


def offer_changed_columns(table: Table) -> None:
    """A release never changes the roles by itself, as k would change with them."""
    workspace = state.workspace()
    roles = workspace.inputs.roles
    loaded = [release for release in workspace.inputs.releases if not release.made_from]
    changed = workspace.memo(
        "changed columns",
        [table_key(own) for own in (table, *loaded)],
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
            "Predict the target as",
            roles.task or "",
            {"": "Whatever its values suggest", "classification": "Classes", "regression": "A number"},
            lambda task: state.workspace().set_roles(task=task or None),
            key="task",
            help="Classes are scored by AUC, and a number by R².",
        )
    with middle:
        form.control(
            st.number_input,
            "Population",
            roles.population,
            set_population,
            key="population",
            value=None,
            step=1,
            placeholder="Unknown",
            help="How many people the table is a sample of, if no column holds sample weights.",
        )
    with right:
        form.choices(
            "Merge spellings in",
            roles.merge_spellings,
            {name: name for name in table.columns},
            lambda names: state.workspace().set_roles(merge_spellings=names),
            key="merge-spellings",
            placeholder="No column",
            help="'MALE' and 'male.' are then read, and released, as the commonest such spelling.",
        )
    form.control(
        st.checkbox,
        "Predict from all other columns too",
        roles.all_features,
        lambda on: state.workspace().set_roles(all_features=on),
        key="all-features",
        help="Every column that is no identifier, key or weight becomes a predictor.",
    )
