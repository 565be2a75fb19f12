"""What a person waits for: starting, compiling, the first result, and a page's redrawing."""

import os
import subprocess
import sys
import tempfile
import time

from benchmarks import adult
from benchmarks.timing import machine, timed
from tests.dashboard import Screen, run
from utility_core.prediction.warm import compile_kernels
from utility_core.workspace.example import example_state
from utility_core.workspace.requests.evaluate import Evaluate


def command(*arguments: str, kernels: str) -> float:
    started = time.perf_counter()
    environment = os.environ | {"NUMBA_CACHE_DIR": kernels}
    subprocess.run(
        [sys.executable, "-m", "utility_core", *arguments], env=environment, check=True, capture_output=True
    )
    return time.perf_counter() - started


def main() -> None:
    print(machine())
    evaluate = ["evaluate", str(adult.ORIGINAL), str(adult.RELEASE), "--target", adult.TARGET]
    evaluate += ["--qi", ",".join(adult.QUASI_IDENTIFIERS)]
    with tempfile.TemporaryDirectory() as kernels:
        print(f"utility-lens --help: {command('--help', kernels=kernels):.2f} s wall")
        print(
            f"utility-lens evaluate, first ever, compiling: {command(*evaluate, kernels=kernels):.1f} s wall"
        )
        print(f"utility-lens evaluate, afterwards: {command(*evaluate, kernels=kernels):.1f} s wall")
    compile_kernels()
    screen = Screen()
    workspace = screen.workspace
    loading = timed(lambda: workspace.replace_all(example_state(workspace.state), ""))
    print(f"Loading the example and making its releases: {loading}")
    print(f"Evaluating its three releases: {timed(lambda: run(workspace, Evaluate))}")
    screen.show("evaluate")
    workspace.runner.fitted.clear()
    print(f"Redrawing the Evaluate page: {timed(screen.show, 5)}; {len(workspace.runner.fitted)} fits")


if __name__ == "__main__":
    main()
