"""A release made here, as a table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from utility_core.tables.codes import is_among
from utility_core.tables.original import Original
from utility_core.tables.reading import Reading, Variable
from utility_core.tables.table import Maker, Table


def derived_table(
    original: Original, columns: Mapping[str, Any], name: str, made_by: Maker | None = None
) -> Table:
    """The original without its direct identifiers, and with `columns` in place of its own.

    If the method does not keep the rows, nothing of the original passes through: there is only `columns`.
    """
    changed = Table.from_frame(pd.DataFrame(dict(columns)), name).frame
    kept = [column for column in original.table.columns if column not in original.roles.identifiers]
    if made_by and not made_by.keeps_rows:
        kept = [column for column in kept if column in columns]
    frame = pd.DataFrame({c: (changed if c in columns else original.table.frame)[c] for c in kept})
    source = original.table
    variables = {}
    for c in kept:
        variable = source.variable(c)
        if c in original.roles.missing:
            variable = replace(
                variable,
                missing=tuple(source.labels(c)[is_among(source.labels(c), original.column(c).missing_codes)]),
            )
        variables[c] = _declared(variable, frame[c] if c in columns else None)
    return Table(
        name,
        frame,
        Reading(rules=source.reading.rules),
        made_from=source.digest,
        made_by=made_by,
        variables={c: own for c, own in variables.items() if own != Variable()},
        raw={c: cells for c, cells in source.raw.items() if c in kept and c not in columns},
    )


def _declared(variable: Variable, changed: pd.Series | None) -> Variable:
    """What a release may say of a column. A hierarchy or an unused label would list the hidden values."""
    variable = replace(variable, role=None, hierarchy=())
    if changed is None:
        return variable
    cells = set(changed.cat.categories)
    used = {
        code: text for code, text in variable.value_labels.items() if variable.categorical and text in cells
    }
    return replace(variable, value_labels=used, missing=tuple(c for c in variable.missing if c in cells))
