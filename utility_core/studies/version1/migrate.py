"""The tables, roles, hierarchies and evaluation of a format-1 study, and then each page's part."""

import hashlib
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from utility_core.example import CREDIT, example_hierarchies
from utility_core.prediction.config import ClassificationConfig
from utility_core.studies.archive import read_parquet
from utility_core.studies.kinds import pinned, stored_roles
from utility_core.studies.raw_files import earlier_hierarchy
from utility_core.studies.version1 import baskets, making, risk
from utility_core.studies.version1.evaluation import read_evaluation
from utility_core.studies.version1.frozen import table as frozen
from utility_core.studies.version1.frozen.kinds import guessed_kinds
from utility_core.studies.version1.old import OldStudy, old_digest
from utility_core.tables.columns.column import Kind, original_column
from utility_core.tables.hierarchies.automatic import build_hierarchy, styles_for
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.roles import Roles
from utility_core.tables.storage import restore_table
from utility_core.tables.table import Table
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.reader import Reader
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.who_pays import ColumnLosses, MeasureColumns
from utility_core.workspace.state import State


def migrate(
    archive: zipfile.ZipFile, manifest: Mapping[str, Any], name: str, reader: Reader
) -> tuple[State, list[str]]:
    """The state, and notices of what had to be left out."""
    tables = [
        _table(archive.read(f"tables/{place}.parquet"), about, name)
        for place, about in enumerate(manifest["tables"])
    ]
    place = manifest["original"]
    original = None if place is None else tables[place]
    kinds = guessed_kinds(original.frame, manifest["tables"][place], {}) if original else {}
    inputs = Inputs(
        table=original,
        roles=_roles(manifest["roles"], original, kinds),
        releases=tuple(tables[place] for place in manifest["releases"]),
        config=ClassificationConfig(**manifest["config"]),
    )
    files = {key: archive.read(f"files/{place}") for place, key in enumerate(manifest["files"])}
    old = OldStudy(manifest, files, inputs, reader)
    entries = zip(tables, manifest["tables"], strict=True)
    old.frozen = {table: frozen.Table.of(table.frame, about) for table, about in entries}
    old.inputs = replace(inputs, hierarchies=_hierarchies(old))
    _evaluation(old, archive, tables, kinds)
    for page in (making, risk, baskets):
        page.migrate(old)
    sliders = TypeAdapter(dict[str, int | float]).validate_python(old.page("learn"))
    old.memory |= {f"learn/{label}": value for label, value in sliders.items()}
    state = State(
        old.inputs, old.requests, old.runs, True, CREDIT if manifest["example"] else None, old.memory
    )
    kept = state.pruned()
    for slot in state.runs.keys() - kept.runs.keys():
        old.drop(type(state.runs[slot].request))
    # The pages go on with the pairings on which the results rest.
    old.pair(
        old.inputs,
        {table for run in kept.runs.values() for table in run.inputs.releases} & {*inputs.releases},
    )
    return kept, old.notices


def _table(content: bytes, about: Mapping[str, Any], study: str) -> Table:
    stored = read_parquet(content, study)
    warnings = [{"text": text, "parameters": [], "discreet": text} for text in about["reading"]["warnings"]]
    return restore_table(
        {**about, "cells": stored.to_pandas(), "raw": None, "variables": {}, "warnings": warnings}
    )


def _roles(stored: Mapping[str, Any], table: Table | None, kinds: Mapping[str, Kind]) -> Roles:
    sensitive = stored["sensitive"]
    roles = stored_roles({**stored, "sensitive": [sensitive] if sensitive else []})
    return pinned(roles, table, kinds) if table else roles


def _hierarchies(old: OldStudy) -> dict[str, Hierarchy]:
    table, found = old.inputs.table, example_hierarchies() if old.manifest["example"] else {}
    for name, source in old.page("hierarchies").items():
        if table is None or name not in table.columns:
            continue  # left over from an earlier original
        if "name" in source:
            file = f"hierarchy-{hashlib.sha256(name.encode()).hexdigest()[:16]}.csv"
            found[name] = earlier_hierarchy(
                old.files[file], source["name"], [one.frame for one in (table, *old.inputs.releases)]
            )
        else:
            column = original_column(
                table, name, table.variable(name).overruled(old.inputs.roles.kinds.get(name))
            )
            found[name] = build_hierarchy(
                column, source["style"] if source["style"] in styles_for(column) else None
            )
    return found


def _evaluation(
    old: OldStudy, archive: zipfile.ZipFile, tables: list[Table], kinds: Mapping[str, Kind]
) -> None:
    shown, saved = old.page("evaluate"), old.manifest["evaluation"]
    request = Evaluate(release=shown.get("release"), model=shown.get("model"))
    old.memory |= {
        "evaluate/class": shown.get("class"),
        "who_pays/groups": old.page("who_pays").get("groups by"),
    }
    if not saved or old.inputs.table is None:
        old.keep(request)
        return
    config = ClassificationConfig(**saved["config"])
    # Format 1's evaluation did not read the sensitive column or the identifiers, so today's are as good.
    roles = replace(
        _roles(saved["roles"], old.inputs.table, kinds),
        sensitive=old.inputs.roles.sensitive,
        identifiers=old.inputs.roles.identifiers,
    )
    read = replace(old.inputs, roles=roles, releases=tuple(tables[place] for place in saved["releases"]))
    context = old.pair(read, read.releases)
    evaluation = read_evaluation(old, archive, context)
    if context.config.random_state is None:  # the evaluation holds the seed that was drawn
        config = config.replace(random_state=None)
    read = replace(read, config=config)
    old.keep(request, evaluation, inputs=read)

    measured = old.page("who_pays")
    losses = {
        release: {model: pd.DataFrame(table) for model, table in models.items()}
        for release, models in measured.get("columns", {}).items()
        if models
    }
    if losses and measured["evaluation"] == _evaluation_digest(old.manifest, tables):
        old.keep(MeasureColumns(), ColumnLosses(losses), inputs=read)


def _evaluation_digest(manifest: Mapping[str, Any], tables: list[Table]) -> str:
    """What format 1 recorded beside the columns' losses."""
    saved = manifest["evaluation"]
    settings = [saved["config"][key] for key in ("n_folds", "shuffle", "random_state", "engine")]
    settings.append(
        {name: of_model for name, of_model in saved["config"]["classifiers"].items() if of_model["enabled"]}
    )
    read = [
        (tables[place].name, tables[place].digest, manifest["tables"][place]["options"])
        for place in (manifest["original"], *saved["releases"])
    ]
    used = [saved["roles"][role] for role in ("target", "quasi_identifiers", "id_column", "kinds")]
    return old_digest(settings, read, used)
