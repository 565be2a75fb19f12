"""Regions that are named after one of their towns."""

import numpy as np
import pytest

from tests.dashboard import loaded, run
from tests.fidelity.tables import QIS, banded, released, reordered, survey
from utility_core import compare, risk
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.workspace.requests.evaluate import Evaluate

PEOPLE = survey()
CAPITALS = {"A": "A", "B": "A", "C": "D", "D": "D"}
TOWNS = {
    "town": Hierarchy.from_rows([[town, capital, "A", "*"] for town, capital in CAPITALS.items()], "towns")
}
BY_REGION = PEOPLE.assign(age=banded(PEOPLE.age, 40), town=PEOPLE.town.map(CAPITALS)).drop(columns="id")


def members(towns):
    column = released(PEOPLE, PEOPLE.assign(town=towns), hierarchies=TOWNS).column("town")
    return {
        column.labels[place]: "".join("ABCD"[int(m)] for m in found)
        for place, found in column.members.items()
    }


def test_a_name_stands_for_the_smallest_group_that_accounts_for_its_rows():
    assert members(PEOPLE.town.map(CAPITALS)) == {"A": "AB", "D": "CD"}
    assert members("A") == {"A": "ABCD"}
    assert members(PEOPLE.town.mask((PEOPLE.town == "B") & (PEOPLE.age > 40), "A")) == {
        "A": "AB",
        "B": "B",
        "C": "C",
        "D": "D",
    }


@pytest.mark.parametrize(
    "towns",
    [PEOPLE.town, PEOPLE.town.replace("B", "*"), np.random.default_rng(0).choice(list("ABCD"), 600)],
    ids=["untouched", "blanked", "perturbed"],
)
def test_towns_stay_towns(towns):
    assert all(name == found for name, found in members(towns).items())


@pytest.mark.slow
@pytest.mark.parametrize("release", [BY_REGION, reordered(BY_REGION)], ids=["in order", "shuffled"])
def test_the_release_is_coarsened_and_has_a_k(release):
    roles = {"quasi_identifiers": QIS, "hierarchies": TOWNS}
    result = compare(PEOPLE, release, share="town", **roles)
    assert result.column_table().set_index("column").change["town"] == "coarsened"
    assert set(result.table().status) == {"unavailable"}
    found = risk(release, original=PEOPLE, **roles).to_dict()
    assert (found["kind"], found["k"]) == ("generalised", release.groupby(list(QIS)).size().min())
    assert found["quality"]["columns"]["town"]["granularity_loss"] == pytest.approx(1 / 3)


def test_giving_such_a_hierarchy_outdates_an_evaluation():
    workspace = loaded(PEOPLE, {"regions": BY_REGION}, quasi_identifiers=QIS, target="ill")
    run(workspace, Evaluate)
    workspace.set_hierarchy("town", TOWNS["town"])
    assert workspace.state.status(Evaluate) == "outdated"
