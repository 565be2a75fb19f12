"""Mining the baskets, and hiding rules in them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal

import pandas as pd

from utility_core.api.baskets import read_thresholds
from utility_core.api.hide import HidingResult, hide
from utility_core.api.mine import MiningResult, mine
from utility_core.errors import InputError, Message, suggest
from utility_core.output import JSON_FORMAT_VERSION
from utility_core.progress import part
from utility_core.rules import mining, wording
from utility_core.rules.example import EXAMPLE_THRESHOLDS
from utility_core.rules.hiding import ALGORITHMS
from utility_core.rules.thresholds import Thresholds, fitting_margin
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Context, Request, Stored

_RULE_COLUMNS = ["rule", "state", "minsup", "maxsup", "minconf", "maxconf"]


@dataclass(frozen=True, kw_only=True)
class MiningSettings:
    min_support: float = EXAMPLE_THRESHOLDS[0]
    min_confidence: float = EXAMPLE_THRESHOLDS[1]
    consequents: Literal["one", "any"] = "one"
    max_items: int | None = None

    def __post_init__(self) -> None:
        read_thresholds(**self._values(MiningSettings))

    def reads(self, inputs: Inputs, result: Any = None) -> Inputs:
        return Inputs(baskets=inputs.baskets)

    def thresholds(self) -> Thresholds:
        return read_thresholds(**self._values(MiningSettings))

    def _values(self, of: type) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(of)}


@dataclass(frozen=True, kw_only=True)
class HidingSettings(MiningSettings):
    rules: tuple[str, ...] = ()
    safety_margin: float | None = None
    """None stands for one that fits the thresholds."""
    finish_with_cr: bool = False
    decoys: float = 0.0

    @property
    def margin(self) -> float:
        given = self.safety_margin
        return fitting_margin(self.min_support, self.min_confidence) if given is None else given

    def thresholds(self) -> Thresholds:
        return read_thresholds(**self._values(MiningSettings), safety_margin=self.margin)

    def hiding_arguments(self) -> dict[str, Any]:
        return self._values(HidingSettings) | {"safety_margin": self.margin}


@dataclass(frozen=True, kw_only=True)
class Mine(MiningSettings, Request[MiningResult]):
    slot, title, page = "mine", "Mining", "rule_hiding"

    def compute(self, context: Context) -> MiningResult:
        file = context.reader.baskets(context.inputs)
        result = mine(file, **self._values(MiningSettings), progress=part(context.progress, 0, 2))
        context.progress(0.5, "Naming the rules")
        # The page needs both tables at once, so they are made in the job.
        return self.restore(self.store(result), context)

    def store(self, result: MiningResult) -> Stored:
        return {"summary": result._summary, "rules": result.rules, "itemsets": result.itemsets}

    def restore(self, stored: Stored, context: Context) -> MiningResult:
        rules, itemsets = stored["rules"][_RULE_COLUMNS], stored["itemsets"][["itemset", "minsup", "maxsup"]]
        result = MiningResult(stored["summary"], lambda: rules, lambda: itemsets)
        if len(rules) != stored["summary"]["possible_rules"] or not result.conclusion:
            raise ValueError("the mined rules are not those that were counted")
        return result


@dataclass(frozen=True, eq=False)
class HidingComparison:
    """The same rules, hidden by each algorithm that was asked for."""

    results: Mapping[str, HidingResult]
    refused: Mapping[str, str]
    """Why an algorithm could not run. At least one did."""

    @property
    def summaries(self) -> list[wording.Summary]:
        return [result._summary for result in self.results.values()]

    @property
    def conclusion(self) -> str:
        refused = f"{wording.listed(map(str.upper, self.refused))} could not run." if self.refused else ""
        parts = wording.comparison(self.summaries), wording.caveat(self.summaries), refused
        return " ".join(filter(None, parts))

    def to_dict(self) -> dict[str, Any]:
        results = {name: result.to_dict() for name, result in self.results.items()}
        return {"format_version": JSON_FORMAT_VERSION, "results": results, "refused": dict(self.refused)}

    def section(self) -> tuple[list[str], pd.DataFrame]:
        """Sentences and a table for the report: counts and verdicts, with no rule and no basket."""
        first = self.summaries[0]
        about = (
            f"{wording.counted(first['transactions'], 'basket')}, at "
            f"{wording.thresholds_phrase(first['thresholds'])}. Hiding is no formal guarantee of privacy."
        )
        return [self.conclusion, about], pd.DataFrame(wording.cost_rows(self.summaries))


@dataclass(frozen=True, kw_only=True)
class Hide(HidingSettings, Request[HidingComparison]):
    slot, title, page = "hide", "Hiding the rules", "rule_hiding"

    algorithm: str | None = None
    """None compares them all."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.algorithm not in (None, *ALGORITHMS):
            raise InputError(
                f"There is no algorithm '{self.algorithm}'. {suggest(str(self.algorithm), ALGORITHMS)}"
            )

    def compute(self, context: Context) -> HidingComparison:
        file, chosen = (
            context.reader.baskets(context.inputs),
            [self.algorithm] if self.algorithm else ALGORITHMS,
        )
        steps = len(chosen) + 1
        mined = mining.mine(file.baskets, self.thresholds(), part(context.progress, 0, steps))
        results: dict[str, HidingResult] = {}
        refused: dict[str, Message] = {}
        for step, algorithm in enumerate(chosen, start=1):
            try:
                results[algorithm] = hide(
                    file,
                    algorithm=algorithm,
                    **self.hiding_arguments(),
                    secret=context.secret,
                    progress=part(context.progress, step, steps, f"{algorithm.upper()}: "),
                    _mined=mined,
                )
            except InputError as error:
                refused[algorithm] = error.message
        if not results:
            raise InputError(next(iter(refused.values())))
        return HidingComparison(results, refused)

    def store(self, result: HidingComparison) -> Stored:
        results = [
            {"summary": own._summary, "marks": own.marks, "lost": own.lost_rules, "ghosts": own.ghost_rules}
            for own in result.results.values()
        ]
        return {"results": results, "refused": result.refused}

    def restore(self, stored: Stored, context: Context) -> HidingComparison:
        file, results = context.reader.baskets(context.inputs), {}
        for own in stored["results"]:
            marks, summary = own["marks"], own["summary"]
            counts = (len(marks), len(file.baskets)) == (summary["marked_cells"], summary["transactions"])
            fits = marks["basket"].between(1, len(file.baskets)) & marks["item"].isin(file.baskets.items)
            if not (counts and fits.all() and summary["algorithm"] in ALGORITHMS):
                raise ValueError("the marked cells do not fit the baskets")
            lost, ghosts = own["lost"][_RULE_COLUMNS], own["ghosts"][_RULE_COLUMNS]
            results[summary["algorithm"]] = HidingResult(lost, ghosts, marks, summary, file)
        comparison = HidingComparison(results, stored["refused"])
        # Wording it reads every field, so a damaged study fails here and not on a page.
        comparison.section()
        for summary in comparison.summaries:
            wording.interval_rows(summary)
        return comparison
