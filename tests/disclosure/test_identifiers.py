"""Identifiers inside free text, and keys that are pseudonyms."""

import hashlib

import numpy as np
import pandas as pd
import pytest

from tests.anonymization.tables import original_of
from tests.disclosure.tables import NAMED, found, loaded, made, shuffled, survey
from tests.samples import measure_risk
from utility_core.provenance.keys import person_key
from utility_core.tables.formats.read import read_table
from utility_core.tables.suggest import suggest_roles

FIRST = ["Harry", "Rose", "Will", "Zoë", "Victoria", "Jordan", "Amir", "Grace", "Oscar", "Mei"]
LAST = ["Walker", "Green", "Park", "O'Brien", "Khan", "Smith-Jones", "Brown", "Hill", "Long", "White"]
DROPPED = ("first_name", "last_name", "patient")


def patients(*notes):
    random, frame = np.random.default_rng(0), survey(300)
    frame["first_name"], frame["last_name"] = random.choice(FIRST, 300), random.choice(LAST, 300)
    frame["patient"] = [f"P{n}" for n in random.choice(np.arange(10_000, 30_000), 300, replace=False)]
    frame["note"] = random.choice(["No concerns", "Review in 2 weeks", ""], 300).astype(object)
    for row, note in enumerate(notes):
        frame.loc[row, "note"] = note.format(**frame.loc[row])
    return frame


@pytest.mark.slow
@pytest.mark.parametrize(
    ("note", "what"),
    [
        ("Spoke to Harry Walker today", "names"),
        ("SPOKE TO WALKER, HARRY", "names"),
        ("seen with Zoë O'Brien's son", "names"),
        ("Mrs Khan was upset", "names"),
        ("ring 07700 900123.", "phone numbers"),
        ("ring +44 (0)113 496 0123", "phone numbers"),
        ("daughter: (415) 555-0134", "phone numbers"),
        ("tel. 555 0134", "phone numbers"),
        ("0113 496 0123", "phone numbers"),
        ("wrote to a.b@example.org, no reply", "e-mail addresses"),
        ("SSN 078-05-1120", "record numbers"),
        ("see MRN: 4481207", "record numbers"),
        ("merged with {patient}.", "record numbers"),
    ],
)
def test_one_identifier_in_text_is_a_stop_though_its_columns_are_dropped(note, what):
    frame = patients(note)
    finding = found(loaded(shuffled(frame.drop(columns=list(DROPPED))), frame), "identifier")
    assert (finding.severity, finding.columns, finding.people) == ("stop", ("note",), 1)
    assert f"holds {what}," in finding.sentence


def test_first_names_count_where_they_are_the_rows_own():
    frame = patients(*["{first_name} slept badly"] * 12)
    finding = found(made(frame, identifiers=DROPPED), "identifier")
    assert (finding.severity, finding.people, finding.remedy.columns) == ("stop", 12, ("note",))


def test_labels_dates_amounts_and_ranges_are_no_identifiers():
    notes = [
        "Victoria Park",
        "Rose Hill",
        "White British",
        "Will call back",
        "Long stay",
        "green card holder",
    ]
    notes += [
        "seen 01-02-2023 10:30",
        "from 03/04/2021 05/06/2021",
        "on 2023-01-05 09 00",
        "01000-01999 area",
    ]
    notes += [
        "paid 1 234 567 890",
        "paid 250.000.000,50",
        "ratio 0.0123456789",
        "100-200 or 3000",
        "BP 120 80",
    ]
    notes += [
        "{{01234, 01235}} zone",
        "ZIP 02134-1234",
        "ICD E11.9 and I10",
        "change +1500.25",
        "3 @ 4.50 each",
    ]
    frame = patients(*notes * 10)
    assert found(made(frame, identifiers=DROPPED), "identifier") is None


def rekeyed(frame, keys):
    return found(loaded(frame.assign(patient=keys), frame), "identifier")


def test_a_key_that_is_not_the_originals_is_no_stop_but_a_few_real_ones_are():
    frame = patients().drop(columns=["first_name", "last_name"])
    keyed = [hashlib.sha256(f"secret{key}".encode()).hexdigest()[:12] for key in frame["patient"]]
    assert rekeyed(frame, keyed).severity == "caution"
    assert rekeyed(frame, [*frame["patient"][:1], *keyed[1:]]).severity == "stop"
    assert rekeyed(frame, frame["patient"][::-1].tolist()).severity == "stop"


def test_short_random_keys_may_meet_the_originals_by_chance():
    frame = patients().drop(columns=["first_name", "last_name"])
    keys = [f"P{n}" for n in np.random.default_rng(5).choice(np.arange(10_000, 30_000), 300, replace=False)]
    assert {*keys} & {*frame["patient"]} and rekeyed(frame, keys).severity == "caution"


def test_a_hash_without_a_secret_is_a_stop():
    frame = patients().drop(columns=["first_name", "last_name"])
    finding = rekeyed(frame, [hashlib.sha256(key.encode()).hexdigest()[:16] for key in frame["patient"]])
    assert finding.severity == "stop" and "hashes" in finding.sentence


def test_codes_in_a_column_of_names_are_pseudonyms():
    frame = survey(300).assign(name=[f"{a} {b}{c}" for a in FIRST for b in LAST for c in ("", "s", "e")])
    assert (
        found(loaded(frame.assign(name=[f"ab{7 * n}f" for n in range(300)]), frame), "identifier").severity
        == "caution"
    )


def test_without_the_original_the_user_can_say_that_a_key_is_a_pseudonym():
    frame = patients().drop(columns=["first_name", "last_name"])
    judged = [measure_risk(original_of(frame, NAMED, pseudonyms=told)) for told in ((), "patient")]
    assert [found(risk, "identifier").severity for risk in judged] == ["stop", "caution"]


def test_people_who_are_counted_off_anew_have_pseudonyms():
    frame = pd.concat([survey(100).assign(patient=range(1, 101))] * 2, ignore_index=True)
    frame["income"] += np.arange(200)
    anew = np.tile(np.random.default_rng(0).permutation(100) + 1, 2)
    assert (rekeyed(frame, anew).severity, rekeyed(frame, frame["patient"]).severity) == ("caution", "stop")


@pytest.mark.parametrize("order", [shuffled, lambda frame: frame])
@pytest.mark.parametrize("form", ["{}", "{}.0", "E-{:08}"])
def test_the_originals_numbers_in_another_spelling_are_no_pseudonyms(form, order):
    numbers = np.random.default_rng(0).choice(90_000, 300, replace=False)
    frame = survey(300).assign(patient=[f"{number:06}" for number in numbers])
    release = frame[[*NAMED, "ill"]].assign(age="20-79", patient=[form.format(n) for n in numbers])
    assert found(loaded(order(release), frame), "identifier").severity == "stop"


@pytest.mark.parametrize("order", [shuffled, lambda frame: frame])
def test_gapless_numbers_that_were_dealt_anew_under_a_letter_are_pseudonyms(order):
    frame = survey(300).assign(patient=[f"A{number}" for number in range(1000, 1300)])
    anew = [f"B{number}" for number in np.random.default_rng(0).permutation(300) + 1000]
    assert found(loaded(order(frame.assign(patient=anew)), frame), "identifier").severity == "caution"


def test_notes_that_were_typed_beside_a_table_are_a_stop_and_are_suggested_for_removal():
    frame = survey(300).assign(**{"column 8": ["phoned about the result", *[""] * 299]})
    finding = found(made(frame), "identifier")
    assert (finding.severity, finding.people, finding.remedy.columns) == ("stop", 1, ("column 8",))
    assert suggest_roles(read_table(frame)).identifiers == ("column 8",)
    repeated = survey(300).assign(**{"...8": ["see Mary Jones"] * 6 + [""] * 294})
    assert found(made(repeated), "identifier").people == 6
    assert found(made(frame.assign(**{"column 8": ["left", "stayed"] * 150})), "identifier") is None


def thrice(**columns):
    born = np.datetime64("1950-01-01") + np.random.default_rng(0).integers(0, 20_000, 300)
    once = survey(300)[NAMED].assign(
        **{name: born if cells is None else cells for name, cells in columns.items()}
    )
    return pd.concat([once] * 3, ignore_index=True)


FULL_NAMES = [f"{a} {b}{c}" for a in FIRST for b in LAST for c in ("", "s", "e")]


@pytest.mark.parametrize(
    "columns",
    [
        {"attendee": FULL_NAMES},
        {"Fall": range(407_179, 409_279, 7), "Geburtsdatum": None},
        {"achternaam": FULL_NAMES},
    ],
)
def test_names_and_numbers_of_people_with_several_rows_are_a_stop_under_any_header(columns):
    finding = found(made(thrice(**columns)), "identifier")
    assert (finding.severity, finding.columns) == ("stop", tuple(columns)[:1])


def test_a_date_that_stays_with_a_name_makes_a_key_under_any_header():
    frame = thrice(surname=[name.split()[1] for name in FULL_NAMES], syntymä=None)
    assert suggest_roles(read_table(frame)).person == ("surname", "syntymä")


def test_a_login_of_a_persons_two_names_is_a_stop_though_those_are_dropped():
    frame = patients()
    frame["login"] = (
        (frame["first_name"] + "." + frame["last_name"]).str.lower().where(frame.index < 20, "guest")
    )
    finding = found(made(frame, identifiers=DROPPED), "identifier")
    assert (finding.severity, finding.columns) == ("stop", ("login",))
    assert (
        found(
            made(frame.assign(login=["never.married", "self_employed"] * 150), identifiers=DROPPED),
            "identifier",
        )
        is None
    )


def test_a_school_class_and_a_product_are_no_people():
    pupils = survey(600).assign(
        class_id=[f"C{n % 24}" for n in range(600)], age=[6 + n % 6 for n in range(600)]
    )
    launched = (np.datetime64("2020-01-01") + 9 * (np.arange(600) % 100)).astype(str)
    sales = survey(600).assign(name=FULL_NAMES[:100] * 6, launch_date=launched)
    for frame in (pupils, sales):
        assert person_key(original_of(frame, NAMED)) == ()


def test_a_sparse_column_of_a_file_with_no_header_holds_no_margin_notes():
    frame = survey(300).assign(smokes=["Gave up"] * 10 + [""] * 290)
    frame.columns = [f"column {n}" for n in range(1, 9)]
    assert found(made(frame, ["column 1", "column 2"]), "identifier") is None
