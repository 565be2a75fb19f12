"""A release as a file."""

from pathlib import Path

from utility_core.output import csv_bytes
from utility_core.tables.table import Table


def table_bytes(table: Table, file_name: str) -> bytes:
    """The table in the format that `file_name` ends in."""
    if Path(file_name).suffix.lower() == ".parquet":
        return table.frame.to_parquet(index=False, compression="zstd")
    return csv_bytes(table.frame)
