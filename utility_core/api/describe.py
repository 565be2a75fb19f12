"""`describe`: draft a table's codebook."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import pandas as pd

from utility_core import display
from utility_core.api.arguments import CodebookSource, Columns, load_codebook, read_named
from utility_core.output import write_file
from utility_core.tables.codebook.codebook import Codebook
from utility_core.tables.codebook.draft import draft_codebook
from utility_core.tables.codebook.schema import codebook_bytes, codebook_document
from utility_core.tables.codebook.wording import values_text
from utility_core.tables.columns.column import original_column
from utility_core.tables.columns.doubts import column_warnings
from utility_core.tables.constraints.constraint import declared_constraints
from utility_core.tables.formats.read import Source
from utility_core.tables.original import Original
from utility_core.tables.reading import Kind
from utility_core.tables.receipt import describe_reading
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Description(display.Result, Mapping[str, Any]):
    """A drafted codebook. As a mapping it is the Table Schema, so it can be given as `codebook=`."""

    _table: Table
    _codebook: Codebook

    @property
    def warnings(self) -> tuple[str, ...]:
        table, variables = self._table, self._codebook.variables
        untyped = (name for name, variable in variables.items() if variable.kind is None)
        bounded = (
            original_column(table, name, one) for name, one in variables.items() if one.minimum is not None
        )
        return (
            *table.reading.warnings,
            *(warning for column in bounded for warning in column_warnings(table, column)),
            *(f"'{name}' has stray cells, so it has no type in the draft. Correct them." for name in untyped),
        )

    def table(self) -> pd.DataFrame:
        """One row for each column: its type, its categories or bounds, and its missing codes."""
        return pd.DataFrame(
            {
                "Column": name,
                "Type": variable.kind or "",
                "Values": values_text(variable),
                "Missing codes": ", ".join(variable.missing),
            }
            for name, variable in self._codebook.variables.items()
        )

    def write(self, path: str | PathLike[str]) -> None:
        write_file(path, codebook_bytes(self._codebook))

    def content(self) -> dict[str, Any]:
        return codebook_document(self._codebook)

    def blocks(self) -> list[display.Block]:
        return [
            *display.text("h2", self._table.name),
            *display.text("p", *describe_reading(self._table)),
            *display.frame_table(self.table(), left=4),
            *display.text(
                "note",
                "Check each type: whole numbers that may be codes are drafted as categories.",
                "The draft shows real values, such as each column's extremes, so keep it with the data.",
            ),
        ]

    def __getitem__(self, key: str) -> Any:
        return self.content()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.content())

    def __len__(self) -> int:
        return len(self.content())

    def __repr__(self) -> str:
        return f"Description({self._table.name!r}: {len(self._codebook.variables):,} columns)"


def describe(
    table: Source,
    *,
    codebook: CodebookSource = None,
    constraints: str | Sequence[str] | None = None,
    column_types: Mapping[str, Kind] | None = None,
    missing: Mapping[str, Any] | None = None,
    drop: Columns = None,
    id_column: str | None = None,
    person: Columns = None,
    household: str | None = None,
    read_options: Mapping[str, Any] | None = None,
) -> Description:
    """Draft a codebook from a table's cells. It lists no value of an identifier or of free text.

    Args:
        table: A data frame or a path.
        codebook: One to complete. `column_types` and `missing` overrule it, as everywhere.
        constraints: What every row must meet, to be written into the draft.
        drop: Identifiers that may not be recognised as such; so are `id_column`, `person` and `household`.

    Raises:
        InputError: For any bad input.
    """
    keys = {"drop": drop, "id_column": id_column, "person": person, "household": household}
    roles = Roles.from_arguments(
        keys | {"column_types": column_types, "missing": missing, "constraints": constraints}
    )
    declared, read = load_codebook(codebook), read_named(table, "table", {"read_options": read_options})
    if roles.constraints:
        declared_constraints(
            Original(read, replace(roles, quasi_identifiers=tuple(read.columns)), declared=declared)
        )
    return Description(read, draft_codebook(read, roles, declared))
