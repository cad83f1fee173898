"""A cohort's figures show its tables' numbers."""

import numpy as np
import pandas as pd

import clonal
from clonal import plot
from drawing import changed, cohort_of, overlapping, texts, tick_names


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
    assert " ".join(texts(plot.routes(result, steps=5).axes[0])[:-1]) == (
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
