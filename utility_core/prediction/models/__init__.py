"""The registry of models. A new one is a file here and a line below."""

from utility_core.prediction.models import (
    gradient_boosting,
    linear_regression,
    logistic_regression,
    naive_bayes,
    random_forest,
    zero_r,
)
from utility_core.prediction.models.base import Model

MODELS: dict[str, Model] = {
    model.name: model
    for model in (
        logistic_regression.MODEL,
        linear_regression.MODEL,
        naive_bayes.MODEL,
        random_forest.MODEL,
        gradient_boosting.MODEL,
        zero_r.MODEL,
    )
}


def models_for(task: str) -> dict[str, Model]:
    """The models that can learn this kind of task, without the baseline."""
    return {name: model for name, model in MODELS.items() if model.serves(task) and not model.baseline}


def baseline_model() -> Model:
    return next(model for model in MODELS.values() if model.baseline)
