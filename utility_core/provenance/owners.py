"""Which rows of an unpaired release are one person's, so that no fold is tested on what it was trained on."""

from dataclasses import dataclass

import numpy as np

from utility_core.provenance.exact import Equals
from utility_core.provenance.links import NOTABLE_SHARE
from utility_core.provenance.provenance import Provenance
from utility_core.tables.keys import has_key, key_codes, rows_with_key

_MOST_COMPARISONS = 3e9
"""About five seconds. In larger tables only exact copies are traced."""


@dataclass(frozen=True, eq=False)
class RowOwners:
    person: np.ndarray
    """Shape (n_release_rows,). Equal for the rows of one person."""
    source: np.ndarray
    """Shape (n_release_rows,). A row of the original that is this person's, or -1."""


def row_owners(provenance: Provenance) -> RowOwners | None:
    """None without evidence: identical rows alone are none, as different people share them too."""
    release, original = provenance.release, provenance.original
    alone = np.arange(release.table.rows)
    person = alone if provenance.people is None else provenance.people.astype(int)
    source = _linked_rows(provenance) if provenance.partners is None else provenance.partners
    if (names := original.roles.person) and all(map(release.has, names)):
        known = has_key(release.table, names)
        person = np.where(known, key_codes(release.table, names), len(alone) + person)
        source = np.where(known & (source < 0), rows_with_key(release.table, original.table, names), source)
    # A row that is not itself linked goes with its person's rows that are.
    of_person = np.full(person.max() + 1, -1)
    of_person[person[source >= 0]] = source[source >= 0]
    source = np.where(source >= 0, source, of_person[person])
    person = np.where(source >= 0, len(of_person) + original.people[source], person)
    return None if len(np.unique(person)) == len(alone) and (source < 0).all() else RowOwners(person, source)


def _linked_rows(provenance: Provenance) -> np.ndarray:
    links, rows = provenance.links, provenance.release.table.rows
    if links is None or links.share.low <= NOTABLE_SHARE:
        return np.full(rows, -1)
    kept = [name for name, share in provenance.changed_shares.items() if share < 0.5]
    original, release = provenance.cells
    if rows * len(original) > _MOST_COMPARISONS:
        return Equals(provenance.release, kept or provenance.compared).partners()
    source = Equals(provenance.release, provenance.compared).partners()
    if len(rest := np.flatnonzero(source < 0)):
        costs, found = links.model.search(release.take(rest), original, 1)
        source[rest] = np.where(costs[:, 0] <= links.reach, found[:, 0], -1)
    return source
