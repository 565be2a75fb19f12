"""`utility-lens report`."""

import argparse

from utility_core.cli import evaluate, options
from utility_core.cli.terminal import add_json, say, warn
from utility_core.cli.writing import check_out
from utility_core.errors import InputError
from utility_core.reports.report import report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "original", metavar="ORIGINAL|STUDY", help="the table before anonymisation, or a study"
    )
    parser.add_argument("releases", metavar="RELEASE", nargs="*", help="the table's anonymised releases")
    parser.add_argument("--out", metavar="FILE.html", required=True, help="where to write the report")
    options.add_roles(parser)
    options.add_models(parser)
    options.add_reading(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    check_out(args.out, [args.original, *args.releases, *options.input_files(args)])
    if not args.releases:
        for name, value in vars(args).items():
            if value not in (None, []) and name not in ("original", "out", "json"):
                flag = f"--{name.replace('_', '-')}"
                raise InputError(f"{flag} needs an original and a release. A study has its own settings.")
    made = report(evaluate.compute(args) if args.releases else args.original, out=args.out)
    warn(made.missing)
    if args.json:
        print(made.to_json())
        return
    for name, risk in made.risks.items():
        say(f"{name}: {made.verdicts.get(name, 'not evaluated')}")
        if risk in ("stop", "caution"):
            say(f"Risk in {name}: {risk}. The report has the findings.")
    say(f"Wrote {args.out}")
