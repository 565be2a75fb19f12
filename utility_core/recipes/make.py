"""Follow a recipe: its steps, then its method, checked on the finished table like any other release."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from utility_core.anonymization.guarantee import Guarantee
from utility_core.anonymization.make import MadeRelease, make_protected
from utility_core.anonymization.maker import Making, MethodMaker, Treatment
from utility_core.anonymization.method import Method
from utility_core.anonymization.problem import CannotMeet, MethodOutput, Problem
from utility_core.errors import InputError, Message, quoted
from utility_core.progress import Progress, silent
from utility_core.recipes.draft import Draft
from utility_core.recipes.recipe import Recipe
from utility_core.recipes.recoding import Recoding
from utility_core.recipes.step import Step
from utility_core.secret import check_secret
from utility_core.tables.derived import derived_table
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.original import Original
from utility_core.tables.reading import ReleaseKind
from utility_core.tables.roles import column_names
from utility_core.tables.table import Table

TRIAL_SECRET = "for runs that are never published"


@dataclass(frozen=True, kw_only=True)
class NoMethod(Method):
    """What follows the steps of a recipe that names none."""

    key = "recipe"
    title = "No method"
    about = "Leaves the table as the steps made it."
    kind = "generalised"

    def run(self, problem: Problem) -> MethodOutput:
        return MethodOutput({})


@dataclass(frozen=True, eq=False)
class RecipeMaker(MethodMaker):
    """`method` is the recipe's as it ran, with any default that the roles gave it."""

    recipe: Recipe = field(default_factory=Recipe)

    @classmethod
    def of(cls, recipe: Recipe, original: Original) -> "RecipeMaker":
        return cls(recipe.method or NoMethod(), original.roles, original.hierarchies, recipe=recipe)

    @property
    def kind(self) -> ReleaseKind:
        """The method's. With none, perturbed if a step moves quasi-identifiers at random.

        A method's k holds for the cells as they are published, whatever the steps did to them before.
        """
        if self.recipe.method:
            return self.method.kind
        known = {name.casefold() for name in self.roles.quasi_identifiers} if self.roles else set()
        untrue = any(
            step.perturbs and known & {name.casefold() for name in step.columns} for step in self.recipe.steps
        )
        return "perturbed" if untrue else "generalised"

    def _run(self, original: Original) -> Table:
        stage = Stage(original, self.recipe, TRIAL_SECRET)
        problem = Problem(stage.treated, self.method.guarantee or Guarantee(), np.random.default_rng(0))
        return stage.table(self.method, self.method.run(problem), self.recipe.release_name)


class Stage:
    """The table after a recipe's steps, for its method to work on."""

    def __init__(
        self, original: Original, recipe: Recipe, secret: str | None, progress: Progress = silent
    ) -> None:
        check_secret(secret)
        self._original, self._recipe = original, recipe
        drops = [step.columns for step in recipe.steps if step.key == "drop"]
        leaving = map(original.table.find, chain(column_names(recipe.roles.get("drop")), *drops))
        self.draft = Draft(original, secret, _person(original, recipe), [*filter(None, leaving)])
        self.treatments: list[Treatment] = []
        self.settled: list[Step] = []
        """The steps with every choice that the data made."""
        resolved = []
        for number, step in enumerate(recipe.steps, start=1):
            progress(0, f"Step {number} of {len(recipe.steps)}: {step.title}")
            with recipe.blaming(number):
                _check_private(step, recipe.method)
                step, changes = self.draft.run(step)
            resolved.append(step)
            self.treatments += [
                Treatment(number, step.key, one.column, one.sentence, one.outcome) for one in changes
            ]
            if any(change.choices for change in changes):
                self.settled += [replace(step, columns=(one.column,), **one.choices) for one in changes]
            else:
                self.settled.append(step)
        self.recipe = replace(recipe, steps=tuple(resolved))
        """Under the table's own spelling of the columns."""
        # A table that comes with its roles has not been given the recipe's, and must not keep these.
        saved = map(original.table.find, column_names(recipe.roles.get("drop")))
        self.draft.dropped += [name for name in saved if name and name not in original.roles.identifiers]
        self.draft.warnings += self.new_columns_warnings

    @property
    def new_columns_warnings(self) -> list[str]:
        """Whoever approved a saved recipe has not seen the columns that the table has gained since."""
        if not self._recipe.columns:
            return []
        table, roles, draft = self._original.table, self._original.roles, self.draft
        known = {*map(table.find, self._recipe.columns), *draft.changed, *draft.dropped}
        if not (new := [name for name in table.columns if name not in known and not roles.of(name)]):
            return []
        text = (
            f"'{table.name}' has gained {quoted(new)} since the recipe was saved, and no step treats that. "
            "Leave it out or give it a step, or else save the recipe again."
        )
        return [Message(text, "identifiers", values=tuple(new))]

    @cached_property
    def treated(self) -> Original:
        treated, saved = self.draft.treated, {}
        for name, recoding in self._recipe.hierarchies.items():
            name = treated.table.resolve(name)
            if name in treated.quasi_identifiers and name not in treated.hierarchies:
                saved[name], notes = recoding.hierarchy(treated.column(name))
                self.draft.warnings += notes
        if saved:
            treated = treated.with_roles()
            treated.hierarchies |= saved
        return treated

    def table_of_steps(self) -> Table:
        return self.table(NoMethod(), MethodOutput({}), self.recipe.release_name)

    def table(self, method: Method, output: MethodOutput, name: str) -> Table:
        original, recipe = self._original, self.recipe
        if recipe.steps or recipe.hierarchies:
            maker: MethodMaker = RecipeMaker.of(replace(recipe, method=recipe.method and method), original)
        else:
            maker = MethodMaker(method, original.roles, original.hierarchies)
        columns = self.draft.finished(output.columns, keeps_rows=method.keeps_rows)
        return derived_table(original, columns, name, maker, self.draft.dropped, output.variables)


@dataclass(frozen=True, eq=False)
class Followed(MadeRelease):
    recipe: Recipe
    stage: Stage
    has_secret: bool

    @property
    def hierarchies(self) -> Mapping[str, Hierarchy]:
        """A method's hierarchy of a treated column is not of the original's values."""
        changed = self.stage.draft.changed
        return {name: one for name, one in super().hierarchies.items() if name not in changed}

    @property
    def making(self) -> Making:
        making, draft = super().making, self.stage.draft
        return replace(
            making,
            settings=making.settings if self.recipe.method else {},
            treatments=tuple(self.stage.treatments),
            recipe_digest=self.recipe.digest if self.recipe.steps or self.recipe.name else "",
            untouched_columns=tuple(name for name in making.untouched_columns if name not in draft.changed),
            warnings=tuple(dict.fromkeys((*draft.warnings, *self._warnings(), *making.warnings))),
        )

    def _warnings(self) -> list[str]:
        found: list[str] = []
        steps = self.stage.settled
        if not self.has_secret and (keyed := [n for step in steps if step.keyed for n in step.columns]):
            found.append(
                Message(
                    f"No secret was given, so nobody can give {quoted(keyed)} the same pseudonyms or shifts "
                    "in another file. To link this release with next year's, give a secret.",
                    "secret",
                )
            )
        return found

    @cached_property
    def saved(self) -> Recipe:
        """With every choice that the data made, so that another file gets the same bands and labels."""
        method, output, treated = self.recipe.method and self.method, self.output, self.stage.treated
        recodings = {}
        if method and output.levels is not None:
            given: dict[str, Any] = {"levels": output.levels}
            method = replace(method.without_models(), **given)
            for name, level in output.levels.items():
                if name in self.recipe.hierarchies and name not in self.stage.draft.treated.hierarchies:
                    recodings[name] = self.recipe.hierarchies[name]
                elif level:
                    recodings[name] = Recoding.of(
                        output.hierarchies[name],
                        level,
                        treated.column(name),
                        automatic=name not in treated.hierarchies,
                    )
        steps = tuple(self.stage.settled)
        columns = tuple(self.release.original.table.columns)
        return Recipe(steps=steps, method=method, roles=self._roles(), hierarchies=recodings, columns=columns)

    @property
    def saving_notes(self) -> tuple[str, ...]:
        saved, method, original = self.saved, self.method, self.release.original
        notes = []
        if listed := [name for name, recoding in saved.hierarchies.items() if recoding.groups]:
            notes.append(
                f"The saved recipe lists values of {quoted(listed)}, rare ones too, and is as sensitive as "
                "they are."
            )
        if saved.method and method.kind == "generalised" and "levels" not in method.parameters():
            notes.append(f"{method.key} forms its groups from the data, so another file gets other ranges.")
        if original.declared.variables:
            notes.append(Message("The saved recipe does not hold the codebook. Give it again.", "codebook"))
        if method.guarantee and method.guarantee.t is not None:
            names = [name for name in original.roles.sensitive if name in original.hierarchies]
            lacking = f"The saved recipe does not hold the hierarchy of {quoted(names)}. Give it again."
            notes += [Message(lacking, "hierarchies")] * bool(names)
        return tuple(notes)

    def _roles(self) -> dict[str, Any]:
        """With the types and missing codes of the columns that it treats, lest they be guessed otherwise."""
        original, steps = self.release.original, self.stage.settled
        read = (name for step in steps if step.reads_values for name in step.columns)
        names = dict.fromkeys((*original.quasi_identifiers, *read))
        columns = [column for column in map(original.column, names) if not column.missing.all()]
        kinds = {column.name: column.kind for column in columns if column.name != original.roles.target}
        missing = {column.name: column.declared.missing for column in columns if column.declared.missing}
        roles = original.roles
        return replace(
            roles, kinds={**roles.kinds, **kinds}, missing={**roles.missing, **missing}
        ).arguments()


def follow(
    original: Original,
    recipe: Recipe,
    *,
    name: str | None = None,
    secret: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Followed:
    """Make the release, or raise `CannotMeet` with what would work. `options` are `make_release`'s."""
    stage, method = Stage(original, recipe, secret, progress), recipe.method or NoMethod()
    try:
        made = make_protected(
            original,
            method,
            stage=stage,
            name=name or recipe.release_name,
            secret=secret,
            progress=progress,
            **options,
        )
    except CannotMeet as error:
        if not recipe.hierarchies:
            raise
        raise CannotMeet(
            f"The recipe's guarantee no longer holds in '{original.table.name}'. {error.message}", "recipe"
        ) from None
    return Followed(made.release, made.method, made.output, recipe, stage, bool(secret))


def _person(original: Original, recipe: Recipe) -> tuple[str, ...]:
    """The person key; or else the one column that gets pseudonyms."""
    keys = {
        original.table.find(name)
        for step in recipe.steps
        if step.key == "pseudonymize"
        for name in step.columns
    }
    return original.roles.person or (column_names(keys.pop()) if len(keys) == 1 else ())


def _check_private(step: Step, method: Method | None) -> None:
    if method and method.fresh_noise and step.reads_other_rows:
        raise InputError(
            f"It lets one person's row change others, which would break the guarantee of {method.key}. Give "
            "its width or the categories to keep, or remove the step."
        )
