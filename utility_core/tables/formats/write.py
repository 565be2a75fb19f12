"""A release as a file."""

import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from utility_core.errors import InputError, quoted
from utility_core.output import could_run, csv_bytes, write_file
from utility_core.tables.columns.column import original_column
from utility_core.tables.columns.values import COMMA, MISSING, also_in, matches
from utility_core.tables.formats.missing_codes import blanked_notes, without_numeric_codes
from utility_core.tables.formats.times import DURATION, time_kind
from utility_core.tables.formats.typed import declared_values, text_values
from utility_core.tables.formats.write_statistical import SPSS, STATA, ZSAV
from utility_core.tables.formats.write_workbook import check_fits, workbook_bytes
from utility_core.tables.reading import Reading
from utility_core.tables.table import Table

_UNWRITTEN = (
    *(".xls", ".xlsb", ".xlsm", ".ods", ".zip", ".bz2", ".xz", ".json", ".por", ".sas7bdat", ".xpt"),
    *(".rds", ".rdata", ".rda", ".deid"),
)


@dataclass(frozen=True)
class FileFormat:
    title: str
    read_as: str | None
    """The `Reading.format` of the originals whose releases take it by default."""
    write: Callable[[Table, Table | None], bytes]
    notes: Callable[[Table, Table | None], list[str]] = lambda table, like: []
    declares_missing: bool = False
    """Whether the file can say that a number is a missing code."""


def table_bytes(table: Table, file_name: str, like: Table | None = None) -> bytes:
    """The table in the format that `file_name` ends in; CSV if that is no other.

    With `like`, a CSV file has that table's separator, encoding, line ends and decimal commas.
    """
    chosen = file_format(file_name)
    return chosen.write(table if chosen.declares_missing else without_numeric_codes(table), like)


def write_table(table: Table, path: str | os.PathLike[str], like: Table | None = None) -> list[str]:
    """Write the file whole or not at all, and give `writing_notes`."""
    write_file(path, table_bytes(table, str(path), like))
    return writing_notes(table, str(path), like)


def writing_notes(table: Table, file_name: str, like: Table | None = None) -> list[str]:
    """Whatever the file would not hold exactly as the table does, such as the count of escaped cells."""
    chosen = file_format(file_name)
    return [*([] if chosen.declares_missing else blanked_notes(table)), *chosen.notes(table, like)]


def file_format(file_name: str) -> FileFormat:
    suffix = Path(file_name.lower().removesuffix(".gz")).suffix
    if suffix in _UNWRITTEN:
        raise InputError(
            f"Cannot write '{file_name}'. Give a name that ends in one of {', '.join(FORMATS)} or .csv.gz.",
            "out",
        )
    return FORMATS.get(suffix, FORMATS[".csv"])


def default_suffix(original: Table) -> str:
    """That of the original's format, or of CSV if releases cannot be written in it."""
    if original.reading.separator == "\t":
        return ".tsv"
    read_as = original.reading.format.removesuffix(" portable")
    return next((suffix for suffix, known in FORMATS.items() if known.read_as == read_as), ".csv")


def escaped_cells(table: Table) -> int:
    """How many cells and column names a CSV file has an apostrophe before."""
    count = sum(map(could_run, table.columns))
    for _, cells in table.as_written().items():
        labels = cells.cat.categories
        signed = np.flatnonzero(matches(labels, r"(?s)[\s\pZ\pC]*[-+=@].*"))
        count += int(cells.cat.codes.isin([place for place in signed if could_run(labels[place])]).sum())
    return count


def _text_bytes(table: Table, like: Table | None, separator: str | None = None) -> bytes:
    dialect, frame = like.reading if like else Reading(), table.as_written()
    if like and like.reading.separator:
        for name in table.columns:
            if _needs_decimal_commas(table, like, name):
                frame[name] = table.frame[name].map(lambda cell: cell.replace(".", ","))
    separator = separator or ("," if dialect.separator in (None, "\t") else dialect.separator)
    content = csv_bytes(frame, str(separator), dialect.line_end)
    encoding = _encoding(table, like)
    return content if encoding == "utf-8" else content.decode().encode(encoding)


def _needs_decimal_commas(table: Table, like: Table, name: str) -> bool:
    """For numbers computed here, in a column that the original writes with decimal commas."""
    labels = table.labels(name)
    if (
        name not in like.columns
        or not table.made_by
        or not matches(labels, rf"-?\d+(\.\d+)?|{MISSING}").all()
    ):
        return False
    if table.made_by.private:  # one person can tip the style that is guessed
        return like.options.decimal == ","
    return not also_in(labels, like.labels(name)).all() and original_column(like, name).style == COMMA


def _encoding(table: Table, like: Table | None) -> str:
    encoding = (like and like.reading.encoding) or "utf-8"
    if not encoding.startswith("utf"):
        try:
            for name, cells in table.as_written().items():
                "".join([name, *cells.cat.categories]).encode(encoding)
        except UnicodeError:
            return "utf-8-sig"
    return encoding


def _text_notes(table: Table, like: Table | None) -> list[str]:
    notes = []
    if durations := [name for name in table.columns if time_kind(table.variable(name).stored_as) == DURATION]:
        notes.append(f"The durations in {quoted(durations)} are written as seconds.")
    if count := escaped_cells(table):
        notes.append(
            f"{count:,} cell(s) that a spreadsheet could run as a formula have an apostrophe in front."
        )
    if like and like.reading.encoding not in (None, _encoding(table, like)):
        notes.append(f"The file is in UTF-8, as {like.reading.encoding} lacks some of its characters.")
    return notes


def _parquet_bytes(table: Table, like: Table | None) -> bytes:
    import pyarrow.parquet as pq

    def column(name: str, cells: pd.Series) -> pa.Array:
        labels, codes = cells.cat.categories, cells.cat.codes.to_numpy()
        if (stored_as := table.variable(name).stored_as) is None:
            return pa.DictionaryArray.from_arrays(codes, pa.array(labels.tolist(), pa.string()))
        values = declared_values(labels, stored_as)
        return (text_values(labels) if values is None else values).take(codes)

    content = io.BytesIO()
    columns = {name: column(name, cells) for name, cells in table.as_written().items()}
    pq.write_table(pa.table(columns), content, compression="zstd")
    return content.getvalue()


FORMATS = {
    ".csv": FileFormat("CSV", "text", _text_bytes, _text_notes),
    ".tsv": FileFormat("TSV", None, lambda table, like: _text_bytes(table, like, "\t"), _text_notes),
    ".xlsx": FileFormat(
        "Excel", "workbook", lambda table, _: workbook_bytes(table), lambda table, _: check_fits(table)
    ),
    ".parquet": FileFormat("Parquet", "Parquet", _parquet_bytes),
    ".sav": FileFormat("SPSS", "SPSS", SPSS.write, SPSS.notes, declares_missing=True),
    ".zsav": FileFormat("SPSS, compressed", None, ZSAV.write, ZSAV.notes, declares_missing=True),
    ".dta": FileFormat("Stata", "Stata", STATA.write, STATA.notes, declares_missing=True),
}
