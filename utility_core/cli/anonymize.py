"""`utility-lens anonymize`."""

import argparse

from utility_core.anonymization.methods import DEFAULT_METHOD, METHODS, all_parameters, method_class
from utility_core.api.anonymize import anonymize
from utility_core.cli import options, writing
from utility_core.cli.parameters import add_parameters, read_parameters
from utility_core.cli.terminal import add_json, print_table, progress_line, say, warn, with_flags
from utility_core.disclosure import wording
from utility_core.errors import quoted
from utility_core.fidelity.wording import COLUMN_HEADER, column_rows, quality_rows
from utility_core.measures import QUALITY


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("original", metavar="ORIGINAL", help="the table to anonymise")
    parser.add_argument("--out", required=True, metavar="FILE", help=writing.OUT_HELP)
    parser.add_argument(
        "--method", default=DEFAULT_METHOD, help=f"{', '.join(METHODS)} (default: {DEFAULT_METHOD})"
    )
    add_parameters(parser, all_parameters(), lists=False)
    options.add_roles(parser)
    options.add_models(parser)
    options.add_reading(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    writing.check_release_path(args, args.original)
    method = method_class(args.method)
    config = options.load_config(args) if args.target or args.config else None
    original = options.load_original(args, args.original, config)
    with progress_line() as progress:
        result = anonymize(
            original,
            method=args.method,
            shuffle=args.shuffle,
            secret=args.secret,
            config=config,
            jobs=args.jobs,
            scheduler=args.scheduler,
            progress=progress,
            **read_parameters(args, all_parameters(), original.table, lists=False),
        )
    warn(result.write(args.out))
    if (
        args.hierarchy
        and not method.uses_hierarchies
        and original.hierarchies.keys() - set(original.roles.sensitive)
    ):
        warn(["--hierarchy played no part in making this release."])
    warn(result.warnings)
    if args.json:
        warn(wording.finding_lines(result._document))
        print(result.to_json())
        return
    document = result._document
    order = ", shuffled" if args.shuffle else ", in the original's order (--shuffle hides it)"
    say(f"Wrote {args.out}: {result.name}{order if method.keeps_rows else ''}.")
    if levels := document.get("levels"):
        say(f"Levels: {', '.join(f'{name} {level}' for name, level in levels.items())}.")
    for title, key in (("Removed", "removed_columns"), ("Untouched", "untouched_columns")):
        if document[key]:
            say(f"{title}: {quoted(document[key], 50)}.")
    say(*map(with_flags, document["notes"]))
    print()
    say(result.sentence, *map(with_flags, wording.finding_lines(document)))
    say(*filter(None, [wording.coverage_sentence(document), wording.not_checked_sentence(document)]))
    print()
    print_table(["Risk", "Value", "Meaning"], wording.risk_rows(document), left=3)
    print()
    rows = zip(QUALITY.values(), quality_rows(document["quality"]), strict=True)
    print_table(
        ["Quality", "Value", "Meaning"], [row for own, row in rows if method.kind in own.kinds], left=3
    )
    if method.keeps_rows:
        print()
        print_table(COLUMN_HEADER, column_rows(document["quality"]))
