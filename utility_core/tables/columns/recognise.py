"""What a column holds, told from its header and its cells."""

import re
from collections.abc import Mapping
from weakref import WeakKeyDictionary

import numpy as np

from utility_core.tables.columns.column import original_column
from utility_core.tables.columns.date_style import looks_dated
from utility_core.tables.columns.headers import Meaning, header_meaning
from utility_core.tables.columns.values import MISSING, matches
from utility_core.tables.original import looks_like_id
from utility_core.tables.table import Table, group_rows

DIRECT: dict[Meaning, str] = {
    "name": "names",
    "email": "e-mail addresses",
    "phone": "phone numbers",
    "address": "street addresses",
    "record_number": "record numbers",
    "margin_note": "margin notes",
}
"""The meanings that name a person outright, in words for a sentence."""
QUASI: tuple[Meaning, ...] = ("birth_date", "postcode", "place", "date", "demographic")
"""Those that an observer is likely to know of a person."""

_SAMPLE = 500
_NAMELESS, _FEW_NOTES = r"column \d+|Unnamed: \d+|\.\.\.\d+", 0.1
_WORD = r"\p{Lu}[\p{L}'’-]*\.?"
_STREETS = "street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|close|court|ct|boulevard|blvd|place|terrace"
_CONTENT: dict[Meaning, str] = {
    "email": r"(.*[\s<])?[^\s@*]+@[^\s@]+\.\p{L}{2,}([\s>,.].*)?",
    "postcode": r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|\d{4} [A-Z]{2}|\d{5}-\d{4}",
    "record_number": r"\d{3}-\d\d-\d{4}|(?i:[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})",
    "phone": r"\+\d([ ()./-]{0,2}\d){7,14}|(\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}"
    r"|\(?0\d{1,4}\)?[ /-]\d{3,4}[ -]?\d{3,4}",
    "address": rf"(?i)(.*, )?\d+[a-z]?,? .*\b({_STREETS})\b.*|.*(stra(ss|ß)e|str\.|weg|gasse|straat) ?\d+.*"
    r"|\d+,? (rue|via|calle) .+",
}
FULL_NAME = rf"{_WORD}(,? ((van|von|de|der|da|di|la|bin|al) )*{_WORD}){{1,3}}"
_ONE_NAME = r"\p{Lu}\p{Ll}+"
_meanings: WeakKeyDictionary[Table, dict[str, Meaning | None]] = WeakKeyDictionary()


def meanings(table: Table) -> Mapping[str, Meaning | None]:
    """`recognise` for every column, and names spread over several. A sweep asks this many times."""
    if table not in _meanings:
        found = {name: recognise(table, name) for name in table.columns}
        parts = [name for name in table.columns if found[name] is None and _could_be_names(table, name)][:3]
        if len(parts) > 1 and len(group_rows([table.codes(name) for name in parts])[1]) > 0.8 * table.rows:
            found |= dict.fromkeys(parts, "name")
        _meanings[table] = found
    return _meanings[table]


def _could_be_names(table: Table, name: str) -> bool:
    labels = table.labels(name)
    return len(labels) >= 50 and matches(labels[:: 1 + len(labels) // _SAMPLE], _ONE_NAME).mean() >= 0.8


def recognise(table: Table, name: str) -> Meaning | None:
    """A header alone makes no direct identifier: the cells must bear it out. Blanked ones hold nothing."""
    labels = table.labels(name)
    places = np.flatnonzero(~matches(labels, MISSING))
    if not len(places):
        return None
    rows = int(np.bincount(table.codes(name))[places].sum())
    sample = labels[places[:: -(-len(places) // _SAMPLE)]]
    variety = len(places) / rows
    headed = header_meaning(name)

    def share(pattern: str) -> float:
        return float(matches(sample, pattern).mean())

    # Patterns of Unicode letters are slow to compile, so a cheap sign is sought first.
    for meaning, pattern in _CONTENT.items():
        if meaning == "email" and not share(".*@.*"):
            continue
        if share(pattern) >= 0.5 and (meaning == "postcode" or len(places) > 1):
            return "record_number" if (meaning, headed) == ("phone", "record_number") else meaning
    # Whoever types a remark beside a sheet's table gives it no header, and may write anything.
    sparse = re.fullmatch(_NAMELESS, name) and rows <= _FEW_NOTES * table.rows
    sparse = sparse and not all(re.fullmatch(_NAMELESS, other) for other in table.columns)
    if sparse and share(r"(?s).*\pL{2}.*" if variety > 0.5 else r"(?s).*\pL +\pL.*"):
        return "margin_note"
    if headed in DIRECT:
        varied = len(places) > 1 and (variety > 0.1 or len(places) >= 20)
        shapes = {"name": r"\p{L}[^*]+", "email": r"[^*]+@.+", "phone": r"(\D*\d){6}[^*]*"}
        fits = share(shapes.get(headed, r"[^*\[{]+")) >= 0.5
        # A key that many rows share names a ward or a product rather than a person.
        if varied and fits and (headed != "record_number" or variety > 0.02):
            return headed
        headed = None
    if headed in (*QUASI, "household", "weight", "quantity"):
        return headed
    if rows >= 20 and variety > 0.5 and share(r"(?s).*\d.*") < 0.1 and share(FULL_NAME) >= 0.8:
        return "name"
    if variety > 0.5 and looks_like_id(original_column(table, name)):
        return "name" if share(_ONE_NAME) >= 0.8 else "record_number"
    # Amounts differ in length, and times in seconds since 1970 all start with 1.
    long_codes = share(r"\d{9,}") == 1 and sample.str.len().nunique() == 1 and share(r"1\d*") < 1
    if rows >= 20 and variety > 0.95 and long_codes:
        return "record_number"
    if share(r"\d{1,4}[-/. ]\w{1,9}[-/. ]\d.*") >= 0.5 and looks_dated(sample):
        return "date"
    return headed
