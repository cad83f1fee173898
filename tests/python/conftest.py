"""The package's own tests use the checkout's build. The rest use copies installed outside it."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from support import BUILD, OUTSIDE, ROOT, environment, make, run

QUICK_BUILD = {**OUTSIDE, "CFLAGS": "-O0"}
PIP_OFFLINE = ["--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir"]


def pytest_configure():
    make("shared")
    os.environ["CLONAL_LIBRARY"] = str(BUILD / "libclonal.so")
    os.environ["PYTHONPATH"] = str(ROOT / "lib/python")


@pytest.fixture(scope="session")
def tumour():
    import clonal

    return clonal.simulate(
        snp_count=2000, mutation_count=200, clone_count=2, sample_count=2, event_count=10
    )


@pytest.fixture(scope="session")
def cohort():
    import clonal

    return clonal.simulate(scenario="cohort", tumour_count=60, gene_count=8, most_genes=4)


@pytest.fixture(scope="session")
def tumour_fit(tumour):
    import clonal

    return clonal.fit(tumour.sites)


@pytest.fixture(scope="session")
def cohort_fit(cohort):
    import clonal

    return clonal.fit_cohort(cohort.sites)


@pytest.fixture
def fork():
    from drawing import make_fork

    return make_fork()


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    make("install", f"PREFIX={folder}")
    return folder


@pytest.fixture(scope="session")
def installed(prefix):
    """The environment of a user who has run `make install`."""
    return environment(prefix)


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """Built from the source archive, so that this is known to be whole too."""
    folder = tmp_path_factory.mktemp("wheel")
    copy = shutil.copytree(ROOT, folder / "copy", ignore=shutil.ignore_patterns(".*", BUILD.name))
    script = f"from setuptools.build_meta import build_sdist; build_sdist({str(folder)!r})"
    run(sys.executable, "-c", script, cwd=copy)
    (archive,) = folder.glob("*.tar.gz")
    run(sys.executable, "-m", "pip", "wheel", *PIP_OFFLINE, archive, cwd=folder, env=QUICK_BUILD)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="session")
def pip_install(tmp_path_factory):
    """Installs into a new virtual environment, and returns its folder of programs."""

    def install(source) -> Path:
        folder = tmp_path_factory.mktemp("venv")
        run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder)
        pip = [folder / "bin/python3", "-m", "pip", "install", "--ignore-installed", *PIP_OFFLINE]
        run(*pip, source, cwd=folder, env=QUICK_BUILD)
        return folder / "bin"

    return install


@pytest.fixture(scope="session")
def venv(pip_install, wheel):
    return pip_install(wheel)


@pytest.fixture(scope="session")
def everything(installed, venv, prefix):
    """The environment of a user who has installed both the library and the wheel."""
    optimised = f"{prefix}/lib/libclonal.so"
    return {**installed, "PATH": f"{venv}:{installed['PATH']}", "CLONAL_LIBRARY": optimised}
