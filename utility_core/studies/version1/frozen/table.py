"""A table's cells as text, and the options by which format 1 read them."""

import hashlib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    cells: Mapping[str, pd.Categorical]
    """Each with sorted categories that are all in use."""
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    count_column: str | None = None
    made_from: str | None = None

    @classmethod
    def of(cls, frame: pd.DataFrame, about: Mapping[str, Any]) -> "Table":
        """`about` is the table's entry in a study of format 1 or 2."""
        options = (about["options"][key] for key in ("decimal", "date_order", "count_column"))
        cells = {str(name): cells_of(column) for name, column in frame.items()}
        return cls(
            about["name"], cells, about["reading"]["separator"], *options, made_from=about["made_from"]
        )  # type: ignore[misc]

    @property
    def columns(self) -> list[str]:
        return list(self.cells)

    @property
    def rows(self) -> int:
        return len(next(iter(self.cells.values())))

    def codes(self, column: str) -> np.ndarray:
        return self.cells[column].codes

    def labels(self, column: str) -> pd.Index:
        return self.cells[column].categories

    def find(self, column: str) -> str | None:
        if column in self.cells:
            return column
        alike = [name for name in self.cells if name_key(name) == name_key(column)]
        return alike[0] if len(alike) == 1 else None

    def resolve(self, column: str) -> str:
        if (found := self.find(column)) is None:
            raise KeyError(column)
        return found

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for name in self.columns:
            digest.update("\x00".join([name, *self.labels(name).tolist(), ""]).encode())
            digest.update(self.codes(name).astype("<i4").tobytes())
        return digest.hexdigest()


def cells_of(texts: Any) -> pd.Categorical:
    codes, distinct = pd.factorize(texts)
    place, labels = pd.factorize(pd.Index(distinct.tolist(), dtype="str"), sort=True)
    return pd.Categorical.from_codes(place[codes], labels)


def name_key(name: str) -> str:
    """What is left of a column's name after other tools have respelled it. R puts X before a digit."""
    key = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())
    return re.sub(r"^x(?=\d)", "", key) or name


def group_rows(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct rows of columns of codes (0 or more): each row's group, and a row of each group."""
    key, size = np.zeros(len(columns[0]), np.int64), 1
    for codes in columns:
        width = int(codes.max(initial=0)) + 1
        if size * width >= 1 << 62:
            key, distinct = pd.factorize(key)
            size = len(distinct)
        key, size = key * width + codes, size * width
    group, distinct = pd.factorize(key)
    member = np.empty(len(distinct), np.int64)
    member[group] = np.arange(len(group))
    return group.astype(np.int32), member


def rows_decided(cause: np.ndarray, effect: np.ndarray) -> int:
    """How many rows have the code of `effect` that is the commonest beside their code of `cause`."""
    group, member = group_rows([cause, effect])
    commonest = np.zeros(int(cause.max()) + 1, np.int64)
    np.maximum.at(commonest, cause[member], np.bincount(group))
    return int(commonest.sum())
