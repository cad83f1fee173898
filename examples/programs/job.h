/* The run that clonal-fit and clonal-cohort share: read, step with progress, and write. */
#ifndef CLONAL_PROGRAMS_JOB_H
#define CLONAL_PROGRAMS_JOB_H

#include "options.h"

/* Each function passes its call on to the sampler's or the cohort's. */
struct job {
    struct program program;
    const char *checkpoint; /* The file's name in the result folder. */

    /* From the checkpoint, unless that is NULL. */
    clonal_status (*start)(void **handle, const clonal_model *model, const clonal_dataset *dataset,
                           const char *checkpoint);
    clonal_status (*step)(void *handle, double *progress, const char **stage);
    clonal_status (*save)(void *handle, const char *path);
    clonal_status (*write)(void *handle, const char *folder);
    const char *(*table_name)(const void *handle, size_t index);
    clonal_status (*table)(void *handle, const char *name, clonal_table **table);
    void (*finalize)(void *handle);

    /* The summary's keys that are worth printing, or their starts; ended by NULL. */
    const char *const *headlines;
};

/* Returns the exit status. */
int job_run(const struct job *job, int argc, char **argv);

#endif
