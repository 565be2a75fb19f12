"""Scoring the methods of each family."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

from utility_core.api.baskets import read_rules
from utility_core.api.scorecard import ScorecardResult
from utility_core.errors import InputError
from utility_core.scorecards.card import Picture, Scorecard
from utility_core.scorecards.classifier import score_classifier
from utility_core.scorecards.clusters import numeric_columns, score_clusters, suggested_columns
from utility_core.scorecards.families import (
    ALL,
    CLASSIFIER,
    CLUSTERS,
    CRITERIA,
    FOLDS,
    PATTERNS,
    Contender,
    Family,
)
from utility_core.scorecards.judging import Requirements
from utility_core.scorecards.patterns import score_patterns
from utility_core.serialise import plain, restore
from utility_core.tables.original import Original
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Context, Request, Stored, view
from utility_core.workspace.requests.rules import HidingSettings


def _limits(**first: float) -> Any:
    return view(factory=lambda: dict(first))


@dataclass(frozen=True, kw_only=True)
class ScoreFamily(Request[ScorecardResult]):
    family: ClassVar[Family]
    page = "scorecard"

    limits: Mapping[str, float] = _limits()
    weights: Mapping[str, float] = view(factory=lambda: dict.fromkeys(CRITERIA, 1.0))

    def __post_init__(self) -> None:
        Requirements.of(self.family, self.limits, self.weights)

    def viewed(self, result: ScorecardResult, inputs: Inputs) -> ScorecardResult:
        return result.judged(self.limits, self.weights)

    def store(self, result: ScorecardResult) -> Stored:
        return {"card": plain(result.card), "picture": plain(result.card.picture)}

    def restore(self, stored: Stored, context: Context) -> ScorecardResult:
        picture = stored["picture"] and restore(Picture, stored["picture"])
        card = replace(restore(Scorecard, stored["card"]), picture=picture)
        if card.family != self.family.key or not card.methods:
            raise ValueError("the scorecard is not of its family")
        return self._result(card)

    def _result(self, card: Scorecard) -> ScorecardResult:
        return ScorecardResult(card, Requirements(self.limits, self.weights))


@dataclass(frozen=True, kw_only=True)
class ScorePatterns(HidingSettings, ScoreFamily):
    slot, title, family = "scorecard-patterns", "The scorecard for hiding patterns", PATTERNS

    limits: Mapping[str, float] = _limits(hiding_failure=0.0, not_hidden=0.0, data_quality=0.8)

    def __post_init__(self) -> None:
        HidingSettings.__post_init__(self)
        ScoreFamily.__post_init__(self)

    def compute(self, context: Context) -> ScorecardResult:
        file = context.reader.baskets(context.inputs)
        asked = file, PATTERNS.standard, read_rules(self.rules, file.baskets), self.thresholds()
        options: dict[str, Any] = {"finish_with_cr": self.finish_with_cr, "decoys": self.decoys}
        return self._result(
            score_patterns(*asked, secret=context.secret, progress=context.progress, **options)
        )


@dataclass(frozen=True, kw_only=True)
class ScoreTables(ScoreFamily):
    methods: tuple[str, ...] | None = None
    """None stands for all that the family can judge."""
    settings: Mapping[str, float] = field(default_factory=dict)
    """Those of the family's that differ from their defaults."""
    constraints: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.methods == ():
            raise InputError("No method is chosen. Choose at least one.")
        known = self.family.settings()
        changed = {
            name: known[name].parameter.checked(name, value)
            for name, value in self.settings.items()
            if value not in (None, known[name].default)
        }
        object.__setattr__(self, "settings", changed)

    @property
    def contenders(self) -> list[Contender]:
        return self.family.chosen(self.methods or ALL)

    def _score(
        self, score: Callable[..., Scorecard], original: Original, context: Context
    ) -> ScorecardResult:
        asked = original, self.contenders, self.family.values(self.settings, self.contenders)
        card = score(*asked, constraints=self.constraints, secret=context.secret, progress=context.progress)
        return self._result(card)


@dataclass(frozen=True, kw_only=True)
class ScoreClassifier(ScoreTables):
    slot, title, family = "scorecard-classifier", "The scorecard for stopping a classifier", CLASSIFIER

    limits: Mapping[str, float] = _limits(hiding_failure=0.7, data_quality=0.5)
    folds: int = FOLDS

    def reads(self, inputs: Inputs, result: ScorecardResult | None = None) -> Inputs:
        config = inputs.config and inputs.config.replace(n_folds=self.folds)
        return replace(inputs.without_population(), releases=(), baskets=None, config=config)

    def compute(self, context: Context) -> ScorecardResult:
        config = context.config.replace(n_folds=self.folds)
        score = partial(score_classifier, config=config, runner=context.runner)
        return self._score(score, context.original, context)


@dataclass(frozen=True, kw_only=True)
class ScoreClusters(ScoreTables):
    slot, title, family = "scorecard-clusters", "The scorecard for keeping clusters", CLUSTERS

    limits: Mapping[str, float] = _limits(hiding_failure=0.5, data_quality=0.8)
    columns: tuple[str, ...] | None = None

    def columns_in(self, original: Original) -> list[str]:
        """Those that were chosen, unless they were another table's; else a suggestion."""
        numeric = numeric_columns(original)
        if self.columns is None or not set(self.columns) <= set(numeric):
            return suggested_columns(original)
        return list(self.columns)

    def reads(self, inputs: Inputs, result: ScorecardResult | None = None) -> Inputs:
        return Inputs(
            table=inputs.table, roles=inputs.roles, holdout=inputs.holdout, codebook=inputs.codebook
        ).without_population()

    def compute(self, context: Context) -> ScorecardResult:
        columns = self.columns_in(context.original)
        if len(columns) < 2:
            raise InputError("Clusters need two numeric columns. Choose more under Columns to distort.")
        original = context.original.with_roles(quasi_identifiers=columns, target=None)
        return self._score(score_clusters, original, context)


SCORECARDS: dict[str, type[ScoreFamily]] = {
    kind.family.key: kind for kind in (ScorePatterns, ScoreClassifier, ScoreClusters)
}
