import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import utility_core
from tests.anonymization.tables import adult, original_of, release_of
from tests.disclosure.tables import NAMED, found, loaded, made, shuffled, skipped, survey
from tests.samples import measure_risk
from utility_core.anonymization.make import make_release
from utility_core.anonymization.maker import MethodMaker
from utility_core.anonymization.methods import make_method
from utility_core.disclosure import wording
from utility_core.disclosure.verdict import safety
from utility_core.serialise import defined, plain
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release

OWN = survey()
RANDOM = np.random.default_rng(3)
SYLLABLES = ["la", "zo", "da", "ri", "mo", "ve", "ka", "nu", "te"]


def words(count=600):
    return ["".join(RANDOM.choice(SYLLABLES, 2)).title() for _ in range(count)]


def visits():
    rows = OWN[:200].assign(patient=[f"P{n}" for n in range(100, 300)])[["patient", *NAMED, "ill"]]
    return rows.loc[rows.index.repeat(np.arange(200) % 6 + 1)].reset_index(drop=True)


def stays():
    admitted, nights = np.datetime64("2023-01-01") + RANDOM.integers(0, 365, 600), RANDOM.integers(1, 20, 600)
    return OWN[["age", "sex", "ill"]].assign(admitted=admitted, discharged=admitted + nights, nights=nights)


@pytest.mark.slow
@pytest.mark.parametrize(
    "columns",
    [
        {"Surname": words()},
        {"a": words(), "b": words()},
        {"x": [f"u{n}@example.org" for n in range(600)]},
        {"NHS number": 4_000_000 + 37 * np.arange(600)},
    ],
)
def test_identifiers_stop_a_release_until_their_remedy_is_applied(columns):
    original = original_of(OWN.assign(**columns), NAMED)
    finding = found(make_release(original, make_method(method="mondrian")).risk, "identifier")
    assert (finding.severity, finding.columns, finding.people) == ("stop", tuple(columns), 600)
    mended = Original(original.table, finding.remedy.apply(original.roles))
    assert found(make_release(mended, make_method(method="mondrian")).risk, "identifier") is None


def test_a_row_counter_and_the_named_id_are_cautions_and_measurements_are_nothing():
    assert found(made(OWN.assign(id=range(1, 601))), "identifier").severity == "caution"
    keyed = OWN.assign(key=[f"K{7 * n}" for n in range(600)])
    assert found(made(keyed, id_column="key"), "identifier").severity == "caution"
    assert found(made(OWN.assign(fnlwgt=RANDOM.integers(10_000, 900_000, 600))), "identifier") is None


def test_a_blanked_name_is_no_identifier():
    named = OWN.assign(surname=words())
    assert found(loaded(named.assign(surname="*"), named), "identifier") is None


@pytest.mark.parametrize("dropped", [(), ("patient",)])
def test_one_patients_rows_do_not_make_a_crowd(dropped):
    original = original_of(visits(), NAMED, identifiers=dropped)
    release = make_release(original, make_method(method="mondrian", k=5))
    cells = release.release.table.frame[NAMED].astype(str).assign(patient=visits()["patient"])
    assert release.risk.k_in_people == cells.groupby(NAMED)["patient"].nunique().min() < 5 <= release.risk.k
    finding = found(release.risk, "repeated_person")
    assert (finding.severity, finding.remedy.apply(original.roles).person) == ("stop", ("patient",))


def test_identical_rows_alone_are_no_evidence_of_one_person():
    risk = made(visits().drop(columns="patient"))
    assert (defined(risk.k_in_people), found(risk, "repeated_person")) == (None, None)


def test_the_k_that_was_asked_for_is_the_bar_for_people():
    frame = {"who": list("aabbccdd"), "sex": list("FFFFMMMM")}
    release = release_of(frame, original_of(frame, ["sex"], person="who"))
    assert found(measure_risk(release), "repeated_person").severity == "stop"
    asked = replace(release.source, made_by=MethodMaker(make_method(k=2)))
    assert found(measure_risk(Release(asked, release.original)), "repeated_person") is None


def test_a_date_that_follows_from_two_other_columns_is_a_stop():
    finding = found(made(stays(), ["age", "sex", "admitted"]), "derivable")
    assert (finding.severity, finding.columns) == ("stop", ("admitted", "discharged", "nights"))


def test_a_formula_is_found_despite_blanks_and_a_shuffle():
    frame = stays().astype(str)
    frame.loc[::12, "nights"] = ""
    release = shuffled(frame.assign(admitted=frame["admitted"].str[:4]))
    assert found(loaded(release, frame, ["age", "sex", "admitted"]), "derivable").severity == "stop"


def test_age_follows_from_a_birth_date_and_a_region_from_a_postcode():
    born = (
        np.datetime64("2024-01-01")
        - (OWN["age"] * 365.25 + RANDOM.integers(0, 365, 600)).astype(int).to_numpy()
    )
    codes = [f"{region[:2].upper()}{n % 90 + 1} {n % 7}AB" for n, region in enumerate(OWN["region"])]
    frame = OWN.assign(born=born, postcode=codes)
    risk = loaded(
        frame.assign(age=[f"{a // 20 * 20}-{a // 20 * 20 + 19}" for a in OWN["age"]], region="*"), frame
    )
    stops = {own.columns for own in risk.findings if (own.code, own.severity) == ("derivable", "stop")}
    assert stops == {("age", "born"), ("region", "postcode")}


def test_a_label_that_nearly_gives_its_value_is_not_blamed_on_other_columns():
    frame = OWN.assign(country=RANDOM.choice(["US", "Peru", "Cuba"], 600, p=[0.94, 0.03, 0.03]))
    assert found(loaded(frame.assign(country="*"), frame, [*NAMED, "country"]), "derivable") is None


def test_the_fewest_columns_that_single_people_out_are_named_dates_first():
    frame = stays().assign(income=OWN["income"])
    release = frame.assign(age=[f"{a // 5 * 5}-{a // 5 * 5 + 4}" for a in frame["age"]])
    finding = found(loaded(release, frame, ["age", "sex"], sensitive="ill"), "unique_outside_qi")
    assert finding.columns in (("admitted",), ("discharged",))
    assert finding.people == (~release.duplicated(["age", "sex", *finding.columns], keep=False)).sum()


def test_households_are_unique_by_their_members_in_any_order():
    frame = {"home": [1, 1, 2, 2, 3, 3, 3, 4], "sex": list("FMMFFFMM")}
    finding = found(measure_risk(original_of(frame, ["sex"], household="home")), "household")
    assert (finding.severity, finding.people) == ("caution", 3)


def test_what_needs_the_original_is_listed_as_not_checked():
    risk = measure_risk(original_of(OWN[["sex"]], ["sex"]))
    assert (risk.status, set(skipped(risk))) == ("no_finding", {"copied_rows", "derivable"})
    assert "Not checked: copied rows; hidden values" in safety(risk).sentence


def test_no_sentence_quotes_a_cell_and_the_coverage_names_what_k_leaves_out():
    frame = stays().assign(surname=words())
    risk = made(frame, ["age", "sex", "admitted"], sensitive="ill")
    text = json.dumps([plain(risk), wording.risk_sentence(risk), wording.finding_lines(risk)])
    assert not [cell for cell in (*frame["surname"], *frame["discharged"].astype(str)) if cell in text]
    assert "leaves out 'ill', 'discharged', 'nights', 'surname'" in wording.coverage_sentence(risk)


@pytest.mark.slow
def test_no_k_anonymous_release_of_adult_has_a_stop(shared):
    original = adult(shared).with_roles(sensitive=())
    risks = [
        measure_risk(Release(read_table(path), original)) for path in sorted(shared.glob("arx/*.csv.gz"))
    ]
    risks += [make_release(original, make_method(method=method)).risk for method in ("mondrian", "mdav")]
    assert len(risks) > 10
    assert {risk.status for risk in risks} == {"caution"}


def test_tiny_and_empty_looking_tables_are_measured():
    for frame in (OWN[:1], OWN[:3], pd.DataFrame({"age": ["", ""], "sex": ["", ""], "region": ["", ""]})):
        for release in (frame, survey(2, seed=5), shuffled(frame, frame)):
            risk = loaded(release, frame)
            assert wording.risk_sentence(risk).endswith(".")
            assert risk.findings or risk.not_checked or not risk.released_rows


def test_a_column_of_few_values_that_is_marked_for_removal_still_counts_as_published():
    risk = loaded(OWN.assign(age="*"), OWN.assign(old=OWN["age"] > 50), identifiers=("ill",))
    assert found(risk, "identifier") is None
    frame = OWN.assign(zone=OWN["region"].str.upper())
    assert (
        found(loaded(frame.assign(region="*"), frame, identifiers=("zone",)), "derivable").severity == "stop"
    )


@pytest.mark.parametrize(("name", "severity"), [("sex", "caution"), ("age", "stop")])
def test_what_suppressed_rows_give_away_is_a_stop_only_if_it_tells_people_apart(name, severity):
    people = survey(2000)
    people["clue"] = pd.factorize(people[name], sort=True)[0]
    release = people.astype({name: object, "region": object})
    release.loc[:199, [name, "region"]] = "*"
    assert found(loaded(release, people, [name, "region"]), "derivable").severity == severity


def test_dropping_the_household_key_ends_its_finding_and_its_risk():
    people = survey().assign(home=np.arange(600) // 3 + 1000, weight=50.0)
    kept = made(people, household="home", sample_weight="weight")
    dropped = made(people, household="home", sample_weight="weight", identifiers=("home",))
    assert found(kept, "household") and not found(dropped, "household")
    before, after = plain(kept)["population"], plain(dropped)["population"]
    assert before["expected_reidentifications_households"] > before["expected_reidentifications"]
    assert after["expected_reidentifications_households"] is None
    assert after["expected_reidentifications"] == before["expected_reidentifications"]


def test_an_amount_is_not_to_be_made_a_quasi_identifier():
    def remedy(**columns):
        found = utility_core.risk(
            pd.DataFrame({"sex": ["F", "M"] * 50, **columns}), quasi_identifiers=["sex"]
        )
        return next(one.remedy for one in found.risk.findings if one.code == "unique_outside_qi")

    for name in ("weight", "savings"):
        amounts = remedy(**{name: [50.5 + n % 70 for n in range(100)]})
        assert (amounts.label, amounts.role) == (f"Put '{name}' in bands", None)
    assert (amounts.step, amounts.columns) == ("band", (name,))
    assert remedy(age=[18 + n % 70 for n in range(100)]).role == "quasi_identifiers"


def test_a_top_code_that_a_total_undoes_is_found_though_it_is_no_quasi_identifier():
    frame = OWN.assign(bonus=np.random.default_rng(0).integers(0, 3000, 600))
    frame["total"] = (frame["income"] + frame["bonus"]).round(2)
    capped = frame.assign(income=frame["income"].clip(upper=35_000))
    finding = found(loaded(capped, frame), "derivable")
    assert (finding.columns, finding.people) == (
        ("income", "bonus", "total"),
        (frame["income"] > 35_000).sum(),
    )
    assert found(loaded(capped.drop(columns="total"), frame), "derivable") is None


def test_steps_alone_claim_no_k_so_one_more_lone_person_never_makes_the_answer_milder():
    frame = pd.concat([OWN[NAMED].assign(who=[f"P{7 * n}" for n in range(600)])] * 3, ignore_index=True)
    frame.loc[frame["who"] == "P0", "age"] = 95
    recipe = {
        "steps": [
            {"step": "pseudonymize", "columns": ["who"]},
            {"step": "band", "columns": ["age"], "width": 20},
        ]
    }
    worse = pd.concat([frame, frame[:1].assign(who="P1", age=110)], ignore_index=True)
    for table, lone in ((frame, 1), (worse, 2)):
        risk = utility_core.anonymize(table, recipe=recipe, quasi_identifiers=NAMED, person="who").risk
        assert (risk.status, risk.k, found(risk, "copied_rows").people) == ("caution", 1, lone)


@pytest.mark.slow
def test_an_epsilon_that_counts_the_rows_of_people_who_repeat_is_a_stop_until_their_key_is_named():
    frame = pd.concat([survey(1500)[NAMED].assign(patient_no=[f"P{7 * n}" for n in range(1500)])] * 2)
    frame = frame.reset_index(drop=True)
    finding = found(made(frame, method="dp", identifiers=("patient_no",)), "repeated_person")
    assert (finding.severity, finding.people, finding.remedy.columns) == ("stop", 1500, ("patient_no",))
    assert found(made(frame, method="dp", person="patient_no"), "repeated_person") is None
    heavy = pd.concat([frame[:1500], *[frame[:1]] * 9], ignore_index=True)
    assert found(made(heavy, method="dp", identifiers=("patient_no",)), "repeated_person").people == 1
