"""`utility_core.anonymize`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from utility_core.anonymization.make import given_up_sentence, make_release, shuffled
from utility_core.anonymization.method import Method
from utility_core.anonymization.methods import DEFAULT_METHOD, all_parameters, method_for
from utility_core.api.arguments import (
    ConfigSource,
    OriginalSource,
    TableArguments,
    make_runner,
    read_config,
    read_original,
)
from utility_core.disclosure.wording import risk_sentence, sensitive_target_warning, status_sentence
from utility_core.errors import Message, suggest
from utility_core.output import JSON_FORMAT_VERSION, json_text, plain
from utility_core.progress import Progress, silent
from utility_core.tables.original import Original
from utility_core.tables.table import Table
from utility_core.tables.typed import typed_frame
from utility_core.tables.write import write_table

if TYPE_CHECKING:
    from utility_core.evaluation.results import Evaluation
    from utility_core.prediction.runner import Runner


@dataclass(frozen=True, eq=False, repr=False)
class AnonymizationResult:
    """A release, with what was measured on it."""

    _table: Table
    _document: Mapping[str, Any]
    _context: Mapping[str, Any] = field(default_factory=dict)
    """What the page shows beside it, in JSON's types."""
    _preview: "Evaluation | None" = None
    """The page's quick look at what it keeps."""

    @property
    def name(self) -> str:
        return self._document["name"]

    @cached_property
    def table(self) -> pd.DataFrame:
        """The release."""
        return typed_frame(self._table)

    @property
    def status(self) -> str:
        """`stop`, `caution` or `no_finding`."""
        return self._document["status"]

    @property
    def findings(self) -> pd.DataFrame:
        """A row for each thing that speaks against publishing it."""
        columns = ["code", "severity", "columns", "sentence"]
        return pd.DataFrame(self._document["findings"], columns=columns)

    @property
    def sentence(self) -> str:
        """The headline: what it buys, what it gave up, and anything that speaks against it."""
        doubt = status_sentence(self._document) if self.status in ("caution", "not_checked") else ""
        parts = risk_sentence(self._document), given_up_sentence(self._document["quality"]), doubt
        return " ".join(filter(None, parts))

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._document["warnings"])

    def write(self, path: str | PathLike[str]) -> list[str]:
        """Write the release in the format that the name ends in. Gives notes on cells that had to change."""
        return write_table(self._table, path)

    def to_dict(self) -> dict[str, Any]:
        """The document that `utility-lens anonymize --json` prints."""
        return plain({"format_version": JSON_FORMAT_VERSION, **self._document})

    def to_json(self) -> str:
        return json_text(self._document)

    def __repr__(self) -> str:
        return f"<AnonymizationResult '{self.name}', {self._table.rows:,} rows. {self.sentence}>"


def anonymize(
    original: OriginalSource,
    *,
    method: str = DEFAULT_METHOD,
    shuffle: bool = False,
    secret: str | None = None,
    config: ConfigSource = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    _runner: "Runner | None" = None,
    **keywords: Any,
) -> AnonymizationResult:
    """Make a release of a table, and measure its risk and structural quality.

    Args:
        original: A data frame, or the path of a file that holds a table.
        method: A method's name, as listed in docs/anonymising.md.
        shuffle: Put the rows in a random order. A row's place pairs it with the original, so do publish so.
        secret: Makes random draws and the shuffle repeatable. Keep it private.
        config: The models by which levels are chosen for a target, as for `evaluate`.
        jobs: How many cores that choice may use.
        scheduler: The address of a Dask scheduler on which to fit.
        progress: Called with the share done and what is being done.
        **keywords: The method's parameters, such as `k`; and the columns' roles, as for `evaluate`.

    Raises:
        InputError: For any bad input, and for settings that the table cannot meet, with some that it can.
    """
    given, columns = split_keywords(keywords, all_parameters())
    # Models are imported only where they can matter: scikit-learn takes a second to load.
    settings = None if config is None else read_config(config)
    own = read_original(original, columns, settings)
    chosen = method_for(own.roles.target, method, **given)
    runner = _runner or (make_runner(jobs, scheduler) if chosen.predicts else None)
    made = make_release(own, chosen, secret=secret, config=settings, runner=runner, progress=progress)
    document: dict[str, Any] = made.to_json() | {"shuffled": shuffle}
    document["warnings"] += _warnings(own, chosen, given)
    if chosen.uses_secret and not secret:
        document["notes"].append(Message("It was drawn afresh. To repeat a draw, give a secret.", "secret"))
    return AnonymizationResult(shuffled(made.table, secret) if shuffle else made.table, plain(document))


def split_keywords(
    keywords: Mapping[str, Any], parameters: Mapping[str, Any]
) -> tuple[dict[str, Any], TableArguments]:
    """The methods' parameters that are set, and the arguments about the table."""
    known = [*parameters, *TableArguments.__annotations__]
    for name in keywords.keys() - set(known):
        raise TypeError(f"There is no argument '{name}'. {suggest(name, known)}")
    given = {name: value for name, value in keywords.items() if name in parameters and value is not None}
    return given, cast(TableArguments, {n: value for n, value in keywords.items() if n not in parameters})


def _warnings(original: Original, method: Method, given: Mapping[str, Any]) -> list[str]:
    found = list(original.warnings)
    if idle := [name for name in given if name not in method.parameters()]:
        found.append(Message(f"The method {method.key} does not take {', '.join(idle)}.", *idle))
    if method.predicts and (target := original.roles.target) and target in original.roles.sensitive:
        found.append(sensitive_target_warning(target))
    return found
