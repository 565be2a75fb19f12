"""Likely roles for a table's columns, as a start for the user to correct."""

import re
from collections.abc import Sequence

import numpy as np

from utility_core.errors import InputError
from utility_core.tables.columns.headers import header_words
from utility_core.tables.columns.recognise import DIRECT, QUASI, meanings
from utility_core.tables.columns.values import also_in
from utility_core.tables.keys import key_codes
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table, count_distinct, group_rows, rows_decided

_TARGET = r"target|label|class|outcome|income|salary|diagnosis|disease|default|churn|surviv|result|^y$"
_STANDARD_ERRORS = 4
"""By which repeats must exceed chance. Both are counts, so their difference has twice the variance of one."""
_FEW_CLASSES, _FIRST_COLUMNS, _MOST_ROWS_EACH = 10, 5, 10
_SURVEY_DESIGN = r"\b(\w?weights?|\w*wts?|\w*wgt\w?)\b|^wt|psu$|\bstrat(um|a)\b|^sdmv"
"""Headers of weights, sampling units and strata, which nobody wants to predict."""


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
    """A weight or a key changes every figure, so a header alone never gives those roles."""
    if (declared := declared_roles(table)).quasi_identifiers:
        return declared
    names, holds = table.columns, meanings(table)
    identifiers = [name for name in names if holds[name] in DIRECT]
    usable = [name for name in names if holds[name] not in (*DIRECT, "household", "weight")] or names
    usual = [name for name in usable if holds[name] in QUASI]
    changed = changed_columns(table, releases, usable)
    known = [name for name in usable if name in changed or name in usual]
    possible = [name for name in usable if 2 <= len(table.labels(name)) <= min(20, max(2, table.rows / 2))]
    possible = [name for name in possible if not re.search(_SURVEY_DESIGN, header_words(name))]
    possible = [name for name in possible if name not in known] or [n for n in possible if n not in usual]
    possible = [name for name in possible if all(one.find(name) for one in releases)] or possible
    named = [name for name in possible if re.search(_TARGET, header_words(name))]
    target = (named or possible)[-1] if possible and len(usable) > 1 else None
    quasi = [name for name in known if name != target]
    if _too_coarse(table, quasi):
        first = [name for name in usable if name != target][:_FIRST_COLUMNS]
        quasi = [name for name in usable if name in quasi or name in first]
    identifiers = [name for name in identifiers if name not in (*quasi, target)]
    return Roles(
        target=target,
        quasi_identifiers=tuple(quasi),
        identifiers=tuple(identifiers),
        person=names_and_birth(table),
    )


def _too_coarse(table: Table, names: Sequence[str]) -> bool:
    """Sex alone would give a k in the thousands, and so reassure about any file."""
    if not names:
        return True
    return len(group_rows([table.codes(name) for name in names])[1]) < min(_FEW_CLASSES, table.rows)


def names_and_birth(table: Table) -> tuple[str, ...]:
    """The columns of names and of birth, if together they repeat more often than namesakes would."""
    holds = meanings(table)
    names = [name for name in table.columns if holds[name] == "name"]
    births = [name for name in table.columns if holds[name] == "birth_date"]
    if not names:
        return ()
    if births:
        return _repeating_with(table, names, births)
    # Under a header that is not understood, a date that stays with a name serves as well.
    keys = (_repeating_with(table, names, [name]) for name in table.columns if holds[name] == "date")
    return next((key for key in keys if key and _could_be_people(table, key)), ())


def _could_be_people(table: Table, key: Sequence[str]) -> bool:
    """A product has a name and a launch date too, but many rows, and buyers of any age and sex."""
    people, holds = key_codes(table, key), meanings(table)
    traits = [name for name in table.columns if holds[name] == "demographic"]
    constant = (rows_decided(people, table.codes(trait)) >= 0.95 * table.rows for trait in traits)
    return table.rows <= _MOST_ROWS_EACH * count_distinct(people) and (not traits or any(constant))


def _repeating_with(table: Table, names: Sequence[str], births: Sequence[str]) -> tuple[str, ...]:
    same_birth = key_codes(table, births)
    shuffled = np.random.default_rng(0).permutation(same_birth)

    def repeats(columns: Sequence[str]) -> tuple[int, int]:
        """Rows that repeat an earlier one's names and birth: as they are, and with the births shuffled."""
        named = key_codes(table, columns)
        found, chance = (table.rows - len(group_rows([named, born])[1]) for born in (same_birth, shuffled))
        return found, chance

    # A doctor's name changes between one person's visits, and would split them.
    beyond = {name: np.subtract(*repeats([name])) for name in names}
    names = [name for name in names if 2 * beyond[name] >= max(beyond.values())]
    found, chance = repeats(names) if names else (0, 0)
    return (*names, *births) if found > chance + _STANDARD_ERRORS * np.sqrt(2 * chance) else ()


def changed_columns(table: Table, releases: Sequence[Table], names: Sequence[str]) -> list[str]:
    """Those of `names` in which a release has cells that the original lacks."""
    changed: set[str] = set()
    for source in releases if names else ():
        try:
            release = Release(source, Original(table, Roles(quasi_identifiers=tuple(names))))
        except InputError:
            continue
        shared = [name for name in names if release.has(name)]
        changed |= {name for name in shared if _has_new_cells(release, name)}
    return [name for name in names if name in changed]


def _has_new_cells(release: Release, name: str) -> bool:
    """A number or date in another spelling is not new."""
    new = ~also_in(release.table.labels(name), release.original.table.labels(name))
    if new.any() and (before := release.original.column(name)).ordered:
        new &= ~np.isin(release.column(name).single_values(), before.distinct)
    return bool(new.any())
