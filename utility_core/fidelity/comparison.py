"""One release's comparison with its original: its columns, their associations, and the estimates."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from utility_core.display import Tone
from utility_core.errors import Message, quoted
from utility_core.fidelity.analysis import Analysis
from utility_core.fidelity.associations import MOST_COLUMNS, Association, associations, fidelity
from utility_core.fidelity.changes import Changes, column_changes
from utility_core.fidelity.derived import release_with_derived, with_derived
from utility_core.fidelity.design import Design
from utility_core.fidelity.distributions import FEWEST_PEOPLE, distribution
from utility_core.fidelity.estimates import EstimateChange, compare_estimates
from utility_core.fidelity.resemblance import Resemblance
from utility_core.fidelity.sample import Sample, release_weights
from utility_core.fidelity.sentences import headline
from utility_core.fidelity.spread import release_spread
from utility_core.fidelity.violations import Violations
from utility_core.progress import Progress, part, silent
from utility_core.provenance.keys import person_key
from utility_core.serialise import FLAT, OPTIONAL, exported
from utility_core.tables.columns.doubts import column_doubts
from utility_core.tables.columns.released import other_scale
from utility_core.tables.constraints.constraint import declared_constraints, misspelt
from utility_core.tables.original import Original
from utility_core.tables.release import Release


@dataclass(frozen=True, kw_only=True)
class Comparison:
    name: str
    rows: int
    pairing_method: str
    changes: Changes = field(metadata=FLAT)
    associations: tuple[Association, ...]
    """Those that changed, the worst first."""
    associations_kept: float
    fidelity: float
    estimates: tuple[EstimateChange, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...] = field(default=(), metadata=OPTIONAL)
    violations: Violations | None = field(default=None, metadata=FLAT)
    resemblance: Resemblance | None = field(default=None, metadata=FLAT)
    """With `violations`, the details, which are measured only on request."""

    @property
    @exported
    def tone(self) -> Tone:
        return headline(self)[0]

    @property
    @exported
    def sentence(self) -> str:
        return headline(self)[1]

    @property
    def publishable_estimates(self) -> tuple[EstimateChange, ...]:
        """Without those that name or describe a few people."""
        return tuple(estimate for estimate in self.estimates if estimate.people >= FEWEST_PEOPLE)


def compare_release(release: Release, analysis: Analysis, progress: Progress = silent) -> Comparison:
    """Raises `InputError` if `analysis` does not fit the original."""
    analysis, names = analysis.resolved(release.original), release.original.table.columns
    progress(0, "Pairing its rows")
    pairing = release.pairing
    for place, name in enumerate(names):
        part(progress, 0, 2)(place / len(names), f"Reading '{name}'")
        release.column(name)
    changes, columns = column_changes(release), []
    samples = Sample.of_original(release.original), Sample.of_release(release)
    for column in changes.columns:
        progress(0.5, f"Comparing '{column.name}'")
        shares = None if column.identifier else distribution(*samples, column.name)
        columns.append(replace(column, distribution=shares))
    estimates = compare_estimates(release, analysis, part(progress, 1, 2))
    wider = release_with_derived(release, analysis.derive)
    notes = [*_release_notes(wider, analysis), *(estimate.note for estimate in estimates if estimate.note)]
    return Comparison(
        name=release.name,
        rows=release.table.rows,
        pairing_method=pairing.method,
        changes=replace(changes, columns=tuple(columns)),
        associations=tuple(pair for pair in associations(release).pairs if pair.change != "kept"),
        associations_kept=associations(release).kept,
        fidelity=fidelity(release),
        estimates=tuple(estimates),
        notes=tuple(dict.fromkeys(notes)),
        warnings=tuple(_release_warnings(wider, analysis)),
    )


def method_note(original: Original, analysis: Analysis) -> str:
    """What the intervals allow for."""
    roles, design = (
        original.roles,
        Design.of(with_derived(original, analysis.derive), analysis.strata, analysis.cluster),
    )
    weighted = f"weighted by '{roles.sample_weight}'" if roles.sample_weight else "unweighted"
    key = analysis.cluster or roles.household or " + ".join(person_key(original))
    rows = f"Rows that share a '{key}' count as one cluster" if key else "Each row counts as drawn on its own"
    rows += f", within the strata of '{analysis.strata}'" if analysis.strata else ""
    note = f"Estimates are {weighted}, each on its complete rows, with 95% intervals. {rows}."
    if design and design.lonely:
        note += f" Strata with a single cluster ({design.lonely:,}) are set against the overall mean."
    if roles.sample_weight and not design:
        return Message(f"{note} If the survey has strata or clusters, name them.", "strata", "cluster")
    return note


def original_warnings(original: Original, analysis: Analysis) -> Iterable[str]:
    yield from misspelt(declared_constraints(original), original)
    original = with_derived(original, analysis.derive)
    yield from original.table.reading.warnings
    for column in map(original.column, analysis.columns):
        yield from (*column.warnings, *(doubt.message for doubt in column_doubts(original.table, column)))
    yield from original.guesses(analysis.columns)


def _release_warnings(release: Release, analysis: Analysis) -> Iterable[str]:
    yield from release.source.reading.warnings
    yield from (warning for name in analysis.columns for warning in release.column(name).warnings)
    distances = [column.distance for column in column_changes(release).columns]
    if not release.pairing.paired and 2 * sum(distance > 0.5 for distance in distances) > len(distances):
        yield f"Most columns of '{release.name}' are unlike the original's. Check the files."


def _release_notes(release: Release, analysis: Analysis) -> Iterable[str]:
    original, changes = release.original, {c.name: c for c in column_changes(release).columns}
    if not release.pairing.paired:
        yield (
            "The release is treated as a new sample, so its intervals are wider than a recipient's software "
            "will print. Noise or a poor generator can add more error."
        )
    spreads = {name: release_spread(release, name) for name in analysis.columns}
    if capped := [name for name, spread in spreads.items() if spread.open.any()]:
        yield (
            f"An open range of {quoted(capped)} counts at the number that it states, as a recipient sees no "
            "more. A cap at the top makes a mean a lower bound, and one at the bottom an upper bound."
        )
    if any((spread.wide & ~spread.open.any(axis=0)).any() for spread in spreads.values()):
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
