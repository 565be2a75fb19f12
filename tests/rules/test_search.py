import pandas as pd
import pytest

from utility_core.rules.search import find_rules, sides

RULES = pd.DataFrame(
    {"rule": ["curd, yogurt => whole milk", "whole milk => curd", '"a => b" => income=>50K']}
)


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("", [0, 1, 2]),
        ("Yogurt, curd", [0]),
        ("milk curd", [0, 1]),
        ("{yogurt,curd} -> milk", [0]),
        ("milk=>curd", [1]),
        ("=> curd", [1]),
        ("income=>50", [2]),
        ("tea => (", []),
    ],
)
def test_words_are_found_in_any_order_and_on_their_side(wanted, found):
    assert find_rules(RULES, wanted).index.tolist() == found


def test_a_rule_is_split_at_its_own_arrow():
    assert sides(RULES["rule"]).to_numpy().tolist()[2] == ['"a => b"', "income=>50K"]
