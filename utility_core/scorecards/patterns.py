"""The family that hides patterns: GIH, CR and CR2."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from utility_core.errors import InputError
from utility_core.measures.entropy import conditional_bits, total_bits
from utility_core.progress import Progress, part, silent
from utility_core.rules import wording
from utility_core.rules.assessment import assess
from utility_core.rules.baskets import Baskets
from utility_core.rules.hiding import Hiding, hide
from utility_core.rules.mining import MinedRules, mine
from utility_core.rules.read import BasketFile
from utility_core.rules.rule import Rule
from utility_core.rules.thresholds import Thresholds
from utility_core.scorecards.card import (
    MeasuredMethod,
    PatternSettings,
    Scorecard,
    Timing,
    Value,
    complement,
    weakest,
)
from utility_core.scorecards.cost import cpu_seconds, method_warnings, slope, with_cost
from utility_core.scorecards.families import PATTERNS, Contender
from utility_core.serialise import Undefined

_UNDONE = (
    "Without decoy marks, filling every ? with one value undoes the hiding, so privacy is 0. "
    "Only to someone who knows nothing of the method is each ? worth a bit."
)


def _privacy_level(original: Baskets, hiding: Hiding) -> Value:
    items = np.unique(hiding.marks.items).tolist()
    whole = sum(total_bits(original.column(item)) for item in items)
    if not whole:
        return Undefined("The marked columns are constant." if items else "No cell was marked.")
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
        summary = assess(baskets, mined, hiding, part(progress, 0, 2))[0]
    except InputError as error:
        return replace(named, error=error.message)
    counts = sorted({max(1, len(rules) * step // 4) for step in range(1, 5)}) if len(rules) > 2 else []
    pulse = partial(progress, 0.5, "timing on some of the rules")
    by_rules = tuple(Timing(n, cpu_seconds(partial(run, baskets, rules[:n]), pulse)) for n in counts)
    unchanged = 1 - summary.changed_cells
    measures: dict[str, Value] = {
        "privacy_level": _privacy_level(baskets, hiding),
        "hiding_failure": summary.hiding_failure,
        "data_quality": weakest(unchanged, complement(summary.lost_rules), complement(summary.ghost_rules)),
        "not_hidden": summary.not_hidden,
        "lost_rules": summary.lost_rules,
        "ghost_rules": summary.ghost_rules,
        "marked_cells": float(summary.marked_cells),
        "dissimilarity": summary.dissimilarity,
        "recovered_rules": summary.rules_recovered / len(rules),
        "accuracy": unchanged,
        "completeness": unchanged,
        "consistency": Undefined("Hiding only makes cells unknown, which can violate no constraint."),
        "rule_scalability": slope(by_rules, "It takes three sensitive rules or more to measure."),
    }
    warnings = summary.warnings + (_UNDONE,) * summary.undone_by_one_value
    return with_cost(
        replace(named, measures=measures, growth={"rules": by_rules}, warnings=warnings),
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
            MeasuredMethod(contender.key, contender.title, setting),
            file.baskets,
            mined,
            rules,
            partial(run, algorithm=contender.key),
            part(progress, step, steps, f"{contender.title}: "),
        )
        for step, contender in enumerate(contenders, start=1)
    )
    settings = PatternSettings(tuple(map(str, rules)), thresholds.stated, finish_with_cr, decoys)
    warnings = (*file.warnings, *wording.layout_warnings(file.layout), *method_warnings(methods))
    return Scorecard(PATTERNS.key, file.name, settings, len(file.baskets), methods, warnings)
