"""Can an observer who knows a person tell whether they are in the data? Members lie nearer to its rows."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from utility_core.disclosure.copies import Z
from utility_core.disclosure.holdout import Trial, make_trial
from utility_core.disclosure.nearest import nearest
from utility_core.disclosure.tracing import trace
from utility_core.measures.measure import Interval
from utility_core.progress import Progress, part, silent
from utility_core.tables.release import Release

FEW_FALSE_ALARMS = 0.01
_TINY = 1e-6


@dataclass(frozen=True)
class Membership:
    advantage: Interval
    true_positive_rate: float
    false_positive_rate: float
    """Both are of the attack chosen for few false alarms: an average hides the few whom it finds."""
    members_scored: int
    others_scored: int


def membership_advantage(release: Release, progress: Progress = silent) -> Interval | str:
    """The advantage alone, or why it cannot be measured."""
    trial = make_trial(trace(release, part(progress, 0, 3)), part(progress, 1, 3))
    if isinstance(trial, str):
        return trial
    return attack_membership(trial, release.original.quasi_identifiers, part(progress, 2, 3)).advantage


def attack_membership(
    trial: Trial, quasi_identifiers: Collection[str], progress: Progress = silent
) -> Membership:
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
    return Membership(advantage, found_members, false_alarms, int(sizes[0]), int(sizes[1]))
