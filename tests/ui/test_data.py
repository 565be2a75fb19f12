import gc
import weakref

import pandas as pd
import pytest

from tests.dashboard import Screen
from tests.samples import people
from tests.tables.formats.test_formats import project
from utility_core.ui.data import columns

PEOPLE = people(80)[["age", "sex", "y"]].assign(job=["a", "b"] * 40)


def upload(screen, label, name, content):
    content = content.to_csv(index=False).encode() if isinstance(content, pd.DataFrame) else content
    uploader = next(own for own in screen.app.file_uploader if own.label == label)
    file = (name, content, "application/octet-stream")
    uploader.set_value([file] if uploader.accept_multiple_files else file).run()
    return screen.show()


def choose(screen, label, value):
    next(box for box in screen.app.selectbox if box.label == label).set_value(value)


@pytest.fixture
def screen():
    return upload(Screen().show("data"), "Original table", "people.csv", PEOPLE)


@pytest.mark.slow
def test_a_release_leaves_the_roles_and_offers_a_change(screen):
    upload(screen, "Anonymised releases", "release.csv", PEOPLE.assign(job="*"))
    assert screen.workspace.inputs.roles.quasi_identifiers == ("age", "sex")
    assert "Paired by position" in screen.text and "k leaves them out: 'job'" in screen.text
    screen.press("Add to the quasi-identifiers")
    assert screen.workspace.inputs.roles.quasi_identifiers == ("age", "sex", "job")
    assert "k leaves them out" not in screen.text


def test_reading_again_unchanged_changes_nothing(screen):
    screen.workspace.set_roles(sensitive=("job",))
    before = screen.workspace.state
    assert screen.show().press("Read again").workspace.state is before
    choose(screen, "Separator", ",")
    screen.press("Read again")
    assert screen.workspace.inputs.digest == before.inputs.digest and screen.workspace.undoable is None


@pytest.mark.slow
def test_a_failed_reading_keeps_the_table_can_be_dismissed_and_goes_with_the_file(screen):
    table = screen.workspace.inputs.table
    for leave in (
        lambda: screen.press("Dismiss"),
        lambda: upload(screen, "Original table", "b.csv", PEOPLE[:40]),
    ):
        next(box for box in screen.app.number_input if box.label == "Header row").set_value(500)
        assert "Line 500" in screen.press("Read again").text and screen.workspace.inputs.table is table
        assert "Line 500" not in leave().text


def test_a_bad_file_gets_its_cause_and_earlier_work_stays(screen):
    before = screen.workspace.state
    upload(screen, "Original table", "scan.csv", b"%PDF-1.7\n")
    assert "'scan.csv' is a PDF document" in screen.text and screen.workspace.state is before


@pytest.mark.slow
def test_only_the_loaded_file_and_the_one_to_undo_to_are_held(screen):
    first = weakref.ref(screen.workspace.inputs.table)
    for _ in range(2):
        assert upload(screen, "Original table", "people.csv", PEOPLE).workspace.inputs.table is first()
    upload(screen, "Original table", "people.csv", PEOPLE[:60])
    upload(screen, "Original table", "people.csv", PEOPLE[:50])
    gc.collect()
    assert first() is None


def test_an_arx_project_brings_its_roles_and_hierarchies(screen):
    inputs = upload(screen, "Original table", "p.deid", project()).workspace.inputs
    assert (inputs.roles.sensitive, inputs.roles.identifiers, list(inputs.hierarchies)) == (
        ("ill",),
        ("name",),
        ["age"],
    )


@pytest.mark.slow
def test_a_missing_code_and_a_second_spelling_are_settled_by_their_buttons(screen):
    odd = PEOPLE.assign(age=[-9, *PEOPLE.age[1:]], sex=["MALE"] + ["male"] * 39 + ["female"] * 40)
    upload(screen, "Original table", "odd.csv", odd).press("Mark as missing").press("Merge the spellings")
    original = screen.workspace.original()
    assert original.column("age").distinct.min() > 0 and len(original.column("sex").labels) == 2
    assert not screen.app.warning


@pytest.mark.slow
@pytest.mark.parametrize(
    ("button", "kind"), [("Read as categories", "categorical"), ("Keep as numbers", "numeric")]
)
def test_likely_codes_are_offered_once_and_either_answer_ends_the_offer(screen, button, kind):
    def offers():
        return [box for box in (*screen.app.info, *screen.app.warning) if "may be codes" in box.value]

    upload(screen, "Original table", "coded.csv", PEOPLE.assign(sex=[1, 2] * 40, race=[1, 2, 6, 9] * 20))
    assert len(offers()) == 1
    screen.press(button)
    original = screen.workspace.original()
    assert [original.column(name).kind for name in ("sex", "race", "age")] == [kind, kind, "numeric"]
    assert not offers()


@pytest.mark.slow
def test_a_holdout_and_a_claimed_epsilon_reach_the_workspace(screen):
    upload(screen, "Holdout", "others.csv", PEOPLE[:30])
    upload(screen, "Anonymised releases", "dp.csv", PEOPLE)
    next(box for box in screen.app.number_input if "Claimed" in box.label).set_value(0.5).run()
    next(box for box in screen.app.selectbox if "Declared kind" in box.label).set_value("perturbed").run()
    inputs = screen.workspace.inputs
    assert (inputs.holdout.rows, inputs.releases[0].options.claimed_epsilon) == (30, 0.5)
    assert inputs.releases[0].options.kind == "perturbed"


def test_the_table_offers_every_role():
    assert {role for choice in columns._CHOICES for role in choice} == set(columns.COLUMN_ROLES)


@pytest.mark.slow
def test_adult_and_a_release_by_arx_get_the_roles_that_the_command_is_given(shared):
    screen = Screen().show("data")
    for label, name in (
        ("Original table", "adult/adult.csv.gz"),
        ("Anonymised releases", "arx/adult_k5.csv.gz"),
    ):
        upload(screen, label, name.split("/")[1], (shared / name).read_bytes())
    roles = screen.workspace.inputs.roles
    assert (roles.target, roles.features) == ("salary-class", ())
    assert set(roles.quasi_identifiers) == {"age", "sex", "race", "marital-status", "native-country"}
