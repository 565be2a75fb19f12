"""Which methods meet the user's requirements, and why the rest do not."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from utility_core.errors import InputError, suggest
from utility_core.measures.measure import Measure
from utility_core.scorecards.card import Entry, Scorecard
from utility_core.scorecards.criteria import CRITERIA, FAMILIES

_ROUNDING = 1e-9
_UNNOTICED_SECONDS = 0.1


@dataclass(frozen=True)
class Requirements:
    limits: Mapping[str, float] = field(default_factory=dict)
    """For any measure, the worst value that will do."""
    weights: Mapping[str, float] = field(default_factory=dict)
    """For the five criteria; 1 where not given."""

    def check(self, family: str) -> None:
        units = {measure.key: measure.is_share for measure in FAMILIES[family].measures}
        for key, limit in self.limits.items():
            if key not in units:
                raise InputError(f"This family has no measure '{key}' to limit. {suggest(key, units)}")
            if units[key] and not 0 <= limit <= (2 if key == "dissimilarity" else 1):
                raise InputError(f"The limit on {key} is {limit:g}. Give a share, such as 0.1 or 10%.")
        for key, weight in self.weights.items():
            if key not in CRITERIA:
                raise InputError(f"There is no criterion '{key}' to weigh. {suggest(key, CRITERIA)}")
            if not 0 <= weight < math.inf:
                raise InputError(f"The weight of {key} is {weight:g}. Give 0 or more.")


@dataclass(frozen=True)
class Verdict:
    entry: Entry
    status: str
    """`meets`, `fails`, `unchecked` (it fails no limit, but one does not apply to it) or `not_run`."""
    reasons: tuple[str, ...]
    score: float | str
    """The weighted mean of `parts`, or why there is none."""
    parts: Mapping[str, float]
    """Each criterion that applies, from 0 (worst) to 1 (best)."""


def _parts(entry: Entry, card: Scorecard) -> dict[str, float]:
    parts = {key: value for key in CRITERIA if not isinstance(value := entry.value(key), str)}
    if "hiding_failure" in parts:
        parts["hiding_failure"] = 1 - parts["hiding_failure"]
    if "efficiency" in parts:
        fastest = min(
            time for other in card.entries if not isinstance(time := other.value("efficiency"), str)
        )
        # Without the allowance, a millisecond of noise could decide the ranking.
        parts["efficiency"] = (fastest + _UNNOTICED_SECONDS) / (parts["efficiency"] + _UNNOTICED_SECONDS)
    if "scalability" in parts:
        parts["scalability"] = 1 / max(1.0, parts["scalability"])
    return parts


def _breach(measure: Measure, value: float, limit: float) -> str | None:
    if (limit - value if measure.higher_is_better else value - limit) <= _ROUNDING:
        return None
    shown, wanted = measure.show(value), measure.show(limit)
    side = "below the least" if measure.higher_is_better else "above the most"
    just = "just " if shown == wanted else ""
    return f"{measure.title} {shown}, {just}{side} that you allow ({wanted})."


def _verdict(entry: Entry, card: Scorecard, requirements: Requirements) -> Verdict:
    if entry.error:
        return Verdict(entry, "not_run", (entry.error,), entry.error, {})
    breaches, unchecked = [], []
    for key, limit in requirements.limits.items():
        measure, value = FAMILIES[card.family].measure(key), entry.value(key)
        if isinstance(value, str):
            unchecked.append(f"{measure.title} does not apply, so its limit was not checked. {value}")
        elif breach := _breach(measure, value, limit):
            breaches.append(breach)
    parts = _parts(entry, card)
    weights = {key: requirements.weights.get(key, 1.0) for key in parts}
    total = sum(weights.values())
    score = (
        sum(weights[key] * parts[key] for key in parts) / total if total else "No weighted criterion applies."
    )
    status = "fails" if breaches else "unchecked" if unchecked else "meets"
    return Verdict(entry, status, (*breaches, *unchecked), score, parts)


def judge(card: Scorecard, requirements: Requirements) -> list[Verdict]:
    """One verdict for each of the card's methods, in their order."""
    requirements.check(card.family)
    return [_verdict(entry, card, requirements) for entry in card.entries]


def _listed(verdicts: list[Verdict]) -> str:
    *others, last = (verdict.entry.title for verdict in verdicts)
    return f"{', '.join(others)} and {last}" if others else last


def conclusion(verdicts: list[Verdict], requirements: Requirements) -> str:
    """The answer in a sentence."""
    meeting = [verdict for verdict in verdicts if verdict.status == "meets"]
    if not meeting:
        if unchecked := [verdict for verdict in verdicts if verdict.status == "unchecked"]:
            return f"No method is shown to meet every limit: one does not apply to {_listed(unchecked)}."
        if all(verdict.status == "not_run" for verdict in verdicts):
            return "No method could run with these settings."
        return "No method meets your requirements with these settings."
    opening = f"{_listed(meeting)} meet{'s' * (len(meeting) == 1)} your requirements."
    if not requirements.limits:
        opening = "No limit is set, so no method fails."
    scored = [(round(v.score, 2), v) for v in meeting if not isinstance(v.score, str)]
    if len(scored) < 2:
        return opening
    top = max(score for score, _ in scored)
    best = [verdict for score, verdict in scored if score == top]
    return f"{opening} By your weights, {_listed(best)} score{'s' * (len(best) == 1)} highest ({top:.2f})."


def judged(card: Scorecard, requirements: Requirements) -> dict[str, Any]:
    """The document of `scorecard --json`."""
    document, verdicts = card.to_dict(), judge(card, requirements)
    for method, verdict in zip(document["methods"], verdicts, strict=True):
        method |= {"status": verdict.status, "reasons": verdict.reasons, "score": verdict.score}
        if isinstance(verdict.score, str):
            method |= {"score": None, "score_reason": verdict.score}
        method["score_parts"] = verdict.parts
    return {"conclusion": conclusion(verdicts, requirements), "requirements": vars(requirements), **document}
