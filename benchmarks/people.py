"""What the benchmarks of risk share: real people, dealt into an original and others, and a command line."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import pandas as pd

from benchmarks import adult
from benchmarks.timing import SHARED, machine
from utility_core.assessment import Assessment
from utility_core.disclosure.result import Risk
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles

CENSUS = SHARED / "census"
CENSUS_NAMED = ("AGEP", "SEX", "MSP", "RAC1P", "EDU", "OWN_RENT")


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    frame: pd.DataFrame
    rows: int
    quasi_identifiers: tuple[str, ...]
    sensitive: str

    def samples(self, count: int, seed: int, rows: int | None = None) -> list[pd.DataFrame]:
        """So many samples of `rows` people each, with nobody in two."""
        drawn = self.frame.sample(count * (rows or self.rows), random_state=seed)
        return [drawn.iloc[start::count].reset_index(drop=True) for start in range(count)]

    def original(self, frame: pd.DataFrame, holdout: pd.DataFrame | None = None) -> Original:
        roles = Roles(quasi_identifiers=self.quasi_identifiers, sensitive=(self.sensitive,))
        others = None if holdout is None else read_table(holdout, name="holdout")
        return Original(read_table(frame, name="original"), roles, holdout=others)


@cache
def nhanes() -> Source:
    named = ("Gender", "Age", "Race1", "Education", "MaritalStatus")
    frame = pd.read_csv(SHARED / "survey" / "nhanes_adults.csv.gz")
    frame = frame[[*named, "BMI", "Pulse", "BPSysAve", "TotChol", "Diabetes"]].dropna()
    return Source("NHANES", frame, 3000, named, "Diabetes")


@cache
def whole_adult() -> Source:
    frame = pd.read_csv(SHARED / "releases" / "anonymity-ml" / "adult.csv.gz", skipinitialspace=True)
    return Source("Adult", frame.drop(columns="fnlwgt").dropna(), 4000, adult.QUASI_IDENTIFIERS, adult.TARGET)


@cache
def census_sample() -> Source:
    frame = pd.read_csv(CENSUS / "national2019.csv.gz", na_values="N", keep_default_na=False)
    frame = frame[[*CENSUS_NAMED, "PUMA", "HISP", "PINCP", "POVPIP", "PWGTP", "DPHY"]].dropna()
    return Source("Census", as_text(frame, *CENSUS_NAMED[1:], "HISP", "DPHY"), 4000, CENSUS_NAMED, "DPHY")


def as_text(frame: pd.DataFrame, *codes: str) -> pd.DataFrame:
    """So that those columns are taken for categories."""
    return frame.assign(**{name: "c" + frame[name].astype(str).str.removesuffix(".0") for name in codes})


def release_of(frame: pd.DataFrame, original: Original) -> Release:
    """With nothing to say what it is, or whose its rows are."""
    return Release(read_table(frame.reset_index(drop=True), name="release"), original)


def checked(frame: pd.DataFrame, original: Original) -> Risk:
    return Assessment(release_of(frame, original)).checks()


def run(about: str | None, *parts: Callable[[argparse.Namespace], None], **defaults: int | str) -> None:
    """Run the parts that the command names, or all. Each of `defaults` is an option."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(named))
    for name, value in defaults.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(value), default=value)
    args = parser.parse_args()
    if unknown := [name for name in args.parts if name not in named]:
        parser.error(f"there is no part {unknown[0]}; choose from {', '.join(named)}")
    print(machine())
    for name in args.parts:
        named[name](args)
