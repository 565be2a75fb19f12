"""`utility-lens` with no command: start the dashboard."""

import argparse
import os
import re
import socket
from pathlib import Path

from utility_core.cli.flags.shared import add_list
from utility_core.cli.terminal import split_list
from utility_core.errors import InputError

_HOSTS_VARIABLE = "UTILITY_LENS_ALLOW_HOST"
_EVERY_ADDRESS = ("0.0.0.0", "::")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free port from 8501")
    parser.add_argument("--address", metavar="HOST", help="the address to listen on (default: localhost)")
    purpose = f"another name that browsers use for it, such as a proxy's (or set {_HOSTS_VARIABLE})"
    add_list(parser, "--allow-host", "NAME", purpose)
    parser.add_argument(
        "--example",
        nargs="?",
        const="census",
        choices=("census", "hospital"),
        help="start each visit with an example loaded: the census (default), or invented hospital visits",
    )
    parser.add_argument(
        "--idle-minutes", metavar="N", help="forget a visitor's data after this long unused (default: 480)"
    )
    parser.add_argument("--headless", action="store_true", help="do not open a browser")


def _allowed_hosts(address: str | None, added: list[str]) -> list[str]:
    """A site that points its own name at this machine could otherwise open the dashboard as its own page."""
    for name in added:
        if not re.fullmatch(r"\*|(\*\.)?[\w.-]+|[\da-fA-F]*(:[\da-fA-F]*){2,}", name):
            example = "Give it without scheme, port or path, such as lens.example.org."
            raise InputError(f"'{name}' is no host name. {example}", "allow_host")
    listening = socket.gethostname() if address in _EVERY_ADDRESS else address or "localhost"
    return list(dict.fromkeys(["localhost", "127.0.0.1", "::1", listening, *added]))


def run(args: argparse.Namespace) -> None:
    from streamlit.web import cli

    from utility_core.workspace.visitors import IDLE_VARIABLE, idle_minutes

    package = Path(__file__).resolve().parents[1]
    installed = package / "_dashboard" / "app.py"
    options = ["run", str(installed if installed.exists() else package.parent / "app.py")]
    if args.port is not None:
        if not 0 < args.port < 65536:
            raise InputError(f"--port {args.port} is no port. Give a number from 1 to 65535.")
        options += ["--server.port", str(args.port)]
    if args.address:
        options += ["--server.address", args.address]
    if args.address in _EVERY_ADDRESS:
        # Otherwise Streamlit asks a public service for this machine's address, just to print it.
        options += ["--browser.serverAddress", "localhost"]
    for name in _allowed_hosts(args.address, split_list([*args.allow_host, os.getenv(_HOSTS_VARIABLE, "")])):
        options += ["--server.allowedHosts", name]
    if args.headless:
        options += ["--server.headless", "true"]
    if args.idle_minutes is not None:
        os.environ[IDLE_VARIABLE] = args.idle_minutes
    idle_minutes()
    if args.example:
        os.environ["UTILITY_LENS_EXAMPLE"] = args.example
    cli.main(options, prog_name="streamlit")
