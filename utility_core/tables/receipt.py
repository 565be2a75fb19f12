"""How each file was read and paired, for the page, the command and the JSON."""

import re
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from utility_core.errors import quoted
from utility_core.serialise import HIDDEN
from utility_core.tables.columns.column import Column
from utility_core.tables.formats.separator import SEPARATORS
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import Reading, Table

_EXAMPLES = 3
_CANDIDATES = 200
_MOST_CHARACTERS = 80
_MOST_OTHER_COLUMNS = 100
_PAIRED_BY = {
    "id": "Paired by id",
    "position": "Paired by position",
    "subsequence": "Paired in order, with rows left out",
    "matching": "Paired by matching",
    "unpaired": "Unpaired",
}


@dataclass(frozen=True)
class ColumnReceipt:
    name: str
    role: str
    type: str
    missing_share: float
    unread_cells: int
    examples: tuple[dict[str, str], ...]
    notes: tuple[str, ...]
    example_text: str = field(metadata=HIDDEN)
    """For people: only the cells that do not simply stand for themselves."""


@dataclass(frozen=True)
class Receipt:
    name: str
    rows: int
    sha256: str
    reading: Reading
    columns: tuple[ColumnReceipt, ...]
    sentences: tuple[str, ...]
    """How the file was read and, for a release, paired and suppressed. They quote no cell."""


def original_receipt(original: Original) -> Receipt:
    table, codebook = original.table, original.declared
    count = len(codebook.variables)
    declared = [f"{count:,} column(s) are read as '{codebook.name}' declares."] if count else []
    columns = tuple(_column(original.column(name), name, role) for name, role in _roles(original).items())
    sentences = (*describe_reading(table), *declared)
    files = [hierarchy for hierarchy in original.hierarchies.values() if hierarchy.encoding]
    for encoding in dict.fromkeys(file.encoding for file in files):
        names = quoted(file.name for file in files if file.encoding == encoding)
        sentences += (f"Hierarchies read as {encoding}: {names}.",)
    return Receipt(table.name, table.rows, table.digest, table.reading, columns, sentences)


def release_receipt(release: Release) -> Receipt:
    table = release.source
    sentences = [
        *describe_reading(table),
        *release.notes,
        pairing_sentence(release),
        suppression_sentence(release),
        *_blanked_sentence(release),
    ]
    columns = tuple(
        _column(release.column(name), name, role)
        for name, role in _roles(release.original).items()
        if role != "other" or release.has(name)
    )
    return Receipt(table.name, release.table.rows, table.digest, table.reading, columns, tuple(sentences))


def pairing_sentence(release: Release) -> str:
    pairing = release.pairing
    sentence = f"{_PAIRED_BY[pairing.method]}: {pairing.evidence}"
    if pairing.paired and not pairing.exact:
        sentence += "; a row's partner need not be its true one"
    return f"{sentence}."


def suppression_sentence(release: Release) -> str:
    blanked, dropped = int(release.suppressed.sum()), release.dropped_rows
    return (
        f"{blanked + dropped:,} rows ({(blanked + dropped) / release.original.table.rows:.1%}) count as "
        f"suppressed: {blanked:,} blanked and {dropped:,} dropped."
    )


def _blanked_sentence(release: Release) -> list[str]:
    used = (name for name, role in _roles(release.original).items() if role != "other" and release.has(name))
    counts = {name: count for name in used if (count := int(release.blanked(name).sum()))}
    listed = ", ".join(f"{count:,} of '{name}'" for name, count in counts.items())
    return [f"In the other rows, {sum(counts.values()):,} cell(s) were blanked: {listed}."] if counts else []


def describe_reading(table: Table) -> tuple[str, ...]:
    reading = table.reading
    separator = next((name for name, mark in SEPARATORS.items() if mark == reading.separator), None)
    parts = [
        "made here" if table.made_from else reading.format,
        *reading.packing,
        reading.member and f"{'data frame' if reading.format == 'R' else 'file'} '{reading.member}'",
        reading.sheet and f"sheet '{reading.sheet}'",
        reading.encoding,
        reading.separator and f"separated by {separator + 's' if separator else repr(reading.separator)}",
        reading.header_row is not None
        and (f"header in row {reading.header_row}" if reading.header_row else "no header"),
    ]
    how = ", ".join(part for part in parts if part)
    return (f"{table.rows:,} rows and {len(table.columns):,} columns ({how}).", *reading.notes)


def _roles(original: Original) -> dict[str, str]:
    roles = {original.roles.target: "target"} if original.roles.target else {}
    roles |= dict.fromkeys(original.quasi_identifiers, "quasi-identifier")
    others = [name for name in original.table.columns if name not in roles]
    return roles | dict.fromkeys(others[:_MOST_OTHER_COLUMNS], "other")


def _column(column: Column, name: str, role: str) -> ColumnReceipt:
    # The commonest cell of each kind first: those that fit no form, ranges and sets, missing ones.
    common = np.argsort(-column.counts, kind="stable")
    kinds = (np.isin(common, column.unread), (column.low < column.high)[common], column.missing[common])
    first = [int(common[kind.argmax()]) for kind in kinds if kind.any()]
    places = list(dict.fromkeys([*first, *common[:_CANDIDATES].tolist()]))

    def example(place: int) -> dict[str, str]:
        value = "missing code" if column.coded[place] else column.show(column.value[place])
        return {"cell": _short(column.labels[place]), "value": _short(value)}

    worth = islice((place for place in places if _worth_checking(column, place)), _EXAMPLES)
    shown = ["{cell} -> {value}".format(**example(place)) for place in worth]
    while len(shown) > 1 and sum(map(len, shown)) > _MOST_CHARACTERS:
        shown.pop()
    return ColumnReceipt(
        name,
        role,
        column.kind,
        float(column.counts[column.missing].sum() / len(column.codes)),
        int(column.counts[column.unread].sum()),
        tuple(map(example, places[:_EXAMPLES])),
        column.notes,
        "; ".join(shown),
    )


def _worth_checking(column: Column, place: int) -> bool:
    label = column.labels[place]
    plain = column.kind == "numeric" and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", label)
    if plain and float(label) == column.value[place]:
        return False
    return label not in ("", column.show(column.value[place]))


def _short(text: str) -> str:
    return text if len(text) <= 40 else text[:39] + "…"
