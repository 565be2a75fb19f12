"""Full-domain generalisation: one level for each column, and suppression of the classes that still fail."""

import math

import numpy as np

from utility_core.anonymization.lattice import Lattice, Node
from utility_core.anonymization.methods.full_domain import FullDomain
from utility_core.anonymization.problem import CannotMeet, MethodOutput, Problem, Search
from utility_core.anonymization.search import least_loss


def generalise(problem: Problem, method: FullDomain) -> MethodOutput:
    lattice = Lattice(problem, method.max_levels, method.keep)
    notes, warnings = [], []
    if method.levels is not None:
        node, search = lattice.node_of(method.levels), Search("by_hand")
        if lattice.suppressed_if_permitted(node, lattice.groups(node)) is None:
            raise CannotMeet(
                f"These levels cannot give {_goal(problem)}. {_remedy(lattice, [node], 'higher levels')}"
            )
    else:
        found = least_loss(lattice, method.loss)
        if found.node is None:
            pooled = Lattice(problem, method.max_levels, method.keep, pooled=True)
            if pooled.size > lattice.size and (again := least_loss(pooled, method.loss)).node is not None:
                lattice, found = pooled, again
                notes.append(
                    "Rare values were pooled with the next rarest, as nothing else met the settings."
                )
        if found.node is None:
            top = lattice.top
            broadest = [top, *((*top[:n], top[n] - 1, *top[n + 1 :]) for n in range(len(top)) if top[n])]
            capped = method.keep or method.max_levels
            remedy = _remedy(
                lattice, broadest, "fewer kept or capped columns" if capped else "broader hierarchies"
            )
            tried = "No generalisation" if found.optimal else "None of the generalisations tried"
            raise CannotMeet(f"{tried} gives {_goal(problem)}. {remedy}")
        node = found.node
        search = Search(method.loss, lattice.size, found.optimal)
        if method.for_target:
            from utility_core.anonymization.for_target import best_for_target

            node, search, note = best_for_target(lattice, node)
            notes.append(note)
        elif not found.optimal:
            warnings.append(
                f"The {lattice.size:,} generalisations are too many to search in full. The guarantee holds, "
                "but another may lose less. Fewer quasi-identifiers or levels would allow a full search."
            )
    levels = dict(zip(problem.original.quasi_identifiers, node, strict=True))
    columns = lattice.columns(node)
    return MethodOutput(columns, {}, lattice.hierarchies, tuple(notes), tuple(warnings), levels, search)


def _goal(problem: Problem) -> str:
    guarantee = problem.guarantee
    return f"{guarantee} with at most {100 * guarantee.suppression:g}% of the rows suppressed"


def _remedy(lattice: Lattice, nodes: list[Node], otherwise: str) -> str:
    """Changes that are sure to work at one of `nodes`."""
    guarantee, rows = lattice.problem.guarantee, lattice.weight.sum()
    limits, reachable = [], []
    for node in nodes:
        group = lattice.groups(node)
        if not (out := lattice.suppressed(node, group)).all():
            limits.append(lattice.weight[out & ~lattice.absent].sum() / rows)
        blank = lattice.absent | np.logical_and.reduce([level.code == 0 for level in lattice.at(node)])
        # With linked rows, one class that goes takes rows of others with it, so no k is sure.
        if lattice.permits(blank) and not lattice.tied:
            found = _reachable(lattice, group, ~blank, lattice.allowed - lattice.weight[blank].sum())
            reachable += [found] if found.get("l", 1) >= 1 else []
    ways = [f"a suppression limit of {math.ceil(min(limits) * 1000 - 1e-9) / 10:g}%"] if limits else []
    if reachable:
        nearest = max(
            reachable, key=lambda found: (-len(found), found.get("k", guarantee.k), -found.get("t", 0))
        )
        ways.append(" with ".join(f"{name} = {value:.10g}" for name, value in nearest.items()))
    ways = [way for way in ways if way]
    if lattice.tied:
        otherwise += ", or drop the key that links rows"
    return (
        f"What would work: {', or '.join(ways)}. Or try {otherwise}."
        if ways
        else f"Try other levels or {otherwise}."
    )


def _reachable(lattice: Lattice, group: np.ndarray, among: np.ndarray, allowed: float) -> dict[str, float]:
    """The settings to change, and their nearest values, for the classes of the rows `among` to pass."""
    guarantee, rows = lattice.problem.guarantee, lattice.rows
    classes = np.unique(group[among], return_inverse=True)[1]
    sizes, counts = rows.sizes(classes, among), rows.counts(classes, among)
    order = np.argsort(sizes)
    given_up = np.cumsum(np.bincount(classes, rows.weight[among])[order])
    largest = sizes[order[min(int(np.searchsorted(given_up, allowed, "right")), len(sizes) - 1)]]
    changes = {"k": float(largest)} if largest < guarantee.k else {}
    kept = sizes >= min(largest, guarantee.k)
    if guarantee.l is not None and (least := rows.diversity(counts)[kept].min()) < guarantee.l:
        changes["l"] = math.floor(least * 100 + 1e-9) / 100
    if guarantee.t is not None:
        far = rows.distance(counts, [tally.totals(kept) for tally in counts])[kept].max()
        changes |= {"t": math.ceil(far * 1000) / 1000} if far > guarantee.t else {}
    return changes
