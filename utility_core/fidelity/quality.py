"""Structural quality: how much detail a release gave up, whatever it is used for. Every loss is 0 at best."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from utility_core.fidelity.associations import fidelity
from utility_core.fidelity.changes import column_changes
from utility_core.measures import QUALITY
from utility_core.measures.entropy import conditional_bits, total_bits
from utility_core.serialise import FLAT, Undefined
from utility_core.tables.columns.cells import cell_codes, hidden_labels, is_replaced
from utility_core.tables.columns.column import Column
from utility_core.tables.release import Release
from utility_core.tables.table import group_rows

_REPLACED = Undefined("its values were replaced, not generalised")
_UNPAIRED = Undefined("the release's rows could not be paired with the original's")


class LabelCosts(Protocol):
    @property
    def size(self) -> int:
        """The number of values in a hierarchy."""

    def label_costs(self) -> Mapping[str, float]:
        """For each label of a hierarchy: (values under it - 1) / (values in the hierarchy - 1)."""


@dataclass(frozen=True)
class ColumnQuality:
    missing_share: float
    granularity_loss: float | Undefined
    entropy_loss: float | Undefined
    entropy_bits: float | Undefined
    """Non-uniform entropy: rows times H(original | release). `entropy_loss` is its share of the most."""
    from_hierarchy: bool


@dataclass(frozen=True, kw_only=True)
class Quality:
    suppressed_share: float
    discernibility: int
    discernibility_loss: float | Undefined
    """0 at the original's discernibility, 1 at that of a single class."""
    average_class_size: float | Undefined
    granularity_loss: float | Undefined
    """The mean over the columns, one of m values weighing 1 - 1 / m, as in ARX."""
    loss: float | Undefined
    """The geometric mean over the columns of 1 + their granularity loss, minus 1: ARX's default."""
    entropy_loss: float | Undefined
    fidelity: float | Undefined
    """Over every column, not the quasi-identifiers alone. 1 is best."""
    given_up: Sequence[str] = ()
    """The columns, other than identifiers, that are blanked or absent."""
    columns: Mapping[str, ColumnQuality]
    more: Mapping[str, float | Undefined] = field(default_factory=dict, metadata=FLAT)
    """The registered measures that bring their own computation."""

    def figure(self, key: str) -> float | Undefined:
        """A registered measure's value."""
        return getattr(self, key, self.more.get(key, Undefined("it was not measured")))


def measure_quality(release: Release, hierarchies: Mapping[str, LabelCosts] | None = None) -> Quality:
    """A column without a hierarchy is measured against the values that the original has."""
    hierarchies = hierarchies or {}
    original, names = release.original, release.original.quasi_identifiers
    rows = max(original.table.rows, release.table.rows)
    sizes = _class_sizes([cell_codes(release.column(name)) for name in names])
    discernibility = _discernibility(sizes, rows)
    least = _discernibility(
        _class_sizes([cell_codes(original.column(n)) for n in names]), original.table.rows
    )
    columns = {name: _column_quality(release, name, hierarchies.get(name)) for name in names}

    def lacking(measure: str) -> Undefined | None:
        """Why a figure over all columns has no value, if one of them has none."""
        values = ((name, getattr(column, measure)) for name, column in reversed(columns.items()))
        whys = (f"for '{name}', {value.reason}" for name, value in values if isinstance(value, Undefined))
        return next(map(Undefined, whys), None)

    no_loss, no_entropy = lacking("granularity_loss"), lacking("entropy_loss")
    costs = np.array([column.granularity_loss or 0.0 for column in columns.values()])
    values = [hierarchies[n].size if n in hierarchies else len(original.column(n).distinct) for n in names]
    weights = 1 - 1 / np.maximum(values, 1)
    lost = sum(column.entropy_bits or 0.0 for column in columns.values())
    held = sum(total_bits(cell_codes(original.column(name))) for name in names)
    return Quality(
        suppressed_share=1 - int(sizes.sum()) / rows,
        discernibility=discernibility,
        discernibility_loss=(discernibility - least) / (rows**2 - least)
        if least < rows**2
        else Undefined("the original is one class"),
        average_class_size=float(sizes.mean()) if len(sizes) else Undefined("every row is suppressed"),
        granularity_loss=no_loss
        if no_loss is not None
        else float(np.average(costs, weights=weights if weights.any() else None)),
        loss=no_loss if no_loss is not None else float(np.expm1(np.log1p(costs).mean())),
        entropy_loss=no_entropy if no_entropy is not None else lost / held if held else 0.0,
        fidelity=fidelity(release),
        given_up=column_changes(release).given_up,
        columns=columns,
        more=QUALITY.computed(release),
    )


def _class_sizes(cells: list[np.ndarray]) -> np.ndarray:
    shown = np.logical_or.reduce([codes > 0 for codes in cells])
    return np.bincount(group_rows([codes[shown] for codes in cells])[0])


def _discernibility(sizes: np.ndarray, rows: int) -> int:
    return int((sizes**2).sum()) + (rows - int(sizes.sum())) * rows


def _column_quality(release: Release, name: str, hierarchy: LabelCosts | None) -> ColumnQuality:
    column, source = release.column(name), release.original.column(name)
    partners, hidden = release.pairing.original_rows, hidden_labels(column)
    rows = release.table.rows + release.dropped_rows
    blanks = int(column.counts[hidden].sum()) + release.dropped_rows
    if is_replaced(release, name):
        return ColumnQuality(blanks / rows, _REPLACED, _REPLACED, _REPLACED, False)

    costs = _costs(column, source, partners)
    if hierarchy is not None:
        given = hierarchy.label_costs()
        listed = np.array([given.get(label, np.nan) for label in column.labels.tolist()])
        # A name that stands for a value and for a group costs what it was read as.
        listed[
            [place for place, members in column.members.items() if len(members) > 1 and listed[place] == 0]
        ] = np.nan
        costs = np.where(np.isnan(listed), costs, listed)
    # A cell that the original lacks too has lost nothing by staying empty.
    empty = column.counts[hidden & ~column.labels.str.startswith("*")].sum()
    innocent = min(empty, source.counts[source.blank].sum())
    total = (costs * column.counts)[~hidden].sum() + blanks - innocent
    granularity = _UNPAIRED if np.isnan(total) else float(total) / rows
    if partners is None:
        return ColumnQuality(blanks / rows, granularity, _UNPAIRED, _UNPAIRED, hierarchy is not None)

    true, shown = cell_codes(source), np.zeros(len(source.codes), np.int32)
    shown[partners] = cell_codes(column)
    lost, held = conditional_bits(true, shown), total_bits(true)
    return ColumnQuality(
        blanks / rows, granularity, lost / held if held else 0.0, lost, hierarchy is not None
    )


def _costs(column: Column, source: Column, partners: np.ndarray | None) -> np.ndarray:
    """Each label's cost, from the original's values under it. NaN where those cannot be told."""
    under = np.full(len(column.labels), np.nan)
    if partners is not None:
        # A name such as `Europe` covers the values that it was seen to stand for.
        example = group_rows([column.codes, source.state_rank[source.codes][partners]])[1]
        under = np.bincount(column.codes[example], minlength=len(under)).astype(np.float64)
    if column.ordered:
        start, stop = column.spans(source.distinct)
        under = np.where(column.missing, under, stop - start)
    if column.ordered == source.ordered:
        for place, members in column.members.items():
            under[place] = len(members)
    under[column.coded] = 1
    return np.clip((under - 1) / max(len(source.distinct) - 1, 1), 0, 1)
