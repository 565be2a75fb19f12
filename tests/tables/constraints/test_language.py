import contextlib
import itertools
import json
import random

import numpy as np
import pandas as pd
import pytest

from utility_core.api.arguments import read_original
from utility_core.errors import InputError
from utility_core.tables.constraints.constraint import declared_constraints, misspelt, parse_constraint
from utility_core.tables.formats.read import read_table
from utility_core.tables.release import Release

PEOPLE = pd.DataFrame(
    {
        "age": [5, 14, 15, 70],
        "job": ["N", "N", "clerk", "cook's mate"],
        "hours-per-week": [0.1, 0.2, None, 40],
        "extra pay": [0.2, 0.1, 1, 2],
        "total": [0.3, 0.3, 7, 41],
        "in": ["2024-01-01", "2024-02-01", "2024-03-01", "2024-04-01"],
        "out": ["2024-01-03", "2024-01-31", "2024-03-01", "2024-04-11"],
        "code": [1, 2, 2, 3],
    }
)


def original_of(frame=PEOPLE, **given):
    usual = {"missing": {"job": "N"}, "column_types": {"code": "categorical"}} if frame is PEOPLE else {}
    return read_original(frame, {"quasi_identifiers": [frame.columns[0]], **usual, **given})


def broken(text, released=None, original=None):
    original = original or original_of()
    columns = original.column if released is None else Release(read_table(released), original).column
    return np.flatnonzero(parse_constraint(text, original).broken(columns, original.column)).tolist()


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("age >= 15", [0, 1]),
        ("10 < AGE <= 15", [0, 3]),
        ("age in 10..20", [0, 3]),
        ("age in ..14", [2, 3]),
        ("age not in (5, -1, 70)", [0, 3]),
        ("-age + 2 * 10 > 0", [3]),
        ("job in {clerk, cook}", [3]),
        ("job != 'cook''s mate'", [3]),
        ("job == 'N'", [2, 3]),
        ("if age < 20 then missing(job)", [2]),
        ("missing(job) == (age < 15)", []),
        ("not missing(hours-per-week)", [2]),
        ("total == hours-per-week + `extra pay`", [3]),
        ("out >= `in`", [1]),
        ("out - `in` <= 2", [3]),
        ("out > 2024-02-01 or out = '2024-01-03'", [1]),
        ("code == 2.0 or code > 2", [0]),
        ("age / (code - 2) > 0", [0]),
        ("code decides age", [2]),
    ],
)
def test_the_rows_that_break_a_constraint_are_those_worked_by_hand(text, rows):
    assert broken(text) in ([rows, [1]] if "decides" in text else [rows])


def test_only_a_certain_breach_counts():
    released = pd.DataFrame(
        {"age": ["[10, 15)", "10-20", "*", "15-20", "3", "3"], "job": ["clerk"] * 4 + ["*", ""]}
    )
    assert broken("if age < 15 then missing(job)", released) == [0]
    assert broken("if age < 15 then not missing(job)", released) == []
    assert broken("age >= 15 and total > 100", released) == [0, 4, 5]
    assert broken("age >= 15 or total > 100", released) == []


def test_a_range_breaks_a_constraint_only_if_every_value_in_it_does():
    draw = random.Random(1)
    ends = [[sorted(draw.choices(range(1, 7), k=2)) for _ in "ab"] for _ in range(40)]
    released = pd.DataFrame([[f"{low}-{high}" for low, high in row] for row in ends], columns=["a", "b"])
    original = original_of(pd.DataFrame({"a": range(1, 7), "b": range(1, 7)}))

    def number(depth):
        if depth and draw.random() < 0.6:
            return f"({number(depth - 1)} {draw.choice('+-*')} {number(depth - 1)})"
        return draw.choice(["a", "b", "a", "b", "2", "5"])

    def condition(depth):
        if depth and draw.random() < 0.6:
            negated, join = draw.choice(["", "not "]), draw.choice(["and", "or"])
            return f"({negated}{condition(depth - 1)} {join} {condition(0)})"
        return f"(a {draw.choice(['==', '!=', '<', '<=', '>', '>='])} {number(2)})"

    for text in (condition(2) for _ in range(60)):
        # The language is a subset of Python here, which is the independent judge of this test's own text.
        code, found = compile(text, "test", "eval"), broken(text, released, original)
        for row, (a, b) in enumerate(ends):
            values = itertools.product(range(a[0], a[1] + 1), range(b[0], b[1] + 1))
            possible = any(eval(code, {"a": x, "b": y}) for x, y in values)
            assert not (possible and row in found), text
            assert a[0] < a[1] or b[0] < b[1] or possible or row in found, text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agee > 3", "Did you mean 'age'"),
        ("age >", "needs a column or a value at the end"),
        ("age", "needs a comparison"),
        ("job > 3", "'job' is not numeric"),
        ("age == 'old'", "'old' is no number"),
        ("out > 3", "'3' is no date"),
        ("out > '01/02/2024'", "is no date"),
        ("out > age", "a date with a number"),
        ("job == 'clerk", "never closed"),
        ("abs(age) > 1", "no function 'abs'"),
        ("1 < 2", "names no column"),
        ("(" * 2000 + "age", "too long"),
        ("age" + " + 1" * 5000 + " > 0", "too long"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_text_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        original_of(constraints=[text])


def test_any_text_is_read_or_refused():
    words = [
        *PEOPLE,
        *[
            "(",
            ")",
            ",",
            "..",
            "+",
            "-",
            "*",
            "/",
            "<",
            "==",
            "!=",
            "1",
            "1e999",
            "'N'",
            "'x'",
            "{1}",
            "{}",
            "2024-01-01",
            "missing(",
            "`in`",
        ],
    ]
    words += ["if", "then", "and", "or", "not", "in", "decides"]
    draw, original, read = random.Random(2), original_of(), 0
    for _ in range(3000):
        parts = draw.choices(words, k=draw.choice([1, 1, 2, 3]))
        with contextlib.suppress(InputError):
            text = " ".join([draw.choice(words[:8]), draw.choice(words[8:]), *parts])
            read += len(parse_constraint(text, original).broken(original.column, original.column)) == 4
    assert read > 10


def test_a_drafts_constraints_and_dependencies_are_not_public():
    codebook = {"fields": [{"name": "age"}], "constraints": ["age > 1"], "derivedFromData": True}
    original = original_of(codebook=codebook, constraints=["age < 99", "age decides job"])
    assert len(declared_constraints(original)) == 3
    assert [one.text for one in declared_constraints(original, public=True)] == ["age < 99"]


def test_a_misspelt_category_is_pointed_out():
    original = original_of(constraints=["if job == 'Clerk' then age > 15", "code in (1, 9)"])
    (warning,) = misspelt(declared_constraints(original), original)
    assert "'job' never holds 'Clerk'" in warning


def test_the_flag_keeps_its_commas_and_goes_into_a_draft(run_cli, tmp_path):
    PEOPLE.to_csv(path := tmp_path / "people.csv", index=False)
    _, text, _ = run_cli("describe", path, "--constraint", "code in (1, 2, 3)", "--json")
    assert json.loads(text)["constraints"] == ["code in (1, 2, 3)"]
    status, _, errors = run_cli("risk", path, "--qi", "age", "--constraint", "age >")
    assert (status, "--constraint" in errors) == (2, True)


def test_a_numeric_missing_code_among_listed_codes_is_no_value():
    frame = pd.DataFrame({"age": [30, 40, 5, 50], "work": [1, 2, -8, 3]})
    field = {"name": "work", "type": "integer", "categories": [1, 2, 3], "missingValues": ["-8"]}
    original = original_of(frame, codebook={"fields": [field]})
    for released in (None, frame):
        assert broken("work in (1, 2, 3)", released, original) == broken("work > 0", released, original) == []
        assert broken("work != -8", released, original) == [2]
