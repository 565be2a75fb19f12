"""What each column of a table is for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from utility_core.errors import InputError, suggest
from utility_core.options import ROLES
from utility_core.tables.columns.column import KINDS, Kind
from utility_core.tables.table import Table

TASKS = ROLES["task"].choices
_ONE = ("target", "sample_weight", "household")
_SEVERAL = (
    "quasi_identifiers",
    "sensitive",
    "identifiers",
    "features",
    "person",
    "pseudonyms",
    "merge_spellings",
)
COLUMN_ROLES = {
    "quasi_identifiers": "quasi-identifier",
    "target": "target",
    "features": "predictor",
    "sensitive": "sensitive",
    "person": "person key",
    "household": "household key",
    "sample_weight": "sample weight",
    "id_column": "id for pairing",
    "pseudonyms": "pseudonym",
    "identifiers": "direct identifier",
}
"""The fields that give a column a role, each with its name in a sentence."""
_FIELDS = {"drop": "identifiers", "column_types": "kinds"}
"""The public keywords whose field has another name."""


@dataclass(frozen=True, kw_only=True)
class Roles:
    quasi_identifiers: tuple[str, ...] = ()
    target: str | None = None
    task: Literal["classification", "regression"] | None = None
    """None lets the target's values decide."""
    features: tuple[str, ...] = ()
    """Predictors beside the quasi-identifiers."""
    all_features: bool = False
    """Predict from every column that is no identifier, key or weight."""
    sensitive: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    """Direct identifiers, which are removed from the releases made here."""
    id_column: str | None = None
    """The column that pairs a release's rows with the original's, if it is not to be guessed."""
    person: tuple[str, ...] = ()
    """The key that is the same in all of one person's rows: one column, or several together."""
    household: str | None = None
    pseudonyms: tuple[str, ...] = ()
    """Keys that the user says were already replaced, which no comparison with this table can show."""
    sample_weight: str | None = None
    population: int | None = None
    """The size of the sampled population, which gives every row the same weight."""
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    missing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each column, the cells that mean "not recorded", such as -9."""
    merge_spellings: tuple[str, ...] = ()
    """The columns in which `MALE` and `male.` are read, and released, as the commonest such spelling."""
    constraints: tuple[str, ...] = ()
    """What every row must meet, beside the codebook's."""

    def __post_init__(self) -> None:
        for role in (*_SEVERAL, "constraints"):
            object.__setattr__(self, role, column_names(getattr(self, role)))
        object.__setattr__(
            self, "missing", {name: column_names(codes) for name, codes in self.missing.items()}
        )
        for kind in self.kinds.values():
            if kind not in KINDS:
                raise InputError(f"'{kind}' is no column type. {suggest(str(kind), KINDS)}", "column_types")
        if self.population is not None and not (isinstance(self.population, int) and self.population > 0):
            raise InputError(
                f"The population cannot be {self.population}. Give a number of people.", "population"
            )
        if self.task not in (None, *TASKS):
            raise InputError(f"There is no task '{self.task}'. {suggest(str(self.task), TASKS)}", "task")

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> "Roles":
        """From the public functions' keywords, which a configuration file holds too."""
        given = {_FIELDS.get(name, name): value for name, value in arguments.items() if value is not None}
        if given.get("features") == "all":
            given |= {"features": (), "all_features": True}
        return cls(**given)

    def arguments(self) -> dict[str, Any]:
        """The inverse of `from_arguments`, without the roles that no column has."""
        given = {name: getattr(self, _FIELDS.get(name, name)) for name in ROLE_ARGUMENTS}
        given |= {"features": "all"} if self.all_features else {}
        given |= {"person": self.person[0]} if len(self.person) == 1 else {}
        return {name: value for name, value in given.items() if value}

    @property
    def first_sensitive(self) -> str | None:
        return self.sensitive[0] if self.sensitive else None

    @property
    def keys(self) -> tuple[str, ...]:
        """The columns that only say whose a row is. A birth date in a person's key may be data as well."""
        data = (*self.quasi_identifiers, *self.sensitive, *self.features, self.target)
        person = [name for name in self.person if len(self.person) == 1 or name not in data]
        return tuple(dict.fromkeys(filter(None, (*person, self.household))))

    def of(self, column: str) -> tuple[str, ...]:
        """The roles that a column has, as names of fields."""
        return tuple(role for role in COLUMN_ROLES if column in column_names(getattr(self, role)))

    def assigned(self, column: str, roles: Collection[str]) -> "Roles":
        """With exactly these roles for the column. One that only a single column can have moves to it."""
        changes: dict[str, Any] = {}
        for role in COLUMN_ROLES:
            if (role in roles) == (role in self.of(column)):
                continue
            if role in _SEVERAL:
                others = [name for name in getattr(self, role) if name != column]
                changes[role] = (*others, column) if role in roles else tuple(others)
            else:
                changes[role] = column if role in roles else None
        if "target" in changes:
            changes["task"] = None  # it was chosen for the old target
        return replace(self, **changes)

    def resolved(self, table: Table) -> "Roles":
        """The same roles under the table's own spelling of each column. Raises if one is not there."""

        def resolve(name: str, parameter: str) -> str:
            try:
                return table.resolve(name)
            except InputError as error:
                raise InputError(str(error.message), parameter) from None

        changes: dict[str, object] = {}
        for role in _ONE:
            changes[role] = None if (name := getattr(self, role)) is None else resolve(str(name), role)
        for role in _SEVERAL:
            changes[role] = tuple(dict.fromkeys(resolve(name, role) for name in getattr(self, role)))
        changes["kinds"] = {resolve(str(name), "column_types"): kind for name, kind in self.kinds.items()}
        changes["missing"] = {resolve(str(name), "missing"): codes for name, codes in self.missing.items()}
        return replace(self, **changes)  # type: ignore[arg-type]


ROLE_ARGUMENTS = (
    *(entry.name for entry in fields(Roles) if entry.name not in (*_FIELDS.values(), "all_features")),
    *_FIELDS,
)


def column_names(given: object) -> tuple[str, ...]:
    """One name, several or none."""
    if given is None:
        return ()
    return (str(given),) if isinstance(given, str | int | float) else tuple(map(str, given))  # type: ignore[call-overload]
