"""Nested values as a zip archive: JSON, with each table, frame or array in an entry of its own."""

import hashlib
import io
import json
import math
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from utility_core.anonymization.maker import MethodMaker
from utility_core.anonymization.methods import make_method
from utility_core.errors import Message
from utility_core.recipes.make import NoMethod, RecipeMaker
from utility_core.recipes.recipe import read_recipe
from utility_core.serialise import restore
from utility_core.studies.kinds import stored_roles
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.limits import check_shape
from utility_core.tables.pairing import Pairing
from utility_core.tables.storage import restore_table, store_table
from utility_core.tables.table import Table

MANIFEST = "study.json"
_CHECKSUMS = "checksums.json"
_TAG = "$"
"""The key of an object that stands for something which JSON lacks."""


class Writer:
    def __init__(self) -> None:
        self._content = io.BytesIO()
        self._zip = zipfile.ZipFile(self._content, "w", zipfile.ZIP_DEFLATED, compresslevel=3)
        self._checksums: dict[str, str] = {}
        self._tables: dict[Table, int] = {}
        self._stored_tables: list[Any] = []

    def finish(self, document: Mapping[str, Any]) -> bytes:
        encoded = self._encode(document)
        manifest = json.dumps(encoded | {"tables": self._stored_tables}, indent=1, allow_nan=False)
        self._write(MANIFEST, manifest.encode())
        self._zip.writestr(_CHECKSUMS, json.dumps(self._checksums, indent=1))
        self._zip.close()
        return self._content.getvalue()

    def _write(self, name: str, content: bytes) -> None:
        self._checksums[name] = hashlib.sha256(content).hexdigest()
        self._zip.writestr(name, content)

    def _entry(self, kind: str, suffix: str, content: bytes) -> dict[str, str]:
        name = f"{kind}/{hashlib.sha256(content).hexdigest()[:24]}{suffix}"
        if name not in self._checksums:
            self._write(name, content)
        return {_TAG: kind, "entry": name}

    def _encode(self, value: Any) -> Any:
        if isinstance(value, Message):  # a report must still know which cells to leave out
            return {_TAG: "message", "text": str(value), **self._encode(vars(value))}
        if isinstance(value, np.generic):
            return self._encode(value.item())
        if isinstance(value, float) and not math.isfinite(value):
            return {_TAG: "float", "text": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, Mapping):
            items = {str(key): self._encode(item) for key, item in value.items()}
            return {_TAG: "mapping", "items": list(items.items())} if _TAG in items else items
        if isinstance(value, list | tuple):
            return [self._encode(item) for item in value]
        if isinstance(value, bytes):
            return self._entry("file", "", value)
        if isinstance(value, pd.DataFrame):
            return self._entry("frame", ".parquet", value.to_parquet())
        if isinstance(value, np.ndarray):
            np.save(file := io.BytesIO(), value, allow_pickle=False)
            return self._entry("array", ".npy", file.getvalue())
        if isinstance(value, Pairing):
            return {_TAG: "pairing", **self._encode(vars(value))}
        if isinstance(value, Hierarchy):
            fields = {"levels": value.frame(), "encoding": value.encoding, "warnings": value.warnings}
            return {_TAG: "hierarchy", "name": value.name, **self._encode(fields)}
        if isinstance(value, Table):
            if value not in self._tables:
                made_by = _store_maker(value.made_by) if isinstance(value.made_by, MethodMaker) else None
                self._stored_tables.append(self._encode({"table": store_table(value), "made_by": made_by}))
                self._tables[value] = len(self._stored_tables) - 1
            return {_TAG: "table", "place": self._tables[value]}
        raise TypeError(f"A study cannot hold a {type(value).__name__}.")


class Opened:
    """Raises ValueError or LookupError wherever the content is not what was written."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._zip, self._name = archive, name
        self._checksums = json.loads(archive.read(_CHECKSUMS))
        manifest = json.loads(self._read(MANIFEST))
        self._tables: list[Table] = []
        self.entries: dict[Table, Mapping[str, Any]] = {}
        """Each table as it was stored."""
        for stored in map(self._decode, manifest.pop("tables")):
            made_by = stored["made_by"] and _restore_maker(stored["made_by"])
            self._tables.append(replace(restore_table(stored["table"]), made_by=made_by))
            self.entries[self._tables[-1]] = stored["table"]
        self.document: dict[str, Any] = self._decode(manifest)

    def _read(self, entry: str) -> bytes:
        content = self._zip.read(entry)
        if hashlib.sha256(content).hexdigest() != self._checksums[entry]:
            raise ValueError(f"{entry} was changed")
        return content

    def _decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        decoded = {key: self._decode(item) for key, item in value.items() if key != _TAG}
        match value.get(_TAG):
            case None:
                return decoded
            case "mapping":
                return dict(decoded["items"])
            case "float":
                return float(decoded["text"])
            case "message":
                message = Message(decoded["text"], *decoded["parameters"])
                message.in_percent, message.discreet = decoded["in_percent"], decoded["discreet"]
                return message
            case "file":
                return self._read(decoded["entry"])
            case "frame":
                return read_parquet(self._read(decoded["entry"]), self._name).to_pandas()
            case "array":
                return np.load(io.BytesIO(self._read(decoded["entry"])), allow_pickle=False)
            case "pairing":
                return Pairing(**tuples(decoded))
            case "hierarchy":
                levels = tuple(pd.Categorical(level) for _, level in decoded["levels"].items())
                return Hierarchy(
                    decoded["name"], levels, decoded.get("encoding"), tuple(decoded.get("warnings", ()))
                )
            case "table":
                return self._tables[decoded["place"]]
        raise ValueError(value[_TAG])


def _store_maker(maker: MethodMaker) -> dict[str, Any]:
    """Fresh noise cannot be drawn again, so the runs that the scores rest on are kept."""
    made: dict[str, Any] = {"settings": maker.method.settings}
    if isinstance(maker, RecipeMaker):
        made = {"recipe": maker.recipe.document, "name": maker.recipe.name, "declared": maker.declared}
    return made | {
        "roles": maker.roles and asdict(maker.roles),
        "hierarchies": maker.hierarchies,
        "reruns": dict(maker.reruns) if maker.method.fresh_noise else {},
    }


def _restore_maker(stored: Mapping[str, Any]) -> MethodMaker:
    if "method" in stored:  # format 2 held the settings alone
        return MethodMaker(make_method(**stored))
    parts = (
        stored_roles(stored["roles"]) if stored["roles"] else None,
        restore(dict[str, Hierarchy], stored["hierarchies"]),
        restore(dict[str, Table], stored["reruns"]),
    )
    if "recipe" in stored:
        recipe = read_recipe(stored["recipe"], stored["name"])
        return RecipeMaker(
            recipe.method or NoMethod(), *parts, recipe=recipe, declared=stored.get("declared", False)
        )
    return MethodMaker(make_method(**stored["settings"]), *parts)


def read_parquet(content: bytes, study: str) -> pa.Table:
    file = pq.ParquetFile(pa.BufferReader(content))
    check_shape(study, file.metadata.num_rows, file.metadata.num_columns)
    return file.read()


def tuples(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
