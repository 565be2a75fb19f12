"""The tidy table of methods by measures, and the views of it that people read."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from utility_core.measures.measure import UNDEFINED, Measure
from utility_core.rules.wording import listed
from utility_core.scorecards.card import MeasuredMethod, Scorecard
from utility_core.scorecards.families import CRITERIA
from utility_core.scorecards.judging import Judgement, Requirements, within
from utility_core.serialise import Undefined

STATUS = {
    "meets": "meets",
    "fails": "fails",
    "stop": "stop finding",
    "unchecked": "not fully checked",
    "not_run": "could not run",
}


def shown(method: MeasuredMethod, measure: Measure) -> str:
    if isinstance(value := method.measures[measure.key], Undefined):
        return UNDEFINED if method.error else "does not apply"
    return measure.show(value)


def tidy(card: Scorecard, asked: Requirements) -> pd.DataFrame:
    """One row for each method and measure. Where `value` is NaN, `reason` says why."""
    rows = []
    for method in card.methods:
        for key, measure in card.measures.items():
            value, limit = method.measures[key], asked.limits.get(key)
            number, reason = (None, value.reason) if isinstance(value, Undefined) else (value, np.nan)
            passed = None if limit is None or number is None else within(measure, number, limit)
            judged = limit, passed, asked.weight(key) if key in CRITERIA else None
            rows.append((method.method, method.title, key, number, shown(method, measure), reason, *judged))
    columns = ["method", "title", "measure", "value", "shown", "reason", "limit", "within_limit", "weight"]
    types = {"value": float, "limit": float, "weight": float, "within_limit": "boolean"}
    return pd.DataFrame(rows, columns=columns).astype(types)


def side_by_side(
    card: Scorecard, asked: Requirements, judgements: Sequence[Judgement], keys: Collection[str]
) -> pd.DataFrame:
    """The verdict, then the measures with these keys, with a column for each method."""
    scores = (UNDEFINED if isinstance(one.score, Undefined) else f"{one.score:.2f}" for one in judgements)
    rows = [
        ["Setting", "", "", "", *(method.setting for method in card.methods)],
        ["Your requirements", "", "", "", *(STATUS[one.status] for one in judgements)],
        ["Weighted score", "higher", "", "", *scores],
    ]
    # The release's privacy level means little without the original's beside it.
    for key in sorted((key for key in card.measures if key in keys), key=lambda k: "privacy_level" not in k):
        measure = card.measures[key]
        better, sign = ("higher", "≥") if measure.higher_is_better else ("lower", "≤")
        limit = f"{sign} {measure.show(asked.limits[key])}" if key in asked.limits else ""
        weight = f"{asked.weight(key):g}" if key in CRITERIA else ""
        rows.append([measure.title, better, limit, weight, *(shown(one, measure) for one in card.methods)])
    titles = (method.title for method in card.methods)
    return pd.DataFrame(rows, columns=["Measure", "Better", "Limit", "Weight", *titles])


def inapplicable(card: Scorecard) -> list[str]:
    """Why each measure that does not apply does not."""
    ran = [method for method in card.methods if not method.error]
    notes: dict[tuple[str, str], list[str]] = {}
    for key, measure in card.measures.items():
        for value in dict.fromkeys(method.measures[key] for method in ran):
            if isinstance(value, Undefined):
                alike = [method.title for method in ran if method.measures[key] == value]
                whom = "" if len(alike) == len(ran) else f" to {', '.join(alike)}"
                notes.setdefault((whom, value.reason), []).append(measure.title)
    return [
        f"{listed(titles)} {'does' if len(titles) == 1 else 'do'} not apply{whom}. {reason}"
        for (whom, reason), titles in notes.items()
    ]
