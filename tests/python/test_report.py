"""The report says what was found, and keeps names as text."""

import base64
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import clonal
from clonal import _findings, plot, report
from drawing import changed, cohort_of, tick_names
from support import run

ODD_NAME = "<script>$\\x$&\x1b細"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.images, self.places, self.text = set(), {}, [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "img":
            kind, data = dict(attrs)["src"].split(",")
            assert kind == "data:image/svg+xml;base64"
            drawing = ElementTree.fromstring(base64.b64decode(data))
            self.images[dict(attrs)["alt"]] = "".join(drawing.itertext())
            self.places += [float(at.get("x")) for at in drawing.findall(".//{*}*[@x]")]

    def handle_data(self, data):
        self.text += data


def make_report(result, folder):
    report.write(result, folder / "report.html", title=ODD_NAME)
    return Page(folder / "report.html")


def test_the_findings_say_what_is_known_and_what_is_not(fork):
    assert list(_findings.of_tumour(fork)) == [
        "The best fit has 4 tumour clones in 2 samples. Purity is 50% to 80%. "
        "The genome doubled in clone 1, after 60% to 80% of its mutations.",
        "The trunk has 1,000 of the tree's 1,900 mutations. Set apart from the clones: "
        "artefact (1). Clones 2, 4 and 3 are each under a CCF of 5% in all samples but one.",
        "Clonal in every sample: TP53 (clone 1). In no clone: MUC4. Subclonal: NF1 (clone 4).",
        "The parent is in doubt for clone 3 (60%). "
        "Fits that differ on whether the genome doubled hold 20% of the weight.",
    ]


@pytest.mark.parametrize(
    ("chances", "call"),
    [([1, 0.6], "May be clonal"), ([1, 0], "Clonal in some"), ([0.6, 0], "Not clonal in every")],
)
def test_a_driver_is_called_no_more_surely_than_it_is_known(fork, chances, call):
    mutations = fork.mutations.query("gene == 'TP53'").assign(clonal_probability=chances)
    assert list(_findings.of_tumour(changed(fork, mutations=mutations)))[2].startswith(call)


def test_clear_orders_are_set_beside_those_expected_by_chance():
    orders = [("A", f"G{i}", 20, 5, 0.6 if i < 2 else 0.4) for i in range(30)]
    orders += [(second, first, 5, 20, 0.1) for first, second, *_ in orders]
    result = changed(cohort_of(orders), trees=pd.DataFrame({"tumour_id": ["t"], "gene": "A"}))
    _, timing = _findings.of_cohort(result, None)
    assert "in 2 of 30 pairs" in timing
    assert "chance alone would give about 1.5." in timing


def test_a_report_has_a_time_course_if_there_are_times(tumour, tmp_path):
    sites = tumour.sites.query("kind == 'somatic'")
    result = clonal.fit(sites.assign(time=sites.sample_id.map({"S1": 5, "S2": 1})))
    page = make_report(result, tmp_path)
    for name in ("Clone tree", "Time course", "Prevalence"):
        assert page.images[name].index("S2") < page.images[name].index("S1")


def test_many_samples_get_a_strip_each_under_the_named_regions(tmp_path):
    (tmp_path / "genes.bed").write_text("1\t1000\t90000000\t1p\n22\t30000000\t40000000\tfar\n")
    sites = clonal.simulate(snp_count=400, mutation_count=0, sample_count=5, clone_count=1).sites
    result = clonal.fit(sites, regions=tmp_path / "genes.bed")
    strips, _ = plot.genome(result).axes
    assert tick_names(strips.yaxis) == ["S1", "S2", "S3", "S4", "S5"]
    places = {text.get_text(): text.xy[0] for text in strips.texts}
    assert places["1p"] == pytest.approx(45e6, rel=0.01)
    assert places["far"] > 0.98 * strips.get_xlim()[1]
    page = make_report(result, tmp_path)
    assert "Genome: the 4 worst fitted samples" in page.images
    assert "Named regions" in page.text


def test_the_tables_of_release_1_0_0_make_a_report(tumour_fit, cohort_fit, tmp_path):
    tumour = {
        name: tumour_fit[name] for name in ["summary", "clones", "segments", "sites", "trace"]
    }
    tumour["mutations"] = tumour_fit.mutations.loc[:, :"alt_counts"]
    tumour["solutions"] = tumour_fit.solutions.loc[:, :"prevalence"]
    assert "VAF in S1" in make_report(clonal.Result(tumour), tmp_path).images["Mutations"]
    cohort = {name: cohort_fit[name] for name in ["summary", "trees", "orders", "factors", "trace"]}
    page = make_report(clonal.Result(cohort), tmp_path)
    assert list(page.images) == ["Progression", "Routes", "Trace"]


def test_a_tumour_report_keeps_names_as_text(tumour, tmp_path):
    result = clonal.fit(tumour.sites.replace({"sample_id": {"S1": ODD_NAME}}))
    page = make_report(result, tmp_path)
    assert not page.tags & {"script", "link", "a"}
    assert ODD_NAME in page.text
    assert list(page.images) == ["Clone tree", "Prevalence", "Mutations", "Genome", "Trace"]
    assert all(ODD_NAME.replace("\x1b", " ") in page.images[name] for name in list(page.images)[:4])


def test_a_folders_names_are_shown_as_they_were_given(tumour, tmp_path):
    names = {"S1": "=late", "S2": '_"early"'}
    sites = tumour.sites.assign(time=tumour.sites.sample_id.map({"S1": 5, "S2": 1}))
    sites = sites.replace({"sample_id": names, "gene": {"G1": "@G$1$"}})
    clonal.fit(sites, drivers=["@G$1$"], output=tmp_path)
    page = make_report(clonal.Result.read(tmp_path), tmp_path)
    for text in (page.text, page.images["Clone tree"], page.images["Time course"]):
        assert all(name in text for name in [*names.values(), "@G$1$"])
        assert not any(escape in text for escape in ("%3D", "%22", "%40"))
    assert re.search(r"=late, purity \S+ ploidy", page.images["Genome"])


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


def test_the_command_draws_what_the_library_does(everything, tumour, tmp_path):
    """It does matplotlib's algebra in its own way."""
    clonal.fit(tumour.sites, output=tmp_path)
    run("clonal-report", tmp_path, "-o", tmp_path / "command.html", env=everything)
    library = make_report(clonal.Result.read(tmp_path), tmp_path)
    assert Page(tmp_path / "command.html").places == pytest.approx(library.places, abs=0.01)


def test_the_command(everything, tumour, tmp_path):
    result = clonal.fit(tumour.sites, output=tmp_path / "patient")
    (tmp_path / "patient/notes.tsv").write_text("name\nprivate\n")
    assert run("clonal-report", tmp_path / "patient", env=everything) == ""
    page = Page(tmp_path / "patient/report.html")
    assert f"The best fit has {result.clones.clone.max()} tumour clones" in page.text
    assert "private" not in page.text
    assert "not a result folder" in run("clonal-report", tmp_path, env=everything, status=1)
