"""What one visitor does on the pages, without a browser: each action's work and drawing, in CPU time."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.calls import METHODS, Call, calls
from benchmarks.samples import Sample
from tests.dashboard import Screen
from utility_core.anonymization.methods import DEFAULT_METHOD
from utility_core.errors import InputError
from utility_core.reports.report import state_report
from utility_core.rules.read import BasketOptions
from utility_core.studies.study import read_study, study_bytes
from utility_core.tables.formats.read import read_table
from utility_core.tables.roles import Roles
from utility_core.workspace.inputs import BasketSource
from utility_core.workspace.request import Request
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.compare import CompareRequest
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.risk import MeasureRisk
from utility_core.workspace.requests.rules import Hide, Mine
from utility_core.workspace.requests.scorecard import ScoreClassifier
from utility_core.workspace.requests.sweep import Sweep
from utility_core.workspace.requests.who_pays import MeasureColumns


def actions(sample: Sample, original: Path, release: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    """In a visitor's order, so each may use what an earlier one left. They are named like the commands."""
    screen, saved = Screen(), []
    workspace = screen.workspace
    asked: dict[str, Call] = dict(calls(sample, original, release))
    screen.show("data")

    def upload() -> None:
        workspace.set_original(read_table(original))
        workspace.add_release(read_table(release))
        screen.show("data")
        workspace.set_roles(**vars(Roles.from_arguments(asked["evaluate"].keywords)))
        screen.show("data")

    def draw(page: str) -> None:
        """With all that the page starts by itself."""
        screen.show(page)
        while workspace.jobs:
            screen.show()

    def compute(kind: type[Request[Any]], **settings: Any) -> None:
        workspace.ask(kind, **settings)
        workspace.start(kind).wait()
        if failure := workspace.failures.get(kind.slot):
            raise InputError(failure)

    def run(page: str, kind: type[Request[Any]], **settings: Any) -> None:
        compute(kind, **settings)
        draw(page)

    def make(method: str) -> None:
        known = asked[method].keywords["quasi_identifiers"]
        workspace.set_roles(quasi_identifiers=tuple(known))
        compute(Anonymise, method=method)

    def who_pays() -> None:
        """Of a release made here, as true values can be put back only in rows that are paired exactly."""
        made = workspace.state.current(Anonymise)
        assert made is not None
        workspace.add_release(made.release.source)
        compute(Evaluate)
        run("who_pays", MeasureColumns, release=made.release.source.name, model="random_forest")
        workspace.replace_release(made.release.source.name, None)

    def mine() -> None:
        options = BasketOptions(columns=tuple(asked["mine"].keywords["columns"]))
        workspace.set_baskets(BasketSource(original.name, original.read_bytes(), options))
        run("rule_hiding", Mine, **thresholds)

    thresholds = {name: asked["mine"].keywords[name] for name in ("min_support", "min_confidence")}
    yield "upload", upload
    yield "evaluate", partial(run, "evaluate", Evaluate)
    yield "compare", partial(run, "estimates", CompareRequest, details=True)
    yield "risk", partial(run, "risk", MeasureRisk)
    for method in (method for method in METHODS if method in asked):
        yield method, partial(make, method)
        if method == DEFAULT_METHOD:
            yield "dial", partial(draw, "anonymise")
            yield "who pays", who_pays
    yield "sweep", partial(run, "trade_off", Sweep)
    yield "scorecard", partial(run, "scorecard", ScoreClassifier)
    yield "report", lambda: state_report(workspace.state, workspace.reader).html
    yield "save", lambda: saved.append(study_bytes(workspace.state))
    yield "open", lambda: read_study(saved[0], "study")
    yield "mine", mine
    yield "hide", partial(run, "rule_hiding", Hide, rules=(asked["hide"].keywords["rules"],), **thresholds)
