"""Unpaired releases: copies, pooled labels, holdouts and second runs."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import utility_core
from tests.samples import QI, generalised, people, plain_pipeline, release_of
from utility_core import InputError
from utility_core.provenance.infer import provenance_of
from utility_core.provenance.owners import row_owners
from utility_core.tables.release import Release

ORIGINAL, FRESH, HOLDOUT = (people(600, seed=seed) for seed in range(3))
# The target is noise, so a forest that may grow freely beats chance only by having seen the row.
NOISE = ORIGINAL.assign(y=FRESH.y)
MEMORISING = {"n_estimators": 10, "min_samples_leaf": 1, "max_leaf_nodes": None}
WIDE = [*QI, "job", "hours"]


def run(original, release, model="naive_bayes", qi=QI, **roles):
    config = {
        "n_folds": 4,
        "active_models": [model],
        "classifiers": {"random_forest": {"params": MEMORISING}},
    }
    result = utility_core.evaluate(
        original, release, target="y", quasi_identifiers=qi, config=config, **roles
    )
    return result, result.releases[0], result.releases[0].classifiers[model]


def times(frame, count=5):
    return pd.concat([frame] * count, ignore_index=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "release",
    [
        times(NOISE),
        times(NOISE).sample(frac=1, random_state=0, ignore_index=True),
        times(NOISE.assign(hours=NOISE.hours + np.random.default_rng(0).normal(0, 0.3, 600))),
        NOISE.sample(1500, replace=True, random_state=0, ignore_index=True),
        pd.concat([NOISE, NOISE[:200], people(900, seed=9).assign(y="c0")], ignore_index=True),
    ],
    ids=["five times", "shuffled", "noised first", "resampled", "padded"],
)
def test_no_score_comes_from_rows_that_were_trained_on(release):
    result, _, own = run(NOISE, release, "random_forest", WIDE)
    assert own.real.auc < 0.58
    assert own.output.auc < 0.58
    assert any("kept in one fold" in warning for warning in result.warnings)


def test_a_person_key_keeps_an_unpaired_releases_rows_together():
    keyed = NOISE.assign(patient=NOISE.index)
    visits = times(keyed, 3).assign(age=lambda f: f.age + np.random.default_rng(0).normal(0, 0.01, 1800))
    own = run(keyed, visits[["patient", "age", "y"]], "random_forest", ["age"], person="patient")[2]
    assert own.output.auc < 0.58


@pytest.mark.slow
@pytest.mark.parametrize("columns", [[*QI, "y"], [*QI, "hours", "y"], list(ORIGINAL.columns)])
def test_a_fresh_sample_is_not_taken_for_copies(columns):
    for seed in range(1, 6):
        assert (
            row_owners(provenance_of(release_of(ORIGINAL[columns], people(900, seed=seed)[columns]))) is None
        )


def test_a_stop_stands_in_the_verdict_and_the_json():
    result, release, _ = run(ORIGINAL, times(ORIGINAL))
    assert release.verdict().status != "kept"
    assert "Do not publish" in release.verdict().sentence
    assert result.to_dict()["releases"][0]["risk"]["status"] == "stop"


def test_an_exaggerated_release_is_judged_on_real_rows():
    exaggerated = FRESH.assign(y=np.where(FRESH.age + 14 * (FRESH.sex == "M") > 67, "c1", "c0"))
    _, release, own = run(ORIGINAL, exaggerated)
    assert own.gain_kept.estimate > 1.15
    assert release.verdict().gain_kept == own.real_gain_kept
    assert own.real_gain_kept.estimate < 1.02
    assert "optimistic" in release.verdict(0.1).sentence
    assert release.verdict(0.1).status == "cannot tell"


def test_a_label_for_rare_values_leaves_the_test_on_real_rows():
    pooled = FRESH.assign(town=FRESH.town.replace("f", "_RARE_"))
    plain = plain_pipeline("naive_bayes", ["age"], ["sex", "town"]).fit(pooled, pooled.y)
    real = ORIGINAL.assign(town=ORIGINAL.town.astype(object).where(ORIGINAL.town != "f"))
    expected = roc_auc_score(ORIGINAL.y, plain.predict_proba(real)[:, 1])
    assert run(ORIGINAL, pooled)[2].real.auc == pytest.approx(expected, abs=0.01)


def test_a_holdout_tests_both_tables_models_as_plain_scikit_learn_does():
    holdout = HOLDOUT.assign(job=HOLDOUT.job.replace("job 3", "a new job"))
    _, release, own = run(ORIGINAL, FRESH, holdout=holdout)
    for scores, table in ((own.holdout_input, ORIGINAL), (own.real, FRESH)):
        plain = plain_pipeline("naive_bayes", ["age"], ["sex", "town"]).fit(table, table.y)
        assert scores.auc == pytest.approx(roc_auc_score(holdout.y, plain.predict_proba(holdout)[:, 1]))
    assert release.verdict().gain_kept.estimate == pytest.approx(
        (own.real.auc - 0.5) / (own.holdout_input.auc - 0.5)
    )
    assert (release.real_basis, release.verdict(0.8).status) == ("holdout", "kept")


def test_a_holdout_that_repeats_the_original_is_not_used():
    result, release, _ = run(ORIGINAL, FRESH, holdout=ORIGINAL[:300])
    assert release.real_basis == "optimistic"
    assert any("holdout" in warning and "not used" in warning for warning in result.warnings)
    with pytest.raises(InputError, match="holdout 'holdout' has no column 'age'"):
        run(ORIGINAL, FRESH, holdout=HOLDOUT.drop(columns="age"))


def test_a_paired_release_ignores_the_holdout():
    assert run(ORIGINAL, generalised(ORIGINAL), holdout=HOLDOUT)[1].real_basis == "original"


@dataclass
class Parrot:
    """A generator that gives back whatever it was shown."""

    shown: list = field(default_factory=list)
    kind, keeps_rows, k, declared, private = "synthetic", False, None, False, False

    def remake(self, original):
        self.shown.append(original.table.rows)
        return replace(original.table, name="parrot", made_by=self)


def test_a_generator_made_here_is_run_again_without_each_fold():
    original, parrot = release_of(ORIGINAL, ORIGINAL).original, Parrot()
    made = Release(parrot.remake(original), original)
    _, release, own = run(original, made)
    assert release.real_basis == "refit"
    assert own.real.brier == pytest.approx(own.input.brier, abs=1e-12)
    run(original, made, "logistic_regression")
    assert parrot.shown == [600, 450, 450, 450, 450, 300]  # the last is the attacks'
