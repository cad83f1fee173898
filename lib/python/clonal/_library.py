"""Loads libclonal and declares its functions. A test compares them with the headers."""

import ctypes
import os
import sys
from collections.abc import Callable
from ctypes import POINTER, c_char, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any, ClassVar, NoReturn

from . import _blas, errors

CONTINUE = 1
TYPE_INTEGER, TYPE_REAL = 1, 2

StrPath = str | os.PathLike[str]


class Status(c_int):
    """A clonal_status. A function that returns a negative one raises."""


class Handle(c_void_p):
    """Owns a C handle. A call holds a reference, so nothing is finalized while it is in use."""

    finalize: ClassVar[Any]

    def __del__(self) -> None:
        self.finalize(self)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a handle cannot be copied or pickled; pass the sources or the Result")


class ModelHandle(Handle):
    """A clonal_model."""


class DatasetHandle(Handle):
    """A clonal_dataset."""


class SamplerHandle(Handle):
    """A clonal_sampler."""


class CohortHandle(Handle):
    """A clonal_cohort."""


class SimulationHandle(Handle):
    """A clonal_simulation."""


class TableHandle(Handle):
    """A clonal_table."""


def _solver_prototypes(prefix: str, handle: type[Handle]) -> dict[str, list[Any]]:
    """What the sampler and the cohort have in common."""
    return {
        f"{prefix}_init": [Status, POINTER(handle), ModelHandle, DatasetHandle],
        f"{prefix}_resume": [Status, POINTER(handle), ModelHandle, DatasetHandle, c_char_p],
        f"{prefix}_finalize": [None, handle],
        f"{prefix}_step": [Status, handle],
        f"{prefix}_progress": [c_double, handle],
        f"{prefix}_stage": [c_char_p, handle],
        f"{prefix}_log_likelihood": [c_double, handle],
        f"{prefix}_table_name": [c_char_p, handle, c_size_t],
        f"{prefix}_table": [Status, handle, c_char_p, POINTER(TableHandle)],
        f"{prefix}_write": [Status, handle, c_char_p],
        f"{prefix}_save": [Status, handle, c_char_p],
        f"{prefix}_dump": [c_char_p, handle],
    }


# Each function's result, then its parameters.
PROTOTYPES: dict[str, list[Any]] = {
    "clonal_error_message": [c_char_p],
    "clonal_version": [c_char_p],
    "clonal_folder_prepare": [Status, c_char_p],
    "clonal_setting_count": [c_size_t],
    "clonal_setting_describe": [c_char_p, c_size_t, c_char_p],
    "clonal_model_init": [Status, POINTER(ModelHandle)],
    "clonal_model_finalize": [None, ModelHandle],
    "clonal_model_set": [Status, ModelHandle, c_char_p, c_char_p],
    "clonal_model_set_number": [Status, ModelHandle, c_char_p, c_double],
    "clonal_model_set_table": [Status, ModelHandle, c_char_p, TableHandle],
    "clonal_model_get": [c_char_p, ModelHandle, c_char_p],
    "clonal_model_dump": [c_char_p, ModelHandle],
    "clonal_dataset_init": [Status, POINTER(DatasetHandle), ModelHandle],
    "clonal_dataset_finalize": [None, DatasetHandle],
    "clonal_dataset_read": [Status, DatasetHandle, c_char_p],
    "clonal_dataset_add_table": [Status, DatasetHandle, TableHandle],
    "clonal_dataset_read_matrices": [Status, DatasetHandle, c_char_p, c_size_t, c_size_t],
    "clonal_dataset_table": [Status, DatasetHandle, c_char_p, POINTER(TableHandle)],
    "clonal_dataset_dump": [c_char_p, DatasetHandle],
    "clonal_table_init": [Status, POINTER(TableHandle), c_size_t],
    "clonal_table_finalize": [None, TableHandle],
    "clonal_table_add_integers": [Status, TableHandle, c_char_p, POINTER(c_int64)],
    "clonal_table_add_reals": [Status, TableHandle, c_char_p, POINTER(c_double)],
    "clonal_table_add_texts": [Status, TableHandle, c_char_p, POINTER(c_char_p)],
    "clonal_table_add_codes": [Status, TableHandle, c_char_p, POINTER(c_int32), c_char_p, c_size_t],
    "clonal_table_row_count": [c_size_t, TableHandle],
    "clonal_table_column_count": [c_size_t, TableHandle],
    "clonal_table_column_name": [c_char_p, TableHandle, c_size_t],
    "clonal_table_column_type": [c_int, TableHandle, c_char_p],
    "clonal_table_integers": [POINTER(c_int64), TableHandle, c_char_p],
    "clonal_table_reals": [POINTER(c_double), TableHandle, c_char_p],
    "clonal_table_codes": [POINTER(c_int32), TableHandle, c_char_p],
    "clonal_table_levels": [POINTER(c_char), TableHandle, c_char_p, POINTER(c_size_t)],
    "clonal_table_text": [c_char_p, TableHandle, c_char_p, c_size_t],
    "clonal_table_write": [Status, TableHandle, c_char_p],
    "clonal_table_dump": [c_char_p, TableHandle],
    **_solver_prototypes("clonal_sampler", SamplerHandle),
    "clonal_sampler_gibbs_sweep": [Status, SamplerHandle],
    "clonal_sampler_eg_update": [Status, SamplerHandle],
    "clonal_sampler_clone_count": [c_size_t, SamplerHandle],
    "clonal_sampler_sample_count": [c_size_t, SamplerHandle],
    "clonal_sampler_sample_name": [c_char_p, SamplerHandle, c_size_t],
    "clonal_sampler_prevalence": [c_double, SamplerHandle, c_size_t, c_size_t],
    "clonal_sampler_set_prevalences": [
        Status,
        SamplerHandle,
        c_size_t,
        POINTER(c_double),
        c_size_t,
    ],
    "clonal_sampler_tree": [Status, SamplerHandle, c_char_p, POINTER(c_char_p)],
    **_solver_prototypes("clonal_cohort", CohortHandle),
    "clonal_cohort_e_step": [Status, CohortHandle],
    "clonal_cohort_m_step": [Status, CohortHandle],
    "clonal_cohort_objective": [c_double, CohortHandle],
    "clonal_cohort_predict": [
        Status,
        CohortHandle,
        POINTER(c_char_p),
        c_size_t,
        POINTER(TableHandle),
    ],
    "clonal_cohort_save_prior": [Status, CohortHandle, c_char_p],
    "clonal_simulation_init": [Status, POINTER(SimulationHandle), ModelHandle],
    "clonal_simulation_finalize": [None, SimulationHandle],
    "clonal_simulation_table_name": [c_char_p, SimulationHandle, c_size_t],
    "clonal_simulation_table": [Status, SimulationHandle, c_char_p, POINTER(TableHandle)],
    "clonal_simulation_write": [Status, SimulationHandle, c_char_p],
    "clonal_simulation_dump": [c_char_p, SimulationHandle],
    "clonal_metric_v_measure": [Status, TableHandle, TableHandle, POINTER(c_double)],
    "clonal_metric_rmsd": [Status, TableHandle, TableHandle, POINTER(c_double)],
    "clonal_metric_true_positive_ratio": [Status, TableHandle, TableHandle, POINTER(c_double)],
}


def encode(text: StrPath) -> bytes:
    """A C string. C would read only as far as a NUL, so one is refused."""
    data = os.fspath(text).encode(errors="surrogateescape")
    if b"\0" in data:
        raise errors.ArgumentError(f"{text!r} holds a NUL character")
    return data


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def list_names(name_at: Callable[[int], bytes | None]) -> list[str]:
    """The name at each index, until there is none."""
    names: list[str] = []
    while (name := name_at(len(names))) is not None:
        names.append(decode(name))
    return names


def _check(status: Status, *_: object) -> int:
    if status.value < 0:
        message = lib.clonal_error_message().decode(errors="replace")
        raise errors.BY_STATUS.get(status.value, errors.Error)(message)
    return status.value


def _load() -> ctypes.CDLL:
    """A CDLL, unlike a PyDLL, releases the GIL for each call."""
    bundled = Path(__file__).with_name("libclonal.so")
    installed = "libclonal.1.dylib" if sys.platform == "darwin" else "libclonal.so.1"
    path = os.environ.get("CLONAL_LIBRARY", str(bundled) if bundled.exists() else installed)
    try:
        with _blas.one_thread():
            library = ctypes.CDLL(path)
    except OSError as error:
        advice = "install this package with pip, or set CLONAL_LIBRARY to the library's path"
        raise ImportError(f"cannot load libclonal ({error}); {advice}") from error
    for name, (result, *parameters) in PROTOTYPES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
        if result is Status:
            function.errcheck = _check
        if name.endswith("_finalize"):
            parameters[0].finalize = function
    return library


lib = _load()
