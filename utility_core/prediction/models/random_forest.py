"""The random forest."""

import math
from typing import Any

import numpy as np

from utility_core.prediction.models.base import Model, Params, Predictions, Setting
from utility_core.prediction.split import Split, class_weights, places

_UNLIMITED = 1 << 40
_CRITERIA = ("gini", "entropy", "log_loss")
_COVERED = {"ccp_alpha": (0,), "monotonic_cst": (None,), "criterion": (*_CRITERIA, "squared_error")}


def _features(setting: object, width: int) -> int:
    if isinstance(setting, float):
        return max(1, int(setting * width))
    if isinstance(setting, int):
        return setting
    return width if setting is None else max(1, int((math.sqrt if setting == "sqrt" else math.log2)(width)))


def _rows(setting: float, rows: int) -> int:
    return math.ceil(setting * rows) if isinstance(setting, float) else setting


def _fit(split: Split, params: Params, preprocessing: Params) -> Predictions:
    from utility_core.prediction.fast.bootstrap import make_urn
    from utility_core.prediction.fast.forest import grow_forest
    from utility_core.prediction.fast.tree import Growth, make_groups

    train, test = split.imputed()
    for place, known in enumerate(split.levels(train)):
        if known is not None:
            train[:, place], test[:, place] = places(known, train[:, place]), places(known, test[:, place])
    train, test = (x.astype(np.float32).astype(float) for x in (train, test))  # as scikit-learn
    if not (np.isfinite(train).all() and np.isfinite(test).all()):
        raise ValueError("a value is too large for a tree")

    rows, share = int(split.count.sum()), params["max_samples"]
    rebalance = bool(params["bootstrap"]) and params.get("class_weight") == "balanced_subsample"
    weight = class_weights(None if rebalance else params.get("class_weight"), split.y_train, split.count)
    weight = weight * split.weight
    # The Gini impurity of a number scaled to 0..1, taken as a share of two classes, is twice its variance.
    regression = split.y_train.dtype.kind == "f"
    lowest, span = (split.y_train.min(), np.ptp(split.y_train)) if regression else (0, 1)
    if not params["bootstrap"]:
        draws = 0
    elif isinstance(share, float):
        draws = max(1, int(share * (weight * split.count).sum()))
    else:
        draws = rows if share is None else share
    growth = Growth(
        features=_features(params["max_features"], train.shape[1]),
        min_leaf=_rows(params["min_samples_leaf"], rows),
        min_split=max(2, _rows(params.get("min_samples_split", 2), rows)),
        max_depth=params.get("max_depth") or _UNLIMITED,
        max_leaves=params["max_leaf_nodes"] or _UNLIMITED,
        min_weight_share=float(params.get("min_weight_fraction_leaf", 0)),
        min_decrease=float(params.get("min_impurity_decrease", 0) * (2 / span**2 if regression else 1)),
        entropy=params.get("criterion") in _CRITERIA[1:],
        rebalance=rebalance,
    )
    y_train = (
        (split.y_train - lowest) / span if regression else np.unique(split.y_train, return_inverse=True)[1]
    )
    groups = make_groups(train, y_train)
    seeds = np.random.SeedSequence(params["random_state"]).generate_state(params["n_estimators"], np.uint64)
    urn = make_urn(split.count, weight, draws)
    votes = grow_forest(groups, urn, weight * split.count, growth, seeds, test, split.stop) / len(seeds)
    split.raise_if_stopped()
    return Predictions(lowest + span * votes[:, 1:] if regression else votes)


def _resolve(params: dict[str, Any], given: Params) -> dict[str, Any]:
    if params["bootstrap"] is False and repr(params["max_samples"]) == "1.0":
        params["max_samples"] = None  # the protocol's value, which scikit-learn refuses without a bootstrap
    return params


def _uncovered(params: Params) -> str | None:
    return next(
        (name for name, covered in _COVERED.items() if params.get(name, covered[0]) not in covered), None
    )


MODEL = Model(
    name="random_forest",
    title="Random forest",
    about="Averages many decision trees, and so finds combinations of columns that the other models miss.",
    estimator="sklearn.ensemble:RandomForestClassifier",
    regressor="sklearn.ensemble:RandomForestRegressor",
    seeded=True,
    settings=(
        Setting(
            "n_estimators",
            500,
            "The number of trees. More is steadier and slower.",
            steps=(10, 25, 50, 100, 200, 300, 400, 500, 750, 1000, 2000),
        ),
        Setting(
            "max_features",
            "sqrt",
            "How many columns each split chooses from: sqrt or log2 of their number, None for all, a count "
            "(2) or a share (0.5).",
            mixed=True,
            choices=("sqrt", "log2", None, 0.25, 0.5, 0.75, 1, 2, 3),
        ),
        Setting(
            "criterion",
            "gini",
            "How a split's purity is measured.",
            _CRITERIA,
        ),
        Setting(
            "min_samples_leaf",
            5,
            "The fewest rows in a leaf: a count (5) or a share (0.01).",
            mixed=True,
            steps=(1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000),
        ),
        Setting(
            "max_leaf_nodes",
            100,
            "The most leaves in a tree, best splits first. None sets no limit.",
            mixed=True,
            steps=(2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, None),
        ),
        Setting("bootstrap", True, "Grow each tree on rows drawn with replacement, not on all rows."),
        Setting(
            "max_samples",
            1.0,
            "The rows drawn for each tree: a share (1.0) or a count (5000).",
            mixed=True,
            steps=(0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1.0),
        ),
    ),
    fast=_fit,
    uncovered=_uncovered,
    resolve=_resolve,
    for_classes_only=lambda name, value: name == "criterion" and value in _CRITERIA,
    trial={"n_estimators": 1},
    first_trees=10,
    cost=2,
)
