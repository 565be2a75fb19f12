"""One rule: its text, and its support and confidence intervals in a set of baskets."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from utility_core.errors import InputError, quoted, suggest
from utility_core.rules.baskets import ONE, ZERO, Baskets
from utility_core.rules.thresholds import Thresholds

ARROW = re.compile(r"=>|->|→|⇒")
_NEEDS_QUOTES = re.compile(r'[,"]|(^|\s)(=>|->|→|⇒)')


def item_text(name: str) -> str:
    """An item as a rule shows it: in quotes if it could be taken for the rule's own punctuation."""
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name


@dataclass(frozen=True)
class Rule:
    left: tuple[str, ...]
    right: tuple[str, ...]

    @classmethod
    def of(cls, left: Iterable[str], right: Iterable[str]) -> "Rule":
        rule = cls(tuple(sorted(set(left))), tuple(sorted(set(right))))
        if not rule.left or not rule.right:
            raise InputError(f"The rule '{rule}' has an empty side. Write it as 'a, b => c'.")
        if shared := sorted(set(rule.left) & set(rule.right)):
            raise InputError(f"The rule '{rule}' has {quoted(shared)} on both sides. Keep it on one.")
        return rule

    @property
    def items(self) -> tuple[str, ...]:
        """The generating itemset."""
        return tuple(sorted(self.left + self.right))

    def __str__(self) -> str:
        return " => ".join(", ".join(map(item_text, side)) for side in (self.left, self.right))

    def columns(self, baskets: Baskets) -> tuple[list[int], list[int]]:
        """The column numbers of each side."""
        for name in self.items:
            if name not in baskets.place:
                raise InputError(
                    f"The rule '{self}' names '{name}', which is in no basket. {suggest(name, baskets.items)}"
                )
        return [baskets.place[name] for name in self.left], [baskets.place[name] for name in self.right]


def _side(text: str, baskets: Baskets) -> list[str]:
    text = text.replace("\n", " ").replace("\r", " ").strip()
    if text in baskets.place:
        return [text]
    readings = [
        [name.strip() for name in next(csv.reader([body], delimiter=between, skipinitialspace=True), [])]
        for body in (text, text.removeprefix("{").removesuffix("}"))
        for between in ", "
    ]
    known = (names for names in readings if all(name in baskets.place for name in names if name))
    return [name for name in next(known, readings[0]) if name]


def _readings(text: str, baskets: Baskets) -> Iterator[tuple[list[str], list[str]]]:
    # An item can hold an arrow (`income=>50K`), so each is tried; those that stand apart come first.
    arrows = sorted(ARROW.finditer(text), key=lambda arrow: not text[: arrow.start()].endswith(" "))
    for arrow in arrows:
        yield _side(text[: arrow.start()], baskets), _side(text[arrow.end() :], baskets)


def parse_rule(text: str, baskets: Baskets) -> Rule:
    """The rule that `a, b => c` names in these baskets."""
    readings = list(_readings(text, baskets))
    if not readings:
        raise InputError(f"The rule '{text}' has no arrow. Write it as 'a, b => c'.")
    known = (sides for sides in readings if all(name in baskets.place for name in sides[0] + sides[1]))
    rule = Rule.of(*next(known, readings[0]))
    rule.columns(baskets)
    return rule


@dataclass(frozen=True)
class Intervals:
    """What can be said of a rule when some cells are unknown."""

    minsup: Fraction
    maxsup: Fraction
    minconf: Fraction
    maxconf: Fraction
    tight_minconf: Fraction
    """The lowest confidence over all ways to fill the unknown cells."""
    tight_maxconf: Fraction

    def state(self, thresholds: Thresholds) -> str:
        """`visible`, `absent` or `uncertain`."""
        if self.minsup >= thresholds.support and self.minconf >= thresholds.confidence:
            return "visible"
        if self.maxsup < thresholds.support or self.maxconf < thresholds.confidence:
            return "absent"
        return "uncertain"

    def hidden(self, thresholds: Thresholds) -> bool:
        return self.minsup < thresholds.safe_support or self.minconf < thresholds.safe_confidence

    def holds_in_every_filling(self, thresholds: Thresholds) -> bool:
        return self.minsup >= thresholds.support and self.tight_minconf >= thresholds.confidence


def measure(baskets: Baskets, rule: Rule) -> Intervals:
    """Count the rule in `baskets`."""
    left, right = (np.array([baskets.column(item) for item in side]) for side in rule.columns(baskets))
    left_sure, left_may = (left == ONE).all(axis=0), (left != ZERO).all(axis=0)
    right_sure, right_may = (right == ONE).all(axis=0), (right != ZERO).all(axis=0)
    low, high = int((left_sure & right_sure).sum()), int((left_may & right_may).sum())
    left_low, left_high = int(left_sure.sum()), int(left_may.sum())
    minconf = Fraction(low, left_high or 1)
    maxconf = min(Fraction(1), Fraction(high, left_low or 1))
    may_fail, must_fail = int((left_may & ~right_sure).sum()), int((left_sure & ~right_may).sum())
    return Intervals(
        minsup=Fraction(low, len(baskets)),
        maxsup=Fraction(high, len(baskets)),
        minconf=minconf,
        maxconf=maxconf,
        tight_minconf=Fraction(low, low + may_fail) if low + may_fail else minconf,
        tight_maxconf=Fraction(high, high + must_fail) if high + must_fail else maxconf,
    )
