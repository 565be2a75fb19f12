"""Progress on standard error."""

import sys
from types import SimpleNamespace

from utility_core.cli import terminal
from utility_core.progress import Doing, TimeLeft


def logged(monkeypatch, capsys, seconds):
    now = [0]
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: now[0]))
    with terminal.progress_line() as progress:
        for now[0] in range(seconds):
            progress(now[0] / seconds, Doing("Fitting", TimeLeft(seconds - now[0], True)))
    printed = capsys.readouterr()
    assert not printed.out
    return printed.err.splitlines()


def test_a_log_gets_a_few_plain_lines_of_a_long_wait_and_none_of_a_short_one(monkeypatch, capsys):
    assert logged(monkeypatch, capsys, 20) == []
    lines = logged(monkeypatch, capsys, 3600)
    assert lines[0] == "  0% Fitting (about 60 minutes left)"
    assert 10 < len(lines) < 25


def test_a_narrow_terminal_cuts_a_long_name_and_keeps_the_time(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "41")
    with terminal.progress_line() as progress:
        progress(0.5, Doing("Forest on a\x1b[2Jvery long name", TimeLeft(40, True)))
    assert capsys.readouterr().err == "\r\x1b[K 50% Forest on a (about 40 seconds left)\r\x1b[K"
