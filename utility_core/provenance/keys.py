"""The columns that name people and households, whether or not the user said so."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from utility_core.tables.columns.headers import header_words
from utility_core.tables.columns.recognise import DIRECT, FULL_NAME, QUASI, meanings
from utility_core.tables.columns.values import matches
from utility_core.tables.keys import key_codes
from utility_core.tables.original import Original
from utility_core.tables.roles import column_names
from utility_core.tables.suggest import names_and_birth
from utility_core.tables.table import Table, group_rows

_FEWEST_REPEATS = 5
_CONSTANT = 0.9
_SEX = re.compile(r"\b(sex|gender)\b")


def household_key(original: Original) -> str | None:
    found = (name for name, meaning in meanings(original.table).items() if meaning == "household")
    return original.roles.household or next(found, None)


def could_name(table: Table, name: str) -> bool:
    """A column with few values names nobody, though it be marked for removal."""
    return len(table.labels(name)) > min(table.rows / 2, max(20, 0.02 * table.rows))


def naming_columns(original: Original) -> set[str]:
    """The original's identifiers and keys. They have findings of their own, and no attack uses them."""
    roles = original.roles
    direct = [name for name, meaning in meanings(original.table).items() if meaning in DIRECT]
    declared = (name for name in roles.identifiers if could_name(original.table, name))
    named = (
        *direct,
        *declared,
        roles.id_column,
        *naming_parts(original, roles.person),
        household_key(original),
    )
    return {name for name in named if name and name not in roles.quasi_identifiers}


def naming_parts(original: Original, key: tuple[str, ...]) -> tuple[str, ...]:
    """The columns of a person's key that are labels for people, and not facts about them as a birth is."""
    if len(key) == 1:
        return key
    holds = meanings(original.table)
    return tuple(name for name in key if holds.get(name) not in QUASI and could_name(original.table, name))


def person_key(original: Original) -> tuple[str, ...]:
    """The columns that say whose a row is: as named, or else as found among all, the dropped ones too."""
    if person_key not in original.known:
        original.known[person_key] = original.roles.person or _found_key(original)
    return original.known[person_key]


def _found_key(original: Original) -> tuple[str, ...]:
    table = original.table
    names = [name for name, meaning in meanings(table).items() if meaning == "name"]
    if number := repeating_key(table, [name for name in table.columns if name not in names], original):
        return (number,)
    return names_and_birth(table) or column_names(repeating_key(table, names, original))


def likely_people(original: Original) -> np.ndarray:
    """Shape (n_rows,). Each row's person by `person_key`, numbered from 0."""
    if original.roles.person or not (key := person_key(original)):
        return original.people
    if likely_people not in original.known:
        original.known[likely_people] = key_codes(original.table, key).astype(np.int64)
    return original.known[likely_people]


def repeating_key(table: Table, candidates: Iterable[str], original: Original) -> str | None:
    """The first of `candidates` that repeats as a person's key does: with the same age, sex and so on."""
    roles, about = original.roles, meanings(original.table)
    traits = [name for name in table.columns if about.get(name) in ("demographic", "birth_date")]
    traits = traits or [name for name in roles.quasi_identifiers if name in table.frame.columns]
    taken = (*traits, *roles.quasi_identifiers, *roles.sensitive, roles.target, roles.sample_weight)
    for name in candidates:
        labels, meaning = table.labels(name), meanings(table)[name]
        if (
            name in (*taken, roles.household)
            or not traits
            or not 0.02 * table.rows < len(labels) < table.rows
        ):
            continue
        numbered = meaning == "record_number" or name in roles.identifiers
        if not (numbered or meaning in DIRECT or (meaning is None and _looks_like_key(table, name, traits))):
            continue
        keys = key_codes(table, [name])
        order = np.argsort(keys, kind="stable")
        same = keys[order[1:]] == keys[order[:-1]]
        if same.sum() < (1 if numbered and meaning != "name" else _FEWEST_REPEATS):
            continue
        one, other = order[1:][same], order[:-1][same]
        constant = [
            (table.codes(trait)[one] == table.codes(trait)[other]).mean() >= _CONSTANT for trait in traits
        ]
        # Age may change between a patient's visits; but a first name alone would decide sex.
        # A school class has one age too, but both sexes.
        mixed = any(
            _SEX.search(header_words(trait)) for trait, kept in zip(traits, constant, strict=True) if not kept
        )
        mostly = meaning == "record_number" and np.mean(constant) >= 0.5 and same.sum() >= 20 and not mixed
        if all(constant) or mostly:
            return name
    return None


def _looks_like_key(table: Table, name: str, traits: Sequence[str]) -> bool:
    """Codes or full names that tell more people apart than the traits do, or as many as their births."""
    labels = table.labels(name)
    sample = labels[:: 1 + len(labels) // 500]
    named = matches(sample, r".* .*").mean() > 0.9 and matches(sample, FULL_NAME).mean() > 0.9
    if not named and matches(sample, r"[\w-]*\d[\w-]*").mean() <= 0.9:
        return False
    alike = len(group_rows([table.codes(trait) for trait in traits])[1])
    born = any(meanings(table)[trait] == "birth_date" for trait in traits)
    # An amount may be constant for a person too, but differs in length.
    if born and len(labels) >= _CONSTANT * alike and (named or sample.str.len().nunique() == 1):
        return True
    return len(traits) > 1 and len(labels) > alike
