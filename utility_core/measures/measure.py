"""The one description of a measure, which tables, tooltips, axes, limits and the report all read."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from utility_core.serialise import Undefined
from utility_core.tables.reading import ReleaseKind

if TYPE_CHECKING:
    from utility_core.tables.release import Release

UNDEFINED = "–"

Value = float | str
"""A measure's number, or the reason why it does not apply."""


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% interval."""

    estimate: float
    low: float
    high: float

    def why_undefined(self, name: str) -> str:
        return "The condition has no row of this class, or no row of any other." * (name == "estimate")


@dataclass(frozen=True)
class Measure:
    key: str
    """Its name in JSON."""
    title: str
    meaning: str
    _: KW_ONLY
    group: str
    """`score`, `risk`, `quality`, or a family of the scorecard. Keys differ within a group."""
    higher_is_better: bool = False
    form: str = ".1%"
    """A format specification, or `seconds` or `megabytes`."""
    range: str = "0 to 1"
    formula: str = ""
    axis: bool = False
    """Whether a sweep can be read along it."""
    kinds: tuple[ReleaseKind, ...] = ("generalised", "perturbed", "synthetic", "undetermined")
    """The kinds of release that it describes. For others it may have a value, which is not shown."""
    compute: Callable[["Release"], float | Undefined] | None = None
    """For a measure of risk or quality that stands alone; the others are computed with their group."""

    @property
    def is_share(self) -> bool:
        return self.form.endswith("%")

    @property
    def help(self) -> str:
        formula = f" Formula: {self.formula}." if self.formula else ""
        direction = "Higher" if self.higher_is_better else "Lower"
        return f"{self.meaning}{formula} Range: {self.range}. {direction} is better."

    def show(self, value: float | None, *, signed: bool = False) -> str:
        if value is None or math.isnan(value):
            return UNDEFINED
        if self.form == "seconds":
            return f"{1000 * value:.1f} ms" if value < 0.1 else f"{value:,.2f} s"
        if self.form == "megabytes":
            return f"{value:.1f} MB"
        text = format(float(value), f"{'+' * signed}z{self.form}")
        if signed or not 1e-9 < value < 1 - 1e-9:
            return text
        # A small figure must not read as none, nor a large share as all.
        if not text.strip("0.%"):
            return f"<{text[:-2]}1%" if self.is_share else f"{value:.2g}"
        return (
            f">{format(1 - 10 ** -(int(self.form[-2]) + 2), self.form)}" if text.startswith("100") else text
        )
