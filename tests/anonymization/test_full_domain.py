import json
import math
import re
from collections import Counter
from itertools import product

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.anonymization.tables import (
    adult,
    classes_of,
    distance,
    entropy_l,
    original_of,
    people,
)
from utility_core.anonymization import lattice, search
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.anonymization.problem import CannotMeet
from utility_core.errors import InputError
from utility_core.serialise import plain
from utility_core.tables.hierarchies.hierarchy import Hierarchy

LADDERS = {
    "a": [
        [str(n), f"{n // 2 * 2}-{n // 2 * 2 + 1}", f"{n // 4 * 4}-{n // 4 * 4 + 3}", "*"] for n in range(8)
    ],
    "b": [["p", "pq", "*"], ["q", "pq", "*"], ["r", "r", "*"]],
    "c": [["x", "*"], ["y", "*"]],
}
HIERARCHIES = {name: Hierarchy.from_rows(rows, name) for name, rows in LADDERS.items()}
ROWS = st.lists(
    st.tuples(
        st.sampled_from("01234567"), st.sampled_from("pqr"), st.sampled_from("xy"), st.sampled_from([1, 2, 7])
    ),
    min_size=10,
    max_size=40,
)
REQUESTS = st.builds(
    make_method,
    k=st.integers(1, 5),
    l=st.sampled_from([None, None, 2]),
    diversity=st.sampled_from(["distinct", "entropy"]),
    t=st.sampled_from([None, None, 0.15, 0.3]),
    suppression=st.sampled_from([0, 0.1, 0.4]),
    loss=st.sampled_from(["granularity", "entropy", "discernibility"]),
)


def released(rows, node, asked):
    """The labels of each row at `node`, or None if too many are suppressed."""
    maps = [
        {line[0]: line[level] for line in lines} for lines, level in zip(LADDERS.values(), node, strict=True)
    ]
    keys = [tuple(labels[cell] for labels, cell in zip(maps, row, strict=False)) for row in rows]
    diversity = entropy_l if asked.diversity == "entropy" else lambda values: len(set(values))
    classes = {
        key: values
        for key, values in classes_of(keys, [row[3] for row in rows]).items()
        if len(values) >= asked.k and diversity(values) >= (asked.l or 1) - 1e-9
    }
    while asked.t is not None:
        everyone = [value for values in classes.values() for value in values]
        near = {key: v for key, v in classes.items() if distance(v, everyone, True) <= asked.t + 1e-9}
        if near == classes:
            break
        classes = near
    if not classes or sum(key not in classes for key in keys) > asked.suppression * len(rows) + 1e-9:
        return None
    return [key if key in classes else ("*",) * 3 for key in keys]


def loss_of(rows, keys, kind):
    if kind == "discernibility":
        return sum(n * (len(rows) if key == ("*",) * 3 else n) for key, n in Counter(keys).items())
    total = 0
    for place, lines in enumerate(LADDERS.values()):
        pairs = [(row[place], key[place]) for row, key in zip(rows, keys, strict=True)]
        labels = [label for _, label in pairs]
        if kind == "entropy":
            total += sum(math.log2(labels.count(pair[1]) / pairs.count(pair)) for pair in pairs)
        else:
            costs = [(sum(label in line for line in lines) - 1) / (len(lines) - 1) for label in labels]
            total += math.log1p(sum(costs) / len(rows)) / 3
    return total if kind == "entropy" else math.expm1(total)


@pytest.mark.slow
@settings(max_examples=100)
@given(ROWS, REQUESTS)
def test_the_search_equals_brute_force(rows, asked):
    original = original_of(pd.DataFrame(rows, columns=list("abcs")), "abc", HIERARCHIES, sensitive="s")
    candidates = (released(rows, node, asked) for node in product(range(4), range(3), range(2)))
    losses = [loss_of(rows, keys, asked.loss) for keys in candidates if keys]
    if not losses:
        with pytest.raises(CannotMeet):
            make_release(original, asked)
        return
    made = make_release(original, asked)
    keys = list(made.table.frame[list("abc")].itertuples(index=False, name=None))
    assert keys == released(rows, tuple(made.making.levels.values()), asked)
    assert loss_of(rows, keys, asked.loss) == pytest.approx(min(losses))


@pytest.mark.slow
@pytest.mark.parametrize("k", [2, 5, 10, 25, 100])
def test_the_loss_is_no_worse_than_arxs(shared, k):
    arx = json.loads((shared / "arx/figures.json").read_text())["anonymisation"][f"k{k}"]
    made = make_release(adult(shared), make_method(k=k))
    assert made.quality.loss <= arx["loss_score"] + 1e-9  # ARX rounds to ten digits
    assert (made.making.levels, made.risk.suppressed_rows) == (arx["levels"], arx["suppressed_rows"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "asked",
    [
        {"k": 8, "levels": {"age": 1}},
        {"k": 300, "suppression": 0},
        {"k": 5, "t": 0.001, "suppression": 0},
        {"k": 3, "l": 2, "levels": {"age": 1}},
    ],
)
def test_what_is_said_to_work_does(asked):
    original = original_of(people(), ["age", "town"], sensitive="ill")
    with pytest.raises(CannotMeet, match="What would work") as refusal:
        make_release(original, make_method(**asked))
    advice = str(refusal.value).split("What would work")[1]
    changes = [{name: json.loads(value) for name, value in re.findall(r"([klt]) = ([\d.]*\d)", advice)}]
    changes += [{"suppression": float(limit) / 100} for limit in re.findall(r"([\d.]+)%", advice)]
    assert changes[0]
    for change in changes:
        assert make_release(original, make_method(**asked | change)).risk.k >= (asked | change)["k"]


def test_levels_set_by_hand_are_used_and_checked():
    original = original_of(people(), ["age", "town"])
    made = make_release(original, make_method(k=1, levels={"AGE": 2}))
    assert made.making.levels == {"age": 2, "town": 0}
    assert set(made.table.labels("age")) == {f"[{n}, {n + 9}]" for n in range(20, 80, 10)}
    with pytest.raises(InputError, match="'age' has no level 9"):
        make_release(original, make_method(levels={"age": 9}))


def test_a_table_that_breaks_the_guarantee_is_withheld(monkeypatch):
    monkeypatch.setattr(lattice.Lattice, "surely_suppressed", lambda self, group: self.absent)
    with pytest.raises(CannotMeet, match=r"k = [1-4],.*withheld"):
        make_release(original_of(people(), ["age", "town"]), make_method())


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(search, "MOST_WORK", 5000 * 30)
    made = make_release(original_of(people(), ["age", "town", "height", "born"]), make_method())
    assert plain(made.making)["search"]["optimal"] is False
    assert "too many to search" in made.output.warnings[0]
