"""A column of a statistics package, with its value labels and missing codes, as cells and a `Variable`."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa

from utility_core.tables.formats.typed import type_name
from utility_core.tables.reading import Variable
from utility_core.tables.table import cell_texts, clean


def decoded(
    column: pa.DictionaryArray,
    variable: Variable,
    value_labels: Mapping[Any, str],
    is_missing: Callable[[Any], bool],
    *,
    timed: bool = False,
) -> tuple[pa.DictionaryArray, Variable]:
    """The cells are the labels if most values have one. An age with a label for 99 alone stays a number."""
    variable = replace(variable, stored_as=variable.stored_as or type_name(column.type))
    values = column.dictionary.to_pylist()
    absent = [is_missing(value) for value in values]
    if not value_labels and not any(absent):
        return column, variable
    codes = cell_texts(column.dictionary).to_pylist()
    header = {code_text(code): clean(str(label)) for code, label in value_labels.items()}
    header = {code: label for code, label in header.items() if code and label}
    named = distinct_labels(header, codes)
    recorded = [code for code, missing in zip(codes, absent, strict=True) if code and not missing]
    categorical = not timed and mostly_labelled(recorded, named)
    cells = [named.get(code, code) for code in codes] if categorical else codes
    variable = replace(
        variable,
        categorical=categorical,
        value_labels=named,
        header_labels=header,
        missing=tuple(cell for cell, missing in zip(cells, absent, strict=True) if missing),
    )
    if categorical:
        column = pa.DictionaryArray.from_arrays(column.indices, pa.array(cells, pa.string()))
    return column, variable


def mostly_labelled(codes: list[str], named: Mapping[str, str]) -> bool:
    return 2 * sum(code in named for code in codes) > len(codes)


def code_text(code: Any) -> str:
    return cell_texts(pa.array([code]))[0].as_py()


def distinct_labels(named: dict[str, str], codes: list[str]) -> dict[str, str]:
    """Two codes with one label stay two values, as do a label and an equal code that has none."""
    named = {code: label for code, label in named.items() if code and label}
    uses = Counter([*named.values(), *(code for code in codes if code not in named)])
    return {code: label if uses[label] == 1 else f"{label} ({code})" for code, label in named.items()}
