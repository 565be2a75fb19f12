"""View, build, upload and edit hierarchies."""

import pandas as pd
import streamlit as st

from utility_core.errors import InputError
from utility_core.example import credited
from utility_core.tables.columns.column import Column
from utility_core.tables.hierarchies.automatic import STYLES, automatic_hierarchy, build_hierarchy, styles_for
from utility_core.tables.hierarchies.hierarchy import Hierarchy, read_hierarchy
from utility_core.tables.original import Original
from utility_core.ui import form, state, widgets
from utility_core.ui.risk.findings import show_notes

_MOST_EDITED = 5000
_NEW = "New level"


def hierarchy_of(original: Original, name: str) -> Hierarchy:
    """The user's, or else the automatic one."""
    return original.hierarchies.get(name) or automatic_hierarchy(original.column(name))


def hierarchy_box(original: Original) -> bool:
    """Whether it holds edits that are not in use, which it also says."""
    with st.expander("Hierarchies", icon=":material/account_tree:"):
        st.caption("A hierarchy says how each value may be blurred, level by level, up to \\* for anything.")
        left, right = st.columns([1, 2])
        with left:
            column = _choose(original)
        pending = False
        with right, widgets.reported():
            pending = _show(column, hierarchy_of(original, column.name))
    if pending:
        show_notes(
            [f"Your edits to the hierarchy of '{column.name}' are not in use yet. Apply or discard them."]
        )
    return pending


def _use(column: Column, hierarchy: Hierarchy | None) -> None:
    if hierarchy:
        hierarchy.places(column)
    state.workspace().set_hierarchy(column.name, hierarchy)
    _clear_edits()


def _clear_edits() -> None:
    st.session_state["hierarchy turn"] = st.session_state.get("hierarchy turn", 0) + 1
    st.rerun()


def _choose(original: Original) -> Column:
    names = {name: name for name in (*original.quasi_identifiers, *original.roles.sensitive)}
    chosen, remember = form.remembered("anonymise/hierarchy", "")
    purpose = "A quasi-identifier; or a sensitive column, whose hierarchy says which values are close for t."
    column = original.column(
        form.choice("Hierarchy of", chosen, names, remember, key="hierarchy", help=purpose)
    )
    style = st.selectbox(
        "Way to build it",
        styles_for(column),
        format_func=lambda key: STYLES[key][0],
        key=f"hierarchy-style-{column.name}",
        help="How **Build afresh** makes a hierarchy from the column's own values.",
    )
    example = credited(state.workspace().state.credit)
    default = example.hierarchies().get(column.name) if example else None
    held = original.hierarchies.get(column.name)
    with widgets.reported(), st.container(horizontal=True):
        if st.button("Build afresh", icon=":material/auto_fix_high:"):
            _use(column, build_hierarchy(column, style))
        unchanged = (held and held.digest) == (default and default.digest)
        if st.button("Reset", disabled=unchanged, help="Go back to the default hierarchy."):
            _use(column, default)
    purpose = "ARX's format: no header, and a line for each value, such as `37;35-39;30-39;*`."
    scratch = state.workspace().scratch
    for name, content in form.uploads("Hierarchy file", "hierarchy-file", help=purpose):
        scratch.pop("hierarchy fault", None)
        try:
            _use(column, read_hierarchy(content, name))
        except InputError as error:
            scratch["hierarchy fault"] = column.name, held, error.message
            st.rerun()
    if (fault := scratch.get("hierarchy fault")) and fault[:2] == (column.name, held):
        widgets.show_error(fault[2])
    return column


def _show(column: Column, hierarchy: Hierarchy) -> bool:
    source = f"{hierarchy.name} ({hierarchy.encoding})" if hierarchy.encoding else hierarchy.name
    st.caption(widgets.md(f"From {source}: {hierarchy.size:,} values, levels 0 to {hierarchy.height}."))
    widgets.show_warnings(hierarchy.warnings)
    frame = edited = hierarchy.frame()
    if hierarchy.size > _MOST_EDITED:
        st.dataframe(frame.head(_MOST_EDITED), height=280, hide_index=True)
        st.caption(
            f"The first {_MOST_EDITED:,} values. To edit so many, download the file and upload it again."
        )
    else:
        frame.insert(hierarchy.height, _NEW, "")
        key = f"hierarchy-cells-{st.session_state.get('hierarchy turn', 0)}-{hierarchy.digest[:8]}"
        edited = st.data_editor(frame, height=280, num_rows="dynamic", key=key)
        st.caption(f"Edit any label. Fill in **{_NEW}** to add a level; empty a whole level to remove it.")
    pending = edited is not frame and edited.fillna("").to_numpy().tolist() != frame.to_numpy().tolist()
    with st.container(horizontal=True):
        apply = st.button("Apply the edits", icon=":material/check:", disabled=not pending)
        if pending and st.button("Discard them"):
            _clear_edits()
        name = f"hierarchy-{widgets.file_stem(column.name)}.csv"
        widgets.download(
            "Download the hierarchy",
            lambda: hierarchy.to_bytes(column),
            name,
            mime="text/csv",
            disabled=pending,
        )
    with widgets.reported():
        if apply:
            _use(column, edited_hierarchy(edited))
        hierarchy.places(column)
    return pending


def edited_hierarchy(cells: pd.DataFrame) -> Hierarchy:
    cells = cells.fillna("").astype(str)
    if (blank := cells[_NEW].str.strip() == "").sum() < len(cells):
        # A value that the new level does not name keeps its label from the level below.
        cells.loc[blank, _NEW] = cells.iloc[:, cells.columns.get_loc(_NEW) - 1]
    return Hierarchy.from_rows(cells.loc[:, (cells != "").any()].to_numpy().tolist(), "your edits")
