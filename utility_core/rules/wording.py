"""Results in words, shared by the commands and the page. A summary is `Assessment.summary()`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Summary = Mapping[str, Any]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def interval(low: float, high: float) -> str:
    return f"{low:.2%}" if low == high else f"{low:.2%} to {high:.2%}"


def status(rule: Summary) -> str:
    """Of one entry of a summary's `rules`."""
    if rule["hidden"]:
        return "hidden, yet sure to hold" if rule["holds_in_every_filling"] else "hidden"
    return "NOT hidden" if rule["state"] == "visible" else "NOT hidden: inside the margin"


def hid_all(summary: Summary) -> bool:
    return all(rule["hidden"] for rule in summary["rules"])


def undone_by_one_value(summary: Summary) -> bool:
    return bool(summary["marked_cells"]) and any(not guess["wrong_cells"] for guess in summary["fillings"])


def rules_recovered(summary: Summary) -> int:
    """The most sensitive rules that are visible again once every ? is filled with one value."""
    return max(guess["rules_found"] for guess in summary["fillings"]) if summary["marked_cells"] else 0


def hiding_sentence(summary: Summary) -> str:
    rules = summary["rules"]
    return (
        f"{summary['algorithm'].upper()} hid {sum(rule['hidden'] for rule in rules):,} of "
        f"{counted(len(rules), 'sensitive rule')} by marking {counted(summary['marked_cells'], 'cell')}. "
        f"That lost {summary['lost_rule_count']:,} of "
        f"{counted(summary['innocent_rule_count'], 'other rule')} "
        f"and made {counted(summary['ghost_rule_count'], 'ghost rule')} possible."
    )


def listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _names(summaries: Iterable[Summary]) -> str:
    return listed(summary["algorithm"].upper() for summary in summaries)


def _harm(summary: Summary) -> int:
    return summary["lost_rule_count"] + summary["ghost_rule_count"]


def comparison(summaries: Sequence[Summary]) -> str:
    """Which of several algorithms did the job, and which at the least cost."""
    if len(summaries) == 1:
        return hiding_sentence(summaries[0])
    passed, failed = ([own for own in summaries if hid_all(own) == wanted] for wanted in (True, False))
    opening = (
        f"{_names(failed)} could not hide every sensitive rule."
        if failed
        else f"{_names(passed)} each hid every sensitive rule."
    )
    if not passed:
        return opening
    if len(passed) == 1:
        return f"{opening} {hiding_sentence(passed[0])}"
    best = [own for own in passed if _harm(own) == min(map(_harm, passed))]
    if len(best) > 1:
        return (
            f"{opening} {_names(best)} tie for the least harm to other rules, with "
            f"{counted(_harm(best[0]), 'lost or ghost rule')} each."
        )
    return (
        f"{opening} {_names(best)} did the least harm to other rules: {best[0]['lost_rule_count']:,} lost "
        f"and {counted(best[0]['ghost_rule_count'], 'ghost')}, for "
        f"{counted(best[0]['marked_cells'], 'marked cell')}."
    )


def caveat(summaries: Sequence[Summary]) -> str:
    """What speaks against the releases, though their rules pass the hidden test; empty if nothing does."""
    sentences = []

    def whose(chosen: list[Summary]) -> str:
        return "" if len(chosen) == len(summaries) else f" after {_names(chosen)}"

    if undone := list(filter(undone_by_one_value, summaries)):
        sentences.append(f"But filling every ? with one value undoes the hiding{whose(undone)}.")
    if back := [own for own in summaries if rules_recovered(own) and not undone_by_one_value(own)]:
        sentences.append(
            f"But even with decoys, filling every ? with one value brings back sensitive rules{whose(back)}."
        )
    rules = (rule for summary in summaries for rule in summary["rules"])
    if any(rule["hidden"] and rule["holds_in_every_filling"] for rule in rules):
        sentences.append("A rule that passes the hidden test still holds however the ? are filled.")
    return " ".join(sentences)


def cost_rows(summaries: Iterable[Summary]) -> list[dict[str, str]]:
    """The algorithms side by side, in counts alone."""
    return [
        {
            "Algorithm": own["algorithm"].upper(),
            "Rules hidden": f"{sum(rule['hidden'] for rule in own['rules'])} of {len(own['rules'])}",
            "Back if every ? is filled alike": f"{rules_recovered(own)} of {len(own['rules'])}",
            "Cells marked ?": f"{own['marked_cells']:,}"
            + (f" ({counted(own['decoy_cells'], 'decoy')})" if own["decoy_cells"] else ""),
            "Other rules lost": f"{own['lost_rule_count']:,} of {own['innocent_rule_count']:,}",
            "Ghost rules": f"{own['ghost_rule_count']:,} of {own['possible_rule_count']:,} possible",
        }
        for own in summaries
    ]


def interval_rows(summary: Summary) -> list[dict[str, str]]:
    """Each sensitive rule, before and after."""
    return [
        {
            "Sensitive rule": name,
            "Status": when,
            "Support": interval(numbers["minsup"], numbers["maxsup"]),
            "Confidence": interval(numbers["minconf"], numbers["maxconf"]),
            "Tight confidence": interval(numbers["tight_minconf"], numbers["tight_maxconf"]),
        }
        for rule in summary["rules"]
        for name, when, numbers in ((rule["rule"], "before", rule["before"]), ("", status(rule), rule))
    ]


def thresholds_phrase(thresholds: Summary) -> str:
    """Of `Thresholds.to_json()`."""
    support, confidence, margin = (
        f"{100 * thresholds[name]:g}%" for name in ("min_support", "min_confidence", "safety_margin")
    )
    longest = f", rules of at most {thresholds['max_items']} items" if thresholds["max_items"] else ""
    right = ", any right side" if thresholds["consequents"] == "any" else ""
    return f"support {support}, confidence {confidence}, margin {margin}{longest}{right}"


def layout_warnings(layout: str) -> list[str]:
    if layout != "table":
        return []
    return [
        "A row of a table has one value in each column, so its other column=value items show what a ? "
        "was. These algorithms protect true baskets far better than tables."
    ]
