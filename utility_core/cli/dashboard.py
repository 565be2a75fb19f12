"""`utility-lens` with no command: start the dashboard."""

import argparse
import os
from pathlib import Path

from utility_core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free port from 8501")
    parser.add_argument("--address", metavar="HOST", help="the address to listen on (default: localhost)")
    parser.add_argument("--example", action="store_true", help="start each visit with the example loaded")
    parser.add_argument(
        "--idle-minutes", metavar="N", help="forget a visitor's data after this long unused (default: 480)"
    )
    parser.add_argument("--headless", action="store_true", help="do not open a browser")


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
    if args.address in ("0.0.0.0", "::"):
        # Otherwise Streamlit asks a public service for this machine's address, just to print it.
        options += ["--browser.serverAddress", "localhost"]
    if args.headless:
        options += ["--server.headless", "true"]
    if args.idle_minutes is not None:
        os.environ[IDLE_VARIABLE] = args.idle_minutes
    idle_minutes()
    if args.example:
        os.environ["UTILITY_LENS_EXAMPLE"] = "1"
    cli.main(options, prog_name="streamlit")
