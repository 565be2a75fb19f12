"""What a page must not let a data owner take for more than it is."""

import numpy as np
import pandas as pd
import pytest

from tests.anonymization.tables import people
from tests.dashboard import Screen, loaded, run
from utility_core.api.sweep import ranked
from utility_core.figures.hundred import hundred_people
from utility_core.figures.trade_off import trade_off
from utility_core.sweeps.points import SHARED_AXIS, View, points_of
from utility_core.tables.codebook.schema import read_codebook
from utility_core.tables.formats.read import read_table
from utility_core.workspace.requests.compare import CompareRequest
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.risk import MeasureRisk

pytestmark = pytest.mark.slow
FRAME = people(300)[["age", "town", "ill"]]
ROLES = {"quasi_identifiers": ("age", "town"), "target": "ill"}


def test_guessed_quasi_identifiers_are_said_to_be_until_they_are_confirmed():
    screen = Screen()
    screen.workspace.set_original(read_table(FRAME, name="people"))
    roles = screen.workspace.inputs.roles
    assert "only a guess: 'age', 'town'" in screen.show("trade_off").text
    assert "only a guess" in screen.show("risk").show().text
    assert "only a guess" not in screen.press("They are right").text
    assert screen.workspace.inputs.roles == roles and screen.workspace.state.current(MeasureRisk)


def test_no_k_is_shown_beside_a_stop():
    screen, named = Screen(), FRAME.assign(email=[f"p{n}@example.org" for n in range(len(FRAME))])
    releases = {"named": named.assign(age="*"), "unnamed": FRAME.assign(age="*")}
    loaded(named, releases, workspace=screen.workspace, identifiers=("email",), **ROLES)
    for release, k_shown in (("named", False), ("unnamed", True)):
        run(screen.workspace, Evaluate, release=release)
        cards = {card.label: card.value for card in screen.show("evaluate").app.metric}
        assert ("Smallest group (k)" in cards, "Do not publish" in cards.values()) == (k_shown, not k_shown)


def test_the_people_found_in_a_partly_copied_file_are_given_as_a_floor():
    random = np.random.default_rng(0)
    spans = {"age": (18, 90), "sex": (1, 3), "town": (1, 6), "pay": (900, 9000), "height": (150, 200)}
    original = pd.DataFrame({name: random.integers(*span, 1500) for name, span in spans.items()})
    rest = original[300:].apply(lambda column: random.permutation(column))
    release = pd.concat([original[:300], rest]).sample(frac=1, random_state=1)
    screen = Screen()
    loaded(original, {"mixed": release}, workspace=screen.workspace, quasi_identifiers=("age", "sex", "town"))
    risk = run(screen.workspace, MeasureRisk).risk
    assert risk.kind == "undetermined"
    assert screen.show("risk").banners[0].endswith("and up to 100 cannot be ruled out.")
    assert "At least " in screen.text
    assert " to 100 of 100" in hundred_people({"Release": risk}).layout.annotations[0].text


def test_the_codes_in_a_constraint_are_given_their_labels():
    towns = [{"value": code, "label": f"Town {code}"} for code in (1, 2, 3)]
    frame = FRAME.assign(town=np.where(FRAME["age"] < 40, 1, np.arange(len(FRAME)) % 2 + 2))
    screen = Screen()
    workspace = loaded(frame, {"same": frame}, workspace=screen.workspace, **ROLES)
    fields = [{"name": "town", "type": "integer", "categories": towns}]
    workspace.set_codebook(read_codebook({"fields": fields}))
    workspace.set_roles(constraints=("town != 3 or age > 17",))
    run(workspace, CompareRequest, details=True)
    assert "3 is Town 3" in screen.show("estimates").text


def test_a_lone_point_is_not_drawn_on_an_axis_of_negative_people():
    workspace = loaded(FRAME, {"fresh": FRAME.assign(age="*")}, **ROLES)
    result = ranked(run(workspace, Evaluate))
    axes = View(privacy=SHARED_AXIS).axes(result.candidates)
    (point,) = points_of(result.candidates, axes)
    high, low = trade_off(result.candidates, axes).layout.xaxis.range
    assert 0 == low <= point.privacy < high <= 1
