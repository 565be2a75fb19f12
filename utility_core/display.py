"""The blocks in which a result is shown, in the terminal, on a page, in the report and in a notebook."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

import pandas as pd
from markupsafe import escape

from utility_core.serialise import JSON_FORMAT_VERSION, Json, plain

Tone = Literal["good", "neutral", "unsure", "bad"]
"""The colour of an answer, from the best to the worst."""
Style = Literal["h1", "h2", "h3", "p", "note", "caution", "config"] | Tone


@dataclass(frozen=True)
class Text:
    style: Style
    text: str


class Cell(str):
    """A table's cell that is an answer, and has its colour."""

    tone: Tone

    def __new__(cls, text: str, tone: Tone) -> "Cell":
        cell = super().__new__(cls, text)
        cell.tone = tone
        return cell


@dataclass(frozen=True)
class TextTable:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1
    """How many columns hold words, and stand to the left. The others hold figures."""


@dataclass(frozen=True)
class Chart:
    """The terminal leaves it out."""

    figure: Any
    height: int | None = None


Block: TypeAlias = Text | TextTable | Chart


def worse(*tones: Tone) -> Tone:
    """Where one colour must stand for several answers."""
    return max(tones, key=get_args(Tone).index)


def text(style: Style, *lines: str | None) -> list[Block]:
    return [Text(style, line) for line in lines if line]


def table(header: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> list[Block]:
    """No block, if there is no row."""
    return [TextTable(list(header), listed, left)] if (listed := list(rows)) else []


def frame_table(frame: pd.DataFrame, left: int = 1) -> list[Block]:
    return table(frame.columns, frame.to_numpy().tolist(), left)


def chart(figure: Any, height: int | None = None) -> list[Block]:
    return [Chart(figure, height)]


def html(block: Text | TextTable) -> str:
    """With users' text escaped, and without the cells that a message quotes."""
    if isinstance(block, TextTable):
        head = "".join(f"<th>{escape(str(name))}</th>" for name in block.header)
        rows = ("".join(map(_cell_html, row)) for row in block.rows)
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    content = escape(getattr(block.text, "discreet", block.text))
    if block.style in ("h1", "h2", "h3"):
        return f"<{block.style}>{content}</{block.style}>"
    if block.style == "config":
        return f'<pre id="config">{content}</pre>'
    return f'<p class="{block.style}">{content}</p>'


def _cell_html(cell: str) -> str:
    tone = f' class="{cell.tone}"' if isinstance(cell, Cell) else ""
    return f"<td{tone}>{escape(str(cell))}</td>"


class Result:
    """What a public function returns. It shows itself as its command does, and gives that command's JSON."""

    @property
    def quotes_cells(self) -> bool:
        """Whether the messages in its JSON may."""
        return False

    def blocks(self) -> list[Block]:
        raise NotImplementedError

    def content(self) -> Any:
        """What the JSON is made of. By default, the result's own fields."""
        return self

    def to_dict(self, **parts: bool) -> Json:
        """The document that the command prints with `--json`, with the parts that `content` can add."""
        content: Callable[..., Any] = self.content
        return {"format_version": JSON_FORMAT_VERSION} | plain(
            content(**parts), discreet=not self.quotes_cells
        )

    def to_json(self, **parts: bool) -> str:
        return json.dumps(self.to_dict(**parts), indent=1, allow_nan=False)

    def _repr_html_(self) -> str:
        shown = "".join(html(block) for block in self.blocks() if not isinstance(block, Chart))
        # Notebooks would otherwise typeset users' text between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{shown}</div>'
