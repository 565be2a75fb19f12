"""Rare categories under one label."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from utility_core.anonymization.parameters import Parameter
from utility_core.errors import InputError
from utility_core.recipes.draft import Draft
from utility_core.recipes.step import Change, Step, changed_rows
from utility_core.tables.columns.codes import is_among
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.labels import cells
from utility_core.tables.columns.values import MISSING, matches
from utility_core.tables.table import clean

_MOST_CODES = 1000
"""Numbers with more different values than this are a quantity, whatever their type was meant to be."""
_MIN_COUNT = Parameter("Fewest people", "A category that fewer people have is pooled.", "integer", low=1)
_LABEL = Parameter("Label", "What the pooled categories are called.", "text")
_KEEP = Parameter(
    "Categories to keep",
    "These stay and all others are pooled, however many have them.",
    "texts",
    advanced=True,
)


@dataclass(frozen=True, kw_only=True)
class Pool(Step):
    key = "pool"
    title = "Pool rare categories"
    about = "Gives all the rare categories one label."
    kinds = ("categorical", "numeric")
    takes_bands = False

    min_count: int = _MIN_COUNT.default(10)
    label: str = _LABEL.default("Other")
    keep: tuple[str, ...] | None = _KEEP.default(None)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "label", clean(self.label))
        object.__setattr__(self, "keep", self.keep and tuple(map(clean, self.keep)))
        if matches(pd.Index([self.label], dtype="str"), MISSING)[0]:
            raise InputError(f"The label '{self.label}' would be read as missing. Give one such as 'Other'.")

    @classmethod
    def why_unsuited(cls, column: Column) -> str:
        if column.kind == "numeric" and len(column.distinct) > _MOST_CODES:
            return f"'{column.name}' holds amounts, and not codes. Put it in bands, or make it categorical."
        return super().why_unsuited(column)

    @property
    def settings(self) -> dict[str, object]:
        return super().settings | ({} if self.keep is None else {"keep": self.keep})

    @property
    def reads_other_rows(self) -> bool:
        return self.keep is None

    def change(self, column: Column, draft: Draft) -> Change:
        name, labels, counts = column.name, column.labels, draft.people_counts(column)
        if self.label in column.missing_codes:
            raise InputError(f"The label '{self.label}' is a missing code of '{name}'. Give another.")
        valued = ~column.missing & (labels != "*")
        valued[column.unread] = True
        kept = valued & (counts >= self.min_count if self.keep is None else is_among(labels, self.keep))
        pooled = valued & ~kept
        new = cells(column.codes, labels.where(~pooled, self.label))
        rows = int(column.counts[pooled].sum())
        which = (
            f"fewer than {self.min_count:,} people have" if self.keep is None else "the recipe does not keep"
        )
        sentence = (
            f"The categories of '{name}' that {which} ({pooled.sum():,}) were pooled as '{self.label}'."
        )
        outcome = changed_rows(rows, int(column.counts[valued].sum()))
        keep = tuple(labels[kept]) if self.keep is None else self.keep
        declared = column.declared
        variable = replace(
            declared.overruled("categorical"),
            categories=declared.categories and tuple(dict.fromkeys((*keep, self.label))),
            missing=(*declared.missing, *labels[column.missing & ~valued & (labels != "")]),
            schema_type=declared.schema_type and "string",
            minimum=None,
            maximum=None,
        )
        warnings = self._shortfalls(column, draft, kept & (counts < self.min_count), pooled)
        return Change(
            name, new, sentence, variable, choices={"keep": keep}, outcome=outcome, warnings=warnings
        )

    def _shortfalls(
        self, column: Column, draft: Draft, rare: np.ndarray, pooled: np.ndarray
    ) -> tuple[str, ...]:
        found, in_pool = [], pooled | (column.labels == self.label)
        if count := int((rare & ~in_pool).sum()):
            found.append(
                f"{count:,} of the categories of '{column.name}' that the recipe keeps now have fewer than "
                f"{self.min_count:,} people. Take 'keep' out of its step to pool them too."
            )
        both = replace(column, codes=in_pool[column.codes].astype(np.int8), labels=pd.Index(["no", "yes"]))
        if pooled.any() and (size := int(draft.people_counts(both)[1])) < self.min_count:
            found.append(
                f"The pool '{self.label}' of '{column.name}' itself has only {size:,} people, fewer than "
                f"{self.min_count:,}. Pool more categories."
            )
        return tuple(found)
