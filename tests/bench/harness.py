"""What the benchmarks share: simulated inputs, timed processes and Markdown tables."""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import clonal

BUILD = Path(os.environ["CLONAL_BUILD"])
CPU_CLOCK = os.environ.get("CLONAL_CLOCK") == "cpu"
_SCRATCH = tempfile.TemporaryDirectory(prefix="clonal-bench-")
SCRATCH = Path(_SCRATCH.name)
OUTPUT = SCRATCH / "result"

# No default was chosen on these seeds.
FIRST_SEED = 52001

# Quick work is repeated, and the least time kept, until it has had this many runs or seconds.
MOST_REPEATS, ENOUGH_SECONDS = 5, 1.0

Row = Mapping[str, object]


class Cost(NamedTuple):
    """One whole process."""

    seconds: float
    megabytes: float
    printed: str

    def cells(self) -> dict[str, str]:
        return {"Time": duration(self.seconds), "Memory": f"{self.megabytes:,.0f} MB"}


class Job(NamedTuple):
    """A simulation's settings, and the table of it to fit."""

    name: str
    settings: str
    table: str = "sites"

    @property
    def kind(self) -> str:
        return "cohort" if "tumour-count" in self.settings else "fit"

    def folder(self, replicate: int = 0) -> Path:
        return _simulate(self.settings, FIRST_SEED + replicate)

    def input(self, replicate: int = 0) -> Path:
        return self.folder(replicate) / f"{self.table}.tsv"


@cache
def _simulate(settings: str, seed: int) -> Path:
    folder = Path(tempfile.mkdtemp(dir=SCRATCH))
    run([BUILD / "bin/clonal-simulate", *settings.split(), "--seed", seed, "-o", folder])
    return folder


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: Sequence[object], folder: Path | None = None) -> Cost:
    """GNU time reports the memory, as a child of Python would start with Python's own."""
    memory, words = SCRATCH / "kilobytes", list(map(str, command))
    clock = _children_seconds if CPU_CLOCK else time.perf_counter
    start = clock()
    done = subprocess.run(
        ["time", "-f", "%M", "-o", str(memory), *words], cwd=folder, capture_output=True, text=True
    )
    seconds = clock() - start
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr}")
    return Cost(seconds, int(memory.read_text()) * 1024 / 1e6, done.stdout)


def _repeats() -> Iterable[int]:
    start = time.perf_counter()
    for repeat in range(MOST_REPEATS):
        yield repeat
        if time.perf_counter() - start > ENOUGH_SECONDS:
            return


def least_cost(command: Sequence[object]) -> Cost:
    return min(run(command) for _ in _repeats())


def least_seconds(measure: Callable[[], Mapping[str, float]]) -> dict[str, float]:
    """Each phase's least time over repeated calls."""
    runs = [measure() for _ in _repeats()]
    return {phase: min(times[phase] for times in runs if phase in times) for phase in runs[0]}


def timed(work: Callable[[], object]) -> float:
    clock = time.thread_time if CPU_CLOCK else time.perf_counter
    start = clock()
    work()
    return clock() - start


def program(kind: str, path: Path, options: str = "", threads: int = 1) -> list[object]:
    """The command that fits a file into OUTPUT."""
    words = [*options.split(), "--threads", threads, "-o", OUTPUT / kind]
    return [BUILD / f"bin/clonal-{kind}", path, *words]


def result(kind: str) -> clonal.Result:
    """The latest result of that program."""
    return clonal.Result.read(OUTPUT / kind)


def host_phases(kind: str, *words: object) -> dict[str, float]:
    """The seconds that each phase takes through the C API, as host.c names them."""

    def measure() -> dict[str, float]:
        lines = run([BUILD / "bench/host", kind, SCRATCH / kind, *words]).printed.splitlines()
        return {phase: float(seconds) for phase, seconds in (line.split("\t") for line in lines)}

    return least_seconds(measure)


def duration(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:.{1 if seconds >= 10 else 2}f} s"
    return f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"


def print_table(title: str, note: str, rows: Iterable[Row]) -> None:
    """Prints each row as it is measured. The first row's keys are the columns."""
    print(f"### {title}\n\n{note}\n")
    columns: list[str] = []
    for row in rows:
        if not columns:
            columns = list(row)
            print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
        print(f"| {' | '.join(str(row.get(column, '')) for column in columns)} |", flush=True)
    print()


def print_machine() -> None:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    clock = "processor" if CPU_CLOCK else "elapsed"
    print(
        f"libclonal {clonal.__version__} on {names[0] if names else os.uname().machine}, "
        f"{len(os.sched_getaffinity(0))} cores. Times are {clock} time on one thread unless "
        f"stated, and seeds count from {FIRST_SEED}.\n"
    )
