import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from tests.anonymization.tables import original_of, people
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.anonymization.problem import CannotMeet
from utility_core.errors import InputError
from utility_core.tables.hierarchies.hierarchy import Hierarchy

QIS = ["age", "town"]


def visits():
    """One to six rows a person, who ages between them."""
    random, frame = np.random.default_rng(3), people(200)
    frame = frame.loc[frame.index.repeat(random.integers(1, 7, len(frame)))].reset_index(drop=True)
    return frame.assign(
        age=frame["age"] + random.integers(0, 2, len(frame)), job=random.choice(list("xyz"), len(frame))
    )


def classes(made, frame, qis=QIS):
    cells = made.table.frame[qis].astype(str)
    shown = (cells != "*").any(axis=1)
    return frame[shown].groupby([cells.loc[shown, name] for name in qis])


@pytest.mark.slow
@pytest.mark.parametrize("method", ["full-domain", "mondrian", "mdav"])
def test_k_is_counted_in_people_and_their_key_can_be_dropped(method):
    frame, asked = visits(), make_method(method, k=5)
    in_rows = make_release(original_of(frame, QIS, identifiers=("name",)), asked)
    made = make_release(original_of(frame, QIS, person="name", identifiers=("name",)), asked)
    assert classes(in_rows, frame)["name"].nunique().min() < 5
    assert classes(made, frame)["name"].nunique().min() == made.risk.k >= 5
    assert classes(made, frame).ngroups > 5
    assert "name" not in made.table.columns


@pytest.mark.parametrize("method", ["full-domain", "mondrian"])
def test_one_persons_many_values_are_no_diversity(method):
    frame = visits()
    made = make_release(
        original_of(frame, QIS, person="name", sensitive="job"), make_method(method, k=1, l=3)
    )
    assert classes(made, frame)[["name", "job"]].nunique().min().min() >= 3


@pytest.mark.parametrize("t", [0.05, 0.1, 0.2])
def test_mondrian_keeps_t_though_its_cuts_part_a_persons_rows(t):
    original = original_of(visits(), ["age", "job"], person="name", sensitive="ill")
    assert make_release(original, make_method("mondrian", k=2, t=t)).risk.t <= t + 1e-9


@pytest.mark.parametrize("method", ["full-domain", "mondrian"])
def test_l_holds_in_every_sensitive_column_and_blanks_add_nothing(method):
    frame = people()
    frame["test"] = np.random.default_rng(1).choice(
        ["pos", "neg", "", "NA"], len(frame), p=[0.4, 0.2, 0.2, 0.2]
    )
    made = make_release(original_of(frame, QIS, sensitive=("job", "test")), make_method(method, k=2, l=2))
    for _, rows in classes(made, frame):
        assert rows["job"].nunique() >= 2
        assert {"pos", "neg"} <= set(rows["test"])


@pytest.mark.parametrize("method", ["full-domain", "mondrian"])
def test_t_follows_the_sensitive_columns_hierarchy(method):
    frame, kin = people(), {"cook": "hot", "smith": "hot", "nurse": "cool"}
    hierarchy = Hierarchy.from_rows([[job, kind, "*"] for job, kind in kin.items()], "jobs")
    original = original_of(frame, QIS, {"job": hierarchy}, sensitive="job")
    made = make_release(original, make_method(method, k=2, t=0.12, suppression=0))

    def apart(own, everyone):
        own, everyone = (Counter(jobs) for jobs in (own, everyone))
        return sum(abs(own[v] / own.total() - everyone[v] / everyone.total()) for v in everyone) / 2

    distances = [
        (apart(rows["job"], frame["job"]) + apart(rows["job"].map(kin), frame["job"].map(kin))) / 2
        for _, rows in classes(made, frame)
    ]
    assert len(distances) > 1
    assert max(distances) == pytest.approx(made.risk.t)
    assert max(distances) <= 0.12 + 1e-9


@pytest.mark.slow
@pytest.mark.parametrize("method", ["full-domain", "mondrian"])
@pytest.mark.parametrize(
    "asked",
    [{"k": 900}, {"l": 9}, {"l": 5, "diversity": "entropy", "suppression": 0}, {"k": 900, "l": 9}],
)
def test_the_most_that_is_advised_works(method, asked):
    original = original_of(people(), QIS, sensitive="job")
    with pytest.raises(CannotMeet) as refusal:
        make_release(original, make_method(method, **asked))
    advice = {n: float(most) for n, most in re.findall(r"([kl]) of at most ([\d.]*\d)", str(refusal.value))}
    assert advice.keys() == asked.keys() & {"k", "l"}
    assert make_release(original, make_method(method, **asked | advice)).risk.k >= advice.get("k", 5)
    for name, most in advice.items():
        with pytest.raises(CannotMeet):
            make_release(original, make_method(method, **asked | advice | {name: most + 1}))


def test_rare_values_join_the_next_rarest_where_nothing_else_works():
    frame = pd.DataFrame({"x": list("aaaabbbcccde")})
    made = make_release(original_of(frame, "x"), make_method(k=3, suppression=0))
    assert Counter(made.table.frame["x"]) == {"a": 4, "c": 3, "{b, d, e}": 5}


def test_a_kept_column_is_not_blanked_and_a_level_can_be_capped():
    original = original_of(people(), ["age", "town", "job", "height"])
    plain = make_release(original, make_method(k=20))
    blanked = plain.quality.given_up[0]
    assert blanked not in make_release(original, make_method(k=20, keep=blanked.upper())).quality.given_up
    assert (
        plain.making.levels["age"]
        > 2
        >= make_release(original, make_method(k=20, max_levels={"age": 2})).making.levels["age"]
    )
    with pytest.raises(CannotMeet, match="fewer kept or capped columns"):
        make_release(original, make_method(k=20, max_levels={"height": 0}))
    with pytest.raises(InputError, match="kept or capped at level 1"):
        make_release(original, make_method(levels={"age": 2}, max_levels={"age": 1}))


def test_mondrian_cuts_a_kept_column_first():
    original = original_of(people(), ["age", "height", "ill"])
    labels = [
        set(make_release(original, make_method("mondrian", k=120, keep=keep)).table.labels("ill"))
        for keep in ((), ["ill"])
    ]
    assert labels == [{"{no, yes}"}, {"no", "yes"}]


@pytest.mark.parametrize(
    ("method", "said"),
    [
        ("mondrian", "has 377 with a quasi-identifier filled in. Choose a k of at most 377."),
        ("local-suppression", r"the method reached no k above (\d+)\. Choose a k of at most \1\."),
    ],
)
def test_an_advised_k_below_the_number_of_rows_is_explained(method, said):
    frame = people(400)[["age", "town"]].astype(object)
    frame.iloc[:23] = None
    with pytest.raises(CannotMeet, match=said):
        make_release(original_of(frame, ("age", "town")), make_method(method, k=5000))
