"""Histogram gradient boosting."""

from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from utility_core.prediction.models.base import Model, Setting

MODEL = Model(
    name="gradient_boosting",
    title="Gradient boosting",
    about="Adds small trees one by one, each correcting those before it. Often the most accurate model.",
    estimator=HistGradientBoostingClassifier,
    regressor=HistGradientBoostingRegressor,
    settings=(
        Setting("max_iter", 100, "The number of trees. More fits closer and is slower."),
        Setting("learning_rate", 0.1, "How much of each tree's correction is applied."),
        Setting("max_leaf_nodes", 31, "The most leaves in a tree. None sets no limit.", mixed=True),
        Setting("min_samples_leaf", 20, "The fewest rows in a leaf."),
    ),
    trial={"max_iter": 1, "early_stopping": False},
    enabled=False,
    cost=3,
)
