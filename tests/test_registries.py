"""A new method, measure or model is one definition and one line, and then appears everywhere."""

import html
import json
from dataclasses import dataclass

import pytest
from sklearn.tree import DecisionTreeClassifier

from tests.dashboard import QUICK, Screen, loaded
from tests.samples import QI, generalised, people
from utility_core import measures
from utility_core.anonymization.method import Method
from utility_core.anonymization.methods import METHODS
from utility_core.anonymization.parameters import Parameter
from utility_core.anonymization.problem import MethodOutput
from utility_core.measures.measure import Measure
from utility_core.prediction.models import MODELS
from utility_core.prediction.models.base import Model, Setting
from utility_core.reports.report import state_report
from utility_core.studies.study import read_study, study_bytes
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.sweep import Sweep

PEOPLE = people(300)
TASK = ("--target", "y", "--qi", "age,sex,town", "--folds", "3", "--classifiers", "stump")


@dataclass(frozen=True, kw_only=True)
class Rounding(Method):
    key, title, about, kind = "rounding", "Toy rounding", "Rounds numbers down.", "generalised"

    base: int = Parameter("Base", "The step.", "integer", low=1, grid=(10, 30)).default(10)

    def run(self, problem):
        numbers = (column for column in problem.columns if column.ordered)
        return MethodOutput({own.name: own.row_values() // self.base * self.base for own in numbers})


AGES = Measure(
    "ages",
    "Toy ages",
    "How many ages are left.",
    group="risk",
    form=",.0f",
    axis=True,
    compute=lambda release: len(release.column("age").distinct),
)
STUMP = Model(
    name="stump",
    title="Toy stump",
    about="One split.",
    estimator=DecisionTreeClassifier,
    settings=(Setting("max_depth", 1, "How deep."),),
)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(METHODS, Rounding.key, Rounding)
    monkeypatch.setattr(measures, "MEASURES", [*measures.MEASURES, AGES])
    monkeypatch.setitem(MODELS, STUMP.name, STUMP)


@pytest.mark.slow
def test_the_toys_appear_in_the_commands(run_cli, tmp_path):
    original, release = tmp_path / "o.csv", tmp_path / "r.csv"
    PEOPLE.to_csv(original, index=False)

    def printed(*arguments):
        code, out, err = run_cli(*arguments, "--json")
        assert code == 0, err
        return json.loads(out)

    made = printed(
        "anonymize", original, "--qi", "age", "--method", "rounding", "--base", 20, "--out", release
    )
    assert (made["name"], made["ages"]) == ("rounding base=20", (PEOPLE.age // 20).nunique())
    assert printed("risk", release, "--original", original, "--qi", "age")["ages"] == made["ages"]
    assert list(printed("evaluate", original, release, *TASK)["releases"][0]["classifiers"]) == ["stump"]
    swept = printed(
        "sweep", original, *TASK, "--methods", "rounding", "--privacy", "ages", "--tolerance", 0.01
    )
    assert [own["name"] for own in swept["releases"]] == ["rounding base=10", "rounding base=30"]
    assert (swept["recommendation"]["name"], swept["model"]) == ("rounding base=30", "stump")


@pytest.mark.slow
def test_the_toys_appear_on_the_pages_in_the_report_and_in_a_study():
    screen = Screen()
    config = QUICK.replace(active_models=["stump"])
    workspace = loaded(
        PEOPLE, {"bands": generalised(PEOPLE)}, config, screen.workspace, target="y", quasi_identifiers=QI
    )

    screen.show("evaluate").show()
    assert "toy stump" in screen.text
    assert "max_depth" in [box.label for box in screen.app.sidebar.number_input]

    workspace.ask(Anonymise, method="rounding")
    screen.show("anonymise").show()
    assert "rounding base=10" in screen.text

    workspace.ask(Sweep, methods=("rounding",))
    screen.show("trade_off").press("Run the sweep")
    assert "Toy ages" in next(box for box in screen.app.selectbox if box.label == "Privacy axis").options

    opened = read_study(study_bytes(workspace.state), "s")
    report = html.unescape(state_report(opened.state, opened.reader).html)
    assert all(toy in report for toy in ("rounding base=30", "Toy ages", "Toy stump"))
