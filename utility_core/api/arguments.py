"""What the public functions share: tables from frames or paths, the columns' roles, and the models."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

import pandas as pd

from utility_core.errors import InputError, suggest
from utility_core.tables.columns import Kind
from utility_core.tables.hierarchy import Hierarchy, declared_hierarchies, read_hierarchy
from utility_core.tables.original import Original
from utility_core.tables.read import Source, read_releases, read_table
from utility_core.tables.reading import ReadOptions
from utility_core.tables.release import Release
from utility_core.tables.roles import ROLE_ARGUMENTS, Roles
from utility_core.tables.suggest import declared_roles, suggest_roles
from utility_core.tables.table import Table

if TYPE_CHECKING:
    from utility_core.prediction.config import ClassificationConfig
    from utility_core.prediction.runner import Runner

# Commands and pages pass tables that are already read and paired.
OriginalSource: TypeAlias = Source | Original
ReleaseSource: TypeAlias = Source | Release
ReleaseSources: TypeAlias = ReleaseSource | Iterable[ReleaseSource] | Mapping[str, Source]
ConfigSource: TypeAlias = "ClassificationConfig | Mapping[str, Any] | str | PathLike[str] | None"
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
    person: str | None
    household: str | None
    sample_weight: str | None
    population: int | None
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
    """The original with the roles that are given, or else those of the configuration, or else the file's.

    With `suggest_from`, a list of releases, quasi-identifiers that nobody names are suggested.
    """
    for name in given.keys() - TableArguments.__annotations__.keys():
        raise TypeError(f"There is no argument '{name}'. {suggest(name, TableArguments.__annotations__)}")
    if isinstance(source, Original):
        return source
    options = read_options(given)
    table = read_table(source, name=_unnamed(source, "original"), options=options)
    named = {name: value for name, value in given.items() if name in ROLE_ARGUMENTS and value is not None}
    roles = Roles.from_arguments((config._role_arguments() if config else {}) | named)
    roles = _completed(roles.resolved(table), declared_roles(table))
    if suggest_from is not None and not roles.quasi_identifiers:
        suggested = suggest_roles(table, suggest_from).quasi_identifiers
        roles = _completed(roles, Roles(quasi_identifiers=suggested))
    hierarchies = {str(name): _hierarchy(name, own) for name, own in (given.get("hierarchies") or {}).items()}
    holdout = given.get("holdout")
    if holdout is not None:
        holdout = read_table(holdout, name=_unnamed(holdout, "holdout"), options=options)
    original = Original(table, roles, declared_hierarchies(table)[0] | hierarchies, holdout)
    for name, hierarchy in original.hierarchies.items():
        if name in (*original.quasi_identifiers, *original.roles.sensitive):
            hierarchy.places(original.column(name))
    return original


def _completed(roles: Roles, defaults: Roles) -> Roles:
    """`roles` with the defaults for those that are not given. No default contradicts a given role."""
    taken = {roles.target, *roles.quasi_identifiers, *roles.sensitive, *roles.identifiers, *roles.features}
    taken |= {roles.person, roles.household, roles.sample_weight}

    def free(names: Sequence[str], *also: str | None) -> tuple[str, ...]:
        return tuple(name for name in names if name not in taken or name in also)

    return replace(
        roles,
        quasi_identifiers=roles.quasi_identifiers or free(defaults.quasi_identifiers),
        sensitive=roles.sensitive or free(defaults.sensitive, roles.target, *roles.features),
        identifiers=(*roles.identifiers, *free(defaults.identifiers, roles.person, roles.household)),
        target=roles.target or (None if defaults.target in taken - {*roles.sensitive} else defaults.target),
    )


def read_paired(sources: ReleaseSources, original: Original, given: TableArguments) -> list[Release]:
    """One release, several, or a mapping from names to them, each read in the light of the original."""
    options = read_options(given)
    if isinstance(sources, Mapping):
        tables = [read_table(source, name=str(name), options=options) for name, source in sources.items()]
        return [Release(table, original) for table in tables]
    single = isinstance(sources, str | bytes | pd.DataFrame) or not isinstance(sources, Iterable)
    listed: list[Any] = [sources] if single else list(sources)  # type: ignore[arg-type]
    if all(isinstance(one, Release) for one in listed):
        return listed
    return [Release(table, original) for table in read_releases(listed, [options] * len(listed))]


def read_options(given: TableArguments) -> ReadOptions:
    chosen, known = given.get("read_options") or {}, [own.name for own in fields(ReadOptions)]
    for name in chosen.keys() - set(known):
        raise InputError(f"There is no reading option '{name}'. {suggest(name, known)}", "read_options")
    return ReadOptions(**chosen)


def read_config(source: ConfigSource) -> "ClassificationConfig":
    from utility_core.prediction.config import ClassificationConfig

    if isinstance(source, str | PathLike):
        return ClassificationConfig.from_file(source)
    return source if isinstance(source, ClassificationConfig) else ClassificationConfig(**(source or {}))


def make_runner(jobs: int | None, scheduler: str | None) -> "Runner":
    from utility_core.prediction.cache import shared_cache
    from utility_core.prediction.runner import Runner

    return Runner(jobs=jobs, scheduler=scheduler, cache=shared_cache())


def _unnamed(source: Source, name: str) -> str | None:
    return name if isinstance(source, pd.DataFrame | bytes) else None


def _hierarchy(column: str, source: Hierarchy | pd.DataFrame | str | PathLike[str]) -> Hierarchy:
    if isinstance(source, pd.DataFrame):
        return Hierarchy.from_rows(
            source.fillna("").astype(str).to_numpy().tolist(), f"the hierarchy of {column}"
        )
    return source if isinstance(source, Hierarchy) else read_hierarchy(source)
