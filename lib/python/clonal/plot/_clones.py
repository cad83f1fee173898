"""The clone tree, and the clones' prevalences across samples or time."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from ..result import Result
from . import _style as style

MOST_NUMBERED_SAMPLES = 14  # Beyond this, a cell is too narrow for its number.
POINTS_BETWEEN_SAMPLES = 30


def _shares(result: Result, samples: Sequence[str] | None) -> pd.DataFrame:
    """Prevalences, with a row a clone and a column a sample."""
    chosen = style.choose_samples(result.clones.sample_id, samples)
    return result.clones.pivot(index="clone", columns="sample_id", values="prevalence")[chosen]


def _parents(result: Result) -> dict[int, int]:
    clones = result.clones[result.clones.clone > 0]
    return dict(zip(clones.clone, clones.parent.astype(int), strict=True))


def _tour(parents: Mapping[int, int], clone: int = 0) -> Iterator[int]:
    """Depth first, giving each clone before its descendants and again after them."""
    yield clone
    for child, parent in parents.items():
        if parent == clone:
            yield from _tour(parents, child)
    yield clone


def _clone_name(clone: int) -> str:
    return str(clone) if clone else "normal"


def tree(result: Result, samples: Sequence[str] | None = None) -> Figure:
    """The clone tree, with each edge's probability, beside the prevalences and mutation counts."""
    parents = _parents(result)
    order = list(dict.fromkeys(_tour(parents)))
    shares = _shares(result, samples).loc[order]
    table_width = min(0.6 + 0.9 * shares.shape[1], 7)
    figure = style.new_figure(1.3 + 0.38 * len(order), table_width + 3.5)
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=[3, table_width])
    clones = result.clones.groupby("clone").first()
    _draw_tree(left, order, parents, clones.edge_probability)
    _draw_shares(right, shares)
    counts = clones.mutations[order]
    if counts.any():
        right.set_yticks(range(len(order)), ["Mutations", *(f"{n:,}" for n in counts.iloc[1:])])
        right.tick_params(axis="y", labelright=True, labelsize=style.SMALL)
    return figure


def _draw_tree(
    axes: Axes, order: list[int], parents: Mapping[int, int], probability: pd.Series
) -> None:
    depth = {0: 0}
    for row, clone in enumerate(order):
        if clone:
            depth[clone] = x = depth[parents[clone]] + 1
            top = order.index(parents[clone])
            doubted = probability[clone] < 0.95
            dashes = ":" if doubted else "-"
            axes.plot([x - 1, x - 1, x], [top, row, row], dashes, color=style.MUTED, zorder=1)
            if doubted:
                note = f"{probability[clone]:.0%}"
                axes.annotate(
                    note, (x, row), (13, 0), textcoords="offset points", va="center", size=7
                )
        fill = style.colour(clone)
        axes.scatter(depth[clone], row, s=330, color=fill, clip_on=False, zorder=2)
        ink = "white" if np.dot(to_rgb(fill), [0.3, 0.6, 0.1]) < 0.6 else style.INK
        axes.text(depth[clone], row, clone or "N", color=ink, ha="center", va="center_baseline")
    axes.set_xlim(-0.4, max(depth.values()) + 0.8)
    axes.set_axis_off()


def _draw_shares(axes: Axes, shares: pd.DataFrame) -> None:
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    if shares.shape[1] <= MOST_NUMBERED_SAMPLES:
        for (row, column), share in np.ndenumerate(shares):
            text = "unknown" if np.isnan(share) else f"{share:.1%}"
            ink = "white" if share > 0.55 else style.INK
            axes.text(column, row, text, color=ink, ha="center", va="center", size=style.SMALL)
    else:
        axes.figure.colorbar(axes.images[0], ax=axes, shrink=0.5, aspect=30)
    style.name_columns(axes, shares.columns.tolist())
    axes.set_title("Prevalence", size=10)
    axes.tick_params(left=False, labelleft=False, bottom=False)
    axes.spines[:].set_visible(False)


def prevalence(result: Result, samples: Sequence[str] | None = None) -> Figure:
    """Each sample's cells, divided among the clones."""
    shares = _shares(result, samples)
    figure = style.new_figure(4, min(3.5 + 0.6 * shares.shape[1], style.WIDTH))
    axes = figure.subplots()
    bottom = np.zeros(shares.shape[1])
    for clone in [*list(dict.fromkeys(_tour(_parents(result))))[1:], 0]:
        heights = shares.loc[clone].fillna(0).to_numpy()
        axes.bar(range(len(bottom)), heights, bottom=bottom, color=style.colour(clone))
        bottom = bottom + heights
    axes.set_xlim(-0.7, len(bottom) - 0.3)
    _finish(axes, shares)
    return figure


def timeline(result: Result, samples: Sequence[str] | None = None) -> Figure:
    """Clones nested in their parents, through samples given in order of time."""
    shares = _shares(result, samples)
    count = shares.shape[1]
    times = np.linspace(-0.25, count - 0.75, POINTS_BETWEEN_SAMPLES * count)
    part = times % 1
    eased = np.floor(times) + part * part * (3 - 2 * part)
    layers = list(_tour(_parents(result)))
    halves = [np.interp(eased, range(count), shares.loc[clone].fillna(0) / 2) for clone in layers]
    figure = style.new_figure(4)
    axes = figure.subplots()
    for clone, top in reversed(list(zip(layers, np.cumsum(halves, axis=0), strict=True))):
        axes.fill_between(times, top, color=style.colour(clone), linewidth=0)
    axes.vlines(range(count), 0, 1, color="white", linewidth=0.8)
    axes.margins(x=0)
    _finish(axes, shares)
    return figure


def _finish(axes: Axes, shares: pd.DataFrame) -> None:
    style.tidy(axes)
    style.name_columns(axes, shares.columns.tolist())
    axes.set(ylim=(0, 1), ylabel="Share of cells")
    style.add_legend(axes, "Clone", ((_clone_name(k), style.colour(k)) for k in shares.index))
