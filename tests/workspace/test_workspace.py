import gc
import threading
import weakref
from dataclasses import dataclass, replace

import pytest

from tests.dashboard import QUICK, loaded, run
from tests.samples import QI, generalised, people
from utility_core import ClassificationConfig, InputError
from utility_core.tables.formats.read import read_table
from utility_core.workspace import request
from utility_core.workspace.example import example_state
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.visitors import IDLE_VARIABLE, Visitors

PEOPLE = people(200)
RELEASES = {"narrow": generalised(PEOPLE, 10), "wide": generalised(PEOPLE, 40)}


@pytest.fixture
def workspace():
    made = loaded(PEOPLE, RELEASES, target="y", quasi_identifiers=QI)
    run(made, Evaluate)
    return made


@pytest.fixture
def endless(monkeypatch):
    """A request that runs until it is stopped or `finish` is set."""
    monkeypatch.setattr(request, "SLOTS", {})

    @dataclass(frozen=True, kw_only=True)
    class Endless(request.Request):
        slot, title, page = "endless", "The wait", "data"
        finish = threading.Event()

        def reads(self, inputs, result=None):
            return replace(inputs, config=None)

        def compute(self, context):
            while not self.finish.wait(0.005):
                context.progress(0.5, "Waiting")
            return "done"

    yield Endless
    Endless.finish.set()


def test_a_setting_outdates_a_result_and_setting_it_back_does_not(workspace):
    workspace.set_config(QUICK.replace(n_folds=4))
    assert (workspace.state.status(Evaluate), workspace.state.current(Evaluate)) == ("outdated", None)
    workspace.set_config(QUICK)
    assert workspace.state.status(Evaluate) == "current"


def test_the_tolerance_judges_the_same_result_afresh(workspace):
    def verdict():
        return workspace.state.current(Evaluate).releases[1].verdict()

    before = verdict()
    workspace.set_config(QUICK.replace(tolerance=0.01))
    assert (before.tolerance, verdict().tolerance) == (0.95, 0.01)
    assert before.status != verdict().status == "kept"


def test_a_removed_release_leaves_the_result_and_the_undo_brings_it_back(workspace):
    workspace.replace_release("narrow", None)
    assert "narrow" not in workspace.state.current(Evaluate).to_json()
    workspace.undo()
    assert [own.name for own in workspace.state.current(Evaluate).releases] == list(RELEASES)


def test_a_replaced_original_takes_its_results_with_it_until_it_is_undone(workspace):
    before = workspace.state
    workspace.set_original(
        read_table(people(50, seed=1).rename(columns=str.upper).add_prefix("x"), name="other")
    )
    assert workspace.state.runs == {}
    workspace.undo()
    assert (workspace.state.runs, workspace.inputs.roles) == (before.runs, before.inputs.roles)


def test_loading_the_same_thing_again_changes_nothing(workspace):
    workspace.set_original(read_table(PEOPLE, name="people"))
    workspace.add_release(read_table(RELEASES["wide"], name="wide"))
    workspace.replace_release("wide", read_table(RELEASES["wide"]))
    assert (workspace.state.status(Evaluate), workspace.undoable) == ("current", None)
    example = example_state(workspace.state)
    assert example_state(example) is example


def test_a_release_does_not_change_the_suggested_roles():
    workspace = loaded()
    workspace.set_original(read_table(PEOPLE, name="people"))
    suggested = workspace.inputs.roles
    workspace.add_release(read_table(PEOPLE.assign(hours="*"), name="release"))
    assert workspace.inputs.roles == suggested


@pytest.mark.slow
@pytest.mark.parametrize("tables_first", [True, False])
def test_a_configuration_file_gives_the_same_numbers_before_or_after_the_tables(workspace, tables_first):
    workspace.set_roles(kinds={"age": "categorical"}, sensitive=("job",))
    workspace.set_config(QUICK.replace(tolerance=0.4))
    expected = run(workspace, Evaluate).to_dict()
    file = ClassificationConfig.from_file(workspace.state.config_file().to_json().encode())

    visit = loaded(config=ClassificationConfig() if tables_first else file)
    visit.set_original(read_table(PEOPLE, name="people"))
    for name, frame in RELEASES.items():
        visit.add_release(read_table(frame, name=name))
    if tables_first:
        visit.set_config(file)
    found = run(visit, Evaluate).to_dict()
    assert (found["releases"], found["config"]) == (expected["releases"], expected["config"])


def test_a_configuration_for_another_table_is_refused_whole(workspace):
    before = workspace.state
    with pytest.raises(InputError, match="no column 'salary'"):
        workspace.set_config(ClassificationConfig(n_folds=7, target="salary"))
    assert workspace.state is before


def test_a_job_outlives_a_change_of_settings(workspace, endless):
    job = workspace.start(endless)
    workspace.set_roles(sensitive=("job",))
    assert not job.wait(0.05)
    endless.finish.set()
    job.wait()
    assert (workspace.state.result(endless), workspace.state.status(endless)) == ("done", "outdated")


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["cancel", "replace", "forget"])
def test_a_job_stops_on_cancel_and_when_its_data_goes(workspace, endless, stop):
    job = workspace.start(endless)
    {
        "cancel": lambda: workspace.cancel(endless),
        "replace": lambda: workspace.set_original(read_table(people(50, seed=1), name="other")),
        "forget": workspace.forget,
    }[stop]()
    assert job.wait(30)
    assert (workspace.state.status(endless), workspace.jobs) == ("none", {})


def test_a_failed_job_says_why_and_keeps_the_last_result(workspace):
    workspace.set_roles(task="regression")
    workspace.start(Evaluate).wait()
    assert "'y'" in workspace.failures[Evaluate.slot]
    assert workspace.state.status(Evaluate) == "outdated"


@pytest.mark.slow
def test_an_idle_workspace_is_freed_and_a_watching_tab_does_not_keep_it(monkeypatch):
    monkeypatch.setenv(IDLE_VARIABLE, "10")
    now = [0.0]
    visitors = Visitors(lambda: now[0])
    workspace = loaded(PEOPLE, RELEASES, workspace=visitors.enter("a")[0], target="y", quasi_identifiers=QI)
    run(workspace, Evaluate)
    workspace.replace_release("wide", None)
    tables = [
        weakref.ref(table) for table in (workspace.inputs.table, *workspace.undoable[1].inputs.releases)
    ]
    assert visitors.enter("b")[0].state.is_empty

    now[0] = 599
    assert (visitors.expire(), visitors.peek("a")) == (0, workspace)
    now[0] = 601
    assert (visitors.expire(), visitors.peek("a")) == (2, None)
    gc.collect()
    assert [table() for table in tables] == [None] * 3


@pytest.mark.parametrize(("chosen", "target"), [(False, "smokes"), (True, "ill")])
def test_only_a_suggested_target_gives_way_to_one_that_the_releases_have(chosen, target):
    frame, workspace = PEOPLE[["age"]].assign(smokes=["y", "n"] * 100, ill=["n", "y"] * 100), loaded()
    workspace.set_original(read_table(frame))
    assert workspace.inputs.roles.target == "ill"
    if chosen:
        workspace.set_roles()
    workspace.add_release(read_table(frame.drop(columns="ill")))
    assert workspace.inputs.roles.target == target
