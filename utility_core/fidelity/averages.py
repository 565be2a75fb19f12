"""Weighted means and shares, overall and by group, with linearised variances."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from utility_core.fidelity.levels import levels_of
from utility_core.fidelity.sample import (
    Bound,
    Estimate,
    EstimateKind,
    Measurement,
    Sample,
    coarse_variance,
    unreadable,
)
from utility_core.fidelity.spread import Spread
from utility_core.serialise import Undefined


@dataclass(frozen=True, eq=False)
class _Quantity:
    """What is averaged: a number, or the indicator of one level. The arrays are by label."""

    name: str
    kind: Literal["mean", "share"]
    spread: Spread
    value: np.ndarray
    within: np.ndarray
    reason: str | None


def means(sample: Sample, name: str, by: str | None) -> Iterator[Estimate]:
    spread = sample.spread(name)
    quantity = _Quantity(f"Mean of {name}", "mean", spread, *spread.moments(), unreadable(spread))
    return _averages(sample, quantity, by)


def shares(sample: Sample, name: str, by: str | None) -> Iterator[Estimate]:
    spread, levels = sample.spread(name), levels_of(sample.original.column(name))
    parts = levels.parts(spread).tocsc()
    for place, level in enumerate(levels.names):
        part = parts[:, [place]].toarray()[:, 0].clip(0, 1)
        reason = unreadable(spread)
        if not reason and 0 < part.max() <= 0.5 + 1e-9:
            reason = f"'{name}' no longer tells this value from others"
        value = np.where(spread.blank | spread.foreign, np.nan, part)
        quantity = _Quantity(f"Share of {name}: {level}", "share", spread, value, part * (1 - part), reason)
        yield from _averages(sample, quantity, by)


def _bound(spread: Spread, rows: np.ndarray) -> Bound | None:
    """Which bound a mean of these rows is, if all their ranges are open on one side."""
    if not spread.open.any():
        return None
    labels = np.unique(spread.codes[rows])
    below, above = spread.open[:, labels[spread.wide[labels] | spread.open[:, labels].any(axis=0)]]
    return None if not len(above) else "lower" if above.all() else "upper" if below.all() else None


def _averages(sample: Sample, quantity: _Quantity, by: str | None) -> Iterator[Estimate]:
    """The overall figure; then each group's, and each later group's difference from the first."""
    spread, name = quantity.spread, quantity.spread.original.name
    values = quantity.value[spread.codes]
    complete = np.flatnonzero(~np.isnan(values) & (sample.weights > 0))
    clusters = sample.count_clusters(complete)

    def contrast(groups: list[np.ndarray], reason: str | None) -> Measurement | Undefined:
        """The first group's average, less the second's if there is one."""
        least = min(map(sample.count_clusters, groups))
        if reason := reason or (sample.too_few if least < 2 else None):
            return Undefined(reason)
        value, leverages, influences = 0.0, [], []
        for sign, rows in zip((1, -1), groups, strict=False):
            share = sample.weights[rows] / sample.weights[rows].sum()
            # Measured from one of the values, a constant column has exactly that mean.
            mean = values[rows[0]] + share @ (values[rows] - values[rows[0]])
            value += sign * mean
            leverages.append(sign * share)
            influences.append(sign * share * (values[rows] - mean))
        rows, is_share = np.concatenate(groups), quantity.kind == "share"
        return Measurement(
            float(value),
            *sample.variances(rows, np.concatenate(influences), clusters, len(complete)),
            coarse_variance=coarse_variance(spread, rows, np.concatenate(leverages), quantity.within),
            freedom=min(map(sample.freedom, groups)),
            people=min(map(sample.count_people, groups)),
            holders=min(sample.count_people(part[values[part] > 0]) for part in groups) if is_share else None,
            bound=None if is_share or len(groups) > 1 else _bound(spread, rows),
        )

    yield Estimate(quantity.name, quantity.kind, (name,), contrast([complete], quantity.reason))
    if by is None or by == name:
        return
    grouping, levels = sample.spread(by), levels_of(sample.original.column(by))
    level = levels.of_labels(grouping)
    group = level[grouping.codes[complete]]
    members = [complete[group == place] for place in range(len(levels.names))]
    pooled = f"'{by}' no longer tells this group from others"
    hidden = levels.parts(grouping)[np.flatnonzero(level < 0)].sum(axis=0) > 0
    reasons = [
        quantity.reason or unreadable(grouping) or (pooled if hidden[place] and place not in level else None)
        for place in range(len(levels.names))
    ]
    vague = (group < 0) & ~grouping.blank[grouping.codes[complete]]
    note = f"The release's groups leave out the rows whose '{by}' could be in several." if vague.any() else ""
    for title, rows, reason in zip(levels.names, members, reasons, strict=True):
        found = contrast([rows], reason)
        yield Estimate(f"{quantity.name}, where {by} is {title}", quantity.kind, (name, by), found, note)
    kind: EstimateKind = "mean_difference" if quantity.kind == "mean" else "share_difference"
    for title, rows, reason in zip(levels.names[1:], members[1:], reasons[1:], strict=True):
        found = contrast([rows, members[0]], reason or reasons[0])
        yield Estimate(
            f"{quantity.name}, {by} {title} minus {levels.names[0]}", kind, (name, by), found, note
        )
