import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.disclosure.tables import NAMED, found, loaded, made, noised, shuffled, skipped, survey
from utility_core.disclosure import wording
from utility_core.disclosure.nearest import Points, nearest
from utility_core.disclosure.summary import answer_blocks, figure_blocks
from utility_core.serialise import defined

OWN, FRESH = survey(), survey(seed=1)


@given(st.integers(0, 10_000), st.integers(2, 200), st.sampled_from([1.2, np.inf]))
def test_the_nearest_rows_equal_brute_force(seed, rows, within):
    random = np.random.default_rng(seed)
    axes = np.vstack([random.integers(-4, 5, (2, rows)) / 2, random.integers(-1, 3, (2, rows))])
    points = Points(axes.astype(np.float32), np.array([False, False, True, True]), np.array(list("abcd")))
    gaps = axes[:, :, None] - axes[:, None]
    distances = np.sqrt((gaps[:2] ** 2).sum(axis=0) + 2 * (gaps[2:] != 0).sum(axis=0))
    np.fill_diagonal(distances, np.inf)
    everyone = np.arange(rows)
    result, ordered = nearest(points, points, (everyone, everyone), within=within), np.sort(distances, axis=1)
    near = ordered[:, 0] <= within
    assert result.distance == pytest.approx(np.where(near, ordered[:, 0], np.inf))
    assert distances[everyone, result.row][near] == pytest.approx(ordered[near, 0])
    assert (result.ties == (distances == ordered[:, :1]).sum(axis=1))[near].all()
    assert result.second == pytest.approx(np.minimum(ordered[:, 1], within), rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["in place", "shuffled", "repeated", "padded", "noised"])
@pytest.mark.parametrize(
    ("share", "severity"), [(0, None), (0.04, "caution"), (0.1, "stop"), (0.7, "stop"), (1, "stop")]
)
def test_a_planted_share_of_copies_is_found(form, share, severity):
    count = round(share * len(OWN))
    mixed = pd.concat([OWN[:count], FRESH[count:]], ignore_index=True)
    release = {
        "in place": mixed,
        "shuffled": shuffled(mixed),
        "repeated": shuffled(*[mixed] * 3),
        "padded": shuffled(mixed, survey(1800, seed=2)),
        "noised": shuffled(noised(mixed)),
    }[form]
    risk = loaded(release, OWN)
    assert risk.own_row_share.estimate == pytest.approx(share, abs=0.05)
    assert risk.own_row_share.low <= share <= risk.own_row_share.high
    assert getattr(found(risk, "copied_rows"), "severity", None) == severity


def test_a_copy_with_fresh_ids_is_still_a_copy():
    release = shuffled(OWN, FRESH[:50]).assign(case_id=[f"B{n}" for n in range(650)])
    risk = loaded(release, OWN.assign(case_id=[f"A{n}" for n in range(600)]))
    assert risk.own_row_share.estimate > 0.95


def test_columns_shuffled_one_by_one_are_nobodys_rows():
    random = np.random.default_rng(0)
    for names, kind in ((OWN.columns, "synthetic"), ([*NAMED, "ill"], "undetermined")):
        risk = loaded({name: random.permutation(OWN[name].to_numpy()) for name in names}, OWN[names])
        assert (risk.kind, found(risk, "copied_rows")) == (kind, None)


def test_where_everyone_has_look_alikes_copies_cannot_be_told_from_chance():
    names = ["sex", "region", "ill"]
    risk = loaded(FRESH[names], OWN[names], ["sex", "region"])
    assert (risk.own_row_share.low, risk.own_row_share.high, defined(risk.reidentified_share)) == (0, 1, None)
    assert "cannot be told from chance" in skipped(risk)["copied_rows"]
    assert "cannot be told from chance" in wording.risk_sentence(risk)


def test_the_original_repeated_five_times_has_k_of_one_in_people():
    risk = loaded(pd.concat([OWN] * 5, ignore_index=True), OWN)
    assert (risk.status, risk.k_in_rows, risk.k_in_people) == ("stop", 5, 1)
    assert found(risk, "repeated_person").severity == found(risk, "copied_rows").severity == "stop"
    assert risk.reidentified_share == pytest.approx(len(OWN.drop_duplicates(NAMED)) / len(OWN))
    assert wording.risk_sentence(risk).startswith("Do not publish")


def test_rare_rows_repeated_up_to_k_are_one_person():
    sizes = OWN.groupby(NAMED)["age"].transform("size")
    risk = loaded(OWN.loc[OWN.index.repeat(np.ceil(5 / sizes).astype(int))].reset_index(drop=True), OWN)
    assert (risk.k_in_rows, risk.k_in_people, found(risk, "repeated_person").severity) == (5, 1, "stop")


def test_a_generalised_release_repeated_is_counted_in_people():
    coarse = OWN.assign(age=[f"{age // 5 * 5}-{age // 5 * 5 + 4}" for age in OWN["age"]])
    risk = loaded(shuffled(*[coarse] * 4), OWN)
    assert risk.k_in_rows == 4 * risk.k_in_people == 4 * coarse.groupby(NAMED).size().min()
    assert found(risk, "repeated_person").severity == "stop"


@pytest.mark.parametrize("method", ["mondrian", "mdav"])
def test_a_k_anonymous_release_scores_classes_over_rows_and_has_no_stop(method):
    risk = made(OWN, method=method)
    assert risk.reidentified_share == pytest.approx(risk.equivalence_classes / 600)
    assert risk.original_reidentified_share == pytest.approx(len(OWN.drop_duplicates(NAMED)) / 600)
    assert (risk.kind, risk.status, risk.own_row_share.low) == ("generalised", "caution", 1)


def test_unique_rows_that_a_k_anonymous_release_leaves_unchanged_are_explained():
    frame = OWN.assign(region=OWN["region"].mask(OWN["sex"] == "F", "*"))
    risk = loaded(frame, OWN, ["sex", "region"])
    table, note = answer_blocks(risk, risk, {})[:2]
    shown = {row[1]: row[3] for row in table.rows}
    assert shown["Unique rows left unchanged"] == f"{np.mean(OWN['sex'] == 'M'):.1%}"
    assert f"although k is {frame.groupby(['sex', 'region']).size().min()}" in note.text


def test_noise_scores_its_linked_share_and_light_noise_is_a_stop():
    numbers = OWN[["height", "pulse", "income"]].assign(ill=OWN["ill"])
    light, heavy = (
        loaded(noised(numbers, strength), numbers, numbers.columns[:3], sensitive="ill")
        for strength in (0.02, 1)
    )
    for risk in (light, heavy):
        assert risk.kind == "perturbed"
        assert risk.linked_share <= risk.reidentified_share < risk.linked_share + 0.02
    assert (light.status == "stop", heavy.status == "stop") == (True, False)


def test_a_plain_rotation_is_a_copy():
    risk = made(OWN[["height", "pulse", "income"]], ["height", "pulse", "income"], "rotation")
    assert found(risk, "copied_rows").severity == "stop"


def test_a_synthetic_file_is_not_described_by_k():
    risk = loaded(FRESH, OWN, sensitive="ill")
    assert (risk.kind, risk.status, risk.k) == ("synthetic", "no_finding", 1)
    assert risk.reidentified_share < 0.01
    assert not {"k", "l", "Highest risk", "Disclosed people"} & {
        row[0] for row in figure_blocks(risk)[0].rows
    }
    assert wording.disclosure_sentence(risk) == ""


def test_a_part_of_the_original_exposes_only_its_people():
    risk = loaded(shuffled(OWN[:150]), OWN)
    assert risk.own_row_share.estimate == pytest.approx(0.25, abs=0.01)
    assert risk.reidentified_share == pytest.approx(len(OWN[:150].drop_duplicates(NAMED)) / 600)


def test_repeats_of_a_noised_copy_hide_nobody():
    risk = loaded(pd.concat([noised(OWN)] * 5, ignore_index=True), OWN)
    assert (risk.kind, found(risk, "copied_rows").severity) == ("perturbed", "stop")
    assert risk.reidentified_share_all_columns > 0.95


@pytest.mark.parametrize("scrambled", [["height"], ["pulse", "ill"]])
def test_a_shuffled_copy_with_scrambled_columns_is_still_a_copy(scrambled):
    random = np.random.default_rng(0)
    risk = loaded(shuffled(OWN.assign(**{name: random.permutation(OWN[name]) for name in scrambled})), OWN)
    assert risk.own_row_share.estimate == pytest.approx(1, abs=0.02)
    assert found(risk, "copied_rows").severity == "stop"


def test_real_values_of_one_column_in_invented_rows_are_no_copies():
    assert found(loaded(FRESH.assign(income=OWN["income"][::-1].to_numpy()), OWN), "copied_rows") is None


@pytest.mark.slow
@pytest.mark.parametrize("rows", [len(OWN), round(0.9 * len(OWN))])
def test_a_shuffled_copy_with_heavy_noise_is_not_said_to_expose_nobody(rows):
    own = OWN.assign(job=np.random.default_rng(3).choice(list("abcdefgh"), len(OWN)))
    in_order = loaded(noised(own, 1), own)
    risk = loaded(shuffled(noised(own, 1))[:rows], own)
    assert (risk.kind, risk.own_row_share.estimate) == ("perturbed", rows / len(own))
    assert risk.reidentified_share == pytest.approx(in_order.reidentified_share, abs=0.02)
    assert risk.reidentified_share_all_columns > in_order.reidentified_share_all_columns - 0.1 > 0.1


def test_numbers_that_vary_more_than_the_original_s_leave_copies_unchecked():
    risk = loaded(shuffled(noised(OWN, 1))[:300], OWN)
    assert (risk.kind, "too noisy" in skipped(risk)["copied_rows"]) == ("undetermined", True)
    assert risk.own_row_share.high >= 0.5


def test_a_release_made_for_five_people_has_no_stop_when_it_is_loaded_with_their_key():
    people = OWN[:100].assign(patient=[f"P{n}" for n in range(100)], sex=list("FM") * 50)
    visits = pd.concat([people] * 3, ignore_index=True).assign(pulse=np.arange(300))[
        ["patient", "sex", "pulse"]
    ]
    risk = loaded(visits.drop(columns="patient"), visits, ["sex"], person="patient")
    assert (risk.k, risk.k_in_rows, found(risk, "repeated_person")) == (50, 150, None)
