"""Loading baskets, and reading them another way."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from utility_core.errors import InputError
from utility_core.rules.choices import LAYOUTS
from utility_core.rules.example import EXAMPLE_NAME, EXAMPLE_THRESHOLDS, example_baskets
from utility_core.rules.read import BasketFile, BasketOptions, read_baskets
from utility_core.rules.write import basket_bytes
from utility_core.tables.formats.file_kinds import NotATable
from utility_core.tables.formats.separator import SEPARATORS
from utility_core.ui import form, state
from utility_core.ui.rule_hiding import settings
from utility_core.ui.widgets import md, show_error
from utility_core.workspace.inputs import BasketSource
from utility_core.workspace.requests.rules import Hide
from utility_core.workspace.requests.scorecard import ScorePatterns

_REFUSED = "refused baskets"


def baskets() -> BasketFile:
    """Raises InputError if they cannot be read."""
    workspace = state.workspace()
    return workspace.reader.baskets(workspace.inputs)


def _load(source: BasketSource | None) -> None:
    """The sensitive rules name the old baskets' items, so they go with them."""
    workspace = state.workspace()
    asked = workspace.state.request
    workspace.set_baskets(source, replace(asked(Hide), rules=()), replace(asked(ScorePatterns), rules=()))


def load_example(**changes: Any) -> None:
    source = BasketSource(EXAMPLE_NAME, basket_bytes(example_baskets()))
    if source != state.workspace().inputs.baskets:
        _load(source)
        support, confidence, _ = EXAMPLE_THRESHOLDS
        settings.ask(min_support=support, min_confidence=confidence, safety_margin=None, **changes)


def _load_table() -> None:
    inputs = state.workspace().inputs
    if table := inputs.table:
        kept = table.frame.drop(columns=list(inputs.roles.identifiers), errors="ignore")
        _load(BasketSource(table.name, kept.to_parquet(index=False), BasketOptions("table"), table.digest))


def _try(source: BasketSource) -> None:
    """A file is read before it replaces anything."""
    workspace = state.workspace()
    workspace.scratch.pop(_REFUSED, None)
    try:
        if workspace.inputs.baskets:
            read_baskets(source.content, source.options, source.name)
    except InputError as error:
        workspace.scratch[_REFUSED] = error.message, None if isinstance(error, NotATable) else source
    else:
        _load(source)


def show_refusal() -> None:
    """Why the last upload replaced nothing."""
    scratch, held = state.workspace().scratch, state.workspace().inputs.baskets
    if held is None or _REFUSED not in scratch:
        return
    why, source = scratch[_REFUSED]
    show_error(f"{why} The baskets '{held.name}' and their results stay.")
    with st.container(horizontal=True):
        if source and st.button("Load it anyway, to choose how it is read"):
            _load(source)
            st.rerun()
        if st.button("Dismiss", type="tertiary"):
            del scratch[_REFUSED]
            st.rerun()


def offer_baskets() -> None:
    inputs = state.workspace().inputs
    for name, content in form.uploads(
        "Baskets file",
        "rules-upload",
        help="One basket a line, with commas or blanks; the lines of invoices; a 0/1 table; or any table of "
        "categories. Baskets sanitised here load with their unknowns.",
    ):
        held = inputs.baskets
        if not held or (held.name, held.content) != (name, content):
            _try(BasketSource(name, content))
        st.rerun()
    with st.container(horizontal=True):
        st.button(
            "Load the example baskets",
            icon=":material/shopping_basket:",
            type="secondary" if inputs.baskets else "primary",
            on_click=load_example,
            help="10,000 invented baskets. Some rules in them give away a pregnancy or diabetes.",
        )
        if inputs.table:
            st.button(
                f"Use the table {md(inputs.table.name)}",
                icon=":material/table_view:",
                on_click=_load_table,
                help="Each row is a basket of column=value items. Direct identifiers are left out.",
            )
        if inputs.baskets:
            st.button("Remove the baskets", icon=":material/delete:", on_click=_load, args=(None,))


def _read_again(**changes: Any) -> None:
    """Options that give the same baskets change nothing, and so discard nothing."""
    if source := state.workspace().inputs.baskets:
        other = replace(source, options=replace(source.options, **changes))
        with suppress(InputError):
            if (
                baskets().baskets.digest
                == read_baskets(other.content, other.options, other.name).baskets.digest
            ):
                return
        _load(other)


def reading_options(source: BasketSource, file: BasketFile | None) -> None:
    """The controls show what was detected, where the file could be read."""
    used, header = (file.options, file.header) if file else (source.options, ())

    def pick(label: str, field: str, titles: dict[str, str], purpose: str, **options: Any) -> None:
        held = getattr(used, field) or ""
        form.control(
            st.selectbox,
            label,
            held,
            lambda new: _read_again(**{field: new or None}),
            key=f"baskets-{field}",
            options=list(dict.fromkeys(["", *titles, held])),
            format_func=lambda value: titles.get(value, value or "detect"),
            help=purpose,
            **options,
        )

    with st.container(horizontal=True):
        pick("Layout", "layout", LAYOUTS, "How the file keeps its baskets.")
        pick("Separator", "separator", {sign: word for word, sign in SEPARATORS.items()}, "Between cells.")
    names = {name: name for name in header}
    with st.container(horizontal=True):
        for label, field, titles, purpose in (
            ("Transaction column", "id_column", names, "The column that names each basket."),
            (
                "Item column",
                "item_column",
                names,
                "The column that holds each row's item, or its list of items.",
            ),
            ("Sheet", "sheet", {}, "Type the name of a workbook's sheet."),
        ):
            pick(label, field, titles, purpose, accept_new_options=True)
    if used.layout not in ("lines", "pairs", "lists"):
        form.choices(
            "Columns to use",
            used.columns,
            names | {name: name for name in used.columns},
            lambda new: _read_again(columns=new),
            key="baskets-columns",
            accept_new_options=True,
            placeholder="all",
            help="In a table, the columns whose values are items.",
        )
