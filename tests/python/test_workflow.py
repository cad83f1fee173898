"""The Snakemake workflow, run locally with the installed programs."""

import shutil

import pytest

import clonal
from support import ROOT, run

SNAKEMAKE = ["snakemake", "--cores", "2", "--keep-going"]


def fit_times(folder):
    summaries = folder.glob("results/patients/*/summary.tsv")
    return {path.parent.name: path.stat().st_mtime_ns for path in summaries}


def test_a_rerun_redoes_only_a_failed_patient(everything, tmp_path):
    folder = shutil.copytree(ROOT / "examples/workflow", tmp_path / "a study")
    run("./simulate.sh", cwd=folder, env=everything)
    damaged = folder / "simulated/P2/sites.tsv"
    whole = damaged.read_text()
    damaged.write_text("mutation_id\tref_counts\talt_counts\nm\t10\tmany\n")

    run(*SNAKEMAKE, cwd=folder, env=everything, status=1)
    before = fit_times(folder)
    assert before.keys() == {"P1", "P3"}
    assert "many" in (folder / "logs/patients/P2.log").read_text()
    assert not (folder / "results/cohort").exists()

    damaged.write_text(whole)
    (folder / "patients.tsv").touch()
    run(*SNAKEMAKE, cwd=folder, env=everything)
    after = fit_times(folder)
    assert after.pop("P2")
    assert after == before
    assert set(clonal.Result.read(folder / "results/cohort").trees.tumour_id) == {"P1", "P2", "P3"}
    assert {path.stem for path in folder.glob("reports/**/*.html")} == {"P1", "P2", "P3", "cohort"}


@pytest.mark.parametrize(
    ("sheet", "status", "shown"),
    [
        ("Our study;\r\nPatient ID;File\r\nP7; config.yaml\r\n;\r\n", 0, "patient=P7"),
        ("tumour_id,path\nP7,config.yaml\n", 1, "no header has the columns"),
        ("tumour_id,file\nP7\n", 1, "P7 has no file"),
    ],
)
def test_a_sheet_as_a_spreadsheet_saves_it(sheet, status, shown, tmp_path):
    folder = shutil.copytree(ROOT / "examples/workflow", tmp_path / "study")
    (folder / "patients.tsv").write_text(sheet, encoding="utf-8-sig")
    assert shown in run(*SNAKEMAKE, "--dry-run", cwd=folder, status=status)
