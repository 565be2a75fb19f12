"""`utility_core.scorecard`."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from utility_core.api.arguments import ConfigSource, TableArguments, make_runner, read_config, read_original
from utility_core.api.baskets import BasketArguments, basket_file, read_rules
from utility_core.display import Block, Result, frame_table, text
from utility_core.errors import InputError, Message, suggest
from utility_core.progress import Progress, silent
from utility_core.rules.thresholds import Thresholds
from utility_core.rules.wording import listed
from utility_core.scorecards import tables
from utility_core.scorecards.card import Scorecard
from utility_core.scorecards.families import (
    CLASSIFIER,
    CLUSTERS,
    CRITERIA,
    FAMILIES,
    FOLDS,
    PATTERNS,
    Contender,
    Family,
)
from utility_core.scorecards.judging import Judgement, Requirements, conclusion, judge, tone
from utility_core.scorecards.patterns import score_patterns
from utility_core.secret import check_secret
from utility_core.serialise import plain

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_THRESHOLDS = ("min_support", "min_confidence", "safety_margin", "consequents", "max_items")
_HIDING = ("finish_with_cr", "decoys")


@dataclass(frozen=True, eq=False, repr=False)
class ScorecardResult(Result):
    card: Scorecard
    requirements: Requirements

    @cached_property
    def judgements(self) -> list[Judgement]:
        return judge(self.card, self.requirements)

    @property
    def family(self) -> str:
        return self.card.family

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.card.warnings

    @property
    def conclusion(self) -> str:
        return conclusion(self.judgements, self.requirements)

    def table(self) -> pd.DataFrame:
        """One row for each method and measure, with its limit and weight."""
        return tables.tidy(self.card, self.requirements)

    def verdicts(self) -> pd.DataFrame:
        """One row for each method: its setting, status, score, reasons and cautions."""
        columns = ["method", "title", "setting", "status", "score", "reasons", "cautions"]
        return pd.DataFrame(plain(self.judgements), columns=columns).astype({"score": float})

    def judged(
        self, limits: Mapping[str, float] | None = None, weights: Mapping[str, float] | None = None
    ) -> "ScorecardResult":
        """The same measurements under other limits and weights. Nothing is run again."""
        return ScorecardResult(self.card, Requirements.of(FAMILIES[self.family], limits, weights))

    def figure(self) -> "Figure":
        """The five criteria for each method, with the limits."""
        from utility_core.figures.scorecard import criteria

        return criteria(self.card, self.requirements.limits)

    def growth_figure(self) -> "Figure":
        """Each method's CPU time against the size of the data."""
        from utility_core.figures.scorecard import growth

        return growth(self.card)

    def side_by_side(self, *, brief: bool = False) -> pd.DataFrame:
        """For reading: a column for each method. `brief` keeps to the criteria and the limited measures."""
        keys = (*CRITERIA, *self.requirements.limits) if brief else self.card.measures
        return tables.side_by_side(self.card, self.requirements, self.judgements, keys)

    def blocks(self, *, brief: bool = False) -> list[Block]:
        """`brief` also leaves out why a method could not run, which may quote a rule or a cell."""
        remarks = (
            Message(f"{one.measured.title}: {remark}", *getattr(remark, "parameters", ()))
            for one in self.judgements
            for remark in (*one.reasons, *one.cautions)
            if not (brief and one.status == "not_run")
        )
        return [
            *text(tone(self.judgements, self.requirements), self.conclusion),
            *text("p", self.card.subject),
            *frame_table(self.side_by_side(brief=brief), left=4),
            *text("note", *remarks, *(() if brief else tables.inapplicable(self.card))),
        ]

    def content(self) -> Any:
        verdict = {"conclusion": self.conclusion, "requirements": self.requirements}
        return verdict | plain(self.card) | {"methods": self.judgements}

    def __repr__(self) -> str:
        return f"<ScorecardResult for {self.family}: {self.conclusion}>"


def _accepted(family: Family) -> set[str]:
    if family is PATTERNS:
        return {"rules", *_THRESHOLDS, *_HIDING, *BasketArguments.__annotations__}
    unused = ("sensitive", "target", "hierarchies") if family is CLUSTERS else ()
    return {*family.settings(), *TableArguments.__annotations__} - set(unused)


def choose_family(key: str | None, given: Collection[str]) -> Family:
    """The family that is named, or that the names of the `given` settings point to.

    A setting that it would ignore is refused, lest the user believe that it was honoured.
    """
    key = key or (PATTERNS.key if "rules" in given else CLASSIFIER.key if "sensitive" in given else None)
    if key not in FAMILIES:
        problem = f"There is no family '{key}'." if key else "Which family of methods?"
        raise InputError(f"{problem} {suggest(str(key or ''), FAMILIES)}", "family")
    known = set().union(*map(_accepted, FAMILIES.values()))
    for name in sorted(set(given) - _accepted(FAMILIES[key])):
        if name not in known:
            raise TypeError(f"There is no argument '{name}'. {suggest(name, sorted(known))}")
        raise InputError(f"The family {key} does not use this setting. Leave it out.", name)
    return FAMILIES[key]


def _values(family: Family, contenders: list[Contender], given: Mapping[str, Any]) -> dict[str, Any]:
    unused = family.settings().keys() - family.settings([*family.standard, *contenders]).keys()
    for name in unused & given.keys():
        users = listed(key for key, contender in family.contenders.items() if name in contender.settings)
        raise InputError(f"Only {users} would use this setting. Add it to the methods.", name, "methods")
    return family.values(given, contenders)


def _only(given: Mapping[str, Any], names: Iterable[str]) -> Any:
    return {name: given[name] for name in names if name in given}


def scorecard(
    data: Any,
    *,
    family: str | None = None,
    methods: str | Iterable[str] | None = None,
    limits: Mapping[str, float] | None = None,
    weights: Mapping[str, float] | None = None,
    secret: str | None = None,
    config: ConfigSource = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> ScorecardResult:
    """Run the methods of one family, and judge them on privacy, hiding failure, quality, time and growth.

    Args:
        data: For "patterns", baskets as `mine` takes them; for the others, a data frame or a table's path.
        family: "patterns" (the default with `rules`), "classifier" (with `sensitive`) or "clusters".
        methods: Some of the family's methods, or "all"; by default, its standard ones.
        limits: For any measure, the worst value that will do.
        weights: For the five criteria; 1 where not given.
        secret: Makes the random methods repeatable. At least 16 characters. Keep it private.
        config: The classifiers and folds (by default 3). It, `jobs`, `scheduler` and `progress` are as for
            `evaluate`.
        **settings: For "patterns", the arguments of `hide`, with no decoys unless asked. For the others,
            the roles, `constraints`, and the methods' settings (`k`, `noise`...): see docs/scorecard.md.

    Raises:
        InputError: For any bad input. A method that cannot run is no error: its status is `not_run`.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    chosen = choose_family(family, given)
    contenders, requirements = chosen.chosen(methods), Requirements.of(chosen, limits, weights)
    check_secret(secret)
    common: dict[str, Any] = {"secret": secret, "progress": progress}
    if chosen is PATTERNS:
        if missing := [name for name in ("rules", *_THRESHOLDS[:2]) if name not in given]:
            raise InputError("The family patterns needs rules, a support and a confidence.", *missing)
        thresholds = Thresholds.of(**_only(given, _THRESHOLDS))
        file = basket_file(data, _only(given, BasketArguments.__annotations__))
        rules = read_rules(given["rules"], file.baskets)
        card = score_patterns(file, contenders, rules, thresholds, **_only(given, _HIDING), **common)
        return ScorecardResult(card, requirements)

    # Here, so that hiding patterns does not wait for scikit-learn.
    from utility_core.scorecards.classifier import score_classifier
    from utility_core.scorecards.clusters import score_clusters

    values, models = _values(chosen, contenders, given), read_config(config, n_folds=FOLDS)
    constraints = given.get("constraints", ())
    common["constraints"] = [constraints] if isinstance(constraints, str) else list(constraints)
    columns = cast(TableArguments, _only(given, TableArguments.__annotations__))
    if chosen is CLUSTERS:
        card = score_clusters(read_original(data, columns), contenders, values, **common)
    else:
        original, runner = read_original(data, columns, models), make_runner(jobs, scheduler)
        card = score_classifier(original, contenders, values, config=models, runner=runner, **common)
    return ScorecardResult(card, requirements)
