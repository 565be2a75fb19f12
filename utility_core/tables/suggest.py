"""Likely roles for a table's columns, as a start for the user to correct."""

import re

from utility_core.errors import InputError
from utility_core.tables.columns import original_column
from utility_core.tables.original import Original, looks_like_id
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table

_TARGET = r"target|label|class|outcome|income|salary|diagnosis|disease|default|churn|surviv|result|^y$"
_QUASI = (
    r"(^|[^a-z])(age|sex|dob|zip|race|city|town|state)($|[^a-z])|gender|ethnic|birth|postcode|postal|zipcode"
    r"|marital|country|nationality|region|county"
)
_DIRECT = r"(?i)(^|[^a-z])((first|last|full|sur)?_?name|e-?mail|ssn|phone|passport|address)($|[^a-z])"
_MOST_COLUMNS = 200


def suggest_roles(table: Table, releases: list[Table]) -> Roles:
    names = table.columns[:_MOST_COLUMNS] + table.columns[_MOST_COLUMNS:][-1:]
    identifiers = [
        name
        for name in names
        if looks_like_id(original_column(table, name))
        or (re.search(_DIRECT, name) and len(table.labels(name)) > table.rows / 10)
    ]
    usable = [name for name in names if name not in identifiers]
    possible = [name for name in usable if 2 <= len(table.labels(name)) <= min(20, max(2, table.rows / 2))]
    changed = _changed(table, releases, usable)
    possible = [name for name in possible if name not in changed] or possible
    named = [name for name in possible if re.search(_TARGET, name.casefold())]
    target = (named or possible)[-1] if possible else None
    rest = [name for name in usable if name != target]
    quasi = (
        [n for n in rest if n in changed] or [n for n in rest if re.search(_QUASI, n.casefold())] or rest[:5]
    )
    return Roles(target=target, quasi_identifiers=tuple(quasi), identifiers=tuple(identifiers))


def _changed(table: Table, releases: list[Table], names: list[str]) -> set[str]:
    """The columns in which a release has cells that the original lacks, and the usual quasi-identifiers."""
    changed: set[str] = set()
    for source in releases:
        try:
            release = Release(source, Original(table, Roles(quasi_identifiers=tuple(names))))
        except InputError:
            continue
        shared = [name for name in names if release.has(name)]
        changed |= {name for name in shared if not release.table.labels(name).isin(table.labels(name)).all()}
    return changed | {name for name in names if re.search(_QUASI, name.casefold())} if changed else changed
