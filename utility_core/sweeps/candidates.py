"""What a sweep measured, before it is read along any axes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from utility_core.anonymization.maker import Making
from utility_core.assessment import Assessment
from utility_core.disclosure.result import Risk
from utility_core.evaluation.export import ModelRecord, ScoresRecord, model_records, scores_record
from utility_core.evaluation.results import Evaluation
from utility_core.fidelity.estimates import EstimateChange
from utility_core.fidelity.quality import Quality
from utility_core.prediction.verdict import RealBasis
from utility_core.serialise import FLAT, HIDDEN, OPTIONAL, Undefined, exported
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import Table

LOADED = "loaded"
"""The `method` of a release that the sweep did not make."""
_FLATTERED = "The best of several releases on the same folds has a score that is a little flattered."


@dataclass(frozen=True, kw_only=True)
class Candidate:
    name: str
    making: Making = field(metadata=FLAT)
    digest: str
    risk: Risk
    quality: Quality
    """Without hierarchies, so that every method is held against the same values."""
    paired: bool
    real_basis: RealBasis | None = None
    classifiers: Mapping[str, ModelRecord] = field(default_factory=dict)
    lucky_models: tuple[str, ...] = field(default=(), metadata=OPTIONAL)
    estimates: tuple[EstimateChange, ...] = field(default=(), metadata=OPTIONAL)
    unmet: str = field(default="", metadata=OPTIONAL)
    """The requirements that it fails."""
    claimed_epsilon: float | None = field(default=None, metadata=OPTIONAL)
    loaded_as: str = field(default="", metadata=OPTIONAL)
    """Its name among the loaded releases, where the sweep had to give it another."""

    @classmethod
    def of(cls, assessment: Assessment, making: Making | None = None) -> "Candidate":
        release = assessment.release
        return cls(
            name=release.name,
            making=making or Making(LOADED),
            digest=release.source.digest,
            risk=assessment.risk(),
            quality=assessment.quality({}),
            paired=release.pairing.paired,
            claimed_epsilon=release.source.options.claimed_epsilon,
        )

    @property
    def loaded(self) -> bool:
        return self.making.method == LOADED

    @property
    @exported
    def k(self) -> int | Undefined:
        """As it was asked for; for a loaded release, as it was measured."""
        if not self.loaded:
            return self.making.settings.get("k", Undefined("the method has no k"))
        return Undefined("its numbers are distorted") if self.risk.kind == "perturbed" else self.risk.k

    @property
    @exported
    def can_be_kept(self) -> bool:
        return self.paired or self.real_basis in ("refit", "holdout")

    @property
    def tuned(self) -> bool:
        """Whether it was chosen among others to keep the target predictable."""
        return self.making.search is not None and self.making.search.goal == "target"

    @property
    def title(self) -> str:
        if self.claimed_epsilon:
            return f"{self.name} (claims ε={self.claimed_epsilon:g})"
        return self.name if self.paired or self.risk.kind == "synthetic" else f"{self.name} (unpaired)"


@dataclass(frozen=True)
class Skipped:
    name: str
    settings: Mapping[str, Any]
    reason: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Candidates:
    rows: int
    target: str | None = None
    task: str | None = None
    classes: tuple[str, ...] = ()
    quasi_identifiers: tuple[str, ...]
    sensitive: str | None
    model: str | None = None
    """The best on the original."""
    nothing_to_lose: bool = False
    baseline: ScoresRecord | None = None
    original_risk: Risk
    releases: tuple[Candidate, ...]
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...]
    made: Mapping[str, Release] = field(default_factory=dict, metadata=HIDDEN)
    """The releases made here, by name."""
    evaluation: Evaluation | None = field(default=None, metadata=HIDDEN)
    """Of every release, under the same names. A sweep with no target has none."""

    @classmethod
    def of(
        cls, original: Original, releases: Sequence[Candidate], evaluation: Evaluation | None
    ) -> "Candidates":
        """`evaluation` is of the same releases in the same order."""
        found = cls(
            rows=original.table.rows,
            quasi_identifiers=original.quasi_identifiers,
            sensitive=original.roles.first_sensitive,
            original_risk=Assessment(original).risk(),
            releases=tuple(releases),
            warnings=original.warnings,
        )
        if evaluation is None:
            return found
        verdict = evaluation.releases[0].verdict()
        scored = (
            replace(
                candidate,
                real_basis=result.real_basis,
                classifiers=model_records(result, curves=False),
                lucky_models=result.lucky_models,
            )
            for candidate, result in zip(releases, evaluation.releases, strict=True)
        )
        return replace(
            found,
            rows=evaluation.rows,
            target=evaluation.target,
            task=evaluation.task,
            classes=evaluation.classes,
            model=verdict.model,
            nothing_to_lose=verdict.status == "nothing to lose",
            baseline=scores_record(evaluation.baseline, curves=False),
            releases=tuple(scored),
            notes=(_FLATTERED,),
            warnings=evaluation.warnings,
            evaluation=evaluation,
        )

    @property
    def tables(self) -> list[Table]:
        return [release.source for release in self.made.values()]

    def named(self, name: str) -> Candidate:
        return next(candidate for candidate in self.releases if candidate.name == name)

    def without(self, loaded: Collection[str]) -> "Candidates | None":
        """With no trace of these loaded releases; None if nothing is left."""
        gone = [one.name for one in self.releases if one.loaded and (one.loaded_as or one.name) in loaded]
        theirs = {text for name in gone for text in self.named(name).making.warnings}
        if not (left := tuple(one for one in self.releases if one.name not in gone)):
            return None
        if evaluation := self.evaluation and self.evaluation.without(gone):
            assert self.evaluation is not None
            theirs |= set(self.evaluation.warnings) - set(evaluation.warnings)
        warnings = tuple(text for text in self.warnings if text not in theirs)
        return replace(self, releases=left, warnings=warnings, evaluation=evaluation)
