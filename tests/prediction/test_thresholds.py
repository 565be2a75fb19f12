import numpy as np
import pytest
from sklearn import metrics

from utility_core.prediction.dataset import Rows
from utility_core.prediction.metrics import score_predictions
from utility_core.prediction.thresholds import at_recall, at_threshold


def predictions(seed):
    """Two to four classes, with tied probabilities; for odd seeds, with weights of which some are 0."""
    random, count = np.random.default_rng(seed), 2 + seed % 3
    proba = random.multinomial(20, random.dirichlet(np.ones(count), 40)) / 20
    weight = random.choice([0, 0.1, 1, 7.3], 300) if seed % 2 else None
    rows = Rows(random.integers(40, size=300), random.integers(count, size=300), weight)
    scored, positive = score_predictions(proba, rows, tuple("abcd"[:count])), int(random.integers(count))
    return scored, positive, rows.y_true == positive, proba[rows.slot, positive], weight


@pytest.mark.parametrize("seed", range(6))
def test_a_threshold_gives_scikit_learns_matrix_and_a_point_of_its_roc_curve(seed):
    scored, positive, member, score, weight = predictions(seed)
    curve = metrics.roc_curve(member, score, sample_weight=weight, drop_intermediate=False)
    for fpr, tpr, threshold in zip(*curve, strict=True):
        point, flagged = at_threshold(scored, positive, threshold), score >= threshold
        counts = [
            [point.true_negatives, point.false_positives],
            [point.false_negatives, point.true_positives],
        ]
        assert counts == metrics.confusion_matrix(member, flagged).tolist()
        precision = metrics.precision_score(member, flagged, sample_weight=weight, zero_division=np.nan)
        found = point.false_positive_rate, point.recall, point.precision
        assert found == pytest.approx((fpr, tpr, precision), nan_ok=True)


@pytest.mark.parametrize("seed", range(6))
def test_a_fixed_recall_gives_the_precision_of_the_highest_threshold_that_reaches_it(seed):
    scored, positive, member, score, weight = predictions(seed)
    precisions, recalls, thresholds = metrics.precision_recall_curve(member, score, sample_weight=weight)
    for wanted in (0.01, 0.5, 0.8, 1, *recalls[recalls > 0]):
        last, point = np.flatnonzero(recalls >= wanted - 1e-12)[-1], at_recall(scored, positive, wanted)
        expected = thresholds[last], precisions[last], recalls[last]
        assert (point.threshold, point.precision, point.recall) == pytest.approx(expected)


def test_a_class_with_no_member_has_no_recall():
    scored = score_predictions(np.array([[0.4, 0.6]]), Rows(np.zeros(5, int), np.zeros(5, int)), ("a", "b"))
    point = at_recall(scored, 1, 0.8)
    assert np.isnan([point.recall, point.precision]).all() and point.true_negatives == 5
