"""Additive noise and rotation of the numeric quasi-identifiers, in standardised units."""

import math

import numpy as np

from utility_core.anonymize.job import Job, Outcome
from utility_core.anonymize.labels import rounded
from utility_core.anonymize.settings import CannotMeet
from utility_core.errors import quoted


def distort(job: Job) -> Outcome:
    settings, random = job.settings, job.random
    rotating = settings.method == "rotation"
    columns = [column for column in job.columns if column.kind == "numeric" and len(column.distinct) > 1]
    names = [column.name for column in columns]
    if len(columns) < 1 + rotating:
        needs = (
            "Rotation needs two numeric quasi-identifiers"
            if rotating
            else "Noise needs a numeric quasi-identifier"
        )
        raise CannotMeet(
            f"{needs} whose values vary, and there is {f'only {quoted(names)}' if names else 'none'}. "
            f"Add a numeric column to them, or use {'noise' if names else 'mondrian'}."
        )
    values = np.column_stack([column.row_values() for column in columns])
    centre, scale = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    points = np.nan_to_num((values - centre) / scale)
    if rotating:
        from scipy.stats import special_ortho_group

        points = points @ special_ortho_group.rvs(len(columns), random_state=random)
        points += random.standard_normal(len(columns))
    if settings.distribution == "normal":
        points += settings.deviation * random.standard_normal(points.shape)
    else:
        points += settings.deviation * math.sqrt(3) * random.uniform(-1, 1, points.shape)
    distorted = np.where(np.isnan(values), np.nan, points * scale + centre)

    warnings = []
    if others := [column.name for column in job.columns if column.name not in names]:
        warnings.append(
            f"Only numbers are distorted: the quasi-identifiers {quoted(others, 12)} are unchanged."
        )
    if rotating and not settings.deviation:
        warnings.append(
            f"Anyone who knows {len(columns) + 1} of the rows can undo a rotation that has no noise."
        )
    changed = {name: rounded(distorted[:, place], scale[place]) for place, name in enumerate(names)}
    return Outcome(changed, warnings=tuple(warnings))
