"""What the miner looks for, as exact fractions: in floats, 7/10 is less than 0.8 - 0.1."""

import math
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal
from fractions import Fraction
from numbers import Integral
from typing import Literal

from utility_core.errors import InputError

Number = str | float | Fraction
Consequents = Literal["one", "any"]


def exact(value: Number, what: str, *parameters: str) -> Fraction:
    """The fraction that the decimal text of `value` stands for. `5%` and `1/20` are 0.05."""
    text = str(value).strip()
    try:
        if "/" in text:
            return Fraction(text)
        number = Decimal(text.removesuffix("%"))
        if abs(number.adjusted()) < 100:
            return Fraction(number) / (100 if text.endswith("%") else 1)
    except (ValueError, ArithmeticError):
        pass
    raise InputError(f"The {what} '{text}' cannot be used. Give a share, such as 0.05 or 5%.", *parameters)


def _threshold(value: Number, what: str, parameter: str) -> Fraction:
    found = exact(value, what, parameter)
    if not 0 < found <= 1:
        raise InputError(
            lambda share: (
                f"The {what} is {share(float(found))}. Give a share above 0 and at most "
                f"{share(1)}, such as {share(0.05)}."
            ),
            parameter,
        )
    return found


def fitting_margin(support: float, confidence: float) -> float:
    """A margin that every algorithm can meet: a third of the lower threshold, to one digit, at most 0.01."""
    third = Decimal(str(min(support, confidence))) / 3
    return min(0.01, float(third.quantize(Decimal(1).scaleb(third.adjusted()), ROUND_DOWN)))


@dataclass(frozen=True)
class StatedThresholds:
    """As a result states them: in floats, under the names of the public functions' arguments."""

    min_support: float
    min_confidence: float
    safety_margin: float
    consequents: Consequents
    max_items: int | None

    def __str__(self) -> str:
        return (
            f"support {100 * self.min_support:g}%, confidence {100 * self.min_confidence:g}%, "
            f"margin {100 * self.safety_margin:g}%"
            + f", rules of at most {self.max_items} items" * bool(self.max_items)
            + ", any right side" * (self.consequents == "any")
        )


@dataclass(frozen=True)
class Thresholds:
    support: Fraction
    """MST."""
    confidence: Fraction
    """MCT."""
    margin: Fraction = Fraction(0)
    """The safety margin, which hiding takes from both."""
    any_consequent: bool = False
    """Whether a mined rule may have several items on its right."""
    max_items: int | None = None
    """The most items in a mined itemset or rule."""

    @classmethod
    def of(
        cls,
        min_support: Number,
        min_confidence: Number,
        safety_margin: Number = 0,
        consequents: str = "one",
        max_items: int | None = None,
    ) -> "Thresholds":
        if consequents not in ("one", "any"):
            raise InputError(f"Consequents cannot be '{consequents}'. Give 'one' or 'any'.", "consequents")
        safety = exact(safety_margin, "safety margin", "safety_margin")
        if safety < 0:
            raise InputError(
                lambda share: f"The safety margin is {share(float(safety))}. Give 0 or more.", "safety_margin"
            )
        if max_items is not None and not (isinstance(max_items, Integral) and max_items >= 2):
            raise InputError(f"A rule cannot have at most {max_items} item(s). Give 2 or more.", "max_items")
        return cls(
            _threshold(min_support, "minimum support", "min_support"),
            _threshold(min_confidence, "minimum confidence", "min_confidence"),
            safety,
            consequents == "any",
            max_items,
        )

    @property
    def stated(self) -> StatedThresholds:
        shares = float(self.support), float(self.confidence), float(self.margin)
        return StatedThresholds(*shares, "any" if self.any_consequent else "one", self.max_items)

    @property
    def safe_support(self) -> Fraction:
        return self.support - self.margin

    @property
    def safe_confidence(self) -> Fraction:
        return self.confidence - self.margin

    def least_count(self, rows: int) -> int:
        """The fewest rows that make an itemset frequent."""
        return max(1, math.ceil(self.support * rows))
