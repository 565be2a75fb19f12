"""Which columns cost the most, for each release and model that has been asked about."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from utility_core.errors import InputError
from utility_core.evaluation.column_losses import LOSS_COLUMNS, column_losses
from utility_core.serialise import JSON_FORMAT_VERSION, plain
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.request import Context, Request, Stored, view
from utility_core.workspace.requests.evaluate import Evaluate


@dataclass(frozen=True, eq=False)
class ColumnLosses:
    tables: Mapping[str, Mapping[str, pd.DataFrame]]
    """By release, and then by model."""

    def to_dict(self) -> dict[str, Any]:
        releases = {
            release: {model: table.to_dict("records") for model, table in models.items()}
            for release, models in self.tables.items()
        }
        return plain({"format_version": JSON_FORMAT_VERSION, "releases": releases})


@dataclass(frozen=True, kw_only=True)
class MeasureColumns(Request[ColumnLosses]):
    slot = "columns"
    title = "The loss by column"
    page = "who_pays"

    release: str = view("")
    model: str = view("")
    """What the next job measures. It adds to what is there, so neither outdates that."""

    def reads(self, inputs: Inputs, result: ColumnLosses | None = None) -> Inputs:
        return Evaluate().reads(inputs)

    def compute(self, context: Context) -> ColumnLosses:
        evaluation = context.current.get(Evaluate.slot)
        if evaluation is None:
            raise InputError("The evaluation is not up to date. Press Evaluate first.")
        result = next(release for release in evaluation.releases if release.name == self.release)
        table = column_losses(evaluation, result, self.model, context.runner, context.progress)
        tables = context.current.get(self.slot, ColumnLosses({})).tables
        return ColumnLosses({**tables, self.release: {**tables.get(self.release, {}), self.model: table}})

    def without(self, result: ColumnLosses, releases: Collection[str]) -> ColumnLosses | None:
        left = {name: models for name, models in result.tables.items() if name not in releases}
        return replace(result, tables=left) if left else None

    def store(self, result: ColumnLosses) -> Stored:
        return result.tables

    def restore(self, stored: Stored, context: Context) -> ColumnLosses:
        for table in (table for models in stored.values() for table in models.values()):
            if table.empty or "column" not in table or {*table.select_dtypes("number")} != {*LOSS_COLUMNS}:
                raise ValueError("The columns' losses are malformed.")
        return ColumnLosses(stored)
