"""The attacks that hold the people of a release against people who are not in it."""

from dataclasses import replace

from utility_core.disclosure.findings import Finding, NotChecked, Outcomes
from utility_core.disclosure.holdout import Trial, make_trial
from utility_core.disclosure.inference import attack_inference
from utility_core.disclosure.membership import attack_membership
from utility_core.disclosure.result import Risk
from utility_core.disclosure.whole_rows import STRONGER
from utility_core.measures.measure import Interval
from utility_core.progress import Progress, part
from utility_core.provenance.provenance import Provenance
from utility_core.serialise import Undefined, defined

_NOTABLE = 0.05
"""An advantage is a finding when its whole interval is above this."""


def with_attacks(risk: Risk, provenance: Provenance, progress: Progress) -> Risk:
    trial = make_trial(provenance, part(progress, 0, 3))
    risk = _with_membership(risk, provenance, trial, part(progress, 1, 3))
    return _with_inference(risk, provenance, trial, part(progress, 2, 3))


def _with_membership(
    risk: Risk, provenance: Provenance, trial: Trial | Undefined, progress: Progress
) -> Risk:
    if isinstance(trial, Undefined):
        return replace(risk, membership_advantage=trial).with_outcomes(
            [NotChecked("membership", trial.reason)]
        )
    advantage, membership = attack_membership(trial, risk.quasi_identifiers, progress)
    sentence = (
        "Someone who knows a person's values can often tell whether they are in the data: the attack marks "
        f"{100 * advantage.estimate:.0f} more in every 100 members than in every 100 other people."
    )
    found = _finding("membership", tuple(provenance.columns), sentence, advantage, provenance, trial)
    return replace(risk, membership_advantage=advantage, membership=membership).with_outcomes(found)


def _with_inference(risk: Risk, provenance: Provenance, trial: Trial | Undefined, progress: Progress) -> Risk:
    names = provenance.original.roles.sensitive
    trial = trial if names else Undefined("no sensitive column is chosen")
    if isinstance(trial, Undefined):
        return replace(risk, inference=trial).with_outcomes([NotChecked("inference", trial.reason)])
    advantages, reasons = {}, {}
    for step, name in enumerate(names):
        found = attack_inference(trial, name, risk.quasi_identifiers, names, part(progress, step, len(names)))
        advantages[name] = defined(found)
        if isinstance(found, Undefined):
            reasons[name] = found.reason
            risk = risk.with_outcomes([NotChecked("inference", found.reason)])
            continue
        sentence = (
            f"'{name}' is guessed better for people in the data than for others: {found.estimate:.0%} of "
            "the guesses that would be wrong turn right."
        )
        risk = risk.with_outcomes(_finding("inference", (name,), sentence, found, provenance, trial))
    return replace(risk, inference=advantages, inference_reasons=reasons)


def _finding(
    code: str,
    columns: tuple[str, ...],
    sentence: str,
    advantage: Interval,
    provenance: Provenance,
    trial: Trial,
) -> Outcomes:
    sentence += " This was measured on a second run of the method." * trial.second_run
    people = round(advantage.estimate * provenance.headcount)
    return [Finding(code, "caution", columns, sentence, people, STRONGER)] if advantage.low > _NOTABLE else []
