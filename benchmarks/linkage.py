"""Risk on releases whose true pairs are known, against simple observers that share no code with the product.

python -m benchmarks.linkage [observers] [narrow] [false_stops] [census] [cost] [--seeds N] [--rows N]
                             [--first-seed N]
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from benchmarks import adult, timing
from benchmarks.people import (
    CENSUS,
    CENSUS_NAMED,
    Source,
    as_text,
    census_sample,
    checked,
    nhanes,
    run,
    whole_adult,
)
from utility_core.anonymization.make import make_release
from utility_core.anonymization.methods import make_method
from utility_core.assessment import Assessment
from utility_core.tables.codebook.schema import read_codebook
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles

RELEASES = ("mostly_ai", "synthpop_cart", "ctgan", "mwem_pgm_e1", "smote", "sdcmicro_pram", "sdcmicro_k6")
STRENGTHS = (
    (0.02, 0.2, 1),
    (0.1, 0.1, 1),
    (0.1, 0.5, 1),
    (0.2, 0.2, 1),
    (0.2, 0.2, 0.5),
    (0.3, 0.3, 1),
    (0.5, 0.5, 1),
)
"""The share of categories replaced, the noise in deviations, and the share of rows kept."""


def tables() -> tuple[Source, ...]:
    return nhanes(), whole_adult(), census_sample()


def narrow_tables() -> Iterator[Source]:
    """A few coarse columns, of as many people as leave as many others."""

    def source(name: str, frame: pd.DataFrame) -> Source:
        return Source(name, frame, len(frame) // 2, tuple(frame.columns[:3]), frame.columns[-1])

    yield source(
        "NHANES", nhanes().frame[["Age", "Gender", "MaritalStatus", "Race1", "BPSysAve", "Diabetes"]]
    )
    names = ["age", "sex", "relationship", "workclass", "education", "hours-per-week", adult.TARGET]
    yield source("Adult", whole_adult().frame[names])
    codes = ["SEX", "MSP", "HISP", "NOC", "OWN_RENT", "INDP_CAT", "EDU", "DREM", "DPHY"]
    frame = pd.read_csv(CENSUS / "national2019.csv.gz", keep_default_na=False, usecols=["AGEP", *codes])
    yield source("Census", as_text(frame, *codes))
    codes = ["urbrur", "roof", "walls", "water", "electcon", "relat", "sex", "hhcivil"]
    yield source(
        "Households",
        as_text(pd.read_csv(timing.SHARED / "survey" / "households.csv.gz"), *codes)[["age", *codes]],
    )


def roughened(own: pd.DataFrame, replaced: float, noise: float, seed: int) -> pd.DataFrame:
    """With that share of categories replaced, and noise in whole numbers that stays within their range."""
    random, columns = np.random.default_rng(seed), {}
    for name, cells in own.items():
        if pd.api.types.is_numeric_dtype(cells):
            noised = cells + random.normal(0, noise * cells.std(), len(own)).round()
            columns[name] = noised.clip(cells.min(), cells.max()).astype(cells.dtype)
        else:
            columns[name] = cells.mask(random.random(len(own)) < replaced, random.choice(cells, len(own)))
    return pd.DataFrame(columns)


def families(own: pd.DataFrame, fresh: pd.DataFrame, seed: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each release's index is its row's row in `own`, or -1."""
    random, size = np.random.default_rng(seed), len(own)
    numbers = list(own.select_dtypes("number"))
    categories = [name for name in own if name not in numbers]

    def each(
        frame: pd.DataFrame, names: list[str], change: Callable[[np.ndarray], np.ndarray]
    ) -> pd.DataFrame:
        return frame.assign(**{name: change(frame[name].to_numpy()) for name in names})

    def noise(frame: pd.DataFrame, strength: float, restored: bool = False) -> pd.DataFrame:
        def change(x: np.ndarray) -> np.ndarray:
            centred = x - x.mean() + random.normal(0, strength * x.std(), len(x))
            return (x.mean() + centred / np.hypot(1, strength * restored)).round(3)

        return each(frame, numbers, change)

    def pram(frame: pd.DataFrame, share: float) -> pd.DataFrame:
        return each(
            frame, categories, lambda x: np.where(random.random(size) < share, random.choice(x, size), x)
        )

    def swap(frame: pd.DataFrame, share: float) -> pd.DataFrame:
        def change(x: np.ndarray) -> np.ndarray:
            rows, chosen = np.arange(size), np.flatnonzero(random.random(size) < share)
            rows[chosen] = random.permutation(chosen)
            return x[rows]

        return each(frame, categories, change)

    def rank_swap(x: np.ndarray) -> np.ndarray:
        ranks = np.argsort(np.lexsort((random.random(size), x)))
        return np.sort(x)[np.argsort(np.argsort(ranks + random.uniform(-0.05, 0.05, size) * size))]

    scaled = ((own[numbers] - own[numbers].mean()) / own[numbers].std()).to_numpy()
    groups = np.argsort(np.argsort(scaled.sum(axis=1), kind="stable")) // 3
    neighbours = np.argsort(cdist(scaled, scaled), axis=1)[np.arange(size), random.integers(1, 6, size)]
    step = random.uniform(0, 0.5, (size, 1))
    invented = fresh.set_axis(np.full(len(fresh), -1))

    yield "noise 10%", noise(own, 0.1)
    yield "noise 50%", noise(own, 0.5)
    yield "noise 30% restored, PRAM 10%", pram(noise(own, 0.3, restored=True), 0.1)
    yield "noise 5%, swap 30%", swap(noise(own, 0.05), 0.3)
    yield "PRAM 20%", pram(own, 0.2)
    yield "swap 20%", swap(own, 0.2)
    yield "rank swap 5%", each(own, numbers, rank_swap)
    yield "microaggregation", own.assign(**own[numbers].groupby(groups).transform("mean").round(3))
    yield (
        "blends",
        own.assign(**(own[numbers] * (1 - step) + own[numbers].to_numpy()[neighbours] * step).round(3)),
    )
    yield "subsample 20%", own.sample(frac=0.2, random_state=random).sort_index()
    yield "subsample 50%, noise 10%", noise(own, 0.1).sample(frac=0.5, random_state=random).sort_index()
    yield "mixture 30%, noise 10%", noise(pd.concat([own[: size * 3 // 10], invented[size * 3 // 10 :]]), 0.1)
    yield "mixture 5%, noise 5%", noise(pd.concat([own[: size // 20], invented[size // 20 :]]), 0.05)
    yield "rounded noise 20%, PRAM 15%", roughened(own, 0.15, 0.2, seed)


def best_observer(own: pd.DataFrame, release: pd.DataFrame, names: list[str]) -> float:
    """The share of people picked rightly by exact match, by distance or by rank. Ties are broken by lot."""
    numbers = [name for name in names if name in own.select_dtypes("number")]
    rows = np.flatnonzero(release.index >= 0)
    known = own.loc[release.index[rows]]
    differ = {}
    for name in names:
        codes = pd.factorize(pd.concat([known[name], release[name]]))[0]
        differ[name] = codes[: len(known), None] != codes[len(known) :]
    categories = sum(differ[name].astype(np.float32) for name in names if name not in numbers)
    scale = own[numbers].std()
    by_value = cdist(known[numbers] / scale, release[numbers] / scale, "sqeuclidean")
    ranks = own[numbers].rank(pct=True).loc[known.index], release[numbers].rank(pct=True)
    by_rank = 12 * cdist(*ranks, "sqeuclidean")
    shares = []
    for costs in (sum(map(np.float32, differ.values())), by_value + 2 * categories, by_rank + 2 * categories):
        best = costs <= np.min(costs, axis=1, keepdims=True) + 1e-12
        shares.append(np.sum(best[np.arange(len(rows)), rows] / best.sum(axis=1)) / len(own))
    return float(max(shares))


def made(method: str, original: Original, seed: int) -> pd.DataFrame:
    release = make_release(original, make_method(method=method), secret=f"a secret for seed {seed}").release
    return release.source.frame


def observers(args: argparse.Namespace) -> None:
    """Each family in the original's order, shuffled, and sorted; and shuffled with one more column named."""
    gaps, excesses, drops, kinds = [], [], [], Counter[str]()
    for source in tables():
        own, fresh = source.samples(2, args.first_seed, args.rows)
        named, original = list(source.quasi_identifiers), source.original(own)
        columns = [name for name in own if name != source.sensitive]
        wider = original.with_roles(quasi_identifiers=(*named, next(c for c in columns if c not in named)))
        print(
            f"{source.name}: own rows, then found by the quasi-identifiers and by all columns (best observer)"
        )
        for family, frame in families(own, fresh, args.first_seed):
            best = [best_observer(own, frame, names) for names in (named, columns)]
            shuffled = frame.sample(frac=1, random_state=0)
            for order, rows in {
                "in order": frame,
                "sorted": frame.sort_values(columns),
                "shuffled": shuffled,
            }.items():
                risk = checked(rows, original)
                found = risk.reidentified_share or 0, risk.reidentified_share_all_columns or 0
                before = risk.original_reidentified_share, risk.original_reidentified_share_all_columns
                gaps.append(min(np.subtract(found, best)))
                excesses.append(max(found[0] - (before[0] or 0), found[1] - (before[1] or 0)))
                kinds[risk.kind] += bool((frame.index >= 0).all())
                if order == "shuffled" or gaps[-1] < -0.05:
                    print(
                        f"  {family:29} {order:8} {risk.kind:12} {risk.shown('own_row_share') or 0:.3f}  "
                        f"{found[0]:.3f} ({best[0]:.3f})  {found[1]:.3f} ({best[1]:.3f})",
                        flush=True,
                    )
            more = checked(shuffled, wider)
            after = more.reidentified_share or 0, more.reidentified_share_all_columns or 0
            drops.append(max(np.subtract(found, after)))
    print(
        f"Of {len(gaps)} releases, {sum(gap < -0.05 for gap in gaps)} are over 0.05 below the best observer"
    )
    print(f"The worst is {min(gaps):+.3f}; the most above the original {max(excesses):+.3f}")
    print(f"One more quasi-identifier lowers a figure by at most {max(drops):.3f}")
    print(f"Files of real rows are called {dict(kinds)}")


def narrow(args: argparse.Namespace) -> None:
    """Real rows of which few or none stand out, shuffled, beside files of nobody's rows."""
    real, invented, seed = Counter[str](), Counter[str](), args.first_seed
    for source in narrow_tables():
        for rows in (min(args.rows, source.rows // 2), source.rows):
            own, fresh = source.samples(2, seed, rows)
            original = source.original(own)
            changed = [
                roughened(own, replaced, noise, seed).sample(frac=kept, random_state=seed)
                for replaced, noise, kept in STRENGTHS
            ]
            others = [fresh, made("cart", original, seed), made("dp", original, seed)]
            kinds = [[checked(frame, original).kind for frame in frames] for frames in (changed, others)]
            real.update(kinds[0])
            invented.update(kinds[1])
            print(f"{source.name}, {rows:,} rows:", *kinds[0], "| fresh, cart, dp:", *kinds[1], flush=True)
    print(f"Files of real rows are called {dict(real)}, and the others {dict(invented)}")


def false_stops(args: argparse.Namespace) -> None:
    """Fresh samples and this program's synthetic files, read back with nothing to say what they are."""
    for source, method in product(tables(), ("fresh", "cart", "dp")):
        risks = []
        for seed in range(args.first_seed, args.first_seed + args.seeds):
            own, fresh = source.samples(2, seed, args.rows)
            original = source.original(own)
            risks.append(checked(fresh if method == "fresh" else made(method, original, seed), original))
        stops, kinds = sum(risk.status == "stop" for risk in risks), Counter(risk.kind for risk in risks)
        print(f"{source.name}, {method}: {stops} stops in {args.seeds}; {dict(kinds)}", flush=True)


def census(args: argparse.Namespace) -> None:
    """Other teams' releases as they are, sorted and shuffled, with and without holdout and codebook."""
    table = read_table(CENSUS / "national2019.csv.gz")
    roles = Roles(quasi_identifiers=CENSUS_NAMED, sensitive=("PINCP_DECILE",))
    holdout, codebook = read_table(CENSUS / "national2018.csv.gz"), read_codebook(CENSUS / "codebook.json")
    originals = [
        Original(table, roles, holdout=others, declared=declared)
        for others, declared in product((holdout, None), (None, codebook))
    ]
    for name in RELEASES:
        release = read_table(CENSUS / f"{name}.csv.gz")
        orders = (
            np.arange(release.rows),
            np.lexsort([release.codes(column) for column in release.columns[::-1]]),
            np.random.default_rng(0).permutation(release.rows),
        )
        risks = [
            Assessment(Release(release.take(order), original)).checks()
            for order, original in product(orders, originals)
        ]
        shares, copies = [risk.shown("own_row_share") or 0 for risk in risks], risks[0].exact_copies
        assert copies
        print(
            f"{name:14} {dict(Counter(f'{risk.kind}, {risk.status}' for risk in risks))}; own rows "
            f"{min(shares):.3f} to {max(shares):.3f}, exact copies {copies.share:.3f} "
            f"({copies.by_chance:.3f} by chance)",
            flush=True,
        )


def cost(args: argparse.Namespace) -> None:
    """The whole `risk` command, in default evaluations of the same run."""

    def risk(release: Path, original: Path) -> float:
        roles = "--qi", ",".join(CENSUS_NAMED), "--sensitive", "PINCP_DECILE"
        files = release, "--original", original, "--holdout", CENSUS / "national2018.csv.gz"
        return timing.command_seconds("risk", *files, *roles)

    unit, original = min(adult.default_evaluation() for _ in range(2)), CENSUS / "national2019.csv.gz"
    risk(CENSUS / "ctgan.csv.gz", original)  # compiles
    times = {
        name: risk(CENSUS / f"{name}.csv.gz", original) for name in ("sdcmicro_pram", "smote", "mostly_ai")
    }
    for name, time in times.items():
        print(f"{name}: {time:.1f} s CPU, {time / unit:.1f} default evaluations of {unit:.2f} s", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        random, paths = (
            np.random.default_rng(0),
            [Path(folder) / name for name in ("release.csv", "original.csv")],
        )
        for path, source in zip(paths, (CENSUS / "mostly_ai.csv.gz", original), strict=True):
            frame = pd.concat([pd.read_csv(source, dtype=str, keep_default_na=False)] * 10)
            weights = {name: random.permutation(frame[name].to_numpy()) for name in ("PWGTP", "WGTP")}
            frame.assign(**weights).to_csv(path, index=False)
        print(f"Ten times the rows: {risk(*paths) / times['mostly_ai']:.1f} times the time")


if __name__ == "__main__":
    run(__doc__, observers, narrow, false_stops, census, cost, rows=2000, seeds=6, first_seed=1)
