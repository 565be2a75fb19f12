"""A release's cells that differ from the original's only because of the format that it was written in."""

import re
from dataclasses import replace

from utility_core.tables.columns.labels import SUPPRESSED
from utility_core.tables.formats import times
from utility_core.tables.formats.write_statistical import CUT, SPSS, STATA
from utility_core.tables.table import Table

_SHORTENED = re.compile(rf"(.+){CUT}(?: \(\d+\))?", re.DOTALL)


def with_whole_names(release: Table, original: Table) -> Table:
    """The release with the original's names for the columns that were renamed for SPSS or Stata."""
    package = {"SPSS": SPSS, "Stata": STATA}.get(release.reading.format)
    if package is None:
        return release
    labels, whole = package.labels(original), {}
    lost = {old: new for old, new in package.names(original).items() if release.find(old) is None}
    for old, new in lost.items():
        label = release.variable(new).label
        start = cut[1] if (cut := _SHORTENED.fullmatch(label)) else None
        if start is None:
            sure = label == labels.get(old)
        else:  # only their order tells apart labels that start alike, so none may have been left out
            alike = [other for other in lost if labels.get(other, "").startswith(start)]
            sure = old in alike and all(lost[other] in release.columns for other in alike)
        if sure and new not in original.columns:
            whole[new] = old
    if not whole:
        return release
    return replace(
        release,
        frame=release.frame.rename(columns=whole),
        raw={whole.get(name, name): cells for name, cells in release.raw.items()},
        variables={whole.get(name, name): variable for name, variable in release.variables.items()},
    )


def undo_format(release: Table, original: Table) -> Table:
    """The release with the original's missing codes, whole labels and way of writing times."""
    shared = set(release.columns) & set(original.columns)
    spellings = {name: _codes(release, original, name) | _times(release, original, name) for name in shared}
    if not any(spellings.values()):
        return release
    variables = {
        name: replace(variable, missing=tuple(spellings.get(name, {}).get(c, c) for c in variable.missing))
        for name, variable in release.variables.items()
    }
    return replace(release.respelled(spellings), variables=variables)


def _codes(release: Table, original: Table, name: str) -> dict[str, str]:
    written, source = release.variable(name), original.variable(name)
    if not written.value_labels or release.made_here:
        return {}
    # A missing code that the format changed is labelled with its old label, or else with its old self.
    meant = {cell: cell for cell in (*original.labels(name).tolist(), SUPPRESSED)}
    meant |= {source.value_labels[cell]: cell for cell in source.missing if cell in source.value_labels}
    found = {}
    for code, label in written.value_labels.items():
        cell = label if written.categorical else code
        if cut := _SHORTENED.fullmatch(label):
            whole = source.value_labels.get(code, "")
            if source.categorical and written.categorical and whole.startswith(cut[1]):
                found[cell] = whole
        elif cell in written.missing and meant.get(label, cell) != cell:
            found[cell] = meant[label]
    return found


def _times(release: Table, original: Table, name: str) -> dict[str, str]:
    """61:30:00 and 221400 are one duration."""
    wanted, labels = times.time_kind(original.variable(name).stored_as), release.labels(name)
    if wanted == times.DURATION:
        cells = labels[times.is_time(labels, written := times.CLOCK)]
    elif wanted == times.CLOCK and times.time_kind(release.variable(name).stored_as) == times.DURATION:
        cells = labels[times.is_time(labels, written := times.DURATION)]
    else:
        return {}
    micros = times.parse_times(cells, written)
    if micros is None or times.lossless_kind(micros, wanted) != wanted:
        return {}
    return dict(zip(cells, times.time_cells(micros, wanted).to_pylist(), strict=True))
