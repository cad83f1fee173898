"""The mutations' allele fractions, coloured by cluster."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from ..result import Result
from . import _style as style

MOST_PAIRED_SAMPLES = 4  # Six panels.
BINS = 60


def clusters(result: Result, samples: Sequence[str] | None = None) -> Figure:
    """A histogram for one sample, each pair of up to four, and a heat map for more."""
    mutations = result.mutations
    chosen = style.choose_samples(mutations.sample_id, samples)
    fraction = mutations.alt_counts / (mutations.ref_counts + mutations.alt_counts)
    fractions = mutations.assign(fraction=fraction).pivot(
        index=["cluster_id", "mutation_id"], columns="sample_id", values="fraction"
    )
    fractions = fractions[chosen].droplevel("mutation_id").astype(float)
    if len(chosen) == 1:
        return _histogram(fractions)
    return _pairs(fractions) if len(chosen) <= MOST_PAIRED_SAMPLES else _heat_map(fractions)


def _add_legend(axes: Axes, fractions: pd.DataFrame) -> None:
    sizes = fractions.groupby("cluster_id").size()
    entries = ((f"{cluster} ({size:,})", style.colour(cluster)) for cluster, size in sizes.items())
    style.add_legend(axes, "Cluster (mutations)", entries)


def _limit(fractions: pd.DataFrame) -> float:
    return float(np.nanmax(fractions.to_numpy(), initial=0.1))


def _histogram(fractions: pd.DataFrame) -> Figure:
    figure = style.new_figure(3.6, 8)
    axes = figure.subplots()
    groups = dict(list(fractions.iloc[:, 0].fillna(-1).groupby("cluster_id")))
    colours = [style.colour(cluster) for cluster in groups]
    edges = np.linspace(0, _limit(fractions), BINS + 1)
    axes.hist(list(groups.values()), edges, stacked=True, color=colours)
    axes.set(xlabel=f"Allele fraction in {style.label(fractions.columns[0])}", ylabel="Mutations")
    style.tidy(axes)
    _add_legend(axes, fractions)
    return figure


def _pairs(fractions: pd.DataFrame) -> Figure:
    pairs = list(itertools.combinations(fractions.columns, 2))
    rows, columns = -(-len(pairs) // 3), min(len(pairs), 3)
    figure = style.new_figure(*((4.6, 6.4) if len(pairs) == 1 else (3.1 * rows, style.WIDTH)))
    grid = figure.subplots(rows, columns, squeeze=False)
    # Small clusters go on top, and points shrink as they crowd.
    sizes = fractions.groupby("cluster_id").size().sort_values(ascending=False)
    area = np.clip(300 / np.sqrt(len(fractions)), 1, 24)
    limits = (-0.02, _limit(fractions) + 0.02)
    for axes, (x, y) in zip(grid.flat, pairs, strict=True):
        for cluster in sizes.index:
            points = fractions.loc[[cluster]]
            fill = style.colour(cluster)
            axes.scatter(points[x], points[y], area, color=fill, alpha=0.7, lw=0, rasterized=True)
        axes.set(xlim=limits, ylim=limits, xlabel=style.label(x), ylabel=style.label(y))
        style.tidy(axes)
    figure.suptitle("Allele fraction", size=10)
    _add_legend(grid[0, -1], fractions)
    return figure


def _heat_map(fractions: pd.DataFrame) -> Figure:
    figure = style.new_figure(6)
    axes, strip = figure.subplots(1, 2, sharey=True, width_ratios=[50, 1])
    options = {"aspect": "auto", "interpolation": "nearest"}
    image = axes.imshow(fractions, cmap="Blues", vmin=0, vmax=_limit(fractions), **options)
    strip.imshow([[to_rgb(style.colour(cluster))] for cluster in fractions.index], **options)
    strip.set_axis_off()
    style.name_columns(axes, fractions.columns.tolist())
    axes.set(yticks=[], ylabel="Mutations")
    figure.colorbar(image, ax=axes, location="top", shrink=0.3, label="Allele fraction")
    _add_legend(strip, fractions)
    return figure
