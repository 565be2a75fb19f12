"""Private. Hierarchies, and the methods that make releases. Start at `anonymize`."""

from utility_core.anonymize.automatic import build_hierarchy
from utility_core.anonymize.hierarchy import Hierarchy, read_hierarchy
from utility_core.anonymize.make import Made, anonymize, shuffled
from utility_core.anonymize.settings import LOSSES, METHODS, CannotMeet, Settings

__all__ = [
    "LOSSES",
    "METHODS",
    "CannotMeet",
    "Hierarchy",
    "Made",
    "Settings",
    "anonymize",
    "build_hierarchy",
    "read_hierarchy",
    "shuffled",
]
