"""Multinomial naive Bayes."""

from typing import Any

import numpy as np

from utility_core.prediction.models.base import Model, Params, Predictions, Setting
from utility_core.prediction.quiet import ignoring
from utility_core.prediction.split import Design, Split, one_hot


def _encoders(preprocessing: Params) -> tuple[Any, Any]:
    from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder

    return KBinsDiscretizer(**preprocessing, subsample=None), OneHotEncoder(handle_unknown="ignore")


def _bin_edges(column: np.ndarray, count: np.ndarray, preprocessing: Params) -> np.ndarray:
    if preprocessing["strategy"] == "uniform":
        lowest, highest = column.min(), column.max()
        return np.linspace(lowest, highest, preprocessing["n_bins"] + 1 if lowest < highest else 2)
    discretiser = _encoders(preprocessing)[0].set_params(encode="ordinal")
    with ignoring(r"Feature \d+ is constant|Bins whose width"):
        return discretiser.fit(np.repeat(column, count.astype(int))[:, None]).bin_edges_[0]


def _counted(split: Split, design: Design, test: Any, alpha: float) -> np.ndarray:
    """`MultinomialNB` with no setting but `alpha`, which is not worth the wait for its import."""
    from scipy.special import logsumexp

    mass = (split.y_train[:, None] == np.unique(split.y_train)) * (split.count * split.weight)[:, None]
    counts, totals = (design.matrix().T @ mass).T + alpha, mass.sum(axis=0)
    evidence = np.log(counts) - np.log(counts.sum(axis=1, keepdims=True))
    joint = test @ evidence.T + (np.log(totals) - np.log(totals.sum()))
    return np.exp(joint - logsumexp(joint, axis=1, keepdims=True))


def _fit(split: Split, params: Params, preprocessing: Params) -> Predictions:
    train, test = split.imputed()
    levels = split.levels(train)
    for place in np.flatnonzero(~split.categorical):
        column = train[:, place]
        edges = _bin_edges(column, split.count, preprocessing)
        for values in (train, test):
            values[:, place] = np.searchsorted(edges[1:-1], values[:, place], side="right")
        levels[place] = np.arange(max(1, len(edges) - 1))
    design, test_design = one_hot(train, test, levels)
    matrix = test_design.matrix()
    matrix.eliminate_zeros()
    if params.keys() == {"alpha"} and isinstance(params["alpha"], int | float):
        return Predictions(_counted(split, design, matrix, params["alpha"]))
    model = MODEL.build("classification", params)
    with ignoring("alpha too small|The number of unique classes"):
        model.fit(design.matrix(), split.y_train, split.count * split.weight)
        return Predictions(model.predict_proba(matrix))


def _uncovered(settings: Params) -> str | None:
    if settings["strategy"] == "kmeans":  # where it meets a tie, the order of the rows decides
        return "strategy"
    return None if isinstance(settings["n_bins"], int) else "n_bins"


MODEL = Model(
    name="naive_bayes",
    title="Naive Bayes",
    about="Treats the columns as independent clues. Numbers are cut into bins first.",
    estimator="sklearn.naive_bayes:MultinomialNB",
    seeded=False,
    settings=(
        Setting(
            "alpha",
            1.0,
            "Added to every count, so that a rare value never rules a class out.",
            steps=(0.01, 0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 100.0, 1000.0),
        ),
        Setting(
            "n_bins",
            10,
            "How many bins a numeric column is cut into.",
            section="preprocessing",
            steps=(2, 3, 4, 5, 7, 10, 15, 20, 30, 50),
        ),
        Setting(
            "strategy",
            "uniform",
            "uniform bins are equally wide, quantile bins equally full, and kmeans bins follow clusters.",
            ("uniform", "quantile", "kmeans"),
            "preprocessing",
        ),
    ),
    encoders=_encoders,
    fast=_fit,
    uncovered=_uncovered,
    cost=0,
)
