import pytest

from tests.samples import QI, evaluate, people
from utility_core.evaluation.who_pays import group_losses, group_text
from utility_core.tables.receipt import release_receipt

ORIGINAL = people(900)
NO_TOWN = (ORIGINAL.town == "f") | (ORIGINAL.index % 20 == 0)
NO_AGE = (ORIGINAL.index % 30 == 1) & ~NO_TOWN
NO_ROW = ORIGINAL.index >= 890
ORIGINAL["age"] = ORIGINAL.age.mask((ORIGINAL.index % 30 == 2) & ~NO_TOWN)
RELEASE = ORIGINAL.assign(
    town=ORIGINAL.town.mask(NO_TOWN, "*"), age=ORIGINAL.age.mask(NO_AGE), sex="*"
).astype(object)
RELEASE.loc[NO_ROW, QI] = "*"


def test_blanked_cells_count_but_not_missing_ones_nor_a_column_that_everybody_lost():
    evaluation = evaluate(ORIGINAL, RELEASE)
    losses = group_losses(evaluation, evaluation.releases[0], "naive_bayes", "town")
    rows = ORIGINAL.assign(suppressed=NO_TOWN | NO_AGE | NO_ROW, blanked=NO_TOWN | NO_ROW)
    expected = rows.groupby("town")[["suppressed", "blanked"]].mean()
    found = losses.table.set_index("group").loc[expected.index, expected.columns]
    assert found.to_numpy() == pytest.approx(expected.to_numpy())
    assert losses.sentence.startswith("By town, 'f' pays most. 100.0% of it is suppressed wholly or in part")
    assert group_text(losses)["'town' is blank"][0] == "100.0%"


def test_the_receipt_counts_blanked_cells_beside_suppressed_rows():
    sentence = release_receipt(evaluate(ORIGINAL, RELEASE).releases[0].release).sentences[-1]
    towns, ages = (NO_TOWN & ~NO_ROW).sum(), (NO_AGE & ~NO_ROW).sum()
    assert f"{890 + towns + ages:,} cell(s) were blanked" in sentence
    assert f"{towns} of 'town'" in sentence and f"{ages} of 'age'" in sentence
