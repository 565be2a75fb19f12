"""A table as it was written: every cell is text, and each column holds its distinct cells once."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from utility_core.errors import InputError, suggest
from utility_core.tables.limits import check_shape

_INVISIBLE = "\ufeff\u200b"
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．－", "0123456789.-")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Overrules the guesses made in reading a file. `None` leaves a guess to be made."""

    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    """The line or sheet row that holds the column names, from 1; 0 if there is none."""
    sheet: str | None = None
    member: str | None = None
    """The file to read from a zip archive."""
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    count_column: str | None = None
    """The column of a release that says how many people a row stands for; "" if there is none."""
    claimed_epsilon: float | None = None
    """The ε that a loaded release's maker states. Nothing here can check it."""


ReleaseKind = Literal["generalised", "perturbed", "synthetic"]


class Maker(Protocol):
    """The method, with its parameters, that made a release here."""

    @property
    def kind(self) -> ReleaseKind: ...

    @property
    def keeps_rows(self) -> bool:
        """Whether row i of the release is row i of the original."""

    def to_json(self) -> dict[str, Any]: ...

    def remake(self, original: Any) -> "Table":
        """Run the same method on another `Original`, such as a part of the rows."""


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How a file was read: the first part of the receipt."""

    format: str = "data frame"
    packing: tuple[str, ...] = ()
    member: str | None = None
    members: tuple[str, ...] = ()
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame
    """Categorical columns of trimmed text, with sorted categories that are all in use. Empty is ""."""
    reading: Reading = field(default_factory=Reading)
    options: ReadOptions = field(default_factory=ReadOptions)
    made_from: str | None = None
    """The digest of the original, for a release made here and not yet reordered."""
    made_by: Maker | None = None

    @property
    def in_original_order(self) -> bool:
        return self.made_from is not None and (self.made_by is None or self.made_by.keeps_rows)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str, *, made_from: str | None = None) -> "Table":
        """Any data frame as a table. An index other than 0, 1, 2... becomes a column, as it may be an id."""
        if frame.empty:
            raise InputError(f"'{name}' is empty. Give a table with a header and at least one row.")
        check_shape(name, *frame.shape)
        if not frame.index.equals(pd.RangeIndex(len(frame))) or frame.index.name is not None:
            frame = frame.reset_index(drop=frame.index.name in frame.columns, allow_duplicates=True)
        columns = [_series_cells(column) for _, column in frame.items()]
        names = unique_names(str(label) for label in frame.columns)
        return cls(name, pd.DataFrame(dict(zip(names, columns, strict=True))), made_from=made_from)

    @property
    def rows(self) -> int:
        return len(self.frame)

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def codes(self, column: str) -> np.ndarray:
        """For each row, the place of its cell in `labels(column)`."""
        return self.frame[column].array.codes

    def labels(self, column: str) -> pd.Index:
        return self.frame[column].array.categories

    def take(self, rows: np.ndarray) -> "Table":
        columns = {name: _in_use(self.codes(name)[rows], self.labels(name)) for name in self.columns}
        return replace(self, frame=pd.DataFrame(columns), made_from=None)

    def find(self, column: str) -> str | None:
        """The column of that name, or the only one that differs from it in case or punctuation."""
        if column in self.frame.columns:
            return column
        alike = self._by_key.get(name_key(column), [])
        return alike[0] if len(alike) == 1 else None

    def resolve(self, column: str) -> str:
        found = self.find(column)
        if found is None:
            hint = " It was read as one column: check its separator." if len(self.columns) == 1 else ""
            raise InputError(f"'{self.name}' has no column '{column}'. {suggest(column, self.columns)}{hint}")
        return found

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        keyed: dict[str, list[str]] = {}
        for name in self.columns:
            keyed.setdefault(name_key(name), []).append(name)
        return keyed

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the names and cells, whatever file they came in."""
        digest = hashlib.sha256()
        for name in self.columns:
            digest.update("\x00".join([name, *self.labels(name).tolist(), ""]).encode())
            digest.update(self.codes(name).astype("<i4").tobytes())
        return digest.hexdigest()


def name_key(name: str) -> str:
    """What is left of a column's name after other tools have respelled it. R puts X before a digit."""
    key = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())
    return re.sub(r"^x(?=\d)", "", key) or name


def clean(cell: str) -> str:
    cell = unicodedata.normalize("NFC", cell).translate(_FULL_WIDTH).strip(_INVISIBLE).strip()
    return re.sub(r"^'(?=[=@+-])", "", cell)


def unique_names(header: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    for place, cell in enumerate(header, start=1):
        name = stem = " ".join(clean(cell).split()) or f"column {place}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)


def arrow_cells(column: pa.Array | pa.ChunkedArray, *, verbatim: bool = False) -> pd.Categorical:
    """An Arrow column of any plain type as trimmed text. `verbatim` is for text that is clean already."""
    if not pa.types.is_dictionary(column.type):
        column = pc.dictionary_encode(column.cast(pa.string()) if pa.types.is_null(column.type) else column)
    if isinstance(column, pa.ChunkedArray):
        column = column.unify_dictionaries().combine_chunks()
    texts = column.dictionary.cast(pa.large_string()) if verbatim else _texts(column.dictionary)
    indices = column.indices.cast(pa.int32()).fill_null(len(texts)).to_numpy()
    distinct = pc.dictionary_encode(pa.concat_arrays([texts, pa.array([""], pa.large_string())]))
    order = pc.sort_indices(distinct.dictionary).to_numpy()
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    labels = pd.Index(pd.array(distinct.dictionary.take(order), dtype="str"))
    return _in_use(rank[distinct.indices.to_numpy()][indices], labels)


def _texts(values: pa.Array) -> pa.Array:
    if pa.types.is_boolean(values.type):
        values = pc.if_else(values, "True", "False")
    texts = values.cast(pa.large_string())
    if pa.types.is_timestamp(values.type):
        texts = pc.replace_substring_regex(texts, r"( 00:00:00)?(\.0+)?$", "")
    elif pa.types.is_floating(values.type):
        texts = pc.replace_substring_regex(texts, "^nan$", "")
    texts = pc.utf8_trim_whitespace(texts.fill_null(""))
    unusual = pc.match_substring_regex(texts, r"^'|[^\x00-\x7f]")
    if pc.any(unusual).as_py():
        cleaned = pa.array([clean(text) for text in texts.filter(unusual).to_pylist()], pa.large_string())
        texts = pc.replace_with_mask(texts, unusual, cleaned)
    return texts


def _in_use(codes: np.ndarray, labels: pd.Index) -> pd.Categorical:
    used = np.bincount(codes, minlength=len(labels)) > 0
    if not used.all():
        codes, labels = (np.cumsum(used, dtype=np.int32) - 1)[codes], labels[used]
    return pd.Categorical.from_codes(codes, dtype=pd.CategoricalDtype(labels), validate=False)


def _series_cells(column: pd.Series) -> pd.Categorical:
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # lists and sets, as some anonymisers return them
        codes, distinct = pd.factorize(column.map(str, na_action="ignore"))
    if isinstance(distinct, pd.CategoricalIndex):
        distinct = distinct.astype(distinct.categories.dtype)
    if distinct.dtype.kind in "biufM" or isinstance(distinct.dtype, pd.StringDtype):
        values = pa.array(distinct)
        values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    else:
        values = pa.array([str(value) for value in distinct], pa.large_string())
    return arrow_cells(pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), values))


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
