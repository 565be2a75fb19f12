"""Multinomial naive Bayes."""

import numpy as np
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder

from utility_core.prediction.models.base import Model, Params, Predictions, Setting
from utility_core.prediction.quiet import ignoring
from utility_core.prediction.split import Split, one_hot


def discretiser(preprocessing: Params) -> KBinsDiscretizer:
    return KBinsDiscretizer(**preprocessing, subsample=None)


def _fit(split: Split, params: Params, preprocessing: Params) -> Predictions:
    train, test = split.imputed()
    levels: list[np.ndarray | None] = []
    for place, categorical in enumerate(split.categorical):
        column = train[:, place]
        if categorical:
            levels.append(np.unique(column))
            continue
        # Only uniform bins ignore how often a value occurs.
        rows = (
            column if preprocessing["strategy"] == "uniform" else np.repeat(column, split.count.astype(int))
        )
        with ignoring(r"Feature \d+ is constant|Bins whose width"):
            edges = discretiser(preprocessing).set_params(encode="ordinal").fit(rows[:, None]).bin_edges_[0]
        for values in (train, test):
            values[:, place] = np.searchsorted(edges[1:-1], values[:, place], side="right")
        levels.append(np.arange(max(1, len(edges) - 1)))
    design, test_design = one_hot(train, test, levels)
    matrix = test_design.matrix()
    matrix.eliminate_zeros()
    with ignoring("alpha too small|The number of unique classes"):
        model = MultinomialNB(**params).fit(design.matrix(), split.y_train, split.count * split.weight)
        return Predictions(model.predict_proba(matrix))


def _uncovered(settings: Params) -> str | None:
    if settings["strategy"] == "kmeans":  # where it meets a tie, the order of the rows decides
        return "strategy"
    return None if isinstance(settings["n_bins"], int) else "n_bins"


MODEL = Model(
    name="naive_bayes",
    title="Naive Bayes",
    about="Treats the columns as independent clues. Numbers are cut into bins first.",
    estimator=MultinomialNB,
    settings=(
        Setting("alpha", 1.0, "Added to every count, so that a rare value never rules a class out."),
        Setting("n_bins", 10, "How many bins a numeric column is cut into.", section="preprocessing"),
        Setting(
            "strategy",
            "uniform",
            "uniform bins are equally wide, quantile bins equally full, and kmeans bins follow clusters.",
            ("uniform", "quantile", "kmeans"),
            "preprocessing",
        ),
    ),
    encoders=lambda preprocessing: (discretiser(preprocessing), OneHotEncoder(handle_unknown="ignore")),
    fast=_fit,
    uncovered=_uncovered,
    cost=0,
)
