import os
import re
import signal
import subprocess
import sys
import threading

import pytest

from tests.samples import people
from utility_core import InputError
from utility_core.output import write_file, write_files

pytestmark = pytest.mark.skipif(os.name != "posix", reason="modes, pipes and signals are POSIX's")


def test_a_replaced_file_keeps_its_mode_and_a_link_stays_a_link(tmp_path):
    (private := tmp_path / "private.csv").write_text("old")
    private.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(private)
    write_file(link, b"new")
    assert (private.read_text(), private.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)


def test_a_pipe_is_written_to(tmp_path, run_cli):
    people(60).to_csv(tmp_path / "people.csv", index=False)
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    assert run_cli("anonymize", tmp_path / "people.csv", "--qi", "age", "--out", pipe)[0] == 0
    reader.join(5)
    assert pipe.is_fifo() and len(received[0].splitlines()) == 61


def test_sigterm_in_the_middle_of_writing_leaves_no_part(tmp_path):
    (out := tmp_path / "out.csv").write_text("old")
    script = (
        "import os, signal, sys; from utility_core.output import write_file;"
        "os.chown = lambda *_: signal.raise_signal(signal.SIGTERM); write_file(sys.argv[1], b'new')"
    )
    assert subprocess.run([sys.executable, "-c", script, out]).returncode == -signal.SIGTERM
    assert list(tmp_path.iterdir()) == [out] and out.read_text() in ("old", "new")


def run_script(script, *arguments, **environment):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


WRITE_SAV = """
import sys, pandas, pyreadstat, signal, resource
from utility_core.tables.formats.write import write_table
from utility_core.tables.table import Table
table = Table.from_frame(pandas.DataFrame({{"x": range(9000)}}), "t")
{}
write_table(table, sys.argv[1])
"""


@pytest.mark.slow
def test_sigterm_while_a_library_writes_leaves_nothing_in_the_temporary_folder(tmp_path):
    stop = (
        "write = pyreadstat.write_sav\n"
        "pyreadstat.write_sav = lambda *a, **k: (write(*a, **k), signal.raise_signal(signal.SIGTERM))"
    )
    done = run_script(WRITE_SAV.format(stop), tmp_path / "o.sav", TMPDIR=str(tmp_path))
    assert (done.returncode, list(tmp_path.iterdir())) == (-signal.SIGTERM, [])


@pytest.mark.slow
def test_a_temporary_folder_without_room_is_named_as_the_cause(tmp_path):
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    done = run_script(WRITE_SAV.format(limit), tmp_path / "o.sav", TMPDIR=str(tmp_path))
    assert f"InputError: Cannot write in the temporary folder '{tmp_path}': File too large" in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_files_that_belong_together_stay_as_they_were_if_one_has_no_room(tmp_path):
    for name in "abc":
        (tmp_path / name).write_text("old")
    script = (
        "import resource, sys, pathlib; from utility_core.output import write_files;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)); folder = pathlib.Path(sys.argv[1]);"
        "write_files({folder / 'a': b'new', folder / 'b': None, folder / 'c': bytes(5000)})"
    )
    assert (
        f"Cannot write '{tmp_path / 'c'}': File too large. Free some" in run_script(script, tmp_path).stderr
    )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"] * 3
    write_files({tmp_path / "a": b"new", tmp_path / "b": None})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "new", "c": "old"}


def test_a_read_only_file_is_refused(tmp_path):
    (out := tmp_path / "out.csv").write_text("old")
    out.chmod(0o444)
    with pytest.raises(InputError, match=re.escape(f"'{out}' is read-only")):
        write_file(out, b"new")
    assert out.read_text() == "old"


@pytest.mark.slow
def test_evaluate_changes_no_file_of_its_folder_if_one_cannot_be_written(tmp_path, run_cli):
    people(60).to_csv(given := tmp_path / "people.csv", index=False)
    (out := tmp_path / "out").mkdir()
    (out / "results.json").write_text("old")
    (out / "roc.csv").mkdir()
    flags = ["--qi", "age", "--target", "y", "--folds", 2, "--classifiers", "naive_bayes", "--out", out]
    code, _, error = run_cli("evaluate", given, given, *flags)
    assert code == 2 and "roc.csv" in error and (out / "results.json").read_text() == "old"
    assert sorted(path.name for path in out.iterdir()) == ["results.json", "roc.csv"]


@pytest.mark.parametrize("name", ["scores.csv", "roc.csv"])
def test_no_file_of_an_output_folder_replaces_an_input(tmp_path, run_cli, name):
    people(60).to_csv(given := tmp_path / name, index=False)
    before = given.read_bytes()
    code, _, error = run_cli(
        "evaluate",
        given,
        given,
        "--qi",
        "age",
        "--target",
        "y",
        "--folds",
        2,
        "--classifiers",
        "naive_bayes",
        "--out",
        tmp_path,
    )
    assert (code, given.read_bytes()) == (2, before) and "also an input" in error
