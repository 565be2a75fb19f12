"""The unit of work: one model on one fold of one dataset, in either engine."""

import hashlib
import json
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from utility_core.errors import InputError
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.dataset import Dataset
from utility_core.prediction.metrics import ScoredPredictions, score_predictions
from utility_core.prediction.models import MODELS
from utility_core.prediction.models.base import Predictions
from utility_core.prediction.params import with_class_numbers
from utility_core.prediction.split import literal_rows, make_split

# Fits run in threads, where warnings cannot be caught one call at a time. Results report convergence.
warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn")
warnings.filterwarnings("ignore", r"Feature \d+ is constant|Bins whose width|Using the fractional value")


@dataclass(frozen=True)
class Recipe:
    """A model with all that decides its predictions."""

    model: str
    engine: str
    params: dict[str, Any]
    preprocessing: dict[str, Any]
    fallback: str | None = None
    """The setting that the fast engine, though asked for, does not cover."""


def make_recipe(config: ClassificationConfig, name: str, classes: tuple[str, ...]) -> Recipe:
    model = MODELS[name]
    params = with_class_numbers(model, config._params(name), classes)
    if "random_state" in model.estimator().get_params() and params.get("random_state") is None:
        params["random_state"] = config.random_state
    fallback = model.uncovered(params | config._preprocessing(name)) if config.engine == "fast" else None
    engine = "reference" if fallback else config.engine
    return Recipe(name, engine, params, config._preprocessing(name), fallback)


@dataclass(frozen=True, eq=False)
class Fit:
    dataset: Dataset
    recipe: Recipe
    about: str
    """Whose data it is, for progress and messages."""

    @cached_property
    def key(self) -> str:
        """Saved studies hold predictions under this key: changing it needs a migration."""
        recipe = self.recipe
        settings = json.dumps(
            [recipe.model, recipe.engine, recipe.params, recipe.preprocessing], sort_keys=True
        )
        return hashlib.sha256((self.dataset.digest + settings).encode()).hexdigest()

    def scored(self, fitted: Predictions) -> ScoredPredictions:
        return score_predictions(
            fitted.y_proba, self.dataset.rows, self.dataset.classes, converged=fitted.converged
        )


def fit_fold(dataset: Dataset, recipe: Recipe, fold: int) -> Predictions:
    """The probability of every class for each slot of the fold."""
    model, split = MODELS[recipe.model], make_split(dataset, fold)
    probabilities = np.zeros((len(split.test), len(dataset.classes)))
    if not split.informative or not len(split.test):
        return Predictions(probabilities + dataset.priors[fold])
    seen = np.unique(split.y_train)
    if len(seen) == 1:
        probabilities[:, seen] = 1
        return Predictions(probabilities)
    params = dict(recipe.params)
    try:
        if recipe.engine == "fast" and model.fast:
            # A fold's trees get seeds of their own; scikit-learn's differ by fold too, as its rows do.
            if "random_state" in params:
                params["random_state"] = (params["random_state"], fold)
            fitted = model.fast(split, params, recipe.preprocessing)
        else:
            if isinstance(params.get("class_weight"), dict):
                params["class_weight"] = {int(k): params["class_weight"][k] for k in seen}
            pipeline = model.pipeline(split.categorical, params, recipe.preprocessing)
            pipeline.fit(*literal_rows(dataset, split, fold))
            converged = np.max(getattr(pipeline[-1], "n_iter_", 0)) < params.get("max_iter", 1)
            fitted = Predictions(pipeline.predict_proba(split.test), bool(converged))
    except (ValueError, TypeError, OverflowError, MemoryError) as error:
        raise InputError(
            f"{model.title} cannot be fitted to this data with these settings: {error} Change the setting, "
            "or switch the model off."
        ) from error
    if not np.isfinite(fitted.y_proba).all():
        raise InputError(
            f"{model.title} gives undefined probabilities with these settings. Use some smoothing (alpha "
            "above 0) or a stronger penalty."
        )
    probabilities[:, seen] = fitted.y_proba
    return Predictions(probabilities, fitted.converged)
