"""What users can ask for, declared once as a function's keywords, and turned into a command from those."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

import utility_core
from benchmarks.samples import Sample, plain_name
from utility_core.options import flag

METHODS = "full-domain", "mondrian", "mdav", "local-suppression", "noise", "rotation", "cart", "dp"
_OF_NUMBERS = "noise", "rotation"


@dataclass(frozen=True)
class Call:
    function: str
    tables: tuple[Path, ...]
    keywords: dict[str, Any] = field(default_factory=dict)
    out: str = ""
    """The name of the file that it writes."""

    def arguments(self, folder: Path) -> list[str]:
        words = [self.function, *map(str, self.tables)]
        for name, value in (self.keywords | ({"out": folder / self.out} if self.out else {})).items():
            given = ",".join(value) if isinstance(value, list) else str(value)
            words += [str(flag(name))] + [given] * (value is not True)
        return words

    def on_frames(self, folder: Path) -> Callable[[], None]:
        """The call with its imports, its text and its file. pandas reads what it can beforehand."""
        readers: dict[str, Any] = {".csv": pd.read_csv, ".parquet": pd.read_parquet}
        tables = [readers.get(path.suffix, Path)(path) for path in self.tables]

        def call() -> None:
            asked = dict(self.keywords)
            forced = {"force": True} if asked.pop("force", False) else {}
            result = getattr(utility_core, self.function)(*tables, **asked)
            repr(result)
            if self.out and hasattr(result, "write"):
                result.write(folder / self.out, **forced)

        return call


def roles_of(sample: Sample) -> dict[str, Any]:
    roles = {
        "quasi_identifiers": list(map(plain_name, sample.quasi_identifiers)),
        "sensitive": sample.sensitive,
    }
    return roles | ({"person": sample.keys[0], "drop": list(sample.keys)} if sample.keys else {})


def calls(sample: Sample, original: Path, release: Path) -> Iterator[tuple[str, Call]]:
    """Each at its defaults, with only what it cannot do without."""
    one, both, out = (original,), (original, release), f"out{original.suffix}"
    roles = roles_of(sample)
    task = roles | {"target": plain_name(sample.target)}
    numbers = {"quasi_identifiers": list(sample.numbers)}
    yield "describe", Call("describe", one, out="codebook.json")
    yield "evaluate", Call("evaluate", both, task)
    yield "compare", Call("compare", both, roles)
    yield "risk", Call("risk", (release,), roles | {"original": original})
    yield "report", Call("report", both, task, "report.html")
    several = len(sample.numbers) > 1
    for method in (method for method in METHODS if several or method != "rotation"):
        given = roles | numbers if method in _OF_NUMBERS else task
        yield method, Call("anonymize", one, given | {"method": method, "force": True}, out)
    yield "recipe", Call("anonymize", one, roles | {"recipe": _recipe(sample, original), "force": True}, out)
    yield "sweep", Call("sweep", one, task)
    yield "scorecard", Call("scorecard", one, task)
    if several:
        yield "clusters", Call("scorecard", one, numbers | {"family": "clusters"})
    columns = [*roles["quasi_identifiers"][1:], sample.sensitive, task["target"]]
    mining = {"min_support": 0.02, "min_confidence": 0.5, "columns": columns}
    yield "mine", Call("mine", one, mining)
    hiding = mining | {"rules": sample.rule}
    yield "hide", Call("hide", one, hiding | {"algorithm": "gih", "force": True}, "out.csv")
    yield "patterns", Call("scorecard", one, hiding)


def _recipe(sample: Sample, original: Path) -> Path:
    age, *others = map(plain_name, sample.quasi_identifiers)
    steps = [
        {"step": "band", "columns": [age], "width": 10},
        {"step": "pool", "columns": [sample.sensitive], "min_count": 50},
        {"step": "pram", "columns": others[:1], "share": 0.1},
    ]
    path = original.with_name(f"{original.stem}_recipe.json")
    path.write_text(json.dumps({"steps": steps}))
    return path
