#include "clones/survey.h"

#include "clones/constants.h"
#include "numeric/vector.h"

#include <string.h>

enum { POWER_STEPS = 8 };

/* A removal that seems to cost more nats than this, and one for each sample, is tried only if the
 * cluster has so few sites that a hidden event might explain them. */
static const double DEAR = 60, FEW_SITES = 30;

/* Seeds fall on the sites that are well explained as often as on so many strays. */
static const double ANY_SITE = 20;

void survey_init(struct survey *survey, const struct evidence *evidence, struct pool *pool)
{
    const size_t sites = evidence->fitted_sites, samples = evidence->samples;
    centres_init(&survey->centres, evidence, pool);
    survey->prevalence = POOL_ARRAY(pool, float, sites *samples);
    survey->residual = POOL_ARRAY(pool, float, sites *samples);
    survey->cluster = POOL_ARRAY(pool, int16_t, sites);
    survey->need = POOL_ARRAY(pool, double, sites);
    survey->axis = POOL_ARRAY(pool, double, TREE_MAX_NODES *samples);
}

/* The residuals are whitened: less the part of the site's bias that makes them independent. */
static void measure_site(struct survey *survey, const struct point *point,
                         const struct tract_posterior *posterior, size_t i, size_t state,
                         const struct genotype *genotype, bool explained)
{
    const size_t samples = point->fit->samples, at = (posterior->tract->first + i) * samples;
    const struct mixture *mixture = posterior->mixture[state];
    const float *counts = (posterior->loose[state][i] > 0.5F ? mixture->reads->loose_counts
                                                             : mixture->reads->counts) +
                          posterior->sites.site[i] * mixture->reads->width;
    const size_t column = (size_t)(genotype - mixture->genotypes);
    float g = 0, h = 0;
    for (size_t s = 0; s < samples; s++) {
        const float vaf = mixture_shares(mixture, s)[column], depth = counts[samples + s];
        const double total = total_copies(point->fit, posterior->tract->normal_copies,
                                          &posterior->shortlist->listed->state,
                                          posterior->shortlist->real_copies, s, point_x(point, s));
        const int32_t copies =
            explained && state == 0 && genotype->cluster && genotype->copies ? genotype->copies : 1;
        survey->prevalence[at + s] =
            counts[s] > 1 ? counts[s] / depth * (float)total / (float)copies : 0;
        g += counts[s] - depth * vaf;
        h += depth * vaf * (1 - vaf);
    }
    const float sd = bias_sd(point->fit->clean);
    const float bias = g / (h + 1e-6F) * (1 - 1 / sqrtf(1 + h * sd * sd));
    for (size_t s = 0; s < samples; s++) {
        const float vaf = mixture_shares(mixture, s)[column], depth = counts[samples + s];
        const float variance = depth * vaf * (1 - vaf);
        survey->residual[at + s] =
            (counts[s] - depth * vaf - variance * bias) / sqrtf(variance + 0.5F);
    }
}

static void visit(void *context, const struct point *point, const struct tract_posterior *posterior)
{
    struct survey *survey = context;
    const struct evidence *evidence = point->evidence;
    const double usual = log((double)point->fit->clusters + 1) + sqrt((double)evidence->samples),
                 anywhere = lesser(ANY_SITE / (double)evidence->fitted_sites, 0.05);

    for (size_t i = 0; i < posterior->sites.count; i++) {
        double probability[TREE_MAX_NODES];
        const double stray = posterior_clusters(posterior, i, point->fit->clusters, probability);
        const size_t cluster = vector_argmax(point->fit->clusters + 1, probability);
        const size_t at = posterior->tract->first + i, site = posterior->sites.site[i];
        const bool given = posterior->sites.label && posterior->sites.label[site] != UNKNOWN;
        const double surprise = evidence->reads.saturated[site] - posterior_best(posterior, i);
        size_t state;
        const struct genotype *genotype =
            posterior_genotype(posterior, i, (int32_t)cluster, &state);
        measure_site(survey, point, posterior, i, state, genotype, probability[cluster] > stray);
        survey->cluster[at] = (int16_t)(given || probability[cluster] < stray ? 0 : cluster);
        survey->need[at] =
            given ? 0 : anywhere + stray + probability[0] + clamp(surprise - usual, 0, 10);
    }
}

/* One step of the power method for every cluster at once. Leaves each axis a unit vector, and the
 * sum of squares along it in `spread`. */
static void sharpen_axes(struct survey *survey, size_t clusters, double *next)
{
    const struct evidence *evidence = survey->centres.evidence;
    const size_t samples = evidence->samples;
    memset(next, 0, (clusters + 1) * samples * sizeof *next);
    for (size_t i = 0; i < evidence->fitted_sites; i++) {
        const float *residual = survey->residual + i * samples;
        const size_t first = (size_t)survey->cluster[i] * samples;
        double along = 0;
        for (size_t s = 0; s < samples; s++)
            along += residual[s] * survey->axis[first + s];
        for (size_t s = 0; s < samples; s++)
            next[first + s] += clamp(along, -4, 4) * residual[s];
    }
    for (size_t k = 1; k <= clusters; k++) {
        survey->spread[k] =
            sqrt(vector_dot(ISA_BASELINE, samples, next + k * samples, next + k * samples));
        for (size_t s = 0; s < samples; s++)
            survey->axis[k * samples + s] = next[k * samples + s] / (survey->spread[k] + 1e-9);
    }
}

/* Noise alone spreads n sites over d samples by (sqrt(n) + sqrt(d))^2 along the widest axis. */
static void find_splits(struct survey *survey, const struct fit *fit, double *scratch)
{
    const size_t samples = fit->samples;
    for (size_t i = 0; i < (fit->clusters + 1) * samples; i++)
        survey->axis[i] = 1 + sin(3 * (double)i);
    for (int step = 0; step < (samples > 1 ? POWER_STEPS : 2); step++)
        sharpen_axes(survey, fit->clusters, scratch);
    for (size_t k = 1; k <= fit->clusters; k++) {
        const double sites = fit->cluster[k].weight + 1e-3,
                     *mean = survey->centres.mean + k * samples;
        const double *variance = survey->centres.variance + k * samples;
        const double reach = sqrt(clamp(survey->spread[k] / sites - 1, 0.5, 4));
        double present = 0;
        for (size_t s = 0; s < samples; s++) {
            survey->axis[k * samples + s] *= reach * sqrt(variance[s] * sites);
            present += mean[s] * mean[s] > 4 * variance[s];
        }
        survey->spread[k] =
            (survey->spread[k] - pow(sqrt(sites) + sqrt(greater(present - 1, 0)), 2)) / 2;
    }
}

/* Lists the clusters whose value is not -INFINITY, the highest first. Spoils the values. */
static size_t rank(size_t clusters, double *value, size_t *order)
{
    size_t count = 0;
    value[0] = -INFINITY;
    for (size_t k; (k = vector_argmax(clusters + 1, value)); value[k] = -INFINITY)
        order[count++] = k;
    return count;
}

/* A lower cluster can found only if the present founder's sites are then strays, or its own on
 * several copies. So those must be few, or it must be large and not far below. */
static bool could_found(const struct centres *centres, const struct fit *fit, size_t k)
{
    const double ours = fit->cluster[k].weight, theirs = fit->cluster[FOUNDER].weight;
    const double least = theirs < FEW_SITES / 3 || theirs < ours / 10 ? 0.2
                         : ours > theirs / 5                          ? 0.35
                                                                      : 1;
    for (size_t s = 0; !centres_is_empty(centres, fit, FOUNDER) && s < fit->samples; s++) {
        const double reach =
            centres->mean[k * fit->samples + s] + 2 * sqrt(centres->variance[k * fit->samples + s]);
        if (reach < least * centres->mean[FOUNDER * fit->samples + s])
            return false;
    }
    return true;
}

static void rank_moves(struct survey *survey, const struct fit *fit)
{
    double value[TREE_MAX_NODES];
    struct removal plans[TREE_MAX_NODES];
    size_t order[TREE_MAX_NODES];
    for (size_t k = 1; k <= fit->clusters; k++) {
        plans[k] = prune_plan(&survey->centres, fit, k);
        const bool may_gain =
            plans[k].cost < DEAR + (double)fit->samples + 2 * survey->centres.overlap_penalty ||
            fit->cluster[k].weight < FEW_SITES || survey->centres.events[k] >= 1;
        value[k] = may_gain ? -plans[k].cost : -INFINITY;
    }
    survey->removal_count = rank(fit->clusters, value, order);
    for (size_t j = 0; j < survey->removal_count; j++)
        survey->removals[j] = plans[order[j]];
    for (size_t k = 1; k <= fit->clusters; k++)
        value[k] = fit->cluster[k].weight >= 2 && survey->spread[k] > -fit->cluster[k].weight / 3
                       ? survey->spread[k]
                       : -INFINITY;
    survey->split_count = rank(fit->clusters, value, survey->splits);
    for (size_t k = 1; k <= fit->clusters; k++)
        value[k] =
            k != FOUNDER && fit->cluster[k].weight >= 0.5 && could_found(&survey->centres, fit, k)
                ? vector_sum(ISA_BASELINE, fit->samples, survey->centres.mean + k * fit->samples)
                : -INFINITY;
    survey->rival_count = rank(fit->clusters, value, survey->rivals);
}

void survey_take(struct survey *survey, struct worker *worker, const struct fit *fit)
{

    expect(
        &worker->expectation, fit,
        (struct expect_options){.relist = true, .losses = true, .visit = visit, .context = survey});
    if (worker->expectation.status != CLONAL_OK)
        return;
    centres_measure(&survey->centres, &worker->expectation);
    find_splits(survey, fit, worker->centres.mean);
    rank_moves(survey, fit);
}
