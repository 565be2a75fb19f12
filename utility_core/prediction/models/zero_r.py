"""The baseline."""

from utility_core.prediction.models.base import Model, Setting

MODEL = Model(
    name="zero_r",
    title="ZeroR",
    about="The baseline: it ignores the predictors, and knows only the classes' shares or the mean.",
    estimator="sklearn.dummy:DummyClassifier",
    regressor="sklearn.dummy:DummyRegressor",
    baseline=True,
    for_classes_only=lambda name, value: True,
    settings=(
        Setting(
            "strategy",
            "prior",
            "prior predicts the commonest class and gives the classes' shares as probabilities. "
            "most_frequent is certain of the commonest class; stratified and uniform guess.",
            ("prior", "most_frequent", "stratified", "uniform"),
        ),
    ),
)
