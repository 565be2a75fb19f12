import json
import warnings
from math import log2

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB

import utility_core
from tests.rules.brute import WORKED
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.disclosure.observer import Models, Observer
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.progress import silent
from utility_core.scorecards import cost
from utility_core.scorecards.clusters import cluster, matched
from utility_core.scorecards.consistency import consistency
from utility_core.scorecards.families import CLASSIFIER, CLUSTERS
from utility_core.tables.constraints.constraint import parse_constraints
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles

KEY = "sixteen letters!"
BAYES = ("--classifiers", "naive_bayes")
QUICK = {"active_models": ["naive_bayes"], "n_folds": 3}


@pytest.fixture(autouse=True)
def quick_clock(monkeypatch):
    monkeypatch.setattr(cost, "_CLOCK_SECONDS", 0.001)


@pytest.fixture
def score(run_cli, tmp_path):
    def run(data, *flags, code=0):
        path = tmp_path / "data.csv"
        path.write_text(data if isinstance(data, str) else data.to_csv(index=False))
        status, text, errors = run_cli("scorecard", path, *flags, "--json")
        assert status == code, errors
        return {method["method"]: method for method in json.loads(text)["methods"]} if code == 0 else errors

    return run


def hide_worked(score, *flags):
    limits = ("--min-support", "0.3", "--min-confidence", "0.7")
    return score("\n".join(map(",".join, WORKED)), "--rule", "A,B => C", *limits, *flags)


def test_patterns_give_the_worked_examples_figures(score):
    methods = hide_worked(score, "--safety-margin", "0.1", "--limit", "lost_rules=60%,ghost_rules=0")
    keys = ("privacy_level", "hiding_failure", "lost_rules", "ghost_rules", "accuracy", "data_quality")
    assert [[method["measures"][key] for key in keys] for method in methods.values()] == [
        pytest.approx([0, 0, 0.8, 0, 46 / 50, 0.2]),
        pytest.approx([0, 0, 0.6, 0, 48 / 50, 0.4]),
        pytest.approx([0, 0, 0.4, 19 / 30, 46 / 50, 11 / 30]),
    ]
    assert [method["status"] for method in methods.values()] == ["fails", "meets", "fails"]
    assert "too small" in methods["cr"]["measures"]["scalability_reason"]


def test_decoys_leave_a_bit_of_doubt_in_each_mark(score):
    measures = hide_worked(score, "--safety-margin", "0.1", "--decoys", "1")["cr"]["measures"]
    assert measures["privacy_level"] == pytest.approx(4 / 10 / -(0.6 * log2(0.6) + 0.4 * log2(0.4)))


def test_a_method_that_fails_or_cannot_run_is_not_called_a_success(score):
    methods = hide_worked(score, "--safety-margin", "0.3", "--limit", "hiding_failure=0")
    assert [method["status"] for method in methods.values()] == ["not_run", "meets", "fails"]
    assert (methods["gih"]["score"], methods["cr2"]["measures"]["privacy_level"]) == (None, None)


@pytest.mark.slow
def test_on_chess_the_algorithm_that_marks_nothing_scores_lowest(shared):
    limits = {"min_support": 0.95, "min_confidence": 0.9}
    result = utility_core.scorecard(shared / "baskets" / "chess.dat.gz", rules="62 => 58", **limits)
    verdicts = result.verdicts().set_index("method")
    assert (verdicts.loc["cr2", "status"], verdicts["score"].idxmin()) == ("fails", "cr2")
    assert "CR2" not in result.conclusion


@pytest.fixture(scope="module")
def people():
    random = np.random.default_rng(3)
    town, job = random.integers(0, 8, 600), random.integers(0, 4, 600)
    return pd.DataFrame(
        {
            "town": np.array(list("abcdefgh"))[town],
            "job": np.array(list("wxyz"))[job],
            "ill": np.where(random.random(600) < 0.1 + town / 9, "yes", "no"),
            "rich": np.where(random.random(600) < 0.1 + job / 4, "yes", "no"),
            "coin": random.choice(["heads", "tails"], 600),
        }
    )


def plain_bayes(features, truth):
    folds = StratifiedKFold(3, shuffle=True, random_state=42)
    chance = cross_val_predict(
        MultinomialNB(), pd.get_dummies(features), truth, cv=folds, method="predict_proba"
    )
    return roc_auc_score(truth, chance[:, 1]), log_loss(truth, chance)


@pytest.mark.slow
def test_blocking_a_classifier_is_measured_as_plain_scikit_learn_measures_it(score, people):
    flags = ("--qi", "town,job", "--sensitive", "ill", "--target", "rich", "--k", "15", "--t", "0.1")
    methods = score(people, *flags, *BAYES)
    original = Original(read_table(people), Roles(quasi_identifiers=("town", "job")))
    release = (
        make_release(original, make_method(method="mondrian", k=15)).table.frame[["town", "job"]].astype(str)
    )
    (before, _), (after, loss) = (
        plain_bayes(table[["town", "job"]], people["ill"]) for table in (people, release)
    )
    gains = [plain_bayes(table[["town", "job"]], people["rich"])[0] - 0.5 for table in (people, release)]
    ill, measures = (people["ill"] == "yes").mean(), methods["mondrian"]["measures"]
    assert measures["hiding_failure"] == pytest.approx((after - 0.5) / (before - 0.5), abs=1e-3)
    assert measures["privacy_level"] == pytest.approx(
        loss / -(ill * np.log(ill) + (1 - ill) * np.log(1 - ill))
    )
    assert measures["utility_kept"] == pytest.approx(gains[1] / gains[0], abs=1e-3)
    assert measures["accuracy"] == pytest.approx((release == people[["town", "job"]]).to_numpy().mean())
    assert methods["t-closeness"]["measures"]["hiding_failure"] < 0.3 < measures["hiding_failure"]
    assert [run["size"] for run in methods["mondrian"]["growth"]["rows"]] == [75, 150, 300, 600]


def test_the_worst_of_several_sensitive_columns_counts(people):
    def mondrian(*sensitive):
        options = {"quasi_identifiers": ["town", "job"], "methods": "mondrian", "k": 15, "config": QUICK}
        return utility_core.scorecard(people, sensitive=sensitive, **options).to_dict()["methods"][0]

    both, ill = mondrian("coin", "ill"), mondrian("ill")
    for key in ("hiding_failure", "privacy_level", "sensitive_auc"):
        assert both["measures"][key] == ill["measures"][key] == both["by_sensitive"]["ill"][key]
    assert both["by_sensitive"]["coin"]["hiding_failure"] is None


def test_published_names_stop_a_method_that_is_within_its_limits(people):
    named = people.assign(email=[f"person{row}@example.org" for row in range(len(people))])
    options = {"quasi_identifiers": ["town", "job"], "sensitive": "ill", "methods": "mondrian", "k": 60}
    stopped, dropped = (
        utility_core.scorecard(named, drop=drop, config=QUICK, **options).verdicts() for drop in ([], "email")
    )
    assert (stopped["status"][0], dropped["status"][0]) == ("stop", "meets")
    assert "'email'" in stopped["reasons"][0][0]


@pytest.mark.slow
def test_synthetic_rows_are_judged_on_the_real_people(people):
    roles = {"quasi_identifiers": ["town", "job"], "sensitive": "ill", "target": "rich", "config": QUICK}
    faithful, blurred = (
        utility_core.scorecard(people, methods="cart", leaf_size=leaf, secret=KEY, **roles).to_dict()
        for leaf in (10, 600)
    )
    kept, lost = (document["methods"][0]["measures"] for document in (faithful, blurred))
    # Fine leaves hand on the link between town and illness, and a single leaf none of it.
    assert kept["hiding_failure"] > 0.85 > 0.6 > lost["hiding_failure"]
    assert kept["utility_kept"] > 0.8
    assert kept["data_quality"] == min(kept["fidelity"], kept["utility_kept"])
    assert (kept["accuracy"], faithful["methods"][0]["setting"][-3:]) == (None, "=10")


def test_a_method_with_no_structural_loss_answers_for_its_fidelity(people):
    numbers = people.assign(age=np.arange(len(people)) % 60)
    roles = {"quasi_identifiers": ["age", "town"], "sensitive": "ill", "config": QUICK}
    (method,) = utility_core.scorecard(numbers, methods="mdav", k=100, **roles).to_dict()["methods"]
    assert method["measures"]["structural_loss"] is None
    assert method["measures"]["data_quality"] == method["measures"]["fidelity"] < 1


def test_further_methods_wait_until_they_are_asked_for():
    standard = [own.key for own in CLASSIFIER.chosen(None)]
    assert standard == ["full-domain", "l-diversity", "t-closeness", "mondrian"]
    assert {"cart", "dp", "local-suppression"} < {own.key for own in CLASSIFIER.chosen("all")}
    assert [own.key for own in CLUSTERS.chosen("all")] == ["noise", "rotation", "mdav"]


def test_nothing_to_predict_and_no_target_do_not_apply(score, people):
    methods = score(people, "--qi", "town,job", "--sensitive", "coin", "--l", "3", *BAYES)
    measures = methods["mondrian"]["measures"]
    assert (measures["hiding_failure"], measures["utility_kept"], measures["consistency"]) == (None,) * 3
    assert measures["data_quality"] == 1 - measures["structural_loss"]
    assert "l of at most 2" in methods["l-diversity"]["error"]


@pytest.mark.parametrize("cells", [["a", "b"], ["30", "40"]])
def test_the_pattern_of_blanks_leaks_to_the_observer(cells):
    table = pd.DataFrame({"x": np.repeat(cells, 100), "ill": ["yes", "no"] * 100})
    original = Original(read_table(table), Roles(quasi_identifiers=("x",), sensitive="ill"))
    release = Release(read_table(table.assign(x=table["x"].where(table["ill"] == "no", "*"))), original)
    observer = Observer(original, Models(ClassificationConfig(active_models=["naive_bayes"]), Runner()))
    assert observer.attack(release.column, "release", silent).auc == 1
    assert not observer.attack(original.column, "original", silent).beats_chance


@pytest.fixture(scope="module")
def blobs():
    random = np.random.default_rng(5)
    points = np.repeat([[0, 0], [10, 0], [0, 10]], 400, axis=0) + random.normal(size=(1200, 2))
    return pd.DataFrame(points * [1, 1000], columns=["x", "y"]).round(4)


def test_distortions_behave_as_theory_says(score, blobs):
    methods = score(blobs, "--family", "clusters", "--qi", "x,y", "--noise", "0.2", "--secret", KEY)
    noise, rotation, mdav = (methods[name]["measures"] for name in ("noise", "rotation", "mdav"))
    assert (rotation["hiding_failure"], rotation["misclassification"], rotation["adjusted_rand"]) == (1, 0, 1)
    assert noise["variance_privacy"] == pytest.approx(0.2**2, rel=0.12)
    assert noise["rms_change"] == pytest.approx(0.2, rel=0.06)
    assert noise["hiding_failure"] == pytest.approx(0.383, abs=0.04)  # P(|z| < 0.5)
    assert mdav["privacy_level"] < noise["privacy_level"]
    assert (mdav["restart_floor"], mdav["data_quality"] > 0.99) == (0, True)


def test_heavy_noise_breaks_clusters_and_constraints(score, blobs):
    flags = ("--methods", "noise", "--noise", "5", "--constraint", "x in -5..15", "--secret", KEY)
    measures = score(blobs, "--family", "clusters", "--qi", "x,y", *flags)["noise"]["measures"]
    assert (measures["misclassification"] > 0.5, measures["consistency"] < 0.4) == (True, True)


@pytest.mark.slow
def test_python_gives_the_commands_document(run_cli, blobs, tmp_path, monkeypatch):
    monkeypatch.setattr(cost, "cpu_seconds", lambda work, pulse: 1.0)
    monkeypatch.setattr(cost, "peak_megabytes", lambda work, pulse: (1.0, True))
    blobs[::4].to_csv(path := tmp_path / "blobs.csv", index=False)
    flags = "--family", "clusters", "--qi", "x,y", "--secret", KEY, "--limit", "data_quality=80%", "--json"
    options = {"quasi_identifiers": ["x", "y"], "secret": KEY, "limits": {"data_quality": 0.8}}
    result = utility_core.scorecard(path, family="clusters", **options)
    assert result.to_dict() == json.loads(run_cli("scorecard", path, *flags)[1])
    assert result.verdicts()["setting"].tolist() == ["α=0.25", "α=0", "k=5"]
    assert (result.to_dict()["data"], result.to_dict()["settings"]["known_rows"]) == ("blobs.csv", 6)


def test_fewer_distinct_rows_than_clusters_raise_no_warning():
    with warnings.catch_warnings(action="error"):
        assert cluster(np.array([[0.0, 1], [2, 3], [0, 1]]), 3).tolist() == [0, 1, 0]


def test_clusters_are_matched_one_to_one():
    assert matched(np.array([0, 0, 0, 1, 2, 2]), np.array([1, 1, 2, 2, 0, 0]), 3).tolist() == [
        0,
        0,
        1,
        1,
        2,
        2,
    ]


@pytest.mark.parametrize(
    ("constraint", "share"),
    [("age in 0..120", 2 / 3), ("age in 25..", 1), ("city in {P, Q}", 3 / 4), ("zip decides city", 3 / 5)],
)
def test_consistency_counts_what_was_true_and_is_now_violated(constraint, share):
    before = pd.DataFrame({"age": [20, 30, 40, 200], "zip": list("aabb"), "city": list("PPQQ")})
    after = pd.DataFrame({"age": ["-3", "*", "35-45", "300"], "zip": list("aabb"), "city": list("Q*RQ")})
    before.loc[4], after.loc[4] = [None, "c", "R"], ["*", "c", "R"]
    original = Original(read_table(before), Roles(quasi_identifiers=("age", "zip", "city")))
    release = Release(read_table(after), original)
    assert consistency(parse_constraints([constraint], original), original.column, release.column) == share


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "Which family"),
        (("--sensitive", "ill", "--qi", "town", "--secret", "1"), "at least 16 characters"),
        (("--family", "patterns"), "(--rule, --min-support, --min-confidence)"),
        (("--family", "clusters", "--qi", "town,job"), "two numeric columns"),
        (
            ("--family", "clusters", "--qi", "town", "--l", "2"),
            "does not use this setting. Leave it out (--l)",
        ),
        (("--sensitive", "town", "--qi", "town"), "also a quasi-identifier"),
        (("--sensitive", "ill", "--qi", "town", "--epsilon", "1"), "Only dp would use"),
        (("--sensitive", "ill", "--qi", "town", "--methods", "gih"), "no method 'gih'"),
        (("--sensitive", "ill", "--qi", "town", "--constraint", "town > 3"), "Cannot read the constraint"),
        (("--sensitive", "ill", "--qi", "town", "--limit", "efficiency"), "NAME=VALUE"),
    ],
)
def test_bad_requests_are_refused(score, people, flags, message):
    assert message in score(people, *flags, code=2)
