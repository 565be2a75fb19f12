"""`dp` on NIST's census excerpt: its marginal score, and its CPU time as a ratio within one run.

python -m benchmarks.private [score] [speed] [width] [--runs N]
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

import utility_core
from benchmarks.adult import ORIGINAL, QUASI_IDENTIFIERS, RELEASE, TARGET, frames
from benchmarks.anonymize import judged
from benchmarks.census import CENSUS
from benchmarks.timing import machine, timed
from utility_core.anonymization.make import MadeRelease, make_release
from utility_core.anonymization.methods import make_method
from utility_core.api.arguments import TableArguments, read_original
from utility_core.assessment import Assessment
from utility_core.tables.constraints.constraint import declared_constraints, impossible
from utility_core.tables.original import Original
from utility_core.tables.release import Release

TABLE = CENSUS / "national2019.csv.gz"
ROLES: TableArguments = {"quasi_identifiers": ["AGEP", "SEX", "MSP", "RAC1P", "PUMA"]}
CODEBOOK: TableArguments = {"codebook": CENSUS / "codebook.json"}
TARGETS = ((1, True, 920), (10, True, 965), (1, False, 890))


def make(original: Original, epsilon: float) -> MadeRelease:
    return make_release(original, make_method("dp", epsilon=epsilon))


def score(runs: int) -> bool:
    """Every release is scored with the codebook, so that the bands are the same."""
    met, described = [], read_original(TABLE, ROLES | CODEBOOK)
    for epsilon, codebook, target in TARGETS:
        original = described if codebook else read_original(TABLE, ROLES)
        scores, broken, stops = [], 0, 0
        for _ in range(runs):
            made = make(original, epsilon)
            release = made.release if codebook else Release(made.table, described)
            marginal = Assessment(release).resemblance().marginal_score
            assert isinstance(marginal, float)
            scores.append(marginal)
            broken += impossible(
                declared_constraints(described), release.column, described.column, made.table.rows
            ).sum()
            stops += bool(made.risk.stops)
        mean = float(np.mean(scores))
        what = (
            f"ε = {epsilon}, {'with the' if codebook else 'no'} codebook: "
            f"{min(scores):.0f} to {max(scores):.0f}, "
            f"{broken / runs:,.0f} impossible rows a run, {stops} stops; mean score, at least {target}"
        )
        met.append(judged(what, mean, mean >= target and not stops and not (codebook and broken)))
    return all(met)


def speed() -> bool:
    """Neither side is timed importing or compiling."""
    evaluate = partial(utility_core.evaluate, target=TARGET, quasi_identifiers=QUASI_IDENTIFIERS, jobs=1)
    evaluate(*frames(1000))
    evaluation, met = timed(partial(evaluate, ORIGINAL, RELEASE)).cpu, []
    adult = read_original(ORIGINAL, {"quasi_identifiers": QUASI_IDENTIFIERS, "target": TARGET})
    census = read_original(TABLE, ROLES | CODEBOOK)
    make(adult, 0.1)
    for name, original, epsilon, most in (
        ("Adult", adult, 1, 1),
        ("census", census, 1, 5),
        ("census", census, 10, 5),
    ):
        ours = timed(partial(make, original, epsilon)).cpu
        what = f"{name}, ε = {epsilon}: {ours:.2f} s / one evaluation, {evaluation:.2f} s; at most {most}"
        met.append(judged(what, ours / evaluation, ours <= most * evaluation))
    return all(met)


def width() -> bool:
    """Ten copies of the columns side by side, each with its rows in another order."""
    frame = pd.read_csv(TABLE, dtype=str, keep_default_na=False)
    copies = [
        frame.sample(frac=1, random_state=n, ignore_index=True).add_suffix(f"_{n}") for n in range(1, 10)
    ]
    narrow, wide = (read_original(table, ROLES) for table in (frame, pd.concat([frame, *copies], axis=1)))
    make(read_original(frame[ROLES["quasi_identifiers"]], ROLES), 1)
    shares: list[float] = []
    once = timed(partial(make, narrow, 1)).cpu
    tenfold = timed(lambda: make_release(wide, make_method("dp"), progress=lambda s, _: shares.append(s))).cpu
    print(f"Progress in steps of at most {np.diff(shares).max():.0%}.")
    what = f"{once:.2f} s for 24 columns, {tenfold:.2f} s for 240; at most 15 times"
    return judged(what, tenfold / once, tenfold <= 15 * once)


def main() -> None:
    parts: dict[str, Callable[[], bool]] = {
        "score": lambda: score(arguments.runs),
        "speed": speed,
        "width": width,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--runs", type=int, default=5, help="for each score")
    arguments = parser.parse_args()
    if set(arguments.parts) - set(parts):
        parser.error(f"choose from {', '.join(parts)}")
    print(machine())
    met = [parts[name]() for name in arguments.parts or parts]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
