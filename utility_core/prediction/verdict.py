"""Useful? Kept, lost or cannot tell: the one answer that every page, command, sweep and report gives."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from utility_core.display import Tone
from utility_core.measures.measure import Interval
from utility_core.prediction.metrics import FEWEST_IN_CLASS
from utility_core.prediction.models import model_in_sentence
from utility_core.prediction.scoring import CLASSIFICATION, Scoring
from utility_core.prediction.uncertainty import PairedEstimates
from utility_core.serialise import HIDDEN

Status = Literal["kept", "lost", "cannot tell", "nothing to lose"]
RealBasis = Literal["original", "refit", "holdout", "optimistic"]
"""Who the real rows are: a paired release's own people; people left out of a second run of its method; a
holdout; or the original's people, whom an unpaired release's generator may have seen."""

TONES: dict[str, Tone] = {
    "kept": "good",
    "lost": "bad",
    "cannot tell": "unsure",
    "nothing to lose": "neutral",
}
ROUNDING = 1e-6
"""It must not decide between an exact 1 and a tolerance of 1."""
_TESTED_ON = {
    "refit": "real people whom its generator never saw",
    "holdout": "the holdout's real people",
    "optimistic": "real rows",
    None: "its own labels",
}
_AGAINST = {"kept": "which meets", "lost": "which is short of", "cannot tell": "which may or may not meet"}
_SPOILT_GAIN, _SPOILT_BASELINE = 0.5, 0.05
"""Probabilities are spoilt if the Brier score clearly gives back half of what the model gained on the
baseline, and at least a twentieth of the baseline's score, since half of next to nothing is no harm."""


@dataclass(frozen=True)
class Verdict:
    status: Status
    model: str | None
    """The model with the best headline score on the original, by which the release is judged."""
    gain_kept: Interval | None
    """The share of that model's AUC gain over 0.5, or of its R², which the release keeps."""
    tolerance: float
    sentence: str
    caveats: tuple[str, ...] = ()
    qualified: bool = field(default=False, metadata=HIDDEN)
    """Whether the sentence ends in something that would change the decision, whatever the status."""

    @property
    def tone(self) -> Tone:
        return "unsure" if self.qualified and self.status != "lost" else TONES[self.status]

    def why_undefined(self, name: str) -> str:
        return self.sentence * (name == "gain_kept")


def usefulness(
    kept: Interval,
    real: Interval | None,
    *,
    paired: bool,
    basis: RealBasis | None,
    tolerance: float,
    lucky: bool = False,
) -> tuple[Status, str]:
    """One model's status from the share that it keeps, and any reason why that share does not settle it.

    `kept` is on the release's own rows if it is paired, and otherwise on real rows where there are any.
    A `lucky` model learnt nothing clear from the release. The AUC ignores scale, so a chance slope of the
    right sign ranks real people as well as the true one does.
    """
    status = _against(kept, tolerance)
    if status == "lost":
        return status, ""
    if paired and real and _against(real, tolerance) == "lost":
        leak = ". More than all of it suggests that the target leaked into the release" * (kept.low > 1)
        return "lost", f"on real people it keeps only {_share(real)}{leak}"
    if not paired and basis is None:
        return "cannot tell", "no test on real rows bears that out"
    if not paired and basis == "optimistic":
        return "cannot tell", "that is optimistic, as it may have been made from those very rows"
    if lucky and status == "kept":
        return (
            "cannot tell",
            "that may be luck, as it does not clearly beat the baseline on the release's own labels",
        )
    return status, ""


def _against(kept: Interval, tolerance: float) -> Status:
    if kept.low >= tolerance - ROUNDING:
        return "kept"
    return "lost" if kept.high < tolerance else "cannot tell"


def spoilt_sentence(brier: PairedEstimates, baseline: float) -> str:
    """Empty unless the probabilities are spoilt. The AUC cannot show that, as it only ranks people."""
    if not brier.contrast().low > max(_SPOILT_GAIN * (baseline - brier.before), _SPOILT_BASELINE * baseline):
        return ""
    against = "worse than" if brier.after > baseline else "most of the way to"
    return (
        f"Its probabilities are spoilt: the Brier score goes from {brier.before:.3f} to {brier.after:.3f}, "
        f"{against} the baseline's {baseline:.3f}."
    )


def judge(
    output: Mapping[str, PairedEstimates],
    real: Mapping[str, PairedEstimates],
    *,
    paired: bool,
    tolerance: float,
    scoring: Scoring = CLASSIFICATION,
    basis: RealBasis | None = None,
    missing: Sequence[str] = (),
    scorable: bool = True,
    model: str | None = None,
    lucky: Collection[str] = (),
) -> Verdict:
    """A release's `usefulness` in words, by the model with the best headline score on the original.

    `missing` are the models of a stopped run that did not finish. `scorable` is False where no class is
    large enough to score. `model` names another to judge by.
    """

    def undecided(reason: str, model: str | None = None) -> Verdict:
        return Verdict("cannot tell", model, None, tolerance, f"Cannot tell: {reason}.")

    origin, judged = scoring.origin, output if paired else real or output
    if missing:
        names = " and ".join(model_in_sentence(name) for name in missing)
        return undecided(f"the run was stopped before {names} finished. Evaluate again for a verdict")
    if not output:
        return Verdict("cannot tell", None, None, tolerance, "Only the baseline ran. Switch on a model.")
    best = max(output, key=lambda name: output[name].before)
    model = model or best
    title, kept = model_in_sentence(model), judged[model].ratio(origin)
    if not scorable:
        return undecided(
            f"it takes {FEWEST_IN_CLASS} people in a class, and as many outside it, to score it", model
        )
    if not (output[model].before >= scoring.notable or output[model].clearly_above(origin)):
        sentence = (
            "There was nothing to lose: no model clearly beats the baseline on the original "
            f"(best {scoring.headline_title} {output[model].before:.3f}, {title})."
        )
        if model != best:
            sentence = f"Nothing to lose: {title} does not clearly beat the baseline, even on the original."
        return Verdict("nothing to lose", model, None, tolerance, sentence)
    if kept is None:
        where = " in the holdout" * (basis == "holdout")
        return undecided(f"there are too few rows{where} to show that {title} beats the baseline", model)

    basis = (basis or "optimistic") if real else None
    real_kept = real[model].ratio(origin) if model in real else None
    status, doubt = usefulness(
        kept, real_kept, paired=paired, basis=basis, tolerance=tolerance, lucky=model in lucky
    )
    ending = f"but {doubt}" if doubt else f"{_AGAINST[status]} the {100 * tolerance:g}% that you ask for"
    subject, caveats = "the release keeps", []
    if not paired:
        subject = f"and tested on {_TESTED_ON[basis]}, the unpaired release keeps"
        if basis == "optimistic":
            ending += ", though the figure is optimistic" * (not doubt)
            caveats.append(
                "For a fair test, give a holdout: real people who were not used to make the release."
            )
        if basis and model not in lucky and (graded := output[model].ratio(origin)):
            caveats.append(
                f"On its own labels it keeps {graded.estimate:z.1%}, which says nothing about real people."
            )
    others = [
        f"{model_in_sentence(name)} keeps {share.estimate:z.1%}"
        + f" ({_against(share, tolerance)})" * (paired or basis in ("refit", "holdout"))
        for name, other in judged.items()
        if (share := other.ratio(origin))
        and (_against(share, tolerance), share.estimate >= tolerance)
        != (_against(kept, tolerance), kept.estimate >= tolerance)
    ]
    if others:
        caveats.append(f"The other models disagree: {'; '.join(others)}.")
    sentence = (
        f"{status.capitalize()}: with {title}, {'the best model on the original, ' * (model == best)}"
        f"{subject} {_share(kept)} of {scoring.gain}, {ending}."
    )
    return Verdict(status, model, kept, tolerance, sentence, tuple(caveats))


def _share(kept: Interval) -> str:
    return f"{kept.estimate:z.1%} (likely {kept.low:z.1%} to {kept.high:z.1%})"
