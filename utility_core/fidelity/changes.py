"""What a release did to each column of its original."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from utility_core.fidelity.distributions import Distribution
from utility_core.fidelity.spread import Spread, distance, original_spread, release_spread, value_counts
from utility_core.provenance.infer import provenance_of
from utility_core.serialise import OPTIONAL, exported
from utility_core.tables.original import Original, looks_like_id
from utility_core.tables.pairing.compare import compare
from utility_core.tables.release import Release
from utility_core.tables.table import group_rows

Change = Literal["unchanged", "coarsened", "perturbed", "blanked", "absent"]

MOSTLY_BLANK = 0.9
_WRONG_PARTNERS = 0.1
"""Where rows were only matched, this share of cells may differ from their partner's through no change."""


@dataclass(frozen=True)
class ColumnChange:
    name: str
    change: Change
    distance: float
    """Between the two distributions, from 0 to 1. A shuffled column has 0."""
    detail: str
    """What was done, in words that quote no cell."""
    identifier: bool = False
    """A key or a direct identifier, which no analysis needs."""
    distribution: Distribution | None = None
    """Only in a `Comparison`, and never of an identifier."""
    missing_shares: tuple[float, float] | None = field(default=None, metadata=OPTIONAL)
    """The original's and the release's, where a perturbed column has clearly more or fewer values."""


@dataclass(frozen=True)
class Changes:
    columns: tuple[ColumnChange, ...]
    """Every column of the original, the worst first."""
    paired: bool
    dropped_share: float
    """Of the original's rows. It is 0 for an unpaired release, which has no row to drop."""

    @property
    @exported
    def given_up(self) -> list[str]:
        """The columns, other than identifiers, that are blanked or absent."""
        return [c.name for c in self.columns if c.change in ("blanked", "absent") and not c.identifier]

    def others_changed(self, outside: Collection[str]) -> list[str]:
        """The changed columns that are neither identifiers nor among `outside`."""
        changed = (c.name for c in self.columns if c.change != "unchanged" and not c.identifier)
        return [name for name in changed if name not in outside]


_FEWEST_KEYS = 10
_known: WeakKeyDictionary[Release, Changes] = WeakKeyDictionary()


def column_changes(release: Release) -> Changes:
    """Computed once for a release. A column that is cell for cell the original's costs next to nothing."""
    if release not in _known:
        _known[release] = _changes(release)
    return _known[release]


def is_identifier(original: Original, name: str) -> bool:
    roles = original.roles
    if name in (*roles.identifiers, roles.id_column, *roles.keys):
        return True
    used = (*roles.quasi_identifiers, *roles.features, *roles.sensitive, roles.target, roles.sample_weight)
    varied = len(original.table.labels(name)) > original.table.rows / 2
    return name not in used and varied and looks_like_id(original.column(name))


def _is_rekeyed(release: Release, column: ColumnChange) -> bool:
    """Whether pseudonyms stand in for its values: it has as many different cells, and none can be read."""
    if column.change != "blanked" or not release.has(column.name):
        return False
    keys = len(release.table.labels(column.name))
    return keys >= _FEWEST_KEYS and keys == len(release.original.table.labels(column.name))


def _changes(release: Release) -> Changes:
    original, pairing = release.original, release.pairing
    copied = [name for name in original.table.columns if _is_copy(release, name)]
    found = {name: ColumnChange(name, "unchanged", 0.0, "") for name in copied}
    doubtful = {}
    for name in original.table.columns:
        if name not in found:
            found[name], ranks = _column_change(release, name)
            if ranks is not None:
                doubtful[name] = ranks
    if doubtful and not pairing.exact and not release.table.made_here:
        found |= _checked_together(release, found, doubtful)
        found |= _linked_changes(release, found) if pairing.paired else {}
    columns = [
        replace(found[name], identifier=is_identifier(original, name) or _is_rekeyed(release, found[name]))
        for name in original.table.columns
    ]
    severity = {"absent": 0, "blanked": 0, "perturbed": 1, "coarsened": 1, "unchanged": 2}
    columns.sort(key=lambda c: (c.identifier, severity[c.change], -c.distance))
    dropped = release.dropped_rows / original.table.rows if pairing.paired else 0.0
    return Changes(tuple(columns), pairing.paired, dropped)


def _linked_changes(release: Release, found: dict[str, ColumnChange]) -> dict[str, ColumnChange]:
    """A row that merely fits says nothing of a column that was swapped. The linked rows do."""
    provenance = provenance_of(release)
    if provenance.links is None or provenance.kind != "perturbed":
        return {}
    return {
        name: replace(
            found[name], change="perturbed", detail=f"about {share:.0%} of its cells hold another value"
        )
        for name, share in provenance.changed_shares.items()
        if provenance.is_distorted(name)
    }


def _is_copy(release: Release, name: str) -> bool:
    table, rows = release.original.table, release.pairing.original_rows
    return (
        rows is not None
        and release.has(name)
        and not release.dropped_rows
        and table.labels(name).equals(release.table.labels(name))
        and np.array_equal(table.codes(name)[rows], release.table.codes(name))
    )


def _column_change(release: Release, name: str) -> tuple[ColumnChange, np.ndarray | None]:
    """Also each row's rank among the original's values, if only their places may have changed."""
    original = release.original.column(name)
    if not release.has(name):
        return ColumnChange(name, "absent", 1.0, "the release lacks it"), None
    before, after = original_spread(original), release_spread(release, name)
    gap = distance(before, after)
    change, detail = _classify(release, name, after, gap)
    plain = change == "perturbed" and not (after.wide | after.named).any()
    if shares := _missing_shares(release, before, after) if change == "perturbed" else None:
        detail += f"; its blanks go from {shares[0]:.1%} to {shares[1]:.1%}"
    return ColumnChange(name, change, gap, detail, missing_shares=shares), _ranks(after) if plain else None


def _missing_shares(release: Release, before: Spread, after: Spread) -> tuple[float, float] | None:
    """Missing codes count too. None unless they differ by a point, and by more than a new sample's would."""
    partners, was, now = release.pairing.original_rows, before.blank[before.codes], after.blank[after.codes]
    old, new = float((was if partners is None else was[partners]).mean()), float(now.mean())
    chance = 3 * np.sqrt(old * (1 - old) / len(now)) if partners is None else 0
    return (old, new) if abs(new - old) >= max(0.01, chance) else None


def _classify(release: Release, name: str, after: Spread, gap: float) -> tuple[Change, str]:
    original, pairing, rows = after.original, release.pairing, len(after.codes)
    partners, blank = pairing.original_rows, (after.blank & (after.state < 0))[after.codes]
    was_blank = (
        original.blank[original.codes] if partners is None else original.blank[original.codes][partners]
    )
    # Blanks are counted, not traced, as a shuffle moves them too.
    emptied = max(0.0, float(blank.mean() - was_blank.mean()))
    if len(original.distinct) and after.says_nothing and (emptied or after.wide.any()):
        return "blanked", "no cell says anything"
    if emptied and emptied >= MOSTLY_BLANK * (1 - was_blank.mean()):
        return "blanked", f"{_share(emptied)} of its cells were blanked"

    wide = after.counts[after.wide].sum() / rows
    done = [f"{_share(wide)} of its cells are ranges or groups"] * bool(wide)
    done += [f"{_share(emptied)} {'' if wide else 'of its cells '}were blanked"] * bool(emptied)
    wrong = 0.0 if partners is None else _wrong_share(release, after, partners)
    if (~after.blank).sum() == 1 < len(original.distinct) and not wide and (wrong or partners is None):
        return "perturbed", "every cell holds the same value"
    if _names_unrelated(after):
        return "perturbed", "its labels are new, and unrelated to the rows' own values"
    if partners is None:
        return ("coarsened", "; ".join(done)) if wide else ("perturbed", "its cells cannot be traced to rows")
    if wrong > (_WRONG_PARTNERS if done and not pairing.exact else 0):
        shuffled = "shuffled, so " * (gap == 0 and not done)
        return "perturbed", "; ".join([f"{shuffled}{_share(wrong)} of its cells hold another value", *done])
    if after.named.any() and not wide:
        return "perturbed", "; ".join(["its values were renamed", *done])
    return ("coarsened", "; ".join(done)) if done else ("unchanged", "")


def _wrong_share(release: Release, after: Spread, partners: np.ndarray) -> float:
    """Of the cells, those that do not cover their partner's value."""
    original, labels = after.original, after.codes
    fits = compare(original.name, original, release.column(original.name)).fits(
        partners, np.arange(len(labels))
    )
    was_blank = original.missing[original.codes[partners]]
    if release.pairing.exact and (named := np.flatnonzero(after.named[labels] & ~was_blank)).size:
        fits[named] = after.members[labels[named], original.rank[original.codes[partners[named]]]] > 0
    filled = was_blank & ~after.wide[labels]
    return float(np.where(after.blank[labels], ~fits, ~fits | filled | after.foreign[labels]).mean())


def _names_unrelated(after: Spread) -> bool:
    """Whether there are several names, and each was seen beside nearly everybody's value."""
    if (after.named & after.wide).sum() < 2 or not (after.named | after.blank).all():
        return False
    counts = value_counts(after.original)
    covered = (after.members > 0) @ counts / counts.sum()
    return bool(np.average(covered, weights=after.counts * after.named) > 0.95)


def _share(share: float) -> str:
    return "all" if share == 1 else f"{min(share, 0.999):.1%}" if share >= 0.001 else "a few"


def _ranks(after: Spread) -> np.ndarray | None:
    """Each row's place among the original's values, blanks last. None if a value is not the original's."""
    values = after.original.distinct
    number = np.where(after.sizes == 1, after.members @ values, after.low)
    return (
        np.searchsorted(values, number)[after.codes] if np.isin(number[~after.blank], values).all() else None
    )


def _checked_together(
    release: Release, found: dict[str, ColumnChange], doubtful: dict[str, np.ndarray]
) -> dict[str, ColumnChange]:
    """Where partners may be wrong, the unchanged columns are the most whose rows are the original's rows."""
    original, partners = release.original, release.pairing.original_rows
    old, new = original.table.rows, release.table.rows
    settled = [name for name, column in found.items() if column.change == "unchanged"]
    stacked = {}
    for name in (*settled, *doubtful):
        ranks = original.column(name).rank[original.column(name).codes]
        stacked[name] = np.r_[ranks, doubtful[name] if name in doubtful else ranks[partners]]

    def intact(names: Iterable[str]) -> list[str]:
        """Those that can be added one by one."""
        groups, kept = np.zeros(old + new, np.int32), []
        for name in names:
            both = group_rows([groups, stacked[name]])[0]
            had, has = (np.bincount(part, minlength=both.max() + 1) for part in (both[:old], both[old:]))
            if (has * old == had * new if partners is None else has <= had).all():
                groups = both
                kept.append(name)
        return kept

    if not (moved := [name for name in doubtful if intact([name])]):
        return {}
    # A shuffled column that comes first shuts out all the others, so a few beginnings are tried.
    orders = [settled + moved, *(moved[at:] + moved[:at] + settled for at in range(min(3, len(moved))))]
    best = max(map(intact, orders), key=len)
    if len(best) < 2:
        # One column alone fits in any order, unless coarsened columns bear its partners out.
        best = settled if any(column.change == "coarsened" for column in found.values()) else []
    shuffled = "shuffled, so its cells no longer stand beside their rows' other cells"
    return {
        name: replace(found[name], change="unchanged", detail="")
        if name in best
        else replace(found[name], change="perturbed", detail=shuffled)
        for name in (*settled, *moved)
        if name in best or partners is not None
    }
