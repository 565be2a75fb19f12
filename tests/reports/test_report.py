import html
import json
import re
from dataclasses import replace

import pandas as pd
import pytest

import utility_core
from tests.dashboard import loaded, run
from tests.samples import QI, evaluate, generalised, people
from utility_core.figures.inline import library
from utility_core.reports.report import state_report
from utility_core.workspace.requests.evaluate import Evaluate
from utility_core.workspace.requests.who_pays import MeasureColumns


def body(source):
    return utility_core.report(source).html.replace(library(), "")


@pytest.mark.slow
def test_the_first_page_serves_a_data_owner_and_the_rest_lets_it_be_repeated():
    evaluation = evaluate(people(), generalised(people()))
    report = body(evaluation)
    first = html.unescape(report.split("</section>")[0])
    assert re.findall(r"<h2>(\w+)", first) == ["Verdict", "Risk", "Estimates", "Trade", "Who"]
    assert evaluation.releases[0].verdict().sentence in first
    result = evaluation.releases[0].classifiers["naive_bayes"]
    assert first.index(f"{result.gain_kept.estimate:.1%} left</td>") < first.index("<h2>Verdict")
    assert "<h3>ROC of naive Bayes" in first
    assert f"<td>Output (release)</td><td>{result.output.accuracy:.4f}</td>" in first
    assert evaluation.to_dict()["receipt"]["sha256"] in report
    assert "picked for you from the columns that changed most" in report
    assert not re.search(r"""(src|href)=["']?(https?:)?//""", report)
    config = json.loads(html.unescape(re.search(r'<pre id="config">(.*?)</pre>', report, re.S)[1]))
    again = utility_core.evaluate(people(), generalised(people()), config=config)
    assert again.table().equals(evaluation.table())


@pytest.mark.slow
@pytest.mark.parametrize("shuffled", [False, True])
def test_it_quotes_no_cell_and_names_no_small_group(shuffled):
    original = people().astype({"age": object})
    original.loc[:8, "town"], original.loc[10:19, "town"] = "SECRETVILLE", "Tenville"
    original.loc[50:54, "town"] = "SECRETHAM"
    original.loc[20:21, "y"], original.loc[30, "age"] = "SECRETCLASS", "SECRETAGE"
    release = original.assign(sex=original.sex.map("SECRET{}".format))
    release.loc[40, "age"], release.loc[41, "y"] = "[98765, 12[", "SECRETLABEL"
    evaluation = evaluate(
        original, release.sample(frac=1, random_state=0, ignore_index=True) if shuffled else release
    )
    quoting = replace(evaluation, examples=True)
    assert all(secret in quoting.to_json() for secret in ("SECRETAGE", "SECRETCLASS", "98765"))
    report = body(evaluation)
    assert "SECRET" not in report
    assert "[98765" not in report
    assert evaluation.releases[0].paired == ("Tenville" in report)


@pytest.mark.slow
def test_users_text_stays_text():
    name = "</script><img src=x>"
    original = people().replace({"a": name, "c1": "<b>c1</b>"}).rename(columns={"sex": name})
    report = body(evaluate(original, {name: original}, qi=["age", "town", name]))
    assert "<img" not in report
    assert "<b>c1" not in report
    assert html.escape(name) in report


@pytest.mark.slow
@pytest.mark.parametrize("case", ["unpaired", "suppressed", "baseline only", "tiny"])
def test_there_is_a_report_whatever_the_evaluation(case):
    original = people(12 if case == "tiny" else 300)
    release = {"unpaired": people(300, seed=9), "suppressed": original.assign(**dict.fromkeys(QI, "*"))}.get(
        case, original
    )
    evaluation = evaluate(original, release, [] if case == "baseline only" else ["naive_bayes"])
    assert evaluation.releases[0].verdict().sentence in html.unescape(body(evaluation))


@pytest.mark.slow
def test_a_small_group_cannot_be_had_by_subtraction_nor_an_extreme_value_from_a_band():
    original = people().replace({"f": "Nextville"})
    original.loc[:2, ["town", "age"]] = "SECRETVILLE", 117
    report = body(evaluate(original, original))
    assert "Nextville" not in report
    assert "to 117" not in report
    with pytest.raises(utility_core.InputError, match="only 8 people"):
        body(evaluate(people(8), people(8)))


@pytest.mark.slow
def test_the_first_page_draws_the_risk_as_100_people_before_and_after():
    table = people()
    first = body(evaluate(table, generalised(table))).split('id="releases"')[0]
    assert re.findall(r"(Original|Release): .{0,40}? of 100", first) == ["Original", "Release"]


@pytest.mark.slow
def test_a_report_of_an_evaluation_never_asks_to_sweep_again():
    table = people()
    table["email"] = [f"person{n}@example.org" for n in range(len(table))]
    said = body(evaluate(table, generalised(table)))
    assert "No release can be recommended" in said and "sweep again" not in said


@pytest.mark.slow
def test_what_is_left_out_is_said_in_a_sentence_that_fits_a_plural():
    table = people()
    workspace = loaded(table, {"coarse": generalised(table)}, quasi_identifiers=tuple(QI), target="y")
    run(workspace, Evaluate), run(workspace, MeasureColumns, release="coarse", model="naive_bayes")
    workspace.set_config(workspace.config.replace(n_folds=4))
    missing = state_report(workspace.state, workspace.reader).missing
    assert "Left out, as it is from earlier settings or data: the loss by column." in missing


@pytest.mark.slow
def test_a_class_of_one_person_with_many_rows_is_not_named():
    frame = pd.DataFrame(
        {"who": [f"P{min(n, 300)}" for n in range(340)], "age": [20 + n % 60 for n in range(340)]}
    )
    frame["illness"] = ["flu", "gout", "asthma"] * 100 + ["leprosy"] * 40
    roles = {"target": "illness", "quasi_identifiers": "age", "person": "who"}
    config = {"n_folds": 3, "active_models": ["naive_bayes"]}
    report = body(utility_core.evaluate(frame, frame, **roles, config=config))
    assert "leprosy" not in report and "gout" in report


@pytest.mark.slow
def test_no_json_quotes_a_cell_that_its_warnings_do():
    frame = pd.DataFrame({"age": [*range(20, 219), "CANARY1"], "sex": ["F", "M"] * 100})
    roles = {"quasi_identifiers": ["age", "sex"]}
    for result in (
        utility_core.compare(frame, frame, **roles),
        utility_core.risk(frame, **roles),
        utility_core.anonymize(frame, method="mondrian", **roles),
    ):
        assert any("CANARY1" in text for text in result.warnings)
        assert "CANARY1" not in result.to_json()


@pytest.mark.slow
def test_estimates_count_people_by_a_key_that_is_only_dropped():
    frame = pd.DataFrame(
        {"patient_id": [f"P{7 * n}" for n in range(200)], "age": [20 + n % 60 for n in range(200)]}
    )
    frame["pay"], frame["illness"] = range(1000, 1200), ["leprosy", *["flu"] * 99, *["gout"] * 100]
    visits = pd.concat([frame, frame, *[frame[:1]] * 14], ignore_index=True)
    asked = {"quasi_identifiers": "age", "drop": "patient_id", "mean": "pay", "by": "illness"}
    found, named = (utility_core.compare(visits, visits, **asked, person=key) for key in (None, "patient_id"))
    assert found.table().equals(named.table())
    assert "leprosy" not in utility_core.report(visits, visits, **asked).html
