"""What the Rule hiding page remembers, which the Scorecard reads too.

`pages["rule_hiding"]` holds the settings, `source`, and the results `mined` and `hidden`, each with the
inputs that it was made from. Their tables are Parquet files in the workspace, under `rule_hiding/`.
"""

import hashlib
import io
from typing import Any

import pandas as pd

from utility_core.progress import Progress, part
from utility_core.rules.assessment import assess, marked_cells
from utility_core.rules.example import EXAMPLE_NAME, EXAMPLE_THRESHOLDS, example_baskets
from utility_core.rules.hiding import ALGORITHMS, hide
from utility_core.rules.mining import mine
from utility_core.rules.read import BasketOptions, Reading, read_baskets
from utility_core.rules.rule import Rule, parse_rule
from utility_core.rules.thresholds import Thresholds, exact
from utility_core.rules.write import basket_bytes
from utility_core.ui import state

FOLDER = "rule_hiding/"
_PERCENTAGES = ("support", "confidence", "margin")
_EXAMPLE = {
    name: float(exact(text, name) * 100) for name, text in zip(_PERCENTAGES, EXAMPLE_THRESHOLDS, strict=True)
}


def page() -> dict[str, Any]:
    defaults: dict[str, Any] = {
        **_EXAMPLE,
        "any_consequent": False,
        "max_items": None,
        "algorithm": "all",
        "finish_with_cr": False,
        "decoys": False,
        "picked": [],
        "typed": "",
    }
    remembered = state.workspace().pages.setdefault("rule_hiding", {})
    remembered.update(defaults | remembered)
    return remembered


def _drop_files(prefix: str) -> None:
    files = state.workspace().files
    for name in [name for name in files if name.startswith(FOLDER + prefix)]:
        del files[name]


def _forget_results() -> None:
    for result in ("mined", "hidden"):
        page().pop(result, None)
        _drop_files(result)
    page().update(picked=[], typed="", find="")


def load(name: str, content: bytes, **options: Any) -> None:
    """Take a new file. It is kept even if it cannot be read, as other options may read it."""
    _forget_results()
    state.workspace().files[f"{FOLDER}source"] = content
    page()["source"] = {"name": name, "digest": hashlib.sha256(content).hexdigest(), "options": options}
    state.reset_widgets()


def load_example() -> None:
    page().update(_EXAMPLE)
    load(EXAMPLE_NAME, basket_bytes(example_baskets()))


def set_options(options: dict[str, Any]) -> None:
    """Read the same file another way. Its items change, so rules and results cannot be kept."""
    if options != page()["source"]["options"]:
        _forget_results()
        page()["source"]["options"] = options


def reading() -> Reading:
    source = page()["source"]
    options = BasketOptions(**source["options"] | {"columns": tuple(source["options"].get("columns", ()))})
    content = state.workspace().files[f"{FOLDER}source"]
    stamp = source["name"], source["digest"], options
    return state.memo(f"{FOLDER}reading", stamp, lambda: read_baskets(content, options, source["name"]))


def table(name: str) -> pd.DataFrame:
    content = state.workspace().files[f"{FOLDER}{name}.parquet"]
    return state.memo(f"{FOLDER}{name}", content, lambda: pd.read_parquet(io.BytesIO(content)))


def _store(tables: dict[str, pd.DataFrame], replacing: str) -> None:
    files = {f"{FOLDER}{name}.parquet": frame.to_parquet(index=False) for name, frame in tables.items()}
    _drop_files(replacing)
    state.workspace().files.update(files)


def thresholds() -> Thresholds:
    settings = page()
    return Thresholds.of(
        *(f"{settings[name]:.6g}%" for name in _PERCENTAGES),
        any_consequent=settings["any_consequent"],
        max_items=settings["max_items"],
    )


def sensitive_texts() -> list[str]:
    typed = (line.strip() for line in page()["typed"].splitlines())
    return list(dict.fromkeys([*page()["picked"], *filter(None, typed)]))


def sensitive_rules() -> list[Rule]:
    return [parse_rule(text, reading().baskets) for text in sensitive_texts()]


def mining_inputs() -> dict[str, Any]:
    return {name: page()[name] for name in ("support", "confidence", "any_consequent", "max_items")}


def hiding_inputs() -> dict[str, Any]:
    own = {name: page()[name] for name in ("margin", "finish_with_cr", "decoys")}
    return {**mining_inputs(), **own, "rules": sensitive_texts()}


def algorithms() -> list[str]:
    return list(ALGORITHMS) if page()["algorithm"] == "all" else [page()["algorithm"]]


def run_mining(progress: Progress) -> None:
    mined = mine(reading().baskets, thresholds(), progress)
    _store({"mined/rules": mined.rule_table(), "mined/itemsets": mined.itemset_table()}, "mined")
    page()["mined"] = {
        "inputs": mining_inputs(),
        "itemsets": int(mined.frequent.sum()),
        "rules": int(mined.visible.sum()),
        "possible_rules": len(mined.rules),
    }


def run_hiding(progress: Progress) -> None:
    baskets, rules, limits, chosen = reading().baskets, sensitive_rules(), thresholds(), algorithms()
    mined = mine(baskets, limits, part(progress, 0, len(chosen) + 1))
    options = {"finish_with_cr": page()["finish_with_cr"], "decoys": page()["decoys"]}
    summaries, tables = [], {}
    for step, algorithm in enumerate(chosen, start=1):
        report = part(progress, step, len(chosen) + 1, f"{algorithm.upper()}: ")
        hiding = hide(baskets, rules, algorithm, limits, progress=part(report, 0, 2), **options)
        result = assess(baskets, mined, hiding, part(report, 1, 2))
        summaries.append(result.summary())
        marks = marked_cells(baskets, hiding.marks.rows, hiding.marks.items, hiding.decoys)
        for name, frame in {"marks": marks, "lost": result.lost, "ghosts": result.ghosts}.items():
            tables[f"hidden/{algorithm}/{name}"] = frame
    _store(tables, "hidden")
    page()["hidden"] = {"inputs": hiding_inputs(), "summaries": summaries}
