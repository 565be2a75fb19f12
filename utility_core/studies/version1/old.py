"""A study of format 1 while it is being migrated."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from utility_core.prediction.runner import Runner
from utility_core.workspace.inputs import Inputs
from utility_core.workspace.reader import Reader
from utility_core.workspace.request import Context, Request, Run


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
            context = Context(inputs or self.inputs, self.reader, Runner())
            self.runs[request.slot] = Run.of(request, context, result, not current)

    def drop(self, kind: type[Request[Any]]) -> None:
        """Say that a result is left out, since its data was no longer in the study."""
        self.notices.append(
            f"{kind.title} was left out: it was of data that had since been replaced or removed."
        )
