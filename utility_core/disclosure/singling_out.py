"""People and households that stand alone in the file, though not by their quasi-identifiers alone."""

import numpy as np

from utility_core.disclosure.diversity import people_in_classes
from utility_core.disclosure.findings import Finding, Outcomes, Remedy, count_people
from utility_core.disclosure.identifiers import removal
from utility_core.disclosure.keys import household_key, key_codes
from utility_core.disclosure.ownership import Ownership
from utility_core.errors import quoted
from utility_core.tables.cells import is_replaced
from utility_core.tables.recognise import meanings
from utility_core.tables.table import group_rows

_ENOUGH = 0.8
"""The columns that are named single out at least this share of those whom all of them do."""
_MOST_NAMED = 5
_WIDELY_KNOWN = ("birth_date", "date", "postcode", "place")


def _alone(own: Ownership, group: np.ndarray) -> np.ndarray:
    """The rows whose group is one person's."""
    return (np.bincount(group) if own.people is None else people_in_classes(group, own.people))[group] == 1


def outside_findings(own: Ownership) -> Outcomes:
    if own.kind == "synthetic":
        return []
    about, roles = meanings(own.original.table), own.original.roles
    # Nobody knows their neighbour's sample weight.
    names = [name for name in own.outside if name != roles.sample_weight and about[name] != "weight"]
    group = own.classes
    if own.kind == "perturbed":
        # Distorted values differ in every row, but an observer does not know them.
        kept = [name for name in own.original.quasi_identifiers if not is_replaced(own.release, name)]
        group = group_rows([np.zeros_like(group), *map(own.codes, kept)])[0]
        names = [name for name in names if not is_replaced(own.release, name)]
    before = _alone(own, group)

    def singled(*cells: np.ndarray) -> int:
        return own.count(_alone(own, group_rows([group, *cells])[0]) & ~before)

    total = singled(*map(own.codes, names))
    if not total:
        return []
    known = {
        name for name in names if about[name] in _WIDELY_KNOWN or own.original.column(name).kind == "date"
    }
    chosen: list[str] = []
    count = 0
    while count < _ENOUGH * total and (len(chosen) < _MOST_NAMED or not count):
        counts = {name: singled(own.codes(name)) for name in names if name not in chosen}
        first = [name for name in counts if name in known and counts[name] - count >= 0.1 * total]
        name = max(first or counts, key=lambda name: (counts[name], len(own.subject.table.labels(name))))
        chosen.append(name)
        group, count = group_rows([group, own.codes(name)])[0], counts[name]
    sentence = (
        f"Someone who also knows {quoted(chosen)} can single out {count_people(count)} whom the "
        "quasi-identifiers alone do not."
    )
    movable = tuple(name for name in chosen if name != roles.target)
    remedy = Remedy("Make the classes larger")
    if movable:
        what = quoted(movable) if len(movable) < max(3, len(chosen)) else "these"
        remedy = Remedy(f"Add {what} to the quasi-identifiers", "quasi_identifiers", movable)
    return [Finding("unique_outside_qi", "caution", tuple(chosen), sentence, count, remedy)]


def released_households(own: Ownership) -> np.ndarray | None:
    """Each row's household, if the file says which rows live together."""
    key, table = household_key(own.original), own.subject.table
    return key_codes(table, key) if key and key in table.frame.columns else None


def household_findings(own: Ownership) -> Outcomes:
    households, key = released_households(own), household_key(own.original)
    if own.kind == "synthetic" or households is None or key is None:
        return []
    # Sums of random numbers are equal just where the members' classes are, in any order.
    marks = np.random.default_rng(0).integers(1 << 63, size=own.classes.max() + 1, dtype=np.uint64)
    sums = np.zeros(households.max() + 1, np.uint64)
    np.add.at(sums, households, marks[own.classes])
    _, kind, counts = np.unique(sums, return_inverse=True, return_counts=True)
    unique = (counts[kind] == 1) & (np.bincount(households) > 1)
    if not (people := own.count(unique[households])):
        return []
    sentence = (
        f"'{key}' shows who lives together, and {count_people(people)} live in a household whose members "
        "are like no other's."
    )
    return [Finding("household", "caution", (key,), sentence, people, removal(own.original, [key]))]
