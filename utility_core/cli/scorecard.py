"""`utility-lens scorecard`: the methods of one family, side by side and against the user's requirements."""

import argparse
from collections.abc import Collection
from typing import Any

from utility_core.api.arguments import make_runner
from utility_core.cli import baskets, options
from utility_core.cli.terminal import (
    add_json,
    add_list,
    print_table,
    printable,
    progress_line,
    split_list,
    warn,
)
from utility_core.errors import InputError, suggest
from utility_core.output import json_text
from utility_core.progress import Progress
from utility_core.rules.thresholds import exact
from utility_core.scorecards.card import Scorecard
from utility_core.scorecards.criteria import FAMILIES
from utility_core.scorecards.judging import Requirements, conclusion, judge, judged
from utility_core.scorecards.tables import inapplicable, side_by_side

# A flag that the family would ignore is refused, lest the user believe that it was honoured.
_OWN_FLAGS = {
    "patterns": ("rule", "min_support", "min_confidence", "decoys", "finish_with_cr", "layout", "max_items"),
    "classifier": ("qi", "constraint", "k", "l", "t", "suppression", "sensitive", "target", "hierarchy"),
    "clusters": (
        "qi",
        "constraint",
        "k",
        "noise",
        "rotation_noise",
        "clusters",
        "recovery_tolerance",
        "known_rows",
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="FILE", help="baskets for the family patterns, a table for the others")
    add("--family", choices=list(FAMILIES), help="default: patterns with --rule, classifier with --sensitive")
    add_list(parser, "--methods", "NAMES", "some of the family's methods (default: all)")
    add_list(parser, "--limit", "MEASURE=VALUE", "the worst that will do, such as hiding_failure=0.1")
    add_list(parser, "--weight", "CRITERION=W", "such as data_quality=3 (default: 1 each)")
    add_json(parser)

    group: Any = parser.add_argument_group("patterns: gih, cr, cr2")
    baskets.add_hiding(group, required=False)
    baskets.add_mining(group, required=False)

    group = parser.add_argument_group("classifier: full-domain, l-diversity, t-closeness, mondrian")
    options.add_roles(parser)
    add = group.add_argument
    add("--k", type=int, help="default: 5")
    add("--l", type=float, help="default: 2")
    add("--t", type=float, help="default: 0.2")
    add("--suppression", type=float, metavar="SHARE", help="the most rows to suppress (default: 0.05)")
    add_list(group, "--constraint", "TEXT", "such as 'age in 0..120', 'sex in {F, M}' or 'zip decides city'")

    title = "clusters: noise, rotation, mdav (also --qi, --k, --constraint and --secret)"
    add = parser.add_argument_group(title).add_argument
    add("--noise", type=float, metavar="ALPHA", help="in deviations (default: 0.25)")
    add("--rotation-noise", type=float, metavar="ALPHA", help="noise added after the rotation (default: 0)")
    add("--clusters", type=int, metavar="N", help="for k-means (default: 3)")
    add(
        "--recovery-tolerance",
        type=float,
        metavar="D",
        help="deviations that count as recovered (default: 0.1)",
    )
    add("--known-rows", type=int, metavar="N", help="rows that the observer knows (default: 2 × columns + 2)")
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


def _given(args: argparse.Namespace, known: Collection[str], *names: str) -> dict[str, Any]:
    """The methods, and those of the flags `names` that were given."""
    methods = split_list(name.lower() for name in args.methods) or list(known)
    for method in methods:
        if method not in known:
            raise InputError(f"This family has no method '{method}'. {suggest(method, known)}")
    return {"methods": methods} | {
        name: value for name in names if (value := getattr(args, name)) is not None
    }


def _patterns(args: argparse.Namespace, progress: Progress) -> Scorecard:
    from utility_core.rules.hiding import ALGORITHMS
    from utility_core.rules.rule import parse_rule
    from utility_core.scorecards.patterns import score_patterns

    if not (args.rule and args.min_support and args.min_confidence):
        raise InputError(
            "The family patterns needs --rule, --min-support and --min-confidence. Give all three."
        )
    given, thresholds = (
        _given(args, ALGORITHMS, "finish_with_cr", "decoys", "secret"),
        baskets.thresholds_from(args),
    )
    flags = vars(args) | vars(options.read_options(args, args.data))
    loaded = baskets.load(args.data, argparse.Namespace(**flags)).baskets
    rules = [parse_rule(text, loaded) for text in args.rule]
    return score_patterns(loaded, rules, thresholds, progress=progress, **given)


def _classifier(args: argparse.Namespace, progress: Progress) -> Scorecard:
    from utility_core.scorecards.classifier import METHODS, score_classifier

    given, config = _given(args, METHODS, "k", "l", "t", "suppression"), options.load_config(args)
    original = options.load_original(args, args.data, config)
    return score_classifier(
        original,
        constraints=args.constraint,
        config=config,
        runner=make_runner(args.jobs, args.scheduler),
        progress=progress,
        **given,
    )


def _clusters(args: argparse.Namespace, progress: Progress) -> Scorecard:
    from utility_core.scorecards.clusters import METHODS, score_clusters

    given = _given(
        args,
        METHODS,
        "noise",
        "rotation_noise",
        "k",
        "clusters",
        "recovery_tolerance",
        "known_rows",
        "secret",
    )
    return score_clusters(
        options.load_original(args, args.data), constraints=args.constraint, progress=progress, **given
    )


def _family(args: argparse.Namespace) -> str:
    family = args.family or ("patterns" if args.rule else "classifier" if args.sensitive else None)
    if family is None:
        raise InputError(f"Which family of methods? Give --family. {suggest('', FAMILIES)}")
    for flag in (flag for flags in _OWN_FLAGS.values() for flag in flags):
        if getattr(args, flag) and flag not in _OWN_FLAGS[family]:
            raise InputError(f"The family {family} does not use --{flag.replace('_', '-')}. Leave it out.")
    return family


def run(args: argparse.Namespace) -> None:
    family = _family(args)
    requirements = Requirements(_numbers("--limit", args.limit), _numbers("--weight", args.weight))
    requirements.check(family)
    with progress_line() as progress:
        card = {"patterns": _patterns, "classifier": _classifier, "clusters": _clusters}[family](
            args, progress
        )
    warn(card.warnings)
    if args.json:
        print(json_text(judged(card, requirements)))
        return
    verdicts = judge(card, requirements)
    print(conclusion(verdicts, requirements), end="\n\n")
    table = side_by_side(card, verdicts, requirements)
    print_table(list(table.columns), table.to_numpy().tolist(), left=3)
    reasons = [f"{verdict.entry.title}: {reason}" for verdict in verdicts for reason in verdict.reasons]
    print("", *map(printable, reasons + inapplicable(card)), sep="\n")
