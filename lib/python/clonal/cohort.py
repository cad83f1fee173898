"""Hintra on many tumours."""

import ctypes

import pandas as pd

from ._frames import make_table, to_frame
from ._library import CohortHandle, StrPath, encode
from ._model import Setting
from ._solver import Solver, solve
from .dataset import Dataset
from .result import Result


class Cohort(Solver):
    """A cohort's fit, from files, data frames or a Dataset. Iterate over it to step.

    `resume` names a checkpoint that `save` wrote.
    """

    _prefix = "clonal_cohort"
    _scope = "cohort"
    _handle_type = CohortHandle

    def e_step(self) -> None:
        """One half: each tumour's posterior over trees, given the prior."""
        self._call("e_step")

    def m_step(self) -> None:
        """The other half: updates the prior from the latest E-step."""
        self._call("m_step")

    @property
    def objective(self) -> float:
        """The log-likelihood less the prior's penalty: what EM climbs."""
        return float(self._call("objective"))

    def predict(self, *genes: str) -> pd.DataFrame:
        """Ranks the next mutations of a clone that has exactly these genes."""
        names = (ctypes.c_char_p * len(genes))(*map(encode, genes))
        return to_frame(make_table(self._call, "predict", names, len(genes)))

    def save_prior(self, path: StrPath) -> None:
        """Writes the learned prior, for the setting `prior`."""
        self._call("save_prior", encode(path))


def fit_cohort(
    *sources: "StrPath | pd.DataFrame | Dataset",
    output: StrPath | None = None,
    resume: StrPath | None = None,
    progress: bool = True,
    **settings: Setting,
) -> Result:
    """Fits a cohort, as `clonal-cohort` does. `output` names a result folder to write as well."""
    return solve(Cohort(*sources, resume=resume, **settings), output, progress)
