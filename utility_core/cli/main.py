"""The `utility-lens` command. A sub-command is a function in `flags`, and a module here with `run(args)`."""

import argparse
import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from utility_core.cli import dashboard
from utility_core.cli.terminal import printable, with_flags
from utility_core.errors import InputError, Withheld, suggest

COMMANDS = {
    "evaluate": ("measuring", "compare models on an original table and its releases"),
    "compare": ("measuring", "show what releases changed, and whether your estimates still hold"),
    "anonymize": ("making", "make a release"),
    "risk": ("measuring", "measure a table's disclosure risk and structural quality"),
    "sweep": ("making", "make many releases and find those on the privacy-utility frontier"),
    "mine": ("judging", "find frequent itemsets and association rules"),
    "hide": ("judging", "hide sensitive association rules"),
    "scorecard": ("judging", "judge privacy-preserving methods on common criteria"),
    "describe": ("measuring", "draft a table's codebook: its types, categories and missing codes"),
    "report": ("measuring", "write a self-contained HTML report"),
}
"""Each with its module in `flags`, and its purpose."""


def _parser(name: str) -> argparse.ArgumentParser:
    if name != "dashboard":
        module, purpose = COMMANDS[name]
        parser = argparse.ArgumentParser(prog=f"utility-lens {name}", description=purpose, allow_abbrev=False)
        getattr(import_module(f"utility_core.cli.flags.{module}"), name)(parser)
        return parser
    from importlib.metadata import version

    listing = "\n".join(f"  {command:<10} {purpose}" for command, (_, purpose) in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="utility-lens",
        usage="utility-lens [--port N] [--address HOST] [--example [NAME]]\n       utility-lens COMMAND ...",
        description="What did anonymising this data cost, and what did it buy?\n"
        "With no command, opens the dashboard.",
        epilog=f"commands (each has its own --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"utility-lens {version('utility-lens')}")
    dashboard.add_arguments(parser)
    return parser


def _tune_process() -> None:
    """For a process that runs one command and ends. These would be a tenth of an evaluation's time."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # idle BLAS threads sleep, and do not spin
    gc.set_threshold(200_000)  # imports make many objects and little garbage
    atexit.register(gc.freeze)  # nor need the collector visit them all on the way out


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    name = "dashboard"
    for stream in (sys.stdout, sys.stderr):
        # A console or a file in a legacy encoding has no α, and users' text may hold anything.
        if isinstance(stream, io.TextIOWrapper) and stream.errors in ("strict", "surrogateescape"):
            stream.reconfigure(errors="backslashreplace")
    try:
        if arguments and not arguments[0].startswith("-"):
            name = arguments.pop(0)
            if name not in COMMANDS:
                raise InputError(f"There is no command '{name}'. {suggest(name, COMMANDS)}")
        if argv is None and name != "dashboard":
            _tune_process()
        args = _parser(name).parse_intermixed_args(arguments)
        # Only the chosen command is imported, so that none waits for another's libraries.
        import_module(f"utility_core.cli.{name}").run(args)
        sys.stdout.flush()
    except InputError as error:
        print(f"error: {printable(with_flags(error.message))}", file=sys.stderr)
        return 3 if isinstance(error, Withheld) else 2
    except KeyboardInterrupt:
        print("Cancelled.", file=sys.stderr)
        return 130
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        # Without this, Python complains again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EPIPE:  # the reader has gone, as with `| head`
            return 141
        print(f"error: Cannot write the output: {error.strerror}. Send it elsewhere.", file=sys.stderr)
        return 2
    return 0
