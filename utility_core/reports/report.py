"""`utility_core.report`."""

from dataclasses import dataclass
from os import PathLike
from typing import Any, Unpack

from jinja2 import Environment, PackageLoader, StrictUndefined

from utility_core.api.arguments import ConfigSource, OriginalSource, ReleaseSources, TableArguments
from utility_core.api.evaluate import evaluate
from utility_core.errors import InputError
from utility_core.evaluation.results import Evaluation
from utility_core.figures.inline import library
from utility_core.output import JSON_FORMAT_VERSION, check_not_input, json_text, write_file
from utility_core.progress import Progress, silent
from utility_core.reports.blocks import FEWEST
from utility_core.reports.contents import Contents, of_evaluation, of_state
from utility_core.reports.sections import sections
from utility_core.studies.study import Study, open_study
from utility_core.workspace.reader import Reader
from utility_core.workspace.state import State


@dataclass(frozen=True, repr=False)
class Report:
    html: str
    """One file that opens offline. It holds no row of data."""
    verdicts: dict[str, str]
    """On utility, for each release that was evaluated."""
    risks: dict[str, str]
    """Each release's `stop`, `caution` or `no_finding`."""
    missing: tuple[str, ...]
    """What a study holds that the report leaves out, and why."""
    path: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The document that `utility-lens report --json` prints."""
        found = {"verdicts": self.verdicts, "risks": self.risks, "missing": list(self.missing)}
        return {"format_version": JSON_FORMAT_VERSION, "report": self.path, **found}

    def to_json(self) -> str:
        return json_text(self.to_dict())

    def __repr__(self) -> str:
        each = (
            f"{name}: {self.verdicts.get(name, 'not evaluated')}, {risk}" for name, risk in self.risks.items()
        )
        return f"<Report. {'; '.join(each) or 'No release'}>"


def report(
    original: OriginalSource | Study | Evaluation,
    releases: ReleaseSources | None = None,
    *,
    out: str | PathLike[str] | None = None,
    config: ConfigSource = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **columns: Unpack[TableArguments],
) -> Report:
    """A self-contained HTML report that can be passed on: it holds no row, and no figure for a small group.

    Args:
        original: The original table, as for `evaluate`. Or, with no other argument but `out`: an
            evaluation, a study, or a study's path.
        releases: The original's releases. They and the other arguments are as for `evaluate`.
        out: The file to write it to.

    Raises:
        InputError: For any bad input, and for a table of fewer than 10 people.
    """
    if out is not None:
        given = [original, *(releases if isinstance(releases, list | tuple) else [releases])]
        check_not_input(out, [str(one) for one in given if isinstance(one, str | PathLike)])
    source: Any = original
    if releases is not None:
        source = evaluate(
            source, releases, config=config, jobs=jobs, scheduler=scheduler, progress=progress, **columns
        )
    elif columns or config is not None:
        raise InputError(
            "There is no release to report on. Give one; a study has its own settings.", "releases"
        )
    elif isinstance(source, str | PathLike):
        source = open_study(source)
    if isinstance(source, Study):
        contents = of_state(source._state, source._reader, source.notices)
    elif isinstance(source, Evaluation):
        contents = of_evaluation(source)
    else:
        raise InputError("There is no release to report on. Give at least one.", "releases")
    made = _rendered(contents, None if out is None else str(out))
    if out is not None:
        write_file(out, made.html.encode())
    return made


def too_few(state: State) -> bool:
    return state.inputs.table is not None and state.inputs.table.rows < FEWEST


def state_report(state: State, reader: Reader) -> Report:
    return _rendered(of_state(state, reader))


def _rendered(contents: Contents, path: str | None = None) -> Report:
    if original := contents.original:
        people = int(original.people.max()) + 1
        people = min(people, contents.evaluation.rows) if contents.evaluation else people
        if people < FEWEST:
            raise InputError(
                f"'{original.table.name}' has only {people} people, and a report gives no figure for fewer "
                f"than {FEWEST}. Use evaluate instead."
            )
    templates = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    html = templates.get_template("report.html").render(
        library=library(), title=contents.title, sections=sections(contents)
    )
    verdicts: dict[str, str] = {
        own.name: own.result.verdict().status for own in contents.subjects if own.result
    }
    return Report(
        html, verdicts, {own.name: own.risk["status"] for own in contents.subjects}, contents.missing, path
    )
