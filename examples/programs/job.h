/* The run that clonal-fit and clonal-cohort share: read, step with progress, and write. */
#ifndef CLONAL_PROGRAMS_JOB_H
#define CLONAL_PROGRAMS_JOB_H

#include "options.h"

/* The sampler's functions or the cohort's, which differ only in the type of their handle. */
struct calls {
    /* From the checkpoint, unless that is NULL. */
    clonal_status (*start)(void **handle, const clonal_model *model, const clonal_dataset *dataset,
                           const char *checkpoint);
    clonal_status (*step)(void *handle, double *progress, const char **stage);
    clonal_status (*save)(void *handle, const char *path);
    clonal_status (*write)(void *handle, const char *folder);
    const char *(*table_name)(const void *handle, size_t index);
    clonal_status (*table)(void *handle, const char *name, clonal_table **table);
    void (*finalize)(void *handle);
};

/* Defines `calls` for clonal_sampler or clonal_cohort. */
#define DEFINE_CALLS(kind)                                                                         \
    static clonal_status start(void **handle, const clonal_model *model,                           \
                               const clonal_dataset *dataset, const char *checkpoint)              \
    {                                                                                              \
        clonal_##kind *made;                                                                       \
        const clonal_status status =                                                               \
            checkpoint ? clonal_##kind##_resume(&made, model, dataset, checkpoint)                 \
                       : clonal_##kind##_init(&made, model, dataset);                              \
        *handle = made;                                                                            \
        return status;                                                                             \
    }                                                                                              \
    static clonal_status step(void *handle, double *progress, const char **stage)                  \
    {                                                                                              \
        const clonal_status status = clonal_##kind##_step(handle);                                 \
        *progress = clonal_##kind##_progress(handle);                                              \
        *stage = clonal_##kind##_stage(handle);                                                    \
        return status;                                                                             \
    }                                                                                              \
    static clonal_status save(void *handle, const char *path)                                      \
    {                                                                                              \
        return clonal_##kind##_save(handle, path);                                                 \
    }                                                                                              \
    static clonal_status write_results(void *handle, const char *folder)                           \
    {                                                                                              \
        return clonal_##kind##_write(handle, folder);                                              \
    }                                                                                              \
    static const char *table_name(const void *handle, size_t index)                                \
    {                                                                                              \
        return clonal_##kind##_table_name(handle, index);                                          \
    }                                                                                              \
    static clonal_status table(void *handle, const char *name, clonal_table **out)                 \
    {                                                                                              \
        return clonal_##kind##_table(handle, name, out);                                           \
    }                                                                                              \
    static void finalize(void *handle)                                                             \
    {                                                                                              \
        clonal_##kind##_finalize(handle);                                                          \
    }                                                                                              \
    static const struct calls calls = {start,      step,  save,    write_results,                  \
                                       table_name, table, finalize};

struct job {
    struct program program;
    const char *checkpoint; /* The file's name in the result folder. */
    const struct calls *calls;
    const char *const *headlines; /* The summary's keys that are worth printing; ended by NULL. */
    clonal_status (*print_more)(void *handle); /* After those and before the warnings; or NULL. */
};

/* Returns the exit status. */
int job_run(const struct job *job, int argc, char **argv);

/* As printf's %*s. Users' names must not drive the terminal, so control characters go. */
void print_plainly(const char *text, int width);

#endif
