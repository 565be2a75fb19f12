"""The three-valued database: one row a basket, one column an item, and each cell 1, 0 or unknown."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

ZERO, ONE, UNKNOWN = 0, 1, 2

# A name may itself end in "?" (the item `workclass=?`), so a name's last "?" and "\" are written escaped.
_NAME_END = re.compile(r"[\\?]+\Z")
_TOKEN = re.compile(r"(.*?)((?:\\[\\?])*)(\??)", re.DOTALL)


def token(name: str, value: int) -> str:
    """How a cell is written: the item's name, followed by `?` if it is unknown."""
    escaped = _NAME_END.sub(lambda end: "".join(f"\\{sign}" for sign in end.group()), name)
    return f"{escaped}?" if value == UNKNOWN else escaped


def read_token(text: str) -> tuple[str, int]:
    """The item and the value that `text` stands for: the inverse of `token`."""
    found = _TOKEN.fullmatch(text)
    assert found is not None
    name = found[1] + found[2][1::2]
    return (name, UNKNOWN if found[3] else ONE) if name else (text, ONE)


@dataclass(frozen=True, eq=False)
class Marks:
    """Cells turned into unknowns, in the order in which they were marked. Rows count from 0."""

    rows: np.ndarray
    items: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def first(self, count: int) -> "Marks":
        return Marks(self.rows[:count], self.items[:count])

    @staticmethod
    def joined(parts: Iterable["Marks"]) -> "Marks":
        parts = [Marks(np.empty(0, np.int64), np.empty(0, np.int64)), *parts]
        return Marks(np.concatenate([p.rows for p in parts]), np.concatenate([p.items for p in parts]))


@dataclass(frozen=True, eq=False)
class Baskets:
    items: tuple[str, ...]
    """In code-point order, so that the lower column number is the lower label."""
    cells: sparse.csc_array
    """Holds ONE and UNKNOWN."""

    def __len__(self) -> int:
        return int(self.cells.shape[0])

    @classmethod
    def from_lists(cls, baskets: Iterable[Iterable[str]]) -> "Baskets":
        """From each basket's items: `[["bread", "milk?"], ["tea"]]`, where `milk?` is unknown."""
        lists = [list(basket) for basket in baskets]
        codes, tokens = pd.factorize(np.fromiter(chain.from_iterable(lists), object))
        rows = np.repeat(np.arange(len(lists)), [len(basket) for basket in lists])
        return cls.from_cells(len(lists), rows, codes, [read_token(text) for text in tokens])

    @classmethod
    def from_cells(
        cls, count: int, rows: np.ndarray, codes: np.ndarray, meanings: Sequence[tuple[str, int]]
    ) -> "Baskets":
        """From each cell's row and its code, a place in `meanings`, which holds (item, value).

        Cells with an empty name or the value 0 are passed over. An item named twice in a basket counts
        once, and is known if either mention is.
        """
        items = sorted({name for name, value in meanings if name and value != ZERO})
        place = {name: column for column, name in enumerate(items)}
        columns = np.array([place.get(name, -1) for name, _ in meanings], np.int32)[codes]
        values = np.array([value if name else ZERO for name, value in meanings], np.int8)[codes]

        def flags(chosen: np.ndarray) -> sparse.csc_array:
            cells = (np.ones(chosen.sum(), bool), (rows[chosen].astype(np.int32), columns[chosen]))
            return sparse.csc_array(cells, shape=(count, len(items))).astype(np.int8)

        return cls(tuple(items), flags(values != ZERO) * np.int8(UNKNOWN) - flags(values == ONE))

    @cached_property
    def place(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.items)}

    @cached_property
    def unknown_cells(self) -> int:
        return int(np.count_nonzero(self.cells.data == UNKNOWN))

    @cached_property
    def digest(self) -> str:
        cells = self.cells.sorted_indices()
        parts = (np.asarray(part, "<i8").tobytes() for part in (cells.indptr, cells.indices, cells.data))
        return hashlib.sha256(b"".join([repr((len(self), self.items)).encode(), *parts])).hexdigest()

    def column(self, item: int) -> np.ndarray:
        """One item's cell in every row, as a new array."""
        start, stop = self.cells.indptr[item : item + 2]
        column = np.zeros(len(self), np.int8)
        column[self.cells.indices[start:stop]] = self.cells.data[start:stop]
        return column

    def sizes(self) -> np.ndarray:
        """Each row's number of 1s."""
        rows = self.cells.indices[self.cells.data == ONE] if self.unknown_cells else self.cells.indices
        return np.bincount(rows, minlength=len(self))

    def take(self, rows: np.ndarray) -> "Baskets":
        return Baskets(self.items, self.cells[rows, :])

    def marked(self, marks: Marks) -> "Baskets":
        """A copy with these cells unknown. `marked(marks.first(n))` is the state after n marks."""
        where = (marks.rows.astype(np.int32), marks.items.astype(np.int32))
        unknown = sparse.csc_array((np.full(len(marks), UNKNOWN, np.int8), where), shape=self.cells.shape)
        return Baskets(self.items, self.cells.maximum(unknown))

    def filled(self, value: int) -> "Baskets":
        """A copy with every unknown cell set to `value`."""
        cells = self.cells.copy()
        cells.data[cells.data == UNKNOWN] = value
        cells.eliminate_zeros()
        return Baskets(self.items, cells)

    def to_lists(self) -> list[list[str]]:
        """Each basket's tokens, by item name: an unknown's place must not tell what it was."""
        by_row = self.cells.tocsr()
        by_row.sort_indices()
        tokens = np.array([token(name, value) for name in self.items for value in (ONE, UNKNOWN)], object)
        flat = tokens[2 * by_row.indices + (by_row.data == UNKNOWN)].tolist()
        bounds = by_row.indptr.tolist()
        return [flat[bounds[row] : bounds[row + 1]] for row in range(len(self))]
