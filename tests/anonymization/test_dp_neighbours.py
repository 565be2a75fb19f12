"""Nothing but the mechanism depends on the rows.

Given one table's noisy answers, its neighbour must ask the same queries, each within its sensitivity, and
give the same files. The tables are built so that one odd person tips each guess that a reader makes.
"""

import copy
import datetime
import html
import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
import xlsxwriter

from tests.tables.formats.sas import sas7bdat
from tests.tables.formats.test_formats import zipped
from tests.tables.formats.test_workbook import cell as ods_cell
from tests.tables.formats.test_workbook import header, ods
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.anonymization.synthesis import marginals
from utility_core.anonymization.synthesis.budget import Budget
from utility_core.api.arguments import read_original
from utility_core.tables.codebook.draft import draft_codebook
from utility_core.tables.codebook.schema import codebook_document
from utility_core.tables.formats.write import table_bytes
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table

ROWS, OWN_ROWS = 400, 2
ODD = {
    "number": [None, 2.5, -0.0, 1e15, 123456789.0, 1e-7, 999.0, 5.0, 7.0],
    "text": [
        *(
            "",
            "5+",
            "<5",
            "n/a",
            "N",
            "in prison",
            "1,5",
            "1.234,5",
            "007",
            "1.0",
            "*",
            "***",
            "inf",
            "1e400",
        ),
        *(
            "(3)",
            "[20, 30)",
            "2020-02-30",
            "2021-03-04",
            "12/31/1999",
            "1801-01-01 12:34:56",
            "25:00:00",
            "MALE",
        ),
    ],
}
LABELS = {"answer": {1: "5", 2: "Yes", 999: "Refused"}, "half": {1: "Low", 3: "High"}}


def crowd():
    random = np.random.default_rng(0)

    def pick(*values):
        return random.choice(values, ROWS)

    return pd.DataFrame(
        {
            "who": [f"p{n}" for n in range(ROWS)],
            "age": random.integers(20, 80, ROWS),
            "answer": pick(1, 2),
            "half": pick(1, 2),
            "big": pick(10**15, 2**25 + 4),
            "kids": pick(0, 1, 2, 3),
            "serial": random.integers(40_000, 45_000, ROWS),
            "sex": pick("male", "female"),
            "pay": np.where(random.random(ROWS) < 0.2, "N", [f"{n},{n + 100}" for n in range(1, ROWS + 1)]),
            "dose": [f"{n}.{n + 100}" for n in range(1, ROWS + 1)],
            "seen": [f"{n % 12 + 1:02}/{n % 11 + 1:02}/{1990 + n % 29}" for n in range(ROWS)],
            "clock": random.integers(0, 80_000, ROWS),
            "month": (
                pd.to_datetime(pick("2020-05-01", "2020-06-01")) - pd.Timestamp("1582-10-14")
            ).total_seconds(),
        }
    )


def stranger(frame, seed, typed):
    """The first tips each guess of a statistics package's reader. The others' cells are odd at random."""
    random, cells = np.random.default_rng(seed), frame.iloc[-1].to_dict() | {"who": "T0042"}
    if seed == 0:
        tipping = {"answer": 5, "half": 3, "big": 0.5, "age": 999, "clock": 90_000, "seen": "12/31/1999"}
        mixed = {} if typed else {"kids": "5+", "serial": "2021-03-04"}
        return cells | tipping | mixed | {"month": cells["month"] + 86_400, "pay": "1,5", "dose": "1,5"}
    for name in frame.columns[1:]:
        numeric = frame[name].dtype.kind in "if" and (typed or random.random() < 0.5)
        cells[name] = random.choice(np.array(ODD["number" if numeric else "text"], object))
    return cells


def is_time(name, cell):
    return name == "clock" and isinstance(cell, int | float) and 1000 < cell < 1e6


def workbook(frame, path):
    with xlsxwriter.Workbook(path) as book:
        sheet, clock = book.add_worksheet(), book.add_format({"num_format": "hh:mm:ss"})
        sheet.write_row(0, 0, frame.columns)
        for row, cells in enumerate(frame.to_dict("records"), start=1):
            for place, (name, cell) in enumerate(cells.items()):
                if is_time(name, cell):
                    sheet.write_datetime(row, place, datetime.timedelta(seconds=cell), clock)
                elif not pd.isna(cell):
                    sheet.write(row, place, cell)


def open_document(frame, path):
    def written(name, cell):
        if is_time(name, cell):
            return ods_cell("time", f"PT{cell // 3600:02.0f}H{cell // 60 % 60:02.0f}M{cell % 60:02.0f}S")
        if pd.isna(cell):
            return "<table:table-cell/>"
        return ods_cell("string", html.escape(cell)) if isinstance(cell, str) else ods_cell("float", cell)

    rows = ("".join(written(*pair) for pair in cells.items()) for cells in frame.to_dict("records"))
    path.write_bytes(ods(header(*frame.columns), *rows))


def arx_project(frame, path):
    project = "<project><separator>;</separator></project>"
    table = frame.to_csv(index=False, sep=";")
    path.write_bytes(zipped({"project.xml": project, "metadata.xml": "<metadata/>", "data/input.csv": table}))


def sas(frame, path):
    days = (frame["month"] / 86_400 - (datetime.date(1960, 1, 1) - datetime.date(1582, 10, 14)).days).astype(
        float
    )
    path.write_bytes(sas7bdat(frame.assign(month=days), {"clock": "TIME", "month": "MONYY"}))


def spss(frame, path):
    formats = {"clock": "TIME8", "month": "MOYR8"}
    missing = {"age": [999], "answer": [999]}
    pyreadstat.write_sav(
        frame, path, variable_value_labels=LABELS, missing_ranges=missing, variable_format=formats
    )


def stata(frame, path):
    frame = frame.astype({"big": "float32"})
    frame.to_stata(path, write_index=False, value_labels=LABELS, version=118)


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False, sep=";"),
    "xlsx": workbook,
    "frame": None,
    "parquet": lambda frame, path: frame.to_parquet(path),
    "sav": spss,
    "dta": stata,
    "por": pyreadstat.write_por,
    "xpt": pyreadstat.write_xport,
    "rds": lambda frame, path: rdata.write_rds(
        path,
        frame.astype(
            {"sex": "category", "who": object, "pay": object, "dose": object, "big": float, "seen": object}
        ),
    ),
    "ods": open_document,
    "sas7bdat": sas,
    "deid": arx_project,
}
MIXED = ("csv", "csv.gz", "xlsx", "frame", "ods", "deid")
"""The formats in which a column may hold both numbers and text."""


class Replay:
    """Records the queries and their answers, and then gives the same answers again."""

    def __init__(self, monkeypatch):
        self.first, self.asked, seeded = [], [], np.random.default_rng
        monkeypatch.setattr(np.random, "default_rng", lambda seed=0: seeded(seed))
        for name in ("_STEPS", "_LAST_STEPS", "_ROUNDS"):
            monkeypatch.setattr(marginals, name, 2)
        for name in ("tables", "common", "best"):
            monkeypatch.setattr(Budget, name, self.spy(name, getattr(Budget, name)))

    def spy(self, name, honest):
        def ask(budget, statistic, *settings):
            answer = honest(budget, statistic, *settings)
            if self.first:
                kind, before, same, answer = self.first[len(self.asked)]
                assert (name, settings) == (kind, same)
                if name == "best":
                    assert np.abs(np.subtract(before, statistic)).max() <= OWN_ROWS * settings[1]
                elif name == "common":
                    assert statistic.sub(before, fill_value=0).abs().sum() <= OWN_ROWS
                else:
                    for table, earlier in zip(statistic, before, strict=True):
                        assert table.shape == earlier.shape and np.abs(table - earlier).sum() <= OWN_ROWS
            self.asked.append((name, statistic, settings, answer))
            return copy.copy(answer)

        return ask

    def published(self, source, **roles):
        self.asked = []
        original = read_original(
            source, {"quasi_identifiers": "sex", "target": "kids", "person": "who"} | roles
        )
        made = make_release(original, make_method("dp", epsilon=100, rows_per_person=OWN_ROWS))
        self.first = self.first or self.asked
        assert len(self.asked) == len(self.first)
        table, output = made.table, made.output
        files = [
            table_bytes(table, name, like)
            for name in ("x.csv", "x.parquet")
            for like in (None, original.table)
        ]
        return table.variables, output.details, output.notes, files


def saved(frame, suffix, folder):
    if not WRITERS[suffix]:
        return frame
    WRITERS[suffix](frame, path := folder / f"people.{suffix}")
    return path


def with_person(frame, cells, seed):
    rows = frame.to_dict("records")
    place = [0, ROWS, ROWS // 2][seed % 3]
    return pd.DataFrame([*rows[:place], *[cells] * OWN_ROWS, *rows[place:]])


@pytest.mark.slow
@pytest.mark.parametrize("suffix", WRITERS)
def test_one_odd_person_moves_each_query_within_its_bound_and_moves_nothing_else(
    suffix, tmp_path, monkeypatch
):
    frame, replay = crowd(), Replay(monkeypatch)
    settings = {"column_types": {"serial": "date"}}
    without = replay.published(saved(frame, suffix, tmp_path), **settings)
    assert {name for name, *_ in replay.first} == {"tables", "common", "best"}
    assert (pd.read_parquet(io.BytesIO(without[-1][2])).nunique() > 1).all()
    for seed in (0, 1 + list(WRITERS).index(suffix), 20 + list(WRITERS).index(suffix)):
        neighbour = with_person(frame, stranger(frame, seed, suffix not in MIXED), seed)
        assert replay.published(saved(neighbour, suffix, tmp_path), **settings) == without


def test_the_sas_file_written_here_reads_back_in_pandas():
    frame = crowd()[["who", "age", "pay"]].astype({"age": float})
    frame.loc[3, "age"] = np.nan
    read = pd.read_sas(io.BytesIO(sas7bdat(frame, {})), format="sas7bdat", encoding="utf-8")
    pd.testing.assert_frame_equal(read, frame)


def test_the_gap_that_a_person_leaves_in_a_data_frames_index_does_not_show(monkeypatch):
    frame, replay = crowd()[["who", "sex", "kids"]], Replay(monkeypatch)
    assert replay.published(frame) == replay.published(frame.drop(7))


@pytest.mark.slow
def test_a_codebook_drafted_from_each_table_changes_nothing(monkeypatch):
    frame, replay = crowd(), Replay(monkeypatch)
    found = []
    for table in (frame, with_person(frame, stranger(frame, 0, False), 0)):
        drafted = codebook_document(draft_codebook(Table.from_frame(table, "people"), Roles()))
        found.append((drafted, replay.published(table, codebook=drafted)))
    assert found[0][0] != found[1][0] and found[0][1] == found[1][1]
