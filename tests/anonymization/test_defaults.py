"""What protects people unless the user says otherwise."""

import numpy as np
import pandas as pd
import pytest

import utility_core
from tests.samples import SECRET

RANDOM = np.random.default_rng(0)
AGES = RANDOM.integers(20, 80, 600)
# Everyone under 30 has the same diagnosis.
PATIENTS = pd.DataFrame(
    {"age": AGES, "diagnosis": np.where(AGES < 30, "flu", RANDOM.choice(["flu", "gout", "asthma"], 600))}
)
ROLES = {"quasi_identifiers": "age", "sensitive": "diagnosis"}


def fewest_values(made):
    return made.table[made.table["age"] != "*"].groupby("age")["diagnosis"].nunique().min()


@pytest.mark.slow
@pytest.mark.parametrize("method", ["full-domain", "mondrian"])
def test_a_sensitive_column_gets_an_l_of_2_unless_l_is_set(method):
    made = utility_core.anonymize(PATIENTS, method=method, **ROLES)
    assert (fewest_values(made) >= 2, made.to_dict()["settings"]["l"], made.name) == (
        True,
        2,
        f"{method} k=5",
    )
    assert "attribute_disclosure" not in set(made.findings["code"])
    swept = utility_core.sweep(PATIENTS, methods=method, k=5, **ROLES)
    assert fewest_values(swept.release(f"{method} k=5")) >= 2
    assert fewest_values(utility_core.anonymize(PATIENTS, method=method, l=1, **ROLES)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"method": "mdav"}, {"levels": {"age": 0}, "k": 2}])
def test_where_l_cannot_be_had_the_people_whose_value_is_given_away_are_a_finding(settings):
    made = utility_core.anonymize(PATIENTS, **settings, **ROLES)
    shown = made.table[made.table["age"] != "*"]
    given_away = (shown.groupby("age")["diagnosis"].transform("nunique") == 1).sum()
    for result in (made, utility_core.risk(made.table, original=PATIENTS, **ROLES)):
        assert result.findings.set_index("code").loc["attribute_disclosure", "people"] == given_away > 50
        assert result.status == "caution"


def test_one_secret_gives_two_tables_unrelated_noise():
    def noise(frame):
        made = utility_core.anonymize(frame, method="noise", secret=SECRET, shuffle=False, **ROLES)
        return made.table["age"] - frame["age"]

    edited = PATIENTS.assign(
        diagnosis=["gout" if PATIENTS["diagnosis"][0] != "gout" else "flu", *PATIENTS["diagnosis"][1:]]
    )
    assert noise(PATIENTS).equals(noise(PATIENTS))
    assert abs(np.corrcoef(noise(PATIENTS), noise(edited))[0, 1]) < 0.15


@pytest.mark.parametrize("make", [utility_core.anonymize, utility_core.sweep])
def test_a_short_secret_is_refused(make):
    with pytest.raises(utility_core.InputError, match="at least 16 characters"):
        make(PATIENTS, secret="1", **ROLES)


@pytest.mark.parametrize("method", ["mondrian", "full-domain"])
def test_l_holds_in_a_file_whose_format_blanks_a_numeric_missing_code(method, tmp_path):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"age": random.integers(18, 80, 600), "town": random.choice(list("ABCDEF"), 600)})
    frame["drugs"] = random.choice([1, 2, -9], 600, p=[0.5, 0.15, 0.35])
    roles = {"quasi_identifiers": ["age", "town"], "sensitive": "drugs", "missing": {"drugs": "-9"}}
    made = utility_core.anonymize(frame, method=method, **roles)
    made.write(out := tmp_path / "release.csv")
    written = pd.read_csv(out).query("age != '*' or town != '*'")
    answers = written.groupby(["age", "town"])["drugs"].nunique()
    assert answers[answers > 0].min() == made.risk.l == 2
