"""Changes to the recipe of the Anonymise page, which may change the columns' roles with it."""

from dataclasses import fields, replace

from utility_core.recipes.make import TRIAL_SECRET, Stage
from utility_core.recipes.recipe import Recipe
from utility_core.recipes.step import Step
from utility_core.tables.columns.column import Column
from utility_core.tables.roles import Roles
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.workspace import Workspace


def add_step(workspace: Workspace, kind: type[Step], column: Column) -> None:
    """A direct identifier that gets pseudonyms is no longer left out. If it repeats, k counts by it."""
    roles, steps = workspace.inputs.roles, workspace.state.request(Anonymise).steps
    workspace.ask(Anonymise, steps=(*steps, kind.suggested(column).settings))
    if kind.key == "pseudonymize" and column.name in roles.identifiers:
        linking = (
            roles.of(column.name) == ("identifiers",) and column.counts[~column.missing].max(initial=0) > 1
        )
        workspace.set_roles(
            identifiers=tuple(name for name in roles.identifiers if name != column.name),
            person=roles.person or (column.name,) * bool(linking),
        )


def use_recipe(workspace: Workspace, recipe: Recipe) -> list[str]:
    """Take a file's steps, method and roles, and give what its user must know.

    If it does not fit the table, raise and change nothing.
    """
    inputs, roles = workspace.inputs, workspace.inputs.roles
    assert inputs.table is not None
    treated = {name for step in recipe.steps if step.key == "pseudonymize" for name in step.columns}
    roles = replace(roles, identifiers=tuple(name for name in roles.identifiers if name not in treated))
    if recipe.roles:
        roles = recipe.completing(Roles(kinds=roles.kinds, missing=roles.missing), inputs.table)
    stage = Stage(workspace.reader.original(replace(inputs, roles=roles)), recipe, TRIAL_SECRET)
    workspace.ask(Anonymise, **vars(Anonymise.of(recipe, roles.target)))
    workspace.set_roles(**{entry.name: getattr(roles, entry.name) for entry in fields(roles)})
    return stage.new_columns_warnings
