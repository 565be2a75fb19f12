"""Rounding to a multiple."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from utility_core.anonymization.parameters import Parameter
from utility_core.errors import InputError
from utility_core.recipes.draft import Draft
from utility_core.recipes.step import Change, Step
from utility_core.recipes.values import number_text, quantile, recoded, round_number
from utility_core.tables.columns.column import Column

_TO = Parameter("To the nearest", "Each number becomes the nearest multiple of this.", above_low=True)


@dataclass(frozen=True, kw_only=True)
class Round(Step):
    key = "round"
    title = "Round"
    about = "Rounds each number to the nearest multiple. Halves go away from zero."
    kinds = ("numeric",)
    required = ("to",)
    takes_bands = False

    to: float = _TO.default(None)

    @classmethod
    def suggested(cls, column: Column) -> Self:
        to = round_number((quantile(column, 0.9) - quantile(column, 0.1)) / 100)
        return cls(columns=(column.name,), to=to if (column.distinct % 1).any() else max(to, 5))

    def change(self, column: Column, draft: Draft) -> Change:
        def recode(values: np.ndarray) -> np.ndarray:
            # Rounding first makes 0.35 / 0.1 the half that it is.
            return np.sign(values) * np.floor(np.round(np.abs(values) / self.to, 9) + 0.5) * self.to

        if len(column.distinct) > 1 and (np.abs(column.distinct) < self.to / 2).all():
            raise InputError(
                f"It would make every number 0, as those of '{column.name}' are read as "
                f"{number_text(column.distinct[0])} to {number_text(column.distinct[-1])}. Check the decimal "
                "mark, or round to a smaller number."
            )
        return recoded(column, recode, f"'{column.name}' was rounded to the nearest {number_text(self.to)}.")
