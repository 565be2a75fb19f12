"""One line about a column of an original, whatever its role."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from utility_core.errors import InputError, quoted
from utility_core.tables.columns import Kind, original_column
from utility_core.tables.doubts import likely_missing_codes
from utility_core.tables.recognise import DIRECT, meanings
from utility_core.tables.spellings import merges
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
        column = original_column(table, name, kind, missing)
    except InputError:
        remarks.append(f"No cell can be read as {kind}.")
        column = original_column(table, name, "categorical", missing)
    if variable.missing:
        remarks.append(f"The file declares {quoted(variable.missing)} as missing.")
    if codes := likely_missing_codes(column):
        remarks.append(f"{quoted(codes)} may mean 'not recorded'.")
    common = np.argsort(-column.counts * ~column.missing, kind="stable")[:_EXAMPLES]
    examples = column.labels[common[~column.missing[common]]]
    return ColumnOverview(
        kind or column.kind,
        tuple(
            cell if len(cell) <= _LONGEST_EXAMPLE else cell[: _LONGEST_EXAMPLE - 1] + "…" for cell in examples
        ),
        len(column.distinct),
        int(column.counts[column.missing].sum()),
        tuple(filter(None, [*remarks, *column.notes])),
    )
