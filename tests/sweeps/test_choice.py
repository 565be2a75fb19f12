import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.anonymization.tables import original_of, people
from utility_core.anonymization.methods import all_parameters
from utility_core.errors import InputError
from utility_core.sweeps.choice import choose
from utility_core.sweeps.grid import Grid, read_values
from utility_core.sweeps.points import View, points_of

STOP = {
    "code": "identifier",
    "severity": "stop",
    "sentence": "It has names.",
    "remedy": {"label": "Drop them"},
}


def entry(name, k, kept, method="loaded", **risk):
    """A release with this k and gain kept, give or take 0.02."""
    scores = {
        "gain_kept": {"estimate": kept, "low": kept - 0.02, "high": kept + 0.02},
        "real_gain_kept": None,
    }
    usual = {
        "k": k,
        "average_risk": 1 / k,
        "kind": "generalised",
        "l": None,
        "sensitive": None,
        "warnings": [],
    }
    usual |= {"status": "no_finding", "findings": [], "not_checked": [], "disclosed_rows": None}
    about = {"name": name, "method": method, "k": k, "paired": True, "quality": {}}
    return about | {"risk": usual | risk, "classifiers": {"naive_bayes": scores}}


def read(entries, **view):
    document = {"model": "naive_bayes", "releases": entries}
    axes = View(**view).axes(document)
    return choose(document, axes), [point.on_frontier for point in points_of(document, axes)]


@given(st.lists(st.tuples(st.integers(2, 6), st.sampled_from([0.5, 0.9, 0.96, 1.0])), min_size=1, max_size=8))
def test_the_frontier_and_the_choice_equal_their_definitions_on_either_axis(pairs):
    unbeaten = [
        not any(k >= own[0] and kept >= own[1] and (k, kept) != own for k, kept in pairs) for own in pairs
    ]
    best = max((pair for pair in pairs if pair[1] >= 0.95), default=None)
    for axis in ("k", "average_risk"):
        choice, frontier = read([entry(str(place), *pair) for place, pair in enumerate(pairs)], privacy=axis)
        assert frontier == unbeaten
        assert (choice.name and pairs[int(choice.name)]) == best
        assert choice.status == ("lost" if best is None else "kept" if best[1] == 1 else "cannot tell")


def test_a_narrow_pass_names_the_safest_clear_one():
    choice = read([entry("mild", 5, 0.99), entry("harsh", 50, 0.96)])[0]
    assert (choice.name, choice.clear) == ("harsh", False)
    assert "clearly keeps it is 'mild' (k = 5)" in choice.caveats[0]


def test_a_stop_is_never_recommended_and_beats_nothing():
    choice, frontier = read([entry("fair", 5, 0.99), entry("named", 50, 1, findings=[STOP])])
    assert (choice.name, choice.clear, frontier) == ("fair", True, [True, False])


def test_where_all_are_stopped_the_remedy_leads_and_the_frontier_stays():
    choice, frontier = read([entry("a", 5, 0.99, findings=[STOP]), entry("b", 50, 1, findings=[STOP])])
    assert (choice.name, choice.status, frontier) == (None, "stop", [False, True])
    assert choice.sentence.startswith("Drop them")


@pytest.mark.parametrize("risk", [{"status": "caution"}, {"not_checked": [{}]}, {"disclosed_rows": 3}])
def test_a_doubt_keeps_the_choice_from_being_clear(risk):
    choice = read([entry("a", 5, 1, **risk)])[0]
    assert (choice.status, choice.clear) == ("kept", False)


def test_ties_on_the_shared_axis_go_to_membership_then_a_guarantee_then_the_safer_setting():
    def synthetic(name, share, advantage, settings, **about):
        risk = {"kind": "synthetic", "reidentified_share": share, "reidentified_margin": 0.002}
        risk["membership_advantage"] = {
            "estimate": advantage,
            "low": advantage - 0.02,
            "high": advantage + 0.02,
        }
        return entry(name, 1, 1, name.split()[0], **risk) | {"settings": settings} | about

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
        assert choice.name == left.pop(0)["name"]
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
