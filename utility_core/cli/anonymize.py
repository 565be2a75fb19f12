"""`utility-lens anonymize`."""

import argparse
import os

from utility_core.anonymization.methods import all_parameters, method_class
from utility_core.api.anonymize import AnonymizationResult, anonymize
from utility_core.cli import options, writing
from utility_core.cli.parameters import read_parameters
from utility_core.cli.terminal import progress_line, warn
from utility_core.errors import InputError
from utility_core.output import check_writable
from utility_core.recipes.recipe import read_recipe


def run(args: argparse.Namespace) -> None:
    writing.check_release_path(args, args.original)
    if args.save_recipe:
        _check_recipe_path(args)
    if args.method:
        method_class(args.method)
    recipe = read_recipe(args.recipe) if args.recipe else None
    config = options.load_config(args) if args.target or args.config else None
    original = options.load_original(args, args.original, config)
    with progress_line() as progress:
        result = anonymize(
            original,
            method=args.method,
            recipe=recipe,
            shuffle=args.shuffle,
            force=args.force,
            secret=args.secret,
            config=config,
            jobs=args.jobs,
            scheduler=args.scheduler,
            progress=progress,
            **read_parameters(args, all_parameters(), original.table, lists=False),
        )
    method = result.recipe and result.recipe.method
    if (
        args.hierarchy
        and not (method and method.uses_hierarchies)
        and original.hierarchies.keys() - set(original.roles.sensitive)
    ):
        warn(["--hierarchy played no part in making this release."])
    warn(result.warnings)
    writing.deliver(args, result, result.risk, lambda: _write(result, args))


def _check_recipe_path(args: argparse.Namespace) -> None:
    if os.path.realpath(args.save_recipe) == os.path.realpath(args.out):
        raise InputError("The recipe and the release cannot be one file. Choose another name.", "save_recipe")
    try:
        writing.check_out(args.save_recipe, [args.original, *options.input_files(args)])
        check_writable(args.save_recipe)
    except InputError as error:
        raise InputError(str(error.message), "save_recipe") from None


def _write(result: AnonymizationResult, args: argparse.Namespace) -> str:
    """The recipe of a release that is withheld is not saved."""
    written = writing.write_release(result, args.out)
    if not (args.save_recipe and result.recipe):
        return written
    warn(result.save_recipe(args.save_recipe))
    return f"{written} Saved its recipe as {args.save_recipe}, with the digest {result.recipe.digest}."
