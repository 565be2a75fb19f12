"""What to make: the method, and what it must guarantee. Column roles come from the original."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from utility_core.errors import InputError, suggest


class CannotMeet(InputError):
    """Valid settings that this table cannot meet. The message says what would work."""


@dataclass(frozen=True)
class Method:
    title: str
    help: str
    takes: tuple[str, ...]
    """The settings that it reads."""

    @property
    def distorts(self) -> bool:
        return "k" not in self.takes


_MODELS = ("k", "l", "diversity", "t")
METHODS = {
    "full-domain": Method(
        "Full-domain generalisation",
        "Blurs each column equally in every row, and suppresses the few rows that still stand out.",
        (*_MODELS, "suppression", "loss", "levels", "for_target"),
    ),
    "mondrian": Method(
        "Mondrian", "Cuts the rows into groups, and gives each group its own ranges and sets.", _MODELS
    ),
    "mdav": Method(
        "MDAV microaggregation",
        "Groups similar rows, and gives each group its mean (for categories, its commonest value).",
        ("k",),
    ),
    "noise": Method("Additive noise", "Adds a random amount to every number.", ("noise", "distribution")),
    "rotation": Method(
        "Rotation",
        "Turns two or more numeric columns by a secret angle. Clusters survive, but a few known rows undo "
        "it.",
        ("noise", "distribution"),
    ),
}
LOSSES = {
    "granularity": "granularity (ARX's default)",
    "entropy": "information (non-uniform entropy)",
    "discernibility": "discernibility",
}
DIVERSITIES = ("distinct", "entropy")
DISTRIBUTIONS = ("normal", "uniform")
DEFAULT_NOISE = {"noise": 0.25, "rotation": 0.0}


@dataclass(frozen=True, kw_only=True)
class Settings:
    method: str = "full-domain"
    k: int = 5
    l: float | None = None  # noqa: E741
    diversity: str = "distinct"
    t: float | None = None
    suppression: float = 0.05
    """The largest share of rows that may be suppressed."""
    loss: str = "granularity"
    levels: Mapping[str, int] | None = None
    """Levels set by hand, instead of a search. A column that is not named stays at 0."""
    for_target: bool = False
    """Search for the levels that best keep the original's target predictable, instead of the least loss."""
    noise: float | None = None
    """The noise's deviation as a share of each column's own. None is the method's default."""
    distribution: str = "normal"

    def __post_init__(self) -> None:
        for name, valid in (
            ("method", METHODS),
            ("loss", LOSSES),
            ("diversity", DIVERSITIES),
            ("distribution", DISTRIBUTIONS),
        ):
            if (given := getattr(self, name)) not in valid:
                raise InputError(f"There is no {name} '{given}'. {suggest(str(given), valid)}")
        if not isinstance(self.k, int) or self.k < 1:
            raise InputError(f"k cannot be {self.k}. Give a whole number of 1 or more.")
        if self.l is not None and not (
            1 <= self.l < math.inf and (self.diversity == "entropy" or self.l % 1 == 0)
        ):
            raise InputError(f"l cannot be {self.l:g}. Give 1 or more; a fraction needs entropy diversity.")
        if self.t is not None and not 0 <= self.t <= 1:
            raise InputError(f"t cannot be {self.t:g}. Give a distance from 0 to 1, such as 0.2.")
        if not 0 <= self.suppression <= 1:
            raise InputError(
                f"The suppression limit cannot be {self.suppression:g}. Give a share from 0 to 1: 5% is 0.05."
            )
        if self.noise is not None and not (
            0 < self.noise <= 100 or (self.noise, self.method) == (0, "rotation")
        ):
            raise InputError(
                f"The noise cannot be {self.noise:g}. Give a share of a column's deviation above 0, such as "
                "0.25."
            )
        # Silence here would let a user believe in a guarantee that nothing gives.
        for name in ("l", "t", "levels"):
            if getattr(self, name) is not None and name not in METHODS[self.method].takes:
                able = " or ".join(key for key, method in METHODS.items() if name in method.takes)
                raise InputError(
                    f"The method {self.method} cannot honour {name}. Leave it out, or use {able}."
                )

    @property
    def deviation(self) -> float:
        return DEFAULT_NOISE.get(self.method, 0.0) if self.noise is None else self.noise

    @property
    def name(self) -> str:
        """A short name for the release, such as `mondrian k=10 l=2`."""
        if METHODS[self.method].distorts:
            return f"{self.method} α={self.deviation:g}" if self.deviation else self.method
        parts = [self.method, f"k={self.k}"]
        if self.l is not None:
            parts.append(f"{'entropy-' if self.diversity == 'entropy' else ''}l={self.l:g}")
        if self.t is not None:
            parts.append(f"t={self.t:g}")
        if self.method == "full-domain":
            if self.suppression != Settings.suppression:
                parts.append(f"limit={100 * self.suppression:g}%")
            if self.levels is not None:
                parts.append("by hand")
            elif self.for_target:
                parts.append("for the target")
            elif self.loss != Settings.loss:
                parts.append(self.loss)
        return " ".join(parts)

    def to_json(self) -> dict[str, Any]:
        """The settings that the method reads. `Settings(**document)` gives them back."""
        document = asdict(self) | {"noise": self.deviation}
        return {
            key: document[key] for key in ("method", *METHODS[self.method].takes) if document[key] is not None
        }
