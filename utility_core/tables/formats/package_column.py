"""One column in the terms of SPSS or Stata: its values, labels, missing codes and format."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from utility_core.tables.columns.labels import SUPPRESSED
from utility_core.tables.formats import times
from utility_core.tables.formats.missing_codes import numeric_codes, spss_codes, stata_tags
from utility_core.tables.formats.typed import guessed_values, stays_text
from utility_core.tables.reading import Variable
from utility_core.tables.table import Table

_TIME_FORMATS = {
    "SPSS": {
        times.DATE: "DATE11",
        times.TIMESTAMP: "DATETIME20",
        times.MONTH: "MOYR8",
        times.QUARTER: "QYR8",
        times.CLOCK: "TIME8",
        times.DURATION: "TIME11",
    },
    # Stata has no format for a duration: it would show 61:30:00 as 13:30:00.
    "Stata": {
        times.DATE: "%td",
        times.TIMESTAMP: "%tc",
        times.MONTH: "%tm",
        times.QUARTER: "%tq",
        times.CLOCK: "%tcHH:MM:SS",
    },
}
_NUMBER_FORMATS = {
    "SPSS": r"(F|COMMA|DOT|DOLLAR|PCT|N|E|WKDAY)\d+(\.\d+)?",
    "Stata": r"%-?(\d+[.,]\d+[efg]c?|ty.*)",
}
_NOT_IN_SPSS = r"[A-Z]+|(DATE[5-8]|TIME[2-4]|DATETIME([7-9]|1[0-6]))(\.\d*)?|.*\."
"""SAS's formats that have the name of one of SPSS's, but no width that SPSS allows."""


@dataclass(frozen=True)
class PackageColumn:
    distinct: np.ndarray
    """The value of each distinct cell. Among Stata's numbers, a letter is a missing code."""
    rows: np.ndarray
    value_labels: dict[Any, str] = field(default_factory=dict)
    missing: list[Any] = field(default_factory=list)
    display: str | None = None
    categorical: bool = False
    recoded: tuple[str, ...] = ()
    """What became of each missing code that could not stay as it was."""
    as_seconds: bool = False

    @property
    def has_unused_labels(self) -> bool:
        return not self.value_labels.keys() <= {*self.distinct.tolist(), *self.missing}

    def values(self) -> pd.Series:
        return pd.Series(self.distinct[self.rows])


def package_column(table: Table, name: str, package: str) -> PackageColumn:
    """Labels go back to their codes. A column that has gained ranges or sets is text."""
    variable, cells = table.variable(name), table.raw.get(name, table.frame[name].array)
    # Untrimmed text is kept, but a padded missing code is still that code.
    trimmed = cells.categories.str.strip()
    labels = cells.categories.where(~trimmed.isin(variable.missing), trimmed)
    code_of = variable.other_spellings if variable.categorical else {}
    codes = pd.Index([code_of.get(label, label) for label in labels], dtype="str")
    states = [code_of.get(cell, cell) for cell in variable.missing if cell]
    # Where the original held numbers or dates, a star was put there here.
    hidden = [SUPPRESSED] if (variable.stored_as or states) and SUPPRESSED in codes else []
    recorded = ~codes.isin(["", *states, *hidden])
    as_text = stays_text(table, name)
    if as_text or (found := _numbers(codes[recorded], variable, package)) is None:
        # Stata has no labels for text, and a set of labels has no code.
        if as_text and package == "SPSS" and labels.isin([*code_of, *variable.missing, ""]).all():
            column = _text_column(codes, cells.codes, states, numeric_codes(table, name), package)
            return replace(column, value_labels=dict(variable.value_labels), categorical=variable.categorical)
        return _text_column(labels, cells.codes, list(variable.missing), numeric_codes(table, name), package)
    numbers, display = found
    if hidden and "" in codes:  # the package's own missing value is taken
        states.append(SUPPRESSED)
    states = list(dict.fromkeys(states))
    new: dict[str, Any]
    if package == "SPSS":
        new, missing = spss_codes({code: _number(code) for code in states}, numbers)
    else:
        new = stata_tags(states)
        missing = list(new.values())
    distinct = np.full(len(codes), np.nan, object if package == "Stata" and new else float)
    distinct[recorded] = numbers.tolist()
    named = {
        number: label
        for code, label in variable.value_labels.items()
        if code not in states and (number := _number(code)) is not None
    }
    if package == "Stata":  # which labels only whole numbers
        named = {int(n): label for n, label in named.items() if n.is_integer() and abs(n) < 2e9}
    labelled: dict[Any, str] = dict(named)
    recoded = []
    for code in states:
        if code not in new:
            recoded.append(f"'{code}' is blank")
            continue
        distinct[codes == code] = value = new[code]
        spelled = f".{value}" if package == "Stata" else f"{value:.15g}"
        changed = spelled != code and value != _number(code)
        recoded += [f"'{code}' is {spelled}"] * changed
        if label := variable.value_labels.get(code, code if changed else None):
            labelled[value] = label
    as_seconds = times.time_kind(variable.stored_as) == times.DURATION and not times.scale_of(
        package, display
    )
    return PackageColumn(
        distinct, cells.codes, labelled, missing, display, variable.categorical, tuple(recoded), as_seconds
    )


def _text_column(
    texts: pd.Index, rows: np.ndarray, codes: list[str], numeric: list[str], package: str
) -> PackageColumn:
    """SPSS declares three codes of 8 bytes for text, and Stata none. Other numeric codes are left blank."""
    fitting = [code for code in dict.fromkeys([*numeric, *codes]) if 0 < len(code.encode()) <= 8]
    declared = fitting[:3] if package == "SPSS" else []
    blanked = [code for code in numeric if code not in declared]
    distinct = texts.where(~texts.isin(blanked), "").to_numpy(object)
    return PackageColumn(distinct, rows, missing=declared, recoded=tuple(f"'{c}' is blank" for c in blanked))


def _number(code: str) -> float | None:
    return float(code) if re.fullmatch(r"-?\d+(\.\d+)?(e[-+]?\d\d?)?", code) else None


def _numbers(cells: pd.Index, variable: Variable, package: str) -> tuple[np.ndarray, str | None] | None:
    """The cells as the package's numbers, with their format. None if they are not all numbers or times."""
    stored = times.time_kind(variable.stored_as)
    for kind in filter(None, (stored, *((times.DATE, times.TIMESTAMP) if len(cells) else ()))):
        if (micros := times.parse_times(cells, kind)) is None:
            continue
        kept = kind == stored and not re.fullmatch(_NOT_IN_SPSS, variable.display or "")
        for display in (variable.display if kept else None, _TIME_FORMATS[package].get(kind)):
            scale = times.scale_of(package, display)
            if scale and (numbers := scale.numbers(micros)) is not None:
                return numbers, display
    values = guessed_values(cells)
    if values is None or (pa.types.is_integer(values.type) and (np.abs(values.to_numpy()) > 2**53).any()):
        return None
    numbers = values.to_numpy().astype(float)
    if re.fullmatch(_NUMBER_FORMATS[package], variable.display or ""):
        return numbers, variable.display
    return numbers, "F12.0" if package == "SPSS" and not (numbers % 1).any() else None
