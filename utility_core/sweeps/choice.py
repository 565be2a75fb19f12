"""Read a sweep along two axes: its points, their frontier, and the safest that is useful enough."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from utility_core.disclosure.wording import disclosure_sentence
from utility_core.errors import InputError, suggest
from utility_core.measures import RISK, Group
from utility_core.measures.measure import Measure
from utility_core.prediction.models import MODELS

Document = Mapping[str, Any]

PRIVACY_AXES = Group("risk", axes=True)
SCORE_AXES = Group("score", axes=True)
UTILITY_AXES = Group("score", "quality", axes=True)


@dataclass(frozen=True, kw_only=True)
class View:
    privacy: str = "k"
    utility: str = "gain_kept"
    model: str | None = None
    """By default, the model with the best input AUC."""
    tolerance: float = 0.95

    def __post_init__(self) -> None:
        for name, valid in ((self.privacy, PRIVACY_AXES), (self.utility, UTILITY_AXES)):
            if name not in valid:
                raise InputError(f"There is no axis '{name}'. {suggest(name, valid)}")

    def model_in(self, document: Document) -> str:
        return str(self.model if self.model in document["releases"][0]["classifiers"] else document["model"])


@dataclass(frozen=True)
class Point:
    release: Document
    privacy: float | None
    utility: float | None
    gain_kept: Mapping[str, float] | None
    barred: str | None
    """Why it can be neither on the frontier nor recommended."""
    on_frontier: bool = False

    @property
    def name(self) -> str:
        return self.release["name"]

    @property
    def placed(self) -> bool:
        return self.privacy is not None and self.utility is not None

    @property
    def title(self) -> str:
        return self.name + ("" if self.release["paired"] else " (unpaired)")


@dataclass(frozen=True)
class Choice:
    point: Point | None
    status: str
    """As a verdict's. With a point, "cannot tell" means kept by its estimate but not by its interval."""
    sentence: str
    caveats: tuple[str, ...] = ()


def points_of(document: Document, view: View) -> list[Point]:
    points = [_point(release, view, view.model_in(document)) for release in document["releases"]]
    merits = {
        point.name: (
            _merit(point.privacy, PRIVACY_AXES[view.privacy]),
            _merit(point.utility, UTILITY_AXES[view.utility]),
        )
        for point in points
        if point.placed and not point.barred
    }
    best = {
        name
        for name, own in merits.items()
        if not any(other != own and other[0] >= own[0] and other[1] >= own[1] for other in merits.values())
    }
    return [replace(point, on_frontier=point.name in best) for point in points]


def _merit(value: float | None, figure: Measure) -> float:
    assert value is not None
    return value if figure.higher_is_better else -value


def _point(release: Document, view: View, model: str) -> Point:
    risk, scores, paired = release["risk"], release["classifiers"][model], release["paired"]
    kept, real = scores["gain_kept"], scores["real_gain_kept"]
    privacy, barred = risk[view.privacy], None
    if risk["distorted"] != (view.privacy == "linked_share"):
        privacy = None
        barred = f"its risk is read from {'linked rows' if risk['distorted'] else 'k'}, on another axis"
    elif privacy is None:
        barred = risk[f"{view.privacy}_reason"]
    elif not paired and not (real and real["low"] >= view.tolerance):
        barred = "it is unpaired, and no test on real rows supports it"
    elif kept and real and kept["low"] > 1 and real["high"] < view.tolerance:
        barred = "it beats the original yet fails on real rows, so the target may have leaked into it"

    # An unpaired release is graded on its own labels, so it is given the worse of that and its real test.
    if not paired and kept and real and real["estimate"] < kept["estimate"]:
        kept = real
    if view.utility == "gain_kept":
        utility = kept and kept["estimate"]
    elif view.utility in SCORE_AXES:
        tests = [scores["output"], None if paired else scores["real"]]
        values = [test[view.utility] for test in tests if test and test[view.utility] is not None]
        utility = min(values, key=lambda value: _merit(value, SCORE_AXES[view.utility]), default=None)
    else:
        utility = release["quality"][view.utility]
    return Point(release, privacy, utility, kept, barred)


def choose(document: Document, view: View) -> Choice:
    """The safest release along the privacy axis whose estimated share of the AUC gain meets the tolerance."""
    axis, need = PRIVACY_AXES[view.privacy], f"{100 * view.tolerance:g}% of the AUC gain"
    model = MODELS[view.model_in(document)].in_sentence
    points = [point for point in points_of(document, view) if not point.barred]
    if not points:
        return Choice(
            None, "cannot tell", f"No release can be ranked by '{axis.title}'. Choose another privacy axis."
        )
    gains = {point.name: point.gain_kept for point in points if point.gain_kept}
    if not gains:
        status = "nothing to lose" if document["nothing_to_lose"] else "cannot tell"
        return Choice(
            None,
            status,
            f"There is no gain to keep: {model} does not clearly beat the baseline on the original.",
        )

    def safest(end: str) -> Point | None:
        enough = [p for p in points if p.name in gains and gains[p.name][end] >= view.tolerance - 1e-12]
        return max(
            enough,
            key=lambda p: (_merit(p.privacy, axis), gains[p.name]["estimate"], p.release["k"] or 0),
            default=None,
        )

    def safety(point: Point) -> str:
        return f"{axis.title if len(axis.title) == 1 else axis.title.lower()} = {axis.show(point.privacy)}"

    point, sure = safest("estimate"), safest("low")
    if point is None:
        nearest = max(gains, key=lambda name: gains[name]["estimate"])
        sentence = (
            f"No release keeps {need} with {model}. The nearest is '{nearest}', at "
            f"{gains[nearest]['estimate']:z.1%}. Ask for less, or try a smaller k or another method."
        )
        return Choice(None, "lost", sentence)
    kept, risk = gains[point.name], point.release["risk"]
    sentence = (
        f"The safest release that keeps {need} is '{point.title}': {safety(point)}, and {model} keeps "
        f"{kept['estimate']:z.1%} (likely {kept['low']:z.1%} to {kept['high']:z.1%})."
    )
    if not risk["distorted"]:
        sentence = f"{sentence} {disclosure_sentence(risk)}".strip()
    caveats = list(risk["warnings"])
    if risk["k"] == 1 and not risk["distorted"]:
        caveats.append(f"It is not anonymous: {risk['unique_rows']:,} of its rows look like no other.")
    asked = [one["k"] for one in document["releases"] if one["method"] != "loaded" and one["k"]]
    asked += [one["settings"].get("k", 0) for one in document.get("skipped", ())]
    if view.privacy == "k" and len(set(asked)) > 1 and point.release["k"] >= max(asked):
        sentence += " No larger k was tried."
    if risk["sensitive"] is None:
        caveats.append("No sensitive column is chosen, so l and the people disclosed are unknown.")
    if kept["low"] >= view.tolerance - 1e-12:
        return Choice(point, "kept", sentence, tuple(caveats))
    other = (
        f"The safest that clearly keeps it is '{sure.title}' ({safety(sure)})."
        if sure
        else "No release clearly keeps that much."
    )
    return Choice(point, "cannot tell", sentence, (f"It may fall short of {need}. {other}", *caveats))


def decided(document: Document, view: View) -> dict[str, Any]:
    """The document with the frontier and the recommendation of this view written in."""
    choice = choose(document, view)
    name = {"name": choice.point.name} if choice.point else {"name": None, "name_reason": choice.sentence}
    releases = []
    for point in points_of(document, view):
        release = {key: value for key, value in point.release.items() if key != "on_frontier_reason"}
        release["on_frontier"] = point.on_frontier
        releases.append(release | ({"on_frontier_reason": point.barred} if point.barred else {}))
    return {
        **document,
        "view": vars(view) | {"model": view.model_in(document)},
        "releases": releases,
        "recommendation": name
        | {"status": choice.status, "sentence": choice.sentence, "caveats": list(choice.caveats)},
    }


def table_of(document: Document, view: View) -> list[dict[str, str]]:
    """A row of text for each release, the safest first."""
    axis, rows = PRIVACY_AXES[view.privacy], []
    sensitive = ("l", "disclosed_rows") if document["sensitive"] else ()
    linked = (
        ("linked_share",) if any(release["risk"]["distorted"] for release in document["releases"]) else ()
    )
    points = points_of(document, view)
    for point in sorted(points, key=lambda p: (p.privacy is None, -_merit(p.privacy or 0, axis))):
        risk = point.release["risk"]
        row = {"Release": point.title}
        for key in dict.fromkeys(("k", view.privacy, *sensitive, *linked)):
            value = risk[key] if risk["distorted"] == (key == "linked_share") else None
            row[RISK[key].title] = RISK[key].show(value)
        row["k"] += " (has an id)" if risk["id_columns"] else ""
        row["Suppressed"] = f"{point.release['quality']['suppressed_share']:.1%}"
        row["AUC gain kept"] = SCORE_AXES["gain_kept"].show(
            point.gain_kept["estimate"] if point.gain_kept else None
        )
        row[UTILITY_AXES[view.utility].title] = UTILITY_AXES[view.utility].show(point.utility)
        rows.append(row | {"Frontier": "yes" if point.on_frontier else "not ranked" if point.barred else ""})
    return rows
