"""A method's parameter, described once for its flag, its control, its check and its place in a sweep."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Literal

from utility_core.errors import InputError, ShowShare, suggest


@dataclass(frozen=True)
class Parameter:
    title: str
    """The control's label. The flag and the argument are named after the dataclass's field."""
    help: str
    type: Literal[
        "integer",
        "number",
        "share",
        "choice",
        "switch",
        "columns",
        "levels",
        "lists",
        "text",
        "texts",
        "numbers",
    ] = "number"
    """A share is shown in percent on a page. `levels` maps columns to whole numbers, and `lists` to texts."""
    low: float = 0
    high: float = math.inf
    above_low: bool = False
    """Whether `low` itself is refused."""
    step: float = 1
    choices: Mapping[str, str] = field(default_factory=dict)
    """Each value with its title."""
    grid: tuple[Any, ...] | None = None
    """The values that a sweep tries by default; None if a sweep does not vary it."""
    binding: bool = False
    """Whether a user relies on it, so that a method which lacks it must refuse it, not ignore it."""
    needs_sensitive: bool = False
    grid_for: Callable[[int], Sequence[Any]] | None = None
    """The grid that suits a table of so many rows, if that differs from table to table."""
    symbol: str = ""
    """What stands for it in a release's name, if not the field's name."""
    higher_is_safer: bool = True
    caps: bool = False
    """For `levels`: whether a column that is not named may go to the top, and does not stay at 0."""
    advanced: bool = False
    """Whether its control waits until it is asked for."""

    def default(self, value: Any) -> Any:
        """The dataclass field of a method that has this parameter."""
        return field(default=value, metadata={"parameter": self})

    def usual(self, rows: int) -> Sequence[Any]:
        """The values that a sweep tries unless it is given others."""
        return self.grid_for(rows) if self.grid_for else self.grid or ()

    def stops(self, rows: int) -> list[float]:
        """Round values over the range that a sweep would try: the steps of its slider."""
        usual = [*self.usual(rows), *(self.grid or ())]
        stops = {round(step * 10.0**power, 9) for power in range(-3, 6) for step in (1, 2, 3, 5)}
        return sorted(
            stop for stop in stops if min(usual) / 2 <= stop <= 2 * max(usual) and self.allows(stop)
        )

    def checked(self, name: str, value: Any) -> Any:
        """`value` in the type that the method expects."""
        if self.type == "choice":
            if not isinstance(value, str) or value not in self.choices:
                raise InputError(f"There is no {name} '{value}'. {suggest(str(value), self.choices)}", name)
            return value
        if self.type == "switch":
            if isinstance(value, str):
                raise InputError(
                    f"{self.title} cannot be '{value}'. Give true or false, without quotes.", name
                )
            return bool(value)
        if self.type == "text":
            if not isinstance(value, str | int):
                raise InputError(f"{self.title} cannot be {value!r}. Give some text.", name)
            return str(value)
        if self.type == "numbers":
            listed = value if isinstance(value, list | tuple) else [value]
            return tuple(replace(self, type="number").checked(name, number) for number in listed)
        if self.type in ("columns", "texts"):
            return _texts(value)
        if self.type == "levels":
            if not isinstance(value, Mapping) or not all(
                isinstance(n, Real) and n % 1 == 0 for n in value.values()
            ):
                raise InputError(f"{self.title} must give each column a whole number.", name)
            return {str(column): int(level) for column, level in value.items()}
        if self.type == "lists":
            if not isinstance(value, Mapping):
                raise InputError(f"{self.title} must give each column a list.", name)
            return {str(column): _texts(listed) for column, listed in value.items()}
        number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
        if not self.allows(number):
            raise InputError(lambda share: self._refusal(value, share), name)
        return int(number) if self.type == "integer" else number

    def allows(self, number: float) -> bool:
        inside = math.isfinite(number) and self.low <= number <= self.high
        return (
            inside
            and not (self.above_low and number == self.low)
            and not (self.type == "integer" and number % 1)
        )

    def _refusal(self, value: Any, share: ShowShare) -> str:
        show = share if self.type == "share" else "{:g}".format
        least = f"above {show(self.low)}" if self.above_low else f"of at least {show(self.low)}"
        least = f" {least}" if math.isfinite(self.low) else ""
        most = f" and at most {show(self.high)}" if math.isfinite(self.high) else ""
        kind = {"integer": "a whole number", "share": "a share"}.get(self.type, "a number")
        given = show(float(value)) if isinstance(value, Real) else repr(value)
        return f"{self.title} cannot be {given}. Give {kind}{least}{most}."


def _texts(given: Any) -> tuple[str, ...]:
    return tuple(map(str, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


@dataclass(frozen=True)
class Goal:
    """Something that a method can search for, as the values of its parameters that ask for it."""

    title: str
    values: Mapping[str, Any]
    needs_target: bool = False
    swept: bool = True
    """Whether a sweep can ask for it."""
    caveat: str = ""
    """What a sweep says of the releases made for it."""
