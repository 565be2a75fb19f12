"""The Rule hiding page's controls: the baskets, the settings and the choice of sensitive rules."""

import hashlib
from typing import Any

import pandas as pd
import streamlit as st

from utility_core.figures.rules import mined_rules
from utility_core.rules.hiding import ALGORITHMS
from utility_core.rules.layout import LAYOUTS
from utility_core.tables.delimited import SEPARATORS
from utility_core.ui import rules_state, state, widgets

SHOWN = 2000


def _setting(widget: Any, label: str, name: str, **options: Any) -> None:
    page = rules_state.page()
    page[name] = widget(label, value=page[name], key=state.key(f"rules-{name}"), **options)


def settings() -> None:
    page, percent = rules_state.page(), {"max_value": 100.0, "format": "%g"}
    st.subheader("Mining", anchor=False)
    _setting(
        st.number_input, "Minimum support (%)", "support", min_value=0.0001, step=0.5, **percent,
        help="MST: the share of baskets that must hold all of a rule's items.",
    )  # fmt: skip
    _setting(
        st.number_input, "Minimum confidence (%)", "confidence", min_value=0.0001, step=5.0, **percent,
        help="MCT: of the baskets that hold a rule's left side, the share that must hold its right side too.",
    )  # fmt: skip
    _setting(
        st.number_input, "Most items in a rule", "max_items", min_value=2, step=1, placeholder="No limit",
        help="Shorter rules are far fewer. Lost and ghost rules are counted up to this length.",
    )  # fmt: skip
    _setting(
        st.toggle, "Several items on the right", "any_consequent",
        help="Off: only rules such as a, b => c. On: also a => b, c.",
    )  # fmt: skip
    st.subheader("Hiding", anchor=False)
    choices = ["all", *ALGORITHMS]
    page["algorithm"] = st.radio(
        "Algorithm",
        choices,
        choices.index(page["algorithm"]),
        lambda name: "All three" if name == "all" else name.upper(),
        key=state.key("rules-algorithm"),
        help="\n\n".join(f"**{name.upper()}**. {what}" for name, what in ALGORITHMS.items()),
    )
    _setting(
        st.number_input, "Safety margin (points)", "margin", min_value=0.0, step=0.5, **percent,
        help="A rule is hidden once its lowest support or confidence is more than this below the threshold.",
    )  # fmt: skip
    _setting(
        st.toggle, "Add decoy marks", "decoys",
        help="For each real mark, also marks a random cell of the other value in the same column, so that "
        "filling every ? with one value no longer restores the baskets. It costs more rules.",
    )  # fmt: skip
    _setting(
        st.toggle, "Finish CR2 with CR", "finish_with_cr",
        help="CR2 can run out of baskets to mark. This hands such rules to CR.",
    )  # fmt: skip


def offer_baskets() -> None:
    upload = st.file_uploader(
        "Baskets file",
        key=state.key("rules-upload"),
        help="One basket a line, with commas or blanks; transaction–item pairs; a 0/1 table; or any table "
        "of categories. Baskets sanitised here load with their unknowns.",
    )
    if upload is not None:
        rules_state.load(upload.name, upload.getvalue())
        st.rerun()
    buttons, table = st.container(horizontal=True), state.workspace().table
    buttons.button(
        "Load the example baskets",
        icon=":material/shopping_basket:",
        type="secondary" if "source" in rules_state.page() else "primary",
        on_click=rules_state.load_example,
        help="10,000 invented baskets. Some rules in them give away a pregnancy or diabetes.",
    )
    if table is not None and buttons.button(
        f"Use the table {widgets.md(table.name)}",
        icon=":material/table_view:",
        help="Each row is a basket of column=value items. Direct identifiers are left out.",
    ):
        kept = table.frame.drop(columns=list(state.workspace().roles.identifiers), errors="ignore")
        rules_state.load(table.name, kept.to_parquet(index=False), layout="table")
        st.rerun()


def reading_options() -> None:
    given = rules_state.page()["source"]["options"]
    chosen: dict[str, Any] = {}
    with st.container(horizontal=True):
        for name, label, labels, purpose in (
            ("layout", "Layout", LAYOUTS, "How the file keeps its baskets."),
            ("separator", "Separator", {word: word for word in SEPARATORS}, "What stands between cells."),
        ):
            shown = {"": "detect", **labels}
            chosen[name] = st.selectbox(
                label,
                list(shown),
                list(shown).index(given.get(name, "")),
                shown.__getitem__,
                key=state.key(f"rules-{name}"),
                help=purpose,
            )
    with st.container(horizontal=True):
        for name, label, purpose in (
            ("id_column", "Transaction column", "In pairs or a table, the column that names each basket."),
            ("item_column", "Item column", "In pairs, the column of items."),
            ("sheet", "Sheet", "The sheet of a workbook."),
        ):
            key = state.key(f"rules-{name}")
            chosen[name] = st.text_input(
                label, given.get(name, ""), key=key, help=purpose, placeholder="detect"
            )
    columns = st.multiselect(
        "Columns to use",
        given.get("columns", []),
        given.get("columns", []),
        key=state.key("rules-columns"),
        accept_new_options=True,
        placeholder="all",
        help="In a table, type the names of the columns whose values are items.",
    )
    rules_state.set_options({name: value for name, value in {**chosen, "columns": columns}.items() if value})


def share_table(frame: pd.DataFrame, **options: Any) -> Any:
    """Rules or itemsets, with one column a measure where no cell is unknown and two where some are."""
    sure = all(
        frame[f"min{end}"].equals(frame[f"max{end}"]) for end in ("sup", "conf") if f"min{end}" in frame
    )
    titles = {"minsup": "Support", "minconf": "Confidence"}
    if not sure:
        titles = {"minsup": "Support from", "maxsup": "to", "minconf": "Confidence from", "maxconf": "to"}
    config: dict[str, Any] = {frame.columns[0]: frame.columns[0].capitalize()}
    config |= {name: st.column_config.NumberColumn(title, format="percent") for name, title in titles.items()}
    config |= {} if sure else {"state": "State"}
    order = [name for name in config if name in frame]
    return st.dataframe(
        frame.head(SHOWN), hide_index=True, column_config=config, column_order=order, **options
    )


def pick_rules() -> None:
    page, rules = rules_state.page(), rules_state.table("mined/rules")
    listing, picture = st.columns([3, 2])
    with listing:
        wanted = st.text_input(
            "Find rules",
            page.get("find", ""),
            key=state.key("rules-find"),
            placeholder="Find rules that name an item",
            label_visibility="collapsed",
            icon=":material/search:",
        )
        page["find"] = wanted
        matching = rules[rules["rule"].str.contains(wanted.strip(), case=False, regex=False)]
        shown = matching["rule"].head(SHOWN).tolist()
        # A selection is a list of row numbers, so it must not outlive the rows that it was made on.
        view = hashlib.sha256("\n".join(shown).encode()).hexdigest()[:12]
        ticked = [place for place, rule in enumerate(shown) if rule in page["picked"]]
        with st.container(key="rule-picker"):
            event = share_table(
                matching,
                height=283,
                key=state.key(f"rules-pick-{view}"),
                on_select="rerun",
                selection_default={"selection": {"rows": ticked}},
            )
        now = [shown[place] for place in event.selection.rows]
        kept = [rule for rule in page["picked"] if rule in now or rule not in shown]
        page["picked"] = list(dict.fromkeys(kept + now))
        if len(matching) > SHOWN:
            st.caption(f"The first {SHOWN:,} of {len(matching):,} rules. Search to reach the others.")
    with picture:
        widgets.chart(mined_rules(matching.head(SHOWN), page["picked"]), "mined-rules")
    with st.expander("Type rules, or see the frequent itemsets"):
        _setting(
            st.text_area, "More sensitive rules", "typed", placeholder="a, b => c",
            help="One a line. A rule need not be among the mined ones.",
        )  # fmt: skip
        itemsets = rules_state.table("mined/itemsets")
        share_table(itemsets, height=220)
        with st.container(horizontal=True):
            widgets.download_csv("All rules", rules, "rules.csv")
            widgets.download_csv("All itemsets", itemsets, "itemsets.csv")


def clear_rules() -> None:
    rules_state.page().update(picked=[], typed="")
    state.reset_widgets()
