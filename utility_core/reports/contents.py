"""What a report is about: the releases, each with every current result on it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from utility_core.anonymization.maker import Making
from utility_core.api.anonymize import AnonymizationResult
from utility_core.api.sweep import SweepResult, ranked
from utility_core.assessment import Assessment
from utility_core.disclosure.exposure import Guessing
from utility_core.disclosure.result import Risk
from utility_core.errors import InputError
from utility_core.evaluation.results import Evaluation, ReleaseResult
from utility_core.fidelity.analysis import Analysis
from utility_core.fidelity.comparison import Comparison
from utility_core.serialise import Undefined
from utility_core.sweeps.run import is_among
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.workspace.reader import Reader, as_sample
from utility_core.workspace.requests.anonymise import Anonymise, AroundRelease
from utility_core.workspace.requests.compare import CompareRequest
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.risk import MeasureRisk
from utility_core.workspace.requests.sweep import Sweep
from utility_core.workspace.requests.who_pays import MeasureColumns
from utility_core.workspace.state import State


@dataclass(frozen=True, eq=False)
class Subject:
    release: Release
    risk: Risk
    evaluation: Evaluation | None = None
    column_losses: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """By model."""
    notes: tuple[str, ...] = ()
    """What its method says of it, such as what a guarantee covers."""
    guessing: Mapping[str, Guessing] = field(default_factory=dict)
    comparison: Comparison | Undefined | None = None
    chosen_model: str | None = None
    chosen_groups: str | None = None
    """As on the pages, where the user chose them."""
    making: Making | None = None
    saved_digest: str = ""
    """Of the recipe that repeats it."""

    def made_as(self, made: Iterable[AnonymizationResult]) -> "Subject":
        """With how it was made, if it is one of these."""
        for one in made:
            if is_among(self.release.source, [one.release.source]):
                return replace(self, making=one.making, saved_digest=one.recipe.digest if one.recipe else "")
        return self

    @property
    def name(self) -> str:
        return self.release.name

    @property
    def title(self) -> str:
        return self.result.title if self.result else self.name

    @property
    def result(self) -> ReleaseResult | None:
        return self.evaluation.find(self.name) if self.evaluation else None

    @property
    def model(self) -> str | None:
        """The one whose curves and groups are shown."""
        if self.result is None:
            return None
        return (
            self.chosen_model if self.chosen_model in self.result.classifiers else self.result.leading_model
        )


@dataclass(frozen=True, eq=False)
class Contents:
    original: Original | None = None
    subjects: tuple[Subject, ...] = ()
    """The one that the report opens on comes first."""
    evaluation: Evaluation | None = None
    trade_off: SweepResult | None = None
    analysis: Analysis = field(default_factory=Analysis)
    missing: tuple[str, ...] = ()
    """What was asked for and is not here."""
    state: State | None = None
    original_risk: Risk | None = None
    """As the Risk page measured it, if it did."""

    @property
    def title(self) -> str:
        name = self.original.table.name if self.original else "this data"
        return f"What anonymising {name} cost, and what it bought"


def of_releases(
    releases: Sequence[Release],
    evaluation: Evaluation | None,
    analysis: Analysis,
    made: Sequence[AnonymizationResult] = (),
) -> Contents:
    """With no `analysis`, some estimates are picked."""
    original = releases[0].original
    risks = [result.assessment.risk() for result in evaluation.releases] if evaluation else None
    risks = risks or [Assessment(release).risk() for release in releases]
    analysis = analysis.completed(original, releases)
    subjects = tuple(
        _compared(Subject(release, risk, evaluation).made_as(made), analysis, {})
        for release, risk in zip(releases, risks, strict=True)
    )
    return Contents(original, subjects, evaluation, ranked(evaluation) if evaluation else None, analysis)


def of_state(state: State, reader: Reader, notices: Iterable[str] = ()) -> Contents:
    """Only results that are current are used. Estimates are quick, and are made as the page now asks."""
    missing = [
        f"Left out, as it is from earlier settings or data: {run.request.title.lower()}."
        for run in state.runs.values()
        if state.status(type(run.request)) == "outdated"
        and not _made_afresh(state.request(type(run.request)))
    ]
    missing += notices
    if state.inputs.table is None:
        return Contents(missing=tuple(missing), state=state)
    try:
        original = reader.original(state.inputs)
    except InputError as error:
        return Contents(missing=(*missing, f"The table is left out. {error.message}"), state=state)
    evaluation, sweep, shown = state.current(Evaluate), state.current(Sweep), state.request(Evaluate)
    subjects = _loaded(state, reader, evaluation, missing)
    loaded, lead = [subject.release for subject in subjects], None
    if made := state.current(Anonymise):
        added = _add(subjects, Subject(made.release, made.risk, notes=made.making.notes))
        lead = None if evaluation else added
    if sweep and (best := sweep.recommendation.name):
        lead = _add(subjects, _recommended(sweep, best, subjects))
    if sweep is None and Sweep.slot not in state.runs and evaluation:
        sweep = ranked(evaluation)
    subjects.sort(key=lambda subject: (subject.name != shown.release, subject.name != lead))

    population = state.inputs.roles.population
    subjects = [_in_population(subject, population) for subject in subjects]
    original_risk = Assessment(as_sample(original, population)).risk() if population else None
    if measured := state.current(MeasureRisk):
        original_risk = original_risk if measured.original_risk else measured.risk
        for place, subject in enumerate(subjects):
            if measured.original_risk and subject.name == measured.name:
                subjects[place] = replace(subject, risk=measured.risk, guessing=measured.exposure.guessing)
    compared = state.current(CompareRequest)
    analysis = compared.analysis if compared else state.request(CompareRequest).analysis.within(original)
    if subjects and not analysis:
        analysis = analysis.completed(original, loaded or [subject.release for subject in subjects])
    known = {comparison.name: comparison for comparison in compared.releases} if compared else {}
    groups = state.memory.get("who_pays/groups")
    chosen = (replace(subject, chosen_model=shown.model, chosen_groups=groups) for subject in subjects)
    completed = tuple(
        _compared(subject.made_as([made] if made else []), analysis, known) for subject in chosen
    )
    return Contents(original, completed, evaluation, sweep, analysis, tuple(missing), state, original_risk)


def _made_afresh(request: object) -> bool:
    """Whether the report works out by itself what the request's page would show."""
    usual_risk = isinstance(request, MeasureRisk) and request == MeasureRisk(table=request.table)
    return usual_risk or isinstance(request, CompareRequest | AroundRelease)


def _in_population(subject: Subject, population: int | None) -> Subject:
    """Only Risk's result follows the population's size: another lacks its figures, or holds old ones."""
    if subject.release.original.roles.sample_weight or not (population or subject.risk.population):
        return subject
    checks = Assessment(as_sample(subject.release, population)).checks()
    return replace(subject, risk=replace(subject.risk, population=checks.population))


def _loaded(state: State, reader: Reader, evaluation: Evaluation | None, missing: list[str]) -> list[Subject]:
    if evaluation:
        losses = measured.tables if (measured := state.current(MeasureColumns)) else {}
        return [
            Subject(result.release, result.assessment.risk(), evaluation, losses.get(result.name, {}))
            for result in evaluation.releases
        ]
    subjects = []
    for table in state.inputs.releases:
        try:
            release = reader.release(state.inputs, table)
            subjects.append(Subject(release, Assessment(release).risk()))
        except InputError:
            missing.append(f"'{table.name}' is left out: it cannot be read as a release of this table.")
    return subjects


def _recommended(sweep: SweepResult, name: str, loaded: list[Subject]) -> Subject:
    candidate, evaluation = sweep.candidates.named(name), sweep.candidates.evaluation
    evaluation = evaluation and evaluation.with_tolerance(sweep.view.tolerance)
    if release := evaluation.find(name).release if evaluation else sweep.candidates.made.get(name):
        return Subject(
            release, candidate.risk, evaluation, notes=candidate.making.notes, making=candidate.making
        )
    return next(subject for subject in loaded if subject.release.source.digest == candidate.digest)


def _add(subjects: list[Subject], new: Subject) -> str:
    """Add it unless the same table is there with as much known of it. Returns its name in the list."""
    for place, held in enumerate(subjects):
        if is_among(held.release.source, [new.release.source]):
            if held.evaluation is None and new.evaluation is not None:
                subjects[place] = new
            return subjects[place].name
    subjects.append(new)
    return new.name


def _compared(subject: Subject, analysis: Analysis, known: Mapping[str, Comparison]) -> Subject:
    try:
        assessment = Assessment(subject.release)
        comparison = known.get(subject.name) or assessment.comparison(analysis)
        return replace(subject, comparison=assessment.detailed(comparison))
    except InputError as error:
        return replace(subject, comparison=Undefined(error.message))
