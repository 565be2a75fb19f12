"""Invariant post-randomisation (Gouweleeuw, Kooiman, Willenborg and de Wolf, 1998)."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from utility_core.anonymization.parameters import Parameter
from utility_core.errors import InputError
from utility_core.recipes.draft import Draft
from utility_core.recipes.step import Change, Step, changed_rows, leading, linked_sentence
from utility_core.tables.columns.cells import unrecorded_labels
from utility_core.tables.columns.column import Column

_SHARE = Parameter(
    "Share changed",
    "The expected share of the rows with a value that get another.",
    "share",
    high=1,
    above_low=True,
    step=0.01,
)


@dataclass(frozen=True, kw_only=True)
class Pram(Step):
    """Category i becomes another, j, with the chance a·p[j], where p are the categories' shares.

    As many rows are then expected to go from i to j as from j to i, and a(1 - Σp²) of all rows to change.
    """

    key = "pram"
    title = "Randomise (PRAM)"
    about = "Gives some rows another category at random, and keeps each category's expected count."
    kinds = ("categorical", "numeric")
    perturbs = True
    draws = True

    share: float = _SHARE.default(0.1)

    def change(self, column: Column, draft: Draft) -> Change:
        leaders = draft.leaders(column.name)
        rows = np.flatnonzero(~(column.missing | unrecorded_labels(column))[column.codes] & leading(leaders))
        rank = column.rank[column.codes[rows]]
        counts, total = np.bincount(rank), len(rows)
        if np.count_nonzero(counts) < 2:
            raise InputError(f"'{column.name}' has no second value to change to. Take it out of the step.")
        others = 1 - counts / total
        unlike, most = float(counts @ others) / total, float(others[counts > 0].max())
        if self.share * most > unlike + 1e-12:
            raise InputError(
                lambda share: (
                    f"So many rows of '{column.name}' have one value that {share(self.share)} cannot change "
                    f"while its counts are kept. Give a share of at most {share(_floor(unlike / most))}."
                )
            )
        random = draft.random(self, column.name)
        changing = np.flatnonzero(random.random(total) < self.share / unlike * others[rank])
        # The cell of a row drawn evenly from all those that have another value.
        size, start = counts[rank[changing]], (np.cumsum(counts) - counts)[rank[changing]]
        drawn = random.integers(total - size)
        donors = rows[np.argsort(rank, kind="stable")][drawn + size * (drawn >= start)]
        codes = column.codes.copy()
        codes[rows[changing]] = column.codes[donors]
        sentence = (
            f"'{column.name}' was changed at random (PRAM) in about {100 * self.share:g}% of the rows. Each "
            f"category keeps its expected count.{linked_sentence(leaders)}"
        )
        cells = pd.Categorical.from_codes(codes[leaders], column.labels)
        return Change(column.name, cells, sentence, outcome=changed_rows(len(changing), total))


def _floor(share: float) -> float:
    scale = 10 ** (1 - math.floor(math.log10(share)))
    return math.floor(share * scale) / scale
