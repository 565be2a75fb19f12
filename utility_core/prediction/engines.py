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
from utility_core.prediction.params import check_for_task, params_for, with_class_numbers
from utility_core.prediction.scores import ScoredPredictions
from utility_core.prediction.scoring import scoring_of
from utility_core.prediction.split import Split, StopFlag, literal_rows, make_split


@dataclass(frozen=True)
class Recipe:
    """A model with all that decides its predictions."""

    definition: Model = field(repr=False)
    """It travels with the recipe, as another process may not have it in its registry."""
    engine: str
    params: dict[str, Any]
    preprocessing: dict[str, Any]
    fallback: str | None = None
    """The setting that the fast engine, though asked for, does not cover."""

    @property
    def model(self) -> str:
        return self.definition.name


def make_recipe(config: ClassificationConfig, name: str, classes: tuple[str, ...]) -> Recipe:
    """`classes` is empty for a regression."""
    model, task = MODELS[name], scoring_of(classes).task
    params = params_for(model, config._params(name), task)
    if model.estimator and model.regressor and config._given(name).params:
        check_for_task(model, params, task)  # the configuration knows only that they suit one of the two
    params = with_class_numbers(model, params, classes)
    if model.takes(task, "random_state") and params.get("random_state") is None:
        params["random_state"] = config.random_state
    fast = config.engine == "fast" and model.fast is not None
    fallback = model.uncovered(params | config._preprocessing(name)) if fast else None
    engine = "fast" if fast and not fallback else "reference"
    return Recipe(model, engine, params, config._preprocessing(name), fallback)


@dataclass(frozen=True, eq=False)
class Fit:
    dataset: Dataset
    recipe: Recipe
    about: str
    """Whose data it is, for progress and messages."""

    @cached_property
    def key(self) -> str:
        """Studies of format 1 hold predictions under this key, so it must not change for their tasks."""
        recipe = self.recipe
        settings = json.dumps(
            [recipe.model, recipe.engine, recipe.params, recipe.preprocessing], sort_keys=True
        )
        return hashlib.sha256((self.dataset.digest + settings).encode()).hexdigest()

    def scored(self, fitted: Predictions) -> ScoredPredictions:
        return score_predictions(
            fitted.values, self.dataset.rows, self.dataset.classes, converged=fitted.converged
        )


def fit_fold(dataset: Dataset, recipe: Recipe, fold: int, stop: StopFlag | None = None) -> Predictions:
    """The predictions for the slots of the fold."""
    model, split = recipe.definition, make_split(dataset, fold, stop)
    values = np.zeros((len(split.test), dataset.priors.shape[1]))
    if not split.informative or not len(split.test):
        return Predictions(values + dataset.priors[fold])
    seen = np.unique(split.y_train)
    columns = seen if dataset.classes else [0]
    if len(seen) == 1:
        values[:, columns] = 1 if dataset.classes else seen
        return Predictions(values)
    try:
        with np.errstate(all="ignore"):
            fitted = (
                _fast(split, recipe, fold)
                if recipe.engine == "fast"
                else _reference(dataset, split, recipe, fold)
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


def _fast(split: Split, recipe: Recipe, fold: int) -> Predictions:
    assert recipe.definition.fast is not None
    params = dict(recipe.params)
    # A fold's trees get seeds of their own; scikit-learn's differ by fold too, as its rows do.
    if "random_state" in params:
        params["random_state"] = (params["random_state"], fold)
    return recipe.definition.fast(split, params, recipe.preprocessing)


def _reference(dataset: Dataset, split: Split, recipe: Recipe, fold: int) -> Predictions:
    model, params = recipe.definition, dict(recipe.params)
    if isinstance(params.get("class_weight"), dict):
        params["class_weight"] = {int(k): params["class_weight"][k] for k in np.unique(split.y_train)}
    task = scoring_of(dataset.classes).task
    pipeline = model.pipeline(task, split.categorical, params, recipe.preprocessing)
    train, y_train, weight = literal_rows(dataset, split, fold)
    pipeline.fit(train, y_train, **({} if weight is None else {"model__sample_weight": weight}))
    values = pipeline.predict_proba(split.test) if dataset.classes else pipeline.predict(split.test)[:, None]
    return Predictions(values, model.converged(pipeline[-1]))
