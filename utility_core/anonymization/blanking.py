"""Choose the cells to blank so that every row shares its cells, blanks included, with k people.

Sets of columns are tried from the cheapest up. Under each, the rows still in need are grouped by their other
columns, and the groups that reach k are settled.
"""

from collections.abc import Sequence
from itertools import combinations, islice

import numpy as np
import pandas as pd

from utility_core.progress import Progress
from utility_core.tables.table import group_rows, people_in_classes

_SETS_OF_A_SIZE = 70
"""Enough for all sets of up to eight columns."""
EMPTY = 1
"""The code of a cell that was empty to begin with. It differs from a blank, but shows no more."""


def shows(codes: np.ndarray) -> np.ndarray:
    """Which rows of `codes`, shape (n_columns, n_rows), would not read as suppressed."""
    return codes.max(axis=0) > EMPTY


def sets_to_blank(unranked: Sequence[int], ranked: Sequence[int]) -> list[tuple[int, ...]]:
    """Sets of columns, cheapest first. Both lists start with the column that is given up most readily.

    A ranked column outweighs all those before it together.
    """
    order = [*unranked, *ranked]
    cost = dict.fromkeys(unranked, (0, 1)) | {chosen: (2**n, 0) for n, chosen in enumerate(ranked)}
    found = (islice(combinations(order, size), _SETS_OF_A_SIZE) for size in range(len(order) + 1))
    return sorted(
        (chosen for sets in found for chosen in sets),
        key=lambda chosen: (sum(cost[column][0] for column in chosen), len(chosen)),
    )


class Blanking:
    def __init__(self, codes: np.ndarray, people: np.ndarray, k: int) -> None:
        """codes: shape (n_columns, n_rows), with 0 for a blank. people: shape (n_rows,)."""
        self.codes, self.people, self.k = codes, people, k
        self.shown = np.zeros_like(codes)
        """The codes to release. A row that is not settled is all blank."""
        self.waiting = np.flatnonzero(shows(codes))
        """The rows that are not settled."""

    def _settle(self, rows: np.ndarray, visible: list[int]) -> None:
        self.shown[:, rows] = self.codes[:, rows] * np.isin(range(len(self.codes)), visible)[:, None]

    def search(self, sets: Sequence[tuple[int, ...]], progress: Progress) -> None:
        hosts = np.zeros((len(self.codes), 0), self.codes.dtype)  # the classes so far that have a blank
        for done, blanked in enumerate(sets):
            visible = [column for column in range(len(self.codes)) if column not in blanked]
            if not visible or not len(self.waiting):
                continue
            progress(done / len(sets), "Blanking cells")
            # A class that has just these cells already takes any number of rows.
            open_hosts = hosts[visible][:, ~hosts[list(blanked)].any(axis=0)]
            cells = self.codes[:, self.waiting][visible]
            group, _ = group_rows(list(np.hstack([cells, open_hosts])))
            group, hosting = np.split(group, [len(self.waiting)])
            large = people_in_classes(group, self.people[self.waiting]) >= self.k
            settled = (large[group] | np.isin(group, hosting)) & shows(cells)
            rows, self.waiting = self.waiting[settled], self.waiting[~settled]
            self._settle(rows, visible)
            classes = self.shown[:, rows[np.unique(group[settled], return_index=True)[1]]]
            hosts = np.hstack([hosts, classes[:, ~classes.all(axis=0)]])

    def borrow(self, visible: list[int]) -> None:
        """Settle waiting rows with only `visible` shown, by blanking as much in rows that were settled."""
        cells = self.shown[visible]
        cells[:, self.waiting] = self.codes[:, self.waiting][visible]
        rows = np.flatnonzero(shows(cells))
        if not len(rows):
            return
        frame = pd.DataFrame(
            {
                "key": group_rows(list(cells[:, rows]))[0],
                "class": group_rows(list(self.shown[:, rows]))[0],
                "person": self.people[rows],
                "waiting": np.isin(rows, self.waiting),
            },
            index=rows,
        )
        frame = frame[frame["key"].isin(frame["key"][frame["waiting"]])]
        for _, alike in frame.groupby("key"):
            needy, lenders = alike[alike["waiting"]], alike[~alike["waiting"]]
            if len(lenders):
                self._settle(np.append(needy.index, self._lent(needy, lenders)), visible)
        self.waiting = self.waiting[~self.shown[:, self.waiting].any(axis=0)]

    def _lent(self, needy: pd.DataFrame, lenders: pd.DataFrame) -> np.ndarray:
        """The rows of people whom their classes can spare; if those are too few, the smallest class."""
        lacking = max(self.k - needy["person"].nunique(), 0)
        spare = lenders[lenders.groupby("class")["person"].rank(method="dense") > self.k]
        chosen = spare[~spare["person"].isin(needy["person"])].drop_duplicates("person")[:lacking]
        if len(chosen) == lacking:
            return chosen.index.to_numpy()
        return lenders.index[lenders["class"] == lenders["class"].value_counts().idxmin()].to_numpy()
