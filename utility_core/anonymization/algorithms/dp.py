"""Differentially private synthesis. The rows reach the table only through `Budget`."""

import math

import numpy as np

from utility_core.anonymization.methods.dp import LEAST_DELTA, USUAL_DELTA, DifferentiallyPrivate
from utility_core.anonymization.problem import MethodOutput, Problem
from utility_core.anonymization.synthesis import keeping, marginals, target, wording
from utility_core.anonymization.synthesis.base import columns_to_invent, rows_of_each
from utility_core.anonymization.synthesis.budget import Budget
from utility_core.anonymization.synthesis.cells import is_row_label, read_cells
from utility_core.anonymization.synthesis.declared import with_declared
from utility_core.anonymization.synthesis.domains import RARE
from utility_core.anonymization.synthesis.finder import find_domains
from utility_core.anonymization.synthesis.stored import stored
from utility_core.progress import part

_ROWS_SHARE = 0.01
_FEWEST_ROWS = 10
_CLEAR_ROWS = 4
"""A table must have clearly more rows than none: by so many deviations of the noise."""
_MOST_BANDS = 32


def synthesise(problem: Problem, method: DifferentiallyPrivate) -> MethodOutput:
    original, roles, progress = problem.original, problem.original.roles, problem.progress
    if roles.merge_spellings:  # the commonest spelling wins, and one person can tip that
        original = original.with_roles(merge_spellings=())
    if original.declared.derived_from_data:
        original = original.with_codebook(original.declared.public)
    invented, notes = columns_to_invent(original)
    source = original.source
    names = [column.name for column in invented if not is_row_label(original, column.name)]
    constraints = keeping.public_constraints(original, names)
    progress(0.0, "Setting up the budget")
    budget = Budget(
        method.epsilon, method.delta or USUAL_DELTA, method.rows_per_person if roles.person else 1
    )
    # Never `problem.random`: whoever knew its seed could tell how one person shifts the others' draws.
    random = np.random.default_rng()
    used = rows_of_each(original.people, budget.rows_per_person, random)
    columns = {name: read_cells(original, name, used) for name in names}
    columns = with_declared(source, columns, method.public_categories, method.public_bounds)

    total = budget.counts(np.array([len(used)]), _ROWS_SHARE * budget.left)
    rows = max(float(total.counts[0]), 1.0)
    if method.delta is None:
        budget.delta = default_delta(method.public_rows or rows)
    bands = int(np.clip(round(math.sqrt(rows / budget.sigma(budget.left / len(names))) / 2), 2, _MOST_BANDS))
    domains = find_domains(budget, source, columns, rows, bands, part(progress, 0, 4))
    domains = {name: keeping.prepared(name, domains[name], constraints, bands) for name in names}
    predicted = names.index(roles.target) if roles.target in names else None
    counted = marginals.count_columns(budget, columns, domains, predicted, rows)
    domains = counted.domains
    model, pairs = marginals.learn(
        budget,
        counted,
        total,
        keeping.impossible_cells(domains, constraints),
        random,
        lambda share, doing: progress((1 + 2.5 * share) / 4, doing),
    )
    progress(7 / 8, "Drawing the rows")
    components = model.components(method.public_rows or round(model.rows))
    drawn = model.sample(components, pairs)
    if predicted is not None and model.sizes[predicted] <= target.MOST_CLASSES:
        drawn[:, predicted] = target.redrawn(drawn, model.sizes[:-1], predicted, random)
    made = {name: domains[name].draw(drawn[:, place], random) for place, name in enumerate(names)}
    if roles.sample_weight in made:
        made[roles.sample_weight] = _filled(made[roles.sample_weight], random)
    progress(1.0, "Keeping the constraints")
    refusal = keeping.mend(made, components, model, domains, constraints, random)

    blank = {name: float(np.mean((cells == "") | (cells == RARE))) for name, cells in made.items()}
    moved = {name: 1 - domain.covered / rows - blank[name] for name, domain in domains.items()}
    if rows < max(_FEWEST_ROWS, _CLEAR_ROWS * total.sigma) or min(blank.values()) == 1:
        refusal = wording.TOO_FEW
    privacy = {
        "epsilon": method.epsilon,
        "delta": budget.delta,
        "epsilon_spent": budget.epsilon_spent(),
        "rows_per_person": budget.rows_per_person,
        "public_columns": {name: domain.written_as for name, domain in domains.items()},
        "declared_public": [name for name, cells in columns.items() if cells.has_public_values],
        "public_rows": method.public_rows,
        "constraints": [constraint.text for constraint in constraints],
        "values": {name: domain.to_json() for name, domain in domains.items()},
        "marginals": [[names[a], names[b]] for a, b in model.measured if b < len(names)],
    }
    notes = [*wording.scope_notes(roles, privacy), *notes]
    if method.delta is None and budget.delta < USUAL_DELTA:
        notes.append(f"For a table with this many rows, δ is lowered to {budget.delta:g}.")
    written = {name: stored(source, name, domains[name], made[name]) for name in names}
    return MethodOutput(
        {name: cells for name, (cells, _) in written.items()},
        {"privacy": privacy},
        notes=tuple(notes),
        warnings=wording.noise_warnings(blank, moved),
        variables={name: variable for name, (_, variable) in written.items()},
        refusal=refusal,
    )


def default_delta(rows: float) -> float:
    """A power of ten, at most a tenth of 1 / rows. `rows` must be public or noisy."""
    return max(min(USUAL_DELTA, float(f"1e-{math.ceil(math.log10(10 * rows))}")), LEAST_DELTA)


def _filled(weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Every row needs a weight, so a blank one becomes another synthetic row's, or 1."""
    known = weights[weights != ""]
    return np.where(weights == "", random.choice(known if len(known) else ["1"], len(weights)), weights)
