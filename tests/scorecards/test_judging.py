import json

import numpy as np
import pytest

from utility_core.errors import InputError
from utility_core.figures import scorecard as figures
from utility_core.scorecards import cost
from utility_core.scorecards.card import Entry, Scorecard
from utility_core.scorecards.criteria import FAMILIES
from utility_core.scorecards.judging import Requirements, conclusion, judge, judged
from utility_core.scorecards.tables import inapplicable, side_by_side


def entry(name, **values):
    others = {measure.key: 0.0 for measure in FAMILIES["patterns"].measures}
    return Entry(
        name, name, "", others | {"privacy_level": 0.5, "efficiency": 0.9, "scalability": 1} | values
    )


CARD = Scorecard(
    "patterns",
    100,
    (
        entry("A", hiding_failure=0.3, data_quality=0.9),
        entry("B", data_quality=0.6, efficiency=1.9, scalability=2),
        entry("C", data_quality=0.8, privacy_level="No cell was marked."),
        Entry("D", "D", "", error="The margin is too wide."),
    ),
)


def test_limits_sort_the_methods_and_say_why():
    requirements = Requirements({"hiding_failure": 0.1, "data_quality": 0.6, "privacy_level": 0.5})
    verdicts = judge(CARD, requirements)
    assert [verdict.status for verdict in verdicts] == ["fails", "meets", "unchecked", "not_run"]
    assert verdicts[0].reasons == ("Hiding failure 30.0%, above the most that you allow (10.0%).",)
    assert conclusion(verdicts, requirements) == "B meets your requirements."


def test_a_criterion_that_does_not_apply_is_left_out_and_never_zero():
    scores = [verdict.score for verdict in judge(CARD, Requirements(weights={"data_quality": 2}))]
    assert scores[:3] == pytest.approx([(0.5 + 0.7 + 1.8 + 2) / 6, (0.5 + 1 + 1.2 + 0.5 + 0.5) / 6, 4.6 / 5])
    measures = judged(CARD, Requirements())["methods"][2]["measures"]
    assert (measures["privacy_level"], measures["privacy_level_reason"]) == (None, "No cell was marked.")
    table = side_by_side(CARD, judge(CARD, Requirements()), Requirements()).set_index("Measure")
    assert table.loc["Privacy level", "C"] == figures.criteria(CARD, {}).data[0].text[2] == "does not apply"
    assert inapplicable(CARD) == ["Privacy level does not apply to C. No cell was marked."]


def test_weights_change_the_winner():
    def winner(**weights):
        requirements = Requirements(
            {"efficiency": 5}, dict.fromkeys(["efficiency", "scalability"], 0) | weights
        )
        return conclusion(judge(CARD, requirements), requirements)

    assert "A scores highest (0.90)" in winner(hiding_failure=0, privacy_level=0)
    assert "B and C score highest (1.00)" in winner(data_quality=0, privacy_level=0)
    assert "highest" not in winner(data_quality=0, privacy_level=0, hiding_failure=0)


@pytest.mark.parametrize(
    ("requirements", "message"),
    [
        (Requirements({"lost_rule": 0.1}), "Did you mean 'lost_rules'"),
        (Requirements({"hiding_failure": 10}), "Give a share"),
        (Requirements(weights={"efficiency": -1}), "0 or more"),
    ],
)
def test_bad_requirements_are_named(requirements, message):
    with pytest.raises(InputError, match=message):
        judge(CARD, requirements)


def test_a_stored_card_is_judged_the_same():
    again = Scorecard.from_dict(json.loads(json.dumps(CARD.to_dict())))
    assert judged(again, Requirements({"privacy_level": 0.5})) == judged(
        CARD, Requirements({"privacy_level": 0.5})
    )


@pytest.mark.parametrize("power", [1, 2])
def test_the_slope_is_the_power_of_the_growth_on_nested_samples(monkeypatch, power):
    clock, samples = [0.0], []
    monkeypatch.setattr(cost.time, "process_time", lambda: clock[0])

    def prepare(rows):
        samples.append(set(rows.tolist()))

        def work():
            clock[0] += (len(rows) / 800) ** power
            return np.ones(500_000)

        return work

    found = cost.measure_cost(800, prepare, lambda share, doing: None).values
    assert found == pytest.approx({"scalability": power, "efficiency": 1, "peak_memory": 4}, rel=0.02)
    assert samples[0] < samples[1] < samples[2] < samples[3] == set(range(800))
