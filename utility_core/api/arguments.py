"""What the public functions share: tables from frames or paths, the columns' roles, and the models."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from itertools import cycle
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, cast

import numpy as np
import pandas as pd

from utility_core.errors import InputError, suggest
from utility_core.tables.codebook.codebook import Codebook
from utility_core.tables.columns.column import Kind
from utility_core.tables.constraints.constraint import declared_constraints
from utility_core.tables.formats.read import Source, read_releases, read_table
from utility_core.tables.hierarchies.hierarchy import Hierarchy, declared_hierarchies, read_hierarchy
from utility_core.tables.original import Original
from utility_core.tables.reading import ReadOptions
from utility_core.tables.release import Release
from utility_core.tables.roles import ROLE_ARGUMENTS, Roles
from utility_core.tables.suggest import declared_roles, suggest_roles
from utility_core.tables.table import Table

if TYPE_CHECKING:
    from utility_core.prediction.config import ClassificationConfig
    from utility_core.prediction.runner import Runner
    from utility_core.recipes.recipe import Recipe, RecipeSource


class Made:
    """A release that was made here. It is taken wherever a release is, with its method and its pairing."""

    release: Release
    order: np.ndarray | None


# Commands and pages pass tables that are already read and paired, and a runner that they keep.
Jobs: TypeAlias = "int | Runner | None"
OriginalSource: TypeAlias = Source | Original
ReleaseSource: TypeAlias = Source | Release | Made
ReleaseSources: TypeAlias = ReleaseSource | Iterable[ReleaseSource] | Mapping[str, Source | Made]
ConfigSource: TypeAlias = "ClassificationConfig | Mapping[str, Any] | str | PathLike[str] | None"
CodebookSource: TypeAlias = Codebook | Mapping[str, Any] | str | PathLike[str] | None
RecipeSources: TypeAlias = "RecipeSource | Sequence[RecipeSource] | None"
Columns: TypeAlias = str | Sequence[str] | None


class TableArguments(TypedDict, total=False):
    """The keywords of every function that takes an original. docs/reference.md describes them."""

    target: str | None
    quasi_identifiers: Columns
    features: Columns
    task: Literal["classification", "regression"] | None
    sensitive: Columns
    drop: Columns
    id_column: str | None
    person: Columns
    household: str | None
    pseudonyms: Columns
    sample_weight: str | None
    population: int | None
    codebook: CodebookSource
    constraints: str | Sequence[str] | None
    recipe: "RecipeSources"
    column_types: Mapping[str, Kind] | None
    missing: Mapping[str, Any] | None
    merge_spellings: Columns
    hierarchies: Mapping[str, Hierarchy | pd.DataFrame | str | PathLike[str]] | None
    holdout: Source | None
    read_options: Mapping[str, Any] | None


def read_original(
    source: OriginalSource,
    given: TableArguments,
    config: "ClassificationConfig | None" = None,
    *,
    suggest_from: Sequence[Table] | None = None,
) -> Original:
    """The original with the roles that are given, or else those of the configuration, recipe or file.

    With `suggest_from`, a list of releases, quasi-identifiers that nobody names are suggested.
    """
    for name in given.keys() - TableArguments.__annotations__.keys():
        raise TypeError(f"There is no argument '{name}'. {suggest(name, TableArguments.__annotations__)}")
    if isinstance(source, Original):
        return source
    codebook = load_codebook(given.get("codebook"))
    table = read_named(source, "original", given)
    named = {name: value for name, value in given.items() if name in ROLE_ARGUMENTS and value is not None}
    roles = Roles.from_arguments((config.role_arguments() if config else {}) | named)
    for recipe in load_recipes(given.get("recipe")):
        roles = recipe.completing(roles, table)
    roles = _completed(roles.resolved(table), declared_roles(table))
    if suggest_from is not None and not roles.quasi_identifiers:
        suggested = suggest_roles(table, suggest_from).quasi_identifiers
        roles = _completed(roles, Roles(quasi_identifiers=suggested))
    hierarchies = {
        str(name): _hierarchy(name, hierarchy, read_options(given).encoding)
        for name, hierarchy in (given.get("hierarchies") or {}).items()
    }
    holdout = given.get("holdout")
    if holdout is not None:
        holdout = read_named(holdout, "holdout", given)
    original = Original(table, roles, declared_hierarchies(table)[0] | hierarchies, holdout, codebook)
    for name, hierarchy in original.hierarchies.items():
        if name in (*original.quasi_identifiers, *original.roles.sensitive):
            hierarchy.places(original.column(name))
    declared_constraints(original)
    return original


def _completed(roles: Roles, defaults: Roles) -> Roles:
    """`roles` with the defaults for those that are not given. No default contradicts a given role."""
    taken = {roles.target, *roles.quasi_identifiers, *roles.sensitive, *roles.identifiers, *roles.features}
    taken |= {*roles.person, roles.household, roles.sample_weight}
    parts = [name for name in roles.person if len(roles.person) > 1 and roles.of(name) == ("person",)]

    def free(names: Sequence[str], *also: str | None) -> tuple[str, ...]:
        return tuple(name for name in names if name not in taken or name in also)

    return replace(
        roles,
        quasi_identifiers=roles.quasi_identifiers or free(defaults.quasi_identifiers, *parts),
        sensitive=roles.sensitive or free(defaults.sensitive, roles.target, *roles.features),
        identifiers=(*roles.identifiers, *free(defaults.identifiers, *roles.person, roles.household)),
        target=roles.target or (None if defaults.target in taken - {*roles.sensitive} else defaults.target),
    )


def read_paired(sources: ReleaseSources, original: Original, given: TableArguments) -> list[Release]:
    """One release, several, or a mapping from names to them, each read in the light of the original."""
    options, listed = read_options(given), listed_releases(sources)
    if not isinstance(sources, Mapping) and all(isinstance(one, Release) for one in listed):
        return listed
    listed = [one.release.source if isinstance(one, Made) else one for one in listed]
    if isinstance(sources, Mapping):
        tables = [
            read_table(one, name=str(name), options=options)
            for name, one in zip(sources, listed, strict=True)
        ]
    else:
        tables = read_releases(listed, [options] * len(listed))
    return declared_releases(tables, original, given.get("recipe"))


def declared_releases(tables: Sequence[Table], original: Original, made_by: RecipeSources) -> list[Release]:
    """`made_by` is the recipe that made them all, or one for each."""
    if not (recipes := load_recipes(made_by)):
        return [Release(table, original) for table in tables]
    from utility_core.recipes.declared import declared_release

    if len(recipes) not in (1, len(tables)):
        raise InputError(
            f"There are {len(recipes)} recipes for {len(tables)} release(s). Give one, or one for each.",
            "recipe",
        )
    return [declared_release(table, original, recipe) for table, recipe in zip(tables, cycle(recipes))]


def load_recipes(sources: RecipeSources) -> list["Recipe"]:
    if sources is None or (isinstance(sources, list | tuple) and not sources):
        return []
    from utility_core.recipes.recipe import read_recipe

    listed: Any = sources if isinstance(sources, list | tuple) else [sources]
    return list(map(read_recipe, listed))


def with_makers_roles(
    sources: ReleaseSources, given: TableArguments, config: ConfigSource = None
) -> TableArguments:
    """`given`, completed by what a release was made under, unless it or `config` names quasi-identifiers."""
    listed = [] if isinstance(sources, Iterator) else listed_releases(sources)
    made = next((one.release.original for one in listed if isinstance(one, Made)), None)
    if made is None or given.get("quasi_identifiers") or (config and read_config(config).role_arguments()):
        return given
    usual = made.roles.arguments() | {
        "hierarchies": made.hierarchies,
        "codebook": made.declared,
        "holdout": made.holdout,
    }
    return cast(TableArguments, usual | {name: value for name, value in given.items() if value is not None})


def listed_releases(sources: ReleaseSources) -> list[Any]:
    if isinstance(sources, str | bytes | pd.DataFrame) or not isinstance(sources, Iterable):
        return [sources]
    return list(sources.values() if isinstance(sources, Mapping) else sources)


def read_options(given: TableArguments) -> ReadOptions:
    chosen, known = given.get("read_options") or {}, [option.name for option in fields(ReadOptions)]
    for name in chosen.keys() - set(known):
        raise InputError(f"There is no reading option '{name}'. {suggest(name, known)}", "read_options")
    return ReadOptions(**chosen)


def load_codebook(source: CodebookSource) -> Codebook:
    if source is None or isinstance(source, Codebook):
        return source or Codebook()
    from utility_core.tables.codebook.schema import read_codebook

    return read_codebook(source)


def read_config(source: ConfigSource, **defaults: Any) -> "ClassificationConfig":
    """`defaults` fill in a mapping; a file or an object is whole."""
    from utility_core.prediction.config import ClassificationConfig

    if isinstance(source, str | PathLike):
        return ClassificationConfig.from_file(source)
    if isinstance(source, ClassificationConfig):
        return source
    return ClassificationConfig(**{**defaults, **(source or {})})


def make_runner(jobs: Jobs, scheduler: str | None) -> "Runner":
    from utility_core.prediction.cache import shared_cache
    from utility_core.prediction.runner import Runner

    return jobs if isinstance(jobs, Runner) else Runner(jobs=jobs, scheduler=scheduler, cache=shared_cache())


def read_named(source: Source, name: str, given: TableArguments) -> Table:
    """`name` is for a source that has none of its own."""
    unnamed = isinstance(source, pd.DataFrame | bytes)
    return read_table(source, name=name if unnamed else None, options=read_options(given))


def _hierarchy(
    column: str, source: Hierarchy | pd.DataFrame | str | PathLike[str], encoding: str | None
) -> Hierarchy:
    if isinstance(source, pd.DataFrame):
        return Hierarchy.from_rows(
            source.fillna("").astype(str).to_numpy().tolist(), f"the hierarchy of {column}"
        ).with_spellings_merged()
    return source if isinstance(source, Hierarchy) else read_hierarchy(source, encoding=encoding)
