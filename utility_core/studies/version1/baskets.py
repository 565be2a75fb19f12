"""The Rule hiding page's and the Scorecard's part of a format-1 study."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from utility_core.api.mine import file_summary
from utility_core.errors import InputError
from utility_core.prediction.config import ClassificationConfig
from utility_core.rules.layout import ID_NAME, ITEM_NAME
from utility_core.rules.read import BasketOptions, read_baskets
from utility_core.rules.thresholds import exact
from utility_core.rules.wording import layout_warnings
from utility_core.studies.archive import read_parquet, tuples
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
        old.inputs = replace(old.inputs, baskets=_source(page["source"], old.files["rule_hiding/source"]))
    if page:
        _mined(old, page)
        _hidden(old, page)
    _patterns(old, page, cards.get(ScorePatterns.family.key, {}))
    for kind in (ScoreClassifier, ScoreClusters):
        if own := cards.get(kind.family.key):
            _tables(old, kind, own)
    old.memory |= {"rule_hiding/find": page.get("find", ""), "scorecard/family": cards.get("family", "")}


def _source(about: Page, content: bytes) -> BasketSource:
    """With the options that read it as format 1 did, which recognised fewer columns of keys and items."""
    options = BasketOptions(**tuples(about["options"]))
    with suppress(InputError):
        file = read_baskets(content, options, about["name"])
        if file.layout == "pairs" and len(file.header) > 2 and not options.item_column:
            if named := list(filter(ITEM_NAME.fullmatch, file.header)):
                options = replace(options, item_column=named[0])
            elif not options.layout:
                options = replace(options, layout="table")
        late_key = any(ID_NAME.fullmatch(own) and own not in file.baskets.items for own in file.header[1:])
        if file.layout == "matrix" and late_key and not (options.layout or options.id_column):
            options = replace(options, layout="table")
    return BasketSource(about["name"], content, options)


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
        asked = Mine(**_mining(mined["inputs"]))
        stored: dict[str, Any] = {name: _frame(old, f"mined/{name}") for name in ("rules", "itemsets")}
        stored["summary"] = {
            **file_summary(old.reader.baskets(old.inputs), asked.thresholds()),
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
                    "thresholds": asked.thresholds().to_json(),
                    "warnings": [*file.warnings, *summary["warnings"], *layout_warnings(file.layout)],
                },
                **{n: _frame(old, f"hidden/{summary['algorithm']}/{n}") for n in ("marks", "lost", "ghosts")},
            }
            for summary in summaries
        ]
        old.keep(asked, asked.restore({"results": results, "refused": {}}, old.context))
    old.keep(Hide(**_hiding(page), algorithm=None if page["algorithm"] == "all" else page["algorithm"]))


def _priorities(own: Page) -> dict[str, Any]:
    return {
        field: {key: float(value) for key, value in own[field].items()}
        for field in ("limits", "weights")
        if own
    }


def _keep_card(old: OldStudy, asked: ScoreFamily, own: Page, about: Page, current: bool = True) -> None:
    stored = {"card": {**own["card"], **about}, "picture": own["picture"]}
    old.keep(asked, asked.restore(stored, old.context), current=current)


def _patterns(old: OldStudy, page: Page, own: Page) -> None:
    if "card" in own and own["inputs"]["source"] != page.get("source"):
        old.drop(ScorePatterns)
    elif "card" in own:
        asked = ScorePatterns(**_hiding(own["inputs"]), **_priorities(own))
        _keep_card(old, asked, own, {"data": page["source"]["name"], "settings": asked.hiding_arguments()})
    if page or own:
        old.keep(ScorePatterns(**(_hiding(page) if page else {}), **_priorities(own)))


def _request(kind: type[ScoreTables], given: Page, own: Page) -> ScoreTables:
    family = kind.family
    more = {"folds": given["folds"]} if kind is ScoreClassifier else tuples({"columns": given.get("columns")})
    return kind(
        methods=tuple(contender.key for contender in family.standard),
        settings={name: given[name] for name in family.settings(family.standard)},
        constraints=tuple(line for line in given.get("constraints", "").splitlines() if line.strip()),
        **more,
        **_priorities(own),
    )


def _tables(old: OldStudy, kind: type[ScoreTables], own: Page) -> None:
    table = old.inputs.table
    if "card" in own and (table is None or own["inputs"]["table"] != table.digest):
        old.drop(kind)
    elif table and "card" in own:
        given, manifest = own["inputs"], old.manifest
        asked, roles = _request(kind, given, own), given["roles"]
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
        _keep_card(old, asked, own, {"data": table.name, "settings": settings}, current)
    old.keep(_request(kind, own["settings"], own))
