"""How time and memory grow with the data, and fall with threads."""

import filecmp
import shutil
from collections.abc import Iterator

from harness import CPU_CLOCK, OUTPUT, SCRATCH, Job, Row, duration, least_cost, print_table, program

# A job whose settings end with the one that sizes it, its larger size, and the fit's options.
JOBS = [
    (Job("SNPs", "genome --mutation-count 0 --clone-count 2 --snp-count"), 3_000_000, ""),
    (Job("Phased sites", "hetfhmm --snp-count"), 200_000, ""),
    (Job("Phased sites, paper", "hetfhmm --snp-count"), 50_000, "--method paper --max-clones 3"),
    (
        Job(
            "Mutations in 3 samples",
            "genome --snp-count 0 --sample-count 3 --mutation-count",
            "pyclone",
        ),
        200_000,
        "",
    ),
    (Job("Tumours", "cohort --tumour-count"), 50_000, ""),
    (Job("Tumours, paper", "cohort --tumour-count"), 50_000, "--method paper"),
]


def sized(job: Job, size: int) -> Job:
    return job._replace(settings=f"{job.settings} {size}")


def same_tables(kind: str) -> bool:
    names = [path.name for path in (OUTPUT / kind).glob("*.tsv") if path.stem != "summary"]
    return filecmp.cmpfiles(OUTPUT / kind, SCRATCH / "one thread", names, shallow=False)[0] == names


def rows() -> Iterator[Row]:
    for job, size, options in JOBS:
        small, large = (sized(job, n).input() for n in (size // 10, size))
        tenth = least_cost(program(job.kind, small, options))
        one = least_cost(program(job.kind, large, options))
        shutil.copytree(OUTPUT / job.kind, SCRATCH / "one thread", dirs_exist_ok=True)
        two = least_cost(program(job.kind, large, options, threads=2))
        yield {
            "Job": job.name,
            "Size": f"{size:,}",
            **one.cells(),
            "Time over a tenth's": f"{one.seconds / tenth.seconds:.1f}",
            "Memory over a tenth's": f"{one.megabytes / tenth.megabytes:.1f}",
            "Two threads": duration(two.seconds),
            "Speed-up": "" if CPU_CLOCK else f"{one.seconds / two.seconds:.2f}",
            "Same bytes": "yes" if same_tables(job.kind) else "NO",
        }


def scaling() -> None:
    print_table("Size and threads", "Whole processes, reading and writing included.", rows())
