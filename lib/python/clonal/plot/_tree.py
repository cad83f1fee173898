"""The clone tree, with what happened on each edge, beside each clone's CCF in each sample."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from ..result import Result
from . import _style as style
from ._history import SURE, History

# In inches.
MARGIN = 0.2
TREE_WIDTH = 5.4
LABEL_ROOM = 1.7  # Kept to the right of the start of an edge that has a label.
DOUBT_ROOM = 1.1  # Kept to the right of a clone whose edge is in doubt.
COUNT_WIDTH = 0.75
WIDEST_CELL, NUMBERED_CELL, NARROWEST_CELL = 0.55, 0.33, 0.11
TABLE_WIDTH = 5.0
FOOT = 0.7

SHADES = colormaps["Blues"]
DARKEST = 0.85  # Of the colour map, whose end is near black.


class Layout:
    """Where things go, in inches. Each clone has a row, so that no label meets another."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.labels = {k: (history.genes(k), history.events(k)) for k in history.order}
        self.lines = max(bool(genes) + bool(events) for genes, events in self.labels.values())
        self.row = 0.25 + style.LINE * self.lines
        count = len(history.samples)
        self.cell = float(np.clip(TABLE_WIDTH / count, NARROWEST_CELL, WIDEST_CELL))
        widest = max(style.text_width(style.label(name)) for name in history.samples)
        self.upright = widest > self.cell - 0.04
        self.top = 0.45 + (widest if self.upright else style.LINE)
        self.y = {k: self.top + self.row * (i + 0.5) for i, k in enumerate(history.order)}
        self.y[0] = self.top - 0.15 - 0.06 * self.lines
        self.bottom = self.top + self.row * len(history.order)
        self.counted = history.clusters_are_clones and history.clones.mutations.any()
        self.lengths = (
            history.clones.mutations if self.counted else history.clones.mutations * 0 + 1
        )
        self._fit_edges()
        self.table = self.right + (COUNT_WIDTH if history.clones.mutations.any() else 0.1)
        self.width = self.table + self.cell * count + MARGIN

    def _fit_edges(self) -> None:
        """Takes the largest scale that leaves room for the labels. A disc adds to its edge."""
        discs, total, needs = {0: MARGIN + style.DISC / 2}, {0: 0}, []
        for clone in self.history.order:
            parent = self.history.parents[clone]
            discs[clone] = discs[parent] + 0.7 * style.DISC
            total[clone] = total[parent] + self.lengths[clone]
            doubted = self.history.clones.edge_probability[clone] < SURE
            needs.append((total[clone], discs[clone] + (DOUBT_ROOM if doubted else style.DISC)))
            needs.append((total[parent], discs[parent] + LABEL_ROOM * any(self.labels[clone])))
        self.right = max(TREE_WIDTH, max(fixed for _, fixed in needs) + 2)
        self.scale = min((self.right - fixed) / length for length, fixed in needs if length)
        self.x = {clone: discs[clone] + self.scale * total[clone] for clone in discs}


def tree(result: Result, samples: Sequence[str] | None = None) -> style.Figure:
    """The clone tree, with its drivers, events and doubts, beside the CCFs in each sample."""
    layout = Layout(History(result, samples))
    axes = style.new_canvas(layout.bottom + FOOT, layout.width)
    style.mark_clone(axes, layout.x[0], layout.y[0], 0)
    _note(axes, layout.x[0] + 0.15, layout.y[0], "normal cells")
    for clone in layout.history.order:
        _draw_edge(axes, layout, clone)
        _label_edge(axes, layout, clone)
    _draw_table(axes, layout)
    _name_columns(axes, layout)
    _draw_key(axes, layout)
    figure: style.Figure = axes.figure
    return figure


def _note(axes: Axes, x: float, y: float, text: str, **look: object) -> None:
    axes.text(x, y, text, **{"size": style.TINY, "color": style.MUTED, "va": "center", **look})


def _draw_edge(axes: Axes, layout: Layout, clone: int) -> None:
    history = layout.history
    parent, probability = history.parents[clone], history.clones.edge_probability[clone]
    start, x, y = layout.x[parent], layout.x[clone], layout.y[clone]
    length = layout.scale * layout.lengths[clone]
    dashes = (0, (1.2, 0.8)) if probability < SURE else "-"
    axes.plot([start, start, x], [layout.y[parent], y, y], color="#aaaaaa", lw=0.8, zorder=1)
    look = {"color": style.colour(clone), "lw": 4, "ls": dashes, "solid_capstyle": "butt"}
    axes.plot([start, start + length], [y, y], gid=f"edge-{clone}", **look)
    axes.plot([x, layout.right], [y, y], color="#ececec", lw=0.6, zorder=0)
    style.mark_clone(axes, x, y, clone)
    if probability < SURE:
        other = history.other_parent(clone)
        rival = "" if other is None else f", or from {other or 'N'}"
        _note(axes, x + 0.14, y, f"{probability:.0%}{rival}", bbox=style.BACKING)
    for doubling in history.doublings(clone).itertuples():
        if not np.isnan(doubling.time):
            ends = start + length * np.array([doubling.time_low, doubling.time_high])
            axes.plot(ends, [y, y], "|-", color=style.INK, lw=1, ms=7)
            axes.plot(start + length * doubling.time, y, "D", ms=5.5, mfc="white", mec=style.INK)


def _label_edge(axes: Axes, layout: Layout, clone: int) -> None:
    genes, events = layout.labels[clone]
    x, y = layout.x[layout.history.parents[clone]] + 0.06, layout.y[clone] - 0.16
    room = layout.right - x
    if events:
        _note(axes, x, y, style.listed(events, room, style.TINY), color=style.INK)
    if genes:
        look = {"color": style.INK, "size": style.SMALL, "style": "italic", "weight": "bold"}
        _note(axes, x, y - style.LINE * bool(events), style.listed(genes, room / 1.1), **look)


def _draw_table(axes: Axes, layout: Layout) -> None:
    history, ccf = layout.history, layout.history.ccf.to_numpy()
    xs = layout.table + layout.cell * np.arange(ccf.shape[1] + 1)
    ys = layout.top + layout.row * np.arange(ccf.shape[0] + 1)
    axes.pcolormesh(xs, ys, ccf, cmap=SHADES, vmin=0, vmax=1 / DARKEST, ec="white", lw=0.5)
    look = {"size": style.SMALL, "color": style.INK}
    for clone, row in zip(history.order, ccf, strict=True):
        y = layout.y[clone]
        if history.clones.mutations.any():
            count = f"{history.clones.mutations[clone]:,}"
            _note(axes, layout.table - 0.1, y, count, ha="right", **look)
        for x, share in zip(xs, row if layout.cell >= NUMBERED_CELL else [], strict=False):
            ink = style.ink_on(SHADES(DARKEST * share)) if share >= 0.005 else "#999999"
            text = "?" if np.isnan(share) else f"{100 * share:.0f}"
            _note(axes, x + layout.cell / 2, y, text, ha="center", size=style.SMALL, color=ink)


def _name_columns(axes: Axes, layout: Layout) -> None:
    history, below = layout.history, layout.bottom + 0.12
    look = {"size": min(style.SMALL, 62 * layout.cell), "color": style.INK, "va": "bottom"}
    numbered = layout.cell >= NUMBERED_CELL and history.purity.notna().any()
    for column, (sample, purity) in enumerate(history.purity.items()):
        x, turn = layout.table + layout.cell * (column + 0.5), 90 * layout.upright
        _note(axes, x, layout.top - 0.05, style.label(sample), ha="center", rotation=turn, **look)
        if numbered:
            _note(axes, x, below, "?" if np.isnan(purity) else f"{100 * purity:.0f}", ha="center")
    if numbered:
        _note(axes, layout.table - 0.1, below, "Purity (%)", ha="right")
    look["size"] = style.SMALL
    if history.clones.mutations.any():
        _note(axes, layout.table - 0.1, layout.top - 0.05, "Mutations", ha="right", **look)
    middle = (layout.table + layout.width - MARGIN) / 2
    _note(axes, middle, 0.3, "CCF (%)", ha="center", weight="bold", **look)


def _draw_key(axes: Axes, layout: Layout) -> None:
    history, y = layout.history, layout.bottom + 0.12
    if layout.counted:
        rounds = [digit * 10**power for power in range(9) for digit in (1, 2, 5)]
        count = max((n for n in rounds if n * layout.scale <= 1), default=1)
        end = MARGIN + count * layout.scale
        axes.plot([MARGIN, end], [y, y], color=style.INK, lw=1.5, solid_capstyle="butt")
        _note(axes, end + 0.06, y, f"{count:,} mutation{'s' * int(count > 1)}")
    else:
        _note(axes, MARGIN, y, "Edges are not to scale.")
    events = [name for _, names in layout.labels.values() for name in names]
    notes = {
        "Dashed: an edge in doubt, with its probability.": (
            history.clones.edge_probability < SURE
        ).any(),
        "WGD: genome doubling; \N{WHITE DIAMOND} its time, with a 95% interval.": "WGD" in events,
        "+ gain, \N{MINUS SIGN} loss, * of part of a chromosome.": set(events) - {"WGD"},
    }
    shown = [text for text, needed in notes.items() if needed]
    _note(axes, MARGIN, y + 0.13, "\n".join(shown), va="top")
    if layout.cell < NUMBERED_CELL:
        xs = layout.table + np.linspace(0, 1.5, 21)
        shades = [np.linspace(0, 1, 20)]
        axes.pcolormesh(xs, [y, y + 0.1], shades, cmap=SHADES, vmin=0, vmax=1 / DARKEST)
        for step in (0, 10, 20):
            _note(axes, xs[step], y + 0.2, str(5 * step), ha="center")
