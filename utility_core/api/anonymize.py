"""`utility_core.anonymize`."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from utility_core.anonymization.maker import Making
from utility_core.anonymization.method import Method
from utility_core.anonymization.methods import DEFAULT_METHOD, all_parameters
from utility_core.api.arguments import (
    ConfigSource,
    Jobs,
    Made,
    OriginalSource,
    make_runner,
    read_config,
    read_original,
)
from utility_core.api.keywords import split_keywords, with_keywords
from utility_core.assessment import Assessment
from utility_core.disclosure import summary
from utility_core.disclosure.result import Risk
from utility_core.disclosure.verdict import safety
from utility_core.disclosure.wording import risk_sentence, sensitive_target_warning
from utility_core.display import Block, Result, text
from utility_core.errors import InputError, Message, Withheld, quoted
from utility_core.fidelity.quality import Quality
from utility_core.fidelity.sentences import impossible_sentence
from utility_core.fidelity.wording import given_up_sentence, quality_blocks
from utility_core.output import write_file
from utility_core.progress import Progress, part, silent
from utility_core.recipes.make import Followed, follow
from utility_core.recipes.recipe import Recipe, RecipeSource, read_recipe
from utility_core.secret import generator
from utility_core.serialise import FLAT, HIDDEN, Undefined, exported
from utility_core.tables.formats.typed import typed_frame
from utility_core.tables.formats.write import write_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import Table

if TYPE_CHECKING:
    from utility_core.evaluation.results import Evaluation


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AnonymizationResult(Result, Made):
    """A release, with what was measured on it."""

    name: str
    making: Making = field(metadata=FLAT)
    risk: Risk = field(metadata=FLAT)
    quality: Quality
    warnings: tuple[str, ...]
    release: Release = field(metadata=HIDDEN)
    """In the original's order, so that every figure is the same however it is shuffled."""
    order: np.ndarray | None = field(metadata=HIDDEN)
    """The rows of `release` as they are published."""
    force: bool = field(default=False, metadata=HIDDEN)
    recipe: Recipe | None = field(default=None, metadata=HIDDEN)
    """With every choice that the data made. It never holds the secret."""
    recipe_notes: tuple[str, ...] = field(default=(), metadata=HIDDEN)
    """What someone must know who keeps that recipe, or runs it on another file."""
    original_risk: Risk | None = field(default=None, metadata=HIDDEN)
    preview: "Evaluation | Undefined | None" = field(default=None, metadata=HIDDEN)
    """With `original_risk`, what the page shows beside it."""

    @property
    @exported
    def shuffled(self) -> bool:
        return self.order is not None

    @property
    @exported
    def removed_columns(self) -> tuple[str, ...]:
        dropped = (one.column for one in self.making.treatments if one.step == "drop")
        return tuple(dict.fromkeys((*self.release.original.roles.identifiers, *dropped)))

    @property
    @exported
    def untouched_columns(self) -> tuple[str, ...]:
        return self.making.untouched_columns

    @property
    @exported
    def impossible_rows(self) -> int:
        """The rows that break a declared or found constraint."""
        return Assessment(self.release).violations().impossible_rows

    @cached_property
    def published(self) -> Table:
        return self.release.source if self.order is None else self.release.source.take(self.order)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The release."""
        return typed_frame(self.published)

    @property
    def status(self) -> str:
        """`stop`, `caution` or `no_finding`."""
        return self.risk.status

    @property
    def findings(self) -> pd.DataFrame:
        """A row for each thing that speaks against publishing it."""
        return summary.finding_table(self.risk)

    @property
    def sentence(self) -> str:
        """The headline: what it buys, what it gave up, and anything that speaks against it."""
        verdict = "" if self.risk.stops else safety(self.risk).sentence
        return " ".join(filter(None, [risk_sentence(self.risk), given_up_sentence(self.quality), verdict]))

    def write(self, path: str | PathLike[str], *, force: bool = False) -> list[str]:
        """Write the release in the format that the name ends in. Gives notes on cells that had to change.

        Raises:
            InputError: If a finding is a stop, unless `force` is given here or was given in making it.
        """
        if self.risk.stops and not (force or self.force):
            stop = self.risk.stops[0]
            why = f"'{path}' was not written. {stop.sentence} {stop.remedy.label}, or force it to be written."
            raise Withheld(why, *filter(None, [stop.remedy.role]), "force")
        return write_table(self.published, path)

    def save_recipe(self, path: str | PathLike[str]) -> list[str]:
        """Write the recipe that repeats this release on another file. Gives `recipe_notes`."""
        if self.recipe is None:
            raise InputError("This release was stored without its recipe. Make it again.", "save_recipe")
        write_file(path, self.recipe.to_bytes())
        return list(self.recipe_notes)

    def making_blocks(self) -> list[Block]:
        """What was done."""
        levels = ", ".join(f"{name} {level}" for name, level in (self.making.levels or {}).items())
        search, columns = (
            self.making.search,
            {"Removed": self.removed_columns, "Untouched": self.untouched_columns},
        )
        return text(
            "note",
            *map(str, self.making.treatments),
            levels and f"Levels: {levels}.",
            f"None of the {search.lattice_size:,} generalisations loses less."
            if search and search.optimal
            else "",
            *(f"{title}: {quoted(names, 50)}." for title, names in columns.items() if names),
            *self.making.notes,
            self.making.recipe_digest and f"The given recipe's digest is {self.making.recipe_digest}.",
        )

    def blocks(self) -> list[Block]:
        return [
            *text(safety(self.risk).tone, self.sentence),
            *summary.finding_blocks(self.risk),
            *text(
                "unsure", impossible_sentence(Assessment(self.release).violations(), self.release.table.rows)
            ),
            *self.making_blocks(),
            *summary.figure_blocks(self.risk),
            *quality_blocks(self.quality, self.risk.kind),
        ]

    def __repr__(self) -> str:
        return f"<AnonymizationResult '{self.name}', {self.release.source.rows:,} rows. {self.sentence}>"


def row_order(table: Table, secret: str | None = None) -> np.ndarray:
    """An order that cannot be undone without the secret; with none, by nobody."""
    return generator(secret, "order", table.digest).permutation(table.rows)


@with_keywords(all_parameters)
def anonymize(
    original: OriginalSource,
    *,
    method: str | None = None,
    recipe: RecipeSource | None = None,
    save_recipe: str | PathLike[str] | None = None,
    shuffle: bool = True,
    force: bool = False,
    secret: str | None = None,
    config: ConfigSource = None,
    jobs: Jobs = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> AnonymizationResult:
    """Make a release of a table, and measure its risk and structural quality.

    Args:
        original: A data frame, or the path of a file that holds a table.
        method: A method's name, as listed in docs/anonymising.md. Without a recipe it is full-domain.
        recipe: Steps and at most one method, as in docs/recipes.md: a path or a mapping. Roles, a method and
            parameters that are given beside it overrule its own.
        save_recipe: Where to write the recipe with every choice that the data made.
        shuffle: False keeps the original's order, in which a row's place pairs it with its person.
        force: Let the result be written even if a finding is a stop.
        secret: At least 16 characters that make random draws and the shuffle repeatable. Keep it private.
        config: The models by which levels are chosen for a target, as for `evaluate`.
        jobs: How many cores that choice may use.
        scheduler: The address of a Dask scheduler on which to fit.
        progress: Called with the share done and what is being done.
        **keywords: The method's parameters, such as `k`; and the columns' roles, as for `evaluate`.

    Raises:
        InputError: For any bad input, and for settings that the table cannot meet, with some that it can.
    """
    given, columns = split_keywords(keywords, all_parameters())
    # Models are imported only where they can matter: scikit-learn takes a second to load.
    settings = None if config is None else read_config(config)
    plan, method = (Recipe(), method or DEFAULT_METHOD) if recipe is None else (read_recipe(recipe), method)
    source = read_original(original, columns | {"recipe": plan}, settings)
    plan = plan.with_method(source.roles.target, method, given)
    runner = make_runner(jobs, scheduler) if plan.method and plan.method.predicts else None
    made = follow(source, plan, secret=secret, config=settings, runner=runner, progress=part(progress, 0, 2))
    result = measured(made, secret=secret, shuffle=shuffle, given=given, progress=part(progress, 1, 2))
    result = replace(result, force=force)
    if save_recipe is not None:
        result = replace(result, warnings=(*result.warnings, *result.save_recipe(save_recipe)))
    return result


def measured(
    made: Followed,
    *,
    secret: str | None,
    shuffle: bool = True,
    given: Collection[str] = (),
    progress: Progress = silent,
) -> AnonymizationResult:
    """The second half of `anonymize`. `given` names the parameters that were passed beside the recipe."""
    making, risk = made.making, Assessment(made.release).risk(progress)
    if (made.method.uses_secret or any(step.draws for step in made.recipe.steps)) and not secret:
        afresh = Message("It was drawn afresh. To repeat a draw, give a secret.", "secret")
        making = replace(making, notes=(*making.notes, afresh))
    return AnonymizationResult(
        name=made.table.name,
        making=making,
        risk=risk,
        quality=made.quality,
        warnings=tuple(
            dict.fromkeys(
                (*risk.warnings, *making.warnings, *_warnings(made.release.original, made.method, given))
            )
        ),
        release=made.release,
        order=row_order(made.table, secret) if shuffle else None,
        recipe=made.saved,
        recipe_notes=made.saving_notes,
    )


def _warnings(original: Original, method: Method, given: Collection[str]) -> list[str]:
    found = list(original.warnings)
    if idle := [name for name in given if name not in method.parameters()]:
        found.append(Message(f"The method {method.key} does not take {', '.join(idle)}.", *idle))
    if method.predicts and (target := original.roles.target) and target in original.roles.sensitive:
        found.append(sensitive_target_warning(target))
    return found
