"""What every method is given, and what it gives back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from utility_core.disclosure.diversity import Sensitive
from utility_core.errors import InputError
from utility_core.progress import Progress, silent
from utility_core.tables.cells import cell_codes
from utility_core.tables.columns import Column
from utility_core.tables.hierarchy import Hierarchy
from utility_core.tables.original import Original

if TYPE_CHECKING:
    from utility_core.prediction.config import ClassificationConfig
    from utility_core.prediction.runner import Runner

TOLERANCE = 1e-9
"""Rounding must not fail a class that is exactly at l or t."""


class CannotMeet(InputError):
    """Valid parameters that this table cannot meet. The message says what would work."""


@dataclass(frozen=True, kw_only=True)
class Guarantee:
    """What every equivalence class of the release must meet. The default asks nothing."""

    k: int = 1
    l: float | None = None  # noqa: E741
    diversity: str = "distinct"
    t: float | None = None
    suppression: float = 0.0
    """The largest share of rows that may be suppressed."""

    def broken_by(self, risk: Mapping[str, Any]) -> list[str]:
        """The figures of a measured release, in JSON, that fall short. One that is undefined does too."""
        diversity = "entropy_l" if self.diversity == "entropy" else "l"
        limits = (("k", "k", self.k, 1), ("l", diversity, self.l, 1), ("t", "t", self.t, -1))
        return [
            f"no {name}" if risk[key] is None else f"{name} = {round(risk[key], 3):,.10g}"
            for name, key, limit, sign in limits
            if limit is not None and (risk[key] is None or sign * (limit - risk[key]) > 2 * TOLERANCE)
        ]

    def __str__(self) -> str:
        asked = {"k": self.k if self.k > 1 else None, "l": self.l, "t": self.t}
        return (
            ", ".join(f"{name} = {value:.10g}" for name, value in asked.items() if value is not None)
            or "k = 1"
        )


@dataclass(frozen=True, eq=False)
class Problem:
    original: Original
    guarantee: Guarantee = field(default_factory=Guarantee)
    random: np.random.Generator = field(default_factory=np.random.default_rng)
    progress: Progress = silent
    config: "ClassificationConfig | None" = None
    """How releases will be evaluated, for a method that fits models to choose among candidates."""
    runner: "Runner | None" = None

    @cached_property
    def columns(self) -> list[Column]:
        return [self.original.column(name) for name in self.original.quasi_identifiers]

    @cached_property
    def shown(self) -> np.ndarray:
        """The rows that have any quasi-identifier. The others read as suppressed, and join no class."""
        return np.logical_or.reduce([cell_codes(column) > 0 for column in self.columns])

    @property
    def people(self) -> np.ndarray | None:
        """Shape (n_rows,). Each row's person, if a key tells them: k and l are then counted in people."""
        return self.original.people if self.original.roles.person else None

    @cached_property
    def sensitive(self) -> list[Sensitive]:
        """The columns in which l and t must hold; none unless one of those is asked for."""
        original, asked = self.original, self.guarantee.l is not None or self.guarantee.t is not None
        names = original.roles.sensitive if asked else ()
        return [Sensitive.of(original.column(name), original.hierarchies.get(name)) for name in names]

    def kept(self, names: Iterable[str]) -> set[str]:
        """The columns that must not be blanked, as the table spells them."""
        return set(map(self.original.table.resolve, names))

    @property
    def most_suppressed(self) -> int:
        return int(self.guarantee.suppression * self.original.table.rows + TOLERANCE)


@dataclass(frozen=True, eq=False)
class MethodOutput:
    columns: Mapping[str, pd.Categorical | np.ndarray]
    """The cells of the columns that changed; of every column, if the method does not keep the rows."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Keys for the JSON document."""
    hierarchies: Mapping[str, Hierarchy] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
