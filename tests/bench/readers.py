"""Each reader, and the table writer."""

import gzip
import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from formats import FORMATS, SEGMENT_FORMATS, fields, write_hintra_matrices
from harness import BUILD, SCRATCH, Job, Row, duration, host_phases, least_cost, print_table, run

SMALL, LARGE = 1000, 300_000
SITES = Job("Sites", f"genome --mutation-count 0 --snp-count {LARGE}")


def speed(path: Path, seconds: float) -> str:
    return f"{path.stat().st_size / 1e6 / seconds:,.0f} MB/s"


def reader_row(name: str, small: Path, large: Path, *sites: Path) -> Row:
    """Segments need `sites` to describe, which are few and are timed with them."""
    times = host_phases("read", large, *sites)
    return {
        "Format": name,
        f"{SMALL:,} rows": duration(host_phases("read", small, *sites)["read"]),
        f"{LARGE:,} rows": duration(times["read"]),
        "Speed": speed(large, times["read"]),
        "Join": duration(times["join"]),
    }


def gzipped(path: Path) -> Path:
    packed = path.with_suffix(".gz")
    packed.write_bytes(gzip.compress(path.read_bytes(), compresslevel=6))
    return packed


def as_bcf(path: Path) -> Path:
    run(["bcftools", "view", "-Ob", "-o", path.with_suffix(".bcf"), path])
    return path.with_suffix(".bcf")


def vcf_rows(small: Path, large: Path) -> Iterator[Row]:
    yield reader_row("BCF", as_bcf(small), as_bcf(large))
    seconds = least_cost(["bcftools", "view", "-o", "/dev/null", large]).seconds
    yield {
        "Format": "VCF, by `bcftools view`",
        f"{LARGE:,} rows": duration(seconds),
        "Speed": speed(large, seconds),
    }


def reader_rows() -> Iterator[Row]:
    sites = fields(pd.read_csv(SITES.input(), sep="\t"))
    small, large, few = SCRATCH / "small", SCRATCH / "large", SCRATCH / "few"
    FORMATS["TITAN counts"].write(sites[: SMALL // 10], few)
    for name, layout in (FORMATS | SEGMENT_FORMATS).items():
        layout.write(sites[:SMALL], small)
        layout.write(sites, large)
        yield reader_row(name, small, large, *([few] if name in SEGMENT_FORMATS else []))
        if name in ("Native table", "VCF"):
            yield reader_row(f"{name}, gzipped", gzipped(small), gzipped(large))
        if name == "VCF" and shutil.which("bcftools"):
            yield from vcf_rows(small, large)


def other_rows() -> Iterator[Row]:
    seconds = host_phases("read", SITES.input())["write"]
    yield {
        "Work": f"Writing a table of {LARGE:,} rows",
        "Time": duration(seconds),
        "Speed": speed(SCRATCH / "read", seconds),
    }
    for tumours in (50, 10_000):
        cohort = pd.read_csv(Job("", f"cohort --tumour-count {tumours}").input(), sep="\t")
        shape = write_hintra_matrices(cohort, SCRATCH / "matrices")
        cost = least_cost([BUILD / "bin/clonal-hintra", SCRATCH / "matrices", *shape, 0.05, 100, 1])
        yield {
            "Work": f"`clonal-hintra`, whole, on {tumours:,} tumours",
            "Time": duration(cost.seconds),
        }


def readers() -> None:
    note = "Through C. Speed is of the large file as stored; the join sorts and merges its rows."
    print_table("Readers", note, reader_rows())
    print_table("Other files", "Writing includes the wait for the disk.", other_rows())
