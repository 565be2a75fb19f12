"""Small seeded tables, and the protocol in plain scikit-learn with none of the product's code."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OneHotEncoder, OrdinalEncoder, StandardScaler

import utility_core
from utility_core.assessment import Assessment
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles

SECRET = "a secret of some length"
QI = ["age", "sex", "town"]


def people(rows=600, classes=2, seed=0, holes=False):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 80, rows),
            "sex": random.choice(["F", "M"], rows),
            "town": random.choice(list("abcdef"), rows, p=[0.4, 0.25, 0.15, 0.1, 0.07, 0.03]),
            "job": random.choice([f"job {n}" for n in range(12)], rows),
            "hours": random.integers(10, 50, rows),
        }
    )
    score = (
        (frame.age - 48) / 14 + (frame.sex == "M") + frame.town.isin(["b", "e"]) + random.normal(size=rows)
    )
    cuts = np.quantile(score, [0.7] if classes == 2 else 1 - 0.5 ** np.arange(1, classes))
    frame["y"] = [f"c{n}" for n in np.searchsorted(cuts, score)]
    if holes:
        frame["age"] = frame.age.mask(random.random(rows) < 0.08)
        frame["town"] = frame.town.mask(random.random(rows) < 0.08)
    return frame


def generalised(frame, width=20):
    """Ages in bands, and the rows of the rarest town suppressed."""
    start = frame.age // width * width
    release = frame.astype(object).assign(age=[f"{s:g}-{s + width - 1:g}" if s == s else "*" for s in start])
    release.loc[frame.town == "f", QI] = "*"
    return release


def evaluate(original, releases, models=("naive_bayes",), params=None, qi=QI, **config):
    classifiers = {model: {"params": params} for model in models} if params else {}
    config = {"n_folds": 4, "active_models": list(models), "classifiers": classifiers} | config
    return utility_core.evaluate(original, releases, target="y", quasi_identifiers=qi, config=config)


def release_of(original, release, qi=QI, **roles):
    own = Original(read_table(original), Roles(target="y", quasi_identifiers=tuple(qi), **roles))
    return Release(read_table(release, name="release"), own)


def plain_pipeline(model, numeric, categorical, seed=42, **params):
    onehot = OneHotEncoder(handle_unknown="ignore")
    if model == "logistic_regression":
        defaults = {"l1_ratio": 0.5, "C": 1e5, "solver": "saga", "max_iter": 2000, "random_state": seed}
        steps = StandardScaler(), onehot, LogisticRegression(**defaults | params)
    elif model == "naive_bayes":
        steps = KBinsDiscretizer(10, strategy="uniform", subsample=None), onehot, MultinomialNB(**params)
    else:
        defaults = {"n_estimators": 500, "min_samples_leaf": 5, "max_leaf_nodes": 100, "random_state": seed}
        ordinal = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
        steps = "passthrough", ordinal, RandomForestClassifier(**defaults | params)
    columns = [
        ("n", make_pipeline(SimpleImputer(), steps[0]), numeric),
        ("c", make_pipeline(SimpleImputer(strategy="most_frequent"), steps[1]), categorical),
    ]
    return make_pipeline(ColumnTransformer(columns), steps[2])


def plain_predictions(model, train, y, test=None, usable=None, **params):
    """Pooled out-of-fold probabilities, in the folds that `evaluate` above uses."""
    test = train if test is None else test
    usable = np.ones(len(y), bool) if usable is None else np.asarray(usable)
    classes = sorted(set(y))
    pooled = pd.DataFrame(0.0, index=range(len(y)), columns=classes)
    for fit, held in StratifiedKFold(4, shuffle=True, random_state=42).split(train, y):
        fit = fit[usable[fit]]
        pipeline = plain_pipeline(model, ["age"], ["sex", "town"], **params).fit(train.iloc[fit], y.iloc[fit])
        pooled.loc[held, pipeline.classes_] = pipeline.predict_proba(test.iloc[held])
    return pooled.to_numpy()


def midpoints(frame, width=20):
    """What `generalised` should be read as, worked out from the original."""
    return (
        frame[QI]
        .astype({"sex": object, "town": object})
        .assign(age=frame.age // width * width + (width - 1) / 2)
    )


def measure_risk(subject, **options):
    """Without the attacks that need people from outside."""
    return Assessment(subject, **options).checks()
