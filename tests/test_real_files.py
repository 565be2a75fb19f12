"""Adult, and the releases that other tools made of it."""

import json

import pytest

import utility_core
from utility_core.evaluation.who_pays import most_unequal

TARGET, Q5 = "salary-class", ["age", "sex", "race", "marital-status", "native-country"]
QUICK = {"active_models": ["logistic_regression", "naive_bayes"]}
# Accuracy, AUC, Brier score and sensitivity in plain scikit-learn: tolerance, input, output.
PROTOCOL = {
    "logistic_regression": (
        5e-4,
        (0.752868, 0.804121, 0.146063, 0.307139),
        (0.762814, 0.780969, 0.151198, 0.446457),
    ),
    "naive_bayes": (1e-5, (0.758670, 0.815358, 0.150535, 0.655301), (0.735163, 0.770914, 0.168589, 0.490810)),
    "random_forest": (
        3e-3,
        (0.779259, 0.825106, 0.139775, 0.548215),
        (0.773755, 0.801864, 0.145927, 0.434470),
    ),
}


def on_adult(shared, *releases, config=QUICK):
    paths = [shared / f"{release}.csv.gz" for release in releases]
    return utility_core.evaluate(
        shared / "adult/adult.csv.gz", paths, target=TARGET, quasi_identifiers=Q5, config=config
    )


@pytest.mark.slow
def test_the_command_gives_the_protocols_values(shared, run_cli):
    files = shared / "adult/adult.csv.gz", shared / "arx/adult_k5.csv.gz"
    code, out, _ = run_cli("evaluate", *files, "--target", TARGET, "--qi", ",".join(Q5), "--json")
    document = json.loads(out)

    def figures(scores):
        return scores["accuracy"], scores["auc"], scores["brier"], scores["per_class"][">50K"]["sensitivity"]

    assert (code, document["releases"][0]["suppressed_rows"]) == (0, 1128)
    assert figures(document["baseline"]) == pytest.approx((0.751078, 0.499840, 0.186960, 0), abs=1e-6)
    for model, (tolerance, before, after) in PROTOCOL.items():
        own = document["releases"][0]["classifiers"][model]
        assert figures(own["input"]) == pytest.approx(before, abs=tolerance)
        assert figures(own["output"]) == pytest.approx(after, abs=tolerance)
    assert not document["releases"][0]["classifiers"]["logistic_regression"]["relative_accuracy_reliable"]


@pytest.mark.slow
def test_every_release_evaluates_paired_with_no_further_flag(shared):
    small = [p for p in shared.glob("releases/*.gz") if p.name.startswith(("anonypy", "pandas", "sdcmicro"))]
    q6 = ["age", "education", "occupation", "relationship", "sex", "native-country"]
    for original, releases, qi in (
        ("adult/adult.csv.gz", [*shared.glob("arx/*.gz"), *shared.glob("releases/anjana*")], Q5),
        ("releases/adult_head5000.csv.gz", small, Q5),
        ("releases/anonymity-ml/adult.csv.gz", list(shared.glob("releases/anonymity-ml/*_k*")), q6),
    ):
        config = {"active_models": ["naive_bayes"]}
        result = utility_core.evaluate(
            shared / original, releases, target=TARGET, quasi_identifiers=qi, config=config
        )
        for release in result.releases:
            own = release.classifiers["naive_bayes"]
            assert release.paired, release.name
            assert 0.6 < own.output.auc < own.input.auc + 0.01, release.name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("twins", "suppressed"),
    [
        (("arx/adult_k5", "arx/adult_k5_sorted", "arx/adult_k5_shuffled"), 1128),
        (("arx/adult_k100", "arx/adult_k100_sorted"), 1341),
        (tuple(f"releases/anjana_k10_supp5{end}" for end in ("", "_no_id", "_default_to_csv")), 1020),
    ],
)
def test_twins_in_another_order_or_without_their_id_score_alike(shared, twins, suppressed):
    first, *others = on_adult(shared, *twins, config={}).releases
    for other in others:
        assert (other.paired, other.suppressed_rows) == (True, suppressed)
        for model, own in other.classifiers.items():
            assert own.output.auc == pytest.approx(first.classifiers[model].output.auc, abs=0.002)


@pytest.mark.slow
@pytest.mark.parametrize("end", ["", "_no_id"])
def test_who_pays_leads_with_race_for_anjanas_release(shared, end):
    evaluation = on_adult(shared, f"releases/anjana_k10_supp5{end}")
    losses = most_unequal(evaluation, evaluation.releases[0], "naive_bayes")[0]
    assert losses.sure
    assert losses.suppressed == pytest.approx(0.034, abs=5e-4)
    assert losses.sentence.startswith("By race, 'Other' pays most. 55.")
    assert losses.table.set_index("group").loc["White", "suppressed"] == pytest.approx(0.014, abs=5e-4)
