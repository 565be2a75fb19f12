"""The unit of work: one model on one fold of one dataset, in either engine."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from utility_core.errors import InputError
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.dataset import Dataset
from utility_core.prediction.metrics import score_predictions
from utility_core.prediction.models import MODELS
from utility_core.prediction.models.base import Model, Predictions
from utility_core.prediction.models.custom import CustomModel
from utility_core.prediction.params import check_for_task, params_for, with_class_numbers
from utility_core.prediction.scores import ScoredPredictions
from utility_core.prediction.scoring import scoring_of
from utility_core.prediction.split import Split, StopFlag, literal_rows, make_split

COMPILING: set[str] = set()
"""The models whose kernels a server is still getting ready. Fitting one now would compile it twice."""


@dataclass(frozen=True)
class Learner:
    """A model with all that decides its predictions."""

    definition: Model = field(repr=False)
    """It travels with the learner, as another process may not have it in its registry."""
    engine: str
    params: dict[str, Any]
    preprocessing: dict[str, Any]
    fallback: str | None = None
    """The setting that the fast engine, though asked for, does not cover."""

    @property
    def model(self) -> str:
        return self.definition.name


def make_learner(config: ClassificationConfig, name: str, classes: tuple[str, ...]) -> Learner:
    """`classes` is empty for a regression."""
    model, task = MODELS[name], scoring_of(classes).task
    params = params_for(model, config.params_of(name), task)
    if model.estimator and model.regressor and config.given_for(name).params:
        check_for_task(model, params, task)  # the configuration knows only that they suit one of the two
    params = with_class_numbers(model, params, classes)
    if model.takes(task, "random_state") and params.get("random_state") is None:
        params["random_state"] = config.random_state
    fast = config.engine == "fast" and model.fast is not None
    fallback = model.uncovered(params | config.preprocessing_of(name)) if fast else None
    engine = "fast" if fast and not fallback else "reference"
    return Learner(model, engine, params, config.preprocessing_of(name), fallback)


def custom_learner(config: ClassificationConfig, model: CustomModel) -> Learner:
    return Learner(model, "custom", {"random_state": config.random_state, "token": model.token}, {})


@dataclass(frozen=True, eq=False)
class Fit:
    dataset: Dataset
    learner: Learner
    about: str
    """Whose data it is, for progress and messages."""

    @cached_property
    def key(self) -> str:
        """Equal for two fits that give the same predictions."""
        learner = self.learner
        settings = json.dumps(
            [learner.model, learner.engine, learner.params, learner.preprocessing], sort_keys=True
        )
        return hashlib.sha256((self.dataset.digest + settings).encode()).hexdigest()

    def scored(self, fitted: Predictions) -> ScoredPredictions:
        return score_predictions(
            fitted.values, self.dataset.rows, self.dataset.classes, converged=fitted.converged
        )


def fit_fold(dataset: Dataset, learner: Learner, fold: int, stop: StopFlag | None = None) -> Predictions:
    """The predictions for the slots of the fold."""
    model, split = learner.definition, make_split(dataset, fold, stop)
    values = np.zeros((len(split.test), dataset.priors.shape[1]))
    if not split.informative or not len(split.test):
        return Predictions(values + dataset.priors[fold])
    seen = np.unique(split.y_train)
    columns = seen if dataset.classes else [0]
    if len(seen) == 1:
        values[:, columns] = 1 if dataset.classes else seen
        return Predictions(values)
    if isinstance(model, CustomModel):
        values[:, columns] = model.predict_fold(dataset, split, fold, learner.params["random_state"]).values
        return Predictions(values)
    try:
        with np.errstate(all="ignore"):
            fitted = (
                _fast(split, learner, fold)
                if learner.engine == "fast"
                else _reference(dataset, split, learner, fold)
            )
    except (ValueError, TypeError, OverflowError, MemoryError) as error:
        raise InputError(
            f"{model.title} cannot be fitted to this data with these settings: {error} Change the setting, "
            "or switch the model off."
        ) from error
    if not np.isfinite(fitted.values).all():
        raise InputError(
            f"{model.title} gives undefined predictions with these settings. Use some smoothing (alpha "
            "above 0) or a stronger penalty."
        )
    values[:, columns] = fitted.values
    return Predictions(values, bool(fitted.converged))


def _fast(split: Split, learner: Learner, fold: int) -> Predictions:
    assert learner.definition.fast is not None
    params = dict(learner.params)
    # A fold's trees get seeds of their own; scikit-learn's differ by fold too, as its rows do.
    if "random_state" in params:
        params["random_state"] = (params["random_state"], fold)
    return learner.definition.fast(split, params, learner.preprocessing)


def _reference(dataset: Dataset, split: Split, learner: Learner, fold: int) -> Predictions:
    model, params = learner.definition, dict(learner.params)
    if isinstance(params.get("class_weight"), dict):
        params["class_weight"] = {int(k): params["class_weight"][k] for k in np.unique(split.y_train)}
    task = scoring_of(dataset.classes).task
    pipeline = model.pipeline(task, split.categorical, params, learner.preprocessing)
    train, y_train, weight = literal_rows(dataset, split, fold)
    pipeline.fit(train, y_train, **({} if weight is None else {"model__sample_weight": weight}))
    values = pipeline.predict_proba(split.test) if dataset.classes else pipeline.predict(split.test)[:, None]
    return Predictions(values, model.converged(pipeline[-1]))
