"""A sweep along two axes: a point for each release, and their Pareto frontier."""

from dataclasses import dataclass, replace
from typing import Any

from utility_core.disclosure.findings import CHECKS
from utility_core.errors import InputError, suggest
from utility_core.measures.measure import Measure
from utility_core.sweeps.table import (
    FIDELITY,
    GAIN_KEPT,
    PRIVACY_AXES,
    UTILITY_AXES,
    Cell,
    Document,
    cell_of,
    kind_of,
    merit,
    utility_axes,
)

SHARED_AXIS = "reidentified_share"
"""The one privacy axis that describes every kind of release."""


@dataclass(frozen=True, kw_only=True)
class View:
    """How a sweep is read. None leaves the choice to `axes`."""

    privacy: str | None = "k"
    utility: str | None = None
    model: str | None = None
    tolerance: float = 0.95

    def __post_init__(self) -> None:
        for name, valid in (("privacy", PRIVACY_AXES), ("utility", UTILITY_AXES)):
            if (axis := getattr(self, name)) is not None and axis not in valid:
                raise InputError(f"There is no axis '{axis}'. {suggest(str(axis), valid)}", name)
        if not 0 < self.tolerance <= 1:
            raise InputError(
                lambda share: (
                    f"The share to keep cannot be {share(self.tolerance)}. Give one above 0 and at most "
                    f"{share(1)}."
                ),
                "tolerance",
            )

    def axes(self, document: Document) -> "Axes":
        """By default, the axes that place the most releases, and the model that is best on the original."""
        model = self.model if self.model in document["releases"][0]["classifiers"] else document["model"]
        privacy = self.privacy or max(
            ("k", SHARED_AXIS, "linked_share"), key=lambda key: placed_on(document, PRIVACY_AXES[key])
        )
        valid = utility_axes(document)
        needed = valid[GAIN_KEPT if model and self.utility != FIDELITY else FIDELITY]
        return Axes(
            PRIVACY_AXES[privacy], valid.get(str(self.utility), needed), needed, model, self.tolerance
        )


@dataclass(frozen=True)
class Axes:
    """A view of one sweep, with nothing left open."""

    across: Measure
    up: Measure
    needed: Measure
    """The measure of which a release must keep the tolerance."""
    model: str | None
    tolerance: float

    def to_json(self) -> dict[str, Any]:
        axes = {"privacy": self.across.key, "utility": self.up.key}
        return axes | {"model": self.model, "tolerance": self.tolerance}


def placed_on(document: Document, axis: Measure) -> int:
    """How many of the releases have a value on an axis."""
    return sum(cell_of(entry, axis, document["model"]).value is not None for entry in document["releases"])


@dataclass(frozen=True)
class Point:
    entry: Document
    privacy: float | None
    utility: float | None
    kept: Cell
    """Its value of the measure that the tolerance applies to."""
    barred: str | None
    """Why it is not ranked, apart from any `stop` finding."""
    on_frontier: bool = False

    @property
    def name(self) -> str:
        return self.entry["name"]

    @property
    def title(self) -> str:
        if epsilon := self.entry.get("claimed_epsilon"):
            return f"{self.name} (claims ε={epsilon:g})"
        plain = self.entry["paired"] or kind_of(self.entry) == "synthetic"
        return self.name if plain else f"{self.name} (unpaired)"

    @property
    def placed(self) -> bool:
        return self.privacy is not None and self.utility is not None

    @property
    def stops(self) -> list[Document]:
        return [one for one in self.entry["risk"]["findings"] if one["severity"] == "stop"]

    @property
    def reason(self) -> str | None:
        """Why it cannot be recommended, whatever it keeps."""
        if self.entry.get("unmet") or self.privacy is None or not self.stops:
            return self.barred
        return (
            f"it has a stop finding ({'; '.join(dict.fromkeys(CHECKS[one['code']] for one in self.stops))})"
        )


def points_of(document: Document, axes: Axes) -> list[Point]:
    points = [_point(entry, axes) for entry in document["releases"]]
    ranked = [point for point in points if not point.barred]
    # Where all are stopped, the frontier shows what the remedy would leave.
    ranked = [point for point in ranked if not point.stops] or ranked
    merits = {
        point.name: (merit(point.privacy, axes.across), merit(point.utility, axes.up))
        for point in ranked
        if point.privacy is not None and point.utility is not None
    }
    best = {
        name
        for name, own in merits.items()
        if not any(other != own and other[0] >= own[0] and other[1] >= own[1] for other in merits.values())
    }
    return [replace(point, on_frontier=point.name in best) for point in points]


def _point(entry: Document, axes: Axes) -> Point:
    privacy, utility, kept = (cell_of(entry, own, axes.model) for own in (axes.across, axes.up, axes.needed))
    barred = entry.get("unmet") or privacy.reason
    if not barred and axes.needed.key == GAIN_KEPT:
        barred = _doubt(entry, axes)
    return Point(entry, privacy.value, utility.value, kept, barred)


def _doubt(entry: Document, axes: Axes) -> str | None:
    """Why a release's own score cannot be trusted."""
    scores = entry["classifiers"][axes.model]
    kept, real = scores[GAIN_KEPT], scores[f"real_{GAIN_KEPT}"]
    if entry.get("real_basis") in ("refit", "holdout"):
        return None
    if not entry.get("can_be_kept", True):
        return "it could be tested only on the people it was made from, which flatters it. Give a holdout"
    if not entry["paired"] and not (real and real["low"] >= axes.tolerance):
        return "it is unpaired, and no test on real rows supports it"
    if kept and real and kept["low"] > 1 and real["high"] < axes.tolerance:
        return "it beats the original yet fails on real rows, so the target may have leaked into it"
    return None
