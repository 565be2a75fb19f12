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


def model_in_sentence(name: str) -> str:
    """Where a model is known by name only. A user's own is in no registry, and goes by its name."""
    return MODELS[name].in_sentence if name in MODELS else f"'{name}'"
