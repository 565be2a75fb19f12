"""Identifiers inside free text: contact details by their form, and the original's own names and numbers.

Each distinct cell is searched once, by Arrow's string kernels.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from utility_core.provenance.provenance import Provenance
from utility_core.tables.columns.headers import header_meaning
from utility_core.tables.columns.recognise import DIRECT, QUASI, meanings
from utility_core.tables.columns.values import matches
from utility_core.tables.table import Table, count_distinct

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_WORDS = r"\pL{2}.*\s|\s.*\pL{2}"
_LOGIN = r"[A-Za-z-]{3,}[._][A-Za-z-]{3,}"
_PROSE = r"(^|\s)\p{Ll}{2}|(\S+\s+){3}\S"
_DATE = r"\b(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})\b"
_RANGE = r"\b(\d{5} ?- ?\d{5})\b"
_BEFORE, _AFTER = r"(^|[^\pL\d.,/+-]|\pL[.,/-])", r"($|[^\pL\d.,/-]|[.,/-](\D|$))"
_EMAIL = r"[\pL\d._%+-]+@[\pL\d-]+(\.[\pL\d-]+)*\.\pL{2,}"
_PHONE = (
    r"\+[1-9]([ ().-]{0,2}\d){8,14}"  # international
    r"|(1[ .-])?(\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}"  # North American
    r"|\(?0[1-9](\)?[ /-]?\d){8,10}|0\d(\.\d\d){4}"  # national, with the trunk prefix
)
_CALL = r"(?i)\b(tel|telephone|phone|mobile|mob|cell|fax)\b\W{0,3}(\w+\W{1,3})?\d([ .-]?\d){6}"
_RECORD = (
    rf"{_BEFORE}\d{{3}}-\d\d-\d{{4}}{_AFTER}"
    r"|(?i:\b(mrn|ssn|nhs|nino|iban|passport|(patient|hospital|record|account|member|policy|insurance|case)"
    r" ?(id|no|nr|number|#))\W{0,3}((no|nr|number)\W{1,3})?[a-z]{0,3}-?\d([ -]?\d){4})"
)
_TITLES = ("mr", "mrs", "ms", "miss", "mx", "dr", "herr", "frau", "mme")
_SHORTEST_NAME, _SHORTEST_NUMBER = 3, 4
_DISTINCTIVE = r"(\d{8,}|.*\pL.*\d{4}.*|.*\d{4}.*\pL.*)"
"""A record number of this form is no amount or year, wherever it stands."""
_BY_CHANCE = 1e-5
"""Over the few hundred columns of a wide table, this leaves a false stop in well under 1 of 100."""


class Mentions(NamedTuple):
    what: tuple[str, ...]
    """The kinds of identifier, in words for a sentence."""
    rows: np.ndarray


def mentions(provenance: Provenance, skipped: Collection[str]) -> dict[str, Mentions]:
    """The columns, but for `skipped`, that have identifiers somewhere inside their cells."""
    table, found = provenance.subject.table, {}
    for name in (name for name in table.columns if name not in skipped):
        kinds: dict[str, np.ndarray] = {}
        for what, rows in _search(provenance, name):
            if rows.any():
                kinds[what] = kinds.get(what, rows) | rows
        if kinds:
            found[name] = Mentions(tuple(kinds), np.logical_or.reduce(list(kinds.values())))
    return found


def _search(provenance: Provenance, name: str) -> Iterator[tuple[str, np.ndarray]]:
    table = provenance.subject.table
    texts, codes = pa.array(table.labels(name), pa.large_string()), table.codes(name)
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    # Patterns of Unicode letters are slow to compile, and most columns need none.
    if _contain(texts, "@").any():
        yield DIRECT["email"], _contain(texts, _EMAIL)[codes]
    if (logins := _whole(texts, _LOGIN)).any() and (names := _registers(provenance, name)[0]):
        yield DIRECT["name"], (_full_names(names, _Words.of(texts), any_case=True) & logins)[codes]
    if not _contain(texts, r"\s").any() or not _contain(texts, _WORDS).any():
        return
    if (long := np.flatnonzero(_contain(texts, r"\d([ ()./-]{0,2}\d){4}"))).size:
        numbers = pc.replace_substring_regex(texts.take(long), f"{_DATE}|{_RANGE}", "x")
        record, phone = np.zeros((2, len(texts)), bool)
        record[long] = _contain(numbers, _RECORD)
        phone[long] = _contain(numbers, f"{_BEFORE}({_PHONE}){_AFTER}|{_CALL}")
        yield DIRECT["phone"], phone[codes]
        yield DIRECT["record_number"], record[codes]
    names, keys = _registers(provenance, name)
    if not names and not keys:
        return
    words = _Words.of(texts)
    if names:
        yield DIRECT["name"], _own_entries(provenance, names, words, codes)
        yield DIRECT["name"], (_full_names(names, words) & _contain(texts, _PROSE))[codes]
        yield DIRECT["name"], _titled_names(names, words)[codes]
    if keys:
        yield DIRECT["record_number"], _own_entries(provenance, keys, words, codes)
        entry = keys.places(words)
        listed = np.flatnonzero(entry >= 0)
        yield (
            DIRECT["record_number"],
            words.cells(listed[_whole(words.lower.take(listed), _DISTINCTIVE)])[codes],
        )


def _contain(texts: pa.Array, pattern: str) -> np.ndarray:
    return np.array(pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False), bool)


def _whole(texts: pa.Array, pattern: str) -> np.ndarray:
    return _contain(texts, f"^(?:{pattern})$")


@dataclass(frozen=True)
class _Words:
    """The words of some cells, in their order."""

    written: pa.Array
    lower: pa.Array
    cell: np.ndarray
    cell_count: int

    @classmethod
    def of(cls, texts: pa.Array) -> "_Words":
        # A hyphen stays within a word, as in a double name or a record number.
        spaced = pc.replace_substring_regex(texts, r"[^\pL\pM\pN -]+", " ")
        lists = pc.utf8_split_whitespace(spaced)
        written = pc.utf8_trim(pc.list_flatten(lists), "-")
        return cls(written, pc.utf8_lower(written), pc.list_parent_indices(lists).to_numpy(), len(texts))

    def cells(self, places: np.ndarray) -> np.ndarray:
        """The cells that have one of these words."""
        return np.bincount(self.cell[places], minlength=self.cell_count) > 0

    def capitalised(self, places: np.ndarray) -> np.ndarray:
        return ~np.array(pc.utf8_is_lower(self.written.take(places)).to_numpy(zero_copy_only=False), bool)


@dataclass(frozen=True)
class _Register:
    """The words of the original's names, or its record numbers, and whose they are."""

    entries: pa.Array
    rows: "csr_array"
    """Shape (n_original_rows, n_entries)."""

    @classmethod
    def of(cls, table: Table, names: list[str], pattern: str) -> "_Register | None":
        columns = {
            name: _Words.of(pa.array(table.labels(name).tolist(), pa.large_string())) for name in names
        }
        if not columns:
            return None
        entries = pc.unique(pa.concat_arrays([words.lower for words in columns.values()]))
        entries = entries.filter(_whole(entries, pattern))
        if not len(entries):
            return None
        rows = [_incidence(entries, words)[table.codes(name)] for name, words in columns.items()]
        return cls(entries, sum(rows[1:], rows[0]))

    def places(self, words: _Words) -> np.ndarray:
        return _places(self.entries, words)


def _places(entries: pa.Array, words: _Words) -> np.ndarray:
    """Each word's place among the entries, or -1."""
    return pc.index_in(words.lower, entries).fill_null(-1).to_numpy()


def _incidence(entries: pa.Array, words: _Words) -> "csr_array":
    """Shape (n_cells, n_entries): whether a cell has that word."""
    from scipy.sparse import csr_array

    entry = _places(entries, words)
    listed = entry >= 0
    ones = np.ones(listed.sum(), bool)
    return csr_array((ones, (words.cell[listed], entry[listed])), shape=(words.cell_count, len(entries)))


def _registers(provenance: Provenance, searched: str) -> tuple[_Register | None, _Register | None]:
    """The original's names and its record numbers, dropped or not, but for the column that is searched."""
    original = provenance.original
    table, roles, holds = original.table, original.roles, meanings(original.table)
    keys = [name for name in provenance.key if name in holds and holds[name] not in QUASI]
    names = [name for name in table.columns if holds[name] == "name" or (name in keys and not holds[name])]
    # A column that was worth removing holds names if its header says so, however few they are.
    removed = (name for name in table.columns if name not in (*names, *provenance.subject.table.columns))
    names += [name for name in removed if header_meaning(name) == "name"]
    numbers = [
        name
        for name in table.columns
        if (holds[name] in ("record_number", "phone") or name in keys)
        and name not in roles.pseudonyms
        and _are_single_words(table.labels(name))
    ]
    names, numbers = ([name for name in own if name != searched] for own in (names, numbers))
    if (key := ("registers", tuple(names), tuple(numbers))) not in original.known:
        original.known[key] = (
            _Register.of(table, names, rf"[\pL\pM-]{{{_SHORTEST_NAME},}}"),
            _Register.of(
                table, numbers, rf"\S*\d\S{{{_SHORTEST_NUMBER - 1},}}|\S{{{_SHORTEST_NUMBER - 1},}}\d"
            ),
        )
    return original.known[key]


def _are_single_words(labels: pd.Index) -> bool:
    """Text that differs in every row passes for an id, but its words are no record numbers."""
    return bool(matches(labels[:: 1 + len(labels) // 500], r"\S*").mean() > 0.9)


def _own_entries(provenance: Provenance, register: _Register, words: _Words, codes: np.ndarray) -> np.ndarray:
    """The rows that mention their own person's name or number, if more do than by chance.

    So a colour called Green is no name, though some people with it are called Green too.
    """
    from scipy.special import pdtrc

    partners = provenance.partners if provenance.has_original else np.arange(len(codes))
    if partners is None:
        return np.zeros(len(codes), bool)
    mentioned = _incidence(register.entries, words)
    own = mentioned[codes].multiply(register.rows[partners]).sum(axis=1) > 0
    if not own.any():
        return own
    # One person's rows are one piece of evidence.
    people = provenance.original_people[partners]
    once = np.unique(people.astype(np.int64) * words.cell_count + codes, return_index=True)[1]
    expected = (mentioned @ (register.rows.sum(axis=0) / register.rows.shape[0]))[codes[once]].sum()
    found = count_distinct(people[own])
    return own & (found > 2 * expected and pdtrc(found - 1, expected) < _BY_CHANCE)


def _full_names(register: _Register, words: _Words, *, any_case: bool = False) -> np.ndarray:
    """The cells with two capitalised names of one person side by side, initials and particles aside."""
    entry = register.places(words)
    long = np.flatnonzero(pc.utf8_length(words.lower).to_numpy() >= _SHORTEST_NAME)
    one, other = long[:-1], long[1:]
    both = (entry[one] >= 0) & (entry[other] >= 0) & (entry[one] != entry[other])
    both &= words.cell[one] == words.cell[other]
    one, other = one[both], other[both]
    if not len(one):
        return words.cells(one)
    together = (register.rows.T @ register.rows).tocsr()[entry[one], entry[other]]
    return words.cells(one[together & (any_case | words.capitalised(one) & words.capitalised(other))])


def _titled_names(register: _Register, words: _Words) -> np.ndarray:
    """The cells with a title before one of the names, as in 'Mrs Khan'."""
    titles = np.array(pc.is_in(words.lower, pa.array(_TITLES, words.lower.type)).to_numpy(False), bool)
    title = np.flatnonzero(titles[:-1] & (words.cell[:-1] == words.cell[1:]))
    named = title[register.places(words)[title + 1] >= 0] + 1
    return words.cells(named[words.capitalised(named)])
