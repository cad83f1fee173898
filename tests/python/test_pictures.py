"""The plots show the tables' numbers, and the report keeps names as text."""

import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import clonal
from clonal import plot, report
from support import run

ODD_NAME = "<script>$\\x$&\x1b細"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.images, self.text = set(), {}, ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "img":
            kind, data = dict(attrs)["src"].split(",")
            assert kind == "data:image/svg+xml;base64"
            drawing = ElementTree.fromstring(base64.b64decode(data))
            self.images[dict(attrs)["alt"]] = "".join(drawing.itertext())

    def handle_data(self, data):
        self.text += data


def texts(axes):
    return [text.get_text() for text in axes.texts]


def make_report(result, folder):
    report.write(result, folder / "report.html", title=ODD_NAME)
    return Page(folder / "report.html")


@pytest.fixture
def fork():
    """Clone 1 has children 2 and 3, and clone 4 descends from 2."""
    clones = {
        "sample_id": ["late"] * 5 + ["early"] * 5,
        "clone": [0, 1, 2, 3, 4] * 2,
        "parent": [None, 0, 1, 1, 2] * 2,
        "prevalence": [0.1, 0.05, 0.15, 0.3, 0.4, 0.5, 0.5, 0, 0, 0],
        "edge_probability": [None, 1, 1, 0.6, 1] * 2,
        "mutations": [0, 1000, 20, 30, 40] * 2,
    }
    return clonal.Result({"clones": pd.DataFrame(clones)})


def test_the_tree_puts_each_clone_beside_its_prevalences(fork):
    tree, table = plot.tree(fork, ["late"]).axes
    places = {text.get_text(): text.get_position() for text in tree.texts}
    assert [places[name] for name in "N1243"] == [(0, 0), (1, 1), (2, 2), (3, 3), (2, 4)]
    assert "60%" in places
    assert texts(table) == ["10.0%", "5.0%", "15.0%", "40.0%", "30.0%"]
    assert [label.get_text() for label in table.get_yticklabels()[1:]] == [
        "1,000",
        "20",
        "40",
        "30",
    ]


def test_the_bars_fill_each_sample(fork):
    bars = plot.prevalence(fork).axes[0].containers
    assert [late.get_height() for late, _ in bars] == pytest.approx([0.05, 0.15, 0.4, 0.3, 0.1])
    assert [bar.get_y() + bar.get_height() for bar in bars[-1]] == pytest.approx([1, 1])


def test_the_timeline_follows_the_order_given(fork):
    (axes,) = plot.timeline(fork, ["early", "late"]).axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["early", "late"]
    x, y = axes.collections[-2].get_paths()[0].vertices.T  # The lowest band: half of clone 0.
    assert (y[x < 0].max(), y[x > 1].max()) == pytest.approx((0.25, 0.05))
    with pytest.raises(clonal.ArgumentError, match="no sample 'other'"):
        plot.timeline(fork, ["other"])


def test_the_genome_shows_every_site_in_order(tumour_fit):
    fractions, ratios, _ = plot.genome(tumour_fit, ["S2"]).axes
    sites = tumour_fit.sites.query("sample_id == 'S2'")
    x, y = fractions.lines[0].get_data()
    assert np.allclose(y, sites.alt_counts / (sites.ref_counts + sites.alt_counts), equal_nan=True)
    assert (np.diff(x) > 0).all()
    assert np.allclose(ratios.lines[1].get_ydata(), sites.fitted_log_ratio)


@pytest.mark.parametrize("samples", [1, 2, 3, 4, 5])
def test_the_clusters_show_every_mutation(samples):
    sites = clonal.simulate(snp_count=0, mutation_count=40, sample_count=samples).sites
    axes = plot.clusters(clonal.fit(sites)).axes[0]
    bars = sum(bar.get_height() for bar in axes.patches)
    points = sum(len(cloud.get_offsets()) for cloud in axes.collections)
    rows = sum(len(image.get_array()) for image in axes.images)
    assert bars + points + rows == sites.mutation_id.nunique()


def test_progression_takes_the_commonest_steps_and_each_set_once():
    steps = [
        ("germline", "A", 50, 0.5),
        ("germline", "B", 30, 0.3),
        ("germline", "rare", 2, 0.02),
        ("A", "B", 10, 0.2),
        ("B", "A", 20, 0.66),
        ("A;B", "C", 9, 0.25),
    ]
    factors = pd.DataFrame(steps, columns=["ancestors", "gene", "evidence", "probability"])
    result = clonal.Result({"factors": factors.assign(group=None)})
    assert " ".join(texts(plot.progression(result, steps=5).axes[0])) == (
        "germline 50% (50) 30% (30) A 20% (10) B B 66% (20) A 25% (9) C"
    )


def test_a_tumour_report_keeps_names_as_text(tumour, tmp_path):
    result = clonal.fit(tumour.sites.replace({"sample_id": {"S1": ODD_NAME}}))
    page = make_report(result, tmp_path)
    assert not page.tags & {"script", "link", "a"}
    assert ODD_NAME in page.text
    assert list(page.images) == ["Clone tree", "Prevalence", "Genome", "Mutations", "Trace"]
    assert all(ODD_NAME.replace("\x1b", " ") in page.images[name] for name in list(page.images)[:4])


def test_a_cohort_report_has_each_group(cohort, tmp_path):
    group = np.where(cohort.sites.tumour_id < "T3", "<b>", "other")
    result = clonal.fit_cohort(cohort.sites.assign(subtype=group), group_by="subtype")
    page = make_report(result, tmp_path)
    assert {"Progression: <b>", "Progression: other"} < page.images.keys()
    with pytest.raises(clonal.ArgumentError, match="other"):
        plot.progression(result)


@pytest.mark.parametrize(
    "columns",
    [
        {"mutation_id": ["m"], "ref_counts": 0, "alt_counts": 0},
        {"kind": ["germline"], "chrom": 1, "pos": 5, "ref_counts": 9, "alt_counts": 9},
    ],
)
def test_one_site_makes_a_report(columns, tmp_path):
    clonal.fit(pd.DataFrame(columns), output=tmp_path)
    assert len(make_report(clonal.Result.read(tmp_path), tmp_path).images) == 3


def test_the_command(everything, tumour, tmp_path):
    result = clonal.fit(tumour.sites, output=tmp_path / "patient")
    (tmp_path / "patient/notes.tsv").write_text("name\nprivate\n")
    assert run("clonal-report", tmp_path / "patient", env=everything) == ""
    page = Page(tmp_path / "patient/report.html")
    assert f"Tumour clones{result.clones.clone.max()}" in page.text
    assert "private" not in page.text
    assert "not a result folder" in run("clonal-report", tmp_path, env=everything, status=1)
