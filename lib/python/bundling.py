"""The setuptools commands that build libclonal and put it in the wheel."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from setuptools import Distribution
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist

# It comes from `wheel` or from setuptools, according to their age.
bdist_wheel: Any = Distribution().get_command_class("bdist_wheel")


class BuildWithLibrary(build_py):
    """Copies the package, then builds the shared library into it."""

    def run(self) -> None:
        super().run()
        folder = self.get_finalized_command("build").build_temp
        subprocess.run(
            ["make", f"-j{os.cpu_count() or 1}", "shared", f"BUILD={folder}"], check=True
        )
        home = "lib/python" if self.editable_mode else self.build_lib
        name = "libclonal.dylib" if sys.platform == "darwin" else "libclonal.so"
        self.copy_file(f"{folder}/{name}", f"{home}/clonal/libclonal.so")


class PlatformWheel(bdist_wheel):
    """A wheel for this platform and, since it uses ctypes alone, for any Python 3."""

    def finalize_options(self) -> None:
        self.distribution.has_ext_modules = lambda: True  # How setuptools knows a binary package.
        super().finalize_options()

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


class SourcesWithLibrary(sdist):
    """Adds what `make shared` reads to the source archive."""

    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        patterns = [
            "Makefile",
            "*/*.mk",
            "include/**/*.h",
            "lib/*.map",
            "lib/**/*.[ch]",
            "lib/**/*.def",
            "lib/python/*.py",
        ]
        sources = [str(path) for pattern in patterns for path in Path().glob(pattern)]
        super().make_release_tree(base_dir, files + sources)
