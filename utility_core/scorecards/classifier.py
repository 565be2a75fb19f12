"""The family that stops a classifier from predicting a sensitive column."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from utility_core.anonymization.make import MadeRelease
from utility_core.disclosure.observer import Attack, Models, Observer
from utility_core.errors import InputError, quoted
from utility_core.evaluation.plan import Plan
from utility_core.measures.scores import gain_kept
from utility_core.prediction.conditions import Conditions
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.prediction.task import PredictionTask
from utility_core.prediction.uncertainty import beats_baseline
from utility_core.progress import Progress, part, silent
from utility_core.scorecards.card import (
    ClassifierSettings,
    MeasuredMethod,
    Scorecard,
    Secrecy,
    Value,
    weakest,
)
from utility_core.scorecards.consistency import consistency
from utility_core.scorecards.cost import method_warnings
from utility_core.scorecards.families import CLASSIFIER, Contender
from utility_core.scorecards.releases import measure_contenders
from utility_core.serialise import Undefined
from utility_core.tables.columns.cells import hidden_labels
from utility_core.tables.constraints.constraint import Constraint, parse_constraints
from utility_core.tables.constraints.evaluate import exact_values
from utility_core.tables.original import Original
from utility_core.tables.release import Release

_INVENTED = Undefined("Synthetic rows stand for no row of the original.")
_BY_ROW = ("structural_loss", "suppressed_rows", "accuracy", "dissimilarity", "completeness", "consistency")


class _Utility:
    """The evaluation's headline: the share of its gain that the best model on the original keeps."""

    def __init__(self, original: Original, models: Models, progress: Progress) -> None:
        self.models, self.reason = models, None
        if original.roles.target is None:
            self.reason = "No target is chosen."
        elif original.roles.target in original.roles.sensitive:
            self.reason = "The target is the sensitive column itself."
        else:
            self.conditions = Conditions(PredictionTask(original), models.config)
            self.reason = self._choose_model(progress)

    def _choose_model(self, progress: Progress) -> str | None:
        scoring = self.conditions.task.scoring
        if not (names := self.models.config.models_for(scoring.task)):
            return f"None of the models that are switched on can do a {scoring.task}."
        scored = self.models.scored(self.conditions.input, names, "the original", progress)
        self.model = max(scored, key=lambda name: scored[name].scores.headline)
        self.best = best = scored[self.model]
        if not beats_baseline(best, "headline", scoring.origin, self.conditions.count):
            return "No model predicts the target on the original, so there was nothing to lose."
        return None

    def kept(self, made: MadeRelease, progress: Progress) -> Value:
        if self.reason:
            return Undefined(self.reason)
        release = made.release
        if not made.method.keeps_rows:
            return self._kept_on_real_people(release, progress)
        dataset = self.conditions.output(release, real=False).dataset
        after = self.models.scored(dataset, (self.model,), release.name, progress)[self.model]
        return gain_kept(
            self.best.scores.headline, after.scores.headline, self.conditions.task.scoring.origin
        )

    def _kept_on_real_people(self, release: Release, progress: Progress) -> Value:
        config, runner = self.models.config.replace(active_models=[self.model]), self.models.runner
        evaluation = Plan(release.original, [release], config).run(runner, progress)
        kept = evaluation.releases[0].classifiers[self.model].headline_gain_kept
        return Undefined("The release could not be scored on real people.") if kept is None else kept.estimate


def _cell_measures(release: Release) -> dict[str, Value]:
    """Over the quasi-identifiers. A cell is unchanged if it still names its own value, and no other."""
    original, changed, blanked, drift, known = release.original, 0, 0, 0, 0
    for name in original.quasi_identifiers:
        true, column = original.column(name), release.column(name)
        before, after = true.row_values(), exact_values(column, true)
        present = ~np.isnan(before)
        changed += int((present & (before != after)).sum())
        blanked += int((present & hidden_labels(column)[column.codes]).sum())
        counts = pd.Series(before).value_counts()
        drift += int(
            (counts - pd.Series(after).value_counts().reindex(counts.index, fill_value=0)).abs().sum()
        )
        known += int(present.sum())
    cells = original.table.rows * len(original.quasi_identifiers)
    return {
        "accuracy": 1 - changed / cells,
        "completeness": 1 - blanked / cells,
        "dissimilarity": drift / known,
    }


def _quality(made: MadeRelease, kept: Value, declared: Sequence[Constraint]) -> dict[str, Value]:
    release, quality = made.release, made.quality
    common: dict[str, Value] = {"utility_kept": kept, "fidelity": quality.fidelity}
    if not made.method.keeps_rows:
        return common | dict.fromkeys(_BY_ROW, _INVENTED) | {"data_quality": weakest(quality.fidelity, kept)}
    loss = quality.loss
    if isinstance(loss, Undefined):
        loss = Undefined(f"It is undefined: {loss.reason}.")
    return {
        **common,
        **_cell_measures(release),
        "data_quality": weakest(quality.fidelity if isinstance(loss, Undefined) else 1 - loss, kept),
        "structural_loss": loss,
        "suppressed_rows": float(made.risk.suppressed_rows),
        "consistency": consistency(declared, release.original.column, release.column),
    }


def _attack(observer: Observer, made: MadeRelease, progress: Progress) -> Attack:
    if made.method.keeps_rows:
        return observer.attack(made.release.column, made.release.name, progress)
    return observer.attack_synthetic(made.release, progress)


def _secrecy(before: Attack, after: Attack) -> Secrecy:
    failure = float(np.clip(gain_kept(before.auc, after.auc), 0, 1)) if before.beats_chance else None
    return Secrecy(after.privacy_level, before.privacy_level, failure, after.auc, before.auc)


def _worst(columns: Collection[Secrecy]) -> dict[str, Value]:
    """Each criterion where it is worst, with the figures of that column which stand behind it."""
    exposed = min(columns, key=lambda column: column.privacy_level)
    failing = max(columns, key=lambda column: -1 if column.hiding_failure is None else column.hiding_failure)
    worst = replace(
        failing, privacy_level=exposed.privacy_level, original_privacy_level=exposed.original_privacy_level
    )
    unpredictable = Undefined("No classifier predicts the sensitive column even on the original.")
    return vars(worst) | ({"hiding_failure": unpredictable} if worst.hiding_failure is None else {})


def _coverage_warnings(original: Original) -> list[str]:
    roles, found = original.roles, []
    if len(roles.sensitive) > 1:
        found.append(f"Privacy level and hiding failure are the worst over {quoted(roles.sensitive, 12)}.")
    used = {*roles.quasi_identifiers, *roles.identifiers, *roles.sensitive[: len(roles.sensitive) == 1]}
    if others := [name for name in original.table.columns if name not in used]:
        found.append(
            f"The classifiers see only the quasi-identifiers. Columns released unchanged ({quoted(others)}) "
            f"may tell more about {quoted(roles.sensitive)}."
        )
    return found


def score_classifier(
    original: Original,
    contenders: Sequence[Contender],
    values: Mapping[str, Any],
    *,
    config: ClassificationConfig,
    runner: Runner,
    constraints: Sequence[str] = (),
    secret: str | None = None,
    progress: Progress = silent,
) -> Scorecard:
    """`values` are the family's settings."""
    roles, models = original.roles, Models(config, runner)
    if not config.models:
        raise InputError("Every classifier is switched off. Switch on at least one.", "active_models")
    if not roles.sensitive:
        raise InputError("No sensitive column is chosen. Choose the column to protect.", "sensitive")
    declared, steps = (
        parse_constraints((*original.codebook.constraints, *constraints), original),
        len(roles.sensitive) + 1,
    )
    observers = {name: Observer(original.with_roles(sensitive=name), models) for name in roles.sensitive}
    opening = part(progress, 0, len(contenders) + 1)
    before = {
        name: observer.attack(original.column, "the original", part(opening, step, steps))
        for step, (name, observer) in enumerate(observers.items())
    }
    utility = _Utility(original, models, part(opening, steps - 1, steps))

    def measure(method: MeasuredMethod, made: MadeRelease, report: Progress) -> MeasuredMethod:
        by_sensitive = {
            name: _secrecy(before[name], _attack(observer, made, part(report, step, steps)))
            for step, (name, observer) in enumerate(observers.items())
        }
        found = _quality(made, utility.kept(made, part(report, steps - 1, steps)), declared)
        return replace(method, measures=found | _worst(by_sensitive.values()), by_sensitive=by_sensitive)

    def rest(share: float, doing: str) -> None:
        progress((1 + share * len(contenders)) / (len(contenders) + 1), doing)

    methods = measure_contenders(original, contenders, values, measure, secret, rest)
    noticed = (warning for observer in observers.values() for warning in observer.warnings)
    warnings = (*original.warnings, *noticed, *method_warnings(methods), *_coverage_warnings(original))
    task = roles.quasi_identifiers, roles.sensitive, roles.target
    settings = ClassifierSettings(*task, config.n_folds, config.models, tuple(constraints), values)
    table = original.table
    return Scorecard(
        CLASSIFIER.key, table.name, settings, table.rows, methods, tuple(dict.fromkeys(warnings))
    )
