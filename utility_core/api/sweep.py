"""`utility_core.sweep`."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from utility_core.anonymization.make import shuffled
from utility_core.api.anonymize import AnonymizationResult, split_keywords
from utility_core.api.arguments import (
    Columns,
    ConfigSource,
    OriginalSource,
    ReleaseSources,
    make_runner,
    read_config,
    read_original,
    read_paired,
)
from utility_core.errors import InputError, suggest
from utility_core.evaluation.results import Evaluation
from utility_core.fidelity.analysis import Analysis
from utility_core.output import JSON_FORMAT_VERSION, json_text, plain
from utility_core.prediction.runner import Runner
from utility_core.prediction.task import PredictionTask
from utility_core.progress import Progress, silent
from utility_core.sweeps.choice import Recommendation, choose, decided, most_typical_stop
from utility_core.sweeps.grid import Grid, default_methods, sweep_parameters
from utility_core.sweeps.points import Axes, View, points_of
from utility_core.sweeps.run import Candidates, candidates_of, run_sweep
from utility_core.sweeps.table import GAIN_KEPT, LOADED, UTILITY_AXES, Document, measure_table
from utility_core.sweeps.wording import remarks, summary_rows

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult:
    """Releases measured alike, and read along a privacy axis and a utility axis."""

    _candidates: Candidates
    _view: View

    @classmethod
    def _of(cls, evaluation: Evaluation, tolerance: float) -> "SweepResult":
        """The chart and the choice among an evaluation's releases."""
        return cls(candidates_of(evaluation), View(privacy=None, tolerance=tolerance))

    @property
    def _document(self) -> Document:
        return self._candidates.document

    @property
    def _evaluation(self) -> Evaluation | None:
        return self._candidates.evaluation

    @cached_property
    def _axes(self) -> Axes:
        return self._view.axes(self._document)

    @cached_property
    def recommendation(self) -> Recommendation:
        """The safest release that meets the requirements and keeps enough; or why there is none."""
        return choose(self._document, self._axes)

    @property
    def warnings(self) -> tuple[str, ...]:
        skipped = (f"{one['name']} was skipped. {one['reason']}" for one in self._document["skipped"])
        return (*self._document["warnings"], *skipped)

    @property
    def notes(self) -> tuple[str, ...]:
        """Which releases are not ranked and why, and what the axes cover."""
        return tuple(remarks(self._document, self._axes))

    def table(self) -> pd.DataFrame:
        """One row for each release and measure: its value and interval, or the reason that it has none."""
        return measure_table(self._document, self._axes.model)

    def summary(self) -> pd.DataFrame:
        """One row of text for each release, the safest first."""
        return pd.DataFrame(summary_rows(self._document, self._axes))

    def figure(self) -> "Figure":
        from utility_core.figures.trade_off import trade_off

        return trade_off(self._document, self._axes)

    def viewed(self, **changes: Any) -> "SweepResult":
        """The same releases under another `privacy`, `utility`, `model` or `tolerance`. It fits nothing."""
        return replace(self, _view=replace(self._view, **changes))

    def release(
        self, name: str | None = None, *, shuffle: bool = False, secret: str | None = None
    ) -> AnonymizationResult:
        """A release that the sweep made; by default, the recommended one."""
        tables, name = self._candidates.tables, name or self.recommendation.name
        if name is None:
            raise InputError(f"No release is recommended. {self.recommendation.sentence}", "name")
        if name not in tables:
            raise InputError(f"The sweep made no release '{name}'. {suggest(name, tables)}", "name")
        entry = self._entry(name)
        about = {key: entry[key] for key in ("name", "method", "settings", "quality")}
        about["warnings"] = [*entry["risk"]["warnings"], *entry.get("warnings", ())]
        table = shuffled(tables[name], secret) if shuffle else tables[name]
        return AnonymizationResult(
            table, entry["risk"] | about | {"notes": entry.get("notes", []), "shuffled": shuffle}
        )

    def to_dict(self) -> dict[str, Any]:
        """The document that `utility-lens sweep --json` prints."""
        return plain({"format_version": JSON_FORMAT_VERSION, **decided(self._document, self._axes)})

    def to_json(self) -> str:
        return json_text(self.to_dict())

    def __repr__(self) -> str:
        return f"<SweepResult of {len(self._document['releases'])} releases. {self.recommendation.sentence}>"

    @property
    def _leading_risk(self) -> Document | None:
        """The risk whose findings go with the headline: the recommended release's, or a stopped one's."""
        if name := self.recommendation.name:
            return self._entry(name)["risk"]
        stopped = most_typical_stop(points_of(self._document, self._axes))
        return stopped.entry["risk"] if stopped and self.recommendation.status == "stop" else None

    def _entry(self, name: str) -> Document:
        return next(entry for entry in self._document["releases"] if entry["name"] == name)

    def _without(self, loaded: Collection[str]) -> "SweepResult | None":
        """With no trace of these loaded releases; None if nothing is left."""
        entries = self._document["releases"]
        gone = [
            e["name"] for e in entries if e["method"] == LOADED and e.get("loaded_as", e["name"]) in loaded
        ]
        if len(gone) == len(entries):
            return None
        evaluation, warnings = (
            self._evaluation and self._evaluation._without(gone),
            self._document["warnings"],
        )
        if self._evaluation and evaluation:
            theirs = set(self._evaluation.warnings) - set(evaluation.warnings)
        else:
            theirs = {text for text in warnings for name in gone if f"'{name}'" in text}
        document = {
            **self._document,
            "releases": [entry for entry in entries if entry["name"] not in gone],
            "warnings": [text for text in warnings if text not in theirs],
        }
        return replace(self, _candidates=Candidates(document, self._candidates.tables, evaluation))


def sweep(
    original: OriginalSource,
    releases: ReleaseSources = (),
    *,
    methods: str | Sequence[str] | None = None,
    goals: str | Sequence[str] | None = None,
    mean: Columns = None,
    share: Columns = None,
    by: str | None = None,
    regress: str | None = None,
    on: Columns = None,
    privacy: str | None = "k",
    utility: str | None = None,
    tolerance: float | None = None,
    secret: str | None = None,
    config: ConfigSource = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    _runner: Runner | None = None,
    **keywords: Any,
) -> SweepResult:
    """Make a release for each combination of settings, and find the safest that keeps enough.

    Args:
        original: A data frame, or the path of a file that holds a table.
        releases: Other tools' releases to rank too: a table, a list of them, or a mapping from names.
        methods: The methods' names, as listed in docs/anonymising.md.
        goals: What the methods that search should search for.
        mean, share, by, regress, on: Estimates, as for `compare`, that must hold in a recommended release.
        privacy: The privacy axis. None picks one that describes every release.
        utility: The utility axis: by default the gain kept, or with no target, fidelity.
        tolerance: The share that a release must keep; by default, the configuration's.
        secret: Makes random draws repeatable. Keep it private.
        config: The models and folds, as for `evaluate`.
        jobs: How many cores to use; by default, all.
        scheduler: The address of a Dask scheduler on which to fit.
        progress: Called with the share done and what is being done.
        **keywords: The methods' parameters, such as `k=[5, 25]`; and the columns' roles, as for `evaluate`.

    Raises:
        InputError: For any bad input, with a message that names the cause and the remedy.
    """
    given, columns = split_keywords(keywords, sweep_parameters())
    grid = Grid(
        methods=default_methods() if methods is None else _listed(methods),
        goals=None if goals is None else _listed(goals),
        parameters=given,
    )
    settings = read_config(config)
    view = View(
        privacy=privacy, utility=utility, tolerance=settings.tolerance if tolerance is None else tolerance
    )
    own = read_original(original, columns, settings)
    if utility and UTILITY_AXES[utility].group == "score":
        scoring = PredictionTask(own).scoring
        if utility not in (valid := (GAIN_KEPT, *scoring.metrics)):
            raise InputError(
                f"A {scoring.task} has no axis '{utility}'. {suggest(utility, valid)}", "utility"
            )
    candidates = run_sweep(
        own,
        grid,
        settings,
        loaded=read_paired(releases, own, columns),
        estimates=Analysis.of(mean=mean, share=share, by=by, regress=regress, on=on),
        runner=_runner or make_runner(jobs, scheduler),
        secret=secret,
        progress=progress,
    )
    return SweepResult(candidates, view)


def _listed(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
