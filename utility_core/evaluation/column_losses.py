"""Which columns cause a release's loss."""

import numpy as np
import pandas as pd

from utility_core.errors import InputError
from utility_core.evaluation.comparison import ReleaseResult
from utility_core.evaluation.results import Evaluation
from utility_core.evaluation.who_pays import unpaired_reason
from utility_core.prediction.engines import Fit, make_learner
from utility_core.prediction.real_rows import Unmappable
from utility_core.prediction.runner import Runner
from utility_core.prediction.uncertainty import paired_estimates
from utility_core.progress import Progress, silent
from utility_core.tables.pairing.compare import compare
from utility_core.tables.release import Release

SUPPRESSION = "(suppressing rows)"
LOSS_COLUMNS = tuple(f"{key}{end}" for key in ("causes", "returns") for end in ("", "_low", "_high"))


def why_not_by_column(result: ReleaseResult) -> str | None:
    """The reason, if any, for which `column_losses` would refuse this release."""
    if not result.paired:
        return unpaired_reason(result)
    pairing = result.release.pairing
    if not pairing.exact and not set(result.setup.predictors) <= set(pairing.sure_columns):
        return (
            f"The rows of '{result.name}' were matched, not paired exactly, so a column's true values cannot "
            "be put back. Give the release with an id, or in the original's order."
        )
    return result.real_reason


def column_losses(
    evaluation: Evaluation, result: ReleaseResult, model: str, runner: Runner, progress: Progress = silent
) -> pd.DataFrame:
    """For each predictor, and for suppression, in the headline metric and with intervals:

    - `causes`: what is lost if that change alone is made to the original;
    - `returns`: what comes back if that change alone is undone in the release.

    The weights, and a regression's target, are listed too where the release changed them.
    """
    if reason := why_not_by_column(result):
        raise InputError(reason)
    conditions, release, scores = evaluation.conditions, result.release, result.classifiers[model]
    task = conditions.task
    used = filter(None, (*task.predictors, task.weight_column, None if task.classes else task.target))
    changed = [name for name in used if _changed(release, name)]
    try:
        data = {
            name: (conditions.blend(release, [name]), conditions.restored(release, [name]))
            for name in changed
        }
        if result.suppressed_rows:
            data[SUPPRESSION] = conditions.restored(release, changed), conditions.blend(release, changed)
    except Unmappable as why:
        raise InputError(why.args[0]) from why
    learner = make_learner(evaluation.config, model, evaluation.classes)
    scored = runner.scored(
        [Fit(one, learner, f"'{name}'") for name, both in data.items() for one in both], progress
    )
    rows = []
    for name in data:
        pairs = (next(scored), scores.scored_input), (scores.scored_output, next(scored))
        changes = (
            paired_estimates(*pair, "headline", paired=True, folds=conditions.count).contrast()
            for pair in pairs
        )
        rows.append([name, *(value for change in changes for value in vars(change).values())])
    rows += [[name, *[0.0] * len(LOSS_COLUMNS)] for name in task.predictors if name not in changed]
    return pd.DataFrame(rows, columns=["column", *LOSS_COLUMNS]).sort_values(
        "causes", ascending=False, ignore_index=True
    )


def column_sentence(table: pd.DataFrame, result: ReleaseResult, model: str) -> str:
    top, scores = table.iloc[0], result.classifiers[model]
    loss = scores.input.headline - scores.output.headline
    if loss <= 0 or top["causes_low"] <= 0:
        return "No single column clearly causes a loss."
    what = "Suppressing rows" if top["column"] == SUPPRESSION else f"Changing '{top['column']}'"
    metric = result.setup.scoring.headline_title
    return (
        f"{what} costs the most: alone it loses {top['causes']:.4f} of {metric}, "
        f"where the whole release loses {loss:.4f}. Undoing it alone would bring back {top['returns']:z.4f}."
    )


def _changed(release: Release, name: str) -> bool:
    """Whether any row that is not suppressed differs from its original in this column."""
    original, column, rows = (
        release.original.column(name),
        release.column(name),
        release.pairing.original_rows,
    )
    assert rows is not None
    comparison, shown = compare(name, original, column), np.flatnonzero(~release.suppressed)
    if comparison.treatment != "untouched" or not comparison.fits(rows[shown], shown).all():
        return True
    return bool((column.blank[column.codes[shown]] != original.blank[original.codes[rows[shown]]]).any())
