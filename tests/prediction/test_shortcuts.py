"""What is done by a quicker way gives what the plain way gives."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from utility_core.prediction.fast import bootstrap, forest
from utility_core.prediction.fast.tree import Growth, make_groups
from utility_core.prediction.folds import make_folds
from utility_core.prediction.models import MODELS
from utility_core.prediction.scoring import SCORINGS


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("shuffle", [True, False])
@pytest.mark.parametrize("kind", [StratifiedKFold, KFold])
def test_the_folds_are_scikit_learns(kind, shuffle):
    for seed in range(40):
        random, count = np.random.default_rng(seed), 2 + seed % 9
        y_true = random.permutation(np.r_[np.full(count, 3), random.geometric(0.4, random.integers(90))])
        y_true = y_true.astype(float) if kind is KFold else y_true
        folds = make_folds(y_true, count, shuffle, seed)
        splits = kind(count, shuffle=shuffle, random_state=seed if shuffle else None).split(y_true, y_true)
        for fold, (_, test) in enumerate(splits):
            assert np.array_equal(np.flatnonzero(folds == fold), test)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_knows_its_estimators_parameters(name):
    model = MODELS[name]
    for task in filter(model.serves, SCORINGS):
        known = model.build(task, {}).get_params()
        for parameter in ("random_state", *model.defaults(), *known):
            assert model.takes(task, parameter) == (parameter in known)


@pytest.mark.slow
def test_a_default_evaluation_does_not_import_scikit_learn():
    script = """
import sys, utility_core
rows = "".join(f"{row % 7},{'ab'[row % 2]},{'cd'[row % 3 > 0]}\\n" for row in range(90))
table = ("age,sex,y\\n" + rows).encode()
utility_core.evaluate(table, table, target="y", quasi_identifiers=["age", "sex"]).to_json()
print(sorted({"sklearn", "scipy.stats"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.slow
def test_a_seed_draws_the_bootstrap_that_stored_results_were_made_with():
    place, (drawn, rows) = np.arange(700), np.zeros((2, 700), np.int64)
    urn = bootstrap.make_urn(place % 9 + 1, np.ones(700), 3000)
    state = bootstrap.resample(urn, 5, np.uint64(7), drawn, rows)
    assert (state, drawn @ place, rows @ place) == (10797588462918799904, 1040504, 676779)


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 3, 11])
def test_a_bootstrapped_tree_is_scikit_learns_on_the_same_draws(classes):
    random, count, seed = np.random.default_rng(0), 6000, np.uint64(5)
    train = np.column_stack([random.geometric(p, count) for p in (0.6, 0.3, 0.1, 0.02, 0.5, 1e-5)]).astype(
        float
    )
    y_train = (np.log(train).sum(axis=1) + random.normal(size=count)).astype(int) % classes
    size, (drawn, rows) = random.integers(1, 5, count), np.zeros((2, count), np.int64)
    urn = bootstrap.make_urn(size, np.ones(count), int(size.sum()))
    bootstrap.resample(urn, 2, seed, drawn, rows)
    growth = Growth(6, 1, 2, 99, 25, 0.01, 0.0, False, False)
    groups, stop = make_groups(train, y_train), np.zeros(1, bool)
    votes = forest.grow_forest(groups, urn, size.astype(float), growth, np.array([seed]), train, stop)
    tree = DecisionTreeClassifier(max_leaf_nodes=25, min_weight_fraction_leaf=0.01, random_state=0)
    assert votes == pytest.approx(tree.fit(train, y_train, drawn).predict_proba(train))
