"""A method is a frozen dataclass of parameters, a function from table to table, and a declared kind."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

from utility_core.anonymization.parameters import Parameter
from utility_core.anonymization.problem import Guarantee, Outcome, Problem
from utility_core.errors import InputError
from utility_core.tables.derived import derived_table
from utility_core.tables.original import Original
from utility_core.tables.table import ReleaseKind, Table


@dataclass(frozen=True, kw_only=True)
class Method:
    """Declare each parameter as `name: type = Parameter(...).default(value)`."""

    key: ClassVar[str]
    """What `--method` takes, and JSON holds."""
    title: ClassVar[str]
    about: ClassVar[str]
    kind: ClassVar[ReleaseKind]
    keeps_rows: ClassVar[bool] = True
    uses_hierarchies: ClassVar[bool] = False
    uses_secret: ClassVar[bool] = False
    """Whether it draws from `Problem.random`, so that a secret makes it repeatable."""

    def __post_init__(self) -> None:
        for own in fields(self):
            if (value := getattr(self, own.name)) is not None or own.default is not None:
                object.__setattr__(self, own.name, own.metadata["parameter"].checked(own.name, value))

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return {own.name: own.metadata["parameter"] for own in fields(cls)}

    def run(self, problem: Problem) -> Outcome:
        raise NotImplementedError

    @property
    def guarantee(self) -> Guarantee | None:
        """What the finished table is checked against."""
        return None

    @property
    def name(self) -> str:
        """A short name for the release, such as `mondrian k=10 l=2`. By default, of what a sweep varies."""
        varied = {
            name: getattr(self, name) for name, own in self.parameters().items() if own.grid is not None
        }
        return " ".join(
            [self.key, *(f"{name}={value:g}" for name, value in varied.items() if value is not None)]
        )

    def to_json(self) -> dict[str, Any]:
        """`make_method(**document)` gives the method back."""
        values = {own.name: getattr(self, own.name) for own in fields(self)}
        return {"method": self.key} | {name: value for name, value in values.items() if value is not None}

    def remake(self, original: Original) -> Table:
        """The method alone, with no check before or after."""
        outcome = self.run(Problem(original, self.guarantee or Guarantee()))
        return derived_table(original, outcome.columns, self.name, self)


K = Parameter(
    "k", "Every released row must look like at least k − 1 others.", "integer", low=1, grid=(2, 5, 10, 25, 50)
)
_L = Parameter(
    "l",
    "The fewest different sensitive values in a class. For entropy, it may be a fraction.",
    low=1,
    grid=(),
    binding=True,
    needs_sensitive=True,
)
_DIVERSITY = Parameter(
    "Kind of l",
    "Entropy also asks for an even spread.",
    "choice",
    choices={"distinct": "Distinct", "entropy": "Entropy"},
    needs_sensitive=True,
)
_T = Parameter(
    "t",
    "How far a class's sensitive values may stray from the whole release's: 0 is not at all, 1 is no limit.",
    high=1,
    step=0.05,
    grid=(),
    binding=True,
    needs_sensitive=True,
)


@dataclass(frozen=True, kw_only=True)
class KAnonymous(Method):
    kind = "generalised"

    k: int = K.default(5)

    @property
    def guarantee(self) -> Guarantee:
        promised = (own.name for own in fields(Guarantee))
        return Guarantee(**{name: getattr(self, name) for name in promised if hasattr(self, name)})


@dataclass(frozen=True, kw_only=True)
class Diverse(KAnonymous):
    """A method that can also give l-diversity and t-closeness."""

    l: float | None = _L.default(None)  # noqa: E741
    diversity: str = _DIVERSITY.default("distinct")
    t: float | None = _T.default(None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.l is not None and self.l % 1 and self.diversity != "entropy":
            raise InputError(f"l cannot be {self.l:g}. A fraction needs entropy diversity.", "l", "diversity")

    @property
    def name(self) -> str:
        parts = [self.key, f"k={self.k}"]
        if self.l is not None:
            parts.append(f"{'entropy-' if self.diversity == 'entropy' else ''}l={self.l:g}")
        if self.t is not None:
            parts.append(f"t={self.t:g}")
        return " ".join(parts)
