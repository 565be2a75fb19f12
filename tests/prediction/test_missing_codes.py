"""Step 4 of the protocol, against plain scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, StandardScaler

from utility_core.api.arguments import read_original
from utility_core.prediction.conditions import Conditions
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.engines import Fit, make_learner
from utility_core.prediction.runner import Runner
from utility_core.prediction.task import PredictionTask
from utility_core.prediction.unseen import Holdout
from utility_core.progress import silent
from utility_core.tables.release import Release
from utility_core.tables.table import Table


def survey(seed, rows=900):
    """Only the missing codes say anything of the target."""
    random = np.random.default_rng(seed)
    pay = random.choice(["N", "R", "", "x"], rows, p=[0.25, 0.15, 0.1, 0.5])
    job = random.choice(["1", "2", "3", "-9", ""], rows, p=[0.4, 0.2, 0.1, 0.2, 0.1])
    odds = np.exp(2.0 * (pay == "N") - 2.0 * (pay == "R") - 1.5 * (job == "-9"))
    ill = np.where(random.random(rows) < odds / (1 + odds), "yes", "no")
    return pd.DataFrame(
        {
            "pay": np.where(pay == "x", random.integers(100, 900, rows).astype(str), pay),
            "job": job,
            "ill": np.where(random.random(rows) < 0.1, "refused", ill),
        }
    )


def banded(frame):
    pay = frame["pay"].map(lambda cell: f"{cell[0]}00-{cell[0]}99" if cell.isdigit() else cell)
    return frame.assign(pay=pay)


def design(frame):
    pay = frame["pay"].str.extract(r"(\d+)(?:-(\d+))?").astype(float).mean(axis=1)
    job = frame["job"].astype(object).where(frame["job"] != "", np.nan)
    return pd.DataFrame({"pay": pay, "job": job, "N": frame["pay"] == "N", "R": frame["pay"] == "R"})


def fitted(model, frame):
    linear = model == "logistic_regression"
    numbers = StandardScaler() if linear else KBinsDiscretizer(10, strategy="uniform", subsample=None)
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), numbers), ["pay"]),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder()), ["job"]),
        (OneHotEncoder(), ["N", "R"]),
    )
    estimator = LogisticRegression(C=1e5, tol=1e-8, max_iter=2000) if linear else MultinomialNB()
    return make_pipeline(columns, estimator).fit(design(frame), frame["ill"])


def answered(frame):
    return frame[frame["ill"] != "refused"]


def plain_auc(model, frame):
    frame, chance = answered(frame), np.zeros(len(answered(frame)))
    for train, test in StratifiedKFold(10, shuffle=True, random_state=42).split(frame, frame["ill"]):
        chance[test] = fitted(model, frame.iloc[train]).predict_proba(design(frame.iloc[test]))[:, 1]
    return roc_auc_score(frame["ill"], chance)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize(("model", "within"), [("logistic_regression", 5e-4), ("naive_bayes", 1e-5)])
def test_every_dataset_shows_the_models_the_missing_codes(model, within, engine):
    frame, other = survey(0), survey(1)
    roles = {"quasi_identifiers": ["pay", "job"], "target": "ill", "column_types": {"job": "categorical"}}
    original = read_original(frame, roles | {"missing": {"job": -9, "ill": "refused"}, "holdout": other})
    config = ClassificationConfig(engine=engine)
    conditions = Conditions(PredictionTask(original), config)
    release = Release(Table.from_frame(banded(frame), "banded"), original)

    def scored(dataset):
        fit = Fit(dataset, make_learner(config, model, dataset.classes), "")
        return next(iter(Runner(jobs=1).scored([fit], silent)))

    def real_auc(dataset, y_true):
        fit = Fit(dataset, make_learner(config, model, dataset.classes), "")
        (predictions,) = Runner(jobs=1).run([fit], silent)
        return roc_auc_score(y_true, predictions.values[dataset.real_rows.slot, 1])

    assert conditions.classes == ("no", "yes")
    assert scored(conditions.input).scores.auc == pytest.approx(plain_auc(model, frame), abs=within)
    output, expected = conditions.output(release), plain_auc(model, banded(frame))
    assert expected > 0.7
    assert not output.suppressed.any()
    assert scored(output.dataset).scores.auc == pytest.approx(expected, abs=within)
    assert real_auc(output.dataset, conditions.y_true) == pytest.approx(expected, abs=within)
    assert scored(conditions.blend(release, ["pay"])).scores.auc == pytest.approx(expected, abs=within)

    holdout, truth = Holdout(conditions), answered(other)["ill"]
    for test, form in ((holdout.input, answered), (holdout.test(release), lambda f: banded(answered(f)))):
        chance = fitted(model, form(frame)).predict_proba(design(form(other)))[:, 1]
        assert real_auc(test.datasets[0], truth) == pytest.approx(roc_auc_score(truth, chance), abs=within)
