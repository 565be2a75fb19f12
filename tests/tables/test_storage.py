import io
import json
from dataclasses import replace

import pandas as pd
import pytest

from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.write import table_bytes
from utility_core.tables.reading import Variable
from utility_core.tables.storage import restore_table, store_table

CELLS = {
    "x": ["02134", "10001", "94110"],
    "zip": ["2134", "10001", "94110"],
    "diagnosis": ["250.01", "428", "V45"],
    "age": ["07", "41", "NA"],
    "hotel": ["**", "***", "*"],
    "born": ["1980-01-01T00:00:00+01:00"] * 3,
    "town": ["NA", "?", ""],
}


def through_files(stored):
    frames = {key: pd.read_parquet(io.BytesIO(stored[key].to_parquet())) for key in ("cells", "raw")}
    return json.loads(json.dumps(stored | dict.fromkeys(frames))) | frames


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
    assert table_bytes(again, "o.csv", again) == "town;n\r\nŁódź ;1\r\nGdańsk;\r\n".encode("cp1250")
    assert "Łódź" not in again.reading.warnings[0].discreet


@pytest.mark.parametrize(
    "damage",
    [
        {"name": 3},
        {"raw": pd.DataFrame({"x": ["a"]})},
        {"options": {"decimal": "?"}},
    ],
)
def test_damage_is_a_value_error(damage):
    with pytest.raises(ValueError):
        restore_table(store_table(read_table(pd.DataFrame(CELLS))) | damage)
