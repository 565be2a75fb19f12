import numpy as np
import pandas as pd
import pytest

import utility_core
from utility_core.measures.measure import Interval
from utility_core.prediction.verdict import usefulness

ROLES = {
    "target": "claim",
    "quasi_identifiers": ["age", "hours"],
    "config": {"n_folds": 5, "active_models": ["logistic_regression"]},
}
HIGH, DOUBTFUL, LOW = Interval(0.99, 0.97, 1.01), Interval(0.96, 0.9, 1.02), Interval(0.6, 0.5, 0.7)


def claims(seed, rows=4000):
    random = np.random.default_rng(seed)
    age, hours = random.uniform(20, 80, rows).round(2), random.normal(40, 8, rows).round(2)
    chance = 1 / (1 + np.exp(2.8 - (age - 50) / 12))
    return pd.DataFrame(
        {"age": age, "hours": hours, "claim": np.where(random.random(rows) < chance, "yes", "no")}
    )


@pytest.mark.parametrize(
    ("kept", "real", "basis", "status"),
    [
        (HIGH, HIGH, "original", "kept"),
        (HIGH, DOUBTFUL, "original", "kept"),
        (HIGH, None, "original", "kept"),
        (HIGH, LOW, "original", "lost"),
        (DOUBTFUL, LOW, "original", "lost"),
        (DOUBTFUL, HIGH, "original", "cannot tell"),
        (LOW, HIGH, "original", "lost"),
        (HIGH, HIGH, "refit", "kept"),
        (HIGH, HIGH, "optimistic", "cannot tell"),
        (LOW, LOW, "optimistic", "lost"),
        (HIGH, None, None, "cannot tell"),
    ],
)
def test_nothing_is_kept_that_real_people_clearly_lose(kept, real, basis, status):
    assert usefulness(kept, real, paired=basis == "original", basis=basis, tolerance=0.95)[0] == status


def test_a_release_into_which_the_target_leaked_is_lost():
    original = claims(0).assign(row=lambda frame: [f"r{n}" for n in range(len(frame))])
    leaked = original["hours"] + 14 * (original["claim"] == "yes") - 1.5
    (result,) = utility_core.evaluate(original, original.assign(hours=leaked), **ROLES).releases
    verdict = result.verdict()
    assert (verdict.gain_kept.low > 1, verdict.status) == (True, "lost")
    assert "on real people it keeps only" in verdict.sentence and "leaked" in verdict.sentence


@pytest.mark.slow
@pytest.mark.parametrize("balanced", [True, False])
def test_balanced_classes_keep_the_ranking_and_spoil_the_probabilities(balanced):
    fresh = claims(1, 12_000)
    release = fresh.groupby("claim").head(1000) if balanced else fresh[:4000]
    evaluation = utility_core.evaluate(claims(0), release.reset_index(drop=True), holdout=claims(2), **ROLES)
    (result,) = evaluation.releases
    scores, verdict = result.classifiers["logistic_regression"], result.verdict()
    assert (verdict.status, scores.real.brier > evaluation.baseline.brier) == ("kept", balanced)
    assert ("probabilities are spoilt" in verdict.sentence, verdict.tone) == (
        balanced,
        "unsure" if balanced else "good",
    )


@pytest.mark.slow
@pytest.mark.parametrize("paired", [False, True])
def test_a_release_with_no_link_to_its_target_is_never_kept_by_the_luck_of_a_slope(paired):
    original, roles, by_luck = claims(0), ROLES | {"quasi_identifiers": ["age"]}, 0
    for seed in range(8):
        release = original if paired else claims(10 + seed)
        release = release.assign(claim=np.random.default_rng(seed).permutation(release["claim"]))
        (result,) = utility_core.evaluate(original, release, holdout=claims(2), **roles).releases
        verdict = result.verdict()
        assert (result.paired, result.lucky_models) == (paired, ("logistic_regression",))
        assert verdict.status != "kept"
        by_luck += verdict.gain_kept.low > 0.95 and "may be luck" in verdict.sentence
    assert by_luck or paired  # whose folds' slopes must all agree, which is rare


def test_a_release_whose_target_was_only_blurred_can_be_kept():
    original = claims(0)
    blurred = original.assign(claim=original["claim"].mask(original.index % 20 == 0, "yes"))
    (result,) = utility_core.evaluate(original, blurred, **ROLES).releases
    assert (result.lucky_models, result.verdict().status) == ((), "kept")


@pytest.mark.slow
def test_people_who_repeat_share_a_fold_though_nobody_names_their_key():
    people = claims(0, 400).assign(sex=["F", "M"] * 200, patient_id=[f"P{7 * n}" for n in range(400)])
    visits = pd.concat([people] * 4, ignore_index=True)
    roles = ROLES | {"config": {"n_folds": 5, "active_models": ["random_forest"]}, "drop": "patient_id"}
    found, named = (
        utility_core.evaluate(visits, visits, **roles, person=key) for key in (None, "patient_id")
    )
    assert found.table().equals(named.table())
    assert sum("share a fold" in text for text in found.warnings) == 1
    assert not any("share a fold" in text for text in named.warnings)


def test_one_outlier_with_many_rows_makes_no_column_give_the_target_away():
    frame = claims(0, 600).assign(cost=np.random.default_rng(0).normal(500, 100, 600).round())
    frame = pd.concat([frame, *[frame[:1].assign(cost=77_777, age=99)] * 150], ignore_index=True)
    roles = {
        "target": "cost",
        "quasi_identifiers": ["age", "twin"],
        "config": {"n_folds": 3, "active_models": ["random_forest"]},
    }
    frame["twin"] = 2 * frame["cost"]
    warnings = utility_core.evaluate(frame, frame, **roles).warnings
    assert [text.split()[0] for text in warnings if "gives the target away" in text] == ["'twin'"]
