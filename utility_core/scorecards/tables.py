"""A scorecard as text tables, with the methods side by side."""

import pandas as pd

from utility_core.scorecards.card import Scorecard
from utility_core.scorecards.criteria import FAMILIES
from utility_core.scorecards.judging import Requirements, Verdict

STATUS = {"meets": "meets", "fails": "fails", "unchecked": "not fully checked", "not_run": "could not run"}


def side_by_side(card: Scorecard, verdicts: list[Verdict], requirements: Requirements) -> pd.DataFrame:
    """The verdict, the five criteria, then the detail behind them."""
    rows = [
        ["Setting", "", "", *(entry.setting for entry in card.entries)],
        ["Your requirements", "", "", *(STATUS[verdict.status] for verdict in verdicts)],
        [
            "Weighted score",
            "higher",
            "",
            *("–" if isinstance(v.score, str) else f"{v.score:.2f}" for v in verdicts),
        ],
    ]
    # The release's privacy level means little without the original's beside it.
    for measure in sorted(FAMILIES[card.family].measures, key=lambda m: not m.key.endswith("privacy_level")):
        limit = requirements.limits.get(measure.key)
        cells = (
            "–" if entry.error else "does not apply" if isinstance(value, str) else measure.show(value)
            for entry in card.entries
            for value in [entry.value(measure.key)]
        )
        better, sign = ("higher", "≥") if measure.higher_is_better else ("lower", "≤")
        rows.append([measure.title, better, "" if limit is None else f"{sign} {measure.show(limit)}", *cells])
    return pd.DataFrame(
        rows, columns=["Measure", "Better", "Limit", *(entry.title for entry in card.entries)]
    )


def inapplicable(card: Scorecard) -> list[str]:
    """Why each measure that does not apply does not."""
    titles: dict[tuple[str, str], list[str]] = {}
    for measure in FAMILIES[card.family].measures:
        for entry in card.entries:
            if not entry.error and isinstance(reason := entry.value(measure.key), str):
                titles.setdefault((measure.title, reason), []).append(entry.title)
    return [
        f"{title} does not apply{(' to ' + ', '.join(names)) * (len(names) < len(card.entries))}. {reason}"
        for (title, reason), names in titles.items()
    ]
