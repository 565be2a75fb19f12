"""One release's comparison with its original, in JSON's types."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from utility_core.errors import quoted
from utility_core.fidelity.analysis import Analysis
from utility_core.fidelity.associations import MOST_COLUMNS, associations, fidelity
from utility_core.fidelity.changes import column_changes
from utility_core.fidelity.distributions import FEWEST_PEOPLE, distribution
from utility_core.fidelity.estimates import compare_estimates
from utility_core.fidelity.sample import Sample, release_weights
from utility_core.fidelity.sentences import headline
from utility_core.fidelity.spread import release_spread
from utility_core.progress import Progress, part
from utility_core.tables.doubts import column_doubts
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.released import other_scale


def release_document(release: Release, analysis: Analysis, progress: Progress) -> dict[str, Any]:
    progress(0, "Pairing its rows")
    document: dict[str, Any] = {"name": release.name, "rows": release.table.rows}
    document["pairing_method"] = release.pairing.method
    names = release.original.table.columns
    for place, name in enumerate(names):
        part(progress, 0, 2)(place / len(names), f"Reading '{name}'")
        release.column(name)
    document |= column_changes(release).to_json()
    samples = Sample.of_original(release.original), Sample.of_release(release)
    for column in document["columns"]:
        progress(0.5, f"Comparing '{column['name']}'")
        column["distribution"] = None if column["identifier"] else distribution(*samples, column["name"])
    found = associations(release)
    estimates = compare_estimates(release, analysis, part(progress, 1, 2))
    notes = [*_release_notes(release, analysis), *(own.note for own in estimates if own.note)]
    document |= {
        "associations": [asdict(pair) for pair in found.pairs if pair.change != "kept"],
        "associations_kept": found.kept,
        "fidelity": fidelity(release),
        "estimates": [own.to_json() for own in estimates],
        "notes": list(dict.fromkeys(notes)),
    }
    tone, sentence = headline(document)
    return {"name": release.name, "tone": tone, "sentence": sentence} | document


def discreet(release: Mapping[str, Any]) -> dict[str, Any]:
    """For a report: without the estimates that name or describe fewer than 10 people."""
    shown = [own for own in release["estimates"] if own["people"] >= FEWEST_PEOPLE]
    notes = list(release["notes"])
    if hidden := len(release["estimates"]) - len(shown):
        notes.append(f"{hidden:,} estimate(s) about fewer than {FEWEST_PEOPLE} people are not shown.")
    return {**release, "estimates": shown, "notes": notes}


def method_notes(original: Original) -> list[str]:
    """What the intervals allow for, and what they do not."""
    roles = original.roles
    weighted = f"weighted by '{roles.sample_weight}'" if roles.sample_weight else "unweighted"
    key = roles.household or roles.person
    rows = f"Rows that share a '{key}' count as one cluster" if key else "Each row counts as drawn on its own"
    return [
        f"Estimates are {weighted}, each on its complete rows, with 95% intervals. {rows}. A survey's strata "
        f"and {'other ' * bool(key)}clusters are not allowed for, so true intervals may be wider."
    ]


def reading_warnings(original: Original, releases: Sequence[Release], analysis: Analysis) -> list[str]:
    found = [*original.table.reading.warnings]
    for column in map(original.column, analysis.columns):
        found += [*column.warnings, *(doubt.message for doubt in column_doubts(original.table, column))]
    for release in releases:
        found += release.source.reading.warnings
        found += [warning for name in analysis.columns for warning in release.column(name).warnings]
        distances = [column.distance for column in column_changes(release).columns]
        if not release.pairing.paired and 2 * sum(distance > 0.5 for distance in distances) > len(distances):
            found.append(f"Most columns of '{release.name}' are unlike the original's. Check the files.")
    return list(dict.fromkeys(found))


def _release_notes(release: Release, analysis: Analysis) -> Iterable[str]:
    original, changes = release.original, {c.name: c for c in column_changes(release).columns}
    if not release.pairing.paired:
        yield (
            "Its rows are no known rows of the original, so they count as a sample of a sample, and its "
            "intervals are widened for that. Noise or a poor generator can add more. A recipient's software "
            "will print narrower intervals."
        )
    if any(release_spread(release, name).wide.any() for name in analysis.columns):
        yield (
            "A range or set counts as spread evenly over what it covers. The release's intervals allow for "
            "not knowing where in it a value lies, and are never narrower than the original's."
        )
    if (weight := original.roles.sample_weight) and changes[weight].change != "unchanged":
        if release_weights(release) is None:
            yield f"It has no usable '{weight}', so its estimates are unweighted."
        else:
            yield f"Its weights '{weight}' were changed, and its estimates use them as they stand."
    numbers = (n for n in analysis.columns if changes[n].change == "perturbed" and release.column(n).ordered)
    if rescaled := [name for name in numbers if other_scale(release.column(name), original.column(name))]:
        yield f"The numbers of {quoted(rescaled)} seem to be band codes, and are used as they stand."
    if sum(not column.identifier for column in changes.values()) > MOST_COLUMNS:
        yield f"Associations were compared among {MOST_COLUMNS} columns only, the most changed included."
