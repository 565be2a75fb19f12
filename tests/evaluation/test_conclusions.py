"""Intervals, verdicts, real rows and who pays."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.samples import QI, evaluate, generalised, midpoints, people, plain_predictions, release_of
from utility_core import InputError
from utility_core.evaluation.column_losses import SUPPRESSION, column_losses, why_not_by_column
from utility_core.evaluation.who_pays import group_losses, most_unequal
from utility_core.figures.who_pays import group_figure
from utility_core.prediction.real_rows import map_real_rows
from utility_core.prediction.runner import Runner
from utility_core.prediction.uncertainty import PairedEstimates, Z, nadeau_bengio_factor
from utility_core.prediction.verdict import judge

ORIGINAL = people(900)
RELEASE = generalised(ORIGINAL, 40)
SHOWN = ORIGINAL.town != "f"
BEFORE = plain_predictions("naive_bayes", ORIGINAL[QI], ORIGINAL.y)[:, 1]
AFTER = plain_predictions("naive_bayes", midpoints(ORIGINAL, 40).where(SHOWN), ORIGINAL.y, usable=SHOWN)[:, 1]
MEMBER = (ORIGINAL.y == "c1").to_numpy()


@pytest.mark.slow
def test_paired_intervals_are_a_bootstraps_widened_for_training():
    measures = {
        "accuracy": lambda y, p: np.mean((p > 0.5) == y),
        "auc": roc_auc_score,
        "brier": lambda y, p: np.mean((p - y) ** 2),
    }
    samples = np.random.default_rng(0).integers(900, size=(600, 900))
    for metric, interval in (
        evaluate(ORIGINAL, RELEASE).releases[0].classifiers["naive_bayes"].differences.items()
    ):
        score = measures[metric]
        changes = [score(MEMBER[rows], AFTER[rows]) - score(MEMBER[rows], BEFORE[rows]) for rows in samples]
        assert interval.estimate == pytest.approx(score(MEMBER, AFTER) - score(MEMBER, BEFORE), abs=1e-5)
        assert interval.high - interval.estimate == pytest.approx(
            Z * np.std(changes) * nadeau_bengio_factor(4) ** 0.5, rel=0.1
        )


def test_unpaired_intervals_add_the_two_variances():
    own = evaluate(ORIGINAL, people(900, seed=4)).releases[0].classifiers["naive_bayes"]
    variance = sum(s.accuracy * (1 - s.accuracy) / 899 for s in (own.input, own.output))
    interval = own.differences["accuracy"]
    assert interval.high - interval.estimate == pytest.approx(Z * (nadeau_bengio_factor(4) * variance) ** 0.5)


def auc(after, before=0.8, error=0.002):
    return PairedEstimates(before, after, error**2, error**2, 0.0)


@pytest.mark.parametrize(
    ("spread", "status"),
    [
        (auc(0.799), "kept"),
        (auc(0.785), "cannot tell"),
        (auc(0.77), "lost"),
        (auc(0.5, before=0.502), "nothing to lose"),
        (auc(0.8, error=0.2), "cannot tell"),
    ],
)
def test_the_verdict_follows_the_interval_and_the_tolerance(spread, status):
    assert judge({"naive_bayes": spread}, {}, paired=True, tolerance=0.95).status == status


def test_the_ends_of_the_gain_kept_are_where_the_verdict_turns():
    kept = auc(0.77).ratio(0.5)
    assert kept.estimate == pytest.approx(0.9)
    assert auc(0.77).contrast(kept.low, 0.5).low == pytest.approx(0, abs=1e-12)
    assert auc(0.77).contrast(kept.high, 0.5).high == pytest.approx(0, abs=1e-12)


def test_the_best_input_model_decides_and_dissent_is_named():
    verdict = judge(
        {"naive_bayes": auc(0.7), "random_forest": auc(0.85, 0.85)}, {}, paired=True, tolerance=0.95
    )
    assert (verdict.model, verdict.status) == ("random_forest", "kept")
    assert "naive Bayes keeps 66.7%" in verdict.caveats[0]


@pytest.mark.parametrize(
    ("real", "basis", "status"),
    [
        (None, None, "cannot tell"),
        (0.6, "optimistic", "lost"),
        (0.8, "optimistic", "cannot tell"),
        (0.8, "holdout", "kept"),
        (0.8, "refit", "kept"),
    ],
)
def test_an_unpaired_release_is_kept_only_on_unseen_people(real, basis, status):
    tests = {"naive_bayes": auc(real)} if real else {}
    assert judge({"naive_bayes": auc(0.9)}, tests, paired=False, tolerance=0.95, basis=basis).status == status


def test_real_rows_take_the_label_of_the_range_that_holds_them():
    start = ORIGINAL.age // 10 * 10
    release = (
        ORIGINAL.assign(age=[f"[{s}, {s + 10})" for s in start]).drop(columns="hours").sort_values("job")
    )
    age = map_real_rows(release_of(ORIGINAL, release.reset_index(drop=True)))[0]
    assert (age.values[age.codes] == start + 5).all()


def test_where_ranges_overlap_real_rows_take_those_of_their_class():
    cut = np.where(ORIGINAL.sex == "F", 30, 60)
    release = ORIGINAL.assign(
        age=[f"18-{c}" if a <= c else f"{c + 1}-79" for a, c in zip(ORIGINAL.age, cut, strict=True)]
    )
    own = release_of(ORIGINAL, release)
    age = map_real_rows(own)[0]
    assert (age.values[age.codes] == own.column("age").row_values()).all()


def test_unknown_labels_are_learnt_from_exact_pairs_or_the_reason_is_given():
    release = ORIGINAL.assign(town=np.where(ORIGINAL.town < "c", "north", "south"))
    in_order, mixed = evaluate(
        ORIGINAL, [release, release.sample(frac=1, random_state=0, ignore_index=True)]
    ).releases
    assert in_order.classifiers["naive_bayes"].real.auc == in_order.classifiers["naive_bayes"].output.auc
    assert mixed.classifiers["naive_bayes"].real is None
    assert "'town'" in mixed.real_reason


def test_groups_are_those_of_a_plain_group_by():
    evaluation = evaluate(ORIGINAL, RELEASE)
    table = group_losses(evaluation, evaluation.releases[0], "naive_bayes", "town").table.set_index("group")
    rows = ORIGINAL.assign(suppressed=~SHOWN, error_change=(AFTER - MEMBER) ** 2 - (BEFORE - MEMBER) ** 2)
    expected = rows.groupby("town")[["suppressed", "error_change"]].mean()
    assert table.index[0] == "f"
    assert table.loc[expected.index, expected.columns].to_numpy() == pytest.approx(expected.to_numpy())
    assert table["small"].to_dict() == (ORIGINAL.town.value_counts() < 100).to_dict()
    ages = group_losses(evaluation, evaluation.releases[0], "naive_bayes", "age").table
    for band in ages.itertuples():
        words = band.group.split()
        ends = {"up": (0, int(words[-1])), "over": (int(words[-1]) + 1, 99)}.get(words[0])
        assert band.people == ORIGINAL.age.between(*ends or (int(words[0]), int(words[-1]))).sum()


def test_a_columns_loss_is_that_of_changing_it_alone():
    evaluation = evaluate(ORIGINAL, RELEASE)
    table = column_losses(evaluation, evaluation.releases[0], "naive_bayes", Runner()).set_index("column")

    def plain_auc(frame, usable=None):
        return roc_auc_score(MEMBER, plain_predictions("naive_bayes", frame, ORIGINAL.y, usable=usable)[:, 1])

    before, after = roc_auc_score(MEMBER, BEFORE), roc_auc_score(MEMBER, AFTER)
    age_only = plain_auc(midpoints(ORIGINAL, 40))
    suppression_only = plain_auc(ORIGINAL[QI].astype({"sex": object, "town": object}).where(SHOWN), SHOWN)
    assert table.loc["age", "causes"] == pytest.approx(before - age_only, abs=1e-5)
    assert table.loc["age", "returns"] == pytest.approx(suppression_only - after, abs=1e-5)
    assert table.loc[SUPPRESSION, "causes"] == pytest.approx(before - suppression_only, abs=1e-5)
    assert table.loc["sex", "causes"] == 0


def test_who_pays_says_when_it_cannot_know():
    evaluation = evaluate(ORIGINAL, [RELEASE.sort_values("job", ignore_index=True), people(900, seed=4)])
    matched, unpaired = evaluation.releases
    assert group_losses(evaluation, matched, "naive_bayes", "town").sure
    assert not group_losses(evaluation, matched, "naive_bayes", "age").sure
    assert "matched" in why_not_by_column(matched)
    with pytest.raises(InputError, match="unpaired"):
        group_losses(evaluation, unpaired, "naive_bayes", "town")


def test_a_small_group_that_clearly_pays_is_the_headline():
    evaluation = evaluate(ORIGINAL, RELEASE)
    sentence = most_unequal(evaluation, evaluation.releases[0], "naive_bayes")[0].sentence
    assert sentence.startswith(
        "By town, 'f' pays most. 100.0% of it is suppressed, against 0.0% of the rest."
    )


def test_the_headline_names_the_top_bar_and_not_a_handful_of_people():
    original = ORIGINAL.assign(job=ORIGINAL.job.mask(ORIGINAL.index < 6, "few"))
    release = original.astype(object)
    release.loc[(original.job == "few") | ((original.job == "job 2") & (original.index % 3 == 0)), QI] = "*"
    evaluation = evaluate(original, release)
    losses = group_losses(evaluation, evaluation.releases[0], "naive_bayes", "job")
    assert losses.sentence.startswith("By job, 'job 2' pays most.")
    assert group_figure(losses).layout.yaxis.ticktext[0] == "job 2 (small)"


@pytest.mark.slow
def test_suppressing_rows_at_random_seldom_names_a_group():
    named = 0
    for seed in range(20):
        release = ORIGINAL.astype(object)
        release.loc[np.random.default_rng(seed).random(len(release)) < 0.1, QI] = "*"
        evaluation = evaluate(ORIGINAL, release, n_folds=2)
        named += (
            "pays most" in group_losses(evaluation, evaluation.releases[0], "naive_bayes", "job").sentence
        )
    assert named <= 1


def test_noise_is_tested_on_real_values_and_a_rotation_says_why_it_cannot_be():
    noisy = ORIGINAL.assign(age=ORIGINAL.age + np.random.default_rng(0).normal(0, 5, len(ORIGINAL)))
    age = map_real_rows(release_of(ORIGINAL, noisy))[0]
    assert (age.values[age.codes] == ORIGINAL.age).all()
    turned = ORIGINAL.assign(age=0.5 * ORIGINAL.age + 1.3 * ORIGINAL.hours)
    assert "another scale" in evaluate(ORIGINAL, turned).releases[0].real_reason


def test_intervals_are_clustered_by_household_and_scores_stay_the_same():
    change = (AFTER - MEMBER) ** 2 - (BEFORE - MEMBER) ** 2
    home = np.argsort(np.argsort(change)) // 5  # housemates fare alike
    alone, together = (
        evaluate(ORIGINAL.assign(home=home), RELEASE, **key).releases[0].classifiers["naive_bayes"]
        for key in ({}, {"roles": {"household": "home"}})
    )
    totals = np.bincount(home, change - change.mean())
    variance = nadeau_bengio_factor(4) * (totals**2).sum() / 900**2 * 180 / 179
    interval = together.differences["brier"]
    assert together.output.auc == alone.output.auc
    assert interval.high - interval.estimate == pytest.approx(Z * np.sqrt(variance), rel=1e-3)
    assert interval.high - interval.low > 2 * (
        alone.differences["brier"].high - alone.differences["brier"].low
    )


def test_an_unpaired_release_is_clustered_by_its_own_households():
    homes = np.arange(900) // 3
    evaluation = evaluate(
        ORIGINAL.assign(home=homes), people(900, seed=4).assign(home=homes // 2), roles={"household": "home"}
    )
    model = evaluation.releases[0].classifiers["naive_bayes"]
    assert (model.scored_input.rows.clusters.max(), model.scored_output.rows.clusters.max()) == (299, 149)
