import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.anonymization.tables import original_of, people
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.errors import InputError


def synthesised(frame, qis=("age",), leaf_size=10, secret="test", **roles):
    made = make_release(
        original_of(frame, qis, **roles), make_method("cart", leaf_size=leaf_size), secret=secret
    )
    return made.table.frame.astype(str), made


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
    drawn = synthesised(people(1000).assign(pay=pay), secret=secret)[0]["pay"].astype(float)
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

    def copied(**roles):
        return len(synthesised(frame, "u", **roles)[0].merge(once.drop_duplicates())) / len(frame)

    assert copied(identifiers="who") > 0.9
    assert copied(person="who") < 0.1


def test_a_secret_repeats_the_release():
    first, again, other = (synthesised(people(), secret=secret)[0] for secret in "aab")
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(("rows", "leaf_size", "message"), [(9, 2, "too few"), (40, 41, "at most 40")])
def test_too_few_people_are_refused(rows, leaf_size, message):
    with pytest.raises(InputError, match=message):
        synthesised(people(rows), leaf_size=leaf_size)


def test_the_smallest_table_with_constant_and_empty_columns_works():
    table, _ = synthesised(people(10).assign(one=1, none=""), leaf_size=2)
    assert (set(table["one"]), set(table["none"]), len(table)) == ({"1"}, {""}, 10)
