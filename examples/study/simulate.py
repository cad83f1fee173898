"""Makes the tutorial's study, as callers would write it. Usage: python3 simulate.py FOLDER

Each patient gets a VCF like Mutect2's, a file like snp-pileup's for each sample, and a sample
sheet. All of it is simulated: the genes' names are lent to mutations drawn at random.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import clonal

PATIENTS = 6
COVERAGE = 150
# The first patient has five clones and a doubled genome. The others are quick to fit.
FIRST = {"clone_count": 5, "snp_count": 2000, "mutation_count": 400, "event_count": 12}
OTHERS = {"clone_count": 3, "snp_count": 500, "mutation_count": 120, "event_count": 6}
SAMPLES = {"S1": ("R1", 0), "S2": ("R2", 0), "S3": ("Node", 9), "S4": ("Liver", 26)}  # Months.
EARLY, LATE = ["KRAS", "EGFR"], ["PIK3CA", "NF1", "ARID1A", "SMAD4"]
REGIONS = "chr3\t181711000\t181715000\tSOX2\nchr4\t54657000\t54741000\tKIT\n"

HEADER = """\
##fileformat=VCFv4.2
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads of each allele">
##INFO=<ID=CSQ,Number=.,Type=String,Description="Format: Allele|Consequence|IMPACT|SYMBOL">
##normal_sample=Blood
"""


def choose_drivers(truth: clonal.Result, random: np.random.Generator) -> dict[str, str]:
    """Each trunk has TP53 and an early gene, and each subclone a late one, PIK3CA first."""
    clones = truth.true_mutations.groupby("cluster_id").mutation_id.unique()
    trunk = zip(clones[1], ["TP53", random.choice(EARLY)], strict=False)
    branches = zip(clones.drop(1).str[0], [LATE[0], *random.permutation(LATE[1:])], strict=False)
    return dict([*trunk, *branches])


def write_vcf(sites: pd.DataFrame, drivers: dict[str, str], path: Path) -> None:
    rows = sites.assign(reads=sites.ref_counts.astype(str) + "," + sites.alt_counts.astype(str))
    reads = rows.pivot(index=["chrom", "pos", "mutation_id"], columns="sample_id", values="reads")
    fixed = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
    lines = [[*fixed, "Blood", *(SAMPLES[sample][0] for sample in reads)]]
    for (chrom, pos, mutation), *counts in reads.itertuples():
        info = (
            f"CSQ=T|missense_variant|MODERATE|{drivers[mutation]}" if mutation in drivers else "."
        )
        place = [f"chr{chrom}", str(pos), ".", "C", "T", ".", "PASS", info, "AD"]
        lines.append([*place, f"{COVERAGE},0", *counts])
    path.write_text(HEADER + "".join("\t".join(line) + "\n" for line in lines))


def write_pileup(snps: pd.DataFrame, blood: pd.DataFrame, path: Path) -> None:
    columns = {"Chromosome": "chr" + snps.chrom, "Position": snps.pos, "Ref": "A", "Alt": "G"}
    for file, reads in (("File1", blood), ("File2", snps)):
        counts = {"R": reads.ref_counts.to_numpy(), "A": reads.alt_counts.to_numpy()}
        columns |= {file + kind: count for kind, count in {**counts, "E": 0, "D": 0}.items()}
    pd.DataFrame(columns).to_csv(path, index=False)


def write_patient(seed: int, folder: Path) -> None:
    sizes = {**FIRST, "doubling": True} if seed == 1 else OTHERS
    truth = clonal.simulate(seed=seed, sample_count=len(SAMPLES), coverage=COVERAGE, **sizes)
    random, sites = np.random.default_rng(seed), truth.sites
    folder.mkdir(parents=True, exist_ok=True)
    write_vcf(sites[sites.kind == "somatic"], choose_drivers(truth, random), folder / "mutect2.vcf")
    reads = random.poisson(COVERAGE / 2, (sizes["snp_count"], 2))
    blood = pd.DataFrame(reads, columns=["ref_counts", "alt_counts"])
    sheet = ["sample_id\tfile\ttime", "\tmutect2.vcf\t"]
    for sample, snps in sites[sites.kind == "germline"].groupby("sample_id"):
        name, time = SAMPLES[sample]
        write_pileup(snps, blood, folder / f"{name}.pileup.csv")
        sheet.append(f"{name}\t{name}.pileup.csv\t{time}")
    (folder / "samples.tsv").write_text("\n".join(sheet) + "\n")
    truth.true_clones.replace({"sample_id": {k: name for k, (name, _) in SAMPLES.items()}}).to_csv(
        folder / "true_clones.tsv", sep="\t", index=False
    )


def main(folder: Path) -> None:
    for seed in range(1, PATIENTS + 1):
        write_patient(seed, folder / f"P{seed}")
    (folder / "drivers.txt").write_text("\n".join(["TP53", *EARLY, *LATE]) + "\n")
    (folder / "regions.bed").write_text(REGIONS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
