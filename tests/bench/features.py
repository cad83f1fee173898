"""Each phase of each job through C, the programs and Python, and the plots."""

import io
from collections.abc import Callable, Iterator
from functools import cache, partial

import pandas as pd
from harness import (
    SCRATCH,
    Job,
    Row,
    duration,
    host_phases,
    least_cost,
    least_seconds,
    print_table,
    program,
    timed,
)
from matplotlib.figure import Figure

import clonal
from clonal import plot, report

TUMOURS = [
    Job("Small tumour", "genome --snp-count 1500 --mutation-count 300 --sample-count 2"),
    Job("Large tumour", "genome --snp-count 300000 --mutation-count 10000 --sample-count 2"),
]
COHORTS = [
    Job("50 tumours", "cohort --tumour-count 50"),
    Job("10,000 tumours", "cohort --tumour-count 10000"),
]
ORDINARY = [
    Job("30,000 SNPs", "genome --snp-count 30000 --mutation-count 0"),
    Job("30,000 phased sites", "hetfhmm --snp-count 30000 --configuration 7"),
    Job("28,000 SNPs and 2,000 mutations", "genome --snp-count 28000 --mutation-count 2000"),
    Job("30,000 mutations", "genome --snp-count 0 --mutation-count 30000", "pyclone"),
    Job("1,000 tumours", "cohort --tumour-count 1000"),
    Job("100 tumours of up to 12 genes", "cohort --tumour-count 100 --most-genes 12"),
]

# The phases from a file to result tables in memory.
WHOLE_JOB = ("read", "init", "steps", "tables")


def solver_type(job: Job) -> type[clonal.Sampler] | type[clonal.Cohort]:
    return clonal.Cohort if job.kind == "cohort" else clonal.Sampler


def python_phases(job: Job, frame: pd.DataFrame) -> dict[str, float]:
    """As host.c does, but from a data frame."""
    datasets: list[clonal.Dataset] = []
    solvers: list[clonal.Sampler | clonal.Cohort] = []
    checkpoint = SCRATCH / "checkpoint"
    times = {
        "read": timed(lambda: datasets.append(clonal.Dataset(frame))),
        "init": timed(lambda: solvers.append(solver_type(job)(*datasets))),
    }
    with solvers[0] as solver:
        times["steps"] = timed(partial(solver.run, progress=False))
        times["tables"] = timed(solver.result)
        times["write"] = timed(partial(solver.write, SCRATCH / f"python {job.kind}"))
        times["save"] = timed(partial(solver.save, checkpoint))
    times["resume"] = timed(lambda: solvers.append(solver_type(job)(*datasets, resume=checkpoint)))
    if isinstance(solvers[1], clonal.Cohort):
        times["predict"] = timed(partial(solvers[1].predict, "G1", "G2"))
    return times


def phase_row(job: Job, way: str, times: dict[str, float]) -> Row:
    phases = [*WHOLE_JOB, "write", "save", "resume", "predict"]
    return {
        "Input": job.name,
        "Through": way,
        "Whole job": duration(sum(times[phase] for phase in WHOLE_JOB)),
        **{phase.title(): duration(times[phase]) if phase in times else "" for phase in phases},
    }


def phase_rows() -> Iterator[Row]:
    for job in TUMOURS + COHORTS:
        frame = pd.read_csv(job.input(), sep="\t", low_memory=False)
        yield phase_row(job, "C", host_phases(job.kind, job.input()))
        yield phase_row(job, "Python", least_seconds(partial(python_phases, job, frame)))
        cost = least_cost(program(job.kind, job.input()))
        yield {"Input": job.name, "Through": "Program", "Whole job": duration(cost.seconds)}


def phases() -> None:
    print_table(
        "Each phase",
        "Both tumours have two samples: 1,500 SNPs and 300 mutations, or 300,000 and 10,000. The "
        "whole job is from input to tables in memory; a program's includes starting and writing. "
        "Python reads a data frame. Save and resume are of a finished fit's checkpoint.",
        phase_rows(),
    )


def step_row(job: Job, settings: str) -> Row:
    times = host_phases(job.kind, *settings.split(), job.input())
    longest = next(phase for phase in times if phase.startswith("longest: "))
    return {
        "Input": job.name,
        "Settings": settings,
        "Init": duration(times["init"]),
        "All steps": duration(times["steps"]),
        "Longest step": duration(times[longest]),
        "Its stage": longest.removeprefix("longest: "),
    }


def steps() -> None:
    runs = [(job, "") for job in ORDINARY]
    runs += [(ORDINARY[1], "method=paper clones=3"), (ORDINARY[4], "method=paper")]
    note = "A host regains control between steps, so the longest is its delay in answering."
    print_table("The longest step", note, (step_row(*each) for each in runs))


@cache
def fitted(job: Job) -> clonal.Result:
    with solver_type(job)(job.input(), threads=0) as solver:
        solver.run(progress=False)
        return solver.result()


def save_plot(draw: Callable[[clonal.Result], Figure], result: clonal.Result) -> None:
    draw(result).savefig(io.BytesIO(), format="png")


def plot_row(name: str, make: Callable[[clonal.Result], object], jobs: list[Job]) -> Row:
    small, large = (duration(timed(partial(make, fitted(job)))) for job in jobs)
    return {"Plot": name, "Small": small, "Large": large}


def plot_rows() -> Iterator[Row]:
    save_plot(plot.trace, fitted(TUMOURS[0]))  # Matplotlib loads its fonts on first use.
    drawers: list[Callable[[clonal.Result], Figure]]
    drawers = [plot.genome, plot.clusters, plot.tree, plot.prevalence, plot.timeline, plot.trace]
    for draw in drawers:
        yield plot_row(draw.__name__, partial(save_plot, draw), TUMOURS)
    drawers = [plot.ranking, plot.progression, plot.interactions, plot.subgroups, plot.routes]
    for draw in drawers:
        yield plot_row(draw.__name__, partial(save_plot, draw), COHORTS)
    write = partial(report.write, path=SCRATCH / "report.html")
    yield plot_row("A tumour's report", write, TUMOURS)
    yield plot_row("A cohort's report", write, COHORTS)


def plots() -> None:
    print_table("Plots", "Drawn and saved as PNG, on the inputs of 'Each phase'.", plot_rows())
