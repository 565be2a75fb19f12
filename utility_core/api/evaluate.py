"""`utility_core.evaluate`."""

from typing import Unpack

from utility_core.api.arguments import (
    ConfigSource,
    OriginalSource,
    ReleaseSources,
    TableArguments,
    make_runner,
    read_config,
    read_original,
    read_paired,
)
from utility_core.errors import InputError
from utility_core.evaluation.plan import evaluate_releases
from utility_core.evaluation.results import Evaluation
from utility_core.prediction.runner import Runner
from utility_core.progress import Progress, silent


def evaluate(
    original: OriginalSource,
    releases: ReleaseSources,
    *,
    config: ConfigSource = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    _runner: Runner | None = None,
    **columns: Unpack[TableArguments],
) -> Evaluation:
    """Compare models on an original table and on its anonymised releases, under cross-validation.

    Args:
        original: A data frame, or the path of a file that holds a table.
        releases: One such table, a list of them, or a mapping from names to them.
        config: The configuration, its keys as a mapping, or the path of its JSON file.
        jobs: How many cores to use; by default, all. It does not change the result.
        scheduler: The address of a Dask scheduler on which to fit.
        progress: Called with the share done and what is being done.
        **columns: `target`, `quasi_identifiers` and the other roles; by default, the configuration's.

    Raises:
        InputError: For any bad input, with a message that names the cause and the remedy.
    """
    settings = read_config(config)
    own = read_original(original, columns, settings)
    paired = read_paired(releases, own, columns)
    if not paired:
        raise InputError("There is no release to evaluate. Give at least one.", "releases")
    runner = _runner or make_runner(jobs, scheduler)
    return evaluate_releases(own, paired, settings, runner=runner, progress=progress)
