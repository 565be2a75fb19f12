"""What values a column takes, found within the budget or declared public, and cut into a few states."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from utility_core.anonymization.synthesis.base import MOST_CODES
from utility_core.anonymization.synthesis.budget import Noisy
from utility_core.anonymization.synthesis.cells import Cells, Form
from utility_core.tables.columns.codes import is_among
from utility_core.tables.columns.labels import SUPPRESSED
from utility_core.tables.columns.values import matches
from utility_core.tables.reading import Kind, Variable

MOST_LABEL_STATES = 300
"""The rarest labels beyond these share a state."""
RARE = " (rare)"
"""Stands for the labels that were not found, and is written as `*`. No cell starts with a space."""
_CLEAR_BLANKS, _CLEAR_CODES = 4, 2
"""The deviations of noise by which blanks, and missing codes, must stand out to be kept."""


@dataclass(frozen=True, eq=False)
class Ranges:
    """Sorted ranges of numbers. Both ends belong to a range, and count steps of 1 / `scale`."""

    low: np.ndarray = field(default_factory=lambda: np.zeros(0))
    high: np.ndarray = field(default_factory=lambda: np.zeros(0))
    mass: np.ndarray = field(default_factory=lambda: np.zeros(0))
    scale: float = 1.0

    def cut(self, starts: np.ndarray) -> "Ranges":
        """With a new range from each of `starts` that lies inside one. Mass goes by width."""
        inside = starts[np.searchsorted(self.low, starts) > np.searchsorted(self.high, starts)]
        low, high = np.union1d(self.low, inside), np.union1d(self.high, inside - 1)
        if len(low) != len(high):  # numbers so large that a step is lost in them
            return self
        whole = np.searchsorted(self.low, low, "right") - 1
        density = self.mass / (self.high - self.low + 1)
        return Ranges(low, high, density[whole] * (high - low + 1), self.scale)

    def without(self, steps: np.ndarray) -> "Ranges":
        """The mass of these single values moves to the rest of their range."""
        parts = self.cut(np.union1d(steps, steps + 1))
        free = ~np.isin(parts.low, steps)
        low, high, mass = parts.low[free], parts.high[free], parts.mass[free]
        whole = np.searchsorted(self.low, low, "right") - 1
        return Ranges(low, high, mass * self.mass[whole] / np.bincount(whole, mass)[whole], self.scale)

    def with_points(self, points: pd.Series) -> "Ranges":
        """`points` leads from single values to their mass."""
        rest = self.without(steps := points.index.to_numpy(float))
        low, high, mass = np.r_[rest.low, steps], np.r_[rest.high, steps], np.r_[rest.mass, points]
        order = np.argsort(low)
        return Ranges(low[order], high[order], mass[order], self.scale)

    def bands(self, most: int, starts: np.ndarray) -> np.ndarray:
        """Each range's band. They have about equal mass, a spike takes one, and one begins at each start."""
        if len(self.mass) <= (max(most, MOST_CODES) if (self.low == self.high).all() else most):
            return np.arange(len(self.mass))
        weight = self.mass
        for _ in range(10):
            weight = np.minimum(self.mass, weight.sum() / most)
        even = (np.cumsum(weight) - weight / 2) * most // weight.sum()
        return np.unique(even + np.searchsorted(starts, self.low, "right"), return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Domain:
    """A column's atoms are its ranges and then its labels. Each has a `mass`, and belongs to a `state`."""

    declared: Variable
    """With the missing codes that were found, too."""
    form: Form | None
    ranges: Ranges
    labels: tuple[str, ...]
    """The last stands for all other cells, and is "" or `RARE`."""
    mass: np.ndarray
    state: np.ndarray
    covered: float = math.inf
    """A high estimate of how many rows lie in the ranges, or have one of the labels."""

    @classmethod
    def of(
        cls,
        declared: Variable,
        labels: pd.Series,
        form: Form | None = None,
        ranges: Ranges | None = None,
        covered: float = math.inf,
    ) -> "Domain":
        """`labels` gives each one's mass. Each range is a state, until they are `banded`."""
        ranges = ranges or Ranges()
        listed = [code for code in declared.missing if code not in labels.index]
        labels = pd.concat(
            [labels.drop(["", SUPPRESSED] if form else "", errors="ignore"), pd.Series(1.0, listed)]
        )
        rank = (-labels.where(~labels.index.isin(declared.missing), np.inf)).rank(method="first").to_numpy()
        own = np.unique(np.minimum(rank, MOST_LABEL_STATES), return_inverse=True)[1]
        state = np.r_[np.arange(len(ranges.low)), len(ranges.low) + np.r_[own, own.max(initial=-1) + 1]]
        mass = np.r_[ranges.mass, np.maximum(labels.to_numpy(float), 1e-3), 1]
        return cls(declared, form, ranges, (*labels.index, ""), mass, state.astype(np.int64), covered)

    @property
    def kind(self) -> Kind:
        return self.form.kind if self.form else self.declared.kind or "categorical"

    @property
    def written_as(self) -> Kind:
        """As `kind`, but a few values that all look like numbers are numbers."""
        texts = pd.Index(
            [label for label in self.labels if label not in ("", RARE, *self.declared.missing)], dtype="str"
        )
        plain = len(texts) and matches(texts, r"-?(0|[1-9]\d*)(\.\d+)?").all()
        return "numeric" if plain and not self.form and not self.declared.kind else self.kind

    @property
    def size(self) -> int:
        return int(self.state.max()) + 1

    def banded(self, most: int, edges: Sequence[tuple[float, bool]] = ()) -> "Domain":
        """Neighbouring ranges share a state. A band ends below each of `edges`, or at it if that is true."""
        scale, count = self.ranges.scale, len(self.ranges.low)
        steps = [(round(edge * scale, 6), at) for edge, at in edges]
        starts = np.unique([float(math.floor(step) + 1 if at else math.ceil(step)) for step, at in steps])
        ranges = self.ranges.cut(starts)
        bands = ranges.bands(most, starts)
        state = np.r_[bands, self.state[count:] - count + bands.max(initial=-1) + 1]
        return replace(self, ranges=ranges, mass=np.r_[ranges.mass, self.mass[count:]], state=state)

    def starred(self) -> "Domain":
        """With `RARE` for the labels that were not found, where a blank would claim that there is none."""
        if len(self.ranges.low):
            return self
        labels, state = (*self.labels, RARE), np.append(self.state, self.size)
        return replace(self, labels=labels, mass=np.append(self.mass, 1), state=state)

    def without_faint(self, margin: Noisy) -> tuple["Domain", np.ndarray]:
        """Blanks and missing codes that do not stand out of the noise count as the commonest state.

        The array marks the states that are kept.
        """
        needed = np.full(self.size, -np.inf)
        for label, state in zip(self.labels, self.state[len(self.ranges.low) :], strict=True):
            if label in ("", RARE, *self.declared.missing):
                needed[state] = _CLEAR_CODES if label in self.declared.missing else _CLEAR_BLANKS
        kept = margin.counts > needed * margin.sigma
        kept[-1] |= not kept.any()
        counts = margin.counts[kept]
        state = np.where(kept, np.cumsum(kept) - 1, counts.argmax())[self.state]
        return replace(self, mass=self.mass * kept[self.state], state=state), kept

    def states(self, cells: Cells) -> np.ndarray:
        """Each row's state. A number outside every range counts as the nearest."""
        ranges, label = self.ranges, pd.Index(self.labels, dtype="str").get_indexer(cells.texts)
        atom = len(ranges.low) + label % len(self.labels)
        if self.form and len(ranges.low):
            values = np.where(cells.missing | (label >= 0), np.nan, self.form.values(cells.texts))
            nearest = np.searchsorted(ranges.high[:-1] / 2 + ranges.low[1:] / 2, values * ranges.scale)
            atom = np.where(np.isnan(values), atom, nearest)
        return self.state[atom].astype(np.int16)[cells.codes]

    def draw(self, states: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A cell for each of these states."""
        atoms = np.flatnonzero(self.mass)[np.argsort(self.state[self.mass > 0], kind="stable")]
        shares = self.mass[atoms] / np.bincount(self.state, self.mass)[self.state[atoms]]
        place = np.searchsorted(np.cumsum(shares), states + 1e-9 + (1 - 2e-9) * random.random(len(states)))
        atom, ranges = atoms[np.minimum(place, len(atoms) - 1)], self.ranges
        texts = np.array([*[""] * len(ranges.low), *self.labels], object)[atom]
        if (ranged := atom < len(ranges.low)).any():
            low, high = ranges.low[atom[ranged]], ranges.high[atom[ranged]]
            texts[ranged] = self.texts(
                (low + np.floor(random.random(len(low)) * (high - low + 1))) / ranges.scale
            )
        return texts

    def texts(self, values: np.ndarray) -> np.ndarray:
        """Numbers as cells, within what is declared. One that equals a missing code would be read as one."""
        assert self.form
        values = np.round(values) if self.declared.schema_type == "integer" else values
        codes, distinct = pd.factorize(np.clip(values, self.declared.minimum, self.declared.maximum))
        texts = pd.Index([*map(self.form.text, distinct.tolist()), ""], dtype="str")
        return np.where(is_among(texts, self.declared.missing), "", texts.to_numpy(object))[codes]

    def state_texts(self) -> list[str]:
        """What each state stands for: a label, a range, or `*` for several labels."""
        texts, ranges = [], self.ranges
        for state in range(self.size):
            atoms = np.flatnonzero((self.state == state) & (self.mass > 0))
            if self.form and atoms[0] < len(ranges.low):
                low, high = map(
                    self.form.text,
                    (ranges.low[atoms[0]] / ranges.scale, ranges.high[atoms[-1]] / ranges.scale),
                )
                texts.append(low if low == high else f"[{low}, {high}]" if self.form.style else SUPPRESSED)
            else:
                texts.append(self.labels[atoms[0] - len(ranges.low)] if len(atoms) == 1 else SUPPRESSED)
        return texts

    def to_json(self) -> dict[str, Any]:
        if not self.form:
            return {"categories": sum(label not in ("", RARE) for label in self.labels)}
        ends = np.append(self.ranges.low[:1], self.ranges.high[-1:]) / self.ranges.scale
        return {"bounds": [*map(self.form.text, ends.tolist())] or None}
