"""A release made here, as a table."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from utility_core.tables.columns.codes import is_among
from utility_core.tables.original import Original
from utility_core.tables.reading import Variable
from utility_core.tables.table import Maker, Table

_IN_A_FILE = ("label", "stored_as", "display", "categorical", "value_labels", "missing")


def derived_table(
    original: Original,
    columns: Mapping[str, Any],
    name: str,
    made_by: Maker | None = None,
    dropped: Collection[str] = (),
    variables: Mapping[str, Variable] | None = None,
) -> Table:
    """The original without its direct identifiers and the `dropped`, and with `columns` in place of its own.

    If the method does not keep the rows, nothing of the original passes through: there is only `columns`.
    They are stored as the original's are, unless `variables` says how.
    """
    changed = Table.from_frame(pd.DataFrame(dict(columns)), name).frame if columns else pd.DataFrame()
    kept = [
        column for column in original.table.columns if column not in (*original.roles.identifiers, *dropped)
    ]
    if made_by and not made_by.keeps_rows:
        kept = [column for column in kept if column in columns]
    frame = pd.DataFrame({c: (changed if c in columns else original.table.frame)[c] for c in kept})
    source = original.table
    variables = {c: variables[c] for c in kept if c in variables} if variables else {}
    for c in [c for c in kept if c not in variables]:
        variable = source.variable(c)
        if c in original.roles.missing or original.declared.variable(c).missing or c in original.marked:
            variable = replace(
                variable,
                missing=tuple(source.labels(c)[is_among(source.labels(c), original.column(c).missing_codes)]),
            )
        variables[c] = _declared(variable, frame[c] if c in columns else None)
    return Table(
        name,
        frame,
        made_from=source.digest,
        made_by=made_by,
        variables={c: variable for c, variable in variables.items() if variable != Variable()},
        raw={c: cells for c, cells in source.raw.items() if c in kept and c not in columns},
    )


def _declared(variable: Variable, changed: pd.Series | None) -> Variable:
    """What a release may say of a column. A hierarchy or an unused label would list the hidden values."""
    variable = Variable(**{name: getattr(variable, name) for name in _IN_A_FILE})
    if changed is None or not (variable.value_labels or variable.missing):
        return variable
    cells = set(changed.cat.categories)
    used = {
        code: text
        for code, text in variable.value_labels.items()
        if variable.cell(code) in cells and (variable.categorical or code in variable.missing)
    }
    return replace(variable, value_labels=used, missing=tuple(c for c in variable.missing if c in cells))
