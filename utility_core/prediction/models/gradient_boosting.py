"""Histogram gradient boosting."""

from utility_core.prediction.models.base import Model, Setting

MODEL = Model(
    name="gradient_boosting",
    title="Gradient boosting",
    about="Adds small trees one by one, each correcting those before it. Often the most accurate model.",
    estimator="sklearn.ensemble:HistGradientBoostingClassifier",
    regressor="sklearn.ensemble:HistGradientBoostingRegressor",
    settings=(
        Setting(
            "max_iter",
            100,
            "The number of trees. More fits closer and is slower.",
            steps=(10, 25, 50, 100, 200, 500, 1000),
        ),
        Setting(
            "learning_rate",
            0.1,
            "How much of each tree's correction is applied.",
            steps=(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0),
        ),
        Setting(
            "max_leaf_nodes",
            31,
            "The most leaves in a tree. None sets no limit.",
            mixed=True,
            steps=(2, 3, 7, 15, 31, 63, 127, None),
        ),
        Setting("min_samples_leaf", 20, "The fewest rows in a leaf.", steps=(1, 2, 5, 10, 20, 50, 100, 200)),
    ),
    trial={"max_iter": 1, "early_stopping": False},
    enabled=False,
    cost=3,
)
