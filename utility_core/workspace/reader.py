"""The inputs as an original, paired releases and baskets, each read once."""

import threading
from dataclasses import replace
from functools import lru_cache

from utility_core.errors import InputError
from utility_core.rules.read import BasketFile, read_baskets
from utility_core.tables.original import Original
from utility_core.tables.pairing import Pairing
from utility_core.tables.release import Release
from utility_core.tables.table import Table
from utility_core.workspace.inputs import BasketSource, Inputs, is_built_in, table_key

_SHARED_LOCK = threading.Lock()


class Reader:
    """Holds the reading of the latest inputs only. Pages and jobs share it."""

    def __init__(self, *, shared: bool = False) -> None:
        self._shared = shared
        self._lock = threading.RLock()
        self._digest = ""
        self._original: Original | None = None
        self._releases: dict[str, Release] = {}
        self._baskets: tuple[BasketSource, BasketFile] | None = None

    def original(self, inputs: Inputs) -> Original:
        """Raises InputError if there is none, or the roles do not fit."""
        shared = self._shared_reader(inputs)
        return shared.original(inputs) if shared else self._read_original(inputs)

    def release(self, inputs: Inputs, table: Table, pairing: Pairing | None = None) -> Release:
        """`pairing` is a stored one, which then holds for as long as the original and its roles do."""
        shared = self._shared_reader(inputs) if pairing is None and table in inputs.releases else None
        return shared.release(inputs, table) if shared else self._read_release(inputs, table, pairing)

    def _shared_reader(self, inputs: Inputs) -> "Reader | None":
        """A built-in example is read, paired and assessed once for all who give it the same roles."""
        if self._shared or not is_built_in(inputs):
            return None
        with _SHARED_LOCK:
            return _reader_of(_original_digest(inputs))

    def _read_original(self, inputs: Inputs) -> Original:
        if inputs.table is None:
            raise InputError("No original table is loaded. Load one on the Data page.")
        digest = _original_digest(inputs)
        with self._lock:
            if self._original is None or digest != self._digest:
                self._original = Original(
                    inputs.table,
                    inputs.without_population().roles,
                    inputs.hierarchies,
                    inputs.holdout,
                    inputs.codebook,
                )
                self._digest, self._releases = digest, {}
            return self._original

    def _read_release(self, inputs: Inputs, table: Table, pairing: Pairing | None) -> Release:
        with self._lock:
            original = self._read_original(inputs)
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
        first, second = (
            replace(inputs, hierarchies={name: h for name, h in inputs.hierarchies.items() if h.homonyms})
            for inputs in (one, other)
        )
        return _original_digest(first) == _original_digest(second)

    def keep_only(self, inputs: Inputs) -> None:
        """Let go of whatever has been replaced or removed."""
        with self._lock:
            if self._digest != _original_digest(inputs):
                self._original, self._digest, self._releases = None, "", {}
            loaded = set(map(table_key, inputs.releases))
            self._releases = {key: release for key, release in self._releases.items() if key in loaded}
            if self._baskets and self._baskets[0] != inputs.baskets:
                self._baskets = None


@lru_cache(maxsize=8)
def _reader_of(digest: str) -> Reader:
    return Reader(shared=True)


def as_sample(subject: Release | Original, population: int | None) -> Release | Original:
    """The same table as a sample of so many people, which a reader leaves out."""
    if isinstance(subject, Original):
        return subject.with_roles(population=population) if population else subject
    if not population:
        return subject
    return Release(subject.source, subject.original.with_roles(population=population), subject.pairing)


def _original_digest(inputs: Inputs) -> str:
    return replace(inputs.without_population(), releases=(), config=None, baskets=None).digest
