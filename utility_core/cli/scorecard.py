"""`utility-lens scorecard`: the methods of one family, side by side and against the user's requirements."""

import argparse
from typing import Any

from utility_core.api.scorecard import choose_family, scorecard
from utility_core.cli import baskets, options
from utility_core.cli.terminal import progress_line, show, split_list, warn
from utility_core.errors import InputError
from utility_core.rules.thresholds import exact
from utility_core.scorecards.families import ALL, FAMILIES, FOLDS, PATTERNS

_SOME_FAMILIES = {
    "rules": "rule",
    "quasi_identifiers": "qi",
    "constraints": "constraint",
    "hierarchies": "hierarchy",
    **{name: name for name in ("min_support", "min_confidence", "decoys", "finish_with_cr")},
    **{name: name for name in ("layout", "max_items", "sensitive", "target")},
}
"""Beside the methods' settings, the flags that not every family uses, by their argument in Python."""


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
    numbers = {name: flags[name] for family in FAMILIES.values() for name in family.settings()}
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
        config = options.load_config(args, n_folds=FOLDS)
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
    show(result.blocks())
    if not args.methods and (others := list(family.contenders)[len(family.standard) :]):
        print(f"--methods {ALL} adds {', '.join(others)}.")
