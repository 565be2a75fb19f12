"""Gather what the report shows, leave out what could point at a person, and fill the template."""

import datetime
import platform
from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from utility_core.disclosure import wording
from utility_core.disclosure.risk import measure_risk
from utility_core.errors import InputError
from utility_core.evaluation import summary
from utility_core.evaluation.export import conditions_of
from utility_core.evaluation.results import Evaluation, ReleaseResult
from utility_core.evaluation.who_pays import column_sentence, group_text, most_unequal, showable
from utility_core.figures import curves, scores
from utility_core.figures.inline import inline, library
from utility_core.figures.trade_off import trade_off
from utility_core.figures.who_pays import column_figure, group_figure
from utility_core.glossary import TERMS
from utility_core.measures import SCORES
from utility_core.prediction.cache import PredictionCache
from utility_core.prediction.models import MODELS
from utility_core.prediction.runner import Runner
from utility_core.sweeps.choice import View, choose, decided, table_of
from utility_core.sweeps.grid import Grid
from utility_core.sweeps.run import run_sweep
from utility_core.tables.original import Original
from utility_core.tables.receipt import Receipt, original_receipt, release_receipt
from utility_core.tables.release import Release

FEWEST = 10
_MOST_CURVE_CLASSES = 4
_MOST_GROUPS = 12
_LIBRARIES = ("utility-lens", "scikit-learn", "numpy", "scipy", "pandas", "numba", "pyarrow", "plotly")
_EXPLAINED = ("Baseline", "Input", "Output", "Real rows", "k-anonymity", "l-diversity", "Verdict", "Paired")


def make_report(
    evaluation: Evaluation,
    *,
    lead: str | None = None,
    sensitive: str | None = None,
    sweep: Mapping[str, Any] | None = None,
    columns: Mapping[str, Mapping[str, Any]] | None = None,
    credit: str | None = None,
) -> str:
    """`columns` holds the column losses that were measured, by release and model."""
    original = evaluation._conditions.original
    if evaluation.rows < FEWEST:
        raise InputError(
            f"'{original.table.name}' has only {evaluation.rows} people, and a report gives no figure for "
            f"fewer than {FEWEST}. Use evaluate instead."
        )
    releases = [result._release for result in evaluation.releases]
    if (
        sensitive != original.roles.first_sensitive
    ):  # chosen since the evaluation, which does not depend on it
        original = Original(
            original.table, replace(original.roles, sensitive=(sensitive,) if sensitive else ())
        )
        releases = [Release(release.source, original) for release in releases]
    before = measure_risk(original).to_json()
    sections = [
        _release(evaluation, result, release, before, (columns or {}).get(result.name, {}))
        for result, release in zip(evaluation.releases, releases, strict=True)
    ]
    first = next((section for section in sections if section["name"] == lead), sections[0])
    templates = Environment(
        loader=PackageLoader("utility_core.reports", "."), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        library=library(),
        today=datetime.date.today().isoformat(),
        evaluation=evaluation,
        original=_receipt(original_receipt(original)),
        folds=evaluation._conditions.count,
        first=first,
        lead_groups=first["groups"] and inline(group_figure(first["groups"][0], 6), 200),
        sections=sections,
        comparison=summary.release_rows(evaluation),
        kept=evaluation.config.models and inline(scores.kept_figure(evaluation, evaluation.config.tolerance)),
        trade_off=_trade_off(evaluation, original, releases, sweep),
        warnings=_discreet(evaluation.warnings),
        config=evaluation.config.replace(
            target=evaluation.target, feature_cols=evaluation.quasi_identifiers
        ).to_json(),
        roles=original.roles,
        versions={"Python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        terms={term: TERMS[term] for term in _EXPLAINED} | {m.title: m.help for m in SCORES.values()},
        fewest=FEWEST,
        credit=credit,
    )


def _discreet(messages: Iterable[str | None]) -> list[str]:
    return [getattr(message, "discreet", message) for message in messages if message]


def _receipt(receipt: Receipt) -> dict[str, Any]:
    table = pd.DataFrame(
        {
            "Column": column.name,
            "Role": column.role,
            "Type": column.type,
            "Missing": f"{column.missing_share:.1%}",
            "Notes": " ".join(_discreet(column.notes)),
        }
        for column in receipt.columns
        if column.role != "other"
    )
    return {"name": receipt.name, "sentences": receipt.sentences, "table": table, "sha256": receipt.sha256}


def _release(
    evaluation: Evaluation,
    result: ReleaseResult,
    release: Release,
    before: Mapping[str, Any],
    columns: Mapping[str, Any],
) -> dict[str, Any]:
    verdict, risk = result.verdict(), measure_risk(release).to_json()
    section = {
        "name": result.name,
        "title": summary.release_title(result),
        "paired": result.paired,
        "verdict": verdict,
        "risk_sentence": wording.risk_sentence(risk),
        "risk_before": wording.risk_sentence(before),
        "risk_warnings": risk["warnings"],
        "risk": pd.DataFrame(
            wording.risk_rows(before, risk), columns=["Figure", "Original", "Release", "Meaning"]
        ),
        "scores": summary.score_rows(evaluation, result),
        "kept": summary.kept_rows(result),
        "differences": summary.difference_rows(result),
        "real_reason": _discreet([result.real_reason]),
        "receipt": _receipt(release_receipt(result._release)),
        "groups": [],
        "model": None,
        "columns": None,
    }
    if verdict.model is None:
        return section
    own = result.classifiers[verdict.model]
    conditions = conditions_of(evaluation.baseline, own)
    # A class's scores also describe everyone outside it, so both sides must be large enough.
    sizes = {
        name: min(
            min(s.per_class[name].rows, s.confusion.to_numpy().sum() - s.per_class[name].rows)
            for s in conditions.values()
        )
        for name in evaluation.classes
    }
    large = showable(np.array(list(sizes.values())), FEWEST)
    shown = [name for name, enough in zip(sizes, large, strict=True) if enough]
    by_size = sorted(shown, key=lambda name: -evaluation.baseline.per_class[name].rows)
    drawn = by_size[-1:] if len(sizes) == 2 else by_size[:_MOST_CURVE_CLASSES]
    classes = summary.class_rows(evaluation, own)
    section |= {
        "model": MODELS[verdict.model].in_sentence,
        "difference_chart": inline(scores.difference_figure(result)),
        "classes": classes[classes["Class"].isin(shown)],
        "curves": {
            name: [
                inline(curves.roc_figure(conditions, name), 340),
                inline(curves.precision_recall_figure(conditions, name), 300),
                inline(curves.calibration_figure(conditions, name, FEWEST), 300),
            ]
            for name in drawn
        },
    }
    if result.paired:
        groups = most_unequal(evaluation, result, verdict.model, FEWEST)
        section["groups"] = [losses for losses in groups if len(losses.table)]
        section["group_tables"] = [
            group_text(g.table.head(_MOST_GROUPS)).drop(columns="People") for g in section["groups"]
        ]
    if verdict.model in columns:
        table = pd.DataFrame(columns[verdict.model])
        section["columns"] = (
            column_sentence(table, -own.differences["auc"].estimate),
            inline(column_figure(table)),
        )
    return section


def _trade_off(
    evaluation: Evaluation, original: Original, releases: list[Release], sweep: Mapping[str, Any] | None
) -> dict[str, Any] | None:
    """The sweep, if it is of this task; otherwise the evaluated releases on the same chart."""
    if not evaluation.config.models:
        return None
    if sweep is None or not _same_task(evaluation, original, sweep):
        runner = Runner(cache=PredictionCache.holding(evaluation._predictions))
        sweep = run_sweep(
            original, Grid(methods=(), k=()), evaluation.config, loaded=releases, runner=runner
        ).document
        if all(entry["risk"]["distorted"] for entry in sweep["releases"]):
            sweep = decided(sweep, replace(View(**sweep["view"]), privacy="linked_share"))
    view = replace(View(**sweep["view"]), tolerance=evaluation.config.tolerance)
    return {
        "choice": choose(sweep, view),
        "chart": inline(trade_off(decided(sweep, view)), 290),
        "table": pd.DataFrame(table_of(sweep, view)),
    }


def _same_task(evaluation: Evaluation, original: Original, sweep: Mapping[str, Any]) -> bool:
    """Equal scores on the original, to the last digit, mean the same data, folds and settings."""
    ours = {name: own.input.brier for name, own in evaluation.releases[0].classifiers.items()}
    theirs = {name: own["input"]["brier"] for name, own in sweep["releases"][0]["classifiers"].items()}
    return ours == theirs and sweep["sensitive"] == original.roles.first_sensitive
