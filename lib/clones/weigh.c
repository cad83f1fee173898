#include "clones/weigh.h"

#include <string.h>

static SIMD_BODY void take_logs_body(size_t count, const float *shift, float *values)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = shift[i] + logf(values[i]);
}
static SIMD_KERNEL(take_logs, (size_t count, const float *shift, float *values),
                   (count, shift, values))

/* A tail's top follows the copy number of the tract's leading state. */
static void weigh_strays(const struct point *point, struct tract_posterior *posterior)
{
    const struct evidence *evidence = point->evidence;
    const struct shortlist *shortlist = posterior->shortlist;
    float scale[TRACT_MAX_SITES];
    for (size_t s = 0; s < evidence->samples; s++)
        posterior->stray_prior[s].first = UNKNOWN;
    for (size_t i = 0; i < posterior->sites.count; i++) {
        const struct stray *stray = &evidence->strays[posterior->sites.site[i]];
        const size_t s = (size_t)stray->sample;
        if (posterior->stray_prior[s].first == UNKNOWN) {
            const double *x = point_x(point, s);
            const double total =
                total_copies(point->fit, posterior->tract->normal_copies, &shortlist->listed->state,
                             shortlist->real_copies, s, x);
            posterior->stray_prior[s] =
                stray_prior(point->fit, s, x[0] / total, point->stray_weight, point->total_weight);
        }
        posterior->log_stray[i] = stray_likelihood(stray, &posterior->stray_prior[s]);
        scale[i] = stray->log_scale;
    }
    take_logs(evidence->isa, posterior->sites.count, scale, posterior->log_stray);
}

void weigh_tract(struct scratch *scratch, const struct point *point)
{
    struct tables *tables = &scratch->tables;
    struct tract_posterior *posterior = &scratch->posterior;
    const struct shortlist *shortlist = posterior->shortlist;
    size_t table[SHORTLIST_SIZE], columns = 0;
    tables_tidy(tables);
    for (size_t j = 0; j < shortlist->count; j++) {
        const struct state_key key =
            state_key(posterior->tract, shortlist, &shortlist->listed[j].state);
        table[j] = tables_find(tables, point, &key);
    }
    for (size_t j = 0; j < shortlist->count && tables->status == CLONAL_OK; j++)
        columns += (posterior->mixture[j] = tables_mixture(tables, table[j]))->stride;
    float *rows = floats_room(
        &scratch->rows, columns * (posterior->sites.count + MIXTURE_SPARE_ROWS), &tables->status);
    if (!rows)
        return;
    weigh_strays(point, posterior);
    for (size_t j = 0; j < shortlist->count; j++) {
        posterior->rows[j] = rows;
        mixture_weigh(point->evidence->isa, posterior->mixture[j], &posterior->sites,
                      posterior_given(posterior, j));
        rows += posterior->mixture[j]->stride * posterior->sites.count;
    }
}

float posterior_best(const struct tract_posterior *posterior, size_t site)
{
    float best = posterior->log_likelihood[0][site];
    for (size_t j = 1; j < posterior->shortlist->count; j++)
        best =
            best > posterior->log_likelihood[j][site] ? best : posterior->log_likelihood[j][site];
    return best;
}

double posterior_stray(const struct tract_posterior *posterior, size_t site)
{
    float sum = 0;
    for (size_t j = 0; j < posterior->shortlist->count; j++) {
        const struct mixture *mixture = posterior->mixture[j];
        sum +=
            posterior->state[j][site] * posterior->rows[j][site * mixture->stride + mixture->count];
    }
    return sum;
}

double posterior_share(const struct point *point, const struct tract_posterior *posterior,
                       size_t state, const struct genotype *genotype, size_t sample, double *total)
{
    const struct state *listed = &posterior->shortlist->listed[state].state;
    const float *real = posterior->shortlist->real_copies;
    const double *x = point_x(point, sample);
    *total = total_copies(point->fit, posterior->tract->normal_copies, listed, real, sample, x);
    return genotype_mixed_copies(genotype, listed, real, sample, x, x[fit_normal(point->fit)]) /
           *total;
}

double posterior_clusters(const struct tract_posterior *posterior, size_t site, size_t clusters,
                          double *probability)
{
    memset(probability, 0, (clusters + 1) * sizeof *probability);
    for (size_t j = 0; j < posterior->shortlist->count; j++) {
        const struct mixture *mixture = posterior->mixture[j];
        const float *row = posterior->rows[j] + site * mixture->stride;
        for (size_t g = 0; posterior->state[j][site] > 0 && g < mixture->count; g++)
            probability[mixture->genotypes[g].cluster] +=
                (double)posterior->state[j][site] * row[g];
    }
    return posterior_stray(posterior, site);
}

const struct genotype *posterior_genotype(const struct tract_posterior *posterior, size_t site,
                                          int32_t cluster, size_t *state)
{
    const struct genotype *best = NULL;
    double highest = -1;
    for (size_t j = 0; j < posterior->shortlist->count; j++) {
        const struct mixture *mixture = posterior->mixture[j];
        for (size_t g = 0; g < mixture->count; g++) {
            const double probability =
                (double)posterior->state[j][site] * posterior->rows[j][site * mixture->stride + g];
            if (mixture->genotypes[g].cluster == cluster && probability > highest) {
                highest = probability;
                best = &mixture->genotypes[g];
                *state = j;
            }
        }
    }
    return best;
}
