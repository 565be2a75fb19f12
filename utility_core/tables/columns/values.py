"""What one cell means: a number, a range, a set or nothing."""

import math
import re
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Form = Literal["range", "inverted", "set", "number"]

MISSING = r"(?i)\**|n/?a|n\.a\.|<na>|#n/a|nan|nat|null|\\n|none|missing|unknown|\?|\.|-+|–|—"
DASH = r"(?:[-‐‑‒–—―−~]|\.{2,3}|…|to)"

LARGEST = 1e100
"""No measurement is this large: such a cell is a program's sign for infinity, and its square overflows."""

_UNITS = r"[$€£¥%]"
_BELOW = r"(?:<=?|≤|=<|under|below|less than|up to)"
_ABOVE = r"(?:>=?|≥|=>|over|above|more than)"
_UPWARD = r"(?:\+|(?:and|or) (?:over|above|more|older|up))"
_DOWNWARD = r"(?:(?:and|or) (?:under|below|less|younger))"


@dataclass(frozen=True)
class NumberStyle:
    decimal: str = "."
    grouped: bool = True
    """Whether the other mark separates thousands. If a comma does neither, it separates a set's members."""

    @property
    def pattern(self) -> str:
        point = re.escape(self.decimal)
        marks = " \u00a0\u202f'’" + (("," if self.decimal == "." else ".") if self.grouped else "")
        whole = f"(?:[1-9][0-9]{{0,2}}(?:[{marks}][0-9]{{3}})+|[0-9]+)"
        if self == POINT:
            whole = f"(?:[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}|{whole})"  # lakhs and crores
        digits = f"(?:{whole}(?:{point}[0-9]+)?|{point}[0-9]+)(?:[eE][-+]?[0-9]+)?"
        return f"[-+−]?(?:{_UNITS} ?[-−]?)?{digits}(?:[ \u00a0]?{_UNITS})?"

    @property
    def noise(self) -> str:
        """The characters of a number that carry no value."""
        return f"[^-+0-9eE{self.decimal}]"

    def number(self, text: str) -> float:
        text = text.replace("−", "-")
        if re.fullmatch(r"(?i)[-+]?(inf|infinity|∞)", text):
            return -math.inf if text[0] == "-" else math.inf
        number = float(re.sub(self.noise, "", text).replace(",", "."))
        return number if abs(number) < LARGEST else math.copysign(math.inf, number)


POINT, COMMA, LISTS = NumberStyle("."), NumberStyle(","), NumberStyle(".", grouped=False)


class Span(NamedTuple):
    """A cell's meaning. An open end is infinite, and `members` are those of a set."""

    low: float
    high: float
    form: Form
    members: tuple[float, ...] = ()

    def value(self, smallest: float, largest: float) -> float:
        """The mean of a set or the midpoint of a range, whose open ends are the original's extremes."""
        if self.members:
            return math.fsum(self.members) / len(self.members)
        low = min(smallest, self.high) if self.low == -math.inf else self.low
        high = max(largest, low) if self.high == math.inf else self.high
        return low / 2 + high / 2


def matches(labels: pd.Index, pattern: str) -> np.ndarray:
    """Which labels are wholly of that pattern."""
    found = pc.match_substring_regex(pa.array(labels, pa.large_string()), f"^(?:{pattern})$")
    return np.array(found.to_numpy(zero_copy_only=False), dtype=bool)


def places_in(labels: pd.Index, others: pd.Index | list[str]) -> np.ndarray:
    """Each label's place among the others, or -1. pandas would convert them one by one in Python."""
    found = pc.index_in(pa.array(labels, pa.large_string()), pa.array(others, pa.large_string()))
    return np.array(found.fill_null(-1).to_numpy(zero_copy_only=False))


def also_in(labels: pd.Index, others: pd.Index | list[str]) -> np.ndarray:
    return places_in(labels, others) >= 0


def plain_numbers(labels: pd.Index, style: NumberStyle) -> np.ndarray:
    """The labels that are single finite numbers, with NaN for the rest."""
    values = np.full(len(labels), np.nan)
    bare = matches(labels, rf"-?[0-9]+(?:[{style.decimal}][0-9]*)?(?:[eE][-+]?[0-9]+)?")
    dressed = ~bare
    dressed[dressed] = matches(labels[dressed], style.pattern)
    dressed[dressed] = ~matches(labels[dressed], "[-+−].*[$€£¥%] ?[-−].*")
    for chosen in (bare, dressed):
        texts = pa.array(labels[chosen], pa.large_string())
        if chosen is dressed:
            texts = pc.replace_substring_regex(pc.replace_substring(texts, "−", "-"), style.noise, "")
        texts = pc.replace_substring(texts, ",", ".").cast(pa.float64())
        values[chosen] = texts.to_numpy(zero_copy_only=False)
    return np.where(np.abs(values) < LARGEST, values, np.nan)


def reads_as_number(labels: pd.Index) -> np.ndarray:
    """With either decimal mark."""
    return np.isfinite(np.fmax(plain_numbers(labels, POINT), plain_numbers(labels, COMMA)))


def accounting_numbers(labels: pd.Index, style: NumberStyle) -> np.ndarray:
    """The labels that are negative numbers as accountants write them, `(1,004.00)`, with NaN for the rest."""
    values = np.full(len(labels), np.nan)
    if (bracketed := matches(labels, rf"(?:{_UNITS} ?)?\([^-+−]*\)")).any():
        values[bracketed] = -plain_numbers(labels[bracketed].str.replace(r"[()]", "", regex=True), style)
    return values


def are_bounds(labels: pd.Index, style: NumberStyle) -> np.ndarray:
    """Which labels give a number's upper or lower bound alone, as `<5` and `90+` do."""
    return matches(
        labels, rf"(?i)(?:{_BELOW}|{_ABOVE})\s*{style.pattern}|{style.pattern}\s*(?:{_UPWARD}|{_DOWNWARD})"
    )


@cache
def _patterns(style: NumberStyle) -> dict[str, re.Pattern[str]]:
    number = f"({style.pattern})"
    end = f"({style.pattern}|[-+−]?(?:inf|infinity|∞))"
    forms = {
        "number": number,
        "dashed": rf"{end}\s*{DASH}\s*{end}",
        "pair": rf"{end}\s*[,;:]\s*{end}",
        "below": rf"(?:{_BELOW}\s*{number}|{number}\s*{_DOWNWARD})",
        "above": rf"(?:{_ABOVE}\s*{number}|{number}\s*{_UPWARD})",
    }
    return {form: re.compile(pattern, re.IGNORECASE) for form, pattern in forms.items()}


def unwrap(text: str) -> tuple[str, str]:
    """A cell without its brackets and the quotes of a Python list, and its opening bracket."""
    if len(text) < 2 or text[0] not in "[](){" or text[-1] not in "[]()}":
        return text, ""
    inner = re.sub(r"""(^|(?<=[,;]))(\s*)(['"])(.*?)\3(?=\s*(?:[,;]|$))""", r"\2\4", text[1:-1].strip())
    return inner.rstrip(","), text[0]


def parse_span(text: str, style: NumberStyle = LISTS) -> Span | None:
    """The meaning of a cell in a numeric column, or None if it fits no form."""
    if len(text) > 100_000:
        return None
    try:
        span = _parse_span(text, style)
    except ValueError:
        return None
    return span if span and span.low < LARGEST and span.high > -LARGEST else None


def _parse_span(text: str, style: NumberStyle) -> Span | None:
    patterns = _patterns(style)
    inner, bracket = unwrap(text)
    interval = bracket not in ("", "{") and not re.match(r"""\[['"][^'"]*['"]\]$""", text)
    found = (interval and patterns["pair"].fullmatch(inner)) or patterns["dashed"].fullmatch(inner)
    if found:
        low, high = style.number(found[1]), style.number(found[2])
        return Span(min(low, high), max(low, high), "inverted" if low > high else "range")
    if not (bracket == "{" and "," in inner) and patterns["number"].fullmatch(inner):
        return Span(style.number(inner), style.number(inner), "number")
    if found := patterns["below"].fullmatch(inner):
        return Span(-math.inf, style.number(found[1] or found[2]), "range")
    if found := patterns["above"].fullmatch(inner):
        return Span(style.number(found[1] or found[2]), math.inf, "range")
    for between in (r"\s*[;_|]\s*", r",\s+", *([r"\s*,\s*"] if style == LISTS or bracket else [])):
        pieces = re.split(between, inner)
        if len(pieces) > 1 and all(patterns["number"].fullmatch(piece) for piece in pieces):
            members = tuple(sorted({style.number(piece) for piece in pieces}))
            finite = math.isfinite(members[0]) and math.isfinite(members[-1])
            return Span(members[0], members[-1], "set", members) if finite else None
    return None


def set_members(text: str) -> list[str]:
    """The members of a label such as `A,B`, `A~B`, `{A, B}` or `['A']`; for any other, the label itself."""
    inner, bracket = unwrap(text)
    if bracket and re.search(r"\d\s*[,;]\s*-?\d", inner) and (bracket + text[-1]) not in ("{}", "[]"):
        return [text]  # an interval of codes
    members = sorted({piece.strip() for piece in re.split(r"[,;~|]", inner)} - {""})
    return members or [text]
