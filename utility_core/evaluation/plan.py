"""The protocol from end to end: an original and its releases to an evaluation."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any
from weakref import WeakKeyDictionary

from utility_core.disclosure.risk import measure_risk
from utility_core.errors import Message
from utility_core.evaluation.comparison import EvaluationSetup, ModelResult, ReleaseResult
from utility_core.evaluation.export import describe_release
from utility_core.evaluation.results import Evaluation
from utility_core.fidelity.changes import column_changes
from utility_core.prediction.conditions import Conditions, Output
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.dataset import Dataset, labelled
from utility_core.prediction.engines import Fit, Recipe, make_recipe
from utility_core.prediction.metrics import score_predictions
from utility_core.prediction.models import MODELS
from utility_core.prediction.models.base import Predictions
from utility_core.prediction.real_rows import Unmappable
from utility_core.prediction.runner import Runner
from utility_core.prediction.scores import ScoredPredictions
from utility_core.prediction.size import Size
from utility_core.prediction.task import PredictionTask
from utility_core.prediction.unseen import Holdout, UnseenTest, refit_test
from utility_core.prediction.verdict import RealBasis
from utility_core.progress import Cancelled, Progress, silent
from utility_core.tables.original import Original
from utility_core.tables.receipt import original_receipt
from utility_core.tables.release import Release

_SLOW_SECONDS = 60
_FOLD_SECONDS = 0.004
"""What a fold costs whatever the model."""


def evaluate_releases(
    original: Original,
    releases: Sequence[Release],
    config: ClassificationConfig,
    *,
    runner: Runner | None = None,
    progress: Progress = silent,
    findings: bool = True,
) -> Evaluation:
    """Without `findings`, the results have no `risk` and no `changes`."""
    return Plan(original, releases, config, findings=findings).run(runner or Runner(), progress)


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


_risks: WeakKeyDictionary[Release, dict[str, Any]] = WeakKeyDictionary()


def _risk(release: Release) -> dict[str, Any]:
    """Measured once for a release, as no setting of a model moves it."""
    if release not in _risks:
        _risks[release] = measure_risk(release).to_json()
    return deepcopy(_risks[release])


def _no_work(share: float, doing: str) -> None:
    raise Cancelled


class Plan:
    """The work of one evaluation, before any of it is done."""

    def __init__(
        self,
        original: Original,
        releases: Sequence[Release],
        config: ClassificationConfig,
        *,
        findings: bool = True,
    ) -> None:
        if config.random_state is None:  # the result says which seed was drawn
            config = config.replace(random_state=secrets.randbelow(2**32))
        self.config, self.releases, self.findings = config, releases, findings
        self.conditions = conditions = Conditions(PredictionTask(original), config)
        models = config.models_for(conditions.task.scoring.task)
        self.recipes = {name: make_recipe(config, name, conditions.classes) for name in models}
        self._prepared: dict[Release, _Prepared] = {}

    def run(self, runner: Runner, progress: Progress = silent) -> Evaluation:
        """Fit what the cache lacks, and score it."""
        prepared = []
        for release in self.releases:
            progress(0, f"Pairing the rows of {release.name}")
            prepared.append(self._prepare(release, lambda _, doing: progress(0, doing)))
        # Model by model, the quickest first, so that a cancelled run leaves whole models behind.
        order = sorted(self.recipes, key=lambda name: MODELS[name].cost)
        fits = [fit for name in order for fit in self._fits(name, prepared)]
        predictions = dict(zip((fit.key for fit in fits), runner.run(fits, progress), strict=True))
        return self._score(prepared, list(self.recipes), predictions, progress)

    def seconds_left(self, runner: Runner) -> dict[str, float]:
        """For each model, a rough wall time of the fits that the cache lacks. It fits and remakes nothing."""
        datasets, unmade = [self.conditions.input], 0
        for release in self.releases:
            try:
                datasets += self._prepare(release, _no_work).datasets
            except Cancelled:  # its own folds, and one table for each fold, are all like the original
                unmade += 2
        distinct, size = {own.digest: own for own in datasets}.values(), cache(Size.of)

        def seconds(dataset: Dataset, recipe: Recipe) -> float:
            fold = recipe.definition.seconds(size(dataset), recipe.params, recipe.engine == "fast")
            return float(_FOLD_SECONDS + fold) * len(dataset.priors) / runner.jobs

        return {
            name: sum(
                (seconds(own, recipe) for own in distinct if not runner.cache.get(Fit(own, recipe, "").key)),
                0.0,
            )
            + (unmade and unmade * seconds(datasets[0], recipe))
            for name, recipe in self.recipes.items()
        }

    def slow_notice(self, runner: Runner) -> Message | None:
        """If what is left will take minutes: a sentence that says so, and one with a cheaper choice."""
        seconds = self.seconds_left(runner)
        if runner.scheduler or (total := sum(seconds.values())) < _SLOW_SECONDS:
            return None
        recipe = self.recipes[max(seconds, key=seconds.__getitem__)]
        model, remedy, parameters = recipe.definition, recipe.definition.cheaper, ["classifiers", "folds"]
        if recipe.fallback:
            remedy = f"choose a '{recipe.fallback}' that the fast engine covers"
        elif recipe.engine == "reference" and model.fast:
            remedy, parameters = "choose the fast engine", ["engine", *parameters]
        wait = "a minute or more" if total < 120 else "several minutes" if total < 900 else "many minutes"
        wait = "an hour or more" if total > 3600 else wait
        where = " in plain scikit-learn" * (recipe.engine == "reference")
        return Message(
            f"This evaluation may take {wait}. {model.title}{where} takes the longest: for a quicker "
            f"answer, {remedy + ', ' if remedy else ''}switch that model off or use fewer folds.",
            *parameters,
        )

    def run_finished(self, runner: Runner) -> Evaluation | None:
        """After a cancelled run: the models that need no more fitting, if there are any."""
        if not any(runner.cache.get(fit.key) for name in self.recipes for fit in self._fits(name, [])):
            return None
        try:
            prepared = [self._prepare(release, _no_work) for release in self.releases]
        except Cancelled:
            return None
        keys = {name: [fit.key for fit in self._fits(name, prepared)] for name in self.recipes}
        found = {key: hit for own in keys.values() for key in own if (hit := runner.cache.get(key))}
        finished = [name for name, own in keys.items() if found.keys() >= set(own)]
        return self._score(prepared, finished, found) if finished else None

    def run_stored(self, predictions: Mapping[str, Predictions]) -> Evaluation:
        """Score what a study of format 1 holds. Raises ValueError, and never fits, if any is amiss."""
        prepared = [_Prepared(own, self.conditions.output(own, format_1=True)) for own in self.releases]
        for fit in (fit for name in self.recipes for fit in self._fits(name, prepared)):
            if fit.key not in predictions:
                raise ValueError(f"There are no predictions of {fit.recipe.model} on {fit.about}.")
            predictions[fit.key].check(fit.dataset.prediction_shape, probabilities=bool(fit.dataset.classes))
        return self._score(prepared, list(self.recipes), predictions)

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
        data += [(dataset, own.release.name) for own in prepared for dataset in own.datasets]
        return [Fit(dataset, self.recipes[model], about) for dataset, about in data]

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
            missing_models=tuple(name for name in self.recipes if name not in models),
        )

        def fitted(model: str, dataset: Dataset) -> Predictions:
            return predictions[Fit(dataset, self.recipes[model], "").key]

        @cache
        def scored(model: str, data: Dataset | UnseenTest, real: bool = False) -> ScoredPredictions:
            if isinstance(data, UnseenTest):
                return data.scored([fitted(model, dataset) for dataset in data.datasets])
            own, rows = fitted(model, data), (data.real_rows if real else None) or data.rows
            return score_predictions(own.values, rows, data.classes, converged=own.converged)

        results = []
        for own in prepared:
            release, dataset, compared = own.release, own.output.dataset, {}
            real = own.unseen or (dataset if dataset.real_rows else None)
            for name in models:
                progress(1, f"Scoring {release.name}")
                compared[name] = ModelResult(
                    self.recipes[name].engine,
                    protocol,
                    release.pairing.paired,
                    scored(name, conditions.input),
                    scored(name, dataset),
                    scored(name, real, True) if real else None,
                    scored(name, own.unseen_input) if own.unseen_input else None,
                )
            progress(1, f"Checking {release.name}")
            results.append(
                ReleaseResult(
                    name=release.name,
                    paired=release.pairing.paired,
                    pairing_method=release.pairing.method,
                    classifiers=compared,
                    real_basis=own.real_basis,
                    real_reason=None if own.unseen else own.output.real_reason,
                    risk=_risk(release) if self.findings else None,
                    _changes=column_changes(release).to_json() if self.findings else None,
                    _suppressed=own.output.suppressed,
                    _describe=cache(partial(describe_release, release)),
                    _protocol=protocol,
                    _tolerance=self.config.tolerance,
                    _release=release,
                )
            )
        return Evaluation(
            quasi_identifiers=original.quasi_identifiers,
            releases=tuple(results),
            config=self.config,
            _protocol=protocol,
            _warnings=self._warnings(prepared, models, fitted),
            _receipt=cache(lambda: original_receipt(original).to_dict()),
            _original=original,
        )

    def _warnings(
        self,
        prepared: Sequence[_Prepared],
        models: Sequence[str],
        fitted: Callable[[str, Dataset], Predictions],
    ) -> tuple[tuple[str | None, str], ...]:
        conditions, task = self.conditions, self.conditions.task
        general = [*conditions.original.warnings, *task.warnings, *conditions.warnings]
        general += [
            f"{MODELS[name].title} did not run, as it cannot do a {task.scoring.task}."
            for name in self.config.active_models or ()
            if not MODELS[name].serves(task.scoring.task)
        ]
        found: list[tuple[str | None, str]] = [(None, text) for text in general]
        for own in prepared:
            release = own.release
            texts = [*release.warnings, *task.release_warnings(release), *own.output.warnings, *own.warnings]
            if not labelled(own.output.dataset.y_train).any():
                texts.append(
                    f"'{release.name}' is fully suppressed: no row is left to learn from, so every model "
                    "on it is the baseline."
                )
            found += [(release.name, text) for text in texts]
        data = [(None, [conditions.input]), *((own.release.name, own.datasets) for own in prepared)]
        for model in sorted(models, key=lambda name: MODELS[name].cost):
            title, fallback = MODELS[model].title, self.recipes[model].fallback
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
                        (name, text + " Raise max_iter or lower C." * ("C" in self.recipes[model].params))
                    )
        return tuple(found)
