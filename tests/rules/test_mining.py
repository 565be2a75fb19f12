import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.rules import brute
from utility_core.errors import InputError
from utility_core.rules.baskets import ONE, Baskets
from utility_core.rules.example import EXAMPLE_THRESHOLDS, PLANTED, example_baskets
from utility_core.rules.mining import mine
from utility_core.rules.read import read_baskets
from utility_core.rules.rule import Rule
from utility_core.rules.thresholds import Thresholds


@pytest.mark.slow
@given(brute.tables(), st.sampled_from([1, 30]), brute.thresholds, st.sampled_from([None, 2, 3, 4]))
def test_itemsets_and_rules_equal_brute_force(rows, copies, limits, max_items):
    limits = replace(limits, max_items=max_items)
    mined = mine(brute.baskets_of(rows * copies), limits)
    table = mined.rule_table()
    assert {rule: tuple(rest) for rule, *rest in table.itertuples(index=False)} == brute.possible_rules(
        rows, limits
    )
    assert table["rule"].is_unique
    assert sorted(mined.itemset_table().itertuples(index=False, name=None)) == sorted(
        (", ".join(items), brute.lo(rows, items) / len(rows), brute.hi(rows, items) / len(rows))
        for items in brute.subsets(brute.ITEMS)
        if brute.hi(rows, items) >= limits.support * len(rows) and len(items) <= (max_items or 9)
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["groceries.csv.gz", "chess.dat.gz", "retail.dat.gz"])
def test_counts_equal_those_of_two_other_miners(shared, name):
    expected = json.loads((shared / "baskets" / "reference.json").read_text())["files"][name]
    baskets = read_baskets(shared / "baskets" / name).baskets
    assert (len(baskets), len(baskets.items)) == (expected["transactions"], expected["items"])
    assert (baskets.sizes().sum(), baskets.sizes().max()) == (
        expected["ones"],
        expected["longest_transaction"],
    )
    for setting in expected["settings"]:
        for key, consequents in (("rules_single_consequent", "one"), ("rules_any_consequent", "any")):
            shares = setting["min_support"], setting["min_confidence"]
            mined = mine(baskets, Thresholds.of(*shares, consequents=consequents))
            assert (mined.frequent.sum(), mined.visible.sum()) == (setting["frequent_itemsets"], setting[key])


@pytest.mark.parametrize(("confidence", "found"), [("0.7", True), ("0.70000000000000000000001", False)])
def test_a_threshold_is_met_exactly_or_not_at_all(confidence, found):
    baskets = Baskets.from_lists(["ab"] * 7 + ["a"] * 3)
    assert ("a => b" in set(mine(baskets, Thresholds.of("70%", confidence)).rule_table()["rule"])) is found


def test_no_frequent_item_gives_empty_tables():
    mined = mine(Baskets.from_lists("abcd"), Thresholds.of(0.5, 0.5))
    assert (len(mined.rule_table()), len(mined.itemset_table())) == (0, 0)


@pytest.mark.slow
@pytest.mark.parametrize("count", [500, 140_000])
def test_millions_of_rules_are_refused_with_a_support_that_works(count):
    rows, codes = np.nonzero(np.random.default_rng(1).random((count, 40)) < 0.8)
    baskets = Baskets.from_cells(count, rows, codes, [(f"i{item}", ONE) for item in range(40)])
    with pytest.raises(InputError, match="more than 1,000,000") as refusal:
        mine(baskets, Thresholds.of(0.1, 0.5))
    better = re.search(r"Try a minimum support of ([\d.]+)", str(refusal.value))[1]
    assert 0 < len(mine(baskets, Thresholds.of(better, 0.5)).rules) < 50_000


def test_where_no_support_helps_the_refusal_offers_shorter_rules():
    baskets = Baskets.from_lists([[f"i{item}" for item in range(70)]] * 3)
    with pytest.raises(InputError, match="Set the most items"):
        mine(baskets, Thresholds.of(0.5, 0.5))
    assert len(mine(baskets, Thresholds.of(0.5, 0.5, max_items=2)).rules) == 70 * 69


@pytest.mark.parametrize("support", ["0", "-0.1", "5", "nan", "inf", "half", "", "1/0", "1e-999999999"])
def test_a_support_that_is_no_share_is_refused(support):
    with pytest.raises(InputError, match="minimum support"):
        Thresholds.of(support, 0.5)


def test_the_example_is_seeded_and_holds_its_planted_rules():
    baskets = example_baskets()
    assert baskets.to_lists() == example_baskets().to_lists()
    found = set(mine(baskets, Thresholds.of(*EXAMPLE_THRESHOLDS)).rule_table()["rule"])
    assert {str(Rule.of(left, [right])) for left, right, _, _ in PLANTED} <= found
