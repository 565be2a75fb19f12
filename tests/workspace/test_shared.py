import threading
from dataclasses import dataclass, replace

import pytest

from tests.dashboard import QUICK, run
from utility_core import InputError
from utility_core.example.hospital import hospital_visits
from utility_core.tables.codebook.codebook import Codebook
from utility_core.tables.formats.read import read_table
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.workspace import request
from utility_core.workspace import scheduler as module
from utility_core.workspace.requests.compare import CompareRequest
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.risk import MeasureRisk
from utility_core.workspace.shared import SharedWork
from utility_core.workspace.workspace import Workspace


@pytest.fixture(autouse=True)
def shared_work(monkeypatch):
    monkeypatch.setattr(module, "SHARED", fresh := SharedWork())
    return fresh


@pytest.fixture
def gate(monkeypatch):
    """A request that counts how often it is computed, and ends when `opened` is set."""
    monkeypatch.setattr(request, "SLOTS", {})

    @dataclass(frozen=True, kw_only=True)
    class Gate(request.Request):
        slot, title, page, repeatable = "gate", "The wait", "data", True
        opened, stopped, starts = threading.Event(), threading.Event(), []
        fails: bool = False

        def reads(self, inputs, result=None):
            return replace(inputs, releases=())

        def compute(self, context):
            self.starts.append(1)
            try:
                context.show("so far")
                while not self.opened.wait(0.005):
                    context.progress(0.5, "Waiting")
            finally:
                self.stopped.set()
            if self.fails:
                raise InputError("It cannot be done.")
            return object()

    yield Gate
    Gate.opened.set()


def visitor():
    workspace = Workspace()
    workspace.set_config(QUICK)
    workspace.load_example("hospital")
    return workspace


def watching(workspaces, kind):
    jobs = [workspace.start(kind) for workspace in workspaces]
    for job in jobs:
        job.wait_for_anything(60)
    return jobs


def test_thirty_at_once_watch_one_computation_and_get_its_result(gate):
    visitors = [visitor() for _ in range(30)]
    jobs = watching(visitors, gate)
    assert {one.provisional(gate) for one in visitors} == {"so far"}
    gate.opened.set()
    assert all(job.wait(60) for job in jobs)
    (result,) = {one.state.current(gate) for one in visitors}
    assert (result is not None, len(gate.starts)) == (True, 1)


@pytest.mark.slow
@pytest.mark.parametrize("leave", [Workspace.forget, lambda one: one.cancel(request.SLOTS["gate"])])
def test_the_visitor_who_began_the_work_can_leave_without_ending_it_for_another(gate, leave):
    first, second = visitor(), visitor()
    jobs = watching([first, second], gate)
    leave(first)
    assert jobs[0].wait(60) and not gate.stopped.is_set()
    gate.opened.set()
    assert jobs[1].wait(60)
    assert (first.state.status(gate), second.state.status(gate), len(gate.starts)) == ("none", "current", 1)


def test_work_that_nobody_waits_for_is_stopped(gate):
    watching([only := visitor()], gate)
    only.cancel(gate)
    assert gate.stopped.wait(60)


def test_a_failure_reaches_all_who_wait_and_is_not_kept(gate, shared_work):
    visitors = [visitor(), visitor()]
    for one in visitors:
        one.ask(gate, fails=True)
    jobs = watching(visitors, gate)
    gate.opened.set()
    assert all(job.wait(60) for job in jobs)
    assert ([one.failures["gate"] for one in visitors], shared_work.results) == (
        ["It cannot be done."] * 2,
        {},
    )


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Evaluate, CompareRequest, MeasureRisk])
def test_a_later_visitor_starts_with_the_result_which_equals_one_computed_alone(kind):
    first, alone = visitor(), visitor()
    run(first, kind)
    assert visitor().state.current(kind) is first.state.current(kind) is not None
    alone.set_original(replace(alone.inputs.table))
    run(alone, kind)
    assert alone.state.current(kind) is not first.state.current(kind)
    assert alone.state.current(kind).to_dict() == first.state.current(kind).to_dict()


@pytest.mark.slow
def test_one_visitors_changes_and_forgetting_reach_nobody_else():
    first, second = visitor(), visitor()
    for one in (first, second):
        run(one, Evaluate)
    state, scores = second.state, second.state.current(Evaluate).to_json()
    first.set_config(QUICK.replace(n_folds=4, tolerance=0.5))
    first.set_roles(sensitive=())
    first.replace_release(first.inputs.releases[0].name, None)
    run(first, Evaluate)
    assert first.state.current(Evaluate).to_json() != scores
    first.forget()
    assert second.state is state
    assert [one.state.current(Evaluate).to_json() for one in (second, visitor())] == [scores] * 2


OWN = {
    "copy of the original": lambda one: one.set_original(
        read_table(hospital_visits(), name=one.inputs.table.name)
    ),
    "release": lambda one: one.add_release(read_table(hospital_visits().assign(born="*"), name="mine")),
    "holdout": lambda one: one.set_holdout(read_table(hospital_visits(100, seed=1))),
    "codebook": lambda one: one.set_codebook(Codebook(name="mine", variables={})),
    "hierarchy": lambda one: one.set_hierarchy(
        "sex", Hierarchy.from_rows([("Female", "Any"), ("Male", "Any")], "mine")
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("own", OWN)
def test_with_anything_of_their_own_visitors_share_nothing(own, shared_work):
    visitors = [visitor(), visitor()]
    for one in visitors:
        OWN[own](one)
        run(one, Evaluate)
    first, second = visitors
    assert first.runner.fitted and second.runner.fitted
    assert (shared_work.results, shared_work.runner.cache.bytes) == ({}, 0)
    assert len({id(one.original()) for one in (first, second, visitor())}) == 3


def test_an_empty_seed_is_drawn_for_each_visitor():
    visitors = [visitor(), visitor()]
    for one in visitors:
        one.set_config(QUICK.replace(random_state=None))
        run(one, Evaluate)
    assert len({one.state.current(Evaluate).config.random_state for one in visitors}) == 2


@pytest.mark.slow
def test_adding_a_release_to_the_example_fits_only_that_release():
    run(one := visitor(), Evaluate)
    OWN["release"](one)
    run(one, Evaluate)
    assert {about for _, about in one.runner.fitted} == {"mine"}
