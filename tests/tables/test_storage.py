import io
import json
from dataclasses import asdict, replace

import pandas as pd
import pytest

from utility_core.tables.cells import hidden_labels
from utility_core.tables.columns import original_column
from utility_core.tables.read import read_table
from utility_core.tables.reading import RULES, Variable
from utility_core.tables.storage import restore_table, store_table, version_1_table
from utility_core.tables.write import table_bytes

CELLS = {
    "x": ["02134", "10001", "94110"],
    "zip": ["2134", "10001", "94110"],
    "diagnosis": ["250.01", "428", "V45"],
    "age": ["07", "41", "NA"],
    "hotel": ["**", "***", "*"],
    "born": ["1980-01-01T00:00:00+01:00"] * 3,
    "town": ["NA", "?", ""],
}
# For each version of the rules: each column's type, how many of its labels hide, and its first value.
READINGS = {
    1: "numeric 0 2134, numeric 0 2134, categorical 0 250.01, numeric 1 7, categorical 3 **, "
    "date 0 1979-12-31",
    2: "categorical 0 02134, categorical 0 2134, categorical 0 250.01, numeric 1 7, categorical 0 **, "
    "date 0 1980-01-01",
}


def through_files(stored):
    frames = {key: pd.read_parquet(io.BytesIO(stored[key].to_parquet())) for key in ("cells", "raw")}
    return json.loads(json.dumps(stored | dict.fromkeys(frames))) | frames


def reading_of(table):
    columns = [original_column(table, name) for name in CELLS]
    return ", ".join(f"{c.kind} {hidden_labels(c).sum()} {c.show(c.row_values()[0])}" for c in columns)


@pytest.mark.parametrize("rules", range(1, RULES + 1))
def test_each_version_of_the_rules_reads_as_it_always_did(rules):
    """If this fails, add a version: studies were saved under these."""
    stored = store_table(read_table(pd.DataFrame(CELLS)))
    stored["reading"]["rules"] = rules
    assert reading_of(restore_table(stored)) == f"{READINGS[rules]}, categorical 1 NA"


def test_a_table_of_format_1_has_the_first_rules():
    table = read_table(pd.DataFrame(CELLS))
    about = {"name": "t", "made_from": None, "reading": {"format": "text"}, "options": asdict(table.options)}
    old = version_1_table(table.frame, about)
    assert reading_of(old).startswith(READINGS[1])
    assert old.digest == table.digest and old.interpretation != table.interpretation


def test_a_restored_table_is_read_and_written_alike():
    table = read_table("town;n\r\nŁódź ;1\r\nGdańsk;9\r\n".encode("cp1250"))
    variables = {"n": Variable(value_labels={"9": "Refused"}, missing=("9",), hierarchy=(("1", "*"),))}
    table = replace(table, variables=variables, upload=b"private")
    again = restore_table(through_files(store_table(table)))
    assert (again.digest, again.reading, again.variables, again.upload) == (
        table.digest,
        table.reading,
        variables,
        None,
    )
    assert table_bytes(again, "o.csv", again) == "town;n\r\nŁódź ;1\r\nGdańsk;9\r\n".encode("cp1250")
    assert "Łódź" not in again.reading.warnings[0].discreet


@pytest.mark.parametrize(
    "damage",
    [
        {"name": 3},
        {"raw": pd.DataFrame({"x": ["a"]})},
        {"options": {"decimal": "?"}},
        {"reading": {"rules": 99}},
    ],
)
def test_damage_is_a_value_error(damage):
    with pytest.raises(ValueError):
        restore_table(store_table(read_table(pd.DataFrame(CELLS))) | damage)
