"""The settings and results of format 1's Anonymise and Trade-off pages."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from utility_core.anonymization.method import usual_ks
from utility_core.errors import InputError
from utility_core.studies.archive import read_parquet
from utility_core.studies.version1.old import OldStudy, old_digest
from utility_core.sweeps.candidates import LOADED
from utility_core.tables.table import Table, arrow_cells
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.sweep import Sweep

# Format 1's methods, with the controls that its pages showed for each.
_TOOK = {
    "full-domain": ("k", "l", "t", "suppression", "loss"),
    "mondrian": ("k", "l", "t"),
    "mdav": ("k",),
    "noise": ("noise",),
    "rotation": ("noise",),
}
_USUAL = {"suppression": (0.05,), "noise": (0.1, 0.25, 0.5)}


def migrate(old: OldStudy) -> None:
    if old.inputs.table is None:
        return
    for name, page in (("anonymise", _anonymise), ("trade_off", _trade_off)):
        if "settings" in old.page(name):
            page(old, old.page(name))
            old.memory[f"{name}/ordered"] = bool(old.page(name)["settings"].get("ordered"))


def _anonymise(old: OldStudy, page: Mapping[str, Any]) -> None:
    asked, request = _asked(old, page["settings"]), Anonymise()
    goal = "hand" if "levels" in asked else page["settings"]["goal"]
    parameters = {name: value for name, value in asked.items() if name not in ("for_target", "loss")}
    with suppress(InputError):  # a control could hold a value that was never accepted
        request = Anonymise(
            method=asked["method"], goal=goal if "suppression" in asked else None, parameters=parameters
        )
    old.keep(request)
    if not _has_result(old, page, Anonymise):
        return
    stored = page["result"]
    table = _table(old, "anonymise-release.parquet")
    result = old.restored(request, {"table": table, "document": stored, "context": stored, "preview": None})
    hierarchies = "suppression" in asked and old.hierarchy_version
    read = old_digest(old.data_digest, asked, hierarchies, asked.get("for_target") and old.model_settings)
    old.keep(request, result, current=read == page["inputs"])


def _asked(old: OldStudy, values: Mapping[str, Any]) -> dict[str, Any]:
    """What the controls asked for, exactly as format 1 digested it."""
    method, roles = values["method"], old.inputs.roles
    asked = {"method": method}
    if "noise" in _TOOK[method]:
        noise = values["noise" if method == "noise" else "rotation_noise"]
        return asked | {"noise": noise, "distribution": values["distribution"]}
    asked["k"] = values["k"]
    if "l" in _TOOK[method] and roles.sensitive:
        asked |= {"l": values["l"], "diversity": values["diversity"]} if values["use_l"] else {}
        asked |= {"t": values["t"]} if values["use_t"] else {}
    if "suppression" in _TOOK[method]:
        asked["suppression"] = values["suppression_percent"] / 100
        goal = values["goal"] or "target"
        if goal == "hand":
            asked["levels"] = {
                name: values.get("levels", {}).get(name, 0) for name in roles.quasi_identifiers
            }
        elif goal == "target":
            asked |= {"for_target": True} if roles.target else {"loss": "granularity"}
        else:
            asked["loss"] = goal
    return asked


def _trade_off(old: OldStudy, page: Mapping[str, Any]) -> None:
    values, typed = page["settings"], _typed(old, page["settings"])
    views: dict[str, Any] = {name: values[name] or None for name in ("privacy", "utility", "model", "point")}
    goals = () if values["goals"] == ["target"] else tuple(values["goals"])
    request = Sweep(methods=tuple(values["methods"]), goals=goals, **views)
    with suppress(ValueError):  # a control could hold text that was never accepted
        request = replace(request, parameters=_parameters(values, typed))
    old.keep(request)
    if not _has_result(old, page, Sweep):
        return
    document = {k: value for k, value in page["result"].items() if k not in ("view", "recommendation")}
    loaded, entries, tables, gone = old.inputs.releases, [], {}, []
    for entry in map(dict, document["releases"]):
        alike = [table.name for table in loaded if table.digest == entry["digest"]]
        if entry["method"] != LOADED:
            tables[entry["name"]] = _table(old, f"sweep-{entry['digest'][:16]}.parquet")
        elif not alike:
            gone.append(entry["name"])
        elif entry["name"] not in alike:
            entry["loaded_as"] = alike[0]
        entries.append(entry)
    stored = {"document": document | {"releases": entries}, "tables": tables, "evaluation": None}
    if (result := request.without(old.restored(request, stored), gone)) is None:
        old.drop(Sweep)
        return
    read = old_digest(old.data_digest, typed, old.hierarchy_version, old.model_settings)
    whole = {table.digest for table in loaded} <= {entry["digest"] for entry in entries}
    # Format 1 did not hold other releases to l and t, so its choice under them may be wrong.
    unbound = (typed.get("l") or typed.get("t")) and any(
        not {"l", "t"} & {*e.get("settings", ())} for e in entries
    )
    old.keep(request, result, current=read == page["inputs"] and whole and not unbound)


def _typed(old: OldStudy, values: Mapping[str, Any]) -> dict[str, Any]:
    """What the controls held, exactly as format 1 digested it."""
    assert old.inputs.table is not None
    shown = {name for method in values["methods"] for name in _TOOK[method]}
    shown -= set() if old.inputs.roles.sensitive else {"l", "t"}
    typed = {"methods": values["methods"]} | {name: values[name] for name in shown - {"loss"}}
    if "k" in typed and typed["k"] is None:
        typed["k"] = ", ".join(map(str, usual_ks(old.inputs.table.rows)))
    typed |= {"diversity": values["diversity"]} if typed.get("l") else {}
    return typed | ({"goals": values["goals"]} if "loss" in shown else {})


def _parameters(values: Mapping[str, Any], typed: Mapping[str, Any]) -> dict[str, Any]:
    found = {"diversity": "entropy"} if typed.get("diversity") == "entropy" else dict[str, Any]()
    for name in typed.keys() & {"k", "l", "t", "suppression", "noise"}:
        items = (values[name] or "").replace(",", " ").replace(";", " ").replace("%", "").split()
        numbers = tuple(float(item) / (100 if name == "suppression" else 1) for item in items)
        found |= {name: numbers} if numbers and numbers != _USUAL.get(name) else {}
    return found


def _has_result(old: OldStudy, page: Mapping[str, Any], kind: type[Anonymise] | type[Sweep]) -> bool:
    assert old.inputs.table is not None
    if page.get("result") and page["original"] != old.inputs.table.digest:
        old.drop(kind)
        return False
    return bool(page.get("result"))


def _table(old: OldStudy, file: str) -> Table:
    assert old.inputs.table is not None
    stored = read_parquet(old.files[file], "the study")
    columns = {name: arrow_cells(stored.column(name), verbatim=True) for name in stored.column_names}
    return Table(file, pd.DataFrame(columns), made_from=old.inputs.table.digest)
