"""A release has the same figures and verdicts in Python, the terminal, every page and the report."""

import html
import inspect
import json
import re

import numpy as np
import pytest

import utility_core
from tests.anonymization.tables import people
from tests.dashboard import QUICK, Screen, loaded, run
from tests.samples import SECRET
from utility_core.disclosure.verdict import safety
from utility_core.reports.report import state_report
from utility_core.studies.study import read_study, study_bytes
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.risk import MeasureRisk
from utility_core.workspace.requests.sweep import Sweep

QIS = ("age", "height", "town")
DIALS = {
    "full-domain": ("k", (3, 10, 40)),
    "mondrian": ("k", (2, 10, 40)),
    "mdav": ("k", (3, 10)),
    "local-suppression": ("k", (2, 3)),
    "noise": ("noise", (0.05, 1.0)),
    "cart": ("leaf_size", (5, 50)),
    "dp": ("epsilon", (3.0, 10.0)),
}
BOXES = {"good": "success", "neutral": "info", "unsure": "warning", "bad": "error"}


def case(method):
    """A table, a setting of the method's dial, and roles."""
    random, (dial, values) = np.random.default_rng(list(DIALS).index(method)), DIALS[method]
    frame = people(500, seed=int(random.integers(100)))[[*QIS, "job", "ill"]]
    roles = {"quasi_identifiers": QIS, "target": "ill", "sensitive": ("job",) * int(random.integers(2))}
    return frame, {dial: values[random.integers(len(values))]}, roles


def risk_of(document):
    keys = (
        "status",
        "kind",
        "findings",
        "not_checked",
        "k",
        "l",
        "reidentified_share",
        "membership_advantage",
    )
    return {key: document[key] for key in keys}


def worked_through(frame, method, setting, roles):
    """A workspace whose sweep's one release was added, evaluated and checked."""
    workspace = loaded(frame, **roles)
    workspace.ask(Sweep, methods=(method,), parameters=setting)
    workspace.start(Sweep, SECRET).wait()
    (name,) = (swept := workspace.state.current(Sweep)).candidates.made
    workspace.add_release(swept.release(name).release.source)
    run(workspace, Evaluate), run(workspace, MeasureRisk)
    return workspace


def check_views(state, reader):
    """Gives the release's risk, and its entry in the evaluation's JSON."""
    evaluation = state.current(Evaluate)
    (result,), (entry,) = evaluation.releases, evaluation.to_dict()["releases"]
    (point,), swept = state.current(Sweep).to_dict()["releases"], state.current(Sweep)
    assert risk_of(point["risk"]) == risk_of(entry["risk"]) == risk_of(state.current(MeasureRisk).to_dict())
    kept = point["classifiers"]["naive_bayes"]["headline_gain_kept"]
    assert kept == entry["verdict"]["gain_kept"] is not None
    assert swept.releases[0].status == entry["verdict"]["status"]

    report, safe = state_report(state, reader), safety(result.assessment.risk())
    sentence, tone, _ = result.answer()
    assert (report.verdicts, report.risks) == (
        {result.name: entry["verdict"]["status"]},
        {result.name: entry["risk"]["status"]},
    )
    assert f'<p class="{tone}">{sentence}</p>' in html.unescape(report.html.split("<body>")[1])

    screen = Screen()
    screen.workspace.replace_all(state, "", reader)
    risk, counted = result.assessment.risk(), f"{len(entry['risk']['findings'])} thing"
    assert safe.brief.startswith(counted) if risk.status == "caution" else safe.brief == safe.sentence
    for page, colour in (("evaluate", tone), ("risk", safe.tone)):
        (lead,) = screen.show(page).show().banners
        assert len(screen.app.main.get(BOXES[colour])) == 1
        assert (counted if risk.status == "caution" else safe.sentence) in lead or (
            page == "evaluate" and not risk.findings
        )
    assert all(found.sentence in screen.text for found in risk.findings)
    assert f"{kept['estimate']:z.1%}" in screen.show("evaluate").banners[0]
    links = [
        button.label.replace("\\", "").replace("\u2060", "") for button in screen.show("data").app.button
    ]
    assert safe.brief in links and all(found.sentence in screen.text for found in risk.stops)
    (lead,) = screen.show("trade_off").banners
    assert safe.brief in lead or not swept.recommendation.name
    assert all(found.sentence in screen.text for found in risk.findings)
    return entry


@pytest.mark.slow
@pytest.mark.parametrize("method", [method for method in DIALS if method != "dp"])
def test_every_view_of_a_release_agrees(method, run_cli, tmp_path):
    frame, setting, roles = case(method)
    workspace = worked_through(frame, method, setting, roles)
    entry = check_views(workspace.state, workspace.reader)
    workspace.ask(Anonymise, method=method, parameters=setting)
    workspace.start(Anonymise, SECRET).wait()
    assert risk_of(workspace.state.current(Anonymise).to_dict()) == risk_of(entry["risk"])

    made = utility_core.anonymize(frame, method=method, secret=SECRET, config=QUICK, **setting, **roles)
    (again,) = utility_core.evaluate(frame, made, config=QUICK).to_dict()["releases"]
    assert made.shuffled and (again["verdict"], again["classifiers"]) == (
        entry["verdict"],
        entry["classifiers"],
    )
    assert risk_of(made.to_dict()) == risk_of(utility_core.risk(made).to_dict()) == risk_of(entry["risk"])
    assert utility_core.report(frame, made, config=QUICK).verdicts == {made.name: entry["verdict"]["status"]}

    frame.to_csv(path := tmp_path / "people.csv", index=False)
    ((dial, value),) = setting.items()
    flags = f"--qi {','.join(QIS)} --target ill --folds 3 --classifiers naive_bayes"
    flags += f" --{dial.replace('_', '-')} {value}"
    flags = [
        path,
        *flags.split(),
        *(["--sensitive", "job"] if roles["sensitive"] else []),
        "--secret",
        SECRET,
    ]
    (point,) = json.loads(run_cli("sweep", *flags, "--methods", method, "--json")[1])["releases"]
    assert point["classifiers"]["naive_bayes"]["headline_gain_kept"] == entry["verdict"]["gain_kept"]
    assert risk_of(point["risk"]) == risk_of(entry["risk"])
    said = run_cli("anonymize", *flags, "--method", method, "--out", tmp_path / "r.csv")[1]
    assert made.sentence in " ".join(said.split())


@pytest.mark.slow
def test_a_release_with_fresh_noise_has_one_score_in_a_saved_study_however_often_it_is_evaluated():
    pytest.importorskip("opendp")
    frame, setting, roles = case("dp")
    study = read_study(study_bytes(worked_through(frame, "dp", setting, roles).state), "study")
    entry = check_views(study.state, study.reader)
    workspace = loaded()
    workspace.replace_all(study.state, "")
    (again,) = run(workspace, Evaluate).to_dict()["releases"]
    assert (again["verdict"], risk_of(again["risk"])) == (entry["verdict"], risk_of(entry["risk"]))


def test_the_rows_that_risk_names_are_those_of_the_shuffled_table():
    frame, _, roles = case("noise")
    made = utility_core.anonymize(frame, method="noise", noise=0.05, **roles)
    ordered = utility_core.risk(made.release, original=frame).row_table()["row"] - 1
    shuffled = utility_core.risk(made).row_table()["row"] - 1
    assert len(shuffled) and made.table["ill"][shuffled].tolist() == frame["ill"][ordered].tolist()
    assert made.table["height"][shuffled].tolist() == pytest.approx(frame["height"][ordered].tolist(), abs=3)


def test_results_show_themselves_in_a_notebook_with_users_text_as_text():
    frame = people(200)[["age", "town", "ill"]].rename(columns={"town": "<b>town"})
    roles = {"quasi_identifiers": ["age", "<b>town"], "target": "ill"}
    made = utility_core.anonymize(frame, method="mondrian", **roles)
    results = (
        made,
        utility_core.risk(made),
        utility_core.compare(frame, made),
        utility_core.evaluate(frame, {"<b>made": made}, config=QUICK),
        utility_core.sweep(frame, {"<b>made": made}, methods=[], config=QUICK, **roles),
    )
    for shown in (result._repr_html_() for result in results):
        assert "<table>" in shown and "&lt;b&gt;" in shown and "<b>" not in shown


@pytest.mark.parametrize("name", [name for name in utility_core.__all__ if name.islower()])
def test_a_signature_names_what_it_takes_and_nothing_private(name):
    taken = inspect.signature(getattr(utility_core, name)).parameters
    assert not [one for one in taken if re.match("_", one)]
    assert name not in ("anonymize", "sweep") or {"k", "epsilon", "quasi_identifiers"} <= set(taken)
