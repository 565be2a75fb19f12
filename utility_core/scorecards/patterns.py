"""The family that hides patterns: GIH, CR and CR2."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from utility_core.errors import InputError
from utility_core.progress import Progress, part, silent
from utility_core.rules.assessment import assess
from utility_core.rules.baskets import Baskets
from utility_core.rules.hiding import ALGORITHMS, Hiding, hide
from utility_core.rules.mining import Mined, mine
from utility_core.rules.rule import Rule
from utility_core.rules.thresholds import Thresholds
from utility_core.rules.wording import undone_by_one_value
from utility_core.scorecards.card import Entry, Scorecard, Value, complement, weakest
from utility_core.scorecards.cost import cost_warnings, cpu_seconds, measure_cost, slope
from utility_core.scorecards.entropy import uncertainty

_FROM_SUMMARY = ("hiding_failure", "not_hidden", "lost_rules", "ghost_rules", "marked_cells", "dissimilarity")


def _privacy_level(original: Baskets, hiding: Hiding) -> Value:
    items = np.unique(hiding.marks.items).tolist()
    bits = [uncertainty(original.column(item), hiding.release.column(item)) for item in items]
    whole = sum(before for _, before in bits)
    if not whole:
        return "The marked columns are constant." if items else "No cell was marked."
    return sum(left for left, _ in bits) / whole


def _entry(
    baskets: Baskets,
    mined: Mined,
    rules: list[Rule],
    algorithm: str,
    options: dict[str, Any],
    progress: Progress,
) -> tuple[Entry, list[str]]:
    run: Callable[..., Hiding] = partial(hide, algorithm=algorithm, thresholds=mined.thresholds, **options)
    setting = f"margin {float(mined.thresholds.margin * 100):g}%" + ", decoys" * bool(options["decoys"])
    try:
        hiding = run(baskets, rules=rules)
        summary = assess(baskets, mined, hiding, part(progress, 0, 2)).summary()
    except InputError as error:
        return Entry(algorithm, algorithm.upper(), setting, error=str(error)), []
    cost = measure_cost(
        len(baskets), lambda rows: partial(run, baskets.take(rows), rules=rules), part(progress, 1, 2)
    )
    counts = sorted({max(1, len(rules) * step // 4) for step in range(1, 5)}) if len(rules) > 2 else []
    by_rules = [{"size": n, "seconds": cpu_seconds(partial(run, baskets, rules=rules[:n]))} for n in counts]
    values: dict[str, Value] = {key: summary.get(f"{key}_reason", summary[key]) for key in _FROM_SUMMARY}
    unchanged = 1 - summary["changed_cells"]
    values |= cost.values | {
        "privacy_level": _privacy_level(baskets, hiding),
        "data_quality": weakest(
            unchanged, complement(values["lost_rules"]), complement(values["ghost_rules"])
        ),
        "accuracy": unchanged,
        "completeness": unchanged,
        "consistency": "Hiding only makes cells unknown, which can violate no constraint.",
        "rule_scalability": slope(by_rules, "It takes three sensitive rules or more to measure."),
    }
    warnings = summary["warnings"]
    if undone_by_one_value(summary):
        warnings.append(
            "Without decoy marks, filling every ? with one value undoes the hiding, so privacy is 0. "
            "Only to someone who knows nothing of the method is each ? worth a bit."
        )
    return Entry(
        algorithm, algorithm.upper(), setting, values, {"rows": cost.runs, "rules": by_rules}
    ), warnings


def score_patterns(
    baskets: Baskets,
    rules: Sequence[Rule],
    thresholds: Thresholds,
    *,
    methods: Sequence[str] = tuple(ALGORITHMS),
    finish_with_cr: bool = False,
    decoys: float = 0,
    secret: str | None = None,
    progress: Progress = silent,
) -> Scorecard:
    mined = mine(baskets, thresholds, part(progress, 0, len(methods) + 1))
    options = {"finish_with_cr": finish_with_cr, "decoys": decoys, "secret": secret}
    entries, warnings = [], []
    for step, algorithm in enumerate(methods, start=1):
        report = part(progress, step, len(methods) + 1, f"{algorithm.upper()}: ")
        entry, found = _entry(baskets, mined, list(dict.fromkeys(rules)), algorithm, options, report)
        entries.append(entry)
        warnings += found
    return Scorecard(
        "patterns", len(baskets), tuple(entries), (*dict.fromkeys(warnings), *cost_warnings(entries))
    )
