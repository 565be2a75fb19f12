"""An evaluation's storage, figures and command."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import utility_core
from tests.samples import QI, evaluate, generalised, people
from utility_core import ClassificationConfig, InputError
from utility_core.evaluation import summary
from utility_core.evaluation.storage import restore_evaluation, store_evaluation
from utility_core.studies.archive import Opened, Writer

TABLE = people().assign(
    pay=lambda f: 40.5 * f.age + 9 * f.hours, weight=lambda f: 1 + f.age % 3, key=lambda f: f.index // 2
)
CONFIG = ClassificationConfig(n_folds=3, active_models=["naive_bayes", "linear_regression"])
ODD = generalised(TABLE).assign(y=TABLE.y.where(TABLE.index > 20, "secret label"))


def evaluated(target="y", **roles):
    releases = {"odd": ODD, "fresh": TABLE.assign(**people(seed=5)).drop(columns="key")}
    return utility_core.evaluate(TABLE, releases, target=target, quasi_identifiers=QI, config=CONFIG, **roles)


def restored(evaluation, damage=lambda stored: None):
    archive = zipfile.ZipFile(io.BytesIO(Writer().finish(store_evaluation(evaluation))))
    stored = Opened(archive, "study").document
    damage(stored)
    return restore_evaluation(stored, evaluation.original, [r.release for r in evaluation.releases], CONFIG)


@pytest.mark.slow
@pytest.mark.parametrize(
    "roles", [{}, {"target": "pay", "sample_weight": "weight", "person": "key"}, {"holdout": people(seed=6)}]
)
def test_a_stored_evaluation_comes_back_whole_and_builds_nothing(roles, monkeypatch):
    evaluation = evaluated(**roles)
    monkeypatch.delattr("utility_core.prediction.conditions.Conditions.__init__")
    again = restored(evaluation)
    assert again.to_dict() == evaluation.to_dict()
    assert [getattr(text, "discreet", text) for text in again.warnings] == [
        getattr(t, "discreet", t) for t in evaluation.warnings
    ]


def output(stored, name):
    return stored["arrays"][stored["releases"][0]["models"][0]["output"][name]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: output(stored, "values").__imul__(4),
        lambda stored: output(stored, "values").__setitem__(0, [1.5, -0.5]),
        lambda stored: output(stored, "values").fill(np.nan),
        lambda stored: output(stored, "slot").fill(-1),
        lambda stored: output(stored, "y_true").fill(2),
        lambda stored: stored.update(folds=1),
        lambda stored: stored.update(classes=["a", "b", "c"]),
        lambda stored: stored.update(target="other"),
        lambda stored: stored["releases"][0].update(name="other"),
        lambda stored: stored["releases"][0]["models"][0].update(name="other"),
        lambda stored: stored["releases"][0].pop("risk"),
    ],
)
def test_impossible_content_is_refused(damage):
    with pytest.raises(ValueError, match=r"predictions|stored evaluation"):
        restored(evaluated(), damage)


def test_a_removed_release_leaves_no_trace():
    evaluation = evaluated()
    evaluation = replace(evaluation, examples=True)
    assert "secret label" in evaluation.to_json()
    assert "secret label" not in evaluation.without(["odd"]).to_json()
    assert "'odd'" not in repr(store_evaluation(evaluation.without(["odd"])))
    assert evaluation.without(["odd", "fresh"]) is None


def test_another_tolerance_changes_the_verdict_and_the_configuration():
    document = evaluated().with_tolerance(0.5).to_dict()
    assert (document["config"]["tolerance"], document["releases"][0]["verdict"]["status"]) == (0.5, "kept")


def test_the_verdict_says_what_else_changed():
    original = people()
    release = original.assign(hours=original.hours.to_numpy()[::-1])
    verdict = evaluate(original, release).releases[0].verdict()
    assert verdict.status == "kept"
    assert "only predicting 'y'" in verdict.caveats[-1]
    assert "'hours' perturbed" in verdict.caveats[-1]
    assert evaluate(original, original).releases[0].verdict().caveats == ()


def test_the_scores_stand_side_by_side():
    evaluation = evaluated()
    own = evaluation.releases[0].classifiers["naive_bayes"]
    row = summary.score_rows(evaluation, evaluation.releases[0]).set_index("Metric").loc["AUC"]
    expected = [f"{scores.auc:.4f}" for scores in (evaluation.baseline, own.input, own.output)]
    assert row[["Baseline", "Input", "Output"]].tolist() == expected
    assert row[summary.CHANGE].startswith(f"{own.output.auc - own.input.auc:+.4f} (")


def test_figures_draw_the_results_and_refuse_the_other_tasks():
    classes, numbers = evaluated(), evaluated("pay")
    curve = classes.releases[0].classifiers["naive_bayes"].output.per_class["c1"].roc
    assert list(classes.roc_figure("odd", "all").data[2].y) == curve.tpr.tolist()
    bands = numbers.prediction_figure().data[0]
    assert np.average(bands.y, weights=bands.customdata[:, 0]) == pytest.approx(TABLE.pay.mean())
    assert 0.95 < np.nansum(numbers.residual_figure().data[1].y) <= 1 + 1e-9
    with pytest.raises(InputError, match="is for a classification"):
        numbers.roc_figure()
    assert classes.releases[0].verdict().sentence in repr(classes)


def test_the_command_evaluates_a_regression_and_prints_its_findings(run_cli, tmp_path):
    paths = tmp_path / "original.csv", tmp_path / "release.csv"
    TABLE.to_csv(paths[0], index=False)
    pd.concat([TABLE] * 2).to_csv(paths[1], index=False)
    arguments = (
        "evaluate",
        *paths,
        "--target",
        "pay",
        "--qi",
        ",".join(QI),
        "--classifiers",
        "linear_regression",
    )
    code, text, _ = run_cli(*arguments, "--features", "job", "--out", tmp_path / "out")
    document = json.loads((tmp_path / "out" / "results.json").read_text())
    assert (code, document["task"], document["features"]) == (0, "regression", ["job"])
    assert document["baseline"].keys() == {"r2", "rmse", "mae", "converged", "calibration", "residuals"}
    assert "Stop: " in text
    assert "RMSE" in text
