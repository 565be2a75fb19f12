"""`utility_core.evaluate`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from utility_core.api.arguments import (
    ConfigSource,
    Jobs,
    OriginalSource,
    ReleaseSources,
    TableArguments,
    make_runner,
    read_config,
    read_original,
    read_paired,
    with_makers_roles,
)
from utility_core.api.keywords import with_keywords
from utility_core.errors import InputError
from utility_core.evaluation.plan import evaluate_releases
from utility_core.evaluation.results import Evaluation
from utility_core.progress import Progress, silent


@with_keywords()
def evaluate(
    original: OriginalSource,
    releases: ReleaseSources,
    *,
    config: ConfigSource = None,
    models: Mapping[str, Any] | None = None,
    examples: bool = False,
    jobs: Jobs = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **columns: Unpack[TableArguments],
) -> Evaluation:
    """Compare models on an original table and on its anonymised releases, under cross-validation.

    Args:
        original: A data frame, or the path of a file that holds a table.
        releases: One such table or a result of `anonymize`, a list of them, or a mapping from names to them.
        config: The configuration, its keys as a mapping, or the path of its JSON file.
        models: Your own scikit-learn estimators or pipelines, by name. They run beside the configuration's.
        examples: Whether the JSON may quote cells, in its receipts and warnings.
        jobs: How many cores to use; by default, all. It does not change the result.
        scheduler: The address of a Dask scheduler on which to fit.
        progress: Called with the share done and what is being done.
        **columns: `target`, `quasi_identifiers` and the other roles; by default, the configuration's.

    Raises:
        InputError: For any bad input, with a message that names the cause and the remedy.
    """
    settings = read_config(config)
    source = read_original(original, with_makers_roles(releases, columns, settings), settings)
    paired = read_paired(releases, source, columns)
    if not paired:
        raise InputError("There is no release to evaluate. Give at least one.", "releases")
    runner = make_runner(jobs, scheduler)
    evaluation = evaluate_releases(source, paired, settings, runner=runner, progress=progress, models=models)
    return replace(evaluation, examples=examples)
