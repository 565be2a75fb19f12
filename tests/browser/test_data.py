import io

import pyreadstat

from tests.browser.columns import set_missing_codes, set_role
from tests.samples import people
from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.write import write_table


def test_columns_are_edited_in_place_and_an_spss_file_comes_back_as_one(visit, tmp_path):
    frame = people(200)[["age", "sex", "y"]].assign(pay=[999, 10, 20, 30] * 50)
    write_table(read_table(frame), tmp_path / "people.sav")
    visitor = visit()
    visitor.upload("Original table", tmp_path / "people.sav")
    visitor.sees("Quasi-identifiers: 'age', 'sex'. Target: 'y'.")
    set_role(visitor, 3, "Target, sensitive")
    visitor.sees("Target: 'pay'. Sensitive: 'pay'.")
    visitor.sees("mark them as missing")
    set_missing_codes(visitor, 3, "999")
    set_role(visitor, 3, "–")

    visitor.go("Anonymise")
    visitor.sees("Quasi-identifiers: 'age', 'sex'.")
    path = visitor.download("Download the release", tmp_path)
    release, about = pyreadstat.read_sav(io.BytesIO(path.read_bytes()), user_missing=True)
    assert path.suffix == ".sav" and sorted(release.pay) == sorted(frame.pay)
    assert about.missing_ranges == {"pay": [{"lo": 999, "hi": 999}]}
