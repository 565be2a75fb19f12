import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from utility_core import mine
from utility_core.errors import InputError
from utility_core.rules.baskets import ONE, UNKNOWN, Baskets, token
from utility_core.rules.read import BasketOptions, read_baskets
from utility_core.rules.write import basket_bytes

SHOP = [["bread", "milk"], ["bread", "jam", "tea"], ["milk"]]


def read(text, **options):
    content = text if isinstance(text, bytes) else text.encode()
    return read_baskets(content, BasketOptions(**options), "shop.csv")


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        ("lines", "milk,bread\nbread,jam,tea\nmilk\n"),
        ("lines", "milk bread \nbread  jam tea \n\nmilk"),
        ("lines", '\ufeffmilk; "bread"\r\nbread;jam ;tea;tea\r\nmilk;\r\n'),
        ("lines", "milk,bread,\nbread,jam,tea\nmilk,,\n,,\n"),
        ("lines", "Item 1,Item 2,Item 3\nmilk,bread,\nbread,jam,tea\nmilk,,\n"),
        ("lines", "T1,milk,bread\nT2,bread,jam,tea\nT3,milk\n"),
        ("lines", 'TID,Items\n1,"milk, bread"\n2,"bread,jam,tea"\n3,milk\n'),
        ("lines", "# sales\n1: milk bread\n2: bread jam tea\n3: milk\n"),
        ("lines", '"milk,bread"\n"bread,jam,tea"\n"milk"\n'),
        ("lines", "['milk', 'bread']\n['bread', 'jam', 'tea']\n['milk']\n"),
        ("lines", gzip.compress("milk\tbread\nbread\tjam\ttea\nmilk\n".encode("utf-16"))),
        ("pairs", "transaction,item\n9,milk\n10,jam\n9,bread\n10,tea\n10,bread\n2,milk\n"),
        ("lines", "Item(s),Item 1,Item 2,Item 3\n2,milk,bread,\n3,bread,jam,tea\n1,milk,,\n"),
        ("lines", "Values\nItem(s),Item 1,Item 2,Item 3\n2.0,milk,bread,\n3.0,bread,jam,tea\n1.0,milk,,\n"),
        ("lines", "2 milk bread\n3 bread jam tea\n1 milk\n"),
        ("lines", "TID;n;Items\nA;2;milk;bread\nB;3;bread;jam;tea\nC;1;milk\n"),
        ("lines", "Corner shop\n\nmilk,bread\nbread,jam,tea\nmilk\n"),
        ("lines", "Corner shop, spring,\n,,\nmilk,bread,\nbread,jam,tea\nmilk,,\n"),
        ("lines", "Sales in March\nmilk,bread\nbread,jam,tea\nmilk\n"),
        ("lines", "Sales\nExported 2024-03-01\nT1: milk, bread\nT2: bread, jam, tea\nT3: milk\n"),
        ("lines", "Shop\n\nItem(s),Item 1,Item 2,Item 3\n2,milk,bread,\n3,bread,jam,tea\n1,milk,,\n"),
        ("lines", "sep=;\nmilk;bread\nbread;jam;tea\nmilk\n"),
        (
            "lists",
            """id,day,Product\n1,Mo,"['milk', 'bread']"\n2,Mo,"['bread', 'jam', 'tea']"\n3,Tu,['milk']""",
        ),
        ("lists", """who;day;what\nA;1;['milk' 'bread']\nA;2;['bread' 'jam' 'tea']\nB;2;['milk']\n"""),
        ("lists", 'id,day,items\n1,Mo,"milk, bread"\n2,Mo,"bread, jam, tea"\n3,Tu,milk\n'),
        ("lists", """items\n"['milk', 'bread']"\n"['bread', 'jam', 'tea']"\n['milk']\n"""),
        ("pairs", "transaction,item\n\n9,milk\n10,jam\n9,bread\n10,tea\n10,bread\n2,milk\n"),
        ("pairs", "1 milk\n1 bread\n2 bread\n2 jam\n2 tea\n3 milk\n"),
        ("pairs", "product;order_id;qty\nmilk;a;1\nbread;a;2\nbread;b;1\njam;b;1\ntea;b;1\nmilk;c;3\n"),
        ("matrix", "bread,jam,milk,tea\n1,0,1,0\n1,1,0,1\n0,0,1,0\n"),
        ("matrix", ",bread,jam,milk,tea\n0,True,False,True,False\n1,True,True,False,True\n2,,,True,\n"),
        ("lines", "```csv\nmilk,bread\nbread,jam,tea\nmilk\n```\n"),
        ("matrix", "bread,jam,milk,tea,tid\n1,0,1,0,7\n1,1,0,1,8\n0,0,1,0,9\n"),
        ("matrix", "Sales\n\nwho;bread;jam;milk;tea\nAnn;x;;x;\nBo;x;x;;x\nCy;;;x;\n"),
    ],
)
def test_baskets_are_read_as_people_keep_them(layout, text):
    reading = read(text)
    assert (reading.layout, reading.baskets.to_lists()) == (layout, SHOP)
    assert "3 baskets of 4 items" in reading.receipt


SALES = [
    (7, "M", "milk"),
    (7, "B", "bread"),
    (8, "B", "bread"),
    (8, "J", "jam"),
    (8, "T", "tea"),
    (9, "M", "milk"),
]


@pytest.mark.parametrize(
    "header",
    [
        "InvoiceNo,StockCode,Description,Quantity,CustomerID",
        "Order ID,SKU,Product Name,Qty,Customer",
        "receipt_ref,barcode,item_desc,units,member_id",
        "BillNo,ItemCode,Itemname,Quantity,id",
    ],
)
def test_the_lines_of_invoices_are_gathered_into_baskets(header):
    reading = read("\n".join([header, *(f"{sale},{code},{name},2,55" for sale, code, name in SALES)]))
    assert (reading.layout, reading.baskets.to_lists(), reading.warnings) == ("pairs", SHOP, ())


def test_codes_are_the_items_where_their_descriptions_differ_or_are_missing():
    text = "Invoice,StockCode,Description,Quantity\n1,M,milk,1\n1,B,,1\n2,M,Milk 1l,-1\n"
    assert read(text).baskets.to_lists() == [["B", "M"], ["M"]]
    assert "1 row(s) of 'shop.csv' have 0 or less under 'Quantity'" in read(text).warnings[0]


def test_invoices_that_repeat_only_far_into_the_file_are_still_gathered():
    lines = (f"{row % 2100},item {row % 7 + row // 2100},1" for row in range(4200))
    assert len(read("\n".join(["order,product,price", *lines])).baskets) == 2100


@pytest.mark.parametrize("header", ["invoice,what,price", "Beleg,Ware,Preis"])
def test_invoice_lines_that_cannot_be_told_are_warned_of(header):
    text = "\n".join([header, *(f"{100 + row // 3},thing {row % 5},{row % 2 + 3}" for row in range(60))])
    assert read(text).warnings[0].parameters == ("id_column", "item_column")
    ids, items, _ = header.split(",")
    assert len(read(text, id_column=ids, item_column=items).baskets) == 20


def test_the_shared_invoices_are_100_baskets(shared):
    assert len(read_baskets(shared / "faults" / "invoices.csv").baskets) == 100


@pytest.mark.slow
@pytest.mark.parametrize("file", ["baskets_counted.csv", "baskets_in_lists.csv"])
def test_the_shared_counted_and_listed_baskets_give_ten_rules(shared, file):
    assert len(mine(shared / "faults" / file, min_support=0.2, min_confidence=0.6).rules) == 10


@pytest.mark.slow
@given(
    st.lists(st.lists(st.text("ab é'\",;\\[", max_size=4).map("x{}x".format), max_size=3), min_size=2).filter(
        any
    )
)
def test_lists_are_read_as_python_and_json_write_them(lists):
    for write in (repr, json.dumps):
        frame = pd.DataFrame({"day": "Monday", "shop": "north", "Products": map(write, lists)})
        assert read(frame.to_csv(index=False)).baskets.to_lists() == Baskets.from_lists(lists).to_lists()


def test_lists_of_one_customer_are_gathered_on_request():
    text = "who,day,items\nA,1,['a']\nB,1,['b']\nA,2,['c']\n"
    assert read(text, id_column="who").baskets.to_lists() == [["a", "c"], ["b"]]


def test_one_stray_cell_does_not_turn_counts_or_lists_into_items():
    counted = "Item(s),Item 1,Item 2\nn/a,a,\n" + "2,a,b\n1,b,\n" * 15
    listed = "day,shop,Product\nMo,x,a\n" + "Mo,x,['a']\nTu,x,['b']\n" * 15
    assert read(counted).baskets.items == read(listed).baskets.items == ("a", "b")


def test_ranges_in_a_table_are_no_lists():
    assert read('age,sex\n"[20, 30]",f\n"[30, 40]",m\n').baskets.items[0] == "age=[20, 30]"


@pytest.mark.parametrize(
    "text",
    [
        "saffron\na,b\nb\na\n",
        "gift basket\na,b\nb\ngift basket,a\n",
        "saffron\n\na,b\n\nb\n\na\n",
        "Basket 1: tea\nBasket 2: jam\nBasket 3: jam, ham\nBasket 4: ham\n",
        "1 2\n2 3 4\n1 5\n2 4 5\n",
    ],
)
def test_a_first_basket_is_no_title_and_a_first_item_no_count(text):
    baskets = read(text).baskets
    assert len(baskets) == 4
    assert baskets.to_lists()[0] in (["saffron"], ["gift basket"], ["tea"], ["1", "2"])


def test_a_title_goes_above_numbered_items_and_in_a_sheet():
    assert read("Corner shop, week 3\n1 2\n2 3 4\n1 5\n" + "2 5\n" * 4).baskets.items == tuple("12345")
    sheet = io.BytesIO()
    pd.DataFrame([dict(enumerate(row)) for row in (["Sales in March"], *SHOP)]).to_excel(
        sheet, header=False, index=False
    )
    assert read(sheet.getvalue()).baskets.to_lists() == SHOP


def test_the_receipt_names_the_encoding_which_can_be_overruled():
    content = "żur,chleb\nżur\n".encode("iso8859_16")
    file = read(content, encoding="iso8859_16")
    assert (file.baskets.items, "(iso8859_16)" in file.receipt) == (("chleb", "żur"), True)
    assert "(utf-8)" in read("a,b\nb\n").receipt


def test_lines_of_one_length_are_still_baskets():
    assert read("a,b\nb,c\na,c\n").baskets.to_lists() == [["a", "b"], ["b", "c"], ["a", "c"]]


def test_a_table_gives_column_value_items_without_its_id_or_empty_cells():
    text = "id,job,income\n1,?,>50K\n2,cook,\n"
    assert read(text).baskets.items == ("income=>50K", "job=?", "job=cook")
    assert read(text).baskets.unknown_cells == 0
    assert read(text, columns=("income",)).baskets.to_lists() == [["income=>50K"], []]


@pytest.mark.parametrize("text", ["a,b?\na\n", "a,b\n1,?\n1,0\n", "tid,item\n1,a\n1,b?\n2,a\n"])
def test_unknown_cells_are_read(text):
    assert read(text).baskets.to_lists() == [["a", "b?"], ["a"]]


def test_workbooks_and_parquet_files_are_read():
    lines, flags = io.BytesIO(), pd.DataFrame([dict.fromkeys(basket, 1) for basket in SHOP]).notna()
    pd.DataFrame([dict(enumerate(basket)) for basket in SHOP]).to_excel(lines, header=False, index=False)
    assert read(lines.getvalue()).baskets.to_lists() == read(flags.to_parquet()).baskets.to_lists() == SHOP


def test_two_numbers_a_line_need_the_user_to_choose():
    text = "1 7\n1 8\n2 7\n"
    with pytest.raises(InputError, match="lines or pairs"):
        read(text)
    assert read(text, layout="pairs").baskets.to_lists() == [["7", "8"], ["7"]]
    assert len(read(text, layout="lines").baskets) == 3


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (" \n", {}, "is empty"),
        (b"\x00\x01\x02\x00\x00binary", {}, "not a text file"),
        ('[["a", "b"]]', {}, "holds no baskets"),
        ('a,b\nc,"d\ne,f,g\n', {}, "line 2"),
        ("1,0,1\n0,1,1\n1,1,0\n", {}, "without a header"),
        ("a,b\n1,0\n1,2\n", {"layout": "matrix"}, "Row 2 .* '2' under 'b'"),
        ("a,b,c\n1,x,y\n", {"layout": "pairs"}, "Which column"),
        ("tid,item\n1,a\n1,b\n,c\n", {}, "Row 3 .* no transaction"),
        ("a,b\nx,y\n", {"columns": ("c",)}, "no column 'c'"),
    ],
)
def test_a_bad_file_is_refused_by_name(text, options, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(text, **options)
    assert "shop.csv" in str(refusal.value)


NAMES = ["a", "b c", "1", "0", "2", "x,y", "why?", "?", "\\", 'q"', "=1+1", "item", "id", "# n", "[z]", "é;"]
cells = st.builds(token, st.sampled_from(NAMES), st.sampled_from([ONE, ONE, UNKNOWN]))


@settings(max_examples=250)
@given(st.lists(st.lists(cells, max_size=3), min_size=1, max_size=5).filter(any), st.sampled_from(", ;"))
def test_written_baskets_load_again_with_their_unknowns(lists, separator):
    baskets = Baskets.from_lists(lists)
    again = read(basket_bytes(baskets, separator)).baskets
    assert (again.items, again.to_lists()) == (baskets.items, baskets.to_lists())
    assert set(again.items) <= set(NAMES)


def test_a_release_is_sorted_by_name_and_runs_no_formula():
    assert basket_bytes(Baskets.from_lists([["z", "a?", "=1+1"], [], ["z"]])) == b'\'=1+1,a?,z\n""\nz\n'


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Corner shop\n" + "a,b\nb\n" * 3, "a title"),
        ("Tea,jam\ntea\n", "only in case"),
        ("tea.,jam\nｔｅａ\n", "only in case"),
        ("tid,item\n1,a\n1,b\nn/a,c\n", "a word for 'unknown'"),
        ("a,b,shop\n1,0,north\n0,1,north\n", "such as 'a=0'"),
    ],
)
def test_a_doubtful_reading_is_warned_of(text, warning):
    assert warning in read(text).warnings[0]


def test_a_stray_cell_in_a_0_1_table_is_named():
    with pytest.raises(InputError, match=r"Row 7 .* 'NA' under 'b'"):
        read("a,b\n" + "1,0\n" * 6 + "1,NA\n")
