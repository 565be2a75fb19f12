"""The steps. A new one is a file here and a line below."""

from collections.abc import Mapping
from typing import Any

from utility_core.errors import InputError, suggest
from utility_core.recipes.step import Step
from utility_core.recipes.steps import (
    band,
    drop,
    pool,
    pram,
    pseudonymize,
    rank_swap,
    rounding,
    shift_dates,
    swap,
    top_code,
)

STEPS: dict[str, type[Step]] = {
    step.key: step
    for step in (
        drop.Drop,
        band.Band,
        top_code.TopCode,
        top_code.BottomCode,
        rounding.Round,
        pool.Pool,
        pram.Pram,
        swap.Swap,
        rank_swap.RankSwap,
        pseudonymize.Pseudonymize,
        shift_dates.ShiftDates,
    )
}


def make_step(settings: Mapping[str, Any]) -> Step:
    """From its entry in a recipe's file."""
    given = dict(settings)
    if not isinstance(key := given.pop("step", None), str):
        raise InputError(f"It lacks the key 'step'. {suggest('', STEPS)}")
    if key not in STEPS:
        raise InputError(f"There is no such step. {suggest(key, STEPS)}")
    known = ["columns", *STEPS[key].parameters()]
    for name in given:
        if name not in known:
            raise InputError(f"It has no setting '{name}'. {suggest(name, known)}")
    return STEPS[key](**given)
