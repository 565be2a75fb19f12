"""What describes a model, once, for the configuration, the sidebar and both engines.

scikit-learn takes longer to import than most fits take, so it is imported only where it is about to be used.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pkgutil import resolve_name
from typing import Any, Literal

import numpy as np

from utility_core.prediction.split import Split

Params = Mapping[str, Any]


@dataclass(frozen=True)
class Setting:
    """A hyperparameter that has a control of its own."""

    name: str
    default: Any
    help: str
    choices: tuple[Any, ...] = ()
    section: Literal["params", "preprocessing"] = "params"
    mixed: bool = False
    """Whether it takes values of several types, such as 5, 0.01 or None."""
    steps: tuple[Any, ...] = ()
    """The values that its slider stops at. Any other valid value can still be set."""


@dataclass(frozen=True, eq=False)
class Predictions:
    values: np.ndarray
    """Shape (n_test, n_outputs). Each class's probability, or for a regression the one number."""
    converged: bool = True

    def check(self, shape: tuple[int, int], *, probabilities: bool) -> "Predictions":
        """Raises ValueError unless a model could have given these."""
        values = self.values
        if not isinstance(values, np.ndarray) or values.dtype.kind != "f" or values.shape != shape:
            raise ValueError("The predictions do not fit the rows.")
        if not np.isfinite(values).all() or not isinstance(self.converged, bool):
            raise ValueError("The predictions are not numbers.")
        if probabilities and ((values < -1e-9).any() or not np.allclose(values.sum(axis=1), 1, atol=1e-4)):
            raise ValueError("The predictions are not probabilities.")
        return self


def linear_encoders(preprocessing: Params) -> tuple[Any, Any]:
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    return StandardScaler(), OneHotEncoder(handle_unknown="ignore")


def tree_encoders(preprocessing: Params) -> tuple[Any, Any]:
    from sklearn.preprocessing import OrdinalEncoder

    return "passthrough", OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    about: str = ""
    estimator: type | str | None = None
    """The scikit-learn classifier, or its name as "module:Class". A named one takes every setting."""
    settings: tuple[Setting, ...] = ()
    _: KW_ONLY
    regressor: type | str | None = None
    seeded: bool | None = None
    """Whether its estimators take a `random_state`. With None, they are imported and asked."""
    encoders: Callable[[Params], tuple[Any, Any]] = tree_encoders
    """From the preprocessing settings to the transformers of numeric and of categorical columns."""
    fast: Callable[[Split, Params, Params], Predictions] | None = None
    """The fast engine. It gives a column for each class that training saw."""
    uncovered: Callable[[Params], str | None] = lambda params: None
    """The setting, if any, for which the fast engine must fall back to the reference."""
    resolve: Callable[[dict[str, Any], Params], dict[str, Any]] = lambda params, given: params
    """From all parameters, and those of them that the user gave, to scikit-learn's spelling."""
    for_classes_only: Callable[[str, Any], bool] = lambda name, value: False
    """Whether a regression leaves out this parameter, though its estimator has one of that name."""
    converged: Callable[[Any], bool] = lambda estimator: True
    trial: Params = field(default_factory=dict)
    """Settings that make a trial fit quick."""
    first_trees: int = 0
    """For an average of `n_estimators` trees, how many give a provisional picture of it."""
    baseline: bool = False
    enabled: bool = True
    """Whether it runs unless the configuration says otherwise."""
    cost: int = 1
    """Models are fitted in this order, the quickest first."""
    weight_for_each_label: bool = False
    """Whether its work grows steeply with the number of categories times the number of classes."""

    @property
    def in_sentence(self) -> str:
        return self.title[0].lower() + self.title[1:]

    def _kind(self, task: str) -> type | str | None:
        return self.regressor if task == "regression" else self.estimator

    def serves(self, task: str) -> bool:
        return self._kind(task) is not None

    def build(self, task: str, params: Params) -> Any:
        kind = self._kind(task)
        assert kind is not None
        return (resolve_name(kind) if isinstance(kind, str) else kind)(**params)

    def takes(self, task: str, name: str) -> bool:
        """Whether its estimator for this task has that parameter."""
        if name == "random_state" and self.seeded is not None:
            return self.seeded
        if name in self.defaults() and isinstance(self._kind(task), str):
            return True
        return name in self.build(task, {}).get_params()

    def defaults(self, section: str = "params") -> dict[str, Any]:
        return {setting.name: setting.default for setting in self.settings if setting.section == section}

    def pipeline(self, task: str, categorical: np.ndarray, params: Params, preprocessing: Params) -> Any:
        """The protocol in literal scikit-learn. The last step is called `model`."""
        from sklearn.compose import ColumnTransformer
        from sklearn.impute import SimpleImputer
        from sklearn.pipeline import Pipeline, make_pipeline

        numbers, categories = self.encoders(preprocessing)
        columns = ColumnTransformer(
            [
                ("numeric", make_pipeline(SimpleImputer(strategy="mean"), numbers), ~categorical),
                (
                    "categorical",
                    make_pipeline(SimpleImputer(strategy="most_frequent"), categories),
                    categorical,
                ),
            ]
        )
        return Pipeline([("columns", columns), ("model", self.build(task, params))])
