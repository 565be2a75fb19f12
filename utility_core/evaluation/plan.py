"""The protocol from end to end: an original and its releases to an evaluation."""

import secrets
from collections.abc import Sequence

from utility_core.evaluation.results import ClassifierResult, Evaluation, ReleaseResult
from utility_core.prediction.cache import PredictionCache
from utility_core.prediction.conditions import Conditions, Output
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.engines import Fit, make_recipe
from utility_core.prediction.metrics import METRIC_NAMES, ScoredPredictions, score_predictions
from utility_core.prediction.models import MODELS
from utility_core.prediction.models.base import Predictions
from utility_core.prediction.runner import Runner
from utility_core.prediction.task import PredictionTask
from utility_core.prediction.uncertainty import paired_estimates
from utility_core.progress import Progress, silent
from utility_core.tables.original import Original
from utility_core.tables.release import Release


def evaluate_releases(
    original: Original,
    releases: Sequence[Release],
    config: ClassificationConfig,
    *,
    runner: Runner | None = None,
    progress: Progress = silent,
) -> Evaluation:
    return Plan(original, releases, config, progress).run(runner or Runner(), progress)


class Plan:
    """The work of one evaluation, before any of it is fitted."""

    def __init__(
        self,
        original: Original,
        releases: Sequence[Release],
        config: ClassificationConfig,
        progress: Progress = silent,
    ) -> None:
        if config.random_state is None:  # the result says which seed was drawn
            config = config.replace(random_state=secrets.randbelow(2**32))
        self.config, self.releases = config, releases
        self.conditions = conditions = Conditions(PredictionTask(original), config)
        self.outputs: list[Output] = []
        for release in releases:
            progress(0, f"Pairing the rows of {release.name}")
            self.outputs.append(conditions.output(release))
        data = [(conditions.input, "the original")]
        data += [
            (output.dataset, release.name) for output, release in zip(self.outputs, releases, strict=True)
        ]
        recipes = {name: make_recipe(config, name, conditions.classes) for name in config.models}
        self.tasks = {name: [Fit(d, recipe, about) for d, about in data] for name, recipe in recipes.items()}

    def finished(self, cache: PredictionCache) -> list[str]:
        """The models that need no more fitting."""
        return [name for name, tasks in self.tasks.items() if all(cache.get(task.key) for task in tasks)]

    def run(
        self, runner: Runner, progress: Progress = silent, models: Sequence[str] | None = None
    ) -> Evaluation:
        """Fit what the cache lacks, for all models or only `models`, and score it."""
        chosen = {name: tasks for name, tasks in self.tasks.items() if models is None or name in models}
        baseline = self.conditions.baseline()
        # Model by model, the quickest first, so that a cancelled run leaves whole models behind.
        tasks = [t for name in sorted(chosen, key=lambda name: name != "naive_bayes") for t in chosen[name]]
        predictions = dict(zip((task.key for task in tasks), runner.run(tasks, progress), strict=True))
        inputs = {name: tasks[0].scored(predictions[tasks[0].key]) for name, tasks in chosen.items()}
        results = []
        for place, (release, output) in enumerate(zip(self.releases, self.outputs, strict=True), start=1):
            progress(1, f"Scoring {release.name}")
            paired = release.pairing.paired
            classifiers = {
                name: self._compare(baseline, inputs[name], own[place], predictions[own[place].key], paired)
                for name, own in chosen.items()
            }
            results.append(
                ReleaseResult(
                    release.name,
                    int(output.suppressed.sum()),
                    paired,
                    release.pairing.method,
                    classifiers,
                    output.real_reason,
                    self.config.tolerance,
                    release,
                    output,
                )
            )
        original = self.conditions.original
        return Evaluation(
            rows=len(self.conditions.y_true),
            target=self.conditions.task.target,
            quasi_identifiers=original.quasi_identifiers,
            classes=self.conditions.classes,
            warnings=self._warnings(tasks, predictions),
            baseline=baseline.scores,
            releases=tuple(results),
            config=self.config if models is None else self.config.replace(active_models=list(chosen)),
            _conditions=self.conditions,
            _predictions=predictions,
        )

    def _compare(
        self,
        baseline: ScoredPredictions,
        before: ScoredPredictions,
        task: Fit,
        fitted: Predictions,
        paired: bool,
    ) -> ClassifierResult:
        folds, after = self.conditions.count, task.scored(fitted)
        spreads = {m: paired_estimates(before, after, m, paired=paired, folds=folds) for m in METRIC_NAMES}
        real = real_spreads = None
        if rows := task.dataset.real_rows:
            real = score_predictions(fitted.y_proba, rows, task.dataset.classes, converged=fitted.converged)
            real_spreads = {
                m: paired_estimates(before, real, m, paired=True, folds=folds) for m in METRIC_NAMES
            }
        gain = paired_estimates(baseline, before, "accuracy", paired=True, folds=folds).contrast()
        kept = after.scores.accuracy - baseline.scores.accuracy
        skill: float | None
        if before.scores.brier:
            skill = 1 - after.scores.brier / before.scores.brier
        else:
            skill = None if after.scores.brier else 0.0
        return ClassifierResult(
            engine=task.recipe.engine,
            input=before.scores,
            output=after.scores,
            real=real.scores if real else None,
            relative_accuracy=kept / gain.estimate + 0.0 if gain.estimate else None,
            relative_accuracy_reliable=gain.low > 0,
            brier_skill_score=skill,
            differences={metric: own.contrast() for metric, own in spreads.items()},
            real_differences={m: own.contrast() for m, own in real_spreads.items()} if real_spreads else None,
            _auc=spreads["auc"],
            _real_auc=real_spreads["auc"] if real_spreads else None,
            _input=before,
            _output=after,
        )

    def _warnings(self, tasks: list[Fit], predictions: dict[str, Predictions]) -> tuple[str, ...]:
        found = [
            *self.conditions.original.warnings,
            *self.conditions.task.warnings,
            *self.conditions.warnings,
        ]
        for release, output in zip(self.releases, self.outputs, strict=True):
            found += [*release.warnings, *self.conditions.task.release_warnings(release)]
            if (output.dataset.y_train < 0).all():
                found.append(
                    f"'{release.name}' is fully suppressed: no row is left to learn from, so every model "
                    "on it is the baseline."
                )
        for task in tasks:
            title = MODELS[task.recipe.model].title
            if task.recipe.fallback:
                found.append(
                    f"{title} ran in the reference engine, as the fast one does not cover its "
                    f"'{task.recipe.fallback}'."
                )
            if not predictions[task.key].converged:
                found.append(
                    f"{title} did not converge on {task.about}, so its scores are approximate. "
                    "Raise max_iter or lower C."
                )
        return tuple(dict.fromkeys(found))


def slow_models(config: ClassificationConfig, rows: int) -> list[str]:
    """The models that would run in plain scikit-learn on a table large enough for that to take minutes."""
    literal = [
        name
        for name in config.models
        if name != "naive_bayes"
        and (config.engine == "reference" or MODELS[name].uncovered(config._params(name)))
    ]
    return literal if rows * config.n_folds >= 30_000 else []
