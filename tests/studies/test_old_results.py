from tests.fidelity.tables import QIS, survey
from utility_core import ComparisonResult, compare
from utility_core.serialise import restore
from utility_core.studies.old_results import upgraded


def test_an_old_comparison_learns_which_release_each_warning_is_about():
    other = survey(90, seed=4).drop(columns="id").assign(age=200, bmi=0, pressure=0, weight=99, ill="?!")
    result = compare(survey(), {"same": survey(), "other": other}, mean="bmi", quasi_identifiers=QIS)
    old = result.to_dict()
    assert old["releases"][1].pop("warnings")
    assert restore(ComparisonResult, upgraded("compare", old)) == result
