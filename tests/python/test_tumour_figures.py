"""A tumour's figures show its tables' numbers, and stay readable."""

import itertools
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest

import clonal
from clonal import plot
from clonal.plot import _style
from drawing import boxes, changed, drawn, overlapping, summary_of, texts, tick_names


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
    late = [bar for bar in boxes(axes) if bar.x0 > 0]
    assert [bar.height for bar in late] == pytest.approx([0.08, 0.16, 0.32, 0.24, 0.2])
    assert [bar.y0 for bar in late] == pytest.approx([0, *(bar.y1 for bar in late[:-1])])


@pytest.mark.parametrize("draw", [plot.prevalence, plot.timeline])
def test_a_long_legend_leaves_the_samples_their_room(thicket, draw):
    times = summary_of(**{f"time.biopsy {i}": i * i for i in range(50)})
    (axes,) = draw(changed(thicket, summary=times)).axes
    names = [t for t in [*axes.texts, *axes.get_xticklabels()] if t.get_text().startswith("biopsy")]
    assert len(names) == 50
    assert overlapping(axes, names) == []
    assert axes.get_position().width > 0.85
    (legend,) = axes.figure.legends
    assert len(legend.texts) == 30
    assert legend.get_window_extent().y1 < axes.get_tightbbox().y0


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
    bars = sum(bar.height for bar in boxes(axes)) if samples == 1 else 0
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
    assert set(ratios.lines[1].get_ydata()) == set(sites.fitted_log_ratio[sites.chrom != "2"])
    assert np.allclose(ratios.lines[2].get_ydata()[::3], measured.log_ratio.dropna())
    assert np.allclose(copies.lines[0].get_ydata()[::3], measured.major_cn.dropna())
    shaded = np.concatenate([path.vertices[:, 0] for path in ratios.collections[0].get_paths()])
    second = x[sites.chrom == "2"]
    fitted = ratios.lines[1].get_xdata()
    assert not ((second.min() + 3e6 < fitted) & (fitted < second.max() - 3e6)).any()
    assert (shaded.min(), shaded.max()) == pytest.approx((second.min(), second.max()), abs=3e6)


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
