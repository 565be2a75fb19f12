"""Full-domain generalisation: one level for each column, and suppression of the classes that still fail."""

import math
from typing import Any

import numpy as np

from utility_core.anonymize.job import Job, Outcome
from utility_core.anonymize.lattice import Lattice, Node
from utility_core.anonymize.search import least_loss
from utility_core.anonymize.settings import CannotMeet
from utility_core.errors import InputError, suggest
from utility_core.measures.diversity import Spread


def full_domain(job: Job) -> Outcome:
    lattice, settings = Lattice(job), job.settings
    search: dict[str, Any]
    notes, warnings = [], []
    if settings.levels is not None:
        node, search = _by_hand(lattice), {"goal": "by_hand"}
        if not lattice.permits(lattice.suppressed(node, lattice.groups(node))):
            raise CannotMeet(
                f"These levels cannot give {_goal(job)}. {_remedy(lattice, [node], 'higher levels')}"
            )
    else:
        found = least_loss(lattice)
        if found.node is None:
            top = lattice.top
            broadest = [top, *((*top[:n], top[n] - 1, *top[n + 1 :]) for n in range(len(top)))]
            remedy = _remedy(lattice, broadest, "broader hierarchies")
            tried = "No generalisation" if found.optimal else "None of the generalisations tried"
            raise CannotMeet(f"{tried} gives {_goal(job)}. {remedy}")
        node = found.node
        search = {"goal": settings.loss, "lattice_size": lattice.size, "optimal": found.optimal}
        if settings.for_target:
            from utility_core.anonymize.for_target import best_for_target

            node, search, note = best_for_target(lattice, node)
            notes.append(note)
        elif not found.optimal:
            warnings.append(
                f"The {lattice.size:,} generalisations are too many to search in full. The guarantee holds, "
                "but another may lose less. Fewer quasi-identifiers or levels would allow a full search."
            )
    levels = dict(zip(job.original.quasi_identifiers, node, strict=True))
    details = {"levels": levels, "search": search}
    return Outcome(lattice.columns(node), details, lattice.hierarchies, tuple(notes), tuple(warnings))


def _by_hand(lattice: Lattice) -> Node:
    original = lattice.job.original
    given = {
        original.table.resolve(name): level for name, level in (lattice.job.settings.levels or {}).items()
    }
    for name, level in given.items():
        if name not in lattice.hierarchies:
            raise InputError(
                f"'{name}' has a level but is no quasi-identifier. {suggest(name, lattice.hierarchies)}"
            )
        if not 0 <= level <= (height := lattice.hierarchies[name].height):
            raise InputError(f"'{name}' has no level {level}. Its hierarchy has levels 0 to {height}.")
    return tuple(given.get(name, 0) for name in original.quasi_identifiers)


def _goal(job: Job) -> str:
    settings = job.settings
    asked = [f"{name} = {value:g}" for name in "klt" if (value := getattr(settings, name)) is not None]
    return f"{', '.join(asked)} with at most {100 * settings.suppression:g}% of the rows suppressed"


def _remedy(lattice: Lattice, nodes: list[Node], otherwise: str) -> str:
    """Changes that are sure to work at one of `nodes`."""
    settings, rows = lattice.job.settings, lattice.weight.sum()
    limits, reachable = [], []
    for node in nodes:
        group = lattice.groups(node)
        if not (out := lattice.suppressed(node, group)).all():
            limits.append(lattice.weight[out & ~lattice.absent].sum() / rows)
        blank = lattice.absent | np.logical_and.reduce([level.code == 0 for level in lattice.at(node)])
        if lattice.permits(blank):
            classes = np.unique(group[~blank], return_inverse=True)[1]
            spread = Spread.of(classes, lattice.sensitive[~blank], lattice.weight[~blank])
            reachable.append(_reachable(lattice, spread, lattice.allowed - lattice.weight[blank].sum()))
    ways = [f"a suppression limit of {math.ceil(min(limits) * 1000 - 1e-9) / 10:g}%"] if limits else []
    if reachable:
        nearest = max(
            reachable, key=lambda found: (-len(found), found.get("k", settings.k), -found.get("t", 0))
        )
        ways.append(" with ".join(f"{name} = {value:.10g}" for name, value in nearest.items()))
    ways = [way for way in ways if way]
    return (
        f"What would work: {', or '.join(ways)}. Or try {otherwise}."
        if ways
        else f"Try other levels or {otherwise}."
    )


def _reachable(lattice: Lattice, spread: Spread, allowed: float) -> dict[str, float]:
    """The settings to change, and their nearest values, for these classes to pass."""
    settings, sizes = lattice.job.settings, np.sort(spread.sizes)
    largest = sizes[min(int(np.searchsorted(np.cumsum(sizes), allowed, "right")), len(sizes) - 1)]
    changes = {"k": float(largest)} if largest < settings.k else {}
    kept = spread.sizes >= min(largest, settings.k)
    if settings.l is not None:
        diversity = spread.entropy_l() if settings.diversity == "entropy" else spread.distinct()
        if (least := diversity[kept].min()) < settings.l:
            changes["l"] = math.floor(least * 100 + 1e-9) / 100
    if (
        settings.t is not None
        and (far := spread.distance(lattice.ordered, spread.totals(kept))[kept].max()) > settings.t
    ):
        changes["t"] = math.ceil(far * 1000) / 1000
    return changes
