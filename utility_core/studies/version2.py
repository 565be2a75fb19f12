"""Format 2: the inputs, each request, and each run with what it read and how its rows were paired."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter

from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.rules.read import BasketOptions
from utility_core.studies.archive import tuples
from utility_core.tables.roles import Roles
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


def restore_state(document: Mapping[str, Any], reader: Reader) -> State:
    """Leaves `reader` holding the stored pairings of the study's own inputs."""
    inputs, runs = _restore_inputs(document["inputs"]), {}
    for slot, stored in document["runs"].items():
        request, read = _restore_request(slot, stored["request"]), _restore_inputs(stored["inputs"])
        own = Reader()
        for table in read.releases:
            own.release(read, table, pairing := stored["pairings"][table.name])
            if Reader.pairs_alike(read, inputs) and table_key(table) in map(table_key, inputs.releases):
                reader.release(inputs, table, pairing)
        result = request.restore(stored["result"], Context(read, own, Runner()))
        runs[slot] = Run(request, read, result, stored["pairings"], bool(stored["outdated"]))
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
        "hierarchies": inputs.hierarchies,
        "holdout": inputs.holdout,
        "releases": inputs.releases,
        "config": inputs.config and inputs.config._written_out(),
        "baskets": inputs.baskets and asdict(inputs.baskets),
    }


def _restore_inputs(stored: Mapping[str, Any]) -> Inputs:
    baskets = stored["baskets"]
    return Inputs(
        table=stored["original"],
        roles=TypeAdapter(Roles).validate_python(stored["roles"]),
        hierarchies=stored["hierarchies"],
        holdout=stored["holdout"],
        releases=tuple(stored["releases"]),
        config=stored["config"] and ClassificationConfig(**stored["config"]),
        baskets=baskets
        and BasketSource(**baskets | {"options": BasketOptions(**tuples(baskets["options"]))}),
    )
