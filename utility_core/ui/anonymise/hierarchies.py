"""View, build, upload and edit hierarchies. The user's own are kept as ARX's files in the workspace."""

import hashlib
from typing import Any

import pandas as pd
import streamlit as st

from utility_core.example import example_hierarchies
from utility_core.tables.automatic_hierarchy import STYLES, build_hierarchy, styles_for
from utility_core.tables.columns import Column
from utility_core.tables.hierarchy import Hierarchy, read_hierarchy
from utility_core.tables.original import Original
from utility_core.ui import state, widgets

_MOST_EDITED = 5000
_NEW = "New level"


def _sources() -> dict[str, dict[str, str]]:
    """For each column that the user has set: a `style` to build in, or a file's `name` and `digest`."""
    return state.workspace().pages.setdefault("hierarchies", {})


def version(original: Original) -> list[Any]:
    """Changes when any quasi-identifier's hierarchy does, for the same table and roles."""
    return [state.workspace().example, [_sources().get(name) for name in original.quasi_identifiers]]


def current(original: Original) -> dict[str, Hierarchy]:
    return {name: _hierarchy(original, name) for name in original.quasi_identifiers}


def _hierarchy(original: Original, name: str) -> Hierarchy:
    workspace, source, column = state.workspace(), _sources().get(name, {}), original.column(name)

    def make() -> Hierarchy:
        if "name" in source:
            return read_hierarchy(workspace.files[_file(name)], source["name"])
        if not source and workspace.example and (own := example_hierarchies().get(name)):
            return own
        return build_hierarchy(column, source["style"] if source.get("style") in styles_for(column) else None)

    return state.memo(f"hierarchy {name}", (original.table, column.kind, workspace.example, source), make)


def _file(name: str) -> str:
    return f"hierarchy-{hashlib.sha256(name.encode()).hexdigest()[:16]}.csv"


def _use(column: Column, given: Hierarchy | str | None) -> None:
    """Set a column's hierarchy: the user's own, a style to build in, or the default."""
    files = state.workspace().files
    if isinstance(given, Hierarchy):
        given.places(column)
        files[_file(column.name)] = content = given.to_bytes()
        _sources()[column.name] = {"name": given.name, "digest": hashlib.sha256(content).hexdigest()}
    else:
        files.pop(_file(column.name), None)
        _sources().pop(column.name, None)
        if given:
            _sources()[column.name] = {"style": given}
    st.session_state["hierarchy changes"] = st.session_state.get("hierarchy changes", 0) + 1
    st.rerun()


def editor(original: Original) -> None:
    st.caption("A hierarchy says how each value may be blurred, level by level, up to \\* for anything.")
    left, right = st.columns([1, 2])
    purpose = "The quasi-identifier whose hierarchy is shown."
    name = left.selectbox(
        "Hierarchy of", original.quasi_identifiers, key=state.key("hierarchy"), help=purpose
    )
    column = original.column(name)
    # A change makes new widgets, which forget the last upload and the edits.
    mark = f"{original.table.digest[:8]}-{st.session_state.get('hierarchy changes', 0)}-{name}"
    with left:
        styles = styles_for(column)
        style = st.selectbox(
            "Way to build it",
            styles,
            format_func=lambda key: STYLES[key][0],
            key=state.key(f"hierarchy-style-{name}"),
            help="How **Build afresh** makes a hierarchy from the column's own values.",
        )
        with st.container(horizontal=True):
            if st.button("Build afresh", icon=":material/auto_fix_high:"):
                _use(column, style)
            if st.button("Reset", disabled=name not in _sources(), help="Go back to the default hierarchy."):
                _use(column, None)
        file = st.file_uploader(
            "Hierarchy file",
            key=state.key(f"hierarchy-file-{mark}"),
            help="ARX's format: no header, and a line for each value, such as `37;35-39;30-39;*`.",
        )
    with right:
        with widgets.reported():
            if file:
                _use(column, read_hierarchy(file.getvalue(), file.name))
        with widgets.reported():
            _show(column, _hierarchy(original, name), mark)


def _show(column: Column, hierarchy: Hierarchy, mark: str) -> None:
    frame = hierarchy.frame()
    st.caption(
        widgets.md(f"From {hierarchy.name}: {hierarchy.size:,} values, levels 0 to {hierarchy.height}.")
    )
    frame.index += 1
    if hierarchy.size > _MOST_EDITED:
        st.dataframe(frame.head(_MOST_EDITED), height=280)
        st.caption(
            f"The first {_MOST_EDITED:,} values. To edit so many, download the file and upload it again."
        )
        edited = None
    else:
        frame.insert(hierarchy.height, _NEW, "")
        edited = st.data_editor(
            frame.reset_index(drop=True),
            height=280,
            num_rows="dynamic",
            key=state.key(f"hierarchy-cells-{mark}"),
        )
        st.caption(f"Edit any label. Fill in **{_NEW}** to add a level; empty a whole level to remove it.")
    with st.container(horizontal=True):
        apply = edited is not None and st.button("Apply the edits", icon=":material/check:")
        widgets.download("Download the hierarchy", hierarchy.to_bytes, "hierarchy.csv", mime="text/csv")
    if apply:
        _use(column, edited_hierarchy(edited))
    hierarchy.places(column)


def edited_hierarchy(cells: pd.DataFrame) -> Hierarchy:
    cells = cells.fillna("").astype(str)
    if (blank := cells[_NEW].str.strip() == "").sum() < len(cells):
        # A value that the new level does not name keeps its label from the level below.
        cells.loc[blank, _NEW] = cells.iloc[:, cells.columns.get_loc(_NEW) - 1]
    return Hierarchy.from_rows(cells.loc[:, (cells != "").any()].to_numpy().tolist(), "your edits")
