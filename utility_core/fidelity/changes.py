"""What a release did to each column of its original."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np

from utility_core.errors import quoted
from utility_core.fidelity.spread import Spread, distance, original_spread, release_spread, value_counts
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


@dataclass(frozen=True)
class Changes:
    columns: tuple[ColumnChange, ...]
    """Every column of the original, the worst first."""
    paired: bool
    dropped_share: float
    """Of the original's rows. It is 0 for an unpaired release, which has no row to drop."""

    @property
    def given_up(self) -> list[str]:
        """The columns, other than identifiers, that are blanked or absent."""
        return [c.name for c in self.columns if c.change in ("blanked", "absent") and not c.identifier]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"columns": [asdict(c) for c in self.columns], "given_up": self.given_up}


_known: WeakKeyDictionary[Release, Changes] = WeakKeyDictionary()


def column_changes(release: Release) -> Changes:
    """Computed once for a release. A column that is cell for cell the original's costs next to nothing."""
    if release not in _known:
        _known[release] = _changes(release)
    return _known[release]


def changes_sentence(changes: Changes | Mapping[str, Any], outside: Collection[str] = ()) -> str:
    """One line on what changed beside the columns `outside`. It takes `Changes` or their JSON form."""
    document = changes.to_json() if isinstance(changes, Changes) else changes
    others = [c for c in document["columns"] if c["name"] not in outside and not c["identifier"]]
    changed = [c for c in others if c["change"] != "unchanged"]
    other = "other " * bool(outside)
    if not others:
        text = "The table has no other column to analyse."
    elif document["paired"] and not changed:
        text = f"No {other}column changed."
    elif document["paired"]:
        verb = "column" if len(changed) == 1 else "columns"
        text = f"{len(changed):,} {other}{verb} changed: {_by_change(changed)}."
    else:
        text = f"Its rows are unpaired, so a shuffled or invented value in any {other}column cannot be seen."
        clear = [c for c in changed if c["change"] != "perturbed" or c["distance"] >= 0.1]
        text += f" The distributions show {_by_change(clear)}." if clear else ""
    if share := document["dropped_share"]:
        text += f" {share:.1%} of the rows were dropped." if share >= 0.001 else " A few rows were dropped."
    return text


def others_changed(changes: Mapping[str, Any], outside: Collection[str]) -> list[str]:
    """From the JSON form: the changed columns that are neither identifiers nor among `outside`."""
    columns = (c for c in changes["columns"] if c["change"] != "unchanged" and not c["identifier"])
    return [c["name"] for c in columns if c["name"] not in outside]


def _by_change(columns: Iterable[Mapping[str, Any]]) -> str:
    names: dict[str, list[str]] = {}
    for column in columns:
        names.setdefault(column["change"], []).append(column["name"])
    return "; ".join(f"{quoted(own, most=4)} {change}" for change, own in names.items())


def is_identifier(original: Original, name: str) -> bool:
    roles = original.roles
    if name in (*roles.identifiers, roles.id_column, roles.person, roles.household):
        return True
    used = (*roles.quasi_identifiers, *roles.features, *roles.sensitive, roles.target, roles.sample_weight)
    varied = len(original.table.labels(name)) > original.table.rows / 2
    return name not in used and varied and looks_like_id(original.column(name))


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
    if doubtful and not pairing.exact and not release.table.made_by:
        found |= _checked_together(release, found, doubtful)
    columns = [
        replace(found[name], identifier=is_identifier(original, name)) for name in original.table.columns
    ]
    severity = {"absent": 0, "blanked": 0, "perturbed": 1, "coarsened": 1, "unchanged": 2}
    columns.sort(key=lambda c: (c.identifier, severity[c.change], -c.distance))
    dropped = release.dropped_rows / original.table.rows if pairing.paired else 0.0
    return Changes(tuple(columns), pairing.paired, dropped)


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
    own = release.original.column(name)
    if not release.has(name):
        return ColumnChange(name, "absent", 1.0, "the release lacks it"), None
    before, after = original_spread(own), release_spread(release, name)
    gap = distance(before, after)
    change, detail = _classify(release, name, after, gap)
    plain = change == "perturbed" and not (after.wide | after.named).any()
    return ColumnChange(name, change, gap, detail), _ranks(after) if plain else None


def _classify(release: Release, name: str, after: Spread, gap: float) -> tuple[Change, str]:
    own, pairing, rows = after.own, release.pairing, len(after.codes)
    partners, blank = pairing.original_rows, after.blank[after.codes]
    was_blank = own.missing[own.codes] if partners is None else own.missing[own.codes][partners]
    # Blanks are counted, not traced, as a shuffle moves them too.
    emptied = max(0.0, float(blank.mean() - was_blank.mean()))
    if len(own.distinct) and after.says_nothing and (emptied or after.wide.any()):
        return "blanked", "no cell says anything"
    if emptied and emptied >= MOSTLY_BLANK * (1 - was_blank.mean()):
        return "blanked", f"{_share(emptied)} of its cells were blanked"

    wide = after.counts[after.wide].sum() / rows
    done = [f"{_share(wide)} of its cells are ranges or groups"] * bool(wide)
    done += [f"{_share(emptied)} {'' if wide else 'of its cells '}were blanked"] * bool(emptied)
    wrong = 0.0 if partners is None else _wrong_share(release, after, partners)
    if (~after.blank).sum() == 1 < len(own.distinct) and not wide and (wrong or partners is None):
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
    own, labels = after.own, after.codes
    fits = compare(own.name, own, release.column(own.name)).fits(partners, np.arange(len(labels)))
    was_blank = own.missing[own.codes[partners]]
    if release.pairing.exact and (named := np.flatnonzero(after.named[labels] & ~was_blank)).size:
        fits[named] = after.members[labels[named], own.rank[own.codes[partners[named]]]] > 0
    filled = was_blank & ~after.wide[labels]
    return float((~after.blank[labels] & (~fits | filled | after.foreign[labels])).mean())


def _names_unrelated(after: Spread) -> bool:
    """Whether there are several names, and each was seen beside nearly everybody's value."""
    if (after.named & after.wide).sum() < 2 or not (after.named | after.blank).all():
        return False
    counts = value_counts(after.own)
    covered = (after.members > 0) @ counts / counts.sum()
    return bool(np.average(covered, weights=after.counts * after.named) > 0.95)


def _share(share: float) -> str:
    return "all" if share == 1 else f"{min(share, 0.999):.1%}" if share >= 0.001 else "a few"


def _ranks(after: Spread) -> np.ndarray | None:
    """Each row's place among the original's values, blanks last. None if a value is not the original's."""
    values = after.own.distinct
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
    settled = [name for name, own in found.items() if own.change == "unchanged"]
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
        best = settled if any(own.change == "coarsened" for own in found.values()) else []
    shuffled = "shuffled, so its cells no longer stand beside their rows' other cells"
    return {
        name: replace(found[name], change="unchanged", detail="")
        if name in best
        else replace(found[name], change="perturbed", detail=shuffled)
        for name in (*settled, *moved)
        if name in best or partners is not None
    }
