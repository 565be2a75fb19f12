import json

import numpy as np
import pandas as pd
import pytest

import utility_core
from benchmarks.linkage import best_observer, families, roughened
from benchmarks.people import CENSUS_NAMED, census_sample
from tests.anonymization.tables import original_of, release_of
from tests.disclosure.tables import NAMED, coarse, found, loaded, noised, shuffled, survey
from tests.samples import SECRET, measure_risk
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.assessment import Assessment
from utility_core.disclosure.hundred import found_sentence
from utility_core.provenance.infer import provenance_of
from utility_core.provenance.owners import row_owners
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles

OWN, FRESH = survey(), survey(seed=1)
FAMILIES = dict(families(OWN, FRESH, 0))


def swapped(frame, name, share):
    random, cells = np.random.default_rng(0), frame[name].to_numpy().copy()
    rows = np.flatnonzero(random.random(len(frame)) < share)
    cells[rows] = cells[random.permutation(rows)]
    return frame.assign(**{name: cells})


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_no_simple_observer_finds_many_more_people_in_a_shuffled_file(family):
    release = FAMILIES[family]
    risk = loaded(shuffled(release), OWN)
    assert risk.reidentified_share > best_observer(OWN, release, NAMED) - 0.05
    assert risk.reidentified_share_all_columns > best_observer(OWN, release, list(OWN)) - 0.05
    assert risk.reidentified_share < risk.original_reidentified_share + 0.03
    assert (risk.kind == "synthetic") == family.startswith("mixture")


@pytest.mark.slow
def test_noised_real_rows_among_strangers_are_counted_in_full(shared):
    source = census_sample()
    own, fresh = source.samples(2, 7, 1500)
    release = dict(families(own, fresh, 7))["mixture 30%, noise 10%"]
    risk = loaded(shuffled(release), own, source.quasi_identifiers)
    assert risk.own_row_share.low <= 0.3 <= risk.own_row_share.high < 0.4
    assert risk.reidentified_share_all_columns > best_observer(own, release, list(own)) - 0.05


@pytest.mark.slow
@pytest.mark.parametrize("form", ["as it is", "rounded", "half of the rows"])
def test_a_narrow_noised_file_is_not_called_synthetic_or_said_to_expose_nobody(form):
    own = survey(1500)[["age", "height", "pulse", "income"]]
    own = own.assign(income=own["income"] ** 3 // 1e12)
    frame = noised(own, 0.2)
    frame = {"as it is": frame, "rounded": frame.round(), "half of the rows": frame[:750]}[form]
    findable = best_observer(own, frame, list(own))
    risk = loaded(shuffled(frame), own, list(own))
    assert findable > 0.1
    assert risk.kind in ("undetermined", "perturbed")
    assert risk.own_row_share.high >= len(frame) / len(own)
    assert "not known" in found_sentence(risk, None) or risk.reidentified_share > findable - 0.05


@pytest.mark.slow
@pytest.mark.parametrize(
    ("replaced", "noise", "share"), [(0.01, 0.3, 1), (0.2, 0.2, 0.5), (0.3, 0.3, 1), (0.4, 0.5, 1)]
)
def test_real_rows_of_which_none_stands_out_are_not_called_synthetic(replaced, noise, share):
    own = coarse()
    frame = shuffled(roughened(own, replaced, noise, 0))
    risk = loaded(frame[: round(share * len(own))], own, ["age", "a"])
    assert risk.kind in ("undetermined", "perturbed")
    assert risk.own_row_share.high >= share


@pytest.mark.parametrize("method", [None, "cart"])
def test_nobodys_rows_in_the_same_few_columns_are_synthetic(method):
    original, frame = original_of(coarse(), ["age", "a"]), coarse(seed=1)
    if method:
        frame = make_release(original, make_method(method=method), secret=SECRET).release.source.frame
    assert measure_risk(release_of(frame, original)).kind == "synthetic"


@pytest.mark.slow
def test_a_large_perturbed_file_in_which_a_minority_of_rows_link_has_everyones_row(shared):
    own = pd.read_csv(shared / "adult" / "adult.csv.gz", sep=";", nrows=10_000)
    frame = roughened(own, 0.15, 0.1, 0)
    risk = loaded(shuffled(frame), own, ["age", "sex"])
    assert (risk.kind, risk.status, risk.own_row_share.estimate) == ("perturbed", "stop", 1)
    assert risk.own_row_share.low < 0.5


def test_naming_a_scrambled_column_does_not_lower_the_risk():
    release = swapped(swapped(OWN, "region", 1), "sex", 0.2)
    without, named = (loaded(release, OWN, ["age", "sex", "pulse", *more]) for more in ([], ["region"]))
    assert named.reidentified_share > without.reidentified_share - 0.02 > 0.5


def test_the_share_by_all_columns_does_not_depend_on_which_are_named():
    release = OWN.assign(height=OWN["height"] + np.random.default_rng(0).normal(0, 10, 600).round(1))
    columns = ["sex", "region", "height"]
    one, other = (loaded(release[columns], OWN[columns], named) for named in (columns, columns[:2]))
    assert one.reidentified_share_all_columns == pytest.approx(other.reidentified_share_all_columns, abs=0.02)


def test_tables_that_are_merely_sorted_alike_are_not_paired():
    own, fresh = (frame.assign(region=np.sort(OWN["region"])) for frame in (OWN, FRESH))
    own, fresh = (frame.assign(income=frame["income"] * (1 + frame.index // 150)) for frame in (own, fresh))
    release = release_of(fresh, original_of(own, NAMED))
    assert (release.pairing.paired, measure_risk(release).kind) == (False, "synthetic")


def test_a_few_copies_in_place_do_not_pair_a_table():
    release = release_of(pd.concat([OWN[:200], FRESH[200:]]), original_of(OWN, NAMED))
    assert not release.pairing.paired


def test_one_provenance_serves_risk_and_folds_and_traces_near_copies():
    order = np.random.default_rng(0).permutation(600)
    frame = FAMILIES["noise 5%, swap 30%"].iloc[order].reset_index(drop=True)
    release = release_of(frame, original_of(OWN, NAMED))
    assert Assessment(release).provenance() is provenance_of(release)
    assert np.mean(row_owners(provenance_of(release)).source == order) > 0.95


def test_a_swapped_column_in_a_shuffled_file_lowers_the_risk_and_is_counted():
    own = OWN.drop(columns=["income", "height"])
    frame = swapped(own, "region", 0.4)
    release = release_of(shuffled(frame), original_of(own, NAMED))
    risk, changes = measure_risk(release), Assessment(release).changes()
    assert risk.kind == "perturbed"
    assert risk.reidentified_share < risk.original_reidentified_share - 0.1
    assert risk.reidentified_share == pytest.approx(loaded(frame, own).reidentified_share, abs=0.05)
    assert (changes.columns[0].name, changes.columns[0].change) == ("region", "perturbed")
    told = float(changes.columns[0].detail.split("%")[0].split()[-1]) / 100
    assert told == pytest.approx(np.mean(frame["region"] != own["region"]), abs=0.05)


def test_a_subsample_protects_none_of_the_people_in_it():
    assert found(loaded(shuffled(OWN[:60]), OWN), "copied_rows").severity == "stop"


def test_exact_copies_are_counted_among_unique_rows_beside_the_holdouts():
    own, release, holdout = (pd.DataFrame({"a": list(cells)}) for cells in ("ppqrst", "pqrsxx", "ptxxxx"))
    result = utility_core.risk(release, original=own, holdout=holdout, quasi_identifiers="a")
    assert result.to_dict()["exact_copies"] == {"share": 0.75, "by_chance": 0.25}


@pytest.mark.parametrize(("release", "status"), [(shuffled(OWN), "stop"), (FRESH, "no_finding")])
def test_a_declared_synthetic_file_hides_no_copy(release, status):
    result = utility_core.risk(release, original=OWN, quasi_identifiers=NAMED, kind="synthetic")
    assert (result.risk.kind, result.status) == ("synthetic", status)
    assert any("declared synthetic" in warning for warning in result.warnings) == (status == "stop")


def test_the_command_takes_a_kind_and_a_wrong_one_is_refused(run_cli, tmp_path):
    OWN.to_csv(own := tmp_path / "own.csv", index=False)
    FRESH.to_csv(release := tmp_path / "release.csv", index=False)
    _, out, _ = run_cli("risk", release, "--original", own, "--qi", "age", "--kind", "perturbed", "--json")
    assert json.loads(out)["kind"] == "perturbed"
    with pytest.raises(utility_core.InputError, match="Choose from 'generalised'"):
        utility_core.risk(FRESH, original=OWN, quasi_identifiers=NAMED, kind="invented")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["money_rank_swapped", "money_rank_swapped_in_order"])
def test_rank_swapped_rows_are_found_by_their_ranks(shared, name):
    own, release = (pd.read_csv(shared / "faults" / f"{file}.csv") for file in ("money", name))
    risk = loaded(release, own, list(own))
    assert (risk.kind, risk.status) == ("perturbed", "stop")
    assert risk.reidentified_share == pytest.approx(0.735, abs=0.05)


def test_our_own_trees_are_synthetic_when_read_back(shared):
    original = original_of(pd.read_csv(shared / "faults" / "office_hours.csv"), ["age", "seen"])
    made = make_release(original, make_method(method="cart"), secret=SECRET).release
    risk = measure_risk(release_of(made.source.frame, original))
    assert (risk.kind, found(risk, "copied_rows")) == ("synthetic", None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kind", "stop", "copied"),
    [
        ("mostly_ai", "synthetic", False, 0.0002),
        ("synthpop_cart", "synthetic", False, 0.025),
        ("mwem_pgm_e1", "synthetic", False, 0),
        ("smote", "synthetic", True, 0.155),
        ("sdcmicro_pram", "perturbed", True, 0.681),
        ("sdcmicro_k6", "generalised", False, 0.474),
    ],
)
def test_other_teams_releases_of_the_census(shared, name, kind, stop, copied):
    roles = Roles(quasi_identifiers=CENSUS_NAMED, sensitive=("PINCP_DECILE",))
    original = Original(read_table(shared / "census" / "national2019.csv.gz"), roles)
    risk = measure_risk(Release(read_table(shared / "census" / f"{name}.csv.gz"), original))
    assert (risk.kind, risk.status == "stop") == (kind, stop)
    assert risk.exact_copies.share == pytest.approx(copied, abs=0.001)
