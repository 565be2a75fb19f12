"""A table as an SPSS or Stata file, with the labels and missing codes that still hold."""

import re
import tempfile
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from utility_core.errors import InputError
from utility_core.tables.labels import SUPPRESSED
from utility_core.tables.reading import Variable
from utility_core.tables.table import Table
from utility_core.tables.typed import guessed_values, stays_text

_TAG = re.compile(r"\.[a-z]")
"""Stata's missing values .a to .z."""
_RESERVED = re.compile(
    r"(?i:all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with)|byte|double|float|if|in|int|long|str\d+|strL|using"
)


@dataclass(frozen=True)
class _Encoded:
    """One column in the file's terms."""

    values: pd.Series
    value_labels: dict[Any, str]
    missing: list[Any]
    variable: Variable


@dataclass(frozen=True)
class Package:
    title: str
    longest_name: int
    save: Callable[[dict[str, _Encoded], dict[str, Any], Path], None]

    def write(self, table: Table, like: Table | None = None) -> bytes:
        import pyreadstat

        names = self._names(table)
        columns = {names[n]: _encode(table, n, cells, self) for n, cells in table.as_written().items()}
        labels = {
            new: table.variable(old).label or (old if old != new else None) for old, new in names.items()
        }
        with tempfile.TemporaryDirectory() as folder:  # the library writes only to a path
            path = Path(folder) / "release"
            try:
                self.save(columns, {"column_labels": labels}, path)
            except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
                raise InputError(
                    f"'{table.name}' cannot be a {self.title} file ({error}). Write CSV instead."
                ) from error
            return path.read_bytes()

    def notes(self, table: Table, like: Table | None = None) -> list[str]:
        notes = []
        if renamed := [f"'{old}' is '{new}'" for old, new in self._names(table).items() if old != new]:
            more = f" and {len(renamed) - 5:,} more" if len(renamed) > 5 else ""
            notes.append(f"{self.title} does not allow some column names: {', '.join(renamed[:5])}{more}.")
        padded = sum(int(pd.Series(cells).str.endswith(" ").sum()) for cells in table.raw.values())
        if padded:
            notes.append(f"{padded:,} cell(s) end in spaces, which {self.title} ignores.")
        return notes

    def _names(self, table: Table) -> dict[str, str]:
        names: dict[str, str] = {}
        taken: set[str] = set()
        for name in table.columns:
            stem = name
            if self is STATA:  # the library takes only ASCII names
                stem = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
            stem = re.sub(r"\W+" if self is STATA else r"[^\w.]+", "_", stem).strip("_.")
            stem = stem if stem[:1].isalpha() else f"x{stem}"
            stem += "_" * bool(_RESERVED.fullmatch(stem))
            new, copy = _cut(stem, self.longest_name), 1
            while new.casefold() in taken:
                copy += 1
                new = f"{_cut(stem, self.longest_name - 5)}_{copy}"
            names[name] = new
            taken.add(new.casefold())
        return names


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def _encode(table: Table, name: str, cells: pd.Series, package: Package) -> _Encoded:
    """Labels go back to their codes. A column that has gained ranges or sets is text."""
    variable, labels, rows = table.variable(name), cells.cat.categories, cells.cat.codes.to_numpy()
    code_of = variable.other_spellings if variable.categorical else {}
    codes = pd.Index([code_of.get(label, label) for label in labels], dtype="str")
    missing = [code_of.get(cell, cell) for cell in variable.missing]
    tagged = [code for code in missing if _TAG.fullmatch(code)] if package is STATA else []
    as_text = stays_text(table, name)
    # Where the original stored numbers or dates, a star was put there here, and is the package's own missing.
    blank = [*tagged, *([SUPPRESSED] if variable.stored_as else [])]
    values = None if as_text else guessed_values(codes.where(~codes.isin(blank), ""))
    if values is not None and pa.types.is_integer(values.type):
        values = values if all(abs(n or 0) <= 2**53 for n in values.to_pylist()) else None
    if values is None:
        # Stata has no labels for text, and a set of labels has no code.
        coded = as_text and package is not STATA and labels.isin([*code_of, *variable.missing, ""]).all()
        if coded:
            return _Encoded(pd.Series(codes[rows]), dict(variable.value_labels), missing, variable)
        return _Encoded(pd.Series(labels[rows]), {}, list(variable.missing), Variable())
    if pa.types.is_temporal(values.type):
        dates = values.take(rows).to_pandas()
        return _Encoded(dates, {}, [], Variable())

    def number(code: str) -> Any:
        return code[1] if code in tagged else float(code) if re.fullmatch(r"-?[\d.]+", code) else None

    series = values.take(rows).to_pandas().astype(float)
    if tagged:
        series = series.astype(object).mask(codes[rows].isin(tagged), pd.Series(codes[rows].str[1:]))
    named = {own: label for code, label in variable.value_labels.items() if (own := number(code)) is not None}
    return _Encoded(series, named, [own for own in map(number, missing) if own is not None], variable)


def _save_spss(columns: dict[str, _Encoded], options: dict[str, Any], path: Path, compress: bool) -> None:
    import pyreadstat

    def display(column: _Encoded) -> str | None:
        if column.values.dtype != float:
            return None
        if re.fullmatch(r"(F|COMMA|DOT|DOLLAR|PCT|N|E)\d+(\.\d+)?", column.variable.display or ""):
            return column.variable.display
        return None if (column.values.dropna() % 1).any() else "F12.0"

    pyreadstat.write_sav(
        pd.DataFrame({name: column.values for name, column in columns.items()}),
        str(path),
        compress=compress,
        row_compress=not compress,
        variable_value_labels={name: c.value_labels for name, c in columns.items() if c.value_labels},
        missing_ranges={name: own for name, c in columns.items() if (own := _spss_missing(c))},
        variable_format={name: shown for name, c in columns.items() if (shown := display(c))},
        variable_measure={name: "nominal" for name, c in columns.items() if c.variable.categorical},
        **options,
    )


def _spss_missing(column: _Encoded) -> list[Any]:
    """SPSS declares three codes, or a range and one code. Text codes have 8 bytes at most."""
    codes = sorted(code for code in column.missing if not isinstance(code, str) or len(code.encode()) <= 8)
    if len(codes) <= 3 or column.values.dtype != float:
        return codes[:3]
    recorded = column.values[~column.values.isin(codes)]
    for ranged, single in ((codes, []), (codes[1:], codes[:1]), (codes[:-1], codes[-1:])):
        if not recorded.between(ranged[0], ranged[-1]).any():
            return [{"lo": ranged[0], "hi": ranged[-1]}, *single]
    return codes[:3]


def _save_stata(columns: dict[str, _Encoded], options: dict[str, Any], path: Path) -> None:
    import pyreadstat

    def labels(column: _Encoded) -> dict[Any, str]:
        """Stata labels whole numbers and tags only."""
        return {
            code if isinstance(code, str) else int(code): label
            for code, label in column.value_labels.items()
            if isinstance(code, str) or (code.is_integer() and abs(code) < 2e9)
        }

    tags = {
        name: [code for code in c.missing if isinstance(code, str)]
        for name, c in columns.items()
        if c.values.dtype == object
    }
    pyreadstat.write_dta(
        pd.DataFrame({name: column.values for name, column in columns.items()}),
        str(path),
        version=14,
        variable_value_labels={name: own for name, c in columns.items() if (own := labels(c))},
        missing_user_values={name: own for name, own in tags.items() if own},
        **options,
    )


SPSS = Package("SPSS", 64, partial(_save_spss, compress=False))
ZSAV = Package("SPSS", 64, partial(_save_spss, compress=True))
STATA = Package("Stata", 32, _save_stata)
