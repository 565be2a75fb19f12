"""Columns that only the release has."""

import numpy as np
import pytest

from tests.anonymization.tables import original_of, release_of
from tests.disclosure.tables import NAMED, found, loaded, shuffled, skipped, survey
from utility_core.disclosure import wording
from utility_core.disclosure.verdict import safety

OWN = survey(1500)
BANDED = OWN[[*NAMED, "ill"]].assign(age=[f"{low}-{low + 19}" for low in OWN["age"] // 20 * 20])


def risk_with(**added):
    return loaded(shuffled(BANDED.assign(**added)), OWN)


def test_a_renamed_column_singles_people_out_as_under_its_old_name():
    renamed, alone = risk_with(beats=OWN["pulse"]), ~BANDED.assign(beats=OWN["pulse"]).duplicated(keep=False)
    assert renamed.singled_out_share == pytest.approx(alone.mean())
    assert renamed.singled_out_share == pytest.approx(risk_with(pulse=OWN["pulse"]).singled_out_share)
    assert renamed.original_singled_out_share >= renamed.singled_out_share
    finding = found(renamed, "unique_outside_qi")
    assert (finding.columns[0], finding.remedy.label) == ("beats", "Remove 'beats' from the file")
    assert "'beats'" in skipped(renamed)["copied_rows"]


@pytest.mark.parametrize(
    ("cells", "severity"),
    [
        (2024 - OWN["age"], "stop"),
        (np.datetime64("2024-01-01") - (OWN["age"] * 365 + OWN.index % 365).to_numpy(), "stop"),
        ("aged " + OWN["age"].astype(str), "stop"),
        (OWN["age"] // 10, "caution"),
    ],
)
def test_a_column_that_shows_a_banded_one_more_exactly_is_found_without_true_pairs(cells, severity):
    finding = found(risk_with(extra=cells), "derivable")
    assert (finding.severity, finding.columns) == (severity, ("age", "extra"))


def test_what_tools_add_for_their_own_use_is_no_finding():
    classes = BANDED.groupby(NAMED)
    by_class = risk_with(group=classes.ngroup(), fk=classes["ill"].transform("size"))
    counted = loaded(BANDED.sort_values("age").assign(X=range(1, 1501)), OWN)
    for risk in (by_class, counted):
        assert (found(risk, "derivable"), found(risk, "unique_outside_qi")) == (None, None)
    assert found(risk_with(other=OWN["height"]), "derivable") is None


def test_a_synthetic_file_with_a_column_that_cannot_be_compared_is_never_green():
    fresh = survey(1500, seed=1)
    risk = loaded(fresh.rename(columns={"income": "pay"}), OWN)
    assert (risk.kind, safety(risk).tone) == ("synthetic", "neutral")
    assert wording.risk_sentence(risk).startswith("The rows seem synthetic")
    assert "'pay'" in wording.not_checked_sentence(risk)


def test_a_missing_quasi_identifier_is_told_its_possible_new_name():
    release = release_of(BANDED.rename(columns={"sex": "gender"}), original_of(OWN, NAMED))
    assert "renamed to one of 'gender'" in release.warnings[0]


def test_a_column_that_follows_from_published_ones_tells_nothing_of_a_band():
    joined = BANDED["age"] + BANDED["region"] + BANDED["sex"] + BANDED["ill"]
    assert found(risk_with(cell=joined), "derivable") is None


def test_a_number_for_each_class_is_no_persons_key():
    classes = (BANDED["age"] + OWN["pulse"].floordiv(5).astype(str)).rename("group")
    release = OWN[["sex", "ill"]].assign(
        age=BANDED["age"], pulse=[f"{p // 5 * 5:g}-{p // 5 * 5 + 4:g}" for p in OWN["pulse"]]
    )
    release["eq_class"] = release.groupby([classes, "sex"]).ngroup()
    risk = loaded(shuffled(release), OWN, ["age", "sex", "pulse"])
    assert (found(risk, "repeated_person"), risk.k_in_people or None) == (None, None)


@pytest.mark.parametrize("release", [BANDED.assign(age="*"), BANDED.drop(columns="age")])
def test_a_hidden_columns_very_values_under_another_name_are_a_stop_in_any_order(release):
    finding = found(loaded(shuffled(release.assign(years=OWN["age"])), OWN), "derivable")
    assert (finding.severity, finding.columns) == ("stop", ("age", "years"))
    assert found(loaded(shuffled(release.assign(beats=OWN["pulse"])), OWN), "derivable") is None
