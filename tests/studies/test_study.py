import gzip
import html
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import utility_core
from tests.dashboard import QUICK, loaded, run
from tests.samples import QI, generalised, people
from utility_core import InputError
from utility_core.prediction.runner import Runner
from utility_core.studies.study import read_study, study_bytes
from utility_core.tables import release
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.compare import CompareRequest
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.risk import MeasureRisk
from utility_core.workspace.requests.sweep import Sweep
from utility_core.workspace.requests.who_pays import MeasureColumns
from utility_core.workspace.state import State

FIXTURES = Path(__file__).parents[1] / "fixtures"
VERSION_1 = FIXTURES / "study-v1.ulens"


@pytest.fixture(scope="module")
def state():
    original = people(300, holes=True).replace({"a": "''=odd", "b": "=1+1"}).rename(columns={"hours": "$"})
    bands = generalised(original)
    releases = {"bands": bands, "shuffled": bands.sample(frac=1, random_state=0, ignore_index=True)}
    workspace = loaded(
        original, releases, target="y", quasi_identifiers=QI, sensitive="job", kinds={"$": "categorical"}
    )
    workspace.set_hierarchy("sex", Hierarchy.from_rows([["F", "*"], ["M", "*"]], "mine.csv"))
    workspace.remember("any/tab", [1, 2])
    for kind in (Evaluate, MeasureRisk, CompareRequest, Anonymise):
        run(workspace, kind)
    run(workspace, Sweep, methods=("mondrian",), parameters={"k": (5, 20)})
    run(workspace, MeasureColumns, release="bands", model="naive_bayes")
    return workspace.state


@pytest.fixture
def nothing_fitted(monkeypatch):
    monkeypatch.setattr(Runner, "run", lambda *_, **__: pytest.fail("a model was fitted"))


def documents(state):
    return {slot: state.result(type(own.request)).to_dict() for slot, own in state.runs.items()}


def edited(content, change):
    """A study with `change(name, content)` applied to each entry."""
    source, result = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(result, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, change(name, source.read(name)))
    return result.getvalue()


@pytest.mark.slow
def test_a_study_opens_to_the_same_results_without_fitting_or_pairing(state, nothing_fitted, monkeypatch):
    content = study_bytes(state)
    monkeypatch.setattr(release, "pair", lambda *_: pytest.fail("rows were paired again"))
    study = read_study(content, "s")
    assert documents(study.state) == documents(state)
    assert (study.state.requests, study.state.memory) == (state.requests, state.memory)
    assert (study.state.inputs.digest, study.outdated) == (state.inputs.digest, ())


def test_a_result_of_earlier_settings_stays_marked_so(state, nothing_fitted):
    workspace = loaded()
    workspace.replace_all(state, "")
    workspace.set_config(QUICK.replace(n_folds=5))
    study = read_study(study_bytes(workspace.state), "s")
    assert {"evaluate", "sweep", "columns"} <= set(study.outdated)
    assert "risk" not in study.outdated
    assert documents(study.state) == documents(state)


def test_an_empty_workspace_saves_and_opens():
    assert read_study(study_bytes(State()), "s").original is None


def test_the_version_1_fixture_opens_whole_and_saves_in_todays_format(nothing_fitted):
    study = utility_core.open_study(VERSION_1)
    old = json.loads(zipfile.ZipFile(VERSION_1).read("study.json"))["pages"]
    expected = json.loads(VERSION_1.with_suffix(".json").read_text())
    assert study.results["evaluate"].table()["auc"].tolist() == pytest.approx(expected["auc"])
    assert {"evaluate", "anonymise", "sweep", "mine", "hide"} < set(study.results)
    assert study.results["anonymise"].to_dict()["k"] == old["anonymise"]["result"]["k"]
    swept = study.results["sweep"].to_dict()["releases"]
    assert [own["digest"] for own in swept] == [
        own["digest"] for own in old["trade_off"]["result"]["releases"]
    ]
    assert (study.outdated, study.notices, study.state.memory["learn/Threshold"]) == ((), (), 0.5)
    again = read_study(study_bytes(study.state), "s")
    assert again.to_dict() == study.to_dict()


def numbers(document, path=()):
    """By place. Sentences may be reworded, and keys added."""
    if isinstance(document, dict | list):
        parts = document.items() if isinstance(document, dict) else enumerate(document)
        return {at: own for key, part in parts for at, own in numbers(part, (*path, key)).items()}
    return {path: document} if isinstance(document, int | float) else {}


@pytest.mark.slow
def test_the_version_2_fixture_opens_to_the_numbers_that_it_was_saved_with(nothing_fitted):
    study = utility_core.open_study(FIXTURES / "study-v2.ulens")
    saved = json.loads(gzip.decompress((FIXTURES / "study-v2.json.gz").read_bytes()))
    assert (len(study.results), study.outdated, list(study.releases)) == (11, (), saved["releases"])
    expected = {at: value for at, value in numbers(saved).items() if at[-1] != "distorted"}  # now `kind`
    found = numbers(study.to_dict())
    assert {at: found.get(at) for at in expected} == pytest.approx(expected)
    assert "What anonymising" in utility_core.report(study).html


@pytest.mark.slow
def test_the_version_3_fixture_opens_with_its_codebook_and_recipe(nothing_fitted):
    study = utility_core.open_study(FIXTURES / "study-v3.ulens")
    saved = json.loads(gzip.decompress((FIXTURES / "study-v3.json.gz").read_bytes()))
    assert (study.outdated, list(study.results)) == ((), list(saved["results"]))
    expected, found = numbers(saved), numbers(study.to_dict())
    assert {at: found.get(at) for at in expected} == pytest.approx(expected)
    assert [step.key for step in study.results["anonymise"].recipe.steps] == ["top_code", "pram"]
    assert study.codebook and "What was done to each column" in utility_core.report(study).html


def test_results_of_a_replaced_original_are_left_out_of_a_version_1_study_and_named(shared, nothing_fitted):
    study = utility_core.open_study(shared / "studies/v1_replaced_original.ulens")
    assert len(study.original) == 5000
    assert "sweep" not in study.results
    assert any(notice.startswith("The sweep was left out") for notice in study.notices)


def test_rules_and_scorecards_of_a_version_1_study_are_kept(shared, nothing_fitted):
    study = utility_core.open_study(shared / "studies/v1_rules_and_scorecards.ulens")
    assert sum("score" in slot for slot in study.results) == 3
    assert {"mine", "hide"} < set(study.results)
    assert (len(study.releases), study.notices) == (3, ())


@pytest.mark.slow
@pytest.mark.parametrize("name", ["v1_replaced_original", "v1_rules_and_scorecards"])
def test_the_command_reports_on_a_study_with_no_evaluation(shared, name, run_cli, tmp_path):
    code, _, err = run_cli("report", shared / f"studies/{name}.ulens", "--out", tmp_path / "r.html")
    assert code == 0, err
    study, page = utility_core.open_study(shared / f"studies/{name}.ulens"), (tmp_path / "r.html").read_text()
    page = html.unescape(page.split("<body>")[1])
    assert "evaluate" not in study.results and f"{len(study.original):,} rows" in page
    assert all(notice in page for notice in study.notices)
    assert all(f"<h2>{release}</h2>" in page for release in study.releases)
    assert page.count("Not evaluated") >= len(study.releases)
    assert ("<h2>Rule hiding</h2>" in page) == ("hide" in study.results)


@pytest.mark.slow
def test_the_command_reports_on_a_study(run_cli, tmp_path):
    code, out, _ = run_cli("report", VERSION_1, "--out", tmp_path / "r.html", "--json")
    assert (code, "bands.csv" in json.loads(out)["verdicts"]) == (0, True)
    assert all(
        part in (tmp_path / "r.html").read_text() for part in ("Trade-off", "Rule hiding", "Scorecard")
    )
    assert "its own settings" in run_cli("report", VERSION_1, "--out", tmp_path / "r.html", "--folds", 3)[2]


def times_four(name, content):
    if not name.endswith(".npy"):
        return content
    np.save(file := io.BytesIO(), np.load(io.BytesIO(content)) * 4)
    return file.getvalue()


def with_field(*path, value):
    def change(name, content):
        if name != "study.json":
            return content
        manifest = place = json.loads(content)
        for step in path[:-1]:
            place = place[step]
        place[path[-1]] = value
        return json.dumps(manifest)

    return change


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        times_four,
        with_field("roles", "quasi_identifiers", value=7),
        with_field("config", "n_folds", value="many"),
        with_field("releases", value=[9]),
        with_field("evaluation", "config", "n_folds", value=4),
        with_field("pages", value=[]),
        with_field("pages", "anonymise", "result", "k", value="five"),
        with_field("pages", "trade_off", "result", "releases", value=[{}]),
        with_field("pages", "learn", "k", value="x"),
    ],
)
def test_an_edited_version_1_study_is_refused_as_damaged(change):
    with pytest.raises(InputError, match="damaged"):
        read_study(edited(VERSION_1.read_bytes(), change), "s")


def test_other_edited_cut_and_newer_files_are_refused(state):
    content = study_bytes(state)
    for bad, message in (
        (b"a,b\n", "not a Utility Lens study"),
        (content[:-50], "damaged"),
        (edited(content, times_four), "damaged"),
        (edited(content, with_field("inputs", "roles", "target", value="sex")), "damaged"),
        (edited(content, with_field("format_version", value=99)), "newer"),
    ):
        with pytest.raises(InputError, match=f"'s'.*{message}"):
            read_study(bad, "s")
