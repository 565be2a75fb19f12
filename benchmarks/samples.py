"""Tables of different shapes, each with its roles, at four sizes and in five formats."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

from benchmarks import adult
from benchmarks.timing import SHARED
from utility_core.example.hospital import hospital_visits

ROWS, COLUMNS = 30_000, 25
"""Of the invented tables."""
_FIRST_DAY = np.datetime64("2015-01-01")


@dataclass(frozen=True)
class Sample:
    read: Callable[[], pd.DataFrame]
    quasi_identifiers: tuple[str, ...]
    """The first is the age."""
    target: str
    sensitive: str
    numbers: tuple[str, ...]
    """For the methods that take nothing else."""
    rule: str
    """One to hide."""
    keys: tuple[str, ...] = ()
    """The first names the person."""


def _invented(seed: int, column: Callable[[np.random.Generator, int, np.ndarray], object]) -> pd.DataFrame:
    """Five usual columns, and others from `column`, which may lean on a trait that the target has too."""
    random = np.random.default_rng(seed)
    trait = random.normal(size=ROWS)
    table = {
        "age": np.clip(48 + 10 * trait + random.normal(0, 14, ROWS), 18, 95).astype(int),
        "sex": random.choice(["female", "male"], ROWS),
        "pay": random.lognormal(10 + trait / 4, 0.5).astype(int),
        "illness": random.choice(["none", "asthma", "diabetes", "gout"], ROWS, p=[0.6, 0.2, 0.15, 0.05]),
        "claimed": np.where(trait + random.logistic(size=ROWS) > 1, "yes", "no"),
    }
    return pd.DataFrame(table | {f"v{n}": column(random, n, trait) for n in range(COLUMNS - len(table))})


def _categories(random: np.random.Generator, place: int, trait: np.ndarray) -> np.ndarray:
    labels = (2000, 300, 40, 800, 12)[place % 5]
    ranks = (trait + random.normal(0, 2, ROWS)).argsort().argsort() / ROWS
    return np.char.add("code ", (labels * ranks**2).astype(int).astype(str))


def _dates(random: np.random.Generator, place: int, trait: np.ndarray) -> object:
    days = _FIRST_DAY + (60 * place + 200 * trait + random.integers(3000, size=ROWS)).astype(int)
    if place % 4 == 3:
        return pd.DatetimeIndex(days + random.integers(86_400, size=ROWS).astype("m8[s]")).astype(str)
    return pd.DatetimeIndex(days).strftime("%d/%m/%Y" if place % 4 == 2 else "%Y-%m-%d")


def _blanks(random: np.random.Generator, place: int, trait: np.ndarray) -> pd.Series:
    number = (50 + 5 * trait + random.normal(0, 10, ROWS)).round(place % 3)
    cells = pd.Series(number if place % 2 else np.char.add("level ", (number // 8).astype(int).astype(str)))
    return cells.mask(random.random(ROWS) < 0.625)  # half of the whole table


def _visits() -> pd.DataFrame:
    """Four hospitals, as the example's stock of names suits a few thousand patients."""
    parts = [hospital_visits(3500, seed) for seed in range(4)]
    table = pd.concat(
        [part.assign(patient_no=part["patient_no"] + "ABCD"[n]) for n, part in enumerate(parts)],
        ignore_index=True,
    )
    nights = np.random.default_rng(0).geometric(0.3, len(table)) * (table["overnight"] == "Yes")
    age = 2024 - table["born"].str[:4].astype(int)
    return table.assign(age=age, cost=(400 + 650 * nights + 3 * age).astype(int))


def _file(*path: str, **options: object) -> Callable[[], pd.DataFrame]:
    return lambda: pd.read_csv(SHARED.joinpath(*path), **options)


def _of(seed: int, column: Callable[[np.random.Generator, int, np.ndarray], object]) -> Sample:
    known = "age", "sex", "v0", "v1", "v2"
    return Sample(
        lambda: _invented(seed, column),
        known,
        "claimed",
        "illness",
        ("age", "pay"),
        "illness=gout => claimed=no",
    )


SAMPLES = {
    "adult": Sample(
        _file("adult", "adult.csv.gz", sep=";"),
        adult.QUASI_IDENTIFIERS,
        adult.TARGET,
        "occupation",
        ("age",),
        "race=Black => salary_class=<=50K",
    ),
    "nhanes": Sample(
        _file("survey", "nhanes_adults.csv.gz"),
        ("Age", "Gender", "Race1", "Education", "MaritalStatus"),
        "Diabetes",
        "HomeOwn",
        ("Age", "BMI", "Pulse"),
        "Race1=Mexican => Diabetes=No",
        ("ID",),
    ),
    "census": Sample(
        _file("census", "national2019.csv.gz"),
        ("AGEP", "SEX", "MSP", "RAC1P", "EDU", "OWN_RENT"),
        "DEAR",
        "PINCP_DECILE",
        ("AGEP", "PWGTP"),
        "MSP=4 => DEAR=2",
    ),
    "visits": Sample(
        _visits,
        ("age", "sex", "postcode", "admitted"),
        "overnight",
        "diagnosis",
        ("age", "cost"),
        "diagnosis=Asthma => overnight=No",
        ("patient_no", "name"),
    ),
    "categories": _of(1, _categories),
    "dates": _of(2, _dates),
    "blanks": _of(3, _blanks),
}


def _longer(table: pd.DataFrame, sample: Sample) -> pd.DataFrame:
    """Ten copies. Each has people of its own, and two columns shuffled so that rows do not simply repeat."""
    random, copies = np.random.default_rng(0), []
    shuffled = sample.sensitive, sample.numbers[-1]
    for copy in range(10):
        changed = {name: random.permutation(table[name].to_numpy()) for name in shuffled}
        changed |= {name: table[name].astype(str) + str(copy) for name in sample.keys[:1]}
        copies.append(table.assign(**changed))
    return pd.concat(copies, ignore_index=True)


def _wider(table: pd.DataFrame, sample: Sample) -> pd.DataFrame:
    """Nine more copies of the columns, each with its rows in another order."""
    others = table.drop(columns=list(sample.keys))
    copies = [others.sample(frac=1, random_state=n, ignore_index=True).add_suffix(f"_{n}") for n in range(9)]
    return pd.concat([table, *copies], axis=1)


SIZES: dict[str, Callable[[pd.DataFrame, Sample], pd.DataFrame]] = {
    "small": lambda table, _: table.sample(1000, random_state=0, ignore_index=True),
    "usual": lambda table, _: table,
    "long": _longer,
    "wide": _wider,
}
WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "xlsx": lambda table, path: table.to_excel(path, index=False, engine="xlsxwriter"),
    "parquet": lambda table, path: table.to_parquet(path, index=False),
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
}


def plain_name(column: str) -> str:
    """SPSS and Stata allow no hyphen."""
    return column.replace("-", "_")


def files(name: str, size: str, suffix: str, folder: Path) -> tuple[Path, Path]:
    """The original, and a release as another tool would write it: ages in bands, no keys, rows shuffled."""
    original, release = (folder / f"{name}_{size}{part}.{suffix}" for part in ("", "_release"))
    if not release.exists():
        sample = SAMPLES[name]
        table, age = SIZES[size](sample.read(), sample), sample.quasi_identifiers[0]
        low = table[age] // 10 * 10
        banded = table.assign(**{age: low.astype(str) + "-" + (low + 9).astype(str)})
        shuffled = banded.drop(columns=list(sample.keys)).sample(frac=1, random_state=0)
        for frame, path in ((table, original), (shuffled, release)):
            WRITERS[suffix](frame.rename(columns=plain_name), path)
    return original, release
