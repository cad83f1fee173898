"""The look that the figures share."""

import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import figure, rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex, to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.transforms import ScaledTranslation

from ..result import unescape

WIDTH = 10  # Inches.
SMALL, TINY = 8, 7  # Points.
LINE = 0.14  # Inches that a line of small text takes.
DISC = 0.2  # Inches across a clone's numbered disc.
INK, MUTED, FAINT = "#222222", "#707070", "#dddddd"
BLUE, ORANGE, RED = "#0072b2", "#e69f00", "#d55e00"
PALE = "#e3eef7"  # Behind a gene's name.
BACKING = {"boxstyle": "round,pad=0.15", "fc": "white", "lw": 0}  # Of text that lies on a line.
LONGEST_LABEL = 28  # Characters; longer names would squeeze the axes to nothing.
LEGEND_ROWS = 18

# Okabe and Ito's colours, then some of Tol's, which colour-blind readers can tell apart. No set
# of thirty can be told apart, so these return in other shades, and each figure numbers its clones.
PALETTE = [
    *[BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", RED, "#f0e442"],
    *["#332288", "#882255", "#bbeedd", "#225522"],
]
LUMINANCE = [0.3, 0.6, 0.1]  # Of red, green and blue.

# Text stays text that an editor can change, and the same figure gives the same SVG.
SAVING = {"svg.fonttype": "none", "svg.hashsalt": "clonal", "pdf.fonttype": 42, "ps.fonttype": 42}
DOTS_PER_INCH = 200  # Of a PNG, and of the clouds of points in an SVG or a PDF.


class Figure(figure.Figure):  # type: ignore[misc]
    """Saves itself fit for print, and leaves the host's matplotlib settings alone."""

    def savefig(self, fname: Any, **options: Any) -> None:
        with rc_context(SAVING), warnings.catch_warnings():
            if str(options.get("format") or fname).endswith("svg"):  # The viewer has the fonts.
                warnings.filterwarnings("ignore", "Glyph .* missing")
            super().savefig(fname, **{"dpi": DOTS_PER_INCH, **options})


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """Made without pyplot, so it needs no display and leaves the host's figures alone."""
    return Figure(figsize=(width, height), layout="constrained")


def width_for(columns: int) -> float:
    """A figure grows to the page's width, and past it only to keep its columns' names apart."""
    return max(min(4 + 0.55 * columns, WIDTH), 0.18 * columns)


def new_canvas(height: float, width: float) -> Axes:
    """Bare axes that fill a new figure, in inches from its top left corner."""
    axes = Figure(figsize=(width, height), layout="none").add_axes((0, 0, 1, 1))
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    return axes


def colour(clone: int) -> str:
    lap, index = divmod(clone - 1, len(PALETTE))
    rgb = np.array(to_rgb(PALETTE[index]))
    paler, darker = 0.45 + 0.55 * rgb, 0.65 * rgb
    shades = [rgb, paler, darker] if np.dot(rgb, LUMINANCE) < 0.7 else [rgb, darker, 0.4 * rgb]
    return str(to_hex(shades[lap % 3])) if clone else FAINT


def ink_on(fill: Any) -> str:
    return "white" if np.dot(to_rgb(fill), LUMINANCE) < 0.55 else INK


def label(name: object) -> str:
    """A user's name as plain text: matplotlib would read a pair of dollar signs as mathematics."""
    text = "".join(char if char.isprintable() else " " for char in unescape(str(name)))
    if len(text) > LONGEST_LABEL:
        half = LONGEST_LABEL // 2
        text = f"{text[: half - 1]}…{text[-half:]}"
    return text.replace("$", r"\$")


def text_width(text: str, size: float = SMALL) -> float:
    """About how many inches a line takes."""
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    narrow = sum(char in " ,.:il" for char in text)
    return (0.68 * len(text) + 0.34 * (wide - narrow)) * size / 72


def listed(names: Sequence[str], inches: float, size: float = SMALL) -> str:
    """As many of the names as fit on a line, and a count of the rest."""
    labels = [label(name) for name in names]
    text = ", ".join(labels)
    for count in range(min(len(labels) - 1, 50), 0, -1):
        if text_width(text, size) <= inches:
            break
        text = f"{', '.join(labels[:count])} and {len(labels) - count} more"
    return text


def spread(places: Iterable[float], gap: float, low: float, high: float) -> Any:
    """Moves labels at ascending places until they are `gap` apart, between `low` and `high`."""
    wanted = np.clip(np.fromiter(places, float), low, high)
    steps = np.arange(len(wanted)) * min(gap, (high - low) / max(len(wanted) - 1, 1))
    pushed_up = np.maximum.accumulate(wanted - steps)
    pushed_down = np.minimum.accumulate((wanted - steps)[::-1])[::-1]
    return np.clip((pushed_up + pushed_down) / 2, low, high - steps.max(initial=0)) + steps


def draw_boxes(axes: Axes, xs: tuple[Any, Any], ys: tuple[Any, Any], **look: Any) -> None:
    """Rectangles between two xs and two ys each, as one artist: a patch for each takes seconds."""
    left, right, low, high = np.broadcast_arrays(*xs, *ys)
    corners = np.array([(left, low), (right, low), (right, high), (left, high)], dtype=float)
    boxes = PolyCollection(corners.transpose(2, 0, 1), **{"lw": 0, **look})
    axes.add_collection(boxes, autolim=False)


def mark_clone(axes: Axes, x: float, y: float, clone: int, across: float = DISC) -> None:
    """A clone's number on a disc of its colour."""
    fill = colour(clone)
    axes.plot(x, y, "o", ms=72 * across, color=fill, mec="white", zorder=5, clip_on=False)
    options = {"ha": "center", "va": "center_baseline", "zorder": 5, "in_layout": False}
    size = 72 * across * (0.56 if clone < 100 else 0.42)
    axes.text(x, y, str(clone or "N"), color=ink_on(fill), size=size, **options)


def _lead(axes: Axes, name: str, point: Any, place: Any, anchor: Any, **look: Any) -> None:
    """A name, with a line to its point from `anchor`, a spot on the name's box."""
    line = {"arrowstyle": "-", "color": MUTED, "lw": 0.5, "shrinkA": 0, "shrinkB": 0}
    line["connectionstyle"] = "arc"  # With no arms it is straight; the default is a flat curve.
    look = {"size": TINY, "annotation_clip": False, **look}
    axes.annotate(name, point, place, arrowprops={**line, "relpos": anchor}, **look)


def name_above(axes: Axes, places: Any, names: Sequence[str], lift: float = 0) -> None:
    """Names ascending places, `lift` inches above wide axes, and upright if they are crowded."""
    low, high = axes.get_xlim()
    inches = 0.75 * axes.figure.get_figwidth()
    widest = max(text_width(name, TINY) for name in names) + 0.06
    upright = widest * len(names) > 0.7 * inches
    moved = spread(places, (LINE if upright else widest) * (high - low) / inches, low, high)
    frame = axes.get_xaxis_transform() + ScaledTranslation(0, lift, axes.figure.dpi_scale_trans)
    look = {"xycoords": frame, "textcoords": ("data", "offset points"), "rotation": 90 * upright}
    for place, x, name in zip(places, moved, names, strict=True):
        _lead(axes, name, (place, 1), (x, 8), (0.5, 0), ha="center", va="bottom", **look)


def name_beside(axes: Axes, places: Any, names: Sequence[str], gap: float) -> None:
    """Names ascending places to the right of the axes, at least `gap` apart."""
    moved = spread(places, gap, *sorted(axes.get_ylim()))
    look = {"xycoords": axes.get_yaxis_transform(), "textcoords": ("offset points", "data")}
    for place, y, name in zip(places, moved, names, strict=True):
        _lead(axes, name, (1, place), (14, y), (0, 0.5), va="center", style="italic", **look)


def tidy(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=SMALL)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set_size(SMALL + 1)


def name_columns(axes: Axes, names: Sequence[str]) -> None:
    """Labels the x axis at 0, 1, 2 and so on, with the names upright if they would collide."""
    labels = [label(name) for name in names]
    room = 0.6 * axes.figure.get_figwidth() / len(labels)
    crowded = max(map(text_width, labels)) > room
    size = min(SMALL, 80 * room)
    axes.set_xticks(range(len(labels)), labels, rotation=90 if crowded else 0, fontsize=size)


def swatch(text: str, fill: Any) -> Artist:
    return Patch(facecolor=fill, label=text)


def stroke(text: str, **look: Any) -> Artist:
    return Line2D([], [], label=text, **look)


def add_key(axes: Axes, entries: Sequence[Artist]) -> None:
    """A legend in one row, above the axes."""
    place = {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": len(entries)}
    look = {"borderpad": 0, "columnspacing": 1.2, "handletextpad": 0.5, "frameon": False}
    axes.legend(handles=entries, fontsize=SMALL, **place, **look)


def add_legend(axes: Axes, title: str, entries: Sequence[Artist]) -> None:
    """A legend to the right of the axes or, if it is long, in a strip added below them."""
    look = {"handles": entries, "title": title, "alignment": "left", "frameon": False}
    look |= {"fontsize": SMALL, "title_fontsize": SMALL, "labelspacing": 0.3}
    if len(entries) <= LEGEND_ROWS:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), **look)
        return
    width, height = axes.figure.get_size_inches()
    columns = max(int(width / (0.5 + max(text_width(entry.get_label()) for entry in entries))), 1)
    strip = 0.35 + 1.1 * LINE * -(-len(entries) // columns)
    axes.figure.set_figheight(height + strip)
    share = strip / (height + strip)
    axes.figure.get_layout_engine().set(rect=(0, share, 1, 1 - share))
    axes.figure.legend(loc="lower center", ncols=columns, columnspacing=1, **look)
