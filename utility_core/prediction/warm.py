"""Have the fast engine's kernels compiled, or loaded from the disk's cache, before they are needed."""

import numpy as np

# A server needs it sooner or later, and two threads that begin to import its parts at once can deadlock.
import sklearn.ensemble  # noqa: F401

from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.dataset import Feature, build_dataset
from utility_core.prediction.engines import make_recipe
from utility_core.prediction.runner import run_unit


def compile_kernels() -> None:
    row, classes, config = np.arange(40), ("a", "b"), ClassificationConfig()
    features = [Feature(row % 5, np.arange(5.0), categorical) for categorical in (False, True)]
    dataset = build_dataset(features, classes, row % 2, row % 2, row // 20, np.full((2, 2), 0.5))
    for name in config.models:
        if (recipe := make_recipe(config, name, classes)).engine == "fast":
            run_unit(dataset, recipe, 0)
