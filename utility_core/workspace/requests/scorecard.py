"""Scoring the methods of each family."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import pandas as pd

from utility_core.api.scorecard import ScorecardResult, scorecard
from utility_core.errors import InputError
from utility_core.scorecards import tables
from utility_core.scorecards.card import Scorecard
from utility_core.scorecards.clusters import numeric_columns, suggested_columns
from utility_core.scorecards.families import ALL, CLASSIFIER, CLUSTERS, CRITERIA, PATTERNS, Contender, Family
from utility_core.scorecards.judging import Priorities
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
        Priorities(self.limits, self.weights).check(self.family)

    def viewed(self, result: ScorecardResult, inputs: Inputs) -> ScorecardResult:
        return result.judged(self.limits, self.weights)

    def store(self, result: ScorecardResult) -> Stored:
        return {"card": result._card.to_json(), "picture": result._card.picture}

    def restore(self, stored: Stored, context: Context) -> ScorecardResult:
        card = Scorecard.from_json(stored["card"], stored["picture"])
        if card.family is not self.family or not card.methods:
            raise ValueError("the scorecard is not of its family")
        result = ScorecardResult(card, Priorities(self.limits, self.weights))
        # Wording it reads every field, so a damaged study fails here and not on a page.
        scorecard_section(result)
        return result


@dataclass(frozen=True, kw_only=True)
class ScorePatterns(HidingSettings, ScoreFamily):
    slot, title, family = "scorecard-patterns", "The scorecard for hiding patterns", PATTERNS

    limits: Mapping[str, float] = _limits(hiding_failure=0.0, not_hidden=0.0, data_quality=0.8)

    def __post_init__(self) -> None:
        HidingSettings.__post_init__(self)
        ScoreFamily.__post_init__(self)

    def compute(self, context: Context) -> ScorecardResult:
        file = context.reader.baskets(context.inputs)
        return scorecard(file, **self.hiding_arguments(), secret=context.secret, progress=context.progress)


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

    def _score(self, original: Original, context: Context, **more: Any) -> ScorecardResult:
        return scorecard(
            original,
            family=self.family.key,
            methods=self.methods or ALL,
            constraints=self.constraints,
            secret=context.secret,
            progress=context.progress,
            **self.family.values(self.settings, self.contenders),
            **more,
        )


@dataclass(frozen=True, kw_only=True)
class ScoreClassifier(ScoreTables):
    slot, title, family = "scorecard-classifier", "The scorecard for stopping a classifier", CLASSIFIER

    limits: Mapping[str, float] = _limits(hiding_failure=0.7, data_quality=0.5)
    folds: int = 3

    def reads(self, inputs: Inputs, result: ScorecardResult | None = None) -> Inputs:
        config = inputs.config and inputs.config.replace(n_folds=self.folds)
        return replace(inputs, releases=(), baskets=None, config=config)

    def compute(self, context: Context) -> ScorecardResult:
        config = context.config.replace(n_folds=self.folds)
        return self._score(context.original, context, config=config, _runner=context.runner)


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
        return Inputs(table=inputs.table, roles=inputs.roles, holdout=inputs.holdout)

    def compute(self, context: Context) -> ScorecardResult:
        columns = self.columns_in(context.original)
        if len(columns) < 2:
            raise InputError("Clusters need two numeric columns. Choose more under Columns to distort.")
        return self._score(context.original.with_roles(quasi_identifiers=columns, target=None), context)


SCORECARDS: dict[str, type[ScoreFamily]] = {
    kind.family.key: kind for kind in (ScorePatterns, ScoreClassifier, ScoreClusters)
}


def scorecard_section(result: ScorecardResult) -> tuple[list[str], pd.DataFrame]:
    """Sentences and a table for the report: the verdicts and the five criteria, with no rule and no cell."""
    measures = result._card.family.measures
    detail = [
        own.title for key, own in measures.items() if key not in (*CRITERIA, *result._priorities.limits)
    ]
    table = result._side_by_side()
    remarks = [
        f"{own.method.title}: {remark}"
        for own in result._judgements
        if own.status != "not_run"
        for remark in (*own.reasons, *own.cautions)
    ]
    return [result.conclusion, tables.subject(result._card), *remarks], table[~table["Measure"].isin(detail)]
