"""A release made here, as a table."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from utility_core.tables.original import Original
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
    return Table(name, frame, made_from=original.table.digest, made_by=made_by)
