"""A table as an SPSS or Stata file, with the labels and missing codes that still hold."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from utility_core.errors import InputError, quoted
from utility_core.output import scratch_file
from utility_core.tables.formats.package_column import PackageColumn, package_column
from utility_core.tables.table import Table

CUT = "…"
"""Ends a label that was shortened."""

_RESERVED = re.compile(
    r"(?i:all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with)|byte|double|float|if|in|int|long|str\d+|strL|using"
)


@dataclass(frozen=True)
class Package:
    title: str
    longest_name: int
    longest_label: int
    longest_value_label: int
    """All three in bytes."""
    save: Callable[[pd.DataFrame, dict[str, PackageColumn], dict[str, Any], Path], None]

    def write(self, table: Table, like: Table | None = None) -> bytes:
        import pyreadstat

        names = self.names(table)
        columns = {new: package_column(table, old, self.title) for old, new in names.items()}
        frame = pd.DataFrame({name: column.values() for name, column in columns.items()})
        labels = _shortened(self.labels(table), self.longest_label)
        options = {
            "column_labels": {new: labels.get(old) for old, new in names.items()},
            "variable_value_labels": {
                name: _shortened(column.value_labels, self.longest_value_label)
                for name, column in columns.items()
                if column.value_labels
            },
            "variable_format": {name: column.display for name, column in columns.items() if column.display},
        }
        with scratch_file() as path:
            try:
                self.save(frame, columns, options, path)
            except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
                # The library does not say why a write failed. If the disk is the cause, this raises it.
                with path.open("ab") as file:
                    file.write(bytes(1 << 20))
                raise InputError(
                    f"'{table.name}' cannot be written for {self.title} ({error}). Write CSV instead."
                ) from error
            return path.read_bytes()

    def notes(self, table: Table, like: Table | None = None) -> list[str]:
        notes = []
        if renamed := [f"'{old}' is '{new}'" for old, new in self.names(table).items() if old != new]:
            notes.append(f"{self.title} does not allow some column names: {_listed(renamed)}.")
        columns = {name: package_column(table, name, self.title) for name in table.columns}
        if recoded := [f"{text} in '{name}'" for name, column in columns.items() for text in column.recoded]:
            notes.append(f"Missing codes are written in {self.title}'s own way: {_listed(recoded)}.")
        if seconds := [name for name, column in columns.items() if column.as_seconds]:
            notes.append(f"The durations in {quoted(seconds)} are written as seconds.")
        long = [name for name, text in self.labels(table).items() if len(text.encode()) > self.longest_label]
        long += [
            name
            for name, column in columns.items()
            if any(len(text.encode()) > self.longest_value_label for text in column.value_labels.values())
        ]
        if long:
            notes.append(
                f"Labels of {quoted(list(dict.fromkeys(long)))} are too long for {self.title}. "
                "They are shortened, and stay distinct."
            )
        if idle := [name for name, column in columns.items() if column.has_unused_labels]:
            notes.append(
                f"{quoted(idle)} keeps value labels that no row uses. Check that they name nobody, as those "
                "of deleted cases may."
            )
        padded = sum(int(pd.Series(cells).str.endswith(" ").sum()) for cells in table.raw.values())
        if padded:
            notes.append(f"{padded:,} cell(s) end in spaces, which {self.title} ignores.")
        return notes

    def labels(self, table: Table) -> dict[str, str]:
        """Each column's description, or else the name that it cannot keep."""
        names = self.names(table)
        labels = {old: table.variable(old).label or (old if old != new else "") for old, new in names.items()}
        return {name: label for name, label in labels.items() if label}

    def names(self, table: Table) -> dict[str, str]:
        """Each column's name in the file."""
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


def _listed(items: list[str]) -> str:
    return ", ".join(items[:5]) + (f" and {len(items) - 5:,} more" if len(items) > 5 else "")


def _shortened(labels: Mapping[Any, str], size: int) -> dict[Any, str]:
    """Labels of at most `size` bytes. Those that would become equal are numbered."""
    short = {label: label for label in labels.values() if len(label.encode()) <= size}
    taken = set(short)
    for label in labels.values():
        copy = 1
        while label not in short:
            end = CUT if copy == 1 else f"{CUT} ({copy})"
            if (cut := _cut(label, size - len(end.encode())) + end) not in taken:
                short[label] = cut
                taken.add(cut)
            copy += 1
    return {key: short[label] for key, label in labels.items()}


def _save_spss(
    frame: pd.DataFrame,
    columns: dict[str, PackageColumn],
    options: dict[str, Any],
    path: Path,
    compress: bool,
) -> None:
    import pyreadstat

    pyreadstat.write_sav(
        frame,
        str(path),
        compress=compress,
        row_compress=not compress,
        missing_ranges={name: column.missing for name, column in columns.items() if column.missing},
        variable_measure={name: "nominal" for name, column in columns.items() if column.categorical},
        **options,
    )


def _save_stata(
    frame: pd.DataFrame, columns: dict[str, PackageColumn], options: dict[str, Any], path: Path
) -> None:
    import pyreadstat

    tags = {name: column.missing for name, column in columns.items() if column.missing}
    pyreadstat.write_dta(frame, str(path), version=14, missing_user_values=tags, **options)


SPSS = Package("SPSS", 64, 255, 120, partial(_save_spss, compress=False))
ZSAV = Package("SPSS", 64, 255, 120, partial(_save_spss, compress=True))
STATA = Package("Stata", 32, 80, 32_000, _save_stata)
