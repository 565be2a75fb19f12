import io
import json
import zipfile
from pathlib import Path

import pytest

from utility_core.rules import mining
from utility_core.rules.read import read_baskets
from utility_core.scorecards import cost
from utility_core.studies.study import read_study, study_bytes
from utility_core.studies.version1 import baskets
from utility_core.workspace.requests.rules import Hide, Mine
from utility_core.workspace.requests.scorecard import SCORECARDS, ScoreClusters, ScorePatterns

FIXTURE = Path(__file__).parents[1] / "fixtures" / "study-v1.ulens"


@pytest.fixture(autouse=True)
def nothing_runs_again(monkeypatch):
    monkeypatch.delattr(mining, "_mine")
    monkeypatch.delattr(cost, "cpu_seconds")


def pages(path):
    return json.loads(zipfile.ZipFile(path).read("study.json"))["pages"]


def assert_whole(path, families):
    old, migrated = pages(path), read_study(path.read_bytes(), "old").state
    for state in (migrated, read_study(study_bytes(migrated), "again").state):
        assert len(state.current(Mine).rules) == old["rule_hiding"]["mined"]["rules"]
        results = state.current(Hide).results.values()
        for result, summary in zip(results, old["rule_hiding"]["hidden"]["summaries"], strict=True):
            assert summary.items() <= result.to_dict().items()
            assert str(result.baskets).count("?") == summary["marked_cells"]
        for family in families:
            own, document = old["scorecard"][family], state.current(SCORECARDS[family]).to_dict()
            assert document["requirements"] == {"limits": own["limits"], "weights": own["weights"]}
            for method, stored in zip(document["methods"], own["card"]["methods"], strict=True):
                assert stored["measures"].items() <= method["measures"].items()
                assert (method["growth"], len(method["cautions"])) == (stored["growth"], 1)


@pytest.mark.slow
def test_the_fixture_migrates_whole():
    assert_whole(FIXTURE, ["patterns"])


@pytest.mark.slow
def test_a_scorecard_of_each_family_migrates_whole(shared):
    assert_whole(shared / "studies" / "v1_rules_and_scorecards.ulens", SCORECARDS)


@pytest.mark.slow
def test_a_scorecard_of_a_replaced_table_is_left_out(shared):
    state = read_study((shared / "studies" / "v1_replaced_original.ulens").read_bytes(), "old").state
    assert state.status(ScoreClusters) == "none"


@pytest.mark.slow
def test_results_of_earlier_settings_stay_outdated():
    edited = io.BytesIO()
    with zipfile.ZipFile(FIXTURE) as source, zipfile.ZipFile(edited, "w") as archive:
        manifest = json.loads(source.read("study.json"))
        manifest["pages"]["rule_hiding"]["typed"] = "cereal => milk"
        for name in source.namelist():
            archive.writestr(name, json.dumps(manifest) if name == "study.json" else source.read(name))
    state = read_study(edited.getvalue(), "old").state
    assert [state.status(kind) for kind in (Mine, Hide, ScorePatterns)] == ["current", "outdated", "outdated"]


def test_invoice_lines_stay_as_the_study_read_them():
    content = b"InvoiceNo,StockCode,Description\n1,a,A\n1,b,B\n2,a,A\n"
    source = baskets._source({"name": "i.csv", "options": {}}, content)
    assert [len(read_baskets(content, how).baskets) for how in (source.options, None)] == [3, 2]
