import json

import pytest

from tests.samples import QI, generalised, people
from utility_core import evaluate


@pytest.fixture
def files(tmp_path):
    original = people(300).astype({"age": object})
    release = generalised(people(300), 20).astype(object)
    original.loc[0, "age"], release.loc[1, "age"] = "canary one", "canary two"
    for frame in (original, release):
        frame["note"], frame["job"] = "canary three", frame.job.mask(frame.index < 9, " CANARY")
    original.to_csv(tmp_path / "original.csv", index=False)
    release.to_csv(tmp_path / "release.csv", index=False)
    return tmp_path / "original.csv", tmp_path / "release.csv"


@pytest.mark.slow
@pytest.mark.parametrize("examples", [False, True])
def test_the_json_quotes_cells_only_when_asked(run_cli, files, tmp_path, examples):
    flags = [
        "--target",
        "y",
        "--qi",
        ",".join(QI),
        "--classifiers",
        "naive_bayes",
        *["--examples"] * examples,
    ]
    code, out, error = run_cli("evaluate", *files, *flags, "--json", "--out", tmp_path / "out")
    assert code == 0 and "canary one" in error
    for document in (out, (tmp_path / "out/results.json").read_text()):
        assert [f"canary {n}" in document for n in ("one", "two", "three")] == [examples] * 3
    assert any("fit no form" in warning for warning in json.loads(out)["warnings"])
    ages = json.loads(out)["releases"][0]["receipt"]["columns"][1]
    assert ({"cell": "60-79", "value": "69.5"} in ages["examples"]) == examples
    config = {"active_models": ["naive_bayes"]}
    result = evaluate(*files, target="y", quasi_identifiers=QI, config=config, examples=examples)
    assert ("canary" in result.to_json().lower()) == examples
