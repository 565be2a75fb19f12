"""A user's own scikit-learn estimator or pipeline, as a model that is in no registry."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from utility_core.errors import InputError
from utility_core.prediction.dataset import Dataset
from utility_core.prediction.models import MODELS, model_in_sentence
from utility_core.prediction.models.base import Model, Predictions
from utility_core.prediction.split import Split, training_rows
from utility_core.prediction.task import PredictionTask


@dataclass(frozen=True, kw_only=True)
class CustomModel(Model):
    prototype: Any
    """Unfitted. Each fold has a clone of it."""
    standardise: bool
    """Whether its encoding scales numbers. It must not where the original, having no text, needs none."""
    warnings: tuple[str, ...]
    token: str = field(default_factory=secrets.token_hex)
    """Keeps its predictions apart in a cache: nothing can tell whether two estimators are the same."""

    @property
    def in_sentence(self) -> str:
        return model_in_sentence(self.name)

    def predict_fold(self, dataset: Dataset, split: Split, fold: int, seed: int) -> Predictions:
        """A column for each class that training saw. Raises InputError for whatever the estimator raises."""
        rows, labels = training_rows(dataset, fold), _targets(dataset.classes)
        y = labels[dataset.y_train[rows]] if dataset.classes else dataset.y_train[rows]
        weight = None if dataset.train_weight is None else dataset.train_weight[rows]
        train = dataset.frame(dataset.slot_pattern[dataset.rows.slot[rows]])
        test = dataset.frame(dataset.slot_pattern[dataset.slot_fold == fold])
        seen = labels[np.unique(split.y_train)] if dataset.classes else None
        failures: list[str] = []
        for encoded, imputed in self._forms(train, test):
            x_train, x_test = _imputed(train, test) if imputed else (train, test)
            if encoded:
                encoder = _encoder(train, self.standardise)
                x_train, x_test = encoder.fit_transform(x_train), encoder.transform(x_test)
            try:
                values = _predict(self._fitted(x_train, y, weight, seed), x_test, seen)
                shape = len(test), 1 if seen is None else len(seen)
                return Predictions(values).check(shape, probabilities=seen is not None)
            except Exception as error:
                cause = error
                failures.append(f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}")
        said = " Then, with the cells filled in or encoded: ".join(dict.fromkeys([failures[0], failures[-1]]))
        raise InputError(
            f"The model '{self.name}' failed on a data frame of {list(train.columns)}. {said.rstrip('.')}. A "
            "release may hold labels that training never saw, or text in a column of numbers.",
            "models",
        ) from cause

    def _forms(self, train: pd.DataFrame, test: pd.DataFrame) -> list[tuple[bool, bool]]:
        """Whether to encode, and whether to impute: each way to try, from the frame as it is."""
        forms = [(False, False)] + [(False, True)] * any(x.isna().any(axis=None) for x in (train, test))
        if _reads_columns(self.prototype) or (train.dtypes == np.float64).all():
            return forms
        # scikit-learn's own would not refuse codes such as "7", but take them for quantities.
        parts = (part for part in (self.prototype, *_params(self.prototype).values()) if hasattr(part, "fit"))
        return forms * any(not type(part).__module__.startswith("sklearn.") for part in parts) + [
            (True, True)
        ]

    def _fitted(self, x: Any, y: np.ndarray, weight: np.ndarray | None, seed: int) -> Any:
        from sklearn.base import clone

        estimator = clone(self.prototype, safe=False)
        unseeded = [k for k, v in _params(estimator).items() if k.endswith("random_state") and v is None]
        if unseeded:
            estimator.set_params(**dict.fromkeys(unseeded, seed))
        keyword = None if weight is None else _weight_keyword(estimator)
        estimator.fit(x.copy(), y, **({keyword: weight} if keyword else {}))
        return estimator


def custom_models(estimators: Mapping[str, Any] | None, task: PredictionTask) -> list[CustomModel]:
    """Raises InputError for one that cannot serve the task."""
    if not isinstance(estimators, Mapping | None):
        raise InputError('Give each model a name, as in {"mine": pipeline}.', "models")
    return [_checked(name, estimator, task) for name, estimator in (estimators or {}).items()]


def _checked(name: str, estimator: Any, task: PredictionTask) -> CustomModel:
    from sklearn.base import clone
    from sklearn.utils import get_tags

    def refuse(why: str) -> InputError:
        return InputError(f"The model '{name}' {why}.", "models")

    if not isinstance(name, str) or not name.strip() or name in MODELS:
        raise refuse("needs another name: some text that no built-in model has")
    if isinstance(estimator, type) or not hasattr(estimator, "fit"):
        raise refuse("is no estimator. Give an object with a fit method, such as LogisticRegression()")
    kind = get_tags(estimator).estimator_type if hasattr(estimator, "__sklearn_tags__") else None
    wanted = "classifier" if task.classes else "regressor"
    if kind not in (wanted, None):
        raise refuse(f"is a {kind}, but '{task.target}' makes a {task.scoring.task}. Give a {wanted}")
    methods = ("predict_proba", "decision_function") if task.classes else ("predict",)
    if not any(hasattr(estimator, method) for method in methods):
        raise refuse(f"has no {' or '.join(methods)}, so it cannot be scored. Give a {wanted} that has")
    try:
        prototype = clone(estimator, safe=False)
    except (TypeError, RuntimeError, AttributeError) as error:
        raise refuse(f"cannot be cloned for each fold: {str(error).rstrip('.')}") from error
    warnings = []
    if not hasattr(estimator, methods[0]):
        warnings.append(
            f"'{name}' gives no probabilities, so its decision function stands in for them, and its Brier "
            "score and calibration say little. For true ones, wrap it in CalibratedClassifierCV."
        )
    if task.weight_column and not _weight_keyword(estimator):
        warnings.append(
            f"'{name}' takes no sample_weight, so it is trained unweighted. Its scores are weighted."
        )
    text = not all(task.original.column(column).ordered for column in task.predictors)
    return CustomModel(name, name, prototype=prototype, standardise=text, warnings=tuple(warnings))


def _targets(classes: tuple[str, ...]) -> np.ndarray:
    """The classes as pandas would read them, so that a `class_weight` can name them."""
    whole = all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in classes)
    return np.array([int(name) for name in classes]) if whole else np.array(classes, object)


def _params(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def _weight_keyword(estimator: Any) -> str | None:
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        return (keyword := _weight_keyword(last)) and f"{step}__{keyword}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def _reads_columns(estimator: Any) -> bool:
    """Whether it picks or encodes columns itself. Encoded ones would then be misread, and not refused."""
    from sklearn.compose import ColumnTransformer
    from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder

    kinds = ColumnTransformer, FunctionTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder
    return any(
        isinstance(part, kinds) or (name.endswith("categorical_features") and np.ndim(part) > 0)
        for name, part in _params(estimator).items()
    )


def _imputed(train: pd.DataFrame, test: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """With the training rows' mean or mode. A column that training lacks becomes a constant."""
    fill = {
        name: np.nan_to_num(cells.mean()) if cells.dtype == float else next(iter(cells.mode()), "*")
        for name, cells in train.items()
    }
    return train.fillna(fill), test.fillna(fill)


def _encoder(train: pd.DataFrame, standardise: bool) -> Any:
    from sklearn.compose import make_column_transformer
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    numeric = (train.dtypes == np.float64).to_numpy()
    return make_column_transformer(
        (StandardScaler() if standardise else "passthrough", numeric),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ~numeric),
    )


def _predict(estimator: Any, x: Any, seen: np.ndarray | None) -> np.ndarray:
    """Shape (n_rows, n_seen), or (n_rows, 1) for a regression."""
    if seen is None:
        return np.asarray(estimator.predict(x), np.float64).reshape(len(x), -1)
    if hasattr(estimator, "predict_proba"):
        values = np.asarray(estimator.predict_proba(x), np.float64)
    else:
        scores = np.asarray(estimator.decision_function(x), np.float64)
        values = expit(np.c_[-scores, scores]) if scores.ndim == 1 else softmax(scores, axis=1)
    classes = list(getattr(estimator, "classes_", np.sort(seen)))
    return values[:, [classes.index(label) for label in seen]]
