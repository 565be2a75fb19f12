import json
from math import log2, sqrt

import pytest

from tests.anonymization.tables import adult, arx_hierarchies, original_of, people, release_of
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.fidelity.quality import measure_quality
from utility_core.serialise import plain
from utility_core.tables.formats.read import read_table
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.release import Release


@pytest.mark.slow
@pytest.mark.parametrize("name", ["k2", "k5", "k10", "k25", "k100", "k5_local_recoding"])
def test_structural_figures_equal_arx(shared, name):
    arx = json.loads((shared / "arx/figures.json").read_text())["anonymisation"][name]
    release = Release(read_table(shared / "arx" / arx["export"]), adult(shared))
    quality = measure_quality(release, arx_hierarchies(shared))
    assert quality.discernibility == arx["quality_raw"]["discernibility"]["result"]
    assert 1 - quality.discernibility_loss == pytest.approx(arx["quality"]["discernibility"])
    assert quality.average_class_size == pytest.approx(arx["class_size"]["mean"])
    assert 1 - quality.granularity_loss == pytest.approx(arx["quality"]["granularity"])
    for column, own in quality.columns.items():
        assert 1 - own.granularity_loss == pytest.approx(arx["quality_per_attribute"]["granularity"][column])
    if "levels" in arx:
        assert quality.loss == pytest.approx(arx["loss_score"], abs=1e-9)
        # docs/methods/estimates.md gives the difference, which shows only where a column mixes levels.
        assert 1 - quality.entropy_loss == pytest.approx(arx["quality"]["non_uniform_entropy"], abs=0.001)
        for column in (column for column, level in arx["levels"].items() if level == 0):
            theirs = arx["quality_per_attribute"]["non_uniform_entropy"][column]
            assert 1 - quality.columns[column].entropy_loss == pytest.approx(theirs)


@pytest.fixture(scope="module")
def worked():
    """Eight people in classes of 4 and 3, and one suppressed. The hierarchy lists an age that nobody has."""
    ages = [["20", "young"], ["21", "young"], ["22", "young"], ["60", "old"], ["61", "old"]]
    hierarchies = {"age": Hierarchy.from_rows([[*row, "*"] for row in ages], "ages")}
    ids = list("pqrstuvw")
    people = {"id": ids, "age": [20, 20, 21, 21, 60, 60, 61, 61], "sex": list("FFFFMMMF")}
    cells = {"id": ids, "age": ["young"] * 4 + ["old"] * 3 + ["*"], "sex": list("FFFFMMM*")}
    return measure_quality(release_of(cells, original_of(people, ["age", "sex"])), hierarchies)


# Young covers 3 of 5 ages and costs 2/4, old costs 1/4, and a suppressed cell 1.
AGE_COST, SEX_COST = (4 * 2 / 4 + 3 * 1 / 4 + 1) / 8, 1 / 8


def test_the_default_loss_is_the_geometric_mean_of_the_columns_costs(worked):
    assert worked.loss == pytest.approx(sqrt((1 + AGE_COST) * (1 + SEX_COST)) - 1)


def test_granularity_weighs_a_column_by_its_number_of_values(worked):
    assert [column.granularity_loss for column in worked.columns.values()] == [AGE_COST, SEX_COST]
    assert worked.granularity_loss == pytest.approx((4 / 5 * AGE_COST + 1 / 2 * SEX_COST) / (4 / 5 + 1 / 2))


def test_discernibility_charges_a_suppressed_row_the_whole_table(worked):
    assert worked.discernibility == 4**2 + 3**2 + 8
    least = 3 * 2**2 + 1 + 1
    assert worked.discernibility_loss == pytest.approx((33 - least) / (8**2 - least))


def test_the_average_class_leaves_suppressed_rows_out(worked):
    assert (worked.average_class_size, worked.suppressed_share) == (7 / 2, 1 / 8)


def test_non_uniform_entropy_sums_bits_over_the_columns(worked):
    lost = 4 * log2(4 / 2) + 2 * log2(3 / 2) + log2(3 / 1)
    ages, sexes = 8 * log2(4), 5 * log2(8 / 5) + 3 * log2(8 / 3)
    assert [column.entropy_loss for column in worked.columns.values()] == pytest.approx([lost / ages, 0])
    assert worked.entropy_loss == pytest.approx(lost / (ages + sexes))


def test_a_worked_case_without_hierarchies():
    ids = list("pqrst")
    original = original_of({"id": ids, "age": [20, 21, 30, 40, 50], "town": list("ABCCD")}, ["age", "town"])
    cells = {
        "id": ids,
        "age": ["[20, 30)"] * 2 + ["30-40"] * 2 + ["*"],
        "town": ["North"] * 2 + ["C", "C", "*"],
    }
    quality = measure_quality(release_of(cells, original))
    assert quality.suppressed_share == pytest.approx(1 / 5)
    assert (quality.discernibility, quality.average_class_size) == (4 + 4 + 5, 2)
    assert quality.columns["age"].granularity_loss == pytest.approx((4 * 1 / 4 + 1) / 5)
    assert quality.columns["town"].granularity_loss == pytest.approx((2 * 1 / 3 + 1) / 5)
    assert [column.entropy_bits for column in quality.columns.values()] == pytest.approx([4, 2])


def test_an_unchanged_table_with_empty_cells_loses_nothing():
    cells = {"age": [20, None, 30, 30], "town": ["A", "B", "", "B"]}
    quality = measure_quality(release_of(cells, original_of(cells, cells)))
    assert (quality.loss, quality.entropy_loss, quality.discernibility_loss) == (0, 0, 0)


def test_noise_is_not_mistaken_for_no_loss():
    document = plain(make_release(original_of(people(), ["age"]), make_method(method="noise")).quality)
    assert document["entropy_loss"] is None
    assert "replaced" in document["granularity_loss_reason"]
