"""What a built-in example is: a table with its roles, and the settings that make its releases."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.assessment import Assessment
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.original import Original
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table


@dataclass(frozen=True)
class ExampleRelease:
    name: str
    """May hold `{k}` and `{suppressed}`, which are measured on the release."""
    settings: Mapping[str, Any]
    """Of the default method."""
    roles: Mapping[str, Any] = field(default_factory=dict)
    """Those that differed from the example's while it was made."""

    def make(self, original: Original) -> Table:
        source = original.with_roles(**self.roles) if self.roles else original
        made = make_release(source, make_method(**self.settings))
        risk = Assessment(made.release).checks()
        suppressed = f"{risk.suppressed_rows / original.table.rows:.1%}"
        return replace(made.table, name=self.name.format(k=risk.k, suppressed=suppressed))


@dataclass(eq=False, kw_only=True)
class Example:
    credit: str
    """Whose data it is. It stands under the table and in the report, and tells the examples apart."""
    roles: Roles
    read: Callable[[], Table]
    hierarchies: Callable[[], Mapping[str, Hierarchy]]
    releases: tuple[ExampleRelease, ...]
    made: tuple[Table, tuple[Table, ...]] | None = field(default=None, init=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def tables(self) -> tuple[Table, tuple[Table, ...]]:
        """The original and its releases. They are public and never change, so all visitors get the same."""
        with self._lock:
            if self.made is None:
                table = self.read()
                original = Original(table, self.roles, self.hierarchies())
                self.made = table, tuple(release.make(original) for release in self.releases)
            return self.made
