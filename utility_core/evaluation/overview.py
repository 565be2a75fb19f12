"""The three questions side by side for every release, the same on the page and in the report."""

from collections.abc import Sequence
from dataclasses import dataclass

from utility_core.disclosure.findings import Checks
from utility_core.disclosure.verdict import safety, things_to_check
from utility_core.display import Cell, TextTable
from utility_core.fidelity.comparison import Comparison
from utility_core.prediction.models import model_in_sentence
from utility_core.prediction.verdict import Verdict


@dataclass(frozen=True)
class Answers:
    """What is known of one release so far. Text stands in for an answer that is lacking, and says why."""

    release: str
    prediction: Verdict | str
    estimates: Comparison | str
    risk: Checks | str


def overview(releases: Sequence[Answers]) -> TextTable:
    """It computes nothing, so it can be drawn while answers are still coming."""
    models = {one.prediction.model for one in releases if isinstance(one.prediction, Verdict)}
    model = models.pop() if len(models) == 1 else None
    header = ["Release", f"Prediction ({model_in_sentence(model)})" if model else "Prediction"]
    rows = [
        [one.release, _prediction(one.prediction), _estimates(one.estimates), _risk(one.risk)]
        for one in releases
    ]
    return TextTable([*header, "Estimates", "Risk"], rows, left=4)


def _prediction(verdict: Verdict | str) -> str:
    if isinstance(verdict, str):
        return verdict
    share = f": {verdict.gain_kept.estimate:z.1%} left" if verdict.gain_kept else ""
    spoilt = ", probabilities spoilt" * (verdict.qualified and verdict.status != "lost")
    return Cell(f"{verdict.status.capitalize()}{share}{spoilt}", verdict.tone)


def _estimates(comparison: Comparison | str) -> str:
    if isinstance(comparison, str):
        return comparison
    holds = [estimate.holds for estimate in comparison.estimates if estimate.holds is not None]
    if not holds:
        return Cell("None to compare", comparison.tone)
    doubt = ", others may not" * (all(holds) and comparison.tone != "good")
    return Cell(f"{sum(holds):,} of {len(holds):,} hold{'s' * (sum(holds) == 1)}{doubt}", comparison.tone)


def _risk(risk: Checks | str) -> str:
    if isinstance(risk, str):
        return risk
    verdict = safety(risk)
    if risk.findings:
        return Cell("Do not publish" if risk.stops else things_to_check(risk), verdict.tone)
    skipped = len({check.code for check in risk.not_checked}) * (risk.status == "no_finding")
    not_run = f", {skipped} check{'s' * (skipped > 1)} not run" * bool(skipped)
    return Cell(f"{verdict.label.capitalize()}{not_run}", verdict.tone)
