"""An evaluation as a study holds it: its predictions and test rows, from which every score follows."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, get_args

import numpy as np

from utility_core.assessment import Assessment
from utility_core.disclosure.result import Risk
from utility_core.evaluation.comparison import EvaluationSetup, ModelResult, ReleaseResult
from utility_core.evaluation.results import Evaluation
from utility_core.fidelity.changes import Changes
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.dataset import Rows
from utility_core.prediction.metrics import score_predictions
from utility_core.prediction.models import MODELS
from utility_core.prediction.models.base import Predictions
from utility_core.prediction.scores import ScoredPredictions
from utility_core.prediction.verdict import RealBasis
from utility_core.serialise import plain, restore
from utility_core.tables.original import Original
from utility_core.tables.release import Release

_CONDITIONS = ("input", "output", "real", "holdout_input")


def store_evaluation(evaluation: Evaluation) -> dict[str, Any]:
    """JSON's types and arrays. Results share many arrays, so each stands once and is named by its place."""
    arrays: list[np.ndarray] = []
    places: dict[int, int] = {}

    def place(array: np.ndarray | None) -> int | None:
        if array is not None and id(array) not in places:
            places[id(array)] = len(arrays)
            arrays.append(array)
        return places.get(id(array))

    def predictions(scored: ScoredPredictions | None, *, guessed: bool = False) -> dict[str, Any] | None:
        if scored is None:
            return None
        vectors = vars(scored.rows) | {"values": scored.values, "y_pred": scored.y_pred if guessed else None}
        return {name: place(array) for name, array in vectors.items()} | {
            "converged": scored.scores.converged
        }

    protocol = evaluation.setup
    return {
        "target": protocol.target,
        "quasi_identifiers": list(evaluation.quasi_identifiers),
        "predictors": list(protocol.predictors),
        "classes": list(protocol.classes),
        "folds": protocol.folds,
        "kept": place(protocol.kept),
        "baseline": predictions(protocol.baseline, guessed=bool(protocol.classes)),
        "missing_models": list(protocol.missing_models),
        "config": plain(evaluation.config.written_out()),
        "receipt": evaluation.receipt(),
        "warnings": evaluation.all_warnings,
        "releases": [
            {
                "name": release.name,
                "description": plain(release.description()),
                "suppressed": place(release.suppressed),
                "real_basis": release.real_basis,
                "real_reason": release.real_reason,
                "lucky_models": list(release.lucky_models),
                "risk": release.risk,
                "changes": plain(release.assessment.changes()),
                "models": [
                    {"name": name, "engine": compared.engine}
                    | {
                        condition: predictions(getattr(compared, f"scored_{condition}"))
                        for condition in _CONDITIONS
                    }
                    for name, compared in release.classifiers.items()
                ],
            }
            for release in evaluation.releases
        ],
        "arrays": arrays,
    }


def restore_evaluation(
    stored: Mapping[str, Any], original: Original, releases: Sequence[Release], config: ClassificationConfig
) -> Evaluation:
    """The inverse of `store_evaluation`, at `config`'s tolerance. Impossible content is a ValueError."""
    try:
        evaluation = _restore(
            stored, original, {result.name: result for result in releases}, config.tolerance
        )
        evaluation.to_dict()
    except (LookupError, TypeError, AttributeError, AssertionError) as error:
        raise ValueError("The stored evaluation is incomplete.") from error
    return evaluation


def _restore(
    stored: Mapping[str, Any], original: Original, releases: Mapping[str, Release], tolerance: float
) -> Evaluation:
    arrays, classes = stored["arrays"], tuple(map(str, stored["classes"]))
    config = ClassificationConfig(**{**stored["config"], "tolerance": tolerance})
    scored: dict[str, ScoredPredictions] = {}

    def predictions(entry: Mapping[str, Any] | None) -> Any:
        if entry is not None and repr(entry) not in scored:
            scored[repr(entry)] = _scored(entry, arrays, classes)
        return scored.get(repr(entry))

    protocol = EvaluationSetup(
        target=stored["target"],
        predictors=tuple(stored["predictors"]),
        classes=classes,
        folds=stored["folds"],
        kept=_indices(arrays[stored["kept"]], original.table.rows),
        baseline=predictions(stored["baseline"]),
        missing_models=tuple(stored["missing_models"]),
    )
    y_true = protocol.baseline.rows.y_true
    _require(protocol.folds in range(2, config.n_folds + 1) and len(y_true) == len(protocol.kept))
    _require(len(set(classes)) == len(classes) and len(stored["releases"]) > 0)
    _require(
        {protocol.target, *protocol.predictors, *stored["quasi_identifiers"]} <= {*original.table.columns}
    )
    results = []
    for saved in stored["releases"]:
        pairing, suppressed = saved["description"]["pairing"], arrays[saved["suppressed"]]
        models = {
            model["name"]: ModelResult(
                MODELS[model["name"]],
                str(model["engine"]),
                protocol,
                pairing["paired"],
                *(predictions(model[c]) for c in _CONDITIONS),
            )
            for model in saved["models"]
        }
        _require({*models, *protocol.missing_models} == {*config.models_for(protocol.scoring.task)})
        _require(saved["real_basis"] in (None, *get_args(RealBasis)) and suppressed.dtype == bool)
        for model in models.values():
            _require(np.array_equal(model.scored_input.rows.y_true, y_true))
            _require(suppressed.shape == model.scored_output.rows.y_true.shape)
            _require(not pairing["paired"] or np.array_equal(model.scored_output.rows.y_true, y_true))
        results.append(
            ReleaseResult(
                name=saved["name"],
                paired=pairing["paired"],
                pairing_method=pairing["method"],
                classifiers=models,
                real_basis=saved["real_basis"],
                real_reason=saved["real_reason"] and restore(str, saved["real_reason"]),
                assessment=Assessment(
                    releases[saved["name"]],
                    stored={
                        "risk": saved["risk"] and restore(Risk, saved["risk"]),
                        "changes": saved["changes"] and restore(Changes, saved["changes"]),
                    },
                ),
                suppressed=suppressed,
                description=partial(dict, saved["description"]),
                setup=protocol,
                tolerance=tolerance,
                lucky_models=restore(tuple[str, ...], saved.get("lucky_models", [])),
            )
        )
    return Evaluation(
        quasi_identifiers=tuple(stored["quasi_identifiers"]),
        releases=tuple(results),
        config=config,
        setup=protocol,
        all_warnings=tuple((about, restore(str, text)) for about, text in stored["warnings"]),
        receipt=partial(dict, stored["receipt"]),
        original=original,
    )


def _scored(
    entry: Mapping[str, Any], arrays: Sequence[np.ndarray], classes: tuple[str, ...]
) -> ScoredPredictions:
    vectors: dict[str, Any] = {
        k: None if v is None else arrays[v] for k, v in entry.items() if k != "converged"
    }
    values, y_pred = vectors.pop("values"), vectors.pop("y_pred")
    shape = len(values), max(len(classes), 1)
    fitted = Predictions(values, entry["converged"]).check(shape, probabilities=bool(classes))
    rows = Rows(**vectors)
    _require(all(array is None or array.shape == rows.slot.shape for array in vectors.values()))
    _indices(rows.slot, len(values))
    if classes:
        _indices(rows.y_true, len(classes))
    else:
        _require(rows.y_true.dtype.kind == "f" and np.isfinite(rows.y_true).all())
    if rows.weight is not None:
        _require(np.isfinite(rows.weight).all() and (rows.weight >= 0).all() and rows.weight.any())
    if rows.person is not None:
        _indices(rows.person, len(rows.slot))
    if y_pred is not None:
        _require(len(_indices(y_pred, len(classes))) == len(values))
    return score_predictions(fitted.values, rows, classes, converged=fitted.converged, predicted=y_pred)


def _indices(array: np.ndarray, bound: int) -> np.ndarray:
    _require(
        array.ndim == 1 and array.dtype.kind == "i" and len(array) and 0 <= array.min() <= array.max() < bound
    )
    return array


def _require(possible: object) -> None:
    if not possible:
        raise ValueError("The stored evaluation contradicts itself.")
