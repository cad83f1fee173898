"""The binding against the headers, as the C compiler reads them."""

import ctypes
import re

import pytest

import clonal
from clonal import _library, errors
from support import ROOT, run

INCLUDE = ROOT / "include"
UMBRELLA = INCLUDE / "clonal/clonal.h"
C_TYPES = {
    "void": None,
    "char": ctypes.c_char,
    "char*": ctypes.c_char_p,
    "double": ctypes.c_double,
    "int32_t": ctypes.c_int32,
    "int64_t": ctypes.c_int64,
    "size_t": ctypes.c_size_t,
    "clonal_status": _library.Status,
    "clonal_type": ctypes.c_int,
    **{
        f"clonal_{handle.__name__.removesuffix('Handle').lower()}*": handle
        for handle in _library.Handle.__subclasses__()
    },
}


def translate(declared):
    name = re.sub(r"\bconst\b|\s", "", declared)
    return C_TYPES[name] if name in C_TYPES else ctypes.POINTER(translate(name.removesuffix("*")))


@pytest.fixture(scope="module")
def constants():
    text = run("gcc", "-E", "-I", INCLUDE, UMBRELLA)
    return {name: int(value) for name, value in re.findall(r"CLONAL_(\w+) = (-?\d+)", text)}


def test_prototypes_are_the_headers(tmp_path):
    listing = tmp_path / "prototypes"
    run("gcc", "-fsyntax-only", "-aux-info", listing, "-I", INCLUDE, "-xc", UMBRELLA)
    found = re.findall(r"extern (.*?)(clonal_\w+) \((.*)\);", listing.read_text())
    declared = {
        name: [translate(part) for part in (result, *parameters.split(","))]
        for result, name, parameters in found
    }
    for prototype in declared.values():
        if prototype[1:] == [None]:
            prototype.pop()
    declared["clonal_table_levels"][0] = ctypes.POINTER(ctypes.c_char)  # It runs past its NULs.
    assert declared == _library.PROTOTYPES


def test_each_error_status_has_its_exception(constants):
    expected = {
        value: f"{name.removeprefix('ERROR_').title()}Error".replace("Memory", "OutOfMemory")
        for name, value in constants.items()
        if value < 0
    }
    assert {value: kind.__name__ for value, kind in errors.BY_STATUS.items()} == expected


def test_constants_are_the_headers(constants):
    for name in ("CONTINUE", "TYPE_INTEGER", "TYPE_REAL"):
        assert getattr(_library, name) == constants[name]
    assert {name for name in constants if name.startswith("TYPE_")} == {
        "TYPE_NONE",
        "TYPE_INTEGER",
        "TYPE_REAL",
        "TYPE_TEXT",
    }


def test_the_package_has_the_version_of_the_library():
    assert f'\nversion = "{clonal.__version__}"\n' in (ROOT / "pyproject.toml").read_text()


def test_no_setting_is_hidden_by_a_parameter():
    assert not {"output", "progress", "resume"} & set(clonal.settings().index)
