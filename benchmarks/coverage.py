"""Do the 95% intervals hold the y_true, and is a harmless change ever called a loss?

The population is a known distribution over 1,600 patterns, so a fitted model's true scores are exact sums.
"""

import argparse
import itertools
from collections import defaultdict

import numpy as np
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.dataset import Feature, build_dataset, fold_priors, make_folds
from utility_core.prediction.engines import Fit, make_recipe
from utility_core.prediction.metrics import METRIC_NAMES, ScoredPredictions, score_predictions
from utility_core.prediction.runner import Runner
from utility_core.prediction.uncertainty import nadeau_bengio_factor, paired_estimates
from utility_core.prediction.verdict import status_of

FOLDS, CLASSES, TOLERANCE = 10, ("no", "yes"), 0.95
AGE, SEX, JOB, REGION = np.array(
    list(itertools.product(range(20, 60), range(2), range(5), range(4))), float
).T
SHARE = (70 - AGE) * np.array([10, 6, 4, 2, 1])[JOB.astype(int)] * np.array([6, 3, 2, 1])[REGION.astype(int)]
SHARE /= SHARE.sum()
# The region has no bearing on the target.
CHANCE = expit(-1.2 + (AGE - 35) / 12 - ((AGE - 45) / 22) ** 2 + 0.7 * SEX + np.sin(2 * JOB) * (1 - SEX / 2))
RARE = (JOB == 4) & (REGION > 0)
CONDITIONS = {
    "input": (np.array([AGE, SEX, JOB, REGION]), np.zeros(len(AGE), bool)),
    "harmful": (np.where(RARE, np.nan, [AGE // 20 * 20 + 9.5, SEX, JOB, REGION // 2]), RARE),
    "harmless": (np.array([AGE, SEX, JOB, REGION // 2]), np.zeros(len(AGE), bool)),
}


def true_scores(predicted: np.ndarray) -> dict[str, float]:
    """The population's scores under one row of predictions for each fold, pooled as the protocol pools."""
    chance, share = np.tile(CHANCE, FOLDS), np.tile(SHARE, FOLDS) / FOLDS
    weight = np.concatenate([share * chance, share * (1 - chance)])
    y_true, score = np.repeat([1, 0], len(chance)), np.tile(predicted, 2)
    return {
        "accuracy": float(weight @ ((score > 0.5) == y_true)),
        "auc": float(roc_auc_score(y_true, score, sample_weight=weight)),
        "brier": float(weight @ (score - y_true) ** 2),
    }


def one_table(
    rows: int, seed: int, trees: int
) -> dict[tuple[str, str], tuple[ScoredPredictions, dict[str, float]]]:
    random = np.random.default_rng([rows, seed])
    pattern = random.choice(len(SHARE), rows, p=SHARE)
    y_true = (random.random(rows) < CHANCE[pattern]).astype(np.int16)
    folds = make_folds(y_true, FOLDS, True, seed)
    priors = fold_priors(y_true, folds, FOLDS, 2)
    everyone = np.concatenate([pattern, np.tile(np.arange(len(SHARE)), FOLDS)])
    every_fold = np.concatenate([folds, np.repeat(np.arange(FOLDS), len(SHARE))])
    config = ClassificationConfig(
        random_state=seed, classifiers={"random_forest": {"params": {"n_estimators": trees}}}
    )
    found = {}
    for condition, (columns, suppressed) in CONDITIONS.items():
        features = [Feature(everyone, values, place > 0) for place, values in enumerate(columns)]
        label = np.where(suppressed[pattern], -1, y_true)
        unknown = np.zeros(FOLDS * len(SHARE), np.int16)
        data = build_dataset(features, CLASSES, label, y_true, every_fold, priors, unknown)
        assert data.real_rows is not None
        tasks = [Fit(data, make_recipe(config, model, CLASSES), condition) for model in config.models]
        for model, fitted in zip(config.models, Runner().run(tasks), strict=True):
            true = true_scores(fitted.y_proba[data.real_rows.slot, 1])
            found[condition, model] = score_predictions(fitted.y_proba, data.rows, CLASSES), true
    return found


def simulate(rows: int, tables: int, trees: int) -> None:
    draws: dict[tuple[str, str, str], list[tuple[float, float, float]]] = defaultdict(list)
    verdicts: dict[tuple[str, str], list[tuple[str, float]]] = defaultdict(list)
    for seed in range(tables):
        found = one_table(rows, seed, trees)
        for (change, model), (after, true) in found.items():
            before, true_before = found["input", model]
            for metric in METRIC_NAMES if change != "input" else ():
                own = paired_estimates(before, after, metric, paired=True, folds=FOLDS)
                interval = own.contrast()
                draws[change, model, metric].append(
                    (interval.estimate, interval.high - interval.estimate, true[metric] - true_before[metric])
                )
                if metric == "auc":
                    kept = (true["auc"] - 0.5) / (true_before["auc"] - 0.5)
                    verdicts[change, model].append((status_of(own, TOLERANCE), kept))

    print(f"\n{rows:,} rows, {tables} tables. Coverage: mean and worst over 2 changes x 3 models x 3 metrics")
    for name, scale in (
        ("intervals as shipped", 1.0),
        ("without the widening", nadeau_bengio_factor(FOLDS) ** -0.5),
    ):
        for y_true in ("this table's models", "the average table's"):
            covered = {}
            for case, values in draws.items():
                estimate, margin, true_change = np.array(values).T
                target = true_change if y_true.startswith("this") else true_change.mean()
                covered[case] = float(np.mean(np.abs(estimate - target) <= scale * margin))
            worst = min(covered, key=covered.__getitem__)
            mean = np.mean(list(covered.values()))
            print(f"  {name}, y_true of {y_true}: {mean:.1%}, {covered[worst]:.1%} ({', '.join(worst)})")
    for (change, model), judged in verdicts.items():
        shares = ", ".join(
            f"{s} {np.mean([own == s for own, _ in judged]):.1%}" for s in ("kept", "lost", "cannot tell")
        )
        estimate, margin, _ = np.array(draws[change, model, "auc"]).T
        print(
            f"  {change}, {model} (truly keeps {np.mean([kept for _, kept in judged]):.1%}): {shares}; "
            f"AUC interval wholly below 0 in {np.mean(estimate + margin < 0):.1%}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--trees", type=int, default=100)
    parser.add_argument("--rows", type=int, nargs="+", default=[500, 5_000, 30_000])
    args = parser.parse_args()
    for rows in args.rows:
        simulate(rows, args.tables, args.trees)


if __name__ == "__main__":
    main()
