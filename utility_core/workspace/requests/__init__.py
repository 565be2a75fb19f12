"""The requests, a file for each page's. Defining one in this package registers it."""

import pkgutil
from importlib import import_module
from typing import Any

from utility_core.workspace.request import SLOTS, Request


def request_kinds() -> dict[str, type[Request[Any]]]:
    """Every kind of request, by its slot."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return SLOTS
