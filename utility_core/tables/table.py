"""A table as it was written: every cell is text, and each column holds its distinct cells once."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from utility_core.errors import InputError, suggest
from utility_core.tables.limits import check_shape
from utility_core.tables.reading import Reading, ReadOptions, ReleaseKind, Variable

_INVISIBLE = "\ufeff\u200b"
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．－", "0123456789.-")


class Maker(Protocol):
    """The method or recipe, with its parameters, that made a release."""

    @property
    def kind(self) -> ReleaseKind: ...

    @property
    def keeps_rows(self) -> bool:
        """Whether row i of the release is row i of the original."""

    @property
    def private(self) -> bool:
        """Whether a guarantee covers the file, so that nothing else in it may depend on the real rows."""

    @property
    def k(self) -> int | None:
        """The k that was asked for."""

    @property
    def declared(self) -> bool:
        """Whether the release was loaded, with a recipe that says how it was made."""

    def remake(self, original: Any) -> "Table":
        """Run the same method on another `Original`, such as a part of the rows."""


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
    variables: Mapping[str, Variable] = field(default_factory=dict)
    """What the file declares of its columns."""
    raw: Mapping[str, pd.Categorical] = field(default_factory=dict)
    """The cells as written, for the columns in which trimming changed any."""
    upload: bytes | None = field(default=None, repr=False)
    """The file itself, if a page may have to read it again. No study holds it."""

    @property
    def made_here(self) -> bool:
        return self.made_by is not None and not self.made_by.declared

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
        names = unique_names(str(label) for label in frame.columns)
        columns = dict(zip(names, (series_array(column) for _, column in frame.items()), strict=True))
        return replace(cls.from_arrays(columns, name), made_from=made_from)

    @classmethod
    def from_arrays(cls, columns: Mapping[str, pa.Array | pa.ChunkedArray], name: str) -> "Table":
        cells, raw = {}, {}
        for title, column in columns.items():
            column = _dictionary(column)
            texts = cell_texts(column.dictionary)
            cells[title] = _categorical(column.indices, texts)
            if column.dictionary.type in (pa.string(), pa.large_string()):
                written = column.dictionary.cast(pa.large_string()).fill_null("")
                if not written.equals(texts):
                    raw[title] = _categorical(column.indices, written)
        return cls(name, pd.DataFrame(cells), raw=raw)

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
        raw = {name: _in_use(cells.codes[rows], cells.categories) for name, cells in self.raw.items()}
        return replace(self, frame=pd.DataFrame(columns), raw=raw, made_from=None, upload=None)

    def with_column(self, name: str, cells: pd.Categorical) -> "Table":
        added = arrow_cells(series_array(pd.Series(cells)), verbatim=True)
        return replace(self, frame=pd.DataFrame({**self.frame, name: added}))

    def variable(self, column: str) -> Variable:
        return self.variables.get(column) or Variable()

    def as_written(self) -> pd.DataFrame:
        """`frame` with the cells as the file had them, untrimmed."""
        return pd.DataFrame({name: self.raw.get(name, self.frame[name].array) for name in self.columns})

    def respelled(self, spellings: Mapping[str, Mapping[str, str]]) -> "Table":
        """With some cells of some columns replaced by others."""
        changed = {
            name: _categorical(
                pa.array(self.codes(name)),
                pa.array([new.get(cell, cell) for cell in self.labels(name)], pa.large_string()),
            )
            for name, new in spellings.items()
            if new
        }
        if not changed:
            return self
        frame = pd.DataFrame({name: changed.get(name, self.frame[name].array) for name in self.columns})
        return replace(self, frame=frame, raw={n: cells for n, cells in self.raw.items() if n not in changed})

    def with_cells(self, columns: Mapping[str, pd.Categorical], variables: Mapping[str, Variable]) -> "Table":
        """With other cells in some columns, whose labels are clean text, and what is declared of those."""
        changed = {
            name: _categorical(pa.array(cells.codes), pa.array(cells.categories, pa.large_string()))
            for name, cells in columns.items()
        }
        frame = pd.DataFrame({name: changed.get(name, self.frame[name].array) for name in self.columns})
        raw = {name: cells for name, cells in self.raw.items() if name not in changed}
        return replace(self, frame=frame, raw=raw, variables={**self.variables, **variables}, upload=None)

    def read_like(self, days_first: bool) -> "Table":
        """For labels that were written here: nothing about their decimal marks or dates is guessed."""
        options = replace(self.options, decimal=".", date_order="dmy" if days_first else "mdy")
        return replace(self, options=options)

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

    @cached_property
    def salt(self) -> str:
        """For a secret's draws: a digest in which 170.0 is 170, as it is once a file is a data frame."""
        digest = hashlib.sha256()
        for name in self.columns:
            cells = self.labels(name).str.replace(r"^(-?\d+)\.0*$|^(-?\d+\.\d*[1-9])0+$", r"\1\2", regex=True)
            places, labels = pd.factorize(cells, sort=True)
            digest.update("\x00".join([name, *labels.tolist(), ""]).encode())
            digest.update(places[self.codes(name)].astype("<i4").tobytes())
        return digest.hexdigest()

    @cached_property
    def interpretation(self) -> str:
        """A digest of all that gives the cells their meaning. Equal cells with an equal one read alike."""
        options = self.options
        declared = {
            name: asdict(replace(variable, hierarchy=()))
            for name, variable in self.variables.items()
            if variable.categorical or variable.value_labels or variable.missing or variable.kind
        }
        chosen = [options.decimal, options.date_order, options.count_column, options.claimed_epsilon]
        chosen += [options.kind] if options.kind else []
        return hashlib.sha256(json.dumps([chosen, declared]).encode()).hexdigest()


def name_key(name: str) -> str:
    """What is left of a column's name after other tools have respelled it. R puts X before a digit."""
    key = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())
    return re.sub(r"^x(?=\d)", "", key) or name


def clean(cell: str) -> str:
    cell = unicodedata.normalize("NFC", cell).translate(_FULL_WIDTH).strip(_INVISIBLE).strip()
    return re.sub(r"^'\s*(?=[=@+-])", "", cell)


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
    column = _dictionary(column)
    texts = column.dictionary.cast(pa.large_string()) if verbatim else cell_texts(column.dictionary)
    return _categorical(column.indices, texts)


def _dictionary(column: pa.Array | pa.ChunkedArray) -> pa.DictionaryArray:
    if not pa.types.is_dictionary(column.type):
        column = pc.dictionary_encode(column.cast(pa.string()) if pa.types.is_null(column.type) else column)
    return column.unify_dictionaries().combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def _categorical(places: pa.Array, texts: pa.Array) -> pd.Categorical:
    """`texts[places]`, with "" for a null place. Texts may repeat."""
    indices = places.cast(pa.int32()).fill_null(len(texts)).to_numpy()
    distinct = pc.dictionary_encode(pa.concat_arrays([texts, pa.array([""], pa.large_string())]))
    order = pc.sort_indices(distinct.dictionary).to_numpy()
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    labels = pd.Index(pd.array(distinct.dictionary.take(order), dtype="str"))
    return _in_use(rank[distinct.indices.to_numpy()][indices], labels)


def cell_texts(values: pa.Array) -> pa.Array:
    """Values of any plain type as trimmed text."""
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


def series_array(column: pd.Series) -> pa.DictionaryArray:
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
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), values)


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


def people_in_classes(group: np.ndarray, people: np.ndarray, classes: int = 0) -> np.ndarray:
    """The number of different people in each class, from each row's class and person."""
    return np.bincount(group[group_rows([group, people])[1]], minlength=classes)


def count_distinct(codes: np.ndarray) -> int:
    """Of codes that are 0 or more. `np.unique` takes many times as long."""
    return int(np.count_nonzero(np.bincount(codes)))


def random_ranks(group: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Number the rows of each group from 0, in a random order."""
    order = random.permutation(len(group))
    order = order[np.argsort(group[order], kind="stable")]
    sizes = np.bincount(group)
    ranks = np.empty(len(group), np.int64)
    ranks[order] = np.arange(len(group)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return ranks


def rows_decided(cause: np.ndarray, effect: np.ndarray) -> int:
    """How many rows have the code of `effect` that is the commonest beside their code of `cause`."""
    group, member = group_rows([cause, effect])
    commonest = np.zeros(int(cause.max()) + 1, np.int64)
    np.maximum.at(commonest, cause[member], np.bincount(group))
    return int(commonest.sum())
