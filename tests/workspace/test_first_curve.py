import os
import subprocess
import sys

import pytest

from tests.samples import QI, generalised, people
from utility_core import ClassificationConfig
from utility_core.evaluation.sketch import sketches
from utility_core.prediction.runner import Runner
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles

FIRST_CURVE = """
from numba.core import event
from utility_core.prediction.engines import COMPILING
from utility_core.figures.curves import roc_figure
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.workspace import Workspace

COMPILING.update(["logistic_regression", "random_forest"])
with event.install_recorder("numba:compile") as compiled:
    for name in ("census", "hospital"):
        workspace = Workspace()
        workspace.load_example(name)
        workspace.start(Evaluate).wait_for_anything(300)
        evaluation = workspace.provisional(Evaluate).evaluation
        ((model, result),) = evaluation.releases[0].classifiers.items()
        roc_figure(result.conditions, evaluation.classes[0])
        print(model, len(compiled.buffer))
"""


@pytest.mark.slow
def test_on_a_fresh_install_the_examples_first_curves_need_no_kernel(tmp_path):
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", FIRST_CURVE], env=fresh, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["naive_bayes 0"] * 2, done.stderr


def test_each_model_joins_the_sketch_as_it_gets_ready():
    original = Original(read_table(people(200)), Roles(target="y", quasi_identifiers=QI))
    release = Release(read_table(generalised(people(200))), original)
    compiling = ["logistic_regression", "random_forest"]

    def finish_one(share, doing):
        if doing.startswith("Compiling"):
            del compiling[0]

    found = sketches(release, ClassificationConfig(n_folds=3), Runner(), finish_one, compiling)
    assert [set(one.evaluation.releases[0].classifiers) for one in found] == [
        {"naive_bayes"},
        {"naive_bayes", "logistic_regression"},
        {"naive_bayes", "logistic_regression", "random_forest"},
    ]
