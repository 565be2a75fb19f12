import io
import json
import zipfile
from pathlib import Path

import pytest
from utility_core.study import open_study, save_study

from tests.samples import QI, generalised, people
from utility_core import ClassificationConfig, InputError
from utility_core.prediction import runner
from utility_core.tables.read import read_table
from utility_core.workspace import Workspace

VERSION_1 = Path(__file__).parent / "fixtures" / "study-v1.ulens"


@pytest.fixture
def workspace():
    original = people(holes=True).replace({"a": "''=odd", "b": "=1+1"})
    made = Workspace(
        config=ClassificationConfig(n_folds=3, classifiers={"random_forest": {"params": {"n_estimators": 9}}})
    )
    made.set_original(read_table(original.to_csv(index=False, sep=";").encode(), name="people.csv"))
    made.add_release(
        read_table(generalised(original).sample(frac=1, random_state=0, ignore_index=True), name="bands")
    )
    made.set_roles(target="y", quasi_identifiers=tuple(QI), sensitive="job", kinds={"hours": "categorical"})
    made.pages["any"], made.files["../odd name"] = {"k": [1, 2]}, b"content"
    made.evaluate()
    return made


def forbid_fitting(monkeypatch):
    monkeypatch.setattr(runner, "run_unit", lambda *_: pytest.fail("a model was fitted"))


def test_a_study_opens_to_the_same_results_without_fitting(workspace, monkeypatch):
    forbid_fitting(monkeypatch)
    opened = open_study(save_study(workspace), "s")
    assert opened.evaluation.to_json() == workspace.evaluation.to_json()
    assert (opened.roles, opened.pages, opened.files) == (workspace.roles, workspace.pages, workspace.files)
    assert not opened.stale


def test_results_from_earlier_settings_and_removed_releases_are_kept_as_such(workspace, monkeypatch):
    workspace.remove_release("bands")
    workspace.set_roles(quasi_identifiers=("age",))
    forbid_fitting(monkeypatch)
    opened = open_study(save_study(workspace), "s")
    assert opened.stale
    assert opened.release_tables == []
    assert opened.evaluation.to_json() == workspace.evaluation.to_json()


def test_an_empty_workspace_saves_and_opens():
    assert open_study(save_study(Workspace()), "s").table is None


def test_a_version_1_study_still_opens_whole(monkeypatch):
    forbid_fitting(monkeypatch)
    opened = open_study(VERSION_1.read_bytes(), "s")
    expected = json.loads(VERSION_1.with_suffix(".json").read_text())
    assert opened.evaluation.table()["auc"].tolist() == pytest.approx(expected["auc"])
    assert sorted(opened.pages) == expected["pages"]
    assert not opened.stale


def test_other_damaged_and_newer_files_are_refused(workspace):
    content, newer = save_study(workspace), io.BytesIO()
    with zipfile.ZipFile(newer, "w") as archive:
        archive.writestr("study.json", json.dumps({"format": "Utility Lens study", "format_version": 99}))
    for bad, message in (
        (b"a,b\n", "not a Utility Lens study"),
        (content[:-50], "damaged"),
        (newer.getvalue(), "newer"),
    ):
        with pytest.raises(InputError, match=f"'s'.*{message}"):
            open_study(bad, "s")
