"""A study of format 1 while it is being migrated."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from utility_core.prediction.runner import Runner
from utility_core.studies.old_results import upgraded
from utility_core.studies.version1.frozen import pairing, release, table
from utility_core.tables.pairing import Pairing
from utility_core.tables.table import Table
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.reader import Reader
from utility_core.workspace.request import Context, Request, Run

T = TypeVar("T")
_PAIRING_ROLES = ("quasi_identifiers", "target", "id_column", "kinds")


def old_digest(*parts: Any) -> str:
    """How format 1 recorded what a page's result was made from."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@dataclass
class OldStudy:
    """Each page's migration reads `pages` and `files`, may replace `inputs`, and calls `keep` or `drop`."""

    manifest: Mapping[str, Any]
    files: Mapping[str, bytes]
    inputs: Inputs
    reader: Reader = field(default_factory=Reader)
    requests: dict[str, Request[Any]] = field(default_factory=dict)
    runs: dict[str, Run[Any]] = field(default_factory=dict)
    memory: dict[str, Any] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    frozen: Mapping[Table, table.Table] = field(default_factory=dict)
    """Each table as the frozen code reads it."""
    _pairs: dict[tuple[Table, str], tuple[release.Release, pairing.Pairing]] = field(default_factory=dict)

    def paired(self, inputs: Inputs, loaded: Table) -> tuple[release.Release, pairing.Pairing]:
        """A release as format 1 read and paired it under those inputs' roles."""
        assert inputs.table is not None
        roles = {key: getattr(inputs.roles, key) for key in _PAIRING_ROLES}
        if (key := (loaded, old_digest(roles))) not in self._pairs:
            read = release.Release(self.frozen[loaded], release.Original(self.frozen[inputs.table], roles))
            self._pairs[key] = read, pairing.pair(read)
        return self._pairs[key]

    def pair(self, inputs: Inputs, tables: Iterable[Table]) -> Context:
        """A context in which those releases are paired as format 1 paired them."""
        for loaded in tables:
            self.reader.release(inputs, loaded, Pairing(**vars(self.paired(inputs, loaded)[1])))
        return Context(inputs, self.reader, Runner())

    def page(self, name: str) -> Mapping[str, Any]:
        return self.manifest["pages"].get(name, {})

    @property
    def context(self) -> Context:
        return Context(self.inputs, self.reader, Runner())

    @property
    def data_digest(self) -> str | None:
        """Format 1's digest of the original, its reading options and its roles."""
        if self.inputs.table is None:
            return None
        options = self.manifest["tables"][self.manifest["original"]]["options"]
        return old_digest(self.inputs.table.digest, options, self.manifest["roles"])

    @property
    def hierarchy_version(self) -> list[Any]:
        """Format 1's record of the quasi-identifiers' hierarchies."""
        sources = self.page("hierarchies")
        return [self.manifest["example"], [sources.get(name) for name in self.inputs.roles.quasi_identifiers]]

    @property
    def model_settings(self) -> dict[str, Any]:
        """Format 1's record of the configuration."""
        return {key: value for key, value in self.manifest["config"].items() if key != "tolerance"}

    def keep(
        self, request: Request[Any], result: Any = None, *, current: bool = True, inputs: Inputs | None = None
    ) -> None:
        """Take a page's settings, and its result if it has one. `inputs` are by default the study's own."""
        self.requests[request.slot] = request
        if result is not None:
            inputs = inputs or self.inputs
            context = self.pair(inputs, request.reads(inputs, result).releases)
            self.runs[request.slot] = Run.of(request, context, result, not current)

    def restored(self, request: Request[T], stored: Mapping[str, Any]) -> T:
        """A result from the document that format 2 would have held."""
        return request.restore(upgraded(request.slot, stored), self.context)

    def drop(self, kind: type[Request[Any]]) -> None:
        """Say that a result is left out, since its data was no longer in the study."""
        self.notices.append(
            f"{kind.title} was left out: it was of data that had since been replaced or removed."
        )
