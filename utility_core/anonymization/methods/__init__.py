"""The methods. A new one is a file here and a line below."""

from collections.abc import Iterable
from typing import Any

from utility_core.anonymization.method import Method
from utility_core.anonymization.methods import cart, dp, full_domain, local_suppression, mdav, mondrian, noise
from utility_core.anonymization.parameters import Goal, Parameter
from utility_core.errors import InputError, suggest

METHODS: dict[str, type[Method]] = {
    method.key: method
    for method in (
        full_domain.FullDomain,
        mondrian.Mondrian,
        mdav.Mdav,
        local_suppression.LocalSuppression,
        noise.Noise,
        noise.Rotation,
        cart.Cart,
        dp.DifferentiallyPrivate,
    )
}
DEFAULT_METHOD = next(iter(METHODS))


def method_class(key: str) -> type[Method]:
    if key not in METHODS:
        raise InputError(f"There is no method '{key}'. {suggest(str(key), METHODS)}", "method")
    return METHODS[key]


def all_parameters() -> dict[str, Parameter]:
    """The parameters of all methods. Two methods that share a name mean the same by it."""
    found: dict[str, Parameter] = {}
    for method in METHODS.values():
        found |= {name: parameter for name, parameter in method.parameters().items() if name not in found}
    return found


def make_method(method: str = DEFAULT_METHOD, **given: Any) -> Method:
    """The method with those of `given` that it has. None stands for a parameter's default."""
    chosen, known = method_class(method), all_parameters()
    given = {name: value for name, value in given.items() if value is not None}
    for name in given.keys() - chosen.parameters().keys():
        if name not in known:
            raise InputError(f"No method has the parameter '{name}'. {suggest(name, known)}")
        # Silence here would let a user believe in a guarantee that nothing gives.
        if known[name].binding:
            able = " or ".join(key for key, other in METHODS.items() if name in other.parameters())
            raise InputError(f"The method {method} cannot honour {name}. Leave it out, or use {able}.", name)
    return chosen(**{name: value for name, value in given.items() if name in chosen.parameters()})


def all_goals() -> dict[str, Goal]:
    """The goals that a sweep can ask of some method."""
    return {key: goal for method in METHODS.values() for key, goal in method.goals.items() if goal.swept}


def method_for(target: str | None, method: str = DEFAULT_METHOD, **given: Any) -> Method:
    """As `make_method`, with the method's default goal unless `given` sets another."""
    chosen = method_class(method)
    given = {name: value for name, value in given.items() if value is not None}
    if chosen.goals and not given.keys() & chosen.goal_parameters():
        given |= next(iter(chosen.goals_for(target).values())).values
    return make_method(method, **given)


def default_methods() -> tuple[str, ...]:
    return tuple(key for key, method in METHODS.items() if method.swept_by_default)


def compared_methods() -> tuple[str, ...]:
    return tuple(key for key, method in METHODS.items() if method.compared)


def sweep_parameters(methods: Iterable[str] | None = None) -> dict[str, Parameter]:
    """What a sweep of these methods takes: a list for each that has a grid, and one value for any other."""
    found: dict[str, Parameter] = {}
    for method in map(method_class, METHODS if methods is None else methods):
        skipped = found.keys() | method.goal_parameters()
        found |= {name: parameter for name, parameter in method.parameters().items() if name not in skipped}
    return found
