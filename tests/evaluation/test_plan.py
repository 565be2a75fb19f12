"""What an evaluation says of its own length, before it runs."""

import pytest

from tests.samples import generalised, people, release_of
from utility_core.evaluation.plan import Plan
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner


def plan(**config):
    release = release_of(people(), generalised(people()))
    return Plan(release.original, [release], ClassificationConfig(**config))


def forest(**params):
    return {"classifiers": {"random_forest": {"params": params}}}


def test_no_time_is_left_for_a_model_that_the_cache_has():
    runner = Runner()
    assert min(plan().seconds_left(runner).values()) > 0
    assert not runner.fitted
    plan(active_models=["naive_bayes"]).run(runner)
    left = plan().seconds_left(runner)
    assert left["naive_bayes"] == 0 < left["random_forest"]


def test_a_quick_evaluation_has_no_notice():
    assert plan().slow_notice(Runner(jobs=1)) is None


@pytest.mark.parametrize(
    ("config", "remedy"),
    [
        (forest(n_estimators=500_000), "lower its n_estimators"),
        (forest(n_estimators=10_000) | {"engine": "reference"}, "choose the fast engine"),
        (forest(n_estimators=10_000, ccp_alpha=0.1), "'ccp_alpha' that the fast engine covers"),
    ],
)
def test_minutes_of_work_are_announced_with_a_cheaper_choice(config, remedy):
    notice = plan(**config).slow_notice(Runner(jobs=1))
    assert "minutes" in notice and "Random forest" in notice and remedy in notice


def test_the_command_gives_the_notice_before_it_fits(run_cli, tmp_path, monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(Runner, "run", interrupted)
    table, config = tmp_path / "people.csv", tmp_path / "config.json"
    people().to_csv(table, index=False)
    config.write_text(ClassificationConfig(**forest(n_estimators=10**8)).to_json())
    code, _, errors = run_cli(
        "evaluate", table, table, "--target", "y", "--qi", "age,sex", "--config", config
    )
    assert code == 130
    assert "may take an hour or more" in errors and "--classifiers" in errors
