"""The look that the plots share."""

from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..errors import ArgumentError

WIDTH = 10  # Inches.
SMALL = 8  # Points.
INK, MUTED, FAINT = "#222222", "#777777", "#dddddd"
LONGEST_LABEL = 28  # Characters; longer names would squeeze the axes to nothing.
LEGEND_ROWS = 14

# Okabe and Ito's colours, which colour-blind readers can tell apart, then more for large trees.
PALETTE = [
    *["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#f0e442"],
    *colormaps["tab20b"].colors[::4],
    *colormaps["tab20b"].colors[2::4],
    *colormaps["tab20b"].colors[1::2],
]


def colour(clone: int) -> Any:
    return PALETTE[(clone - 1) % len(PALETTE)] if clone else FAINT


def label(name: object) -> str:
    """A user's name as plain text: matplotlib would read a pair of dollar signs as mathematics."""
    text = "".join(char if char.isprintable() else " " for char in str(name))
    if len(text) > LONGEST_LABEL:
        half = LONGEST_LABEL // 2
        text = f"{text[: half - 1]}…{text[-half:]}"
    return text.replace("$", r"\$")


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """Made without pyplot, so it needs no display and leaves the host's figures alone."""
    return Figure(figsize=(width, height), layout="constrained")


def tidy(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=SMALL)


def name_columns(axes: Axes, names: Sequence[str]) -> None:
    """Labels the x axis at 0, 1, 2 and so on, with the names upright if they would collide."""
    labels = [label(name) for name in names]
    crowded = len(labels) * (max(map(len, labels)) + 2) > 70
    size = SMALL if len(labels) < 50 else 5
    axes.set_xticks(range(len(labels)), labels, rotation=90 if crowded else 0, fontsize=size)


def _patches(entries: Iterable[tuple[str, Any]]) -> list[Patch]:
    return [Patch(color=fill, label=text) for text, fill in entries]


def add_key(axes: Axes, entries: Sequence[tuple[str, Any]]) -> None:
    """A legend in one row, above the axes."""
    axes.legend(
        handles=_patches(entries),
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=len(entries),
        borderpad=0,
        fontsize=SMALL,
        frameon=False,
    )


def add_legend(axes: Axes, title: str, entries: Iterable[tuple[str, Any]]) -> None:
    """A legend in columns, to the right of the axes."""
    patches = _patches(entries)
    axes.legend(
        handles=patches,
        title=title,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        ncols=-(-len(patches) // LEGEND_ROWS),
        fontsize=SMALL,
        title_fontsize=SMALL,
        frameon=False,
    )


def choose_samples(known: Iterable[str], wanted: Sequence[str] | None) -> list[str]:
    samples = list(dict.fromkeys(known))
    for sample in wanted or ():
        if sample not in samples:
            raise ArgumentError(f"there is no sample {sample!r} among {samples}")
    return list(wanted or samples)
