"""How a file is to store a column of `dp`'s: by its synthetic cells and the header, not by the real rows."""

import numpy as np
import pandas as pd
import pyarrow as pa

from utility_core.anonymization.synthesis.cells import shown_as
from utility_core.anonymization.synthesis.domains import RARE, Domain
from utility_core.tables.columns.headers import CODES, header_meaning
from utility_core.tables.columns.labels import SUPPRESSED, cells
from utility_core.tables.formats import times
from utility_core.tables.formats.typed import guessed_values, type_name
from utility_core.tables.formats.value_labels import distinct_labels, mostly_labelled
from utility_core.tables.reading import Variable
from utility_core.tables.table import Table

_UNTYPED = ("text", "data frame", "ARX project")
_TYPES = (pa.int64(), pa.float64(), pa.date32(), pa.timestamp("us"), pa.bool_())


def stored(source: Table, name: str, domain: Domain, column: np.ndarray) -> tuple[pd.Categorical, Variable]:
    """The cells as a table holds them, and what it declares of them."""
    codes, distinct = pd.factorize(column, sort=True)
    distinct[distinct == RARE] = SUPPRESSED
    texts, declared = distinct.tolist(), domain.declared
    missing = [code for code in declared.missing if code in texts]
    recorded = ~pd.Index(texts).isin(["", SUPPRESSED, *missing])
    values = pd.Index(distinct[recorded], dtype="str")
    categorical = mostly_labelled(values.tolist(), declared.header_labels)
    named = {**declared.header_labels, **({} if categorical else declared.value_labels)}
    used = {code: label for code, label in named.items() if code in (texts if categorical else missing)}
    stored_as = None
    if source.reading.format not in _UNTYPED:
        stored_as = _stored_as(
            values,
            shown_as(source, name),
            declared.kind != "categorical" or header_meaning(name) not in CODES,
        )
    if stored_as == times.CLOCK and (micros := times.parse_times(values, stored_as)) is not None:
        stored_as = times.lossless_kind(micros, stored_as)
        distinct[recorded] = times.time_cells(micros, stored_as).to_pylist()
    variable = Variable(
        label=declared.label,
        stored_as=stored_as,
        display=declared.display,
        categorical=categorical,
        value_labels=distinct_labels(used, texts),
    )
    variable = variable.overruled(missing=missing)
    return cells(codes, map(variable.cell, distinct)), variable


def _stored_as(values: pd.Index, shown: str | None, may_be_numbers: bool) -> str:
    for kind in filter(None, (shown, times.CLOCK)):
        if len(values) and times.is_time(values, kind).all():
            return kind
    typed = guessed_values(values, _TYPES) if len(values) and may_be_numbers else None
    return "string" if typed is None else type_name(typed.type)
