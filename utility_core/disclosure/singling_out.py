"""People and households that stand alone in the file, though not by their quasi-identifiers alone."""

import numpy as np

from utility_core.disclosure.findings import Finding, Outcomes, Remedy, count_people
from utility_core.disclosure.identifiers import removal
from utility_core.disclosure.linked import household_link, units_alike
from utility_core.errors import quoted
from utility_core.provenance.keys import household_key
from utility_core.provenance.provenance import Provenance
from utility_core.tables.columns.cells import is_replaced
from utility_core.tables.columns.recognise import QUASI, Meaning, meanings
from utility_core.tables.table import group_rows, people_in_classes

_ENOUGH = 0.8
"""The columns that are named single out at least this share of those whom all of them do."""
_MOST_NAMED = 5
_MOST_CODES = 20
"""A column of more different numbers is taken for an amount."""
_WIDELY_KNOWN = ("birth_date", "date", "postcode", "place")


def _alone(provenance: Provenance, group: np.ndarray) -> np.ndarray:
    """The rows whose group is one person's."""
    return (np.bincount(group) if provenance.people is None else people_in_classes(group, provenance.people))[
        group
    ] == 1


def outside_findings(provenance: Provenance) -> Outcomes:
    if provenance.kind == "synthetic":
        return []
    about, roles, added = _meanings(provenance), provenance.original.roles, provenance.added
    # Nobody knows their neighbour's sample weight.
    names = [name for name in provenance.outside if name != roles.sample_weight and about[name] != "weight"]
    group = provenance.classes
    if provenance.kind == "perturbed":
        # Distorted values differ in every row, but an observer does not know them.
        kept = [
            name
            for name in provenance.original.quasi_identifiers
            if not is_replaced(provenance.release, name)
        ]
        group = group_rows([np.zeros_like(group), *map(provenance.codes, kept)])[0]
        names = [name for name in names if not is_replaced(provenance.release, name)]
    names += added
    before = _alone(provenance, group)

    def singled(*cells: np.ndarray) -> int:
        return provenance.count(_alone(provenance, group_rows([group, *cells])[0]) & ~before)

    total = singled(*map(provenance.codes, names))
    if not total:
        return []
    known = {
        name
        for name in names
        if about[name] in _WIDELY_KNOWN
        or (added.get(name) or provenance.original.column(name)).kind == "date"
    }
    chosen: list[str] = []
    count = 0
    while count < _ENOUGH * total and (len(chosen) < _MOST_NAMED or not count):
        counts = {name: singled(provenance.codes(name)) for name in names if name not in chosen}
        first = [name for name in counts if name in known and counts[name] - count >= 0.1 * total]
        name = max(
            first or counts, key=lambda name: (counts[name], len(provenance.subject.table.labels(name)))
        )
        chosen.append(name)
        group, count = group_rows([group, provenance.codes(name)])[0], counts[name]
    sentence = (
        f"Someone who also knows {quoted(chosen)} can single out {count_people(count)} whom the "
        "quasi-identifiers alone do not."
    )
    remedy = _remedy(provenance, chosen)
    return [Finding("unique_outside_qi", "caution", tuple(chosen), sentence, count, remedy)]


def _meanings(provenance: Provenance) -> dict[str, Meaning | None]:
    added = {name: meanings(provenance.subject.table)[name] for name in provenance.added}
    return {**meanings(provenance.original.table), **added}


def _remedy(provenance: Provenance, chosen: list[str]) -> Remedy:
    if added := [name for name in chosen if name in provenance.added]:
        return removal(provenance.original, added)
    target = provenance.original.roles.target
    amounts = [name for name in chosen if name != target and _is_amount(provenance, name)]
    if movable := tuple(name for name in chosen if name != target and name not in amounts):
        what = quoted(movable) if len(movable) < max(3, len(chosen)) else "these"
        return Remedy(f"Add {what} to the quasi-identifiers", "quasi_identifiers", movable)
    if amounts:
        return Remedy(f"Put {quoted(amounts, 3)} in bands", None, tuple(amounts), "band")
    return Remedy("Make the classes larger")


def _is_amount(provenance: Provenance, name: str) -> bool:
    """As a quasi-identifier, a sum of money or a body's weight would be blurred until it was of no use."""
    original = provenance.original
    many = len(original.table.labels(name)) > _MOST_CODES
    return many and original.column(name).kind == "numeric" and meanings(original.table)[name] not in QUASI


def released_households(provenance: Provenance) -> np.ndarray | None:
    """Each row's household, if the file says which rows live together."""
    link = household_link(provenance)
    return None if link is None else link.units


def household_findings(provenance: Provenance) -> Outcomes:
    households, key = released_households(provenance), household_key(provenance.original)
    if provenance.kind == "synthetic" or households is None or key is None:
        return []
    unique = (units_alike(households, provenance.classes) == 1) & (np.bincount(households) > 1)
    if not (people := provenance.count(unique[households])):
        return []
    sentence = (
        f"'{key}' shows who lives together, and {count_people(people)} live in a household whose members "
        "are like no other's."
    )
    return [Finding("household", "caution", (key,), sentence, people, removal(provenance.original, [key]))]
