"""The germline sites along the genome, under the fit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from ..result import Result
from . import _style as style

# For 0, 1, 2, 3 and more copies of one haplotype.
COPY_COLOURS = ["#2166ac", "#e8e8e8", "#f4a582", "#d6604d", "#8b0a25"]
DATA_COLOUR, FIT_COLOUR = "#8fa3b3", "#c2410c"
LEAST_NAMED_SHARE = 0.012  # A contig with less of the genome has no room for its name.


def genome(result: Result, samples: Sequence[str] | None = None) -> Figure:
    """Allele fraction and log ratio in each sample, above each clone's copies of each haplotype."""
    sites, segments = result.sites, result.segments
    chosen = style.choose_samples(sites.sample_id, samples)
    lengths = segments.groupby("chrom", sort=False).end.max()
    starts = lengths.cumsum() - lengths
    panels = [_draw_allele_fraction, *([_draw_log_ratio] if sites.log_ratio.notna().any() else [])]
    heights = [*[1.35] * (len(panels) * len(chosen)), 0.2 + 0.3 * segments.clone.nunique()]
    figure = style.new_figure(sum(heights) + 0.9)
    grid = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    for index, sample in enumerate(chosen):
        own = sites[sites.sample_id == sample]
        rows = grid[index * len(panels) :]
        rows[0].set_title(style.label(sample), loc="left", size=10)
        for axes, draw in zip(rows, panels, strict=False):
            draw(axes, own.pos + own.chrom.map(starts), own)
    _draw_copies(grid[-1], segments, segments.chrom.map(starts))
    for axes in grid:
        _mark_contigs(axes, starts, lengths)
    return figure


def _draw_points(axes: Axes, x: pd.Series, data: pd.Series, fits: list[pd.Series]) -> None:
    options = {"linestyle": "", "markeredgewidth": 0, "rasterized": True}
    size = np.clip(150 / np.sqrt(len(x) + 1), 1, 4)
    axes.plot(x, data, marker="o", markersize=size, color=DATA_COLOUR, alpha=0.6, **options)
    for fit in fits:
        axes.plot(x, fit, marker="s", markersize=1.5, color=FIT_COLOUR, **options)


def _draw_allele_fraction(axes: Axes, x: pd.Series, sites: pd.DataFrame) -> None:
    fitted = sites.fitted_allele_fraction
    mirrored = (1 - fitted).where(sites.kind == "germline")  # Either haplotype may hold the allele.
    observed = sites.alt_counts / (sites.ref_counts + sites.alt_counts)
    _draw_points(axes, x, observed, [fitted, mirrored])
    axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.5, 1], ylabel="Allele fraction")


def _draw_log_ratio(axes: Axes, x: pd.Series, sites: pd.DataFrame) -> None:
    _draw_points(axes, x, sites.log_ratio, [sites.fitted_log_ratio])
    low, high = sites.log_ratio.quantile([0.001, 0.999]).fillna(0)
    axes.set(ylim=(low - 0.3, high + 0.3), ylabel="Log ratio")


def _draw_copies(axes: Axes, segments: pd.DataFrame, offset: pd.Series) -> None:
    left, right = segments.start + offset, segments.end + offset + 1
    for copies, shift in ((segments.copies_a, -0.4), (segments.copies_b, 0.02)):
        top = segments.clone + shift
        corners = [(left, top), (right, top), (right, top + 0.38), (left, top + 0.38)]
        fills = np.take(COPY_COLOURS, copies, mode="clip")
        boxes = np.array(corners, dtype=float).transpose(2, 0, 1)
        axes.add_collection(PolyCollection(boxes, facecolors=fills, lw=0, rasterized=True))
    clones = range(1, segments.clone.max() + 1)
    axes.set(ylim=(len(clones) + 0.5, 0.5), yticks=clones, ylabel="Clone")
    names = [*map(str, range(len(COPY_COLOURS) - 1)), f"{len(COPY_COLOURS) - 1}+"]
    entries = [("Copies of each haplotype:", "none"), *zip(names, COPY_COLOURS, strict=True)]
    style.add_key(axes, entries)


def _mark_contigs(axes: Axes, starts: pd.Series, lengths: pd.Series) -> None:
    style.tidy(axes)
    named = (starts + lengths / 2)[lengths >= LEAST_NAMED_SHARE * lengths.sum()]
    axes.set_xticks(named, [style.label(name.removeprefix("chr")) for name in named.index], size=7)
    axes.tick_params(bottom=False)
    axes.vlines(starts, 0, 1, style.MUTED, lw=0.3, transform=axes.get_xaxis_transform())
    axes.set_xlim(0, lengths.sum())
    axes.yaxis.label.set_size(9)
