"""The sentences and tables in which mining and hiding are shown."""

from collections.abc import Iterable, Sequence

import pandas as pd

from utility_core.display import Block, Tone, frame_table, table, text
from utility_core.rules.assessment import HidingSummary

Summaries = Sequence[HidingSummary]
"""One for each algorithm that hid the same rules."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def interval(low: float, high: float) -> str:
    return f"{low:.2%}" if low == high else f"{low:.2%} to {high:.2%}"


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _names(summaries: Summaries) -> str:
    return listed(summary.algorithm.upper() for summary in summaries)


def _outcome(summary: HidingSummary) -> str:
    cells = counted(summary.marked_cells, "cell")
    return (
        f"{summary.algorithm.upper()} hid {summary.rules_hidden:,} of "
        f"{counted(len(summary.rules), 'sensitive rule')} by marking {cells}. "
        f"That lost {summary.lost_rule_count:,} of {counted(summary.innocent_rule_count, 'other rule')} "
        f"and made {counted(summary.ghost_rule_count, 'ghost rule')} possible."
    )


def _harm(summary: HidingSummary) -> int:
    return summary.lost_rule_count + summary.ghost_rule_count


def _comparison(summaries: Summaries) -> str:
    """Which of several algorithms did the job, and which at the least cost."""
    if len(summaries) == 1:
        return _outcome(summaries[0])
    passed = [summary for summary in summaries if not summary.not_hidden]
    if failed := [summary for summary in summaries if summary.not_hidden]:
        opening = f"{_names(failed)} could not hide every sensitive rule."
    else:
        opening = f"{_names(passed)} each hid every sensitive rule."
    if len(passed) < 2:
        return " ".join([opening, *map(_outcome, passed)])
    best = [summary for summary in passed if _harm(summary) == min(map(_harm, passed))]
    if len(best) > 1:
        harm = counted(_harm(best[0]), "lost or ghost rule")
        return f"{opening} {_names(best)} tie for the least harm to other rules, with {harm} each."
    harm = f"{best[0].lost_rule_count:,} lost and {counted(best[0].ghost_rule_count, 'ghost')}"
    cells = counted(best[0].marked_cells, "marked cell")
    return f"{opening} {_names(best)} did the least harm to other rules: {harm}, for {cells}."


def _caveats(summaries: Summaries) -> list[str]:
    """What speaks against the releases, though their rules pass the hidden test."""
    sentences = []

    def whose(chosen: Summaries) -> str:
        return "" if len(chosen) == len(summaries) else f" after {_names(chosen)}"

    if undone := [summary for summary in summaries if summary.undone_by_one_value]:
        sentences.append(f"But filling every ? with one value undoes the hiding{whose(undone)}.")
    if back := [one for one in summaries if one.marked_cells and one.rules_recovered and one not in undone]:
        sentences.append(
            f"But even with decoys, filling every ? with one value brings back sensitive rules{whose(back)}."
        )
    if any(rule.hidden and rule.holds_in_every_filling for summary in summaries for rule in summary.rules):
        sentences.append("A rule that passes the hidden test still holds however the ? are filled.")
    return sentences


def conclusion(summaries: Summaries) -> str:
    return " ".join([_comparison(summaries), *_caveats(summaries)])


def tone(summaries: Summaries) -> Tone:
    """Never green: hiding is no formal guarantee."""
    failed = [summary.not_hidden > 0 for summary in summaries]
    return "bad" if all(failed) else "unsure" if any(failed) or _caveats(summaries) else "neutral"


def cost_table(summaries: Summaries) -> list[Block]:
    """The algorithms side by side, in counts alone."""
    header = "Algorithm", "Rules hidden", "Back if every ? is filled alike", "Cells marked ?"
    rows = (
        (
            one.algorithm.upper(),
            f"{one.rules_hidden} of {len(one.rules)}",
            f"{one.rules_recovered} of {len(one.rules)}",
            f"{one.marked_cells:,}" + f" ({counted(one.decoy_cells, 'decoy')})" * bool(one.decoy_cells),
            f"{one.lost_rule_count:,} of {one.innocent_rule_count:,}",
            f"{one.ghost_rule_count:,} of {one.possible_rule_count:,} possible",
        )
        for one in summaries
    )
    return table((*header, "Other rules lost", "Ghost rules"), rows)


def detail(summary: HidingSummary) -> list[Block]:
    """Each sensitive rule before and after, and what each filling gives."""
    intervals = (
        (
            name,
            when,
            interval(bounds.minsup, bounds.maxsup),
            interval(bounds.minconf, bounds.maxconf),
            interval(bounds.tight_minconf, bounds.tight_maxconf),
        )
        for rule in summary.rules
        for name, when, bounds in ((rule.rule, "before", rule.before), ("", rule.status, rule.after))
    )
    marks, rules = summary.marked_cells, len(summary.rules)
    fillings = (
        (str(one.value), f"{marks - one.wrong_cells:,} of {marks:,}", f"{one.rules_found} of {rules}")
        for one in summary.fillings
        if marks
    )
    return [
        *table(("Sensitive rule", "Status", "Support", "Confidence", "Tight confidence"), intervals, left=2),
        *text("caution", summary.reconstruction),
        *table(("Every ? filled with", "Marked cells restored", "Sensitive rules found again"), fillings),
    ]


def listing(title: str, found: pd.DataFrame, most: int | None) -> list[Block]:
    """The first rules or itemsets with their intervals, or the first marks."""
    shown = found.iloc[:most].rename(columns={"rule": title, "itemset": title})
    for name, end in (("Support", "sup"), ("Confidence", "conf")):
        if f"min{end}" in shown:
            shown[name] = list(map(interval, shown.pop(f"min{end}"), shown.pop(f"max{end}")))
    more = text("note", f"... and {len(found) - len(shown):,} more.") * (len(found) > len(shown))
    return frame_table(shown.astype(str).rename(columns=str.capitalize), shown.shape[1] // 2) + more


def layout_warnings(layout: str) -> list[str]:
    warning = (
        "A row of a table has one value in each column, so its other column=value items show what a ? "
        "was. These algorithms protect true baskets far better than tables."
    )
    return [warning] * (layout == "table")
