/* Infers each tumour's mutation tree and the orderings that a cohort shares. */
#include "job.h"

static clonal_status start(void **handle, const clonal_model *model, const clonal_dataset *dataset,
                           const char *checkpoint)
{
    clonal_cohort *cohort;
    const clonal_status status = checkpoint
                                     ? clonal_cohort_resume(&cohort, model, dataset, checkpoint)
                                     : clonal_cohort_init(&cohort, model, dataset);
    *handle = cohort;
    return status;
}

static clonal_status step(void *cohort, double *progress, const char **stage)
{
    const clonal_status status = clonal_cohort_step(cohort);
    *progress = clonal_cohort_progress(cohort);
    *stage = clonal_cohort_stage(cohort);
    return status;
}

static clonal_status save(void *cohort, const char *path)
{
    return clonal_cohort_save(cohort, path);
}

static clonal_status write_results(void *cohort, const char *folder)
{
    return clonal_cohort_write(cohort, folder);
}

static const char *table_name(const void *cohort, size_t index)
{
    return clonal_cohort_table_name(cohort, index);
}

static clonal_status table(void *cohort, const char *name, clonal_table **out)
{
    return clonal_cohort_table(cohort, name, out);
}

static void finalize(void *cohort)
{
    clonal_cohort_finalize(cohort);
}

int main(int argc, char **argv)
{
    const struct job job = {
        .program =
            {.name = "clonal-cohort",
             .scope = "cohort",
             .usage = "INPUT... -o DIR [--SETTING VALUE]...",
             .summary =
                 "Infers each tumour's mutation tree and the orderings that a cohort shares.",
             .details = "Each INPUT is a table of read counts with tumour_id and gene, a MAF, a "
                        "clinical table, a REVOLVER table or a result folder of clonal-fit; - is "
                        "standard input. No setting is needed for a good result.\n\nDIR gets "
                        "trees.tsv, factors.tsv, summary.tsv and more tables, and the learned "
                        "prior, which --prior applies to new patients.",
             .resumes = true},
        .checkpoint = "cohort.checkpoint",
        .start = start,
        .step = step,
        .save = save,
        .write = write_results,
        .table_name = table_name,
        .table = table,
        .finalize = finalize,
        .headlines = (const char *[]){"tumours", "genes", "groups", "log_likelihood", "converged",
                                      "warning", NULL}};
    return job_run(&job, argc, argv);
}
