"""What the miner looks for, as exact fractions: in floats, 7/10 is less than 0.8 - 0.1."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from utility_core.errors import InputError

Number = str | float | Fraction


def exact(value: Number, what: str) -> Fraction:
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
    raise InputError(f"The {what} '{text}' cannot be used. Give a share, such as 0.05 or 5%.")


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
        support: Number,
        confidence: Number,
        margin: Number = 0,
        *,
        any_consequent: bool = False,
        max_items: int | None = None,
    ) -> "Thresholds":
        shares = []
        for value, what in ((support, "minimum support"), (confidence, "minimum confidence")):
            shares.append(exact(value, what))
            if not 0 < shares[-1] <= 1:
                raise InputError(
                    f"The {what} is {value}. Give a share above 0 and at most 1, such as 0.05 or 5%."
                )
        safety = exact(margin, "safety margin")
        if safety < 0:
            raise InputError(f"The safety margin is {margin}. Give a share of 0 or more.")
        if max_items is not None and max_items < 2:
            raise InputError(f"A rule has two items or more, so {max_items} is too few. Give 2 or more.")
        return cls(shares[0], shares[1], safety, any_consequent, max_items)

    @property
    def safe_support(self) -> Fraction:
        return self.support - self.margin

    @property
    def safe_confidence(self) -> Fraction:
        return self.confidence - self.margin

    def least_count(self, rows: int) -> int:
        """The fewest rows that make an itemset frequent."""
        return max(1, math.ceil(self.support * rows))
