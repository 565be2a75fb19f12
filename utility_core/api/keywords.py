"""The keywords that a public function takes by declaration: the methods' parameters and the table's."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from utility_core.api.arguments import TableArguments
from utility_core.errors import suggest

Function = TypeVar("Function", bound=Callable[..., Any])


def with_keywords(parameters: Callable[[], Mapping[str, Any]] = dict) -> Callable[[Function], Function]:
    """Spell out a function's `**keywords` in the signature that `help` and notebooks show."""

    def spell_out(function: Function) -> Function:
        signature = inspect.signature(function)
        named = [one for one in signature.parameters.values() if one.kind is not one.VAR_KEYWORD]
        declared = (
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
            for name in (*parameters(), *TableArguments.__annotations__)
            if name not in signature.parameters
        )
        function.__signature__ = signature.replace(parameters=[*named, *declared])  # type: ignore[attr-defined]
        return function

    return spell_out


def split_keywords(
    keywords: Mapping[str, Any], parameters: Mapping[str, Any]
) -> tuple[dict[str, Any], TableArguments]:
    """The methods' parameters that are set, and the arguments about the table."""
    known = [*parameters, *TableArguments.__annotations__]
    for name in keywords.keys() - set(known):
        raise TypeError(f"There is no argument '{name}'. {suggest(name, known)}")
    given = {name: value for name, value in keywords.items() if name in parameters and value is not None}
    return given, cast(TableArguments, {n: value for n, value in keywords.items() if n not in parameters})
