"""A table on its way through a recipe's steps."""

import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from utility_core.errors import InputError, Message, quoted
from utility_core.provenance.keys import likely_people, person_key
from utility_core.recipes.bands import Bands
from utility_core.recipes.step import Change, Step
from utility_core.secret import generator, keyed_hashes
from utility_core.tables.columns.cells import cell_codes
from utility_core.tables.columns.column import Column, original_column
from utility_core.tables.columns.doubts import column_warnings
from utility_core.tables.columns.released import released_column
from utility_core.tables.columns.values import also_in
from utility_core.tables.constant import constant_columns
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.original import Original
from utility_core.tables.table import Table, group_rows, people_in_classes


class Draft:
    """`person` are the columns that say whose a row is, for the steps that treat a person's rows alike.

    `leaving` are those that the recipe will drop, and so link no rows.
    """

    def __init__(
        self,
        original: Original,
        secret: str | None = None,
        person: Sequence[str] = (),
        leaving: Sequence[str] = (),
    ) -> None:
        self._leaving = leaving
        self.original, self.table, self.person = original, original.table, tuple(person)
        self.changed: list[str] = []
        self.dropped: list[str] = []
        self.bands: dict[str, Bands] = {}
        self.warnings: list[str] = []
        self._secret = secret
        # Without a secret, a key that is forgotten: a hash under no key is undone by trying every id.
        self._key = secret or secrets.token_hex(32)
        self._draws: Counter[str] = Counter()
        self._columns: dict[str, Column] = {}

    def column(self, name: str) -> Column:
        """As the steps so far have left it."""
        if name not in self.changed:
            return self.original.column(name)
        if name not in self._columns:
            self._columns[name] = original_column(self.table, name)
        return self._columns[name]

    def leaders(self, *names: str) -> np.ndarray:
        """For each row, the row that draws for it: one for all linked rows, if the columns are constant."""
        original, roles, alone = self.original, self.original.roles, np.arange(self.table.rows)
        if not self.person and not roles.household:
            return alone
        linked = original.with_roles(person=self.person, identifiers=(*roles.identifiers, *self._leaving))
        if not (constants := constant_columns(linked, names)):
            return alone
        if others := [name for name in names if name not in constants[0].columns]:
            raise InputError(
                f"{quoted(constants[0].columns)} is the same in all linked rows, but {quoted(others)} "
                "is not, so they cannot move together. Give them separate steps, or drop the key."
            )
        group, example = group_rows([constants[0].units, *(cell_codes(self.column(name)) for name in names)])
        return example[group]

    def random(self, step: Step, *names: str) -> np.random.Generator:
        """Draws of this table and purpose alone. A repeated step draws anew, lest a swap undo itself."""
        purpose = repr([step.settings | {"columns": names}])
        self._draws[purpose] += 1
        salt = self.original.table.salt if self._secret else ""
        return generator(self._secret, salt, purpose, str(self._draws[purpose]))

    def hashes(self, purpose: str, keys: pd.Index) -> np.ndarray:
        """64 bits for each key, which depend on the secret and that key alone."""
        return keyed_hashes(self._key, purpose, keys.tolist())

    def keyless_draws(self, bound: int) -> np.ndarray:
        """A whole number below `bound` for each row, for those that have no key. Every step gets the same."""
        return generator(self._key, self.original.table.salt, "rows").integers(bound, size=self.table.rows)

    def run(self, step: Step) -> tuple[Step, list[Change]]:
        """Apply it. Gives the step under the table's own spelling of its columns, and what it did."""
        step = replace(step, columns=tuple(dict.fromkeys(map(self.resolve, step.columns))))
        for name in step.columns:
            if name in self.bands and not step.takes_bands:
                raise InputError(
                    f"'{name}' is already in bands. Put this step before that one, or remove it."
                )
            if name in self.original.roles.identifiers and step.key != "drop":
                raise InputError(
                    f"'{name}' is left out as a direct identifier, so the step would do nothing. Take that "
                    "role from it, or remove the step.",
                    "identifiers",
                )
            if why := (len(step.kinds) < 3 and step.why_unsuited(self.column(name))):
                raise InputError(why, "column_types")
            if step.reads_values:
                self.warnings += column_warnings(self.original.table, self.original.column(name))
        changes = list(step.apply(self))
        for change in changes:
            self._take(change)
        return step, changes

    def resolve(self, name: str) -> str:
        if (name := self.table.resolve(name)) in self.dropped:
            raise InputError(f"An earlier step drops '{name}'. Put this step first, or take the column out.")
        return name

    def _take(self, change: Change) -> None:
        name = change.column
        self.warnings += change.warnings
        if change.cells is None:
            self.dropped.append(name)
            return
        variable = change.variable or self.column(name).declared
        if variable.kind != "categorical":
            # What was guessed of the column is not guessed again from its new cells.
            before = self.column(name)
            variable = replace(
                variable,
                kind=None if before.missing.all() else before.kind,
                missing=(*variable.missing, *before.missing_codes),
                decimal=variable.decimal or ("," if before.style.decimal == "," else "."),
                date_format=before.date_style.form if before.kind == "date" else None,
            )
        self.table = self.table.with_cells({name: change.cells}, {name: variable})
        self.changed += [name] * (name not in self.changed)
        self.bands |= {name: change.bands} if change.bands else {}
        self._columns.pop(name, None)

    @cached_property
    def treated(self) -> Original:
        """What the method works on. A dropped column stays as a direct identifier, as it may be a key."""
        original, roles = self.original, self.original.roles
        if not self.changed and not self.dropped:
            return original
        if set(roles.quasi_identifiers) <= set(self.dropped):
            raise InputError(
                f"The recipe drops every quasi-identifier ({quoted(roles.quasi_identifiers)}). Name those "
                "that stay.",
                "quasi_identifiers",
            )
        kept: dict[str, Any] = {
            role: tuple(name for name in getattr(roles, role) if name not in self.dropped)
            for role in ("quasi_identifiers", "sensitive", "features")
        }
        roles = replace(
            roles,
            **kept,
            target=None if roles.target in self.dropped else roles.target,
            identifiers=(*roles.identifiers, *self.dropped),
            kinds={name: kind for name, kind in roles.kinds.items() if name not in self.changed},
            merge_spellings=(),
        )
        changed = {name: self.table.variable(name) for name in self.changed}
        declared = replace(original.declared, variables={**original.declared.variables, **changed})
        return Original(self.table, roles, self._hierarchies(), None, declared)

    def _hierarchies(self) -> dict[str, Hierarchy]:
        """A label that a step brought in, such as `Other`, stays as it is below a given hierarchy's top."""
        found = {}
        for name, hierarchy in self.original.hierarchies.items():
            if name not in self.changed:
                found[name] = hierarchy
            elif (
                self.column(name).ordered
                and not also_in(self.table.labels(name), hierarchy.levels[0].categories).all()
            ):
                why = f"The hierarchy of '{name}' lacks the values that the recipe gives it, and is not used."
                self.warnings.append(Message(why, "hierarchies"))
            else:
                new = self.table.labels(name).difference(self.original.table.labels(name)).drop("", "ignore")
                rows = hierarchy.frame().to_numpy().tolist()
                rows += [[label] * hierarchy.height + ["*"] for label in new.difference(hierarchy.levels[0])]
                found[name] = replace(hierarchy, levels=tuple(map(pd.Categorical, zip(*rows, strict=True))))
        return found

    def finished(self, columns: Mapping[str, Any], *, keeps_rows: bool) -> dict[str, Any]:
        """The cells that differ from the original's, given those that the method changed."""
        steps = {name: self.table.frame[name].array for name in self.changed} if keeps_rows else {}
        done = {name: cells for name, cells in (steps | dict(columns)).items() if name not in self.dropped}
        for name in done.keys() & self.bands.keys():
            middles = released = self.column(name)
            if name in columns:
                cells = Table.from_frame(pd.DataFrame({name: columns[name]}), self.table.name)
                released = released_column(cells.read_like(middles.date_style.days_first), name, middles)
            done[name] = self.bands[name].labelled(released, middles.distinct)
        return done

    def people_counts(self, column: Column) -> np.ndarray:
        """How many rows have each label; or, if the table has a person key, how many people."""
        if not person_key(self.original):
            return column.counts
        return people_in_classes(column.codes, likely_people(self.original), len(column.labels))
