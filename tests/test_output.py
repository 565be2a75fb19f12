import os
import signal
import subprocess
import sys
import threading

import pytest

from tests.samples import people
from utility_core.output import write_file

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
