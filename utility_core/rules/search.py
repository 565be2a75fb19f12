"""Finding rules in a table of them, by the words in their items."""

import re

import pandas as pd

from utility_core.rules.rule import ARROW

_SIDES = r'^((?:"[^"]*"|[^"])*?) => (.*)$'


def sides(rules: pd.Series) -> pd.DataFrame:
    """The columns `left` and `right` for rules' texts."""
    return rules.str.extract(_SIDES).set_axis(["left", "right"], axis=1)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,{}]+", text)


def _holding(texts: pd.Series, wanted: str) -> pd.Series:
    for word in _words(wanted):
        texts = texts[texts.str.contains(word, case=False, regex=False)]
    return texts


def find_rules(rules: pd.DataFrame, wanted: str) -> pd.DataFrame:
    """The rules that hold every word, in any order. With an arrow, each word must be on its own side."""
    # An item may itself hold an arrow, as `income=>50K` does.
    literal = _holding(rules["rule"], wanted)
    parts = ARROW.split(wanted, maxsplit=1)
    if len(parts) == 1 or (len(literal) and not any(map(ARROW.fullmatch, _words(wanted)))):
        return rules.loc[literal.index]
    halves = sides(_holding(rules["rule"], " ".join(parts)))
    left, right = _holding(halves["left"], parts[0]), _holding(halves["right"], parts[1])
    return rules.loc[left.index.intersection(right.index)]
