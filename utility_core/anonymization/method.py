"""A method is a frozen dataclass of parameters, a function from table to table, and a declared kind."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from utility_core.anonymization.guarantee import Guarantee
from utility_core.anonymization.parameters import Goal, Parameter
from utility_core.errors import InputError

if TYPE_CHECKING:
    from utility_core.anonymization.problem import MethodOutput, Problem
    from utility_core.tables.reading import ReleaseKind
    from utility_core.tables.release import Release


@dataclass(frozen=True, kw_only=True)
class Method:
    """Declare each parameter as `name: type = Parameter(...).default(value)`."""

    key: ClassVar[str]
    """What `--method` takes, and JSON holds."""
    title: ClassVar[str]
    about: ClassVar[str]
    kind: ClassVar["ReleaseKind"]
    keeps_rows: ClassVar[bool] = True
    uses_hierarchies: ClassVar[bool] = False
    uses_secret: ClassVar[bool] = False
    """Whether it draws from `Problem.random`, so that a secret makes it repeatable."""
    fresh_noise: ClassVar[bool] = False
    """Whether it draws noise that nothing can repeat."""
    goals: ClassVar[Mapping[str, Goal]] = {}
    """What it can search for. The default is the first that the table's roles allow."""
    swept_by_default: ClassVar[bool] = False
    compared: ClassVar[bool] = True
    """Whether it stands for its family when all the families are compared."""
    sweep_caveat: ClassVar[str] = ""
    """What someone must know who chooses among several of its releases."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            if (value := getattr(self, entry.name)) is not None or entry.default is not None:
                object.__setattr__(self, entry.name, entry.metadata["parameter"].checked(entry.name, value))

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return {entry.name: entry.metadata["parameter"] for entry in fields(cls)}

    @classmethod
    def dial(cls) -> str | None:
        """The parameter along which its releases form a curve."""
        return next((name for name, parameter in cls.parameters().items() if parameter.grid), None)

    @classmethod
    def goals_for(cls, target: str | None) -> dict[str, Goal]:
        return {key: goal for key, goal in cls.goals.items() if target or not goal.needs_target}

    @classmethod
    def goal_parameters(cls) -> set[str]:
        return {name for goal in cls.goals.values() for name in goal.values}

    def run(self, problem: "Problem") -> "MethodOutput":
        raise NotImplementedError

    def review(self, release: "Release") -> tuple[str, ...]:
        """Warnings for the original's owner, from comparing the finished table with it."""
        return ()

    @property
    def guarantee(self) -> Guarantee | None:
        """What the finished table is checked against."""
        return None

    @property
    def name(self) -> str:
        """A short name for the release, such as `mondrian k=10 l=2`. By default, of what a sweep varies."""
        varied = [
            f"{parameter.symbol or name}={format(value, 'g' if isinstance(value, float) else '')}"
            for name, parameter in self.parameters().items()
            if parameter.grid is not None and (value := getattr(self, name)) is not None
        ]
        return " ".join([self.key, *varied])

    @property
    def predicts(self) -> bool:
        """Whether it fits models of the target, so that the models' settings bear on the release."""
        return self.predicts_with(self.settings)

    def without_models(self) -> Self:
        """The same guarantee under a goal that fits nothing."""
        names = (name for goal in self.goals.values() if goal.needs_target for name in goal.values)
        return replace(self, **{name: getattr(type(self), name) for name in names})

    @classmethod
    def predicts_with(cls, values: Mapping[str, Any]) -> bool:
        searches = (goal.values for goal in cls.goals.values() if goal.needs_target)
        return any(all(values.get(name) == value for name, value in search.items()) for search in searches)

    @property
    def promise(self) -> str:
        """What it guarantees beyond k, l and t, in plain words."""
        return ""

    @property
    def settings(self) -> dict[str, Any]:
        """`make_method(**settings)` gives the method back."""
        values = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        given = {name: value for name, value in values.items() if value is not None and value != ()}
        return {"method": self.key} | given


def usual_ks(rows: int) -> list[int]:
    """Up to five values of k that reach a tenth of the rows, where utility has usually begun to fall."""
    ks = [k for k in (2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500) if k <= max(rows / 10, 2)]
    ks = ks[1:] if len(ks) > 5 else ks
    return sorted({ks[round(step * (len(ks) - 1) / 4)] for step in range(5)})


K = Parameter(
    "k",
    "Everyone in the release must look like at least k − 1 others.",
    "integer",
    low=1,
    grid=(2, 5, 10, 25, 50),
    grid_for=usual_ks,
)
KEEP = Parameter("Columns to keep", "Quasi-identifiers that must not be blanked.", "columns", advanced=True)
SUPPRESSION = Parameter(
    "Suppression limit",
    "The most rows that may be blanked, so the rest need less blurring.",
    "share",
    high=1,
    step=0.01,
    grid=(0.05,),
)
LEVELS = Parameter(
    "Levels",
    "How far up its hierarchy each column is generalised, set by hand. Other columns stay at 0.",
    "levels",
    binding=True,
    advanced=True,
)
_L = Parameter(
    "l",
    "The fewest different sensitive values in a class; for entropy, it may be a fraction. With a sensitive "
    "column it is 2 unless you set it, and 1 turns it off.",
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
    advanced=True,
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
        promised = (entry.name for entry in fields(Guarantee))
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


@dataclass(frozen=True, kw_only=True)
class Synthetic(Method):
    kind = "synthetic"
    keeps_rows = False
