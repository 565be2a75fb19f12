import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import utility_core
from tests.samples import QI, generalised, people

TASK = ("--target", "y", "--qi", "age,sex", "--qi", "town", "--classifiers", "naive_bayes")


@pytest.fixture
def files(tmp_path):
    people().to_csv(tmp_path / "original.csv.gz", index=False)
    generalised(people()).to_csv(tmp_path / "release.csv", index=False, sep=";")
    return tmp_path / "original.csv.gz", tmp_path / "release.csv"


@pytest.mark.slow
def test_computation_loads_neither_streamlit_nor_plotly():
    code = "import sys, utility_core.cli.evaluate; print({'streamlit', 'plotly'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_the_json_has_the_promised_keys_and_is_the_apis(files, run_cli):
    code, out, _ = run_cli("evaluate", *files, *TASK, "--json")
    document = json.loads(out, parse_constant=pytest.fail)
    release = document["releases"][0]
    model = release["classifiers"]["naive_bayes"]
    assert code == 0
    assert {"format_version", "rows", "target", "classes", "warnings", "baseline", "receipt"} <= set(document)
    assert (release["name"], release["pairing"]["method"], release["pairing"]["paired"]) == (
        "release.csv",
        "position",
        True,
    )
    assert {"engine", "input", "output", "real", "relative_accuracy", "brier_skill_score"} <= set(model)
    assert set(model["differences"]["auc"]) == {"estimate", "low", "high"}
    assert len(model["output"]["per_class"]["c1"]["roc"]["tpr"]) == 100
    assert release["receipt"]["columns"][1]["examples"] == []
    same = utility_core.evaluate(
        *files, target="y", quasi_identifiers=QI, config={"active_models": ["naive_bayes"]}
    )
    assert same.to_dict() == document


def test_the_default_output_is_a_receipt_tables_and_a_verdict(files, run_cli):
    _, out, _ = run_cli("evaluate", *files, *TASK)
    for expected in (
        "separated by semicolons",
        "Paired by position",
        "* -> missing",
        "Brier skill",
        "AUC gain over",
    ):
        assert expected in " ".join(out.split())


def test_a_stop_is_said_once_and_its_remedy_names_the_flag(run_cli, tmp_path):
    table = tmp_path / "named.csv"
    people().assign(email=[f"p{n}@example.org" for n in range(600)]).to_csv(table, index=False)
    said = " ".join(run_cli("evaluate", table, table, *TASK)[1].split())
    assert said.count("Do not publish") == 1
    assert "Leave out 'email' (--drop)" in said


def test_a_flag_overrides_the_configuration_file(files, run_cli, tmp_path):
    config = {"target": "y", "feature_cols": QI, "n_folds": 3, "active_models": ["random_forest"]}
    (tmp_path / "c.json").write_text(json.dumps(config))
    flags = "--config", tmp_path / "c.json", "--classifiers", "naive_bayes", "--qi", "age", "--json"
    document = json.loads(run_cli("evaluate", *files, *flags)[1])
    assert (document["quasi_identifiers"], document["config"]["n_folds"]) == (["age"], 3)
    assert list(document["releases"][0]["classifiers"]) == ["naive_bayes"]


def test_a_reading_flag_can_name_one_file(files, run_cli):
    assert run_cli("evaluate", *files, *TASK, "--separator", ";")[0] == 2
    flags = "--separator", "release.csv=;", "--categorical", "age", "--json"
    document = json.loads(run_cli("evaluate", *files, *TASK, *flags)[1])
    assert document["receipt"]["columns"][1]["type"] == "categorical"


def test_results_on_disk_cannot_run_as_formulas(run_cli, tmp_path):
    people().replace({"c0": "=SUM(A1)", "c1": "@cmd"}).to_csv(tmp_path / "=t.csv", index=False)
    assert (
        run_cli("evaluate", tmp_path / "=t.csv", tmp_path / "=t.csv", *TASK, "--out", tmp_path / "out")[0]
        == 0
    )
    rows = list(csv.DictReader((tmp_path / "out/roc.csv").read_text().splitlines()))
    assert {(row["release"], row["class"]) for row in rows} == {
        ("'=t.csv", "'=SUM(A1)"),
        ("'=t.csv", "'@cmd"),
    }
    assert len(rows) == 4 * 2 * 100
    assert json.loads((tmp_path / "out/results.json").read_text())["classes"] == ["=SUM(A1)", "@cmd"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--target", "yy"), "no column 'yy'"),
        (("--target", "age"), "also a quasi-identifier"),
        (("--classifiers", "forest"), "no model 'forest'"),
        (("--config", "absent.json"), "Cannot read 'absent.json'"),
        (("--jobs", "0"), "cannot be 0. Give 1 or more, or -1 for all (--jobs)"),
        (("--id", "nobody"), "has the id 'nobody'"),
        (("--decimal", "x"), "--decimal cannot be 'x'"),
        (("--sheet", "other.xlsx=A"), "names no file"),
        (("--numeric", "sex"), "cannot be read as numeric"),
    ],
)
def test_bad_input_exits_2_with_a_message_and_no_output(files, run_cli, flags, message):
    code, out, err = run_cli("evaluate", *files, *TASK, *flags, "--json")
    assert (code, out) == (2, "")
    assert message in err


def test_an_unknown_command_gets_the_nearest(run_cli):
    assert "Did you mean 'anonymize'" in run_cli("anonymise")[2]


def test_a_report_never_overwrites_an_input(files, run_cli):
    before = files[1].read_bytes()
    assert run_cli("report", *files, *TASK, "--out", files[1])[0] == 2
    assert files[1].read_bytes() == before


def test_an_error_names_the_flag_in_a_command_and_the_argument_in_python(files, run_cli):
    assert "(--qi)" in run_cli("evaluate", *files, "--target", "y")[2]
    with pytest.raises(utility_core.InputError, match=r"\(quasi_identifiers=\)") as raised:
        utility_core.evaluate(*files, target="y")
    assert "--" not in str(raised.value)


def test_a_terminal_escape_in_a_column_name_is_shown_and_not_obeyed(run_cli, tmp_path):
    (tmp_path / "t.csv").write_text("a\x1b[2J,b\n1,2\n3,4\n")
    code, _, err = run_cli("risk", tmp_path / "t.csv", "--qi", "zzzz")
    assert (code, "\x1b" in err, "a\\x1b[2J" in err) == (2, False, True)


def command(*arguments, **options):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(Path(__file__).parents[1])}
    line = [sys.executable, "-m", "utility_core", *map(str, arguments)]
    return subprocess.run(line, env=environment, stderr=subprocess.PIPE, **options)


@pytest.mark.slow
def test_a_legacy_encoding_of_the_output_stops_nothing(files, tmp_path):
    flags = "--qi", "age", "--method", "noise", "--force", "--out", tmp_path / "o.csv"
    done = command("anonymize", files[0], *flags, stdout=subprocess.PIPE)
    assert (done.returncode, b"noise \\u03b1=0.25" in done.stdout) == (0, True)


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full here")
def test_a_full_standard_output_is_an_error_and_no_traceback(files):
    with Path("/dev/full").open("w") as full:
        done = command("risk", files[0], "--qi", "age", "--json", stdout=full)
    assert (done.returncode, b"Traceback" in done.stderr, b"No space left" in done.stderr) == (2, False, True)


def test_help_and_a_mistyped_flag_wait_for_no_library():
    code = """
import contextlib, sys
from utility_core.cli.main import COMMANDS, main
for command in ["", *COMMANDS]:
    for flag, exit_code in (("--help", 0), ("--qj", 2)):
        try:
            main([*command.split(), flag])
        except SystemExit as stop:
            assert stop.code == exit_code
print({"numpy", "pandas", "pydantic", "streamlit"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("\nset()\n")
