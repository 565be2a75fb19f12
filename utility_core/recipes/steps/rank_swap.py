"""Rank swapping (Moore, 1996)."""

from dataclasses import dataclass

import numpy as np

from utility_core.anonymization.parameters import Parameter
from utility_core.errors import InputError
from utility_core.recipes.draft import Draft
from utility_core.recipes.step import Change, Step, changed_rows, leading, linked_sentence, moved_rows
from utility_core.tables.columns.column import Column

_WINDOW = Parameter(
    "Window",
    "The furthest that a value's rank may move, as a share of the rows with a value.",
    "share",
    high=1,
    above_low=True,
    step=0.01,
)


@dataclass(frozen=True, kw_only=True)
class RankSwap(Step):
    key = "rank_swap"
    title = "Swap with near values"
    about = "Exchanges each number or date with one of a nearby rank. The column keeps all its values."
    kinds = ("numeric", "date")
    perturbs = True
    draws = True

    window: float = _WINDOW.default(0.05)

    def change(self, column: Column, draft: Draft) -> Change:
        from utility_core.recipes.steps.rank_swap_kernel import partners

        random = draft.random(self, column.name)
        leaders = draft.leaders(column.name)
        rows = random.permutation(np.flatnonzero(~column.missing[column.codes] & leading(leaders)))
        rows = rows[np.argsort(column.rank[column.codes[rows]], kind="stable")]
        if (reach := int(self.window * len(rows) + 1e-9)) < 1:
            raise InputError(
                f"'{column.name}' has {len(rows):,} values, too few for any to move within this window. "
                "Widen it, or take the column out of the step."
            )
        source = np.arange(len(column.codes))
        source[rows] = rows[partners(reach, random.random(len(rows)))]
        changed = int((column.rank[column.codes[source]] != column.rank[column.codes]).sum())
        sentence = (
            f"Each value of '{column.name}' was swapped with one at most {reach:,} ranks away "
            f"({100 * self.window:g}% of the rows).{linked_sentence(leaders)}"
        )
        return Change(
            column.name,
            moved_rows(column, source[leaders]),
            sentence,
            outcome=changed_rows(changed, len(rows)),
        )
