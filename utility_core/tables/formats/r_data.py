"""R's .rds and .RData files. Only data frames are converted, and no code in the file is run."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from utility_core.errors import InputError, quoted, suggest
from utility_core.tables.formats.grid import assemble, no_rows
from utility_core.tables.formats.source import ChoiceNeeded
from utility_core.tables.formats.times import CLOCK, DURATION, SECOND, lossless_kind, time_cells
from utility_core.tables.formats.value_labels import decoded
from utility_core.tables.limits import MAX_SHEET_CELLS, check_shape
from utility_core.tables.reading import Reading, ReadOptions, Variable
from utility_core.tables.table import Table, series_array

_LATIN_1, _UTF_8 = 1 << 2, 1 << 3
"""The flags on a string that give its encoding."""


def read_r(name: str, content: bytes, reading: Reading, options: ReadOptions) -> Table:
    try:
        file = _parse(name, content)
        reader = _Reader(name, options.encoding or file.extra.encoding or "utf-8")
        objects = dict(reader.pairs(file.object)) if content.startswith(b"RD") else {"": file.object}
        frames = {
            key: found for key, found in objects.items() if "data.frame" in reader.attribute(found, "class")
        }
        chosen = _choose(name, tuple(frames), None if reading.member else options.member)
        header, columns, variables = zip(*reader.columns(frames[chosen]), strict=True)
    except InputError:
        raise
    except (UnicodeError, LookupError) as error:
        if isinstance(error, KeyError | IndexError):
            raise _damaged(name) from error
        raise InputError(
            f"The text in the R file '{name}' is not in the encoding that was expected. Give its encoding, "
            "such as cp1252.",
            "encoding",
        ) from error
    except Exception as error:  # the parser raises every kind for a damaged file, even AssertionError
        raise _damaged(name) from error
    if chosen and not reading.member:
        reading = replace(reading, member=chosen, members=tuple(frames))
    return assemble(name, header, columns, reading, options, variables)


def _damaged(name: str) -> InputError:
    return InputError(
        f"'{name}' is a damaged or cut-off R file, or holds objects that cannot be read here. Save the data "
        "frame alone, with saveRDS() or write.csv()."
    )


def _parse(name: str, content: bytes) -> Any:
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    total = 0

    def sequence(expand: Any, state: Any) -> Any:
        """R stores 1:1e10 in a few bytes."""
        nonlocal total
        total += int(state.value[0])
        check_shape(name, int(state.value[0]), 1)
        check_shape(name, 1, 1, MAX_SHEET_CELLS - total)
        return expand(state)

    compact = {
        kind: partial(sequence, expand) if kind.startswith(b"compact_") else expand
        for kind, expand in DEFAULT_ALTREP_MAP.items()
    }
    return parse_data(
        content, altrep_constructor_dict=compact, extension=".rda" if content[:2] == b"RD" else ".rds"
    )


def _choose(name: str, frames: tuple[str, ...], given: str | None) -> str:
    if not frames:
        raise InputError(f"The R file '{name}' holds no data frame. Save one with saveRDS(as.data.frame(x)).")
    if given is not None and given not in frames and frames != ("",):
        raise ChoiceNeeded(f"'{name}' holds no data frame '{given}'. {suggest(given, frames)}", frames)
    if given is None and len(frames) > 1:
        raise ChoiceNeeded(f"'{name}' holds several data frames ({quoted(frames)}). Choose one.", frames)
    return given if given in frames else frames[0]


class _Reader:
    """Walks the parsed objects. The library's converter lacks dates and labels."""

    def __init__(self, name: str, encoding: str) -> None:
        self.name, self.encoding = (
            name,
            "utf-8" if encoding.upper() in ("ANSI_X3.4-1968", "US-ASCII") else encoding,
        )

    def pairs(self, node: Any) -> Iterator[tuple[str, Any]]:
        while node is not None and node.info.type.name == "LIST":
            yield self._text((node.tag.referenced_object or node.tag).value) or "", node.value[0]
            node = node.value[1]

    def attribute(self, node: Any, name: str) -> list[Any]:
        found = dict(self.pairs(node.attributes)).get(name)
        return [] if found is None else self._series(found).tolist()

    def columns(self, frame: Any) -> Iterator[tuple[str, pa.Array, Variable]]:
        if not frame.value or not len(frame.value[0].value):
            raise no_rows(self.name)
        rows = len(frame.value[0].value)
        check_shape(self.name, rows, len(frame.value), MAX_SHEET_CELLS)
        names = self.attribute(frame, "row.names")
        if len(names) == rows and not pd.isna(names[0]) and names != list(range(1, rows + 1)):
            yield "index", series_array(pd.Series(names)), Variable()
        for title, node in zip(self.attribute(frame, "names"), frame.value, strict=True):
            if node.info.type.name not in ("STR", "INT", "REAL", "LGL") or len(node.value) != rows:
                raise InputError(
                    f"'{title}' in '{self.name}' is no column of text, numbers or dates. Convert or remove "
                    "it in R."
                )
            yield "" if pd.isna(title) else title, *self._column(node)

    def _column(self, node: Any) -> tuple[pa.Array, Variable]:
        values, classes = self._series(node), self.attribute(node, "class")
        variable = Variable(label=str(next(iter(self.attribute(node, "label")), "")))
        labels: dict[Any, str] = {}
        if "factor" in classes:
            labels = {
                n: level for n, level in enumerate(self.attribute(node, "levels"), 1) if pd.notna(level)
            }
            # A factor's numbers are R's own: what its user sees and writes is the level.
            return series_array(values.map(labels).astype("str")), replace(
                variable, categorical=True, stored_as="string"
            )
        if "Date" in classes or "POSIXct" in classes:
            seconds = values.astype(float) * (86_400 if "Date" in classes else 1)
            times = pd.to_datetime(seconds.where(seconds.abs() < 2e11), unit="s").dt.round("ms")
            if zone := next(iter(self.attribute(node, "tzone")), ""):
                times = times.dt.tz_localize("UTC").dt.tz_convert(zone).dt.tz_localize(None)
            column = pa.array(times)
            return decoded(
                (column.cast(pa.date32(), safe=False) if "Date" in classes else column).dictionary_encode(),
                variable,
                {},
                lambda _: False,
            )
        if "difftime" in classes and self.attribute(node, "units") == ["secs"]:
            codes, seconds = pd.factorize(values.astype(float).where(values.abs() < 1e12))
            micros = np.round(seconds.to_numpy() * SECOND).astype(np.int64)
            kind = lossless_kind(micros, CLOCK if "hms" in classes else DURATION)
            column = pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), time_cells(micros, kind))
            return column, replace(variable, stored_as=kind)
        if "integer64" in classes:
            whole = np.asarray(node.value, "f8").view("i8")
            values = pd.Series(whole, dtype="Int64").mask(whole == np.iinfo("i8").min)
        if (named := dict(self.pairs(node.attributes)).get("labels")) is not None:
            pairs = zip(self._series(named).tolist(), self.attribute(named, "names"), strict=True)
            labels = {code: label for code, label in pairs if pd.notna(code)}
        codes, span = self.attribute(node, "na_values"), self.attribute(node, "na_range")
        return decoded(
            series_array(values),
            variable,
            labels,
            lambda v: v in codes or (bool(span) and span[0] <= v <= span[1]),
        )

    def _series(self, node: Any) -> pd.Series:
        kind = node.info.type.name
        if kind == "STR":
            return pd.Series([self._text(cell) for cell in node.value], dtype="str")
        if kind not in ("INT", "REAL", "LGL"):
            return pd.Series([], dtype="str")
        dtype = {"INT": "Int64", "REAL": "float64", "LGL": "boolean"}[kind]
        return pd.Series(np.ma.getdata(node.value), dtype=dtype).mask(np.ma.getmaskarray(node.value))

    def _text(self, cell: Any) -> str | None:
        if cell.value is None:
            return None
        flags = cell.info.gp
        return cell.value.decode(
            "utf-8" if flags & _UTF_8 else "cp1252" if flags & _LATIN_1 else self.encoding
        )
