"""Leave columns out."""

from collections.abc import Iterator
from dataclasses import dataclass

from utility_core.recipes.draft import Draft
from utility_core.recipes.step import Change, Step


@dataclass(frozen=True, kw_only=True)
class Drop(Step):
    key = "drop"
    title = "Leave out"
    about = "Removes the column from the release."
    reads_values = False

    def apply(self, draft: Draft) -> Iterator[Change]:
        return (Change(name, None, f"'{name}' was left out.") for name in self.columns)
