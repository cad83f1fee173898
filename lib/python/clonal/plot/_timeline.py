"""The clones' shares across samples: as stacked bars, and through time as a fish plot."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ..result import Result
from . import _style as style
from ._history import History

SEEN = 0.01  # The CCF at which a clone has appeared.
LEAD_IN = 0.22  # The stretch before the first sample, as a share of the sampled time.
POINTS = 600  # Along each outline, besides the samples.
HEIGHT = 4.4  # Inches.


def _cell_shares(history: History, ccf: bool) -> tuple[pd.DataFrame, str]:
    """Each clone's share with its descendants, and of what."""
    if ccf or history.purity.isna().any():
        return history.ccf.fillna(0), "Share of tumour cells"
    return history.ccf.fillna(0) * history.purity, "Share of all cells"


def _new_figure(history: History, least_width: float) -> style.Figure:
    """Many samples need more height, for their upright names."""
    count = len(history.samples)
    return style.new_figure(HEIGHT + (count > 10), max(least_width, style.width_for(count)))


def _finish(axes: Axes, history: History, measure: str) -> None:
    axes.set(ylim=(0, 1), ylabel=measure)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    style.tidy(axes)
    entries = [
        style.swatch(
            f"{clone}: {style.listed(history.genes(clone), 1.5)}".removesuffix(": "),
            style.colour(clone),
        )
        for clone in history.order
    ]
    style.add_legend(axes, "Clone", entries)


def prevalence(result: Result, samples: Sequence[str] | None = None) -> style.Figure:
    """Each sample's cells, divided among the clones. The rest of a bar is normal cells."""
    history = History(result, samples)
    shares, measure = _cell_shares(history, ccf=False)
    count = len(history.samples)
    figure = _new_figure(history, 0)
    axes = figure.subplots()
    bottom = np.zeros(count)
    for clone in [*history.order, 0]:
        own = shares.loc[clone] - shares.loc[history.children(clone)].sum() if clone else 1 - bottom
        _draw_bars(axes, clone, bottom, np.asarray(own))
        bottom = bottom + np.asarray(own)
    axes.set_xlim(-0.7, count - 0.3)
    style.name_columns(axes, history.samples)
    _finish(axes, history, measure)
    return figure


def _draw_bars(axes: Axes, clone: int, bottom: Any, share: Any) -> None:
    fill, x, top = style.colour(clone), np.flatnonzero(share > 1e-4), bottom + share
    style.draw_boxes(axes, (x - 0.42, x + 0.42), (bottom[x], top[x]), fc=fill, ec="white", lw=0.3)
    look = {"ha": "center", "va": "center", "color": style.ink_on(fill), "in_layout": False}
    size = style.TINY if len(share) <= 30 else style.TINY - 2
    for at in np.flatnonzero((share > 0.035) & (clone > 0)):
        axes.text(at, top[at] - share[at] / 2, clone, size=size, **look)


def timeline(
    result: Result, samples: Sequence[str] | None = None, ccf: bool = False
) -> style.Figure:
    """A fish plot: clones nested in their parents, at the samples' times or else evenly spaced.

    Samples of one time are averaged. `ccf` leaves the normal cells out.
    """
    history = History(result, samples)
    if not samples and history.times.nunique() > 1:
        history = History(result, list(history.times.dropna().index))
    timed = history.times.is_monotonic_increasing and history.times.nunique() > 1
    when = history.times if timed else pd.Series(range(len(history.samples)), history.samples)
    shares, measure = _cell_shares(history, ccf)
    shares = shares.T.groupby(when).mean().T
    times = shares.columns.to_numpy(float)
    span = np.ptp(times) or 1
    knots = np.r_[times[0] - LEAD_IN * span, times]
    grid = np.union1d(np.linspace(knots[0], times[-1] + 0.02 * span, POINTS), knots)
    figure = _new_figure(history, style.WIDTH)
    axes = figure.subplots()
    _draw_fish(axes, history, grid, _widths(history, shares, knots, grid))
    axes.set_xlim(grid[0], grid[-1])
    _mark_samples(axes, when, timed)
    _finish(axes, history, measure)
    return figure


def _ease(part: Any) -> Any:
    part = np.clip(part, 0, 1)
    return part * part * (3 - 2 * part)


def _widths(history: History, shares: pd.DataFrame, knots: Any, grid: Any) -> dict[int, Any]:
    """Each clone's share along the grid, equal to the fit's at each sample.

    A clone's share of its parent is what is interpolated, so it never outgrows the parent. It
    starts after the last sample that lacks it, and after its parent.
    """
    place = np.interp(grid, knots, range(len(knots)))
    eased = np.floor(place) + _ease(place % 1)
    seen = shares > SEEN * shares.loc[history.children(0)].sum()
    widths, origins = {0: np.ones(len(grid))}, {0: -1.0}
    for clone in history.order:
        parent = history.parents[clone]
        first = int(seen.loc[clone].argmax())  # Also the index of the knot before that sample.
        within = shares.loc[clone] / (shares.loc[parent] if parent else 1)
        within = np.r_[0, within.clip(0, 1).ffill().fillna(0)]
        later = _generations(history, clone, set(seen.index[~seen.iloc[:, first]]))
        start = max(origins[parent], first)
        origins[clone] = start + (first + 1 - start) / (later + 1.5) * (parent > 0)
        rise = _ease((place - origins[clone]) / (first + 1 - origins[clone]))
        curve = np.interp(eased, range(len(knots)), within)
        widths[clone] = widths[parent] * np.where(rise < 1, rise * within[first + 1], curve)
    return widths


def _generations(history: History, clone: int, unseen: set[int]) -> int:
    """The longest line of descent from this clone on, among those that a sample shows."""
    children = set(history.children(clone)) - unseen
    return 1 + max((_generations(history, child, unseen) for child in children), default=0)


def _draw_fish(axes: Axes, history: History, grid: Any, widths: dict[int, Any]) -> None:
    floors = {0: np.zeros(len(grid))}
    taken: list[tuple[float, float]] = []
    for clone in [0, *history.order]:
        children = history.children(clone)
        gap = (widths[clone] - sum(widths[child] for child in children)) / (len(children) + 1)
        floor = floors[clone] + gap
        for child in reversed(children):
            floors[child], floor = floor, floor + widths[child] + gap
        alive = np.convolve(widths[clone] > 1e-4, [1, 1, 1], "same") > 0
        if clone and alive.any():
            low, high = floors[clone], floors[clone] + widths[clone]
            look = {"fc": style.colour(clone), "ec": "white", "lw": 0.4, "gid": f"clone-{clone}"}
            axes.fill_between(grid, low, high, where=alive, **look)
            born = alive.argmax()
            axes.plot(grid[born], low[born], "o", ms=3, mfc="white", mec=style.INK, mew=0.6)
            _number_band(axes, clone, grid, high - gap / 2, gap, taken)


def _number_band(
    axes: Axes, clone: int, grid: Any, middle: Any, gap: Any, taken: list[tuple[float, float]]
) -> None:
    """Numbers a clone where it is first thick enough, or thickest, and no other number lies."""
    x, y = (
        (grid - grid[0]) / np.ptp(grid) * 0.75 * axes.figure.get_figwidth(),
        middle * 0.8 * HEIGHT,
    )
    merit = np.minimum(gap, 0.07) * (x < x[-1] - 0.1)
    for other_x, other_y in taken:
        merit = np.where(np.hypot(x - other_x, y - other_y) < style.DISC, merit / 1000, merit)
    best = merit.argmax()
    taken.append((x[best], y[best]))
    style.mark_clone(axes, grid[best], middle[best], clone, 0.18)


def _mark_samples(axes: Axes, when: pd.Series, timed: bool) -> None:
    names = {time: style.listed(list(own.index), 1.2) for time, own in when.groupby(when)}
    axes.vlines(list(names), 0, 1, color=style.INK, lw=0.5, alpha=0.6 if len(names) < 15 else 0.2)
    axes.set_facecolor("#f4f4f4")
    if timed:
        style.name_above(axes, list(names), list(names.values()))
        ticks = [tick for tick in axes.get_xticks() if when.min() <= tick <= when.max()]
        axes.set(xticks=ticks, xlabel="Time")
    else:
        style.name_columns(axes, list(when.index))
        axes.set_xlabel("Samples, evenly spaced")
    look = {"size": style.TINY, "color": style.MUTED, "transform": axes.transAxes}
    axes.text(0.008, 0.015, "Origins are\nnot to scale", **look)
