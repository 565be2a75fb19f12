"""What a method promises of every equivalence class."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from utility_core.serialise import Undefined

if TYPE_CHECKING:
    from utility_core.disclosure.result import Risk

TOLERANCE = 1e-9
"""Rounding must not fail a class that is exactly at l or t."""


@dataclass(frozen=True, kw_only=True)
class Guarantee:
    """What every equivalence class of the release must meet. The default asks nothing."""

    k: int = 1
    l: float | None = None  # noqa: E741
    diversity: str = "distinct"
    t: float | None = None
    suppression: float = 0.0
    """The largest share of rows that may be suppressed."""

    def broken_by(self, risk: "Risk") -> list[str]:
        """The figures of a measured release that fall short. One that is undefined does too."""
        diversity = risk.entropy_l if self.diversity == "entropy" else risk.l
        limits = (("k", risk.k, self.k, 1), ("l", diversity, self.l, 1), ("t", risk.t, self.t, -1))
        return [
            f"no {name}" if isinstance(value, Undefined) else f"{name} = {round(value, 3):,.10g}"
            for name, value, limit, sign in limits
            if limit is not None and (isinstance(value, Undefined) or sign * (limit - value) > 2 * TOLERANCE)
        ]

    def __str__(self) -> str:
        asked = {"k": self.k if self.k > 1 else None, "l": self.l, "t": self.t}
        return (
            ", ".join(f"{name} = {value:.10g}" for name, value in asked.items() if value is not None)
            or "k = 1"
        )
