"""A survey's strata and clusters, and the variance of a total under them, as in R's `survey`."""

from dataclasses import dataclass

import numpy as np

from utility_core.errors import InputError
from utility_core.provenance.keys import likely_people
from utility_core.tables.original import Original
from utility_core.tables.table import group_rows


@dataclass(frozen=True, eq=False)
class Design:
    """Clusters are nested in strata, and count as drawn with replacement."""

    clusters: np.ndarray
    """Shape (n_rows,)."""
    strata: np.ndarray
    """Shape (n_clusters,)."""

    @classmethod
    def of(cls, original: Original, strata: str | None, cluster: str | None) -> "Design | None":
        """Without a `cluster`, the households or else the people are."""
        if strata is None and cluster is None:
            return None
        stratum = _codes(original, strata, "strata") if strata else np.zeros(original.table.rows, np.int64)
        units = original.households if original.roles.household else likely_people(original)
        clusters, member = group_rows([stratum, _codes(original, cluster, "cluster") if cluster else units])
        design = cls(clusters, np.unique(stratum[member], return_inverse=True)[1])
        if 2 * design.lonely > design.strata.max() + 1:
            raise InputError(
                f"Most strata of '{original.table.name}' have a single cluster, which gives no variance. "
                "Check the columns, or merge the strata in pairs.",
                *("strata",) * bool(strata),
                *("cluster",) * bool(cluster),
            )
        return design

    @property
    def lonely(self) -> int:
        """The strata that have one cluster."""
        return int((np.bincount(self.strata) == 1).sum())

    def variance(self, rows: np.ndarray, influence: np.ndarray) -> float:
        """Clusters with none of `rows` count too. A lonely one is set against 0, as by R's "adjust"."""
        totals, sizes = (
            np.bincount(self.clusters[rows], influence, len(self.strata)),
            np.bincount(self.strata),
        )
        centres = np.bincount(self.strata, totals) / sizes * (sizes > 1)
        return float((sizes / np.maximum(sizes - 1, 1))[self.strata] @ (totals - centres[self.strata]) ** 2)

    def freedom(self, rows: np.ndarray) -> int:
        """The clusters that these rows lie in, less their strata."""
        clusters = np.flatnonzero(np.bincount(self.clusters[rows]))
        return max(1, len(clusters) - len(np.unique(self.strata[clusters])))


def _codes(original: Original, name: str, parameter: str) -> np.ndarray:
    column = original.key_column(name)
    if (missing := column.missing[column.codes]).any():
        raise InputError(
            f"'{name}' in '{original.table.name}' is missing in data row {int(missing.argmax()) + 1:,}, so "
            f"it cannot give the {parameter}. Fill it in for every row.",
            parameter,
        )
    return column.rank[column.codes]
