"""Private. All that one visitor has loaded, set and computed: what a saved study holds."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Workspace:
    pages: dict[str, Any] = field(default_factory=dict)
    """Each page's own settings and results under its name, in JSON's types only."""
    files: dict[str, bytes] = field(default_factory=dict)
    """Bulky content that `pages` refers to by name. Never pickles."""
