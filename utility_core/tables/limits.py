"""How large a table may be."""

from utility_core.errors import InputError

MAX_BYTES = 1_500_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 600_000_000
# A sheet is read as one dense block of objects, which costs far more for each cell than a CSV file.
MAX_SHEET_CELLS = 50_000_000


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"'{name}' holds more than the limit of {MAX_BYTES / 1e9:g} GB unpacked. "
            "Remove the columns that you do not need, or take a sample of its rows."
        )


def check_shape(name: str, rows: int, columns: int, most_cells: int = MAX_CELLS) -> None:
    for count, limit, unit in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, most_cells, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"'{name}' has more than the limit of {limit:,} {unit}. "
                "Remove the columns that you do not need, or take a sample of its rows."
            )
