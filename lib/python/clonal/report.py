"""A result as one self-contained web page, and the `clonal-report` command."""

import argparse
import base64
import io
import sys
import warnings
from collections.abc import Iterator
from html import escape
from pathlib import Path

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from . import __version__, plot
from ._library import StrPath
from .errors import Error, InputError
from .result import Result

MOST_ROWS = 200  # Of each table; the folder has the rest.
MOST_GENOME_SAMPLES = 8  # Each adds two panels.
MOST_ORDERS = 12  # As many as show without scrolling.
DOTS_PER_INCH = 160  # Of the clouds of points; lines and text are vectors.

# The page runs no script and loads nothing, whatever a name in it says.
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

CAPTIONS = {
    "Clone tree": "N is the normal cells. A prevalence is the clone's own share of all the "
    "sample's cells, without its descendants. A dotted edge is in doubt, and has its probability.",
    "Prevalence": "Each sample's cells, divided among the clones.",
    "Genome": "Germline sites in grey, under the fit in orange. Where the fit misses the data for "
    "a whole chromosome arm, doubt it. Each clone has a strip for each haplotype.",
    "Mutations": "Each mutation's share of variant reads. One cluster can form several clouds "
    "where copy number differs.",
    "Progression": "The commonest routes from the germline. Each step gives the probability that a "
    "clone with exactly the genes to its left has a child that gains this one, and in brackets "
    "the expected number of tumours that took it.",
    "Rival fits": "Solution 1 is the one shown. A rival with much weight is a real doubt; the "
    "solutions table has its tree and prevalences.",
    "Orders": "Pairs of genes with a clear order. Of the tumours that have both, the first is "
    "expected to come before the second, after it, or apart on another branch. The probability "
    "is that it comes before, when one descends from the other.",
    "Trace": "The objective after each step. It can jump where a stage changes the model.",
}


def write(result: Result, path: StrPath, title: str = "libclonal report") -> None:
    """Writes the report of a tumour's or a cohort's result."""
    if "trace" not in result:
        raise InputError("a report needs the result of a fit")
    style = Path(__file__).with_name("report.css").read_text()
    page = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title>\n<style>\n{style}</style>\n<h1>{escape(title)}</h1>",
        _headline(result),
        *(_cohort_sections if "trees" in result else _tumour_sections)(result),
        _figure("Trace", plot.trace(result)),
        "<h2>Tables</h2>",
        *(_folded_table(name, table) for name, table in result.items()),
        f"<footer>Drawn by libclonal {__version__}.</footer>\n</html>\n",
    ]
    Path(path).write_text("\n".join(page), encoding="utf-8", errors="replace")


def _facts(result: Result) -> Iterator[tuple[str, str]]:
    if "trees" in result:
        yield "Tumours with a tree", f"{result.trees.tumour_id.nunique():,}"
        yield "Genes", f"{result.trees.gene.nunique():,}"
        return
    purity = 1 - result.clones.prevalence[result.clones.clone == 0]
    yield "Samples", str(len(purity))
    yield "Tumour clones", str(result.clones.clone.max())
    ends = dict.fromkeys(f"{end:.2f}" for end in (purity.min(), purity.max()))
    yield "Purity", " to ".join(ends) if purity.notna().any() else "unknown"
    if "mutations" in result:
        yield "Mutations", f"{result.mutations.mutation_id.nunique():,}"


def _headline(result: Result) -> str:
    facts = "".join(f"<div><dt>{key}</dt><dd>{value}</dd></div>" for key, value in _facts(result))
    doubts = "".join(f"<li>{escape(text)}</li>" for text in result.warnings)
    return f"<dl>{facts}</dl>" + (f'<ul class="warnings">{doubts}</ul>' if doubts else "")


def _tumour_sections(result: Result) -> Iterator[str]:
    yield _figure("Clone tree", plot.tree(result))
    if result.clones.sample_id.nunique() > 1 and result.clones.prevalence.notna().any():
        yield _figure("Prevalence", plot.prevalence(result))
    if "sites" in result:
        samples = result.sites.sample_id.unique().tolist()
        note = f"the first {MOST_GENOME_SAMPLES} samples" if samples[MOST_GENOME_SAMPLES:] else None
        yield _figure("Genome", plot.genome(result, samples[:MOST_GENOME_SAMPLES]), note)
    if "mutations" in result:
        yield _figure("Mutations", plot.clusters(result))
    rivals = result.solutions.drop_duplicates("solution")
    if len(rivals) > 1:
        columns = ["solution", "weight", "clones", "doubled", "ploidy", "log_likelihood"]
        yield _section("Rival fits", _rows(rivals[columns].round(2)))


def _cohort_sections(result: Result) -> Iterator[str]:
    for group in plot.groups(result):
        yield _figure("Progression", plot.progression(result, group), group)
        orders = result.orders if group is None else result.orders[result.orders.group == group]
        clear = orders[orders.low > 0.5].drop(columns="group").head(MOST_ORDERS)
        if len(clear):
            yield _section("Orders", _rows(clear.round(2)), group)


def _title(topic: str, detail: str | None) -> str:
    return escape(topic if detail is None else f"{topic}: {detail}")


def _section(topic: str, content: str, detail: str | None = None) -> str:
    return f"<h2>{_title(topic, detail)}</h2>\n<p>{CAPTIONS[topic]}</p>\n{content}"


def _figure(topic: str, figure: Figure, detail: str | None = None) -> str:
    image = f'<img alt="{_title(topic, detail)}" src="data:image/svg+xml;base64,{_svg(figure)}">'
    return _section(topic, image, detail)


def _svg(figure: Figure) -> str:
    """The browser draws the text, so names show in any script. The bytes are the same each time."""
    data = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "clonal"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(data, format="svg", dpi=DOTS_PER_INCH, metadata={"Date": None})
    return base64.b64encode(data.getvalue()).decode()


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    return escape(f"{value:.10g}" if isinstance(value, float) else str(value))


def _rows(table: pd.DataFrame) -> str:
    head = "".join(f"<th>{_cell(column)}</th>" for column in table.columns)
    body = "\n".join(
        "<tr>" + "".join(f"<td>{_cell(value)}</td>" for value in row) + "</tr>"
        for row in table.itertuples(index=False)
    )
    return f'<div class="scroll"><table>\n<tr>{head}</tr>\n{body}\n</table></div>'


def _folded_table(name: str, table: pd.DataFrame) -> str:
    shown = table if name == "summary" else table.head(MOST_ROWS)
    part = f"the first {len(shown)} of " if len(shown) < len(table) else ""
    label = f"<b>{escape(name)}</b>: {part}{len(table):,} rows"
    return f"<details><summary>{label}</summary>{_rows(shown)}</details>"


def main() -> None:
    parser = argparse.ArgumentParser(
        "clonal-report", description="Turns a result folder into one self-contained web page."
    )
    parser.add_argument("folder", type=Path, help="written by clonal-fit or clonal-cohort")
    parser.add_argument("-o", "--output", type=Path, help="default: FOLDER/report.html")
    parser.add_argument("--title", help="default: the folder's name")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    options = parser.parse_args()
    path = options.output or options.folder / "report.html"
    try:
        write(Result.read(options.folder), path, options.title or options.folder.resolve().name)
    except (Error, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
