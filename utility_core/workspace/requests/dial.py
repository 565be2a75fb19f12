"""What a step of the dial would cost and buy, beside the release on the Anonymise page."""

from dataclasses import dataclass, replace

from utility_core.serialise import restore
from utility_core.sweeps.dial import DialSteps, measure_dial
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Context, Stored
from utility_core.workspace.requests.anonymise import AroundRelease


@dataclass(frozen=True, kw_only=True)
class MeasureDial(AroundRelease[DialSteps]):
    slot = "dial"
    title = "The comparison of settings"

    def compute(self, context: Context) -> DialSteps:
        made = self.made(context)
        return measure_dial(
            made.release,
            made.making,
            self.around.recipe(context.original),
            self.models(context),
            runner=context.runner,
            secret=context.secret,
            progress=context.progress,
        )

    def viewed(self, result: DialSteps, inputs: Inputs) -> DialSteps:
        return replace(result, tolerance=inputs.config.tolerance) if inputs.config else result

    def restore(self, stored: Stored, context: Context) -> DialSteps:
        return restore(DialSteps, stored)
