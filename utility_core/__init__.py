"""Utility Lens: what did anonymising this data cost, and what did it buy?

The names in `__all__` are the public API. Every module and subpackage is private, and may change.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from utility_core.errors import InputError

if _TYPE_CHECKING:
    from utility_core.api.anonymize import AnonymizationResult, anonymize
    from utility_core.api.compare import ComparisonResult, compare
    from utility_core.api.describe import Description, describe
    from utility_core.api.evaluate import evaluate
    from utility_core.api.hide import HidingResult, hide
    from utility_core.api.mine import MiningResult, mine
    from utility_core.api.risk import RiskResult, risk
    from utility_core.api.scorecard import ScorecardResult, scorecard
    from utility_core.api.sweep import SweepResult, sweep
    from utility_core.evaluation.results import Evaluation
    from utility_core.prediction.config import ClassificationConfig
    from utility_core.reports.report import Report, report
    from utility_core.studies.study import Study, open_study

__all__ = [
    "AnonymizationResult",
    "ClassificationConfig",
    "ComparisonResult",
    "Description",
    "Evaluation",
    "HidingResult",
    "InputError",
    "MiningResult",
    "Report",
    "RiskResult",
    "ScorecardResult",
    "Study",
    "SweepResult",
    "anonymize",
    "compare",
    "describe",
    "evaluate",
    "hide",
    "mine",
    "open_study",
    "report",
    "risk",
    "scorecard",
    "sweep",
]

# Loaded on first use, so that `utility-lens --help` does not wait for scikit-learn.
_HOMES = {
    "AnonymizationResult": "api.anonymize",
    "ClassificationConfig": "prediction.config",
    "ComparisonResult": "api.compare",
    "Description": "api.describe",
    "Evaluation": "evaluation.results",
    "HidingResult": "api.hide",
    "MiningResult": "api.mine",
    "Report": "reports.report",
    "RiskResult": "api.risk",
    "ScorecardResult": "api.scorecard",
    "Study": "studies.study",
    "SweepResult": "api.sweep",
    "anonymize": "api.anonymize",
    "compare": "api.compare",
    "describe": "api.describe",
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
