import json

import numpy as np
import pandas as pd
import pytest

import utility_core
from tests.anonymization.tables import people
from tests.samples import SECRET
from utility_core.api.sweep import SweepResult
from utility_core.measures import PRIVACY_AXES, UTILITY_AXES
from utility_core.sweeps.points import View
from utility_core.sweeps.run import candidates_of

CONFIG = {"active_models": ["naive_bayes"], "n_folds": 3}
QIS = ["age", "height", "town"]
FRAME = people(900)[[*QIS, "job", "ill"]]
ROLES = {"quasi_identifiers": QIS, "target": "ill", "config": CONFIG}


def entries(result):
    return {entry["name"]: entry for entry in result.to_dict()["releases"]}


@pytest.fixture(scope="module")
def swept():
    invented = people(1000, seed=1)[[*QIS, "ill"]]
    invented["age"] = [30 if ill == "yes" else 70 for ill in invented["ill"]]
    loaded = {"invented": invented, "repeated": pd.concat([FRAME] * 5, ignore_index=True)}
    grid = {"methods": ["full-domain", "mondrian", "noise"], "k": [5, 100, 9999], "noise": 2}
    return utility_core.sweep(FRAME, loaded, sensitive="ill", secret=SECRET, **grid, **ROLES)


@pytest.mark.slow
def test_scores_are_those_of_an_evaluation_of_the_same_table(swept):
    alone = utility_core.evaluate(FRAME, swept.release("mondrian k=100"), **ROLES)
    row = swept.table().set_index(["release", "measure"]).loc["mondrian k=100", "auc"]
    assert row["value"] == alone.releases[0].classifiers["naive_bayes"].output.auc


def test_invented_and_repeated_rows_score_well_but_are_not_ranked(swept):
    invented, repeated = entries(swept)["invented"], entries(swept)["repeated"]
    assert invented["classifiers"]["naive_bayes"]["output"]["auc"] == 1
    assert (repeated["risk"]["k"], repeated["risk"]["status"]) == (5, "stop")
    for axis in ("k", "reidentified_share"):
        viewed = swept.viewed(privacy=axis, tolerance=0.99)
        assert viewed.recommendation.name not in ("invented", "repeated")
        assert not entries(viewed)["invented"]["on_frontier"]
        assert not entries(viewed)["repeated"]["on_frontier"]


def test_only_the_shared_axis_places_every_kind_and_mixed_kinds_pick_it(swept):
    values = swept.table().dropna(subset="value")
    noised = set(values.loc[values["method"] == "noise", "measure"]) & set(PRIVACY_AXES)
    assert {"reidentified_share", "linked_share"} <= noised
    assert not noised & {"k", "l", "t", "average_risk"}
    assert swept.viewed(privacy="k").to_dict()["view"]["privacy"] == "k"
    assert swept.to_dict()["view"]["privacy"] == "reidentified_share"


def test_what_cannot_be_met_is_listed_and_a_sensitive_target_is_warned_of(swept):
    assert [one["settings"]["k"] for one in swept.to_dict()["skipped"]] == [9999, 9999]
    assert "itself a disclosure" in swept.warnings[0]


def test_the_chart_shows_the_tidy_tables_values_in_every_view(swept):
    assert json.loads(swept.to_json()) == swept.to_dict()
    values = swept.table().dropna(subset="value").pivot(index="release", columns="measure", values="value")
    names = list(entries(swept))
    views = [(axis, "gain_kept") for axis in PRIVACY_AXES]
    for privacy, utility in views + [("k", axis) for axis in UTILITY_AXES if axis in values]:
        drawn = {
            names[place]: [x, y]
            for trace in swept.viewed(privacy=privacy, utility=utility).figure().data
            if trace.customdata
            for (place,), x, y in zip(trace.customdata, trace.x, trace.y, strict=True)
        }
        assert drawn == values[[privacy, utility]].dropna().T.to_dict("list")


def test_an_evaluation_alone_gives_the_choice_of_a_sweep_of_its_releases(swept):
    releases = {name: swept.release(name).table for name in ("mondrian k=5", "mondrian k=100")}
    alone = SweepResult(candidates_of(utility_core.evaluate(FRAME, releases, **ROLES)), View(tolerance=0.5))
    assert alone.recommendation.name == "mondrian k=100"
    assert (
        alone.to_dict() == utility_core.sweep(FRAME, releases, methods=[], tolerance=0.5, **ROLES).to_dict()
    )


def test_requirements_bind_loaded_releases_and_methods_that_cannot_enforce_them(swept):
    loaded = {"theirs": swept.release("mondrian k=5").table}
    asked = {"methods": ["mondrian", "mdav"], "k": 5, "sensitive": "job", "tolerance": 0.1, **ROLES}
    result = utility_core.sweep(FRAME, loaded, t=0.1, **asked)
    assert result.recommendation.name == "mondrian k=5 t=0.1"
    for name in ("theirs", "mdav k=5"):
        assert "where you ask for t = 0.1" in entries(result)[name]["on_frontier_reason"]
    best = utility_core.sweep(FRAME, loaded, l=20, **asked).recommendation
    assert best.name is None
    assert best.sentence.startswith("No release meets your requirements")


def test_with_no_target_fidelity_decides_and_what_was_given_up_is_named():
    result = utility_core.sweep(
        FRAME, quasi_identifiers=QIS, methods="full-domain", k=[5, 200], tolerance=0.01
    )
    blanked = [name for name in QIS if result.release().table[name].isin(["*", np.nan]).all()]
    assert (result.recommendation.name, result.to_dict()["view"]["utility"]) == (
        "full-domain k=200",
        "fidelity",
    )
    assert blanked
    assert all(f"'{name}'" in result.recommendation.sentence for name in blanked)
    between = np.mean([entry["quality"]["fidelity"] for entry in entries(result).values()])
    assert result.viewed(tolerance=between).recommendation.name == "full-domain k=5"


def test_a_release_in_which_an_estimate_fails_is_not_recommended():
    asked = {"quasi_identifiers": QIS, "methods": "mondrian", "k": [3, 900], "tolerance": 0.01}
    assert utility_core.sweep(FRAME, **asked).recommendation.name == "mondrian k=900"
    result = utility_core.sweep(FRAME, mean="age", by="ill", **asked)
    assert result.recommendation.name == "mondrian k=3"
    assert "does not hold" in entries(result)["mondrian k=900"]["on_frontier_reason"]


def test_a_number_is_predicted_with_features_and_weights():
    random = np.random.default_rng(0)
    frame = FRAME.assign(pay=FRAME["age"] + random.normal(0, 5, 900), weight=random.uniform(1, 3, 900))
    roles = {"quasi_identifiers": QIS, "target": "pay", "features": "job", "sample_weight": "weight"}
    config = {"active_models": ["linear_regression"], "n_folds": 3}
    result = utility_core.sweep(frame, methods="full-domain", k=20, tolerance=0.9, config=config, **roles)
    assert "keeps 90% of the R² is 'full-domain k=20 for the target'" in result.recommendation.sentence
    assert {"r2", "rmse"} < set(result.table()["measure"]) and "auc" not in set(result.table()["measure"])


@pytest.mark.slow
def test_synthetic_releases_are_ranked_by_their_score_on_unseen_people():
    result = utility_core.sweep(
        FRAME, methods="cart", leaf_size=[10, 600], privacy=None, tolerance=0.5, **ROLES
    )
    kept = result.table().query("measure == 'gain_kept'").set_index("release")["value"]
    assert result.recommendation.name == "cart leaf=10"
    for name, entry in entries(result).items():
        assert kept[name] == entry["classifiers"]["naive_bayes"]["real_gain_kept"]["estimate"]
        assert entry["real_basis"] == "refit"
        assert "membership_advantage" in entry["risk"]


def test_a_claimed_epsilon_is_shown_as_a_claim(swept):
    fresh, holdout = (people(900, seed=seed)[FRAME.columns] for seed in (1, 2))
    loaded = {"theirs": fresh, "real rows": swept.release("mondrian k=100").table}
    options = {"read_options": {"claimed_epsilon": 2}, "tolerance": 0.1, "holdout": holdout}
    result = utility_core.sweep(FRAME, loaded, methods=[], **options, **ROLES)
    best = result.recommendation
    assert entries(result)["real rows"]["risk"]["status"] == "stop"
    assert "theirs (claims ε=2)" in best.sentence
    assert "Nothing here checks it" in best.caveats[-1]


def test_a_target_that_nothing_predicts_gets_no_recommendation():
    roles = {"quasi_identifiers": "town", "target": "job", "config": CONFIG}
    best = utility_core.sweep(people(), k=5, drop="name", **roles).recommendation
    assert (best.name, best.status) == (None, "nothing to lose")
