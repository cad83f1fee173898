"""Telling a fit what is known, from data frames, mappings and edited result files."""

import pandas as pd
import pytest

import clonal
from support import TUMOUR, run


def partition(mutations, column="cluster_id"):
    return {frozenset(group.mutation_id) for _, group in mutations.groupby(column)}


@pytest.fixture(scope="module")
def sites():
    return clonal.simulate(snp_count=0, mutation_count=90, clone_count=3, sample_count=3)


def test_given_clusters_are_kept_from_a_frame_a_series_or_a_file(sites, tmp_path):
    ids = sites.sites.mutation_id.unique()
    given = pd.DataFrame({"mutation_id": ids, "cluster_id": (["odd", "even"] * 45)[: len(ids)]})
    result = clonal.fit(sites.sites, clusters=given, tree={"odd": 0, "even": "odd"})
    assert partition(result.mutations) == partition(given)
    summary = result.summary.set_index("key").value
    parents = result.clones.groupby("clone").parent.first()
    assert parents[int(summary["cluster.even"])] == int(summary["cluster.odd"])

    given.to_csv(tmp_path / "clusters.csv", index=False)
    series = given.set_index("mutation_id").cluster_id
    first, second = (
        clonal.fit(sites.sites, clusters=value) for value in (series, tmp_path / "clusters.csv")
    )
    assert first.mutations.equals(second.mutations)


def test_exclusions_and_drivers_are_lists(sites):
    first = sites.sites.mutation_id.iloc[0]
    result = clonal.fit(sites.sites, exclude=["S2", first], drivers={"absent"})
    assert set(result.mutations.sample_id) == {"S1", "S3"}
    assert first not in set(result.mutations.mutation_id)
    assert "no_driver" in set(result["warnings"].code)
    assert len(result.warnings) == len(result["warnings"])


def test_a_contradiction_names_its_rows(sites):
    given = pd.DataFrame({"mutation_id": ["a", "b", "a"], "cluster_id": [1, 1, 2]})
    with pytest.raises(clonal.InputError, match=r"row 3.*on row 1"):
        clonal.fit(sites.sites, clusters=given)
    with pytest.raises(clonal.SettingError, match="does not take a table"):
        clonal.fit(sites.sites, seed=given)


def test_a_result_goes_back_in_but_is_never_overwritten(installed, tmp_path):
    shown = run("clonal-fit", TUMOUR, "-o", "first", cwd=tmp_path, env=installed)
    assert "class.clone" in shown
    assert "`- 2" in shown
    again = [
        "clonal-fit",
        TUMOUR,
        "--clusters",
        "first/mutations.tsv",
        "--tree",
        "first/clones.tsv",
    ]
    refusal = run(*again, "-o", "first", cwd=tmp_path, env=installed, status=2)
    assert "would replace the input" in refusal
    run(*again, "-o", "second", cwd=tmp_path, env=installed)
    first, second = (clonal.Result.read(tmp_path / name).mutations for name in ("first", "second"))
    in_clones = first["class"] == "clone"
    assert partition(first[in_clones]) == partition(second[in_clones])


def test_a_sheets_times_reach_the_summary(sites):
    sheet = pd.DataFrame({"sample_id": ["S3", "S1", "S2"], "time": [0, 30.5, 400]})
    summary = clonal.fit(sites.sites, sheet).summary.set_index("key").value
    assert [float(summary[f"time.S{number}"]) for number in (1, 2, 3)] == [30.5, 400, 0]
