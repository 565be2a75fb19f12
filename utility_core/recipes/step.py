"""A step is a frozen dataclass of parameters that changes the columns that it names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from utility_core.anonymization.parameters import Parameter
from utility_core.errors import InputError
from utility_core.tables.columns.column import Column
from utility_core.tables.reading import Kind, Variable

if TYPE_CHECKING:
    from utility_core.recipes.bands import Bands
    from utility_core.recipes.draft import Draft

_COLUMNS = Parameter("Columns", "The columns that this step changes.", "columns")
_HOLDS = {"numeric": "numbers", "date": "dates", "categorical": "categories"}


@dataclass(frozen=True, eq=False)
class Change:
    """What a step did to one column."""

    column: str
    cells: pd.Categorical | None
    """None removes the column."""
    sentence: str
    """In the past tense. It quotes no cell, as a report shows it."""
    variable: Variable | None = None
    """What is declared of the column from here on, if that changes."""
    bands: "Bands | None" = None
    """If so, `cells` are the bands' middles, which get their labels when the release is finished."""
    choices: Mapping[str, Any] = field(default_factory=dict)
    """The parameters that the data settled."""
    outcome: str = ""
    """A sentence on how many rows it changed."""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Step:
    """Declare each parameter as `name: type = Parameter(...).default(value)`."""

    key: ClassVar[str]
    """What a recipe's file calls it."""
    title: ClassVar[str]
    about: ClassVar[str]
    kinds: ClassVar[tuple[Kind, ...]] = ("numeric", "date", "categorical")
    required: ClassVar[tuple[str, ...]] = ()
    """The parameters that have no default."""
    perturbs: ClassVar[bool] = False
    """Whether equal cells may come out unequal, so that nobody can tell which row is whose by its class."""
    draws: ClassVar[bool] = False
    """Whether it draws for each row, so that a secret makes it repeatable."""
    keyed: ClassVar[bool] = False
    """Whether the secret alone makes it the same in next year's file."""
    reads_values: ClassVar[bool] = True
    """Whether its effect depends on how the column is read."""
    takes_bands: ClassVar[bool] = True
    """Whether it can follow a step that put the column in bands."""

    columns: tuple[str, ...] = _COLUMNS.default(())

    def __post_init__(self) -> None:
        for entry in fields(self):
            value = getattr(self, entry.name)
            if value is None and entry.name in self.required:
                raise InputError(f"It lacks '{entry.name}'. {entry.metadata['parameter'].help}")
            value = entry.default if value is None else value
            if value is not None:
                value = entry.metadata["parameter"].checked(entry.name, value)
            object.__setattr__(self, entry.name, value)
        if not self.columns:
            raise InputError("It names no column. List them under 'columns'.")

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        """All but `columns`, which every step has."""
        return {entry.name: entry.metadata["parameter"] for entry in fields(cls) if entry.name != "columns"}

    @classmethod
    def suits(cls, column: Column) -> bool:
        return not cls.why_unsuited(column)

    @classmethod
    def why_unsuited(cls, column: Column) -> str:
        """With the remedy; "" if the step can treat the column."""
        if column.kind in cls.kinds or column.missing.all():
            return ""
        needed = " or ".join(_HOLDS[kind] for kind in cls.kinds)
        return (
            f"'{column.name}' holds {_HOLDS[column.kind]}, and this step needs {needed}. Set the column's "
            "type, or take it out of the step."
        )

    @classmethod
    def suggested(cls, column: Column) -> Self:
        """The step for that column, with values to start from."""
        return cls(columns=(column.name,))

    @property
    def settings(self) -> dict[str, Any]:
        """As a recipe's file holds it. `make_step(settings)` gives the step back."""
        values = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        return {"step": self.key} | {name: value for name, value in values.items() if value not in (None, ())}

    @property
    def reads_other_rows(self) -> bool:
        """Whether one person's row can change what another's becomes."""
        return self.draws

    def apply(self, draft: "Draft") -> Iterator[Change]:
        """A change for each column. By default each is treated on its own."""
        return (self.change(draft.column(name), draft) for name in self.columns)

    def change(self, column: Column, draft: "Draft") -> Change:
        raise NotImplementedError


def leading(leaders: np.ndarray) -> np.ndarray:
    """The rows that draw, of `Draft.leaders`."""
    return leaders == np.arange(len(leaders))


def linked_sentence(leaders: np.ndarray) -> str:
    return (
        "" if leading(leaders).all() else " The rows of one person or household count as one, and stay alike."
    )


def moved_rows(column: Column, source: np.ndarray) -> pd.Categorical:
    """The column with the cell of row `source[i]` in row i."""
    return pd.Categorical.from_codes(column.codes[source], column.labels, validate=False)


def changed_rows(count: int, total: int) -> str:
    return f"That changed {count:,} of the {total:,} rows that have a value ({count / max(total, 1):.1%})."
