from itertools import pairwise

import pytest
from sklearn.metrics import roc_auc_score

from tests.samples import generalised, people
from utility_core import learn
from utility_core.example import ROLES, example_tables
from utility_core.tables.formats.read import read_table
from utility_core.tables.suggest import suggest_roles
from utility_core.workspace.example import example_state
from utility_core.workspace.state import State
from utility_core.workspace.workspace import Workspace


@pytest.mark.slow
def test_each_release_of_the_example_is_labelled_with_its_true_k_and_suppressed_share():
    table, releases = example_tables()
    assert (table.rows, len(releases)) == (30_162, 4)
    for release in releases:
        cells = release.frame[list(ROLES.quasi_identifiers)].astype(str)
        hidden = (cells == "*").all(axis=1)
        assert release.name.endswith(
            f"k={cells[~hidden].value_counts().min()}, {hidden.mean():.1%} suppressed"
        )


def test_roles_are_suggested_from_names_and_from_what_a_release_changed():
    suggested = suggest_roles(example_tables()[0], [])
    assert (suggested.target, set(suggested.quasi_identifiers)) == ("income", set(ROLES.quasi_identifiers))
    original = people().assign(email=lambda frame: frame.index.map("{}@example.org".format))
    suggested = suggest_roles(read_table(original), [read_table(generalised(original).assign(hours="*"))])
    assert suggested.quasi_identifiers == ("age", "sex", "town", "hours")
    assert (suggested.target, suggested.identifiers) == ("y", ("email",))


def test_raising_k_merges_classes():
    sizes = [learn.blurred(k).table["class"].value_counts() for k in range(1, 8)]
    assert all(own.min() >= k for k, own in enumerate(sizes, start=1))
    assert (len(sizes[0]), len(sizes[-1])) == (12, 1)
    assert all(len(before) >= len(after) for before, after in pairwise(sizes))


def test_the_threshold_and_accuracy_lessons_give_the_counted_figures():
    scores = learn.at_threshold(0.5)
    assert scores.confusion.to_numpy().tolist() == [[6, 1], [1, 4]]
    assert scores.auc == pytest.approx(roc_auc_score(learn.ILL, learn.CHANCES))
    assert (learn.always_no(1).accuracy, learn.always_no(1).auc) == (11 / 12, 0.5)


def test_each_step_of_gih_takes_one_basket_until_the_rule_is_hidden():
    steps = [learn.hiding_step(step) for step in range(learn.hiding_steps() + 1)]
    assert [step.intervals.minsup * 12 for step in steps] == [6, 5, 4, 3, 2]
    assert steps[1].marked == (2, "coffee")


def test_an_own_original_replaces_the_examples_releases_but_not_one_uploaded_first():
    workspace = Workspace(example_state(State()))
    workspace.add_release(read_table(generalised(people()), name="mine"))
    workspace.set_original(read_table(people()))
    assert [table.name for table in workspace.inputs.releases] == ["mine"]
    assert (workspace.inputs.roles.target, workspace.inputs.hierarchies, workspace.state.credit) == (
        "y",
        {},
        None,
    )
