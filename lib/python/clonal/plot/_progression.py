"""Which gene comes before which in a cohort, as a layered graph.

Genes stand in columns by their longest chain of predecessors. An edge that skips a column passes
through a waypoint there, and each column is sorted by its neighbours' mean height, as in Sugiyama's
method. Each edge ends at its own height on a gene's box, so no two labels meet.
"""

import itertools
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch

from ..result import Result
from . import _style as style
from ._cohort import UNCLEAR, of_group

LEAST_LEAD = 1.5  # Tumours by which one order must outnumber the other: more than a single case.
LEAST_ODDS = 2  # An unclear order that is nearer even than this would only mislead the layout.
SWEEPS = 6

# In inches.
PORT, GAP, MARGIN = 0.19, 0.12, 0.2
BEND, LABEL = 0.8, 0.7  # An edge's curved part, and the straight part that carries its label.


@dataclass(eq=False)
class Node:
    """A gene, or with no name a waypoint."""

    gene: str | None
    column: int = 0
    y: float = 0
    sources: list["Node"] = field(default_factory=list)
    targets: list["Node"] = field(default_factory=list)

    @property
    def height(self) -> float:
        return PORT * max(len(self.sources), len(self.targets)) + 0.06 if self.gene else 0

    def reaches(self, other: "Node") -> bool:
        return self is other or any(target.reaches(other) for target in self.targets)

    def port(self, other: "Node") -> float:
        """The height at which the edge to or from `other` meets this node."""
        side = sorted(self.sources if other in self.sources else self.targets, key=lambda n: n.y)
        return self.y + PORT * (side.index(other) - (len(side) - 1) / 2)


def leading_orders(result: Result, group: str | None) -> pd.DataFrame:
    """The pairs that lean one way: the clear ones first, and then by their lead in tumours."""
    orders = of_group(result, "orders", group)
    orders = orders.assign(clear=orders.low > 0.5, lead=orders.before - orders.after)
    leaning = (orders.lead >= LEAST_LEAD) & (orders.before >= LEAST_ODDS * orders.after)
    return orders[orders.clear | leaning].sort_values(["clear", "lead"], ascending=False)


def progression(result: Result, group: str | None = None, steps: int = 24) -> style.Figure:
    """The `steps` best supported orders of two genes, each with the tumours for and against it.

    A grouped cohort needs the name of a group.
    """
    orders = leading_orders(result, group).head(steps)
    paths = _route(orders)
    columns: list[list[Node]] = [
        [] for _ in range(1 + max((p[-1].column for p in paths.values()), default=0))
    ]
    for node in dict.fromkeys(itertools.chain(*paths.values())):
        columns[node.column].append(node)
    height = _arrange(columns)
    names = [style.label(node.gene) for column in columns for node in column if node.gene]
    box = max(map(style.text_width, names), default=0) + 0.2
    pitch = box + LABEL + max(BEND, 5.5 / max(len(columns) - 1, 1) - LABEL - box)
    axes = style.new_canvas(height + 0.75, max(pitch * (len(columns) - 1) + box + 2 * MARGIN, 6))
    for row, path in paths.items():
        _draw_edge(axes, path, orders.loc[row], orders.before.max(), pitch, box)
    for node in itertools.chain(*columns):
        if node.gene:
            _draw_gene(axes, node, MARGIN + node.column * pitch, box)
    note = (
        "Each edge gives the tumours expected to have this order : the reverse.\n"
        "Solid: the 95% interval favours this order. Dashed: it may be chance."
    )
    note = note if paths else "No pair of genes leans to one order in more than one tumour."
    axes.text(MARGIN, height + 0.35, note, size=style.TINY, color=style.MUTED, va="top")
    figure: style.Figure = axes.figure
    return figure


def _link(source: Node, target: Node) -> None:
    source.targets.append(target)
    target.sources.append(source)


def _route(orders: pd.DataFrame) -> dict[int, list[Node]]:
    """Each row's path through the columns. An order that closes a cycle of surer ones has none."""
    genes = {gene: Node(gene) for gene in [*orders["first"], *orders["second"]]}
    ends = {}
    for row, first, second in orders[["first", "second"]].itertuples():
        if not genes[second].reaches(genes[first]):
            ends[row] = genes[first], genes[second]
            _link(*ends[row])
    for _, node in itertools.product(genes, genes.values()):
        node.column = max((source.column + 1 for source in node.sources), default=0)
    for node in genes.values():
        if node.targets and not node.sources:
            node.column = min(target.column for target in node.targets) - 1
        node.sources, node.targets = [], []
    paths = {
        row: [source, *(Node(None, at) for at in range(source.column + 1, target.column)), target]
        for row, (source, target) in ends.items()
    }
    for path in paths.values():
        for pair in itertools.pairwise(path):
            _link(*pair)
    return paths


def _arrange(columns: list[list[Node]]) -> float:
    """Sets each node's height, and returns that of the tallest column."""
    tallest = max(sum(node.height + GAP for node in column) for column in columns)
    for sweep in range(SWEEPS + 1):
        for column in columns[:: -1 if sweep % 2 else 1]:
            if sweep:
                column.sort(key=lambda n: np.mean([m.y for m in n.sources + n.targets]))
            gap = (tallest - sum(node.height for node in column)) / max(len(column), 1)
            top = MARGIN + gap / 2
            for node in column:
                node.y, top = top + node.height / 2, top + node.height + gap
    return tallest


def _draw_edge(
    axes: Axes, path: list[Node], order: Any, most: float, pitch: float, box: float
) -> None:
    part = np.linspace(0, 1, 24)
    xs, ys = [], []
    for source, target in itertools.pairwise(path):
        start, end = source.port(target), target.port(source)
        xs += list(MARGIN + source.column * pitch + box + part * (pitch - box - LABEL))
        ys += list(start + (end - start) * part * part * (3 - 2 * part))
    tip, ink = MARGIN + path[-1].column * pitch - 0.05, style.BLUE if order.clear else UNCLEAR
    look = {"color": ink, "lw": 0.7 + 2.3 * order.before / most, "zorder": 1 + order.clear}
    axes.plot([*xs, tip], [*ys, ys[-1]], ls="-" if order.clear else "--", **look)
    axes.plot(tip, ys[-1], ">", ms=6, mew=0, color=ink)
    text = f"{order.before:,.0f} : {order.after:,.0f}"
    axes.text(
        tip - 0.11, ys[-1], text, size=style.TINY, ha="right", va="center", bbox=style.BACKING
    )


def _draw_gene(axes: Axes, node: Node, x: float, box: float) -> None:
    look = {"boxstyle": "round,pad=0,rounding_size=0.05", "fc": style.PALE, "lw": 0, "zorder": 3}
    axes.add_artist(FancyBboxPatch((x, node.y - node.height / 2), box, node.height, **look))
    text = {"size": style.SMALL, "style": "italic", "ha": "center", "va": "center", "zorder": 4}
    axes.text(x + box / 2, node.y, style.label(node.gene), **text)
