"""A table with what is known of whose its rows are. infer.py finds that out."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from utility_core.measures.measure import Interval
from utility_core.provenance.exact import Equals, ExactCopies
from utility_core.provenance.fellegi_sunter import Cells, Model
from utility_core.provenance.keys import naming_columns, naming_parts
from utility_core.provenance.links import LIKELY, Links
from utility_core.serialise import Undefined
from utility_core.tables.columns.cells import cell_codes, empty_labels
from utility_core.tables.columns.column import Column, original_column
from utility_core.tables.columns.recognise import DIRECT, meanings
from utility_core.tables.original import Original, looks_like_id
from utility_core.tables.reading import ReleaseKind
from utility_core.tables.release import Release
from utility_core.tables.table import count_distinct, group_rows

NO_ORIGINAL = Undefined("there is no original to compare the table with")
NO_COLUMNS = Undefined("no column can be compared with the original's")
LOOK_ALIKES = Undefined(
    "copies cannot be told from chance: people are too alike in the columns that both tables have, or the "
    "cells are too noisy"
)
MOST_COLUMNS = 60
MOST_TRIED = 1000
_FEW_REPEATS = 0.01
"""Up to this share of rows, a key may repeat by mistake."""
_WRONG_LINKS = 0.02
"""This share of a column's cells may differ from their linked rows' through no change."""


class Pairs(NamedTuple):
    """A sample of the true pairs."""

    original_rows: np.ndarray
    rows: np.ndarray
    weight: np.ndarray
    """The chance that each is true."""


def sample_people(people: np.ndarray, most: int = 5000) -> np.ndarray:
    """One row each of at most `most` people, the same every time."""
    order = np.random.default_rng(0).permutation(len(people))
    return order[np.sort(np.unique(people[order], return_index=True)[1])[:most]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Provenance:
    subject: Release | Original
    original: Original
    kind: ReleaseKind = "generalised"
    """As the checks take it. A loaded file's claim to be synthetic does not count here, and hides no copy."""
    missing_matches_any: bool = False
    original_people: np.ndarray
    """Each original row's person, by the key that was named or found."""
    key: tuple[str, ...] = ()
    people: np.ndarray | None = None
    """Each of the subject's rows' person, if a key or repeats show that several may be one's."""
    partners: np.ndarray | None = None
    """Each of the subject's rows' row in the original, where the pairing holds."""
    exact: bool = False
    """Whether those are the true partners, and not merely rows that fit."""
    links: Links | None = None
    """What the linkage found, where the true partners are unknown."""
    _codes: dict[tuple[str, bool], np.ndarray] = field(default_factory=dict)
    _cells: list[Cells] = field(default_factory=list)

    @property
    def release(self) -> Release:
        assert isinstance(self.subject, Release)
        return self.subject

    @property
    def has_original(self) -> bool:
        return self.subject is not self.original

    @cached_property
    def headcount(self) -> int:
        """The original's people."""
        return int(self.original_people.max()) + 1

    @property
    def has_unnamed_repeats(self) -> bool:
        """Whether a key that nobody named shows that the original's people have several rows."""
        repeats = 1 - self.headcount / self.original.table.rows
        return not self.original.roles.person and repeats > _FEW_REPEATS

    def count(self, rows: np.ndarray) -> int:
        """How many people the rows of that mask are."""
        return int(np.count_nonzero(rows)) if self.people is None else count_distinct(self.people[rows])

    @cached_property
    def as_original(self) -> "Provenance":
        """The same for the original itself."""
        original, people = self.original, self.original_people
        key = self.key if set(self.key) <= set(original.table.columns) else ()
        return Provenance(
            subject=original,
            missing_matches_any=self.missing_matches_any,
            original=original,
            original_people=people,
            key=key,
            people=people if key else None,
        )

    @cached_property
    def columns(self) -> list[str]:
        """Those of both tables, but for identifiers and keys; the quasi-identifiers first."""
        left_out = {*naming_columns(self.original), *naming_parts(self.original, self.key)}
        left_out -= set(self.original.quasi_identifiers)
        names = dict.fromkeys((*self.original.quasi_identifiers, *self.original.table.columns))
        return [name for name in names if name not in left_out and name in self.subject.table.frame.columns]

    @property
    def outside(self) -> list[str]:
        """The columns that an observer might know beside the quasi-identifiers."""
        roles = self.original.roles
        return [name for name in self.columns if name not in (*roles.quasi_identifiers, *roles.sensitive)]

    @cached_property
    def added(self) -> dict[str, Column]:
        """The columns that only the release has, but for keys and weights. They may be renamed or derived."""
        table, found = self.subject.table, {}
        for name in self.release.new_columns if self.has_original else ():
            if name in (*self.key, self.release.pairing.id_column):
                continue
            if meanings(table)[name] not in (*DIRECT, "household", "weight") and len(table.labels(name)) > 1:
                found[name] = original_column(table, name)
        return {name: column for name, column in found.items() if not looks_like_id(column)}

    def column(self, name: str) -> Column:
        """Any of the subject's."""
        return self.added.get(name) or self.subject.column(name)

    def codes(self, name: str) -> np.ndarray:
        """Each row's cell as an observer tells it apart, with 0 for a hidden one."""
        if (key := (name, self.missing_matches_any)) not in self._codes:
            self._codes[key] = cell_codes(self.column(name), tokens=self.missing_matches_any)
        return self._codes[key]

    @cached_property
    def classes(self) -> np.ndarray:
        """Each row's equivalence class. The suppressed rows share one."""
        names = self.original.quasi_identifiers
        columns = () if self.missing_matches_any else map(self.subject.column, names)
        empty = [own[c.codes] & self.shown for c in columns if (own := empty_labels(c)).any()]
        return group_rows([*map(self.codes, names), *empty])[0]

    def splits_classes(self, codes: np.ndarray) -> bool:
        """Whether some equivalence class has rows with different codes."""
        classes = self.classes[self.shown]
        return len(group_rows([classes, codes[self.shown]])[1]) > count_distinct(classes)

    @cached_property
    def shown(self) -> np.ndarray:
        """The rows that are not suppressed."""
        return np.logical_or.reduce([self.codes(name) > 0 for name in self.original.quasi_identifiers])

    @property
    def declared(self) -> ReleaseKind | None:
        """What its maker says that it is."""
        if not self.has_original:
            return None
        maker, options = self.subject.table.made_by, self.subject.table.options
        return maker.kind if maker else options.kind or ("synthetic" if options.claimed_epsilon else None)

    @cached_property
    def compared(self) -> list[str]:
        """The `columns` that rows are linked by: those that say something in both tables."""
        sides = self.original, self.subject
        varied = (n for n in self.columns if all(len(side.table.labels(n)) > 1 for side in sides))
        return list(varied)[:MOST_COLUMNS]

    def cells_of(self, table: Release | Original) -> Cells:
        return Cells.of(*([side.column(name) for name in self.compared] for side in (table, self.original)))

    @property
    def cells(self) -> tuple[Cells, Cells]:
        """The original's and the release's."""
        if not self._cells:
            self._cells.extend(map(self.cells_of, (self.original, self.subject)))
        return self._cells[0], self._cells[1]

    @cached_property
    def holdout(self) -> Release | None:
        """The holdout, if it has the columns and is of other people."""
        if self.original.holdout is None or not all(map(self.original.holdout.find, self.compared)):
            return None
        holdout = Release(self.original.holdout, self.original)
        return None if Equals(holdout, self.compared).overlaps else holdout

    @property
    def exact_copies(self) -> ExactCopies | Undefined:
        if not self.has_original or not self.compared:
            return NO_COLUMNS if self.has_original else NO_ORIGINAL
        control = Equals(self.holdout, self.compared) if self.holdout else None
        copies = Equals(self.release, self.compared).copies(control)
        return copies or Undefined("no row of the original is unique in the columns that both tables have")

    @cached_property
    def pairs(self) -> Pairs:
        if self.links:
            kept = np.flatnonzero(self.links.weight > LIKELY)[:MOST_TRIED]
            return Pairs(self.links.partners[kept], self.links.rows[kept], self.links.weight[kept])
        assert self.partners is not None
        rows = sample_people(self.original_people[self.partners], MOST_TRIED)
        return Pairs(self.partners[rows], rows, np.ones(len(rows)))

    @cached_property
    def observer(self) -> Model:
        """The model of someone who knows a person's values, and how much each column was changed."""
        original, release = self.cells
        known, model = original.take(self.pairs.original_rows), Model.of_near_copies(original)
        for _ in range(2):
            model = model.fitted(known, release, self.pairs.rows, self.pairs.weight)
        return model

    @cached_property
    def changed_shares(self) -> dict[str, float]:
        """For each of `compared`, the share of linked rows whose cell cannot be their person's."""
        (original, release), pairs = self.cells, self.pairs
        true, shown = original.take(pairs.original_rows), release.take(pairs.rows)
        shares = ((true.key < shown.low) | (shown.high < true.key)) @ pairs.weight / (pairs.weight.sum() or 1)
        return dict(zip(self.compared, (shares * (shares > _WRONG_LINKS)).tolist(), strict=True))

    def is_kept(self, name: str) -> bool:
        """Whether a linked column shows single values that are the rows' own."""
        column = self.subject.column(name)
        return not self.changed_shares[name] and not np.isnan(column.single_values()).any()

    def is_distorted(self, name: str) -> bool:
        """Whether a column holds values that are not the rows' own. Band codes do not count."""
        if name not in self.compared or (self.links is None and self.partners is None):
            return False
        column, source = self.subject.column(name), self.original.column(name)
        if column.ordered != source.ordered:
            return False
        value = column.single_values()
        if column.counts[~np.isnan(value)].sum() < 0.99 * column.counts[~column.missing].sum():
            return False
        if source.ordered and 2 * len(column.distinct) <= count_distinct(source.codes[: len(column.codes)]):
            return False
        if self.links:
            return bool(self.changed_shares[name])
        value, true = value[column.codes], source.row_values()[self.partners]
        wrong = np.count_nonzero((value != true) & ~np.isnan(value + true))
        return bool(wrong > (0 if self.exact else _WRONG_LINKS * len(value)))

    @property
    def share(self) -> Interval | Undefined:
        """The share of the original's people who have a row of their own, or why that is unknown."""
        if not self.has_original:
            return NO_ORIGINAL
        if self.partners is not None:
            share = count_distinct(self.original_people[self.partners]) / self.headcount
            return Interval(share, share, share)
        return self.links.people_share if self.links else NO_COLUMNS
