import numpy as np

from utility_core.tables.keys import joined


def test_households_between_which_a_person_moved_are_one():
    assert joined(np.array([5, 5, 7, 9, 9, 2]), np.array([0, 1, 1, 2, 3, 4])).tolist() == [0, 0, 0, 1, 1, 2]
