"""The report's sections, in the order in which they are printed."""

import datetime
import platform
from collections.abc import Iterator
from importlib.metadata import version

from utility_core.api.compare import comparison_blocks
from utility_core.assessment import Assessment
from utility_core.disclosure import summary as answers
from utility_core.disclosure import wording
from utility_core.disclosure.result import Risk
from utility_core.disclosure.verdict import safety
from utility_core.display import Block, chart, frame_table, table, text
from utility_core.errors import quoted
from utility_core.evaluation import summary
from utility_core.evaluation.overview import Answers, overview
from utility_core.fidelity import sentences
from utility_core.fidelity.comparison import Comparison, method_note
from utility_core.fidelity.distributions import FEWEST_PEOPLE
from utility_core.fidelity.wording import quality_blocks
from utility_core.figures.hundred import hundred_people
from utility_core.glossary import TERMS
from utility_core.measures import SCORES
from utility_core.prediction.models import MODELS
from utility_core.reports import scores
from utility_core.reports.contents import Contents, Subject
from utility_core.reports.treatment import treatment_blocks
from utility_core.tables.receipt import Receipt, original_receipt, release_receipt
from utility_core.workspace.requests.rules import Hide
from utility_core.workspace.requests.scorecard import SCORECARDS

_LIBRARIES = ("utility-lens", "scikit-learn", "numpy", "scipy", "pandas", "numba", "pyarrow", "plotly")
_EXPLAINED = ("Baseline", "Input", "Output", "Real rows", "k-anonymity", "l-diversity", "Verdict", "Paired")


def sections(contents: Contents) -> Iterator[tuple[str, list[Block]]]:
    """Each section's id and blocks."""
    original, state = contents.original, contents.state
    before = (contents.original_risk or Assessment(original).risk()) if original else None
    yield "summary", _summary(contents, before)
    if contents.subjects:
        yield "releases", _releases(contents)
    for place, subject in enumerate(contents.subjects, start=1):
        assert before is not None
        yield f"release-{place}", _release(subject, before, contents)
    if state and (hiding := state.current(Hide)):
        yield "rule-hiding", text("h2", "Rule hiding") + hiding.blocks()
    for family, kind in SCORECARDS.items():
        if state and (card := state.current(kind)):
            blocks = text("h2", "Scorecard") + card.blocks(brief=True) + chart(card.figure())
            yield f"scorecard-{family}", blocks
    yield "repeat", _repeat(contents)


def _warnings(contents: Contents) -> list[str]:
    evaluations = dict.fromkeys(subject.evaluation for subject in contents.subjects if subject.evaluation)
    found = [*contents.original.warnings] if contents.original else []
    found += [warning for subject in contents.subjects for warning in subject.release.warnings]
    found += [warning for evaluation in evaluations for warning in evaluation.warnings]
    # A sweep from a format-1 study no longer knows which of its warnings quote cells.
    found += (
        contents.trade_off.warnings if contents.trade_off and contents.trade_off.candidates.evaluation else ()
    )
    return list(dict.fromkeys(getattr(warning, "discreet", warning) for warning in found))


def _summary(contents: Contents, before: Risk | None) -> list[Block]:
    lead = contents.subjects[0] if contents.subjects else None
    about = [f"Utility Lens, {datetime.date.today().isoformat()}."]
    if lead and lead.evaluation:
        about.append(summary.task_sentence(lead.evaluation))
    if lead and (count := len(_warnings(contents))):
        about.append(f"See the {count} warning(s) after this summary.")
    blocks = [
        *text("h1", contents.title),
        *text("note", " ".join(about)),
        *text("caution", *contents.missing),
    ]
    if before is None:
        return blocks + text("p", "There is no table to report on. Any other results follow.")
    if lead is None:
        blocks += [
            *text("h2", "Risk"),
            *text("p", "There is no release yet. This is the original as it stands."),
        ]
        blocks += chart(hundred_people({"Original": before}))
        return blocks + _risk(before) + answers.answer_blocks(before, None, {})
    blocks += [overview([_answers(subject) for subject in contents.subjects])]
    blocks += [*text("h2", f"Verdict on {lead.title}"), *scores.verdict(lead), *scores.picture(lead)]
    blocks += text("h2", "Risk")
    blocks += [
        *chart(hundred_people({"Original": before, "Release": lead.risk})),
        *text("p", f"Before: {wording.protection_sentence(before)}"),
        *_risk(lead.risk, "After: "),
    ]
    blocks += [*text("note", *lead.notes), *text("h2", "Estimates"), *_estimates_headline(lead)]
    if sweep := contents.trade_off:
        best = sweep.recommendation
        blocks += [
            *text("h2", "Trade-off"),
            *text(best.tone, best.sentence),
            *text("note", *best.caveats),
        ]
    return blocks + scores.who_pays_most(lead)


def _answers(subject: Subject) -> Answers:
    prediction = subject.result.usefulness() if subject.result else "Not evaluated"
    return Answers(subject.title, prediction, subject.comparison or "Not compared", subject.risk)


def _risk(risk: Risk, opening: str = "") -> list[Block]:
    verdict = "" if risk.stops else f" {safety(risk).sentence}"
    return [
        *text(safety(risk).tone, f"{opening}{wording.risk_sentence(risk)}{verdict}"),
        *answers.finding_blocks(risk),
        *text("note", f"{wording.coverage_sentence(risk)} {wording.FLOOR}"),
    ]


def _estimates_headline(subject: Subject) -> list[Block]:
    if isinstance(comparison := subject.comparison, Comparison):
        impossible = sentences.impossible_sentence(comparison.violations, comparison.rows)
        return text(comparison.tone, comparison.sentence) + text("unsure", impossible)
    return text("p", "No estimate could be compared.", None if comparison is None else comparison.reason)


def _releases(contents: Contents) -> list[Block]:
    blocks = []
    if warnings := _warnings(contents):
        blocks += [*text("h2", "Warnings"), *text("caution", *warnings)]
    blocks += text("h2", "All releases")
    if evaluation := contents.evaluation:
        blocks += chart(evaluation.kept_figure()) if evaluation.models else []
        blocks += frame_table(summary.release_rows(evaluation))
    compared = [subject.comparison for subject in contents.subjects if subject.comparison]
    blocks += sentences.release_table(compared)
    if sweep := contents.trade_off:
        blocks += [
            *text("h3", "Privacy against utility"),
            *chart(sweep.figure(), 400),
            *frame_table(sweep.summary()),
            *text("note", *sweep.notes),
        ]
    return blocks + text(
        "note",
        f"This report holds no row of data, and no figure for a group of fewer than {FEWEST_PEOPLE} people.",
    )


def _release(subject: Subject, before: Risk, contents: Contents) -> list[Block]:
    risk = subject.risk
    blocks = [*text("h2", subject.title), *scores.verdict(subject), *text("note", *subject.notes)]
    blocks += treatment_blocks(subject)
    blocks += [*text("h3", "Risk: singling out, linking and inference"), *_risk(risk)]
    if risk.status != "not_checked":
        blocks += answers.answer_blocks(risk, before, subject.guessing)
    blocks += [*answers.figure_blocks(risk, before), *scores.scores(subject), *scores.who_pays(subject)]
    if comparison := subject.comparison:
        picked = sentences.PICKED if contents.analysis.suggested and comparison.estimates else None
        blocks += text("h3", "Would an analysis give the same answer?")
        blocks += text("note", picked, method_note(subject.release.original, contents.analysis))
        blocks += comparison_blocks(comparison, report=True)
    return (
        blocks
        + text("h3", "Structural quality")
        + quality_blocks(Assessment(subject.release).quality(), risk.kind)
    )


def _receipt(receipt: Receipt) -> list[Block]:
    used = (
        [
            c.name,
            c.role,
            c.type,
            f"{c.missing_share:.1%}",
            " ".join(getattr(n, "discreet", n) for n in c.notes),
        ]
        for c in receipt.columns
        if c.role != "other"
    )
    return [
        *text("h3", receipt.name),
        *text("p", " ".join(getattr(line, "discreet", line) for line in receipt.sentences)),
        *table(["Column", "Role", "Type", "Missing", "Notes"], used),
        *text("note", f"SHA-256 of its names and cells: {receipt.sha256}"),
    ]


def _repeat(contents: Contents) -> list[Block]:
    blocks = []
    if original := contents.original:
        blocks += [*text("h2", "Receipt"), *_receipt(original_receipt(original))]
        blocks += [
            block for subject in contents.subjects for block in _receipt(release_receipt(subject.release))
        ]
    if original and (
        evaluation := next((subject.evaluation for subject in contents.subjects if subject.evaluation), None)
    ):
        command = "utility-lens report ORIGINAL RELEASE... --config config.json --out report.html"
        blocks += [
            *text("h2", "Settings"),
            *text("p", f"To repeat it, save this as config.json and run: {command}"),
        ]
        if custom := [name for name in evaluation.models if name not in MODELS]:
            blocks += text("p", f"That leaves out {quoted(custom)}, given to evaluate() in Python.")
        blocks += text("config", evaluation.config.with_roles(original.roles).to_json())
    versions = [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in _LIBRARIES)]
    blocks += [*text("h2", "Versions"), *text("p", f"{', '.join(versions)}.")]
    if contents.state and contents.state.credit:
        blocks += text("note", f"Data: {contents.state.credit}")
    terms = {term: TERMS[term] for term in _EXPLAINED} | {
        score.title: score.help for score in SCORES.values()
    }
    return blocks + text("h2", "Terms") + table(["Term", "Meaning"], terms.items())
