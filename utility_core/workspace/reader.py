"""The inputs as an original, paired releases and baskets, each read once."""

import threading
from dataclasses import replace

from utility_core.errors import InputError
from utility_core.rules.read import BasketFile, read_baskets
from utility_core.tables.original import Original
from utility_core.tables.pairing import Pairing
from utility_core.tables.release import Release
from utility_core.tables.table import Table
from utility_core.workspace.inputs import BasketSource, Inputs, table_key


class Reader:
    """Holds the reading of the latest inputs only. Pages and jobs share it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._digest = ""
        self._original: Original | None = None
        self._releases: dict[str, Release] = {}
        self._baskets: tuple[BasketSource, BasketFile] | None = None

    def original(self, inputs: Inputs) -> Original:
        """Raises InputError if there is none, or the roles do not fit."""
        if inputs.table is None:
            raise InputError("No original table is loaded. Load one on the Data page.")
        digest = _original_digest(inputs)
        with self._lock:
            if self._original is None or digest != self._digest:
                self._original = Original(inputs.table, inputs.roles, inputs.hierarchies, inputs.holdout)
                self._digest, self._releases = digest, {}
            return self._original

    def release(self, inputs: Inputs, table: Table, pairing: Pairing | None = None) -> Release:
        """`pairing` is a stored one, which then holds for as long as the original and its roles do."""
        with self._lock:
            original = self.original(inputs)
            if pairing is not None or table_key(table) not in self._releases:
                self._releases[table_key(table)] = Release(table, original, pairing)
            return self._releases[table_key(table)]

    def baskets(self, inputs: Inputs) -> BasketFile:
        source = inputs.baskets
        if source is None:
            raise InputError("No baskets are loaded. Load some on the Rule hiding page.")
        held = self._baskets
        if held is None or held[0] != source:
            self._baskets = held = source, read_baskets(source.content, source.options, source.name)
        return held[1]

    @staticmethod
    def pairs_alike(one: Inputs, other: Inputs) -> bool:
        """Whether a release is paired in the same way under both."""
        return _original_digest(replace(one, hierarchies={})) == _original_digest(
            replace(other, hierarchies={})
        )

    def keep_only(self, inputs: Inputs) -> None:
        """Let go of whatever has been replaced or removed."""
        with self._lock:
            if self._digest != _original_digest(inputs):
                self._original, self._digest, self._releases = None, "", {}
            loaded = set(map(table_key, inputs.releases))
            self._releases = {key: release for key, release in self._releases.items() if key in loaded}
            if self._baskets and self._baskets[0] != inputs.baskets:
                self._baskets = None


def _original_digest(inputs: Inputs) -> str:
    return replace(inputs, releases=(), config=None, baskets=None).digest
