/* Infers one tumour's clones, their prevalences, genotypes and tree. */
#include "job.h"
#include "overview.h"

DEFINE_CALLS(sampler)

int main(int argc, char **argv)
{
    const struct job job = {
        .program =
            {.name = "clonal-fit",
             .scope = "tumour",
             .usage = "INPUT... -o DIR [--SETTING VALUE]...",
             .summary = "Infers one tumour's clones, their prevalences, genotypes and tree.",
             .details =
                 "Each INPUT is a table of read counts, a VCF, a MAF, germline counts or "
                 "copy-number segments, plain or gzipped; - is standard input. The header decides "
                 "the format, and files join by sample and position. No setting is needed for a "
                 "good result.\n\nDIR gets clones.tsv, solutions.tsv, summary.tsv, warnings.tsv, "
                 "trace.tsv, tree.nwk and tree.dot; mutations.tsv and genotypes.tsv if there are "
                 "somatic "
                 "sites; and segments.tsv and sites.tsv if there are germline sites.",
             .resumes = true},
        .checkpoint = "tumour.checkpoint",
        .calls = &calls,
        .headlines = (const char *[]){"samples", "germline_sites", "somatic_sites", "clones",
                                      "purity", "ploidy", "converged", NULL},
        .print_more = print_overview};
    return job_run(&job, argc, argv);
}
