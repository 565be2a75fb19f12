"""A generalisation hierarchy, and ARX's file format for it: a line for each value, a cell for each level."""

import csv
import hashlib
import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from utility_core.errors import InputError, Message, quoted
from utility_core.output import as_text
from utility_core.tables.columns.column import Column, original_column
from utility_core.tables.columns.released import released_column
from utility_core.tables.columns.spellings import spelling_key
from utility_core.tables.formats.file_kinds import file_kind
from utility_core.tables.formats.separator import declared_separator, find_separator
from utility_core.tables.formats.source import unpack
from utility_core.tables.formats.text import decode
from utility_core.tables.table import Table, clean

MOST_LEVELS = 30
Line = tuple[int, list[str]]


@dataclass(frozen=True, eq=False)
class Hierarchy:
    name: str
    """Its file, or where else it came from, for messages."""
    levels: tuple[pd.Categorical, ...]
    """Each value's label at each level. Level 0 holds the values themselves."""
    encoding: str | None = None
    """Its file's."""
    warnings: tuple[str, ...] = ()

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str]], name: str) -> "Hierarchy":
        """Check a value's labels a row. A fault is reported by value and line."""
        return _checked(name, _filled(enumerate(rows, start=1)))

    def with_spellings_merged(self) -> "Hierarchy":
        """`WEST` and `West` as one label, unless their broader labels differ or both are values."""
        levels = [np.asarray(level, dtype=object) for level in self.levels]
        values = set(levels[0])
        merged: dict[str, str] = {}
        for number in range(self.height, 0, -1):
            labels = levels[number]
            parents = dict(zip(labels, levels[number + 1], strict=True)) if number < self.height else {}
            counts = Counter(labels)
            usual: dict[tuple[str, str | None], str] = {}
            rarer = {}
            for label in sorted(
                counts,
                key=lambda spelling: (-counts[spelling], spelling.isupper(), not spelling.isprintable()),
            ):
                common = usual.setdefault((spelling_key(label), parents.get(label)), label)
                if label != common and not {label, common} <= values:
                    rarer[label] = common
            levels[number] = np.array([rarer.get(label, label) for label in labels], dtype=object)
            merged |= rarer
        if not merged:
            return self
        cells = ", ".join(f"'{rare}' as '{common}'" for rare, common in list(merged.items())[:3])
        note = (
            f"'{self.name}' spells {len(merged):,} label(s) in a second way, read as the usual one: {cells}."
        )
        return replace(
            self,
            levels=tuple(pd.Categorical(level.tolist()) for level in levels),
            warnings=(*self.warnings, Message(note, cells=cells)),
        )

    @property
    def height(self) -> int:
        """The highest level."""
        return len(self.levels) - 1

    @property
    def size(self) -> int:
        return len(self.levels[0])

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.to_bytes()).hexdigest()

    @cached_property
    def homonyms(self) -> dict[str, list[int]]:
        """The levels at which a value's name also names a group of several, as a capital's may its region."""
        found: dict[str, list[int]] = {}
        for level, labels in enumerate(self.levels[1:], start=1):
            groups = labels.categories[np.bincount(labels.codes, minlength=len(labels.categories)) > 1]
            for name in groups.intersection(self.levels[0].categories):
                found.setdefault(name, []).append(level)
        return found

    def with_groups(self, released: Column, original: Column) -> Column:
        """A release's categories, with each homonym as the smallest group that can account for its rows.

        Generalising gives no value more rows, so a homonym that gained some names a group. If any other value
        gained too, the column was perturbed, and stays as it is.
        """
        if original.ordered or not self.homonyms:
            return released
        single, size = released.single_values(), len(original.categories)
        labels = np.flatnonzero(~np.isnan(single))
        had = np.bincount(original.rank, original.counts, size + 1)[:size]
        has = np.bincount(single[labels].astype(int), released.counts[labels], size)
        if not (has > had).any():
            return released
        lines = np.empty(size, np.int64)
        lines[original.rank[~original.missing]] = self.places(original)[~original.missing]
        groups = {}
        for rank in np.flatnonzero(has):
            name = original.categories[rank]
            for level in self.homonyms.get(name, ()):
                under = np.flatnonzero(self.levels[level][lines] == name)
                if has[under].sum() <= had[under].sum() and (
                    has[rank] > had[rank] or has[under].sum() == has[rank]
                ):
                    groups[rank] = tuple(map(float, under))
                    break
            if has[rank] > had[rank] and rank not in groups:
                return released
        members = {int(label): groups[single[label]] for label in labels if single[label] in groups}
        return replace(released, members={**released.members, **members})

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({f"Level {n}": np.asarray(level) for n, level in enumerate(self.levels)})

    def to_bytes(self, column: Column | None = None) -> bytes:
        """A file that ARX and `read_hierarchy` read. ARX needs lines for `column`'s missing cells too."""
        rows = self.frame().to_numpy().tolist()
        if column is not None:
            tops = self.levels[-1].categories
            for cell in column.labels[self.places(column) < 0]:
                rows.append([cell] * self.height + [tops[0] if len(tops) == 1 else "*"])
        text = io.StringIO()
        csv.writer(text, delimiter=";", lineterminator="\n").writerows(map(as_text, row) for row in rows)
        return text.getvalue().encode()

    def costs(self, level: int) -> np.ndarray:
        """For each value, (values under its label - 1) / (values in the hierarchy - 1). A `*` costs 1."""
        labels = self.levels[level]
        cost = (np.bincount(labels.codes, minlength=len(labels.categories)) - 1) / max(len(labels) - 1, 1)
        return np.where(labels.categories.str.fullmatch(r"\*+"), 1.0, cost)[labels.codes]

    def label_costs(self) -> dict[str, float]:
        """The cost of each label. One that stands at several levels is taken at its lowest."""
        found: dict[str, float] = {}
        for level in reversed(range(len(self.levels))):
            found.update(zip(self.levels[level].tolist(), self.costs(level).tolist(), strict=True))
        return found

    def places(self, column: Column) -> np.ndarray:
        """For each label of `column`, its place among the values; -1 for an unlisted missing cell."""
        values = pd.Index(np.asarray(self.levels[0]), dtype="str")
        places = values.get_indexer(column.labels)
        if column.other_spellings:  # it may list the codes of labelled values
            others = values.get_indexer(
                column.labels.map(lambda cell: column.other_spellings.get(cell, cell))
            )
            places = np.where(places < 0, others, places)
        optional = column.missing | (column.labels == "*")
        if not column.ordered and (places < 0).any():
            # A spreadsheet may have taken the zeros off the codes.
            bare = values.get_indexer(column.labels.str.replace(r"^0+(\d+)$", r"\1", regex=True))
            places = np.where(places < 0, bare, places)
        if column.ordered and (lost := (places < 0) & ~optional).any():
            # The file may write 7.0 for 7, or a date in another form.
            read = released_column(Table.from_frame(pd.DataFrame({"v": values}), self.name), "v", column)
            if read.ordered:
                numbers = read.single_values()[read.codes]
                place_of = {number: place for place, number in enumerate(numbers.tolist())}
                places[lost] = [place_of.get(number, -1) for number in column.value[lost].tolist()]
        if (lost := (places < 0) & ~optional).any():
            # Another case, or a no-break space. Of two lines that differ only so, neither is taken.
            keys = values.map(spelling_key)
            place_of_key = {key: place for place, key in enumerate(keys)}
            for key in keys[keys.duplicated()]:
                place_of_key[key] = -1
            places[lost] = [place_of_key.get(spelling_key(label), -1) for label in column.labels[lost]]
        lost = (places < 0) & ~optional
        # One short file gives little to tell a code page by.
        misread = lost.any() and not "".join(column.labels[lost]).isascii() and self.encoding != "utf-8"
        hint = (
            f" Or set the file's encoding: it was read as {self.encoding}."
            if misread and self.encoding
            else ""
        )
        if lost.any() and (lost | optional).all():
            raise InputError(
                f"'{self.name}' seems to belong to another column: from line 1 it lists "
                f"{quoted(values[:3])}, but '{column.name}' has {quoted(column.labels[lost][:3])}. Give the "
                f"hierarchy of '{column.name}'.{hint}"
            )
        if lost.any():
            row = int(np.argmax(column.codes == np.argmax(lost))) + 1
            raise InputError(
                f"'{self.name}' has no line for {quoted(column.labels[lost])}, which '{column.name}' has "
                f"(the first in data row {row:,}). Add a line for each such value to its {len(values):,} "
                f"lines.{hint}"
            )
        return places


def declared_hierarchies(table: Table) -> tuple[dict[str, Hierarchy], list[Message]]:
    """Those that came with the table, as in an ARX project, and a warning for each that cannot be used."""
    found, warnings = {}, []
    for name, variable in table.variables.items():
        if variable.hierarchy:
            try:
                hierarchy = Hierarchy.from_rows(variable.hierarchy, f"{table.name}: hierarchy of {name}")
                hierarchy.places(original_column(table, name))
                found[name] = hierarchy
            except InputError as error:
                cause = str(error.message)
                text = f"The hierarchy of '{name}' in '{table.name}' is not used. {cause}"
                warnings.append(Message(text, "hierarchies", cells=cause))
    return found, warnings


def read_hierarchy(
    source: str | os.PathLike[str] | bytes, name: str | None = None, encoding: str | None = None
) -> Hierarchy:
    file = unpack(source, name)
    if kind := file_kind(file.content):
        raise InputError(
            f"'{file.name}' is not a text file ({kind}). Save the hierarchy as CSV, with no header."
        )
    content, encoding, doubts = decode(file.content, file.name, encoding)
    declared, content = declared_separator(content)
    # Blanks part no levels: a list of names such as `New York` is no hierarchy.
    separator = declared or find_separator(content, table=False).replace(" ", ";")
    reader = csv.reader(io.StringIO(content.decode()), delimiter=separator, skipinitialspace=True)
    try:
        hierarchy = _checked(file.name, _filled((reader.line_num, row) for row in reader))
    except csv.Error as error:
        raise InputError(
            f"'{file.name}', line {reader.line_num:,}, cannot be read. Check its quotes."
        ) from error
    return replace(hierarchy, encoding=encoding, warnings=doubts).with_spellings_merged()


def _filled(lines: Iterable[tuple[int, Sequence[str]]]) -> list[Line]:
    kept = []
    for number, row in lines:
        row = [clean(cell) for cell in row]
        while row and not row[-1]:
            row.pop()
        if row:
            kept.append((number, row))
    used = {place for _, row in kept for place, cell in enumerate(row) if cell}
    return [(number, [cell for place, cell in enumerate(row) if place in used]) for number, row in kept]


def _checked(name: str, lines: list[Line]) -> Hierarchy:
    if len(lines) > 1 and all(
        re.fullmatch(r"(?i)(level|lvl|l)[\s_.-]*\d+", cell) for cell in lines[0][1][1:] or [""]
    ):
        lines = lines[1:]
    width = Counter(len(row) for _, row in lines).most_common(1)[0][0] if lines else 0
    if not 2 <= width <= MOST_LEVELS:
        raise InputError(
            f"'{name}' is no hierarchy. Each line needs a value and then its ever broader labels, "
            f"{MOST_LEVELS} cells at most, such as: 37;35-39;30-39;*"
        )
    parents: list[dict[str, tuple[str, int]]] = [{} for _ in range(width - 1)]
    rows: dict[str, list[str]] = {}
    for number, row in lines:
        where = f"'{name}', line {number:,}:"
        if len(row) != width:
            raise InputError(
                f"{where} '{row[0]}' has {len(row)} cell(s), where most lines have {width}. "
                "Give every value a label at every level."
            )
        if row[0] and "" in row:
            raise InputError(f"{where} '{row[0]}' has no label at level {row.index('')}. Fill in that cell.")
        for level, known in enumerate(parents):
            parent, first = known.setdefault(row[level], (row[level + 1], number))
            if parent != row[level + 1]:
                raise InputError(
                    f"{where} '{row[level]}' becomes '{row[level + 1]}' at level {level + 1}, but "
                    f"'{parent}' on line {first:,}. Give it the same broader label everywhere."
                )
        rows[row[0]] = row
    tops = Counter(row[-1] for row in rows.values())
    if len(tops) == 2 and len(rows) > 2 and tops["*"] == len(rows) - 1:
        number, row = next(line for line in lines if line[1][-1] != "*")
        raise InputError(
            f"'{name}', line {number:,}: '{row[0]}' ends in '{row[-1]}', where every other line ends in '*'. "
            "Correct it, or remove the line if it is a header."
        )
    return Hierarchy(name, tuple(pd.Categorical(level) for level in zip(*rows.values(), strict=True)))
