import json
from dataclasses import replace

import pandas as pd
import pytest

import utility_core
from tests.rules.brute import WORKED
from utility_core import InputError
from utility_core.errors import Withheld
from utility_core.rules import wording
from utility_core.rules.example import example_baskets
from utility_core.rules.thresholds import fitting_margin

LISTS = [list(basket) for basket in WORKED]
LIMITS = {"min_support": 0.3, "min_confidence": "70%"}
FLAGS = ("--min-support", "0.3", "--min-confidence", "0.7", "--json", "--list")
PAIRS = pd.DataFrame(
    [(row, item) for row, own in enumerate(LISTS) for item in own], columns=["order", "item"]
)


@pytest.mark.parametrize(
    "baskets",
    [
        LISTS,
        [{*basket, None} for basket in LISTS],
        dict(enumerate(LISTS)),
        pd.Series(LISTS),
        pd.DataFrame({"shop": 1, "bought": LISTS}),
        pd.DataFrame([dict(enumerate(basket)) for basket in LISTS]),
        PAIRS,
        pd.crosstab(PAIRS["order"], PAIRS["item"]).astype(bool),
    ],
)
def test_baskets_may_be_lists_or_frames(baskets):
    result = utility_core.mine(baskets, **LIMITS)
    assert (result.to_dict()["transactions"], len(result.rules)) == (10, 11)
    assert result.rules.set_index("rule").loc["A, B => C", "minconf"] == 5 / 6
    assert repr(result) == "<MiningResult of 10 baskets: 13 frequent itemsets and 11 rules.>"


def test_results_are_the_commands_documents(run_cli, tmp_path):
    path, out = tmp_path / "baskets.csv", tmp_path / "out.csv"
    path.write_text("\n".join(map(",".join, LISTS)))
    assert utility_core.mine(path, **LIMITS).to_dict(rules=True) == json.loads(
        run_cli("mine", path, *FLAGS)[1]
    )
    hidden = utility_core.hide(
        path, [(["A", "B"], "C")], algorithm="cr", safety_margin=0.1, decoys=0, **LIMITS
    )
    flags = "--rule", "A,B=>C", "--algorithm", "cr", "--safety-margin", "0.1", "--decoys", "0", "--out", out
    assert hidden.to_dict(lists=True) == json.loads(run_cli("hide", path, *flags, *FLAGS)[1])
    assert [line.split(",") for line in out.read_text().splitlines()] == hidden.baskets
    assert hidden.baskets[1] == ["A", "B", "C?"]
    assert hidden.rules.loc[0, ["hidden", "minconf", "before_minconf"]].tolist() == [True, 1 / 2, 5 / 6]


@pytest.mark.parametrize(
    ("baskets", "options", "message"),
    [
        (["bread,milk", "tea"], {}, "Basket 1 is a str"),
        (7, {}, "holds no baskets"),
        ([], {}, "holds no item"),
        (LISTS, {"min_support": 30}, r"is 30\. Give a share above 0 and at most 1, .*\(min_support=\)"),
        (LISTS, {"consequents": "all"}, r"\(consequents=\)"),
        (LISTS, {"max_items": 2.5}, r"\(max_items=\)"),
        (PAIRS.assign(a=1).set_axis(["x", "y", "z"], axis=1), {"layout": "pairs"}, r"\(id_column=\)"),
    ],
)
def test_bad_input_names_the_argument(baskets, options, message):
    with pytest.raises(InputError, match=message):
        utility_core.mine(baskets, **LIMITS | options)


def test_a_share_is_worded_in_each_front_ends_units():
    with pytest.raises(InputError) as refusal:
        utility_core.hide(LISTS, "A,B => C", algorithm="gih", safety_margin=0.3, **LIMITS)
    assert "margin (0.3) is not below the minimum support (0.3)" in str(refusal.value)
    assert "margin (30%) is not below the minimum support (30%)" in refusal.value.message.in_percent


def test_the_warning_stays_while_a_filling_restores_the_rules_in_spite_of_decoys():
    options = {"algorithm": "cr", "min_support": 0.03, "min_confidence": 0.6}
    result = utility_core.hide(example_baskets(2000).to_lists(), "nappies => wet wipes", **options)
    assert (result.hidden, result.to_dict()["fillings"][0]["rules_found"]) == (True, 1)
    assert "even with decoys, filling every ? with one value brings back" in result.conclusion


def test_a_tie_is_no_win():
    one = utility_core.hide(LISTS, "A,B => C", algorithm="cr", **LIMITS).summary
    other = replace(one, algorithm="gih", marked_cells=9)
    assert "GIH and CR tie for the least harm" in wording.conclusion([other, one])
    assert "CR did the least harm" in wording.conclusion([replace(other, lost_rule_count=11), one])


@pytest.mark.parametrize("algorithm", ["gih", "cr", "cr2"])
def test_by_default_no_one_filling_restores_the_baskets(algorithm):
    baskets = example_baskets(2000).to_lists()
    limits = {"min_support": 0.03, "min_confidence": 0.6}
    release = utility_core.hide(baskets, "nappies => wet wipes", algorithm=algorithm, **limits).baskets
    assert baskets != [sorted(item.rstrip("?") for item in basket) for basket in release]
    assert baskets != [[item for item in basket if not item.endswith("?")] for basket in release]


def test_baskets_that_do_not_hide_a_rule_are_written_only_by_force(tmp_path):
    result = utility_core.hide(LISTS, "A,B => C", algorithm="cr2", safety_margin=0.2, **LIMITS)
    with pytest.raises(Withheld, match=r"do not hide 'A, B => C'.*\(force=\)"):
        result.write(tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == []
    result.write(tmp_path / "out.csv", force=True)
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 10


def test_results_show_themselves_in_a_notebook_with_users_text_as_text():
    baskets = [["<b>", "c"]] * 9 + [["d"]] * 9
    hidden = utility_core.hide(baskets, "<b> => c", algorithm="cr", **LIMITS)
    for result in (utility_core.mine(baskets, **LIMITS), hidden):
        assert ("&lt;b&gt; =&gt; c" in result._repr_html_(), "<b>" in result._repr_html_()) == (True, False)


@pytest.mark.parametrize(("support", "margin"), [(0.95, 0.01), (0.03, 0.01), (0.01, 0.003), (0.002, 0.0006)])
def test_the_automatic_margin_stays_below_the_thresholds(support, margin):
    assert fitting_margin(support, 0.6) == margin
