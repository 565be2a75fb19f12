import pytest

from tests.dashboard import Screen, run
from tests.rules.brute import WORKED
from utility_core.studies.study import read_study, study_bytes
from utility_core.workspace.inputs import BasketSource
from utility_core.workspace.requests.rules import Hide, Mine
from utility_core.workspace.requests.scorecard import ScorePatterns

SOURCE = BasketSource("worked.csv", "\n".join(map(",".join, WORKED)).encode())


@pytest.fixture
def screen():
    screen = Screen()
    screen.workspace.set_baskets(SOURCE)
    limits = {"min_support": 0.3, "min_confidence": 0.7}
    run(screen.workspace, Mine, **limits)
    run(screen.workspace, Hide, rules=("A, B => C",), safety_margin=0.1, decoys=0.0, **limits)
    return screen.show("rule_hiding")


def test_another_rule_outdates_the_result_and_its_downloads(screen):
    assert "CR did the least harm to other rules: 6 lost and 0 ghosts" in screen.text
    assert screen.downloads("sanitised") == [True] * 3
    screen.control("text_area", "rules-typed").set_value("B, A -> C\nC => A").run()
    assert (screen.downloads("sanitised"), "from earlier settings" in screen.text) == ([False] * 3, True)
    assert screen.workspace.state.request(ScorePatterns).rules == ("A, B => C", "C => A")


@pytest.mark.slow
def test_options_that_read_the_same_baskets_discard_nothing(screen):
    for field, value in (("separator", ""), ("separator", ","), ("layout", "lines")):
        screen.control("selectbox", f"baskets-{field}").set_value(value).run()
    assert (screen.workspace.state.status(Hide), screen.workspace.undoable) == ("current", None)
    screen.control("selectbox", "baskets-separator").set_value(";").run()
    assert screen.workspace.state.status(Hide) == "none"
    assert screen.press("Undo").downloads("sanitised") == [True] * 3


@pytest.mark.slow
def test_an_emptied_longest_rule_is_no_limit(screen):
    screen.control("number_input", "rules-max_items").set_value(2).run()
    assert screen.workspace.state.status(Mine) == "outdated"
    screen.control("number_input", "rules-max_items").set_value(None).run()
    assert screen.workspace.state.status(Mine) == "current"


@pytest.mark.slow
def test_one_algorithms_refusal_leaves_the_others_and_is_in_percent(screen):
    screen.control("number_input", "rules-safety_margin").set_value(30.0).run()
    assert "margin (30%) is not below the minimum support (30%), so GIH" in screen.press("Hide rules").text
    assert list(screen.workspace.state.current(Hide).results) == ["cr", "cr2"]


def test_the_default_margin_follows_a_low_support(screen):
    hidden = run(screen.workspace, Hide, min_support=0.01, safety_margin=None)
    assert (hidden.refused, hidden.summaries[0].thresholds.safety_margin) == ({}, 0.003)


def test_a_study_holds_the_results_and_the_report_no_rule(screen):
    state = screen.workspace.state
    again = read_study(study_bytes(state), "s").state
    assert again.current(Mine).to_dict(rules=True) == state.current(Mine).to_dict(rules=True)
    assert again.current(Hide).to_dict() == state.current(Hide).to_dict()
    assert again.current(Hide).results["cr"].baskets[1] == ["A", "B", "C?"]
    blocks = again.current(Hide).blocks()
    assert ("=>" in str(blocks), [row[3] for row in blocks[1].rows]) == (False, list("424"))


def test_baskets_that_do_not_hide_a_rule_are_offered_only_after_a_question(screen):
    run(screen.workspace, Hide, safety_margin=0.2)
    assert "withheld, as they do not hide 'A, B => C'" in screen.show().text
    assert (screen.downloads("sanitised"), screen.downloads("anyway")) == ([True] * 2, [True])
    assert screen.workspace.state.current(Hide).blocks()[1].rows[2][:4] == ("CR2", "0 of 1", "1 of 1", "0")


def test_the_page_adds_decoys_by_default_and_the_scorecard_none():
    state = Screen().workspace.state
    assert (state.request(Hide).decoys, state.request(ScorePatterns).decoys) == (1, 0)
