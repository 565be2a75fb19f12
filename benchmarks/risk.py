"""How well planted copies are found, how often a false alarm is raised, and what it costs.

python -m benchmarks.risk [ladder] [stops] [anonymeter] [scaling] [cost] [--seeds N]
                          [--anonymeter-python PATH]

Anonymeter pins an old numpy, so it needs an environment of its own:
python -m venv ../anonymeter && ../anonymeter/bin/pip install anonymeter==1.1.0
"""

import argparse
import json
import resource
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import utility_core
from benchmarks import adult
from benchmarks.people import nhanes, release_of, run, whole_adult
from benchmarks.timing import SHARED, timed
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.assessment import Assessment
from utility_core.disclosure.risk import measure_risk
from utility_core.prediction.runner import Runner
from utility_core.provenance.infer import provenance_of
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release

SHARES = (0, 0.05, 0.5, 1)
NOISE = 0.05
ANONYMETER = """
import json, sys, time
import numpy as np, pandas as pd
from anonymeter.evaluators import InferenceEvaluator, LinkabilityEvaluator, SinglingOutEvaluator

folder, secret, *known = sys.argv[1:]
ori, syn, control = (pd.read_csv(f"{folder}/{name}.csv") for name in ("original", "release", "holdout"))
numbers = dict.fromkeys(ori.select_dtypes("number"), float)
texts = dict.fromkeys(ori.columns.difference(list(numbers)), object)
ori, syn, control = (table.astype(numbers | texts) for table in (ori, syn, control))
tables = {"ori": ori, "syn": syn, "control": control}
others = [name for name in ori if name not in known]
np.random.seed(0)
start = time.process_time()
risks = [
    SinglingOutEvaluator(**tables, n_attacks=1000, seed=0).evaluate(),
    LinkabilityEvaluator(**tables, n_attacks=1000, aux_cols=(known, others), n_neighbors=10)
    .evaluate(n_jobs=1),
    InferenceEvaluator(**tables, n_attacks=1000, aux_cols=[c for c in ori if c != secret], secret=secret)
    .evaluate(n_jobs=1),
]
print(json.dumps([[float(own.risk().value) for own in risks], time.process_time() - start]))
"""


def rungs(own: pd.DataFrame, fresh: pd.DataFrame, seed: int) -> Iterator[tuple[float, str, pd.DataFrame]]:
    random = np.random.default_rng(seed)

    def shuffled(*parts: pd.DataFrame) -> pd.DataFrame:
        return pd.concat(parts).sample(frac=1, random_state=random).reset_index(drop=True)

    for share in SHARES:
        count = round(share * len(own))
        exact = pd.concat([own[:count], fresh[count:]], ignore_index=True)
        noised = exact.copy()
        for name in own.select_dtypes("number"):
            noised[name] = (exact[name] + random.normal(0, NOISE * own[name].std(), len(exact))).round(4)
        junk = pd.DataFrame({name: random.choice(fresh[name].to_numpy(), 3 * len(own)) for name in own})
        yield share, "exact", exact
        yield share, "shuffled", shuffled(exact)
        yield share, "repeated", shuffled(*[exact] * 5)
        yield share, "padded", shuffled(exact, junk)
        yield share, "noised", shuffled(noised)
        yield share, "noised, padded", shuffled(noised, junk)


def ladder(args: argparse.Namespace) -> None:
    for source in (nhanes(), whole_adult()):
        found: dict[tuple[float, str], list[float]] = defaultdict(list)
        alarms: dict[tuple[float, str], int] = defaultdict(int)
        members = 0
        for seed in range(args.seeds):
            own, fresh, holdout = source.samples(3, seed)
            original = source.original(own, holdout)
            for share, form, frame in rungs(own, fresh, seed):
                release = release_of(frame, original)
                risk = Assessment(release).checks()
                assert risk.own_row_share
                found[share, form].append(risk.own_row_share.estimate)
                alarms[share, form] += any(finding.code == "copied_rows" for finding in risk.findings)
                if (share, form) == (0, "shuffled"):
                    members += utility_core.risk(release).to_dict()["membership_advantage"]["low"] > 0
        print(f"{source.name}, {source.rows:,} rows, {args.seeds} seeds")
        for (share, form), shares in found.items():
            print(
                f"  {share:4.2f} {form:15} own rows {np.mean(shares):.3f} ({min(shares):.3f} to "
                f"{max(shares):.3f}), copied_rows in {alarms[share, form]}"
            )
        print(f"  A fresh sample has a membership advantage in {members}", flush=True)


def stops(args: argparse.Namespace) -> None:
    original = Original(read_table(adult.ORIGINAL), adult.ROLES)
    releases = [Release(read_table(path), original) for path in sorted((SHARED / "arx").glob("*.csv.gz"))]
    for method in ("mondrian", "mdav"):
        releases += [make_release(original, make_method(method=method, k=k)).release for k in (2, 5, 25)]
    stopped = [release.name for release in releases if Assessment(release).checks().status == "stop"]
    print(f"Of {len(releases)} k-anonymous releases of Adult, {len(stopped)} have a stop", *stopped)


def anonymeter(args: argparse.Namespace) -> None:
    """One seed of each share, shuffled, and the noised whole copy."""
    for source in (nhanes(), whole_adult()):
        own, fresh, holdout = source.samples(3, 0)
        errors, ours, theirs = [], 0.0, 0.0
        for share, form, frame in rungs(own, fresh, 0):
            if form != "shuffled" and (share, form) != (1, "noised"):
                continue
            roles: dict[str, Any] = {
                "quasi_identifiers": source.quasi_identifiers,
                "sensitive": source.sensitive,
            }
            check = partial(utility_core.risk, frame, original=own, holdout=holdout, **roles)
            estimate = check().to_dict()["own_row_share"]["estimate"]
            ours += timed(check).cpu
            with tempfile.TemporaryDirectory() as folder:
                for name, table in {"original": own, "release": frame, "holdout": holdout}.items():
                    adult.write(table, Path(folder) / f"{name}.csv")
                command = [args.anonymeter_python, "-c", ANONYMETER, folder, source.sensitive]
                printed = subprocess.check_output([*command, *source.quasi_identifiers], text=True)
            risks, cpu = json.loads(printed.splitlines()[-1])
            theirs += cpu
            errors.append(np.abs(np.array([estimate, *risks]) - share))
            print(f"  {source.name} {share:4.2f} {form:9}", np.round([estimate, *risks], 2), flush=True)
        print(
            f"{source.name}: mean absolute error of own rows, singling out, linkability and inference "
            f"{np.mean(errors, axis=0).round(3)}; {ours:.1f} s CPU against {theirs:.1f} ({ours / theirs:.3f})"
        )


def scaling(args: argparse.Namespace) -> None:
    """Every check, on people drawn column by column from NHANES, of whom half are copied."""
    source, random, times = nhanes(), np.random.default_rng(0), []

    def drawn(rows: int) -> pd.DataFrame:
        frame = source.frame.astype("category")
        return pd.DataFrame(
            {name: frame[name].array.take(random.integers(len(frame), size=rows)) for name in frame}
        )

    for rows in (1000, 10_000, 100_000, 1_000_000):
        own = drawn(rows)
        release = pd.concat([own[: rows // 2], drawn(rows // 2)]).sample(frac=1, random_state=0)
        subject = release_of(release, source.original(own, drawn(rows // 10)))
        times.append(timed(partial(utility_core.risk, subject)).cpu)
        if rows > 1000:  # the first loads the compiled search
            ratio = f", {times[-1] / times[-2]:.1f} times the last" if len(times) > 2 else ""
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            print(f"{rows:>9,} rows: {times[-1]:.2f} s CPU{ratio}; peak {peak:.2f} GB", flush=True)


def cost(args: argparse.Namespace) -> None:
    """The findings of a paired release, beside its default evaluation."""
    original = Original(read_table(adult.ORIGINAL), adult.ROLES)
    tables = [read_table(adult.RELEASE)]
    tables += [
        make_release(original, make_method(method=m), secret="s").release.source for m in ("noise", "cart")
    ]
    releases = [Release(table, original) for table in tables]
    for release in releases:
        Assessment(release).checks()  # pairs it, and loads the compiled search
    utility_core.evaluate(original, releases[0], jobs=Runner(jobs=1))
    for table, release in zip(tables, releases, strict=True):
        whole = timed(partial(utility_core.evaluate, original, release, jobs=Runner(jobs=1))).cpu
        findings = timed(partial(lambda table: measure_risk(provenance_of(table)), release), 3).cpu
        print(
            f"{table.name}: findings {findings:.3f} s CPU, evaluation {whole:.2f} s ({findings / whole:.3f})"
        )


if __name__ == "__main__":
    parts = ladder, stops, anonymeter, scaling, cost
    run(__doc__, *parts, seeds=20, anonymeter_python="../anonymeter/bin/python")
