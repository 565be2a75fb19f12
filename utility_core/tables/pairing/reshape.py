"""A release in another shape, brought to the original's: its column names, and one row a person."""

from dataclasses import replace

import numpy as np
import pandas as pd

from utility_core.errors import InputError
from utility_core.tables.columns.values import POINT, matches, plain_numbers
from utility_core.tables.limits import check_shape
from utility_core.tables.table import Table, group_rows, name_key

_ENDS = (("min", "max"), ("low", "high"), ("lower", "upper"), ("from", "to"), ("lo", "hi"))
_COUNTS = ("count", "counts", "n", "freq", "frequency", "size", "groupsize", "weight", "rows", "records")


def reshape(release: Table, original: Table) -> tuple[Table, list[str]]:
    """The release with the original's column names and a row for each person, and notes on what changed."""
    notes: list[str] = []
    exact = set(release.columns) & set(original.columns)
    renamed = {}
    for name in original.columns:
        found = release.find(name)
        if name not in exact and found is not None and found not in exact and found not in renamed:
            renamed[found] = name
    frame = release.frame.rename(columns=renamed)
    if renamed:
        shown = ", ".join(f"'{found}' is '{name}'" for found, name in list(renamed.items())[:5])
        notes.append(f"Columns are spelled differently: {shown}.")
    for name in original.columns:
        if name not in frame.columns:
            spare = [column for column in frame.columns if column not in original.frame.columns]
            if joined := _from_ends(frame, name, spare) or _from_flags(frame, name, spare, original):
                cells, parts, what = joined
                frame = frame.drop(columns=parts)
                frame[name] = Table.from_frame(pd.DataFrame({name: cells}), name).frame[name]
                notes.append(f"{len(parts)} columns are read as one {what} for '{name}'.")
    variables = {renamed.get(name, name): variable for name, variable in release.variables.items()}
    table = replace(release, frame=frame, variables=variables, raw={})
    if counted := _count_column(table, original):
        name, counts = counted
        check_shape(release.name, int(counts.sum()), len(table.columns))
        notes.append(f"{table.rows:,} rows stand for {counts.sum():,} people, as '{name}' says.")
        table = replace(table, frame=frame.drop(columns=name)).take(np.repeat(np.arange(table.rows), counts))
    return table, notes


def _from_ends(frame: pd.DataFrame, name: str, spare: list[str]) -> tuple[pd.Series, list[str], str] | None:
    keys, stem = {name_key(column): column for column in spare}, name_key(name)
    for first, last in _ENDS:
        for low_key, high_key in ((stem + first, stem + last), (first + stem, last + stem)):
            if low_key in keys and high_key in keys:
                parts = [keys[low_key], keys[high_key]]
                low, high = (frame[part].astype("str") for part in parts)
                ranges = ("[" + low.replace("", "-inf") + "; " + high.replace("", "inf") + "]").where(
                    low != high, low
                )
                return ranges, parts, "range"
    return None


def _from_flags(
    frame: pd.DataFrame, name: str, spare: list[str], original: Table
) -> tuple[pd.Series, list[str], str] | None:
    stem = name_key(name)
    flags = [
        column
        for column in spare
        if name_key(column).startswith(stem)
        and matches(frame[column].cat.categories, r"(?i)true|false|[01](\.0)?").all()
    ]
    if not flags:
        return None
    labels = original.labels(name).tolist()
    spelled = {name_key(f"{name}_{label}"): label for label in labels} | {f"{name}_{x}": x for x in labels}
    members = {c: label for c in flags if (label := spelled.get(c) or spelled.get(name_key(c)))}
    if not members:
        return None
    raised = [
        matches(frame[column].cat.categories, r"(?i)true|1(\.0)?")[frame[column].cat.codes]
        for column in members
    ]
    group, member = group_rows(raised)
    sets = [
        ",".join(m for m, flag in zip(members.values(), raised, strict=True) if flag[row]) for row in member
    ]
    return pd.Series(np.array(sets, dtype=object)[group]), list(members), "set"


def _count_column(release: Table, original: Table) -> tuple[str, np.ndarray] | None:
    given = release.options.count_column
    if given == "" or release.made_from:
        return None
    spare = [name for name in release.columns if name not in original.frame.columns]
    if not given and release.rows >= original.rows:
        return None
    for name in (
        [release.resolve(given)] if given else sorted(spare, key=lambda n: name_key(n) not in _COUNTS)
    ):
        counts = plain_numbers(release.labels(name), POINT)[release.codes(name)]
        if not (counts >= 0).all() or (counts % 1).any() or not 0 < counts.sum() < 1e15:
            if given:
                raise InputError(f"'{name}' in '{release.name}' does not hold counts. Choose another column.")
            continue
        # A column of class sizes beside every person sums to far more than the original's rows.
        nearer = abs(counts.sum() - original.rows) < original.rows - release.rows
        # Under any other name, its sum must speak for it.
        telling = 0.9 * original.rows <= counts.sum() <= original.rows and (np.diff(counts) != 1).any()
        if given or (nearer and (name_key(name) in _COUNTS or telling)):
            return name, counts.astype(np.int64)
    return None
