import json

import pytest

import utility_core
from tests.samples import QI, generalised, people

OUTCOMES = [{"value": 1, "label": "Stayed *well*"}, {"value": 2, "label": "Fell ill"}]


def test_a_codebook_is_drafted_corrected_and_used(visit, tmp_path):
    frame = people(300).rename(columns={"y": "outcome"})
    frame["outcome"] = frame["outcome"].factorize()[0] + 1
    frame.to_csv(original := tmp_path / "people.csv", index=False)
    generalised(frame).to_csv(release := tmp_path / "bands.csv", index=False)
    visitor = visit()
    visitor.upload("Original table", original)
    visitor.upload("Anonymised releases", release)
    visitor.expand("Codebook")
    draft = json.loads(visitor.download("Draft a codebook", tmp_path).read_text())
    assert draft == utility_core.describe(original).to_dict()

    def upload(name, categories):
        next(own for own in draft["fields"] if own["name"] == "outcome")["categories"] = categories
        (tmp_path / name).write_text(json.dumps(draft))
        visitor.upload("Codebook", tmp_path / name)

    upload("good.json", OUTCOMES)
    upload("bad.json", OUTCOMES[:1])
    visitor.sees("'people.csv' contradicts 'bad.json'")
    visitor.sees("'good.json' describes")
    visitor.look("codebook")

    visitor.go("Evaluate")
    visitor.tab("Confusion matrices")
    visitor.sees("Stayed *well*")
    visitor.look("labels")
    expected = utility_core.evaluate(
        original, release, target="outcome", quasi_identifiers=QI, codebook=tmp_path / "good.json"
    )
    text = visitor.download("Everything (JSON)", tmp_path).read_text()
    shown = json.loads(text, parse_float=lambda number: pytest.approx(float(number), rel=0, abs=1e-12))
    assert shown == expected.to_dict()
