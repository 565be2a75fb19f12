"""Top- and bottom-coding."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from utility_core.anonymization.parameters import Parameter
from utility_core.recipes.draft import Draft
from utility_core.recipes.step import Change, Step, changed_rows
from utility_core.recipes.values import number_text, quantile, recoded
from utility_core.tables.columns.column import Column

_AT = Parameter("Limit", "The number that is written in place of all those beyond it.", low=-math.inf)
_USUAL_TAIL = 0.01


@dataclass(frozen=True, kw_only=True)
class TopCode(Step):
    key = "top_code"
    title = "Top-code"
    about = "Writes a limit in place of every number above it."
    kinds = ("numeric",)
    required = ("at",)
    takes_bands = False
    _side: ClassVar[int] = 1

    at: float = _AT.default(None)

    @classmethod
    def suggested(cls, column: Column) -> Self:
        tail = quantile(column, 0.5 + cls._side * (0.5 - _USUAL_TAIL))
        return cls(columns=(column.name,), at=float(f"{tail:.2g}"))

    def change(self, column: Column, draft: Draft) -> Change:
        def recode(values: np.ndarray) -> np.ndarray:
            # The limit itself is rewritten too: 250000.0 beside 250000 would show who is above it.
            return np.where(self._side * (values - self.at) >= 0, self.at, np.nan)

        beyond = int(column.counts[self._side * (column.value - self.at) > 0].sum())
        side = "above" if self._side > 0 else "below"
        sentence = f"Values of '{column.name}' {side} {number_text(self.at)} were set to that."
        outcome = changed_rows(beyond, int(column.counts[~column.missing].sum()))
        return replace(recoded(column, recode, sentence), outcome=outcome)


@dataclass(frozen=True, kw_only=True)
class BottomCode(TopCode):
    key = "bottom_code"
    title = "Bottom-code"
    about = "Writes a limit in place of every number below it."
    _side = -1
