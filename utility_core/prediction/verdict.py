"""Kept, lost or cannot tell: the protocol's headline."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from utility_core.measures.measure import Interval
from utility_core.measures.scores import CHANCE
from utility_core.prediction.models import MODELS
from utility_core.prediction.uncertainty import PairedEstimates

Status = Literal["kept", "lost", "cannot tell", "nothing to lose"]

# An input AUC this high is no "nothing", however few the rows.
_NOTABLE_AUC = 0.65


@dataclass(frozen=True)
class Verdict:
    status: Status
    model: str | None
    """The model with the best input AUC, by which the release is judged."""
    gain_kept: Interval | None
    """The share of that model's AUC gain over 0.5 which the release keeps."""
    tolerance: float
    sentence: str
    caveats: tuple[str, ...] = ()


def status_of(auc: PairedEstimates, tolerance: float) -> Status:
    kept = auc.ratio(CHANCE)
    if kept is None:
        return "cannot tell" if auc.before >= _NOTABLE_AUC or auc.clearly_above(CHANCE) else "nothing to lose"
    # Rounding must not decide between an exact 1 and a tolerance of 1.
    if auc.contrast(tolerance, CHANCE).low >= -1e-12:
        return "kept"
    return "lost" if kept.high < tolerance else "cannot tell"


def judge(
    output: Mapping[str, PairedEstimates],
    real: Mapping[str, PairedEstimates],
    *,
    paired: bool,
    tolerance: float,
) -> Verdict:
    """Judge a release from each model's AUC on it, and on real rows where there is such a test."""
    if not output:
        return Verdict("cannot tell", None, None, tolerance, "Only the baseline ran. Switch on a classifier.")
    best = max(output, key=lambda name: output[name].before)
    auc, title = output[best], MODELS[best].in_sentence
    status, kept = status_of(auc, tolerance), auc.ratio(CHANCE)
    if status == "nothing to lose":
        sentence = (
            "There was nothing to lose: no model clearly beats the baseline on the original "
            f"(best AUC {auc.before:.3f}, {title})."
        )
        return Verdict(status, best, None, tolerance, sentence)
    if kept is None:
        sentence = f"Cannot tell: there are too few rows to show that {title} beats the baseline."
        return Verdict(status, best, None, tolerance, sentence)

    caveats = []
    need = f"the {100 * tolerance:g}% that you ask for"
    against = {"kept": "which meets", "lost": "which is short of", "cannot tell": "which may or may not meet"}
    ending = f"{against[status]} {need}"
    on_real = status_of(real[best], tolerance) if best in real else None
    if on_real and (real_kept := real[best].ratio(CHANCE)):
        real_text = f"On real rows it keeps {_share(real_kept)}."
    else:
        real_text = "It could not be tested on real rows."
    if not paired:
        caveats.append(f"The release is unpaired, so it is graded on its own labels. {real_text}")
        if status != "lost" and on_real == "lost":
            status, ending = "lost", "but it falls short on real rows"
        elif status == "lost" and on_real == "kept":
            status, ending = "cannot tell", "but it does well enough on real rows"
        elif status == "kept" and on_real != "kept":
            status, ending = "cannot tell", "but no test on real rows bears that out"
    elif status == "kept" and on_real == "lost":
        caveats.append(f"A model trained on the release does worse on real people. {real_text}")
        if kept.low > 1:
            status, ending = "cannot tell", "but more than all of it suggests that the target leaked into it"
    own = status_of(auc, tolerance), kept.estimate >= tolerance
    others = {
        name: share
        for name, other in output.items()
        if (share := other.ratio(CHANCE))
        and (status_of(other, tolerance), share.estimate >= tolerance) != own
    }
    if others:
        listed = "; ".join(
            f"{MODELS[name].in_sentence} keeps {share.estimate:z.1%} ({status_of(output[name], tolerance)})"
            for name, share in others.items()
        )
        caveats.append(f"The other models disagree: {listed}.")
    sentence = (
        f"{status.capitalize()}: with {title}, the best model on the original, the "
        f"{'' if paired else 'unpaired '}release keeps {_share(kept)} of the AUC gain over chance, {ending}."
    )
    return Verdict(status, best, kept, tolerance, sentence, tuple(caveats))


def _share(kept: Interval) -> str:
    return f"{kept.estimate:z.1%} (likely {kept.low:z.1%} to {kept.high:z.1%})"
