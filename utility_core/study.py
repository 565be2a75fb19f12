"""A workspace as one file: a zip archive of JSON, Parquet and plain arrays, with no pickle."""

import io
import json
import zipfile
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from utility_core.errors import InputError
from utility_core.evaluation.plan import Plan
from utility_core.output import plain
from utility_core.prediction.cache import PredictionCache
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.models.base import Predictions
from utility_core.prediction.runner import Runner
from utility_core.tables.limits import check_bytes, check_shape
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles
from utility_core.tables.source import DAMAGED
from utility_core.tables.table import Reading, ReadOptions, Table, arrow_cells
from utility_core.workspace import Workspace

SUFFIX = ".ulens"
FORMAT_VERSION = 1
_KIND = "Utility Lens study"
_MANIFEST = "study.json"


def save_study(workspace: Workspace) -> bytes:
    evaluation = workspace.evaluation
    evaluated = [result._release.source for result in evaluation.releases] if evaluation else []
    tables = list(dict.fromkeys(filter(None, [workspace.table, *workspace.release_tables, *evaluated])))
    manifest: dict[str, Any] = {
        "format": _KIND,
        "format_version": FORMAT_VERSION,
        "written_by": version("utility-lens"),
        "notice": "This file holds the original data.",
        "tables": [
            {
                "name": t.name,
                "made_from": t.made_from,
                "reading": asdict(t.reading),
                "options": asdict(t.options),
            }
            for t in tables
        ],
        "original": 0 if workspace.table else None,
        "releases": [tables.index(table) for table in workspace.release_tables],
        "roles": asdict(workspace.roles),
        "example": workspace.example,
        "config": workspace.config._written_out(),
        "evaluation": None,
        "pages": workspace.pages,
        "files": list(workspace.files),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for place, table in enumerate(tables):
            columns = [
                pa.DictionaryArray.from_arrays(
                    table.codes(name), pa.array(table.labels(name), pa.large_string())
                )
                for name in table.columns
            ]
            with archive.open(f"tables/{place}.parquet", "w", force_zip64=True) as file:
                pq.write_table(pa.table(columns, names=table.columns), file)
        for place, data in enumerate(workspace.files.values()):
            archive.writestr(f"files/{place}", data)
        if evaluation:
            manifest["evaluation"] = {
                "releases": [tables.index(table) for table in evaluated],
                "roles": asdict(evaluation._conditions.original.roles),
                "config": evaluation.config._written_out(),
                "converged": {key: fitted.converged for key, fitted in evaluation._predictions.items()},
            }
            for key, fitted in evaluation._predictions.items():
                with archive.open(f"predictions/{key}.npy", "w", force_zip64=True) as file:
                    np.save(file, fitted.y_proba, allow_pickle=False)
        archive.writestr(_MANIFEST, json.dumps(plain(manifest), indent=1))
    return content.getvalue()


def open_study(content: bytes, name: str) -> Workspace:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        check_bytes(name, sum(entry.file_size for entry in archive.infolist()))
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format"] != _KIND:
            raise ValueError(manifest["format"])
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(f"'{name}' was saved by a newer Utility Lens. Upgrade to open it.")
        return _restore(archive, manifest, name)
    except InputError:
        raise
    except (*DAMAGED, pa.ArrowException, LookupError, ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"'{name}' is not a Utility Lens study, or is damaged. Choose a file that Save the study wrote."
        ) from error


def _tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}


def _table(content: bytes, about: dict[str, Any], study: str) -> Table:
    file = pq.ParquetFile(pa.BufferReader(content))
    check_shape(study, file.metadata.num_rows, file.metadata.num_columns)
    stored = file.read()
    columns = (arrow_cells(column, verbatim=True) for column in stored.columns)
    frame = pd.DataFrame(dict(zip(stored.column_names, columns, strict=True)))
    reading, options = Reading(**_tuples(about["reading"])), ReadOptions(**about["options"])
    return Table(about["name"], frame, reading, options, about["made_from"])


def _restore(archive: zipfile.ZipFile, manifest: dict[str, Any], name: str) -> Workspace:
    tables = [
        _table(archive.read(f"tables/{place}.parquet"), about, name)
        for place, about in enumerate(manifest["tables"])
    ]
    workspace = Workspace(
        table=None if manifest["original"] is None else tables[manifest["original"]],
        release_tables=[tables[place] for place in manifest["releases"]],
        roles=Roles(**_tuples(manifest["roles"])),
        roles_chosen=True,
        config=ClassificationConfig(**manifest["config"]),
        example=bool(manifest["example"]),
        pages=dict(manifest["pages"]),
        files={key: archive.read(f"files/{place}") for place, key in enumerate(manifest["files"])},
    )
    if (saved := manifest["evaluation"]) and workspace.table:
        # Scores are worked out again from the stored predictions, which is quick and fits nothing.
        stored = {}
        for key, converged in saved["converged"].items():
            with archive.open(f"predictions/{key}.npy") as file:
                stored[key] = Predictions(np.load(file, allow_pickle=False), converged)
            workspace.runner.cache.put(key, stored[key])
        original = Original(workspace.table, Roles(**_tuples(saved["roles"])))
        releases = [Release(tables[place], original) for place in saved["releases"]]
        plan = Plan(original, releases, ClassificationConfig(**saved["config"]))
        workspace.evaluation = plan.run(Runner(cache=PredictionCache.holding(stored)))
    return workspace
