"""`utility-lens evaluate`."""

import argparse
from pathlib import Path

import pandas as pd

from utility_core.api.arguments import make_runner
from utility_core.api.evaluate import evaluate
from utility_core.cli import options
from utility_core.cli.terminal import add_json, print_table, progress_line, say, warn, with_flags
from utility_core.disclosure.wording import (
    finding_lines,
    not_checked_sentence,
    risk_sentence,
    status_sentence,
)
from utility_core.errors import InputError
from utility_core.evaluation import summary
from utility_core.evaluation.plan import Plan
from utility_core.evaluation.results import Evaluation
from utility_core.output import check_not_input, csv_bytes, write_file
from utility_core.tables.receipt import Receipt, original_receipt, release_receipt

_TABLES = {
    "scores.csv": Evaluation.table,
    "per_class.csv": Evaluation.class_table,
    "roc.csv": Evaluation.roc_table,
}
_JSON = "results.json"


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("original", metavar="ORIGINAL", help="the table before anonymisation")
    parser.add_argument("releases", metavar="RELEASE", nargs="+", help="its anonymised releases")
    options.add_roles(parser)
    options.add_models(parser)
    options.add_reading(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("--out", metavar="DIR", help="also write the results there, as JSON and CSV")
    add_json(parser)


def compute(args: argparse.Namespace) -> Evaluation:
    config = options.load_config(args)
    original = options.load_original(args, args.original, config)
    releases = options.load_releases(args, args.releases, original)
    runner = make_runner(args.jobs, args.scheduler)
    if notice := Plan(original, releases, config).slow_notice(runner):
        warn([notice])
    with progress_line() as progress:
        evaluation = evaluate(original, releases, config=config, progress=progress, _runner=runner)
    warn(evaluation.warnings)
    return evaluation


def run(args: argparse.Namespace) -> None:
    if args.out:
        for name in (_JSON, *_TABLES):
            check_not_input(
                Path(args.out) / name, [args.original, *args.releases, *options.input_files(args)]
            )
        try:
            Path(args.out).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make the folder '{args.out}': {error.strerror}. Choose another."
            ) from error
    evaluation = compute(args)
    if args.out:
        write_file(Path(args.out) / _JSON, evaluation.to_json().encode())
        for name, table in _TABLES.items():
            if len(frame := table(evaluation)):
                write_file(Path(args.out) / name, csv_bytes(frame))
    if args.json:
        print(evaluation.to_json())
    else:
        _print(evaluation)


def _print_frame(frame: pd.DataFrame, left: int = 1) -> None:
    if not frame.empty:
        print()
        print_table(list(frame.columns), frame.to_numpy().tolist(), left)


def _print_receipt(receipt: Receipt) -> None:
    say(*receipt.sentences)
    used = [column for column in receipt.columns if column.role != "other"]
    print()
    rows = ([c.name, c.type, f"{c.missing_share:.1%}", c.example_text] for c in used)
    print_table(["Column", "Type", "Missing", "Cell -> value"], rows, left=4)
    say(*(f"{column.name}: {note}" for column in used for note in column.notes))


def _print(evaluation: Evaluation) -> None:
    say(f"== Original: {evaluation._original.table.name}")
    _print_receipt(original_receipt(evaluation._original))
    print()
    say(summary.task_sentence(evaluation))
    for release in evaluation.releases:
        print()
        say(f"== Release: {release._title}")
        _print_receipt(release_receipt(release._release))
        _print_frame(summary.score_rows(evaluation, release), left=2)
        if release.classifiers:
            kind = "paired" if release.paired else "unpaired"
            say(f"The change is output minus input, {kind}.", summary.real_sentence(release))
        _print_frame(summary.kept_rows(release))
        if release.classifiers and evaluation.classes:
            print("A Brier skill of 0 is nothing lost; below 0 is a loss.")
        verdict = release.verdict()
        print()
        say(verdict.sentence, *verdict.caveats)
        if release.changes and not release._others_changed:
            say(release.changes)
        if risk := release.risk:
            figures = risk_sentence(risk).removeprefix(status_sentence(risk)).strip()  # a stop was said above
            findings = map(with_flags, finding_lines(risk))
            print()
            say(*filter(None, [figures and f"Risk: {figures}", *findings, not_checked_sentence(risk)]))
    if len(evaluation.releases) > 1:
        print("\n== All releases")
        _print_frame(summary.release_rows(evaluation), left=3)
