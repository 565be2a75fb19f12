import math

import numpy as np
import pytest

from tests.dashboard import Screen
from utility_core import learn


def test_a_file_keeps_its_k_while_it_gives_more_people_away():
    leaks = [learn.leak(*added) for added in ((False, False), (True, False), (False, True))]
    assert [leak.release.table.value_counts(["age", "weight"]).min() for leak in leaks] == [3, 3, 3]
    assert [leak.given_away.sum() for leak in leaks] == [6, 9, 12]
    assert leaks[0].release.risk.disclosed_rows == 6


@pytest.mark.parametrize("epsilon", learn.EPSILONS)
def test_one_person_changes_the_chance_of_a_noisy_count_by_the_factor_that_epsilon_gives(epsilon):
    every, near = np.arange(-400, 400), np.arange(-20, 20)
    chances = learn.noisy_count(0, epsilon, every)
    assert (chances.sum(), chances @ np.abs(every)) == pytest.approx((1, learn.mean_error(epsilon)))
    ratios = learn.noisy_count(5, epsilon, near) / learn.noisy_count(4, epsilon, near)
    assert (ratios.min(), ratios.max()) == pytest.approx((math.exp(-epsilon), math.exp(epsilon)))


@pytest.mark.slow
def test_the_page_follows_its_controls_and_remembers_them():
    screen = Screen()
    screen.workspace.remember("learn/People with diabetes", 1)
    screen.workspace.remember("learn/k", "a study's damaged entry")
    screen.show("learn")
    for said in ("misses the one person", "With 12 equivalence", "6 of the 12 people", "at most 73.2% sure"):
        assert said in screen.text
    screen.control("toggle", "learn-Add the day of the visit").set_value(True).run()
    screen.control("select_slider", "learn-ε").set_value(10.0).run()
    assert "9 of the 12 people" in screen.text
    assert "all but certain" in screen.text
    screen.app.toggle[1].set_value(True).run()
    assert "12 of the 12 people. k counts rows" in screen.text
    assert screen.workspace.state.memory["learn/ε"] == 10
