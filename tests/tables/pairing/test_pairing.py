import numpy as np
import pandas as pd
import pytest

from tests.samples import QI, evaluate, generalised, people, release_of
from utility_core import InputError
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles

ORIGINAL = people(1500)
RELEASE = generalised(ORIGINAL)
KEPT = RELEASE[RELEASE.sex != "*"]


def mixed(frame, seed=0):
    return frame.sample(frac=1, random_state=seed)


def plain(frame):
    return frame.reset_index(drop=True)


def assert_fits(pairing, release, original=ORIGINAL):
    rows = pairing.original_rows
    assert len(set(rows)) == len(release)
    for name in set(release.columns) & {"y", "job", "hours", "sex", "town"}:
        shown = (release[name] != "*").to_numpy()
        assert (original[name].to_numpy()[rows] == release[name].to_numpy())[shown].all()


def test_rows_in_place_pair_by_position():
    pairing = release_of(ORIGINAL, RELEASE).pairing
    assert (pairing.method, pairing.exact) == ("position", True)


@pytest.mark.parametrize(("name", "first"), [("index", 0), ("", 0), ("", 1), ("row", 1)])
def test_row_numbers_pair_by_id(name, first):
    release = mixed(KEPT)
    content = release.set_axis(release.index + first).to_csv(index_label=name).encode()
    pairing = release_of(ORIGINAL, content).pairing
    assert pairing.method == "id"
    assert pairing.original_rows.tolist() == release.index.tolist()


def test_a_shared_id_column_pairs_by_id():
    ids = [f"P{n:04}" for n in np.random.default_rng(0).permutation(len(ORIGINAL))]
    release = mixed(RELEASE.assign(pid=ids))
    pairing = release_of(ORIGINAL.assign(pid=ids), plain(release)).pairing
    assert (pairing.id_column, pairing.original_rows.tolist()) == ("pid", release.index.tolist())


@pytest.mark.parametrize("named", [None, "pid"])
def test_an_id_renumbered_after_a_shuffle_is_not_believed(named):
    numbers = range(len(ORIGINAL))
    release = plain(mixed(RELEASE)).assign(pid=numbers)
    pairing = release_of(ORIGINAL.assign(pid=numbers), release, id_column=named).pairing
    assert pairing.method == "matching"
    assert any("contradict" in warning for warning in pairing.warnings) == bool(named)
    assert_fits(pairing, release)


def test_dropped_rows_pair_as_a_subsequence_and_count_as_suppressed():
    release = release_of(ORIGINAL, plain(KEPT))
    assert release.pairing.method == "subsequence"
    assert release.pairing.original_rows.tolist() == KEPT.index.tolist()
    assert release.dropped_rows == (ORIGINAL.town == "f").sum()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_any_order_and_subset_is_paired_with_rows_that_fit(seed):
    random = np.random.default_rng(seed)
    original = people(int(random.integers(40, 900)), int(random.integers(2, 5)), seed)
    release = generalised(original, int(random.choice([5, 20])))
    release = release.drop(columns=[c for c in ("job", "hours") if random.random() < 0.5])
    release = release[release.sex != "*"] if seed % 2 else release
    release = plain(release.sort_values(QI) if seed % 3 else mixed(release, seed))
    pairing = release_of(original, release).pairing
    assert pairing.method == "matching"
    assert_fits(pairing, release, original)


def test_a_lopsided_target_does_not_confirm_a_shuffle():
    original = ORIGINAL.assign(y=np.where(np.arange(len(ORIGINAL)) % 40, "no", "yes"))[[*QI, "y"]]
    release = plain(mixed(original.assign(age="*", sex="*", town=original.town.map(lambda t: f"near {t}"))))
    pairing = release_of(original, release).pairing
    assert pairing.method == "matching"
    assert (original.y.to_numpy()[pairing.original_rows] == release.y).all()


def test_tables_both_sorted_by_the_target_are_not_paired_by_position():
    original = plain(ORIGINAL.sort_values("y"))
    release = plain(mixed(generalised(original)).sort_values("y", kind="stable"))
    pairing = release_of(original, release).pairing
    assert pairing.method == "matching"
    assert_fits(pairing, release, original)


@pytest.mark.parametrize("moved", [20, 150, 700])
def test_a_partly_shuffled_release_is_matched(moved):
    release = plain(pd.concat([mixed(RELEASE[:moved]), RELEASE[moved:]]))
    pairing = release_of(ORIGINAL, release).pairing
    assert pairing.method == "matching"
    assert_fits(pairing, release)


def test_noise_and_perturbed_labels_in_place_pair_by_position():
    random = np.random.default_rng(0)
    noisy = ORIGINAL[["age", "y"]].assign(age=ORIGINAL.age + random.normal(0, 9, len(ORIGINAL)))
    assert release_of(ORIGINAL, noisy).pairing.method == "position"
    flipped = ORIGINAL.y.mask(random.random(len(ORIGINAL)) < 0.1, "c1")
    assert release_of(ORIGINAL, noisy.assign(y=flipped)).pairing.method == "position"
    assert release_of(ORIGINAL, RELEASE.assign(y=flipped)).pairing.method == "position"


def test_counts_are_expanded_but_class_sizes_are_not():
    grouped = RELEASE.groupby([*QI, "y"]).size().reset_index(name="count")
    release = release_of(ORIGINAL, grouped)
    assert (release.table.rows, release.pairing.method) == (len(ORIGINAL), "matching")
    sized = RELEASE.assign(count=RELEASE.groupby(QI).y.transform("size"))
    assert release_of(ORIGINAL, sized).pairing.method == "position"


def test_end_columns_and_flags_are_one_range_and_one_set():
    wide = pd.get_dummies(ORIGINAL, columns=["town"]).assign(
        age_min=lambda f: f.age - 2, age_max=lambda f: f.age + 4
    )
    wide.loc[ORIGINAL.town == "a", "town_b"] = True
    release = release_of(ORIGINAL, wide.drop(columns="age"))
    assert (release.column("age").row_values() == ORIGINAL.age + 1).all()
    town = release.column("town")
    assert [town.show(value) for value in town.row_values()] == ORIGINAL.town.replace("a", "a,b").tolist()


def test_respelled_columns_are_found_and_an_absent_one_is_suppressed():
    release = release_of(ORIGINAL, RELEASE.drop(columns="town").rename(columns=str.upper).iloc[:, ::-1])
    assert release.pairing.method == "position"
    assert release.column("town").missing.all()
    assert "lacks 'town'" in release.warnings[0]


@pytest.mark.slow
@pytest.mark.parametrize("rows", [900, 1500, 2000])
def test_fresh_rows_from_the_same_population_are_unpaired(rows):
    result = evaluate(ORIGINAL, people(rows, seed=5)).releases[0]
    assert (result.paired, result.suppressed_rows) == (False, max(0, 1500 - rows))
    assert "unpaired" in result.verdict().sentence


def test_invented_rows_beside_the_true_target_are_unpaired_and_never_kept():
    invented = ORIGINAL[[*QI, "y"]].assign(
        age=np.where(ORIGINAL.y == "c1", 20.5, 70.5), sex="F", town=plain(mixed(ORIGINAL)).town
    )
    result = evaluate(ORIGINAL, invented).releases[0]
    assert result.classifiers["naive_bayes"].output.auc == 1
    assert result.verdict().status == "lost"
    assert not result.paired


def test_a_release_of_another_table_is_said_to_be():
    other = people(1400, seed=3).assign(age=lambda f: f.age + 500, town=lambda f: f.town + "x")
    assert any("another table" in warning for warning in release_of(ORIGINAL, other).pairing.warnings)
    with pytest.raises(InputError, match="another table"):
        release_of(ORIGINAL, pd.DataFrame({"p": [1], "q": [2]}))


def test_an_id_like_feature_and_a_giveaway_are_warned_of():
    original = ORIGINAL.assign(pid=range(len(ORIGINAL)), copy=ORIGINAL.y.str.upper())
    warnings = " ".join(evaluate(original, original, qi=["pid", "copy", "age"]).warnings)
    assert "'pid' differs in nearly every row" in warnings
    assert "'copy' gives the target away" in warnings
    assert "'age'" not in warnings


@pytest.mark.parametrize("name", ["total", "Anzahl", 0])
def test_a_count_under_any_name_is_known_by_its_sum(name):
    grouped = RELEASE.groupby([*QI, "y"]).size().reset_index(name=name)
    assert release_of(ORIGINAL, grouped).table.rows == len(ORIGINAL)
    assert release_of(ORIGINAL, grouped.drop(columns=name)).warnings[0].parameters == ("count_column",)


RECODINGS = {
    "top-coding": lambda age: age.clip(upper=70),
    "lower bounds": lambda age: age // 10 * 10,
    "band codes": lambda age: age // 10,
    "z-scores": lambda age: ((age - age.mean()) / age.std()).round(3),
}


@pytest.mark.slow
@pytest.mark.parametrize("columns", [["age"], QI])
@pytest.mark.parametrize("recoding", RECODINGS)
def test_shuffled_recoded_numbers_give_their_twins_intervals_and_real_rows(recoding, columns):
    original = ORIGINAL[[*columns, "y"]]
    release = original.assign(age=RECODINGS[recoding](original.age))
    twin, shuffled = evaluate(original, [release, plain(mixed(release))], qi=columns).releases
    assert shuffled.pairing_method == "matching"
    widths = []
    for own in (result.classifiers["naive_bayes"] for result in (twin, shuffled)):
        assert own.real.auc == own.output.auc
        widths.append(own.differences["auc"].high - own.differences["auc"].low)
    assert widths[1] == pytest.approx(widths[0], rel=0.25, abs=1e-3)


def test_a_match_that_could_not_use_a_column_says_that_its_intervals_are_wide():
    noisy = ORIGINAL.assign(age=ORIGINAL.age + np.random.default_rng(0).normal(0, 9, len(ORIGINAL)))
    assert "intervals are wider" in release_of(ORIGINAL, plain(mixed(noisy))).warnings[0]


def test_one_column_that_fits_in_any_order_pairs_nothing():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "bmi": random.integers(1500, 4000, 300) / 100,
            "age": random.integers(20, 80, 300),
            "sex": random.choice(["F", "M"], 300),
            "pay": random.integers(0, 500, 300),
        }
    )
    original = Original(read_table(frame), Roles(quasi_identifiers=("age", "sex")))
    invented = frame.apply(lambda column: random.permutation(column.to_numpy()))
    assert Release(read_table(invented), original).pairing.method == "unpaired"
    order = random.permutation(300)
    swapped = frame.assign(bmi=random.permutation(frame.bmi.to_numpy())).iloc[order].reset_index(drop=True)
    assert (Release(read_table(swapped), original).pairing.original_rows == order).mean() > 0.95
