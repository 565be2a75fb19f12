import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from utility_core.tables.formats.separator import find_separator

cell = st.text('ab1 ,;\t|"\n', max_size=5).map("x{}x".format)


@given(st.lists(st.tuples(cell, cell, cell), min_size=1, max_size=8), st.sampled_from(",;\t|"), st.booleans())
def test_marks_within_quotes_never_pass_for_the_separator(rows, mark, table):
    csv.writer(sink := io.StringIO(), delimiter=mark, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(
        rows
    )
    assert find_separator(sink.getvalue().encode(), table=table) == mark


@pytest.mark.parametrize(
    ("text", "table", "mark"),
    [
        ("1;[1, 5[;{1,2,3,4}\n2;[1, 5[;{1,2,3,4}\n", False, ";"),
        ("a,b;c\nd,e\nf\n", False, ","),
        ("1 2 3\n4\n", False, " "),
        ('size;name\n5" pipe;a,b\n7" pipe;c,d\n', True, ";"),
        ("age y\n(20,30] a\n(30,40] b\n", True, " "),
        ("a;b\n" + "1,5;2\n" * 5000, True, ";"),
    ],
    ids=range(6),
)
def test_marks_within_cells_do_not_pass_for_it(text, table, mark):
    assert find_separator(text.encode(), table=table) == mark
