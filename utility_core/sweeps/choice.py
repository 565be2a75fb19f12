"""The safest release of a sweep that meets the requirements and clearly keeps enough."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from utility_core.anonymization.methods import METHODS
from utility_core.disclosure.verdict import safety
from utility_core.disclosure.wording import disclosure_sentence
from utility_core.display import Tone, worse
from utility_core.fidelity.wording import given_up_sentence
from utility_core.measures import PRIVACY_AXES
from utility_core.measures.measure import Interval
from utility_core.prediction.models import model_in_sentence
from utility_core.prediction.verdict import ROUNDING, TONES
from utility_core.serialise import HIDDEN
from utility_core.sweeps.candidates import Candidate, Candidates
from utility_core.sweeps.points import SHARED_AXIS, Axes, Point, placed_on, points_of
from utility_core.sweeps.table import GAIN_KEPT, in_sentence, merit

_NOTHING = Interval(0, 0, 0)


@dataclass(frozen=True)
class Recommendation:
    name: str | None
    status: str
    """As a verdict's, or `stop` where every release has such a finding. With a name, it is `kept`."""
    sentence: str
    caveats: tuple[str, ...] = ()
    about: Candidate | None = field(default=None, metadata=HIDDEN)
    """The release whose findings go with it: the recommended one, or a typical one that is stopped."""
    qualified: bool = field(default=False, metadata=HIDDEN)
    """Whether a caveat would change the decision."""

    @property
    def tone(self) -> Tone:
        useful = "unsure" if self.qualified else TONES.get(self.status, "bad")
        return worse(useful, safety(self.about.risk).tone) if self.about else useful

    @property
    def brief(self) -> str:
        """The sentence with its cautions only counted, for a page that lists them further down."""
        if self.name is None or self.about is None:
            return self.sentence
        verdict = safety(self.about.risk)
        said = self.sentence.removesuffix(verdict.sentence)
        if not any(found.code == "attribute_disclosure" for found in self.about.risk.findings):
            said = said.replace(disclosure_sentence(self.about.risk), "")
        return f"{said.rstrip()} {verdict.brief}"

    @property
    def clear(self) -> bool:
        """Whether nothing known speaks against it."""
        return self.tone == "good"

    def why_undefined(self, name: str) -> str:
        return self.sentence


def choose(sweep: Candidates, axes: Axes) -> Recommendation:
    points = points_of(sweep, axes)
    if refusal := _refusal(sweep, axes, points):
        return refusal
    ranked = [point for point in points if not point.reason and point.kept]
    if point := _safest([p for p in ranked if p.status == "kept"], axes):
        candidate = point.candidate
        spoilt = candidate.classifiers[axes.model].probabilities_spoilt if axes.model else ""
        caveats = filter(None, [spoilt, *_caveats(sweep, axes, candidate), _safer(ranked, point, axes)])
        qualified = bool(spoilt or candidate.making.warnings)
        sentence = f"{_sentence(sweep, axes, point)} {safety(candidate.risk).sentence}"
        return Recommendation(point.name, "kept", sentence, tuple(caveats), candidate, qualified)
    nearest = max(ranked, key=lambda p: (p.kept or _NOTHING).estimate)
    among = " that can be recommended" if any(p.reason for p in points) else ""
    may = any(p.status == "cannot tell" for p in ranked)
    model = f" with {_model(axes)}" if _model(axes) else ""
    sentence = (
        f"No release{among} {'clearly ' * may}keeps {_need(axes)}{model}. The nearest is '{nearest.name}', "
        f"at {_share(nearest)}. Ask for less, or try milder settings or another method."
    )
    return Recommendation(None, "cannot tell" if may else "lost", sentence)


def _safer(ranked: list[Point], chosen: Point, axes: Axes) -> str:
    """On a safer release that keeps enough by its estimate, though not by its interval."""
    likely = [p for p in ranked if (p.kept or _NOTHING).estimate >= axes.tolerance - ROUNDING]
    if (point := _safest(likely, axes)) is None or point is chosen:
        return ""
    return f"'{point.name}' is safer, but at {_share(point)} it is not shown to keep enough."


def _refusal(sweep: Candidates, axes: Axes, points: list[Point]) -> Recommendation | None:
    """Why there is nothing to choose among."""
    if all(point.candidate.unmet for point in points):
        made = [point for point in points if not point.candidate.loaded]
        first = (made or points)[0]
        nearest = f"'{first.name}': {first.barred}."
        if sweep.skipped and not made:
            nearest = f"{sweep.skipped[0].name}: {sweep.skipped[0].reason}"
        return Recommendation(None, "lost", f"No release meets your requirements. {nearest}")
    ranked = [point for point in points if not point.barred]
    if all(point.stops for point in ranked or points):
        # The release whose gravest stop is the commonest.
        codes = Counter(point.stops[0].code for point in ranked or points)
        stopped = max(ranked or points, key=lambda point: codes[point.stops[0].code])
        stop = stopped.stops[0]
        every = "every one" if len(ranked) in (0, len(points)) else "every one that is ranked"
        sentence = f"No release can be recommended: {every} has a stop. {stop.sentence} {stop.remedy.label}."
        return Recommendation(None, "stop", sentence, about=stopped.candidate)
    if not ranked:
        if placed_on(sweep, axes.across):
            sentence = f"No release can be ranked. '{points[0].name}': {points[0].barred}."
        else:
            sentence = f"No release can be ranked by '{axes.across.title}'. Choose another privacy axis."
        return Recommendation(None, "cannot tell", sentence)
    if any(point.kept for point in ranked if not point.stops):
        return None
    if not _model(axes):
        return Recommendation(None, "cannot tell", f"No release has a value for {in_sentence(axes.needed)}.")
    return Recommendation(
        None,
        "nothing to lose" if sweep.nothing_to_lose else "cannot tell",
        f"There is no gain to keep: {_model(axes)} does not clearly beat the baseline on the original.",
    )


def but_for_findings(sweep: Candidates, axes: Axes) -> str | None:
    """The release that would be recommended if no finding stopped any."""
    releases = tuple(replace(one, risk=replace(one.risk, findings=())) for one in sweep.releases)
    return choose(replace(sweep, releases=releases), axes).name


def _safest(points: Sequence[Point], axes: Axes) -> Point | None:
    def order(point: Point) -> tuple[float, ...]:
        return (
            merit(point.privacy or 0, axes.across),
            (point.kept or _NOTHING).estimate,
            point.candidate.k or 0,
        )

    best = max(points, key=order, default=None)
    if best is None or axes.across.key != SHARED_AXIS:
        return best

    def margin(point: Point) -> float:
        return point.candidate.risk.reidentified_margin

    tied = [p for p in points if (p.privacy or 0) - (best.privacy or 0) <= max(margin(p), margin(best))]
    # Synthetic releases all lie near 0 on this axis, and the membership attack may part them.
    risks = {p.name: p.candidate.risk for p in tied if p.candidate.risk.kind == "synthetic"}
    advantages = {name: found for name, risk in risks.items() if (found := risk.membership_advantage)}
    lowest = min((advantage.high for advantage in advantages.values()), default=1.0)
    tied = [p for p in tied if advantages.get(p.name, _NOTHING).low <= lowest]
    return max(tied, key=lambda point: (*_strength(point.candidate), *order(point)))


def _strength(candidate: Candidate) -> tuple[bool, float]:
    """For a tie: a guarantee over none, and then a synthetic method's safer setting."""
    making, setting = candidate.making, -float("inf")
    if (method := METHODS.get(making.method)) and method.kind == "synthetic" and (dial := method.dial()):
        setting = making.settings[dial] * (1 if method.parameters()[dial].higher_is_safer else -1)
    return bool(making.promise), setting


def _model(axes: Axes) -> str:
    return model_in_sentence(str(axes.model)) if axes.needed.key == GAIN_KEPT else ""


def _need(axes: Axes) -> str:
    what = in_sentence(axes.needed)
    return f"{100 * axes.tolerance:g}% {'of the ' + what.removesuffix(' kept') if _model(axes) else what}"


def _share(point: Point) -> str:
    kept = point.kept or _NOTHING
    return f"{kept.estimate:z.1%}" + f" (likely {kept.low:z.1%} to {kept.high:z.1%})" * (kept.low < kept.high)


def _sentence(sweep: Candidates, axes: Axes, point: Point) -> str:
    candidate, shown = point.candidate, axes.across.show(point.privacy)
    privacy = f"{in_sentence(axes.across)} = {shown}"
    if axes.across.key == SHARED_AXIS:
        privacy = f"one attack re-identifies {shown} of people"
    parts = [
        f"The safest release that keeps {_need(axes)} is '{candidate.title}': {privacy}, and "
        f"{_model(axes) or 'it'} keeps {_share(point)}.",
        given_up_sentence(candidate.quality),
        disclosure_sentence(candidate.risk),
    ]
    asked = _ks_asked(sweep)
    if axes.across.key == "k" and len(asked) > 1 and (candidate.k or 0) >= max(asked):
        parts.append("No larger k was tried.")
    return " ".join(filter(None, parts))


def _ks_asked(sweep: Candidates) -> set[int]:
    tried = (*(one.making.settings for one in sweep.releases), *(one.settings for one in sweep.skipped))
    return {settings["k"] for settings in tried if "k" in settings}


def _caveats(sweep: Candidates, axes: Axes, candidate: Candidate) -> list[str]:
    risk = candidate.risk
    caveats = [*risk.warnings, *candidate.making.warnings]
    if risk.kind == "generalised":
        if risk.k == 1:
            caveats.append(f"It is not anonymous: {risk.unique_rows:,} of its rows look like no other.")
        elif candidate.loaded and risk.k and risk.k < min(_ks_asked(sweep), default=0):
            caveats.append(f"Its k = {risk.k:,} is below every k that was swept.")
        if sweep.sensitive is None:
            caveats.append("No sensitive column is chosen, so l and the people disclosed are unknown.")
    left_out = len(sweep.releases) - placed_on(sweep, axes.across)
    if left_out and axes.across.key != SHARED_AXIS:
        caveats.append(
            f"{left_out:,} of the releases have no value on this privacy axis, and were not considered. "
            f"'{PRIVACY_AXES[SHARED_AXIS].title}' ranks every kind."
        )
    if (method := METHODS.get(candidate.making.method)) and method.sweep_caveat:
        caveats.append(method.sweep_caveat)
    if epsilon := candidate.claimed_epsilon:
        caveats.append(f"Its ε = {epsilon:g} is its maker's claim. Nothing here checks it.")
    return caveats
