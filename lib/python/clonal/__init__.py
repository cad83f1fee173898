"""Infers how tumours evolved from sequencing read counts, through libclonal.

`clonal.plot` and `clonal.report` need matplotlib, and are imported on request.
"""

from . import _blas as _blas
from . import metrics
from ._library import decode as _decode
from ._library import lib as _lib
from ._model import settings
from ._solver import Step
from .cohort import Cohort, fit_cohort
from .dataset import Dataset
from .errors import (
    ArgumentError,
    Error,
    FileError,
    InputError,
    LimitError,
    OutOfMemoryError,
    SettingError,
    StateError,
    ThreadError,
)
from .result import Result
from .sampler import Sampler, fit
from .simulation import simulate

__version__ = _decode(_lib.clonal_version())
__all__ = [
    "ArgumentError",
    "Cohort",
    "Dataset",
    "Error",
    "FileError",
    "InputError",
    "LimitError",
    "OutOfMemoryError",
    "Result",
    "Sampler",
    "SettingError",
    "StateError",
    "Step",
    "ThreadError",
    "fit",
    "fit_cohort",
    "metrics",
    "settings",
    "simulate",
]
