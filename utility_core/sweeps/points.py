"""A sweep along two axes: a point for each release, and their Pareto frontier."""

from dataclasses import dataclass, field, replace

from utility_core.disclosure.findings import Finding
from utility_core.disclosure.verdict import topics
from utility_core.errors import InputError, suggest
from utility_core.measures import PRIVACY_AXES, UTILITY_AXES
from utility_core.measures.measure import Interval, Measure
from utility_core.prediction.verdict import Status, usefulness
from utility_core.serialise import FLAT, HIDDEN, OPTIONAL, Undefined, defined, exported
from utility_core.sweeps.candidates import Candidate, Candidates
from utility_core.sweeps.table import FIDELITY, GAIN_KEPT, figure_of, merit, utility_axes, value_of

SHARED_AXIS = "reidentified_share"
"""The one privacy axis that describes every kind of release."""


@dataclass(frozen=True, kw_only=True)
class View:
    """How a sweep is read. None leaves the choice to `axes`."""

    privacy: str | None = None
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

    def axes(self, sweep: Candidates) -> "Axes":
        """By default, the axes that place the most releases, and the model that is best on the original."""
        model = self.model if self.model in sweep.releases[0].classifiers else sweep.model
        privacy = self.privacy or max(
            ("k", SHARED_AXIS, "linked_share"), key=lambda key: placed_on(sweep, PRIVACY_AXES[key])
        )
        valid = utility_axes(sweep)
        needed = valid[GAIN_KEPT if model and self.utility != FIDELITY else FIDELITY]
        return Axes(
            PRIVACY_AXES[privacy], valid.get(str(self.utility), needed), needed, model, self.tolerance
        )


@dataclass(frozen=True)
class Axes:
    """A view of one sweep, with nothing left open."""

    across: Measure = field(metadata=HIDDEN)
    up: Measure = field(metadata=HIDDEN)
    needed: Measure = field(metadata=HIDDEN)
    """The measure of which a release must keep the tolerance."""
    model: str | None
    tolerance: float

    @property
    @exported
    def privacy(self) -> str:
        return self.across.key

    @property
    @exported
    def utility(self) -> str:
        return self.up.key


def placed_on(sweep: Candidates, axis: Measure) -> int:
    """How many of the releases have a value on an axis."""
    return sum(value_of(candidate, axis, sweep.model) is not None for candidate in sweep.releases)


@dataclass(frozen=True)
class Point:
    candidate: Candidate = field(metadata=FLAT)
    privacy: float | None = field(metadata=HIDDEN)
    utility: float | None = field(metadata=HIDDEN)
    kept: Interval | None = field(metadata=HIDDEN)
    """Its value of the measure that the tolerance applies to."""
    status: Status | None = field(metadata=HIDDEN)
    barred: str | None = field(metadata=HIDDEN)
    """Why it is not ranked, apart from any `stop` finding."""
    on_frontier: bool = False
    on_frontier_reason: str | None = field(default=None, metadata=OPTIONAL)

    @property
    def name(self) -> str:
        return self.candidate.name

    @property
    def placed(self) -> bool:
        return self.privacy is not None and self.utility is not None

    @property
    def stops(self) -> tuple[Finding, ...]:
        return self.candidate.risk.stops

    @property
    def reason(self) -> str | None:
        """Why it cannot be recommended, whatever it keeps."""
        if self.candidate.unmet or self.privacy is None or not self.stops:
            return self.barred
        return f"it has a stop finding ({topics(self.stops)})"


def points_of(sweep: Candidates, axes: Axes) -> list[Point]:
    points = [_point(candidate, axes) for candidate in sweep.releases]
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
        for name, its in merits.items()
        if not any(other != its and other[0] >= its[0] and other[1] >= its[1] for other in merits.values())
    }
    return [
        replace(point, on_frontier=True)
        if point.name in best
        else replace(point, on_frontier_reason=point.reason)
        for point in points
    ]


def _point(candidate: Candidate, axes: Axes) -> Point:
    privacy, figure = (figure_of(candidate, axis, axes.model) for axis in (axes.across, axes.needed))
    kept = Interval(figure, figure, figure) if isinstance(figure, int | float) else defined(figure)
    barred = candidate.unmet or (privacy.reason if isinstance(privacy, Undefined) else None)
    scores = candidate.classifiers[axes.model] if axes.model and axes.needed.key == GAIN_KEPT else None
    status = None
    if kept:
        real, paired = (defined(scores.real_gain_kept), candidate.paired) if scores else (None, True)
        status, doubt = usefulness(
            kept,
            real,
            paired=paired,
            basis=candidate.real_basis,
            tolerance=axes.tolerance,
            lucky=bool(scores) and axes.model in candidate.lucky_models,
        )
        barred = barred or (f"its score cannot be trusted: {doubt}" if doubt and paired else None)
    if scores and not candidate.can_be_kept:
        barred = (
            barred
            or "it could be tested only on the people it was made from, which flatters it. Give a holdout"
        )
    privacy_value, utility = (value_of(candidate, axis, axes.model) for axis in (axes.across, axes.up))
    return Point(candidate, privacy_value, utility, kept, status, barred)
