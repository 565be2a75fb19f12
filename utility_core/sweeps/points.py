"""A sweep along two axes: a point for each release, and their Pareto frontier."""

from dataclasses import dataclass, replace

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
    merit,
)

SHARED_AXIS = "reidentified_share"
"""The one privacy axis that describes every kind of release."""


@dataclass(frozen=True, kw_only=True)
class View:
    """How a sweep is read. None leaves the choice to `fitted_to`."""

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

    def fitted_to(self, document: Document) -> "View":
        """With the axes that place the most releases, and the model that is best on the original."""
        entries = document["releases"]
        model = self.model if self.model in entries[0]["classifiers"] else document["model"]
        usual = [key for key in ("k", SHARED_AXIS, "linked_share") if key in PRIVACY_AXES]
        return replace(
            self,
            privacy=self.privacy or max(usual, key=lambda key: placed_on(document, PRIVACY_AXES[key])),
            utility=self.utility or (GAIN_KEPT if model else FIDELITY),
            model=model,
        )

    @property
    def across(self) -> Measure:
        return PRIVACY_AXES[str(self.privacy)]

    @property
    def up(self) -> Measure:
        return UTILITY_AXES[str(self.utility)]

    @property
    def needed(self) -> Measure:
        """The measure of which a release must keep the tolerance."""
        return UTILITY_AXES[GAIN_KEPT if self.model and self.utility != FIDELITY else FIDELITY]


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
        plain = self.entry["paired"] or self.entry.get("kind") == "synthetic"
        return self.name if plain else f"{self.name} (unpaired)"

    @property
    def placed(self) -> bool:
        return self.privacy is not None and self.utility is not None

    @property
    def stops(self) -> list[Document]:
        return [one for one in self.entry["risk"].get("findings", ()) if one["severity"] == "stop"]

    @property
    def reason(self) -> str | None:
        """Why it cannot be recommended, whatever it keeps."""
        if self.barred or not self.stops:
            return self.barred
        return f"it has a stop finding. {self.stops[0]['sentence'].removesuffix('.')}"


def points_of(document: Document, view: View) -> list[Point]:
    view = view.fitted_to(document)
    points = [_point(entry, view) for entry in document["releases"]]
    ranked = [point for point in points if not point.barred]
    # Where all are stopped, the frontier shows what the remedy would leave.
    ranked = [point for point in ranked if not point.stops] or ranked
    merits = {
        point.name: (merit(point.privacy, view.across), merit(point.utility, view.up))
        for point in ranked
        if point.privacy is not None and point.utility is not None
    }
    best = {
        name
        for name, own in merits.items()
        if not any(other != own and other[0] >= own[0] and other[1] >= own[1] for other in merits.values())
    }
    return [replace(point, on_frontier=point.name in best) for point in points]


def _point(entry: Document, view: View) -> Point:
    privacy, utility, kept = (cell_of(entry, own, view.model) for own in (view.across, view.up, view.needed))
    barred = entry.get("unmet") or privacy.reason
    if not barred and view.needed.key == GAIN_KEPT:
        barred = _doubt(entry, view)
    return Point(entry, privacy.value, utility.value, kept, barred)


def _doubt(entry: Document, view: View) -> str | None:
    """Why a release's own score cannot be trusted."""
    scores = entry["classifiers"][view.model]
    kept, real = scores[GAIN_KEPT], scores[f"real_{GAIN_KEPT}"]
    if not entry["paired"] and not (real and real["low"] >= view.tolerance):
        return "it is unpaired, and no test on real rows supports it"
    if kept and real and kept["low"] > 1 and real["high"] < view.tolerance:
        return "it beats the original yet fails on real rows, so the target may have leaked into it"
    return None
