"""`utility_core.scorecard`."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from utility_core.api.arguments import ConfigSource, TableArguments, make_runner, read_config, read_original
from utility_core.api.baskets import BasketArguments, basket_file, read_rules, read_thresholds
from utility_core.errors import InputError, suggest
from utility_core.output import JSON_FORMAT_VERSION, json_text, plain
from utility_core.progress import Progress, silent
from utility_core.rules.wording import listed
from utility_core.scorecards import tables
from utility_core.scorecards.card import Scorecard
from utility_core.scorecards.families import CLASSIFIER, CLUSTERS, FAMILIES, PATTERNS, Contender, Family
from utility_core.scorecards.judging import Judgement, Priorities, conclusion, judge
from utility_core.scorecards.patterns import score_patterns

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from utility_core.prediction.runner import Runner

_THRESHOLDS = ("min_support", "min_confidence", "safety_margin", "consequents", "max_items")
_HIDING = ("finish_with_cr", "decoys")


@dataclass(frozen=True, eq=False, repr=False)
class ScorecardResult:
    _card: Scorecard
    _priorities: Priorities

    @cached_property
    def _judgements(self) -> list[Judgement]:
        return judge(self._card, self._priorities)

    @property
    def family(self) -> str:
        return self._card.family.key

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._card.warnings

    @property
    def conclusion(self) -> str:
        return conclusion(self._judgements, self._priorities)

    def table(self) -> pd.DataFrame:
        """One row for each method and measure, with its limit and weight."""
        return tables.tidy(self._card, self._priorities)

    def verdicts(self) -> pd.DataFrame:
        """One row for each method: its setting, status, score, reasons and cautions."""
        columns = ["method", "title", "setting", "status", "score", "reasons", "cautions"]
        return pd.DataFrame(self.to_dict()["methods"], columns=columns).astype({"score": float})

    def judged(
        self, limits: Mapping[str, float] | None = None, weights: Mapping[str, float] | None = None
    ) -> "ScorecardResult":
        """The same measurements under other limits and weights. Nothing is run again."""
        priorities = Priorities(dict(limits or {}), dict(weights or {}))
        priorities.check(self._card.family)
        return ScorecardResult(self._card, priorities)

    def figure(self) -> "Figure":
        """The five criteria for each method, with the limits."""
        from utility_core.figures.scorecard import criteria

        return criteria(self._card, self.table())

    def growth_figure(self) -> "Figure":
        """Each method's CPU time against the size of the data."""
        from utility_core.figures.scorecard import growth

        return growth(self._card)

    def to_dict(self) -> dict[str, Any]:
        """The document that `utility-lens scorecard --json` prints."""
        document = self._card.to_json()
        for method, own in zip(document["methods"], self._judgements, strict=True):
            method |= {"status": own.status, "reasons": own.reasons, "cautions": own.cautions}
            unscored = isinstance(own.score, str)
            method |= {"score": None, "score_reason": own.score} if unscored else {"score": own.score}
            method["score_parts"] = own.parts
        verdict = {"conclusion": self.conclusion, "requirements": vars(self._priorities)}
        return plain({"format_version": JSON_FORMAT_VERSION, **verdict, **document})

    def to_json(self) -> str:
        return json_text(self.to_dict())

    def __repr__(self) -> str:
        return f"<ScorecardResult for {self.family}: {self.conclusion}>"

    def _side_by_side(self) -> pd.DataFrame:
        return tables.side_by_side(self._card, self.table(), self._judgements)

    def _sheet(self) -> pd.DataFrame:
        """`_side_by_side`, followed by all that a reader needs to tell what was scored."""
        return pd.concat([self._side_by_side(), tables.provenance(self._card, self.conclusion)]).fillna("")


def _accepted(family: Family) -> set[str]:
    if family is PATTERNS:
        return {"rules", *_THRESHOLDS, *_HIDING, *BasketArguments.__annotations__}
    unused = ("sensitive", "target", "hierarchies") if family is CLUSTERS else ()
    return {"constraints", *family.settings(), *TableArguments.__annotations__} - set(unused)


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
        users = listed(key for key, own in family.contenders.items() if name in own.settings)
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
    _runner: "Runner | None" = None,
    **settings: Any,
) -> ScorecardResult:
    """Run the methods of one family, and judge them on privacy, hiding failure, quality, time and growth.

    Args:
        data: For "patterns", baskets as `mine` takes them; for the others, a data frame or a table's path.
        family: "patterns" (the default with `rules`), "classifier" (with `sensitive`) or "clusters".
        methods: Some of the family's methods, or "all"; by default, its standard ones.
        limits: For any measure, the worst value that will do.
        weights: For the five criteria; 1 where not given.
        secret: Makes the random methods repeatable. Keep it private.
        config: The classifiers and folds, as for `evaluate`; so are `jobs`, `scheduler` and `progress`.
        **settings: For "patterns", the arguments of `hide`. For the others, the columns' roles,
            `constraints`, and the methods' settings (`k`, `noise`...), which docs/scorecard.md lists.

    Raises:
        InputError: For any bad input. A method that cannot run is no error: its status is `not_run`.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    own = choose_family(family, given)
    contenders, priorities = own.chosen(methods), Priorities(dict(limits or {}), dict(weights or {}))
    priorities.check(own)
    common: dict[str, Any] = {"secret": secret, "progress": progress}
    if own is PATTERNS:
        if missing := [name for name in ("rules", *_THRESHOLDS[:2]) if name not in given]:
            raise InputError("The family patterns needs rules, a support and a confidence.", *missing)
        thresholds = read_thresholds(**_only(given, _THRESHOLDS))
        file = basket_file(data, _only(given, BasketArguments.__annotations__))
        rules = read_rules(given["rules"], file.baskets)
        card = score_patterns(file, contenders, rules, thresholds, **_only(given, _HIDING), **common)
        return ScorecardResult(card, priorities)

    # Here, so that hiding patterns does not wait for scikit-learn.
    from utility_core.scorecards.classifier import score_classifier
    from utility_core.scorecards.clusters import score_clusters

    values, models = _values(own, contenders, given), read_config(config)
    constraints = given.get("constraints", ())
    common["constraints"] = [constraints] if isinstance(constraints, str) else list(constraints)
    columns = cast(TableArguments, _only(given, TableArguments.__annotations__))
    if own is CLUSTERS:
        card = score_clusters(read_original(data, columns), contenders, values, **common)
    else:
        original, runner = read_original(data, columns, models), _runner or make_runner(jobs, scheduler)
        card = score_classifier(original, contenders, values, config=models, runner=runner, **common)
    return ScorecardResult(card, priorities)
