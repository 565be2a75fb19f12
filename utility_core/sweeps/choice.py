"""The safest release of a sweep that meets the requirements and keeps enough."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from utility_core.anonymization.make import given_up_sentence
from utility_core.anonymization.methods import METHODS
from utility_core.disclosure.wording import disclosure_sentence
from utility_core.prediction.models import MODELS
from utility_core.sweeps.points import SHARED_AXIS, Point, View, placed_on, points_of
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


def choose(document: Document, view: View) -> Recommendation:
    view = view.fitted_to(document)
    points = points_of(document, view)
    if refusal := _refusal(document, view, points):
        return refusal
    ranked = [point for point in points if not point.reason and point.kept.value is not None]
    point = _safest([p for p in ranked if (p.kept.value or 0) >= view.tolerance - _ROUNDING], view)
    if point is None:
        nearest = max(ranked, key=lambda p: p.kept.value or 0)
        among = " that can be recommended" if any(p.reason for p in points) else ""
        sentence = (
            f"No release{among} keeps {_need(view)}{f' with {_model(view)}' if _model(view) else ''}. The "
            f"nearest is '{nearest.name}', at {nearest.kept.value:z.1%}. Ask for less, or try milder "
            "settings or another method."
        )
        return Recommendation(None, "lost", sentence)

    sentence, caveats = _sentence(document, view, point), _caveats(document, view, point)
    sure = [p for p in ranked if (p.kept.least or 0) >= view.tolerance - _ROUNDING]
    if any(p is point for p in sure):
        risk = point.entry["risk"]
        exposed = kind_of(point.entry) == "generalised" and (risk["k"] == 1 or risk.get("disclosed_rows"))
        clear = risk.get("status") == "no_finding" and not exposed
        return Recommendation(point.name, "kept", sentence, tuple(caveats), clear)
    other = "No release clearly keeps that much."
    if safest := _safest(sure, view):
        other = f"The safest that clearly keeps it is '{safest.title}' ({_safety(safest, view)})."
    doubt = f"It may fall short of {_need(view)}. {other}"
    return Recommendation(point.name, "cannot tell", sentence, (doubt, *caveats))


def _refusal(document: Document, view: View, points: list[Point]) -> Recommendation | None:
    """Why there is nothing to choose among."""
    skipped = [f"{one['name']}: {one['reason']}" for one in document.get("skipped", ())[:1]]
    if all(point.entry.get("unmet") for point in points):
        nearest = skipped or [f"'{points[0].name}': {points[0].barred}."]
        return Recommendation(None, "lost", f"No release meets your requirements. {nearest[0]}")
    ranked = [point for point in points if not point.barred]
    if all(point.stops for point in ranked or points):
        stops = [stop for point in ranked or points for stop in point.stops]
        codes = [stop["code"] for stop in stops]
        stop = max(stops, key=lambda one: codes.count(one["code"]))
        remedy = f"{stop['remedy']['label']}, and sweep again. " if stop.get("remedy") else ""
        every = "every one" if len(ranked) in (0, len(points)) else "every one that is ranked"
        return Recommendation(
            None, "stop", f"{remedy}No release can be recommended: {every} has a stop. {stop['sentence']}"
        )
    if not ranked:
        if placed_on(document, view.across):
            sentence = f"No release can be ranked. '{points[0].name}': {points[0].barred}."
        else:
            sentence = f"No release can be ranked by '{view.across.title}'. Choose another privacy axis."
        return Recommendation(None, "cannot tell", sentence)
    if any(point.kept.value is not None for point in ranked if not point.stops):
        return None
    if not _model(view):
        return Recommendation(None, "cannot tell", f"No release has a value for {in_sentence(view.needed)}.")
    return Recommendation(
        None,
        "nothing to lose" if document["nothing_to_lose"] else "cannot tell",
        f"There is no gain to keep: {_model(view)} does not clearly beat the baseline on the original.",
    )


def _safest(points: Sequence[Point], view: View) -> Point | None:
    def order(point: Point) -> tuple[float, ...]:
        return merit(point.privacy or 0, view.across), point.kept.value or 0, point.entry["k"] or 0

    best = max(points, key=order, default=None)
    if best is None or view.privacy != SHARED_AXIS:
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


def _model(view: View) -> str:
    return MODELS[str(view.model)].in_sentence if view.needed.key == GAIN_KEPT else ""


def _need(view: View) -> str:
    return f"{100 * view.tolerance:g}% {'of the AUC gain' if _model(view) else in_sentence(view.needed)}"


def _safety(point: Point, view: View) -> str:
    return f"{in_sentence(view.across)} = {view.across.show(point.privacy)}"


def _sentence(document: Document, view: View, point: Point) -> str:
    kept = point.kept
    likely = "" if kept.low is None else f" (likely {kept.low:z.1%} to {kept.high:z.1%})"
    parts = [
        f"The safest release that keeps {_need(view)} is '{point.title}': {_safety(point, view)}, and "
        f"{_model(view) or 'it'} keeps {kept.value:z.1%}{likely}.",
        given_up_sentence(point.entry["quality"]),
        disclosure_sentence(point.entry["risk"]) if kind_of(point.entry) == "generalised" else "",
    ]
    asked = _ks_asked(document)
    if view.privacy == "k" and len(asked) > 1 and point.entry["k"] >= max(asked):
        parts.append("No larger k was tried.")
    return " ".join(filter(None, parts))


def _ks_asked(document: Document) -> set[int]:
    tried = (*document["releases"], *document.get("skipped", ()))
    return {one["settings"]["k"] for one in tried if "k" in one.get("settings", ())}


def _caveats(document: Document, view: View, point: Point) -> list[str]:
    entry, risk, entries = point.entry, point.entry["risk"], document["releases"]
    caveats = list(risk["warnings"])
    if kind_of(entry) == "generalised":
        if risk["k"] == 1:
            caveats.append(f"It is not anonymous: {risk['unique_rows']:,} of its rows look like no other.")
        elif entry["method"] == LOADED and risk["k"] < min(_ks_asked(document), default=0):
            caveats.append(f"Its k = {risk['k']:,} is below every k that was swept.")
        if risk["sensitive"] is None:
            caveats.append("No sensitive column is chosen, so l and the people disclosed are unknown.")
    left_out = len(entries) - placed_on(document, view.across)
    if left_out and SHARED_AXIS in PRIVACY_AXES and view.privacy != SHARED_AXIS:
        caveats.append(
            f"{left_out:,} of the releases have no value on this privacy axis, and were not considered. "
            f"'{PRIVACY_AXES[SHARED_AXIS].title}' ranks every kind."
        )
    if entry.get("claimed_epsilon"):
        caveats.append(f"Its ε = {entry['claimed_epsilon']:g} is its maker's claim. Nothing here checks it.")
    return caveats


def decided(document: Document, view: View) -> dict[str, Any]:
    """The document with the frontier and the recommendation of this view written in."""
    best, releases = choose(document, view), []
    for point in points_of(document, view):
        entry = {key: value for key, value in point.entry.items() if key != "on_frontier_reason"}
        reason = {"on_frontier_reason": point.reason} if point.reason and not point.on_frontier else {}
        releases.append(entry | {"on_frontier": point.on_frontier} | reason)
    name = {"name": best.name} if best.name else {"name": None, "name_reason": best.sentence}
    return {
        **document,
        "view": dict(vars(view.fitted_to(document))),
        "releases": releases,
        "recommendation": name
        | {"status": best.status, "sentence": best.sentence, "caveats": list(best.caveats)},
    }
