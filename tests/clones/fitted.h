/* A tumour's fit through the public interface, beside the truth if it was simulated. */
#ifndef CLONAL_TESTS_CLONES_FITTED_H
#define CLONAL_TESTS_CLONES_FITTED_H

#include "base/memory.h"
#include "support/support.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { FITTED_MOST_CLONES = 64, FITTED_MOST_SAMPLES = 32, FITTED_MOST_TABLES = 16 };

/* Four biopsies' exomes, with a caller's copy number. Later settings override earlier ones. */
#define REGIONS                                                                                    \
    "snp-count=0 mutation-count=300 clone-count=4 sample-count=4 coverage=250 absent-share=0.5 "   \
    "event-count=12 later-events=0 stated-copies=majority stated-purity=no "

struct fitted {
    clonal_model *model;
    clonal_simulation *simulation; /* NULL for files. */
    clonal_dataset *dataset;
    clonal_sampler *sampler;
    size_t samples;

    /* The truth. Sites are in the order of `true_classes`, and so of `mutations`. */
    struct pool pool;
    size_t sites, clones;
    int32_t *origin; /* [site]: its clone, or 0 if it has none. */
    int32_t parent[FITTED_MOST_CLONES];
    double purity[FITTED_MOST_SAMPLES], ccf[FITTED_MOST_CLONES][FITTED_MOST_SAMPLES];

    size_t table_count;
    const char *names[FITTED_MOST_TABLES];
    clonal_table *tables[FITTED_MOST_TABLES];
};

/* Simulates, with settings as for model_with. The input is `sites` if there are SNPs, else `calls`.
 */
void fitted_simulate(struct fitted *fitted, const char *settings, int seed);

/* The same from the first seed past `*seed` whose clones the reads can tell apart. */
void fitted_simulate_distinct(struct fitted *fitted, const char *settings, int *seed);

/* Reads a file, and a second unless that is NULL. */
void fitted_read(struct fitted *fitted, const char *first, const char *second);

/* Makes a sampler from the model with more settings, in place of any earlier one. */
void fitted_start(struct fitted *fitted, const char *settings);

/* The same, and steps to the end. */
void fitted_run(struct fitted *fitted, const char *settings);

void fitted_release(struct fitted *fitted);

/* A true table or a result, which is kept until the next start. `name` must last as long. */
const clonal_table *fitted_table(struct fitted *fitted, const char *name);
const double *fitted_reals(struct fitted *fitted, const char *table, const char *column);
const int64_t *fitted_integers(struct fitted *fitted, const char *table, const char *column);

/* The first row with this text, or -1. */
int find_row(const clonal_table *table, const char *column, const char *text);

/* A value of the summary. */
double fitted_summary(struct fitted *fitted, const char *key);

/* The row of `warnings` with this code, or -1. */
int fitted_warning(struct fitted *fitted, const char *code);

static inline size_t fitted_clones(const struct fitted *fitted)
{
    return clonal_sampler_clone_count(fitted->sampler);
}

static inline double fitted_purity(const struct fitted *fitted, size_t sample)
{
    return 1 - clonal_sampler_prevalence(fitted->sampler, sample, 0);
}

/* A site's cluster and class, as found. */
int64_t fitted_cluster(struct fitted *fitted, size_t site);
bool fitted_is(struct fitted *fitted, size_t site, const char *class);

/* For each found cluster, the true clone that gives it the most mutations, or 0. */
void fitted_match(struct fitted *fitted, int32_t match[FITTED_MOST_CLONES]);

/* Whether every purity is within 0.04 of the truth, and within a fifth of it. */
bool fitted_has_purities(const struct fitted *fitted);

/* Whether that holds, the clone count is right, and most mutations of each clone have its CCF to
 * within 0.08 in each sample. */
bool fitted_is_right(struct fitted *fitted);

#endif
