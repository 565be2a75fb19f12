"""The report's sections, in the order in which they are printed."""

import datetime
import platform
from collections.abc import Iterator
from importlib.metadata import version

from utility_core.disclosure import summary as answers
from utility_core.disclosure import wording
from utility_core.disclosure.risk import measure_risk
from utility_core.evaluation import summary
from utility_core.fidelity import sentences
from utility_core.fidelity.wording import quality_rows
from utility_core.figures.estimates import association_figure, distribution_figure, forest_figure
from utility_core.glossary import TERMS
from utility_core.measures import SCORES
from utility_core.reports import scores
from utility_core.reports.blocks import FEWEST, Block, Style, chart, rows, table, text
from utility_core.reports.contents import Contents, Document, Subject
from utility_core.tables.receipt import Receipt, original_receipt, release_receipt
from utility_core.workspace.requests.rules import Hide
from utility_core.workspace.requests.scorecard import SCORECARDS, scorecard_section

_LIBRARIES = ("utility-lens", "scikit-learn", "numpy", "scipy", "pandas", "numba", "pyarrow", "plotly")
_EXPLAINED = ("Baseline", "Input", "Output", "Real rows", "k-anonymity", "l-diversity", "Verdict", "Paired")
_MOST_DISTRIBUTIONS = 3


def sections(contents: Contents) -> Iterator[tuple[str, list[Block]]]:
    """Each section's id and blocks."""
    original, state = contents.original, contents.state
    before = (contents.original_risk or measure_risk(original).to_json()) if original else None
    yield "summary", _summary(contents, before)
    if contents.subjects:
        yield "releases", _releases(contents)
    for place, subject in enumerate(contents.subjects, start=1):
        assert before is not None
        yield f"release-{place}", _release(subject, before)
    if state and (hiding := state.current(Hide)):
        lines, costs = hiding.section()
        yield "rule-hiding", [*text("h2", "Rule hiding"), *text("p", *lines), *table(costs)]
    for family, kind in SCORECARDS.items():
        if state and (card := state.current(kind)):
            lines, figures = scorecard_section(card)
            blocks = [*text("h2", "Scorecard"), *text("p", *lines[:2]), *text("note", *lines[2:])]
            yield f"scorecard-{family}", [*blocks, *chart(card.figure()), *table(figures)]
    yield "repeat", _repeat(contents)


def _warnings(contents: Contents) -> list[str]:
    evaluations = dict.fromkeys(subject.evaluation for subject in contents.subjects if subject.evaluation)
    found = [*contents.original.warnings] if contents.original else []
    found += [warning for subject in contents.subjects for warning in subject.release.warnings]
    found += [warning for evaluation in evaluations for warning in evaluation.warnings]
    # A sweep from a format-1 study no longer knows which of its warnings quote cells.
    found += contents.trade_off.warnings if contents.trade_off and contents.trade_off._evaluation else ()
    return list(dict.fromkeys(getattr(warning, "discreet", warning) for warning in found))


def _summary(contents: Contents, before: Document | None) -> list[Block]:
    lead = contents.subjects[0] if contents.subjects else None
    about = [f"Utility Lens, {datetime.date.today().isoformat()}."]
    if lead and lead.evaluation:
        about.append(summary.task_sentence(lead.evaluation))
    if lead and (count := len(_warnings(contents))):
        about.append(f"See the {count} warning(s) on the next page.")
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
        return blocks + _risk(before) + rows(answers.answer_header(before), answers.answer_rows(before))
    blocks += [*text("h2", f"Verdict on {lead.title}"), *scores.verdict(lead), *text("h2", "Risk")]
    blocks += [
        *text("p", f"Before: {wording.risk_sentence({**before, 'status': None})}"),
        *_risk(lead.risk, "After: "),
    ]
    blocks += [*text("note", *lead.notes), *text("h2", "Estimates"), *_estimates_headline(lead)]
    if sweep := contents.trade_off:
        best = sweep.recommendation
        blocks += [
            *text("h2", "Trade-off"),
            *text("p" if best.clear else "unsure", best.sentence),
            *text("note", *best.caveats),
        ]
        blocks += chart(sweep.figure(), 400)
    return blocks + scores.who_pays_most(lead)


def _risk(risk: Document, opening: str = "") -> list[Block]:
    style: Style = "bad" if risk["status"] == "stop" else "p"
    return [
        *text(style, opening + wording.risk_sentence(risk)),
        *text("caution", *wording.finding_lines(risk)),
        *text("p", wording.coverage_sentence(risk)),
        *text("note", " ".join(filter(None, [wording.not_checked_sentence(risk), wording.FLOOR]))),
    ]


def _estimates_headline(subject: Subject) -> list[Block]:
    if subject.comparison is None:
        return text("p", "No estimate could be compared.", *subject.comparison_notes)
    tone = subject.comparison["tone"]
    return text("p" if tone == "good" else tone, subject.comparison["sentence"])


def _releases(contents: Contents) -> list[Block]:
    blocks = []
    if warnings := _warnings(contents):
        blocks += [*text("h2", "Warnings"), *text("caution", *warnings)]
    blocks += text("h2", "All releases")
    if evaluation := contents.evaluation:
        blocks += chart(evaluation.kept_figure()) if evaluation.models else []
        blocks += table(summary.release_rows(evaluation))
    compared = [own.comparison for own in contents.subjects if own.comparison]
    blocks += rows(sentences.RELEASE_HEADER, sentences.release_rows(compared))
    if sweep := contents.trade_off:
        blocks += [
            *text("h3", "Privacy against utility"),
            *table(sweep.summary()),
            *text("note", *sweep.notes),
        ]
    return blocks + text(
        "note", f"This report holds no row of data, and no figure for a group of fewer than {FEWEST} people."
    )


def _release(subject: Subject, before: Document) -> list[Block]:
    risk = subject.risk
    blocks = [*text("h2", subject.title), *scores.verdict(subject), *text("note", *subject.notes)]
    blocks += [*text("h3", "Risk: singling out, linking and inference"), *_risk(risk)]
    if risk["status"] != "not_checked":
        beside = {**risk, "original_risk": before}
        blocks += rows(answers.answer_header(beside), answers.answer_rows(beside))
        blocks += text("note", *answers.method_notes(risk))
    blocks += rows(["Figure", "Original", "Release", "Meaning"], wording.risk_rows(before, risk))
    blocks += [*scores.scores(subject), *scores.who_pays(subject), *_estimates(subject)]
    if subject.quality:
        blocks += text("h3", "Structural quality")
        blocks += rows(["Figure", "Value", "Meaning"], quality_rows(subject.quality))
    return blocks


def _estimates(subject: Subject) -> list[Block]:
    if (own := subject.comparison) is None:
        return []
    blocks = [*text("h3", "Would an analysis give the same answer?"), *_estimates_headline(subject)]
    if own["estimates"]:
        blocks += [*text("note", *sentences.estimate_sentences(own)), *chart(forest_figure(own))]
        blocks += rows(sentences.ESTIMATE_HEADER, sentences.estimate_rows(own))
    blocks += [*text("note", *subject.comparison_notes), *text("h3", "What changed, worst first")]
    blocks += rows(sentences.CHANGE_HEADER, sentences.change_rows(own))
    moved = [column for column in own["columns"] if column["distribution"] and column["distance"] > 0]
    for column in moved[:_MOST_DISTRIBUTIONS]:
        blocks += [
            *text("note", f"The distribution of {column['name']}"),
            *chart(distribution_figure(column), 260),
        ]
    blocks += text("p", sentences.association_sentence(own))
    return blocks + (chart(association_figure(own)) if own["associations"] else [])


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
        *rows(["Column", "Role", "Type", "Missing", "Notes"], used),
        *text("note", f"SHA-256 of its names and cells: {receipt.sha256}"),
    ]


def _repeat(contents: Contents) -> list[Block]:
    blocks = []
    if original := contents.original:
        blocks += [*text("h2", "Receipt"), *_receipt(original_receipt(original))]
        blocks += [block for own in contents.subjects for block in _receipt(release_receipt(own.release))]
    if original and (
        evaluation := next((own.evaluation for own in contents.subjects if own.evaluation), None)
    ):
        command = "utility-lens report ORIGINAL RELEASE... --config config.json --out report.html"
        blocks += [
            *text("h2", "Settings"),
            *text("p", f"To repeat it, save this as config.json and run: {command}"),
        ]
        blocks += text("code", evaluation.config._with_roles(original.roles).to_json())
    versions = [f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in _LIBRARIES)]
    blocks += [*text("h2", "Versions"), *text("p", f"{', '.join(versions)}.")]
    if contents.state and contents.state.credit:
        blocks += text("note", f"Data: {contents.state.credit}")
    terms = {term: TERMS[term] for term in _EXPLAINED} | {own.title: own.help for own in SCORES.values()}
    return blocks + text("h2", "Terms") + rows(["Term", "Meaning"], terms.items())
