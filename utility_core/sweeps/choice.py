"""The safest release of a sweep that meets the requirements and keeps enough."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from utility_core.anonymization.make import given_up_sentence, is_clear
from utility_core.anonymization.methods import METHODS
from utility_core.disclosure.wording import disclosure_sentence
from utility_core.prediction.models import MODELS
from utility_core.sweeps.points import SHARED_AXIS, Axes, Point, placed_on, points_of
from utility_core.sweeps.table import (
    GAIN_KEPT,
    LOADED,
    PRIVACY_AXES,
    Cell,
    Document,
    in_sentence,
    kind_of,
    merit,
)

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Recommendation:
    name: str | None
    status: str
    """As a verdict's, or `stop` where every release has such a finding. With a name, `cannot tell` means
    that it keeps enough by its estimate but not by its interval."""
    sentence: str
    caveats: tuple[str, ...] = ()
    clear: bool = False
    """Whether nothing known speaks against it."""


def choose(document: Document, axes: Axes) -> Recommendation:
    points = points_of(document, axes)
    if refusal := _refusal(document, axes, points):
        return refusal
    ranked = [point for point in points if not point.reason and point.kept.value is not None]
    point = _safest([p for p in ranked if (p.kept.value or 0) >= axes.tolerance - _ROUNDING], axes)
    if point is None:
        nearest = max(ranked, key=lambda p: p.kept.value or 0)
        among = " that can be recommended" if any(p.reason for p in points) else ""
        sentence = (
            f"No release{among} keeps {_need(axes)}{f' with {_model(axes)}' if _model(axes) else ''}. The "
            f"nearest is '{nearest.name}', at {nearest.kept.value:z.1%}. Ask for less, or try milder "
            "settings or another method."
        )
        return Recommendation(None, "lost", sentence)

    sentence, caveats = _sentence(document, axes, point), _caveats(document, axes, point)
    sure = [p for p in ranked if (p.kept.least or 0) >= axes.tolerance - _ROUNDING]
    if any(p is point for p in sure):
        clear = is_clear(point.entry["risk"]) and not point.entry.get("warnings")
        return Recommendation(point.name, "kept", sentence, tuple(caveats), clear)
    other = "No release clearly keeps that much."
    if safest := _safest(sure, axes):
        other = f"The safest that clearly keeps it is '{safest.title}' ({_safety(safest, axes)})."
    doubt = f"It may fall short of {_need(axes)}. {other}"
    return Recommendation(point.name, "cannot tell", sentence, (doubt, *caveats))


def _refusal(document: Document, axes: Axes, points: list[Point]) -> Recommendation | None:
    """Why there is nothing to choose among."""
    skipped = [f"{one['name']}: {one['reason']}" for one in document.get("skipped", ())[:1]]
    if all(point.entry.get("unmet") for point in points):
        made = [point for point in points if point.entry["method"] != LOADED]
        first = (made or points)[0]
        nearest = skipped if skipped and not made else [f"'{first.name}': {first.barred}."]
        return Recommendation(None, "lost", f"No release meets your requirements. {nearest[0]}")
    ranked = [point for point in points if not point.barred]
    if all(point.stops for point in ranked or points) and (stopped := most_typical_stop(points)):
        stop = stopped.stops[0]
        remedy = f"{stop['remedy']['label']}, and sweep again. "
        every = "every one" if len(ranked) in (0, len(points)) else "every one that is ranked"
        return Recommendation(
            None, "stop", f"{remedy}No release can be recommended: {every} has a stop. {stop['sentence']}"
        )
    if not ranked:
        if placed_on(document, axes.across):
            sentence = f"No release can be ranked. '{points[0].name}': {points[0].barred}."
        else:
            sentence = f"No release can be ranked by '{axes.across.title}'. Choose another privacy axis."
        return Recommendation(None, "cannot tell", sentence)
    if any(point.kept.value is not None for point in ranked if not point.stops):
        return None
    if not _model(axes):
        return Recommendation(None, "cannot tell", f"No release has a value for {in_sentence(axes.needed)}.")
    return Recommendation(
        None,
        "nothing to lose" if document["nothing_to_lose"] else "cannot tell",
        f"There is no gain to keep: {_model(axes)} does not clearly beat the baseline on the original.",
    )


def but_for_findings(document: Document, axes: Axes) -> str | None:
    """The release that would be recommended if no finding stopped any."""
    entries = [{**one, "risk": {**one["risk"], "findings": []}} for one in document["releases"]]
    return choose({**document, "releases": entries}, axes).name


def most_typical_stop(points: Sequence[Point]) -> Point | None:
    """A release whose gravest stop is the commonest among those that would otherwise be ranked."""
    stopped = [point for point in points if point.stops]
    stopped = [point for point in stopped if not point.barred] or stopped
    codes = Counter(point.stops[0]["code"] for point in stopped)
    return max(stopped, key=lambda point: codes[point.stops[0]["code"]], default=None)


def _safest(points: Sequence[Point], axes: Axes) -> Point | None:
    def order(point: Point) -> tuple[float, ...]:
        return merit(point.privacy or 0, axes.across), point.kept.value or 0, point.entry["k"] or 0

    best = max(points, key=order, default=None)
    if best is None or axes.across.key != SHARED_AXIS:
        return best

    def margin(point: Point) -> float:
        return point.entry["risk"].get("reidentified_margin") or 0

    tied = [p for p in points if (p.privacy or 0) - (best.privacy or 0) <= max(margin(p), margin(best))]
    advantages = {p.name: Cell.of(p.entry["risk"], "membership_advantage") for p in tied}
    lowest = min((own.high for own in advantages.values() if own.high is not None), default=1.0)
    tied = [p for p in tied if (advantages[p.name].low or 0) <= max(lowest, 0)]
    return max(tied, key=lambda point: (*_strength(point.entry), *order(point)))


def _strength(entry: Document) -> tuple[bool, float]:
    """For a tie: a guarantee over none, and then a synthetic method's safer setting."""
    method, setting = METHODS.get(entry["method"]), -float("inf")
    if method and method.kind == "synthetic" and (dial := method.dial()):
        setting = entry["settings"][dial] * (1 if method.parameters()[dial].higher_is_safer else -1)
    return bool(entry.get("promise")), setting


def _model(axes: Axes) -> str:
    return MODELS[str(axes.model)].in_sentence if axes.needed.key == GAIN_KEPT else ""


def _need(axes: Axes) -> str:
    what = in_sentence(axes.needed)
    return f"{100 * axes.tolerance:g}% {'of the ' + what.removesuffix(' kept') if _model(axes) else what}"


def _safety(point: Point, axes: Axes) -> str:
    if axes.across.key == SHARED_AXIS:
        return f"one attack re-identifies {axes.across.show(point.privacy)} of people"
    return f"{in_sentence(axes.across)} = {axes.across.show(point.privacy)}"


def _sentence(document: Document, axes: Axes, point: Point) -> str:
    kept = point.kept
    likely = "" if kept.low is None else f" (likely {kept.low:z.1%} to {kept.high:z.1%})"
    parts = [
        f"The safest release that keeps {_need(axes)} is '{point.title}': {_safety(point, axes)}, and "
        f"{_model(axes) or 'it'} keeps {kept.value:z.1%}{likely}.",
        given_up_sentence(point.entry["quality"]),
        disclosure_sentence(point.entry["risk"]) if kind_of(point.entry) == "generalised" else "",
    ]
    asked = _ks_asked(document)
    if axes.across.key == "k" and len(asked) > 1 and point.entry["k"] >= max(asked):
        parts.append("No larger k was tried.")
    return " ".join(filter(None, parts))


def _ks_asked(document: Document) -> set[int]:
    tried = (*document["releases"], *document.get("skipped", ()))
    return {one["settings"]["k"] for one in tried if "k" in one.get("settings", ())}


def _caveats(document: Document, axes: Axes, point: Point) -> list[str]:
    entry, risk, entries = point.entry, point.entry["risk"], document["releases"]
    caveats = [*risk["warnings"], *entry.get("warnings", ())]
    if kind_of(entry) == "generalised":
        if risk["k"] == 1:
            caveats.append(f"It is not anonymous: {risk['unique_rows']:,} of its rows look like no other.")
        elif entry["method"] == LOADED and risk["k"] < min(_ks_asked(document), default=0):
            caveats.append(f"Its k = {risk['k']:,} is below every k that was swept.")
        if risk["sensitive"] is None:
            caveats.append("No sensitive column is chosen, so l and the people disclosed are unknown.")
    left_out = len(entries) - placed_on(document, axes.across)
    if left_out and axes.across.key != SHARED_AXIS:
        caveats.append(
            f"{left_out:,} of the releases have no value on this privacy axis, and were not considered. "
            f"'{PRIVACY_AXES[SHARED_AXIS].title}' ranks every kind."
        )
    if (method := METHODS.get(entry["method"])) and method.sweep_caveat:
        caveats.append(method.sweep_caveat)
    if entry.get("claimed_epsilon"):
        caveats.append(f"Its ε = {entry['claimed_epsilon']:g} is its maker's claim. Nothing here checks it.")
    return caveats


def decided(document: Document, axes: Axes) -> dict[str, Any]:
    """The document with the frontier and the recommendation of this view written in."""
    best, releases = choose(document, axes), []
    for point in points_of(document, axes):
        entry = {key: value for key, value in point.entry.items() if key != "on_frontier_reason"}
        reason = {"on_frontier_reason": point.reason} if point.reason and not point.on_frontier else {}
        releases.append(entry | {"on_frontier": point.on_frontier} | reason)
    name = {"name": best.name} if best.name else {"name": None, "name_reason": best.sentence}
    return {
        **document,
        "view": axes.to_json(),
        "releases": releases,
        "recommendation": name
        | {"status": best.status, "sentence": best.sentence, "caveats": list(best.caveats)},
    }
