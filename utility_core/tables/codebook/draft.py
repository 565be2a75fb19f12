"""A codebook drafted from a table's cells, for its owner to correct."""

from dataclasses import replace

import numpy as np
import pandas as pd

from utility_core.tables.codebook.codebook import Codebook
from utility_core.tables.columns.codes import is_among, likely_codes
from utility_core.tables.columns.column import Column, original_column
from utility_core.tables.columns.dates import formatted_dates
from utility_core.tables.columns.recognise import DIRECT, meanings
from utility_core.tables.columns.values import COMMA, MISSING, matches
from utility_core.tables.original import check_table, looks_like_id, with_settings
from utility_core.tables.reading import Variable
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table

# A longer list is more than a person will check, and is more likely to hold keys than answers.
_MOST_CATEGORIES = 100
_PHRASE = r"(?s)(\S+\s+){3}.*|.{40,}"
_WHOLE = r"(0|-?[1-9]\d{0,14})(\.0+)?"


def draft_codebook(table: Table, roles: Roles, declared: Codebook | None = None) -> Codebook:
    """A field for every column. Those that `declared` gives a type stay as they are."""
    declared, roles = (declared or Codebook()).resolved(table), roles.resolved(table)
    table = declared.applied(table)
    merged = with_settings(declared, table, roles)
    check_table(table, merged, declared.variables)
    keys = {*roles.identifiers, *roles.keys, roles.id_column}
    keys |= {name for name, meaning in meanings(table).items() if meaning in (*DIRECT, "household")}
    variables = {
        name: variable if variable.schema_type else _drafted(table, name, variable, is_key=name in keys)
        for name, variable in merged.variables.items()
    }
    return replace(merged, variables=variables, derived_from_data=True)


def _drafted(table: Table, name: str, variable: Variable, *, is_key: bool) -> Variable:
    column, guessed = original_column(table, name, variable), variable.kind is None
    labels, is_key = column.labels, is_key or looks_like_id(column)
    hidden, absent = matches(labels, r"\**"), column.missing
    if not column.ordered and len(column.distinct) - len(column.marks) > 1 and not variable.categorical:
        absent = absent | labels.isin(column.marks)
    absent = absent & ~hidden
    new = absent & ~is_among(labels, variable.missing)
    marks = labels[new]
    remarks = ~matches(marks, MISSING) & (column.counts[new] == 1) & (is_key | matches(marks, _PHRASE))
    if len(column.unread) or remarks.any():  # these are no missing codes, and would contradict a type
        return replace(variable, kind=None)
    variable = replace(variable, kind=column.kind, missing=(*variable.missing, *marks))
    decimal = "," if column.style == COMMA else table.options.decimal
    variable = replace(variable, decimal=decimal) if column.kind == "numeric" else variable
    ends = np.concatenate([column.low, column.high])
    ends = ends[np.isfinite(ends)]
    whole = not (ends % 1).any()
    type_name = {"numeric": "integer" if whole and decimal != "," else "number", "categorical": "string"}.get(
        column.kind, "date" if whole else "datetime"
    )
    if is_key:
        return replace(variable, schema_type=type_name)
    values = ~absent & (labels != "")
    proposed = guessed and likely_codes(column)
    if not column.ordered or (proposed and matches(labels[values & ~hidden], _WHOLE).all()):
        return _with_categories(column, replace(variable, kind="categorical", decimal=None), values & ~hidden)
    if variable.minimum is None and variable.maximum is None:
        variable = replace(variable, minimum=float(ends.min()), maximum=float(ends.max()))
    variable = replace(variable, schema_type=type_name)
    return _with_date_format(column, variable) if column.kind == "date" else variable


def _with_categories(column: Column, variable: Variable, listed: np.ndarray) -> Variable:
    """Free text is not listed: many different cells, mostly single ones, or a phrase that stands once."""
    labels, once = column.labels[listed], column.counts[listed] == 1
    named = [code for code in variable.value_labels if variable.cell(code) not in variable.missing]
    numbers = matches(labels, _WHOLE).all()
    if named and variable.categorical:
        free = 2 * once.sum() > max(column.counts.sum(), _MOST_CATEGORIES)
    else:
        single = 2 * once.sum() > len(labels) and not (numbers and labels.str.len().max() <= 2)
        free = len(labels) > _MOST_CATEGORIES or single or matches(labels[once], _PHRASE).any()
    if free or not len(labels):
        return variable
    code_of = variable.other_spellings if variable.categorical else {}
    codes = pd.Index([*named, *(code_of.get(label, label) for label in labels)], dtype="str").unique()
    if not matches(codes, _WHOLE).all() or variable.stored_as == "string":
        return replace(variable, categories=tuple(map(variable.cell, codes)))
    ordered = sorted({int(float(code)) for code in codes})
    return replace(variable, schema_type="integer", categories=tuple(variable.cell(str(n)) for n in ordered))


def _with_date_format(column: Column, variable: Variable) -> Variable:
    """A format is named only if it fixes the day and the century, and fits every single date."""
    single, style = column.low == column.high, column.date_style
    labels, days = column.labels[single], column.value[single]
    if variable.date_format or matches(labels, r"\d{4}-\d\d-\d\d").all():
        return variable
    if "%d" in style.form and "%Y" in style.form and np.array_equal(formatted_dates(labels, style), days):
        return replace(variable, date_format=style.form)
    return replace(variable, schema_keys={**variable.schema_keys, "format": "any"})
