"""Find each column's values within the budget: first its common cells, then the ranges of the others."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from utility_core.anonymization.synthesis.base import MOST_CODES
from utility_core.anonymization.synthesis.budget import Budget, Noisy
from utility_core.anonymization.synthesis.cells import Cells, Form
from utility_core.anonymization.synthesis.domains import MOST_LABEL_STATES, Domain, Ranges
from utility_core.anonymization.synthesis.forms import Written, find_form, needs_vote
from utility_core.progress import Progress
from utility_core.tables.columns.date_style import declared_date_style
from utility_core.tables.columns.headers import CODES, header_meaning
from utility_core.tables.columns.values import MISSING, NumberStyle, matches, plain_numbers
from utility_core.tables.table import Table

_COMMON_SHARES, _RANGE_SHARES = (0.03, 0.22), (0.08, 0.2)
"""The least and the most of what is left that each of the two passes may spend."""
_RAREST = 1 / 120, 1 / 80
"""Within those shares, each pass spends enough to find what this share of the rows have."""
_THRESHOLD = 5.5
"""About how many deviations of noise a key must clear."""
_ZOOMS = 3
_FEW_STEPS = 128
_DAYS_IN_SPAN = 8192
_MOST_KEYS = 20_000
_FLAGS = np.array(["'", "!"], object)
"""One starts each key, so that a missing code is found as such."""


def find_domains(
    budget: Budget, table: Table, columns: Mapping[str, Cells], rows: float, bands: int, progress: Progress
) -> dict[str, Domain]:
    """`rows` is the noisy row count, and `bands` the number that a column of numbers will be cut into."""

    def finder(queries: int, thresholds: int, shares: tuple[float, float], rarest: float) -> Finder:
        wanted = (budget.sigma(1) * _THRESHOLD / (rows * rarest)) ** 2
        least, most = (share * budget.left / max(queries, 2) for share in shares)
        return Finder(budget, table, rows, min(max(wanted, least), most), 0.5 / max(thresholds, 1), bands)

    columns = {name: _coded_by_name(cells) for name, cells in columns.items()}
    sought = [
        name for name, cells in columns.items() if not cells.declared.categories and not _few_steps(cells)
    ]
    first = finder(len(sought), len(sought), _COMMON_SHARES, _RAREST[0])
    common: dict[str, pd.Series] = {}
    for name in sought:
        progress(len(common) / len(sought) / 2, f"Finding the common values of '{name}'")
        common[name] = first.common_cells(columns[name])
    complete = {name for name, found in common.items() if first.covers(found)}
    domains = {
        name: _labels(columns[name], common[name])
        for name in sought
        if name in complete and len(common[name]) <= MOST_CODES and not _bounded(columns[name])
    }
    waiting = [name for name in columns if name not in domains]
    queries = sum(_queries(columns[name]) for name in waiting)
    second = finder(queries, len(set(waiting) & set(sought)), _RANGE_SHARES, _RAREST[1])
    for place, name in enumerate(waiting):
        progress((1 + place / len(waiting)) / 2, f"Finding the other values of '{name}'")
        found = common.get(name, pd.Series(index=pd.Index([], dtype="str"), dtype=float))
        cells = columns[name]
        domains[name] = (
            second.listed(cells) if cells.declared.categories else second.rest(cells, found, name in complete)
        )
    return {name: domains[name] for name in columns}


def _coded_by_name(cells: Cells) -> Cells:
    if cells.declared.kind or header_meaning(cells.name) not in CODES:
        return cells
    return replace(cells, declared=replace(cells.declared, kind="categorical"))


def _bounded(cells: Cells) -> bool:
    declared = cells.declared
    return None not in (declared.minimum, declared.maximum) and declared.kind != "categorical"


def _few_steps(cells: Cells) -> bool:
    """Whether the declaration leaves so few whole numbers that all can be counted."""
    low, high = cells.declared.minimum or 0, cells.declared.maximum or 0
    return _bounded(cells) and not needs_vote(cells) and high - low < _FEW_STEPS


def _queries(cells: Cells) -> int:
    """The most that the second pass takes."""
    if listed := cells.declared.categories:
        return int(len(listed) >= MOST_LABEL_STATES)
    return _ZOOMS if _few_steps(cells) else 1 + _ZOOMS + needs_vote(cells)


def _keys(cells: Cells) -> np.ndarray:
    return _FLAGS[cells.missing.astype(int)] + cells.texts.to_numpy(object)


def _labels(cells: Cells, found: pd.Series, marks: bool = False, **ranges: Any) -> Domain:
    """With `marks`, every label without a digit is a missing code."""
    texts = pd.Index([key[1:] for key in found.index], dtype="str")
    missing = found.index.str.startswith(_FLAGS[1]) | (marks & ~matches(texts, r"(?s).*\d.*|\**"))
    declared = replace(
        cells.declared, missing=tuple(dict.fromkeys((*cells.declared.missing, *texts[missing])))
    )
    return Domain.of(declared, found.groupby(texts).sum(), **ranges)


@dataclass(frozen=True, eq=False)
class Finder:
    budget: Budget
    table: Table
    """Only for how it was read."""
    rows: float
    rho: float
    delta_share: float
    """What each query may spend."""
    bands: int

    @property
    def sigma(self) -> float:
        return self.budget.sigma(self.rho)

    def common_cells(self, cells: Cells) -> pd.Series:
        """From each key to its noisy count."""
        found = self._common(_keys(cells), cells.counts)
        return found.set_axis(pd.Index(found.index, dtype="str"))

    def covers(self, found: pd.Series) -> bool:
        """Whether nearly all rows have one of these cells."""
        slack = 0.01 * self.rows + 3 * self.sigma * math.sqrt(min(len(found), MOST_CODES) + 1)
        return self.rows - found.sum() < min(slack, self.rows / 4)

    def listed(self, cells: Cells) -> Domain:
        """Declared categories. If they are declared to be numbers or dates, others count as the nearest."""
        declared = cells.declared
        labels = pd.Series(1.0, pd.Index(declared.categories, dtype="str"))
        numbers = plain_numbers(labels.index, NumberStyle())
        plain = (
            declared.kind is None and np.isfinite(numbers).all() and not matches(labels.index, r"0\d+").any()
        )
        if plain or declared.kind in ("numeric", "date"):
            dates = declared_date_style(cells.name, declared.date_format, self.table.options.date_order)
            form = Form(dates if declared.kind == "date" else NumberStyle(declared.decimal or "."))
            values = np.unique(form.values(labels.index) if form.kind == "date" else numbers)
            return Domain.of(declared, labels[:0], form, Ranges(values, values, np.ones(len(values))))
        if len(labels) >= MOST_LABEL_STATES:
            place = labels.index.get_indexer(cells.texts)
            labels[:] = self._counts(
                np.bincount(place[place >= 0], cells.counts[place >= 0], len(labels))
            ).counts
        return Domain.of(declared, labels)

    def rest(self, cells: Cells, found: pd.Series, complete: bool) -> Domain:
        """The domain, given the common cells."""
        keys = _keys(cells)
        known = pd.Index(keys, dtype="str").isin(found.index)
        if written := find_form(self.table, cells, known, self.rows, self._counts):
            return self._numbers(cells, found, known, written, complete)
        # The queries that numbers would have taken go into one, which finds rarer labels.
        rarer = self._common(keys[~known], cells.counts[~known], 1 + _ZOOMS)
        return _labels(cells, pd.concat([found, rarer.set_axis(pd.Index(rarer.index, dtype="str"))]))

    def _numbers(
        self, cells: Cells, found: pd.Series, known: np.ndarray, written: Written, complete: bool
    ) -> Domain:
        (form, scale), declared = written, cells.declared

        def steps_of(texts: pd.Index) -> np.ndarray:
            return np.clip(np.round(form.values(texts) * scale), first, last)

        low, high = (
            limit if end is None else end
            for end, limit in zip((declared.minimum, declared.maximum), form.limits, strict=True)
        )
        last = np.floor(round(high * scale, 6))
        first = min(np.ceil(round(low * scale, 6)), last)
        texts = pd.Index([key[1:] for key in found.index], dtype="str")
        points = steps_of(texts)
        # A common `90+` stays as it is written.
        plain = ~np.isnan(plain_numbers(texts, form.style) if isinstance(form.style, NumberStyle) else points)
        is_point = found.index.str.startswith(_FLAGS[0]) & (plain | (_bounded(cells) & ~np.isnan(points)))
        ranges = Ranges(scale=scale)
        if not complete:
            steps = steps_of(cells.texts)
            others = ~known & ~cells.missing & ~np.isnan(steps)
            bounds = (first, last) if _bounded(cells) else None
            left = max(self.rows - found.sum(), 1)
            low, high, mass = self._ranges(steps[others], cells.counts[others], written, bounds, left).T
            inside = (high >= first) & (low <= last)
            ranges = Ranges(
                np.maximum(low, first)[inside], np.minimum(high, last)[inside], mass[inside], scale
            )
        ranges = ranges.with_points(found[is_point].groupby(points[is_point]).sum())
        # Spread over a range, a row would sometimes get the number of a missing code.
        codes = form.values(pd.Index([*declared.missing, *texts[~is_point & plain]], dtype="str")) * scale
        ranges = ranges.without(codes[codes == np.round(codes)])
        labels = found[~is_point]
        recorded = np.r_[ranges.mass, labels[~matches(texts[~is_point], MISSING)]]
        # Plus a deviation, so that noise alone seldom raises a warning.
        covered = (
            math.inf
            if complete or _bounded(cells)
            else recorded.sum() + self.sigma * math.sqrt(len(recorded))
        )
        return _labels(cells, labels, marks=True, form=form, ranges=ranges, covered=covered)

    def _counts(self, counts: np.ndarray) -> Noisy:
        return self.budget.counts(counts, self.rho)

    def _common(self, keys: Any, counts: np.ndarray, queries: int = 1) -> pd.Series:
        totals = pd.Series(counts).groupby(keys, sort=False).sum()
        return self.budget.common(totals, queries * self.rho, self.delta_share, int(self.rows / _MOST_KEYS))

    def _ranges(
        self,
        steps: np.ndarray,
        counts: np.ndarray,
        written: Written,
        bounds: tuple[float, float] | None,
        rows: float,
    ) -> np.ndarray:
        """Shape (n_ranges, 3): both ends, and the mass. `rows` estimates the sum of `counts`."""
        span = _DAYS_IN_SPAN * written.scale if written.form.kind == "date" else None
        if bounds is None:
            ranges = self._magnitudes(steps, counts, span)
        else:
            ranges, (first, last) = np.array([[*bounds, rows]]), bounds
            if last - first < _FEW_STEPS and rows > 3 * self.sigma * math.sqrt(last - first):
                starts = np.arange(first, last + 1, max(1, (last - first) * self.sigma * 2 // rows))
                return self._split(ranges, [starts], steps, counts, _ZOOMS)
            powers = 2.0 ** np.arange(340)
            starts = np.r_[1 - 2 * powers[::-1], 0, powers]
            # Below a thousandth of the bounds' width, more powers would only add noise.
            starts = starts[(starts > first) & (starts <= last) & (np.abs(starts) > (last - first) / 2048)]
            if not span and len(starts) > 2 and last - first >= _FEW_STEPS:
                ranges = self._split(ranges, [np.r_[first, starts]], steps, counts)
        coarse = np.ones(len(ranges), bool)
        for _ in range(_ZOOMS):
            if coarse.any():
                parts = [self._equal_parts(*whole) for whole in ranges[coarse]]
                ranges = np.r_[ranges[~coarse], self._split(ranges[coarse], parts, steps, counts)]
                ranges = ranges[np.argsort(ranges[:, 0])]
            coarse = (ranges[:, 0] < ranges[:, 1]) & (ranges[:, 2] > self.rows / (self.bands))
        return ranges

    def _magnitudes(self, steps: np.ndarray, counts: np.ndarray, span: float | None) -> np.ndarray:
        """The common powers of two, or spans of time.

        Their neighbours join them with no mass: once named, a range needs fewer people to show.
        """
        found = self._common(
            (np.floor(steps / span) if span else np.sign(steps) * np.frexp(steps)[1]) + 0.0, counts
        )
        keys = found.index.to_numpy(float)
        near = np.unique([keys - 1, keys, keys + 1])
        near = near if span or (keys < 0).any() else near[near >= 0]
        if span:
            ends = np.array([near * span, (near + 1) * span - 1])
        else:
            ends = np.sign(near) * [2 ** (np.abs(near) - 1), 2 ** np.abs(near) - 1]
        return np.column_stack([ends.min(axis=0), ends.max(axis=0), found.reindex(near, fill_value=0.0)])

    def _equal_parts(self, low: float, high: float, mass: float) -> np.ndarray:
        count = np.clip(mass // (6.0 * max(self.sigma, 4)), 4 if mass > 0.6 * self.rows else 2, 64)
        width = np.ceil((high - low + 1) / count)
        return np.unique(low + width * np.arange(math.ceil((high - low + 1) / width)))

    def _split(
        self,
        ranges: np.ndarray,
        starts: list[np.ndarray],
        steps: np.ndarray,
        counts: np.ndarray,
        queries: int = 1,
    ) -> np.ndarray:
        """Cut each range into parts with those `starts`, and keep the parts that stand out of the noise."""
        parts = [
            np.column_stack([own, np.append(own[1:] - 1, high)])
            for own, high in zip(starts, ranges[:, 1], strict=True)
        ]
        low, high = np.concatenate(parts).T
        part = np.searchsorted(low, steps, "right") - 1
        inside = (part >= 0) & (steps <= high[part])
        noisy, sigma = self.budget.counts(
            np.bincount(part[inside], counts[inside], len(low)), queries * self.rho
        )
        kept = []
        masses = np.split(noisy, np.cumsum([len(part) for part in parts])[:-1])
        for whole, own, mass in zip(ranges, parts, masses, strict=True):
            # A faint part counts if a run of such parts ties it to a strong one.
            faint = mass > 1.5 * sigma
            run = np.cumsum(~faint)
            clear = faint & np.isin(run, run[mass > 3.5 * sigma])
            # So does a run of the others, if it stands out as a whole.
            run = np.cumsum(clear)
            together = np.bincount(run, mass * ~clear) > 3 * sigma * np.sqrt(np.bincount(run, ~clear))
            clear |= together[run] & (mass > 0)
            enough = (
                mass[clear].sum() > min(whole[2], max(mass.sum(), 0) + 3 * sigma * math.sqrt(len(mass))) / 2
            )
            kept.append(np.column_stack([own, mass])[clear] if enough else [whole])
        found = np.concatenate(kept)
        return found[found[:, 2] > 0]
