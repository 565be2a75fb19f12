"""Results in words, shared by the commands and the page. A summary is `Assessment.summary()`."""

from collections.abc import Mapping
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


def verdict(summary: Summary) -> str:
    rules = summary["rules"]
    return (
        f"{summary['algorithm'].upper()} hid {sum(rule['hidden'] for rule in rules):,} of "
        f"{counted(len(rules), 'sensitive rule')} by marking {counted(summary['marked_cells'], 'cell')}. "
        f"That lost {summary['lost_rule_count']:,} of "
        f"{counted(summary['innocent_rule_count'], 'other rule')} "
        f"and made {counted(summary['ghost_rule_count'], 'ghost rule')} possible."
    )


def comparison(summaries: list[Summary]) -> str:
    """Which of several algorithms did the job, and which at the least cost."""
    if len(summaries) == 1:
        return verdict(summaries[0])
    failed = " and ".join(summary["algorithm"].upper() for summary in summaries if not hid_all(summary))
    passed = [summary for summary in summaries if hid_all(summary)]
    if not passed:
        return f"{failed} could not hide every sensitive rule."
    best = min(passed, key=lambda s: (s["lost_rule_count"] + s["ghost_rule_count"], s["marked_cells"]))
    return (
        (
            f"{failed} could not hide every sensitive rule. "
            if failed
            else "Each algorithm hid every sensitive rule. "
        )
        + f"{best['algorithm'].upper()} hid them with the least harm to other rules: "
        f"{best['lost_rule_count']:,} lost and {counted(best['ghost_rule_count'], 'ghost')}, for "
        f"{counted(best['marked_cells'], 'marked cell')}."
    )


def layout_warnings(layout: str) -> list[str]:
    if layout != "table":
        return []
    return [
        "A row of a table has one value in each column, so its other column=value items show what a ? "
        "was. These algorithms protect true baskets far better than tables."
    ]
