"""BLAS keeps to one thread while models are fitted."""

import os
import subprocess
import sys


def test_a_blas_that_a_fit_loads_keeps_to_one_thread_too():
    script = """
from threadpoolctl import threadpool_info
from utility_core.prediction.threads import one_blas_thread
with one_blas_thread:
    import numpy, scipy.linalg
    print({pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"} - {1})
"""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", script], text=True, env=environment) == "set()\n"
