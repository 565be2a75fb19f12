"""One line about a column of an original, whatever its role."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from utility_core.errors import InputError, quoted
from utility_core.tables.codebook.wording import values_text
from utility_core.tables.columns.column import Kind, original_column
from utility_core.tables.columns.doubts import likely_missing_codes
from utility_core.tables.columns.recognise import DIRECT, meanings
from utility_core.tables.columns.spellings import merges
from utility_core.tables.table import Table

_EXAMPLES = 3
_LONGEST_EXAMPLE = 24
_HINTS: dict[str | None, str] = {
    **{meaning: f"Looks like {words}." for meaning, words in DIRECT.items()},
    "birth_date": "Looks like birth dates.",
    "postcode": "Looks like postcodes.",
    "household": "Looks like a household key.",
    "weight": "Looks like a sample weight.",
}


@dataclass(frozen=True)
class ColumnOverview:
    kind: Kind
    examples: tuple[str, ...]
    """The commonest cells that are not missing."""
    distinct: int
    missing: int
    remarks: tuple[str, ...]


def overview(
    table: Table, name: str, kind: Kind | None, missing: Sequence[str], merged: bool
) -> ColumnOverview:
    variable = table.variable(name)
    remarks = [variable.label, _HINTS.get(meanings(table)[name])]
    table = table.respelled({name: merges(table, name)} if merged else {})
    try:
        column = original_column(table, name, variable.overruled(kind, missing))
    except InputError:
        remarks.append(f"No cell can be read as {kind}.")
        column = original_column(table, name, variable.overruled("categorical", missing))
    if values := values_text(variable.overruled(kind)):
        remarks.append(f"Codebook: {values}.")
    if in_file := [cell for cell in variable.missing if cell not in map(variable.cell, missing)]:
        remarks.append(f"The file declares {quoted(in_file)} as missing.")
    remarks += [
        f"{cell}: {variable.shown(cell)}." for cell in variable.missing if variable.shown(cell) != cell
    ]
    if column.ordered and column.marks:
        remarks.append(f"{quoted(column.marks)}: read as a missing code.")
    if codes := likely_missing_codes(column):
        remarks.append(f"{quoted(codes)} may mean 'not recorded'.")
    common = np.argsort(-column.counts * ~column.missing, kind="stable")[:_EXAMPLES]
    examples = map(variable.shown, column.labels[common[~column.missing[common]]])
    return ColumnOverview(
        kind or column.kind,
        tuple(
            cell if len(cell) <= _LONGEST_EXAMPLE else cell[: _LONGEST_EXAMPLE - 1] + "…" for cell in examples
        ),
        len(column.distinct),
        int(column.counts[column.missing].sum()),
        tuple(filter(None, [*remarks, *column.notes])),
    )
