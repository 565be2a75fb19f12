"""What each step of the recipe on the Anonymise page costs and buys."""

from dataclasses import dataclass

from utility_core.serialise import restore
from utility_core.sweeps.step_costs import StepCosts, measure_step_costs
from utility_core.workspace.request import Context, Stored
from utility_core.workspace.requests.anonymise import AroundRelease


@dataclass(frozen=True, kw_only=True)
class MeasureStepCosts(AroundRelease[StepCosts]):
    slot = "step-costs"
    title = "The cost of each step"

    def compute(self, context: Context) -> StepCosts:
        made = self.made(context)
        return measure_step_costs(
            made.release,
            self.around.recipe(context.original),
            self.models(context),
            runner=context.runner,
            progress=context.progress,
        )

    def restore(self, stored: Stored, context: Context) -> StepCosts:
        return restore(StepCosts, stored)
