"""Utility Lens: what did anonymising this data cost, and what did it buy?

The names in `__all__` are the public API. Every module and subpackage is private, and may change.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from utility_core.errors import InputError

if _TYPE_CHECKING:
    from utility_core.api.evaluate import evaluate
    from utility_core.evaluation.results import Evaluation
    from utility_core.prediction.config import ClassificationConfig

__all__ = ["ClassificationConfig", "Evaluation", "InputError", "evaluate"]

# Loaded on first use, so that `utility-lens --help` does not wait for scikit-learn.
_HOMES = {
    "ClassificationConfig": "prediction.config",
    "Evaluation": "evaluation.results",
    "anonymize": "api.anonymize",
    "compare": "api.compare",
    "evaluate": "api.evaluate",
    "hide": "api.hide",
    "mine": "api.mine",
    "open_study": "studies.study",
    "report": "reports.report",
    "risk": "api.risk",
    "scorecard": "api.scorecard",
    "sweep": "api.sweep",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'utility_core' has no attribute '{name}'")
    return getattr(_import_module(f"utility_core.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
