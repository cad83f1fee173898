"""C, C++, Python and R hosts, against copies installed outside the checkout."""

import zipfile

import pandas as pd
import pytest

import clonal
from support import (
    BUILD,
    COHORT,
    HOSTS,
    JOBS,
    ROOT,
    TUMOUR,
    compile_host,
    environment,
    make,
    rows,
    run,
)

HEADERS = sorted(path.name for path in (ROOT / "include/clonal").iterdir())
needs_git = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")


def check_two_clusters(output):
    """Both hosts that hold their own counts have four mutations at 1.0 and four at 0.3."""
    found = {gene: (cluster, float(fraction)) for gene, cluster, fraction in rows(output)}
    assert len(set(found.values())) == 2
    for gene in ("APC", "KRAS", "TP53", "SMAD4"):
        assert found[gene] == ("1", pytest.approx(1, abs=0.02))
    for gene in ("ATM", "BRAF", "PIK3CA", "FBXW7"):
        assert found[gene] == ("2", pytest.approx(0.3, abs=0.02))


@pytest.fixture(params=[[], ["-static"]], ids=["shared", "static"])
def host(request, installed, tmp_path):
    """Builds and runs a host."""

    def build_and_run(name, *arguments, status=0):
        program = compile_host(HOSTS / name, tmp_path, installed, *request.param)
        return run(program, *arguments, status=status)

    return build_and_run


@pytest.mark.parametrize("language", [("gcc", "-xc", "-std=c99"), ("g++", "-xc++", "-std=c++17")])
@pytest.mark.parametrize("header", HEADERS)
def test_a_header_stands_alone(installed, header, language):
    flags = run("pkg-config", "--cflags", "clonal", env=installed).split()
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]
    source = f"#include <clonal/{header}>\n" * 2
    assert run(*language, *strict, *flags, "-fsyntax-only", "-", input=source) == ""


def test_a_tumour_from_arrays(host):
    check_two_clusters(host("from_arrays.c"))


def test_gibbs_and_eg_by_hand(host):
    rounds = [[float(cell) for cell in row] for row in rows(host("gibbs_loop.c", TUMOUR))]
    truth = clonal.fit(TUMOUR, clones=3).clones
    assert len({row[2] for row in rounds}) > 1  # Each sweep draws anew.
    assert rounds[-1][2] == pytest.approx(truth.mutations[1], rel=0.15)
    assert rounds[-1][3] == pytest.approx(truth.prevalence[0], abs=0.04)
    assert all(sum(row[3:]) == pytest.approx(1, abs=1e-3) and len(row) == 7 for row in rounds)


def test_em_by_hand(host, tmp_path):
    objectives = [float(row[1]) for row in rows(host("em_loop.c", COHORT, tmp_path / "out"))]
    assert objectives[-1] > objectives[0]
    assert objectives[-1] - objectives[-2] < 0.5
    assert len(clonal.Result.read(tmp_path / "out").trees) > 0


@pytest.fixture(scope="module")
def pipeline_row():
    clones = clonal.fit(TUMOUR).clones
    return [str(TUMOUR), str(clones.clone.max()), f"{1 - clones.prevalence[0]:.6g}"]


def test_the_pipeline_outlives_one_failure(host, pipeline_row):
    first, failure, second = rows(host("pipeline.cpp", TUMOUR, "absent.tsv", TUMOUR, status=1))
    assert first == second == pipeline_row
    assert "absent.tsv" in failure[0]


def test_cmake_finds_the_library(installed, tmp_path):
    run("cmake", "-S", HOSTS, "-B", tmp_path, env=installed)
    run("cmake", "--build", tmp_path, env=installed)
    check_two_clusters(run(tmp_path / "from_arrays"))


def install_and_use(sources, folder):
    run("make", JOBS, "install", "CFLAGS=-O0", f"PREFIX={folder}/prefix", cwd=sources)
    env = environment(folder / "prefix")
    return run(compile_host(sources / "examples/hosts/from_arrays.c", folder, env), env=env)


def test_from_a_tarball(tmp_path):
    make("dist")
    name = f"libclonal-{clonal.__version__}"
    run("tar", "xf", BUILD / f"{name}.tar.gz", cwd=tmp_path)
    check_two_clusters(install_and_use(tmp_path / name, tmp_path))


@needs_git
def test_from_a_clone(tmp_path):
    run("git", "clone", ROOT.as_uri(), tmp_path / "clone")
    check_two_clusters(install_and_use(tmp_path / "clone", tmp_path))


def test_the_wheel_is_typed_and_for_one_platform(wheel):
    assert "-py3-none-linux_" in wheel.name
    assert {"clonal/libclonal.so", "clonal/py.typed"} <= set(zipfile.ZipFile(wheel).namelist())


def test_from_a_wheel(venv, tmp_path):
    check_two_clusters(run(venv / "python3", HOSTS / "from_frame.py", cwd=tmp_path))


@needs_git
def test_pip_from_git(pip_install, tmp_path):
    programs = pip_install(f"git+{ROOT.as_uri()}")
    check_two_clusters(run(programs / "python3", HOSTS / "from_frame.py", cwd=tmp_path))


def test_the_python_pipeline(everything, pipeline_row):
    output = run("python3", HOSTS / "pipeline.py", TUMOUR, TUMOUR, env=everything)
    assert rows(output) == [pipeline_row] * 2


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
