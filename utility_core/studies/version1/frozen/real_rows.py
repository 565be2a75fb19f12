"""The original's rows in a release's labels."""

from dataclasses import dataclass

import numpy as np

from utility_core.errors import Message
from utility_core.studies.version1.frozen.columns import Column
from utility_core.studies.version1.frozen.pairing import Pairing
from utility_core.studies.version1.frozen.release import Release
from utility_core.studies.version1.frozen.released import other_scale
from utility_core.studies.version1.frozen.table import group_rows

_MOST_COMPARISONS = 100_000_000
STRAY_LABELS = 0.01


@dataclass(frozen=True, eq=False)
class Feature:
    """One predictor: row i has the value `values[codes[i]]`, and NaN is missing."""

    codes: np.ndarray
    values: np.ndarray
    categorical: bool

    @classmethod
    def of(cls, column: Column, rows: np.ndarray) -> "Feature":
        """The column in those rows, where row -1 is missing."""
        codes = np.append(column.codes.astype(np.int32), np.int32(len(column.value)))[rows]
        return cls(codes, np.append(column.value, np.nan), not column.ordered)

    def followed_by(self, other: "Feature", rows: np.ndarray) -> "Feature":
        """This feature's rows, and then those `rows` of `other`."""
        codes = np.concatenate([self.codes, other.codes[rows].astype(np.int32) + len(self.values)])
        return Feature(codes, np.append(self.values, other.values), self.categorical)


class Unmappable(Exception):
    """Why real rows cannot be put into this release's labels."""


@dataclass(frozen=True, eq=False)
class _Cover:
    """Which of the original's values, by rank, each label of a release's column stands for."""

    own: Column
    column: Column
    members: dict[int, slice | np.ndarray]

    def widths(self) -> np.ndarray:
        widths = np.full(len(self.column.labels), len(self.own.distinct) + 1)
        for label, ranks in self.members.items():
            widths[label] = ranks.stop - ranks.start if isinstance(ranks, slice) else len(ranks)
        return widths

    @property
    def overlapping(self) -> bool:
        """Whether a value has several labels, as in Mondrian and local recoding."""
        return bool(self.widths()[list(self.members)].sum() > len(self.own.distinct))

    def narrowest(self) -> np.ndarray:
        """For each rank, the narrowest label that holds it; for a number in none, the nearest; else -1."""
        chosen, widths = np.full(len(self.own.distinct) + 1, -1), self.widths()
        for label in sorted(self.members, key=lambda label: -widths[label]):
            chosen[self.members[label]] = label
        covered = np.flatnonzero(chosen[:-1] >= 0)
        if self.own.ordered and len(covered):
            nearest = np.interp(self.own.distinct, self.own.distinct[covered], np.arange(len(covered)))
            chosen[:-1] = chosen[covered[np.rint(nearest).astype(int)]]
        return chosen


def map_real_rows(release: Release, pairing: Pairing) -> list[Feature]:
    """A feature for each quasi-identifier, over the original's rows."""
    original = release.original
    names = original.quasi_identifiers
    features: dict[str, Feature] = {}
    covers: dict[str, _Cover] = {}
    for name in names:
        own, column = original.column(name), release.column(name)
        single = column.ordered and bool((column.low == column.high)[~column.missing].all())
        if column.missing.all():
            features[name] = Feature(np.zeros(original.table.rows, np.int8), np.full(1, np.nan), False)
        elif column.ordered and column.labels.equals(own.labels):
            features[name] = Feature(own.codes, own.value, False)
        elif single:
            features[name] = Feature(own.codes, _numbers(pairing, name, own, column), False)
        else:
            covers[name] = _cover(pairing, name, own, column)
    labels = {name: cover.narrowest()[cover.own.rank[cover.own.codes]] for name, cover in covers.items()}
    if any(cover.overlapping for cover in covers.values()):
        _by_class(covers, labels, release.blank)
    for name, cover in covers.items():
        values = np.append(cover.column.value, np.nan)
        features[name] = Feature(labels[name] % len(values), values, not cover.column.ordered)
    return [features[name] for name in names]


def _numbers(pairing: Pairing, name: str, own: Column, column: Column) -> np.ndarray:
    """What each of the original's cells becomes in a column of single numbers."""
    rows = pairing.original_rows
    same_scale = not other_scale(column, own)
    if rows is not None and (pairing.exact or name in pairing.recoded):
        before, after = own.row_values()[rows], column.row_values()
        shown = ~np.isnan(before + after)
        before, after = before[shown], after[shown]
        if np.array_equal(np.sort(before), np.sort(after)):  # untouched, or swapped between rows
            return own.value
        order = np.argsort(before)
        rises, steps = np.diff(before[order]), np.diff(after[order])
        if not steps[rises == 0].any() and ((steps >= 0).all() or (steps <= 0).all()):
            # A recoding that keeps the order. A value seen only in suppressed rows goes with the nearest.
            place = np.rint(np.interp(own.value, before[order], np.arange(len(order))))
            return np.where(own.missing, np.nan, after[order][np.nan_to_num(place).astype(int)])
        # Noise gives a slope of 1 one way round, and group means the other. A rotation gives neither.
        (first, both), (_, second) = np.cov(before, after)
        same_scale &= any(0.8 * variance <= both <= 1.25 * variance for variance in (first, second))
    else:
        real, released = (np.nanquantile(values.row_values(), [0.05, 0.95]) for values in (own, column))
        same_scale &= released[0] <= real[1] and real[0] <= released[1]
    if not same_scale:
        raise Unmappable(
            f"The numbers of '{name}' are on another scale than the original's, as after a rotation or a "
            "recoding, and the release does not show how to put real values on it."
        )
    return own.value


def _cover(pairing: Pairing, name: str, own: Column, column: Column) -> _Cover:
    members: dict[int, slice | np.ndarray] = {}
    if not column.ordered:
        members = {label: np.searchsorted(own.distinct, values) for label, values in column.members.items()}
    else:
        start, stop = (ends.tolist() for ends in column.spans(own.distinct))
        members = {
            label: slice(start[label], stop[label]) for label in np.flatnonzero(~column.missing).tolist()
        }
    cover = _Cover(own, column, members)
    unknown = ~column.missing
    unknown[list(members)] = False
    rows = pairing.original_rows
    if rows is not None and pairing.exact:
        # The pairs show the hierarchy, even one whose labels are a little off.
        if unknown.any() or (column.ordered and not cover.overlapping):
            ranks = own.rank[own.codes[rows]]
            _, member = group_rows([column.codes, ranks])
            member = member[~column.missing[column.codes[member]] & (ranks[member] < len(own.distinct))]
            member = member[np.argsort(column.codes[member], kind="stable")]
            found, starts = np.unique(column.codes[member], return_index=True)
            for label, seen in zip(found.tolist(), np.split(ranks[member], starts[1:]), strict=False):
                if unknown[label] or column.ordered:
                    members[label] = seen
    elif column.counts[unknown].sum() > STRAY_LABELS * len(column.codes):
        cell = f"'{column.labels[unknown][0]}'"
        reason = (
            f"Nothing says which values of '{name}' the label {cell} stands for, and the rows are not paired "
            "exactly enough to show it. Give the release in the original's order, or with an id."
        )
        raise Unmappable(Message(reason, cells=cell))
    return cover


def _by_class(covers: dict[str, _Cover], labels: dict[str, np.ndarray], blank: np.ndarray) -> None:
    """Where labels overlap, a row takes those of the narrowest equivalence class that holds it."""
    pattern, member = group_rows([cover.own.codes for cover in covers.values()])
    boxes = group_rows([cover.column.codes for cover in covers.values()])[1]
    boxes = boxes[~blank[boxes]]
    cells = max(len(cover.column.labels) * len(cover.own.distinct) for cover in covers.values())
    if not len(boxes) or max(len(member) * len(boxes), cells) > _MOST_COMPARISONS:
        return
    volume = np.sum([np.log1p(c.widths()[c.column.codes[boxes]]) for c in covers.values()], axis=0)
    boxes = boxes[np.argsort(volume, kind="stable")]
    inside = np.ones((len(member), len(boxes)), bool)
    for cover in covers.values():
        holds = np.zeros((len(cover.own.distinct) + 1, len(cover.column.labels)), bool)
        holds[:, cover.column.missing] = holds[-1] = True
        for label, ranks in cover.members.items():
            holds[ranks, label] = True
        inside &= holds[:, cover.column.codes[boxes]][cover.own.rank[cover.own.codes[member]]]
    found, box = np.asarray(inside.any(axis=1))[pattern], boxes[inside.argmax(axis=1)][pattern]
    for name, cover in covers.items():
        labels[name] = np.where(found, cover.column.codes[box], labels[name])
