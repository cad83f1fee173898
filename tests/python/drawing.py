"""Results made by hand, and ways to read a figure."""

import io
import itertools

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.text import Text

import clonal


def texts(axes):
    return [text.get_text() for text in axes.texts]


def drawn(axes, name):
    (artist,) = [artist for artist in axes.get_children() if artist.get_gid() == name]
    return artist


def tick_names(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def overlapping(axes, labels=None):
    """The pairs of labels, by default the axes' texts, that touch when drawn."""
    axes.figure.savefig(io.BytesIO(), dpi=axes.figure.dpi)
    extents = [(t.get_text(), Text.get_window_extent(t)) for t in labels or axes.texts]
    pairs = itertools.combinations([(text, box.padded(-1)) for text, box in extents if text], 2)
    return [(first, second) for (first, a), (second, b) in pairs if a.overlaps(b)]


def boxes(axes):
    """The bounds of every bar."""
    bars = [own for own in axes.collections if type(own) is PolyCollection]
    return [path.get_extents() for own in bars for path in own.get_paths()]


def changed(result, **tables):
    return clonal.Result({**result, **tables})


def summary_of(**values):
    return pd.DataFrame({"key": list(values), "value": [str(value) for value in values.values()]})


def cohort_of(orders):
    columns = ["first", "second", "before", "after", "low"]
    tables = {"orders": pd.DataFrame(orders, columns=columns), "factors": pd.DataFrame([{}])}
    return clonal.Result({name: table.assign(group=None) for name, table in tables.items()})


def make_fork():
    """Clone 1 has children 2 and 3, and clone 4 descends from 2. Only 1 is in the early sample."""
    clones = {
        "sample_id": ["late"] * 5 + ["early"] * 5,
        "clone": [0, 1, 2, 3, 4] * 2,
        "parent": [None, 0, 1, 1, 2] * 2,
        "prevalence": [0.2, 0.08, 0.16, 0.24, 0.32, 0.5, 0.5, 0, 0, 0],
        "edge_probability": [None, 1, 1, 0.6, 1] * 2,
        "mutations": [0, 1000, 200, 300, 400] * 2,
    }
    mutations = {
        "mutation_id": ["a", "b", "c", "d"] * 2,
        "sample_id": ["late"] * 4 + ["early"] * 4,
        "gene": ["TP53", "TTN", "NF1", "MUC4"] * 2,
        "driver": [1, 0, 1, 1] * 2,
        "cluster_id": [1, 1, 4, 4] * 2,
        "class": ["clone", "clone", "clone", "artefact"] * 2,
        "ref_counts": 90,
        "alt_counts": 10,
        "ccf": [0.95, 1, 0.45, 0.2, 1, 0.9, 0, 0.25],
        "clonal_probability": [1, 1, 0, 0] * 2,
        "cellular_prevalence": [1, 1, 0.4, 0.4, 1, 1, 0, 0],
    }
    events = [
        (1, "doubling", None, 0, 0, 0.7, 0.6, 0.8, None),
        (2, "gain", "7", 1, 150e6, *[np.nan] * 3, None),
        (2, "loss", "9", 1, 50e6, *[np.nan] * 3, None),
        (3, "loss", "9", 21e6, 22e6, *[np.nan] * 3, "CDKN2A"),
    ]
    columns = ["clone", "kind", "chrom", "start", "end", "time", "time_low", "time_high", "regions"]
    solutions = {"solution": [1, 2, 3], "weight": [0.5, 0.3, 0.2], "fit": [1, 1, 2], "clone": 3}
    solutions |= {"parent": [1, 2, 4], "clones": [4, 4, 5], "doubled": [1, 1, 0], "independent": 0}
    tables = {
        "summary": summary_of(**{"drivers": 3, "time.late": 30, "time.early": 10}),
        "clones": pd.DataFrame(clones),
        "mutations": pd.DataFrame(mutations),
        "events": pd.DataFrame(events, columns=columns),
        "segments": pd.DataFrame({"chrom": ["7", "9"], "end": [159e6, 138e6]}),
        "solutions": pd.DataFrame(solutions),
    }
    return clonal.Result(tables)
