from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.anonymization.tables import original_of, people
from utility_core.anonymization.make import make_release
from utility_core.anonymization.maker import Making
from utility_core.anonymization.methods import all_parameters, make_method
from utility_core.disclosure.findings import Finding, NotChecked, Remedy
from utility_core.disclosure.result import Risk
from utility_core.errors import InputError
from utility_core.evaluation.export import ModelRecord, ScoresRecord
from utility_core.measures.measure import Interval
from utility_core.serialise import Undefined
from utility_core.sweeps.candidates import Candidate, Candidates
from utility_core.sweeps.choice import choose
from utility_core.sweeps.grid import Grid, read_values
from utility_core.sweeps.points import View, points_of

STOP = Finding("identifier", "stop", ("name",), "It has names.", 9, Remedy("Drop them"))
QUALITY = make_release(original_of(people(), ["age"]), make_method("mondrian")).quality
NONE = Undefined("it is no part of this test")


def about(estimate):
    return Interval(estimate, estimate - 0.02, estimate + 0.02)


def entry(name, k, kept, making=None, real=NONE, **risk):
    """A release with this k and gain kept, give or take 0.02."""
    scores = ScoresRecord(True)
    model = ModelRecord(
        engine="fast",
        input=scores,
        output=scores,
        gain_kept=about(kept),
        headline_gain_kept=about(kept),
        real_gain_kept=real,
        differences={},
        real=NONE,
        real_differences=NONE,
    )
    risk = Risk(rows=9, suppressed_rows=0, released_rows=9, k=k, average_risk=1 / k, **risk)
    return Candidate(
        name=name,
        making=making or Making("loaded"),
        digest=name,
        risk=risk,
        quality=QUALITY,
        paired=True,
        classifiers={"naive_bayes": model},
    )


def read(entries, **view):
    sweep = Candidates(
        rows=9,
        quasi_identifiers=("age",),
        sensitive=None,
        model="naive_bayes",
        original_risk=entries[0].risk,
        releases=tuple(entries),
        warnings=(),
    )
    axes = View(**view).axes(sweep)
    return choose(sweep, axes), [point.on_frontier for point in points_of(sweep, axes)]


@given(st.lists(st.tuples(st.integers(2, 6), st.sampled_from([0.5, 0.9, 0.96, 1.0])), min_size=1, max_size=8))
def test_the_frontier_and_the_choice_equal_their_definitions_on_either_axis(pairs):
    unbeaten = [
        not any(k >= own[0] and kept >= own[1] and (k, kept) != own for k, kept in pairs) for own in pairs
    ]
    best = max((pair for pair in pairs if pair[1] - 0.02 >= 0.95), default=None)
    for axis in ("k", "average_risk"):
        choice, frontier = read([entry(str(place), *pair) for place, pair in enumerate(pairs)], privacy=axis)
        assert frontier == unbeaten
        assert (choice.name and pairs[int(choice.name)]) == best
        near = any(kept == 0.96 for _, kept in pairs)
        assert choice.status == ("kept" if best else "cannot tell" if near else "lost")


def test_a_narrow_pass_is_named_and_the_safest_clear_one_is_recommended():
    choice = read([entry("mild", 5, 0.99), entry("harsh", 50, 0.96)])[0]
    assert (choice.name, choice.status) == ("mild", "kept")
    assert "'harsh' is safer, but at 96.0% (likely 94.0% to 98.0%)" in choice.caveats[-1]


def test_a_release_that_real_people_clearly_lose_is_never_recommended():
    choice, frontier = read([entry("fair", 5, 0.99), entry("flattered", 50, 0.99, real=about(0.6))])
    assert (choice.name, frontier) == ("fair", [True, False])


def test_a_stop_is_never_recommended_and_beats_nothing():
    choice, frontier = read([entry("fair", 5, 0.99), entry("named", 50, 1, findings=[STOP])])
    assert (choice.name, choice.clear, frontier) == ("fair", True, [True, False])


def test_where_all_are_stopped_the_remedy_is_given_and_the_frontier_stays():
    choice, frontier = read([entry("a", 5, 0.99, findings=[STOP]), entry("b", 50, 1, findings=[STOP])])
    assert (choice.name, choice.status, frontier) == (None, "stop", [False, True])
    assert choice.sentence.endswith("It has names. Drop them.")


@pytest.mark.parametrize(
    "risk",
    [{"findings": [replace(STOP, severity="caution")]}, {"not_checked": [NotChecked("membership", "no")]}],
)
def test_a_doubt_keeps_the_choice_from_being_clear(risk):
    choice = read([entry("a", 5, 1, **risk)])[0]
    assert (choice.status, choice.clear) == ("kept", False)


def test_ties_on_the_shared_axis_go_to_membership_then_a_guarantee_then_the_safer_setting():
    def synthetic(name, share, advantage, settings, promise=""):
        risk = {"kind": "synthetic", "reidentified_share": share, "reidentified_margin": 0.002}
        making = Making(name.split()[0], settings, promise)
        return entry(name, 1, 1, making, membership_advantage=about(advantage), **risk)

    left = [
        synthetic("dp 1", 0.0015, 0.01, {"epsilon": 1}, promise="ε"),
        synthetic("dp 3", 0.001, 0, {"epsilon": 3}, promise="ε"),
        synthetic("cart 50", 0.0005, 0.01, {"leaf_size": 50}),
        synthetic("cart 5", 0, 0, {"leaf_size": 5}),
        synthetic("dp 0.1", 0, 0.3, {"epsilon": 0.1}, promise="ε"),
        synthetic("dp 0.01", 0.05, 0, {"epsilon": 0.01}, promise="ε"),
    ]
    while left:
        choice = read(left, privacy=None)[0]
        assert choice.name == left.pop(0).name
        assert any("adds up" in caveat for caveat in choice.caveats) == choice.name.startswith("dp")


def test_a_grid_crosses_only_what_each_method_takes():
    original = original_of(people(), ["age"])
    values = {"k": [2, 5], "l": [2, 3], "suppression": [0, 0.1]}
    made = Grid(methods=["full-domain", "mondrian", "mdav"], parameters=values).settings(original)
    assert [method.key for method in made] == ["full-domain"] * 8 + ["mondrian"] * 4 + ["mdav"] * 2
    assert "takes noise" in Grid(parameters={"noise": 1}).warnings()[0]
    with pytest.raises(InputError, match="at least one value of k"):
        Grid(parameters={"k": []}).settings(original)


@pytest.mark.parametrize(
    ("name", "text", "meant"),
    [
        ("k", "2,5,25", (2, 5, 25)),
        ("k", "5, 100; 7,", (5, 100, 7)),
        ("k", "5, 2,500", (5, 2500)),
        ("k", "1,000", (1000,)),
        ("k", "2,500", "2500 for one, or 2, 500"),
        ("k", "2.5", "whole number"),
        ("k", "5, many", "cannot be read"),
        ("noise", "0.1,0.25", (0.1, 0.25)),
        ("noise", "0,5", "0.5 for one"),
        ("suppression", "1%, 5", (0.01, 0.05)),
    ],
)
def test_typed_lists_are_read_as_meant_or_asked_about(name, text, meant):
    if isinstance(meant, tuple):
        assert read_values(text, name, all_parameters()[name]) == meant
    else:
        with pytest.raises(InputError, match=meant):
            read_values(text, name, all_parameters()[name])
