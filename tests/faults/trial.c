#include "faults/trial.h"

#include "data/table.h"

#define GENOME "scenario=genome sample-count=2 clone-count=2 "
#define COHORT "scenario=cohort tumour-count=12 gene-count=6 most-genes=4 "

const struct trial TRIALS[] = {
    {false, GENOME "snp-count=0 mutation-count=40"},
    {false, GENOME "snp-count=600 mutation-count=0"},
    {false, GENOME "snp-count=600 mutation-count=40"},
    {false, "scenario=hetfhmm snp-count=300 clones=2 chains=independent"},
    {false, GENOME "snp-count=100 mutation-count=20 method=paper max-clones=3 sweeps=10"},
    {true, COHORT},
    {true, COHORT "method=paper"},
    {true, "scenario=cohort tumour-count=3 gene-count=14 fewest-genes=9 most-genes=12"},
    {0}};

clonal_model *trial_model(const struct trial *trial, const char *more)
{
    char settings[512];
    text_format(settings, sizeof settings, "%s %s", trial->settings, more);
    return model_with(settings);
}

const char *trial_input(const struct trial *trial)
{
    clonal_model *model = trial_model(trial, "");
    clonal_simulation *simulation;
    clonal_table *sites;
    ASSERT_OK(clonal_simulation_init(&simulation, model));
    ASSERT_OK(clonal_simulation_table(simulation, "sites", &sites));
    const char *text = table_contents(sites);
    clonal_table_finalize(sites);
    clonal_simulation_finalize(simulation);
    clonal_model_finalize(model);
    return text;
}

clonal_dataset *dataset_from_text(const char *text)
{
    clonal_dataset *dataset;
    ASSERT_OK(clonal_dataset_init(&dataset, NULL));
    ASSERT_OK(clonal_dataset_read(dataset, scratch_file("input.tsv", text)));
    return dataset;
}

clonal_status run_start(struct run *run, bool is_cohort, const clonal_model *model,
                        const clonal_dataset *dataset, const char *checkpoint)
{
    *run = (struct run){0};
    if (is_cohort)
        return checkpoint ? clonal_cohort_resume(&run->cohort, model, dataset, checkpoint)
                          : clonal_cohort_init(&run->cohort, model, dataset);
    return checkpoint ? clonal_sampler_resume(&run->sampler, model, dataset, checkpoint)
                      : clonal_sampler_init(&run->sampler, model, dataset);
}

clonal_status run_step(struct run run)
{
    return run.cohort ? clonal_cohort_step(run.cohort) : clonal_sampler_step(run.sampler);
}

clonal_status run_halves(struct run run)
{
    const clonal_status status =
        run.cohort ? clonal_cohort_e_step(run.cohort) : clonal_sampler_gibbs_sweep(run.sampler);
    if (status != CLONAL_OK)
        return status;
    return run.cohort ? clonal_cohort_m_step(run.cohort) : clonal_sampler_eg_update(run.sampler);
}

clonal_status run_to_end(struct run run)
{
    clonal_status status = CLONAL_CONTINUE;
    while (status == CLONAL_CONTINUE)
        status = run_step(run);
    return status;
}

clonal_status run_save(struct run run, const char *path)
{
    return run.cohort ? clonal_cohort_save(run.cohort, path)
                      : clonal_sampler_save(run.sampler, path);
}

clonal_status run_write(struct run run, const char *folder)
{
    return run.cohort ? clonal_cohort_write(run.cohort, folder)
                      : clonal_sampler_write(run.sampler, folder);
}

clonal_status run_table(struct run run, const char *name, clonal_table **table)
{
    return run.cohort ? clonal_cohort_table(run.cohort, name, table)
                      : clonal_sampler_table(run.sampler, name, table);
}

double run_log_likelihood(struct run run)
{
    return run.cohort ? clonal_cohort_log_likelihood(run.cohort)
                      : clonal_sampler_log_likelihood(run.sampler);
}

void run_finalize(struct run run)
{
    clonal_sampler_finalize(run.sampler);
    clonal_cohort_finalize(run.cohort);
}

static uint64_t table_digest(uint64_t digest, const clonal_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        const size_t size = column->type == CLONAL_TYPE_TEXT ? sizeof(int32_t) : sizeof(double);
        digest = hash_bytes(digest, column->cells, table->row_count * size);
        digest = hash_bytes(digest, column->levels.text.bytes, column->levels.text.size);
    }
    return digest;
}

clonal_status run_hash(struct run run, uint64_t *hash)
{
    for (size_t i = 0;; i++) {
        const char *name = run.cohort ? clonal_cohort_table_name(run.cohort, i)
                                      : clonal_sampler_table_name(run.sampler, i);
        clonal_table *table;
        const clonal_status status = name ? run_table(run, name, &table) : CLONAL_OK;
        if (!name || status != CLONAL_OK)
            return status;
        if (strcmp(name, "summary") != 0)
            *hash = table_digest(*hash, table);
        clonal_table_finalize(table);
    }
}

uint64_t run_digest(struct run run)
{
    uint64_t digest = 1;
    return run_hash(run, &digest) == CLONAL_OK ? digest : 0;
}

struct run run_finished(const struct trial *trial, const char *input)
{
    clonal_model *model = trial_model(trial, "");
    clonal_dataset *dataset = dataset_from_text(input);
    struct run run;
    ASSERT_OK(run_start(&run, trial->is_cohort, model, dataset, NULL));
    clonal_dataset_finalize(dataset); /* The run must not need either. */
    clonal_model_finalize(model);
    ASSERT_OK(run_to_end(run));
    return run;
}

uint64_t fit_digest(bool is_cohort, const clonal_model *model, const clonal_dataset *dataset)
{
    struct run run;
    const bool fitted = run_start(&run, is_cohort, model, dataset, NULL) == CLONAL_OK &&
                        run_to_end(run) == CLONAL_OK;
    const uint64_t digest = fitted ? run_digest(run) : 0;
    run_finalize(run);
    return digest;
}
