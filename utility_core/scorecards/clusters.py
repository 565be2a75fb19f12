"""The family that distorts numbers and keeps clusters. All is measured in the original's deviations."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

from utility_core.anonymization.make import AnonymizationResult
from utility_core.anonymization.methods import make_method
from utility_core.disclosure.linkage import recovered
from utility_core.errors import InputError, quoted
from utility_core.progress import Progress, part, silent
from utility_core.scorecards.card import Entry, Scorecard, Value
from utility_core.scorecards.consistency import consistency, parse_constraints
from utility_core.scorecards.cost import cost_warnings
from utility_core.scorecards.entropy import deciles, uncertainty
from utility_core.scorecards.releases import release_entry
from utility_core.tables.original import Original, looks_like_id

METHODS = {"noise": "Noise", "rotation": "Rotation", "mdav": "Microaggregation"}
_DRAWN = 800

# Microaggregation can leave fewer distinct rows than clusters; the measures show the harm.
warnings.filterwarnings("ignore", "Number of distinct clusters", ConvergenceWarning)


def cluster(points: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    return KMeans(count, n_init=10, random_state=seed).fit_predict(points)


def matched(reference: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """`labels` renamed by the one-to-one matching that agrees with `reference` in the most rows."""
    table = np.bincount(labels * count + reference, minlength=count * count).reshape(count, count)
    return linear_sum_assignment(table, maximize=True)[1][labels]


def suggested_columns(original: Original, numeric: Sequence[str]) -> list[str]:
    """A few that can form clusters: no id, no target, and none that is nearly constant."""
    columns = [original.column(name) for name in numeric if name != original.roles.target]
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
            f"{quoted(original.quasi_identifiers)}. Choose (--qi) more numeric columns."
        )
    notes = [warning for column in numeric for warning in column.warnings]
    if skipped := [column.name for column in columns if column.name not in names]:
        notes.append(f"Left alone, as constant or not numeric: {quoted(skipped)}.")
    if not complete.all():
        notes.append(f"{int((~complete).sum()):,} row(s) with a missing number are left out.")
    narrowed = Original(original.table, replace(original.roles, quasi_identifiers=names, sensitive=()))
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
        self.stored: dict[str, Any] = {"axes": axes, "panels": []}

    def add(self, title: str, points: np.ndarray, labels: np.ndarray) -> None:
        if len(self.plane) > 2:
            # Seen from another side, a rotation's clusters would overlap although they are intact.
            points = points - points.mean(axis=0)
            points = points @ orthogonal_procrustes(points[self.rows], self.true)[0]
        x, y = (points[self.rows] @ self.plane).round(2).T.tolist()
        self.stored["panels"].append({"title": title, "x": x, "y": y, "cluster": labels[self.rows].tolist()})


def score_clusters(
    original: Original,
    *,
    methods: Sequence[str] = tuple(METHODS),
    noise: float = 0.25,
    rotation_noise: float = 0.0,
    k: int = 5,
    clusters: int = 3,
    recovery_tolerance: float = 0.1,
    known_rows: int | None = None,
    constraints: Sequence[str] = (),
    secret: str | None = None,
    progress: Progress = silent,
) -> Scorecard:
    """`known_rows` is 2(d + 1) for d columns unless given."""
    plans = {
        "noise": (f"α={noise:g}", make_method(method="noise", noise=noise)),
        "rotation": (f"α={rotation_noise:g}", make_method(method="rotation", noise=rotation_noise)),
        "mdav": (f"k={k}", make_method(method="mdav", k=k)),
    }
    original, notes = _usable(original)
    names, rows, declared = (
        original.quasi_identifiers,
        original.table.rows,
        parse_constraints(constraints, original),
    )
    known = 2 * (len(names) + 1) if known_rows is None else known_rows
    if not 2 <= clusters <= min(rows, 100):
        raise InputError(
            f"{clusters} clusters cannot be made of {rows:,} rows. Choose 2 to {min(rows, 100)}."
        )
    if not 0 <= known < rows:
        raise InputError(f"{known} of {rows:,} rows cannot be known. Give fewer known rows (--known-rows).")
    if not 0 < recovery_tolerance < np.inf:
        raise InputError(
            f"The tolerance is {recovery_tolerance:g}. Give more than 0 deviations, such as 0.1."
        )
    values = np.column_stack([original.column(name).row_values() for name in names])
    centre, scale = values.mean(axis=0), values.std(axis=0)
    true = (values - centre) / scale
    progress(0, "Clustering the original")
    reference = cluster(true, clusters)
    floor = float((matched(reference, cluster(true, clusters, seed=1), clusters) != reference).mean())
    picture = _Picture(true, names)
    picture.add("Original", true, reference)

    def measure(title: str, made: AnonymizationResult, report: Progress) -> dict[str, Value]:
        report(0, "clustering the release")
        released = (
            np.column_stack([made.release.column(name).row_values() for name in names]) - centre
        ) / scale
        labels = matched(reference, cluster(released, clusters), clusters)
        picture.add(title, released, labels)
        bits = [
            uncertainty(deciles(own), deciles(other)) for own, other in zip(true.T, released.T, strict=True)
        ]
        moved = float((labels != reference).mean())
        return {
            "privacy_level": min(left / whole for left, whole in bits),
            "hiding_failure": recovered(true, released, known, recovery_tolerance),
            "data_quality": 1 - moved,
            "misclassification": moved,
            "restart_floor": floor,
            "adjusted_rand": adjusted_rand_score(reference, labels),
            "variance_privacy": float((true - released).var(axis=0).min()),
            "rms_change": float(np.sqrt(((true - released) ** 2).mean())),
            "completeness": float(np.isfinite(released).mean()),
            "consistency": consistency(declared, original.column, made.release.column),
        }

    entries = []
    for step, method in enumerate(methods):
        title, (setting, settings) = METHODS[method], plans[method]
        report, entry = part(progress, step, len(methods), f"{title}: "), Entry(method, title, setting)
        entries.append(
            release_entry(entry, original, settings, partial(measure, title), report, secret=secret)
        )
    return Scorecard("clusters", rows, tuple(entries), (*notes, *cost_warnings(entries)), picture.stored)
