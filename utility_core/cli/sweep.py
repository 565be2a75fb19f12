"""`utility-lens sweep`."""

import argparse

from utility_core.anonymization.methods import sweep_parameters
from utility_core.api.sweep import SweepResult, sweep
from utility_core.cli import options, writing
from utility_core.cli.parameters import read_parameters
from utility_core.cli.terminal import given, progress_line, split_list, warn
from utility_core.disclosure.wording import finding_lines
from utility_core.options import ESTIMATES
from utility_core.sweeps.choice import but_for_findings


def run(args: argparse.Namespace) -> None:
    if args.out:
        writing.check_release_path(args, args.original, *args.releases)
    config = options.load_config(args)
    original = options.load_original(args, args.original, config)
    with progress_line() as progress:
        result = sweep(
            original,
            options.load_releases(args, args.releases, original, declared=False),
            recipe=args.recipe,
            methods=split_list(args.methods) or None,
            goals=split_list(args.goals) or None,
            privacy=args.privacy,
            utility=args.utility,
            force=args.force,
            secret=args.secret,
            config=config,
            jobs=args.jobs,
            scheduler=args.scheduler,
            progress=progress,
            **given(args, ESTIMATES, original.table.columns),
            **read_parameters(args, sweep_parameters(), original.table, lists=True),
        )
    warn(result.warnings)
    about = result.recommendation.about
    writing.deliver(
        args, result, about.risk if about else None, lambda: _write(args, result) if args.out else ""
    )


def _write(args: argparse.Namespace, result: SweepResult) -> str:
    """Where stops alone leave no recommendation, the release that they stop is withheld, or forced out."""
    name = result.recommendation.name or but_for_findings(result.candidates, result.view)
    if name not in result.candidates.made:
        why = "the chosen release is one of your own files" if name else "no release is recommended"
        warn([f"'{args.out}' was not written: {why}."])
        return ""
    release = result.release(name, shuffle=args.shuffle, secret=args.secret)
    written = writing.write_release(release, args.out)
    if release.risk.stops:
        warn([f"'{args.out}' holds '{name}', which is not recommended.", *finding_lines(release.risk)])
    return written
