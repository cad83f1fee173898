/* Infers one tumour's clones, their prevalences, genotypes and tree. */
#include "job.h"

static clonal_status start(void **handle, const clonal_model *model, const clonal_dataset *dataset,
                           const char *checkpoint)
{
    clonal_sampler *sampler;
    const clonal_status status = checkpoint
                                     ? clonal_sampler_resume(&sampler, model, dataset, checkpoint)
                                     : clonal_sampler_init(&sampler, model, dataset);
    *handle = sampler;
    return status;
}

static clonal_status step(void *sampler, double *progress, const char **stage)
{
    const clonal_status status = clonal_sampler_step(sampler);
    *progress = clonal_sampler_progress(sampler);
    *stage = clonal_sampler_stage(sampler);
    return status;
}

static clonal_status save(void *sampler, const char *path)
{
    return clonal_sampler_save(sampler, path);
}

static clonal_status write_results(void *sampler, const char *folder)
{
    return clonal_sampler_write(sampler, folder);
}

static const char *table_name(const void *sampler, size_t index)
{
    return clonal_sampler_table_name(sampler, index);
}

static clonal_status table(void *sampler, const char *name, clonal_table **out)
{
    return clonal_sampler_table(sampler, name, out);
}

static void finalize(void *sampler)
{
    clonal_sampler_finalize(sampler);
}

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
                 "good result.\n\nDIR gets clones.tsv, solutions.tsv, summary.tsv, trace.tsv, "
                 "tree.nwk and tree.dot; mutations.tsv and genotypes.tsv if there are somatic "
                 "sites; and segments.tsv and sites.tsv if there are germline sites.",
             .resumes = true},
        .checkpoint = "tumour.checkpoint",
        .start = start,
        .step = step,
        .save = save,
        .write = write_results,
        .table_name = table_name,
        .table = table,
        .finalize = finalize,
        .headlines = (const char *[]){"samples", "germline_sites", "somatic_sites", "clones",
                                      "purity", "ploidy", "converged", "warning", NULL}};
    return job_run(&job, argc, argv);
}
