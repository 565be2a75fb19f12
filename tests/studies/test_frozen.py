import ast
from dataclasses import asdict, replace
from pathlib import Path

import pandas as pd
import pytest

from tests.dashboard import loaded, run
from tests.samples import QI, generalised, people
from utility_core.studies import kinds
from utility_core.studies.study import read_study, study_bytes
from utility_core.studies.version1 import frozen
from utility_core.studies.version1.frozen.kinds import guessed_kinds
from utility_core.tables.reading import ReadOptions
from utility_core.workspace.requests.evaluate import Evaluate

FIXTURES = Path(__file__).parents[1] / "fixtures"
SHARED = (frozen.__name__, "utility_core.errors", "utility_core.compiled", "utility_core.tables.limits")
CELLS = {
    "x": ["02134", "10001", "94110"],
    "zip": ["2134", "10001", "94110"],
    "age": ["07", "41", "NA"],
    "income": ["N", "100", "250.5"],
    "born": ["1980-01-01T00:00:00+01:00"] * 3,
    "month": ["1952-03", "1961-11", "1970-01"],
    "seen": ["20230623", "20230701", "20221231"],
}


def test_the_frozen_code_imports_none_of_the_main_paths_reading_pairing_or_datasets():
    imported = set()
    for file in Path(frozen.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                imported.add("utility_core" if node.level else node.module)
            elif isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
    own = {name for name in imported if name.startswith("utility_core")}
    assert own
    assert {name for name in own if not name.startswith(SHARED)} == set()


@pytest.mark.parametrize(
    ("rules", "missing", "expected"),
    [
        (1, {}, "numeric numeric numeric categorical date categorical numeric"),
        (2, {}, "categorical categorical numeric categorical date categorical numeric"),
        (2, {"income": ["N"]}, "categorical categorical numeric numeric date categorical numeric"),
    ],
)
def test_each_version_of_the_rules_guesses_as_it_always_did(rules, missing, expected):
    reading = {"separator": ",", "rules": rules}
    about = {"name": "t", "made_from": None, "reading": reading, "options": asdict(ReadOptions())}
    assert " ".join(guessed_kinds(pd.DataFrame(CELLS), about, missing).values()) == expected


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_column_keeps_its_type_and_results_stay_current_when_the_guess_changes(version, monkeypatch):
    if version == 3:
        table = people(200)
        workspace = loaded(table, {"bands": generalised(table)}, target="y", quasi_identifiers=QI)
        run(workspace, Evaluate)
        content = study_bytes(workspace.state)
    else:
        content = (FIXTURES / f"study-v{version}.ulens").read_bytes()
    before, read = read_study(content, "s"), kinds.original_column

    def later_guess(table, name, *rest):
        column = read(table, name, *rest)
        return replace(column, kind="categorical") if name == "age" else column

    monkeypatch.setattr(kinds, "original_column", later_guess)
    after = read_study(content, "s")
    assert "age" not in before.state.inputs.roles.kinds
    assert (after.state.inputs.roles.kinds["age"], after.outdated) == ("numeric", ())
    assert after.results["evaluate"].table().equals(before.results["evaluate"].table())
