"""Safe? The one answer that every page, command and report gives for a risk."""

from collections.abc import Iterable
from dataclasses import dataclass

from utility_core.disclosure.findings import CHECKS, Checks, Finding, NotChecked
from utility_core.display import Tone


@dataclass(frozen=True)
class Safety:
    tone: Tone
    """Green only where every check ran and found nothing."""
    label: str
    """For a cell of a table."""
    sentence: str
    """Short enough to stand beside the verdict on utility."""
    counted: str = ""

    @property
    def brief(self) -> str:
        """For a page that lists the findings, or links to them: cautions are only counted."""
        return self.counted or self.sentence


def safety(risk: Checks) -> Safety:
    if risk.status == "stop":
        sentence = f"Do not publish this file as it is. Found: {topics(risk.stops)}."
        return Safety("bad", "stop", sentence)
    if risk.status == "caution":
        sentence = f"Look before publishing. Found: {topics(risk.findings)}."
        return Safety("unsure", "caution", sentence, f"{things_to_check(risk)} before publishing.")
    if risk.status == "not_checked":
        return Safety("unsure", "not checked", "The file as a whole was not checked.")
    if risk.not_checked:
        sentence = f"The checks that could run found nothing. Not checked: {topics(risk.not_checked)}."
        return Safety("neutral", "no finding", sentence)
    return Safety("good", "no finding", "The checks found nothing against this file.")


def things_to_check(risk: Checks) -> str:
    count = len(risk.findings)
    return f"{count} thing{'s' * (count != 1)} to check"


def topics(outcomes: Iterable[Finding | NotChecked]) -> str:
    return "; ".join(dict.fromkeys(CHECKS[outcome.code] for outcome in outcomes))
