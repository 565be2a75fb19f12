"""All of a person's dates moved by the same secret number of days."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from utility_core.anonymization.parameters import Parameter
from utility_core.errors import InputError, quoted
from utility_core.recipes.draft import Draft
from utility_core.recipes.step import Change, Step
from utility_core.recipes.values import with_values
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.doubts import placeholder_dates
from utility_core.tables.keys import key_texts, unkeyed
from utility_core.tables.table import group_rows

_MAX_DAYS = Parameter(
    "Most days", "The furthest that a person's dates move, either way.", "integer", low=1, high=36_500
)
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896
"""Of the years 1 and 9999, since 1970."""


@dataclass(frozen=True, kw_only=True)
class ShiftDates(Step):
    key = "shift_dates"
    title = "Shift dates"
    about = "Moves all of a person's dates by the same secret number of days, which keeps their intervals."
    kinds = ("date",)
    perturbs = True
    keyed = True
    takes_bands = False

    max_days: int = _MAX_DAYS.default(180)

    @classmethod
    def why_unsuited(cls, column: Column) -> str:
        if column.kind == "date" and column.date_style.months:
            return f"'{column.name}' holds months or quarters, which days cannot shift. Put it in bands."
        return super().why_unsuited(column)

    def apply(self, draft: Draft) -> Iterator[Change]:
        shifts = self._shifts(draft)
        for column in map(draft.column, self.columns):
            days = column.row_values() + shifts
            # A date such as 9999-12-31 stands for "not yet", and would give the shift away.
            endless = (column.value > _LAST_DAY - 366) | (column.value < _FIRST_DAY + 366)
            apart = placeholder_dates(column, draft.people_counts(column))
            placeholders = [c for c in apart if not endless[column.labels.get_loc(c)]]
            if placeholders:
                raise InputError(
                    f"'{column.name}' has {quoted(placeholders)}, far from all its other dates. Whoever "
                    "knows that date could read each person's shift off it. Mark it as missing, which "
                    "leaves it as it is.",
                    "missing",
                )
            days = np.where(endless[column.codes], np.nan, np.clip(days, _FIRST_DAY, _LAST_DAY))
            cells, warnings = with_values(column, days, np.arange(len(days)), column.low < column.high)
            sentence = (
                f"'{column.name}' was moved by 1 to {self.max_days:,} days, either way. All dates with the "
                f"same {quoted(draft.person)} moved alike, so the intervals between them are exact."
            )
            declared = column.declared
            variable = replace(
                declared,
                minimum=None if declared.minimum is None else declared.minimum - self.max_days,
                maximum=None if declared.maximum is None else declared.maximum + self.max_days,
            )
            yield Change(column.name, cells, sentence, variable, warnings=warnings)

    def _shifts(self, draft: Draft) -> np.ndarray:
        """Each row's days, never 0. They come from the original's key, whatever a step has made of it."""
        if not draft.person:
            raise InputError(
                "It must know whose each row is, to move a person's dates alike. Name the person key.",
                "person",
            )
        table, codebook = draft.original.table, draft.original.codebook
        person, example = group_rows([table.codes(name) for name in draft.person])
        keys, nobody = None, np.ones(len(example), bool)
        for name in sorted(draft.person):
            labels, codes = table.labels(name), table.codes(name)[example]
            absent = unkeyed(labels, codebook.variable(name).missing)
            part = key_texts(labels).where(~absent, "")[codes]
            keys, nobody = part if keys is None else keys + "\x1f" + part, nobody & absent[codes]
        assert isinstance(keys, pd.Index)
        draws = (draft.hashes("date shift", keys) % np.uint64(2 * self.max_days)).astype(np.int64)[person]
        if (alone := nobody[person]).any():
            draws[alone] = draft.keyless_draws(2 * self.max_days)[alone]
        return draws - self.max_days + (draws >= self.max_days)
