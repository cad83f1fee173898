"""The programs' command lines: mistakes, progress, Ctrl-C and the result folder."""

import os
import pty
import resource
import shutil
import signal
import subprocess
import termios
from pathlib import Path

import pytest

from support import COHORT, TUMOUR, run

PROGRAMS = ["clonal-fit", "clonal-cohort", "clonal-simulate", "clonal-hintra"]
JOBS = [("clonal-fit", TUMOUR), ("clonal-cohort", COHORT)]


@pytest.fixture
def shell(installed, tmp_path):
    return lambda *command, **options: run(*command, cwd=tmp_path, env=installed, **options)


def tables(folder):
    return {
        path.name: path.read_bytes() for path in folder.glob("*.*") if "summary" not in path.name
    }


@pytest.mark.parametrize("program", PROGRAMS)
def test_help_version_and_man_page(program, shell, prefix):
    assert shell(program, "--help").startswith(f"Usage: {program} ")
    assert shell(program, "--version").startswith(f"{program} 1.")
    assert f".TH {program} 1" in (prefix / f"share/man/man1/{program}.1").read_text()
    assert "Usage" in shell(program, status=2)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--clnes", "2"], "did you mean 'clones'"),
        (["--resum"], "did you mean '--resume'"),
        (["--delta", "0.1"], "not a setting of this program"),
        (["--clones"], "needs a value"),
        (["--method=papr"], "best|paper"),
    ],
)
def test_bad_usage_is_explained(options, advice, shell):
    assert advice in shell("clonal-fit", TUMOUR, "-o", "out", *options, status=2)


def test_bad_input_names_its_place_and_leaves_earlier_results(shell, tmp_path):
    shell("clonal-fit", TUMOUR, "-o", "new/out")
    before = tables(tmp_path / "new/out")
    (tmp_path / "bad.tsv").write_text("mutation_id\tref_counts\talt_counts\nm\t5\tmany\n")
    message = shell("clonal-fit", "bad.tsv", "-o", "new/out", status=1)
    assert all(part in message for part in ("bad.tsv", "2", "alt_counts", "many"))
    assert tables(tmp_path / "new/out") == before


def test_an_unwritable_folder_is_refused_before_any_input_is_read(shell, tmp_path):
    (tmp_path / "file").touch()
    assert "file/out" in shell("clonal-fit", "absent.tsv", "-o", "file/out", status=1)


def test_an_input_is_never_replaced(shell, tmp_path):
    shutil.copy(TUMOUR, tmp_path / "mutations.tsv")
    assert "replace the input" in shell("clonal-fit", "mutations.tsv", "-o", ".", status=2)
    assert (tmp_path / "mutations.tsv").read_bytes() == TUMOUR.read_bytes()


def test_a_full_disk_fails_and_leaves_earlier_results(shell, tmp_path):
    shell("clonal-fit", TUMOUR, "-o", "out", "--clones", "1")
    before = tables(tmp_path / "out")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    assert "cannot write" in shell(
        "clonal-fit", TUMOUR, "-o", "out", status=1, preexec_fn=limit_files
    )
    assert tables(tmp_path / "out") == before


@pytest.mark.parametrize(("program", "source"), JOBS)
def test_progress_shows_on_a_terminal_alone(program, source, installed, tmp_path):
    command = [program, source, "-o", tmp_path]
    piped = subprocess.run(command, env=installed, capture_output=True, text=True, check=True)
    assert piped.stderr == ""
    assert "converged" in piped.stdout
    ours, theirs = pty.openpty()
    subprocess.run(command, env=installed, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    assert b"% " in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(("program", "source"), JOBS)
def test_ctrl_c_leaves_a_checkpoint_that_resumes(program, source, shell, installed, tmp_path):
    """A paused terminal holds the program at its first progress bar, for the signal."""
    ours, theirs = pty.openpty()
    termios.tcflow(theirs, termios.TCOOFF)
    command = [program, source, "-o", tmp_path / "out"]
    with subprocess.Popen(command, env=installed, stderr=theirs) as process:
        while not catches(process.pid, signal.SIGINT):
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        termios.tcflow(theirs, termios.TCOON)
    assert process.returncode == 128 + signal.SIGINT
    assert [path.suffix for path in (tmp_path / "out").iterdir()] == [".checkpoint"]
    assert "other data or settings" in shell(*command, "--resume", "--seed", "5", status=1)
    shell(*command, "--resume")
    shell(program, source, "-o", "unbroken")
    assert tables(tmp_path / "out") == tables(tmp_path / "unbroken")
    os.close(ours)
    os.close(theirs)


def catches(pid, number):
    mask = Path(f"/proc/{pid}/status").read_text().split("SigCgt:")[1].split()[0]
    return int(mask, 16) >> (number - 1) & 1
