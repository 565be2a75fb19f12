"""The time left comes from the folds that have finished."""

from collections import Counter

import pytest

from tests.samples import generalised, people, release_of
from utility_core.evaluation.plan import Plan
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.pace import Pace
from utility_core.prediction.runner import Runner
from utility_core.progress import Doing, TimeLeft, part, time_left, with_time_left


def test_the_time_left_leaves_out_the_warm_up_and_is_a_bound_until_every_model_is_timed():
    now, (a, b, forest) = [0.0], (("lr", "a"), ("lr", "b"), ("forest", "a"))
    pace = Pace(Counter({a: 3, b: 2, forest: 6}), 2, lambda: now[0])

    def after(work, seconds):
        pace.start(work, 0)
        now[0] += seconds
        pace.end(work, 0)
        return pace.left()

    assert after(a, 100) is None
    assert after(a, 4) == TimeLeft(3 * 4 / 2, complete=False)
    assert after(a, 8) == TimeLeft(2 * 6 / 2, complete=False)
    assert after(b, 20) == TimeLeft(20 / 2, complete=False)
    assert after(b, 20) is after(forest, 50) is None
    assert after(forest, 10) == TimeLeft(4 * 10 / 2, complete=True)
    pace.start(forest, 0)
    now[0] += 6
    assert pace.left() == TimeLeft((3 * 10 + 4) / 2, complete=True)


@pytest.mark.parametrize(
    ("seconds", "complete", "text"),
    [
        (2, True, "Fitting"),
        (7.4, True, "Fitting (about 7 seconds left)"),
        (43, True, "Fitting (about 45 seconds left)"),
        (44, False, "Fitting (at least 40 seconds left)"),
        (170, True, "Fitting (about 3 minutes left)"),
        (170, False, "Fitting (at least 2 minutes left)"),
        (11_000, True, "Fitting (about 3 hours left)"),
    ],
)
def test_the_time_left_is_worded_no_finer_than_it_is_known(seconds, complete, text):
    assert with_time_left(Doing("Fitting", TimeLeft(seconds, complete))) == text


def test_one_step_of_a_longer_job_does_not_give_its_time_as_the_jobs():
    seen = []
    part(lambda share, doing: seen.append(doing), 0, 2)(0.5, Doing("Fitting", TimeLeft(60, True)))
    assert seen == ["Fitting"] and time_left(seen[0]) is None


def test_an_evaluation_reports_a_time_that_covers_every_model_once_the_last_is_timed():
    release, seen = release_of(people(), generalised(people())), []
    plan = Plan(release.original, [release], ClassificationConfig())
    plan.run(Runner(jobs=1), lambda share, doing: seen.append(doing))
    timed = [
        (doing.startswith("Random forest"), left.complete) for doing in seen if (left := time_left(doing))
    ]
    assert set(timed) == {(False, False), (True, True)}
