import subprocess
import sys

import pandas as pd
import pytest

import utility_core
from utility_core.example import EXAMPLES, example_tables
from utility_core.example.hospital import hospital_visits
from utility_core.fidelity.analysis import suggested
from utility_core.workspace.example import example_state
from utility_core.workspace.state import State
from utility_core.workspace.workspace import Workspace


def opened(name):
    workspace = Workspace(example_state(State(), name))
    return workspace.original(), [workspace.release(table) for table in workspace.inputs.releases]


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_goes_from_a_finding_to_a_useful_release_that_passes_every_check(name):
    original, releases = opened(name)
    assert utility_core.risk(releases[0]).status != "no_finding"
    last = utility_core.risk(releases[-1])
    assert (last.risk.findings, last.risk.not_checked) == ((), ())
    assert "Kept:" in repr(utility_core.evaluate(original, releases[-1:]))


def test_the_hospital_stops_for_names_and_then_for_visits_counted_as_people():
    stops = [[stop.code for stop in utility_core.risk(one).risk.stops] for one in opened("hospital")[1]]
    assert stops == [["identifier", "linked_records"], ["repeated_person"], []]


def test_the_hospitals_classes_counted_by_hand_hold_five_visits_of_fewer_patients_until_the_key_is_used():
    table, (_, by_visit, by_patient) = example_tables("hospital")

    def smallest(release):
        cells = release.frame[["born", "sex", "postcode", "admitted"]].astype(str)
        classes = cells.assign(patient=table.frame["patient_no"]).query("sex != '*'").groupby(list(cells))
        return classes.size().min(), classes["patient"].nunique().min()

    assert smallest(by_visit)[0] >= 5 > smallest(by_visit)[1]
    assert smallest(by_patient)[1] >= 20


def test_the_hospital_is_drawn_from_its_seed_and_every_table_says_that_it_is_invented():
    visits = hospital_visits()
    assert visits.equals(hospital_visits())
    assert not visits.equals(hospital_visits(seed=1))
    assert len(visits[["patient_no", "name", "born", "sex", "postcode"]].drop_duplicates()) == 1200
    table, releases = example_tables("hospital")
    assert all("invented" in one.name for one in (table, *releases))


@pytest.mark.slow
def test_an_example_is_written_to_a_file_for_the_commands(tmp_path):
    command = [sys.executable, "-m", "utility_core.example", "hospital", tmp_path / "visits.csv"]
    assert "Invented" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert pd.read_csv(tmp_path / "visits.csv").to_numpy().tolist() == hospital_visits().to_numpy().tolist()


def test_a_release_that_leaves_columns_out_does_not_steer_the_estimates_to_them():
    original, releases = opened("census")
    assert suggested(original, releases[-1:]).mean[0] == "age"
