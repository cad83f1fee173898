"""The mutations' own CCFs, coloured by clone, with the other classes in grey."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..result import Result
from . import _style as style
from ._history import History

MOST_PAIRED_SAMPLES = 4  # Six panels.
MOST_NAMED = 40  # Drivers; more would hide the figure.
MOST_ROWS = 1500  # Of the heat map, which has no pixels for more.
BINS = 60
ABSENT = 0.02  # A cluster below this in both samples lies with others at the origin, unnumbered.

# The classes that are no clone: a name, a marker and a grey.
OTHERS = {
    "tail": ("Neutral tail", "o", "#c4c4c4"),
    "germline": ("Germline", "s", "#999999"),
    "artefact": ("Artefact", "v", "#777777"),
    "off_tree": ("Off the tree", "^", "#555555"),
    "outlier": ("Outlier", "X", "#222222"),
}


class Clusters:
    """A value for each mutation and sample, and the mutations of each clone and other class."""

    def __init__(self, history: History) -> None:
        rows = history.mutations
        depth = rows.ref_counts + rows.alt_counts
        has_ccf = rows.ccf.notna().any()
        self.measure = "CCF" if has_ccf else "VAF"
        value = (rows.ccf if has_ccf else rows.alt_counts / depth).where(depth > 0).astype(float)
        wide = value.set_axis([rows.mutation_id, rows.sample_id]).unstack()
        self.values = wide[history.samples]
        self.limit = 1.0 if has_ccf else float(np.nanmax(wide.to_numpy(), initial=0.1))
        calls = rows.drop_duplicates("mutation_id").set_index("mutation_id").loc[wide.index]
        key = calls.cluster_id.astype(object).where(calls["class"] == "clone", calls["class"])
        found = dict(list(self.values.groupby(key, sort=False)))
        keys = dict.fromkeys([*history.order, *sorted(set(calls.cluster_id)), *OTHERS])
        self.groups: dict[Any, pd.DataFrame] = {key: found[key] for key in keys if key in found}
        named = history.drivers.drop_duplicates("mutation_id").head(MOST_NAMED)
        self.names = named.set_index("mutation_id")["name"].map(style.label)

    def medians(self) -> pd.DataFrame:
        """The median of each clone's cluster, with a row a clone."""
        medians = {key: own.median() for key, own in self.groups.items() if key not in OTHERS}
        return pd.DataFrame(medians, self.values.columns).T

    def add_legend(self, axes: Axes, markers: bool) -> None:
        entries = []
        for key, own in self.groups.items():
            name, marker, fill = _look(key)
            text = f"{name} ({len(own):,})"
            point = style.stroke(text, marker=marker, color=fill, ls="")
            entries.append(point if markers else style.swatch(text, fill))
        style.add_legend(axes, "Clone (mutations)", entries)


def _look(key: Any) -> tuple[str, str, str]:
    return OTHERS[key] if key in OTHERS else (str(key), "o", style.colour(key))


def clusters(result: Result, samples: Sequence[str] | None = None) -> style.Figure:
    """A histogram for one sample, CCF against CCF for up to four, and a heat map for more.

    A result that has no CCF for each mutation, as under the paper's method, shows VAFs.
    """
    data = Clusters(History(result, samples))
    count = data.values.shape[1]
    if count == 1:
        return _histogram(data)
    return _pairs(data) if count <= MOST_PAIRED_SAMPLES else _heat_map(data)


def _histogram(data: Clusters) -> style.Figure:
    figure = style.new_figure(3.8, 8)
    axes = figure.subplots()
    edges, total = np.linspace(0, data.limit, BINS + 1), np.zeros(BINS, int)
    for key, own in data.groups.items():
        below, total = total, total + np.histogram(own.dropna().clip(upper=data.limit), edges)[0]
        style.draw_boxes(axes, (edges[:-1], edges[1:]), (below, total), fc=_look(key)[2])
    _cut_end_bars(axes, total, edges)
    sample = style.label(data.values.columns[0])
    axes.set(xlim=(0, data.limit), xlabel=f"{data.measure} in {sample}", ylabel="Mutations")
    medians = data.medians().iloc[:, 0].dropna().sort_values(kind="stable")
    gap, top = 0.032 * data.limit, axes.get_ylim()[1]
    for clone, x in zip(
        medians.index, style.spread(medians, gap, gap, data.limit - gap), strict=True
    ):
        axes.plot([x, medians[clone]], [0.9 * top, 0.84 * top], color=style.MUTED, lw=0.5)
        style.mark_clone(axes, x, 0.9 * top, clone, 0.17)
    drivers = data.values.iloc[:, 0][data.names.index].dropna().sort_values()
    if len(drivers):
        style.name_above(axes, drivers, list(data.names[drivers.index]))
    style.tidy(axes)
    data.add_legend(axes, markers=False)
    return figure


def _cut_end_bars(axes: Axes, counts: Any, edges: Any) -> None:
    """Absent and clonal mutations pile up at 0 and 1, and would flatten the rest."""
    top = 1.6 * max(counts[1:-1].max(), min(counts.max(), 10), 1)
    axes.set_ylim(0, top)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    for count, x, side in ((counts[0], edges[1], "left"), (counts[-1], edges[-2], "right")):
        if count > top:
            axes.text(x, top, f" bar cut: {count:,} ", size=style.TINY, ha=side, va="top")


def _pairs(data: Clusters) -> style.Figure:
    pairs = list(itertools.combinations(data.values.columns, 2))
    rows, columns = -(-len(pairs) // 3), min(len(pairs), 3)
    figure = style.new_figure(*((4.8, 6.6) if len(pairs) == 1 else (3 * rows, style.WIDTH + 0.6)))
    grid = figure.subplots(rows, columns, squeeze=False)
    limits = (-0.05 * data.limit, 1.05 * data.limit)
    for axes, pair in zip(grid.flat, pairs, strict=True):
        x, y = (f"{data.measure} in {style.label(sample)}" for sample in pair)
        axes.set(xlim=limits, ylim=limits, xlabel=x, ylabel=y)
        _draw_points(axes, data, list(pair))
        _name_points(axes, data, list(pair), 4.2 if len(pairs) == 1 else 2.4)
        style.tidy(axes)
    data.add_legend(grid[0, -1], markers=True)
    return figure


def _draw_points(axes: Axes, data: Clusters, pair: list[str]) -> None:
    """Small clusters go on top, and points shrink as they crowd."""
    size = np.clip(20 / len(data.values) ** 0.25, 1.2, 5)
    look = {"ls": "", "ms": size, "mew": 0, "alpha": 0.7, "rasterized": len(data.values) > 500}
    for key, own in sorted(data.groups.items(), key=lambda group: -len(group[1])):
        _, marker, fill = _look(key)
        axes.plot(*own[pair].to_numpy().T, marker=marker, color=fill, **look)


def _name_points(axes: Axes, data: Clusters, pair: list[str], inches: float) -> None:
    """Numbers each cluster, and names each driver at the nearest place that is still free."""
    inch = data.limit / inches
    taken: list[Any] = []
    medians = data.medians()[pair].dropna()
    for clone, median in medians[medians.max(axis=1) > ABSENT * data.limit].iterrows():
        place = _free_place(median.to_numpy() / inch, 0.17, taken, inches, nearest=0) * inch
        axes.plot(*np.c_[median, place], color=style.INK, lw=0.5, zorder=4)
        style.mark_clone(axes, place[0], place[1], clone, 0.17)
    leader = {"arrowstyle": "-", "lw": 0.5, "color": style.INK, "shrinkA": 0, "shrinkB": 2}
    box = dict(style.BACKING, alpha=0.75)
    look = {"size": style.TINY, "style": "italic", "ha": "center", "va": "center", "zorder": 6}
    points = data.values.loc[data.names.index, pair].dropna()
    taken += [(x, y, 0.05) for x, y in points.to_numpy() / inch]
    for mutation, point in points.iterrows():
        name = data.names[mutation]
        width = style.text_width(name, style.TINY)
        place = _free_place(point.to_numpy() / inch, width, taken, inches, nearest=0.22) * inch
        axes.plot(*point, "o", ms=4, mfc="none", mec=style.INK, mew=0.8, zorder=6)
        axes.annotate(name, point, place, arrowprops=leader, bbox=box, in_layout=False, **look)


def _free_place(point: Any, width: float, taken: list[Any], side: float, nearest: float) -> Any:
    """Searches outwards from a point, within a square, for room for a label. All in inches."""
    turns = np.arange(300)
    reach = nearest + 0.06 * np.sqrt(turns)
    places = point + reach[:, None] * np.c_[np.cos(2.4 * turns + 2), np.sin(2.4 * turns + 2)]
    places = np.clip(places, [width / 2 - 0.09, 0], [side + 0.09 - width / 2, side])
    clashes = np.zeros(len(places))
    for x, y, other in taken:
        clashes += (abs(places - [x, y]) < [(width + other) / 2, 0.15]).all(axis=1)
    best = places[clashes.argmin()]
    taken.append((*best, width))
    return best


def _heat_map(data: Clusters) -> style.Figure:
    """A band for each clone, as tall as the root of its mutations, so that the small ones show."""
    sizes = np.sqrt([len(own) for own in data.groups.values()])
    inches = np.maximum(4.5 * sizes / sizes.sum(), 0.19)
    edges, count = np.r_[0, inches.cumsum()], data.values.shape[1]
    figure = style.new_figure(edges[-1] + 1.4, style.width_for(count))
    axes = figure.subplots()
    look = {"cmap": "Blues", "vmin": 0, "vmax": data.limit, "interpolation": "none"}
    named = {}
    for (key, own), top, height in zip(data.groups.items(), edges, inches, strict=False):
        if key in OTHERS:  # Mutations that are in the same samples go together.
            own = own.iloc[np.lexsort((own < 0.2 * data.limit).to_numpy().T[::-1])]
        extent = (-0.5, count - 0.5, top + height, top)
        image = axes.imshow(own[:: len(own) // MOST_ROWS + 1], extent=extent, aspect="auto", **look)
        axes.fill_between([-0.5 - count / 40, -0.5], top, top + height, fc=_look(key)[2])
        for row in np.flatnonzero(own.index.isin(data.names.index)):
            named[own.index[row]] = top + height * (row + 0.5) / len(own)
    axes.set(xlim=(-0.5 - count / 40, count - 0.5), ylim=(edges[-1], 0), facecolor=style.FAINT)
    axes.hlines(edges, *axes.get_xlim(), color=style.MUTED, lw=0.5)
    names = [f"{_look(key)[0]} ({len(own):,})" for key, own in data.groups.items()]
    axes.set_yticks(edges[:-1] + inches / 2, names)
    axes.set_ylabel("Clone (mutations)")
    style.tidy(axes)
    style.name_columns(axes, data.values.columns.tolist())
    style.name_beside(axes, list(named.values()), list(data.names[list(named)]), 0.12)
    bar = figure.colorbar(image, ax=axes, location="top", shrink=0.3, pad=0.01, aspect=15)
    bar.set_label(f"{data.measure} of each mutation", size=style.SMALL)
    bar.ax.tick_params(labelsize=style.TINY)
    return figure
