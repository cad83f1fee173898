"""Copy number along the genome: the sites and the measured segments beside the fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..result import Result
from . import _style as style
from ._history import History, table

MOST_DETAILED_SAMPLES = 4  # Each takes three panels; more samples take a strip each.
MOST_REGIONS = 50
PANEL, GAP, HEAD, FOOT = 0.9, 0.1, 0.25, 0.12  # Inches: a panel, and the space around it.
LEAST_NAMED_SHARE = 0.012  # A contig with less of the genome has no room for its name.

# For 0, 1, 2, 3 and more copies of one haplotype, and for 0 to 6 and more of both.
COPY_COLOURS = ["#2166ac", "#eeeeee", "#f4a582", "#d6604d", "#8b0a25"]
TOTAL_COLOURS = ["#053061", "#4393c3", "#eeeeee", "#fddbc7", *COPY_COLOURS[2:]]
SITE_COLOUR, MISFIT_COLOUR, REGION_COLOUR = "#b4c0ca", "#f7e96b", "#882255"
MEASURED = {"color": style.INK, "lw": 1.1, "zorder": 4}
FITTED = {"color": style.ORANGE, "lw": 3, "zorder": 3}
MAJOR, MINOR = {"color": style.RED, "lw": 3}, {"color": style.BLUE, "lw": 1.6}


class Contigs:
    """The contigs end to end."""

    def __init__(self, segments: pd.DataFrame) -> None:
        self.lengths = segments.groupby("chrom", sort=False).end.max()
        self.starts = self.lengths.cumsum() - self.lengths
        self.size = self.lengths.sum()

    def place(self, rows: pd.DataFrame, column: str) -> Any:
        return (rows[column] + rows.chrom.map(self.starts)).to_numpy(float, na_value=np.nan)

    def ends(self, rows: pd.DataFrame) -> tuple[Any, Any]:
        """Widens a focal segment until it shows."""
        left, right = self.place(rows, "start"), self.place(rows, "end")
        more = np.maximum(self.size / 1200 - (right - left), 0) / 2
        return left - more, right + more

    def paint(self, axes: Axes, rows: pd.DataFrame, top: Any, height: float, fills: Any) -> None:
        look = {"facecolors": fills, "antialiased": False, "rasterized": len(rows) > 1000}
        style.draw_boxes(axes, self.ends(rows), (top, top + height), **look)

    def mark_contigs(self, axes: Axes, named: bool) -> None:
        style.tidy(axes)
        shown = self.lengths >= LEAST_NAMED_SHARE * self.size
        middles = (self.starts + self.lengths / 2)[shown & named]
        names = [style.label(name.removeprefix("chr")) for name in middles.index]
        axes.set_xticks(middles, names, size=style.TINY - 0.5)
        axes.tick_params(bottom=False, pad=1)
        _draw_verticals(axes, self.starts, color=style.MUTED, lw=0.3)
        axes.yaxis.set_label_coords(-0.042, 0.5)
        axes.set_xlim(0, self.size)


def genome(result: Result, samples: Sequence[str] | None = None) -> style.Figure:
    """Log ratio, BAF and measured copies in up to four samples, or a strip for each of more.

    Below them are each clone's copies of the two haplotypes.
    """
    history, contigs = History(result, samples), Contigs(table(result, "segments"))
    regions = _place_regions(contigs, result.get("regions", pd.DataFrame()))
    names, clones = [style.label(name) for name in regions.index], [0.1 + 0.22 * len(history.order)]
    top = 0.15 + max(map(style.text_width, names)) if names else 0
    if "measured" in result and history.samples[MOST_DETAILED_SAMPLES:]:
        left = max(style.text_width(style.label(sample)) for sample in history.samples)
        blocks = _stack([[0.17 * len(history.samples)], clones], top, left + 0.2)
        _draw_strips(blocks[0][0], contigs, result.measured, history.samples)
    else:
        panels = _panels(result)
        blocks = _stack([*[[PANEL] * len(panels)] * len(history.samples), clones], top, 0)
        for block, sample in zip(blocks, history.samples, strict=False):
            _draw_sample(block, panels, contigs, history, sample)
    _draw_clones(blocks[-1][0], contigs, result.segments, history.order)
    for block in blocks:
        for axes in block:
            contigs.mark_contigs(axes, named=axes is block[-1])
            _draw_verticals(axes, regions, color=REGION_COLOUR, lw=0.7, ls="--", zorder=1.5)
    if names:
        style.name_above(blocks[0][0], regions, names, lift=0.22)
    figure: style.Figure = blocks[0][0].figure
    return figure


def _panels(result: Result) -> list[Any]:
    shown = {
        _draw_log_ratio: result.sites.log_ratio.notna().any(),
        _draw_baf: result.sites.fitted_allele_fraction.notna().any(),
        _draw_measured_copies: "measured" in result,
    }
    return [draw for draw in shown if shown[draw]]


def _stack(blocks: list[list[float]], top: float, left: float) -> list[list[Axes]]:
    """Axes of these heights in inches, placed by hand: an automatic layout takes seconds."""
    total = top + sum(HEAD + sum(block) + GAP * len(block) + FOOT for block in blocks)
    figure = style.Figure(figsize=(style.WIDTH, total), layout="none")
    x, y = max(left, 0.6) / style.WIDTH, total - top
    stack: list[list[Axes]] = []
    for block in blocks:
        bottoms = y - HEAD + GAP - np.cumsum(np.add(block, GAP))
        boxes = [(x, b / total, 0.99 - x, h / total) for b, h in zip(bottoms, block, strict=True)]
        stack.append([figure.add_axes(box) for box in boxes])
        y = bottoms[-1] - GAP - FOOT
    return stack


def _draw_verticals(axes: Axes, places: Any, **look: Any) -> None:
    x, y = np.repeat(np.asarray(places, float), 3), np.tile([0, 1, np.nan], len(places))
    axes.plot(x, y, transform=axes.get_xaxis_transform(), scalex=False, scaley=False, **look)


def _draw_horizontals(axes: Axes, values: Any, left: Any, right: Any, **look: Any) -> None:
    """Horizontal lines as one path, which is far smaller than a path for each."""
    x = np.c_[left, right, np.full(len(left), np.nan)].ravel()
    axes.plot(x, np.repeat(np.asarray(values, float), 3), solid_capstyle="butt", **look)


def _draw_sample(grid: Any, panels: Any, contigs: Contigs, history: History, sample: str) -> None:
    result = history.result
    sites = result.sites[result.sites.sample_id == sample]
    columns = ["sample_id", "chrom", "start", "end", "log_ratio", "baf", "fits"]
    measured = result.get("measured", pd.DataFrame(columns=columns, dtype=float))
    measured = measured[measured.sample_id == sample]
    misfits = measured[measured.fits == 0]
    starts, ends = (np.sort(contigs.place(misfits, end)) for end in ("start", "end"))
    x = contigs.place(sites, "pos")
    sites = sites.assign(fits=starts.searchsorted(x, "right") == ends.searchsorted(x))
    for axes, draw in zip(grid, panels, strict=False):
        draw(axes, contigs, sites, measured)
        low, high = axes.get_ylim()
        contigs.paint(axes, misfits, low, high - low, MISFIT_COLOUR)
    _title_sample(grid[0], history, sample)


def _title_sample(axes: Axes, history: History, sample: str) -> None:
    facts = {"purity {:.2f}": history.purity[sample], "ploidy {:.1f}": history.ploidy[sample]}
    known = [form.format(value) for form, value in facts.items() if pd.notna(value)]
    title = ", ".join([style.label(sample), *known])
    axes.set_title(title, loc="left", size=style.SMALL + 1, weight="bold", y=1)
    key = [style.stroke("Measured", **MEASURED), style.swatch("Misfit", MISFIT_COLOUR)]
    key += [style.stroke("Major", **MAJOR), style.stroke("Minor", **MINOR)]
    style.add_key(axes, [style.stroke("Fit", **FITTED), *key * ("measured" in history.result)])


def _draw_sites(axes: Axes, x: Any, values: pd.Series) -> None:
    size = np.clip(130 / np.sqrt(len(x) + 1), 1, 4)
    axes.plot(x, values, "o", ms=size, mew=0, color=SITE_COLOUR, rasterized=True)


def _draw_fit(axes: Axes, contigs: Contigs, sites: pd.DataFrame, fitted: pd.Series) -> None:
    """A line for each run of sites that have one fitted value. A misfit has no fit to show."""
    sites = sites.assign(fitted=fitted).dropna(subset="fitted")
    run = ((sites.fitted.diff() != 0) | (sites.chrom != sites.chrom.shift()) | ~sites.fits).cumsum()
    runs = (
        sites[sites.fits]
        .groupby(run)
        .agg(
            chrom=("chrom", "first"),
            start=("pos", "min"),
            end=("pos", "max"),
            y=("fitted", "first"),
        )
    )
    _draw_horizontals(axes, runs.y, *contigs.ends(runs), rasterized=len(runs) > 1000, **FITTED)


def _draw_log_ratio(
    axes: Axes, contigs: Contigs, sites: pd.DataFrame, measured: pd.DataFrame
) -> None:
    _draw_sites(axes, contigs.place(sites, "pos"), sites.log_ratio)
    _draw_fit(axes, contigs, sites, sites.fitted_log_ratio)
    low, high = sites.log_ratio.quantile([0.01, 0.99]).fillna(0) + np.array([-0.4, 0.4])
    _draw_segments(axes, contigs, measured, measured.log_ratio, (low, high), MEASURED)
    axes.set(ylim=(low, high), ylabel="Log ratio")


def _draw_baf(axes: Axes, contigs: Contigs, sites: pd.DataFrame, measured: pd.DataFrame) -> None:
    """Either haplotype may hold an unphased allele, so each line has its mirror image."""
    snps = sites[sites.fitted_allele_fraction.notna()]
    fitted = snps.fitted_allele_fraction
    observed = snps.alt_counts / (snps.ref_counts + snps.alt_counts)
    _draw_sites(axes, contigs.place(snps, "pos"), observed)
    _draw_fit(axes, contigs, snps, fitted)
    _draw_fit(axes, contigs, snps, (1 - fitted).where(snps.kind == "germline"))
    for baf in (measured.baf, 1 - measured.baf):
        _draw_segments(axes, contigs, measured, baf, (0, 1), MEASURED)
    axes.set(ylim=(-0.04, 1.04), yticks=[0, 0.5, 1], ylabel="BAF")


def _draw_segments(
    axes: Axes, contigs: Contigs, rows: pd.DataFrame, values: pd.Series, limits: Any, look: Any
) -> None:
    """An arrow at the edge stands for a segment beyond the limits."""
    (left, right), values = contigs.ends(rows[values.notna()]), values.dropna()
    _draw_horizontals(axes, values, left, right, **look)
    beyond = [values < limits[0], values > limits[1]]
    for outside, limit, marker in zip(beyond, limits, "v^", strict=True):
        x = ((left + right) / 2)[outside.to_numpy(bool)]
        axes.plot(x, [limit] * len(x), marker, ms=3, color=look["color"], clip_on=not len(x))


def _draw_measured_copies(
    axes: Axes, contigs: Contigs, _: pd.DataFrame, rows: pd.DataFrame
) -> None:
    """Where no SNP tells the alleles apart, it is their total that is measured."""
    large = rows.major_cn.fillna(rows.total_cn)[rows.end - rows.start >= contigs.size / 500]
    top = int(np.clip(np.ceil(np.nanmax(large.to_numpy(), initial=3)), 3, 8))
    limits = (-0.4, top + 0.4)
    _draw_segments(axes, contigs, rows, rows.major_cn, limits, MAJOR)
    _draw_segments(axes, contigs, rows, rows.minor_cn, limits, MINOR)
    _draw_segments(axes, contigs, rows, rows.total_cn.where(rows.major_cn.isna()), limits, MEASURED)
    if rows.total_cn.isna().all():
        look = {"size": style.SMALL, "color": style.MUTED, "ha": "center", "bbox": style.BACKING}
        axes.text(contigs.size / 2, top / 2, "The purity is too low, or unknown", **look)
    axes.grid(axis="y", color=style.FAINT, lw=0.4)
    axes.set(ylim=limits, yticks=range(0, top + 1, 1 + top // 6), ylabel="Copies")


def _copy_key(title: str, colours: list[str]) -> list[Any]:
    names = [*map(str, range(len(colours) - 1)), f"{len(colours) - 1}+"]
    return [style.swatch(title, "none"), *map(style.swatch, names, colours)]


def _draw_strips(axes: Axes, contigs: Contigs, measured: pd.DataFrame, samples: list[str]) -> None:
    rows = measured[measured.sample_id.isin(samples)].dropna(subset="total_cn")
    row = rows.sample_id.map({sample: index for index, sample in enumerate(samples)})
    fills = np.take(TOTAL_COLOURS, rows.total_cn.round().astype(int), mode="clip")
    contigs.paint(axes, rows, row - 0.42, 0.84, fills)
    contigs.paint(axes, rows[rows.fits == 0], row[rows.fits == 0] + 0.24, 0.18, style.INK)
    axes.set_yticks(range(len(samples)), map(style.label, samples))
    axes.set_ylim(len(samples) - 0.5, -0.5)
    misfit = style.stroke("Misfit", color=style.INK, lw=2)
    style.add_key(axes, [*_copy_key("Measured copies:", TOTAL_COLOURS), misfit])


def _draw_clones(axes: Axes, contigs: Contigs, segments: pd.DataFrame, order: list[int]) -> None:
    row = segments.clone.map({clone: index for index, clone in enumerate(order)})
    for copies, shift in ((segments.copies_a, -0.4), (segments.copies_b, 0)):
        contigs.paint(axes, segments, row + shift, 0.4, np.take(COPY_COLOURS, copies, mode="clip"))
    axes.set_yticks(range(len(order)), map(str, order))
    axes.set(ylim=(len(order) - 0.5, -0.5), ylabel="Clone")
    style.add_key(axes, _copy_key("Fitted copies of each haplotype:", COPY_COLOURS))


def _place_regions(contigs: Contigs, regions: pd.DataFrame) -> pd.Series:
    """The middles of the named regions, in order. The altered ones take precedence."""
    if "chrom" not in regions:
        return pd.Series(dtype=float)
    regions = regions.sort_values("call", key=lambda call: call == "neutral", kind="stable")
    regions = regions.dropna(subset="call").drop_duplicates("name").head(MOST_REGIONS)
    return pd.Series(np.mean(contigs.ends(regions), axis=0), regions["name"]).sort_values()
