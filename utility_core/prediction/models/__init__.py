"""The models. A new one is a file here and a line below."""

from utility_core.prediction.models import logistic_regression, naive_bayes, random_forest, zero_r

BASELINE = zero_r.MODEL
CLASSIFIERS = {
    model.name: model
    for model in (
        logistic_regression.MODEL,
        naive_bayes.MODEL,
        random_forest.MODEL,
    )
}
MODELS = {**CLASSIFIERS, BASELINE.name: BASELINE}
