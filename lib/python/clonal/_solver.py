"""What the sampler and the cohort share: a handle's life, stepping, and results."""

import threading
import time
from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar, NamedTuple, TypeVar

import pandas as pd

from ._frames import make_table, to_frame, to_frames
from ._library import CONTINUE, Handle, StrPath, decode, encode, lib, list_names
from ._model import Setting, make_model
from .dataset import Dataset, gather
from .errors import StateError
from .result import Result

BAR_DELAY = 1.0  # Seconds; shorter work is over before a bar could be read.
BAR_FORMAT = "{l_bar}{bar}| {elapsed}<{remaining}"

AnySolver = TypeVar("AnySolver", bound="Solver")


class Step(NamedTuple):
    """Where a fit stands after a step."""

    stage: str
    progress: float
    log_likelihood: float


class Solver:
    """A fit that the caller steps. Threads that share one take turns."""

    _prefix: ClassVar[str]
    _scope: ClassVar[str]
    _handle_type: ClassVar[type[Handle]]

    def __init__(
        self,
        *sources: "StrPath | pd.DataFrame | Dataset",
        resume: StrPath | None = None,
        **settings: Setting,
    ) -> None:
        make_model(self._scope, settings)  # A mistyped setting should not wait for a long read.
        dataset, settings = gather(sources, settings)
        model = make_model(self._scope, settings)
        self._lock = threading.RLock()
        self._unfinished = True
        self._handle: Handle | None = self._handle_type()
        if resume is None:
            self._call("init", model, dataset)
        else:
            self._call("resume", model, dataset, encode(resume))

    def _call(self, verb: str, *arguments: object) -> Any:
        with self._lock:
            handle = self._handle
            if handle is None:
                raise StateError(f"the {type(self).__name__} is closed")
            return getattr(lib, f"{self._prefix}_{verb}")(handle, *arguments)

    def close(self) -> None:
        """Releases the fit. Any later use raises StateError; results already made stay valid."""
        with self._lock:
            self._handle = None

    def __enter__(self: AnySolver) -> AnySolver:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        if self._handle is None:
            return f"<closed {type(self).__name__}>"
        return decode(self._call("dump")).rstrip()

    def step(self) -> bool:
        """Does the next short piece of the schedule, and says whether more remains."""
        self._unfinished = self._call("step") == CONTINUE
        return self._unfinished

    def __iter__(self) -> Iterator[Step]:
        """Steps to the end of the schedule. A loop that was left can be taken up again."""
        while self._unfinished:
            self.step()
            yield Step(self.stage, self.progress, self.log_likelihood)

    def run(self, *, progress: bool = True) -> None:
        """Steps to the end. Long work shows a bar on a terminal or in a notebook."""
        start = time.monotonic()
        while self.step():
            if progress and time.monotonic() - start > BAR_DELAY:
                self._run_with_bar()
                break

    def _run_with_bar(self) -> None:
        from tqdm.auto import tqdm  # Its import alone outlasts most fits.

        with tqdm(
            total=1, initial=self.progress, bar_format=BAR_FORMAT, disable=None, leave=False
        ) as bar:
            for step in self:
                bar.set_description(step.stage, refresh=False)
                bar.update(step.progress - bar.n)

    @property
    def stage(self) -> str:
        """A few words on what the next step does."""
        return decode(self._call("stage"))

    @property
    def progress(self) -> float:
        """How much of the schedule is done, from 0 to 1."""
        return float(self._call("progress"))

    @property
    def log_likelihood(self) -> float:
        """The log-likelihood of the fit so far."""
        return float(self._call("log_likelihood"))

    @property
    def table_names(self) -> list[str]:
        """The result tables that apply to these data."""
        return list_names(partial(self._call, "table_name"))

    def table(self, name: str) -> pd.DataFrame:
        """One result table of the fit so far."""
        return to_frame(make_table(self._call, "table", encode(name)))

    def result(self) -> Result:
        """Every result table of the fit so far."""
        with self._lock:
            return Result(
                to_frames(partial(self._call, "table_name"), partial(self._call, "table"))
            )

    def write(self, folder: StrPath) -> None:
        """Writes the result folder that the programs would, in place of any earlier run's."""
        self._call("write", encode(folder))

    def save(self, path: StrPath) -> None:
        """Writes a checkpoint for `resume`."""
        self._call("save", encode(path))


def solve(solver: Solver, output: StrPath | None, progress: bool) -> Result:
    """Runs a solver to its end and closes it. An unwritable folder is refused before the work."""
    with solver:
        if output is not None:
            lib.clonal_folder_prepare(encode(output))
        solver.run(progress=progress)
        if output is not None:
            solver.write(output)
        return solver.result()
