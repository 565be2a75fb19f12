"""A built-in example as a workspace's state."""

from dataclasses import replace

from utility_core.example import EXAMPLES
from utility_core.workspace.state import State


def example_state(state: State, name: str = "census") -> State:
    """`state` with the example in place of its tables; `state` itself if that would change nothing."""
    example = EXAMPLES[name]
    table, releases = example.tables()
    now = state.inputs
    baskets = None if now.baskets and now.baskets.made_from not in (None, table.digest) else now.baskets
    inputs = replace(
        now,
        table=table,
        releases=releases,
        roles=example.roles,
        codebook=None,
        hierarchies=example.hierarchies(),
        holdout=None,
        baskets=baskets,
    )
    if inputs.digest == now.digest:
        return state
    return replace(state, inputs=inputs, roles_chosen=True, credit=example.credit)
