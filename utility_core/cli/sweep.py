"""`utility-lens sweep`."""

import argparse

from utility_core.anonymization.methods import METHODS, all_goals
from utility_core.api.sweep import SweepResult, sweep
from utility_core.cli import options, writing
from utility_core.cli.compare import add_estimates, estimate_arguments
from utility_core.cli.parameters import add_parameters, read_parameters
from utility_core.cli.terminal import (
    add_json,
    add_list,
    print_table,
    progress_line,
    say,
    split_list,
    warn,
    with_flags,
)
from utility_core.disclosure.wording import finding_lines
from utility_core.sweeps.choice import but_for_findings
from utility_core.sweeps.grid import default_methods, sweep_parameters
from utility_core.sweeps.points import SHARED_AXIS, placed_on
from utility_core.sweeps.table import PRIVACY_AXES, UTILITY_AXES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("original", metavar="ORIGINAL", help="the table to anonymise")
    add("releases", metavar="RELEASE", nargs="*", help="other tools' releases, to rank too")
    add_list(parser, "--methods", "LIST", f"of {', '.join(METHODS)} (default: {','.join(default_methods())})")
    add_list(parser, "--goals", "LIST", f"of {', '.join(all_goals())} (default: the first that applies)")
    add("--privacy", default="k", metavar="AXIS", help=f"{', '.join(PRIVACY_AXES)} (default: k)")
    default = "gain_kept, or fidelity with no target"
    add("--utility", metavar="AXIS", help=f"{', '.join(UTILITY_AXES)} (default: {default})")
    add("--out", metavar="FILE", help="write the recommended release there")
    add_parameters(parser, sweep_parameters(), lists=True)
    add_estimates(parser)
    options.add_roles(parser)
    options.add_models(parser)
    options.add_reading(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    if args.out:
        writing.check_release_path(args, args.original, *args.releases)
    config = options.load_config(args)
    original = options.load_original(args, args.original, config)
    with progress_line() as progress:
        result = sweep(
            original,
            options.load_releases(args, args.releases, original),
            methods=split_list(args.methods) or None,
            goals=split_list(args.goals) or None,
            privacy=args.privacy,
            utility=args.utility,
            secret=args.secret,
            config=config,
            jobs=args.jobs,
            scheduler=args.scheduler,
            progress=progress,
            **estimate_arguments(args, original.table.columns),
            **read_parameters(args, sweep_parameters(), original.table, lists=True),
        )
    written = _write(args, result) if args.out else []
    warn(result.warnings)
    findings = finding_lines(result._leading_risk) if result._leading_risk else []
    if args.json:
        warn(findings)
        print(result.to_json())
        return
    best, rows = result.recommendation, result.summary()
    say(best.sentence, *best.caveats, *_axis_advice(result), *map(with_flags, findings))
    print()
    print_table(list(rows.columns), rows.to_numpy().tolist())
    print()
    say(*result.notes, *written)


def _axis_advice(result: SweepResult) -> list[str]:
    document = result._document
    if placed_on(document, result._axes.across) >= placed_on(document, PRIVACY_AXES[SHARED_AXIS]):
        return []
    return [f"To rank every kind of release together, add --privacy {SHARED_AXIS}."]


def _write(args: argparse.Namespace, result: SweepResult) -> list[str]:
    """Findings withhold no file, so where they alone leave no recommendation, it is written with them."""
    name = result.recommendation.name or but_for_findings(result._document, result._axes)
    if name not in result._candidates.tables:
        why = "the chosen release is one of your own files" if name else "no release is recommended"
        warn([f"'{args.out}' was not written: {why}."])
        return []
    warn(result.release(name, shuffle=args.shuffle, secret=args.secret).write(args.out))
    if name != result.recommendation.name:
        warn(
            [
                f"'{args.out}' holds '{name}', which is not recommended.",
                *finding_lines(result._entry(name)["risk"]),
            ]
        )
    return [f"Wrote '{name}' to {args.out}."]
