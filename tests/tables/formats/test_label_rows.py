import pytest
from hypothesis import given
from hypothesis import strategies as st

from utility_core.tables.formats.read import read_table
from utility_core.tables.table import ReadOptions

PEOPLE = "".join(f"{20 + n},{'fm'[n % 2]},{60 + n}.5\n" for n in range(20))


def read(text, **options):
    return read_table(text.encode(), name="f.csv", options=ReadOptions(**options))


@pytest.mark.parametrize(
    "top",
    [
        "age,sex,weight\nAge in years,Sex of patient,Weight at entry\n",
        "age,sex,weight\nAge in years,Sex of patient,Weight at 6 months\n(years),,(kg)\n",
        "Alter,Geschlecht,Gewicht\nAlter in Jahren,Geschlecht der Person,Gewicht am Anfang\n",
        "v1,v2,v3\nAge,Gender,Body mass\n",
        "Q1,Q2,Q3\nHow old are you?,Are you male?,What do you weigh?\n",
        'Q1,Q2,Q3\nAlt,Wer,Was\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}","{""ImportId"":""Q3""}"\n',
    ],
)
def test_rows_that_describe_the_columns_are_no_people(top):
    table = read(top + PEOPLE)
    assert table.frame.iloc[:, 0].tolist() == [str(20 + n) for n in range(20)]
    assert "left out" in table.reading.warnings[0]


def test_many_words_above_numbers_are_labels_in_any_language():
    assert read("a,b,c,d,e\nikä,paino,pituus,tulot,lapset\n" + "1,2,3,4,5\n" * 5).rows == 5


def test_questions_above_words_are_labels():
    assert read("Q1,Q2\nDo you smoke?,Where do you live?\n" + "yes,Bern\nno,Thun\n" * 3).rows == 6


@pytest.mark.parametrize(
    "person",
    [
        "unknown,other,not weighed",
        "Age unknown,Sex not stated,Weight not recorded",
        "refused,prefer not to say,declined",
        "newborn,intersex,underweight",
        "under 18,x,over 150 kg",
        "?,?,?",
        "*,*,*",
        "Age 40,f,Weight 70",
        "forty,diverse,70",
    ],
)
def test_an_odd_first_person_is_kept(person):
    assert read(f"age,sex,weight\n{person}\n{PEOPLE}").rows == 21


def test_a_first_row_that_is_like_the_others_is_kept():
    rows = "".join(f"Group {n},Why {n}?,{'ab'[n % 2] if n else 'Type'}\n" for n in range(9))
    assert read("group,question,kind\n" + rows).rows == 9


@given(st.lists(st.text("abAgeSx ?:", max_size=9), min_size=2, max_size=2), st.integers(0, 2))
def test_a_row_with_a_number_is_always_kept(words, place):
    words.insert(place, "99")
    assert read(f"age,sex,weight\n{','.join(words)}\n{PEOPLE}").rows == 21


def test_a_doubtful_row_is_kept_with_a_warning_and_so_are_labels_under_a_given_header():
    for table in (
        read(f"v1,v2,v3\nikä,sukupuoli,paino\n{PEOPLE}"),
        read(f"age,sex,weight\nAge in years,Sex of patient,Weight at entry\n{PEOPLE}", header_row=1),
    ):
        assert table.rows == 21
        assert "counts as a person" in table.reading.warnings[0]


@pytest.mark.parametrize("file", ["label_row.csv", "survey_three_headers.csv"])
def test_the_shared_exports_have_60_people(shared, file):
    assert read_table(shared / "faults" / file).rows == 60
