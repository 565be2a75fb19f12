"""What a report is about: the releases, each with every current result on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from utility_core.api.compare import compare
from utility_core.api.sweep import SweepResult
from utility_core.disclosure.risk import measure_risk
from utility_core.errors import InputError
from utility_core.evaluation.results import Evaluation, ReleaseResult
from utility_core.fidelity.document import discreet
from utility_core.fidelity.quality import measure_quality
from utility_core.fidelity.sentences import PICKED
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.workspace.reader import Reader
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.compare import CompareRequest
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.risk import MeasureRisk
from utility_core.workspace.requests.sweep import Sweep
from utility_core.workspace.requests.who_pays import MeasureColumns
from utility_core.workspace.state import State

Document = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Subject:
    name: str
    release: Release
    risk: Document
    evaluation: Evaluation | None = None
    column_losses: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """By model."""
    comparison: Document | None = None
    comparison_notes: tuple[str, ...] = ()
    """What the estimates do not allow for, or why there are none."""
    quality: Document | None = None
    notes: tuple[str, ...] = ()
    """What its method says of it, such as what a guarantee covers."""

    @property
    def title(self) -> str:
        return self.result._title if self.result else self.name

    @property
    def result(self) -> ReleaseResult | None:
        return self.evaluation._release(self.name) if self.evaluation else None


@dataclass(frozen=True, eq=False)
class Contents:
    original: Original | None = None
    subjects: tuple[Subject, ...] = ()
    """The one that the report opens on comes first."""
    evaluation: Evaluation | None = None
    trade_off: SweepResult | None = None
    missing: tuple[str, ...] = ()
    """What was asked for and is not here."""
    state: State | None = None
    original_risk: Document | None = None
    """As the Risk page measured it, if it did."""

    @property
    def title(self) -> str:
        name = self.original.table.name if self.original else "this data"
        return f"What anonymising {name} cost, and what it bought"


def of_evaluation(evaluation: Evaluation) -> Contents:
    subjects = [Subject(own.name, own._release, _risk(own), evaluation) for own in evaluation.releases]
    return Contents(evaluation._original, _completed(subjects), evaluation, _ranked(evaluation))


def of_state(state: State, reader: Reader, notices: Iterable[str] = ()) -> Contents:
    """Only results that are current are used."""
    missing = [
        f"{run.request.title} is left out: it is from earlier settings or data. Nothing is concluded from it."
        for run in state.runs.values()
        if state.status(type(run.request)) == "outdated"
    ]
    missing += notices
    if state.inputs.table is None:
        return Contents(missing=tuple(missing), state=state)
    try:
        original = reader.original(state.inputs)
    except InputError as error:
        return Contents(missing=(*missing, f"The table is left out. {error.message}"), state=state)
    evaluation, sweep = state.current(Evaluate), state.current(Sweep)
    subjects = _loaded(state, reader, evaluation, missing)
    lead = state.request(Evaluate).release
    if made := state.current(Anonymise):
        added = _add(
            subjects,
            Subject(
                made.name,
                Release(made._table, original),
                made._document,
                notes=tuple(made._document["notes"]),
            ),
        )
        lead = lead if evaluation else added
    if sweep and (best := sweep.recommendation.name):
        lead = _add(subjects, _recommended(sweep, best, original, subjects))
    if sweep is None and Sweep.slot not in state.runs and evaluation:
        sweep = _ranked(evaluation)
    subjects.sort(key=lambda subject: subject.name != lead)
    original_risk = None
    if measured := state.current(MeasureRisk):
        chosen = state.request(MeasureRisk).chosen(state.inputs)
        original_risk = None if chosen else measured._document
        name = chosen.name if chosen else None
        subjects = [replace(own, risk=measured._document) if own.name == name else own for own in subjects]
    compared = state.current(CompareRequest)
    completed = _completed(subjects, compared.to_dict() if compared else None)
    return Contents(original, completed, evaluation, sweep, tuple(missing), state, original_risk)


def _risk(result: ReleaseResult) -> Document:
    return result.risk or measure_risk(result._release).to_json()


def _loaded(state: State, reader: Reader, evaluation: Evaluation | None, missing: list[str]) -> list[Subject]:
    if evaluation:
        losses = own.tables if (own := state.current(MeasureColumns)) else {}
        return [
            Subject(r.name, r._release, _risk(r), evaluation, losses.get(r.name, {}))
            for r in evaluation.releases
        ]
    subjects = []
    for table in state.inputs.releases:
        try:
            release = reader.release(state.inputs, table)
            subjects.append(Subject(table.name, release, measure_risk(release).to_json()))
        except InputError:
            missing.append(f"'{table.name}' is left out: it cannot be read as a release of this table.")
    return subjects


def _recommended(sweep: SweepResult, name: str, original: Original, loaded: list[Subject]) -> Subject:
    entry, evaluation = sweep._entry(name), sweep._evaluation
    risk, notes = entry["risk"], tuple(entry.get("notes", ()))
    if evaluation:
        release = evaluation._release(name)._release
        return Subject(name, release, risk, evaluation._with_tolerance(sweep._view.tolerance), notes=notes)
    if name in sweep._candidates.tables:
        return Subject(name, Release(sweep._candidates.tables[name], original), risk, notes=notes)
    return next(own for own in loaded if own.release.source.digest == entry["digest"])


def _add(subjects: list[Subject], new: Subject) -> str:
    """Add it unless the same table is there with as much known of it. Returns its name in the list."""
    for place, held in enumerate(subjects):
        if held.release.source.digest == new.release.source.digest and held.name.startswith(new.name):
            if held.evaluation is None and new.evaluation is not None:
                subjects[place] = new
            return subjects[place].name
    subjects.append(new)
    return new.name


def _ranked(evaluation: Evaluation) -> SweepResult | None:
    """The evaluated releases on the trade-off's chart, unless a model did not finish."""
    if not evaluation.models or evaluation._protocol.missing_models:
        return None
    return SweepResult._of(evaluation, evaluation.config.tolerance)


def _completed(subjects: list[Subject], compared: Document | None = None) -> tuple[Subject, ...]:
    """With structural quality and estimates: those that the user chose, or else the usual ones."""
    done = []
    for subject in subjects:
        release, document = subject.release, compared
        subject = replace(subject, quality=measure_quality(release).to_json())
        try:
            if document is None or release.name not in [own["name"] for own in document["releases"]]:
                document = compare(release.original, [release]).to_dict()
        except InputError as error:
            done.append(replace(subject, comparison_notes=(error.message,)))
            continue
        own = discreet(next(own for own in document["releases"] if own["name"] == release.name))
        picked = [PICKED] if document["analysis"]["suggested"] and own["estimates"] else []
        notes = (*picked, *document["notes"], *own["notes"])
        done.append(replace(subject, comparison=own, comparison_notes=notes))
    return tuple(done)
