"""Which associations between columns a release kept, lost or invented, and its fidelity overall."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from utility_core.fidelity.changes import column_changes
from utility_core.fidelity.spread import Spread, original_spread, quantile_cuts, release_spread, value_counts
from utility_core.prediction.threads import one_blas_thread
from utility_core.tables.original import Original
from utility_core.tables.release import Release

AssociationChange = Literal["kept", "weakened", "strengthened", "lost", "invented", "altered"]

MOST_COLUMNS = 60
MOST_ROWS = 100_000
NOTABLE = 0.1
_BINS, _NUMBER_BINS = 8, 6
_CHUNK = 8192


@dataclass(frozen=True)
class Association:
    columns: tuple[str, str]
    original: float
    release: float
    """Pearson's contingency coefficient, less what chance gives. It reads like a correlation's size."""
    loss: float
    """How much of the stronger of the two is not in the other, as a strength."""
    change: AssociationChange


@dataclass(frozen=True)
class Associations:
    pairs: tuple[Association, ...]
    """Those with an association beyond chance in either table, the worst first."""

    @property
    def kept(self) -> float:
        """From 0 to 1: one minus the losses' share of the strengths."""
        strength = sum(max(pair.original, pair.release) for pair in self.pairs)
        return 1 - sum(pair.loss for pair in self.pairs) / strength if strength else 1.0


_originals: WeakKeyDictionary[Original, tuple[list[str], np.ndarray]] = WeakKeyDictionary()
_known: WeakKeyDictionary[Release, Associations] = WeakKeyDictionary()


def fidelity(release: Release) -> float:
    """(1 - the columns' mean distance) x (1 + the associations kept) / 2 x the share of rows not dropped."""
    changes = column_changes(release)
    distances = [column.distance for column in changes.columns if not column.identifier] or [0.0]
    return float(
        (1 - np.mean(distances)) * (1 + associations(release).kept) / 2 * (1 - changes.dropped_share)
    )


def associations(release: Release) -> Associations:
    if release not in _known:
        _known[release] = _compare(release)
    return _known[release]


def original_strengths(original: Original, names: Sequence[str]) -> np.ndarray:
    """Shape (n_names, n_names). The strength of each pair's association in the original."""
    residuals, chance = _residuals(_original_tables(original, list(names)))
    return _strength(residuals, chance)


def _compare(release: Release) -> Associations:
    original = release.original
    usable = [c for c in column_changes(release).columns if not c.identifier]
    # The worst come first, and half the places are left for what they were associated with.
    if len(usable) > MOST_COLUMNS:
        usable = usable[: MOST_COLUMNS // 2] + usable[-MOST_COLUMNS // 2 :]
    chosen = {column.name for column in usable}
    names = [name for name in original.table.columns if name in chosen]
    if len(names) < 2:
        return Associations(())
    old, old_chance = _residuals(_original_tables(original, names))
    new, new_chance = _residuals(_tables([release_spread(release, name) for name in names]))
    before, after = _strength(old, old_chance), _strength(new, new_chance)
    moved = _strength(old - new, old_chance + new_chance)
    pairs = []
    for a, b in combinations(range(len(names)), 2):
        was, now = float(before[a, b]), float(after[a, b])
        if not (strongest := max(was, now)):
            continue
        loss = min(max(abs(was - now), float(moved[a, b])), strongest)
        beyond_chance = moved[a, b] or not new[a, b].any()
        change = _change(was, now, old[a, b], new[a, b]) if strongest >= NOTABLE and beyond_chance else "kept"
        pairs.append(Association((names[a], names[b]), was, now, loss, change))
    return Associations(tuple(sorted(pairs, key=lambda p: (p.change == "kept", -p.loss))))


def _change(was: float, now: float, old: np.ndarray, new: np.ndarray) -> AssociationChange:
    if min(was, now) < max(was, now) / 3:
        return "lost" if now < was else "invented"
    if (old * new).sum() < 0.25 * np.linalg.norm(old) * np.linalg.norm(new):
        return "altered"
    if min(was, now) < 0.75 * max(was, now):
        return "weakened" if now < was else "strengthened"
    return "kept"


def _original_tables(original: Original, names: list[str]) -> np.ndarray:
    if original not in _originals or _originals[original][0] != names:
        _originals[original] = names, _tables([original_spread(original.column(name)) for name in names])
    return _originals[original][1]


def _binned(spread: Spread) -> np.ndarray:
    """Shape (n_labels, _BINS). Numbers go by their quantiles; the rarer categories share the last bin."""
    column = spread.original
    if column.ordered:
        parts = spread.over_cuts(quantile_cuts(column, _NUMBER_BINS))
    else:
        place = np.argsort(np.argsort(-value_counts(column), kind="stable"))
        parts = spread.over_groups(np.minimum(place, _BINS - 1), _BINS)
    return np.pad(parts.astype(np.float32).toarray(), ((0, 0), (0, _BINS - parts.shape[1])))


@one_blas_thread
def _tables(spreads: list[Spread]) -> np.ndarray:
    """Shape (n_columns, n_columns, _BINS, _BINS). Every pair's table, over the rows that show both."""
    rows = np.arange(len(spreads[0].codes))
    if len(rows) > MOST_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False))
    binned = [_binned(spread) for spread in spreads]
    counts = np.zeros((len(spreads) * _BINS,) * 2)
    for start in range(0, len(rows), _CHUNK):
        chunk = rows[start : start + _CHUNK]
        block = np.hstack(
            [bins.take(s.codes[chunk], axis=0) for bins, s in zip(binned, spreads, strict=True)]
        )
        counts += block.T @ block
    return counts.reshape(len(spreads), _BINS, len(spreads), _BINS).swapaxes(1, 2)


def _residuals(tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each table's Pearson residuals, whose squares sum to chi-squared / n; and what chance can give that."""
    rows = np.maximum(tables.sum(axis=(2, 3), keepdims=True), 1)
    left, top = tables.sum(axis=3, keepdims=True) / rows, tables.sum(axis=2, keepdims=True) / rows
    expected = left * top
    residuals = np.divide(
        tables / rows - expected, np.sqrt(expected), np.zeros_like(tables), where=expected > 0
    )
    residuals[np.abs(residuals) < 1e-4] = 0
    freedom = np.maximum((left > 0).sum(axis=(2, 3)) - 1, 0) * np.maximum((top > 0).sum(axis=(2, 3)) - 1, 0)
    return residuals, (freedom + 3 * np.sqrt(2 * freedom)) / rows[:, :, 0, 0]


def _strength(residuals: np.ndarray, chance: np.ndarray) -> np.ndarray:
    phi_squared = np.maximum((residuals**2).sum(axis=(2, 3)) - chance, 0)
    return np.sqrt(phi_squared / (1 + phi_squared))
