"""Mining the baskets, and hiding rules in them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

from utility_core.api.baskets import read_rules
from utility_core.api.hide import HidingResult
from utility_core.api.mine import MiningResult, MiningSummary, mine
from utility_core.display import Block, Result, Tone, text
from utility_core.errors import InputError, Message
from utility_core.progress import part
from utility_core.rules import hiding, mining, wording
from utility_core.rules.assessment import HidingSummary
from utility_core.rules.choices import ALGORITHMS, DEFAULT_DECOYS
from utility_core.rules.example import EXAMPLE_THRESHOLDS
from utility_core.rules.thresholds import Consequents, Thresholds, fitting_margin
from utility_core.serialise import plain, restore
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Context, Request, Stored

_RULE_COLUMNS = ["rule", "state", "minsup", "maxsup", "minconf", "maxconf"]


@dataclass(frozen=True, kw_only=True)
class MiningSettings:
    min_support: float = EXAMPLE_THRESHOLDS[0]
    min_confidence: float = EXAMPLE_THRESHOLDS[1]
    consequents: Consequents = "one"
    max_items: int | None = None

    def __post_init__(self) -> None:
        Thresholds.of(**self._mining())

    def reads(self, inputs: Inputs, result: Any = None) -> Inputs:
        return Inputs(baskets=inputs.baskets)

    def _mining(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(MiningSettings)}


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
        return Thresholds.of(**self._mining(), safety_margin=self.margin)


@dataclass(frozen=True, kw_only=True)
class Mine(MiningSettings, Request[MiningResult]):
    slot, title, page = "mine", "Mining", "rule_hiding"

    def compute(self, context: Context) -> MiningResult:
        file = context.reader.baskets(context.inputs)
        result = mine(file, **self._mining(), progress=part(context.progress, 0, 2))
        context.progress(0.5, "Naming the rules")
        # The page needs both tables at once, so they are made in the job.
        return self.restore(self.store(result), context)

    def store(self, result: MiningResult) -> Stored:
        return {"summary": plain(result.summary), "rules": result.rules, "itemsets": result.itemsets}

    def restore(self, stored: Stored, context: Context) -> MiningResult:
        rules, itemsets = stored["rules"][_RULE_COLUMNS], stored["itemsets"][["itemset", "minsup", "maxsup"]]
        summary = restore(MiningSummary, stored["summary"])
        if len(rules) != summary.possible_rules:
            raise ValueError("the mined rules are not those that were counted")
        return MiningResult(summary, lambda: rules, lambda: itemsets)


@dataclass(frozen=True, eq=False)
class HidingComparison(Result):
    """The same rules, hidden by each algorithm that was asked for."""

    results: Mapping[str, HidingResult]
    refused: Mapping[str, str]
    """Why an algorithm could not run. At least one did."""

    @property
    def summaries(self) -> list[HidingSummary]:
        return [result.summary for result in self.results.values()]

    @property
    def conclusion(self) -> str:
        refused = f" {wording.listed(map(str.upper, self.refused))} could not run." if self.refused else ""
        return wording.conclusion(self.summaries) + refused

    @property
    def tone(self) -> Tone:
        tone = wording.tone(self.summaries)
        return "unsure" if self.refused and tone == "neutral" else tone

    def blocks(self) -> list[Block]:
        """Counts and verdicts, with no rule and no basket."""
        first = self.summaries[0]
        about = f"{wording.counted(first.transactions, 'basket')}, at {first.thresholds}."
        limit = text("note", f"{about} Hiding is no formal guarantee of privacy.")
        return [*text(self.tone, self.conclusion), *wording.cost_table(self.summaries), *limit]

    def content(self) -> Any:
        results = {name: result.to_dict() for name, result in self.results.items()}
        return {"results": results, "refused": self.refused}


@dataclass(frozen=True, kw_only=True)
class Hide(HidingSettings, Request[HidingComparison]):
    slot, title, page = "hide", "Hiding the rules", "rule_hiding"

    algorithm: str | None = None
    """None compares them all."""
    decoys: float = DEFAULT_DECOYS

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.algorithm is not None:
            hiding.check_algorithm(self.algorithm)

    def compute(self, context: Context) -> HidingComparison:
        file, thresholds = context.reader.baskets(context.inputs), self.thresholds()
        chosen = [self.algorithm] if self.algorithm else ALGORITHMS
        rules = read_rules(self.rules, file.baskets)
        hide = partial(
            hiding.hide, finish_with_cr=self.finish_with_cr, decoys=self.decoys, secret=context.secret
        )
        steps = len(chosen) + 1
        mined = mining.mine(file.baskets, thresholds, part(context.progress, 0, steps))
        results: dict[str, HidingResult] = {}
        refused: dict[str, Message] = {}
        for step, algorithm in enumerate(chosen, start=1):
            progress = part(context.progress, step, steps, f"{algorithm.upper()}: ")
            try:
                done = hide(file.baskets, rules, algorithm, thresholds, progress=part(progress, 0, 2))
                results[algorithm] = HidingResult.of(file, mined, done, part(progress, 1, 2))
            except InputError as error:
                refused[algorithm] = error.message
        if not results:
            raise InputError(next(iter(refused.values())))
        return HidingComparison(results, refused)

    def store(self, result: HidingComparison) -> Stored:
        results = [
            {"summary": plain(r.summary), "marks": r.marks, "lost": r.lost_rules, "ghosts": r.ghost_rules}
            for r in result.results.values()
        ]
        return {"results": results, "refused": result.refused}

    def restore(self, stored: Stored, context: Context) -> HidingComparison:
        file, results = context.reader.baskets(context.inputs), {}
        for one in stored["results"]:
            marks, summary = one["marks"], restore(HidingSummary, one["summary"])
            counts = (len(marks), len(file.baskets)) == (summary.marked_cells, summary.transactions)
            fits = marks["basket"].between(1, len(file.baskets)) & marks["item"].isin(file.baskets.items)
            if not (counts and fits.all() and summary.rules and summary.algorithm in ALGORITHMS):
                raise ValueError("the marked cells do not fit the baskets")
            lost, ghosts = one["lost"][_RULE_COLUMNS], one["ghosts"][_RULE_COLUMNS]
            results[summary.algorithm] = HidingResult(summary, lost, ghosts, marks, file)
        comparison = HidingComparison(results, stored["refused"])
        comparison.blocks()  # so that a damaged study fails here, and not on a page
        return comparison
