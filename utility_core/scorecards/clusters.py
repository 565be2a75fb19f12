"""The family that distorts numbers and keeps clusters. All is measured in the original's deviations."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.optimize import linear_sum_assignment
from scipy.stats import rankdata
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from utility_core.anonymization.make import MadeRelease
from utility_core.disclosure.linkage import recovered
from utility_core.errors import InputError, quoted
from utility_core.measures.entropy import conditional_bits, total_bits
from utility_core.progress import Progress, silent
from utility_core.scorecards.card import ClusterSettings, MeasuredMethod, Panel, Picture, Scorecard, Value
from utility_core.scorecards.consistency import consistency
from utility_core.scorecards.cost import method_warnings
from utility_core.scorecards.families import CLUSTERS, Contender
from utility_core.scorecards.releases import measure_contenders
from utility_core.tables.constraints.constraint import parse_constraints
from utility_core.tables.original import Original, looks_like_id

_DRAWN = 800


def cluster(points: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    """points: shape (n_rows, n_columns). Gives each row's cluster."""
    distinct, labels = np.unique(points, axis=0, return_inverse=True)
    # Microaggregation can leave fewer distinct rows than clusters. k-means would give each its own, and warn.
    if len(distinct) < count:
        return labels
    return KMeans(count, n_init=10, random_state=seed).fit_predict(points)


def _deciles(values: np.ndarray) -> np.ndarray:
    """Ten bins of equal frequency, as near as ties allow: equal values share a bin."""
    return ((rankdata(values) - 0.5) * 10 / len(values)).astype(np.int64)


def _uncertainty_left(true: np.ndarray, released: np.ndarray) -> float:
    bins = _deciles(true)
    return conditional_bits(bins, _deciles(released)) / total_bits(bins)


def matched(reference: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """`labels` renamed by the one-to-one matching that agrees with `reference` in the most rows."""
    table = np.bincount(labels * count + reference, minlength=count * count).reshape(count, count)
    return linear_sum_assignment(table, maximize=True)[1][labels]


def numeric_columns(original: Original) -> list[str]:
    names = (name for name in original.table.columns if name not in original.roles.identifiers)
    return [name for name in names if original.column(name).kind == "numeric"]


def suggested_columns(original: Original) -> list[str]:
    """A few that can form clusters: no id, no target, and none that is nearly constant."""
    numeric, roles = numeric_columns(original), original.roles
    apart = roles.target, *roles.keys, roles.sample_weight
    columns = [original.column(name) for name in numeric if name not in apart]
    varied = [c.name for c in columns if not looks_like_id(c) and c.counts.max() < 0.8 * len(c.codes)]
    return list(varied if len(varied) > 1 else numeric)[:5]


def _usable(original: Original) -> tuple[Original, list[str]]:
    """The original with only its varying numeric quasi-identifiers, and the rows that have them all."""
    columns = [original.column(name) for name in original.quasi_identifiers]
    numeric = [column for column in columns if column.kind == "numeric" and len(column.distinct) > 1]
    complete = np.logical_and.reduce([np.isfinite(column.row_values()) for column in numeric])
    names = tuple(c.name for c in numeric if complete.any() and np.ptp(c.row_values()[complete]) > 0)
    if len(names) < 2:
        raise InputError(
            f"Clusters need two numeric columns whose values vary, but found {len(names)} among "
            f"{quoted(original.quasi_identifiers)}. Choose more numeric columns.",
            "quasi_identifiers",
        )
    notes = [warning for column in numeric for warning in column.warnings]
    if skipped := [column.name for column in columns if column.name not in names]:
        notes.append(f"Left alone, as constant or not numeric: {quoted(skipped)}.")
    if not complete.all():
        notes.append(f"{int((~complete).sum()):,} row(s) with a missing number are left out.")
    narrowed = original.with_roles(quasi_identifiers=names, sensitive=())
    return narrowed.take(np.flatnonzero(complete)), notes


class _Picture:
    """A sample of the rows in one plane: the two columns, or the original's first two principal axes."""

    def __init__(self, true: np.ndarray, names: Sequence[str]) -> None:
        self.rows = np.sort(np.random.default_rng(0).permutation(len(true))[:_DRAWN])
        self.true, flat = true[self.rows], len(names) == 2
        self.plane = np.eye(2) if flat else np.linalg.eigh(true.T @ true)[1][:, :-3:-1]
        axes = (
            [f"{name} (deviations)" for name in names] if flat else ["Principal axis 1", "Principal axis 2"]
        )
        self.drawn = Picture(axes, [])

    def add(self, title: str, points: np.ndarray, labels: np.ndarray) -> None:
        if len(self.plane) > 2:
            # Seen from another side, a rotation's clusters would overlap although they are intact.
            points = points - points.mean(axis=0)
            points = points @ orthogonal_procrustes(points[self.rows], self.true)[0]
        x, y = (points[self.rows] @ self.plane).round(2).T.tolist()
        self.drawn.panels.append(Panel(title, x, y, labels[self.rows].tolist()))


def score_clusters(
    original: Original,
    contenders: Sequence[Contender],
    values: Mapping[str, Any],
    *,
    constraints: Sequence[str] = (),
    secret: str | None = None,
    progress: Progress = silent,
) -> Scorecard:
    """`values` are the family's settings."""
    original, notes = _usable(original)
    names, rows, count = original.quasi_identifiers, original.table.rows, values["clusters"]
    declared = parse_constraints((*original.codebook.constraints, *constraints), original)
    known = 2 * (len(names) + 1) if values["known_rows"] is None else values["known_rows"]
    if count > rows:
        raise InputError(f"{count} clusters cannot be made of {rows:,} rows. Choose 2 to {rows}.", "clusters")
    if known >= rows:
        raise InputError(f"{known} of {rows:,} rows cannot be known. Give fewer known rows.", "known_rows")
    numbers = np.column_stack([original.column(name).row_values() for name in names])
    centre, scale = numbers.mean(axis=0), numbers.std(axis=0)
    true = (numbers - centre) / scale
    progress(0, "Clustering the original")
    reference = cluster(true, count)
    progress(0.05, "Clustering the original again")
    floor = float((matched(reference, cluster(true, count, seed=1), count) != reference).mean())
    picture = _Picture(true, names)
    picture.add("Original", true, reference)

    def measure(method: MeasuredMethod, made: MadeRelease, report: Progress) -> MeasuredMethod:
        report(0, "clustering the release")
        shown = np.column_stack([made.release.column(name).row_values() for name in names])
        released = (shown - centre) / scale
        labels = matched(reference, cluster(released, count), count)
        picture.add(method.title, released, labels)
        moved = float((labels != reference).mean())
        found: dict[str, Value] = {
            "privacy_level": min(map(_uncertainty_left, true.T, released.T)),
            "hiding_failure": recovered(true, released, known, values["recovery_tolerance"]),
            "data_quality": 1 - moved,
            "misclassification": moved,
            "restart_floor": floor,
            "adjusted_rand": adjusted_rand_score(reference, labels),
            "variance_privacy": float((true - released).var(axis=0).min()),
            "rms_change": float(np.sqrt(((true - released) ** 2).mean())),
            "completeness": float(np.isfinite(released).mean()),
            "consistency": consistency(declared, original.column, made.release.column),
        }
        return replace(method, measures=found)

    methods = measure_contenders(original, contenders, values, measure, secret, progress)
    settings = ClusterSettings(names, count, tuple(constraints), {**values, "known_rows": known})
    warnings = (*notes, *method_warnings(methods))
    return Scorecard(CLUSTERS.key, original.table.name, settings, rows, methods, warnings, picture.drawn)
