"""A release's scores and who pays for it, with no figure for a class or group that is too small."""

import numpy as np

from utility_core.display import Block, chart, frame_table, table, text
from utility_core.evaluation import summary
from utility_core.evaluation.column_losses import column_sentence
from utility_core.evaluation.comparison import ModelResult, ReleaseResult
from utility_core.evaluation.results import Evaluation
from utility_core.evaluation.who_pays import GroupLosses, group_losses, group_text, most_unequal, showable
from utility_core.fidelity.distributions import FEWEST_PEOPLE
from utility_core.figures import curves
from utility_core.figures.style import in_panel
from utility_core.figures.who_pays import column_figure, group_figure
from utility_core.glossary import CONDITIONS
from utility_core.prediction.models import model_in_sentence
from utility_core.reports.contents import Subject

_MOST_CURVE_CLASSES = 4
_MOST_GROUPS = 12


def verdict(subject: Subject) -> list[Block]:
    if (result := subject.result) is None:
        return text("neutral", "Not evaluated: nothing here says how well it still predicts.")
    return result.answer_blocks()


def scores(subject: Subject) -> list[Block]:
    evaluation, result = subject.evaluation, subject.result
    if evaluation is None or result is None:
        return []
    blocks = [*text("h3", "Scores"), *summary.score_blocks(evaluation, result)]
    if (model := subject.model) is None:
        return blocks
    blocks += text(
        "h3", f"Output minus input, with {'paired' if result.paired else 'unpaired'} 95% intervals"
    )
    blocks += chart(evaluation.difference_figure(result))
    if evaluation.classes:
        return blocks + _curves(evaluation, result, model)
    blocks += text("h3", f"Predictions and errors of {model_in_sentence(model)}")
    blocks += chart(evaluation.prediction_figure(result, model), 340)
    return blocks + chart(evaluation.residual_figure(result, model), 300)


def picture(subject: Subject) -> list[Block]:
    """The curves and scores of the model that the page shows."""
    evaluation, result, model = subject.evaluation, subject.result, subject.model
    if evaluation is None or result is None or model is None:
        return []
    conditions, title = result.classifiers[model].conditions, model_in_sentence(model)
    blocks = []
    if not evaluation.classes:
        blocks = text("h3", f"Predictions of {title}") + chart(
            evaluation.prediction_figure(result, model), 280
        )
    for name in _charted(evaluation, _large_classes(evaluation, result.classifiers[model]))[:1]:
        blocks = text("h3", f"ROC of {title} for '{summary.class_labels(evaluation)[name]}'")
        blocks += chart(in_panel(curves.roc_figure(conditions, name), legend_inside=True), 240)
    measures = [evaluation.setup.measure(metric) for metric in evaluation.scoring.metrics]
    rows = (
        [CONDITIONS[name], *(one.show(scores.overall[one.key]) for one in measures)]
        for name, scores in conditions.items()
    )
    return blocks + table([result.classifiers[model].model.title, *(one.title for one in measures)], rows)


def _large_classes(evaluation: Evaluation, result: ModelResult) -> list[str]:
    # A class's scores also describe everyone outside it, so both sides must be large enough.
    tested = [scored.rows for scored in result.scored.values()]
    sizes = [
        min(rows.people((rows.y_true == place).astype(np.int8), 2).min() for rows in tested)
        for place in range(len(evaluation.classes))
    ]
    large = showable(np.array(sizes), FEWEST_PEOPLE)
    return [name for name, enough in zip(evaluation.classes, large, strict=True) if enough]


def _charted(evaluation: Evaluation, classes: list[str]) -> list[str]:
    """The rarer of two classes, or the largest of more."""
    by_size = sorted(classes, key=lambda name: -evaluation.baseline.per_class[name].rows)
    return by_size[-1:] if len(evaluation.classes) == 2 else by_size[:_MOST_CURVE_CLASSES]


def _curves(evaluation: Evaluation, result: ReleaseResult, model: str) -> list[Block]:
    compared = result.classifiers[model]
    conditions = compared.conditions
    shown = _large_classes(evaluation, compared)
    blocks, labels = [], summary.class_labels(evaluation)
    for name in _charted(evaluation, shown):
        blocks += text(
            "h3", f"ROC, precision and calibration of {model_in_sentence(model)} for '{labels[name]}'"
        )
        blocks += chart(curves.roc_figure(conditions, name), 340)
        blocks += chart(curves.precision_recall_figure(conditions, name), 300)
        blocks += chart(curves.calibration_figure(conditions, name, FEWEST_PEOPLE), 300)
    classes = summary.class_rows(evaluation, compared)
    return blocks + frame_table(classes[classes["Class"].isin([labels[name] for name in shown])])


def _groups(subject: Subject) -> list[GroupLosses]:
    """The groups that the page shows come first."""
    evaluation, result, model = subject.evaluation, subject.result, subject.model
    if evaluation is None or result is None or not result.paired or model is None:
        return []
    found = most_unequal(evaluation, result, model, FEWEST_PEOPLE)
    if (chosen := subject.chosen_groups) and chosen in evaluation.original.table.columns:
        others = [losses for losses in found if losses.column != chosen]
        found = [group_losses(evaluation, result, model, chosen).showable(FEWEST_PEOPLE), *others]
    return [losses for losses in found if len(losses.table)]


def _approximate(losses: GroupLosses) -> list[Block]:
    doubt = "Approximate: the rows were matched, and this column could not be matched exactly."
    return [] if losses.sure else text("note", doubt)


def who_pays_most(subject: Subject) -> list[Block]:
    if subject.result is None:
        return []
    blocks = text("h2", "Who pays" + (f", with {model_in_sentence(subject.model)}" if subject.model else ""))
    if groups := _groups(subject):
        worst = groups[0]
        return [*blocks, *text("p", worst.sentence), *_approximate(worst)]
    if not subject.result.paired:
        return blocks + text("p", "The release is unpaired, so nothing says whose row is whose.")
    return blocks + text("p", f"There is no model, or no group of at least {FEWEST_PEOPLE} people, to show.")


def who_pays(subject: Subject) -> list[Block]:
    blocks = []
    for place, losses in enumerate(_groups(subject)):
        blocks += [*text("h3", f"Who pays, by {losses.column}, worst first"), *_approximate(losses)]
        blocks += [] if place else chart(group_figure(losses, 6), 200)
        blocks += frame_table(group_text(losses, _MOST_GROUPS).drop(columns="People"))
    for model, columns in subject.column_losses.items():
        assert subject.evaluation is not None and subject.result is not None
        blocks += text("h3", f"Which column costs {model_in_sentence(model)} the most")
        blocks += text("p", column_sentence(columns, subject.result, model))
        blocks += chart(column_figure(columns, subject.evaluation.scoring.headline_title))
    return blocks
