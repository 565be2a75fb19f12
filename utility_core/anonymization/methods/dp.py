"""Differentially private synthesis. The rows reach the table only through `Budget`."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from utility_core.anonymization.parameters import Parameter
from utility_core.anonymization.problem import MethodOutput, Problem
from utility_core.anonymization.synthesis import wording
from utility_core.anonymization.synthesis.base import Synthetic, columns_to_invent, rows_of_each
from utility_core.anonymization.synthesis.budget import Budget
from utility_core.anonymization.synthesis.declared import Declared, read_declared
from utility_core.anonymization.synthesis.domains import Finder, Ranges, queries
from utility_core.anonymization.synthesis.network import Network
from utility_core.progress import part
from utility_core.tables.codes import is_among
from utility_core.tables.columns import Column
from utility_core.tables.labels import cells

USUAL_DELTA = 1e-6
_LEAST_DELTA = 1e-10
_ROWS_SHARE = 0.02

_EPSILON = Parameter(
    "ε (epsilon)",
    "The privacy budget: how much any one person may sway the table. Smaller is safer, and noisier.",
    low=0.01,
    high=100,
    step=0.1,
    grid=(0.1, 0.3, 1.0, 3.0, 10.0),
    binding=True,
    symbol="ε",
    higher_is_safer=False,
)
_DELTA = Parameter(
    "δ (delta)",
    "The slack in the bound that ε gives. By default one in a million, or less for over 100,000 rows.",
    low=_LEAST_DELTA,
    high=0.001,
    step=1e-7,
    binding=True,
    symbol="δ",
    higher_is_safer=False,
    advanced=True,
)
_ROWS_PER_PERSON = Parameter(
    "Rows per person",
    "The most rows of one person that are used, given a person key. The noise grows in step.",
    "integer",
    low=1,
    high=1000,
    advanced=True,
)
_PUBLIC_ROWS = Parameter(
    "Public row count",
    "The number of rows to make, if it is no secret. By default, the original's with noise.",
    "integer",
    low=1,
    high=10_000_000,
    advanced=True,
)
_PUBLIC_CATEGORIES = Parameter(
    "Public categories",
    "A column's possible values, known without looking at the data, as from a codebook.",
    "lists",
    advanced=True,
)
_PUBLIC_BOUNDS = Parameter(
    "Public bounds",
    "A column's lowest and highest possible number or date, known without looking at the data.",
    "lists",
    advanced=True,
)


@dataclass(frozen=True, kw_only=True)
class DifferentiallyPrivate(Synthetic):
    key = "dp"
    title = "Differential privacy"
    about = "Invents rows from noisy counts, with a proven limit (ε) on what they tell about any one person."
    sweep_caveat = wording.BUDGETS_ADD

    epsilon: float = _EPSILON.default(1.0)
    delta: float | None = _DELTA.default(None)
    rows_per_person: int = _ROWS_PER_PERSON.default(1)
    public_rows: int | None = _PUBLIC_ROWS.default(None)
    public_categories: Declared = _PUBLIC_CATEGORIES.default(None)
    public_bounds: Declared = _PUBLIC_BOUNDS.default(None)

    @property
    def name(self) -> str:
        return super().name + (f" δ={self.delta:g}" if self.delta else "")

    @property
    def promise(self) -> str:
        return wording.promise(self.epsilon, self.delta or USUAL_DELTA)

    def run(self, problem: Problem) -> MethodOutput:
        original, roles = problem.original, problem.original.roles
        if roles.merge_spellings:  # the commonest spelling wins, and one person can tip that
            original = original.with_roles(merge_spellings=())
        columns, notes = columns_to_invent(original)
        names = [column.name for column in columns]
        domains, bounds = read_declared(original, names, self.public_categories, self.public_bounds)
        declared = [name for name in names if name in domains or name in bounds]
        problem.progress(0.0, "Setting up the budget")
        budget = Budget(self.epsilon, self.delta or USUAL_DELTA, self.rows_per_person if roles.person else 1)
        # Never `problem.random`: whoever knew its seed could tell how one person shifts the others' draws.
        random = np.random.default_rng()
        used = rows_of_each(original.people, budget.rows_per_person, random)

        rows = max(float(budget.counts(np.array([len(used)]), _ROWS_SHARE * budget.left).counts[0]), 1.0)
        if self.delta is None:
            budget.delta = default_delta(self.public_rows or rows)
        sought = [column for column in columns if column.name not in domains]
        finder = _finder(budget, rows, sought, len(columns))
        for place, column in enumerate(sought):
            problem.progress(place / len(sought) / 2, f"Finding the values of '{column.name}'")
            counts = np.bincount(column.codes[used], minlength=len(column.labels))
            domains[column.name] = (
                finder.numbers(column, counts, bounds.get(column.name))
                if column.ordered
                else finder.labels(column, counts)
            )
        network = Network(
            budget,
            [domains[column.name].states(column)[column.codes[used]] for column in columns],
            [domains[name].size for name in names],
            names.index(roles.target) if roles.target in names else None,
            part(problem.progress, 1, 2),
        )

        made, blank = {}, {}
        invented = network.draw(self.public_rows or int(rows), rows, random)
        for column, states in zip(columns, invented, strict=True):
            problem.progress(1.0, f"Writing '{column.name}'")
            drawn = domains[column.name].cells(column, states, random)
            # A file's list of missing codes would say whether the original used such a code.
            texts = drawn.categories.where(~is_among(drawn.categories, column.missing_codes), "")
            made[column.name] = cells(drawn.codes, texts)
            blank[column.name] = float(np.mean(made[column.name] == ""))
        moved = {
            name: 1 - own.covered / rows - blank[name]
            for name, own in domains.items()
            if isinstance(own, Ranges)
        }
        warnings = wording.noise_warnings(blank, moved)
        if roles.sample_weight in made:
            made[roles.sample_weight] = _filled(made[roles.sample_weight], random)
        privacy = {
            "epsilon": self.epsilon,
            "delta": budget.delta,
            "epsilon_spent": budget.epsilon_spent(),
            "rows_per_person": budget.rows_per_person,
            "public_columns": {column.name: column.kind for column in columns},
            "declared_public": declared,
            "public_rows": self.public_rows,
            "values": {column.name: domains[column.name].to_json(column) for column in columns},
            "parents": {names[own[-1]]: [names[place] for place in own[:-1]] for own in network.families},
        }
        notes = [*wording.scope_notes(roles, privacy), *notes]
        if self.delta is None and budget.delta < USUAL_DELTA:
            notes.append(f"For a table with this many rows, δ is lowered to {budget.delta:g}.")
        return MethodOutput(made, {"privacy": privacy}, notes=tuple(notes), warnings=warnings)


def default_delta(rows: float) -> float:
    """A power of ten, at most a tenth of 1 / rows. `rows` must be public or noisy."""
    return max(min(USUAL_DELTA, float(f"1e-{math.ceil(math.log10(10 * rows))}")), _LEAST_DELTA)


def _finder(budget: Budget, rows: float, sought: list[Column], columns: int) -> Finder:
    """Spend enough to find a label that about 1 row in 150 has, but leave enough for the counts."""
    left, count = budget.left, max(sum(map(queries, sought)), 1)
    wanted = (budget.sigma(1) / (rows / 150 / 5.5)) ** 2
    rho = float(np.clip(wanted, 0.1 * left / count, 0.4 * left / count))
    states = np.clip(round(math.sqrt(rows / budget.sigma(left / columns)) / 2), 2, 24)
    thresholds = max(sum(1 + column.ordered for column in sought), 1)
    return Finder(budget, rows, rho, 1 / thresholds, int(states))


def _filled(weights: pd.Categorical, random: np.random.Generator) -> np.ndarray:
    """Every row needs a weight, so a blank one becomes another synthetic row's, or 1."""
    texts = np.array(weights, object)
    known = texts[texts != ""]
    return np.where(texts == "", random.choice(known if len(known) else ["1"], len(texts)), texts)
