"""What is known of a table beside its cells: how it was read, and what its file declares."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Kind = Literal["numeric", "date", "categorical"]
_KEYS_OF_A_TYPE = ("format", "constraints", "trueValues", "falseValues")
DeclaredKind = Literal["generalised", "perturbed", "synthetic"]
ReleaseKind = Literal["generalised", "perturbed", "synthetic", "undetermined"]
DECLARED_KINDS: tuple[DeclaredKind, ...] = ("generalised", "perturbed", "synthetic")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Overrules the guesses made in reading a file. `None` leaves a guess to be made."""

    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    """The line or sheet row that holds the column names, from 1; 0 if there is none."""
    sheet: str | None = None
    member: str | None = None
    """The file to read from a zip archive, or the data frame from an R workspace."""
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    count_column: str | None = None
    """The column of a release that says how many people a row stands for; "" if there is none."""
    claimed_epsilon: float | None = None
    """The ε that a loaded release's maker states. Nothing here can check it."""
    kind: DeclaredKind | None = None
    """What a loaded release's maker says that it is."""


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How a file was read: the first part of the receipt."""

    format: str = "data frame"
    packing: tuple[str, ...] = ()
    member: str | None = None
    members: tuple[str, ...] = ()
    encoding: str | None = None
    separator: str | None = None
    line_end: str = "\n"
    header_row: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Variable:
    """What is declared of one column: by its file, by a codebook, or by the user's settings."""

    label: str = ""
    """Its description, such as the survey's question."""
    kind: Kind | None = None
    """None leaves it to be guessed."""
    categories: tuple[str, ...] = ()
    """All the values that it may hold, if a codebook lists them."""
    ordered: bool = False
    """Whether the order of its categories means something."""
    minimum: float | None = None
    maximum: float | None = None
    """Its bounds: numbers, or days since 1970."""
    missing: tuple[str, ...] = ()
    """The cells that mean "not recorded"."""
    value_labels: Mapping[str, str] = field(default_factory=dict)
    """Each code's label, missing codes included. In a table's variables no two are equal."""
    header_labels: Mapping[str, str] = field(default_factory=dict)
    """The value labels as the file's header has them, whatever the rows hold."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """From a cell to the category that it is another way to write, as `TRUE` is of `true`."""
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    """As `strptime` takes it."""
    schema_type: str | None = None
    """The Table Schema's name for its type, if a codebook gives one."""
    schema_keys: Mapping[str, Any] = field(default_factory=dict)
    """The keys of its field in a codebook that are written back as they came."""
    stored_as: str | None = None
    """Arrow's name for the type that the file stores, which a release keeps where it can; or "month" or
    "quarter". A duration's cells are seconds."""
    display: str | None = None
    """The file's own number or date format."""
    categorical: bool = False
    """A factor, or codes with value labels. The table's cells are then the labels."""
    role: Literal["quasi_identifiers", "sensitive", "identifiers", "target"] | None = None
    hierarchy: tuple[tuple[str, ...], ...] = ()
    """A row for each value, with its ever broader labels."""

    @property
    def other_spellings(self) -> dict[str, str]:
        """From each cell to its code if the cells are labels, or to its label if they are codes."""
        if self.categorical:
            return {label: code for code, label in self.value_labels.items()}
        return dict(self.value_labels)

    @property
    def coded(self) -> bool:
        """Whether it is declared to hold categories that are written as numbers."""
        codes = self.categories
        return (
            all(re.fullmatch(r"-?\d+(\.\d+)?", code) for code in codes)
            if codes
            else self.schema_type == "year"
        )

    def cell(self, code: str) -> str:
        """How the table holds a code."""
        return self.value_labels.get(code, code) if self.categorical else code

    def shown(self, cell: str) -> str:
        """A cell's label, or the cell itself."""
        if self.categorical or not self.value_labels:
            return cell
        code = re.sub(
            r"^(-?)0*(\d+?)(\.0+)?$" if self.schema_type == "integer" else r"^(-?)(\d+)\.0+$", r"\1\2", cell
        )
        return self.value_labels.get(cell) or self.value_labels.get(code, cell)

    def overruled(self, kind: Kind | None = None, missing: Sequence[str] = ()) -> "Variable":
        """With further missing codes, and as `kind`. What was declared of another kind no longer holds."""
        variable = replace(self, missing=tuple(dict.fromkeys((*self.missing, *map(self.cell, missing)))))
        if kind is None or self.kind in (None, kind):
            return replace(variable, kind=kind or self.kind)
        keys = {key: value for key, value in self.schema_keys.items() if key not in _KEYS_OF_A_TYPE}
        return replace(
            variable,
            kind=kind,
            categories=(),
            ordered=False,
            minimum=None,
            maximum=None,
            aliases={},
            date_format=None,
            schema_type=None,
            schema_keys=keys,
        )
