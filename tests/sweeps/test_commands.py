import json

import pandas as pd
import pytest

import utility_core
from tests.anonymization.tables import people
from tests.samples import SECRET

QI = ("--qi", "age,height,town")
QUICK = ("--classifiers", "naive_bayes", "--folds", 3)
RISK_KEYS = ("rows", "suppressed_rows", "equivalence_classes", "k", "l", "t", "highest_risk", "average_risk")


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people(600).to_csv("people.csv", index=False)
    return "people.csv"


@pytest.mark.slow
@pytest.mark.parametrize("method", ["full-domain", "mondrian", "mdav", "noise", "rotation"])
def test_risk_finds_in_the_written_file_what_anonymize_reported(run_cli, table, method):
    roles = (*QI, "--sensitive", "job", "--json")
    code, out, _ = run_cli(
        "anonymize",
        table,
        *roles,
        "--drop",
        "name",
        "--method",
        method,
        "--no-shuffle",
        "--force",
        "--out",
        "r.csv.gz",
    )
    made = json.loads(out)
    assert code == 0
    assert ("levels" in made) == (method == "full-domain")
    assert made["untouched_columns"][-3:] == ["born", "job", "ill"]
    assert pd.read_csv("r.csv.gz")["born"].tolist() == people(600)["born"].tolist()
    for extra in ((), ("--original", table)):
        measured = json.loads(run_cli("risk", "r.csv.gz", *roles, *extra)[1])
        assert [measured[key] for key in RISK_KEYS] == [made[key] for key in RISK_KEYS]
    assert measured["linked_share"] == made["linked_share"]
    assert (made["linked_share"] is not None) == (method in ("noise", "rotation"))


def test_a_target_turns_on_its_search_unless_a_loss_is_named(run_cli, table):
    command = ("anonymize", table, *QI, "--target", "ill", *QUICK, "--out", "r.csv", "--json")
    assert json.loads(run_cli(*command)[1])["search"]["goal"] == "target"
    assert json.loads(run_cli(*command, "--loss", "entropy")[1])["search"]["goal"] == "entropy"


def test_a_hierarchy_file_and_levels_by_hand_make_a_shuffled_release(run_cli, table, tmp_path):
    (tmp_path / "towns.csv").write_text("A;West;*\nB;West;*\nC;East;*\nD;East;*\nE;East;*\n")
    flags = ("--hierarchy", "town=towns.csv", "--level", "town=1", "--force", "--out", "r.parquet")
    code, out, err = run_cli("anonymize", table, "--qi", "town", *flags)
    release = pd.read_parquet("r.parquet")
    assert (code, set(release["town"])) == (0, {"East", "West"})
    assert release["name"].tolist() != people(600)["name"].tolist()
    assert "Levels: town 1." in out
    assert "still carries 'name'" in err


@pytest.mark.slow
def test_sweep_writes_the_release_that_it_recommends(run_cli, table):
    flags = ("--target", "ill", "--k", "5,20", "--k", 150, "--tolerance", 0.8, "--drop", "name", *QUICK)
    code, out, _ = run_cli("sweep", table, *QI, *flags, "--out", "best.csv", "--json")
    document = json.loads(out)
    assert (code, [one["k"] for one in document["releases"]]) == (0, [5, 20, 150] * 2)
    enough = [
        one for one in document["releases"] if one["classifiers"]["naive_bayes"]["gain_kept"]["low"] >= 0.8
    ]
    written = json.loads(run_cli("risk", "best.csv", *QI, "--json")[1])
    assert written["k"] == max(one["risk"]["k"] for one in enough)
    assert written["l_reason"] == "no sensitive column is chosen"
    text = run_cli("sweep", table, "best.csv", *QI, *flags, "--methods", "mdav")[1]
    assert "The safest release" in text
    assert "best.csv" in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("anonymize", "--k", 601, "--method", "mondrian"), "at most 600"),
        (("anonymize", "--level", "age=1"), "What would work"),
        (("anonymize", "--level", "age"), "as age=2"),
        (("anonymize", "--hierarchy", "age"), "as age=age.csv"),
        (("anonymize", "--hierarchy", "age=absent.csv"), "Cannot read"),
        (("anonymize", "--drop", "nmae"), "Did you mean 'name'"),
        (("anonymize", "--out", "people.csv"), "also an input"),
        (("anonymize", "--out", "r.ods"), ".parquet"),
        (("anonymize", "--t", "nan", "--sensitive", "job"), "t cannot be nan"),
        (("sweep", "--utility", "auc"), "No target"),
        (("sweep", "--target", "ill", "--k", "2,x"), "whole numbers"),
        (("sweep", "--target", "ill", "--k", 900), "no release to show"),
        (("sweep", "--target", "ill", "--methods", "mondrain"), "Did you mean"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(run_cli, table, tmp_path, arguments, message):
    code, out, err = run_cli(arguments[0], table, *QI, "--out", "r.csv", *arguments[1:])
    assert (code, out) == (2, "")
    assert message in err
    assert [path.name for path in tmp_path.iterdir()] == [table]


@pytest.mark.slow
def test_python_gives_the_commands_documents_and_file(run_cli, table, tmp_path):
    roles = {"quasi_identifiers": ["age", "height", "town"], "drop": "name", "secret": SECRET}
    flags = (*QI, "--drop", "name", "--secret", SECRET, "--json")
    made = utility_core.anonymize(table, method="noise", noise=0.5, force=True, **roles)
    code, out, _ = run_cli(
        "anonymize", table, *flags, "--method", "noise", "--noise", 0.5, "--force", "--out", "r.csv"
    )
    made.write("own.csv")
    assert (code, json.loads(out)) == (0, made.to_dict())
    assert (tmp_path / "own.csv").read_bytes() == (tmp_path / "r.csv").read_bytes()
    assert made.table["height"].tolist() == pd.read_csv("r.csv")["height"].tolist()
    swept = utility_core.sweep(table, k=[5, 20], **roles)
    assert json.loads(run_cli("sweep", table, *flags, "--k", "5,20")[1]) == swept.to_dict()


@pytest.mark.slow
@pytest.mark.parametrize("command", [("anonymize",), ("sweep", "--k", 5, "--tolerance", 0.1)])
def test_a_release_with_a_stop_is_withheld_unless_it_is_forced(run_cli, table, tmp_path, command):
    command = (*command, table, *QI, "--out", "r.csv")
    (tmp_path / "r.csv").write_text("last year's")
    code, out, err = run_cli(*command, "--json")
    assert (code, (tmp_path / "r.csv").read_text()) == (3, "last year's")
    assert '"stop"' in json.dumps(json.loads(out))
    assert "was not written" in err and "Leave out 'name'" in err and "(--drop, --force)" in err
    code, out, _ = run_cli(*command, "--force")
    assert (code, len(pd.read_csv("r.csv"))) == (0, 600)
    assert "Stop: The file still holds" in out


def test_python_withholds_a_release_with_a_stop_too(table, tmp_path):
    roles = {"quasi_identifiers": ["age", "town"]}
    swept = utility_core.sweep(table, methods="mondrian", k=5, **roles)
    for made in (utility_core.anonymize(table, **roles), swept.release("mondrian k=5")):
        with pytest.raises(utility_core.InputError, match="was not written"):
            made.write("r.csv")
        assert not (tmp_path / "r.csv").exists()
        made.write("r.csv", force=True)
        (tmp_path / "r.csv").unlink()


@pytest.mark.slow
@pytest.mark.parametrize("command", [("anonymize",), ("sweep", "--k", 5, "--tolerance", 0.1)])
def test_a_release_is_shuffled_unless_the_order_is_asked_for(run_cli, table, command):
    def born(*flags):
        assert run_cli(*command, table, *QI, "--drop", "name", "--out", "r.csv", *flags)[0] == 0
        return pd.read_csv("r.csv")["born"].tolist()

    true = people(600)["born"].tolist()
    assert born("--no-shuffle") == true
    for shuffled in (born(), born("--shuffle")):
        assert shuffled != true and sorted(shuffled) == sorted(true)


@pytest.mark.slow
def test_the_command_picks_a_privacy_axis_that_ranks_every_release(run_cli, table):
    def axis(method):
        flags = ("--drop", "name", "--methods", method, "--leaf-size", 50, "--k", 5, "--json")
        return json.loads(run_cli("sweep", table, *QI, *flags)[1])["view"]["privacy"]

    assert (axis("mondrian"), axis("mondrian,cart")) == ("k", "reidentified_share")


def test_k_s_coverage_gives_no_share_that_an_identifier_would_belie(run_cli, table):
    said = " ".join(run_cli("anonymize", table, *QI, "--out", "r.csv")[1].split())
    assert "knows 'name' needs nothing else" in said
    assert "knows those too" not in said
