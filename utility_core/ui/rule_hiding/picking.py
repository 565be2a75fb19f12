"""The mined rules, and the choice of the sensitive ones."""

import hashlib
from typing import Any

import pandas as pd
import streamlit as st

from utility_core.api.baskets import read_rules
from utility_core.api.mine import MiningResult
from utility_core.figures.rules import mined_rules
from utility_core.rules.search import find_rules, sides
from utility_core.rules.wording import interval, listing
from utility_core.ui import form, state, work
from utility_core.ui.rule_hiding import loading, settings
from utility_core.ui.widgets import chart, show
from utility_core.workspace.requests.rules import Hide, Mine

SHOWN = 2000


def _laid_out(frame: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A rule's sides have a column each, so that a long one cannot push the rest away."""
    frame, text = frame.head(SHOWN), st.column_config.TextColumn
    sure = frame["minsup"].equals(frame["maxsup"]) and frame["minconf"].equals(frame["maxconf"])
    shown = sides(frame["rule"])
    config = {"left": text("Baskets with", width=330 if sure else 220), "right": text("also have", width=140)}
    for end, title in (("sup", "Support"), ("conf", "Confidence")):
        low, high = frame[f"min{end}"], frame[f"max{end}"]
        shown[end] = 100 * low if sure else list(map(interval, low, high))
        number = st.column_config.NumberColumn(title, format="%.2f%%", width=95)
        config[end] = number if sure else text(title, width=140)
    if not sure:
        shown["state"], config["state"] = frame["state"], text("State", width=80)
    return shown.reset_index(drop=True), config


def _sensitive() -> tuple[str, ...]:
    return state.workspace().state.request(Hide).rules


def _tick_table(rules: pd.DataFrame) -> None:
    texts, chosen, session = rules["rule"].head(SHOWN).tolist(), set(_sensitive()), st.session_state

    def key() -> str:
        # Edits are kept by row number, so they must not outlive the rows that they were made on.
        view = hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12]
        return f"rules-pick-{view}-{session.get('turn of rules-pick', 0)}"

    def ticks() -> dict[str, bool]:
        edits = session[key()]["edited_rows"] if key() in session else {}
        return {texts[int(row)]: edit["secret"] for row, edit in edits.items()}

    def apply() -> None:
        wanted = dict.fromkeys(_sensitive(), True) | ticks()
        settings.ask(rules=tuple(rule for rule, ticked in wanted.items() if ticked))

    # Edits also outlive a change that was typed, or made in another tab, and would cover it.
    if any(ticked != (rule in chosen) for rule, ticked in ticks().items()):
        session["turn of rules-pick"] = session.get("turn of rules-pick", 0) + 1
    shown, config = _laid_out(rules)
    shown.insert(0, "secret", pd.array([rule in chosen for rule in texts], bool))
    config["secret"] = st.column_config.CheckboxColumn("Secret", width=80, pinned=True)
    with st.container(key="rule-picker"):
        options: dict[str, Any] = {"disabled": list(shown.columns[1:]), "hide_index": True, "height": 283}
        st.data_editor(shown, column_config=config, key=key(), on_change=apply, **options)
    if len(rules) > SHOWN:
        st.caption(f"The first {SHOWN:,} of {len(rules):,} rules. Search to reach the others.")


def show_mined(mined: MiningResult) -> None:
    rules, picture, itemsets = st.tabs(["Rules", "Picture", "Frequent itemsets"])
    with rules:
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
        if mined.summary.possible_rules > mined.summary.rules:
            st.caption(
                "**Uncertain**: the rule passes the thresholds only if enough of the cells marked ? hold "
                "their item. A recipient can neither confirm it nor rule it out, which is how a hidden rule "
                "should look. **Visible**: it passes whatever those cells hold."
            )
        work.download_result(Mine, "All rules", lambda result: result.rules, "rules.csv", type="tertiary")
    with picture:
        chart(mined_rules(matching, _sensitive()), "mined-rules")
    with itemsets:
        show(listing("Itemset", mined.itemsets, SHOWN))
        work.download_result(
            Mine, "All itemsets", lambda result: result.itemsets, "itemsets.csv", type="tertiary"
        )


def sensitive_rules() -> None:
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
