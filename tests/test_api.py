"""Every public function gives what its command prints."""

import json
import re

import pandas as pd
import pytest

import utility_core
from tests.samples import QI, generalised, people

TASK = {"target": "y", "quasi_identifiers": QI, "config": {"n_folds": 3, "active_models": ["naive_bayes"]}}
TASK_FLAGS = "--target y --qi age,sex,town --folds 3 --classifiers naive_bayes"
RULES = {"min_support": 0.2, "min_confidence": 0.6}
RULE_FLAGS = "baskets.txt --min-support 0.2 --min-confidence 0.6"
CALLS = {
    "evaluate": (f"o.csv r.csv {TASK_FLAGS}", ["o.csv", "r.csv"], TASK),
    "compare": ("o.csv r.csv --qi age,sex,town", ["o.csv", "r.csv"], {"quasi_identifiers": QI}),
    "risk": (
        "r.csv --original o.csv --qi age,sex,town --sensitive job",
        ["r.csv"],
        {"original": "o.csv", "quasi_identifiers": QI, "sensitive": "job"},
    ),
    "anonymize": (
        "o.csv --qi age,sex,town --method mondrian --k 7 --out a.csv",
        ["o.csv"],
        {"quasi_identifiers": QI, "method": "mondrian", "k": 7},
    ),
    "sweep": (
        f"o.csv r.csv {TASK_FLAGS} --methods mondrian --k 3,9",
        ["o.csv", "r.csv"],
        TASK | {"methods": ["mondrian"], "k": [3, 9]},
    ),
    "mine": (RULE_FLAGS, ["baskets.txt"], RULES),
    "hide": (
        f"{RULE_FLAGS} --algorithm cr --rule a=>b --out h.txt --secret sixteen-letters!",
        ["baskets.txt"],
        RULES | {"algorithm": "cr", "rules": ["a=>b"], "secret": "sixteen-letters!"},
    ),
    "report": (f"o.csv r.csv {TASK_FLAGS} --out r.html", ["o.csv", "r.csv"], TASK | {"out": "r.html"}),
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people(200).to_csv("o.csv", index=False)
    generalised(people(200)).to_csv("r.csv", index=False)
    (tmp_path / "baskets.txt").write_text("a b c\na b\nb c\na b d\nc d\n" * 4)


def test_the_public_names_are_the_functions_their_results_and_one_error():
    functions = {name for name in utility_core.__all__ if name.islower()}
    assert functions == {*CALLS, "scorecard", "describe", "open_study"}
    assert {"ClassificationConfig", "Evaluation", "InputError"} <= set(utility_core.__all__)
    assert all(getattr(utility_core, name).__name__ == name for name in utility_core.__all__)


@pytest.mark.slow
@pytest.mark.parametrize("name", CALLS)
def test_a_result_is_its_commands_json_and_names_no_flag(name, run_cli):
    flags, tables, keywords = CALLS[name]
    code, out, err = run_cli(name, *flags.split(), "--json")
    result = getattr(utility_core, name)(*tables, **keywords)
    assert code == 0, err
    assert result.to_dict() == json.loads(out, parse_constant=pytest.fail)
    assert not re.search(r"[ (]--[a-z]", out)
    assert 10 < len(repr(result)) < 1500


def test_a_release_made_from_a_frame_is_a_frame_that_the_other_functions_take():
    original = people(200)
    made = utility_core.anonymize(original, quasi_identifiers=QI, method="mondrian", k=10)
    assert isinstance(made.table, pd.DataFrame)
    assert made.table.groupby(QI).size().min() == made.to_dict()["k"] >= 10
    assert utility_core.evaluate(original, made.table, **TASK).releases[0].paired


def test_a_misspelt_keyword_gets_the_nearest():
    with pytest.raises(TypeError, match="Did you mean 'quasi_identifiers'"):
        utility_core.evaluate("o.csv", "r.csv", target="y", quasi_identifier=QI)
