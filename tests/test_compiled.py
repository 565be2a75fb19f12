import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import utility_core

_PROGRAM = """
import importlib, pkgutil, utility_core
from utility_core.cli.main import main

for module in pkgutil.walk_packages(utility_core.__path__, "utility_core."):
    if not module.name.startswith(("utility_core.ui", "utility_core.__main__")):
        importlib.import_module(module.name)
assert "locked" in utility_core.__file__
raise SystemExit(main(["mine", "baskets.csv", "--min-support", "0.5", "--min-confidence", "0.9"]))
"""


@pytest.mark.slow
def test_every_kernel_loads_and_rules_are_mined_where_no_cache_can_be_written(tmp_path):
    # Permissions do not stop root. A file in the place of each cache folder stops everyone.
    package = tmp_path / "locked" / "utility_core"
    shutil.copytree(Path(utility_core.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in {file.parent for file in package.rglob("*.py")}:
        (folder / "__pycache__").touch()
    (home := tmp_path / "home").touch()
    (tmp_path / "baskets.csv").write_text("bread,milk\nbread,milk,tea\ntea\n")
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(home))
    environment = os.environ | places | {"PYTHONPATH": str(package.parent), "PYTHONUTF8": "1"}
    run = subprocess.run(
        [sys.executable, "-c", _PROGRAM], cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8"
    )
    assert run.returncode == 0, run.stderr
    assert "2 rules" in run.stdout
    assert not list(tmp_path.rglob("*.nbi"))
