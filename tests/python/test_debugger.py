"""The walk-through and the pretty-printers, under `gdb -batch` on an installed copy."""

import re

import pytest

from support import COHORT, HOSTS, ROOT, TUMOUR, compile_host, run


@pytest.fixture
def debug(installed, tmp_path):
    """Builds a host and runs gdb on it, with the printers loaded."""

    def session(host, options, *arguments):
        printers = run("pkg-config", "--variable=printers", "clonal", env=installed).strip()
        program = compile_host(HOSTS / host, tmp_path, installed)
        gdb = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-x", printers]
        output = run(*gdb, *options, "--args", program, *arguments, cwd=tmp_path, env=installed)
        assert "Python Exception" not in output
        return output

    return session


def commands(*lines):
    return [word for line in lines for word in ("-ex", line)]


def test_the_walk_through(debug):
    output = debug("gibbs_loop.c", ["-x", ROOT / "examples/gdb/walkthrough.gdb"], TUMOUR)
    for expected in (
        r"clonal_sampler 0x\w+: .* 3 clones, log-likelihood -?\d+",
        r"'S3' = \{0\.\d+, 0\.\d+, 0\.\d+, 0\.\d+\}",
        r"clonal_model 0x\w+: .*clones = '3'",
        r"clonal_dataset 0x\w+: 5\d{3} rows.*tumour\.tsv'",
        r"= CLONAL_CONTINUE\n.* = CLONAL_OK\n.* = CLONAL_OK\n",
        r"= 0\.5\n",
        r"S1: 0\.2500 0\.5000 0\.1250 0\.1250",
        r"clonal_table 0x\w+: 12 rows.*parent = \{NA, 0, 1,.*prevalence = \{0\.25, 0\.5, 0\.125,",
        r"#0 +clonal_error_born .*CLONAL_ERROR_FILE.*absent\.tsv",
        r"#\d+ .* in main ",
    ):
        assert re.search(expected, output), f"{expected} is not in:\n{output}"


def test_a_cohort_prints_from_a_core_file(debug):
    halves = [f"call clonal_cohort_{half}_step(cohort)" for half in "eme"]
    ask = r'printf "called: %.2f\n", clonal_cohort_objective(cohort)'
    into_core = ["gcore core", "kill", "core-file core"]
    script = commands("break climb", "run", *halves, ask, *into_core, "print cohort")
    output = debug("em_loop.c", script, COHORT, "out")
    (objective,) = re.findall(r"called: (\S+)", output)
    assert re.search(rf"clonal_cohort .* 200 tumours, 12 genes.*objective = {objective}}}$", output)


def test_a_bad_handle_prints_as_an_address(debug):
    casts = [f"print (clonal_sampler *) {address}" for address in (0, 8)]
    output = debug("gibbs_loop.c", commands("break main", "run", "info locals", *casts))
    assert output.endswith("= (clonal_sampler *) 0x0\n$2 = (clonal_sampler *) 0x8\n")
