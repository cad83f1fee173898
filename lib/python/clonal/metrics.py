"""The papers' scores. Each compares a result table with a truth that has the same columns."""

import ctypes
from collections.abc import Callable

import pandas as pd

from ._frames import to_table
from ._library import lib


def _score(metric: Callable[..., int], truth: pd.DataFrame, found: pd.DataFrame) -> float:
    score = ctypes.c_double()
    metric(to_table(truth), to_table(found), score)
    return score.value


def v_measure(truth: pd.DataFrame, found: pd.DataFrame) -> float:
    """How well the clusters of two `mutations` tables agree, from 0 to 1."""
    return _score(lib.clonal_metric_v_measure, truth, found)


def rmsd(truth: pd.DataFrame, found: pd.DataFrame) -> float:
    """The distance between two `clones` tables' prevalences, under the best pairing of clones."""
    return _score(lib.clonal_metric_rmsd, truth, found)


def true_positive_ratio(truth: pd.DataFrame, found: pd.DataFrame) -> float:
    """The share of a `trees` table's edges that are true, averaged over tumours."""
    return _score(lib.clonal_metric_true_positive_ratio, truth, found)
