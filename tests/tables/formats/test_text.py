import pytest
from hypothesis import given
from hypothesis import strategies as st

from utility_core import InputError
from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.text import decode
from utility_core.tables.receipt import describe_reading
from utility_core.tables.table import ReadOptions

PLAIN = "town,age\n" + "Bern,41\n" * 600_000
TOWNS = {
    "cp1252": ["Zürich", "Genève", "São Paulo", "€5"],
    "cp1250": ["Łódź", "Gdańsk", "Białystok"],
    "cp1251": ["Москва", "Новосибирск", "Екатеринбург"],
    "cp1253": ["Αθήνα", "Πάτρα"],
    "cp932": ["東京都", "大阪府", "北海道", "さいたま市"],
}


def lines(towns):
    return "".join(f"{town},{age}\n" for age, town in enumerate(towns))


@pytest.mark.parametrize("above", ["town,age\n", PLAIN], ids=["at once", "late"])
@pytest.mark.parametrize("encoding", TOWNS)
def test_code_pages_are_read_with_a_sample_to_check(encoding, above):
    text = above + lines(TOWNS[encoding] * 5)
    read = decode(text.encode(encoding), "f.csv")
    assert (read.content == text.encode(), read.encoding) == (True, encoding)
    assert TOWNS[encoding][0] in read.warnings[0]
    assert TOWNS[encoding][0] not in read.warnings[0].discreet


@pytest.mark.parametrize("last", ["", "é", "£", "東", "😀", "\x1b"])
def test_utf_8_is_right_however_late_its_first_accent(last):
    content = f"{PLAIN}x{last},1\n".encode()
    assert decode(content, "f.csv") == (content, "utf-8", ())


@given(
    st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn", "Co", "Cf"]), max_size=30),
    st.integers(0, 300),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"]),
)
def test_any_unicode_text_is_read_with_or_without_a_mark(cell, rows, encoding):
    text = "town,age\n" + "Bern,41\n" * (rows + 10) + f"{cell},1\n"
    assert decode(text.encode(encoding), "f.csv") == (text.encode(), encoding, ())


@pytest.mark.parametrize("padding", [b"\x1a", b"\x00" * 50])
def test_padding_after_the_last_line_is_no_data(padding):
    assert decode(b"a,b\n1,2\n" + padding, "f.csv") == (b"a,b\n1,2\n", "utf-8", ())


@pytest.mark.parametrize(
    ("written", "given", "message"),
    [
        ("cp1252", "utf-8", "'f.csv', line 600,002, is not utf-8"),
        ("utf-8", "ascii", "'f.csv', line 600,002, is not ascii"),
        ("utf-8", "utf-16", "'f.csv', line .*, is not utf-16"),
        ("cp1252", "utf-16", "'f.csv', line .*, is not utf-16"),
        ("utf-16", "cp1252", "'f.csv' is not a text file.*true encoding"),
        ("utf-8", "klingon", "'klingon' is no encoding"),
        ("utf-8", "hex", "'hex' is no encoding"),
    ],
)
def test_a_wrong_encoding_is_refused(written, given, message):
    with pytest.raises(InputError, match=message) as refusal:
        decode(f"{PLAIN}Zürich,1\n".encode(written), "f.csv", given)
    assert refusal.value.parameters == ("encoding",)


def test_a_given_code_page_overrules_but_shows_what_it_does_to_utf_8():
    assert "ZÃ¼rich" in decode("Zürich,1\n".encode(), "f.csv", "cp1252").warnings[0]
    table = read_table("pay,n\n£31000,1\n".encode("cp1252"), options=ReadOptions(encoding="cp1252"))
    assert (table.frame.pay[0], table.reading.warnings) == ("£31000", ())
    assert "cp1252" in describe_reading(table)[0]
