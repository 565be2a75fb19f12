import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.anonymization.tables import original_of, release_of
from tests.disclosure.tables import NAMED, noised, shuffled, survey
from utility_core.provenance.fellegi_sunter import NEAR, UNRELATED
from utility_core.provenance.infer import provenance_of
from utility_core.provenance.search import cheapest


@given(st.integers(0, 10_000), st.integers(3, 400))
def test_the_cheapest_rows_equal_brute_force(seed, rows):
    random = np.random.default_rng(seed)
    cells = random.integers(0, 6, (4, 2, rows)).astype(np.float32)
    low, near = random.integers(0, 6, (2, 9, 4))
    more = random.integers(0, 4, (4, 9, 4))
    terms = np.stack([low, low + more[0] - 1, more[1], near, more[2], near + more[3]], axis=2)
    low, high, at, near, slope, far = terms.transpose(2, 0, 1)[..., None]
    equal = (low <= cells[:, 0]) & (cells[:, 0] <= high)
    expected = np.where(equal, 0, np.minimum(far, near + slope * (cells[:, 1] - at) ** 2)).sum(axis=1)
    costs, found, ties = cheapest(terms.astype(np.float32), cells, 3)
    assert (
        costs.tolist() == np.sort(expected)[:, :3].tolist() == np.take_along_axis(expected, found, 1).tolist()
    )
    assert ties.tolist() == (expected == costs[:, :1]).sum(axis=1).tolist()


def test_em_recovers_how_a_shuffled_file_was_changed():
    own, random = survey(1500), np.random.default_rng(0)
    redrawn = np.where(random.random(1500) < 0.3, random.permutation(own["region"]), own["region"])
    release = shuffled(noised(own, 0.1).assign(region=redrawn))
    provenance = provenance_of(release_of(release, original_of(own, NAMED)))
    model, place = provenance.links.model, provenance.compared.index
    assert model.m[place("region"), UNRELATED] == pytest.approx(0.3, abs=0.06)
    assert provenance.changed_shares["region"] == pytest.approx(np.mean(redrawn != own["region"]), abs=0.04)
    assert provenance.changed_shares["sex"] == 0
    assert model.m[place("income"), NEAR] > 0.9
    assert (model.scale[place("income")], model.by_rank[place("income")]) == (
        pytest.approx(0.1, abs=0.02),
        False,
    )
