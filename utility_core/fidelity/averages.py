"""Weighted means and shares, overall and by group, with linearised variances."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from utility_core.fidelity.levels import levels_of
from utility_core.fidelity.sample import Estimate, Sample, coarse_variance, unreadable
from utility_core.fidelity.spread import Spread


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


def _averages(sample: Sample, quantity: _Quantity, by: str | None) -> Iterator[Estimate]:
    """The overall figure; then each group's, and each later group's difference from the first."""
    spread, name = quantity.spread, quantity.spread.own.name
    values = quantity.value[spread.codes]
    complete = np.flatnonzero(~np.isnan(values) & (sample.weights > 0))
    clusters = sample.count_clusters(complete)

    def contrast(blank: Estimate, groups: list[np.ndarray], reason: str | None) -> Estimate:
        """The first group's average, less the second's if there is one."""
        least = min(map(sample.count_clusters, groups))
        if reason := reason or ("fewer than two people are left for it" if least < 2 else None):
            return replace(blank, reason=reason)
        value, leverages, influences = 0.0, [], []
        for sign, rows in zip((1, -1), groups, strict=False):
            share = sample.weights[rows] / sample.weights[rows].sum()
            # Measured from one of the values, a constant column has exactly that mean.
            mean = values[rows[0]] + share @ (values[rows] - values[rows[0]])
            value += sign * mean
            leverages.append(sign * share)
            influences.append(sign * share * (values[rows] - mean))
        rows, is_share = np.concatenate(groups), quantity.kind == "share"
        return replace(
            blank,
            value=float(value),
            **sample.variances(rows, np.concatenate(influences), clusters, len(complete)),  # type: ignore[arg-type]
            coarse_variance=coarse_variance(spread, rows, np.concatenate(leverages), quantity.within),
            freedom=least - 1,
            people=min(map(sample.count_people, groups)),
            holders=min(sample.count_people(own[values[own] > 0]) for own in groups) if is_share else None,
        )

    overall = Estimate(name=quantity.name, kind=quantity.kind, columns=(name,))
    yield contrast(overall, [complete], quantity.reason)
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
    grouped = replace(overall, columns=(name, by), note=note)
    for title, rows, reason in zip(levels.names, members, reasons, strict=True):
        yield contrast(replace(grouped, name=f"{quantity.name}, where {by} is {title}"), [rows], reason)
    grouped = replace(grouped, kind="mean_difference" if quantity.kind == "mean" else "share_difference")
    for title, rows, reason in zip(levels.names[1:], members[1:], reasons[1:], strict=True):
        blank = replace(grouped, name=f"{quantity.name}, {by} {title} minus {levels.names[0]}")
        yield contrast(blank, [rows, members[0]], reason or reasons[0])
