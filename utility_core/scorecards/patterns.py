"""The family that hides patterns: GIH, CR and CR2."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from utility_core.errors import InputError
from utility_core.measures.entropy import conditional_bits, total_bits
from utility_core.measures.measure import Value
from utility_core.progress import Progress, part, silent
from utility_core.rules import wording
from utility_core.rules.assessment import assess
from utility_core.rules.baskets import Baskets
from utility_core.rules.hiding import Hiding, hide
from utility_core.rules.mining import MinedRules, mine
from utility_core.rules.read import BasketFile
from utility_core.rules.rule import Rule
from utility_core.rules.thresholds import Thresholds
from utility_core.scorecards.card import MeasuredMethod, Scorecard, complement, weakest
from utility_core.scorecards.cost import cpu_seconds, method_warnings, slope, with_cost
from utility_core.scorecards.families import PATTERNS, Contender

_FROM_SUMMARY = ("hiding_failure", "not_hidden", "lost_rules", "ghost_rules", "marked_cells", "dissimilarity")
_UNDONE = (
    "Without decoy marks, filling every ? with one value undoes the hiding, so privacy is 0. "
    "Only to someone who knows nothing of the method is each ? worth a bit."
)


def _privacy_level(original: Baskets, hiding: Hiding) -> Value:
    items = np.unique(hiding.marks.items).tolist()
    whole = sum(total_bits(original.column(item)) for item in items)
    if not whole:
        return "The marked columns are constant." if items else "No cell was marked."
    return sum(conditional_bits(original.column(item), hiding.release.column(item)) for item in items) / whole


def _measured(
    named: MeasuredMethod,
    baskets: Baskets,
    mined: MinedRules,
    rules: Sequence[Rule],
    run: Callable[..., Hiding],
    progress: Progress,
) -> MeasuredMethod:
    try:
        hiding = run(baskets, rules)
        summary = assess(baskets, mined, hiding, part(progress, 0, 2)).summary()
    except InputError as error:
        return replace(named, error=error.message)
    counts = sorted({max(1, len(rules) * step // 4) for step in range(1, 5)}) if len(rules) > 2 else []
    pulse = partial(progress, 0.5, "timing on some of the rules")
    by_rules = [{"size": n, "seconds": cpu_seconds(partial(run, baskets, rules[:n]), pulse)} for n in counts]
    values: dict[str, Value] = {key: summary.get(f"{key}_reason", summary[key]) for key in _FROM_SUMMARY}
    unchanged = 1 - summary["changed_cells"]
    values |= {
        "privacy_level": _privacy_level(baskets, hiding),
        "data_quality": weakest(
            unchanged, complement(values["lost_rules"]), complement(values["ghost_rules"])
        ),
        "recovered_rules": max(guess["rules_found"] for guess in summary["fillings"]) / len(rules),
        "accuracy": unchanged,
        "completeness": unchanged,
        "consistency": "Hiding only makes cells unknown, which can violate no constraint.",
        "rule_scalability": slope(by_rules, "It takes three sensitive rules or more to measure."),
    }
    warnings = summary["warnings"] + [_UNDONE] * wording.undone_by_one_value(summary)
    return with_cost(
        replace(named, values=values, growth={"rules": by_rules}, warnings=tuple(warnings)),
        len(baskets),
        lambda rows: partial(run, baskets.take(rows), rules),
        part(progress, 1, 2),
    )


def score_patterns(
    file: BasketFile,
    contenders: Sequence[Contender],
    rules: Sequence[Rule],
    thresholds: Thresholds,
    *,
    finish_with_cr: bool = False,
    decoys: float = 0,
    secret: str | None = None,
    progress: Progress = silent,
) -> Scorecard:
    steps = len(contenders) + 1
    mined = mine(file.baskets, thresholds, part(progress, 0, steps))
    run = partial(hide, thresholds=thresholds, finish_with_cr=finish_with_cr, decoys=decoys, secret=secret)
    setting = f"margin {float(thresholds.margin * 100):g}%" + ", decoys" * bool(decoys)
    methods = tuple(
        _measured(
            MeasuredMethod(own.key, own.title, setting),
            file.baskets,
            mined,
            rules,
            partial(run, algorithm=own.key),
            part(progress, step, steps, f"{own.title}: "),
        )
        for step, own in enumerate(contenders, start=1)
    )
    settings = {"rules": list(map(str, rules)), **thresholds.to_json()}
    settings |= {"finish_with_cr": finish_with_cr, "decoys": decoys}
    warnings = (*file.warnings, *wording.layout_warnings(file.layout), *method_warnings(methods))
    return Scorecard(PATTERNS, len(file.baskets), methods, warnings, file.name, settings)
