"""What an evaluation knows of its work before it runs."""

from tests.samples import generalised, people, release_of
from utility_core.evaluation.plan import Plan
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner


def plan(**config):
    release = release_of(people(), generalised(people()))
    return Plan(release.original, [release], ClassificationConfig(**config))


def test_a_model_that_the_cache_has_is_not_left_to_fit():
    runner = Runner()
    assert set(plan().models_left(runner)) == {"naive_bayes", "logistic_regression", "random_forest"}
    assert not runner.fitted
    plan(active_models=["naive_bayes"]).run(runner)
    assert set(plan().models_left(runner)) == {"logistic_regression", "random_forest"}
