"""Data swapping: pairs of rows exchange their cells."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from utility_core.anonymization.parameters import Parameter
from utility_core.errors import InputError, quoted
from utility_core.recipes.draft import Draft
from utility_core.recipes.step import Change, Step, changed_rows, leading, linked_sentence, moved_rows
from utility_core.tables.columns.cells import cell_codes, unrecorded_labels
from utility_core.tables.table import group_rows

_SHARE = Parameter(
    "Share swapped",
    "The share of the rows with a value that take part in a swap.",
    "share",
    high=1,
    above_low=True,
    step=0.01,
)
_WITHIN = Parameter("Within", "Only rows that agree in these columns are swapped with each other.", "columns")


@dataclass(frozen=True, kw_only=True)
class Swap(Step):
    key = "swap"
    title = "Swap"
    about = "Exchanges the columns' cells, all together, between random pairs of rows."
    perturbs = True
    draws = True

    share: float = _SHARE.default(0.1)
    within: tuple[str, ...] = _WITHIN.default(())

    def apply(self, draft: Draft) -> Iterator[Change]:
        columns, within = list(map(draft.column, self.columns)), list(map(draft.resolve, self.within))
        if both := [name for name in within if name in self.columns]:
            raise InputError(f"{quoted(both)} cannot be swapped within itself. Take it out of 'within'.")
        absent = [(column.missing | unrecorded_labels(column))[column.codes] for column in columns]
        leaders = draft.leaders(*self.columns)
        rows = np.flatnonzero(~np.logical_or.reduce(absent) & leading(leaders))
        strata = [cell_codes(draft.column(name))[rows] for name in within] or [np.zeros(len(rows), np.int8)]
        first, second = _pairs(group_rows(strata)[0], self.share, draft.random(self, *self.columns))
        source = np.arange(draft.table.rows)
        source[rows[first]], source[rows[second]] = rows[second], rows[first]
        alike = f" with the same {quoted(within)}" if within else ""
        warnings = []
        if 2 * len(first) < 0.8 * self.share * len(rows) - 2:
            warnings.append(
                f"Only {2 * len(first):,} rows found a partner{alike} to swap {quoted(self.columns)} with, "
                f"of the {self.share * len(rows):,.0f} that were asked for. Swap within fewer columns."
            )
        for column in columns:
            others = [name for name in self.columns if name != column.name]
            changed = int((column.codes[source] != column.codes).sum())
            together = f", together with {quoted(others)}," if others else ""
            sentence = (
                f"'{column.name}' was swapped{together} between random pairs of rows{alike}, in "
                f"{2 * len(first) / max(len(rows), 1):.1%} of the rows.{linked_sentence(leaders)}"
            )
            cells, outcome = moved_rows(column, source[leaders]), changed_rows(changed, len(rows))
            yield Change(column.name, cells, sentence, outcome=outcome, warnings=tuple(warnings))


def _pairs(stratum: np.ndarray, share: float, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Disjoint pairs within strata. Systematic sampling rounds their numbers, so small strata get some."""
    order = random.permutation(len(stratum))
    order = order[np.argsort(stratum[order], kind="stable")]
    sizes = np.bincount(stratum)
    wanted = np.cumsum(np.minimum(share * sizes / 2, sizes // 2))
    pairs = np.diff(np.floor(wanted + random.random()), prepend=0)
    place = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    first = np.flatnonzero((place % 2 == 0) & (place < 2 * np.minimum(pairs, sizes // 2)[stratum[order]]))
    return order[first], order[first + 1]
