"""Put the original's rows into a release's labels, as a recipient would with the people whom they meet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from utility_core.errors import Message
from utility_core.prediction.dataset import Feature
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.released import other_scale
from utility_core.tables.release import Release
from utility_core.tables.table import group_rows

_MOST_COMPARISONS = 100_000_000
STRAY_LABELS = 0.01
"""The share of a column that may have labels of unknown meaning. Their real values count as missing."""


class Unmappable(Exception):
    """Why real rows cannot be put into this release's labels."""


@dataclass(frozen=True, eq=False)
class _Cover:
    """Which of the original's values and states, by `state_rank`, each label of a release stands for."""

    source: Column
    column: Column
    members: dict[int, slice | np.ndarray]

    def widths(self) -> np.ndarray:
        widths = np.full(len(self.column.labels), self.source.state_ranks)
        for label, ranks in self.members.items():
            widths[label] = ranks.stop - ranks.start if isinstance(ranks, slice) else len(ranks)
        return widths

    @property
    def overlapping(self) -> bool:
        """Whether a value has several labels, as in Mondrian and local recoding."""
        valued = [label for label in self.members if not self.column.coded[label]]
        return bool(self.widths()[valued].sum() > len(self.source.distinct))

    def narrowest(self) -> np.ndarray:
        """For each rank, the narrowest label that holds it; for a number in none, the nearest; else -1."""
        chosen, widths = np.full(self.source.state_ranks, -1), self.widths()
        for label in sorted(self.members, key=lambda label: -widths[label]):
            chosen[self.members[label]] = label
        values = slice(len(self.source.distinct))
        covered = np.flatnonzero(chosen[values] >= 0)
        if self.source.ordered and len(covered):
            nearest = np.interp(self.source.distinct, self.source.distinct[covered], np.arange(len(covered)))
            chosen[values] = chosen[covered[np.rint(nearest).astype(int)]]
        return chosen


def map_real_rows(
    release: Release, names: Sequence[str] | None = None, stray: float = STRAY_LABELS
) -> list[Feature]:
    """A feature for each column (by default, quasi-identifier), over the original's rows."""
    original = release.original
    names = original.quasi_identifiers if names is None else names
    features: dict[str, Feature] = {}
    covers: dict[str, _Cover] = {}
    for name in names:
        source, column = original.column(name), release.column(name)
        single = column.ordered and bool((column.low == column.high)[~column.missing].all())
        # A state that the release never shows means nothing to its models.
        states = np.where(np.isin(source.state, column.state), source.state, -1)
        if column.missing.all():
            features[name] = Feature(
                source.codes, np.full(len(source.labels), np.nan), not column.ordered, states
            )
        elif column.ordered and column.labels.equals(source.labels):
            features[name] = Feature(source.codes, source.value, False, states)
        elif single:
            features[name] = Feature(source.codes, _numbers(release, name, source, column), False, states)
        else:
            covers[name] = _cover(release, name, source, column, stray)
    labels = {
        name: cover.narrowest()[cover.source.state_rank[cover.source.codes]] for name, cover in covers.items()
    }
    classed = {name: cover for name, cover in covers.items() if name in original.quasi_identifiers}
    if any(cover.overlapping for cover in classed.values()):
        _by_class(classed, labels, release.blank)
    for name, cover in covers.items():
        values, states = np.append(cover.column.value, np.nan), np.append(cover.column.state, -1)
        features[name] = Feature(labels[name] % len(values), values, not cover.column.ordered, states)
    return [features[name] for name in names]


def _numbers(release: Release, name: str, source: Column, column: Column) -> np.ndarray:
    """What each of the original's cells becomes in a column of single numbers."""
    rows, pairing = release.pairing.original_rows, release.pairing
    same_scale = not other_scale(column, source)
    if rows is not None and (pairing.exact or name in pairing.recoded):
        before, after = source.row_values()[rows], column.row_values()
        shown = ~np.isnan(before + after)
        before, after = before[shown], after[shown]
        if np.array_equal(np.sort(before), np.sort(after)):  # untouched, or swapped between rows
            return source.value
        order = np.argsort(before)
        rises, steps = np.diff(before[order]), np.diff(after[order])
        if not steps[rises == 0].any() and ((steps >= 0).all() or (steps <= 0).all()):
            # A recoding that keeps the order. A value seen only in suppressed rows goes with the nearest.
            place = np.rint(np.interp(source.value, before[order], np.arange(len(order))))
            return np.where(source.missing, np.nan, after[order][np.nan_to_num(place).astype(int)])
        # Noise gives a slope of 1 one way round, and group means the other. A rotation gives neither.
        (first, both), (_, second) = np.cov(before, after)
        same_scale &= any(0.8 * variance <= both <= 1.25 * variance for variance in (first, second))
    else:
        real, released = (np.nanquantile(values.row_values(), [0.05, 0.95]) for values in (source, column))
        same_scale &= released[0] <= real[1] and real[0] <= released[1]
    if not same_scale:
        raise Unmappable(
            f"The numbers of '{name}' are on another scale than the original's, as after a rotation or a "
            "recoding, and the release does not show how to put real values on it."
        )
    return source.value


def _cover(release: Release, name: str, source: Column, column: Column, stray: float) -> _Cover:
    members: dict[int, slice | np.ndarray] = {}
    if not column.ordered:
        members = {
            label: np.searchsorted(source.distinct, values) for label, values in column.members.items()
        }
    else:
        start, stop = (ends.tolist() for ends in column.spans(source.distinct))
        members = {
            label: slice(start[label], stop[label]) for label in np.flatnonzero(~column.missing).tolist()
        }
    for label in np.flatnonzero(column.coded & (column.state < len(source.missing_codes))).tolist():
        members[label] = np.array([len(source.distinct) + 1 + column.state[label]])
    cover = _Cover(source, column, members)
    unknown = ~column.missing
    unknown[list(members)] = False
    rows = release.pairing.original_rows
    if rows is not None and release.pairing.exact:
        # The pairs show the hierarchy, even one whose labels are a little off.
        if unknown.any() or (column.ordered and not cover.overlapping):
            ranks = source.state_rank[source.codes[rows]]
            _, member = group_rows([column.codes, ranks])
            # A name may stand for a missing code, but a range holds only numbers.
            held = (
                ranks[member] < len(source.distinct)
                if column.ordered
                else ranks[member] != len(source.distinct)
            )
            member = member[~column.missing[column.codes[member]] & held]
            member = member[np.argsort(column.codes[member], kind="stable")]
            found, starts = np.unique(column.codes[member], return_index=True)
            for label, seen in zip(found.tolist(), np.split(ranks[member], starts[1:]), strict=False):
                if unknown[label] or column.ordered:
                    members[label] = seen
    elif column.counts[unknown].sum() > stray * len(column.codes):
        cell = f"'{column.labels[unknown][0]}'"
        reason = (
            f"Nothing says which values of '{name}' the label {cell} stands for, and the rows are not paired "
            "exactly enough to show it. Give the release in the original's order, or with an id."
        )
        raise Unmappable(Message(reason, cells=cell))
    return cover


def _by_class(covers: dict[str, _Cover], labels: dict[str, np.ndarray], blank: np.ndarray) -> None:
    """Where labels overlap, a row takes those of the narrowest equivalence class that holds it."""
    pattern, member = group_rows([cover.source.codes for cover in covers.values()])
    boxes = group_rows([cover.column.codes for cover in covers.values()])[1]
    boxes = boxes[~blank[boxes]]
    cells = max(len(cover.column.labels) * len(cover.source.distinct) for cover in covers.values())
    if not len(boxes) or max(len(member) * len(boxes), cells) > _MOST_COMPARISONS:
        return
    volume = np.sum([np.log1p(c.widths()[c.column.codes[boxes]]) for c in covers.values()], axis=0)
    boxes = boxes[np.argsort(volume, kind="stable")]
    inside = np.ones((len(member), len(boxes)), bool)
    for cover in covers.values():
        holds = np.zeros((cover.source.state_ranks, len(cover.column.labels)), bool)
        holds[:, cover.column.blank] = holds[len(cover.source.distinct)] = True
        for label, ranks in cover.members.items():
            holds[ranks, label] = True
        inside &= holds[:, cover.column.codes[boxes]][cover.source.state_rank[cover.source.codes[member]]]
    found, box = np.asarray(inside.any(axis=1))[pattern], boxes[inside.argmax(axis=1)][pattern]
    for name, cover in covers.items():
        labels[name] = np.where(found, cover.column.codes[box], labels[name])
