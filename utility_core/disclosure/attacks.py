"""The heavier attacks, which run only when the risk itself is asked for."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from utility_core.disclosure.findings import Finding, NotChecked, Outcomes
from utility_core.disclosure.holdout import Trial, make_trial
from utility_core.disclosure.inference import attack_inference, guessing_auc
from utility_core.disclosure.membership import attack_membership
from utility_core.disclosure.ownership import MOST_COLUMNS, Ownership
from utility_core.disclosure.reidentification import picks
from utility_core.disclosure.result import Risk
from utility_core.disclosure.whole_rows import STRONGER
from utility_core.progress import Progress, part

_NOTABLE = 0.05
"""An advantage is a finding when its whole interval is above this."""
_SECOND_RUN = "This was measured on a second run of the method."
_MOST_ROWS_LISTED = 10


def with_attacks(risk: Risk, own: Ownership, progress: Progress) -> Risk:
    trial = make_trial(own, part(progress, 0, 5))
    membership, outcomes = _membership(own, trial, part(progress, 1, 5))
    inference, more = _inference(own, trial, part(progress, 2, 5))
    keys = (
        membership | inference | _guessing(own, part(progress, 3, 5)) | _exposure(own, part(progress, 4, 5))
    )
    outcomes += more
    if isinstance(trial, Trial) and trial.second_run:
        outcomes = [
            replace(one, sentence=f"{one.sentence} {_SECOND_RUN}") if isinstance(one, Finding) else one
            for one in outcomes
        ]
    return replace(risk, more={**risk.more, **keys}).with_outcomes(outcomes)


def _keyed(key: str, value: Any) -> dict[str, Any]:
    return {key: None, f"{key}_reason": value} if isinstance(value, str) else {key: value}


def _membership(own: Ownership, trial: Trial | str, progress: Progress) -> tuple[dict[str, Any], Outcomes]:
    if isinstance(trial, str):
        return _keyed("membership_advantage", trial) | {"membership": None}, [NotChecked("membership", trial)]
    found = attack_membership(trial, own.original.quasi_identifiers, progress)
    details = asdict(found) | {"basis": trial.basis}
    keys = {"membership_advantage": details.pop("advantage"), "membership": details}
    if found.advantage.low <= _NOTABLE:
        return keys, []
    sentence = (
        "Someone who knows a person's values can often tell whether they are in the data: the attack marks "
        f"{100 * found.advantage.estimate:.0f} more in every 100 members than in every 100 other people."
    )
    people = round(found.advantage.estimate * own.headcount)
    return keys, [Finding("membership", "caution", tuple(own.columns), sentence, people, STRONGER)]


def _inference(own: Ownership, trial: Trial | str, progress: Progress) -> tuple[dict[str, Any], Outcomes]:
    roles = own.original.roles
    if isinstance(trial, str) or not roles.sensitive:
        reason = trial if roles.sensitive and isinstance(trial, str) else "no sensitive column is chosen"
        return _keyed("inference", reason), [NotChecked("inference", reason)]
    figures: dict[str, Any] = {}
    reasons: dict[str, str] = {}
    outcomes: Outcomes = []
    for step, name in enumerate(roles.sensitive):
        report = part(progress, step, len(roles.sensitive))
        found = attack_inference(trial, name, roles.quasi_identifiers, roles.sensitive, report)
        if isinstance(found, str):
            figures[name], reasons[name] = None, found
            outcomes.append(NotChecked("inference", found))
            continue
        figures[name] = found
        if found.low > _NOTABLE:
            sentence = (
                f"'{name}' is guessed better for people in the data than for others: {found.estimate:.0%} of "
                "the guesses that would be wrong turn right."
            )
            people = round(found.estimate * own.headcount)
            outcomes.append(Finding("inference", "caution", (name,), sentence, people, STRONGER))
    return {"inference": figures, "inference_reasons": reasons}, outcomes


def _guessing(own: Ownership, progress: Progress) -> dict[str, Any]:
    names, figures = own.original.roles.sensitive, {}
    for step, name in enumerate(names):
        auc = before = guessing_auc(own, name, part(progress, 2 * step, 2 * len(names)))
        if own.has_original:
            before = guessing_auc(own.as_original, name, part(progress, 2 * step + 1, 2 * len(names)))
        figures[name] = _keyed("auc", auc) | _keyed("original_auc", before)
    return {"guessing": figures}


def _exposure(own: Ownership, progress: Progress) -> dict[str, Any]:
    """What knowing each column adds to the (other) quasi-identifiers, and the rows most easily picked."""
    named = list(own.original.quasi_identifiers)
    by_named, by_all = picks(own, named), picks(own, [*named, *own.outside])
    if (
        isinstance(by_named, str)
        or isinstance(by_all, str)
        or (own.copies and not own.copies.share.low and own.kind == "synthetic")
    ):
        return {"exposing_columns": [], "exposed_rows": []}
    columns, names = [], [*named, *own.outside][:MOST_COLUMNS]
    for step, name in enumerate(names):
        progress(step / len(names), "Trying each column")
        varied = picks(own, [other for other in named if other != name] if name in named else [*named, name])
        assert not isinstance(varied, str)
        adds = (by_named.share - varied.share) * (1 if name in named else -1)
        columns.append({"name": name, "quasi_identifier": name in named, "adds": max(0.0, adds)})
    rows = []
    if len(by_named.rows) == len(by_all.rows):
        for place in np.lexsort((-by_all.chances, -by_named.chances))[:_MOST_ROWS_LISTED]:
            chances = {"chance": by_named.chances[place], "chance_all_columns": by_all.chances[place]}
            rows += [{"row": by_named.rows[place] + 1} | chances] if any(chances.values()) else []
    return {"exposing_columns": sorted(columns, key=lambda column: -column["adds"]), "exposed_rows": rows}
