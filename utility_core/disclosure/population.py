"""Risk in a sample, for an observer who does not know who is in it: Benedetti and Franconi's estimate."""

import numpy as np

from utility_core.disclosure.result import PopulationRisk
from utility_core.disclosure.singling_out import released_households
from utility_core.disclosure.wildcards import matching_rows
from utility_core.errors import InputError
from utility_core.provenance.provenance import Provenance
from utility_core.serialise import Undefined
from utility_core.tables.original import sample_weights
from utility_core.tables.table import group_rows


def individual_risk(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The risk of each member of a class of so many `rows`, whose weights sum to `weights`."""
    p = rows / np.maximum(weights, rows)
    whole = p > 1 - 1e-6
    q = p / np.where(whole, 1, 1 - p)
    risk = np.select([rows == 1, rows == 2], [-q * np.log(p), q + q**2 * np.log(p)], p / (rows - (1 - p)))
    return np.where(whole, 1 / rows, risk)


def population_risk(provenance: Provenance) -> PopulationRisk | Undefined:
    roles, table = provenance.original.roles, provenance.subject.table
    if roles.sample_weight is None and roles.population is None:
        return Undefined("no sample weight or population size is given")
    if provenance.kind != "generalised" or not provenance.shown.any():
        return Undefined("it rests on equivalence classes of real people")
    if roles.sample_weight is None:
        assert roles.population is not None
        if roles.population < provenance.headcount:
            raise InputError(
                f"The population cannot be {roles.population:,}, as '{provenance.original.table.name}' "
                f"alone has {provenance.headcount:,} people. Give the size of the population that they were "
                "drawn from.",
                "population",
            )
        weights = np.full(table.rows, roles.population / provenance.headcount)
    elif provenance.partners is not None and provenance.original.weights is not None:
        weights = provenance.original.weights[provenance.partners]
    elif roles.sample_weight in table.frame.columns:
        weights = sample_weights(provenance.subject.column(roles.sample_weight), table.name)
    else:
        return Undefined(f"the release has no column '{roles.sample_weight}', and could not be paired")

    rows = np.flatnonzero(provenance.shown)
    people = rows if provenance.people is None else provenance.people[rows]
    once = group_rows([provenance.classes[rows], people])[1]
    rows, people = rows[once], people[once]
    group, example = group_rows([provenance.classes[rows]])
    counts, totals = np.bincount(group).astype(float), np.bincount(group, weights[rows])
    if provenance.missing_matches_any:
        patterns = np.column_stack(
            [provenance.codes(name)[rows[example]] for name in roles.quasi_identifiers]
        )
        counts, totals = matching_rows(patterns, counts), matching_rows(patterns, totals)
    risks = individual_risk(counts, totals)[group]
    # A person with rows in several classes has the highest of their risks.
    order = np.argsort(-risks, kind="stable")
    kept = order[np.unique(people[order], return_index=True)[1]]
    rows, risks = rows[kept], risks[kept]
    through: float | Undefined = Undefined("the file has no household key")
    if (households := released_households(provenance)) is not None:
        unfound = np.ones(households.max() + 1)
        np.multiply.at(unfound, households[rows], 1 - risks)
        through = float((1 - unfound[households[rows]]).sum())
    return PopulationRisk(float(risks.sum()), float(risks.max()), through)
