"""The public function."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

import pandas as pd

from utility_core.classification.cache import PredictionCache
from utility_core.classification.config import ClassificationConfig
from utility_core.classification.evaluation import evaluate_releases
from utility_core.classification.results import Evaluation
from utility_core.classification.runner import Runner
from utility_core.errors import InputError, suggest
from utility_core.tables.columns import KINDS, Kind
from utility_core.tables.original import Original, Roles
from utility_core.tables.read import Source, read_releases, read_table
from utility_core.tables.release import Release

_CACHE = PredictionCache()


def evaluate(
    original: Source,
    releases: Source | Iterable[Source] | Mapping[str, Source],
    *,
    target: str | None = None,
    quasi_identifiers: Sequence[str] | None = None,
    config: ClassificationConfig | Mapping[str, Any] | str | PathLike[str] | None = None,
    id_column: str | None = None,
    column_types: Mapping[str, Kind] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Evaluation:
    """Compare classifiers on an original table and on its anonymised releases, under cross-validation.

    Args:
        original: A data frame, or the path of a CSV, Excel or Parquet file.
        releases: One such table, a list of them, or a mapping from names to them.
        target: The column to predict; by default, the configuration's `target`.
        quasi_identifiers: The columns to predict from; by default, the configuration's `feature_cols`.
        config: The configuration, its keys as a mapping, or the path of its JSON file.
        id_column: The column that pairs rows, if it is not to be found automatically.
        column_types: "numeric", "date" or "categorical", for columns whose type is not to be guessed.
        jobs: How many cores to use; by default, all. It does not change the result.
        scheduler: The address of a Dask scheduler on which to fit.

    Raises:
        InputError: For any bad input, with a message that names the cause and the remedy.
    """
    if isinstance(config, str | PathLike):
        config = ClassificationConfig.from_file(config)
    elif not isinstance(config, ClassificationConfig):
        config = ClassificationConfig(**(config or {}))
    for kind in (column_types or {}).values():
        if kind not in KINDS:
            raise InputError(f"'{kind}' is no column type. {suggest(str(kind), KINDS)}")
    columns = (config.feature_cols or ()) if quasi_identifiers is None else quasi_identifiers
    roles = Roles(
        target=config.target if target is None else str(target),
        quasi_identifiers=(columns,) if isinstance(columns, str) else tuple(map(str, columns)),
        id_column=id_column,
        kinds=column_types or {},
    )
    named = None if isinstance(original, str | PathLike) else "original"
    own = Original(read_table(original, name=named), roles)
    if isinstance(releases, Mapping):
        tables = [read_table(source, name=str(name)) for name, source in releases.items()]
    elif isinstance(releases, Iterable) and not isinstance(releases, str | bytes | pd.DataFrame):
        tables = read_releases(list(releases))
    else:
        tables = read_releases([releases])
    if not tables:
        raise InputError("There is no release to evaluate. Give at least one.")
    runner = Runner(jobs=jobs, scheduler=scheduler, cache=_CACHE)
    return evaluate_releases(own, [Release(table, own) for table in tables], config, runner=runner)
