"""Real files, and other programs beside ours.

A data folder has any of genome/*.tsv, somatic/*.tsv[.gz] and cohort/*.tsv. Reference clusters for
NAME.tsv are in NAME.labels.tsv. A folder of peers has any of `pyclone-vi`, `Hintra` beside its
`PhylogenySet` folder, and an `Rscript` that can load TitanCNA.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
from accuracy import COHORTS, GENOMES, MUTATIONS, purity
from formats import write_hintra_matrices
from harness import SCRATCH, Cost, Row, least_cost, print_table, program, result, run

import clonal

# The inputs on which the peers are compared, where the data folder has them.
REAL_MUTATIONS = "somatic/tracerx_cruk0001.tsv"
REAL_COHORT = "cohort/breast_hr_pos_max5.tsv"


def inputs(folder: Path) -> list[Path]:
    """Leaves out companions such as NAME.labels.tsv."""
    paths = sorted([*folder.glob("*.tsv"), *folder.glob("*.tsv.gz")])
    return [path for path in paths if path.suffixes[0] == ".tsv"]


def agreement(path: Path, mutations: pd.DataFrame) -> str:
    labels = path.with_name(path.name.partition(".")[0] + ".labels.tsv")
    if not labels.exists():
        return ""
    truth = pd.read_csv(labels, sep="\t", dtype=str).set_axis(["mutation_id", "cluster_id"], axis=1)
    return f"{clonal.metrics.v_measure(truth, mutations):.3f}"


def tumour_row(path: Path) -> Row:
    cost = least_cost(program("fit", path))
    found = result("fit")
    ends = dict.fromkeys(f"{end:.2f}" for end in purity(found.clones).agg(["min", "max"]))
    return {
        "File": path.name,
        "Samples": found.clones.sample_id.nunique(),
        "Clones": found.clones.clone.max(),
        "Purity": " to ".join(ends),
        "V-measure": agreement(path, found.mutations) if "mutations" in found else "",
        **cost.cells(),
    }


def cohort_row(path: Path) -> Row:
    cost = least_cost(program("cohort", path))
    sizes = result("cohort").trees.groupby("tumour_id").size()
    return {
        "File": path.name,
        "Trees": f"{len(sizes):,}",
        "Most genes": sizes.max(),
        **cost.cells(),
    }


def real(data: Path) -> None:
    tumours = inputs(data / "genome") + inputs(data / "somatic")
    print_table("Real tumours", "Default settings.", map(tumour_row, tumours))
    print_table("Real cohorts", "Default settings.", map(cohort_row, inputs(data / "cohort")))


def run_titan(rscript: Path, path: Path) -> Cost:
    return run([rscript, Path(__file__).with_name("titan.R"), path])


def run_pyclone(pyclone: Path, path: Path) -> Cost:
    options = ["-c", 40, "-d", "beta-binomial", "-r", 10, "--seed", 1]
    return run([pyclone, "fit", "-i", path, "-o", SCRATCH / "fit.h5", *options])


def run_hintra(hintra: Path, path: Path) -> Cost:
    samples, genes = write_hintra_matrices(pd.read_csv(path, sep="\t"), SCRATCH / "hintra")
    return run([hintra, "-u", SCRATCH / "hintra", samples, genes, 0.05, 100, 1], hintra.parent)


def peer_rows(folder: Path, data: Path | None) -> Iterator[Row]:
    def choose(name: str, simulated: Path) -> tuple[str, Path]:
        return (name, data / name) if data and (data / name).exists() else ("Simulated", simulated)

    genome = ("30,000 simulated SNPs", GENOMES[1].input())
    mutations = choose(REAL_MUTATIONS, MUTATIONS[0].input())
    cohort = choose(REAL_COHORT, COHORTS[0].input())
    rivals: list[tuple[str, str, Callable[[Path, Path], Cost], tuple[str, Path], str, str]] = [
        ("TITAN, six runs", "Rscript", run_titan, genome, "fit", ""),
        ("PyClone-VI", "pyclone-vi", run_pyclone, mutations, "fit", ""),
        ("Hintra", "Hintra", run_hintra, cohort, "cohort", "--method paper"),
    ]
    for name, command, run_peer, (source, path), kind, options in rivals:
        if (folder / command).exists():
            theirs, ours = (
                run_peer(folder / command, path),
                least_cost(program(kind, path, options)),
            )
            yield {
                "Peer": name,
                "Input": source,
                **theirs.cells(),
                **{f"Our {key.lower()}": cell for key, cell in ours.cells().items()},
                "Ratio": f"{theirs.seconds / ours.seconds:,.0f}",
            }


def peers(folder: Path, data: Path | None) -> None:
    note = (
        "Whole processes. PyClone-VI has `-c 40 -d beta-binomial -r 10`; Hintra has delta 0.05, "
        "and is set beside `--method paper`."
    )
    print_table("Peers", note, peer_rows(folder, data))
