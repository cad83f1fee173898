"""The cohort's commonest routes from the germline."""

import heapq
from dataclasses import dataclass, field

import pandas as pd
from matplotlib.axes import Axes

from ..result import Result
from . import _style as style
from ._cohort import of_group

LEAST_EVIDENCE = 0.5  # Below half a tumour, a step was probably never taken.
FEWEST_FIRST_STEPS = 3  # First steps are the commonest, so they get only a third of the figure.
ROW_HEIGHT = 0.34  # Inches.


@dataclass
class Node:
    gene: str
    genes: frozenset[str]
    evidence: float = 0
    probability: float = 1
    children: list["Node"] = field(default_factory=list)
    row: float = 0


def routes(result: Result, group: str | None = None, steps: int = 24) -> style.Figure:
    """The `steps` best-evidenced steps from the germline, each with its probability.

    A grouped cohort needs the name of a group.
    """
    factors = of_group(result, "factors", group).sort_values("evidence", ascending=False)
    first = factors.ancestors == "germline"
    kept = ~first | (first.cumsum() <= max(steps // 3, FEWEST_FIRST_STEPS))
    root = _grow(factors[kept & (factors.evidence >= LEAST_EVIDENCE)], steps)
    rows = _place(root, 0)
    axes = style.new_canvas(0.6 + ROW_HEIGHT * rows, style.WIDTH)
    most = max((child.evidence for child in root.children), default=1)
    depth = _draw(axes, root, 0, most)
    axes.set(xlim=(-0.3, max(depth, 2) + 0.5), ylim=(rows + 0.6, -1))
    note = "Each step gives its probability, and in brackets the tumours expected to have taken it."
    axes.text(-0.2, rows + 0.1, note, size=style.TINY, color=style.MUTED)
    figure: style.Figure = axes.figure
    return figure


def _grow(factors: pd.DataFrame, steps: int) -> Node:
    """Best first. A set of genes that several orders reach goes on from its commonest alone."""
    onward = {
        frozenset([] if ancestors == "germline" else ancestors.split(";")): own
        for ancestors, own in factors.groupby("ancestors")
    }
    root = node = Node("germline", frozenset())
    queue: list[tuple[float, int, str, float, Node]] = []
    for _ in range(steps):
        if node.genes in onward:
            for step in onward.pop(node.genes).itertuples():
                entry = (-step.evidence, step.Index, step.gene, step.probability, node)
                heapq.heappush(queue, entry)
        if not queue:
            break
        rank, _, gene, probability, parent = heapq.heappop(queue)
        node = Node(gene, parent.genes | {gene}, -rank, probability)
        parent.children.append(node)
    return root


def _place(node: Node, row: int) -> int:
    """Gives each leaf a row from `row` on, centres each parent, and returns the next free row."""
    if not node.children:
        node.row = row
        return row + 1
    for child in node.children:
        row = _place(child, row)
    node.row = (node.children[0].row + node.children[-1].row) / 2
    return row


def _draw(axes: Axes, node: Node, depth: int, most: float) -> int:
    """Draws a node's subtree, and returns its greatest depth."""
    box = {"boxstyle": "round,pad=0.35", "fc": style.PALE if depth else style.FAINT, "lw": 0}
    look = {"ha": "center", "va": "center", "style": "italic" if depth else "normal", "bbox": box}
    axes.text(depth, node.row, style.label(node.gene), size=style.SMALL + 1, **look)
    for child in node.children:
        xs, ys = [depth, depth + 0.3, depth + 0.3, depth + 1], [node.row] * 2 + [child.row] * 2
        axes.plot(xs, ys, color=style.BLUE, lw=0.6 + 4 * child.evidence / most, zorder=1)
        note = f"{child.probability:.0%} ({child.evidence:,.0f})"
        axes.text(
            depth + 0.34, child.row - 0.12, note, size=style.TINY, color=style.INK, va="bottom"
        )
    return max((_draw(axes, child, depth + 1, most) for child in node.children), default=depth)
