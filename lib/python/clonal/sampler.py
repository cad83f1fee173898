"""HetFHMM on one tumour."""

import ctypes
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ._frames import pointer
from ._library import SamplerHandle, StrPath, decode, encode
from ._model import Setting
from ._solver import Solver, solve
from .dataset import Dataset
from .errors import ArgumentError
from .result import Result


class Sampler(Solver):
    """One tumour's fit, from files, data frames or a Dataset. Iterate over it to step.

    Clone 0 is the normal cells. `resume` names a checkpoint that `save` wrote.
    """

    _prefix = "clonal_sampler"
    _scope = "tumour"
    _handle_type = SamplerHandle

    def gibbs_sweep(self) -> None:
        """One half: draws the copies, genotypes and tree anew, given the prevalences."""
        self._call("gibbs_sweep")

    def eg_update(self) -> None:
        """The other half: one exponentiated-gradient update of the prevalences."""
        self._call("eg_update")

    @property
    def clone_count(self) -> int:
        """The number of tumour clones, which leaves out the normal cells."""
        return int(self._call("clone_count"))

    @property
    def samples(self) -> list[str]:
        """The samples' names, in order."""
        indices = range(self._call("sample_count"))
        return [decode(self._call("sample_name", index)) for index in indices]

    @property
    def prevalences(self) -> pd.DataFrame:
        """A copy of each clone's own share of the cells: a row a sample, and a column a clone."""
        with self._lock:
            samples, clones = self.samples, range(self.clone_count + 1)
            shares = [
                [self._call("prevalence", sample, clone) for clone in clones]
                for sample in range(len(samples))
            ]
        return pd.DataFrame(shares, pd.Index(samples, name="sample_id")).rename_axis(
            columns="clone"
        )

    def set_prevalences(self, sample: str, shares: Sequence[float]) -> None:
        """Replaces one sample's prevalences, the normal cells' first. They must sum to 1."""
        samples = self.samples
        if sample not in samples:
            raise ArgumentError(f"there is no sample {sample!r} among {samples}")
        values = pointer(shares, ctypes.c_double)
        self._call("set_prevalences", samples.index(sample), values, np.size(shares))

    def tree(self, format: str = "newick") -> str:
        """The clone tree in "newick" or "dot"."""
        text = ctypes.c_char_p()
        with self._lock:
            self._call("tree", encode(format), text)
            return decode(text.value or b"")


def fit(
    *sources: "StrPath | pd.DataFrame | Dataset",
    output: StrPath | None = None,
    resume: StrPath | None = None,
    progress: bool = True,
    **settings: Setting,
) -> Result:
    """Fits one tumour, as `clonal-fit` does. `output` names a result folder to write as well."""
    return solve(Sampler(*sources, resume=resume, **settings), output, progress)
