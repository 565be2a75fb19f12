"""Columns that name a person outright, whatever k is."""

from utility_core.errors import Message, quoted
from utility_core.tables.columns import original_column
from utility_core.tables.original import Original, looks_like_id
from utility_core.tables.release import Release
from utility_core.tables.table import Table


def id_like_columns(table: Table) -> list[str]:
    """The near-unique columns, to suggest as direct identifiers."""
    return [name for name in table.columns if _is_id_like(table, name)]


def _is_id_like(table: Table, name: str) -> bool:
    return 2 * len(table.labels(name)) > table.rows and looks_like_id(original_column(table, name))


def carried_ids(subject: Release | Original) -> list[str]:
    """The columns, other than quasi-identifiers, by which a row can be looked up in the original."""
    if isinstance(subject, Original):
        found = [*subject.roles.identifiers, *id_like_columns(subject.table)]
        return [name for name in dict.fromkeys(found) if name not in subject.quasi_identifiers]
    original = subject.original
    found = [subject.pairing.id_column] if subject.pairing.id_column else []
    for name in original.table.columns:
        if name in original.quasi_identifiers or not subject.has(name):
            continue
        declared = name in original.roles.identifiers or name == original.roles.id_column
        if declared or _is_id_like(original.table, name):
            labels = original.table.labels(name)
            if subject.table.labels(name).isin(labels[~labels.isin(["", "*"])]).any():
                found.append(name)
    return list(dict.fromkeys(found))


def id_warning(names: list[str]) -> str:
    return Message(
        f"This table still carries {quoted(names)}, which can single out its rows and pair them with the "
        "original's, whatever k is. Remove such columns before publishing.",
        "identifiers",
    )
