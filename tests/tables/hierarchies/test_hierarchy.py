import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.anonymization.tables import original_of
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.api.arguments import read_original
from utility_core.cli.main import main
from utility_core.errors import InputError
from utility_core.tables.hierarchies.automatic import build_hierarchy
from utility_core.tables.hierarchies.hierarchy import read_hierarchy
from utility_core.tables.original import Original
from utility_core.tables.receipt import original_receipt

ROWS = [["1", "[1, 2]", "*"], ["2", "[1, 2]", "*"], ["3", "Größer", "*"]]
TEXT = "".join(";".join(row) + "\n" for row in ROWS)


def built(values, **roles):
    return build_hierarchy(original_of({"x": values}, "x", **roles).column("x"))


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        "".join(f";{line}\n" for line in TEXT.splitlines()).encode(),
        TEXT.replace("\n", ";\r\n").encode("utf-8-sig"),
        TEXT.replace(";", "\t").encode("utf-16"),
        TEXT.replace("[1, 2]", '"[1, 2]"').replace(";", ", ").encode(),
        ("sep=;\nlevel0;level1;level2\n\n" + TEXT + "1;[1, 2];*").encode(),
    ],
)
def test_files_are_read_however_they_were_saved(content):
    assert read_hierarchy(content).frame().to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;A;*\nb;*\nc;A;*", "line 2: 'b' has 2 cell"),
        ("a;A;*\n\nb;;*", "line 3: 'b' has no label at level 1"),
        ("a;A;*\nb;B;*\na;B;*", "line 3: 'a' becomes 'B' at level 1, but 'A' on line 1"),
        ("a;A;X;*\nb;A;Y;*", "line 2: 'A' becomes 'Y' at level 2"),
        ("town;region;all\na;A;*\nb;A;*", "line 1: 'town' ends in 'all'"),
        ("a\nb\n", "is no hierarchy"),
        ("", "is no hierarchy"),
    ],
)
def test_a_fault_is_reported_by_value_and_line(text, message):
    with pytest.raises(InputError, match=message):
        read_hierarchy(text.encode(), "towns.csv")


@pytest.mark.parametrize(
    ("text", "message"),
    [("a;*\nb;*", "no line for 'c'.*data row 3"), ("Male;*\nFemale;*", "another column.*'Male'")],
)
def test_a_hierarchy_that_does_not_fit_the_column_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        make_release(
            original_of({"x": list("abc")}, "x", {"x": read_hierarchy(text.encode())}), make_method(k=1)
        )


def test_numbers_are_found_however_they_are_spelled():
    original = original_of({"x": ["1.0", "2.00", "3", "3"]}, "x")
    made = make_release(
        Original(original.table, original.roles, {"x": read_hierarchy(TEXT.encode())}), make_method(k=2)
    )
    assert made.table.frame["x"].tolist() == ["[1, 2]", "[1, 2]", "Größer", "Größer"]


def test_numbers_dates_codes_and_categories_each_get_their_own_kind():
    assert built(range(20, 80)).frame().iloc[17].tolist()[:4] == ["37", "[35, 39]", "[30, 39]", "[20, 39]"]
    dates = built([f"{year}-{month:02}-15" for year in range(1970, 2000) for month in (1, 8)])
    assert "[1980-01-01, 1989-12-31]" in dates.frame().iloc[25].tolist()
    codes = built(["47677", "47678", "47602", "47905", "58000"], kinds={"x": "categorical"})
    assert codes.frame().iloc[1].tolist() == ["47677", "4767*", "476**", "47***", "*"]
    assert built(["a"] * 50 + ["b"] * 48 + ["c", "d"]).frame().iloc[3].tolist() == ["d", "{c, d}", "*"]


@pytest.mark.slow
@given(
    st.one_of(
        st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=40),
        st.lists(st.floats(-1e4, 1e4).map(lambda value: round(value, 4)), min_size=1, max_size=40),
        st.lists(st.dates().map(str), min_size=1, max_size=40),
        st.lists(st.text('AB12;="', min_size=1, max_size=5), min_size=1, max_size=40),
    )
)
def test_a_built_hierarchy_is_a_valid_file(values):
    hierarchy = built(values)
    assert read_hierarchy(hierarchy.to_bytes()).frame().equals(hierarchy.frame())


def test_two_spellings_of_a_label_are_one_group():
    hierarchy = read_hierarchy(
        "a;WEST;All\nb;West;ALL\nc;Far East;All\nd;Far\xa0East;All\n".encode(), "h.csv"
    )
    assert hierarchy.frame()["Level 1"].tolist() == ["West", "West", "Far East", "Far East"]
    assert set(hierarchy.levels[2]) == {"All"}
    assert "'WEST' as 'West'" in hierarchy.warnings[0]


@pytest.mark.parametrize("text", ["1;a;X;*\n2;A;Y;*\n", "a;a;*\nA;A;*\n"])
def test_labels_that_the_file_tells_apart_stay_apart(text):
    hierarchy = read_hierarchy(text.encode())
    assert (hierarchy.levels[1].tolist(), hierarchy.warnings) == (["a", "A"], ())


def test_a_value_finds_its_line_in_another_case_or_with_a_no_break_space():
    column = original_of({"x": ["St Gallen", "bern", "thun"]}, "x").column("x")
    hierarchy = read_hierarchy("Bern;*\nSt\xa0Gallen;*\nThun;*\nthun;*\n".encode())
    assert dict(zip(column.labels, hierarchy.places(column), strict=True)) == {
        "St Gallen": 1,
        "bern": 0,
        "thun": 3,
    }
    with pytest.raises(InputError, match="no line for 'bern'"):
        read_hierarchy(b"Bern;*\nBERN;*\nSt Gallen;*\nthun;*\n").places(column)


def test_a_list_of_names_with_blanks_is_no_hierarchy():
    with pytest.raises(InputError, match="is no hierarchy"):
        read_hierarchy(b"New York\nSan Diego\n")


def test_a_hierarchys_encoding_is_in_the_receipt_and_can_be_overruled(tmp_path, capsys):
    table, file = tmp_path / "t.csv", tmp_path / "h.csv"
    table.write_text("town,n\n" + "Brașov,1\nIași,2\n" * 3, encoding="utf-8")
    file.write_bytes("Brașov;*\nIași;*\n".encode("iso8859_16"))
    command = ["risk", str(table), "--original", str(table), "--qi", "town", "--hierarchy", f"town={file}"]
    assert main(command) == 2
    assert "set the file's encoding: it was read as" in capsys.readouterr().err
    assert main([*command, "--encoding", "h.csv=iso8859_16"]) != 2
    original = read_original(
        table,
        {"quasi_identifiers": ["town"], "hierarchies": {"town": read_hierarchy(file, encoding="iso8859_16")}},
    )
    assert "Hierarchies read as iso8859_16: 'h.csv'." in original_receipt(original).sentences
