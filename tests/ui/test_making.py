"""The Anonymise and Trade-off pages, their requests, and what a study keeps of them."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from tests.anonymization.tables import people
from tests.dashboard import Screen, loaded, run
from utility_core.anonymization.method import Method
from utility_core.anonymization.methods import METHODS
from utility_core.anonymization.parameters import Parameter
from utility_core.anonymization.problem import MethodOutput
from utility_core.measures import MEASURES
from utility_core.measures.measure import Measure
from utility_core.studies.study import read_study, study_bytes
from utility_core.tables.hierarchies.automatic import build_hierarchy
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.dial import MeasureDial
from utility_core.workspace.requests.sweep import Sweep

FRAME = people(400)[["age", "town", "job", "ill"]]
ROLES = {"quasi_identifiers": ("age", "town"), "target": "ill"}
THEIRS = FRAME.assign(age=np.where(FRAME["age"] < 50, "20-49", "50-79"))


@dataclass(frozen=True, kw_only=True)
class Jumble(Method):
    key, title, about, kind, keeps_rows = "jumble", "Jumbled rows", "A toy.", "synthetic", False

    batch_size: int = Parameter("Batch size", "Rows to draw.", "integer", low=50, grid=(100, 200)).default(
        150
    )

    def run(self, problem):
        frame = problem.original.table.frame
        return MethodOutput({name: problem.random.choice(frame[name], self.batch_size) for name in frame})


@pytest.fixture
def toys(monkeypatch):
    monkeypatch.setitem(METHODS, "jumble", Jumble)
    MEASURES.append(
        Measure("size", "Size", "A toy.", group="risk", form=".0f", axis=True, compute=lambda r: r.table.rows)
    )
    yield
    MEASURES.pop()


@pytest.mark.slow
def test_a_new_method_and_measure_reach_the_commands(toys, run_cli, tmp_path):
    FRAME.to_csv(source := tmp_path / "people.csv", index=False)
    flags = (source, "--qi", "age,town", "--json")
    out = run_cli("anonymize", *flags, "--method", "jumble", "--batch-size", 60, "--out", tmp_path / "r.csv")[
        1
    ]
    assert (json.loads(out)["size"], len((tmp_path / "r.csv").read_text().splitlines())) == (60, 61)
    document = json.loads(
        run_cli("sweep", *flags, "--methods", "jumble", "--privacy", "size", "--tolerance", 0.01)[1]
    )
    assert document["recommendation"]["name"] == "jumble batch_size=100"


@pytest.mark.slow
def test_a_new_method_and_measure_reach_both_pages_and_the_chart(toys):
    screen = Screen()
    loaded(FRAME, workspace=screen.workspace, **ROLES)
    screen.show("anonymise").control("selectbox", "anonymise-method").set_value("jumble").run()
    screen.show().control("number_input", "anonymise-jumble-batch_size").set_value(70).run()
    assert "jumble batch_size=70" in screen.show().text
    screen = Screen()
    loaded(FRAME, workspace=screen.workspace, **ROLES)
    screen.show("trade_off").control("multiselect", "sweep-methods").set_value(["jumble"]).run()
    assert screen.control("text_input", "sweep-batch_size").value == "100, 200"
    screen.press("Run the sweep").control("selectbox", "sweep-privacy").set_value("size").run()
    curve = screen.workspace.state.current(Sweep).figure().data[-1]
    assert (curve.name, curve.x) == ("Jumbled rows", (100, 200))


@pytest.mark.slow
def test_moving_k_remakes_the_release_and_so_does_a_new_role():
    screen = Screen()
    loaded(FRAME, workspace=screen.workspace, **ROLES).ask(Anonymise, method="mondrian")
    screen.show("anonymise").control("select_slider", "anonymise-mondrian-slider").set_value(20.0).run()
    made = screen.show().workspace.state.current(Anonymise)
    assert (made.name, made.preview.releases[0].name) == ("mondrian k=20", "mondrian k=20")
    assert screen.downloads("Download the release") == [True]
    screen.workspace.set_roles(identifiers=("job",))
    assert screen.workspace.state.current(Anonymise) is None
    assert "job" not in screen.show().show().workspace.state.current(Anonymise).table


@pytest.mark.slow
def test_a_remedy_acts_or_is_no_button():
    screen, frame = Screen(), people(400)[["age", "town", "job", "ill"]]
    loaded(frame.assign(code=[f"c{n % 15}" for n in range(400)]), workspace=screen.workspace, **ROLES)
    screen.workspace.set_roles(sensitive=("job",), identifiers=())
    screen.workspace.ask(Anonymise, method="mondrian", parameters={"k": 2, "l": 1})
    findings = screen.show("anonymise").show().workspace.state.current(Anonymise).risk.findings
    buttons = [own for own in screen.app.button if (own.key or "").startswith("made-remedy")]
    assert 0 < len(buttons) == sum(bool(found.remedy.role) for found in findings) < len(findings)
    assert all(found.remedy.label in screen.text for found in findings if not found.remedy.role)
    assert len(screen.banners) == 1
    buttons[0].click().run()
    remade = screen.show("anonymise").show().workspace.state.current(Anonymise)
    assert len(remade.risk.quasi_identifiers) > 2


@pytest.mark.slow
def test_the_steps_of_the_dial_have_the_figures_that_a_sweep_gives_and_a_study_keeps_them():
    screen = Screen()
    loaded(FRAME, workspace=screen.workspace, **ROLES).ask(Anonymise, method="mondrian", parameters={"k": 10})
    workspace = screen.show("anonymise").show().show().workspace
    steps = workspace.state.current(MeasureDial)
    assert steps.sentence in screen.text and steps.sentence.startswith("A step to k = 20")
    swept = run(workspace, Sweep, methods=("mondrian",), parameters={"k": (5, 10, 20)})
    for step, point in zip(steps.steps, swept.releases, strict=True):
        assert (step.point.name, step.point.kept, step.point.status) == (point.name, point.kept, point.status)
        assert step.found.by_quasi_identifiers == point.candidate.risk.reidentified_share
    opened = read_study(study_bytes(workspace.state), "study").state
    assert opened.current(MeasureDial).sentence == steps.sentence


@pytest.mark.slow
@pytest.mark.parametrize(("method", "name"), [("dp", "dp ε=0.5"), ("noise", "noise α=0.5")])
@pytest.mark.parametrize(("seconds", "follows"), [(8, True), (60, False)])
def test_a_dial_is_followed_unless_the_last_release_was_slow(method, name, seconds, follows):
    screen = Screen()
    many = people(2000)[FRAME.columns]  # at this ε, dp refuses 400 people half of the time
    loaded(many, workspace=screen.workspace, **ROLES)
    run(screen.workspace, Anonymise, method=method)
    screen.show("anonymise").workspace.waits[Anonymise.slot] = seconds
    screen.workspace.first_runs.clear()
    screen.show().control("select_slider", f"anonymise-{method}-slider").set_value(0.5).run()
    made = screen.show().workspace.state.current(Anonymise)
    assert (made and made.name) == (name if follows else None)
    assert ("from earlier settings" in screen.text) != follows


@pytest.mark.slow
def test_a_release_is_outdated_only_by_what_shaped_it():
    workspace = loaded(FRAME, **ROLES)
    run(workspace, Anonymise, method="mondrian")
    workspace.set_config(workspace.config.replace(n_folds=4))
    workspace.set_hierarchy("town", build_hierarchy(workspace.original().column("town"), "mask"))
    workspace.ask(Anonymise, parameters={"k": 5})
    assert workspace.state.status(Anonymise) == "current"
    run(workspace, Anonymise, method="full-domain")
    workspace.set_config(workspace.config.replace(n_folds=3))
    assert workspace.state.status(Anonymise) == "outdated"


@pytest.fixture
def swept():
    workspace = loaded(FRAME, {"theirs": THEIRS}, **ROLES)
    run(workspace, Sweep, methods=("mondrian",), parameters={"k": (5, 50)})
    return workspace


@pytest.mark.slow
def test_a_sweep_follows_the_view_and_the_loaded_releases(swept):
    swept.add_release(swept.state.current(Sweep).release("mondrian k=5").release.source)
    swept.ask(Sweep, privacy="average_risk")
    swept.set_config(swept.config.replace(tolerance=0.5))
    view = swept.state.current(Sweep).to_dict()["view"]
    assert (view["privacy"], view["tolerance"]) == ("average_risk", 0.5)
    swept.replace_release("theirs", None)
    left = swept.state.current(Sweep)
    assert "theirs" not in left.to_json()
    assert [release.name for release in left.candidates.evaluation.releases] == [
        "mondrian k=5",
        "mondrian k=50",
    ]
    loaded(releases={"new": THEIRS}, workspace=swept, config=swept.config)
    assert swept.state.status(Sweep) == "outdated"


@pytest.mark.slow
def test_a_study_keeps_the_release_and_the_sweep_with_its_evaluation(swept):
    made = run(swept, Anonymise, method="noise", parameters={"noise": 0.5})
    loaded(releases={"mondrian k=5": THEIRS.head(300)}, workspace=swept)
    before = run(swept, Sweep, parameters={"k": (5, 50), "keep": ["age"]}, mean=("age",))
    opened = read_study(study_bytes(swept.state), "study").state
    assert opened.current(Anonymise).to_dict() == made.to_dict()
    assert opened.current(Anonymise).table.equals(made.table)
    assert opened.current(Sweep).to_dict() == before.to_dict()
    assert opened.current(Sweep).candidates.evaluation.table().equals(before.candidates.evaluation.table())


@pytest.mark.slow
def test_a_format_1_study_keeps_its_release_and_its_sweep():
    path = Path(__file__).parents[1] / "fixtures/study-v1.ulens"
    with zipfile.ZipFile(path) as archive:
        pages = json.loads(archive.read("study.json"))["pages"]
    opened = read_study(path.read_bytes(), "study").state
    made, swept, old = opened.current(Anonymise), opened.current(Sweep), pages["trade_off"]["result"]
    assert (made.to_dict()["k"], made.status) == (pages["anonymise"]["result"]["k"], "not_checked")
    # What it recommended may fall short, so it is still there, and is no longer recommended.
    name = old["recommendation"]["name"]
    assert old["recommendation"]["status"] == swept.recommendation.status == "cannot tell"
    assert swept.release(name).release.source.digest == swept.candidates.named(name).digest
    for new, stored in zip(swept.to_dict()["releases"], old["releases"], strict=True):
        assert new["on_frontier"] == stored["on_frontier"]
