#include "sampler/stored_fit.h"

#include "tree/tree.h"

#include <math.h>

enum { MOST_DOUBLINGS = 2 };
static const double SUM_TOLERANCE = 1e-3;

/* Any other column is one of noise, with a value for each sample. */
#define NOISE_PREFIX "noise."

static void save_heading(const char *name, size_t count, struct archive *archive)
{
    archive_text(archive, &name, NULL);
    archive_length(archive, &count, sizeof(double));
}

static void save_real(double value, struct archive *archive)
{
    archive_bytes(archive, &value, sizeof value);
}

static void save_by_clone(const char *name, const int32_t *values, size_t nodes,
                          struct archive *archive)
{
    if (!values)
        return;
    save_heading(name, nodes, archive);
    for (size_t k = 0; k < nodes; k++)
        save_real(values[k], archive);
}

static void save_by_sample(const char *name, const double *values, size_t width, size_t samples,
                           const size_t *places, struct archive *archive)
{
    save_heading(name, samples * width, archive);
    for (size_t i = 0; i < samples * width; i++)
        save_real(values[places[i / width] * width + i % width], archive);
}

void stored_fit_save(const struct glance *glance, size_t samples, const size_t *places,
                     struct archive *archive)
{
    const struct best_fit *fit = &glance->fit;
    size_t clones = fit->clones;
    archive_size(archive, &clones, 1, FIT_MAX_CLONES);
    save_heading("log_likelihood", 1, archive);
    save_real(glance->log_likelihood, archive);
    save_by_clone("parent", fit->parent, clones + 1, archive);
    save_by_clone("doublings", fit->doublings, clones + 1, archive);
    save_by_sample("prevalence", fit->phi, clones + 1, samples, places, archive);
    for (size_t i = 0; i < fit->noise_count; i++) {
        char name[ERROR_MESSAGE_SIZE];
        text_format(name, sizeof name, NOISE_PREFIX "%s", fit->noise[i].name);
        save_by_sample(name, fit->noise[i].values, 1, samples, places, archive);
    }
    archive_text(archive, &(const char *){""}, NULL);
}

static const int32_t *load_by_clone(struct stored_fit *stored, size_t count,
                                    struct archive *archive)
{
    int32_t *values = POOL_ARRAY(&stored->pool, int32_t, stored->fit.clones + 1);
    if (!values || !archive_require(archive, count == stored->fit.clones + 1))
        return NULL;
    for (size_t k = 0; k < count; k++) {
        double value = 0;
        archive_reals(archive, &value, 1, -1, FIT_MAX_CLONES);
        values[k] = (int32_t)value;
    }
    return values;
}

static const double *load_by_sample(struct stored_fit *stored, size_t count, size_t width,
                                    size_t samples, const size_t *places, struct archive *archive)
{
    if (count != samples * width)
        archive_require(archive, false);
    double *values = POOL_ARRAY(&stored->pool, double, samples *width);
    for (size_t i = 0; values && i < samples; i++)
        archive_bytes(archive, values + places[i] * width, width * sizeof *values);
    return values;
}

void stored_fit_load(struct stored_fit *stored, size_t samples, const size_t *places,
                     struct archive *archive)
{
    struct best_fit *fit = &stored->fit;
    const size_t prefix = strlen(NOISE_PREFIX);
    archive_size(archive, &fit->clones, 1, FIT_MAX_CLONES);
    for (const char *name = ""; *archive_text(archive, &name, &stored->pool);) {
        size_t count = 0;
        archive_length(archive, &count, sizeof(double));
        if (!strcmp(name, "log_likelihood") && count == 1)
            archive_bytes(archive, &stored->log_likelihood, sizeof(double));
        else if (!strcmp(name, "parent"))
            fit->parent = load_by_clone(stored, count, archive);
        else if (!strcmp(name, "doublings"))
            fit->doublings = load_by_clone(stored, count, archive);
        else if (!strcmp(name, "prevalence"))
            fit->phi = load_by_sample(stored, count, fit->clones + 1, samples, places, archive);
        else if (!strncmp(name, NOISE_PREFIX, prefix) && fit->noise_count < FIT_MAX_NOISE_COLUMNS)
            fit->noise[fit->noise_count++] = (struct noise_column){
                name + prefix, load_by_sample(stored, count, 1, samples, places, archive)};
        else
            archive_skip(archive, count * sizeof(double));
        archive_check(archive, pool_status(&stored->pool));
    }
}

static bool are_shares(const double *phi, size_t nodes)
{
    size_t unknown = 0;
    double sum = 0;
    for (size_t k = 0; k < nodes; k++) {
        unknown += isnan(phi[k]) != 0;
        sum += phi[k] < 0 ? NAN : phi[k];
    }
    return unknown == nodes || fabs(sum - 1) < SUM_TOLERANCE;
}

bool stored_fit_is_sound(const struct best_fit *fit, const struct problem *problem)
{
    const size_t nodes = fit->clones + 1, given = (size_t)problem->settings->clones;
    bool sound = fit->phi && (given ? fit->clones == given
                                    : fit->clones <= (size_t)problem->settings->max_clones);
    for (size_t k = 1; k < nodes; k++) {
        sound &= !fit->parent || (fit->parent[k] >= 0 && (size_t)fit->parent[k] < nodes);
        sound &= !fit->doublings || (fit->doublings[k] >= 0 && fit->doublings[k] <= MOST_DOUBLINGS);
    }
    for (size_t s = 0; sound && s < problem->tumour->sample_count; s++)
        sound = are_shares(fit->phi + s * nodes, nodes);
    return sound && (!fit->doublings || fit->doublings[0] == 0) &&
           (!fit->parent || (fit->parent[0] == -1 && tree_is_valid(nodes, fit->parent)));
}
