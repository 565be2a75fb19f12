"""The family that stops a classifier from predicting a sensitive column."""

from collections.abc import Sequence

import numpy as np

from utility_core.anonymization.make import AnonymizationResult
from utility_core.anonymization.methods import make_method
from utility_core.disclosure.observer import Models, Observer, beats_chance
from utility_core.errors import InputError, quoted
from utility_core.prediction.conditions import Conditions
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.prediction.task import PredictionTask
from utility_core.progress import Progress, part, silent
from utility_core.scorecards.card import Entry, Scorecard, Value, complement, weakest
from utility_core.scorecards.consistency import consistency, exact_values, parse_constraints
from utility_core.scorecards.cost import cost_warnings
from utility_core.scorecards.releases import release_entry
from utility_core.tables.cells import hidden_labels
from utility_core.tables.original import Original
from utility_core.tables.release import Release

METHODS = {
    "full-domain": "Generalisation",
    "l-diversity": "l-diversity",
    "t-closeness": "t-closeness",
    "mondrian": "Mondrian",
}


class _Utility:
    """The protocol's headline: the share of the AUC gain that the best model on the original keeps."""

    def __init__(self, original: Original, models: Models, progress: Progress) -> None:
        self.models, self.reason = models, None
        if original.roles.target is None:
            self.reason = "No target is chosen."
        elif original.roles.target == original.roles.first_sensitive:
            self.reason = "The target is the sensitive column itself."
        else:
            self.conditions = Conditions(PredictionTask(original), models.config)
            scored = models.scored(self.conditions.input, models.config.models, "the original", progress)
            self.model = max(scored, key=lambda name: scored[name].scores.auc)
            self.auc = scored[self.model].scores.auc
            if not beats_chance(scored[self.model], self.conditions.count):
                self.reason = "No model predicts the target on the original, so there was nothing to lose."

    def kept(self, release: Release, progress: Progress) -> Value:
        if self.reason:
            return self.reason
        dataset = self.conditions.output(release, real=False).dataset
        after = self.models.scored(dataset, (self.model,), release.name, progress)[self.model].scores.auc
        return (after - 0.5) / (self.auc - 0.5)


def _cell_measures(release: Release) -> dict[str, Value]:
    """Over the quasi-identifiers. A cell is unchanged if it still names its own value, and no other."""
    original, changed, blanked, drift, known = release.original, 0, 0, 0, 0
    for name in original.quasi_identifiers:
        own, column = original.column(name), release.column(name)
        before, after = own.row_values(), exact_values(column, own)
        present = ~np.isnan(before)
        changed += int((present & (before != after)).sum())
        blanked += int((present & hidden_labels(column)[column.codes]).sum())
        counts = [
            np.bincount(
                np.searchsorted(own.distinct, values[np.isin(values, own.distinct)]), None, len(own.distinct)
            )
            for values in (before, after)
        ]
        drift, known = drift + int(np.abs(counts[0] - counts[1]).sum()), known + int(present.sum())
    cells = original.table.rows * len(original.quasi_identifiers)
    return {
        "accuracy": 1 - changed / cells,
        "completeness": 1 - blanked / cells,
        "dissimilarity": drift / known,
    }


def score_classifier(
    original: Original,
    *,
    methods: Sequence[str] = tuple(METHODS),
    k: int = 5,
    l: float = 2,  # noqa: E741
    t: float = 0.2,
    suppression: float = 0.05,
    constraints: Sequence[str] = (),
    config: ClassificationConfig | None = None,
    runner: Runner | None = None,
    progress: Progress = silent,
) -> Scorecard:
    plans = {
        "full-domain": (f"k={k}", make_method(k=k, suppression=suppression)),
        "l-diversity": (f"k={k}, l={l:g}", make_method(k=k, l=l, suppression=suppression)),
        "t-closeness": (f"k={k}, t={t:g}", make_method(k=k, t=t, suppression=suppression)),
        "mondrian": (f"k={k}", make_method(method="mondrian", k=k)),
    }
    models = Models(config or ClassificationConfig(), runner or Runner())
    if not models.config.models:
        raise InputError("Every classifier is switched off. Switch on at least one.")
    declared, observer, steps = (
        parse_constraints(constraints, original),
        Observer(original, models),
        len(methods) + 1,
    )
    before = observer.attack(original.column, "the original", part(progress, 0, 2 * steps))
    utility = _Utility(original, models, part(progress, 1, 2 * steps))

    def measure(made: AnonymizationResult, report: Progress) -> dict[str, Value]:
        release, quality = made.release, made.quality
        after = observer.attack(release.column, release.name, part(report, 0, 2))
        kept = utility.kept(release, part(report, 1, 2))
        loss: Value = f"It is undefined: {quality.reasons['loss']}." if quality.loss is None else quality.loss
        failure: Value = "No classifier predicts the sensitive column even on the original."
        if before.beats_chance:
            failure = float(np.clip((after.auc - 0.5) / (before.auc - 0.5), 0, 1))
        return _cell_measures(release) | {
            "privacy_level": after.privacy_level,
            "hiding_failure": failure,
            "data_quality": weakest(complement(loss), kept),
            "original_privacy_level": before.privacy_level,
            "sensitive_auc": after.auc,
            "original_sensitive_auc": before.auc,
            "structural_loss": loss,
            "utility_kept": kept,
            "suppressed_rows": made.risk.suppressed_rows,
            "consistency": consistency(declared, original.column, release.column),
        }

    entries = []
    for step, method in enumerate(methods, start=1):
        setting, settings = plans[method]
        report = part(progress, step, steps, f"{METHODS[method]}: ")
        entry = Entry(method, METHODS[method], setting)
        entries.append(release_entry(entry, original, settings, measure, report))
    warnings = [*original.warnings, *observer.warnings, *cost_warnings(entries)]
    roles = original.roles
    used = {*roles.quasi_identifiers, *roles.identifiers, roles.first_sensitive}
    if others := [name for name in original.table.columns if name not in used]:
        warnings.append(
            f"The classifiers see only the quasi-identifiers. Columns released unchanged ({quoted(others)}) "
            f"may tell more about '{roles.first_sensitive}'."
        )
    return Scorecard("classifier", original.table.rows, tuple(entries), tuple(warnings))
