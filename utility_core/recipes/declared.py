"""A recipe beside a loaded release, which says how that release was made."""

from dataclasses import replace

import numpy as np

from utility_core.anonymization.maker import Making
from utility_core.errors import InputError, Message, quoted
from utility_core.recipes.make import TRIAL_SECRET, RecipeMaker, Stage
from utility_core.recipes.recipe import Recipe
from utility_core.tables.columns.cells import unrecorded_labels
from utility_core.tables.columns.codes import is_among
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.values import also_in
from utility_core.tables.keys import key_texts, unkeyed
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import Table


def declared_release(table: Table, original: Original, recipe: Recipe) -> Release:
    """The release with the recipe as its maker. Raises if its cells show that it was made otherwise.

    Nothing can confirm that rows were invented, so a synthetic method's release is judged like any other.
    """
    stage = Stage(original, recipe, TRIAL_SECRET)
    release = Release(table, original)
    if fault := _contradiction(release, stage):
        start = (
            f"'{table.name}' was not made by {f'{quoted([recipe.name])}' if recipe.name else 'the recipe'}"
        )
        text = f"{start}: {fault}. Give the recipe that made it, or none."
        raise InputError(Message(text, "recipe", cells=str(fault)))
    if table.made_by or (recipe.method and not recipe.method.keeps_rows):
        return release
    return Release(
        replace(table, made_by=replace(RecipeMaker.of(stage.recipe, original), declared=True)), original
    )


def declared_making(original: Original, recipe: Recipe) -> Making:
    """What the recipe does to that table, in words, without the counts that only its own draws could tell."""
    stage, method = Stage(original, recipe, TRIAL_SECRET), recipe.method
    return Making(
        method=method.key if method else "recipe",
        settings=method.settings if method else {},
        treatments=tuple(replace(treatment, outcome="") for treatment in stage.treatments),
        recipe_digest=recipe.digest,
    )


def _contradiction(release: Release, stage: Stage) -> str:
    original, draft, method = release.original, stage.draft, stage.recipe.method
    if kept := [name for name in draft.dropped if release.has(name)]:
        return f"it still has {quoted(kept)}"
    keyed = {name: step.key for step in stage.recipe.steps if step.keyed for name in step.columns}
    for name in (name for name, key in keyed.items() if key == "pseudonymize" and release.has(name)):
        keys = release.table.labels(name)
        keys = keys[~unkeyed(keys, original.codebook.variable(name).missing)]
        if also_in(key_texts(keys), key_texts(original.table.labels(name))).any():
            return f"its '{name}' has real keys, and not only pseudonyms"
    if method and not method.keeps_rows:
        return ""
    expected = Release(stage.table_of_steps(), original)
    for name in expected.table.columns:
        by_method = bool(method) and name in original.quasi_identifiers
        if name in keyed or not release.has(name) or (method and by_method and method.kind != "generalised"):
            continue
        if also_in(release.table.labels(name), expected.table.labels(name)).all():
            continue
        column = release.column(name)
        foreign = _foreign(column, expected.column(name))
        if by_method:  # which may join values, and so gives away only those that it leaves single
            foreign &= also_in(column.labels, original.table.labels(name)) | (
                column.ordered & (column.low == column.high)
            )
            foreign &= name not in original.hierarchies or not original.hierarchies[name].homonyms
        if foreign.any():
            return f"its '{name}' holds {quoted(column.labels[foreign], 3)}, which the recipe cannot give"
    return ""


def _foreign(column: Column, expected: Column) -> np.ndarray:
    """The labels that mean something which none of the expected ones does. `20-24` means `[20, 24]`."""
    foreign = (
        ~column.missing & ~unrecorded_labels(column) & ~is_among(column.labels, expected.labels.tolist())
    )
    if column.ordered and expected.ordered:
        spans = set(zip(expected.low.tolist(), expected.high.tolist(), strict=True))
        pairs = zip(column.low.tolist(), column.high.tolist(), strict=True)
        return foreign & np.array([span not in spans for span in pairs])
    return foreign & ~np.isin(column.single_values(), expected.single_values())
