"""clonal-hintra: the original program's arguments and files."""

import pytest

from support import run


@pytest.fixture
def hintra(installed, tmp_path):
    """Gene 3 comes before gene 1 in tumours 1 and 3, and tumour 2 has no mutation."""
    (tmp_path / "s.Rcounts").write_text("800\t100\t550\n900\t100\t600\n9\t9\t9\n850\t100\t500\n")
    (tmp_path / "s.Vcounts").write_text("200\t0\t450\n100\t0\t400\n0\t0\t0\n150\t0\t500\n")
    (tmp_path / "s.Tids").write_text("1\n1\n2\n3\n")
    return lambda words, **options: run(
        "clonal-hintra", *words.split(), cwd=tmp_path, env=installed, **options
    )


@pytest.mark.parametrize("suffix", ["facts", "post"])
def test_trees_and_counts(suffix, hintra, tmp_path):
    hintra("-u s 4 3 0.05 10 2")
    assert (tmp_path / "s.trees").read_text() == "3\t-1\t0\n-1\t-1\t-1\n3\t-1\t0\n"
    header, *lines = (tmp_path / f"s.{suffix}").read_text().splitlines()
    rows = {name: [round(float(x), 6) for x in rest] for name, *rest in map(str.split, lines)}
    assert header == "Ancestors\tSupport\t1\t2\t3"
    assert rows == {
        "0;": [3, 0, 0, 2],
        "0;3;": [2, 2, 0, 0],
        "0;1;3;": [2, 0, 0, 0],
        "0;1;": [0, 0, 0, 0],
    }


@pytest.mark.parametrize(
    ("words", "status", "advice"),
    [
        ("s 4 4 0.05 10 1", 1, "s.Rcounts, line 1"),
        ("s 5 3 0.05 10 1", 1, "fewer lines"),
        ("s four 3 0.05 10 1", 2, "whole numbers"),
        ("s 4 3 2 10 1", 2, "delta"),
    ],
)
def test_mistakes_write_nothing(words, status, advice, hintra, tmp_path):
    assert advice in hintra(words, status=status)
    assert not list(tmp_path.glob("s.trees*"))
