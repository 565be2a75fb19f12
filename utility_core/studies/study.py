"""Saving a study, and opening one of any format."""

import io
import json
import os
import zipfile
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from utility_core.display import Block, Result, text
from utility_core.errors import InputError
from utility_core.prediction.config import ClassificationConfig
from utility_core.serialise import Json
from utility_core.studies.archive import MANIFEST, Opened, Writer
from utility_core.studies.version1.migrate import migrate
from utility_core.studies.version2 import restore_state, store_state
from utility_core.tables.codebook.schema import codebook_document
from utility_core.tables.formats.source import DAMAGED, read_path
from utility_core.tables.limits import check_bytes
from utility_core.workspace.reader import Reader
from utility_core.workspace.state import State

SUFFIX = ".ulens"
FORMAT_VERSION = 3
_KIND = "Utility Lens study"


@dataclass(frozen=True, eq=False, repr=False)
class Study(Result):
    """The tables, settings and results that were saved from the dashboard."""

    name: str
    notices: tuple[str, ...]
    """What could not be kept of a study in an earlier format."""
    state: State
    reader: Reader = field(default_factory=Reader)

    @property
    def original(self) -> pd.DataFrame | None:
        """Its cells, as text."""
        table = self.state.inputs.table
        return None if table is None else table.frame.astype("str")

    @property
    def releases(self) -> dict[str, pd.DataFrame]:
        return {table.name: table.frame.astype("str") for table in self.state.inputs.releases}

    @property
    def config(self) -> ClassificationConfig:
        """The settings, with the columns' roles."""
        return self.state.config_file()

    @property
    def codebook(self) -> dict[str, Any] | None:
        """The one that was loaded, as a Table Schema."""
        codebook = self.state.inputs.codebook
        return None if codebook is None else codebook_document(codebook)

    @property
    def results(self) -> dict[str, Any]:
        """Each result under the name of its work, such as "evaluate" or "sweep"."""
        return {slot: self.state.result(type(run.request)) for slot, run in self.state.runs.items()}

    @property
    def outdated(self) -> tuple[str, ...]:
        """The results that are of earlier settings than the study's own."""
        runs = self.state.runs.items()
        return tuple(slot for slot, run in runs if self.state.status(type(run.request)) == "outdated")

    def content(self) -> Json:
        inputs = self.state.inputs
        return {
            "original": inputs.table and inputs.table.name,
            "releases": [table.name for table in inputs.releases],
            "config": self.config.written_out(),
            "results": {slot: result.to_dict() for slot, result in self.results.items()},
            "outdated": self.outdated,
            "notices": self.notices,
        }

    def blocks(self) -> list[Block]:
        return text("p", f"{self.name}: {self.summary}.") + text("caution", *self.notices)

    @property
    def summary(self) -> str:
        inputs, count = self.state.inputs, len(self.state.inputs.releases)
        parts = [
            inputs.table and f"the table '{inputs.table.name}'",
            count and f"{count} release{'s' * (count > 1)}",
            inputs.baskets and f"the baskets '{inputs.baskets.name}' (on the Rule hiding page)",
            *dict.fromkeys(run.request.title.lower() for run in self.state.runs.values()),
        ]
        return ", ".join(str(part) for part in parts if part) or "settings, and no data"

    def __repr__(self) -> str:
        return f"Study({self.name!r}: {self.summary})"


def open_study(path: str | os.PathLike[str]) -> Study:
    """Open a file that the dashboard's "Save the study" wrote. No model is fitted.

    Raises:
        InputError: If it is no study, is damaged, or is from a later version.
    """
    return read_study(read_path(Path(path)), Path(path).name)


def study_bytes(state: State) -> bytes:
    about = {
        "format": _KIND,
        "format_version": FORMAT_VERSION,
        "written_by": version("utility-lens"),
        "notice": "This file holds the original data.",
    }
    return Writer().finish(about | store_state(state))


def read_study(content: bytes, name: str) -> Study:
    damaged = f"'{name}' is not a Utility Lens study, or is damaged. Choose a file that Save the study wrote."
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except DAMAGED as error:
        raise InputError(damaged) from error
    check_bytes(name, sum(entry.file_size for entry in archive.infolist()))
    try:
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format"] != _KIND or not manifest["format_version"] >= 1:
            raise ValueError(manifest["format"])
        if manifest["format_version"] <= FORMAT_VERSION:
            return _checked(_open(archive, manifest, name))
    except (*DAMAGED, pa.ArrowException, LookupError, ValueError, TypeError, AttributeError) as error:
        raise InputError(damaged) from error
    raise InputError(f"'{name}' was saved by a newer Utility Lens. Upgrade to open it.")


def _open(archive: zipfile.ZipFile, manifest: dict[str, Any], name: str) -> Study:
    reader = Reader()
    if manifest["format_version"] == 1:
        state, notices = migrate(archive, manifest, name, reader)
        return Study(name, tuple(notices), state, reader)
    return Study(name, (), restore_state(Opened(archive, name), reader), reader)


def _checked(study: Study) -> Study:
    """A result with a field of the wrong kind must fail here, and not later on a page."""
    json.dumps(study.to_dict(), allow_nan=False)
    return study
