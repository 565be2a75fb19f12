import json

import pytest

from tests.rules.brute import WORKED

LIMITS = ("--min-support", "0.3", "--min-confidence", "0.7")


@pytest.fixture
def baskets(tmp_path):
    path = tmp_path / "baskets.txt"
    path.write_text("".join(" ".join(row) + "\n" for row in WORKED))
    return path


@pytest.fixture
def hide(run_cli, baskets):
    def run(algorithm, *flags, out=None):
        out = out or baskets.with_name("out.txt")
        asked = "--rule", "A,B => C", "--algorithm", algorithm, "--decoys", "0"
        return run_cli("hide", baskets, *asked, *LIMITS, "--out", out, *flags)

    return run


def test_mine_counts_and_lists(run_cli, baskets):
    found = json.loads(run_cli("mine", baskets, *LIMITS, "--json", "--list", "--list-itemsets")[1])
    assert (found["transactions"], found["rules"], len(found["rule_list"])) == (10, 11, 11)
    assert {"itemset": "A", "minsup": 0.8, "maxsup": 0.8} in found["itemset_list"]
    assert ["A,", "B", "=>", "C", "visible", "50.00%", "83.33%"] in [
        line.split() for line in run_cli("mine", baskets, *LIMITS)[1].splitlines()
    ]


def test_the_release_is_written_as_it_was_read_and_mines_again(hide, run_cli, baskets):
    out = baskets.with_name("out.txt")
    code, text, _ = hide("cr2", "--safety-margin", "0.1", "--json", "--list")
    report = json.loads(text)
    assert (code, report["marked_cells"], report["hiding_failure"], report["lost_rules"]) == (0, 4, 0, 0.4)
    assert (len(report["lost_rule_list"]), len(report["ghost_rule_list"])) == (4, 19)
    assert report["mark_list"][0] == {"basket": 7, "item": "B", "was": 0, "decoy": False}
    assert out.read_text().splitlines()[6:] == ["A B? D", "A? B D E", "A C", "A? B? D E"]
    again = json.loads(run_cli("mine", out, *LIMITS, "--json", "--list")[1])
    assert (again["unknown_cells"], again["rules"], again["possible_rules"]) == (4, 6, 30)
    (rule,) = (rule for rule in again["rule_list"] if rule["rule"] == "A, B => C")
    assert (rule["state"], rule["minconf"]) == ("uncertain", report["rules"][0]["minconf"])


def test_the_plain_report_names_rules_and_tells_of_reconstruction(hide):
    _, text, _ = hide("gih", "--safety-margin", "0.1")
    assert "GIH hid 1 of 1 sensitive rule by marking 4 cells. That lost 8 of 10" in text
    assert "\nC => A  " in text
    assert "fills every ? with 1 restores the original exactly" in text


def test_a_rule_that_stays_visible_is_reported_and_the_file_withheld_unless_forced(hide, baskets):
    (out := baskets.with_name("out.txt")).write_text("earlier")
    code, text, errors = hide("cr2", "--safety-margin", "0.2")
    assert ("hid 0 of 1" in text, "NOT hidden" in text, "55.56%" in errors) == (True, True, True)
    assert (code, "Wrote" in text, "(--force)" in errors) == (3, False, True)
    code, text, _ = hide("cr2", "--safety-margin", "0.2", "--json")
    assert (code, json.loads(text)["hiding_failure"], out.read_text()) == (3, 1, "earlier")
    assert (hide("cr2", "--safety-margin", "0.2", "--force")[0], out.read_text()) == (0, baskets.read_text())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--rule", "A => Z"), "in no basket"),
        (("--safety-margin", "0.3"), "never finish"),
        (("--safety-margin=-1",), "0 or more"),
        (("--secret", "1"), "at least 16 characters"),
        (("--decoys", "nan"), "from 0 to 1"),
    ],
)
def test_bad_settings_exit_2_and_write_nothing(hide, baskets, flags, message):
    code, text, errors = hide("gih", *flags)
    assert (code, text, message in errors, list(baskets.parent.iterdir())) == (2, "", True, [baskets])


def test_the_input_is_never_overwritten(hide, baskets):
    assert (hide("gih", out=baskets)[0], "?" in baskets.read_text()) == (2, False)
