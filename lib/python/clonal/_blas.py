"""OpenBLAS reserves 128 MB of address space for each thread that it starts, and as much again at
its first product. It spins for ever if a cap refuses that. The package imports this module first.
"""

import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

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
_caps = {resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)}
with nullcontext() if _caps == {resource.RLIM_INFINITY} else one_thread():
    import numpy as np


def keep_from_matplotlib() -> None:
    """Does matplotlib's 3 by 3 algebra without BLAS. It alters NumPy, so is only for a command.

    The bounds of a bar or a curved patch would call BLAS too, so no figure asks for them.
    """
    from matplotlib import transforms

    dot = np.dot

    def product(a: Any, b: Any) -> Any:
        return dot(np.asarray(a, np.longdouble), b).astype(float)  # BLAS has no such type.

    def inverse(matrix: Any) -> Any:
        (a, b, x), (c, d, y), _ = matrix
        adjugate = np.array([[d, -b, b * y - d * x], [-c, a, c * x - a * y], [0, 0, a * d - b * c]])
        return adjugate / adjugate[2, 2]

    vars(np)["dot"], vars(transforms)["inv"] = product, inverse
