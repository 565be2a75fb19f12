import numpy as np
import pytest
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold

from tests.anonymization.tables import adult, original_of, people
from utility_core.anonymization import for_target
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.evaluation.plan import evaluate_releases
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.folds import make_folds
from utility_core.prediction.runner import Runner
from utility_core.serialise import plain
from utility_core.tables.formats.read import read_table
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.release import Release

RUNNER = Runner()
QUICK = ClassificationConfig(active_models=["naive_bayes"])


@pytest.mark.slow
@pytest.mark.parametrize("k", [2, 5, 10, 25, 100])
def test_the_release_for_the_target_beats_both_of_arxs(shared, k):
    original = adult(shared)
    ours = make_release(original, make_method(k=k, for_target=True))
    names = (f"adult_k{k}.csv.gz", f"adult_k{k}_classification_model.csv.gz")
    releases = [ours.release, *(Release(read_table(shared / "arx" / name), original) for name in names)]
    evaluation = evaluate_releases(
        original, releases, ClassificationConfig(active_models=["random_forest"]), runner=RUNNER
    )
    forests = [release.classifiers["random_forest"] for release in evaluation.releases]
    lost, by_default, by_its_model = (forest.input.auc - forest.output.auc for forest in forests)
    assert ours.risk.k >= k
    assert ours.risk.suppressed_rows <= 0.05 * ours.risk.rows
    assert lost <= by_default / 2
    assert lost < by_its_model


@pytest.mark.slow
@pytest.mark.parametrize("most_ranked", [3000, 40])
def test_the_column_that_predicts_is_spared_on_folds_of_its_own(monkeypatch, most_ranked):
    monkeypatch.setattr(for_target, "_MOST_RANKED", most_ranked)
    original = original_of(people(600), ["age", "town", "job", "height"], target="ill")
    usual = make_release(original, make_method(k=20))
    made = make_release(original, make_method(k=20, for_target=True), config=QUICK)
    search = plain(made.making)["search"]
    assert made.making.levels["age"] < usual.making.levels["age"]
    assert search["whole_lattice"] == (most_ranked == 3000)
    assert search["random_state"] != QUICK.random_state
    assert "other folds" in made.output.notes[0]


def test_the_proxy_tests_suppressed_rows_as_the_mode_and_never_trains_on_them():
    frame = people()
    hierarchies = {"town": Hierarchy.from_rows([[town, "*"] for town in "ABCDE"], "towns")}
    original = original_of(frame, ["town"], hierarchies, target="ill")
    made = make_release(original, make_method(k=40, suppression=0.2, for_target=True), config=QUICK)
    town, ill = made.table.frame["town"].astype(str).to_numpy(), (frame["ill"] == "yes").to_numpy()
    folds, chance = make_folds((frame["ill"] == "yes").to_numpy(), 5, True, 43), np.empty(len(frame))
    assert "*" in town
    for row, label in enumerate(np.where(town == "*", "A", town)):
        alike = ill[(folds != folds[row]) & (town == label)]
        chance[row] = (alike.sum() + 2 * ill[folds != folds[row]].mean()) / (len(alike) + 2)
    assert plain(made.making)["search"]["shortlist"][0]["proxy_auc"] == pytest.approx(
        roc_auc_score(ill, chance)
    )


def test_the_proxy_of_a_weighted_number_is_the_r2_of_each_classs_mean():
    random, frame = np.random.default_rng(0), people()
    frame = frame.assign(
        pay=frame["town"].map(ord) + random.normal(size=400), weight=random.uniform(1, 9, 400)
    )
    original = original_of(frame, ["town"], target="pay", sample_weight="weight")
    config = ClassificationConfig(active_models=["linear_regression"])
    made = make_release(original, make_method(k=2, for_target=True), config=config)
    guess, weight = np.empty(400), frame["weight"] / frame["weight"].mean()
    for train, test in KFold(5, shuffle=True, random_state=43).split(frame):
        town, pay, own = frame["town"].iloc[train], frame["pay"].iloc[train], weight.iloc[train]
        prior = np.average(pay, weights=own)
        means = ((pay * own).groupby(town).sum() + 2 * prior) / (own.groupby(town).sum() + 2)
        guess[test] = frame["town"].iloc[test].map(means)
    expected = r2_score(frame["pay"], guess, sample_weight=weight)
    assert plain(made.making)["search"]["shortlist"][0]["proxy_r2"] == pytest.approx(expected)
