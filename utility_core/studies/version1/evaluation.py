"""Format 1's evaluation, from its stored predictions and the frozen protocol."""

import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from utility_core.evaluation.export import describe_release
from utility_core.evaluation.results import Evaluation
from utility_core.evaluation.storage import restore_evaluation
from utility_core.prediction.conditions import Conditions as TodaysConditions
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.engines import make_learner
from utility_core.prediction.models import MODELS
from utility_core.prediction.task import PredictionTask
from utility_core.serialise import plain
from utility_core.studies.version1.frozen.datasets import Conditions, Dataset, Output, Rows
from utility_core.studies.version1.old import OldStudy
from utility_core.tables.receipt import original_receipt
from utility_core.workspace.request import Context

_MODELS = ("logistic_regression", "naive_bayes", "random_forest")
_ENGINES = ("fast", "reference")


def read_evaluation(old: OldStudy, archive: zipfile.ZipFile, context: Context) -> Evaluation:
    """Every score is the study's own. Risk, changes and receipts, which it did not hold, are today's."""
    saved = old.manifest["evaluation"]
    settings, config = saved["config"], ClassificationConfig(**saved["config"])
    pairs = [old.paired(context.inputs, table) for table in context.inputs.releases]
    conditions = Conditions(pairs[0][0].original, settings)
    outputs = [conditions.output(*pair) for pair in pairs]
    arrays: list[np.ndarray] = []

    def place(array: np.ndarray | None) -> int | None:
        if array is None:
            return None
        arrays.append(array)
        return len(arrays) - 1

    def entry(values: np.ndarray, rows: Rows, y_pred: np.ndarray | None, converged: bool = True) -> Any:
        parts = {"values": values, "y_pred": y_pred, "weight": None, "person": None, **rows._asdict()}
        return {name: place(array) for name, array in parts.items()} | {"converged": converged}

    @cache
    def predicted(model: str, engine: str, dataset: Dataset, real: bool = False) -> Any:
        key, rows = conditions.key(dataset, model, engine), dataset.real_rows if real else dataset.rows
        values = np.load(io.BytesIO(archive.read(f"predictions/{key}.npy")), allow_pickle=False)
        if len(values) != dataset.slots:
            raise ValueError("The predictions do not fit the rows.")
        return rows and entry(values, rows, None, saved["converged"][key])

    # A model ran in the reference engine wherever the fast one did not cover its settings.
    engines = {
        model: {conditions.key(conditions.input, model, e) in saved["converged"]: e for e in _ENGINES}[True]
        for model in _MODELS
        if settings["classifiers"][model]["enabled"]
    }
    releases = [
        {
            "name": release.name,
            "description": describe_release(release),
            "suppressed": place(output.suppressed),
            "real_basis": None
            if output.real_reason
            else ("original" if release.pairing.paired else "optimistic"),
            "real_reason": output.real_reason,
            "risk": None,
            "changes": None,
            "models": [
                {
                    "name": model,
                    "engine": engine,
                    "input": predicted(model, engine, conditions.input),
                    "output": predicted(model, engine, output.dataset),
                    "real": predicted(model, engine, output.dataset, True),
                    "holdout_input": None,
                }
                for model, engine in engines.items()
            ],
        }
        for release, output in zip(context.releases, outputs, strict=True)
    ]
    warnings = [*_data_warnings(context, config, outputs), *_model_warnings(releases, config, conditions)]
    stored = {
        "target": conditions.original.target,
        "quasi_identifiers": conditions.original.quasi_identifiers,
        "predictors": conditions.original.quasi_identifiers,
        "classes": conditions.classes,
        "folds": conditions.count,
        "kept": place(conditions.kept),
        "baseline": entry(*conditions.baseline()),
        "missing_models": [],
        "config": settings,
        "receipt": plain(original_receipt(context.original)),
        "warnings": warnings,
        "releases": releases,
        "arrays": arrays,
    }
    return restore_evaluation(stored, context.original, context.releases, config)


def _data_warnings(
    context: Context, config: ClassificationConfig, outputs: Sequence[Output]
) -> Iterator[tuple[str | None, str]]:
    task = PredictionTask(context.original)
    for text in (*context.original.warnings, *task.warnings, *TodaysConditions(task, config).warnings):
        yield None, text
    for release, output in zip(context.releases, outputs, strict=True):
        for text in (*release.warnings, *task.release_warnings(release)):
            yield release.name, text
        if output.suppressed.all():
            text = "no row is left to learn from, so every model on it is the baseline."
            yield release.name, f"'{release.name}' is fully suppressed: {text}"


def _model_warnings(
    releases: Sequence[Mapping[str, Any]], config: ClassificationConfig, conditions: Conditions
) -> Iterator[tuple[str | None, str]]:
    for place, first in enumerate(releases[0]["models"]):
        title, learner = MODELS[first["name"]].title, make_learner(config, first["name"], conditions.classes)
        if learner.fallback and first["engine"] == "reference":
            text = f"ran in the reference engine, as the fast one does not cover its '{learner.fallback}'."
            yield None, f"{title} {text}"
        fits = [
            (None, first["input"]),
            *((held["name"], held["models"][place]["output"]) for held in releases),
        ]
        for name, fit in fits:
            if not fit["converged"]:
                text = f"{title} did not converge on {name or 'the original'}, so its scores are approximate."
                yield name, text + " Raise max_iter or lower C." * ("C" in learner.params)
