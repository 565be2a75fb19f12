"""From the parameters that a user gave to those that scikit-learn gets, checked by scikit-learn itself."""

import hashlib
import math
import re
from typing import Any

import numpy as np

from utility_core.errors import InputError, suggest
from utility_core.prediction.models.base import Model, Params
from utility_core.prediction.quiet import ignoring
from utility_core.prediction.scoring import SCORINGS

# They change no prediction, and would fight our own use of the cores and of standard output.
_IGNORED = ("n_jobs", "verbose")
_DEPEND_ON_DATA = ("class_prior", "monotonic_cst", "constant")
_ACCEPTED: set[bytes] = set()
"""Digests of the settings that have passed, as a trial fit of every model would slow each slider."""


def resolve_params(model: Model, given: Params) -> dict[str, Any]:
    """The protocol's defaults with `given` over them, in current scikit-learn's spelling."""
    params = model.defaults() | {name: value for name, value in given.items() if name not in _IGNORED}
    return model.resolve(params, given)


def params_for(model: Model, params: Params, task: str) -> dict[str, Any]:
    """Those of the resolved parameters that apply to this kind of task."""
    return {
        name: value
        for name, value in params.items()
        if model.takes(task, name) and not (task == "regression" and model.for_classes_only(name, value))
    }


def check_params(model: Model, given: Params, preprocessing: Params) -> None:
    """Raises unless the settings suit at least one of the model's tasks."""
    digest = hashlib.sha256(ascii((model, given, preprocessing)).encode()).digest()
    if digest not in _ACCEPTED:
        _check_afresh(model, given, preprocessing)
        _ACCEPTED.add(digest)


def _check_afresh(model: Model, given: Params, preprocessing: Params) -> None:
    tasks = [task for task in SCORINGS if model.serves(task)]
    known = dict.fromkeys(name for task in tasks for name in model.build(task, {}).get_params())
    params = resolve_params(model, given)
    for name in given:
        if name not in known and (name in params or name in _IGNORED):
            raise InputError(f"{model.name} has no parameter '{name}'. {suggest(name, known)}")
    for name in preprocessing:
        if name not in (steps := model.defaults("preprocessing")):
            remedy = suggest(name, steps) if steps else "Remove it."
            raise InputError(f"{model.name} has no preprocessing setting '{name}'. {remedy}")
    if preprocessing:
        _check_values(model, model.encoders(model.defaults("preprocessing") | dict(preprocessing))[0])
    refusals = []
    for task in tasks if given else ():
        try:
            return check_for_task(model, params_for(model, params, task), task)
        except InputError as error:
            refusals.append(error)
    if refusals:
        raise refusals[0]


def check_for_task(model: Model, params: Params, task: str) -> None:
    _check_values(model, model.build(task, params))
    if any(params.get(name) is not None for name in _DEPEND_ON_DATA):
        return
    # Only a fit shows which values scikit-learn refuses together.
    trial = {name: value for name, value in params.items() if not isinstance(value, dict | list)}
    with ignoring():
        try:
            model.build(task, trial | dict(model.trial)).fit(np.arange(16.0).reshape(8, 2), [1, 2] * 4)
        except (ValueError, TypeError) as error:
            raise InputError(f"{model.name}: {error} Change one of these settings.") from error


def _check_values(model: Model, estimator: Any) -> None:
    """`fit` checks each parameter before it looks at the data, so it is given none."""
    try:
        with ignoring():
            estimator.fit(None, None)
    except (ValueError, TypeError, AttributeError) as error:
        if refused := re.match(r"The '(\w+)' parameter of .* must be (.*)\. Got ", str(error), re.DOTALL):
            value, options = getattr(estimator, refused[1]), sorted(re.findall(r"'([\w-]+)'", refused[2]))
            hint = f" {suggest(value, options)}" if options and isinstance(value, str) else ""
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
