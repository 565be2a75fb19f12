"""Everything that a run can read."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property

from utility_core.example import EXAMPLES
from utility_core.prediction.config import ClassificationConfig
from utility_core.rules.read import BasketOptions
from utility_core.tables.codebook.codebook import Codebook
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table


@dataclass(frozen=True)
class BasketSource:
    """A file of baskets. It is kept even if it cannot be read, as other options may read it."""

    name: str
    content: bytes = field(repr=False)
    options: BasketOptions = field(default_factory=BasketOptions)
    made_from: str | None = None
    """The original's digest, if the baskets are its rows. They then go when it goes."""

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content + repr(self.options).encode()).hexdigest()


@dataclass(frozen=True, kw_only=True, eq=False)
class Inputs:
    table: Table | None = None
    """The original."""
    roles: Roles = field(default_factory=Roles)
    codebook: Codebook | None = None
    hierarchies: Mapping[str, Hierarchy] = field(default_factory=dict)
    """Those that the user gave or chose. Other columns get automatic ones."""
    holdout: Table | None = None
    releases: tuple[Table, ...] = ()
    config: ClassificationConfig | None = None
    """None only where a request does not read it."""
    baskets: BasketSource | None = None

    @cached_property
    def described(self) -> Table:
        """The original, which must be there, with the codebook's declarations."""
        assert self.table is not None
        return self.codebook.applied(self.table) if self.codebook else self.table

    def without_population(self) -> "Inputs":
        """The population's size bears on one figure of the risk, so no other result reads it."""
        return replace(self, roles=replace(self.roles, population=None))

    @cached_property
    def digest(self) -> str:
        """Covers all of it but the tolerance, which judges a result and computes none."""
        settings = self.config.written_out() if self.config else {"classifiers": {}}
        used = {name: entry for name, entry in settings["classifiers"].items() if entry["enabled"]}
        settings |= {"classifiers": used, "tolerance": None}
        parts = [
            [table and table_key(table) for table in (self.table, self.holdout, *self.releases)],
            asdict(self.roles),
            self.codebook and self.codebook.digest,
            {name: hierarchy.digest for name, hierarchy in self.hierarchies.items()},
            settings,
            self.baskets and self.baskets.digest,
        ]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def is_built_in(inputs: Inputs) -> bool:
    """Whether every table and hierarchy is a built-in example's. An upload with the same cells is not."""
    for example in EXAMPLES.values():
        if example.made and inputs.table is example.made[0]:
            given = {hierarchy.digest for hierarchy in example.hierarchies().values()}
            return (
                inputs.holdout is None
                and inputs.codebook is None
                and all(table in example.made[1] for table in inputs.releases)
                and all(hierarchy.digest in given for hierarchy in inputs.hierarchies.values())
            )
    return False


def table_key(table: Table) -> str:
    """Equal for two tables that have the same name and cells, and are read in the same way."""
    return json.dumps([table.name, table.digest, table.interpretation])
