"""The tidy table of methods by measures, and the views of it that people read."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from utility_core.errors import quoted
from utility_core.measures.measure import UNDEFINED
from utility_core.rules.wording import counted, listed, thresholds_phrase
from utility_core.scorecards.card import Scorecard
from utility_core.scorecards.families import CLASSIFIER, CRITERIA, PATTERNS
from utility_core.scorecards.judging import Judgement, Priorities, within

STATUS = {
    "meets": "meets",
    "fails": "fails",
    "stop": "stop finding",
    "unchecked": "not fully checked",
    "not_run": "could not run",
}


def tidy(card: Scorecard, priorities: Priorities) -> pd.DataFrame:
    """One row for each method and measure. Where `value` is NaN, `reason` says why."""
    rows = []
    found: dict[str, object]
    for method in card.methods:
        for key, measure in card.family.measures.items():
            value, limit = method.value(key), priorities.limits.get(key)
            if isinstance(value, str):
                found = {"shown": UNDEFINED if method.error else "does not apply", "reason": value}
            else:
                passed = None if limit is None else within(measure, value, limit)
                found = {"value": value, "shown": measure.show(value), "within_limit": passed}
            weight = priorities.weight(key) if key in CRITERIA else np.nan
            names = {"method": method.method, "title": method.title, "measure": key}
            rows.append({**names, **found, "limit": np.nan if limit is None else limit, "weight": weight})
    columns = ["method", "title", "measure", "value", "shown", "reason", "limit", "within_limit", "weight"]
    return pd.DataFrame(rows, columns=columns).astype({"value": float, "within_limit": "boolean"})


def side_by_side(card: Scorecard, table: pd.DataFrame, judgements: Sequence[Judgement]) -> pd.DataFrame:
    """The verdict, the five criteria, then the detail behind them, with a column for each method."""
    scores = (UNDEFINED if isinstance(own.score, str) else f"{own.score:.2f}" for own in judgements)
    rows = [
        ["Setting", "", "", "", *(method.setting for method in card.methods)],
        ["Your requirements", "", "", "", *(STATUS[own.status] for own in judgements)],
        ["Weighted score", "higher", "", "", *scores],
    ]
    # The release's privacy level means little without the original's beside it.
    for key, own in sorted(
        table.groupby("measure", sort=False), key=lambda pair: "privacy_level" not in pair[0]
    ):
        measure, limit, weight = card.family.measures[key], own["limit"].iloc[0], own["weight"].iloc[0]
        better, sign = ("higher", "≥") if measure.higher_is_better else ("lower", "≤")
        asked = (
            "" if np.isnan(limit) else f"{sign} {measure.show(limit)}",
            "" if np.isnan(weight) else f"{weight:g}",
        )
        rows.append([measure.title, better, *asked, *own["shown"]])
    titles = (method.title for method in card.methods)
    return pd.DataFrame(rows, columns=["Measure", "Better", "Limit", "Weight", *titles])


def inapplicable(card: Scorecard, table: pd.DataFrame) -> list[str]:
    """Why each measure that does not apply does not."""
    ran = [method.method for method in card.methods if not method.error]
    notes: dict[tuple[str, str], list[str]] = {}
    for (key, reason), own in table[table["method"].isin(ran)].groupby(["measure", "reason"], sort=False):
        whom = "" if len(own) == len(ran) else f" to {', '.join(own['title'])}"
        notes.setdefault((whom, reason), []).append(card.family.measures[key].title)
    return [
        f"{listed(titles)} {'does' if len(titles) == 1 else 'do'} not apply{whom}. {reason}"
        for (whom, reason), titles in notes.items()
    ]


def subject(card: Scorecard) -> str:
    """What was scored, and with which settings. It quotes no rule and no cell."""
    given, size = card.settings, counted(card.rows, card.family.rows[:-1])
    if card.family is PATTERNS:
        about = (
            f"{counted(len(given['rules']), 'sensitive rule')} at {thresholds_phrase(given)}, "
            f"{'with' if given['decoys'] else 'without'} decoy marks"
        )
    elif card.family is CLASSIFIER:
        target = f"; utility is for '{given['target']}'" if given["target"] else ""
        about = (
            f"{quoted(given['sensitive'], 12)} predicted from {quoted(given['quasi_identifiers'], 12)} in "
            f"{given['n_folds']} folds{target}"
        )
    else:
        about = f"{given['clusters']} clusters in {quoted(given['quasi_identifiers'], 12)}"
    return f"'{card.data}' ({size}): {about}."


def provenance(card: Scorecard, conclusion: str) -> pd.DataFrame:
    """The data, every setting and the conclusion, as lines under `side_by_side`'s first column."""
    lines = ["", f"Data: {card.data} ({card.rows:,} {card.family.rows})"]
    for name, value in card.settings.items():
        shown = "; ".join(value) if isinstance(value, list | tuple) else value
        lines.append(f"{name}: {'none' if shown is None or shown == '' else shown}")
    return pd.DataFrame({"Measure": [*lines, conclusion]})
