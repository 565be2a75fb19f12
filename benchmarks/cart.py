"""`cart` on the census: its scores, copies, impossible rows and stops, and its CPU time as ratios in one run.

python -m benchmarks.cart [scores] [speed] [--runs N]
"""

import argparse
import json
from functools import partial

import numpy as np
import pandas as pd

import utility_core
from benchmarks.adult import ORIGINAL, QUASI_IDENTIFIERS, RELEASE, TARGET, frames
from benchmarks.anonymize import judged
from benchmarks.timing import SHARED, machine, timed
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.api.arguments import read_original
from utility_core.assessment import Assessment
from utility_core.tables.original import Original
from utility_core.tables.release import Release

CENSUS = SHARED / "census"
KNOWN = ("PUMA", "AGEP", "SEX", "MSP", "HISP", "RAC1P")
NOT_IN_SYNTHPOP = ["DENSITY", "PWGTP", "WGTP"]


def census(year: int) -> pd.DataFrame:
    return pd.read_csv(CENSUS / f"national{year}.csv.gz", dtype=str, keep_default_na=False)


def original(frame: pd.DataFrame, *, codebook: bool, holdout: pd.DataFrame | None = None) -> Original:
    schema = json.loads((CENSUS / "codebook.json").read_text())
    lacking = [field["name"] for field in schema["fields"] if field["name"] not in frame]
    schema["constraints"] = [text for text in schema["constraints"] if not any(n in text for n in lacking)]
    schema["fieldsMatch"] = "superset"
    return read_original(
        frame, {"quasi_identifiers": KNOWN, "codebook": schema if codebook else None, "holdout": holdout}
    )


def copied(real: pd.DataFrame, release: pd.DataFrame) -> float:
    """The share of the real unique rows that the release holds exactly."""
    real, release = (
        frame.astype(str).apply(lambda cells: cells.str.removesuffix(".0")) for frame in (real, release)
    )
    unique = real.drop_duplicates(keep=False)
    return len(unique.merge(release.drop_duplicates())) / len(unique)


def scores(runs: int) -> bool:
    """Every release is judged by the codebook, though it was made without."""
    met = []
    for dropped, target in ((NOT_IN_SYNTHPOP, 982), ([], 975)):
        real, other = (census(year).drop(columns=dropped) for year in (2019, 2018))
        judge, means = original(real, codebook=True), []
        for codebook in (True, False):
            source, found = original(real, codebook=codebook, holdout=other), []
            for _ in range(runs):
                made = make_release(source, make_method("cart"))
                assessment = Assessment(Release(made.table, judge))
                likeness, attack = assessment.resemblance(), made.risk.membership
                assert attack
                found.append(
                    {
                        "score": likeness.marginal_score,
                        "auc": likeness.propensity_auc,
                        "copied": copied(real, made.table.frame),
                        "impossible": assessment.violations().impossible_rows,
                        "stops": len(made.risk.stops),
                        "members_found": attack.true_positive_rate,
                        "false_alarms": attack.false_positive_rate,
                    }
                )
            means.append(pd.DataFrame(found).mean())
            print(
                f"{real.shape[1]} columns, {'with' if codebook else 'no'} codebook:",
                means[-1].round(4).to_dict(),
            )
        print(f"2018 holds {copied(real, other):.2%} of the unique rows.")
        (declared, guessed), worst = means, pd.DataFrame(means).max()
        lost, faults = declared["score"] - guessed["score"], worst["impossible"] + worst["stops"]
        met += [
            judged(f"score, at least {target}", declared["score"], declared["score"] >= target),
            judged("points lost with no codebook, at most 3", lost, lost <= 3),
            judged("% of unique rows copied, at most 1.2", 100 * worst["copied"], worst["copied"] <= 0.012),
            judged("impossible rows and stops, none", faults, not faults),
        ]
    return all(met)


def speed() -> bool:
    """Once each, without imports or compiling. The wide table is ten copies, each shuffled."""
    evaluate = partial(utility_core.evaluate, target=TARGET, quasi_identifiers=QUASI_IDENTIFIERS, jobs=1)
    evaluate(*frames(1000))
    evaluation, real = timed(partial(evaluate, ORIGINAL, RELEASE)).cpu, census(2019)
    copies = (
        real.sample(frac=1, random_state=n).reset_index(drop=True).add_suffix(f"_{n}") for n in range(9)
    )

    def seconds(frame: pd.DataFrame) -> float:
        shares: list[float] = []
        make = partial(
            make_release, method=make_method("cart"), progress=lambda share, _: shares.append(share)
        )
        cpu = timed(lambda: make(original(frame, codebook=False))).cpu
        print(f"{frame.shape}: {cpu:.1f} s, progress in steps of at most {np.diff(shares).max():.0%}")
        return cpu

    seconds(real[::30].reset_index(drop=True))
    narrow, wide = seconds(real), seconds(pd.concat([real, *copies], axis=1))
    return all(
        [
            judged(
                f"census / one default evaluation, {evaluation:.2f} s; at most 5",
                narrow / evaluation,
                narrow <= 5 * evaluation,
            ),
            judged("ten times the columns / the census, at most 15", wide / narrow, wide <= 15 * narrow),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="default: all")
    parser.add_argument("--runs", type=int, default=5, help="for the scores (default: 5)")
    args = parser.parse_args()
    parts = {"scores": partial(scores, args.runs), "speed": partial(speed)}
    if set(args.parts) - set(parts):
        parser.error(f"choose from {', '.join(parts)}")
    print(machine())
    met = [parts[name]() for name in args.parts or parts]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
