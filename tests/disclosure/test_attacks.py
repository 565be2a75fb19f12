import json

import pandas as pd
import pytest

import utility_core
from tests.anonymization.tables import original_of
from tests.disclosure.tables import NAMED, shuffled, survey
from tests.samples import SECRET
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.assessment import Assessment
from utility_core.measures import MEASURES
from utility_core.measures.measure import Measure
from utility_core.progress import Cancelled

OWN, FRESH, HOLDOUT = (survey(800, seed) for seed in range(3))


def attacked(release, holdout=HOLDOUT, **options):
    options = {"quasi_identifiers": NAMED, "sensitive": ["ill", "income"]} | options
    return utility_core.risk(release, original=OWN, holdout=holdout, **options)


@pytest.mark.slow
@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_membership_and_inference_follow_the_share_that_was_copied(share):
    count = round(800 * share)
    document = attacked(shuffled(OWN[:count], FRESH[count:])).to_dict()
    for interval in (document["membership_advantage"], *document["inference"].values()):
        assert interval["estimate"] == pytest.approx(share, abs=0.15)  # three standard errors
        assert interval["high"] - interval["low"] < 0.3
    assert document["membership"]["true_positive_rate"] == pytest.approx(share, abs=0.06)
    assert document["membership"]["false_positive_rate"] < 0.04
    assert ("membership" in [finding["code"] for finding in document["findings"]]) == bool(share)


def test_a_pattern_that_holds_for_everyone_is_no_inference_about_members():
    own, fresh, holdout = (
        frame.assign(ill=frame["sex"].map({"F": "yes", "M": "no"})) for frame in (OWN, FRESH, HOLDOUT)
    )
    result = utility_core.risk(fresh, original=own, holdout=holdout, quasi_identifiers=NAMED, sensitive="ill")
    assert result.to_dict()["inference"]["ill"]["low"] == 0
    assert result.to_dict()["guessing"]["ill"]["original_auc"] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("holdout", "reason"),
    [(None, "needs a holdout"), (HOLDOUT[:10], "needs 40 people"), (OWN[:300], "in the original too")],
)
def test_an_attack_that_cannot_run_says_why(holdout, reason):
    document = attacked(FRESH, holdout).to_dict()
    assert document["membership_advantage"] is None
    assert reason in document["membership_advantage_reason"]
    assert [entry["code"] for entry in document["not_checked"]] == ["membership", "inference"]


def test_a_holdout_without_the_columns_is_refused():
    with pytest.raises(utility_core.InputError, match="lacks 'pulse'"):
        attacked(FRESH, HOLDOUT.drop(columns="pulse"))


@pytest.mark.slow
def test_a_method_run_here_is_run_again_on_half_of_the_people():
    kept, invented = (
        make_release(original_of(OWN, NAMED), make_method(method=method), secret=SECRET).release
        for method in ("mondrian", "dp")
    )
    assert Assessment(kept).risk().membership_advantage.low > 0.9
    assert Assessment(invented).risk().membership_advantage.estimate < 0.2
    assert "a second time on 400" in utility_core.risk(kept).to_dict()["membership"]["basis"]


def test_the_columns_and_rows_that_expose_most():
    frame = pd.DataFrame({"sex": list("FFFFM"), "job": list("aabba"), "hat": list("hhhhh")})
    result = utility_core.risk(frame, quasi_identifiers="sex")
    assert result.column_table().set_index("name")["adds"].to_dict() == pytest.approx(
        {"sex": 0.2, "job": 0.2, "hat": 0}
    )
    assert result.row_table().iloc[:2].to_numpy().tolist() == [[5, 1, 1], [1, 0.25, 0.5]]


@pytest.mark.slow
def test_the_command_prints_what_the_function_returns(run_cli, tmp_path):
    files = {name: tmp_path / f"{name}.csv" for name in ("original", "release", "holdout")}
    for path, frame in zip(files.values(), (OWN, shuffled(OWN[:500], FRESH[500:]), HOLDOUT), strict=True):
        frame.to_csv(path, index=False)
    flags = [
        files["release"],
        "--original",
        files["original"],
        "--holdout",
        files["holdout"],
        "--qi",
        ",".join(NAMED),
    ]
    result = utility_core.risk(
        files.pop("release"), **files, quasi_identifiers=NAMED, sensitive=["ill", "pulse"]
    )
    code, out, _ = run_cli("risk", *flags, "--sensitive", "ill", "--sensitive", "pulse", "--json")
    assert (code, json.loads(out)) == (0, result.to_dict())
    assert (result.status, result.findings["code"][0]) == ("stop", "copied_rows")
    assert result.table().set_index("figure")["release"]["Unique rows copied exactly"] == 500 / 800
    assert [len(figure.data) for figure in (result.figure(), result.column_figure())] == [2, 2]
    code, out, _ = run_cli("risk", *flags)
    assert (code, out.split(".")[0]) == (0, "Do not publish this file as it is")
    assert "Highest risk" not in out


def test_a_measure_registered_later_is_in_the_document():
    MEASURES.append(Measure("width", "Width", "", group="risk", compute=lambda own: len(own.table.columns)))
    try:
        assert attacked(FRESH, None, sensitive=None).to_dict()["width"] == 7
    finally:
        MEASURES.pop()


def test_the_attacks_can_be_cancelled():
    def stop(share, doing):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        attacked(FRESH, progress=stop)
