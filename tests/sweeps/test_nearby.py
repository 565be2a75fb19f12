import pytest

from tests.anonymization.tables import people
from tests.dashboard import loaded, run
from tests.samples import SECRET
from utility_core import ClassificationConfig, anonymize
from utility_core.anonymization.methods import make_method
from utility_core.assessment import Assessment
from utility_core.recipes.recipe import Recipe
from utility_core.recipes.steps import make_step
from utility_core.sweeps.nearby import follow_once
from utility_core.workspace.request import Context
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.dial import MeasureDial

FRAME = people(200)[["age", "town", "ill"]]
ROLES = {"quasi_identifiers": ("age", "town"), "target": "ill"}


@pytest.fixture
def workspace():
    return loaded(FRAME, **ROLES)


def first_looks(workspace, **settings):
    """What the request shows before its result, each with whether the risk was known by then."""
    shown = []

    def show(preview):
        shown.append((preview, Assessment(preview.releases[0].assessment.release).known_risk()))

    context = Context(workspace.inputs, workspace.reader, workspace.runner, show=show)
    return shown, Anonymise(**settings).compute(context)


def test_a_step_of_the_dial_finds_its_release_ready_and_it_is_the_one_that_python_makes(workspace):
    made = run(workspace, Anonymise, method="mondrian")
    run(workspace, MeasureDial, around=workspace.state.request(Anonymise), digest=made.release.source.digest)
    shown, stepped = first_looks(workspace, method="mondrian", parameters={"k": 10})
    assert shown == []
    assert stepped.to_dict() == anonymize(FRAME, method="mondrian", k=10, **ROLES).to_dict()


def test_the_curve_comes_before_the_risk_and_before_a_synthesiser_is_run_again(workspace):
    ((first, risk),), result = first_looks(workspace, method="cart")
    early, late = (preview.releases[0] for preview in (first, result.preview))
    assert (risk, early.real_basis, late.real_basis) == (None, "optimistic", "refit")
    (model,) = late.classifiers
    assert early.classifiers[model].output.headline == late.classifiers[model].output.headline


@pytest.mark.parametrize("secret", [None, SECRET])
@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(method=make_method(method="noise")),
        Recipe(steps=(make_step({"step": "pseudonymize", "columns": ["town"]}),)),
    ],
)
def test_what_was_drawn_is_not_kept(workspace, recipe, secret):
    first, second = (follow_once(workspace.original(), recipe, secret=secret) for _ in range(2))
    assert first is not second
    assert (first.table.digest == second.table.digest) == bool(secret)


def test_few_releases_are_kept_and_one_chosen_by_models_only_under_their_settings(workspace):
    def make(k, seed=None):
        method = make_method(k=k, for_target=True) if seed else make_method(method="mondrian", k=k)
        config = ClassificationConfig(active_models=["naive_bayes"], random_state=seed)
        return follow_once(workspace.original(), Recipe(method=method), config=config)

    assert make(5, seed=1) is make(5, seed=1) is not make(5, seed=2)
    made = [make(k) for k in range(2, 10)]
    assert make(9) is made[-1] and make(2) is not made[0]
