"""A release's scores and who pays for it, with no figure for a class or group that is too small."""

import numpy as np

from utility_core.evaluation import summary
from utility_core.evaluation.column_losses import column_sentence
from utility_core.evaluation.comparison import ReleaseResult
from utility_core.evaluation.headline import headline
from utility_core.evaluation.results import Evaluation
from utility_core.evaluation.who_pays import GroupLosses, group_text, most_unequal, showable
from utility_core.figures import curves
from utility_core.figures.who_pays import column_figure, group_figure
from utility_core.prediction.models import MODELS
from utility_core.reports.blocks import FEWEST, Block, chart, table, text
from utility_core.reports.contents import Subject

_MOST_CURVE_CLASSES = 4
_MOST_GROUPS = 12


def verdict(subject: Subject) -> list[Block]:
    if (result := subject.result) is None:
        return text("neutral", "Not evaluated: nothing here says how well it still predicts.")
    sentence, tone, caveats = headline(result)
    return [
        *text(tone, sentence),
        *text("note", *caveats, None if result._others_changed else result.changes),
    ]


def scores(subject: Subject) -> list[Block]:
    evaluation, result = subject.evaluation, subject.result
    if evaluation is None or result is None:
        return []
    blocks = [*text("h3", "Scores"), *table(summary.score_rows(evaluation, result))]
    if (model := result._leading_model) is None:
        return blocks
    blocks += (
        text("note", "No test on real rows.", result.real_reason)
        if result.real_basis is None
        else text("note", summary.real_sentence(result))
    )
    blocks += table(summary.kept_rows(result))
    blocks += text(
        "h3", f"Output minus input, with {'paired' if result.paired else 'unpaired'} 95% intervals"
    )
    blocks += chart(evaluation.difference_figure(result))
    if evaluation.classes:
        return blocks + _curves(evaluation, result, model)
    blocks += text("h3", f"Predictions and errors of {MODELS[model].in_sentence}")
    blocks += chart(evaluation.prediction_figure(result, model), 340)
    return blocks + chart(evaluation.residual_figure(result, model), 300)


def _curves(evaluation: Evaluation, result: ReleaseResult, model: str) -> list[Block]:
    own = result.classifiers[model]
    conditions = own._conditions
    # A class's scores also describe everyone outside it, so both sides must be large enough.
    sizes = [
        min(
            min(s.per_class[name].rows, s.confusion.to_numpy().sum() - s.per_class[name].rows)
            for s in conditions.values()
        )
        for name in evaluation.classes
    ]
    large = showable(np.array(sizes), FEWEST)
    shown = [name for name, enough in zip(evaluation.classes, large, strict=True) if enough]
    by_size = sorted(shown, key=lambda name: -evaluation.baseline.per_class[name].rows)
    blocks = []
    for name in by_size[-1:] if len(sizes) == 2 else by_size[:_MOST_CURVE_CLASSES]:
        blocks += text("h3", f"ROC, precision and calibration of {MODELS[model].in_sentence} for '{name}'")
        blocks += chart(curves.roc_figure(conditions, name), 340)
        blocks += chart(curves.precision_recall_figure(conditions, name), 300)
        blocks += chart(curves.calibration_figure(conditions, name, FEWEST), 300)
    classes = summary.class_rows(evaluation, own)
    return blocks + table(classes[classes["Class"].isin(shown)])


def _groups(subject: Subject) -> list[GroupLosses]:
    evaluation, result = subject.evaluation, subject.result
    if evaluation is None or result is None or not result.paired or result._leading_model is None:
        return []
    return [own for own in most_unequal(evaluation, result, result._leading_model, FEWEST) if len(own.table)]


def _approximate(losses: GroupLosses) -> list[Block]:
    doubt = "Approximate: the rows were matched, and this column could not be matched exactly."
    return [] if losses.sure else text("note", doubt)


def who_pays_most(subject: Subject) -> list[Block]:
    if subject.result is None:
        return []
    blocks = text("h2", "Who pays")
    if groups := _groups(subject):
        worst = groups[0]
        return [
            *blocks,
            *text("p", worst.sentence),
            *_approximate(worst),
            *chart(group_figure(worst, 6), 200),
        ]
    if not subject.result.paired:
        return blocks + text("p", "The release is unpaired, so nothing says whose row is whose.")
    return blocks + text("p", f"There is no model, or no group of at least {FEWEST} people, to show.")


def who_pays(subject: Subject) -> list[Block]:
    blocks = []
    for losses in _groups(subject):
        blocks += [*text("h3", f"Who pays, by {losses.column}, worst first"), *_approximate(losses)]
        blocks += table(group_text(losses, _MOST_GROUPS).drop(columns="People"))
    for model, columns in subject.column_losses.items():
        assert subject.evaluation is not None and subject.result is not None
        blocks += text("h3", f"Which column costs {MODELS[model].in_sentence} the most")
        blocks += text("p", column_sentence(columns, subject.result, model))
        blocks += chart(column_figure(columns, subject.evaluation._scoring.headline_title))
    return blocks
