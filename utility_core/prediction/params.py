"""From the parameters that a user gave to those that scikit-learn gets, checked by scikit-learn itself."""

import math
import warnings
from typing import Any

import numpy as np

from utility_core.errors import InputError, suggest
from utility_core.prediction.models.base import Model, Params

_PENALTIES = {"l1": 1.0, "l2": 0.0, "elasticnet": None, "none": None}
# They change no prediction, and would fight our own use of the cores and of standard output.
_IGNORED = ("n_jobs", "verbose")
_DEPEND_ON_DATA = ("class_prior", "monotonic_cst", "constant")


def resolve_params(model: Model, given: Params) -> dict[str, Any]:
    """The protocol's defaults with `given` over them, in current scikit-learn's spelling."""
    params = model.defaults() | {name: value for name, value in given.items() if name not in _IGNORED}
    if isinstance(params.get("C"), str) and params["C"].casefold() in ("inf", "infinity"):
        params["C"] = math.inf
    if "penalty" in params:
        penalty = params.pop("penalty")
        penalty = "none" if penalty is None else str(penalty)
        if penalty not in _PENALTIES:
            raise InputError(f"{model.name}: '{penalty}' is no penalty. {suggest(penalty, _PENALTIES)}")
        if penalty == "none":
            params |= {"C": math.inf, "l1_ratio": 0.0}
        elif penalty != "elasticnet":
            params["l1_ratio"] = _PENALTIES[penalty]
    elif "l1_ratio" not in given and params.get("solver", "saga") != "saga":
        params["l1_ratio"] = 0.0  # the protocol's mix is one that only saga takes
    if params.get("l1_ratio", 0) is None:
        params["l1_ratio"] = 0.0
    if params.get("bootstrap") is False and repr(params["max_samples"]) == "1.0":
        params["max_samples"] = None  # the protocol's value, which scikit-learn refuses without a bootstrap
    return params


def check_params(model: Model, given: Params, preprocessing: Params) -> None:
    known = model.estimator().get_params()
    for name in given:
        if name not in known and not (name == "penalty" and "l1_ratio" in known):
            raise InputError(f"{model.name} has no parameter '{name}'. {suggest(name, known)}")
    for name in preprocessing:
        if name not in (steps := model.defaults("preprocessing")):
            remedy = suggest(name, steps) if steps else "Remove it."
            raise InputError(f"{model.name} has no preprocessing setting '{name}'. {remedy}")
    params = resolve_params(model, given)
    _check_values(model, model.estimator(**params))
    if preprocessing and model.encoders:
        _check_values(model, model.encoders(model.defaults("preprocessing") | dict(preprocessing))[0])
    if not given or any(params.get(name) is not None for name in _DEPEND_ON_DATA):
        return
    # Only a fit shows which values scikit-learn refuses together.
    trial = {name: value for name, value in params.items() if not isinstance(value, dict | list)}
    with warnings.catch_warnings(action="ignore"):
        try:
            model.estimator(**(trial | dict(model.trial))).fit(np.arange(16.0).reshape(8, 2), [0, 1] * 4)
        except (ValueError, TypeError) as error:
            raise InputError(f"{model.name}: {error} Change one of these settings.") from error


def _check_values(model: Model, estimator: Any) -> None:
    try:
        estimator._validate_params()
    except ValueError as error:
        hint = ""
        for name, value in estimator.get_params().items():
            if f"'{name}'" in str(error).split(" parameter")[0] and isinstance(value, str):
                rules = estimator._parameter_constraints[name]
                options = sorted(
                    o for rule in rules for o in getattr(rule, "options", ()) if isinstance(o, str)
                )
                hint = f" {suggest(value, options)}" if options else ""
        raise InputError(f"{model.name}: {error}{hint}") from error


def with_class_numbers(model: Model, params: Params, classes: tuple[str, ...]) -> dict[str, Any]:
    """Parameters that name classes, with the numbers by which the engines know them."""

    def number(label: object) -> int:
        if str(label) not in classes:
            raise InputError(
                f"{model.name}: the target has no class '{label}'. {suggest(str(label), classes)}"
            )
        return classes.index(str(label))

    params = dict(params)
    if isinstance(weights := params.get("class_weight"), dict | list):
        usable = isinstance(weights, dict) and all(
            isinstance(w, int | float) and 0 <= w < math.inf for w in weights.values()
        )
        if not usable or not isinstance(weights, dict):
            raise InputError(f"{model.name}: class_weight must give each class a number of 0 or more.")
        params["class_weight"] = dict.fromkeys(range(len(classes)), 1) | {
            number(c): w for c, w in weights.items()
        }
        if not any(params["class_weight"].values()):
            raise InputError(f"{model.name}: class_weight is 0 for every class. Give one a weight.")
    if params.get("constant") is not None:
        params["constant"] = number(params["constant"])
    return params
