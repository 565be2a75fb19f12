"""What `mine`, `hide` and `scorecard` share: baskets from lists, frames or paths, and rules."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypedDict

from utility_core.api.arguments import CodebookSource, load_codebook
from utility_core.errors import InputError, suggest
from utility_core.rules.baskets import Baskets
from utility_core.rules.read import BasketData, BasketFile, BasketOptions, read_baskets
from utility_core.rules.rule import Rule, parse_rule

# Commands and pages pass baskets that are already read.
BasketInput: TypeAlias = BasketData | BasketFile
RuleInput: TypeAlias = str | Iterable[str | tuple[Any, Any]]

_READ_OPTIONS = ("separator", "encoding", "sheet", "member")


class BasketArguments(TypedDict, total=False):
    """The keywords of every function that takes baskets. docs/results.md describes them."""

    layout: str | None
    id_column: str | None
    item_column: str | None
    columns: str | Iterable[str] | None
    codebook: CodebookSource
    read_options: Mapping[str, Any] | None


def basket_file(source: BasketInput, given: BasketArguments) -> BasketFile:
    for name in given.keys() - BasketArguments.__annotations__.keys():
        raise TypeError(f"There is no argument '{name}'. {suggest(name, BasketArguments.__annotations__)}")
    if isinstance(source, BasketFile):
        return source
    reading, columns = given.get("read_options") or {}, given.get("columns")
    for name in reading.keys() - set(_READ_OPTIONS):
        raise InputError(
            f"Baskets have no reading option '{name}'. {suggest(name, _READ_OPTIONS)}", "read_options"
        )
    options = BasketOptions(
        layout=given.get("layout"),
        id_column=given.get("id_column"),
        item_column=given.get("item_column"),
        columns=() if columns is None else _names(columns),
        codebook=None if given.get("codebook") is None else load_codebook(given["codebook"]),
        **reading,
    )
    return read_baskets(source, options)


def read_rules(given: RuleInput, baskets: Baskets) -> list[Rule]:
    """From one text such as `a, b => c`, or several texts or (left, right) pairs."""
    rules = []
    for rule in [given] if isinstance(given, str) else given:
        if isinstance(rule, str):
            rules.append(parse_rule(rule, baskets))
        elif isinstance(rule, tuple | list) and len(rule) == 2:
            rules.append(Rule.of(*map(_names, rule)))
            rules[-1].columns(baskets)
        else:
            raise InputError(f"{rule!r} is no rule. Give 'a, b => c' or (['a', 'b'], ['c']).", "rules")
    if not rules:
        raise InputError("There is no rule to hide. Name at least one, such as 'a, b => c'.", "rules")
    return list(dict.fromkeys(rules))


def _names(given: Any) -> tuple[str, ...]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(map(str, given if several else [given]))
