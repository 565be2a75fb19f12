import pytest

from benchmarks.linkage import roughened
from tests.anonymization.tables import original_of, release_of
from tests.disclosure.tables import coarse
from utility_core.provenance.attenuation import attenuation
from utility_core.provenance.fellegi_sunter import Cells

OWN = coarse(30_000).drop(columns="age")


def measured(frame, own=OWN):
    original = original_of(own, list(own))
    known = [original.column(name) for name in own]
    shown = list(map(release_of(frame, original).column, own))
    return attenuation(Cells.of(known, known), Cells.of(shown, known), len(frame))


@pytest.mark.parametrize("replaced", [0.1, 0.3, 0.5])
def test_replacing_cells_shrinks_each_pair_by_the_square_of_the_share_kept(replaced):
    tables = measured(roughened(OWN, replaced, 0, 0))
    assert tables.kept == pytest.approx((1 - replaced) ** 2, abs=0.03)
    assert tables.shared <= tables.kept
    assert tables.hides_more_than(0.1)
    assert not tables.hides_more_than(0.9)


def test_other_people_hide_nothing():
    assert not measured(coarse(30_000, seed=1).drop(columns="age")).hides_more_than(0)


def test_columns_drawn_one_by_one_hide_nothing():
    assert not measured(roughened(OWN, 1, 0, 0)).hides_more_than(0)


def test_a_model_that_weakens_associations_and_invents_others_does_not_fit():
    frame = roughened(OWN, 0.3, 0, 0)
    frame[:2000] = [list("wzxwy"), list("zwyzx")] * 1000
    tables = measured(frame)
    assert (tables.weaker, tables.fits) == (True, False)


def test_one_column_has_no_pairs():
    assert measured(OWN[["a"]], OWN[["a"]]) is None
