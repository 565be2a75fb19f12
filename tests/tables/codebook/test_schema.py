import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from utility_core import InputError
from utility_core.tables.codebook.schema import codebook_bytes, codebook_document, read_codebook

PUBLISHED = {
    "title": "A survey",
    "primaryKey": "id",
    "missingValues": ["", {"value": "-9", "label": "Refused"}],
    "constraints": ["age >= 0"],
    "fields": [
        {"name": "id", "type": "string", "constraints": {"unique": True}, "x-note": {"a": [1]}},
        {
            "name": "sex",
            "type": "integer",
            "title": "Sex",
            "description": "As registered",
            "categories": [{"value": 1, "label": "Male"}, {"value": 2}],
        },
        {"name": "grade", "constraints": {"enum": ["low", "high"]}, "categoriesOrdered": True},
        {"name": "age", "type": "integer", "constraints": {"minimum": "0"}, "missingValues": []},
        {"name": "pay", "type": "number", "decimalChar": ",", "constraints": {"maximum": "1.000,5"}},
        {"name": "born", "type": "date", "format": "%d%m%Y", "constraints": {"minimum": "02011970"}},
        {"name": "smokes", "type": "boolean", "trueValues": ["Y", "yes"], "falseValues": ["N"]},
        {"name": "year", "type": "year", "missingValues": [9999]},
    ],
}


@pytest.fixture
def validate(shared):
    return jsonschema.Draft7Validator(json.loads((shared / "census/tableschema.json").read_text())).validate


def test_the_standard_is_read_as_publishers_write_it():
    own = read_codebook(PUBLISHED).variables
    assert [v.kind for v in own.values()] == [
        *["categorical"] * 3,
        *("numeric", "numeric", "date", "categorical", "categorical"),
    ]
    assert (own["sex"].label, own["sex"].categories, own["sex"].missing) == ("Sex", ("1", "2"), ("-9",))
    assert own["sex"].value_labels == {"1": "Male", "-9": "Refused"}
    assert (own["grade"].categories, own["grade"].ordered) == (("low", "high"), True)
    assert (own["age"].missing, own["year"].missing) == ((), ("9999",))
    assert (own["age"].minimum, own["pay"].maximum, own["born"].minimum) == (0, 1000.5, 1)
    assert (own["smokes"].categories, own["smokes"].aliases) == (("N", "Y"), {"yes": "Y"})


def test_what_is_written_is_valid_reads_the_same_and_keeps_unknown_keys(validate, shared):
    for source in (shared / "census/codebook.json", PUBLISHED):
        codebook = read_codebook(source)
        written = json.loads(codebook_bytes(codebook))
        validate(written)
        assert read_codebook(written, codebook.name) == codebook
    assert (written["format_version"], written["constraints"]) == (1, ["age >= 0"])
    assert (written["title"], written["primaryKey"]) == ("A survey", "id")
    assert written["fields"][0] == PUBLISHED["fields"][0]


def test_a_column_of_another_kind_is_still_written_validly(validate):
    codebook = read_codebook(PUBLISHED)
    for kind in ("numeric", "date", "categorical"):
        variables = {name: own.overruled(kind) for name, own in codebook.variables.items()}
        written = codebook_document(type(codebook)(variables=variables))
        validate(written)
        assert {own.kind for own in read_codebook(written).variables.values()} == {kind}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_data_package_of_one_table_will_do(encoding):
    content = json.dumps({"resources": [{"schema": PUBLISHED}]}).encode(encoding)
    assert read_codebook(content) == read_codebook(PUBLISHED)


def field(**keys):
    return {"fields": [{"name": "a", **keys}]}


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (b'{"fields": [\n{"name": "a"},]}', "not JSON at line 2"),
        (b"[]", "no list of 'fields'"),
        (field() | {"format_version": 2}, "newer Utility Lens"),
        (field() | {"constraints": "a > 0"}, "wrong 'constraints'"),
        ({"fields": [{"type": "string"}]}, "Field 1 needs a name"),
        ({"fields": [{"name": "a"}] * 2}, "two fields named 'a'"),
        (field(type="interger"), "field 'a', there is no type 'interger'. Did you mean 'integer'"),
        (field(categories="1,2"), "field 'a' has a wrong 'categories'"),
        (field(type="date", format="DD/MM/YYYY"), "%d/%m/%Y"),
        (field(type="number", constraints={"minimum": "low"}), "bound cannot be 'low'"),
        (field(type="number", constraints={"minimum": 2, "maximum": 1}), "minimum is above"),
    ],
)
def test_a_bad_codebook_is_refused_with_its_name_and_the_place(document, words):
    with pytest.raises(InputError, match=f"'book' cannot be used.*{words}"):
        read_codebook(document, "book")


_KEYS = [
    *("type", "format", "categories", "missingValues", "constraints", "enum", "minimum", "maximum"),
    *("value", "label", "title", "decimalChar", "trueValues", "categoriesOrdered"),
]
_JSON = st.recursive(
    st.sampled_from([None, True, 0, 1.5, "", "1", "%d%d", "integer", "date", "boolean", "year"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_KEYS), inner, max_size=3),
)


@given(st.dictionaries(st.sampled_from(_KEYS), _JSON, max_size=3))
def test_any_field_is_refused_or_can_be_written_and_read_again(keys):
    try:
        codebook = read_codebook(field(**keys))
    except InputError:
        return
    assert read_codebook(codebook_bytes(codebook)).variable("a").kind == codebook.variable("a").kind


def test_a_codebook_in_a_legacy_encoding_is_read():
    content = '{"fields": [{"name": "Größe", "type": "number"}]}'.encode("cp1252")
    assert list(read_codebook(content).variables) == ["Größe"]
