"""`utility_core.report`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from utility_core.api.anonymize import AnonymizationResult
from utility_core.api.arguments import (
    ConfigSource,
    OriginalSource,
    ReleaseSources,
    listed_releases,
    read_config,
    read_original,
    read_paired,
    with_makers_roles,
)
from utility_core.api.evaluate import evaluate
from utility_core.api.keywords import split_keywords, with_keywords
from utility_core.display import Block, Chart, Result, html, text
from utility_core.errors import InputError
from utility_core.evaluation.results import Evaluation
from utility_core.fidelity.analysis import Analysis
from utility_core.fidelity.distributions import FEWEST_PEOPLE
from utility_core.figures.inline import inline, library
from utility_core.options import ESTIMATES
from utility_core.output import check_not_input, write_file
from utility_core.progress import Progress, silent
from utility_core.provenance.keys import likely_people
from utility_core.reports.contents import Contents, of_releases, of_state
from utility_core.reports.sections import sections
from utility_core.serialise import HIDDEN, exported
from utility_core.studies.study import Study, open_study
from utility_core.workspace.reader import Reader
from utility_core.workspace.state import State

_NO_RELEASE = "There is no release to report on. Give at least one."


@dataclass(frozen=True, repr=False)
class Report(Result):
    html: str = field(metadata=HIDDEN)
    """One file that opens offline. It holds no row of data."""
    verdicts: dict[str, str]
    """On utility, for each release that was evaluated."""
    risks: dict[str, str]
    """Each release's `stop`, `caution` or `no_finding`."""
    missing: tuple[str, ...]
    """What a study holds that the report leaves out, and why."""
    path: str | None = field(default=None, metadata=HIDDEN)
    warnings: tuple[str, ...] = field(default=(), metadata=HIDDEN)
    """The evaluation's, which may quote cells that the report does not."""

    @property
    @exported
    def report(self) -> str | None:
        return self.path

    def blocks(self) -> list[Block]:
        blocks = []
        for name, risk in self.risks.items():
            found = f"Risk in {name}: {risk}. The report has the findings." * (risk in ("stop", "caution"))
            blocks += text("p", f"{name}: {self.verdicts.get(name, 'not evaluated')}", found)
        return blocks + text("p", self.path and f"Wrote {self.path}")

    def __repr__(self) -> str:
        each = (
            f"{name}: {self.verdicts.get(name, 'not evaluated')}, {risk}" for name, risk in self.risks.items()
        )
        return f"<Report. {'; '.join(each) or 'No release'}>"


@with_keywords(lambda: ESTIMATES)
def report(
    original: OriginalSource | Study | Evaluation,
    releases: ReleaseSources | None = None,
    *,
    out: str | PathLike[str] | None = None,
    config: ConfigSource = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> Report:
    """A self-contained HTML report that can be passed on: it holds no row, and no figure for a small group.

    Args:
        original: The original table, as for `evaluate`. Or, with no other argument but `out`: an
            evaluation, a study, or a study's path.
        releases: The original's releases. They and the other arguments are as for `evaluate`, but that the
            target may be left out.
        out: The file to write it to.
        **keywords: The estimates, as for `compare`, and the columns' roles.

    Raises:
        InputError: For any bad input, and for a table of fewer than 10 people.
    """
    if out is not None:
        given = [original, *(releases if isinstance(releases, list | tuple) else [releases])]
        check_not_input(out, [str(one) for one in given if isinstance(one, str | PathLike)])
    estimates, columns = split_keywords(keywords, ESTIMATES)
    analysis = Analysis.of(**estimates)
    source: Any = original
    if releases is not None:
        settings, listed = read_config(config), listed_releases(releases)
        sources = releases if isinstance(releases, Mapping) else listed
        source = read_original(source, with_makers_roles(sources, columns, settings), settings)
        if not (paired := read_paired(sources, source, columns)):
            raise InputError(_NO_RELEASE, "releases")
        analysis, evaluation = analysis.resolved(source), None
        if source.roles.target:
            evaluation = evaluate(
                source, paired, config=settings, jobs=jobs, scheduler=scheduler, progress=progress
            )
        results = [one for one in listed if isinstance(one, AnonymizationResult)]
        contents = of_releases(paired, evaluation, analysis, results)
    elif columns or config is not None or (estimates and not isinstance(source, Evaluation)):
        raise InputError(
            "There is no release to report on. Give one; a study has its own settings.", "releases"
        )
    elif isinstance(source, Evaluation):
        paired = [result.release for result in source.releases]
        contents = of_releases(paired, source, analysis)
    elif isinstance(source, str | PathLike | Study):
        study = source if isinstance(source, Study) else open_study(source)
        contents = of_state(study.state, study.reader, study.notices)
    else:
        raise InputError(_NO_RELEASE, "releases")
    made = _rendered(contents, None if out is None else str(out))
    if out is not None:
        write_file(out, made.html.encode())
    return made


def too_few(state: State) -> bool:
    return state.inputs.table is not None and state.inputs.table.rows < FEWEST_PEOPLE


def state_report(state: State, reader: Reader) -> Report:
    return _rendered(of_state(state, reader))


def _drawn(block: Block) -> Markup:
    return inline(block.figure, block.height) if isinstance(block, Chart) else Markup(html(block))


def _rendered(contents: Contents, path: str | None = None) -> Report:
    if original := contents.original:
        people = int(likely_people(original).max()) + 1
        people = min(people, contents.evaluation.rows) if contents.evaluation else people
        if people < FEWEST_PEOPLE:
            raise InputError(
                f"'{original.table.name}' has only {people} people, and a report gives no figure for fewer "
                f"than {FEWEST_PEOPLE}. Use evaluate instead."
            )
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("report.html").render(
        library=library(), title=contents.title, sections=sections(contents), drawn=_drawn
    )
    verdicts: dict[str, str] = {
        subject.name: subject.result.verdict().status for subject in contents.subjects if subject.result
    }
    return Report(
        page,
        verdicts,
        {subject.name: subject.risk.status for subject in contents.subjects},
        contents.missing,
        path,
        tuple(contents.evaluation.warnings if contents.evaluation else ()),
    )
