"""A person may be known by several columns together."""

import numpy as np
import pandas as pd
import pytest

from utility_core import anonymize
from utility_core.studies.kinds import stored_roles
from utility_core.tables.formats.read import read_table
from utility_core.tables.keys import key_codes, rows_with_key
from utility_core.tables.roles import Roles
from utility_core.tables.suggest import suggest_roles

KEY = ("first_name", "last_name", "date_of_birth")


def visits(people: int = 120, most: int = 4) -> pd.DataFrame:
    random = np.random.default_rng(0)
    names = [a + b for a in ("Al", "Be", "Ca", "Do", "Ev") for b in ("na", "rt", "mir", "ley", "s")]
    frame = pd.DataFrame(
        {
            "first_name": random.choice(names, people),
            "last_name": random.choice(names, people),
            "date_of_birth": (np.datetime64("1950-01-01") + random.integers(0, 9000, people)).astype(str),
            "sex": random.choice(["F", "M"], people),
        }
    )
    frame = frame.loc[frame.index.repeat(random.integers(1, most + 1, people))].reset_index(drop=True)
    return frame.assign(visit=np.arange(len(frame)) % 7 + 0.5, ill=random.choice(["y", "n"], len(frame)))


def test_rows_are_one_persons_if_every_part_agrees_and_some_part_is_there():
    frame = pd.DataFrame({"a": ["x", "x", "x", "", "", "", ""], "b": ["1", "1", "2", "2", "2", "", ""]})
    assert key_codes(read_table(frame), ["a", "b"]).tolist() == [0, 0, 1, 2, 2, 3, 4]


def test_a_key_is_looked_up_in_another_table_by_all_its_parts():
    one = read_table(pd.DataFrame({"a": ["y", "x", "z", "y"], "b": ["1", "2", "1", "2"]}))
    other = read_table(pd.DataFrame({"a": ["x", "x", "y", "y"], "b": ["1", "2", "1", "1"]}))
    assert rows_with_key(one, other, ["a", "b"]).tolist() == [2, 1, -1, -1]


def test_names_and_birth_are_suggested_as_the_key_only_where_they_repeat_beyond_chance():
    assert suggest_roles(read_table(visits())).person == KEY
    namesakes = visits(20_000, most=1)
    assert namesakes.duplicated(list(KEY)).any() and suggest_roles(read_table(namesakes)).person == ()


def test_a_doctors_name_is_no_part_of_the_patients_key():
    frame = visits()
    frame["doctor_name"] = np.random.default_rng(1).permutation(frame["last_name"].tolist())
    assert suggest_roles(read_table(frame)).person == KEY


@pytest.mark.parametrize("method", ["mondrian", "full-domain", "mdav"])
def test_k_counts_people_who_are_known_by_three_columns(method):
    frame, known = visits(), ["date_of_birth", "sex"]
    made = anonymize(
        frame, method=method, k=5, quasi_identifiers=known, person=KEY, drop=KEY[:2], shuffle=False
    )
    released = made.table.assign(who=frame.groupby(list(KEY)).ngroup())
    assert released[released["sex"] != "*"].groupby(known)["who"].nunique().min() >= 5


def test_an_unnamed_key_of_dropped_columns_is_found_and_offered():
    roles = {"quasi_identifiers": ("date_of_birth", "sex")}
    made = anonymize(visits(), method="mondrian", k=5, drop=KEY[:2], **roles)
    (stop,) = made.risk.stops
    mended = stop.remedy.apply(Roles(**roles))
    assert (stop.code, mended.person, mended.identifiers) == ("repeated_person", KEY, KEY[:2])


def test_one_name_is_accepted_and_comes_back_as_one_name():
    assert Roles.from_arguments({"person": "patient"}).arguments() == {"person": "patient"}
    assert stored_roles({"person": "patient"}).person == ("patient",)
    assert stored_roles({"person": None}) == Roles()
