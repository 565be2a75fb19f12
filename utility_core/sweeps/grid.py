"""The releases that a sweep makes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from utility_core.anonymization.method import Method
from utility_core.anonymization.methods import METHODS, all_parameters, make_method
from utility_core.errors import InputError, suggest

GOALS = {"target": "Keep the target predictable"} | {
    key: f"Lose least {title}" for key, title in all_parameters()["loss"].choices.items()
}
MOST_RELEASES = 200


def usual_ks(rows: int) -> list[int]:
    """Up to five values of k that reach a tenth of the rows, where utility has usually begun to fall."""
    ks = [k for k in (2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500) if k <= max(rows / 10, 2)]
    ks = ks[1:] if len(ks) > 5 else ks
    return sorted({ks[round(step * (len(ks) - 1) / 4)] for step in range(5)})


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Every combination of the values that a method takes."""

    methods: Sequence[str] = ("full-domain", "mondrian")
    k: Sequence[int]
    l: Sequence[float] = ()  # noqa: E741
    diversity: str = "distinct"
    t: Sequence[float] = ()
    suppression: Sequence[float] = (0.05,)
    goals: Sequence[str] = ("target",)
    """What full-domain generalisation searches for."""
    noise: Sequence[float] = (0.1, 0.25, 0.5)

    def settings(self) -> list[Method]:
        for kind, given, valid in (("method", self.methods, METHODS), ("goal", self.goals, GOALS)):
            for name in given:
                if name not in valid:
                    raise InputError(f"There is no {kind} '{name}'. {suggest(name, valid)}")
        found: dict[str, Method] = {}
        for method in self.methods:
            takes = METHODS[method].parameters()
            axes: dict[str, Sequence[Any]] = {
                key: getattr(self, key) for key in ("k", "l", "t", "suppression", "noise") if key in takes
            }
            axes = {key: values for key, values in axes.items() if values or key not in ("l", "t")}
            axes["goal"] = self.goals if "loss" in takes else ["granularity"]
            if empty := [key for key, values in axes.items() if not values]:
                raise InputError(
                    f"{method} needs at least one value of {empty[0]}. Give one, or leave it out."
                )
            for values in product(*axes.values()):
                chosen = dict(zip(axes, values, strict=True))
                goal = chosen.pop("goal")
                chosen |= {"for_target": True} if goal == "target" else {"loss": goal}
                settings = make_method(method=method, diversity=self.diversity, **chosen)
                found[settings.name] = settings
                if len(found) > MOST_RELEASES:
                    raise InputError(f"That is more than {MOST_RELEASES} releases. Give fewer values.")
        return list(found.values())

    def warnings(self) -> list[str]:
        unable = [method for method in self.methods if "l" not in METHODS[method].parameters()]
        if unable and (self.l or self.t):
            return [f"l and t are not enforced by {' or '.join(unable)}: read those releases' own l and t."]
        return []
