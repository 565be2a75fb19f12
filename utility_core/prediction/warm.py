"""Have the fast engine's kernels compiled, or loaded from the disk's cache, before they are needed.

Compiling holds the interpreter's lock for many seconds, which would stall every page. So a server leaves it
to a process of its own, and loads each model's kernels from the disk as that process finishes them.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

# A server needs it sooner or later, and two threads that begin to import its parts at once can deadlock.
import sklearn.ensemble  # noqa: F401

from utility_core.compiled import NotOnDisk, only_loading
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.dataset import Feature, build_dataset
from utility_core.prediction.engines import COMPILING, make_learner
from utility_core.prediction.models import MODELS
from utility_core.prediction.runner import run_unit
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table


def _pair() -> None:
    ages = np.arange(40)
    original = Original(
        Table.from_frame(pd.DataFrame({"age": ages}), "ages"), Roles(quasi_identifiers=("age",))
    )
    bands = pd.DataFrame({"age": [f"{age}-{age + 9}" for age in ages[::-1][1:] // 10 * 10]})
    Release(Table.from_frame(bands, "bands"), original).pairing  # noqa: B018


def _trials() -> list[tuple[str, Callable[[], object]]]:
    """A tiny use of each kernel, by what it serves. Pairing a shuffled release comes before any fit."""
    row, classes, config = np.arange(40), ("a", "b"), ClassificationConfig()
    features = [Feature(row % 5, np.arange(5.0), categorical) for categorical in (False, True)]
    dataset = build_dataset(features, classes, row % 2, row % 2, row // 20, np.full((2, 2), 0.5))
    learners = (
        make_learner(config, name, classes) for name in sorted(config.models, key=lambda n: MODELS[n].cost)
    )
    fits = [(one.model, partial(run_unit, dataset, one, 0)) for one in learners if one.engine == "fast"]
    return [fits[0], ("pairing", _pair), *fits[1:]]


def compile_kernels(done: Callable[[str], object] = lambda name: None) -> None:
    for name, trial in _trials():
        trial()
        done(name)


def start_compiling() -> threading.Thread:
    COMPILING.update(name for name, _ in _trials())
    thread = threading.Thread(target=_get_ready, daemon=True)
    thread.start()
    return thread


def _get_ready() -> None:
    try:
        with suppress(NotOnDisk), only_loading():
            return compile_kernels(COMPILING.discard)
        command, home = [sys.executable, "-m", __name__], Path(__file__).parents[2]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=home) as process:
            for name in process.stdout or ():
                COMPILING.discard(name.strip())
    finally:
        COMPILING.clear()
    compile_kernels()  # loads them, unless no folder could hold them


if __name__ == "__main__":
    with suppress(BrokenPipeError, KeyboardInterrupt):  # the server has stopped
        compile_kernels(lambda name: os.write(sys.stdout.fileno(), f"{name}\n".encode()))
