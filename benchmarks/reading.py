"""Reading and pairing, at Adult's size and ten times it."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks import adult
from benchmarks.timing import machine, timed
from utility_core.tables.formats.read import read_table
from utility_core.tables.original import Original
from utility_core.tables.release import Release
from utility_core.tables.table import Table


def pair(original: Table, release: Table, expected: str) -> None:
    method = Release(release, Original(original, adult.ROLES)).pairing.method
    assert method == expected, f"paired by {method}, not by {expected}"


def measure(rows: int | None, folder: Path) -> dict[str, float]:
    original, release = adult.frames(rows)
    kept = release[release["sex"] != "*"]
    forms = {
        "position": release,
        "id": kept.reset_index(),
        "subsequence": kept,
        "matching": release.sample(frac=1, random_state=0),
    }
    path = adult.write(original, folder / "original.csv")
    seconds = {"reading one CSV file": timed(partial(read_table, path), 5).cpu}
    for method, frame in forms.items():
        work = partial(pair, read_table(path), read_table(adult.write(frame, folder / "release.csv")), method)
        work()  # compile
        seconds[f"pairing by {method}"] = timed(work, 5).cpu
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = measure(None, Path(folder)), measure(301_620, Path(folder))
    print(f"CPU seconds, median of 5; {machine()}\n{'':24}30,162 rows  301,620 rows  ratio")
    for work, seconds in small.items():
        print(f"{work:24}{seconds:11.3f}  {large[work]:12.3f}  {large[work] / seconds:5.1f}")


if __name__ == "__main__":
    main()
