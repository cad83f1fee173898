"""Under a cluster's cap on address space, on a node with many cores."""

import sys

import pytest

from support import COHORT, OUTSIDE, ROOT, TUMOUR, run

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


@pytest.mark.parametrize("megabytes", [250, 2000])
@pytest.mark.parametrize(("program", "data"), [("clonal-fit", TUMOUR), ("clonal-cohort", COHORT)])
def test_the_programs_run(program, data, megabytes, installed, many_cores, tmp_path):
    script = f'ulimit -v {megabytes * 1000} && exec timeout -s KILL 120 "$@"'
    env = {**installed, **many_cores}
    assert "results" in run("sh", "-c", script, "sh", program, data, "-o", tmp_path, env=env)


def test_importing_the_package_starts_no_thread(prefix, many_cores):
    """NumPy loads with one thread, and the count is raised before our library follows."""
    script = """
import os, numpy
os.environ["OPENBLAS_NUM_THREADS"] = "64"
import clonal
print(len(os.listdir("/proc/self/task")), os.environ["OPENBLAS_NUM_THREADS"])
"""
    env = {
        **OUTSIDE,
        **many_cores,
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONPATH": str(ROOT / "lib/python"),
        "CLONAL_LIBRARY": f"{prefix}/lib/libclonal.so",
    }
    assert run(sys.executable, "-c", script, env=env).split() == ["1", "64"]


def test_the_package_fits_under_a_cap(prefix, many_cores):
    script = f"import clonal; print(len(clonal.fit({str(TUMOUR)!r}, threads=0).clones) > 0)"
    env = {
        **{name: value for name, value in OUTSIDE.items() if name != "OPENBLAS_NUM_THREADS"},
        "LD_PRELOAD": many_cores["LD_PRELOAD"],
        "PYTHONPATH": str(ROOT / "lib/python"),
        "CLONAL_LIBRARY": f"{prefix}/lib/libclonal.so",
    }
    capped = 'ulimit -v 1000000 && exec timeout -s KILL 120 "$@"'
    assert run("sh", "-c", capped, "sh", sys.executable, "-c", script, env=env) == "True\n"
