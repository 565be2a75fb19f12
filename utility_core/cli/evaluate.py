"""`utility-lens evaluate`."""

import argparse
from dataclasses import replace
from pathlib import Path

from utility_core.api.evaluate import evaluate
from utility_core.cli import options
from utility_core.cli.terminal import progress_line, show, warn
from utility_core.display import Block, table, text
from utility_core.errors import InputError
from utility_core.evaluation import summary
from utility_core.evaluation.results import Evaluation
from utility_core.output import check_not_input, check_writable, csv_bytes, write_files
from utility_core.tables.receipt import Receipt, original_receipt, release_receipt

_TABLES = {
    "scores.csv": Evaluation.table,
    "per_class.csv": Evaluation.class_table,
    "roc.csv": Evaluation.roc_table,
}
_JSON = "results.json"


def _compute(args: argparse.Namespace) -> Evaluation:
    config = options.load_config(args)
    original = options.load_original(args, args.original, config)
    releases = options.load_releases(args, args.releases, original)
    with progress_line() as progress:
        evaluation = evaluate(
            original, releases, config=config, progress=progress, jobs=args.jobs, scheduler=args.scheduler
        )
    warn(evaluation.warnings)
    return evaluation


def run(args: argparse.Namespace) -> None:
    if args.out:
        for name in (_JSON, *_TABLES):
            check_not_input(
                Path(args.out) / name, [args.original, *args.releases, *options.input_files(args)]
            )
            check_writable(Path(args.out) / name)
        try:
            Path(args.out).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot make the folder '{args.out}': {error.strerror}. Choose another."
            ) from error
    evaluation = replace(_compute(args), examples=args.examples)
    if args.out:
        _write(evaluation, Path(args.out))
    if args.json:
        print(evaluation.to_json())
    else:
        show(_blocks(evaluation))


def _write(evaluation: Evaluation, folder: Path) -> None:
    files: dict[Path, bytes | None] = {folder / _JSON: evaluation.to_json().encode()}
    for name, make in _TABLES.items():
        # An earlier run's table would pass for one of this run.
        files[folder / name] = csv_bytes(frame) if len(frame := make(evaluation)) else None
    write_files(files)


def _receipt_blocks(receipt: Receipt) -> list[Block]:
    used = [column for column in receipt.columns if column.role != "other"]
    rows = ([c.name, c.type, f"{c.missing_share:.1%}", c.example_text] for c in used)
    return [
        *text("p", *receipt.sentences),
        *table(["Column", "Type", "Missing", "Cell -> value"], rows, left=4),
        *text("note", *(f"{column.name}: {note}" for column in used for note in column.notes)),
    ]


def _blocks(evaluation: Evaluation) -> list[Block]:
    """The evaluation's own, with how each file was read."""
    original = evaluation.original
    blocks = text("h2", f"Original: {original.table.name}") + _receipt_blocks(original_receipt(original))
    blocks += text("p", summary.task_sentence(evaluation))
    for release in evaluation.releases:
        blocks += text("h2", f"Release: {release.title}") + _receipt_blocks(release_receipt(release.release))
        blocks += summary.release_blocks(evaluation, release)
    return blocks + summary.overview_blocks(evaluation)
