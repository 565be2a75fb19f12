"""Invented visits to a hospital, with names, dates and patients who come back. Nobody in it is real."""

from functools import cache

import numpy as np
import pandas as pd

from utility_core.example.example import Example, ExampleRelease
from utility_core.tables.formats.read import read_table
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.roles import Roles

_GIVEN_NAMES = {
    "Female": "Ada Amara Bea Carmen Dora Elif Greta Hana Ines Jun Kira Leila Mina Nora Olga Priya Rosa Tess",
    "Male": "Amir Ben Carlos Dev Emil Femi Hugo Ivan Jonas Kenji Luca Milo Nils Omar Pavel Ravi Sam Theo",
}
_SURNAME_STARTS = "Arn Brim Cald Dov Elm Fenn Gorr Hask Isk Jarr Kelv Lorm Marn Nesk Orr Pell Quen Tarv"
_SURNAME_ENDS = "abeck adine avel enby erlow essel ick imont olay orin ovane udge ulden ummer ynth"
_DISTRICTS = {"ZZ1": "North", "ZZ2": "North", "ZZ3": "South", "ZZ4": "South"}
_POSTCODES = [f"{district} {sector}XX" for district in _DISTRICTS for sector in range(1, 10)]
_DIAGNOSES = {"Asthma": 35, "Depression": 42, "Fracture": 55, "Diabetes": 60, "Heart failure": 75}
"""Each with the age at which it is commonest."""
_YEAR = np.datetime64("2024-01-01")


def hospital_visits(patients: int = 1200, seed: int = 11) -> pd.DataFrame:
    """A row for each visit of one year, by date. The old come more often, and are kept overnight more."""
    random = np.random.default_rng(seed)
    born = np.datetime64("1940-01-01") + random.integers(60 * 365, size=patients)
    age = (_YEAR - born).astype(int) / 365.25
    sex = random.choice(list(_GIVEN_NAMES), patients)
    surnames = [start + end for start in _SURNAME_STARTS.split() for end in _SURNAME_ENDS.split()]
    names = {
        kind: iter(random.permutation([f"{given} {last}" for given in text.split() for last in surnames]))
        for kind, text in _GIVEN_NAMES.items()
    }
    people = pd.DataFrame(
        {
            "patient_no": [f"P{number}" for number in 10_000 + random.choice(90_000, patients, False)],
            "name": [str(next(names[kind])) for kind in sex],
            "born": born.astype(str),
            "sex": sex,
            "postcode": random.choice(_POSTCODES, patients),
        }
    )
    patient = np.repeat(np.arange(patients), 1 + random.poisson(age / 55))
    typical = -(((age[patient, None] - list(_DIAGNOSES.values())) / 35) ** 2)
    odds = 0.1 + np.exp((age[patient] - 70) / 6 + 0.5 * (sex[patient] == "Male"))
    visits = people.iloc[patient].assign(
        admitted=(_YEAR + random.integers(366, size=len(patient))).astype(str),
        diagnosis=np.array(list(_DIAGNOSES))[(typical + random.gumbel(size=typical.shape)).argmax(axis=1)],
        overnight=np.where(random.random(len(patient)) < odds / (1 + odds), "Yes", "No"),
    )
    return visits.sort_values(["admitted", "patient_no"], ignore_index=True)


@cache
def _hierarchies() -> dict[str, Hierarchy]:
    """The dates and the sex get automatic ones."""
    rows = [(code, code[:3], _DISTRICTS[code[:3]], "*") for code in _POSTCODES]
    return {"postcode": Hierarchy.from_rows(rows, "the example's hierarchy")}


_BLURRED = {"k": 5, "levels": {"born": 4, "postcode": 2, "admitted": 3}}

HOSPITAL = Example(
    credit="Invented by Utility Lens from random numbers. No patient, name or visit in it is real.",
    roles=Roles(
        target="overnight",
        quasi_identifiers=("born", "sex", "postcode", "admitted"),
        sensitive=("diagnosis",),
        person=("patient_no",),
        identifiers=("patient_no", "name"),
    ),
    read=lambda: read_table(hospital_visits(), name="Hospital visits (invented)"),
    hierarchies=_hierarchies,
    releases=(
        ExampleRelease("Names left in (invented)", _BLURRED, {"identifiers": ("patient_no",)}),
        ExampleRelease(
            "Visits counted as people (invented)",
            {"k": 5, "levels": {"born": 3, "postcode": 2, "admitted": 3}},
            {"person": None},
        ),
        ExampleRelease(
            "Patients counted (invented)",
            {"k": 20, "l": 2, "levels": {"born": 5, "postcode": 3, "admitted": 3}},
        ),
    ),
)
