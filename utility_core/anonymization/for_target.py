"""The generalisation that best keeps the target predictable, at the same guarantee.

A cheap proxy ranks the lattice, and the real model settles a shortlist. Both use folds other than those on
which releases are reported, since choosing on those would flatter the winner.
"""

from itertools import product

import numpy as np

from utility_core.anonymization.lattice import Lattice, Node
from utility_core.anonymization.problem import Search, Shortlisted
from utility_core.prediction.conditions import Conditions
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.engines import Fit, make_learner
from utility_core.prediction.models import MODELS
from utility_core.prediction.models.base import Model
from utility_core.prediction.runner import Runner
from utility_core.prediction.task import PredictionTask
from utility_core.progress import part
from utility_core.tables.derived import derived_table
from utility_core.tables.release import Release
from utility_core.tables.table import group_rows

SHORTLIST = 5
_FOLDS = 5
_MOST_TREES = 60
_MOST_CLASSES = 10
_MOST_RANKED = 3000
_MOST_WORK = 60_000_000
_BEAM, _PATIENCE = 8, 2
"""The nodes that a round expands, and the rounds in a row that may leave the shortlist as it was."""
_SMOOTHING = 2.0


def _choosing_config(config: ClassificationConfig, model: Model) -> ClassificationConfig:
    """Other folds, fewer of them, and fewer trees: it only has to put a few releases in order."""
    settings = config.model_dump()
    if "n_estimators" in model.defaults():
        params = settings["classifiers"].setdefault(model.name, {"params": {}})["params"]
        params["n_estimators"] = min(params.get("n_estimators", _MOST_TREES), _MOST_TREES)
    seed = ((config.random_state or 0) + 1) % 2**32
    return ClassificationConfig(**settings | {"n_folds": _FOLDS, "shuffle": True, "random_state": seed})


def best_for_target(lattice: Lattice, least_loss: Node) -> tuple[Node, Search, str]:
    """The node, the search's record, and a sentence on how it chose. `least_loss` is always shortlisted."""
    problem = lattice.problem
    original, config = problem.original, problem.config or ClassificationConfig()
    runner, task = problem.runner or Runner(), PredictionTask(original)
    kind, metric = task.scoring.task, task.scoring.headline
    names = config.models_for(kind) or ClassificationConfig().models_for(kind)
    model = max((MODELS[name] for name in names), key=lambda model: model.cost)
    conditions = Conditions(task, _choosing_config(config, model))
    scores, whole = _rank(lattice, Proxy(lattice, conditions), least_loss)
    shortlist = list(dict.fromkeys([least_loss, *_best(scores)]))

    learner, tasks = make_learner(conditions.config, model.name, conditions.classes), []
    for node in shortlist:
        release = Release(derived_table(original, lattice.columns(node), "a candidate"), original)
        tasks.append(Fit(conditions.output(release, real=False).dataset, learner, "the shortlist"))
    settled = [scored.scores.headline or 0.0 for scored in runner.scored(tasks, part(problem.progress, 1, 2))]
    details = {
        "target": conditions.task.target,
        "model": model.name,
        "metric": metric,
        "folds": conditions.count,
        "random_state": conditions.seed,
        "ranked": len(scores),
        "whole_lattice": whole,
    }
    listed = tuple(
        Shortlisted(
            dict(zip(original.quasi_identifiers, node, strict=True)),
            node == least_loss,
            {f"proxy_{metric}": scores[node], metric: score},
        )
        for node, score in zip(shortlist, settled, strict=True)
    )
    note = (
        f"The levels were chosen to keep '{conditions.task.target}' predictable: {len(scores):,} "
        "generalisations that meet the settings "
        f"{'(all there are)' if whole else '(found by a beam search)'} were ranked, "
        f"and the {model.in_sentence} settled the best {len(shortlist)}. The choice used "
        f"other folds (seed {conditions.seed}) than the evaluation does, though the same people."
    )
    return shortlist[int(np.argmax(settled))], Search("target", lattice.size, None, listed, details), note


class Proxy:
    """The cross-validated AUC or R² of predicting each equivalence class's own mean of the target."""

    def __init__(self, lattice: Lattice, conditions: Conditions) -> None:
        self.lattice, self.folds, self.priors = lattice, conditions.count, conditions.priors
        pattern, y_true = lattice.pattern[conditions.kept], conditions.y_true
        cell, example = group_rows([pattern, conditions.folds])
        weight = (
            np.ones(len(cell)) if conditions.weight is None else conditions.weight / conditions.weight.mean()
        )
        self.pattern, self.fold, self.count = (
            pattern[example],
            conditions.folds[example],
            np.bincount(cell, weight),
        )
        self.cells = len(group_rows([cell, y_true])[1]) if conditions.classes else len(example)
        """A measure of the work of one score."""
        self.spread: float | None = None
        """For a regression, the target's sum of squares about its mean."""
        if conditions.classes:
            sizes = np.bincount(y_true)
            outputs = [1] if len(sizes) == 2 else np.argsort(-sizes)[:_MOST_CLASSES].tolist()
            self.sums = {output: np.bincount(cell, weight * (y_true == output)) for output in outputs}
        else:
            mean = np.average(y_true, weights=weight)
            self.sums = {0: np.bincount(cell, weight * (y_true - mean))}
            self.priors, self.spread = self.priors - mean, float(weight @ (y_true - mean) ** 2)
        self.numbers = [
            c.row_values()[lattice.rows.example] if c.ordered else None for c in lattice.problem.columns
        ]

    def score(self, node: Node) -> float | None:
        """None if `node` does not meet the settings."""
        group = self.lattice.groups(node)
        if (out := self.lattice.suppressed_if_permitted(node, group)) is None:
            return None
        # As in the protocol, a suppressed row trains nothing, and is tested as each column's mean or mode.
        typical = self._typical(node, out) if out.any() else out
        stand_in = group[typical.argmax()] if typical.any() else group.max() + 1
        slot = np.where(out, stand_in, group)[self.pattern].astype(np.int64) * self.folds + self.fold
        size = (int(group.max()) + 2) * self.folds
        trains = ~out[self.pattern]

        def others(weight: np.ndarray) -> np.ndarray:
            held = np.bincount(slot, weight, size).reshape(-1, self.folds)
            return held.sum(axis=1, keepdims=True) - held

        seen, tested, scores = others(trains * self.count), np.bincount(slot, self.count, size), []
        used = tested > 0
        for output, sums in self.sums.items():
            guess = (others(trains * sums) + _SMOOTHING * self.priors[:, output]) / (seen + _SMOOTHING)
            guess, total = guess.ravel()[used], np.bincount(slot, sums, size)[used]
            if self.spread is None:
                scores.append(_auc(guess, total, tested[used] - total))
            else:
                scores.append(float(guess @ (2 * total - guess * tested[used])) / self.spread)
        return float(np.mean(scores))

    def _typical(self, node: Node, out: np.ndarray) -> np.ndarray:
        """The distinct rows of the class, if any, into which imputation puts a suppressed row."""
        typical = ~out
        for level, numbers in zip(self.lattice.at(node), self.numbers, strict=True):
            weight = self.lattice.weight * (~out & (level.code > 0))
            if not weight.any():
                continue
            if numbers is None:
                code = np.bincount(level.code, weight).argmax()
            else:
                gap = np.abs(numbers - np.nansum(numbers * weight) / weight.sum())
                code = level.code[np.where(weight > 0, np.nan_to_num(gap, nan=np.inf), np.inf).argmin()]
            typical = typical & (level.code == code)
        return typical


def _auc(score: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> float:
    tie = np.unique(score, return_inverse=True)[1]
    positive, negative = np.bincount(tie, positive), np.bincount(tie, negative)
    return float((positive * (np.cumsum(negative) - negative / 2)).sum() / (positive.sum() * negative.sum()))


def _rank(lattice: Lattice, proxy: Proxy, start: Node) -> tuple[dict[Node, float], bool]:
    """The proxy's score of the nodes that meet the settings, and whether that is all of them."""
    progress = part(lattice.problem.progress, 0, 2)
    budget = min(max(_MOST_WORK // (proxy.cells * len(proxy.sums)), 200), _MOST_RANKED)
    scores: dict[Node, float] = {}
    tried: set[Node] = set()

    def visit(node: Node) -> None:
        if len(tried) % 10 == 0:
            progress(len(tried) / min(budget, lattice.size), "Ranking the generalisations for the target")
        tried.add(node)
        if (score := proxy.score(node)) is not None:
            scores[node] = score

    if lattice.size <= budget:
        # Coarse nodes come first. Below one that has too many small classes, none needs a look.
        hopeless: set[Node] = set()
        for node in product(*(range(height, -1, -1) for height in lattice.top)):
            if any(above in hopeless for above in _neighbours(node, lattice.top, (1,))):
                hopeless.add(node)
                continue
            visit(node)
            if node not in scores and not lattice.permits(lattice.surely_suppressed(lattice.groups(node))):
                hopeless.add(node)
        return scores, True

    visit(start)
    visit(lattice.top)
    beam = [start, lattice.top]
    expanded: set[Node] = set()
    idle = 0
    while beam and len(tried) < budget and idle < _PATIENCE:
        expanded.update(beam)
        before = _best(scores)
        for node in beam:
            for near in _neighbours(node, lattice.top, range(-max(lattice.top), max(lattice.top) + 1)):
                if near not in tried and len(tried) < budget:
                    visit(near)
        beam = sorted(scores.keys() - expanded, key=lambda node: (-scores[node], node))[:_BEAM]
        idle = idle + 1 if _best(scores) == before else 0
    return scores, False


def _best(scores: dict[Node, float]) -> list[Node]:
    return sorted(scores, key=lambda node: (-scores[node], sum(node), node))[:SHORTLIST]


def _neighbours(node: Node, top: Node, steps: range | tuple[int, ...]) -> list[Node]:
    """The nodes that differ from `node` in one column, by one of `steps` levels."""
    return [
        (*node[:column], level + step, *node[column + 1 :])
        for column, level in enumerate(node)
        for step in steps
        if step and 0 <= level + step <= top[column]
    ]
