"""Under a cluster's cap on address space, on a node with many cores."""

import shutil

import pytest

import clonal
from support import COHORT, ROOT, TUMOUR, run

MANY_CORES = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>
long sysconf(int name) {
    if (name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN) return 64;
    return ((long (*)(int))dlsym(RTLD_NEXT, "sysconf"))(name);
}
int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *set) {
    CPU_ZERO_S(size, set);
    for (int core = 0; core < 64; core++) CPU_SET_S(core, size, set);
    return 0;
}
"""


@pytest.fixture(scope="module")
def many_cores(tmp_path_factory):
    library = tmp_path_factory.mktemp("cores") / "cores.so"
    run("gcc", "-shared", "-fPIC", "-xc", "-", "-o", library, input=MANY_CORES)
    return {"LD_PRELOAD": str(library), "OPENBLAS_NUM_THREADS": "64"}


@pytest.fixture
def capped(everything, many_cores, tmp_path):
    def run_capped(*command, megabytes=250, cwd=tmp_path):
        script = f'ulimit -v {megabytes * 1000} && exec timeout -s KILL 240 "$@"'
        return run("sh", "-c", script, "sh", *command, cwd=cwd, env=everything | many_cores)

    return run_capped


@pytest.mark.parametrize("megabytes", [250, 2000])
@pytest.mark.parametrize(("program", "data"), [("clonal-fit", TUMOUR), ("clonal-cohort", COHORT)])
def test_the_programs_run(program, data, megabytes, capped):
    assert "results" in capped(program, data, "-o", "out", megabytes=megabytes)


@pytest.mark.parametrize("samples", [1, 2, 5])
def test_the_report_draws_each_figure_of_a_tumour(samples, capped, tmp_path):
    sites = clonal.simulate(snp_count=1000, mutation_count=600, sample_count=samples).sites
    (tmp_path / "genes.bed").write_text("1\t1000\t90000000\t1p\n")
    timed = sites.assign(time=sites.sample_id.str[1:])
    clonal.fit(timed, regions=tmp_path / "genes.bed", output=tmp_path)
    assert capped("clonal-report", ".") == ""
    assert (tmp_path / "report.html").read_text().count("<img") == {1: 4, 2: 6, 5: 7}[samples]


def test_the_workflow_runs(capped, tmp_path):
    folder = shutil.copytree(ROOT / "examples/workflow", tmp_path / "study")
    capped("./simulate.sh", cwd=folder)
    capped("snakemake", "--cores", "2", cwd=folder)
    assert len(list(folder.glob("reports/**/*.html"))) == 4


def test_importing_the_package_starts_no_thread(everything, many_cores):
    """NumPy loads with one thread, and the count is raised before our library follows."""
    script = """
import os, numpy
os.environ["OPENBLAS_NUM_THREADS"] = "64"
import clonal
print(len(os.listdir("/proc/self/task")), os.environ["OPENBLAS_NUM_THREADS"])
"""
    env = everything | many_cores | {"OPENBLAS_NUM_THREADS": "1"}
    assert run("python3", "-c", script, env=env).split() == ["1", "64"]


def test_the_package_fits(capped):
    script = f"import clonal; print(len(clonal.fit({str(TUMOUR)!r}, threads=0).clones) > 0)"
    assert capped("python3", "-c", script) == "True\n"
