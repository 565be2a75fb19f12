"""The releases that a sweep makes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from utility_core.anonymization.guarantee import Guarantee
from utility_core.anonymization.method import Method
from utility_core.anonymization.methods import (
    METHODS,
    all_goals,
    all_parameters,
    default_methods,
    make_method,
    sweep_parameters,
)
from utility_core.anonymization.parameters import Goal, Parameter
from utility_core.errors import InputError, Message, suggest
from utility_core.recipes.recipe import Recipe
from utility_core.tables.formats.read import free_name
from utility_core.tables.original import Original

MOST_RELEASES = 200
_REQUIREMENTS = ("l", "t", "diversity")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Every combination of the values that each method takes. What is not given has its usual values."""

    methods: Sequence[str] = field(default_factory=default_methods)
    goals: Sequence[str] | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    recipes: Sequence[Recipe] = ()
    """Each is one more candidate, followed as it stands."""

    def __post_init__(self) -> None:
        for key in self.methods:
            if key not in METHODS:
                raise InputError(f"There is no method '{key}'. {suggest(str(key), METHODS)}", "methods")
        for key in self.goals or ():
            if key not in all_goals():
                raise InputError(f"There is no goal '{key}'. {suggest(str(key), all_goals())}", "goals")
        known, given = sweep_parameters() | sweep_parameters(self.methods), {}
        for name, value in self.parameters.items():
            if name not in known:
                raise InputError(f"A sweep has no parameter '{name}'. {suggest(name, known)}")
            if value is None:
                continue
            if known[name].grid is None:
                given[name] = known[name].checked(name, value)
            else:
                listed = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
                given[name] = tuple(known[name].checked(name, one) for one in listed)
        object.__setattr__(self, "parameters", given)

    def taken(self) -> dict[str, Parameter]:
        """The parameters that bear on this sweep: its methods', and the requirements."""
        return sweep_parameters(self.methods) | {name: all_parameters()[name] for name in _REQUIREMENTS}

    def settings(self, original: Original) -> list[Method]:
        found: dict[str, Method] = {}
        for key in self.methods:
            method, axes = METHODS[key], {}
            for name, parameter in sweep_parameters([key]).items():
                if parameter.grid is None:
                    axes[name] = [self.parameters.get(name)]
                elif values := self.parameters.get(name, parameter.usual(original.table.rows)):
                    axes[name] = values
                elif parameter.grid:
                    raise InputError(f"{key} needs at least one value of {name}.", name)
            goals = [goal.values for goal in self._goals(method, original.roles.target)] or [{}]
            for values, goal in product(product(*axes.values()), goals):
                made = make_method(key, **dict(zip(axes, values, strict=True)), **goal)
                found[made.name] = made
                if len(found) > MOST_RELEASES:
                    raise InputError(f"That is more than {MOST_RELEASES} releases. Give fewer values.")
        return list(found.values())

    def candidates(self, original: Original) -> dict[str, Recipe]:
        """Every release to make, by its name."""
        found = {method.name: Recipe(method=method) for method in self.settings(original)}
        for recipe in self.recipes:
            found[free_name(recipe.release_name, list(found))] = recipe
        return found

    def _goals(self, method: type[Method], target: str | None) -> list[Goal]:
        able = method.goals_for(target)
        asked = [key for key in self.goals or () if key in method.goals]
        if unable := [key for key in asked if key not in able]:
            raise InputError(f"The goal '{unable[0]}' needs a target. Choose one.", "target", "goals")
        return [able[key] for key in asked or list(able)[:1]]

    @property
    def requirement(self) -> Guarantee:
        """What binds every candidate: the mildest l and t that were asked for. k is a dial, and does not."""
        given = self.parameters
        return Guarantee(
            l=min(given.get("l", ()), default=None),
            t=max(given.get("t", ()), default=None),
            diversity=given.get("diversity", Guarantee.diversity),
        )

    def notes(self, target: str | None) -> list[str]:
        goals = (goal for key in self.methods for goal in self._goals(METHODS[key], target))
        caveats = (*(goal.caveat for goal in goals), *(METHODS[key].sweep_caveat for key in self.methods))
        return list(filter(None, caveats))

    def warnings(self) -> list[str]:
        idle = [name for name in self.parameters if name not in self.taken()]
        return [Message(f"No method of this sweep takes {', '.join(idle)}.", *idle)] if idle else []


def read_values(text: str, name: str, parameter: Parameter) -> tuple[Any, ...]:
    """A list as someone types it, with shares in percent. A comma that could be read two ways is refused."""
    items, words = [], re.sub(r",\s|;", " ", text).replace("%", "").strip(" ,").split()
    for word in words:
        if _THOUSANDS.fullmatch(word) and (len(words) > 1 or ",0" in word):
            items.append(word.replace(",", ""))
        elif _THOUSANDS.fullmatch(word) or (parameter.type != "integer" and re.fullmatch(r"\d+,\d+", word)):
            one = word.replace(",", "" if parameter.type == "integer" else ".")
            raise InputError(
                f"Is '{word}' one number or several? Write {one} for one, or {word.replace(',', ', ')} for "
                "several.",
                name,
            )
        else:
            items += filter(None, word.split(","))
    try:
        numbers = [float(item) / (100 if parameter.type == "share" else 1) for item in items]
    except ValueError:
        kind = "whole numbers" if parameter.type == "integer" else "numbers"
        raise InputError(f"'{text}' cannot be read. Give {kind}, with commas between.", name) from None
    return tuple(dict.fromkeys(parameter.checked(name, number) for number in numbers))
