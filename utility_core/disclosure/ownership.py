"""A table with what is known of whose its rows are. tracing.py finds that out."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from utility_core.disclosure.copies import Copies
from utility_core.disclosure.keys import naming_columns
from utility_core.disclosure.nearest import Points, as_points
from utility_core.measures.measure import Interval
from utility_core.tables.cells import cell_codes
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import ReleaseKind, group_rows

NO_ORIGINAL = "there is no original to compare the table with"
NO_COLUMNS = "no column can be compared with the original's"
LOOK_ALIKES = (
    "copies cannot be told from chance: too few people differ enough from all the others in the columns "
    "that both tables have"
)
TOO_NOISY = "the values are changed too much to tell whose each row is, without an id or the original's order"
MAYBE_NOISE = (
    "the numbers vary more than the original's, as they would in a copy with heavy noise, which the search "
    "cannot see"
)
MOST_COLUMNS = 60


@dataclass(frozen=True, eq=False, kw_only=True)
class Ownership:
    subject: Release | Original
    original: Original
    kind: ReleaseKind = "generalised"
    missing_matches_any: bool = False
    original_people: np.ndarray
    """Each original row's person, by the key that was named or found."""
    key: str | None = None
    people: np.ndarray | None = None
    """Each of the subject's rows' person, if a key or repeats show that several may be one's."""
    partners: np.ndarray | None = None
    """Each of the subject's rows' row in the original, where the pairing holds."""
    exact: bool = False
    """Whether those are the true partners, and not merely rows that fit."""
    copies: Copies | None = None
    """What the search found, where the true partners are unknown."""
    noisy: bool = False
    """Whether noise hides rows from that search, or, in a table that seems synthetic, may do."""
    merged: np.ndarray | None = None
    """The rows that were searched: all but repeats beyond the original's."""
    _codes: dict[str, np.ndarray] = field(default_factory=dict)
    _points: list[Points] = field(default_factory=list)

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

    def count(self, rows: np.ndarray) -> int:
        """How many people the rows of that mask are."""
        return int(np.count_nonzero(rows if self.people is None else np.bincount(self.people[rows])))

    @cached_property
    def as_original(self) -> "Ownership":
        """The same for the original itself."""
        original, people = self.original, self.original_people
        key = self.key if self.key in original.table.frame.columns else None
        return Ownership(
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
        left_out = {*naming_columns(self.original), self.key} - set(self.original.quasi_identifiers)
        names = dict.fromkeys((*self.original.quasi_identifiers, *self.original.table.columns))
        return [name for name in names if name not in left_out and name in self.subject.table.frame.columns]

    @property
    def outside(self) -> list[str]:
        """The columns that an observer might know beside the quasi-identifiers."""
        roles = self.original.roles
        return [name for name in self.columns if name not in (*roles.quasi_identifiers, *roles.sensitive)]

    def codes(self, name: str) -> np.ndarray:
        """Each row's cell as an observer tells it apart, with 0 for a hidden one."""
        if name not in self._codes:
            self._codes[name] = cell_codes(self.subject.column(name), tokens=self.missing_matches_any)
        return self._codes[name]

    @cached_property
    def classes(self) -> np.ndarray:
        """Each row's equivalence class. The suppressed rows share one."""
        return group_rows([self.codes(name) for name in self.original.quasi_identifiers])[0]

    @cached_property
    def shown(self) -> np.ndarray:
        """The rows that are not suppressed."""
        return np.logical_or.reduce([self.codes(name) > 0 for name in self.original.quasi_identifiers])

    @property
    def points(self) -> list[Points]:
        """The original and the release; nothing if no column can be compared."""
        if not self._points:
            self._points.extend(as_points(self.original, self.columns[:MOST_COLUMNS], self.release.column))
        return self._points

    @property
    def share(self) -> Interval | str:
        """The share of the original's people who have a row of their own, or why that is unknown."""
        if not self.has_original:
            return NO_ORIGINAL
        if self.partners is not None:
            share = np.count_nonzero(np.bincount(self.original_people[self.partners])) / self.headcount
            return Interval(share, share, share)
        if self.noisy and self.copies and self.merged is not None:
            most, found = min(1.0, len(self.merged) / self.original.table.rows), self.copies.share
            if self.kind == "perturbed":
                return Interval(most, min(found.low, most), most)
            return Interval(found.estimate, found.low, max(most, found.high))
        return self.copies.share if self.copies else NO_COLUMNS
