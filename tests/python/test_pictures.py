"""The figures show the tables' numbers, and the report keeps names as text."""

import base64
import io
import itertools
from html.parser import HTMLParser
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest

import clonal
from clonal import _findings, plot, report
from clonal.plot import _style
from support import HOSTS, TUMOUR, rows, run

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


def drawn(axes, name):
    (artist,) = [artist for artist in axes.get_children() if artist.get_gid() == name]
    return artist


def tick_names(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def overlapping(axes):
    """The pairs of the axes' texts that touch when drawn."""
    axes.figure.savefig(io.BytesIO(), dpi=axes.figure.dpi)
    boxes = [(t.get_text(), matplotlib.text.Text.get_window_extent(t)) for t in axes.texts]
    pairs = itertools.combinations([(text, box.padded(-1)) for text, box in boxes if text], 2)
    return [(first, second) for (first, a), (second, b) in pairs if a.overlaps(b)]


def changed(result, **tables):
    return clonal.Result({**result, **tables})


def summary_of(**values):
    return pd.DataFrame({"key": list(values), "value": [str(value) for value in values.values()]})


@pytest.fixture
def fork():
    """Clone 1 has children 2 and 3, and clone 4 descends from 2. Only 1 is in the early sample."""
    clones = {
        "sample_id": ["late"] * 5 + ["early"] * 5,
        "clone": [0, 1, 2, 3, 4] * 2,
        "parent": [None, 0, 1, 1, 2] * 2,
        "prevalence": [0.2, 0.08, 0.16, 0.24, 0.32, 0.5, 0.5, 0, 0, 0],
        "edge_probability": [None, 1, 1, 0.6, 1] * 2,
        "mutations": [0, 1000, 200, 300, 400] * 2,
    }
    mutations = {
        "mutation_id": ["a", "b", "c", "d"] * 2,
        "sample_id": ["late"] * 4 + ["early"] * 4,
        "gene": ["TP53", "TTN", "NF1", "MUC4"] * 2,
        "driver": [1, 0, 1, 1] * 2,
        "cluster_id": [1, 1, 4, 4] * 2,
        "class": ["clone", "clone", "clone", "artefact"] * 2,
        "ref_counts": 90,
        "alt_counts": 10,
        "ccf": [0.95, 1, 0.45, 0.2, 1, 0.9, 0, 0.25],
        "clonal_probability": [1, 1, 0, 0] * 2,
        "cellular_prevalence": [1, 1, 0.4, 0.4, 1, 1, 0, 0],
    }
    events = [
        (1, "doubling", None, 0, 0, 0.7, 0.6, 0.8, None),
        (2, "gain", "7", 1, 150e6, *[np.nan] * 3, None),
        (2, "loss", "9", 1, 50e6, *[np.nan] * 3, None),
        (3, "loss", "9", 21e6, 22e6, *[np.nan] * 3, "CDKN2A"),
    ]
    columns = ["clone", "kind", "chrom", "start", "end", "time", "time_low", "time_high", "regions"]
    solutions = {"solution": [1, 2, 3], "weight": [0.5, 0.3, 0.2], "fit": [1, 1, 2], "clone": 3}
    solutions |= {"parent": [1, 2, 4], "clones": [4, 4, 5], "doubled": 1, "independent": 0}
    tables = {
        "summary": summary_of(**{"drivers": 3, "time.late": 30, "time.early": 10}),
        "clones": pd.DataFrame(clones),
        "mutations": pd.DataFrame(mutations),
        "events": pd.DataFrame(events, columns=columns),
        "segments": pd.DataFrame({"chrom": ["7", "9"], "end": [159e6, 138e6]}),
        "solutions": pd.DataFrame(solutions),
    }
    return clonal.Result(tables)


@pytest.fixture
def thicket():
    """Thirty clones in fifty samples, each with a driver and an edge in doubt."""
    random, count = np.random.default_rng(1), 30
    parents = [None, 0, *(random.integers(max(1, k - 3), k) for k in range(2, count + 1))]
    clones = pd.DataFrame({"clone": range(count + 1), "parent": parents, "edge_probability": 0.5})
    clones["mutations"] = random.integers(0, 300, count + 1)
    samples = [
        clones.assign(sample_id=f"biopsy {i}", prevalence=random.dirichlet(np.ones(count + 1)))
        for i in range(50)
    ]
    clones = pd.concat(samples, ignore_index=True)
    named = clones.query("clone > 0").rename(columns={"clone": "cluster_id"})
    named = named.assign(mutation_id=named.cluster_id, gene="GENE" + named.cluster_id.astype(str))
    mutations = named.assign(**{"class": "clone"}, driver=1)
    return clonal.Result({"clones": clones, "mutations": mutations})


def test_the_tree_is_to_scale_and_names_what_happened(fork):
    (axes,) = plot.tree(fork).axes
    edges = {clone: drawn(axes, f"edge-{clone}") for clone in range(1, 5)}
    lengths = np.array([np.ptp(edge.get_xdata()) for edge in edges.values()])
    assert 1000 * lengths / lengths[0] == pytest.approx([1000, 200, 300, 400])
    assert [edge.is_dashed() for edge in edges.values()] == [False, False, True, False]
    labels = {clone: set() for clone in edges}
    for text in axes.texts:
        x, y = text.get_position()
        for clone, edge in edges.items():
            if 0 < x - edge.get_xdata()[0] < 0.1 and 0.1 < edge.get_ydata()[0] - y < 0.35:
                labels[clone].add(text.get_text().replace("\N{MINUS SIGN}", "-"))
    assert labels == {1: {"TP53", "WGD"}, 2: {"+7, -9*"}, 3: {"-CDKN2A"}, 4: {"NF1"}}
    assert "60%, or from 2" in texts(axes)
    (diamond,) = [line for line in axes.lines if line.get_marker() == "D"]
    assert diamond.get_xdata()[0] == pytest.approx(edges[1].get_xdata()[0] + 0.7 * lengths[0])


@pytest.mark.parametrize("purity_is_known", [True, False])
def test_the_tree_gives_ccfs_in_order_of_time(fork, purity_is_known):
    clones = fork.clones if purity_is_known else fork.clones.assign(prevalence=np.nan)
    (axes,) = plot.tree(changed(fork, clones=clones)).axes
    ccf = axes.collections[0].get_array().reshape(4, 2)  # Clones 1, 2, 4 and 3.
    assert ccf[[0, 2]].ravel().tolist() == pytest.approx([1, 1, 0, 0.4])
    assert not purity_is_known or ccf[[1, 3], 1].tolist() == pytest.approx([0.6, 0.3])
    assert [text for text in texts(axes) if text in ("early", "late")] == ["early", "late"]


def test_no_label_of_a_large_tree_meets_another(thicket):
    (axes,) = plot.tree(thicket).axes
    assert {"GENE30", "biopsy 49"} < set(texts(axes))
    assert overlapping(axes) == []


def test_the_bars_fill_each_sample(fork):
    (axes,) = plot.prevalence(fork).axes
    assert tick_names(axes.xaxis) == ["early", "late"]
    late = [bar for bar in axes.patches if bar.get_x() > 0]
    assert [bar.get_height() for bar in late] == pytest.approx([0.08, 0.16, 0.32, 0.24, 0.2])
    assert late[-1].get_y() + late[-1].get_height() == pytest.approx(1)


def band(axes, clone, time):
    """The bottom and top of a clone in a fish plot."""
    x, y = np.concatenate([path.vertices for path in drawn(axes, f"clone-{clone}").get_paths()]).T
    return (y[x == time].min(), y[x == time].max()) if time in x else ()


def test_the_fish_has_the_fitted_widths_at_the_real_times(fork):
    (axes,) = plot.timeline(fork).axes
    assert [np.ptp(band(axes, k, 30)) for k in (1, 2, 3, 4)] == pytest.approx(
        [0.8, 0.48, 0.24, 0.32]
    )
    assert np.ptp(band(axes, 1, 10)) == pytest.approx(0.5)
    born = [drawn(axes, f"clone-{k}").get_paths()[0].vertices[:, 0].min() for k in (1, 2, 4)]
    assert born[0] < 10 < born[1] < born[2] < 30
    assert "4: NF1" in texts(axes.get_legend())
    assert band(plot.timeline(fork, ccf=True).axes[0], 1, 10) == pytest.approx((0, 1))


def test_each_fish_lies_within_its_parent_and_beside_its_sisters(thicket):
    (axes,) = plot.timeline(thicket, [f"biopsy {i}" for i in range(3)]).axes
    families = thicket.clones.query("clone > 1").groupby("parent").clone.unique()
    times = np.unique(drawn(axes, "clone-1").get_paths()[0].vertices[:, 0])
    for time, (parent, children) in itertools.product(times[times >= 0][::60], families.items()):
        low, high = band(axes, int(parent), time) or (0, 0)
        inside = np.concatenate(sorted(band(axes, child, time) for child in children))
        assert (np.diff([low, *inside, high]) > -1e-9).all()


def test_the_fish_averages_one_time_and_follows_an_order_given(fork):
    again = fork.clones.query("sample_id == 'late'").assign(sample_id="again")
    times = summary_of(**{"time.late": 30, "time.early": 10, "time.again": 10})
    three = changed(fork, clones=pd.concat([fork.clones, again]), summary=times)
    (axes,) = plot.timeline(three).axes
    assert np.ptp(band(axes, 1, 10)) == pytest.approx(0.65)
    assert "early, again" in texts(axes)
    assert tick_names(plot.timeline(fork, ["late", "early"]).axes[0].xaxis) == ["late", "early"]
    with pytest.raises(clonal.ArgumentError, match="no sample 'other'"):
        plot.timeline(fork, ["other"])


def test_the_clusters_are_ccfs_with_drivers_named_and_other_classes_apart(fork):
    (axes,) = plot.clusters(fork).axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("CCF in early", "CCF in late")
    named = {text.get_text(): list(text.xy) for text in axes.texts if hasattr(text, "xy")}
    assert named == {"TP53": [1, 0.95], "NF1": [0, 0.45], "MUC4": [0.25, 0.2]}
    assert texts(axes.get_legend()) == ["1 (2)", "4 (1)", "Artefact (1)"]
    assert overlapping(axes) == []


@pytest.mark.parametrize("samples", [1, 2, 3, 4, 5])
def test_the_clusters_show_every_mutation(samples):
    sites = clonal.simulate(snp_count=0, mutation_count=40, sample_count=samples).sites
    axes = plot.clusters(clonal.fit(sites)).axes[0]
    bars = sum(bar.get_height() for bar in axes.patches)
    points = sum(len(cloud.get_xdata()) for cloud in axes.lines if cloud.get_alpha())
    pixels = sum(len(image.get_array()) for image in axes.images)
    assert bars + points + pixels == sites.mutation_id.nunique()


def test_the_genome_shows_sites_segments_and_misfits(tumour_fit):
    measured = tumour_fit.measured.assign(fits=(tumour_fit.measured.chrom != "2").astype(int))
    ratios, fractions, copies, _ = plot.genome(changed(tumour_fit, measured=measured), ["S2"]).axes
    sites, measured = (own.query("sample_id == 'S2'") for own in (tumour_fit.sites, measured))
    x, y = fractions.lines[0].get_data()
    assert np.allclose(y, sites.alt_counts / (sites.ref_counts + sites.alt_counts), equal_nan=True)
    assert (np.diff(x) > 0).all()
    assert set(ratios.lines[1].get_ydata()) == set(sites.fitted_log_ratio)
    assert np.allclose(ratios.lines[2].get_ydata()[::3], measured.log_ratio.dropna())
    assert np.allclose(copies.lines[0].get_ydata()[::3], measured.major_cn.dropna())
    shaded = np.concatenate([path.vertices[:, 0] for path in ratios.collections[0].get_paths()])
    second = x[sites.chrom == "2"]
    assert (shaded.min(), shaded.max()) == pytest.approx((second.min(), second.max()), abs=3e6)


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


def cohort_of(orders):
    columns = ["first", "second", "before", "after", "low"]
    tables = {"orders": pd.DataFrame(orders, columns=columns), "factors": pd.DataFrame([{}])}
    return clonal.Result({name: table.assign(group=None) for name, table in tables.items()})


def test_progression_joins_genes_with_their_support():
    orders = [("A", "B", 20, 2, 0.7), ("B", "A", 2, 20, 0.02), ("B", "C", 9, 1, 0.6)]
    orders += [("A", "C", 4, 1, 0.3), ("C", "A", 3, 1, 0.2), ("D", "C", 9, 7, 0.3)]
    orders += [("A", "D", 1, 0, 0.1)]
    (axes,) = plot.progression(cohort_of(orders)).axes
    x = {text.get_text(): text.get_position()[0] for text in axes.texts[:-1]}
    assert x.keys() == {"A", "B", "C", "20 : 2", "9 : 1", "4 : 1"}
    assert x["A"] < x["20 : 2"] < x["B"] < x["9 : 1"] == x["4 : 1"] < x["C"]
    assert [line.is_dashed() for line in axes.lines[::2]] == [False, False, True]
    assert overlapping(axes) == []
    assert "No pair" in texts(plot.progression(cohort_of(orders[-1:])).axes[0])[0]


def test_routes_take_the_commonest_steps_and_each_set_once():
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
    assert " ".join(texts(plot.routes(result, steps=5).axes[0])) == (
        "germline 50% (50) 30% (30) A 20% (10) B B 66% (20) A 25% (9) C"
    )


def test_the_ranking_and_interactions_show_their_intervals(cohort_fit):
    early, clonal_share, _ = plot.ranking(cohort_fit).axes
    assert tick_names(early.yaxis) == list(cohort_fit.ranking.gene)
    effects = np.exp(cohort_fit.interactions.head(3).sort_values("effect")[["low", "high"]][::-1])
    for axes, bounds in [
        (early, cohort_fit.ranking[["low", "high"]]),
        (clonal_share, cohort_fit.ranking[["clonal_low", "clonal_high"]]),
        (plot.interactions(cohort_fit, pairs=3).axes[0], effects),
    ]:
        assert np.allclose([line[:, 0] for line in axes.collections[0].get_segments()], bounds)


def test_subgroups_sort_the_tumours_and_show_the_depth_of_each_gene():
    trees = [("t1", "A", "germline", 0), ("t1", "B", "A", 0.9), ("t1", "C", "B", 0.1)]
    trees += [("t2", "A", "B", 0), ("t2", "B", "germline", 0), ("t3", "A", "germline", 0)]
    trees = pd.DataFrame(trees, columns=["tumour_id", "gene", "parent", "same_clone"])
    members = {"tumour_id": ["t1", "t2", "t3"] * 2, "subgroup": [1] * 3 + [2] * 3}
    members = pd.DataFrame({**members, "probability": [0.9, 0.2, 0.7, 0.1, 0.8, 0.3]})
    result = changed(cohort_of([]), trees=trees.assign(node=trees.gene), subgroups=members)
    first, second = plot.subgroups(result).axes
    assert first.images[0].get_array().T.tolist() == [[1, 1, 2], [1, 0, 0]]
    assert second.images[0].get_array().T.tolist() == [[2, 1, 0]]
    assert first.get_title() == "Subgroup 1: 2 tumours\nmean probability 0.80"


def test_text_is_saved_as_text_and_the_settings_are_left_alone(fork, tmp_path):
    before = dict(matplotlib.rcParams)
    for kind in ("svg", "pdf"):
        plot.tree(fork).savefig(tmp_path / f"tree.{kind}")
    drawing = ElementTree.parse(tmp_path / "tree.svg")
    assert "TP53" in [text.text for text in drawing.findall(".//{*}text")]
    assert b"/CIDFontType2" in (tmp_path / "tree.pdf").read_bytes()
    assert b"/Type3" not in (tmp_path / "tree.pdf").read_bytes()
    assert dict(matplotlib.rcParams) == before


# Machado, Oliveira and Fernandes (2009), on linear RGB.
DICHROMATS = {
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("vision", DICHROMATS)
def test_the_colours_survive_colour_blindness(vision):
    linear = matplotlib.colors.to_rgba_array(_style.PALETTE)[:, :3] ** 2.2
    seen = np.clip(linear @ np.transpose(DICHROMATS[vision]), 0, 1) ** (1 / 2.2)
    least = 0.1 if vision == "tritan" else 0.15  # Okabe and Ito's own blue and green are at 0.12.
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > least


def test_the_findings_say_what_is_known_and_what_is_not(fork):
    assert list(_findings.of_tumour(fork)) == [
        "The best fit has 4 tumour clones in 2 samples. Purity is 50% to 80%. "
        "The genome doubled in clone 1, after 60% to 80% of its mutations.",
        "The trunk has 1,000 of the tree's 1,900 mutations. Set apart from the clones: "
        "artefact (1). Clones 2, 4 and 3 are each under a CCF of 5% in all samples but one.",
        "Clonal in every sample: TP53 (clone 1). In no clone: MUC4. Subclonal: NF1 (clone 4).",
        "The parent is in doubt for clone 3 (60%). "
        "Fits with another number of clones hold 20% of the weight.",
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
    assert "chance alone would give about 1.50." in timing


def test_a_report_has_a_time_course_if_there_are_times(tumour, tmp_path):
    sites = tumour.sites.query("kind == 'somatic'")
    result = clonal.fit(sites.assign(time=sites.sample_id.map({"S1": 5, "S2": 1})))
    page = make_report(result, tmp_path)
    for name in ("Clone tree", "Time course", "Prevalence"):
        assert page.images[name].index("S2") < page.images[name].index("S1")


def test_results_without_the_newer_tables_make_a_report(tumour_fit, cohort_fit, tmp_path):
    tumour = {
        name: tumour_fit[name] for name in ["summary", "clones", "segments", "sites", "trace"]
    }
    tumour["mutations"] = tumour_fit.mutations.loc[:, :"alt_counts"]
    tumour["solutions"] = tumour_fit.solutions.loc[:, :"prevalence"]
    assert "VAF in S1" in make_report(clonal.Result(tumour), tmp_path).images["Mutations"]
    cohort = {name: cohort_fit[name] for name in ["summary", "trees", "orders", "factors", "trace"]}
    page = make_report(clonal.Result(cohort), tmp_path)
    assert list(page.images) == ["Progression", "Routes", "Trace"]


def test_r_reads_the_tree_and_the_ccfs(tmp_path):
    sites = pd.read_csv(TUMOUR, sep="\t").query("kind == 'somatic'")
    gene = sites.gene.dropna().iloc[0]
    sites = sites.replace({"sample_id": {"S1": "007"}})
    result = clonal.fit(sites, drivers=[gene], clones=3, output=tmp_path)
    header, *body = rows(run("Rscript", HOSTS / "read_results.R", tmp_path, tmp_path / "tree.pdf"))
    read = pd.DataFrame(body, columns=header)
    clones = result.clones.query("sample_id == '007' and clone > 0")
    assert read.parent.astype(int).tolist() == clones.parent.tolist()
    ccf = clones.subtree_prevalence / clones.prevalence.sum()
    assert read["007"].astype(float).tolist() == pytest.approx(ccf.tolist(), abs=1e-3)
    (driven,) = result.mutations.query("driver == 1").cluster_id.unique()
    assert read.clone[read.drivers == gene].tolist() == [str(driven)]
    assert (tmp_path / "tree.pdf").read_bytes().startswith(b"%PDF")


def test_a_tumour_report_keeps_names_as_text(tumour, tmp_path):
    result = clonal.fit(tumour.sites.replace({"sample_id": {"S1": ODD_NAME}}))
    page = make_report(result, tmp_path)
    assert not page.tags & {"script", "link", "a"}
    assert ODD_NAME in page.text
    assert list(page.images) == ["Clone tree", "Prevalence", "Mutations", "Genome", "Trace"]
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
    assert f"The best fit has {result.clones.clone.max()} tumour clones" in page.text
    assert "private" not in page.text
    assert "not a result folder" in run("clonal-report", tmp_path, env=everything, status=1)
