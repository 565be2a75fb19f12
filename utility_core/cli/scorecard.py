"""`utility-lens scorecard`: the methods of one family, side by side and against the user's requirements."""

import argparse
from typing import Any

from utility_core.api.scorecard import choose_family, scorecard
from utility_core.cli import baskets, options
from utility_core.cli.terminal import (
    add_json,
    add_list,
    print_table,
    printable,
    progress_line,
    split_list,
    warn,
    with_flags,
)
from utility_core.errors import InputError
from utility_core.rules.thresholds import exact
from utility_core.scorecards import tables
from utility_core.scorecards.families import ALL, FAMILIES, PATTERNS, Family

_SOME_FAMILIES = {
    "rules": "rule",
    "quasi_identifiers": "qi",
    "constraints": "constraint",
    "hierarchies": "hierarchy",
    **{name: name for name in ("min_support", "min_confidence", "decoys", "finish_with_cr")},
    **{name: name for name in ("layout", "max_items", "sensitive", "target")},
}
"""Beside the methods' settings, the flags that not every family uses, by their argument in Python."""


def _heading(family: Family) -> str:
    standard = [own.key for own in family.standard]
    others = [key for key in family.contenders if key not in standard]
    return f"{family.key}: {', '.join(standard)}" + f"; on request {', '.join(others)}" * bool(others)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="FILE", help="baskets for the family patterns, a table for the others")
    add("--family", choices=list(FAMILIES), help="default: patterns with --rule, classifier with --sensitive")
    add_list(
        parser, "--methods", "NAMES", f"some of the family's methods, or {ALL} (default: the standard ones)"
    )
    add_list(parser, "--limit", "MEASURE=VALUE", "the worst that will do, such as hiding_failure=0.1")
    add_list(parser, "--weight", "CRITERION=W", "such as data_quality=3 (default: 1 each)")
    add_list(parser, "--constraint", "TEXT", "such as 'age in 0..120', 'sex in {F, M}' or 'zip decides city'")
    add_json(parser)
    added: set[str] = set()
    for family in FAMILIES.values():
        group: Any = parser.add_argument_group(_heading(family))
        if family is PATTERNS:
            baskets.add_hiding(group, required=False)
            baskets.add_mining(group, required=False)
        for name, (parameter, default) in family.settings().items():
            if name not in added:
                added.add(name)
                purpose = parameter.help.replace("%", "%%") + (
                    f" (default: {default:g})" if default is not None else ""
                )
                kind = int if parameter.type == "integer" else float
                group.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=purpose)
    options.add_roles(parser)
    options.add_models(parser)
    options.add_reading(parser)


def _numbers(flag: str, values: list[str]) -> dict[str, float]:
    numbers = {}
    for given in split_list(values):
        key, equals, value = given.partition("=")
        if not equals:
            raise InputError(f"{flag} '{given}' has no '='. Write it as NAME=VALUE.")
        numbers[key.strip().replace("-", "_")] = float(exact(value, f"{flag} on {key}"))
    return numbers


def run(args: argparse.Namespace) -> None:
    flags = vars(args)
    numbers = {name: flags[name] for own in FAMILIES.values() for name in own.settings()}
    given = {name: value for name, value in numbers.items() if value is not None}
    named = [name for name, flag in _SOME_FAMILIES.items() if flags[flag]]
    family = choose_family(args.family, [*named, *(name for name in given if given[name])])
    given = {name: value for name, value in given.items() if name in family.settings()}
    given |= {"limits": _numbers("--limit", args.limit), "weights": _numbers("--weight", args.weight)}
    data: Any
    if family is PATTERNS:
        data = baskets.load(
            args.data, argparse.Namespace(**flags | vars(options.read_options(args, args.data)))
        )
        given |= baskets.hiding_arguments(args)
    else:
        config = options.load_config(args)
        data = options.load_original(args, args.data, config)
        given |= {"config": config, "constraints": args.constraint, "secret": args.secret}
        given |= {"jobs": args.jobs, "scheduler": args.scheduler}
    with progress_line() as progress:
        result = scorecard(
            data, family=family.key, methods=split_list(args.methods), progress=progress, **given
        )
    warn(result.warnings)
    if args.json:
        print(result.to_json())
        return
    print(*map(printable, (result.conclusion, tables.subject(result._card), "")), sep="\n")
    table = result._side_by_side()
    print_table(list(table.columns), table.to_numpy().tolist(), left=4)
    remarks = [
        f"{own.method.title}: {with_flags(remark)}"
        for own in result._judgements
        for remark in (*own.reasons, *own.cautions)
    ]
    print("", *map(printable, remarks + tables.inapplicable(result._card, result.table())), sep="\n")
    if not args.methods and (others := list(family.contenders)[len(family.standard) :]):
        print(f"--methods {ALL} adds {', '.join(others)}.")
