"""Can an observer who knows a person tell whether they are in the data? Members lie nearer to its rows."""

from collections.abc import Collection

import numpy as np

from utility_core.disclosure.holdout import Trial
from utility_core.disclosure.nearest import nearest
from utility_core.disclosure.result import Membership
from utility_core.measures.measure import Interval
from utility_core.progress import Progress, part, silent
from utility_core.provenance.links import Z

FEW_FALSE_ALARMS = 0.01
_TINY = 1e-6


def attack_membership(
    trial: Trial, quasi_identifiers: Collection[str], progress: Progress = silent
) -> tuple[Interval, Membership]:
    """The advantage of the best attack, and what the cautious one finds."""
    everyone = np.arange(len(trial.people))
    found = nearest(trial.people, trial.release, progress=part(progress, 0, 3))
    crowd = nearest(trial.people, trial.people, (everyone, everyone), part(progress, 1, 3))
    near = found.distance + _TINY
    scores = [near, near / (found.second + _TINY), near / (crowd.distance + _TINY)]
    if 0 < len(rest := set(trial.people.names) - set(quasi_identifiers)) < len(set(trial.people.names)):
        scores.append(
            nearest(trial.people.only(rest), trial.release.only(rest), None, part(progress, 2, 3)).distance
        )

    choosing, member = trial.choosing, trial.member
    tried = []
    for score in scores:
        limits = np.append(-1, np.unique(score[choosing & member]))
        rates = (np.sort(score[choosing & side]) for side in (member, ~member))
        tpr, fpr = (np.searchsorted(side, limits, "right") / len(side) for side in rates)
        for gain in (tpr - fpr, tpr * (fpr <= FEW_FALSE_ALARMS)):
            tried.append((gain.max(), score <= limits[gain.argmax()]))
    best, cautious = (max(tried[start::2], key=lambda attempt: attempt[0])[1] for start in (0, 1))

    sides = [~choosing & member, ~choosing & ~member]
    hits, sizes = np.array([best[side].sum() for side in sides]), np.array([side.sum() for side in sides])
    # Agresti and Caffo's interval for a difference of two shares.
    smoothed = (hits + 1) / (sizes + 2)
    margin = Z * np.sqrt((smoothed * (1 - smoothed) / (sizes + 2)).sum())
    estimate, centre = hits[0] / sizes[0] - hits[1] / sizes[1], smoothed[0] - smoothed[1]
    advantage = Interval(*np.clip([estimate, centre - margin, max(estimate, centre + margin)], 0, 1).tolist())
    found_members, false_alarms = (float(cautious[side].mean()) for side in sides)
    return advantage, Membership(found_members, false_alarms, int(sizes[0]), int(sizes[1]), trial.basis)
