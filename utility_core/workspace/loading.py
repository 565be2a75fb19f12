"""What a new original, release or codebook keeps of what was loaded before."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from utility_core.errors import InputError
from utility_core.tables.codebook.codebook import Codebook
from utility_core.tables.constraints.constraint import declared_constraints
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.original import Original, check_table, with_settings
from utility_core.tables.roles import Roles
from utility_core.tables.suggest import suggest_roles
from utility_core.tables.table import Table
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.state import State


def with_original(
    state: State, table: Table, roles: Roles | None, hierarchies: Mapping[str, Hierarchy] | None
) -> State:
    """Roles that the user chose stay if they fit, and so does a codebook."""
    inputs, old = state.inputs, state.inputs.table
    same = old is not None and old.digest == table.digest
    releases = tuple(release for release in inputs.releases if same or not release.made_from)
    chosen = roles is not None or ((state.roles_chosen or same) and _fit(inputs.roles, table))
    inputs = replace(
        inputs,
        table=table,
        roles=roles or (inputs.roles.resolved(table) if chosen else suggest_roles(table, list(releases))),
        releases=releases,
        baskets=inputs.baskets if same or not (inputs.baskets and inputs.baskets.made_from) else None,
        codebook=_if_it_fits(inputs.codebook, table),
        holdout=inputs.holdout if same or old is None else None,
        hierarchies=hierarchies or (inputs.hierarchies if same else {}),
    )
    return replace(state, inputs=inputs, roles_chosen=chosen, credit=state.credit if same else None)


def roles_beside(state: State, releases: Sequence[Table]) -> Roles:
    """A target that was only suggested gives way if a release lacks it."""
    table, roles = state.inputs.table, state.inputs.roles
    if state.roles_chosen or not table or not roles.target or all(one.find(roles.target) for one in releases):
        return roles
    target = suggest_roles(table, releases).target
    return roles if target in roles.quasi_identifiers else replace(roles, target=target)


def with_codebook(inputs: Inputs, codebook: Codebook | None) -> Inputs:
    """Raises InputError if the original contradicts it."""
    table, roles = inputs.table, inputs.roles
    if codebook and table:
        codebook = codebook.resolved(table)
        kinds = {name: kind for name, kind in roles.kinds.items() if not codebook.variable(name).kind}
        roles, table = replace(roles, kinds=kinds), codebook.applied(table)
        check_table(table, with_settings(codebook, table, roles), codebook.variables)
        if codebook.constraints:
            every = Roles(quasi_identifiers=tuple(table.columns), kinds=kinds, missing=roles.missing)
            declared_constraints(Original(table, every, declared=codebook))
    return replace(inputs, codebook=codebook, roles=roles)


def _if_it_fits(codebook: Codebook | None, table: Table) -> Codebook | None:
    try:
        return codebook and codebook.resolved(table)
    except InputError:
        return None


def _fit(roles: Roles, table: Table) -> bool:
    try:
        roles.resolved(table)
    except InputError:
        return False
    return True
