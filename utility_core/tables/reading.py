"""What is known of a table beside its cells: how it was read, and what its file declares."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

RULES = 2
"""The version of the rules that give cells their meaning. A study keeps the version of each table.

Any change to how types or missing cells are guessed raises it, and applies only from that version on.
2 reads codes as categories, rows of stars as values, and a time with an offset as written.
"""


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
    rules: int = RULES
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Variable:
    """What a file declares of one column."""

    label: str = ""
    """Its description, such as the survey's question."""
    stored_as: str | None = None
    """Arrow's name for the type that the file stores, which a release keeps where it can."""
    display: str | None = None
    """The file's own number or date format."""
    categorical: bool = False
    """A factor, or codes with value labels. The table's cells are then the labels."""
    value_labels: Mapping[str, str] = field(default_factory=dict)
    """Each code's label. No two are equal."""
    missing: tuple[str, ...] = ()
    """The cells that mean "not recorded"."""
    role: Literal["quasi_identifiers", "sensitive", "identifiers", "target"] | None = None
    hierarchy: tuple[tuple[str, ...], ...] = ()
    """A row for each value, with its ever broader labels."""

    @property
    def other_spellings(self) -> dict[str, str]:
        """From each cell to its code if the cells are labels, or to its label if they are codes."""
        if self.categorical:
            return {label: code for code, label in self.value_labels.items()}
        return dict(self.value_labels)
