"""The manual's commands run, and print what it says. Its links and names lead somewhere.

A `text` block is an excerpt of what the `sh` block above it prints. It may skip lines, and `…` skips words.
"""

import io
import re
import runpy
import shlex
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from unittest import mock

import pytest

from utility_core.cli.main import main
from utility_core.example import EXAMPLES

ROOT = Path(__file__).resolve().parents[1]
README, GUIDE = ROOT / "README.md", ROOT / "docs/guide.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    """(language, content) of each."""
    return FENCE.findall(read(page))


def prose(page):
    return FENCE.sub("", read(page))


def commands(script):
    return script.replace("\\\n", " ").splitlines()


def one_line(text):
    return " ".join(text.split())


class Shell:
    """Runs the few kinds of line that the manual uses, in this process. A repeated line is run once."""

    def __init__(self, folder):
        self.folder, self.variables, self.printed = folder, {}, {}

    def run(self, script):
        return " ".join(self._run(one_line(line)) for line in commands(script))

    def _run(self, line):
        if line not in self.printed:
            words = shlex.split(re.sub(r"\$(\w+)", lambda name: self.variables[name[1]], line))
            # The secret fixes shuffles and draws, so that no run can be unlucky.
            secret = mock.patch.dict("os.environ", UTILITY_LENS_SECRET="the secret of the manual")
            with chdir(self.folder), secret, redirect_stdout(io.StringIO()) as out, redirect_stderr(out):
                code = self._call(words)
            assert code == 0, f"{line}\n{out.getvalue()}"
            self.printed[line] = one_line(out.getvalue())
        return self.printed[line]

    def _call(self, words):
        match words:
            case ["utility-lens", *arguments]:
                return main(arguments)
            case ["python", "-m", module, *arguments]:
                with mock.patch.object(sys, "argv", [module, *arguments]):
                    runpy.run_module(module, run_name="__main__")
            case [assignment] if "=" in assignment:
                self.variables.update([assignment.split("=", 1)])
            case _:
                pytest.fail(f"The test cannot run {words}")
        return 0

    def printed_by(self, start):
        (text,) = (text for line, text in self.printed.items() if line.startswith(f"utility-lens {start}"))
        return text


def lacking(excerpt, printed):
    """The first piece of the excerpt that is not printed after the pieces before it."""
    rest = f" {printed} "
    for piece in filter(None, map(one_line, re.split("[…\n]", excerpt))):
        _, found, rest = rest.partition(f" {piece} ")
        if not found:
            return piece
        rest = f" {rest}"
    return None


def guide_figures(shell):
    """The guide's phrases that hold a number, made from what its commands printed."""

    def find(command, pattern):
        found = re.search(pattern, printed := shell.printed_by(command))
        assert found, f"{pattern} is not in: {printed}"
        return found.groups()

    (named,) = find("risk people", r"Found by the quasi-identifiers (\S+)")
    (every,) = find("risk people", r"Found by all columns (\S+)")
    named_before, named_after = find("risk release", r"Found by the quasi-identifiers (\S+) (\S+)")
    every_before, every_after = find("risk release", r"Found by all columns (\S+) (\S+)")
    (k,) = find("sweep", r"The safest release .*? is 'mondrian k=(\d+)'")
    (singled_out,) = find("sweep", r"can single out (\S+) people")
    swept = re.findall(r"% (?:caution|stop|no finding) ", shell.printed_by("sweep"))
    share, shifted = find("compare", r"Share of race: Black Shifted (\S+) \(.*?\) (\S+)")
    uncounted = re.findall(r"Share of race: \S+ Cannot be had", shell.printed_by("compare"))
    return [
        f"those columns could find {named} of these people",
        f"the other columns could find {every}.",
        f"Of the {len(swept)} releases that were tried, Mondrian at k = {k} is the safest",
        f"still single out {singled_out} people",
        f"| The quasi-identifiers | {named_before} of people | {named_after} |",
        f"but the occupation | {every} | {every_after} |",
        f"takes that {every} down to {every_before},",
        f"comes out as {shifted} instead of {share}, and the {len(uncounted)} smallest groups",
        f"{EXAMPLES['census'].read().rows:,} real people",
        f"visits of {EXAMPLES['hospital'].read().frame['patient_no'].nunique():,} **invented** patients",
    ]


@pytest.mark.slow
def test_the_guide_runs_and_its_figures_and_every_pages_excerpts_are_what_is_printed(tmp_path):
    """One test, as the other pages work on the guide's files, which each parallel worker would make anew."""
    shell = Shell(tmp_path)
    for language, script in blocks(GUIDE):
        if language == "sh":
            shell.run(script)
    text = one_line(re.sub(r"^#.*", "", prose(GUIDE), flags=re.MULTILINE))
    for phrase in guide_figures(shell):
        assert phrase in text
        text = text.replace(phrase, "")
    assert not re.findall(r"\S*\d\S*", text), "The guide has figures that are not checked"

    (tmp_path / "recipe.json").write_text(dict(blocks(ROOT / "docs/recipes.md"))["json"])
    wrong = []
    for page in PAGES:
        for (before, script), (language, excerpt) in pairwise([("", ""), *blocks(page)]):
            if language == "text":
                assert before == "sh", f"An excerpt in {page.name} follows no command"
                if piece := lacking(excerpt, printed := shell.run(script)):
                    wrong.append(f"{page.name} shows: {piece}\nbut the output is: {printed}")
    assert not wrong, "\n\n".join(wrong)


@pytest.mark.slow
def test_the_readmes_commands_and_python_run(tmp_path, monkeypatch, capsys):
    """But for the two that install the project, which CI runs."""
    shell = Shell(tmp_path)
    monkeypatch.chdir(tmp_path)
    for language, script in blocks(README):
        if language == "python":
            exec(script, {})
        elif not script.startswith("python3 -m venv"):
            shell.run(script)
    assert "k = " in shell.printed_by("risk")
    assert "release.csv" in read(tmp_path / "report.html")
    printed = one_line(capsys.readouterr().out)
    assert "of the AUC gain over chance" in printed and "The safest release" in printed


def test_an_excerpt_must_have_whole_words_in_their_order():
    printed = "k is 15 and l is 2"
    assert lacking("k is … l\nis 2", printed) is None
    assert [lacking(excerpt, printed) for excerpt in ("k is 1", "5", "l … k")] == ["k is 1", "5", "k"]


@cache
def flags_of(command):
    with redirect_stdout(io.StringIO()) as out, suppress(SystemExit):
        main([command, "--help"])
    return set(re.findall(r"--[\w-]+", out.getvalue()))


def test_every_command_in_the_manual_has_the_flags_that_it_is_given():
    scripts = (script for page in PAGES for language, script in blocks(page) if language == "sh")
    lines = [line.split() for script in scripts for line in commands(script)]
    given = {(w[1], flag) for w in lines if w[0] == "utility-lens" for flag in w if flag.startswith("--")}
    assert ("sweep", "--k") in given
    assert [(command, flag) for command, flag in given if flag not in flags_of(command)] == []


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """(file, anchor) of each link within the project."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_resolves_in_the_manual_and_from_the_code():
    found = [(page, *link) for page in PAGES for link in links(page)]
    for source in (path for part in ("utility_core", "benchmarks") for path in (ROOT / part).rglob("*.py")):
        cited = re.findall(r"(docs/[\w/-]+\.md)#?([\w-]*)", read(source))
        found += [(source, ROOT / path, anchor) for path, anchor in cited]
    broken = [
        f"{source.relative_to(ROOT)}: {file.name}#{anchor}"
        for source, file, anchor in found
        if not file.is_file() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert {file for file, _ in links(README)} >= set(PAGES) - {README}


def test_the_files_and_functions_that_the_architecture_names_exist():
    def exists(path, name):
        files = [file for base in (ROOT / "utility_core", ROOT) if (file := base / path).exists()]
        return files and (not name or re.search(rf"(def|class) {name}\b", read(files[0])))

    named = re.findall(r"`(\w[\w/]*(?:\.py|/))(?::(\w+))?`", prose(ROOT / "docs/architecture.md"))
    assert ("prediction/verdict.py", "judge") in named
    assert [(path, name) for path, name in named if not exists(path, name)] == []
