"""`utility_core.sweep`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from utility_core.anonymization.methods import default_methods, sweep_parameters
from utility_core.api.anonymize import AnonymizationResult, row_order
from utility_core.api.arguments import (
    Columns,
    ConfigSource,
    Jobs,
    OriginalSource,
    RecipeSources,
    ReleaseSources,
    load_recipes,
    make_runner,
    read_config,
    read_original,
    read_paired,
)
from utility_core.api.keywords import split_keywords, with_keywords
from utility_core.disclosure.summary import finding_blocks
from utility_core.display import Block, Result, frame_table, text
from utility_core.errors import InputError, suggest
from utility_core.evaluation.results import Evaluation
from utility_core.fidelity.analysis import Analysis, Definitions
from utility_core.measures import UTILITY_AXES
from utility_core.prediction.task import PredictionTask
from utility_core.progress import Progress, silent
from utility_core.serialise import FLAT, HIDDEN, exported
from utility_core.sweeps.candidates import Candidates
from utility_core.sweeps.choice import Recommendation, choose
from utility_core.sweeps.grid import Grid
from utility_core.sweeps.points import Axes, Point, View, points_of
from utility_core.sweeps.run import candidates_of, run_sweep
from utility_core.sweeps.table import GAIN_KEPT, measure_table
from utility_core.sweeps.wording import remarks, summary_rows

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult(Result):
    """Releases measured alike, and read along a privacy axis and a utility axis."""

    candidates: Candidates = field(metadata=FLAT)
    asked: View = field(metadata=HIDDEN)
    force: bool = field(default=False, metadata=HIDDEN)

    @cached_property
    @exported
    def view(self) -> Axes:
        return self.asked.axes(self.candidates)

    @cached_property
    @exported
    def releases(self) -> list[Point]:
        return points_of(self.candidates, self.view)

    @cached_property
    @exported
    def recommendation(self) -> Recommendation:
        """The safest release that meets the requirements and clearly keeps enough; or why there is none."""
        return choose(self.candidates, self.view)

    @property
    def warnings(self) -> tuple[str, ...]:
        skipped = (f"{one.name} was skipped. {one.reason}" for one in self.candidates.skipped)
        return (*self.candidates.warnings, *skipped)

    @property
    def notes(self) -> tuple[str, ...]:
        """Which releases are not ranked and why, and what the axes cover."""
        return tuple(remarks(self.candidates, self.view))

    def table(self) -> pd.DataFrame:
        """A row for each release, measure and model: its value and interval, or why it has none."""
        models = self.candidates.releases[0].classifiers
        return measure_table(self.candidates, sorted(models, key=lambda name: name != self.view.model))

    def summary(self) -> pd.DataFrame:
        """One row of text for each release, the safest first."""
        return pd.DataFrame(summary_rows(self.candidates, self.view))

    def figure(self) -> "Figure":
        from utility_core.figures.trade_off import trade_off

        return trade_off(self.candidates, self.view)

    def viewed(self, **changes: Any) -> "SweepResult":
        """The same releases under another `privacy`, `utility`, `model` or `tolerance`. It fits nothing."""
        return replace(self, asked=replace(self.asked, **changes))

    def release(
        self, name: str | None = None, *, shuffle: bool = True, secret: str | None = None
    ) -> AnonymizationResult:
        """A release that the sweep made; by default, the recommended one."""
        made, name = self.candidates.made, name or self.recommendation.name
        if name is None:
            raise InputError(f"No release is recommended. {self.recommendation.sentence}", "name")
        if name not in made:
            raise InputError(f"The sweep made no release '{name}'. {suggest(name, made)}", "name")
        candidate, release = self.candidates.named(name), made[name]
        return AnonymizationResult(
            name=name,
            making=candidate.making,
            risk=candidate.risk,
            quality=candidate.quality,
            warnings=(*candidate.risk.warnings, *candidate.making.warnings),
            release=release,
            order=row_order(release.source, secret) if shuffle else None,
            force=self.force,
        )

    def blocks(self) -> list[Block]:
        best = self.recommendation
        return [
            *text(best.tone, best.sentence),
            *text("note", *best.caveats),
            *(finding_blocks(best.about.risk) if best.about else ()),
            *frame_table(self.summary()),
            *text("note", *self.notes),
        ]

    def __repr__(self) -> str:
        return f"<SweepResult of {len(self.releases)} releases. {self.recommendation.sentence}>"


def ranked(evaluation: Evaluation | None) -> SweepResult | None:
    """The evaluated releases on the trade-off's chart, unless a model did not finish."""
    if evaluation is None or not evaluation.models or evaluation.setup.missing_models:
        return None
    return SweepResult(candidates_of(evaluation), View(tolerance=evaluation.config.tolerance))


@with_keywords(sweep_parameters)
def sweep(
    original: OriginalSource,
    releases: ReleaseSources = (),
    *,
    methods: str | Sequence[str] | None = None,
    recipe: RecipeSources = None,
    goals: str | Sequence[str] | None = None,
    mean: Columns = None,
    share: Columns = None,
    by: str | None = None,
    regress: str | None = None,
    on: Columns = None,
    strata: str | None = None,
    cluster: str | None = None,
    derive: Definitions = None,
    privacy: str | None = None,
    utility: str | None = None,
    tolerance: float | None = None,
    force: bool = False,
    secret: str | None = None,
    config: ConfigSource = None,
    jobs: Jobs = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **keywords: Any,
) -> SweepResult:
    """Make a release for each combination of settings, and find the safest that keeps enough.

    Args:
        original: A data frame, or the path of a file that holds a table.
        releases: Other tools' releases to rank too: a table, a list of them, or a mapping from names.
        methods: The methods' names, as listed in docs/anonymising.md.
        recipe: A recipe, or a list of them, to follow and rank beside the methods.
        goals: What the methods that search should search for.
        mean, share, by, regress, on: Estimates, as for `compare`, that must hold in a recommended release.
        strata, cluster, derive: Their survey design and derived columns, as for `compare`.
        privacy: The privacy axis; by default, one that describes every release.
        utility: The utility axis: by default the gain kept, or with no target, fidelity.
        tolerance: The share that a release must keep; by default, the configuration's.
        force: Let a release be written even if a finding is a stop.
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
        recipes=load_recipes(recipe),
    )
    settings = read_config(config)
    view = View(
        privacy=privacy, utility=utility, tolerance=settings.tolerance if tolerance is None else tolerance
    )
    source = read_original(original, columns | {"recipe": grid.recipes}, settings)
    if utility and UTILITY_AXES[utility].group == "score":
        scoring = PredictionTask(source).scoring
        if utility not in (valid := (GAIN_KEPT, *scoring.metrics)):
            raise InputError(
                f"A {scoring.task} has no axis '{utility}'. {suggest(utility, valid)}", "utility"
            )
    candidates = run_sweep(
        source,
        grid,
        settings,
        loaded=read_paired(releases, source, columns),
        estimates=Analysis.of(
            mean=mean,
            share=share,
            by=by,
            regress=regress,
            on=on,
            strata=strata,
            cluster=cluster,
            derive=derive,
        ),
        runner=make_runner(jobs, scheduler),
        secret=secret,
        progress=progress,
    )
    return SweepResult(candidates, view, force)


def _listed(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
