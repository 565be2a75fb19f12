"""What the Evaluate page is looking at: one release and one model, from the newest result that has them."""

from dataclasses import dataclass

from utility_core.evaluation.comparison import ModelResult, ReleaseResult
from utility_core.evaluation.results import Evaluation
from utility_core.evaluation.sketch import Sketch
from utility_core.prediction.models import MODELS, models_for
from utility_core.ui import state
from utility_core.ui.evaluate.running import scoring
from utility_core.workspace.requests.evaluate import Evaluate


@dataclass(frozen=True)
class View:
    evaluation: Evaluation
    release: ReleaseResult
    sketch: Sketch | None = None
    """Where the evaluation is a running job's first look."""

    @property
    def result(self) -> ModelResult | None:
        """The tuned model's, or while that has none, the best that there is."""
        results = self.release.classifiers
        return results.get(tuned_model()) or results.get(self.release.leading_model or "")


def tuned_model() -> str:
    """The one chosen, or else the best on the original, or before that is known the most flexible."""
    workspace, task = state.workspace(), scoring().task
    evaluation, offered = workspace.state.result(Evaluate), models_for(task)
    leading = evaluation.releases[0].leading_model if evaluation else None
    for name in (workspace.state.request(Evaluate).model, leading):
        if name and name in offered:
            return name
    return max(workspace.config.models_for(task) or offered, key=lambda name: MODELS[name].cost)


def finished_view() -> View | None:
    """From the last finished evaluation, which may be of earlier settings."""
    return _view(state.workspace().state.result(Evaluate))


def newest_view() -> View | None:
    """From the sketch, unless it lacks the tuned model and the finished evaluation has it."""
    workspace, finished, model = state.workspace(), finished_view(), tuned_model()
    sketch = workspace.provisional(Evaluate)
    if (sketched := _view(sketch.evaluation, sketch) if sketch else None) is None:
        return finished
    awaited = model not in sketched.release.classifiers and workspace.config.enabled_models(model)
    return finished if awaited and finished and model in finished.release.classifiers else sketched


def _view(evaluation: Evaluation | None, sketch: Sketch | None = None) -> View | None:
    name = state.chosen_release()
    for release in evaluation.releases if evaluation else ():
        if evaluation and release.name == name:
            return View(evaluation, release, sketch)
    return None
