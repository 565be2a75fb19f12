"""The built-in example as a workspace's state."""

from dataclasses import replace

from utility_core.example import CREDIT, ROLES, example_hierarchies, example_tables
from utility_core.workspace.state import State


def example_state(state: State) -> State:
    """`state` with the example in place of its tables; `state` itself if that would change nothing."""
    table, releases = example_tables()
    now = state.inputs
    baskets = None if now.baskets and now.baskets.made_from not in (None, table.digest) else now.baskets
    inputs = replace(
        now,
        table=table,
        releases=releases,
        roles=ROLES,
        hierarchies=example_hierarchies(),
        holdout=None,
        baskets=baskets,
    )
    if inputs.digest == now.digest:
        return state
    return replace(state, inputs=inputs, roles_chosen=True, credit=CREDIT)
