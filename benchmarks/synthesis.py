"""What `cart`, `dp` and `local-suppression` keep, and how fast they are, as ratios of CPU time in one run.

python -m benchmarks.synthesis [utility] [suppression] [speed] [growth] [--runs N]
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

import utility_core
from benchmarks.adult import ORIGINAL, QUASI_IDENTIFIERS, RELEASE, ROLES, TARGET, frames
from benchmarks.anonymize import adult, drawn, judged
from benchmarks.timing import SHARED, machine, timed
from utility_core.anonymization.make import MadeRelease, make_release
from utility_core.anonymization.methods import make_method
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table

METHODS = ("cart", "dp", "local-suppression")
SPLITS, TRAINING_ROWS = 5, 20_000
FLOORS = {"cart leaf=10": 0.992, "dp ε=0.1": 0.882, "dp ε=1": 0.957, "dp ε=10": 0.979}
"""The shares of AUC gain that the first release kept, each the mean of five runs."""
SDCMICRO_SECONDS = 56


def make(table: Table, roles: Roles, method: str, **parameters: float) -> MadeRelease:
    return make_release(Original(table, roles), make_method(method, **parameters))


def _gain(train: pd.DataFrame, test: pd.DataFrame) -> float:
    """The AUC above chance of scikit-learn's gradient boosting. Blanks are missing values."""

    def predictors(frame: pd.DataFrame) -> pd.DataFrame:
        texts = frame.drop(columns=TARGET).astype(str)
        coded = {name: test[name].cat.categories.get_indexer(texts[name]) for name in texts if name != "age"}
        return pd.DataFrame(coded).replace(-1, np.nan).assign(age=pd.to_numeric(texts["age"]).to_numpy())

    train = train[train[TARGET] != ""]
    x_train = predictors(train)
    model = HistGradientBoostingClassifier(categorical_features=x_train.columns != "age", random_state=0)
    model.fit(x_train, train[TARGET] == ">50K")
    return roc_auc_score(test[TARGET] == ">50K", model.predict_proba(predictors(test))[:, 1]) - 0.5


def utility(repeats: int) -> bool:
    """So many runs on each of five random splits of Adult. A mean has fallen if it is two errors lower."""
    frame, found = frames()[0], []
    methods = [make_method("cart", leaf_size=size) for size in (10, 100)]
    methods += [make_method("dp", epsilon=epsilon) for epsilon in (0.1, 1, 10)]
    for run in range(SPLITS):
        order = np.random.default_rng(run).permutation(len(frame))
        train, test = (
            frame.iloc[order[:TRAINING_ROWS]].reset_index(drop=True),
            frame.iloc[order[TRAINING_ROWS:]],
        )
        original, whole = Original(Table.from_frame(train, "adult"), ROLES), _gain(train, test)
        for method in methods * repeats:
            made = make_release(original, method)
            found.append((method.name, _gain(made.table.frame, test) / whole, made.risk.status == "stop"))
    runs = pd.DataFrame(found, columns=["method", "kept", "stops"]).groupby("method", sort=False)
    kept = runs["kept"].agg(["mean", "sem", "min", "max"]).join(runs["stops"].sum())
    print(kept.round(4))
    met = []
    for name, floor in FLOORS.items():
        mean, error, stops = (kept[column][name] for column in ("mean", "sem", "stops"))
        what = f"{name}: % of AUC gain kept, not clearly below {100 * floor:.1f}, with no stop"
        met.append(judged(what, 100 * mean, mean + 2 * error >= floor and not stops))
    return all(met)


def suppression() -> bool:
    table = read_table(SHARED / "survey" / "nhanes_adults.csv.gz")
    roles = Roles(quasi_identifiers=("Gender", "Age", "Race1", "Education", "MaritalStatus"))
    for k in (3, 5):
        made = make(table, roles, "local-suppression", k=k)
        cells = made.output.details["blanked_cells"]
        seconds = timed(partial(make, table, roles, "local-suppression", k=k), 3).cpu
        print(f"NHANES, k={k}: {cells:,} cells, {made.risk.suppressed_rows} whole rows, {seconds:.2f} s CPU")
    share = seconds / SDCMICRO_SECONDS
    return all(
        [
            judged("cells / 8,000, at most 1", cells / 8000, cells <= 8000),
            judged("time / sdcMicro's recorded time, at most 0.1", share, share <= 0.1),
        ]
    )


def speed() -> bool:
    """Neither side is timed importing or compiling. A release's time includes its cheap risk checks."""
    table, met = adult(), []
    evaluate = partial(utility_core.evaluate, target=TARGET, quasi_identifiers=QUASI_IDENTIFIERS, jobs=1)
    evaluate(*frames(1000))
    evaluation = timed(partial(evaluate, ORIGINAL, RELEASE)).cpu
    for method in METHODS:
        make(drawn(1000), ROLES, method)
        ours = timed(partial(make, table, ROLES, method), 3).cpu
        what = f"{method}: {ours:.2f} s / one default evaluation, {evaluation:.2f} s; at most 1"
        met.append(judged(what, ours / evaluation, ours <= evaluation))
    return all(met)


def growth() -> bool:
    roles, met = Roles(quasi_identifiers=(*QUASI_IDENTIFIERS, "pay"), target=TARGET), []
    tables = drawn(100_000), drawn(1_000_000)
    for method in METHODS:
        make(drawn(1000), roles, method)
        small, large = (timed(partial(make, table, roles, method)).cpu for table in tables)
        what = f"{method}: {small:.2f} s at 100,000 rows, {large:.2f} s at a million; at most 15 times"
        met.append(judged(what, large / small, large <= 15 * small))
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--runs", type=int, default=4, help="on each split, for the utility (default: 4)")
    arguments = parser.parse_args()
    parts = {"utility": lambda: utility(arguments.runs)} | {
        part.__name__: part for part in (suppression, speed, growth)
    }
    chosen = arguments.parts or list(parts)
    if set(chosen) - set(parts):
        parser.error(f"choose from {', '.join(parts)}")
    print(machine())
    met = [parts[name]() for name in chosen]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
