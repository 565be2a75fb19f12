"""Anonymisation's speed targets, as ratios of CPU time within one run.

python -m benchmarks.anonymize [anjana] [scaling] [sweep] [quality] [wide] [--anjana-python PATH]

anjana pins other versions of numpy and pandas, so it needs an environment of its own:
python -m venv ../anjana && ../anjana/bin/pip install anjana==1.2.3
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.adult import ORIGINAL, QUASI_IDENTIFIERS, RELEASE, ROLES
from benchmarks.timing import SHARED, machine, timed
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import METHODS, make_method
from utility_core.evaluation.plan import evaluate_releases
from utility_core.prediction.conditions import Conditions
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.engines import Fit, make_learner
from utility_core.prediction.runner import Runner
from utility_core.prediction.task import PredictionTask
from utility_core.sweeps.grid import Grid
from utility_core.sweeps.run import run_sweep
from utility_core.tables.formats.read import read_table
from utility_core.tables.hierarchies.hierarchy import Hierarchy, read_hierarchy
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table

FOREST = ClassificationConfig(active_models=["random_forest"])
SKEW = (0.4, 0.2, 0.15, 0.1, 0.07, 0.05, 0.02, 0.01)
ANJANA = """
import statistics, sys, time
import pandas as pd
from anjana.anonymity import k_anonymity

folder, *qis = sys.argv[1:]
times = []
for _ in range(5):
    data = pd.read_csv(f"{folder}/adult.csv.gz", sep=";")
    files = {qi: pd.read_csv(f"{folder}/adult_hierarchy_{qi}.csv", sep=";", header=None) for qi in qis}
    started = time.process_time()
    release = k_anonymity(data, [], qis, 10, 5, {qi: dict(file) for qi, file in files.items()})
    times.append(time.process_time() - started)
print(statistics.median(times), len(data) - len(release))
"""


def adult() -> Table:
    return read_table(ORIGINAL)


def hierarchies() -> dict[str, Hierarchy]:
    return {name: read_hierarchy(SHARED / f"adult/adult_hierarchy_{name}.csv") for name in QUASI_IDENTIFIERS}


def judged(what: str, ratio: float, met: bool) -> bool:
    print(f"{what}: {ratio:.2f} ({'met' if met else 'MISSED'})")
    return met


def against_anjana(python: str) -> bool:
    """Neither side is timed reading files. Ours includes the search for the optimum and the final check."""
    command = [python, "-c", ANJANA, str(SHARED / "adult"), *QUASI_IDENTIFIERS]
    theirs, dropped = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-2:]
    table, given = adult(), hierarchies()
    suppressed = make_release(Original(table, ROLES, given), make_method(k=10)).risk.suppressed_rows
    ours = timed(lambda: make_release(Original(table, ROLES, given), make_method(k=10)), 5).cpu
    print(
        f"k=10: anjana {float(theirs):.2f} s, {dropped} rows dropped; ours {ours:.3f} s, {suppressed} "
        "suppressed"
    )
    return judged("anjana / ours, at least 5", float(theirs) / ours, float(theirs) >= 5 * ours)


def drawn(rows: int) -> Table:
    """Adult's rows drawn with replacement, with a number of their own so that few are alike."""
    random, table = np.random.default_rng(0), adult()
    frame = table.frame.iloc[random.integers(0, table.rows, rows)].reset_index(drop=True)
    return Table.from_frame(frame.assign(pay=pd.Series(random.lognormal(10, 0.6, rows).round())), "drawn")


def scaling() -> bool:
    roles, tables = Roles(quasi_identifiers=(*QUASI_IDENTIFIERS, "pay")), [drawn(30_000), drawn(300_000)]

    def make(table: Table, method: str) -> None:
        make_release(Original(table, roles), make_method(method=method, k=10), secret="benchmark")

    met = []
    for method in (key for key, own in METHODS.items() if own.keeps_rows):
        make(drawn(1000), method)
        small, large = (
            timed(partial(make, tables[0], method), 3).cpu,
            timed(partial(make, tables[1], method)).cpu,
        )
        what = f"{method}: {small:.2f} s at 30,000 rows, {large:.2f} s at 300,000; at most 15 times"
        met.append(judged(what, large / small, large <= 15 * small))
    return all(met)


def sweep() -> bool:
    table, given = adult(), hierarchies()
    grid = Grid(parameters={"k": (2, 3, 5, 10, 15, 25, 50, 100, 250, 500)})
    run_sweep(
        Original(table.take(np.arange(500)), ROLES), Grid(parameters={"k": (5,)}), ClassificationConfig()
    )  # compiles
    ours = timed(lambda: run_sweep(Original(table, ROLES, given), grid, ClassificationConfig()))
    original = Original(table, ROLES)
    release = Release(read_table(RELEASE), original)
    conditions = Conditions(PredictionTask(original), FOREST.replace(engine="reference"))
    learner = make_learner(conditions.config, "random_forest", conditions.classes)
    tasks = [Fit(dataset, learner, "") for dataset in (conditions.input, conditions.output(release).dataset)]
    before, after = (timed(partial(Runner().run, [task])).cpu for task in tasks)
    print(f"{len(grid.settings(original))} releases and the input, all models: {ours}")
    print(f"reference forest: {before:.2f} s CPU for the input, {after:.2f} s for one release's output")
    print(f"sweep / that output alone: {ours.cpu / after:.2f}")
    whole = before + after
    return judged("sweep / that evaluation of one release, below 1", ours.cpu / whole, ours.cpu < whole)


def quality() -> bool:
    original, runner, met = Original(adult(), ROLES, hierarchies()), Runner(), []
    for k in (2, 5, 10, 25, 100):
        releases = [make_release(original, make_method(k=k, for_target=True)).release]
        for name in (f"adult_k{k}.csv.gz", f"adult_k{k}_classification_model.csv.gz"):
            releases.append(Release(read_table(SHARED / "arx" / name), original))
        results = evaluate_releases(original, releases, FOREST, runner=runner).releases
        ours, default, its_model = (
            -r.classifiers["random_forest"].differences["auc"].estimate for r in results
        )
        what = f"k={k}: AUC lost {ours:.4f}, ARX {default:.4f}, ARX's classification model {its_model:.4f}"
        met.append(judged(f"{what}; ours / ARX", ours / default, ours <= default / 2 and ours < its_model))
    return all(met)


def wide() -> bool:
    """Whole commands on 5,000 rows of many quasi-identifiers, a fifth of whose cells are blank."""
    random, rows, met = np.random.default_rng(0), 5000, []
    frame = pd.DataFrame(
        {
            f"q{n}": random.integers(0, 100, rows) if n % 2 else random.choice(list("abcdefgh"), rows, p=SKEW)
            for n in range(20)
        }
    )
    outcome = np.where(frame["q1"] + 40 * (frame["q0"] == "a") + random.normal(0, 30, rows) > 70, "yes", "no")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "wide.csv")
        frame.astype(str).mask(random.random(frame.shape) < 0.2).assign(y=outcome).to_csv(source, index=False)

        def cpu(columns: int, *flags: str) -> float:
            command = [
                sys.executable,
                "-m",
                "utility_core",
                "anonymize",
                source,
                "--out",
                Path(folder, "r.csv"),
            ]
            before = sum(os.times()[2:4])
            qi = ",".join(frame.columns[:columns])
            subprocess.run([*command, "--qi", qi, *flags], check=True, capture_output=True)  # type: ignore[list-item]
            return sum(os.times()[2:4]) - before

        cpu(3, "--target", "y")  # compiles
        for columns, flags, most in ((12, (), 3), (20, ("--target", "y"), 10)):
            mondrian, ours = cpu(columns, "--method", "mondrian"), cpu(columns, *flags)
            what = (
                f"{columns} columns {' '.join(flags)}: full-domain {ours:.1f} s / Mondrian {mondrian:.1f} s"
            )
            met.append(judged(f"{what}, at most {most}", ours / mondrian, ours <= most * mondrian))
    return all(met)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--anjana-python", metavar="PATH", help="the Python of anjana's environment")
    args = parser.parse_args()
    parts = {
        "anjana": lambda: against_anjana(args.anjana_python),
        "scaling": scaling,
        "sweep": sweep,
        "quality": quality,
        "wide": wide,
    }
    chosen = args.parts or list(parts)
    if set(chosen) - set(parts):
        parser.error(f"choose from {', '.join(parts)}")
    if "anjana" in chosen and not args.anjana_python:
        parser.error("the comparison with anjana needs --anjana-python")
    print(machine())
    met = [parts[name]() for name in chosen]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
