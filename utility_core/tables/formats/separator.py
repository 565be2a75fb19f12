"""What stands between the cells of a table, a hierarchy or a file of baskets."""

import re
from collections import Counter

from utility_core.errors import InputError

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}

_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 21, 2000
_QUOTED = re.compile(rb'"(?<![^\n\t;,| ]")[^"]*+(?:""[^"]*+)*+"')
_EXCELS_HINT = re.compile(rb'"?sep=([ -~\t])"?(?=\n)')


def given_separator(given: str | None) -> str | None:
    separator = "\t" if given == "\\t" else SEPARATORS.get(given or "", given)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\n\r'):
        raise InputError(
            f"'{given}' is no separator. Give one character, or one of {', '.join(SEPARATORS)}.", "separator"
        )
    return separator


def declared_separator(content: bytes) -> tuple[str | None, bytes]:
    """The one that Excel's `sep=` line names, and `content` with that line emptied."""
    hint = _EXCELS_HINT.match(content)
    return (hint[1].decode(), content[hint.end() :]) if hint else (None, content)


def find_separator(content: bytes, *, table: bool = True) -> str:
    """The mark that cuts the most lines. In a `table`, it must cut them, and the header, into equal parts."""
    *lines, rest = content[:_SAMPLE_BYTES].split(b"\n", _SAMPLE_LINES)
    whole = len(lines) < _SAMPLE_LINES and (len(content) <= _SAMPLE_BYTES or not lines)
    lines = _QUOTED.sub(b"_", b"\n".join([*lines, rest] if whole else lines)).split(b"\n")

    def widths(mark: str) -> list[int]:
        sign = mark.encode()
        filled = (line for line in lines if line.strip(sign + b" \t"))
        return [len(line.split()) if mark == " " else line.count(sign) + 1 for line in filled]

    if not table:
        # With no header to tell, a comma is the likeliest to stand within cells, as in [20, 30).
        cut = {mark: sum(width > 1 for width in widths(mark)) for mark in "\t;|,"}
        best = max(cut, key=cut.__getitem__)
        return best if cut[best] > len(widths(" ")) // 100 else " "
    merits = {mark: _evenness(widths(mark)) for mark in "\t;,|"}
    best = max(merits, key=merits.__getitem__)
    even, headed, width = merits[best]
    if even < 0.9 or not headed:
        spaced_even, spaced_headed, spaced_width = _evenness(widths(" "))
        if spaced_even >= 0.9 and spaced_headed and spaced_width > width and not headed:
            return " "  # the other mark is within cells, such as (20,30]
        if spaced_even >= max(0.7, even + 0.1) and (spaced_headed or not headed):
            return " "
    return best if even else ","


def _evenness(widths: list[int]) -> tuple[float, bool, int]:
    """The share of lines that have the usual number of cells, whether the first has it, and that number."""
    usual = Counter(width for width in widths if width > 1).most_common(1)
    if not usual:
        return 0, False, 0
    width, count = usual[0]
    # Decimal commas cut rows evenly too, but not the header above them.
    headed = abs(widths[0] - width) <= 1 and widths[0] > 1
    return round((count + (headed and widths[0] != width)) / len(widths), 1), headed, width
