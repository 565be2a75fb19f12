import json
from dataclasses import replace

import pytest

from utility_core.api.scorecard import ScorecardResult
from utility_core.disclosure.findings import Checks, Finding, Remedy
from utility_core.errors import InputError
from utility_core.scorecards.card import ClusterSettings, MeasuredMethod, Scorecard
from utility_core.scorecards.families import CLUSTERS, PATTERNS
from utility_core.scorecards.judging import Requirements
from utility_core.scorecards.tables import inapplicable
from utility_core.serialise import Undefined, plain, restore

SETTINGS = ClusterSettings(("x", "y"), 3, (), {})
UNMARKED = Undefined("No cell was marked.")


def measured(name, risk=None, **values):
    usual = dict.fromkeys(PATTERNS.measures, 0.0) | {
        "privacy_level": 0.5,
        "efficiency": 0.9,
        "scalability": 1,
    }
    return MeasuredMethod(name, name, "", measures=usual | values, risk=risk)


def scored(*methods, family=PATTERNS):
    return ScorecardResult(Scorecard(family.key, "data", SETTINGS, 100, methods), Requirements())


CARD = scored(
    measured("A", hiding_failure=0.3, data_quality=0.9),
    measured("B", data_quality=0.6, efficiency=1.9, scalability=2),
    measured("C", data_quality=0.8, privacy_level=UNMARKED),
    MeasuredMethod("D", "D", "", error="The margin is too wide."),
)


def test_limits_sort_the_methods_and_say_why():
    result = CARD.judged({"hiding_failure": 0.1, "data_quality": 0.6, "privacy_level": 0.5})
    verdicts = result.verdicts()
    assert verdicts["status"].tolist() == ["fails", "meets", "unchecked", "not_run"]
    assert verdicts["reasons"][0] == ["Hiding failure 30.0%, above the most that you allow (10.0%)."]
    assert result.conclusion == "B meets your requirements."
    failure = result.table().query("measure == 'hiding_failure'")
    assert failure["within_limit"].tolist()[:3] == [False, True, True]


def test_a_criterion_that_does_not_apply_is_left_out_and_never_zero():
    scores = CARD.judged(weights={"data_quality": 2}).verdicts()["score"].tolist()
    assert scores[:3] == pytest.approx([(0.5 + 0.7 + 1.8 + 2) / 6, (0.5 + 1 + 1.2 + 0.5 + 0.5) / 6, 4.6 / 5])
    measures = CARD.to_dict()["methods"][2]["measures"]
    assert (measures["privacy_level"], measures["privacy_level_reason"]) == (None, "No cell was marked.")
    table = CARD.side_by_side().set_index("Measure")
    assert table.loc["Privacy level", "C"] == CARD.figure().data[0].text[2] == "does not apply"
    assert inapplicable(CARD.card) == ["Privacy level does not apply to C. No cell was marked."]


def test_weights_change_the_winner_and_a_tie_has_none():
    def winner(**weights):
        return CARD.judged({"efficiency": 5}, {"efficiency": 0, "scalability": 0} | weights).conclusion

    assert "A scores highest (0.90)" in winner(hiding_failure=0, privacy_level=0)
    assert "B and C tie (1.00)" in winner(data_quality=0, privacy_level=0)
    assert "By your weights" not in winner(data_quality=0, privacy_level=0, hiding_failure=0)


@pytest.mark.parametrize("limits", [{}, {"data_quality": 0.2}])
def test_hiding_nothing_cannot_win(limits):
    idle = measured("Idle", hiding_failure=1.0, data_quality=1.0, privacy_level=UNMARKED)
    result = scored(idle, measured("Poor", data_quality=0.2, privacy_level=0.0)).judged(limits)
    assert result.verdicts()[["status", "score"]].to_numpy().tolist() == [["fails", 0], ["meets", 0.64]]
    assert "Idle" not in result.conclusion


def finding(severity):
    return Checks(findings=(Finding("identifier", severity, (), "Names remain.", 1, Remedy("Drop")),))


def test_a_release_with_a_stop_finding_never_meets_the_requirements():
    methods = measured("A", finding("stop"), data_quality=1), measured("B", finding("caution"))
    result = scored(*methods, family=CLUSTERS).judged({"hiding_failure": 0.5})
    assert result.verdicts()["status"].tolist() == ["stop", "meets"]
    assert result.conclusion == (
        "B meets your requirements. A breaks no limit, but would give people away. Caution: Names remain."
    )


def test_a_release_whose_risk_was_never_checked_says_so():
    assert "risk was not checked" in scored(measured("A"), family=CLUSTERS).conclusion


def test_a_further_method_changes_no_score_of_the_standard_ones():
    standard = measured("gih"), measured("cr", efficiency=1.9)
    alone, beside = scored(*standard), scored(*standard, measured("new", efficiency=0.0))
    assert beside.to_dict()["methods"][:2] == alone.to_dict()["methods"]
    assert beside.to_dict()["methods"][2]["score_parts"]["efficiency"] == 1


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"limits": {"lost_rule": 0.1}}, "Did you mean 'lost_rules'"),
        ({"limits": {"hiding_failure": 10}}, "Give a share"),
        ({"limits": {"efficiency": "quick"}}, "Give a number"),
        ({"weights": {"efficiency": -1}}, "0 or more"),
    ],
)
def test_bad_requirements_are_named(asked, message):
    with pytest.raises(InputError, match=message):
        CARD.judged(**asked)


def test_a_stored_card_is_judged_the_same():
    again = replace(CARD, card=restore(Scorecard, json.loads(json.dumps(plain(CARD.card)))))
    assert again.judged({"privacy_level": 0.5}).to_dict() == CARD.judged({"privacy_level": 0.5}).to_dict()
