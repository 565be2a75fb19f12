"""The evaluation of every loaded release."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from utility_core.api.evaluate import evaluate
from utility_core.assessment import Assessment
from utility_core.evaluation.plan import Plan
from utility_core.evaluation.results import Evaluation
from utility_core.evaluation.sketch import Sketch, sketches
from utility_core.evaluation.storage import restore_evaluation, store_evaluation
from utility_core.prediction.engines import COMPILING
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Context, Request, Stored, view


@dataclass(frozen=True, kw_only=True)
class Evaluate(Request[Evaluation]):
    slot = "evaluate"
    title = "The evaluation"
    page = "evaluate"
    repeatable = True
    release_field = "release"

    release: str | None = view()
    """The release that the pages describe, and that the report opens on if no sweep recommends one."""
    model: str | None = view()

    def reads(self, inputs: Inputs, result: Evaluation | None = None) -> Inputs:
        used = {n: h for n, h in inputs.hierarchies.items() if n in inputs.roles.sensitive or h.homonyms}
        return replace(inputs.without_population(), hierarchies=used, baskets=None)

    def compute(self, context: Context) -> Evaluation:
        config, releases = context.config, context.releases
        if context.show and releases:
            config = Plan(context.original, releases, config).config  # an empty seed is drawn once for both
            shown = next((release for release in releases if release.name == self.release), releases[0])
            for first in sketches(
                shown, config, context.runner, lambda _, doing: context.progress(0, doing), COMPILING
            ):
                context.show(first)
            if not all(Assessment(release).known_risk() for release in releases):  # no curve waits for it
                plan = Plan(context.original, releases, config)
                context.show(Sketch(plan.run(context.runner, context.progress), {}, whole=True))
        return evaluate(
            context.original,
            releases,
            config=config,
            progress=context.progress,
            jobs=context.runner,
        )

    def salvage(self, context: Context) -> Evaluation | None:
        if self.slot in context.current:
            return None
        return Plan(context.original, context.releases, context.config).run_finished(context.runner)

    def viewed(self, result: Evaluation, inputs: Inputs) -> Evaluation:
        assert inputs.config is not None
        return result.with_tolerance(inputs.config.tolerance)

    def without(self, result: Evaluation, releases: Collection[str]) -> Evaluation | None:
        return result.without(releases)

    def store(self, result: Evaluation) -> Stored:
        return store_evaluation(result)

    def restore(self, stored: Stored, context: Context) -> Evaluation:
        return restore_evaluation(stored, context.original, context.releases, context.config)
