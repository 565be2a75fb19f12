"""The protocol from end to end: an original and its releases to an evaluation."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

from utility_core.assessment import Assessment
from utility_core.evaluation.comparison import EvaluationSetup, ModelResult, ReleaseResult
from utility_core.evaluation.export import describe_release
from utility_core.evaluation.results import Evaluation
from utility_core.prediction.conditions import Conditions, Output
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.dataset import Dataset, labelled
from utility_core.prediction.engines import Fit, custom_learner, make_learner
from utility_core.prediction.metrics import score_predictions
from utility_core.prediction.models import MODELS
from utility_core.prediction.models.base import Predictions
from utility_core.prediction.models.custom import custom_models
from utility_core.prediction.real_rows import Unmappable
from utility_core.prediction.runner import Runner
from utility_core.prediction.scores import ScoredPredictions
from utility_core.prediction.task import PredictionTask
from utility_core.prediction.uncertainty import beats_baseline
from utility_core.prediction.unseen import Holdout, UnseenTest, refit_test
from utility_core.prediction.verdict import RealBasis
from utility_core.progress import Cancelled, Progress, silent
from utility_core.serialise import plain
from utility_core.tables.original import Original
from utility_core.tables.receipt import original_receipt
from utility_core.tables.release import Release


def evaluate_releases(
    original: Original,
    releases: Sequence[Release],
    config: ClassificationConfig,
    *,
    runner: Runner | None = None,
    progress: Progress = silent,
    models: Mapping[str, Any] | None = None,
) -> Evaluation:
    """With each release's risk measured too, which `Plan.run` leaves until it is asked for."""
    evaluation = Plan(original, releases, config, models).run(runner or Runner(), progress)
    for result in evaluation.releases:
        result.assessment.risk(lambda _, doing: progress(1, doing))
        result.assessment.changes()
    return evaluation


@dataclass(frozen=True, eq=False)
class _Prepared:
    """One release's datasets."""

    release: Release
    output: Output
    unseen: UnseenTest | None = None
    unseen_input: UnseenTest | None = None
    warnings: tuple[str, ...] = ()

    @property
    def datasets(self) -> list[Dataset]:
        tests = filter(None, (self.unseen, self.unseen_input))
        return [self.output.dataset, *(dataset for test in tests for dataset in test.datasets)]

    @property
    def real_basis(self) -> RealBasis | None:
        if self.unseen:
            return self.unseen.basis
        if self.output.real_reason:
            return None
        return "original" if self.release.pairing.paired else "optimistic"


def _is_lucky(output: ScoredPredictions, entry: _Prepared, folds: int) -> bool:
    """Whether a classifier learnt nothing clear from the release's own labels, unless they are true."""
    dataset, rows = entry.output.dataset, output.rows
    if not dataset.classes:
        return False
    if entry.release.pairing.paired:
        shown = labelled(dataset.y_train)
        if (dataset.y_train == rows.y_true)[shown].all():
            return False
        weight = shown * (1.0 if rows.weight is None else rows.weight)
        own = replace(rows, y_true=dataset.y_train.clip(0), weight=weight)
        output = score_predictions(output.values, own, dataset.classes)
    return not beats_baseline(output, "headline", 0.5, folds)


def _no_work(share: float, doing: str) -> None:
    raise Cancelled


class Plan:
    """The work of one evaluation, before any of it is done."""

    def __init__(
        self,
        original: Original,
        releases: Sequence[Release],
        config: ClassificationConfig,
        estimators: Mapping[str, Any] | None = None,
    ) -> None:
        """The user's `estimators` run beside the configuration's models."""
        if config.random_state is None:  # the result says which seed was drawn
            config = config.replace(random_state=secrets.randbelow(2**32))
        self.config, self.releases = config, releases
        self.conditions = conditions = Conditions(PredictionTask(original), config)
        models = config.models_for(conditions.task.scoring.task)
        self.learners = {name: make_learner(config, name, conditions.classes) for name in models}
        self._custom = custom_models(estimators, conditions.task)
        self.learners |= {model.name: custom_learner(config, model) for model in self._custom}
        self._prepared: dict[Release, _Prepared] = {}

    def run(self, runner: Runner, progress: Progress = silent) -> Evaluation:
        """Fit what the cache lacks, and score it."""
        prepared = []
        for release in self.releases:
            progress(0, f"Pairing the rows of {release.name}")
            prepared.append(self._prepare(release, lambda _, doing: progress(0, doing)))
        # Model by model, the quickest first, so that a cancelled run leaves whole models behind.
        order = sorted(self.learners, key=lambda name: self.learners[name].definition.cost)
        fits = [fit for name in order for fit in self._fits(name, prepared)]
        predictions = dict(zip((fit.key for fit in fits), runner.run(fits, progress), strict=True))
        return self._score(prepared, list(self.learners), predictions, progress)

    def models_left(self, runner: Runner) -> list[str]:
        """The models with a fit that the cache lacks. It fits and remakes nothing."""
        try:
            prepared = [self._prepare(release, _no_work) for release in self.releases]
        except Cancelled:
            return list(self.learners)
        fits = {name: self._fits(name, prepared) for name in self.learners}
        return [
            name for name, of_model in fits.items() if not all(runner.cache.get(fit.key) for fit in of_model)
        ]

    def run_finished(self, runner: Runner) -> Evaluation | None:
        """After a cancelled run: the models that need no more fitting, if there are any."""
        if not any(runner.cache.get(fit.key) for name in self.learners for fit in self._fits(name, [])):
            return None
        try:
            prepared = [self._prepare(release, _no_work) for release in self.releases]
        except Cancelled:
            return None
        keys = {name: [fit.key for fit in self._fits(name, prepared)] for name in self.learners}
        found = {
            key: hit for of_release in keys.values() for key in of_release if (hit := runner.cache.get(key))
        }
        finished = [name for name, of_release in keys.items() if found.keys() >= set(of_release)]
        return self._score(prepared, finished, found) if finished else None

    @cached_property
    def _holdout(self) -> Holdout:
        return Holdout(self.conditions)

    def _prepare(self, release: Release, progress: Progress) -> _Prepared:
        if release not in self._prepared:
            self._prepared[release] = self._datasets(release, progress)
        return self._prepared[release]

    def _datasets(self, release: Release, progress: Progress) -> _Prepared:
        conditions, maker, unseen, unseen_input = self.conditions, release.source.made_by, None, None
        warnings: tuple[str, ...] = ()
        try:
            if maker and not maker.keeps_rows:
                unseen = refit_test(conditions, release, progress)
            elif conditions.original.holdout and not release.pairing.paired:
                unseen, unseen_input = self._holdout.test(release), self._holdout.input
        except Unmappable as why:
            warnings = why.args
        return _Prepared(release, conditions.output(release, real=not unseen), unseen, unseen_input, warnings)

    def _fits(self, model: str, prepared: Sequence[_Prepared]) -> list[Fit]:
        data = [(self.conditions.input, "the original")]
        data += [(dataset, entry.release.name) for entry in prepared for dataset in entry.datasets]
        return [Fit(dataset, self.learners[model], about) for dataset, about in data]

    def _score(
        self,
        prepared: Sequence[_Prepared],
        models: Sequence[str],
        predictions: Mapping[str, Predictions],
        progress: Progress = silent,
    ) -> Evaluation:
        conditions, original = self.conditions, self.conditions.original
        protocol = EvaluationSetup(
            target=conditions.task.target,
            predictors=conditions.task.predictors,
            classes=conditions.classes,
            folds=conditions.count,
            kept=conditions.kept,
            baseline=conditions.baseline(),
            missing_models=tuple(name for name in self.learners if name not in models),
        )

        def fitted(model: str, dataset: Dataset) -> Predictions:
            return predictions[Fit(dataset, self.learners[model], "").key]

        @cache
        def scored(model: str, data: Dataset | UnseenTest, real: bool = False) -> ScoredPredictions:
            if isinstance(data, UnseenTest):
                return data.scored([fitted(model, dataset) for dataset in data.datasets])
            fit, rows = fitted(model, data), (data.real_rows if real else None) or data.rows
            return score_predictions(fit.values, rows, data.classes, converged=fit.converged)

        results = []
        for entry in prepared:
            release, dataset, compared = entry.release, entry.output.dataset, {}
            real = entry.unseen or (dataset if dataset.real_rows else None)
            for name in models:
                progress(1, f"Scoring {release.name}")
                compared[name] = ModelResult(
                    self.learners[name].definition,
                    self.learners[name].engine,
                    protocol,
                    release.pairing.paired,
                    scored(name, conditions.input),
                    scored(name, dataset),
                    scored(name, real, True) if real else None,
                    scored(name, entry.unseen_input) if entry.unseen_input else None,
                )
            results.append(
                ReleaseResult(
                    name=release.name,
                    paired=release.pairing.paired,
                    pairing_method=release.pairing.method,
                    classifiers=compared,
                    real_basis=entry.real_basis,
                    real_reason=None if entry.unseen else entry.output.real_reason,
                    assessment=Assessment(release),
                    suppressed=entry.output.suppressed,
                    description=cache(partial(describe_release, release)),
                    setup=protocol,
                    tolerance=self.config.tolerance,
                    lucky_models=tuple(
                        name for name in models if _is_lucky(scored(name, dataset), entry, conditions.count)
                    ),
                )
            )
        return Evaluation(
            quasi_identifiers=original.quasi_identifiers,
            releases=tuple(results),
            config=self.config,
            setup=protocol,
            all_warnings=self._warnings(prepared, models, fitted),
            receipt=cache(lambda: plain(original_receipt(original))),
            original=original,
        )

    def _warnings(
        self,
        prepared: Sequence[_Prepared],
        models: Sequence[str],
        fitted: Callable[[str, Dataset], Predictions],
    ) -> tuple[tuple[str | None, str], ...]:
        conditions, task = self.conditions, self.conditions.task
        general = [*conditions.original.warnings, *task.warnings, *conditions.warnings]
        general += [warning for model in self._custom for warning in model.warnings]
        general += [
            f"{MODELS[name].title} did not run, as it cannot do a {task.scoring.task}."
            for name in self.config.active_models or ()
            if not MODELS[name].serves(task.scoring.task)
        ]
        found: list[tuple[str | None, str]] = [(None, text) for text in general]
        for entry in prepared:
            release = entry.release
            texts = [
                *release.warnings,
                *task.release_warnings(release),
                *entry.output.warnings,
                *entry.warnings,
            ]
            if not labelled(entry.output.dataset.y_train).any():
                texts.append(
                    f"'{release.name}' is fully suppressed: no row is left to learn from, so every model "
                    "on it is the baseline."
                )
            found += [(release.name, text) for text in texts]
        data = [(None, [conditions.input]), *((entry.release.name, entry.datasets) for entry in prepared)]
        for model in sorted(models, key=lambda name: self.learners[name].definition.cost):
            title, fallback = self.learners[model].definition.title, self.learners[model].fallback
            if fallback:
                text = (
                    f"{title} ran in the reference engine, as the fast one does not cover its '{fallback}'."
                )
                found.append((None, text))
            for name, datasets in data:
                if not all(fitted(model, dataset).converged for dataset in datasets):
                    about = name or "the original"
                    text = f"{title} did not converge on {about}, so its scores are approximate."
                    found.append(
                        (name, text + " Raise max_iter or lower C." * ("C" in self.learners[model].params))
                    )
        return tuple(found)
