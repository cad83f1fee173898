#include "clones/fitted.h"

#include "faults/trial.h"

#include <stdlib.h>

const clonal_table *fitted_table(struct fitted *fitted, const char *name)
{
    for (size_t i = 0; i < fitted->table_count; i++)
        if (strcmp(fitted->names[i], name) == 0)
            return fitted->tables[i];
    ck_assert_uint_lt(fitted->table_count, FITTED_MOST_TABLES);
    clonal_table **table = &fitted->tables[fitted->table_count];
    ASSERT_OK(strncmp(name, "true_", 5) == 0 || !fitted->sampler
                  ? clonal_simulation_table(fitted->simulation, name, table)
                  : clonal_sampler_table(fitted->sampler, name, table));
    fitted->names[fitted->table_count++] = name;
    return *table;
}

const double *fitted_reals(struct fitted *fitted, const char *table, const char *column)
{
    return clonal_table_reals(fitted_table(fitted, table), column);
}

const int64_t *fitted_integers(struct fitted *fitted, const char *table, const char *column)
{
    return clonal_table_integers(fitted_table(fitted, table), column);
}

int find_row(const clonal_table *table, const char *column, const char *text)
{
    for (size_t row = 0; row < clonal_table_row_count(table); row++)
        if (strcmp(clonal_table_text(table, column, row), text) == 0)
            return (int)row;
    return -1;
}

double fitted_summary(struct fitted *fitted, const char *key)
{
    const clonal_table *summary = fitted_table(fitted, "summary");
    const int row = find_row(summary, "key", key);
    ck_assert_msg(row >= 0, "the summary has no %s", key);
    return strtod(clonal_table_text(summary, "value", (size_t)row), NULL);
}

int fitted_warning(struct fitted *fitted, const char *code)
{
    return find_row(fitted_table(fitted, "warnings"), "code", code);
}

/* A parent's number is below its child's. */
static void read_true_clones(struct fitted *fitted)
{
    const int64_t *parent = fitted_integers(fitted, "true_clones", "parent");
    const double *phi = fitted_reals(fitted, "true_clones", "prevalence");
    const size_t rows = clonal_table_row_count(fitted_table(fitted, "true_clones"));
    fitted->clones = (size_t)fitted_integers(fitted, "true_clones", "clone")[rows - 1];
    fitted->samples = rows / (fitted->clones + 1);
    fitted->parent[0] = -1;
    for (size_t s = 0; s < fitted->samples; s++, phi += fitted->clones + 1) {
        fitted->purity[s] = 1 - phi[0];
        for (size_t k = fitted->clones; k > 0; k--) {
            fitted->parent[k] = (int32_t)parent[k];
            fitted->ccf[k][s] += phi[k] / fitted->purity[s];
            fitted->ccf[parent[k]][s] += fitted->ccf[k][s];
        }
    }
}

static void read_true_sites(struct fitted *fitted)
{
    const clonal_table *classes = fitted_table(fitted, "true_classes");
    const int64_t *clone = fitted_integers(fitted, "true_mutations", "cluster_id");
    fitted->sites = clonal_table_row_count(classes);
    fitted->origin = POOL_ARRAY(&fitted->pool, int32_t, fitted->sites);
    for (size_t site = 0; site < fitted->sites; site++)
        if (strcmp(clonal_table_text(classes, "class", site), "clone") == 0) {
            fitted->origin[site] = (int32_t)*clone;
            clone += fitted->samples;
        }
}

void fitted_simulate(struct fitted *fitted, const char *settings, int seed)
{
    *fitted = (struct fitted){.model = model_with(settings)};
    ASSERT_OK(clonal_model_set_number(fitted->model, "seed", seed));
    ASSERT_OK(clonal_simulation_init(&fitted->simulation, fitted->model));
    const bool snps = strcmp(clonal_model_get(fitted->model, "snp-count"), "0") != 0;
    ASSERT_OK(clonal_dataset_init(&fitted->dataset, fitted->model));
    ASSERT_OK(
        clonal_dataset_add_table(fitted->dataset, fitted_table(fitted, snps ? "sites" : "calls")));
    read_true_clones(fitted);
    read_true_sites(fitted);
}

/* Any two clones differ by 0.3 in some sample's CCF, and each differs so from nothing. */
static bool is_distinct(const struct fitted *fitted)
{
    for (size_t a = 1; a <= fitted->clones; a++)
        for (size_t b = 0; b < a; b++) {
            bool apart = false;
            for (size_t s = 0; s < fitted->samples; s++)
                apart |= fabs(fitted->ccf[a][s] - (b ? fitted->ccf[b][s] : 0)) >= 0.3;
            if (!apart)
                return false;
        }
    return true;
}

void fitted_simulate_distinct(struct fitted *fitted, const char *settings, int *seed)
{
    for (fitted_simulate(fitted, settings, ++*seed); !is_distinct(fitted);
         fitted_simulate(fitted, settings, ++*seed))
        fitted_release(fitted);
}

void fitted_read(struct fitted *fitted, const char *first, const char *second)
{
    *fitted = (struct fitted){.model = model_with("")};
    ASSERT_OK(clonal_dataset_init(&fitted->dataset, fitted->model));
    ASSERT_OK(clonal_dataset_read(fitted->dataset, first));
    if (second)
        ASSERT_OK(clonal_dataset_read(fitted->dataset, second));
}

static void forget_fit(struct fitted *fitted)
{
    while (fitted->table_count)
        clonal_table_finalize(fitted->tables[--fitted->table_count]);
    clonal_sampler_finalize(fitted->sampler);
    fitted->sampler = NULL;
}

void fitted_start(struct fitted *fitted, const char *settings)
{
    forget_fit(fitted);
    model_set_all(fitted->model, settings);
    ASSERT_OK(clonal_sampler_init(&fitted->sampler, fitted->model, fitted->dataset));
    fitted->samples = clonal_sampler_sample_count(fitted->sampler);
}

void fitted_run(struct fitted *fitted, const char *settings)
{
    fitted_start(fitted, settings);
    ASSERT_OK(run_to_end((struct run){.sampler = fitted->sampler}));
}

void fitted_release(struct fitted *fitted)
{
    forget_fit(fitted);
    pool_release(&fitted->pool);
    clonal_dataset_finalize(fitted->dataset);
    clonal_simulation_finalize(fitted->simulation);
    clonal_model_finalize(fitted->model);
}

int64_t fitted_cluster(struct fitted *fitted, size_t site)
{
    return fitted_integers(fitted, "mutations", "cluster_id")[site * fitted->samples];
}

bool fitted_is(struct fitted *fitted, size_t site, const char *class)
{
    const clonal_table *mutations = fitted_table(fitted, "mutations");
    return strcmp(clonal_table_text(mutations, "class", site * fitted->samples), class) == 0;
}

void fitted_match(struct fitted *fitted, int32_t match[FITTED_MOST_CLONES])
{
    size_t shared[FITTED_MOST_CLONES][FITTED_MOST_CLONES] = {{0}};
    for (size_t site = 0; site < fitted->sites; site++)
        if (fitted_is(fitted, site, "clone"))
            shared[fitted_cluster(fitted, site)][fitted->origin[site]]++;
    for (size_t found = 0; found < FITTED_MOST_CLONES; found++) {
        match[found] = 0;
        for (size_t k = 1; k <= fitted->clones; k++)
            if (shared[found][k] > shared[found][match[found]])
                match[found] = (int32_t)k;
    }
}

bool fitted_has_purities(const struct fitted *fitted)
{
    bool near = true;
    for (size_t s = 0; s < fitted->samples; s++)
        near &=
            fabs(fitted_purity(fitted, s) - fitted->purity[s]) <= fmin(0.04, fitted->purity[s] / 5);
    return near;
}

bool fitted_is_right(struct fitted *fitted)
{
    const double *found = fitted_reals(fitted, "mutations", "cellular_prevalence");
    int votes[FITTED_MOST_CLONES][FITTED_MOST_SAMPLES] = {{0}};
    for (size_t row = 0; row < fitted->sites * fitted->samples; row++) {
        const size_t k = (size_t)fitted->origin[row / fitted->samples], s = row % fitted->samples;
        votes[k][s] += fabs(found[row] - fitted->ccf[k][s]) <= 0.08 ? 1 : -1;
    }
    bool right = fitted_has_purities(fitted) && fitted_clones(fitted) == fitted->clones;
    for (size_t k = 1; k <= fitted->clones; k++)
        for (size_t s = 0; s < fitted->samples; s++)
            right &= votes[k][s] > 0;
    return right;
}
