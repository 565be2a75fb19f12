import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.anonymization.tables import original_of, people
from utility_core.anonymization.blanking import sets_to_blank
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.anonymization.problem import CannotMeet
from utility_core.errors import InputError
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.roles import Roles

QIS = ["age", "town", "job"]


def suppressed(frame, qis=QIS, person=None, **parameters):
    made = make_release(
        original_of(frame, qis, person=person), make_method("local-suppression", **parameters)
    )
    return made.table.frame.astype(str), made


@pytest.mark.slow
@given(
    st.lists(st.tuples(*[st.sampled_from(["a", "a", "b", "c", ""])] * 3, st.integers(0, 15)), min_size=8),
    st.integers(2, 4),
    st.sampled_from([None, "who"]),
    st.sampled_from([{}, {"importance": ("z", "x")}, {"keep": ("y",)}]),
    st.sampled_from([0, 0.5]),
)
def test_k_holds_on_the_text_and_cells_are_only_ever_blanked(rows, k, person, options, limit):
    frame, qis = pd.DataFrame(rows, columns=[*"xyz", "who"]), [*"xyz"]
    try:
        table, made = suppressed(frame, qis, person, k=k, suppression=limit, **options)
    except CannotMeet as error:
        assert "finished table" not in str(error)
        # Showing one column alone, and suppressing whoever is rare or blank in it, would have done.
        people = frame.assign(who=frame["who"] if person else range(len(frame)))[
            (frame[qis] != "").any(axis=1)
        ]
        for name in options.get("keep", qis):
            rare = (people.groupby(name)["who"].transform("nunique") < k) | (people[name] == "")
            assert rare.all() or rare.sum() > limit * len(frame)
        return
    blank, was_blank = table[qis].isin(["*", ""]), frame[qis] == ""
    shown = table.assign(who=frame["who"] if person else range(len(frame)))[~blank.all(axis=1)]
    assert shown.groupby(qis)["who"].nunique().min() >= k
    assert ((table[qis] == frame[qis]) | blank).all(axis=None)
    assert made.output.details["blanked_cells"] == (table[qis] == "*").sum(axis=None)
    assert (blank.all(axis=1) & ~was_blank.all(axis=1)).sum() <= limit * len(frame)


def test_an_empty_cell_stays_empty_unless_a_blanked_one_must_join_it():
    frame = pd.DataFrame({"age": ["", "", "", "30", "40", "50"], "town": "A"})
    assert suppressed(frame, ["age", "town"], k=3)[0]["age"].tolist() == ["", "", "", "*", "*", "*"]
    frame = pd.DataFrame({"age": ["", "", "", "30"], "town": "A"})
    table, made = suppressed(frame, ["age", "town"], k=3)
    assert table.to_numpy().tolist() == [["*", "A"]] * 4
    assert made.output.details["blanked_by_column"] == {"age": 4, "town": 0}


def test_the_last_row_borrows_company_only_if_it_may_not_be_suppressed():
    frame = pd.DataFrame({"age": [30] * 6 + [99], "town": "A"})
    assert suppressed(frame, ["age", "town"], k=3, suppression=0.2)[0]["town"].tolist() == [*"AAAAAA*"]
    table, _ = suppressed(frame, ["age", "town"], k=3, suppression=0)
    assert (table["age"].value_counts().to_dict(), set(table["town"])) == ({"30": 4, "*": 3}, {"A"})


def test_the_ranking_and_keep_spare_their_columns():
    def ages(**parameters):
        return suppressed(people(2000), **parameters)[1].output.details["blanked_by_column"]["age"]

    assert 0 == ages(keep=["age"]) < ages(importance=["age"]) < ages() / 5


def test_a_column_is_given_up_only_after_all_less_important_ones():
    assert sets_to_blank([0, 1], [2]) == [(), (0,), (1,), (0, 1), (2,), (0, 2), (1, 2), (0, 1, 2)]
    many = sets_to_blank([], range(30))
    assert len(many) < 30 * 70
    assert all(
        many.index(tuple(range(n))) < min(p for p, own in enumerate(many) if n in own) for n in range(30)
    )


def test_generalising_first_needs_fewer_blanks():
    table, made = suppressed(people(), levels={"age": 2})
    assert table["age"].str.fullmatch(r"\[\d+, \d+\]|\*").all()
    assert made.output.details["blanked_cells"] < suppressed(people())[1].output.details["blanked_cells"] / 2


def test_the_limit_that_a_refusal_names_works():
    frame = pd.DataFrame({"town": [*"AAAAAAAB"]})
    with pytest.raises(CannotMeet, match=r"Allow 0\.125"):
        suppressed(frame, ["town"], k=2)
    assert suppressed(frame, ["town"], k=2, suppression=0.125)[1].risk.k == 7


def test_only_quasi_identifiers_can_be_ranked():
    with pytest.raises(InputError, match="'ill' is ranked, but is no quasi-identifier"):
        suppressed(people(), importance=["ill"])


def test_nhanes_needs_few_more_blanks_than_it_has_rows_in_small_classes(shared):
    qis = ["Gender", "Age", "Race1", "Education", "MaritalStatus"]
    table = read_table(shared / "survey/nhanes_adults.csv.gz")
    made = make_release(Original(table, Roles(quasi_identifiers=qis)), make_method("local-suppression", k=5))
    sizes = table.frame[qis].value_counts()
    assert sizes[sizes < 5].sum() == 7708 <= np.sum(made.table.frame[qis].to_numpy() == "*") <= 8000
