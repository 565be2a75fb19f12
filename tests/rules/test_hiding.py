from fractions import Fraction
from itertools import product
from types import SimpleNamespace

import pytest
from hypothesis import assume, given, settings

from tests.rules import brute
from utility_core.api.hide import HidingResult
from utility_core.errors import InputError, Withheld
from utility_core.progress import silent
from utility_core.rules.assessment import assess, mark_table
from utility_core.rules.baskets import ONE, ZERO, Baskets
from utility_core.rules.choices import ALGORITHMS
from utility_core.rules.example import EXAMPLE_THRESHOLDS, example_baskets
from utility_core.rules.hiding import Hiding, hide
from utility_core.rules.mining import mine
from utility_core.rules.read import read_baskets
from utility_core.rules.rule import Rule, measure, parse_rule
from utility_core.rules.thresholds import Thresholds
from utility_core.serialise import Undefined

WORKED = Baskets.from_lists(brute.WORKED)
LIMITS = Thresholds.of("0.3", "0.7", "0.1")
KEY = "sixteen letters!"
SECRET = Rule.of("AB", "C")


def assessed(baskets, rules, algorithm, limits, **options):
    hiding = hide(baskets, rules, algorithm, limits, **options)
    summary, lost, ghosts = assess(baskets, mine(baskets, limits), hiding)
    return SimpleNamespace(hiding=hiding, summary=summary, lost=lost, ghosts=ghosts)


def named(baskets, marks):
    return [(int(row), baskets.items[item]) for row, item in zip(marks.rows, marks.items, strict=True)]


@pytest.mark.parametrize(
    ("algorithm", "cells", "intervals", "lost", "ghosts", "possible", "dissimilarity"),
    [
        ("gih", "2:A 4:A 1:B 5:A", "1/10 5/10 1/6 1 1/2 5/6", 8, 0, 11, 4 / 30),
        ("cr", "2:C 4:C", "3/10 5/10 1/2 5/6 1/2 5/6", 6, 0, 11, 2 / 30),
        ("cr2", "7:B 8:A 10:A 10:B", "5/10 5/10 5/9 5/6 5/9 5/6", 4, 19, 30, 0),
    ],
)
def test_the_worked_example(algorithm, cells, intervals, lost, ghosts, possible, dissimilarity):
    result = assessed(WORKED, [SECRET], algorithm, LIMITS)
    summary = result.summary
    table = mark_table(WORKED, result.hiding)
    assert [
        f"{row}:{item}" for row, item in zip(table["basket"], table["item"], strict=True)
    ] == cells.split()
    assert set(table["was"]) == {0 if algorithm == "cr2" else 1}
    assert list(vars(summary.rules[0].after).values())[1:] == [
        float(Fraction(end)) for end in intervals.split()
    ]
    assert (summary.lost_rules, summary.ghost_rules) == (lost / 10, ghosts / possible)
    assert (summary.possible_rule_count, summary.dissimilarity) == (possible, dissimilarity)
    assert (summary.hiding_failure, summary.rules[0].hidden, summary.warnings) == (0, True, ())


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@settings(max_examples=150)
@given(brute.scenes())
def test_marks_are_those_of_testing_the_stop_before_every_step(algorithm, scene):
    rows, rules, limits = scene
    baskets = brute.baskets_of(rows)
    hiding = hide(baskets, rules, algorithm, limits)
    marks, after = brute.hide(rows, rules, algorithm, limits)
    assert named(baskets, hiding.marks) == marks
    assert hiding.release.to_lists() == brute.baskets_of(after).to_lists()


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("decoys", [0, 1])
@given(brute.scenes())
def test_cells_change_only_to_unknown_and_the_report_is_true(algorithm, decoys, scene):
    rows, rules, limits = scene
    baskets = brute.baskets_of(rows)
    result = assessed(baskets, rules, algorithm, limits, decoys=decoys, secret=KEY)
    after = [
        {item: 1 if item in basket else "?" if f"{item}?" in basket else 0 for item in brute.ITEMS}
        for basket in result.hiding.release.to_lists()
    ]
    changed = [after[n][item] for n, row in enumerate(rows) for item in row if after[n][item] != row[item]]
    summary = result.summary
    assert changed == ["?"] * summary.marked_cells
    assert baskets.to_lists() == brute.baskets_of(rows).to_lists()
    hidden = [brute.hidden(after, rule, limits) for rule in dict.fromkeys(rules)]
    assert [rule.hidden for rule in summary.rules] == hidden
    assert algorithm == "cr2" or all(hidden)
    held = {rule for rule, (state, *_) in brute.possible_rules(rows, limits).items() if state == "visible"}
    possible = brute.possible_rules(after, limits)
    visible = {rule for rule, (state, *_) in possible.items() if state == "visible"}
    assert set(result.lost["rule"]) == held - set(map(str, rules)) - visible
    assert set(result.ghosts["rule"]) == set(possible) - held


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@given(brute.scenes(most_rules=1))
def test_one_step_fewer_would_not_suffice(algorithm, scene):
    rows, (rule,), limits = scene
    baskets = brute.baskets_of(rows)
    marks = hide(baskets, [rule], algorithm, limits).marks
    assume(len(marks))
    earlier = measure(baskets.marked(marks.first((marks.rows != marks.rows[-1]).sum())), rule)
    assert earlier.minsup >= limits.safe_support if algorithm == "gih" else not earlier.hidden(limits)


@given(brute.tables(most=5), brute.rules())
def test_the_tight_range_is_that_of_every_filling(rows, rule):
    unknown = [(n, item) for n, row in enumerate(rows) for item in rule.items if row[item] == "?"]
    assume(len(unknown) < 9)
    confidences = []
    for values in product((0, 1), repeat=len(unknown)):
        filled = [dict(row) for row in rows]
        for (n, item), value in zip(unknown, values, strict=True):
            filled[n][item] = value
        confidences.append(brute.bounds(filled, rule)[2])
    found = measure(brute.baskets_of(rows), rule)
    assert (found.minsup, found.maxsup, found.minconf, found.maxconf) == brute.bounds(rows, rule)
    assert (found.tight_minconf, found.tight_maxconf) == (min(confidences), max(confidences))


def test_cr2_without_enough_rows_marks_nothing_and_says_so():
    limits = Thresholds.of("0.3", "0.7", "0.2")
    summary = assessed(WORKED, [SECRET], "cr2", limits).summary
    assert (summary.marked_cells, summary.hiding_failure) == (0, 1)
    assert (summary.rules[0].hidden, summary.rules[0].lowest_reachable_minconf) == (False, 5 / 9)
    assert "is not hidden" in summary.warnings[0]
    finished = assessed(WORKED, [SECRET], "cr2", limits, finish_with_cr=True).summary
    assert (finished.marked_cells, finished.rules[0].hidden) == (3, True)


def test_a_rule_that_holds_in_every_filling_is_withheld():
    marks = hide(WORKED, [SECRET], "gih", LIMITS).marks.first(2)
    wrong = Hiding("cr", (SECRET,), marks, 0, WORKED.marked(marks), {}, ())
    mined = mine(WORKED, LIMITS)
    result = HidingResult.of(read_baskets(WORKED.to_lists()), mined, wrong, silent)
    assert (result.hidden, result.summary.rules[0].after.tight_minconf) == (True, 3 / 4)
    assert "holds however the ? are filled" in result.warnings[0]
    with pytest.raises(Withheld):
        result.to_bytes()


def test_the_margin_is_subtracted_exactly():
    baskets = Baskets.from_lists(["ab"] * 7 + ["a"] * 3)
    assert len(hide(baskets, [Rule.of("a", "b")], "cr", Thresholds.of(0.2, 0.8, 0.1)).marks) == 1


@pytest.mark.parametrize(("algorithm", "margin"), [("gih", "0.3"), ("cr2", "0.7"), ("cr", "0.7")])
def test_a_margin_that_leaves_no_test_is_refused(algorithm, margin):
    with pytest.raises(InputError, match="could never finish"):
        hide(WORKED, [SECRET], algorithm, Thresholds.of("0.3", "0.7", margin))


def test_cr_warns_and_uses_the_one_test_that_is_left():
    hiding = hide(WORKED, [SECRET], "cr", Thresholds.of("0.3", "0.7", "0.3"))
    assert (len(hiding.marks), "stops on confidence alone" in hiding.warnings[0]) == (3, True)


def test_a_rule_that_never_held_has_no_hiding_failure():
    summary = assessed(WORKED, [Rule.of("E", "C")], "gih", LIMITS).summary
    assert (summary.hiding_failure, summary.marked_cells) == (
        Undefined("No sensitive rule was visible before."),
        1,
    )


@pytest.mark.parametrize(("algorithm", "value"), [("gih", ONE), ("cr", ONE), ("cr2", ZERO)])
def test_one_value_undoes_the_marks_unless_there_are_decoys(algorithm, value):
    baskets, limits = example_baskets(2000), Thresholds.of(*EXAMPLE_THRESHOLDS)
    rules = [parse_rule("nappies => wet wipes", baskets)]
    alone = assessed(baskets, rules, algorithm, limits)
    assert alone.hiding.release.filled(value).to_lists() == baskets.to_lists()
    assert f"with {value} restores the original exactly" in alone.summary.reconstruction
    mixed = assessed(baskets, rules, algorithm, limits, decoys=1, secret=KEY)
    for filling in mixed.summary.fillings:
        guess = mixed.hiding.release.filled(filling.value)
        assert filling.wrong_cells == (guess.cells != baskets.cells).nnz == len(alone.hiding.marks)
    again, other = (hide(baskets, rules, algorithm, limits, decoys=1, secret=s) for s in (KEY, KEY * 2))
    assert named(baskets, mixed.hiding.marks) == named(baskets, again.marks) != named(baskets, other.marks)


def test_one_secret_gives_other_baskets_other_decoys():
    limits, lists = Thresholds.of(*EXAMPLE_THRESHOLDS), example_baskets(2000).to_lists()
    changed = [[*lists[0], "caviar"], *lists[1:]]
    decoys = []
    for baskets in map(Baskets.from_lists, (lists, changed)):
        hiding = hide(baskets, [Rule.of(["nappies"], ["wet wipes"])], "cr", limits, decoys=1, secret=KEY)
        decoys.append(set(hiding.marks.rows[-hiding.decoys :].tolist()))
    assert len(decoys[0] & decoys[1]) < len(decoys[0]) / 4


@pytest.mark.parametrize("text", ["A,B => C", "B, A->C", "{A, B} → {C}", "A B => C", '"A", "B" => C'])
def test_a_rule_may_be_typed_in_several_ways(text):
    assert parse_rule(text, WORKED) == SECRET


def test_a_rules_text_parses_back_whatever_its_items_hold():
    names = ["income=>50K", "x={a, b}", 'say "hi"', "a => b", "->", "whole milk"]
    baskets = Baskets.from_lists([names])
    for place, name in enumerate(names):
        rest = names[:place] + names[place + 1 :]
        for rule in (Rule.of([name], rest), Rule.of(rest, [name])):
            assert parse_rule(str(rule), baskets) == rule


@pytest.mark.parametrize(
    ("text", "message"),
    [("A, B", "no arrow"), ("=> C", "empty side"), ("A => A", "both sides"), ("a => C", "Did you mean 'A'")],
)
def test_a_bad_rule_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_rule(text, WORKED)
