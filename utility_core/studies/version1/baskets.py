"""The Rule hiding page's and the Scorecard's part of a format-1 study."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from utility_core.errors import InputError
from utility_core.prediction.config import ClassificationConfig
from utility_core.rules.layout import ID_NAME, ITEM_NAME
from utility_core.rules.read import BasketOptions
from utility_core.rules.thresholds import Thresholds, exact
from utility_core.rules.wording import layout_warnings
from utility_core.serialise import plain
from utility_core.studies.archive import read_parquet, tuples
from utility_core.studies.raw_files import earlier_baskets, earlier_encoding, earlier_reading
from utility_core.studies.version1.old import OldStudy
from utility_core.workspace.inputs import BasketSource, Inputs
from utility_core.workspace.requests.rules import Hide, Mine
from utility_core.workspace.requests.scorecard import (
    ScoreClassifier,
    ScoreClusters,
    ScoreFamily,
    ScorePatterns,
    ScoreTables,
)

Page = Mapping[str, Any]


def migrate(old: OldStudy) -> None:
    page, cards = old.page("rule_hiding"), old.page("scorecard")
    if "source" in page:
        names = [name for name in old.files if name.startswith("rule_hiding/") and name.endswith(".parquet")]
        stored = [page, *(read_parquet(old.files[name], "the study").to_pandas() for name in names)]
        source = _source(page["source"], old.files["rule_hiding/source"], stored)
        old.inputs = replace(old.inputs, baskets=source)
    if page:
        _mined(old, page)
        _hidden(old, page)
    _patterns(old, page, cards.get(ScorePatterns.family.key, {}))
    for kind in (ScoreClassifier, ScoreClusters):
        if entry := cards.get(kind.family.key):
            _tables(old, kind, entry)
    old.memory |= {"rule_hiding/find": page.get("find", ""), "scorecard/family": cards.get("family", "")}


def _source(about: Page, content: bytes, stored: Any = ()) -> BasketSource:
    """With the options that read it as format 1 did, which recognised fewer columns of keys and items."""
    source = BasketSource(about["name"], content, BasketOptions(**tuples(about["options"])))
    source = earlier_encoding(source, stored)
    options = source.options
    with suppress(InputError):
        file = earlier_reading(source)
        if file.layout == "pairs" and len(file.header) > 2 and not options.item_column:
            if named := list(filter(ITEM_NAME.fullmatch, file.header)):
                options = replace(options, item_column=named[0])
            elif not options.layout:
                options = replace(options, layout="table")
        late_key = any(ID_NAME.fullmatch(name) and name not in file.baskets.items for name in file.header[1:])
        if file.layout == "matrix" and late_key and not (options.layout or options.id_column):
            options = replace(options, layout="table")
    return earlier_baskets(replace(source, options=options))


def _share(percent: float) -> float:
    return float(exact(f"{percent:.6g}%", "share"))


def _mining(given: Page) -> dict[str, Any]:
    return {
        "min_support": _share(given["support"]),
        "min_confidence": _share(given["confidence"]),
        "consequents": "any" if given["any_consequent"] else "one",
        "max_items": given["max_items"],
    }


def _hiding(given: Page) -> dict[str, Any]:
    """From the page's settings, or from a result's record of them."""
    typed = filter(None, map(str.strip, given.get("typed", "").splitlines()))
    return _mining(given) | {
        "rules": tuple(given["rules"] if "rules" in given else dict.fromkeys([*given["picked"], *typed])),
        "safety_margin": _share(given["margin"]),
        "finish_with_cr": given["finish_with_cr"],
        "decoys": float(given["decoys"]),
    }


def _frame(old: OldStudy, name: str) -> pd.DataFrame:
    return read_parquet(old.files[f"rule_hiding/{name}.parquet"], "the study").to_pandas()


def _mined(old: OldStudy, page: Page) -> None:
    if mined := page.get("mined"):
        given, file = _mining(mined["inputs"]), old.reader.baskets(old.inputs)
        asked = Mine(**given)
        stored: dict[str, Any] = {name: _frame(old, f"mined/{name}") for name in ("rules", "itemsets")}
        stored["summary"] = {
            "transactions": len(file.baskets),
            "items": len(file.baskets.items),
            "unknown_cells": file.baskets.unknown_cells,
            "layout": file.layout,
            "consequents": asked.consequents,
            "thresholds": plain(Thresholds.of(**given).stated),
            "warnings": file.warnings,
            **{key: mined[key] for key in ("itemsets", "rules", "possible_rules")},
            "possible_itemsets": len(stored["itemsets"]),
        }
        old.keep(asked, asked.restore(stored, old.context))
    old.keep(Mine(**_mining(page)))


def _hidden(old: OldStudy, page: Page) -> None:
    if hidden := page.get("hidden"):
        summaries, file = hidden["summaries"], old.reader.baskets(old.inputs)
        only = summaries[0]["algorithm"] if len(summaries) == 1 else None
        asked = Hide(**_hiding(hidden["inputs"]), algorithm=only)
        results = [
            {
                "summary": {
                    **summary,
                    "thresholds": plain(asked.thresholds().stated),
                    "warnings": [*file.warnings, *summary["warnings"], *layout_warnings(file.layout)],
                },
                **{n: _frame(old, f"hidden/{summary['algorithm']}/{n}") for n in ("marks", "lost", "ghosts")},
            }
            for summary in summaries
        ]
        old.keep(asked, asked.restore({"results": results, "refused": {}}, old.context))
    old.keep(Hide(**_hiding(page), algorithm=None if page["algorithm"] == "all" else page["algorithm"]))


def _requirements(entry: Page) -> dict[str, Any]:
    return {
        field: {key: float(value) for key, value in entry[field].items()}
        for field in ("limits", "weights")
        if entry
    }


def _keep_card(old: OldStudy, asked: ScoreFamily, entry: Page, about: Page, current: bool = True) -> None:
    stored = {"card": {**entry["card"], **about}, "picture": entry["picture"]}
    old.keep(asked, asked.restore(stored, old.context), current=current)


def _patterns(old: OldStudy, page: Page, entry: Page) -> None:
    if "card" in entry and entry["inputs"]["source"] != page.get("source"):
        old.drop(ScorePatterns)
    elif "card" in entry:
        settings = _hiding(entry["inputs"])
        asked = ScorePatterns(**settings, **_requirements(entry))
        _keep_card(old, asked, entry, {"data": page["source"]["name"], "settings": settings})
    if page or entry:
        old.keep(ScorePatterns(**(_hiding(page) if page else {}), **_requirements(entry)))


def _request(kind: type[ScoreTables], given: Page, entry: Page) -> ScoreTables:
    family = kind.family
    more = {"folds": given["folds"]} if kind is ScoreClassifier else tuples({"columns": given.get("columns")})
    return kind(
        methods=tuple(contender.key for contender in family.standard),
        settings={name: given[name] for name in family.settings(family.standard)},
        constraints=tuple(line for line in given.get("constraints", "").splitlines() if line.strip()),
        **more,
        **_requirements(entry),
    )


def _tables(old: OldStudy, kind: type[ScoreTables], entry: Page) -> None:
    table = old.inputs.table
    if "card" in entry and (table is None or entry["inputs"]["table"] != table.digest):
        old.drop(kind)
    elif table and "card" in entry:
        given, manifest = entry["inputs"], old.manifest
        asked, roles = _request(kind, given, entry), given["roles"]
        reading = manifest["tables"][manifest["original"]]["options"]
        current = (roles, given["reading"]) == (manifest["roles"], reading)
        settings = kind.family.values(asked.settings, asked.contenders) | {"constraints": asked.constraints}
        if kind is ScoreClassifier:
            config = ClassificationConfig(**json.loads(given["config"]))
            same_models = Inputs(config=config).digest == Inputs(config=asked.reads(old.inputs).config).digest
            current = current and same_models and given["hierarchies"] == old.hierarchy_version
            settings |= {"quasi_identifiers": roles["quasi_identifiers"], "sensitive": [roles["sensitive"]]}
            settings |= {"target": roles["target"], "n_folds": config.n_folds, "models": config.models}
        else:
            settings |= {"quasi_identifiers": given["columns"]}
        _keep_card(old, asked, entry, {"data": table.name, "settings": settings}, current)
    old.keep(_request(kind, entry["settings"], entry))
