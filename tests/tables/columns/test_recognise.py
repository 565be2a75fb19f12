import pandas as pd
import pytest

from utility_core.tables.columns.headers import header_meaning
from utility_core.tables.columns.recognise import DIRECT, meanings, recognise
from utility_core.tables.formats.read import read_table
from utility_core.tables.roles import Roles
from utility_core.tables.suggest import suggest_roles

HEADERS = {
    "birth_date": ["DateOfBirth", "Born", "DOB", "birthdate", "D.O.B."],
    "postcode": ["Post code", "POSTCODE", "zip5", "ZipCode", "PLZ"],
    "date": ["ADMDATE", "admitted", "visit_date"],
    "name": ["Surname", "PatientName", "first_name", "LASTNAME", "Prénom"],
    "email": ["E-Mail", "EmailAddress"],
    "phone": ["TelNo", "mobile", "Phone number"],
    "record_number": ["ID", "NHS Number", "patient", "userID", "SSN"],
    "place": ["native-country", "region_id", "country_name"],
    None: ["product_name", "automobile", "hotel", "paid", "candidate", "Essex", "filename", "usage"],
}
WORDS = [a + b for a in ("Ba", "Ce", "Di", "Fo", "Gu", "Ha") for b in ("lan", "mer", "nis", "rov", "sun")]
CONTENT = {
    "email": [f"{word}@example.org" for word in WORDS],
    "phone": [f"+44 20 7946 {n:04}" for n in range(30)],
    "address": [f"{n} {word} Street" for n, word in enumerate(WORDS, 1)],
    "name": [f"{a} {b}" for a, b in zip(WORDS, WORDS[::-1], strict=True)],
    "record_number": [f"P{n * 37}" for n in range(30)],
    "postcode": [f"SW{n % 9}A 1AA" for n in range(30)],
    "date": [f"1980-01-{n:02}" for n in range(1, 31)],
    None: [f"{n * 1.37:.2f}" for n in range(30)],
}


@pytest.mark.parametrize("meaning", HEADERS)
def test_headers_are_understood_in_any_case_and_spacing(meaning):
    assert {name: header_meaning(name) for name in HEADERS[meaning]} == dict.fromkeys(
        HEADERS[meaning], meaning
    )


@pytest.mark.parametrize("meaning", CONTENT)
def test_content_speaks_where_the_header_does_not(meaning):
    assert recognise(read_table(pd.DataFrame({"v1": CONTENT[meaning]})), "v1") == meaning


def test_a_header_over_blanked_or_coarse_cells_is_no_identifier():
    table = read_table(
        pd.DataFrame({"Surname": ["*"] * 40, "phone": ["yes", "no"] * 20, "case": [0, 1] * 20})
    )
    assert not {recognise(table, name) for name in table.columns} & set(DIRECT)


def test_suggestions_take_headers_and_content_together():
    columns = {"v1": "email", "PatientName": "name", "Born": "date", "Post code": "postcode", "bmi": None}
    frame = pd.DataFrame({name: CONTENT[meaning] for name, meaning in columns.items()})
    assert suggest_roles(read_table(frame.assign(ill=["y", "n"] * 15, sex=["F", "M"] * 15))) == Roles(
        quasi_identifiers=("Born", "Post code", "sex"), target="ill", identifiers=("v1", "PatientName")
    )


def test_a_role_for_one_column_moves_and_others_add_up():
    roles = Roles(quasi_identifiers=("a", "b"), target="y", task="regression")
    moved = roles.assigned("a", ["target", "sensitive"])
    assert moved == Roles(quasi_identifiers=("b",), target="a", sensitive=("a",))
    assert moved.of("a") == ("target", "sensitive") and roles.assigned("a", ["quasi_identifiers"]) == roles


def test_names_spread_over_two_columns_are_found_together():
    parts = [word + end for word in WORDS for end in "ao"]
    table = read_table(pd.DataFrame([(a, b) for a in parts for b in parts], columns=["v1", "v2"]))
    assert meanings(table) == {"v1": "name", "v2": "name"} and recognise(table, "v1") is None


@pytest.mark.parametrize(
    ("start", "step", "meaning"),
    [(4_000_000_007, 19_999_991, "record_number"), (1_700_000_000, 86_413, None), (7, 99_999_989, None)],
)
def test_long_numbers_of_one_length_are_record_numbers_unless_they_are_times(start, step, meaning):
    assert recognise(read_table(pd.DataFrame({"v7": [start + n * step for n in range(30)]})), "v7") == meaning
