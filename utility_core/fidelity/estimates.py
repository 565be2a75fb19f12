"""Whether an analysis of the release gives the original's answers."""

import math
from dataclasses import astuple, dataclass, field, replace
from functools import partial
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import ndtri, stdtrit

from utility_core.fidelity import averages
from utility_core.fidelity.analysis import Analysis
from utility_core.fidelity.changes import column_changes
from utility_core.fidelity.derived import release_with_derived
from utility_core.fidelity.design import Design
from utility_core.fidelity.regression import coefficients
from utility_core.fidelity.sample import Bound, Estimate, EstimateKind, Measurement, Sample
from utility_core.fidelity.sentences import SIGNED, estimate_sentence
from utility_core.measures.measure import Interval
from utility_core.prediction.threads import one_blas_thread
from utility_core.progress import Progress, part, silent
from utility_core.serialise import OPTIONAL, Undefined, exported
from utility_core.tables.original import Original
from utility_core.tables.release import Release

Status = Literal[
    "holds",
    "less_precise",
    "shifted",
    "significance_lost",
    "significance_gained",
    "sign_flipped",
    "unavailable",
    "undefined",
]
LEAST_OVERLAP = 0.5
MOST_WIDENING = 2.0


@dataclass(frozen=True, kw_only=True)
class EstimateChange:
    name: str
    kind: EstimateKind
    status: Status
    """`undefined` if even the original cannot give it, and `unavailable` if only the release cannot."""
    original: Interval | Undefined
    release: Interval | Undefined
    original_standard_error: float | None = None
    release_standard_error: float | None = None
    overlap: float | Undefined
    people: int = 0
    """The fewest in any group that it names or describes."""
    note: str = ""
    bound: Bound | None = field(default=None, metadata=OPTIONAL)
    """For a mean that counts open ranges at their stated end: which bound the release's figure is."""

    @property
    @exported
    def holds(self) -> bool | None:
        """None if the original has no such figure, so that there is nothing to hold."""
        return None if self.status == "undefined" else self.status == "holds"

    @property
    @exported
    def sentence(self) -> str:
        return estimate_sentence(self)


_originals: WeakKeyDictionary[Original, tuple[Analysis, list[Estimate]]] = WeakKeyDictionary()


@one_blas_thread
def compare_estimates(
    release: Release, analysis: Analysis, progress: Progress = silent
) -> list[EstimateChange]:
    """Raises `InputError` if `analysis` does not fit the original."""
    analysis = analysis.resolved(release.original)
    release = release_with_derived(release, analysis.derive)
    original = release.original
    design = Design.of(original, analysis.strata, analysis.cluster)
    if (known := _originals.get(original)) is None or known[0] != analysis:
        known = analysis, _estimate(Sample.of_original(original, design), analysis, part(progress, 0, 2))
        _originals[original] = known
    sample = Sample.of_release(release, design)
    pooled = {
        column.name
        for column in column_changes(release).columns
        if column.name in analysis.columns
        and column.change != "unchanged"
        and (column.change != "perturbed" or _fewer_values(release, column.name))
    }
    return [
        _judge(old, new, release, pooled)
        for old, new in zip(known[1], _estimate(sample, analysis, part(progress, 1, 2)), strict=True)
    ]


def overlap(one: Interval, other: Interval) -> float:
    """The mean, over the two intervals, of the share of each that the other covers."""
    shared = min(one.high, other.high) - max(one.low, other.low)
    if shared < 0:
        return 0.0
    return sum(shared / (side.high - side.low) if side.high > side.low else 1.0 for side in (one, other)) / 2


def _estimate(sample: Sample, analysis: Analysis, progress: Progress) -> list[Estimate]:
    asked = [(averages.means, name) for name in analysis.mean]
    asked += [(averages.shares, name) for name in analysis.share]
    found = []
    for place, (estimator, name) in enumerate(asked):
        for estimate in estimator(sample, name, analysis.by):
            progress(place / (len(asked) + 1), f"Estimating from '{name}'")
            found.append(estimate)
    if analysis.regress:
        found += coefficients(
            sample, analysis.regress, analysis.on, part(progress, len(asked), len(asked) + 1)
        )
    return found


def _fewer_values(release: Release, name: str) -> bool:
    return len(release.column(name).distinct) < len(release.original.column(name).distinct)


def _widened(old: Measurement, new: Measurement, release: Release, *, pooled: bool) -> Measurement:
    """With the variance that clustering, synthesis and coarsening add to the usual formula's."""
    variance, pairing = new.variance, release.pairing
    if not pairing.exact and old.row_variance > 0:
        # Whose rows they are is unknown, so they are taken to cluster as the original's do.
        variance *= old.variance / old.row_variance
        new = replace(new, freedom=np.fmin(new.freedom, old.freedom))
    if not pairing.paired:
        # Synthetic rows are a sample of a sample.
        variance *= 1 + release.table.rows / release.original.table.rows
    if not pairing.paired or pooled:
        least = np.fmax(variance + new.coarse_variance, old.variance)
        return replace(new, variance=float(least), freedom=np.fmin(new.freedom, old.freedom))
    return replace(new, variance=variance + new.coarse_variance)


def _interval(estimate: Measurement, kind: EstimateKind) -> Interval:
    value, variance = estimate.value, estimate.variance
    z = float(stdtrit(estimate.freedom, 0.975) if estimate.freedom < 1000 else ndtri(0.975))
    if kind != "share":
        return Interval(value, value - z * math.sqrt(variance), value + z * math.sqrt(variance))
    # Wilson's interval at the effective sample size stays within 0 to 1, and has a width at either end.
    value = min(max(value, 0.0), 1.0)
    size = value * (1 - value) / variance if 0 < value < 1 and variance > 0 else estimate.freedom + 1
    pull = z**2 / size
    middle, half = value + pull / 2, math.sqrt(pull * value * (1 - value) + pull**2 / 4)
    return Interval(value, min(value, (middle - half) / (1 + pull)), max(value, (middle + half) / (1 + pull)))


def _judge(original: Estimate, released: Estimate, release: Release, pooled: set[str]) -> EstimateChange:
    old, new, kind = original.measurement, released.measurement, original.kind
    change = partial(EstimateChange, name=original.name, kind=kind)
    if isinstance(old, Undefined):
        return change(status="undefined", original=old, release=old, overlap=old)
    before, people = _interval(old, kind), old.people if old.holders is None else old.holders
    change = partial(change, original=before, original_standard_error=math.sqrt(old.variance))
    if isinstance(new, Undefined):
        return change(status="unavailable", release=new, overlap=new, people=people)
    new = _widened(old, new, release, pooled=not pooled.isdisjoint(released.columns))
    after = _interval(new, kind)
    magnitude = old.magnitude
    if kind in ("mean", "mean_difference"):
        magnitude = np.abs(release.original.column(original.columns[0]).distinct).max()
    # An exact fit has intervals of rounding error alone, which need not meet.
    if np.allclose(astuple(before), astuple(after), rtol=1e-11, atol=1e-13 * magnitude):
        after = before
    return change(
        status=_status(before, after, signed=kind in SIGNED),
        release=after,
        release_standard_error=math.sqrt(new.variance),
        overlap=overlap(before, after),
        people=min(people, new.people),
        note=released.note,
        bound=new.bound,
    )


def _status(before: Interval, after: Interval, *, signed: bool) -> Status:
    was, now = (side.low > 0 or side.high < 0 for side in (before, after))
    if signed and now and before.estimate * after.estimate < 0 and was:
        return "sign_flipped"
    if signed and was != now:
        return "significance_lost" if was else "significance_gained"
    if overlap(before, after) < LEAST_OVERLAP:
        return "shifted"
    return "less_precise" if after.high - after.low > MOST_WIDENING * (before.high - before.low) else "holds"
