"""A release as bytes: for publishing, and for keeping in a workspace."""

import io

import pandas as pd

from utility_core.anonymize.make import shuffled
from utility_core.output import csv_bytes
from utility_core.tables.table import Table


def publish(table: Table, *, shuffle: bool, secret: str | None = None) -> bytes:
    return csv_bytes((shuffled(table, secret) if shuffle else table).frame)


def pack(table: Table) -> bytes:
    return table.frame.to_parquet(index=False, compression="zstd")


def unpack(content: bytes, name: str, made_from: str) -> Table:
    return Table.from_frame(pd.read_parquet(io.BytesIO(content)), name, made_from=made_from)
