"""A result as one self-contained web page, and the `clonal-report` command."""

import argparse
import base64
import html
import io
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from . import __version__, _blas, _findings, plot
from ._library import StrPath
from .errors import Error, InputError
from .plot._cohort import of_group
from .plot._genome import MOST_DETAILED_SAMPLES
from .plot._history import History
from .result import Result, unescape

MOST_ROWS = 200  # Of each table; the folder has the rest.
DOTS_PER_INCH = 160  # Of the clouds of points; lines and text are vectors.

# The page runs no script and loads nothing, whatever a name in it says.
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

CAPTIONS = {
    "Clone tree": "A clone's CCF, its cancer cell fraction, is the share of a sample's tumour "
    "cells that are of it or descend from it.",
    "Time course": "Each clone lies within its parent. The shares are fitted only at the samples: "
    "the curves between them, and the moments of origin, are drawn by convention.",
    "Prevalence": "Each sample's cells, divided among the clones. Normal cells are grey.",
    "Mutations": "Each mutation's own value, from its reads. A CCF allows for purity and copy "
    "number, and stops at 1. Mutations that belong to no clone are set apart.",
    "Drivers": "Each named mutation's own CCF, with its 95% interval. It is clonal in a sample if "
    "every tumour cell there descends from its clone, and early if it came before that clone's "
    "doubling or gain.",
    "Genome": "The fit should run through the measured segments. A misfit is one that no whole "
    "copies on the tree explain; if there are many, doubt the purity and ploidy. Each clone has a "
    "strip for each haplotype.",
    "Named regions": "The call in each sample, with the measured copies and its probability.",
    "Rival fits": "Solution 1 is the one shown. A rival with much weight is a real doubt; the "
    "solutions table has its tree and prevalences.",
    "Ranking": "The commonest genes from early to late, with 95% intervals.",
    "Progression": "The best supported orders of two genes. Each pair is judged alone, so among "
    "many pairs a few will look clear by chance.",
    "Interactions": "The surest effects of one gene on another, with 95% intervals. A hollow "
    "point may be no effect at all.",
    "Subgroups": "A column for each tumour, with each gene's depth in its reported tree.",
    "Routes": "The commonest routes from the germline. A step's probability is that a clone with "
    "exactly the genes to its left has a child that gains this one.",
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
        f"<title>{_text(title)}</title>\n<style>\n{style}</style>\n<h1>{_text(title)}</h1>",
        _headline(result),
        *(_cohort_sections if "trees" in result else _tumour_sections)(result),
        _figure("Trace", plot.trace(result)),
        "<h2>Tables</h2>",
        *(_folded_table(name, table) for name, table in result.items()),
        f"<footer>Drawn by libclonal {__version__}.</footer>\n</html>\n",
    ]
    Path(path).write_text("\n".join(page), encoding="utf-8", errors="replace")


def _text(text: str) -> str:
    return html.escape(unescape(text))


def _headline(result: Result) -> str:
    if "trees" in result:
        found = [text for g in plot.groups(result) for text in _findings.of_cohort(result, g)]
    else:
        found = list(_findings.of_tumour(result))
    findings = "".join(f"<p>{_text(text)}</p>" for text in found)
    doubts = "".join(f"<li>{_text(text)}</li>" for text in result.warnings)
    return f'<div class="findings">{findings}</div>' + (
        f'<ul class="warnings">{doubts}</ul>' if doubts else ""
    )


def _tumour_sections(result: Result) -> Iterator[str]:
    history = History(result)
    yield _figure("Clone tree", plot.tree(result))
    if history.times.nunique() > 1:
        yield _figure("Time course", plot.timeline(result))
    if history.samples[1:]:
        yield _figure("Prevalence", plot.prevalence(result))
    if "mutations" in result:
        yield _figure("Mutations", plot.clusters(result))
    if len(history.drivers) and history.drivers.ccf.notna().any():
        yield _section("Drivers", _rows(_drivers(history)))
    if "sites" in result:
        yield from _genome_sections(history)
    rivals = result.solutions.drop_duplicates("solution")
    if len(rivals) > 1:
        columns = ["solution", "weight", "clones", "doubled", "ploidy", "log_likelihood"]
        yield _section("Rival fits", _rows(rivals[columns].round(2)))


def _by_sample(rows: pd.DataFrame, key: str, form: str, samples: list[str]) -> pd.DataFrame:
    """A row for each key and a column for each sample, of cells that `form` makes from a row."""
    cells = [form.format_map(row) for row in rows.to_dict("records")]
    wide = pd.Series(cells, [rows[key], rows.sample_id]).groupby(level=[0, 1]).first().unstack()
    return wide.reindex(index=rows[key].unique(), columns=samples)


def _drivers(history: History) -> pd.DataFrame:
    rows = history.drivers.sort_values(["cluster_id", "name"], kind="stable")
    calls = rows.drop_duplicates("mutation_id").head(MOST_ROWS).set_index("mutation_id")
    rows = rows[rows.mutation_id.isin(calls.index)].dropna(subset="ccf")
    form = "{ccf:.2f} ({ccf_low:.2f} to {ccf_high:.2f})\nP(clonal) {clonal_probability:.2f}"
    about = {
        "Gene": calls["name"],
        "Mutation": calls.index,
        "Clone": calls.cluster_id.astype(object).where(calls["class"] == "clone", calls["class"]),
        "P(early)": calls.early_probability.round(2),
        "Lost in": calls.lost_in,
    }
    cells = _by_sample(rows, "mutation_id", form, history.samples)
    return pd.concat([pd.DataFrame(about).dropna(axis=1, how="all"), cells], axis=1)


def _genome_sections(history: History) -> Iterator[str]:
    """With many samples, only those that fit worst are shown in detail."""
    result, samples = history.result, history.samples
    if samples[MOST_DETAILED_SAMPLES:]:
        if "measured" in result:
            yield _figure("Genome", plot.genome(result))
            missed = (result.measured.end - result.measured.start) * (result.measured.fits == 0)
            samples = list(
                missed.groupby(result.measured.sample_id).sum().sort_values().index[::-1]
            )
        shown = samples[:MOST_DETAILED_SAMPLES]
        which = "worst fitted" if "measured" in result else "first"
        yield _figure("Genome", plot.genome(result, shown), f"the {len(shown)} {which} samples")
    else:
        yield _figure("Genome", plot.genome(result))
    called = result["regions"].dropna(subset="call") if "regions" in result else pd.DataFrame()
    if len(called):
        called = called[called["name"].isin(called["name"].unique()[:MOST_ROWS])]
        form = "{call}\n{total_cn:.1f} copies, P {probability:.2f}"
        cells = _by_sample(called, "name", form, history.samples)
        yield _section(
            "Named regions", _rows(cells.rename_axis("Region").reset_index(allow_duplicates=True))
        )


def _cohort_sections(result: Result) -> Iterator[str]:
    figures: list[tuple[str, str, Callable[[Result, str | None], Figure]]] = [
        ("Ranking", "ranking", plot.ranking),
        ("Progression", "orders", plot.progression),
        ("Interactions", "interactions", plot.interactions),
        ("Subgroups", "subgroups", plot.subgroups),
        ("Routes", "factors", plot.routes),
    ]
    for group in plot.groups(result):
        for topic, table, draw in figures:
            if table in result and len(of_group(result, table, group)):
                yield _figure(topic, draw(result, group), group)


def _title(topic: str, detail: str | None) -> str:
    return _text(topic if detail is None else f"{topic}: {detail}")


def _section(topic: str, content: str, detail: str | None = None) -> str:
    return f"<h2>{_title(topic, detail)}</h2>\n<p>{CAPTIONS[topic]}</p>\n{content}"


def _figure(topic: str, figure: Figure, detail: str | None = None) -> str:
    image = f'<img alt="{_title(topic, detail)}" src="data:image/svg+xml;base64,{_svg(figure)}">'
    return _section(topic, image, detail)


def _svg(figure: Figure) -> str:
    """The browser draws the text, so names show in any script. The bytes are the same each time."""
    data = io.BytesIO()
    figure.savefig(data, format="svg", dpi=DOTS_PER_INCH, metadata={"Date": None})
    return base64.b64encode(data.getvalue()).decode()


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    return _text(f"{value:.10g}" if isinstance(value, float) else str(value))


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
    label = f"<b>{_text(name)}</b>: {part}{len(table):,} rows"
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
    _blas.keep_from_matplotlib()
    try:
        write(Result.read(options.folder), path, options.title or options.folder.resolve().name)
    except (Error, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")
    except MemoryError:
        sys.exit(f"{parser.prog}: out of memory")


if __name__ == "__main__":
    main()
