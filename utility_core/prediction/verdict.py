"""Kept, lost or cannot tell: the protocol's headline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from utility_core.measures.measure import Interval
from utility_core.prediction.metrics import FEWEST_IN_CLASS
from utility_core.prediction.models import MODELS
from utility_core.prediction.scoring import CLASSIFICATION, Scoring
from utility_core.prediction.uncertainty import PairedEstimates

Status = Literal["kept", "lost", "cannot tell", "nothing to lose"]
RealBasis = Literal["original", "refit", "holdout", "optimistic"]
"""Who the real rows are: a paired release's own people; people left out of a second run of its method; a
holdout; or the original's people, whom an unpaired release's generator may have seen."""

_TESTED_ON = {
    "refit": "real people whom its generator never saw",
    "holdout": "the holdout's real people",
    "optimistic": "real rows",
    None: "its own labels",
}
_AGAINST = {"kept": "which meets", "lost": "which is short of", "cannot tell": "which may or may not meet"}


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


def status_of(score: PairedEstimates, tolerance: float, scoring: Scoring = CLASSIFICATION) -> Status:
    kept = score.ratio(scoring.origin)
    if kept is None:
        notable = score.before >= scoring.notable or score.clearly_above(scoring.origin)
        return "cannot tell" if notable else "nothing to lose"
    # Rounding must not decide between an exact 1 and a tolerance of 1.
    if score.contrast(tolerance, scoring.origin).low >= -1e-12:
        return "kept"
    return "lost" if kept.high < tolerance else "cannot tell"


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
) -> Verdict:
    """Judge a release from each model's headline score on it, and on real rows where there is such a test.

    `missing` are the models of a stopped run that did not finish. `scorable` is False where no class is
    large enough to score.
    """

    def undecided(reason: str, model: str | None = None) -> Verdict:
        return Verdict("cannot tell", model, None, tolerance, f"Cannot tell: {reason}.")

    origin, judged = scoring.origin, output if paired else real or output
    if missing:
        names = " and ".join(MODELS[name].in_sentence for name in missing)
        return undecided(f"the run was stopped before {names} finished. Evaluate again for a verdict")
    if not output:
        return Verdict("cannot tell", None, None, tolerance, "Only the baseline ran. Switch on a model.")
    best = max(output, key=lambda name: output[name].before)
    title, kept = MODELS[best].in_sentence, judged[best].ratio(origin)
    if not scorable:
        return undecided(
            f"it takes {FEWEST_IN_CLASS} people in a class, and as many outside it, to score it", best
        )
    if status_of(output[best], tolerance, scoring) == "nothing to lose":
        sentence = (
            "There was nothing to lose: no model clearly beats the baseline on the original "
            f"(best {scoring.headline_title} {output[best].before:.3f}, {title})."
        )
        return Verdict("nothing to lose", best, None, tolerance, sentence)
    if kept is None:
        where = " in the holdout" * (basis == "holdout")
        return undecided(f"there are too few rows{where} to show that {title} beats the baseline", best)

    status = own_status = status_of(judged[best], tolerance, scoring)
    ending, caveats = f"{_AGAINST[status]} the {100 * tolerance:g}% that you ask for", []
    if paired:
        subject = "the release keeps"
        real_kept = real[best].ratio(origin) if best in real else None
        if status == "kept" and real_kept and real_kept.high < tolerance:
            caveats.append(
                "A model trained on the release does worse on real people. On real rows it keeps "
                f"{_share(real_kept)}."
            )
            if kept.low > 1:
                status, ending = (
                    "cannot tell",
                    "but more than all of it suggests that the target leaked into it",
                )
    else:
        basis = (basis or "optimistic") if real else None
        subject = f"and tested on {_TESTED_ON[basis]}, the unpaired release keeps"
        if basis is None and status != "lost":
            status, ending = "cannot tell", "but no test on real rows bears that out"
        elif basis == "optimistic" and status != "lost":
            status, ending = (
                "cannot tell",
                "but that is optimistic, as it may have been made from those very rows",
            )
        elif basis == "optimistic":
            ending += ", though the figure is optimistic"
        if basis == "optimistic":
            caveats.append(
                "For a fair test, give a holdout: real people who were not used to make the release."
            )
        if basis and (own := output[best].ratio(origin)):
            caveats.append(
                f"On its own labels it keeps {own.estimate:z.1%}, which says nothing about real people."
            )
    others = [
        f"{MODELS[name].in_sentence} keeps {share.estimate:z.1%}"
        + f" ({status_of(other, tolerance, scoring)})" * (paired or basis in ("refit", "holdout"))
        for name, other in judged.items()
        if (share := other.ratio(origin))
        and (status_of(other, tolerance, scoring), share.estimate >= tolerance)
        != (own_status, kept.estimate >= tolerance)
    ]
    if others:
        caveats.append(f"The other models disagree: {'; '.join(others)}.")
    sentence = (
        f"{status.capitalize()}: with {title}, the best model on the original, {subject} {_share(kept)} of "
        f"{scoring.gain}, {ending}."
    )
    return Verdict(status, best, kept, tolerance, sentence, tuple(caveats))


def _share(kept: Interval) -> str:
    return f"{kept.estimate:z.1%} (likely {kept.low:z.1%} to {kept.high:z.1%})"
