"""Which methods meet the user's requirements, and why the rest do not."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Literal

from utility_core.display import Tone
from utility_core.errors import InputError, suggest
from utility_core.measures.measure import Measure
from utility_core.rules.wording import listed
from utility_core.scorecards.card import MeasuredMethod, Scorecard, Value
from utility_core.scorecards.families import CRITERIA, FAMILIES, Family
from utility_core.serialise import FLAT, Undefined

Standing = Literal["meets", "fails", "stop", "unchecked", "not_run"]
"""`stop` breaks no limit but has a stop finding; `unchecked` has a limit that does not apply to it."""

_ROUNDING = 1e-9
_UNNOTICED_SECONDS = 0.1
_HIDES_NOTHING = "It hides nothing, so it scores 0 whatever else it does well."


@dataclass(frozen=True)
class Requirements:
    limits: Mapping[str, float] = field(default_factory=dict)
    """For any measure, the worst value that will do."""
    weights: Mapping[str, float] = field(default_factory=dict)
    """For the five criteria; 1 where not given."""

    def weight(self, key: str) -> float:
        return self.weights.get(key, 1.0)

    @classmethod
    def of(
        cls, family: Family, limits: Mapping[str, float] | None, weights: Mapping[str, float] | None
    ) -> "Requirements":
        asked = cls(dict(limits or {}), dict(weights or {}))
        for key, limit in asked.limits.items():
            _check_limit(family, key, limit)
        for key, weight in asked.weights.items():
            if key not in CRITERIA:
                raise InputError(
                    f"There is no criterion '{key}' to weigh. {suggest(key, CRITERIA)}", "weights"
                )
            if not (isinstance(weight, Real) and 0 <= weight < math.inf):
                raise InputError(f"The weight of {key} is {weight}. Give 0 or more.", "weights")
        return asked


def _check_limit(family: Family, key: str, limit: float) -> None:
    measures = family.measures
    if key not in measures:
        raise InputError(f"This family has no measure '{key}' to limit. {suggest(key, measures)}", "limits")
    if not (isinstance(limit, Real) and math.isfinite(limit)):
        raise InputError(f"The limit on {key} is {limit}. Give a number.", "limits")
    most = 2 if key == "dissimilarity" else 1
    if measures[key].is_share and not 0 <= limit <= most:
        raise InputError(
            lambda share: f"The limit on {key} is {share(limit)}. Give a share from 0 to {share(most)}.",
            "limits",
        )


@dataclass(frozen=True)
class Judgement:
    measured: MeasuredMethod = field(metadata=FLAT)
    status: Standing
    reasons: tuple[str, ...]
    """Why it does not meet the requirements."""
    cautions: tuple[str, ...]
    """What speaks against it without failing it."""
    score: Value
    """The weighted mean of `score_parts`."""
    score_parts: Mapping[str, float]
    """Each criterion that applies, from 0 (worst) to 1 (best)."""


def within(measure: Measure, value: float, limit: float) -> bool:
    return (limit - value if measure.higher_is_better else value - limit) <= _ROUNDING


def _fastest(card: Scorecard) -> float:
    """Of the standard methods, so that adding another to the card changes none of their scores."""
    times = {method.method: method.measures["efficiency"] for method in card.methods}
    timed = {key: time for key, time in times.items() if not isinstance(time, Undefined)}
    return min(
        [timed[one.key] for one in FAMILIES[card.family].standard if one.key in timed] or timed.values()
    )


def _parts(method: MeasuredMethod, card: Scorecard) -> dict[str, float]:
    parts = {key: value for key in CRITERIA if not isinstance(value := method.measures[key], Undefined)}
    if "hiding_failure" in parts:
        parts["hiding_failure"] = 1 - parts["hiding_failure"]
    if "efficiency" in parts:
        # Without the allowance, a millisecond of noise could decide the ranking.
        share = (_fastest(card) + _UNNOTICED_SECONDS) / (parts["efficiency"] + _UNNOTICED_SECONDS)
        parts["efficiency"] = min(1.0, share)
    if "scalability" in parts:
        parts["scalability"] = 1 / max(1.0, parts["scalability"])
    return parts


def _breach(measure: Measure, value: float, limit: float) -> str:
    shown, wanted = measure.show(value), measure.show(limit)
    side = "below the least" if measure.higher_is_better else "above the most"
    just = "just " if shown == wanted else ""
    return f"{measure.title} {shown}, {just}{side} that you allow ({wanted})."


def _findings(method: MeasuredMethod, severity: str) -> list[str]:
    found = method.risk.findings if method.risk else ()
    return [finding.sentence for finding in found if finding.severity == severity]


def _cautions(method: MeasuredMethod) -> list[str]:
    if "recovered_rules" not in method.measures:
        return _findings(method, "caution") if method.risk else ["Its disclosure risk was not checked."]
    if isinstance(recovered := method.measures["recovered_rules"], Undefined):
        return ["Whether filling every ? with one value brings the rules back was not checked."]
    return ["Filling every ? with one value brings sensitive rules back."] * (recovered > 0)


def _judgement(method: MeasuredMethod, card: Scorecard, requirements: Requirements) -> Judgement:
    if method.error:
        return Judgement(method, "not_run", (method.error,), (), Undefined(method.error), {})
    breaches, unchecked = [], []
    for key, limit in requirements.limits.items():
        measure, value = card.measures[key], method.measures[key]
        if isinstance(value, Undefined):
            unchecked.append(f"{measure.title} does not apply, so its limit was not checked. {value.reason}")
        elif not within(measure, value, limit):
            breaches.append(_breach(measure, value, limit))
    parts = _parts(method, card)
    score: Value = Undefined("No weighted criterion applies.")
    if total := sum(map(requirements.weight, parts)):
        score = sum(requirements.weight(key) * parts[key] for key in parts) / total
    # Doing nothing is quick and keeps all the quality, which would otherwise outscore every real attempt.
    if parts.get("hiding_failure", 1) <= _ROUNDING:
        score = 0.0
        breaches.append(_HIDES_NOTHING)
    stops = [f"Stop: {sentence}" for sentence in _findings(method, "stop")]
    status: Standing = "fails" if breaches else "stop" if stops else "unchecked" if unchecked else "meets"
    cautions = tuple(_cautions(method))
    return Judgement(method, status, (*breaches, *stops, *unchecked), cautions, score, parts)


def judge(card: Scorecard, requirements: Requirements) -> list[Judgement]:
    """One judgement for each of the card's methods, in their order."""
    return [_judgement(method, card, requirements) for method in card.methods]


def _titles(judgements: Sequence[Judgement], verb: str = "", plural: str = "") -> str:
    names = listed(one.measured.title for one in judgements)
    return f"{names} {verb if len(judgements) == 1 else plural or verb[:-1]}".strip()


def tone(judgements: Sequence[Judgement], requirements: Requirements) -> Tone:
    """Green only if nothing speaks against any method that the conclusion names."""
    statuses = {one.status for one in judgements}
    if "meets" not in statuses:
        return "unsure" if "unchecked" in statuses else "bad"
    if "stop" in statuses or any(one.cautions for one in judgements if one.status == "meets"):
        return "unsure"
    return "good" if requirements.limits else "neutral"


def conclusion(judgements: Sequence[Judgement], requirements: Requirements) -> str:
    """The answer in a few sentences."""

    def having(status: Standing) -> list[Judgement]:
        return [one for one in judgements if one.status == status]

    meeting, stopped = having("meets"), having("stop")
    if meeting and requirements.limits:
        said = [f"{_titles(meeting, 'meets')} your requirements."]
    elif meeting:
        said = ["No limit is set." if stopped or having("fails") else "No limit is set, so no method fails."]
    elif unchecked := having("unchecked"):
        said = [f"No method is shown to meet every limit: one does not apply to {_titles(unchecked)}."]
    elif len(having("not_run")) == len(judgements):
        said = ["No method could run with these settings."]
    else:
        said = ["No method meets your requirements with these settings."]
    scored = [(round(one.score, 2), one) for one in meeting if not isinstance(one.score, Undefined)]
    if len(scored) > 1:
        top = max(score for score, _ in scored)
        best = [one for score, one in scored if score == top]
        verb = _titles(best, "scores") + " highest" if len(best) == 1 else f"{_titles(best)} tie"
        said.append(f"By your weights, {verb} ({top:.2f}).")
    elif meeting and not requirements.limits and len(judgements) > 1:
        said.append(f"Only {_titles(meeting)} is in the running.")
    if stopped:
        said.append(f"{_titles(stopped, 'breaks')} no limit, but would give people away.")
    if doubted := [one for one in meeting if one.cautions]:
        first = {one.cautions[0] for one in doubted}
        whose = "" if len(doubted) == len(meeting) else f" for {_titles(doubted)}"
        said.append(f"Caution{whose}: {first.pop() if len(first) == 1 else 'there are findings to read.'}")
    return " ".join(said)
