"""The mined rules, and the choice of the sensitive ones."""

import hashlib
from typing import Any

import pandas as pd
import streamlit as st

from utility_core.api.baskets import read_rules
from utility_core.api.mine import MiningResult
from utility_core.figures.rules import mined_rules
from utility_core.rules.search import find_rules, sides
from utility_core.rules.wording import interval
from utility_core.ui import form, state, work
from utility_core.ui.rule_hiding import loading, settings
from utility_core.ui.widgets import chart
from utility_core.workspace.requests.rules import Hide, Mine

SHOWN = 2000


def share_table(frame: pd.DataFrame, **options: Any) -> None:
    """Rules or itemsets. A rule's sides have a column each, so that a long one cannot push the rest away."""
    frame, text = frame.head(SHOWN), st.column_config.TextColumn
    measures = {"sup": "Support", "conf": "Confidence"} if "rule" in frame else {"sup": "Support"}
    sure = all(frame[f"min{end}"].equals(frame[f"max{end}"]) for end in measures)
    config: dict[str, Any] = {"itemset": text("Itemset")}
    shown = sides(frame["rule"]) if "rule" in frame else frame[["itemset"]].copy()
    config |= {
        "left": text("Baskets with", width=330 if sure else 220),
        "right": text("also have", width=160),
    }
    for end, title in measures.items():
        low, high = frame[f"min{end}"], frame[f"max{end}"]
        shown[end] = 100 * low if sure else list(map(interval, low, high))
        number = st.column_config.NumberColumn(title, format="%.2f%%", width=95)
        config[end] = number if sure else text(title, width=130)
    if not sure and "state" in frame:
        shown["state"], config["state"] = frame["state"], text("State", width=80)
    st.dataframe(shown, hide_index=True, column_config=config, **options)


def _sensitive() -> tuple[str, ...]:
    return state.workspace().state.request(Hide).rules


def _tick_table(rules: pd.DataFrame) -> None:
    shown, chosen = rules["rule"].head(SHOWN).tolist(), set(_sensitive())
    # A selection is a list of row numbers, so it must not outlive the rows that it was made on.
    key = "rules-pick-" + hashlib.sha256("\n".join(shown).encode()).hexdigest()[:12]
    ticked = [place for place, rule in enumerate(shown) if rule in chosen]
    if key not in st.session_state or sorted(st.session_state[key]["selection"]["rows"]) != ticked:
        st.session_state[key] = {"selection": {"rows": ticked}}

    def apply() -> None:
        now = [shown[place] for place in st.session_state[key]["selection"]["rows"]]
        kept = [rule for rule in _sensitive() if rule in now or rule not in shown]
        settings.ask(rules=tuple(dict.fromkeys(kept + now)))

    with st.container(key="rule-picker"):
        share_table(rules, height=283, key=key, on_select=apply)
    if len(rules) > SHOWN:
        st.caption(f"The first {SHOWN:,} of {len(rules):,} rules. Search to reach the others.")


def show_mined(mined: MiningResult) -> None:
    listing, picture, itemsets = st.tabs(["Rules", "Picture", "Frequent itemsets"])
    with listing:
        wanted = form.control(
            st.text_input,
            "Find rules",
            *form.remembered("rule_hiding/find", ""),
            key="rules-find",
            placeholder="Find rules that name some items, in any order",
            label_visibility="collapsed",
            icon=":material/search:",
        )
        matching = find_rules(mined.rules, wanted)
        _tick_table(matching)
        work.download_result(Mine, "All rules", lambda result: result.rules, "rules.csv", type="tertiary")
    with picture:
        chart(mined_rules(matching, _sensitive()), "mined-rules")
    with itemsets:
        share_table(mined.itemsets, height=283)
        work.download_result(
            Mine, "All itemsets", lambda result: result.itemsets, "itemsets.csv", type="tertiary"
        )


def sensitive_rules() -> tuple[str, ...]:
    """The rules that are ticked or typed."""

    def apply(text: str) -> None:
        lines = [line for line in text.splitlines() if line.strip()]
        settings.ask(rules=tuple(map(str, read_rules(lines, loading.baskets().baskets))) if lines else ())

    form.control(
        st.text_area,
        "Sensitive rules",
        "\n".join(_sensitive()),
        apply,
        key="rules-typed",
        height=90,
        placeholder="Tick rules in the table, or type them, one a line: a, b => c",
        help="A rule need not be among the mined ones.",
    )
    return _sensitive()
