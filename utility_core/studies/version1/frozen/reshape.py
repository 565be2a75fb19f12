"""A release with the original's column names, and one row a person."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from utility_core.studies.version1.frozen.numbers import POINT, matches, plain_numbers
from utility_core.studies.version1.frozen.table import Table, cells_of, group_rows, name_key
from utility_core.tables.limits import check_shape

_ENDS = (("min", "max"), ("low", "high"), ("lower", "upper"), ("from", "to"), ("lo", "hi"))
_COUNTS = ("count", "counts", "n", "freq", "frequency", "size", "groupsize", "weight", "rows", "records")


def _from_ends(
    cells: Mapping[str, pd.Categorical], name: str, spare: list[str]
) -> tuple[pd.Series, list[str]] | None:
    keys, stem = {name_key(column): column for column in spare}, name_key(name)
    for first, last in _ENDS:
        for low_key, high_key in ((stem + first, stem + last), (first + stem, last + stem)):
            if low_key in keys and high_key in keys:
                parts = [keys[low_key], keys[high_key]]
                low, high = (pd.Series(cells[part]).astype("str") for part in parts)
                ranges = ("[" + low.replace("", "-inf") + "; " + high.replace("", "inf") + "]").where(
                    low != high, low
                )
                return ranges, parts
    return None


def _from_flags(
    cells: Mapping[str, pd.Categorical], name: str, spare: list[str], original: Table
) -> tuple[pd.Series, list[str]] | None:
    stem = name_key(name)
    flags = [
        column
        for column in spare
        if name_key(column).startswith(stem)
        and matches(cells[column].categories, r"(?i)true|false|[01](\.0)?").all()
    ]
    if not flags:
        return None
    labels = original.labels(name).tolist()
    spelled = {name_key(f"{name}_{label}"): label for label in labels} | {f"{name}_{x}": x for x in labels}
    members = {c: label for c in flags if (label := spelled.get(c) or spelled.get(name_key(c)))}
    if not members:
        return None
    raised = [
        matches(cells[column].categories, r"(?i)true|1(\.0)?")[cells[column].codes] for column in members
    ]
    group, member = group_rows(raised)
    sets = [
        ",".join(m for m, flag in zip(members.values(), raised, strict=True) if flag[row]) for row in member
    ]
    return pd.Series(np.array(sets, dtype=object)[group]), list(members)


def _count_column(release: Table, original: Table) -> tuple[str, np.ndarray] | None:
    given = release.count_column
    if given == "" or release.made_from:
        return None
    spare = [name for name in release.columns if name not in original.cells]
    if not given and release.rows >= original.rows:
        return None
    for name in (
        [release.resolve(given)] if given else sorted(spare, key=lambda n: name_key(n) not in _COUNTS)
    ):
        counts = plain_numbers(release.labels(name), POINT)[release.codes(name)]
        if not (counts >= 0).all() or (counts % 1).any() or not 0 < counts.sum() < 1e15:
            continue
        # A column of class sizes beside every person sums to far more than the original's rows.
        nearer = abs(counts.sum() - original.rows) < original.rows - release.rows
        # Under any other name, its sum must speak for it.
        telling = 0.9 * original.rows <= counts.sum() <= original.rows and (np.diff(counts) != 1).any()
        if given or (nearer and (name_key(name) in _COUNTS or telling)):
            return name, counts.astype(np.int64)
    return None


def reshape(release: Table, original: Table) -> Table:
    exact, renamed = set(release.columns) & set(original.columns), {}
    for name in original.columns:
        if (
            name not in exact
            and (found := release.find(name))
            and found not in exact
            and found not in renamed
        ):
            renamed[found] = name
    cells = {renamed.get(name, name): own for name, own in release.cells.items()}
    for name in original.columns:
        if name not in cells:
            spare = [column for column in cells if column not in original.cells]
            if joined := _from_ends(cells, name, spare) or _from_flags(cells, name, spare, original):
                cells = {column: own for column, own in cells.items() if column not in joined[1]}
                cells[name] = cells_of(joined[0])
    if counted := _count_column(replace(release, cells=cells), original):
        name, counts = counted
        check_shape(release.name, int(counts.sum()), len(cells))
        rows = np.repeat(np.arange(release.rows), counts)
        cells = {
            column: own[rows].remove_unused_categories() for column, own in cells.items() if column != name
        }
    return replace(release, cells=cells)
