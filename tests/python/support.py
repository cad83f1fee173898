"""Paths, and running programs as a user would."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
HOSTS = ROOT / "examples/hosts"
TUMOUR = ROOT / "examples/data/tumour.tsv"
COHORT = ROOT / "examples/data/cohort.tsv"
JOBS = f"-j{os.cpu_count()}"
TIME_LIMIT = 1200  # Seconds: only there to end a hang.

# Nothing that leads back to the checkout, or to the `make` that started the tests.
OUTSIDE = {
    name: value
    for name, value in os.environ.items()
    if name not in {"BUILD", "CLONAL_LIBRARY", "PYTHONPATH", "MAKEFLAGS", "MAKELEVEL", "MFLAGS"}
}


def run(*command, cwd=None, env=OUTSIDE, status=0, **options):
    """Runs a command, checks its exit status, and returns what it wrote to both streams."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIME_LIMIT,
        **options,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def make(*arguments):
    """Runs `make` in the checkout, reusing what is already built there."""
    return run("make", JOBS, *arguments, cwd=ROOT, env=os.environ)


def environment(prefix):
    """What a user sets after installing into a prefix of their own."""
    return {
        **OUTSIDE,
        "PATH": f"{prefix}/bin:{OUTSIDE['PATH']}",
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
    }


def compile_host(source, folder, env, *link_options):
    """Builds a host with nothing but pkg-config's flags, and returns its path."""
    compiler = ["g++", "-std=c++17", "-pthread"] if source.suffix == ".cpp" else ["gcc", "-std=c99"]
    static = ["--static"] if "-static" in link_options else []
    flags = run("pkg-config", *static, "--cflags", "--libs", "clonal", env=env).split()
    program = folder / source.stem
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    run(*compiler, "-g", *strict, *link_options, source, *flags, "-o", program, env=env)
    return program


def rows(text):
    return [line.split("\t") for line in text.splitlines()]
