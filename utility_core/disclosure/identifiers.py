"""Columns that name a person outright, whatever k is."""

from collections.abc import Sequence

import numpy as np

from utility_core.disclosure.findings import Finding, Outcomes, Remedy, Severity, count_people
from utility_core.disclosure.keys import could_name, household_key
from utility_core.disclosure.ownership import Ownership
from utility_core.errors import Message, quoted
from utility_core.tables.original import Original
from utility_core.tables.recognise import DIRECT, meanings, recognise
from utility_core.tables.table import Table
from utility_core.tables.values import MISSING, POINT, matches, plain_numbers


def identifier_findings(own: Ownership) -> Outcomes:
    found: dict[Severity, dict[str, tuple[str, np.ndarray]]] = {"stop": {}, "caution": {}}
    for name in own.subject.table.columns:
        if judged := _judge(own, name):
            found[judged[0]][name] = judged[1:]
    findings: Outcomes = []
    for severity, columns in found.items():
        if not columns:
            continue
        rows = np.logical_or.reduce([rows for _, rows in columns.values()])
        people = own.count(rows)
        what = " and ".join(dict.fromkeys(what for what, _ in columns.values()))
        effect = (
            "Whatever k is, these tell who a row is."
            if severity == "stop"
            else "Anyone with a list that shares them can look a row up."
        )
        sentence = f"The file still holds {what} of {count_people(people)}, in {quoted(columns)}. {effect}"
        remedy = removal(own.original, list(columns))
        findings.append(Finding("identifier", severity, tuple(columns), sentence, people, remedy))
    return findings


def removal(original: Original, names: Sequence[str]) -> Remedy:
    """Leaving columns out. A change of roles can do that only for the original's that have no other role."""
    roles = original.roles
    needed = (*roles.quasi_identifiers, *roles.sensitive, roles.target)
    free = tuple(name for name in names if name in original.table.frame.columns and name not in needed)
    if not free:
        return Remedy(f"Remove {quoted(names, 3)} from the file")
    return Remedy(f"Leave out {quoted(free, 3)}", "identifiers", free)


def _judge(own: Ownership, name: str) -> tuple[Severity, str, np.ndarray] | None:
    """The severity, what the column holds, and the rows that have it."""
    table, original, roles = own.subject.table, own.original, own.original.roles
    if name in (roles.sample_weight, household_key(original)):
        return None
    if (
        name in roles.quasi_identifiers
        and np.bincount(own.classes)[own.classes[own.shown]].min(initial=2) > 1
    ):
        return None
    labels, shared = table.labels(name), name in original.table.frame.columns
    same = shared and labels.equals(original.table.labels(name))
    before = meanings(original.table)[name] if shared else None
    now = before if same else recognise(table, name) if shared else meanings(table)[name]
    pairs = own.has_original and name == own.release.pairing.id_column
    named = name == table.find(roles.id_column or "") and name != own.key
    declared = name == own.key or (name in roles.identifiers and could_name(original.table, name))
    if not (before in DIRECT or now in DIRECT or declared or named or (pairs and not shared)):
        return None
    filled = ~matches(labels, MISSING)
    if not filled.any():
        return None
    real = filled
    if shared and not same:
        real = filled & labels.str.lower().isin(original.table.labels(name).str.lower())
    codes = table.codes(name)
    if _is_row_number(table, name, original.table.rows):
        return None if own.kind == "synthetic" else ("caution", "the row numbers", filled[codes])
    meaning = before if before in DIRECT else now
    what = f"the {DIRECT[meaning]}" if meaning in DIRECT else "the identifiers"
    if real.any() and (shared or own.kind != "synthetic"):
        return "caution" if named else "stop", what, real[codes]
    if now not in DIRECT and name != own.key:
        return None
    if now != "record_number" and now in DIRECT and own.kind != "synthetic":
        return "stop", what, filled[codes]
    return "caution", "what look like identifiers", filled[codes]


def _is_row_number(table: Table, name: str, original_rows: int) -> bool:
    if len(table.labels(name)) < table.rows:
        return False
    numbers = plain_numbers(table.labels(name), POINT)
    # Some rows may have been dropped since they were numbered.
    most = 1.25 * max(table.rows, original_rows)
    return bool((numbers % 1 == 0).all() and numbers.min() >= 0 and numbers.max() <= most)


def id_warning(names: Sequence[str]) -> str:
    return Message(
        f"This table still carries {quoted(names)}, which can single out its rows and pair them with the "
        "original's, whatever k is. Remove such columns before publishing.",
        "identifiers",
    )
