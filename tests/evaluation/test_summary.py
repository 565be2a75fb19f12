from dataclasses import replace

import numpy as np

from tests.samples import evaluate, generalised, people
from utility_core.display import Text
from utility_core.evaluation import summary
from utility_core.evaluation.overview import Answers, overview


def test_relative_accuracy_is_a_dash_with_its_reason_where_it_would_divide_by_noise():
    noise = people().assign(y=np.random.default_rng(5).choice(["c0", "c1"], 600))
    for original, reliable in ((people(), True), (noise, False)):
        evaluation = evaluate(original, generalised(original))
        release = evaluation.releases[0]
        ratio = release.classifiers["naive_bayes"].relative_accuracy
        assert ratio is not None
        assert summary.kept_rows(release)["Relative accuracy"][0] == (f"{ratio:.1%}" if reliable else "–")
        said = " ".join(block.text for block in evaluation.blocks() if isinstance(block, Text))
        assert ("no relative accuracy for naive Bayes" in said) != reliable


def test_a_weaker_models_verdict_does_not_reassure_where_the_best_model_is_lost():
    random = np.random.default_rng(0)
    original = people(3000)
    both = (original.sex == "M") ^ (original.town == "a")  # which a linear model sees only through sex
    odds = 0.2 + 0.3 * both + 0.4 * (original.age > 50)
    original = original.assign(y=np.where(random.random(3000) < odds, "c1", "c0"))
    release = evaluate(original, original.assign(town="*"), ["naive_bayes", "random_forest"]).releases[0]
    shares = {name: result.gain_kept for name, result in release.classifiers.items()}
    release = replace(release, tolerance=shares["naive_bayes"].low)
    best, weaker = release.usefulness(), release.usefulness(model="naive_bayes")
    assert (best.model, weaker.status, weaker.tone) == ("random_forest", "kept", "unsure")
    assert weaker.sentence.endswith(f"With random forest, the best on the original: {best.status}.")


def test_the_overview_gives_the_answers_that_there_are_and_says_what_is_lacking():
    release = evaluate(people(), people()).releases[0]
    known = Answers("same", release.usefulness(), "Working", release.assessment.risk())
    table = overview([known, Answers("other", "Not evaluated", "Not compared", "Not checked")])
    assert table.header == ["Release", "Prediction (naive Bayes)", "Estimates", "Risk"]
    assert table.rows == [
        ["same", "Kept: 100.0% left", "Working", "Do not publish"],
        ["other", "Not evaluated", "Not compared", "Not checked"],
    ]
    assert (table.rows[0][1].tone, table.rows[0][3].tone) == ("good", "bad")
