/* Infers each tumour's mutation tree and the orderings that a cohort shares. */
#include "job.h"

DEFINE_CALLS(cohort)

int main(int argc, char **argv)
{
    const struct job job = {
        .program =
            {.name = "clonal-cohort",
             .scope = "cohort",
             .usage = "INPUT... -o DIR [--SETTING VALUE]...",
             .summary =
                 "Infers each tumour's mutation tree and the orderings that a cohort shares.",
             .details =
                 "Each INPUT is a table of read counts with tumour_id and gene, a MAF, a "
                 "clinical table, a REVOLVER table, a table of trees or a result folder of "
                 "clonal-fit; - is standard input. No setting is needed for a good "
                 "result.\n\nDIR gets trees.tsv, orders.tsv, ranking.tsv, summary.tsv and "
                 "more tables, and the learned prior, which --prior applies to new patients.",
             .resumes = true},
        .checkpoint = "cohort.checkpoint",
        .calls = &calls,
        .headlines =
            (const char *[]){"tumours", "genes", "groups", "log_likelihood", "converged", NULL}};
    return job_run(&job, argc, argv);
}
