import os
from pathlib import Path

import pytest
from hypothesis import settings

from utility_core.cli.main import main

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """A packed file holds its time of packing, and parallel workers must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.path.parts[-2:]:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def shared():
    """The folder of real files from other tools, which is not part of the project."""
    if not SHARED.is_dir():
        reason = "../shared/data is absent, so the real files of other tools cannot be read"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return SHARED


@pytest.fixture
def run_cli(capsys):
    """Run `utility-lens` in this process: gives (exit code, standard output, standard error)."""

    def run(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run
