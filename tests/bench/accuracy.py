"""Time, memory and accuracy of both jobs and both methods, on simulations."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import Cost, Job, Row, print_table, program, result, run

import clonal

METHODS = {"default": "", "paper": "--method paper"}

GENOME = "genome --snp-count 30000 --mutation-count 0 --coverage 60"
SOMATIC = "genome --snp-count 20000 --mutation-count 2000"
VARIED = "cohort --fewest-genes 3 --tumour-count"

HETFHMM = [
    Job("Row 1: 2 clones", "hetfhmm --configuration 1"),
    Job("Row 7: 3 clones", "hetfhmm --configuration 7"),
]
GENOMES = [
    Job("1 clone", f"{GENOME} --clone-count 1"),
    Job("2 clones", f"{GENOME} --clone-count 2"),
    Job("2 clones, doubled, with waves", f"{GENOME} --clone-count 2 --doubling yes --waves 0.03"),
    Job("3 clones", f"{GENOME} --clone-count 3"),
    Job("4 clones, 3 samples", f"{GENOME} --clone-count 4 --sample-count 3"),
]
MUTATIONS = [
    Job(f"{clones} clones, {samples} samples, {source}", settings, table)
    for clones, samples in [(3, 2), (6, 4)]
    for settings in [f"{SOMATIC} --clone-count {clones} --sample-count {samples}"]
    for source, table in [("copy number given", "pyclone"), ("with SNPs", "sites")]
]
STUDY = (
    "genome --snp-count 0 --mutation-count 500 --clone-count 5 --sample-count 4 --coverage 250 "
    "--absent-share 0.5 --event-count 12 --later-events 0.2 --site-bias 0.08 "
    "--stated-copies majority --stated-purity no"
)
NUISANCES = [
    Job(name, f"{STUDY} {settings}", "sites" if "snp-count" in settings else "calls")
    for name, settings in {
        "None": "",
        "Neutral tails": "--tail-count 1000",
        "Artefacts": "--artefact-count 40 --private-artefact-count 40",
        "Germline leaks": "--germline-count 20 --lowest-purity 0.25 --highest-purity 0.7",
        "Samples called apart": "--calling apart --least-reads 4 --least-vaf 0.02",
        "Subclonal copy number, as the majority": "--later-events 0.6",
        "Subclonal copy number, as the mean": "--later-events 0.6 --stated-copies mean",
        "No copy number": "--stated-copies none",
        "A purity that is 0.15 off": "--stated-purity yes --purity-error 0.15",
        "Four plasma samples": "--plasma-count 4",
        "WGD in the trunk": "--doubling yes --doubling-time 0.6",
        "WGD in a subclone, with SNPs": "--doubling yes --doubled-clone 5 --snp-count 10000",
    }.items()
]
COHORTS = [
    Job("200 tumours", f"{VARIED} 200"),
    Job("1,000 tumours", f"{VARIED} 1000"),
    Job("1,000 tumours, 2 samples", f"{VARIED} 1000 --sample-count 2"),
]


def purity(clones: pd.DataFrame) -> pd.Series:
    return 1 - clones[clones.clone == 0].set_index("sample_id").prevalence


def purity_error(truth: clonal.Result, found: clonal.Result) -> float:
    return float((purity(truth.true_clones) - purity(found.clones)).abs().mean(skipna=False))


def copy_shares(
    clones: pd.DataFrame, segments: pd.DataFrame, probes: pd.DataFrame
) -> "pd.Series[float]":
    """The share of each sample's tumour cells with each pair of copy numbers at each probe."""
    tumour = clones[clones.clone > 0]
    shares = tumour.assign(
        share=tumour.prevalence / tumour.groupby("sample_id").prevalence.transform("sum")
    )
    calls = pd.merge_asof(
        probes.merge(tumour.clone.drop_duplicates(), how="cross").sort_values("pos"),
        segments.sort_values("start"),
        left_on="pos",
        right_on="start",
        by=["chrom", "clone"],
    )
    calls["major"] = np.maximum(calls.copies_a, calls.copies_b)
    calls["minor"] = np.minimum(calls.copies_a, calls.copies_b)
    cells = calls.merge(shares, on="clone")
    return cells.groupby(["sample_id", "chrom", "pos", "major", "minor"]).share.sum()


def cell_accuracy(truth: clonal.Result, found: clonal.Result) -> float:
    """The share of tumour cells given the right copy number, over germline sites and samples."""
    probes = truth.sites[truth.sites.kind != "somatic"][["chrom", "pos"]].drop_duplicates()
    true = copy_shares(truth.true_clones, truth.true_segments, probes)
    fitted = copy_shares(found.clones, found.segments, probes).reindex(true.index, fill_value=0)
    return float(np.minimum(true, fitted).sum() / true.sum())


def copy_number_scores(truth: clonal.Result, found: clonal.Result) -> dict[str, float]:
    return {
        "Purity error": purity_error(truth, found),
        "RMSD": clonal.metrics.rmsd(truth.true_clones, found.clones),
        "Cell accuracy": cell_accuracy(truth, found),
    }


def mutation_scores(truth: clonal.Result, found: clonal.Result) -> dict[str, float]:
    both = truth.true_mutations.merge(found.mutations, on=["mutation_id", "sample_id"])
    classes = truth.true_classes.merge(found.mutations, on="mutation_id")
    true = both.cellular_prevalence_x
    return {
        "Purity error": purity_error(truth, found),
        "V-measure": clonal.metrics.v_measure(truth.true_mutations, found.mutations),
        "CCF error": (true - both.cellular_prevalence_y).abs().mean(),
        "Covered": true.between(both.ccf_low - 1e-6, both.ccf_high + 1e-6)[both.ccf.notna()].mean(),
        "Class": (classes.class_x == classes.class_y).mean(),
    }


def cohort_scores(truth: clonal.Result, found: clonal.Result) -> dict[str, float]:
    right = len(found.trees.merge(truth.true_trees, on=["tumour_id", "gene", "parent"]))
    return {
        "True positive ratio": clonal.metrics.true_positive_ratio(truth.true_trees, found.trees),
        "Overconfidence": found.trees.probability.mean() - right / len(found.trees),
    }


def scores(truth: clonal.Result, found: clonal.Result) -> dict[str, float]:
    if "trees" in found:
        return cohort_scores(truth, found)
    kind = mutation_scores if "mutations" in found else copy_number_scores
    return kind(truth, found) | {"Clones found": found.clones.clone.max()}


def measure(job: Job, method: str, options: str, replicates: int) -> Row:
    costs, marks = [], []
    for replicate in range(replicates):
        costs.append(run(program(job.kind, job.input(replicate), options)))
        marks.append(scores(clonal.Result.read(job.folder(replicate)), result(job.kind)))
    table = pd.DataFrame(marks)
    cells = {name: f"{column.mean(skipna=False):.4f}" for name, column in table.items()}
    if "Clones found" in table:
        cells["Clones found"] = ", ".join(map(str, table["Clones found"]))
    mean = Cost(
        sum(cost.seconds for cost in costs) / replicates, max(c.megabytes for c in costs), ""
    )
    return {"Input": job.name, "Method": method, **cells, **mean.cells()}


def tumour_rows(jobs: list[Job], paper_jobs: list[Job]) -> Iterator[Row]:
    """The paper's method is slow and far behind, so it gets one seed of a few jobs."""
    for job in jobs:
        yield measure(job, "default", METHODS["default"], 3)
        if job in paper_jobs:
            yield measure(job, "paper", METHODS["paper"], 1)


def tumours() -> None:
    note = "The mean of three seeds, and one for the paper's method. No clone count is given."
    print_table("HetFHMM's simulation, 20,000 sites", note, tumour_rows(HETFHMM, HETFHMM))
    print_table("Related clones, 30,000 SNPs at 60x", note, tumour_rows(GENOMES, GENOMES[1:2]))
    print_table("2,000 somatic mutations at 100x", note, tumour_rows(MUTATIONS, MUTATIONS[:1]))


def nuisances() -> None:
    print_table(
        "Five clones in four exomes at 250x, with each nuisance of real studies",
        "The mean of five seeds. Covered is the share of true CCFs between `ccf_low` and "
        "`ccf_high`, and Class the share of sites given their true class.",
        (measure(job, "default", METHODS["default"], 5) for job in NUISANCES),
    )


def cohorts() -> None:
    methods = {"stand-alone": "--iterations 0", **METHODS}
    print_table(
        "Varied trees of 3 to 5 genes",
        "The mean of three seeds. Overconfidence is the mean stated probability of an edge, less "
        "the share that are right.",
        (measure(job, *method, 3) for job in COHORTS for method in methods.items()),
    )
