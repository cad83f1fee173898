#include "clones/founders.h"

#include "clones/constants.h"
#include "numeric/vector.h"

#include <string.h>

enum { HIGHEST_SITES = 3 };

/* A cluster with this multiple of the founder's cells is no clone. */
static const double ABOVE_FOUNDER = 1.05;

/* A second lineage has at least this share of the first one's mutations. */
static const double LEAST_LINEAGE = 0.05;

static void swap_reals(double *a, double *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

/* The founder's centre has moved, and so has the purity. The other centres keep their VAFs, and
 * those above the founder are left to its multiplicities and to the germline. */
static void follow_purity(struct centres *centres, struct fit *fit)
{
    const struct evidence *evidence = centres->evidence;
    const size_t samples = fit->samples;
    for (size_t s = 0; s < samples && !evidence_is_measured(evidence); s++) {
        const double gained = evidence->ploidy[s] - 2, before = 2 + gained * fit_purity(fit, s);
        const double vaf = centres->mean[FOUNDER * samples + s] / before;
        const double purity = lesser(2 * vaf / greater(1 - vaf * gained, 0.1), 1);
        for (size_t k = 1; k <= fit->clusters; k++)
            centres->mean[k * samples + s] *= (2 + gained * purity) / before;
    }
    const double height = vector_sum(ISA_BASELINE, samples, centres->mean + FOUNDER * samples);
    for (size_t k = FOUNDER + 1; k <= fit->clusters; k++)
        if (fit->cluster[k].label == UNKNOWN && fit->parent[k] != REMOVED &&
            vector_sum(ISA_BASELINE, samples, centres->mean + k * samples) > ABOVE_FOUNDER * height)
            prune_apply(centres, fit, (struct removal){.cluster = k});
}

/* A cluster trades its mutations with the founder, and leaves the tree with them. */
static void trade_with_founder(struct centres *centres, struct fit *fit, size_t k)
{
    const size_t samples = fit->samples;
    struct cluster *founder = &fit->cluster[FOUNDER], *other = &fit->cluster[k];
    const int32_t label = founder->label;
    swap_reals(centres->mean + FOUNDER * samples, centres->mean + k * samples, samples);
    swap_reals(centres->variance + FOUNDER * samples, centres->variance + k * samples, samples);
    swap_reals(&centres->loss[FOUNDER], &centres->loss[k], 1);
    swap_reals(&founder->weight, &other->weight, 1);
    founder->early = FOUNDER_EARLY_SHARE;
    founder->label = other->label;
    other->label = label;
    for (size_t j = FOUNDER + 1; j <= fit->clusters; j++)
        fit->parent[j] = j == k || fit->parent[j] == (int32_t)k ? FOUNDER : fit->parent[j];
}

void found_on(struct centres *centres, struct fit *fit, size_t cluster)
{
    trade_with_founder(centres, fit, cluster);
    follow_purity(centres, fit);
}

void found_on_two_copies(struct centres *centres, struct fit *fit)
{
    vector_scale(ISA_BASELINE, fit->samples, 0.5, centres->mean + FOUNDER * fit->samples);
    fit->cluster[FOUNDER].early = 1 - LATER_EARLY_SHARE;
    follow_purity(centres, fit);
}

static void empty_founder(struct centres *centres, struct fit *fit)
{
    const size_t samples = fit->samples, k = fit_add_cluster(fit, 0);
    memcpy(centres->mean + k * samples, centres->mean + samples, samples * sizeof(double));
    memcpy(centres->variance + k * samples, centres->variance + samples, samples * sizeof(double));
    centres->events[k] = centres->loss[k] = 0;
    trade_with_founder(centres, fit, k);
    for (size_t j = FOUNDER + 1; j < k; j++)
        fit->parent[j] = fit->parent[j] == FOUNDER ? (int32_t)k : fit->parent[j];
}

bool found_on_nothing(struct centres *centres, struct fit *fit)
{
    size_t lineages = 0;
    empty_founder(centres, fit);
    centres_begin_walk(centres, fit);
    walk_climb(&centres->walk);
    for (size_t k = FOUNDER + 1; k <= fit->clusters; k++)
        lineages += centres->walk.parent[k] == FOUNDER &&
                    fit->cluster[k].weight > LEAST_LINEAGE * fit->cluster[fit->clusters].weight;
    return lineages > 1;
}

void seed_highest(const struct survey *survey, struct fit *fit)
{
    const size_t sites = survey->centres.evidence->fitted_sites, samples = fit->samples;
    const size_t count = fewer(HIGHEST_SITES, sites), k = fit_add_cluster(fit, (double)count);
    double ceiling = INFINITY;
    for (size_t taken = 0; taken < count; taken++) {
        double highest = -INFINITY;
        size_t best = 0;
        for (size_t i = 0; i < sites; i++) {
            double height = INFINITY;
            for (size_t s = 0; s < samples; s++)
                height = lesser(height, (survey->prevalence[i * samples + s] + 0.01) /
                                            (fit_purity(fit, s) + 0.01));
            if (height < ceiling && height > highest) {
                highest = height;
                best = i;
            }
        }
        ceiling = highest;
        for (size_t s = 0; s < samples; s++)
            fit_phi(fit, s)[k] += lesser(survey->prevalence[best * samples + s], 2) / (double)count;
    }
}

void found_on_germline(struct centres *centres, struct fit *fit)
{
    const size_t k = fit_add_cluster(fit, fit->cluster[0].weight);
    fit->cluster[0].weight = centres->events[k] = centres->loss[k] = 0;
    for (size_t s = 0; s < fit->samples; s++) {
        centres->mean[k * fit->samples + s] =
            (2 + (centres->evidence->ploidy[s] - 2) * fit_purity(fit, s)) /
            centres->evidence->ploidy[s];
        centres->variance[k * fit->samples + s] = 1e-4;
    }
    found_on(centres, fit, k);
}
