"""A release's verdict as pages and the report lead with it."""

from typing import Literal

from utility_core.disclosure.wording import risk_sentence, shown
from utility_core.evaluation.comparison import ReleaseResult

Tone = Literal["good", "bad", "unsure", "neutral"]
VERDICT_TONES: dict[str, Tone] = {
    "kept": "good",
    "lost": "bad",
    "cannot tell": "unsure",
    "nothing to lose": "neutral",
}


def headline(release: ReleaseResult) -> tuple[str, Tone, tuple[str, ...]]:
    """The sentence, its tone and the caveats. One that would change the decision joins the sentence."""
    verdict, risk = release.verdict(), release.risk
    sentence, tone, caveats = verdict.sentence, VERDICT_TONES[verdict.status], verdict.caveats
    if tone == "good" and release._others_changed:
        sentence, tone, caveats = f"{sentence} {caveats[-1]}", "unsure", caveats[:-1]
    if risk and risk["status"] == "stop":
        tone = "bad"
    elif tone == "good" and risk and shown(risk, "k") == 1:
        sentence, tone = f"{sentence} But {risk_sentence(risk)}", "unsure"
    return sentence, tone, caveats
