"""Likely roles for a table's columns, as a start for the user to correct."""

import re
from collections.abc import Sequence

from utility_core.errors import InputError
from utility_core.tables.headers import header_words
from utility_core.tables.original import Original
from utility_core.tables.recognise import DIRECT, QUASI, meanings
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table

_TARGET = r"target|label|class|outcome|income|salary|diagnosis|disease|default|churn|surviv|result|^y$"


def declared_roles(table: Table) -> Roles:
    """Those that the file itself gives, as an ARX project does."""

    def having(role: str) -> tuple[str, ...]:
        return tuple(name for name in table.columns if table.variable(name).role == role)

    return Roles(
        quasi_identifiers=having("quasi_identifiers"),
        sensitive=having("sensitive"),
        identifiers=having("identifiers"),
        target=next(iter(having("target")), None),
    )


def suggest_roles(table: Table, releases: Sequence[Table] = ()) -> Roles:
    """A weight or a key changes every figure, so those roles are never assumed."""
    if (declared := declared_roles(table)).quasi_identifiers:
        return declared
    names, holds = table.columns, meanings(table)
    identifiers = [name for name in names if holds[name] in DIRECT]
    usable = [name for name in names if holds[name] not in (*DIRECT, "household", "weight")] or names
    usual = [name for name in usable if holds[name] in QUASI]
    changed = changed_columns(table, releases, usable)
    known = [name for name in usable if name in changed or name in usual]
    possible = [name for name in usable if 2 <= len(table.labels(name)) <= min(20, max(2, table.rows / 2))]
    possible = [name for name in possible if name not in known] or [n for n in possible if n not in usual]
    named = [name for name in possible if re.search(_TARGET, header_words(name))]
    target = (named or possible)[-1] if possible and len(usable) > 1 else None
    quasi = [name for name in known if name != target] or [name for name in usable if name != target][:5]
    identifiers = [name for name in identifiers if name not in (*quasi, target)]
    return Roles(target=target, quasi_identifiers=tuple(quasi), identifiers=tuple(identifiers))


def changed_columns(table: Table, releases: Sequence[Table], names: Sequence[str]) -> list[str]:
    """Those of `names` in which a release has cells that the original lacks."""
    changed: set[str] = set()
    for source in releases if names else ():
        try:
            release = Release(source, Original(table, Roles(quasi_identifiers=tuple(names))))
        except InputError:
            continue
        shared = [name for name in names if release.has(name)]
        changed |= {name for name in shared if not release.table.labels(name).isin(table.labels(name)).all()}
    return [name for name in names if name in changed]
