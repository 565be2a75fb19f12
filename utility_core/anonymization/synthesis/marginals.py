"""Which two-way tables to count: round by round, those that the model gets most wrong.

This is the loop of AIM (McKenna and others, 2022), with several tables in a round.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import numpy as np

from utility_core.anonymization.synthesis.budget import Budget, Noisy
from utility_core.anonymization.synthesis.cells import Cells
from utility_core.anonymization.synthesis.domains import Domain
from utility_core.anonymization.synthesis.mixture import Mixture, Pair, Tables
from utility_core.progress import Progress

# The shares and counts were chosen by trial on Adult and the census excerpts. Scores are flat around them.
_MARGINS_SHARE, _CHOICE_SHARE = 0.1, 0.06
_TARGET_SHARES = (150, 800), (0.75, 0.25)
"""The target's tables come first where little can be measured: two strengths of signal, and their shares."""
_TABLES_PER_COLUMN, _MOST_PER_COLUMN = 0.11, 10
"""The first is multiplied by the square root of the signal."""
_NOISE_COST = 0.5
"""What a cell costs, in deviations of its noise. AIM has 0.8, but this fit smooths some of the noise away."""
_PRIOR_PER_SIGNAL, _MOST_PRIOR = 0.5, 400.0
"""Weak counts get a weak pull towards independence: a fixed one would outweigh them, and leave no pattern."""
_ROUNDS = 6
_STEPS, _LAST_STEPS = 30, 150
_MOST_CELLS = 10_000
_MOST_CANDIDATE_CELLS = 10_000_000
_OFFERED_PER_COLUMN = 24
"""Where there are more pairs than this, the rounds share them out, as each one offered takes OpenDP time."""
_SCORE_PER_ROW = 1.001
"""A row adds 1 to one cell. The rest allows for rounding."""


class Counted(NamedTuple):
    domains: dict[str, Domain]
    """Without their faint states."""
    states: list[np.ndarray]
    """Each column's state in each row."""
    margins: list[Noisy]
    by_target: dict[Pair, Noisy]
    signal: float
    """The rows, in deviations of the noise that one table for each column would have."""


def count_columns(
    budget: Budget,
    columns: Mapping[str, Cells],
    domains: Mapping[str, Domain],
    target: int | None,
    rows: float,
) -> Counted:
    """Count each column by the target, and alone. Both counts go to tell which of its states are faint."""
    found = list(domains.values())
    states = [domain.states(columns[name]) for name, domain in domains.items()]
    signal = rows / budget.sigma(budget.left / len(found))
    share = float(np.interp(signal, *_TARGET_SHARES))
    crossed = {} if target is None else _by_target(budget, states, found, target, share * budget.left)
    counts = [np.bincount(own, minlength=domain.size) for own, domain in zip(states, found, strict=True)]
    margins = budget.tables(counts, budget.left * (_MARGINS_SHARE if len(found) > 1 else 1))

    def narrow(place: int, tables: Iterable[Noisy]) -> np.ndarray:
        """Drop the column's faint states, and mark the others. Each of `tables` has a row for each state."""
        domain, margin = found[place], margins[place]
        sums = (
            Noisy(table.counts.sum(axis=1), table.sigma * table.counts.shape[1] ** 0.5) for table in tables
        )
        found[place], kept = domain.without_faint(reduce(Noisy.pooled, sums, margin))
        renumbered = np.zeros(domain.size, np.int16)
        renumbered[domain.state] = found[place].state
        states[place], margins[place] = renumbered[states[place]], Noisy(margin.counts[kept], margin.sigma)
        return kept

    by_target = {}
    if target is not None:
        classes = narrow(target, (Noisy(counts.T, sigma) for counts, sigma in crossed.values()))
        for place, (table, sigma) in crossed.items():
            table = table[narrow(place, [Noisy(table[:, classes], sigma)])][:, classes]
            pair = min(place, target), max(place, target)
            by_target[pair] = Noisy(table.ravel("C" if place < target else "F"), sigma)
    for place in range(len(found)):
        if place != target and place not in crossed:
            narrow(place, [])
    return Counted(dict(zip(domains, found, strict=True)), states, margins, by_target, signal)


def _by_target(
    budget: Budget, states: Sequence[np.ndarray], domains: Sequence[Domain], target: int, rho: float
) -> dict[int, Noisy]:
    """For each column that is small enough, a table of shape (its states, the target's)."""
    classes, tables = domains[target].size, {}
    for place, domain in enumerate(domains):
        if place != target and _countable(domain.size, classes):
            cells = states[place].astype(np.int64) * classes + states[target]
            tables[place] = np.bincount(cells, minlength=domain.size * classes).reshape(-1, classes)
    return dict(zip(tables, budget.tables(list(tables.values()), rho), strict=True)) if tables else {}


def learn(
    budget: Budget,
    counted: Counted,
    total: Noisy,
    impossible: Mapping[Pair, np.ndarray],
    random: np.random.Generator,
    progress: Progress,
) -> tuple[Mixture, list[Pair]]:
    """Spend all that is left."""
    sizes, signal = [len(margin.counts) for margin in counted.margins], counted.signal
    model, candidates = Mixture(counted.margins, total, impossible, random), candidate_pairs(sizes, random)
    for pair, table in counted.by_target.items():
        model.observe(pair, table)
    tables = Tables(candidates, model.sizes)
    counts = tables.count(np.array(counted.states, np.int16))
    prior = min(_PRIOR_PER_SIGNAL * signal, _MOST_PRIOR)
    wanted = len(sizes) * min(_TABLES_PER_COLUMN * math.sqrt(signal), _MOST_PER_COLUMN)
    each = math.ceil(min(wanted / _ROUNDS, len(candidates) / 2))
    turns = min(math.ceil(len(candidates) / (_OFFERED_PER_COLUMN * len(sizes))), _ROUNDS)
    order = random.permutation(len(candidates))
    for done in range(_ROUNDS if candidates else 0):
        progress(done / (_ROUNDS + 2), "Counting, with noise, the pairs of columns that fit worst")
        model.fit(_STEPS if done or counted.by_target else 5, prior)
        rho = budget.left / (_ROUNDS - done)
        errors = np.add.reduceat(
            np.abs(counts - model.rows * model.expected(tables).astype(float)), tables.first
        )
        # A larger table gets more of the round's budget, so its noise grows more slowly than its cells.
        noise = (
            _NOISE_COST * budget.sigma(rho / each) * tables.cells ** (2 / 3) * tables.cells.mean() ** (1 / 3)
        )
        offered = order[done % turns :: turns]
        scores = (errors - noise)[offered].tolist()
        chosen = offered[budget.best(scores, each, _SCORE_PER_ROW, _CHOICE_SHARE * rho)]
        noisy = budget.tables([tables.of(counts, place) for place in chosen], (1 - _CHOICE_SHARE) * rho)
        for place, table in zip(chosen, noisy, strict=True):
            model.observe(candidates[place], table)
    progress(_ROUNDS / (_ROUNDS + 2), "Fitting the model to the noisy counts")
    model.fit(_LAST_STEPS, prior)
    return model, candidates


def candidate_pairs(sizes: Sequence[int], random: np.random.Generator) -> list[Pair]:
    """The tables that are small enough to count; of a very wide table, a random part of them."""
    pairs = [(a, b) for a, b in combinations(range(len(sizes)), 2) if _countable(sizes[a], sizes[b])]
    order = random.permutation(len(pairs))
    cells = np.cumsum([sizes[pairs[place][0]] * sizes[pairs[place][1]] for place in order])
    return [pairs[place] for place in np.sort(order[cells <= _MOST_CANDIDATE_CELLS])]


def _countable(height: int, width: int) -> bool:
    return min(height, width) > 1 and height * width <= _MOST_CELLS
