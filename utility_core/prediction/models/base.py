"""What describes a model, once, for the configuration, the sidebar and both engines."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline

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


@dataclass(frozen=True, eq=False)
class Predictions:
    y_proba: np.ndarray
    """For each test pattern and each class that training saw."""
    converged: bool = True


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    about: str
    estimator: type
    settings: tuple[Setting, ...]
    encoders: Callable[[Params], tuple[Any, Any]] | None = None
    """From the preprocessing settings: the transformers of numeric and of categorical columns."""
    fast: Callable[[Split, Params, Params], Predictions] | None = None
    uncovered: Callable[[Params], str | None] = lambda params: None
    """The setting, if any, for which the fast engine must fall back to the reference."""
    trial: Params = field(default_factory=dict)
    """Settings that make a trial fit quick."""

    @property
    def in_sentence(self) -> str:
        return self.title[0].lower() + self.title[1:]

    def defaults(self, section: str = "params") -> dict[str, Any]:
        return {setting.name: setting.default for setting in self.settings if setting.section == section}

    def pipeline(self, categorical: np.ndarray, params: Params, preprocessing: Params) -> Pipeline:
        """The protocol in literal scikit-learn."""
        assert self.encoders is not None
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
        return make_pipeline(columns, self.estimator(**params))


def first_changed(params: Params, usual: Params) -> str | None:
    return next((name for name, value in usual.items() if params.get(name, value) != value), None)
