"""Both jobs through the package."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest

import clonal
from clonal import metrics
from support import run


@pytest.fixture(params=["tumour", "cohort"])
def job(request):
    """A solver's class, its input, and the result of an unbroken run."""
    solver = {"tumour": clonal.Sampler, "cohort": clonal.Cohort}[request.param]
    sites = request.getfixturevalue(request.param).sites
    return solver, sites, request.getfixturevalue(f"{request.param}_fit")


def test_a_tumour_is_recovered(tumour, tumour_fit):
    assert metrics.rmsd(tumour.true_clones, tumour_fit.clones) < 0.05
    assert metrics.v_measure(tumour.true_mutations, tumour_fit.mutations) > 0.6
    assert np.allclose(tumour_fit.clones.groupby("sample_id").prevalence.sum(), 1)


def test_a_cohort_is_recovered(cohort, cohort_fit):
    assert metrics.true_positive_ratio(cohort.true_trees, cohort_fit.trees) > 0.6


def test_a_frame_gives_the_bytes_that_the_program_writes(tmp_path, installed):
    clonal.simulate(snp_count=500, mutation_count=50, output=tmp_path)
    sites = tmp_path / "sites.tsv"
    run("clonal-fit", sites, "-o", tmp_path / "c", "--max-clones", 3, env=installed)
    frame = pd.read_csv(sites, sep="\t", float_precision="round_trip")
    clonal.fit(frame, max_clones=3, output=tmp_path / "python")
    for name in ("clones.tsv", "segments.tsv", "mutations.tsv", "genotypes.tsv"):
        assert (tmp_path / "python" / name).read_bytes() == (tmp_path / "c" / name).read_bytes()


def test_sources_are_joined(tumour, tumour_fit):
    parts = [rows for _, rows in tumour.sites.groupby("kind")]
    assert clonal.fit(*parts).clones.equals(tumour_fit.clones)


def test_iterating_is_running(job):
    solver, sites, expected = job
    with solver(sites) as fit:
        steps = [*itertools.islice(fit, 2), *fit]
        assert list(fit) == []
        assert fit.result() == expected
    progress = [step.progress for step in steps]
    assert progress == sorted(progress)
    assert progress[-1] == 1


def test_a_checkpoint_resumes(job, tmp_path):
    solver, sites, expected = job
    with solver(sites) as fit:
        while fit.progress < 0.5:
            fit.step()
        fit.save(tmp_path / "checkpoint")
        before = fit.table("trace")
    with solver(sites, resume=tmp_path / "checkpoint") as fit:
        assert fit.table("trace").equals(before)
        fit.run()
        assert fit.result() == expected


def test_a_folder_reads_back(job, tmp_path):
    solver, sites, expected = job
    with solver(sites) as fit:
        fit.run()
        fit.write(tmp_path)
    read = clonal.Result.read(tmp_path)
    assert read.keys() == expected.keys()
    for name, table in expected.items():
        numbers = table.select_dtypes("number")
        pd.testing.assert_frame_equal(read[name][[*numbers]], numbers, check_dtype=False, atol=1e-4)
        # A file cannot tell an empty name from none.
        for column in table.columns.difference(numbers.columns):
            assert read[name][column].fillna("").tolist() == table[column].fillna("").tolist()


def test_every_other_table_is_read_too(tumour, cohort):
    with clonal.Cohort(cohort.sites, predict="germline") as fit:
        assert {*tumour, *cohort, *fit.table_names} <= set(clonal.result.TABLE_NAMES)


def test_names_that_look_like_numbers_read_back_as_text(tmp_path):
    counts = {"mutation_id": ["1e5", "2"], "sample_id": "007", "ref_counts": 60, "alt_counts": 40}
    clonal.fit(pd.DataFrame(counts), output=tmp_path)
    mutations = clonal.Result.read(tmp_path).mutations
    assert set(mutations.mutation_id) == {"1e5", "2"}
    assert set(mutations.sample_id) == {"007"}


def read_clones(folder, text):
    (folder / "summary.tsv").write_text("key\tvalue\nversion\t1.1.0\n")
    (folder / "clones.tsv").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return clonal.Result.read(folder).clones


def test_a_table_that_a_spreadsheet_saved_keeps_its_numbers(tmp_path):
    text = "clone\tparent\tprevalence\tprevalence_std\tnote\n0\t\t0\tNA\t\n1\t0\t1E-3\t2\tmine\n"
    expected = {"clone": [0, 1], "parent": pd.array([None, 0], "Int64"), "prevalence": [0, 0.001]}
    expected |= {"prevalence_std": [np.nan, 2], "note": [None, "mine"]}
    pd.testing.assert_frame_equal(read_clones(tmp_path, text), pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("clone,prevalence\n0,0.5\n", "tab-separated"),
        ("My clones\t\nclone\tprevalence\n0\t0.5\n", "not a header"),
        ("clone\tprevalence\n0\t0,5\n", "0,5"),
        ("clone\tprevalence\n0\t0.5\n1\t#DIV/0!\n", "#DIV/0!"),
    ],
)
def test_a_damaged_table_is_refused_with_the_cause(text, cause, tmp_path):
    with pytest.raises(clonal.InputError, match=rf"clones\.tsv.*{cause}"):
        read_clones(tmp_path, text)


def test_a_result_pickles_and_names_its_tables(tumour_fit):
    assert pickle.loads(pickle.dumps(tumour_fit)) == tumour_fit
    with pytest.raises(AttributeError, match=r"no table 'trees' among .*'clones'"):
        _ = tumour_fit.trees


def test_the_halves_of_the_sampler(tumour):
    with clonal.Sampler(tumour.sites, method="paper", clones=2) as sampler:
        first, second = sampler.samples
        sampler.gibbs_sweep()
        sampler.set_prevalences(second, [0.5, 0.3, 0.2])
        assert sampler.prevalences.loc[second].tolist() == pytest.approx([0.5, 0.3, 0.2])
        before = sampler.log_likelihood
        sampler.eg_update()
        assert sampler.log_likelihood > before
        assert sampler.tree().rstrip().endswith(";")
        assert sampler.tree("dot").startswith("digraph")
        with pytest.raises(clonal.ArgumentError):
            sampler.set_prevalences(first, [0.5, 0.5])
        with pytest.raises(clonal.ArgumentError, match="no sample 'other'"):
            sampler.set_prevalences("other", [0.5, 0.3, 0.2])


def test_the_halves_of_the_cohort(cohort):
    with clonal.Cohort(cohort.sites) as fit:
        with pytest.raises(clonal.StateError):
            fit.m_step()
        fit.e_step()
        before = fit.objective
        fit.m_step()
        fit.e_step()
        assert fit.objective > before


def test_a_saved_prior_predicts_as_its_cohort_does(cohort, tmp_path):
    gene = cohort.sites.gene[0]
    with clonal.Cohort(cohort.sites) as fit:
        fit.run()
        fit.save_prior(tmp_path / "prior")
        expected = fit.predict(gene)
    assert len(expected) > 0
    assert gene not in set(expected.gene)
    with clonal.Cohort(cohort.sites[:1], prior=tmp_path / "prior") as fit:
        fit.run()
        pd.testing.assert_frame_equal(fit.predict(gene), expected)


def test_settings_take_python_values(cohort):
    trees = clonal.fit_cohort(cohort.sites, genes=["G1", "G2"], seed=np.int64(3), delta=None).trees
    assert set(trees.gene) == {"G1", "G2"}
    doubled = clonal.simulate(doubling=True, event_count=0, snp_count=50).true_segments
    assert set(doubled.copies_a) == {2}


def test_a_dataset_keeps_the_settings_it_was_read_with(tumour):
    dataset = clonal.Dataset(tumour.sites, sex="female")
    assert len(dataset.table("sites")) == len(tumour.sites)
    with clonal.Sampler(dataset) as sampler:
        assert ["setting.sex", "female"] in sampler.table("summary").to_numpy().tolist()
    with pytest.raises(clonal.SettingError, match="before making the dataset"):
        clonal.Sampler(dataset, sex="male")
    with pytest.raises(clonal.ArgumentError, match="cannot be joined"):
        clonal.Sampler(dataset, tumour.sites)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_clone": 3}, "max-clones"),
        ({"clones": -1}, "clones"),
        ({"delta": 0.1}, "delta is a cohort setting"),
    ],
)
def test_a_bad_setting_is_refused_before_any_reading(settings, message):
    with pytest.raises(clonal.SettingError, match=message):
        clonal.fit("absent.tsv", **settings)


def test_errors_carry_the_message_of_the_library(tmp_path, tumour):
    path = tmp_path / "counts.tsv"
    with pytest.raises(clonal.FileError, match=r"counts\.tsv.*No such file"):
        clonal.fit(path)
    path.write_text("mutation_id\tref_counts\talt_counts\nm\t10\tmany\n")
    with pytest.raises(clonal.InputError, match=r"counts\.tsv.*2.*alt_counts.*many"):
        clonal.fit(path)
    with pytest.raises(clonal.FileError):
        clonal.fit(tumour.sites, output=path / "folder")
