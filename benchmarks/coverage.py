"""Do the 95% intervals hold the truth, and is a harmless change ever called a loss?

The population is a known distribution over 1,600 patterns, so a fitted model's true scores are exact sums.
"""

import argparse
import itertools
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, softmax

from utility_core.measures.measure import Interval
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.dataset import Feature, Rows, build_dataset, without_labels
from utility_core.prediction.engines import Fit, make_learner
from utility_core.prediction.folds import fold_priors, make_folds
from utility_core.prediction.metrics import score_predictions
from utility_core.prediction.runner import Runner
from utility_core.prediction.scores import ScoredPredictions, Scores
from utility_core.prediction.scoring import scoring_of
from utility_core.prediction.uncertainty import nadeau_bengio_factor, paired_estimates
from utility_core.prediction.verdict import usefulness

FOLDS, TOLERANCE = 10, 0.95
AGE, SEX, JOB, REGION = np.array(
    list(itertools.product(range(20, 60), range(2), range(5), range(4))), float
).T
SHARE = (70 - AGE) * np.array([10, 6, 4, 2, 1])[JOB.astype(int)] * np.array([6, 3, 2, 1])[REGION.astype(int)]
SHARE /= SHARE.sum()
# The region has no bearing on the target.
SIGNAL = -1.2 + (AGE - 35) / 12 - ((AGE - 45) / 22) ** 2 + 0.7 * SEX + np.sin(2 * JOB) * (1 - SEX / 2)
RARE = (JOB == 4) & (REGION > 0)
CONDITIONS = {
    "input": (np.array([AGE, SEX, JOB, REGION]), np.zeros(len(AGE), bool)),
    "harmful": (np.where(RARE, np.nan, [AGE // 20 * 20 + 9.5, SEX, JOB, REGION // 2]), RARE),
    "harmless": (np.array([AGE, SEX, JOB, REGION // 2]), np.zeros(len(AGE), bool)),
}
TWO = np.column_stack([expit(-SIGNAL), expit(SIGNAL)])
FIVE = softmax(np.outer(SIGNAL + 1, [-1, -0.5, 0, 0.5, 1]) + np.log([8, 6, 4, 2, 1]), axis=1)
NOISE = np.array([-2.0, -1.2, -0.6, -0.2, 0.1, 0.5, 1.1, 4.0])


@dataclass(frozen=True, eq=False)
class Scenario:
    chances: np.ndarray
    """Shape (n_patterns, n_outcomes)."""
    numbers: np.ndarray | None = None
    """For a regression, each outcome's number, in the same shape."""
    visits: int = 1
    """Rows for each person. Each has the person's own outcome with a chance of 0.8."""
    paired: bool = True
    weighted: bool = False

    @property
    def classes(self) -> tuple[str, ...]:
        return () if self.numbers is not None else tuple(map(str, range(self.chances.shape[1])))

    def labels(self, pattern: np.ndarray, outcome: np.ndarray) -> np.ndarray:
        return outcome.astype(np.int16) if self.numbers is None else self.numbers[pattern, outcome]

    def draw(self, rows: int, random: np.random.Generator) -> Rows:
        """`slot` holds each row's pattern."""
        weight = 1 + 2 * SEX + JOB if self.weighted else np.ones(len(SHARE))
        person = np.arange(rows) // self.visits
        pattern = random.choice(len(SHARE), rows, p=SHARE / weight / (SHARE / weight).sum())[person]
        luck = random.random(rows)
        luck = np.where(random.random(rows) < 0.8, luck[person * self.visits], luck)
        outcome = (luck[:, None] > self.chances[pattern].cumsum(axis=1)[:, :-1]).sum(axis=1)
        weights = weight[pattern] if self.weighted else None
        return Rows(pattern, self.labels(pattern, outcome), weights, person if self.visits > 1 else None)

    def true_scores(self, values: np.ndarray, slot: np.ndarray) -> Scores:
        """The population's scores under every fold's predictions, pooled as the protocol pools."""
        place, outcome = np.divmod(np.arange(len(slot) * self.chances.shape[1]), self.chances.shape[1])
        pattern = place % len(SHARE)
        everyone = Rows(
            slot[place], self.labels(pattern, outcome), SHARE[pattern] * self.chances[pattern, outcome]
        )
        return score_predictions(values, everyone, self.classes).scores


SCENARIOS = {
    "two-classes": Scenario(TWO),
    "five-classes": Scenario(FIVE),
    "regression": Scenario(
        np.tile(np.array([2, 3, 4, 4, 4, 3, 3, 1]) / 24, (len(SHARE), 1)), SIGNAL[:, None] + NOISE
    ),
    "unpaired": Scenario(TWO, paired=False),
    "repeated-people": Scenario(TWO, visits=4),
    "weighted": Scenario(TWO, weighted=True),
}


def _status(kept: Interval | None) -> str:
    if kept is None:
        return "cannot tell"
    return usefulness(kept, None, paired=True, basis=None, tolerance=TOLERANCE)[0]


def one_table(
    scenario: Scenario, rows: int, seed: int, trees: int
) -> dict[tuple[str, str], tuple[ScoredPredictions, Scores]]:
    random, classes = np.random.default_rng([rows, seed]), scenario.classes
    config = ClassificationConfig(
        random_state=seed, classifiers={"random_forest": {"params": {"n_estimators": trees}}}
    )
    found, original = {}, scenario.draw(rows, random)
    for condition, (columns, suppressed) in CONDITIONS.items():
        table = original if scenario.paired or condition == "input" else scenario.draw(rows, random)
        folds = make_folds(table.y_true, FOLDS, True, seed, table.person)
        priors = fold_priors(table.y_true, folds, FOLDS, len(classes), table.weight)
        everyone = np.concatenate([table.slot, np.tile(np.arange(len(SHARE)), FOLDS)])
        every_fold = np.concatenate([folds, np.repeat(np.arange(FOLDS), len(SHARE))])
        features = [Feature(everyone, values, place > 0) for place, values in enumerate(columns)]
        y_train, unknown = without_labels(table.y_true, suppressed[table.slot]), np.zeros(FOLDS * len(SHARE))
        data = build_dataset(features, classes, y_train, table.y_true, every_fold, priors, unknown)
        data = replace(data.weighted(table.weight), rows=replace(table, slot=data.rows.slot))
        assert data.real_rows is not None
        models = config.models_for(scoring_of(classes).task)
        fits = [Fit(data, make_learner(config, model, classes), condition) for model in models]
        for fit, fitted in zip(fits, Runner(jobs=1).run(fits), strict=True):
            true = scenario.true_scores(fitted.values, data.real_rows.slot)
            found[condition, fit.learner.model] = fit.scored(fitted), true
    return found


def simulate(name: str, rows: int, tables: int, trees: int) -> None:
    scenario = SCENARIOS[name]
    scoring = scoring_of(scenario.classes)
    draws: dict[tuple[str, str, str], list[tuple[float, float, float]]] = defaultdict(list)
    verdicts: dict[tuple[str, str], list[tuple[str, float]]] = defaultdict(list)
    for seed in range(tables):
        found = one_table(scenario, rows, seed, trees)
        for (change, model), (after, true) in found.items():
            before, true_before = found["input", model]
            for metric in scoring.metrics if change != "input" else ():
                own = paired_estimates(before, after, metric, paired=scenario.paired, folds=FOLDS)
                interval, true_change = own.contrast(), getattr(true, metric) - getattr(true_before, metric)
                draws[change, model, metric].append(
                    (interval.estimate, interval.high - interval.estimate, true_change)
                )
                if metric == scoring.headline:
                    kept = (true.headline - scoring.origin) / (true_before.headline - scoring.origin)
                    verdicts[change, model].append((_status(own.ratio(scoring.origin)), kept))

    print(
        f"\n{name}, {rows:,} rows, {tables} tables. Coverage: mean and worst over changes, models and metrics"
    )
    for intervals, scale in (
        ("as shipped", 1.0),
        ("without the correction", nadeau_bengio_factor(FOLDS) ** -0.5),
    ):
        for truth in ("this table's models", "the average table's"):
            covered = {}
            for case, values in draws.items():
                estimate, margin, changes = np.array(values).T
                target = changes if truth.startswith("this") else changes.mean()
                covered[case] = float(np.mean(np.abs(estimate - target) <= scale * margin))
            worst = min(covered, key=covered.__getitem__)
            mean = np.mean(list(covered.values()))
            print(f"  {intervals}, truth of {truth}: {mean:.1%}, {covered[worst]:.1%} ({', '.join(worst)})")
    for (change, model), judged in verdicts.items():
        shares = ", ".join(
            f"{s} {np.mean([own == s for own, _ in judged]):.1%}" for s in ("kept", "lost", "cannot tell")
        )
        print(
            f"  {change}, {model} (truly keeps {np.mean([kept for _, kept in judged]):.1%}): {shares}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", nargs="+", choices=SCENARIOS, default=["two-classes"])
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--trees", type=int, default=100)
    parser.add_argument("--rows", type=int, nargs="+", default=[500, 5_000, 30_000])
    args = parser.parse_args()
    for name, rows in itertools.product(args.scenarios, args.rows):
        simulate(name, rows, args.tables, args.trees)


if __name__ == "__main__":
    main()
