"""Whether an analysis of the release gives the original's answers."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import ndtri, stdtrit

from utility_core.fidelity import averages
from utility_core.fidelity.analysis import Analysis
from utility_core.fidelity.changes import column_changes
from utility_core.fidelity.regression import coefficients
from utility_core.fidelity.sample import Estimate, EstimateKind, Sample
from utility_core.fidelity.sentences import SIGNED, estimate_sentence
from utility_core.measures.measure import Interval
from utility_core.prediction.threads import one_blas_thread
from utility_core.progress import Progress, part, silent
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
    original: Interval | None = None
    release: Interval | None = None
    original_standard_error: float | None = None
    release_standard_error: float | None = None
    overlap: float | None = None
    people: int = 0
    """The fewest in any group that it names or describes."""
    reason: str | None = None
    note: str = ""

    @property
    def holds(self) -> bool | None:
        """None if the original has no such figure, so that there is nothing to hold."""
        return None if self.status == "undefined" else self.status == "holds"

    def to_json(self) -> dict[str, Any]:
        document = asdict(self) | {"holds": self.holds}
        reason = document.pop("reason")
        document |= {
            f"{key}_reason": reason for key in ("original", "release", "overlap") if document[key] is None
        }
        return document | {"sentence": estimate_sentence(document)}


_originals: WeakKeyDictionary[Original, tuple[Analysis, list[Estimate]]] = WeakKeyDictionary()


@one_blas_thread
def compare_estimates(
    release: Release, analysis: Analysis, progress: Progress = silent
) -> list[EstimateChange]:
    """Raises `InputError` if `analysis` does not fit the original."""
    original = release.original
    analysis = analysis.resolved(original)
    if (known := _originals.get(original)) is None or known[0] != analysis:
        known = analysis, _estimate(Sample.of_original(original), analysis, part(progress, 0, 2))
        _originals[original] = known
    sample = Sample.of_release(release)
    pooled = {
        column.name
        for column in column_changes(release).columns
        if column.name in analysis.columns
        and column.change != "unchanged"
        and (column.change != "perturbed" or _fewer_values(release, column.name))
    }
    return [
        _judge(old, _widened(old, new, release, pooled))
        for old, new in zip(known[1], _estimate(sample, analysis, part(progress, 1, 2)), strict=True)
    ]


def overlap(one: Interval, other: Interval) -> float:
    """The mean, over the two intervals, of the share of each that the other covers."""
    shared = min(one.high, other.high) - max(one.low, other.low)
    if shared < 0:
        return 0.0
    return sum(shared / (own.high - own.low) if own.high > own.low else 1.0 for own in (one, other)) / 2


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


def _widened(old: Estimate, new: Estimate, release: Release, pooled: set[str]) -> Estimate:
    """The release's estimate with all its doubt, which the usual formula on its cells would understate."""
    variance, pairing = new.variance, release.pairing
    if not pairing.exact and old.row_variance > 0:
        # Whose rows they are is unknown, so they are taken to cluster as the original's do.
        variance *= old.variance / old.row_variance
    if not pairing.paired:
        # Synthetic rows are a sample of a sample.
        variance *= 1 + release.table.rows / release.original.table.rows
    if not pairing.paired or pooled.intersection(new.columns):
        least = np.fmax(variance + new.coarse_variance, old.variance)
        return replace(new, variance=float(least), freedom=np.fmin(new.freedom, old.freedom))
    return replace(new, variance=variance + new.coarse_variance)


def _interval(estimate: Estimate) -> Interval:
    value, variance = estimate.value, estimate.variance
    z = float(stdtrit(estimate.freedom, 0.975) if estimate.freedom < 1000 else ndtri(0.975))
    if estimate.kind != "share":
        return Interval(value, value - z * math.sqrt(variance), value + z * math.sqrt(variance))
    # Wilson's interval at the effective sample size stays within 0 to 1, and has a width at either end.
    value = min(max(value, 0.0), 1.0)
    size = value * (1 - value) / variance if 0 < value < 1 and variance > 0 else estimate.freedom + 1
    pull = z**2 / size
    middle, half = value + pull / 2, math.sqrt(pull * value * (1 - value) + pull**2 / 4)
    return Interval(value, min(value, (middle - half) / (1 + pull)), max(value, (middle + half) / (1 + pull)))


def _judge(old: Estimate, new: Estimate) -> EstimateChange:
    change = EstimateChange(name=old.name, kind=old.kind, status="undefined", reason=old.reason)
    if old.reason:
        return change
    before = _interval(old)
    people = old.people if old.holders is None else old.holders
    change = replace(change, original=before, original_standard_error=math.sqrt(old.variance), people=people)
    if new.reason:
        return replace(change, status="unavailable", reason=new.reason)
    after = _interval(new)
    # An exact fit has intervals of rounding error alone, which need not meet.
    if np.allclose(list(asdict(before).values()), list(asdict(after).values()), rtol=1e-11, atol=1e-13):
        after = before
    return replace(
        change,
        status=_status(before, after, signed=old.kind in SIGNED),
        release=after,
        release_standard_error=math.sqrt(new.variance),
        overlap=overlap(before, after),
        people=min(people, new.people),
        note=new.note,
    )


def _status(before: Interval, after: Interval, *, signed: bool) -> Status:
    was, now = (own.low > 0 or own.high < 0 for own in (before, after))
    if signed and now and before.estimate * after.estimate < 0 and was:
        return "sign_flipped"
    if signed and was != now:
        return "significance_lost" if was else "significance_gained"
    if overlap(before, after) < LEAST_OVERLAP:
        return "shifted"
    return "less_precise" if after.high - after.low > MOST_WIDENING * (before.high - before.low) else "holds"
