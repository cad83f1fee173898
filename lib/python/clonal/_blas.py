"""As it loads, OpenBLAS reserves 128 MB of address space for each of its threads, and spins for
ever if a cap refuses that. The package imports this module first."""

import importlib
import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

THREADS = "OPENBLAS_NUM_THREADS"


@contextmanager
def one_thread() -> Iterator[None]:
    """An OpenBLAS that is loaded in this block starts no threads."""
    before = os.environ.get(THREADS)
    os.environ[THREADS] = "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ[THREADS]
        else:
            os.environ[THREADS] = before


# NumPy may share libclonal's OpenBLAS, so it loads first, and keeps its threads if there is room.
_capped = resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY
with one_thread() if _capped and THREADS not in os.environ else nullcontext():
    importlib.import_module("numpy")
