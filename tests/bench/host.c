/* Times each phase of a job through the C API, and prints a line of "phase, tab, seconds" for each.
 *
 *     host read|fit|cohort OUTPUT [SETTING=VALUE]... FILE...
 */
#include "bench/tools.h"

struct job {
    clonal_model *model;
    clonal_dataset *dataset;
    const char *output; /* A folder for a fit, and otherwise a file. */
    char checkpoint[4096];
    double mark;         /* When the phase began. */
    double longest_step; /* In seconds. */
    const char *longest_stage;
};

static void end_phase(struct job *job, const char *phase)
{
    printf("%s\t%g\n", phase, seconds_now() - job->mark);
    job->mark = seconds_now();
}

static void note_step(struct job *job, const char *stage, double start)
{
    const double seconds = seconds_now() - start;
    if (seconds > job->longest_step) {
        job->longest_step = seconds;
        job->longest_stage = stage;
    }
}

/* The sampler and the cohort have the same life, under names that differ by their type. */
#define TIME_PHASES(type, job, handle)                                                             \
    do {                                                                                           \
        must(type##_init(&(handle), (job)->model, (job)->dataset));                                \
        end_phase(job, "init");                                                                    \
        for (clonal_status status = CLONAL_CONTINUE; status == CLONAL_CONTINUE;) {                 \
            const char *stage = type##_stage(handle);                                              \
            const double start = seconds_now();                                                    \
            status = must(type##_step(handle));                                                    \
            note_step(job, stage, start);                                                          \
        }                                                                                          \
        end_phase(job, "steps");                                                                   \
        for (size_t i = 0; type##_table_name(handle, i); i++) {                                    \
            clonal_table *made;                                                                    \
            must(type##_table(handle, type##_table_name(handle, i), &made));                       \
            clonal_table_finalize(made);                                                           \
        }                                                                                          \
        end_phase(job, "tables");                                                                  \
        must(type##_write(handle, (job)->output));                                                 \
        end_phase(job, "write");                                                                   \
        must(type##_save(handle, (job)->checkpoint));                                              \
        end_phase(job, "save");                                                                    \
        type##_finalize(handle);                                                                   \
        must(type##_resume(&(handle), (job)->model, (job)->dataset, (job)->checkpoint));           \
        end_phase(job, "resume");                                                                  \
    } while (0)

static void time_fit(struct job *job)
{
    clonal_sampler *sampler;
    TIME_PHASES(clonal_sampler, job, sampler);
    clonal_sampler_finalize(sampler);
}

static void time_cohort(struct job *job)
{
    clonal_cohort *cohort;
    TIME_PHASES(clonal_cohort, job, cohort);
    clonal_table *table;
    must(clonal_cohort_predict(cohort, (const char *[]){"G1", "G2"}, 2, &table));
    end_phase(job, "predict");
    clonal_table_finalize(table);
    clonal_cohort_finalize(cohort);
}

static void time_join(struct job *job)
{
    clonal_table *table;
    must(clonal_dataset_table(job->dataset, "rows", &table));
    end_phase(job, "join");
    clonal_table_finalize(table);
    must(clonal_dataset_table(job->dataset, "sites", &table));
    end_phase(job, "tables");
    must(clonal_table_write(table, job->output));
    end_phase(job, "write");
    clonal_table_finalize(table);
}

static void time_reading(struct job *job, char **words)
{
    must(clonal_model_init(&job->model));
    for (char *equals; *words && (equals = strchr(*words, '=')); words++) {
        *equals = '\0';
        must(clonal_model_set(job->model, *words, equals + 1));
    }
    job->mark = seconds_now();
    must(clonal_dataset_init(&job->dataset, job->model));
    for (; *words; words++)
        must(clonal_dataset_read(job->dataset, *words));
    end_phase(job, "read");
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("usage: host read|fit|cohort OUTPUT [SETTING=VALUE]... FILE...\n", stderr);
        return EXIT_FAILURE;
    }
    struct job job = {.output = argv[2]};
    snprintf(job.checkpoint, sizeof job.checkpoint, "%s.checkpoint", job.output);
    time_reading(&job, argv + 3);
    if (!strcmp(argv[1], "fit"))
        time_fit(&job);
    else if (!strcmp(argv[1], "cohort"))
        time_cohort(&job);
    else
        time_join(&job);
    if (job.longest_stage)
        printf("longest: %s\t%g\n", job.longest_stage, job.longest_step);
    clonal_dataset_finalize(job.dataset);
    clonal_model_finalize(job.model);
    return EXIT_SUCCESS;
}
