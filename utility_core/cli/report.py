"""`utility-lens report`."""

import argparse

from utility_core.cli import evaluate
from utility_core.cli.terminal import add_json, check_out, printable
from utility_core.output import json_text, write_file
from utility_core.reports.build import make_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    evaluate.add_inputs(parser)
    parser.add_argument("--out", metavar="FILE.html", required=True, help="where to write the report")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    check_out(args.out, [args.original, *args.releases, *filter(None, [args.config])])
    evaluation = evaluate.compute(args)
    sensitive = evaluation._conditions.original.roles.first_sensitive
    write_file(args.out, make_report(evaluation, sensitive=sensitive).encode())
    verdicts = {release.name: release.verdict().status for release in evaluation.releases}
    if args.json:
        print(json_text({"report": args.out, "verdicts": verdicts}))
    else:
        for name, status in verdicts.items():
            print(printable(f"{name}: {status}"))
        print(printable(f"Wrote {args.out}"))
