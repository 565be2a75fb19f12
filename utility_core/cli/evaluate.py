"""`utility-lens evaluate`."""

import argparse
from pathlib import Path

import pandas as pd

from utility_core.api.evaluate import evaluate
from utility_core.cli import options
from utility_core.cli.terminal import add_json, print_table, progress_line, say, warn
from utility_core.errors import InputError
from utility_core.evaluation import summary
from utility_core.evaluation.plan import slow_models
from utility_core.evaluation.results import Evaluation
from utility_core.output import csv_bytes, write_file
from utility_core.tables.receipt import Receipt, original_receipt, release_receipt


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
    if slow := slow_models(config, original.table.rows):
        warn([f"{' and '.join(slow)} will run in plain scikit-learn, which can take many minutes."])
    with progress_line() as progress:
        evaluation = evaluate(
            original, releases, config=config, jobs=args.jobs, scheduler=args.scheduler, progress=progress
        )
    warn(evaluation.warnings)
    return evaluation


def run(args: argparse.Namespace) -> None:
    if args.out:
        try:
            Path(args.out).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make the folder '{args.out}': {error.strerror}. Choose another."
            ) from error
    evaluation = compute(args)
    if args.out:
        files = {
            "results.json": evaluation.to_json().encode(),
            "scores.csv": csv_bytes(evaluation.table()),
            "per_class.csv": csv_bytes(evaluation.class_table()),
            "roc.csv": csv_bytes(evaluation.roc_table()),
        }
        for name, content in files.items():
            write_file(Path(args.out) / name, content)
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
    conditions = evaluation._conditions
    say(f"== Original: {conditions.original.table.name}")
    _print_receipt(original_receipt(conditions.original))
    print()
    say(f"Predicting '{evaluation.target}' for {evaluation.rows:,} rows in {conditions.count} folds.")
    for release in evaluation.releases:
        print()
        say(f"== Release: {summary.release_title(release)}")
        _print_receipt(release_receipt(release._release))
        _print_frame(summary.score_rows(evaluation, release), left=2)
        if release.real_reason:
            say(f"No test on real rows. {release.real_reason}")
        _print_frame(summary.kept_rows(release))
        if release.classifiers:
            print("A Brier skill of 0 is nothing lost; below 0 is a loss.")
            print(
                f"\nOutput minus input, with {'paired' if release.paired else 'unpaired'} 95% intervals:",
                end="",
            )
        _print_frame(summary.difference_rows(release))
        verdict = release.verdict()
        print()
        say(verdict.sentence, *verdict.caveats)
    if len(evaluation.releases) > 1:
        print("\n== All releases")
        _print_frame(summary.release_rows(evaluation), left=2)
