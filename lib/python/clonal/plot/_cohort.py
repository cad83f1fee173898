"""A cohort's genes: how early and how often clonal, their effects on others, and subgroups."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import NullLocator, PercentFormatter

from ..errors import ArgumentError
from ..result import Result
from . import _style as style
from ._history import table

ROW = 0.2  # Inches.
UNCLEAR = "#9a9a9a"
DEEPEST = 8  # Later clones share a colour.


def groups(result: Result) -> list[str | None]:
    """The cohort's groups; a single None if it has none."""
    return list(table(result, "factors").group.dropna().unique()) or [None]


def of_group(result: Result, name: str, group: str | None) -> pd.DataFrame:
    """One group's rows of a table."""
    if group not in groups(result):
        raise ArgumentError(f"group must be one of {groups(result)}")
    rows = table(result, name)
    return rows if group is None else rows[rows.group == group]


def _draw_intervals(axes: Axes, rows: pd.DataFrame, neutral: float | None) -> None:
    """Rows of an estimate and its bounds. Those that rule out `neutral` are filled and coloured."""
    value, low, high = rows.to_numpy(float).T
    clear = np.isfinite(value) if neutral is None else (low > neutral) | (high < neutral)
    sides: Any = style.INK if neutral is None else np.where(low > neutral, style.BLUE, style.RED)
    inks = np.where(clear, sides, UNCLEAR)
    y = np.arange(len(rows))
    axes.hlines(y, np.nan_to_num(low), np.nan_to_num(high), inks, lw=1.3)
    axes.scatter(value, y, 22, np.where(clear, inks, "white"), edgecolors=inks, zorder=3)
    if neutral is not None:
        axes.axvline(neutral, color=style.MUTED, lw=0.6, ls="--", zorder=0)
    axes.set_ylim(len(rows) - 0.4, -0.6)


def _finish_rows(axes: Axes) -> None:
    style.tidy(axes)
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="y", color="#f0f0f0", lw=0.6)
    axes.set_axisbelow(True)


def ranking(result: Result, group: str | None = None, genes: int = 30) -> style.Figure:
    """The commonest `genes` from early to late, with their clonal shares and 95% intervals."""
    rows = of_group(result, "ranking", group).nlargest(genes, "tumours").sort_values("rank")
    figure = style.new_figure(0.9 + ROW * len(rows), 8.5)
    early, clonal, count = figure.subplots(1, 3, sharey=True, width_ratios=[3, 2, 1.2])
    _draw_intervals(early, rows[["early", "low", "high"]], 0.5)
    _draw_intervals(clonal, rows[["clonal", "clonal_low", "clonal_high"]], None)
    y = np.arange(len(rows))
    style.draw_boxes(count, (0, rows.tumours), (y - 0.35, y + 0.35), fc=style.FAINT)
    for row, tumours in enumerate(rows.tumours):
        count.text(
            tumours + rows.tumours.max() / 30, row, f"{tumours:,}", size=style.TINY, va="center"
        )
    count.set(xlabel="Tumours", xticks=[], xlim=(0, 1.35 * max(rows.tumours, default=1)))
    early.set_yticks(range(len(rows)), map(style.label, rows.gene), style="italic")
    for axes, name in ((early, "Comes first, of its ordered pairs"), (clonal, "Clonal")):
        axes.set(xlim=(-0.02, 1.02), xlabel=name)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    for axes in (early, clonal, count):
        _finish_rows(axes)
    looks = {"Early": (style.BLUE,) * 2, "Late": (style.RED,) * 2, "Unclear": (UNCLEAR, "white")}
    key = [style.stroke(k, marker="o", ms=5, color=c, mfc=fill) for k, (c, fill) in looks.items()]
    style.add_key(early, key)
    return figure


def interactions(result: Result, group: str | None = None, pairs: int = 20) -> style.Figure:
    """The surest effects of one gene on the rate of gaining another, with 95% intervals."""
    rows = of_group(result, "interactions", group).head(pairs).sort_values("effect")[::-1]
    figure = style.new_figure(0.8 + ROW * len(rows), 7)
    axes = figure.subplots()
    _draw_intervals(axes, np.exp(rows[["effect", "low", "high"]].astype(float)), 1)
    names = [f"{style.label(a)} → {style.label(b)}" for a, b in rows[["first", "second"]].values]
    axes.set_yticks(range(len(rows)), names, style="italic")
    reach = max(np.abs(rows[["low", "high"]].to_numpy(float)).max(initial=0) / np.log(2), 1)
    powers = np.arange(0, reach + 0.2, np.ceil(reach / 4))
    ticks = np.union1d(2**powers, 2**-powers)
    axes.set(xscale="log", xlim=(2 ** (-reach - 0.2), 2 ** (reach + 0.2)))
    axes.set_xticks(ticks, [f"{t:g}" if t >= 1 else f"1/{1 / t:g}" for t in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("Factor on the rate of gaining the second gene, given the first")
    _finish_rows(axes)
    return figure


def likeliest_subgroups(result: Result, group: str | None) -> pd.DataFrame:
    """Each tumour's `subgroup` and its `probability`."""
    members = of_group(result, "subgroups", group).sort_values("probability", kind="stable")
    return members.drop_duplicates("tumour_id", keep="last").set_index("tumour_id")


def subgroups(result: Result, group: str | None = None, genes: int = 25) -> style.Figure:
    """How deep the commonest `genes` lie in each tumour's reported tree, by subgroup."""
    members = likeliest_subgroups(result, group)
    depths = _depths(of_group(result, "trees", group), genes).reindex(members.index, fill_value=0)
    deepest = depths.to_numpy().max(initial=1)
    fills = ["#f1f1f1", *colormaps["viridis"](np.linspace(0.1, 0.95, deepest))]
    parts = [own for _, own in depths.groupby(members.subgroup)]
    figure = style.new_figure(1.2 + ROW * depths.shape[1])
    shares = [max(len(own), len(depths) / 6) for own in parts]
    grid = figure.subplots(1, len(parts), sharey=True, squeeze=False, width_ratios=shares)[0]
    for axes, own in zip(grid, parts, strict=True):
        _draw_subgroup(axes, own, fills)
        member = members.loc[own.index]
        title = f"Subgroup {member.subgroup.iloc[0]}" if parts[1:] else "No subgroups"
        sure = f"\nmean probability {member.probability.mean():.2f}" if parts[1:] else ""
        axes.set_title(f"{title}: {len(own):,} tumours{sure}", size=style.SMALL)
    grid[0].set_yticks(range(depths.shape[1]), map(style.label, depths), style="italic")
    names = ["Not mutated", "1 (first)", *map(str, range(2, len(fills)))]
    names[-1] += " or later" * int(len(fills) > DEEPEST)
    style.add_legend(grid[-1], "Clone's depth", list(map(style.swatch, names, fills)))
    return figure


def _depths(trees: pd.DataFrame, genes: int) -> pd.DataFrame:
    """A row a tumour and a column a gene: the clones from the germline to it, or 0 for none."""
    nodes, parents = (trees.tumour_id + "\t" + trees[column] for column in ("node", "parent"))
    depth = pd.Series(1.0, trees.index).where(trees.parent == "germline")
    for _ in range(max(trees.groupby("tumour_id").size(), default=0)):
        depth = depth.fillna(parents.map(depth.groupby(nodes).first()) + (trees.same_clone <= 0.5))
    wide = depth.groupby([trees.tumour_id, trees.gene]).min().unstack().fillna(0).astype(int)
    return wide[(wide > 0).sum().nlargest(genes).index].clip(upper=DEEPEST)


def _draw_subgroup(axes: Axes, own: pd.DataFrame, fills: list[Any]) -> None:
    ordered = own.iloc[np.lexsort(-np.c_[np.zeros(len(own)), own > 0, -own].T[::-1])]
    look = {"vmin": -0.5, "vmax": len(fills) - 0.5, "aspect": "auto", "interpolation": "none"}
    axes.imshow(ordered.T, cmap=ListedColormap(fills), **look)
    axes.hlines(np.arange(own.shape[1]) + 0.5, -0.5, len(own) - 0.5, "white", lw=1.5)
    axes.set_xticks([])
    axes.tick_params(left=False, labelsize=style.SMALL)
    axes.spines[:].set_visible(False)
