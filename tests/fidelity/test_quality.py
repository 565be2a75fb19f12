import json

import pytest

from tests.anonymization.tables import adult, arx_hierarchies, original_of, people, release_of
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.fidelity.quality import measure_quality
from utility_core.tables.read import read_table
from utility_core.tables.release import Release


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
        # docs/risk.md gives the difference of definition, which shows only where a column mixes levels.
        assert 1 - quality.entropy_loss == pytest.approx(arx["quality"]["non_uniform_entropy"], abs=0.001)
        for column in (column for column, level in arx["levels"].items() if level == 0):
            theirs = arx["quality_per_attribute"]["non_uniform_entropy"][column]
            assert 1 - quality.columns[column].entropy_loss == pytest.approx(theirs)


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
    document = make_release(original_of(people(), ["age"]), make_method(method="noise")).quality.to_json()
    assert document["entropy_loss"] is None
    assert "replaced" in document["granularity_loss_reason"]
