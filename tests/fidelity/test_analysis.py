import numpy as np
import pandas as pd

from utility_core.fidelity.analysis import suggested
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles


def test_no_estimate_is_suggested_on_a_column_that_every_release_lacks():
    random = np.random.default_rng(0)
    age = random.integers(20, 70, 300)
    frame = pd.DataFrame(
        {"age": age, "pay": 500 * age + random.integers(0, 900, 300), "hours": random.integers(10, 50, 300)}
    )
    original = Original(read_table(frame), Roles(quasi_identifiers=("age",)))
    whole, narrow = (Release(read_table(table), original) for table in (frame, frame.drop(columns="pay")))
    alone = suggested(original, [narrow])
    assert (alone.mean, alone.regress, alone.on) == (("age", "hours"), "hours", ("age",))
    assert suggested(original, [narrow, whole]).regress == suggested(original).regress == "pay"
