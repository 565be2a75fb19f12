"""Whatever a visitor does, in any order: what is downloaded is what is shown, and nothing removed is left."""

import html
import io
import random
import zipfile
from collections import Counter

import pandas as pd
import pytest

from tests.dashboard import QUICK, Screen
from tests.samples import QI, generalised, people
from utility_core import ClassificationConfig, evaluate
from utility_core.figures.inline import library
from utility_core.recipes.recipe import read_recipe
from utility_core.reports.report import state_report
from utility_core.studies.study import read_study, study_bytes
from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.write import table_bytes
from utility_core.ui import work
from utility_core.workspace.requests.anonymise import Anonymise
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.sweep import Sweep

# Each table has a cell that no other has, by which any trace of it can be found.
ORIGINALS = {f"TABLE{n}": people(120, seed=n).assign(mark=f"TABLE{n}") for n in range(2)}
WIDTHS = {"NARROW": 10, "WIDE": 30}
PAGES = {Evaluate: "evaluate", Anonymise: "anonymise", Sweep: "trade_off"}


class Visit:
    def __init__(self, seed):
        self.random, self.screen = random.Random(seed), Screen()
        self.workspace = self.screen.workspace
        self.workspace.set_config(QUICK)
        self.workspace.ask(Anonymise, method="mondrian")
        self.workspace.ask(Sweep, methods=("mondrian",), parameters={"k": (3, 12)})
        self.load()
        self.workspace.set_roles(target="y", quasi_identifiers=QI)
        self.add_release()

    def load(self):
        name = self.random.choice(list(ORIGINALS))
        self.workspace.set_original(read_table(ORIGINALS[name], name=name))

    def add_release(self):
        original, width = self.workspace.inputs.table.name, self.random.choice(list(WIDTHS))
        frame = generalised(ORIGINALS[original], WIDTHS[width]).drop(columns="mark")
        self.workspace.add_release(read_table(frame, name=width))

    def remove_release(self):
        if releases := self.workspace.inputs.releases:
            self.workspace.replace_release(self.random.choice(releases).name, None)

    def set_roles(self):
        changes = [
            {"sensitive": ("job",)},
            {"identifiers": ("hours",)},
            {"quasi_identifiers": ("age", "sex")},
        ]
        self.workspace.set_roles(**self.random.choice(changes))

    def change_folds(self):
        self.workspace.set_config(self.workspace.config.replace(n_folds=self.random.choice([3, 4])))

    def change_tolerance(self):
        self.workspace.set_config(
            self.workspace.config.replace(tolerance=self.random.choice([0.3, 0.6, 0.99]))
        )

    def change_k(self):
        self.workspace.ask(Anonymise, parameters={"k": self.random.choice([4, 8])})

    def run(self):
        for kind in self.random.sample(list(PAGES), 2):
            self.workspace.start(kind).wait()

    def cancel(self):
        kind = self.random.choice(list(PAGES))
        job = self.workspace.start(kind)
        self.workspace.cancel(kind)
        job.wait()

    def undo(self):
        self.workspace.undo()

    def save_and_open(self):
        study = read_study(study_bytes(self.workspace.state), "study")
        self.workspace.replace_all(study.state, "Opened.", study.reader)

    def check(self, downloads):
        state = self.workspace.state
        present = {state.inputs.table.name, *(table.name.split()[0] for table in state.inputs.releases)}
        gone = {*ORIGINALS, *WIDTHS} - present
        report = html.unescape(state_report(state, self.workspace.reader).html.replace(library(), ""))
        saved = study_bytes(state)
        assert not [name for name in gone if name in report or name in contents(saved)]
        assert facts(read_study(saved, "study").state) == facts(state)

        kind = self.random.choice([kind for kind in PAGES if kind.slot in state.runs] or list(PAGES))
        downloads.clear()
        shown = self.screen.show(PAGES[kind]).text
        assert not [name for name in gone if name in shown.replace(self.undo_notice, "")]
        if state.status(kind) == "outdated":
            assert f"from earlier settings or data: {kind.title.lower()}" in report
            if "from earlier settings" in shown:
                assert not self.screen.app.success
            else:  # the page has brought it up to date by itself
                assert self.workspace.state.status(kind) == "current"
        elif (result := state.current(kind)) is not None:
            sentence = {
                Evaluate: lambda: result.releases[0].verdict().sentence,
                Anonymise: lambda: result.name,
                Sweep: lambda: result.recommendation.sentence,
            }[kind]()
            assert (result.recommendation.brief if kind is Sweep else sentence) in shown
            assert sentence in report
            if kind is Sweep and (best := result.recommendation.name):
                assert f"Verdict on {best}" in report
            if kind is Evaluate:
                self.check_configuration(result)
        self.check_release_downloads(kind, downloads)
        for job in list(self.workspace.jobs.values()):
            job.wait()
        return state.status(kind)

    @property
    def undo_notice(self):
        return self.workspace.undoable[0] if self.workspace.undoable else "\0"

    def check_configuration(self, shown):
        inputs = self.workspace.inputs
        file = ClassificationConfig.from_file(self.workspace.state.config_file().to_json().encode())
        again = evaluate(inputs.table, {table.name: table for table in inputs.releases}, config=file)
        if shown.models == again.models:
            assert [own.verdict() for own in again.releases] == [own.verdict() for own in shown.releases]

    def check_release_downloads(self, kind, downloads):
        """`downloads` are the functions behind the page's buttons."""
        if kind is not Anonymise or Anonymise.slot not in self.workspace.state.runs:
            return
        *_, recipe, download = downloads  # a page that starts its work is drawn twice
        if self.workspace.state.status(kind) == "outdated":
            for either in (recipe, download):
                with pytest.raises(ValueError, match="settings have changed"):
                    either()
            return
        assert read_recipe(recipe()).method.k == self.workspace.state.request(kind).parameters.get("k", 5)
        frame = pd.read_csv(io.BytesIO(table_bytes(download(), "release.csv")), dtype=str)
        roles, asked = self.workspace.inputs.roles, self.workspace.state.request(Anonymise)
        assert frame.groupby(list(roles.quasi_identifiers)).size().min() >= asked.parameters.get("k", 5)
        assert set(frame["mark"]) == {self.workspace.inputs.table.name}
        assert not set(roles.identifiers) & set(frame.columns)


def facts(state):
    results = {kind: (own := state.result(kind)) and own.to_dict() for kind in PAGES}
    return state.inputs.digest, state.config_file().to_json(), results, [state.status(kind) for kind in PAGES]


def contents(study):
    """All the text in a study."""
    archive = zipfile.ZipFile(io.BytesIO(study))
    frames = (
        pd.read_parquet(io.BytesIO(archive.read(n))) for n in archive.namelist() if n.endswith(".parquet")
    )
    return archive.read("study.json").decode() + "".join(frame.head(1).to_csv() for frame in frames)


STEPS = (
    *(Visit.load, Visit.add_release, Visit.remove_release, Visit.set_roles, Visit.undo, Visit.save_and_open),
    *(
        Visit.change_folds,
        Visit.change_tolerance,
        Visit.change_k,
        Visit.cancel,
        Visit.run,
        Visit.run,
        Visit.run,
    ),
)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_pages_downloads_and_studies_agree_after_every_step(seed, monkeypatch):
    downloads, at_click = [], work.at_click
    monkeypatch.setattr(work, "at_click", lambda *given: downloads.append(made := at_click(*given)) or made)
    visit, seen = Visit(seed), Counter()
    for step in [Visit.run, *visit.random.sample(STEPS, len(STEPS))]:
        step(visit)
        seen[visit.check(downloads)] += 1
    assert seen["current"] > 1
