"""A simulated tumour's sites in each format that the library reads, one row for each site."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

VCF_HEADER = "".join(
    [
        "##fileformat=VCFv4.2\n",
        *(f"##contig=<ID={number}>\n" for number in range(1, 23)),
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n',
        '##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Reads of each allele">\n',
        "##normal_sample=N\n",
    ]
)
SPAN = "{chrom} {pos} {end}"


class Format(NamedTuple):
    """A header and a row, with spaces between cells and the sites' columns in braces."""

    header: str
    row: str
    delimiter: str = "\t"
    preamble: str = ""

    def write(self, sites: pd.DataFrame, path: Path) -> None:
        fill: Callable[..., str] = (self.row.replace(" ", self.delimiter) + "\n").format
        names = list(sites)
        with path.open("w") as file:
            file.write(self.preamble + self.header.replace(" ", self.delimiter) + "\n")
            rows = sites.itertuples(index=False)
            file.writelines(fill(**dict(zip(names, row, strict=True))) for row in rows)


NATIVE = Format(
    "chrom pos sample_id kind ref_counts alt_counts log_ratio",
    "{chrom} {pos} S1 germline {ref} {alt} {ratio}",
)
FORMATS = {
    "Native table": NATIVE,
    "Native table, commas": NATIVE._replace(delimiter=","),
    "PyClone-VI": Format(
        "mutation_id sample_id ref_counts alt_counts normal_cn major_cn minor_cn tumour_content",
        "{chrom}:{pos} S1 {ref} {alt} 2 1 1 0.8",
    ),
    "VCF": Format(
        "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT N S1",
        "{chrom} {pos} . A C . PASS . GT:AD 0/0:50,0 0/1:{ref},{alt}",
        preamble=VCF_HEADER,
    ),
    "MAF": Format(
        "Hugo_Symbol Chromosome Start_Position Variant_Classification Reference_Allele "
        "Tumor_Seq_Allele2 Tumor_Sample_Barcode t_ref_count t_alt_count",
        "G{gene} {chrom} {pos} Missense_Mutation A C T{tumour} {ref} {alt}",
    ),
    "Pairtree": Format(
        "id name var_reads total_reads var_read_prob", "s{row} {chrom}_{pos} {alt} {depth} 0.5"
    ),
    "PhyloWGS": Format("id gene a d mu_r mu_v", "s{row} {chrom}_{pos} {ref} {depth} 0.999 0.499"),
    "REVOLVER": Format(
        "Misc patientID variantID cluster is.driver is.clonal CCF",
        "x T{tumour} G{gene} {gene} TRUE FALSE R1:0.{alt}",
    ),
    "snp-pileup": Format(
        "Chromosome Position Ref Alt File1R File1A File1E File1D File2R File2A File2E File2D",
        "{chrom} {pos} A C 50 48 0 0 {ref} {alt} 0 0",
        ",",
    ),
    "GATK allelic counts": Format(
        "CONTIG POSITION REF_COUNT ALT_COUNT REF_NUCLEOTIDE ALT_NUCLEOTIDE",
        "{chrom} {pos} {ref} {alt} A C",
    ),
    "TITAN counts": Format(
        "chr position ref refCount Nref NrefCount", "{chrom} {pos} A {ref} C {alt}"
    ),
    "HATCHet bins": Format(
        "#CHR START END SAMPLE RD #SNPS COV ALPHA BETA BAF",
        SPAN + " S1 1.0{alt} 1 {depth} {alt} {ref} 0.5",
    ),
}

# These share one reader, and describe sites that another file brings.
SEGMENT_FORMATS = {
    "CNVkit bins": Format("chromosome start end gene log2", SPAN + " - {ratio}"),
    "GATK copy ratios": Format("CONTIG START END LOG2_COPY_RATIO", SPAN + " {ratio}"),
    "seg": Format("Sample Chromosome Start End Num_Probes Segment_Mean", f"S1 {SPAN} 9 {{ratio}}"),
    "ASCAT": Format("sample chr startpos endpos nMajor nMinor", f"S1 {SPAN} 2 1"),
}


def fields(sites: pd.DataFrame) -> pd.DataFrame:
    """What the formats' rows refer to."""
    genes = 5
    return sites[["chrom", "pos"]].assign(
        end=sites.pos + 1,
        ref=sites.ref_counts,
        alt=sites.alt_counts,
        depth=sites.ref_counts + sites.alt_counts,
        ratio=sites.log_ratio,
        row=sites.index,
        tumour=sites.index // genes,
        gene=sites.index % genes,
    )


def write_hintra_matrices(cohort: pd.DataFrame, prefix: Path) -> tuple[int, int]:
    """Writes a cohort as the original Hintra reads one, and returns its samples and genes."""
    for suffix, column, absent in [("Rcounts", "ref_counts", 100), ("Vcounts", "alt_counts", 0)]:
        matrix = cohort.pivot(index=["tumour_id", "sample_id"], columns="gene", values=column)
        cells = matrix.fillna(absent).astype(int)
        cells.to_csv(f"{prefix}.{suffix}", sep="\t", header=False, index=False)
    numbers, _ = matrix.index.get_level_values("tumour_id").factorize()
    Path(f"{prefix}.Tids").write_text("".join(f"{number + 1}\n" for number in numbers))
    return len(matrix), len(matrix.columns)
