"""Columns that name a person outright, whatever k is."""

from collections.abc import Collection, Sequence

import numpy as np

from utility_core.disclosure.findings import Finding, Outcomes, Remedy, Severity, count_people
from utility_core.disclosure.free_text import mentions
from utility_core.disclosure.pseudonyms import is_plain_hash, is_pseudonym, is_respelt
from utility_core.errors import Message, quoted
from utility_core.provenance.keys import could_name, household_key, naming_parts
from utility_core.provenance.provenance import Provenance
from utility_core.tables.columns.recognise import DIRECT, meanings, recognise
from utility_core.tables.columns.values import MISSING, POINT, also_in, matches, plain_numbers
from utility_core.tables.original import Original
from utility_core.tables.table import Table


def identifier_findings(provenance: Provenance) -> Outcomes:
    found: dict[Severity, dict[str, tuple[str, np.ndarray]]] = {"stop": {}, "caution": {}}
    for name in provenance.subject.table.columns:
        if judged := _judge(provenance, name):
            found[judged[0]][name] = judged[1:]
    findings: Outcomes = []
    for severity, columns in found.items():
        if not columns:
            continue
        rows = np.logical_or.reduce([rows for _, rows in columns.values()])
        people = provenance.count(rows)
        what = " and ".join(dict.fromkeys(what for what, _ in columns.values()))
        effect = (
            "Whatever k is, these tell who a row is."
            if severity == "stop"
            else "Anyone with a list that shares them can look a row up."
        )
        sentence = f"The file still holds {what} of {count_people(people)}, in {quoted(columns)}. {effect}"
        remedy = removal(provenance.original, list(columns))
        findings.append(Finding("identifier", severity, tuple(columns), sentence, people, remedy))
    return findings + _text_findings(provenance, found["stop"])


def _text_findings(provenance: Provenance, stopped: Collection[str]) -> Outcomes:
    original = provenance.original
    # Whoever makes a name a quasi-identifier has it judged by its classes.
    known = [name for name in original.quasi_identifiers if meanings(original.table)[name] in DIRECT]
    if not (found := mentions(provenance, {*stopped, *known})):
        return []
    rows = np.logical_or.reduce([one.rows for one in found.values()])
    what = " and ".join(dict.fromkeys(what for one in found.values() for what in one.what))
    people = provenance.count(rows)
    sentence = (
        f"The text in {quoted(found)} holds {what}, in {int(rows.sum()):,} row(s) of {count_people(people)}. "
        "Whatever k is, these can tell who a row is."
    )
    return [Finding("identifier", "stop", tuple(found), sentence, people, removal(original, list(found)))]


def removal(original: Original, names: Sequence[str]) -> Remedy:
    """Leaving columns out. A change of roles can do that only for the original's that have no other role."""
    roles = original.roles
    needed = (*roles.quasi_identifiers, *roles.sensitive, roles.target)
    free = tuple(name for name in names if name in original.table.frame.columns and name not in needed)
    if not free:
        return Remedy(f"Remove {quoted(names, 3)} from the file")
    return Remedy(f"Leave out {quoted(free, 3)}", "identifiers", free)


def _judge(provenance: Provenance, name: str) -> tuple[Severity, str, np.ndarray] | None:
    """The severity, what the column holds, and the rows that have it."""
    table, original, roles = provenance.subject.table, provenance.original, provenance.original.roles
    if name in (roles.sample_weight, household_key(original)):
        return None
    if (
        name in roles.quasi_identifiers
        and np.bincount(provenance.classes)[provenance.classes[provenance.shown]].min(initial=2) > 1
    ):
        return None
    labels, shared = table.labels(name), name in original.table.frame.columns
    same = shared and labels.equals(original.table.labels(name))
    before = meanings(original.table)[name] if shared else None
    now = before if same else recognise(table, name) if shared else meanings(table)[name]
    pairs = provenance.has_original and name == provenance.release.pairing.id_column
    is_key = name in naming_parts(original, provenance.key)
    named = name == table.find(roles.id_column or "") and not is_key
    declared = is_key or (name in roles.identifiers and could_name(original.table, name))
    if not (before in DIRECT or now in DIRECT or declared or named or (pairs and not shared)):
        return None
    filled = ~matches(labels, MISSING)
    if not filled.any():
        return None
    real = filled
    if shared and not same:
        real = filled & also_in(labels.str.lower(), original.table.labels(name).str.lower())
    codes = table.codes(name)
    if _is_row_number(table, name, original.table.rows):
        return None if provenance.kind == "synthetic" else ("caution", "the row numbers", filled[codes])
    meaning = before if before in DIRECT else now
    what = f"the {DIRECT[meaning]}" if meaning in DIRECT else "the identifiers"
    if name in roles.pseudonyms:
        return "caution", "the pseudonyms", filled[codes]
    if not same and is_plain_hash(provenance, name):
        return "stop", f"hashes, which anyone can compute, of {what}", filled[codes]
    if not same and is_respelt(provenance, name):
        return "caution" if named else "stop", what, filled[codes]
    if is_pseudonym(provenance, name, digits_name="phone" in (before, now)):
        # Those made here are keyed by a secret. Of another tool's, someone may hold the list.
        return None if table.made_by else ("caution", "the pseudonyms", filled[codes])
    if real.any() and (shared or provenance.kind != "synthetic"):
        return "caution" if named else "stop", what, real[codes]
    if now not in DIRECT and not is_key:
        return None
    if now != "record_number" and now in DIRECT and provenance.kind != "synthetic":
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
