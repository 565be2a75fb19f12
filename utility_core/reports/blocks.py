"""The pieces that a report is made of. Text loses any cell that it quotes on its way in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from utility_core.fidelity.distributions import FEWEST_PEOPLE
from utility_core.figures.inline import inline

FEWEST = FEWEST_PEOPLE
"""No figure is given for fewer people."""

Style = Literal["h1", "h2", "h3", "p", "note", "caution", "code", "good", "bad", "unsure", "neutral"]


@dataclass(frozen=True)
class Block:
    style: Style | Literal["table", "chart"]
    content: Any


def text(style: Style, *lines: str | None) -> list[Block]:
    return [Block(style, getattr(line, "discreet", line)) for line in lines if line]


def table(frame: pd.DataFrame) -> list[Block]:
    return [] if frame.empty else [Block("table", frame)]


def rows(header: Sequence[str], cells: Iterable[Sequence[str]]) -> list[Block]:
    return table(pd.DataFrame(list(cells), columns=list(header)))


def chart(figure: Any, height: int | None = None) -> list[Block]:
    return [Block("chart", inline(figure, height))]
