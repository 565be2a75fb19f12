import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.anonymization.tables import original_of, people, release_of
from utility_core.errors import InputError
from utility_core.evaluation.plan import evaluate_releases
from utility_core.figures.trade_off import trade_off
from utility_core.prediction.config import ClassificationConfig
from utility_core.sweeps.choice import choose, decided
from utility_core.sweeps.grid import Grid
from utility_core.sweeps.points import View, points_of
from utility_core.sweeps.run import run_sweep
from utility_core.sweeps.table import PRIVACY_AXES, UTILITY_AXES
from utility_core.sweeps.wording import summary_rows
from utility_core.tables.release import Release

CONFIG = ClassificationConfig(active_models=["naive_bayes"], n_folds=5)
QIS = ["age", "height", "town"]


@pytest.fixture(scope="module")
def original():
    return original_of(people(1500), QIS, target="ill", sensitive="ill", identifiers=("name",))


@pytest.fixture(scope="module")
def swept(original):
    invented = people(1600, seed=1)[[*QIS, "ill"]]
    invented["age"] = [30 if ill == "yes" else 70 for ill in invented["ill"]]
    grid = Grid(
        methods=["full-domain", "mondrian", "noise"], parameters={"k": [5, 100, 400, 9999], "noise": [0.1, 2]}
    )
    return run_sweep(original, grid, CONFIG, loaded=[release_of(invented, original)], secret="s")


def document_of(pairs):
    """A sweep of releases with these values of k and of the gain kept, each give or take 0.02."""
    releases = [
        {
            "name": f"r{place}",
            "method": "loaded",
            "k": k,
            "paired": True,
            "quality": {},
            "risk": {
                "k": k,
                "average_risk": 1 / k,
                "distorted": False,
                "l": None,
                "warnings": [],
                "sensitive": None,
            },
            "classifiers": {
                "naive_bayes": {
                    "gain_kept": {"estimate": kept, "low": kept - 0.02, "high": kept + 0.02},
                    "real_gain_kept": None,
                }
            },
        }
        for place, (k, kept) in enumerate(pairs)
    ]
    return {"model": "naive_bayes", "releases": releases}


@given(st.lists(st.tuples(st.integers(2, 6), st.sampled_from([0.5, 0.9, 0.96, 1.0])), min_size=1, max_size=8))
def test_the_frontier_and_the_choice_equal_their_definitions_on_either_axis(pairs):
    unbeaten = [
        not any(k >= own[0] and kept >= own[1] and (k, kept) != own for k, kept in pairs) for own in pairs
    ]
    best = max((pair for pair in pairs if pair[1] >= 0.95), default=None)
    for view in (View(), View(privacy="average_risk")):
        assert [point.on_frontier for point in points_of(document_of(pairs), view)] == unbeaten
        choice = choose(document_of(pairs), view)
        assert (choice.name and pairs[int(choice.name[1:])]) == best
        assert choice.status == ("lost" if best is None else "kept" if best[1] == 1 else "cannot tell")


def test_a_narrow_pass_names_the_safest_clear_one():
    choice = choose(document_of([(5, 0.99), (50, 0.96)]), View())
    assert "'r1'" in choice.sentence
    assert "clearly keeps it is 'r0' (k = 5)" in choice.caveats[0]


def test_scores_are_those_of_an_evaluation_of_the_same_table(original, swept):
    entry = next(one for one in swept.document["releases"] if one["name"] == "mondrian k=100")
    alone = evaluate_releases(original, [Release(swept.tables[entry["name"]], original)], CONFIG)
    assert (
        entry["classifiers"]["naive_bayes"]["output"]["auc"]
        == alone.releases[0].classifiers["naive_bayes"].output.auc
    )


def test_invented_rows_score_perfectly_but_are_not_ranked(swept):
    entry = decided(swept.document, View())["releases"][-1]
    assert entry["classifiers"]["naive_bayes"]["output"]["auc"] == 1
    assert (entry["paired"], entry["on_frontier"]) == (False, False)
    assert "unpaired" in entry["on_frontier_reason"]


def test_linked_rows_are_never_ranked_against_k(swept):
    for axis in PRIVACY_AXES:
        placed = {p.entry["method"] for p in points_of(swept.document, View(privacy=axis)) if p.placed}
        assert ("noise" in placed) == (axis in ("linked_share", "reidentified_share"))


def test_what_cannot_be_met_is_listed_and_a_sensitive_target_is_warned_of(swept):
    assert [one["settings"]["k"] for one in swept.document["skipped"]] == [9999, 9999]
    assert "itself a disclosure" in swept.document["warnings"][0]
    assert "l = " in choose(swept.document, View()).sentence


def test_the_document_survives_json_and_draws_in_every_view(swept):
    document = json.loads(json.dumps(swept.document, allow_nan=False))
    assert document == swept.document
    for view in [View(privacy=axis) for axis in PRIVACY_AXES] + [View(utility=axis) for axis in UTILITY_AXES]:
        figure, points = trade_off(document, view), points_of(document, view)
        drawn = {
            place: (x, y)
            for t in figure.data
            if t.customdata
            for (place,), x, y in zip(t.customdata, t.x, t.y, strict=True)
        }
        assert drawn == {place: (p.privacy, p.utility) for place, p in enumerate(points) if p.placed}
        assert len(summary_rows(document, view)) == len(points)


def test_a_target_that_nothing_predicts_gets_no_recommendation():
    original = original_of(people(), ["town"], target="job")
    best = choose(run_sweep(original, Grid(parameters={"k": 5}), CONFIG).document, View())
    assert (best.name, best.status) == (None, "nothing to lose")


def test_a_grid_crosses_only_what_each_method_takes(original):
    grid = Grid(
        methods=["full-domain", "mondrian", "mdav"],
        parameters={"k": [2, 5], "l": [2, 3], "suppression": [0, 0.1]},
    )
    assert [settings.key for settings in grid.settings(original)] == ["full-domain"] * 8 + [
        "mondrian"
    ] * 4 + ["mdav"] * 2
    with pytest.raises(InputError, match="at least one value of k"):
        Grid(parameters={"k": []}).settings(original)
