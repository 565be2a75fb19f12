"""Formats 2 and 3: the inputs, each request, and each run with what it read and how its rows were paired."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.rules.read import BasketOptions
from utility_core.studies.archive import Opened, tuples
from utility_core.studies.kinds import guessed_kinds, pinned, stored_roles
from utility_core.studies.old_results import upgraded
from utility_core.studies.raw_files import earlier_baskets, earlier_encoding
from utility_core.tables.codebook.schema import codebook_bytes, read_codebook
from utility_core.tables.columns.column import Kind
from utility_core.tables.table import Table
from utility_core.workspace.inputs import BasketSource, Inputs, table_key
from utility_core.workspace.reader import Reader
from utility_core.workspace.request import Context, Request, Run
from utility_core.workspace.requests import request_kinds
from utility_core.workspace.state import State


def store_state(state: State) -> dict[str, Any]:
    return {
        "inputs": _store_inputs(state.inputs),
        "roles_chosen": state.roles_chosen,
        "credit": state.credit,
        "requests": {slot: _store_request(request) for slot, request in state.requests.items()},
        "runs": {
            slot: {
                "request": _store_request(run.request),
                "inputs": _store_inputs(run.inputs),
                "pairings": run.pairings,
                "outdated": run.outdated,
                "result": run.request.store(run.result),
            }
            for slot, run in state.runs.items()
        },
        "memory": state.memory,
    }


def restore_state(opened: Opened, reader: Reader) -> State:
    """Leaves `reader` holding the stored pairings of the study's own inputs."""
    document = opened.document

    @cache
    def old_kinds(table: Table, missing: tuple[tuple[str, tuple[str, ...]], ...]) -> dict[str, Kind]:
        from utility_core.studies.version1.frozen import kinds

        return kinds.guessed_kinds(table.frame, opened.entries[table], dict(missing))

    @cache
    def old_baskets(source: BasketSource) -> BasketSource:
        return earlier_baskets(earlier_encoding(source, [document["runs"], document["requests"]]))

    def restored(stored: Mapping[str, Any]) -> Inputs:
        read = _restore_inputs(stored)
        if read.baskets and document["format_version"] == 2:
            read = replace(read, baskets=old_baskets(read.baskets))
        if read.table is None:
            return read
        if document["format_version"] == 2:
            saved = old_kinds(read.table, tuple(read.roles.missing.items()))
        else:
            saved = TypeAdapter(dict[str, Kind]).validate_python(stored["guessed_kinds"])
        return replace(read, roles=pinned(read.roles, read.described, saved))

    inputs, runs = restored(document["inputs"]), {}
    for slot, stored in document["runs"].items():
        request, read = _restore_request(slot, stored["request"]), restored(stored["inputs"])
        fresh = Reader()
        for table in read.releases:
            fresh.release(read, table, pairing := stored["pairings"][table.name])
            if Reader.pairs_alike(read, inputs) and table_key(table) in map(table_key, inputs.releases):
                reader.release(inputs, table, pairing)
        held = upgraded(slot, stored["result"]) if document["format_version"] == 2 else stored["result"]
        result = request.restore(held, Context(read, fresh, Runner()))
        runs[slot] = Run(
            request, request.reads(read, result), result, stored["pairings"], bool(stored["outdated"])
        )
    return State(
        inputs,
        {slot: _restore_request(slot, stored) for slot, stored in document["requests"].items()},
        runs,
        bool(document["roles_chosen"]),
        document["credit"],
        dict(document["memory"]),
    )


def _store_request(request: Request[Any]) -> Any:
    return TypeAdapter(type(request)).dump_python(request, mode="json")


def _restore_request(slot: str, stored: Any) -> Request[Any]:
    return TypeAdapter(request_kinds()[slot]).validate_python(stored)


def _store_inputs(inputs: Inputs) -> dict[str, Any]:
    return {
        "original": inputs.table,
        "roles": asdict(inputs.roles),
        "guessed_kinds": inputs.table and guessed_kinds(inputs.described, inputs.roles),
        "codebook": inputs.codebook
        and {"name": inputs.codebook.name, "text": codebook_bytes(inputs.codebook).decode()},
        "hierarchies": inputs.hierarchies,
        "holdout": inputs.holdout,
        "releases": inputs.releases,
        "config": inputs.config and inputs.config.written_out(),
        "baskets": inputs.baskets and asdict(inputs.baskets),
    }


def _restore_inputs(stored: Mapping[str, Any]) -> Inputs:
    baskets, codebook = stored["baskets"], stored.get("codebook")
    return Inputs(
        table=stored["original"],
        roles=stored_roles(stored["roles"]),
        codebook=codebook and read_codebook(codebook["text"].encode(), codebook["name"]),
        hierarchies=stored["hierarchies"],
        holdout=stored["holdout"],
        releases=tuple(stored["releases"]),
        config=stored["config"] and ClassificationConfig(**stored["config"]),
        baskets=baskets
        and BasketSource(**baskets | {"options": BasketOptions(**tuples(baskets["options"]))}),
    )
