"""The Learn page's lessons, on a dozen invented rows, worked by the product's own code."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.disclosure.result import Risk
from utility_core.prediction.dataset import Rows
from utility_core.prediction.metrics import Scores, score_predictions
from utility_core.rules.baskets import Baskets
from utility_core.rules.hiding import Hiding, hide
from utility_core.rules.rule import Intervals, Rule, measure
from utility_core.rules.thresholds import Thresholds
from utility_core.tables.original import Original
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table, group_rows

PEOPLE = pd.DataFrame(
    {
        "age": [22, 25, 29, 33, 36, 41, 46, 50, 54, 59, 63, 68],
        "weight": [58, 84, 66, 92, 61, 77, 70, 98, 64, 88, 73, 95],
        "diabetes": ["no", "no", "no", "yes", "no", "no", "no", "yes", "no", "yes", "yes", "yes"],
    }
)
# What an imagined model says of each of the twelve.
CHANCES = np.array([0.04, 0.33, 0.12, 0.42, 0.18, 0.56, 0.27, 0.81, 0.47, 0.72, 0.63, 0.93])
ILL = (PEOPLE["diabetes"] == "yes").to_numpy()
LEAK_K = 3
_VISITS = [f"{day} May" for day in (2, 6, 2, 6, 13, 6, 16, 20, 16, 9, 23, 13)]
EPSILONS = (0.1, 0.3, 1.0, 3.0, 10.0)

SECRET = Rule.of(["coffee"], ["pills"])
THRESHOLDS = Thresholds.of("0.3", "0.7", "0.1")
_BASKETS = (
    "bread coffee pills, coffee pills, bread milk, coffee milk pills tea, bread tea, coffee milk pills, "
    "milk pills, bread coffee, bread milk tea, bread coffee milk pills, tea, bread coffee pills tea"
)


@dataclass(frozen=True, eq=False)
class Blurred:
    table: pd.DataFrame
    """The release, with each row's equivalence class."""
    risk: Risk
    loss: float


def _blur(rows: pd.DataFrame, k: int) -> Blurred:
    """The table keeps the index of `rows`, which is each row's person."""
    roles = Roles(quasi_identifiers=("age", "weight"), sensitive=("diabetes",))
    original = Original(Table.from_frame(rows.reset_index(drop=True), "people"), roles)
    made = make_release(original, make_method(method="mondrian", k=k))
    group = group_rows([made.table.codes(name) for name in roles.quasi_identifiers])[0]
    table = made.table.frame.astype(str).assign(**{"class": group + 1}).set_index(rows.index)
    return Blurred(table, made.risk, made.quality.granularity_loss or 0.0)


@cache
def blurred(k: int) -> Blurred:
    return _blur(PEOPLE, k)


@dataclass(frozen=True, eq=False)
class Leak:
    release: Blurred
    given_away: np.ndarray
    """Shape (n_people,). Whether every row that could be that person's has the same diagnosis."""


@cache
def leak(visit_day: bool, repeated: bool) -> Leak:
    """A file with k = 3 that may also hold the day of the visit, or three rows for each person."""
    rows = PEOPLE.assign(visit=_VISITS) if visit_day else PEOPLE
    release = _blur(rows.loc[rows.index.repeat(LEAK_K if repeated else 1)], LEAK_K)
    known = ["class", "visit"] if visit_day else ["class"]
    certain = release.table.groupby(known)["diabetes"].transform("nunique") == 1
    return Leak(release, certain.groupby(level=0).all().to_numpy())


def noisy_count(true_count: int, epsilon: float, published: np.ndarray) -> np.ndarray:
    """The chance of each `published` count under the geometric mechanism (Ghosh and others)."""
    return np.tanh(epsilon / 2) * np.exp(-epsilon * np.abs(published - true_count))


def mean_error(epsilon: float) -> float:
    """How far that mechanism's count is from the truth, on average."""
    return float(1 / np.sinh(epsilon))


def _scores(chances: np.ndarray, ill: np.ndarray, flagged: np.ndarray) -> Scores:
    rows = Rows(np.arange(len(ill)), ill.astype(int))
    probabilities = np.column_stack([1 - chances, chances])
    return score_predictions(probabilities, rows, ("no", "yes"), predicted=flagged.astype(int)).scores


def at_threshold(threshold: float) -> Scores:
    return _scores(CHANCES, ILL, threshold <= CHANCES)


def always_no(ill: int) -> Scores:
    """The scores of calling everyone healthy, when `ill` of the twelve are not."""
    count = len(PEOPLE)
    return _scores(np.zeros(count), np.arange(count) < ill, np.zeros(count, bool))


@cache
def _hiding() -> tuple[Baskets, Hiding]:
    baskets = Baskets.from_lists(basket.split() for basket in _BASKETS.split(","))
    return baskets, hide(baskets, [SECRET], "gih", THRESHOLDS)


def hiding_steps() -> int:
    return len(_hiding()[1].marks)


@dataclass(frozen=True, eq=False)
class Step:
    baskets: Baskets
    intervals: Intervals
    marked: tuple[int, str] | None
    """The basket, from 1, and the item that this step made unknown."""


def hiding_step(step: int) -> Step:
    baskets, hiding = _hiding()
    now, marks = baskets.marked(hiding.marks.first(step)), hiding.marks
    marked = (int(marks.rows[step - 1]) + 1, baskets.items[marks.items[step - 1]]) if step else None
    return Step(now, measure(now, SECRET), marked)
