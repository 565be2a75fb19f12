"""Two ways to write one category: in another case, or as its code and as its value label."""

import unicodedata
from collections.abc import Collection

import numpy as np

from utility_core.tables.table import Table


def spelling_key(label: str) -> str:
    """Equal for `male`, `MALE`, `male.` and full-width `ｍａｌｅ`. `A+` and `A-` differ."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".") or label


def merges(table: Table, name: str) -> dict[str, str]:
    """From each rarer spelling in a column to the commonest."""
    labels = table.labels(name)
    order = np.argsort(-np.bincount(table.codes(name), minlength=len(labels)), kind="stable")
    usual: dict[str, str] = {}
    found = {label: usual.setdefault(spelling_key(label), label) for label in labels[order].tolist()}
    return {label: common for label, common in found.items() if label != common}


def in_originals_terms(release: Table, original: Table, merged: Collection[str]) -> Table:
    """A release with codes where the original has codes, labels where it has labels, and its date formats."""
    spellings = {}
    for name in set(release.columns) & set(original.columns):
        theirs, source = release.variable(name), original.variable(name)
        if not (theirs.value_labels or source.value_labels or source.aliases or name in merged):
            continue
        known = set(original.labels(name).tolist())
        meant = {other: cell for cell, other in source.other_spellings.items() if cell in known}
        meant |= {spelling_key(cell): cell for cell in known} if name in merged else {}
        spelled = {source.aliases.get(cell, cell): cell for cell in known} if source.aliases else {}
        meant |= spelled | {cell: spelled[same] for cell, same in source.aliases.items() if same in spelled}
        others, found = theirs.other_spellings, {}
        for cell in release.labels(name).tolist():
            if cell in known or cell in theirs.missing:
                continue
            # Codes that both files label, each in its own way, do not mean the same.
            other = others.get(cell) if not (theirs.categorical and source.categorical) else None
            plain = cell.removesuffix(".0")
            if other in known or f"{other}.0" in known:
                found[cell] = str(other) if other in known else f"{other}.0"
            elif same := meant.get(plain) or (name in merged and meant.get(spelling_key(cell))):
                found[cell] = same
        spellings[name] = found
    return release.respelled(spellings)
