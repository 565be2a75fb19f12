import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import utility_core
from tests.anonymization.tables import original_of, people
from tests.samples import SECRET
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.anonymization.synthesis.sequence import closest_pairs
from utility_core.errors import InputError


def synthesised(frame, qis=("age",), leaf_size=10, secret=SECRET, **roles):
    made = make_release(
        original_of(frame, qis, **roles), make_method("cart", leaf_size=leaf_size), secret=secret
    )
    return made.table.frame.astype(str), made


@pytest.mark.slow
def test_types_blanks_dates_and_patterns_are_kept():
    frame = people(2000)
    frame["height"] = frame["height"].where(frame["job"] != "cook")
    table, made = synthesised(frame, target="ill", identifiers="name")
    assert list(table) == ["age", "height", "town", "born", "job", "ill"]
    assert table["age"].str.fullmatch(r"\d\d").all()
    assert table["born"].str.fullmatch(r"19\d\d-\d\d-\d\d").all()
    assert table["height"].str.fullmatch(r"(\d{3}(\.\d)?)?").all()
    assert ((table["height"] == "") == (table["job"] == "cook")).mean() > 0.95
    assert roc_auc_score(table["ill"], table["age"].astype(int)) == pytest.approx(
        roc_auc_score(frame["ill"], frame["age"]), abs=0.02
    )
    assert not made.table.in_original_order


def test_keys_identifiers_and_ids_are_left_out_and_weights_stay_usable():
    rows = np.arange(400)
    frame = people().assign(who=rows // 2, home=rows // 4, key=rows % 350, weight=(rows % 97) + 0.5, id=rows)
    roles = {"person": "who", "household": "home", "id_column": "key", "sample_weight": "weight"}
    table, _ = synthesised(frame, identifiers="town", **roles)
    assert list(table) == ["age", "height", "born", "job", "ill", "weight"]
    assert table["weight"].astype(float).mean() == pytest.approx(frame["weight"].mean(), rel=0.05)


@pytest.mark.parametrize("secret", "abc")
def test_no_rare_number_is_handed_on_and_an_outlier_leaves_no_trace(secret):
    pay = np.random.default_rng(0).lognormal(10, 0.5, 1000).round()
    pay[:300], pay[-1] = 0, 9_876_543
    drawn = synthesised(people(1000).assign(pay=pay), secret=SECRET + secret)[0]["pay"].astype(float)
    assert set(drawn) & set(pay) == {0}
    assert drawn.max() <= np.sort(pay)[-5]
    assert (drawn == 0).mean() == pytest.approx(0.3, abs=0.04)
    assert drawn[drawn > 0].mean() == pytest.approx(pay[300:-1].mean(), rel=0.05)


def test_tiny_numbers_are_not_rounded_away():
    drawn = synthesised(people().assign(dose=np.linspace(1e-15, 3e-15, 400)))[0]["dose"].astype(float)
    assert drawn.mean() * 1e15 == pytest.approx(2, rel=0.05)


def test_a_rare_label_code_or_spelling_is_never_written():
    frame = people(1000).assign(code=["1", "2", "9", "2"] * 250)
    frame.loc[:3, "job"], frame.loc[4, "code"], frame.loc[5, "code"] = "astronaut", "5", "2.0"
    table, _ = synthesised(frame)
    assert (set(table["job"]), set(table["code"])) == ({"cook", "nurse", "smith"}, {"1", "2", "9"})


def test_many_rare_labels_become_blanks_with_a_warning():
    street = [f"street {n}" if n % 4 == 0 else "high street" for n in range(400)]
    table, made = synthesised(people().assign(street=street))
    assert set(table["street"]) == {"high street", ""}
    assert "About 25% of 'street' is left blank" in made.output.warnings[0]


def test_rarity_is_counted_in_people():
    frame = people().assign(who=np.maximum(np.arange(400), 29))
    frame.loc[:29, "job"] = "astronaut"
    assert "astronaut" in set(synthesised(frame)[0]["job"])
    assert "astronaut" not in set(synthesised(frame, person="who")[0]["job"])


def test_a_leaf_counts_people_so_repeated_rows_are_not_copied():
    random = np.random.default_rng(0)
    once = pd.DataFrame({name: random.choice(list("abcdefgh"), 150) for name in "uvwxyz"})
    frame = once.assign(who=range(150)).loc[once.index.repeat(20)].reset_index(drop=True)

    def copied(frame, **roles):
        return len(synthesised(frame, "u", **roles)[0].merge(once.drop_duplicates())) / len(frame)

    assert copied(frame.drop(columns="who")) > 0.9
    assert max(copied(frame, person="who"), copied(frame, identifiers="who")) < 0.1


def test_a_secret_repeats_the_release():
    first, again, other = (synthesised(people(), secret=SECRET + secret)[0] for secret in "aab")
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(("rows", "leaf_size", "message"), [(9, 2, "too few"), (40, 41, "at most 40")])
def test_too_few_people_are_refused(rows, leaf_size, message):
    with pytest.raises(InputError, match=message):
        synthesised(people(rows), leaf_size=leaf_size)


def test_the_smallest_table_with_constant_and_empty_columns_works():
    table, _ = synthesised(people(10).assign(one=1, none=""), leaf_size=2)
    assert (set(table["one"]), set(table["none"]), len(table)) == ({"1"}, {""}, 10)


def test_found_constraints_are_kept_and_so_are_the_lengths_of_stay(stays):
    table, _ = synthesised(stays)
    total, *parts = (table[name].astype(int) for name in ("total", "board", "drugs", "other costs"))
    assert (total == sum(parts)).all()
    assert ((table["job"] == "") == (table["age"].astype(int) < 16)).all()
    assert (table["births"][table["sex"] == "m"] == "").all()
    assert set(zip(table["town"], table["region"], strict=True)) == set(
        zip(stays["town"], stays["region"], strict=True)
    )
    nights = (pd.to_datetime(table["discharged"]) - pd.to_datetime(table["admitted"])).dt.days
    assert (nights.min(), nights.max(), nights.mean()) == (0, 11, pytest.approx(5.5, abs=0.5))


def test_a_declared_constraint_is_kept_even_where_the_original_breaks_it(stays):
    constraints = ["if age > 70 then job != 'cook'", "board + drugs <= 7000", "discharged - admitted < 9"]
    table, _ = synthesised(stays, constraints=constraints)
    assert len(table) == len(stays)
    assert set(table["job"][table["age"].astype(int) > 70]) == {"clerk", "none"}
    assert (table["board"].astype(int) + table["drugs"].astype(int)).max() <= 7000
    assert (pd.to_datetime(table["discharged"]) - pd.to_datetime(table["admitted"])).dt.days.max() == 8


def test_a_constraint_that_no_row_can_meet_is_named():
    with pytest.raises(InputError, match="Too few synthetic rows meet 'age > 500'"):
        synthesised(people(), constraints=["age > 500"])


@pytest.mark.parametrize("days", [5, 1000])
def test_weekdays_and_opening_hours_are_kept(days):
    random = np.random.default_rng(0)
    day = random.choice(pd.bdate_range("2024-01-01", periods=days), 600)
    real = pd.Series(day + pd.to_timedelta(random.integers(8 * 60 + 30, 17 * 60, 600), "min"))
    table, _ = synthesised(people(600).assign(seen=real.dt.strftime("%Y-%m-%d %H:%M"), day=real.dt.date))
    seen = pd.to_datetime(table["seen"])
    assert (seen.dt.day_of_week.max(), pd.to_datetime(table["day"]).dt.day_of_week.max()) == (4, 4)
    assert seen.dt.strftime("%H:%M").between("08:30", "16:59").all()
    assert (seen.dt.hour < 12).mean() == pytest.approx((real.dt.hour < 12).mean(), abs=0.04)
    assert days == 5 or not set(seen) & set(real)


def test_groups_with_one_mean_keep_their_own_spread():
    random = np.random.default_rng(0)
    town = random.choice(["mixed", "middling"], 2000)
    age = np.where(town == "mixed", random.choice([20, 21, 79, 80], 2000), random.integers(40, 61, 2000))
    table, _ = synthesised(pd.DataFrame({"town": town, "age": age}))
    assert (table["age"].astype(int).between(40, 60) == (table["town"] == "middling")).all()


def test_no_more_unique_rows_are_copied_than_another_sample_would_hold():
    def sample(seed):
        return pd.DataFrame(
            np.random.default_rng(seed).choice(list("abcdef"), (2000, 6)), columns=list("uvwxyz")
        )

    unique = sample(0).drop_duplicates(keep=False)
    copied, by_chance = (
        len(unique.merge(rows.drop_duplicates())) for rows in (synthesised(sample(0), "u", 2)[0], sample(1))
    )
    assert 0 < copied <= by_chance


def test_what_depends_on_the_length_of_a_stay_still_does(stays):
    def nights(table):
        return (pd.to_datetime(table["discharged"]) - pd.to_datetime(table["admitted"])).dt.days

    table, _ = synthesised(stays.assign(meals=3 * nights(stays) + stays["age"] % 2))
    assert nights(table).corr(table["meals"].astype(int)) > 0.95


def test_a_narrow_table_keeps_all_its_pairs_and_a_wide_one_its_closest_twelve_a_column():
    ties = np.random.default_rng(0).random((200, 200))
    assert closest_pairs(ties[:25, :25]).sum() == 25 * 24 / 2
    ties[150], ties[199, 3] = ties[150] / 1000, 5
    chosen = closest_pairs(ties)
    assert chosen.sum() == 12 * 200 and chosen[199, 3] and not np.triu(chosen).any()
    assert set(np.flatnonzero(chosen[150])) == set(np.argsort(ties[150, :150])[-4:])


def test_an_effect_on_the_target_that_needs_two_columns_at_once_is_kept():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(4, size=(3000, 6)), columns=list("abcdef")).map("wxyz".__getitem__)
    frame["ill"] = np.where((frame["a"] == frame["b"]) ^ (random.random(3000) < 0.4), "yes", "no")
    table, _ = synthesised(frame, qis=("a",), target="ill")
    counts = [one.value_counts(["a", "b", "ill"]) for one in (frame, table)]
    assert (counts[0] - counts[1]).abs().mean() < 2  # a fresh sample's would differ by about 8


def test_one_persons_many_rows_make_no_value_common_though_their_key_is_only_dropped():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"patient_no": [f"P{7 * n}" for n in range(400)], "age": random.integers(20, 80, 400)}
    )
    frame["sex"], frame["illness"] = random.choice(["F", "M"], 400), random.choice(["flu", "gout"], 400)
    frame.loc[0, "illness"] = "leprosy"
    visits = pd.concat([frame, *[frame[:1]] * 13], ignore_index=True)
    made = utility_core.anonymize(visits, method="cart", quasi_identifiers=["age", "sex"], drop="patient_no")
    assert "leprosy" not in set(made.table["illness"])
    twice = pd.concat([frame] * 2, ignore_index=True)
    assert "patient_no" not in utility_core.anonymize(twice, method="cart", quasi_identifiers="age").table
