/* Both jobs behind one face, through the public API alone, so that each trial is written once. */
#ifndef CLONAL_TESTS_FAULTS_TRIAL_H
#define CLONAL_TESTS_FAULTS_TRIAL_H

#include "support/support.h"

#include <stdbool.h>

/* A small simulation and the settings to fit it with. */
struct trial {
    bool is_cohort;
    const char *settings;
};

/* One for each method of each job, ended by one with no settings. */
extern const struct trial TRIALS[];

/* The trial's model, with more settings. */
clonal_model *trial_model(const struct trial *trial, const char *more);

/* The trial's simulated input, as the text of a file. */
const char *trial_input(const struct trial *trial);

clonal_dataset *dataset_from_text(const char *text);

/* A sampler or a cohort. */
struct run {
    clonal_sampler *sampler;
    clonal_cohort *cohort;
};

/* From the checkpoint, unless that is NULL. */
clonal_status run_start(struct run *run, bool is_cohort, const clonal_model *model,
                        const clonal_dataset *dataset, const char *checkpoint);
clonal_status run_step(struct run run);
clonal_status run_halves(struct run run);
clonal_status run_to_end(struct run run);
clonal_status run_save(struct run run, const char *path);
clonal_status run_write(struct run run, const char *folder);
clonal_status run_table(struct run run, const char *name, clonal_table **table);
double run_log_likelihood(struct run run);
void run_finalize(struct run run);

struct run run_finished(const struct trial *trial, const char *input);

/* Adds every cell of every table but the summary to a hash. Any thread. */
clonal_status run_hash(struct run run, uint64_t *hash);

/* That hash, or 0 after an error. */
uint64_t run_digest(struct run run);

/* The digest of a whole fit. Any thread. */
uint64_t fit_digest(bool is_cohort, const clonal_model *model, const clonal_dataset *dataset);

#endif
