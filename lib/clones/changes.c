#include "clones/changes.h"

#include "clones/constants.h"
#include "data/dataset.h"
#include "numeric/vector.h"

enum { MOST_REMOVALS = 8, MOST_SPLITS = 3, LEAST_SEEDS = 3 };

/* In nats: a cluster that seems to gain so much by a split is split along with others. */
static const double SPLIT_GAIN = 3;

/* Of a dropped cluster's sites, so many are offered to the artefacts too. */
static const double FEW_ARTEFACTS = 20;

/* The clusters that seem to gain by a split, if there are so many that they are split at once. */
static size_t split_together(const struct survey *survey, const struct fit *fit)
{
    size_t count = 0;
    while (count < survey->split_count && survey->spread[survey->splits[count]] > SPLIT_GAIN)
        count++;
    return count > 1 && fit->clusters > MOST_REMOVALS ? count : 0;
}

/* Among many clusters, the cheapest go several at a time: a quarter, an eighth and so on. */
static size_t removal_batches(const struct survey *survey)
{
    size_t count = 0;
    while (survey->removal_count >> (count + 2) >= 4)
        count++;
    return count;
}

size_t split_count(const struct survey *survey, const struct fit *fit)
{
    return (split_together(survey, fit) > 0) + fewer(survey->split_count, MOST_SPLITS);
}

size_t removal_count(const struct survey *survey)
{
    return removal_batches(survey) + fewer(survey->removal_count, MOST_REMOVALS);
}

void add_seeds(const struct survey *survey, struct rng *rng, struct fit *fit)
{
    const size_t sites = survey->centres.evidence->fitted_sites, samples = fit->samples;
    const size_t seeds = fewer(fewer(LEAST_SEEDS + fit->clusters / 2, MOST_SEEDS), sites);
    const double weight = greater((double)sites / (double)(4 * (fit->clusters + seeds)), 1);
    size_t taken[MOST_SEEDS], count = 0;
    if (vector_sum(ISA_BASELINE, sites, survey->need) == 0)
        return;
    for (size_t draw = 0; draw < 3 * seeds && count < seeds && fit->clusters < FIT_MAX_CLUSTERS;
         draw++) {
        const size_t site = taken[count] = rng_choose(rng, survey->need, sites);
        size_t first = 0;
        while (taken[first] != site)
            first++;
        if (first < count)
            continue;
        const size_t k = fit_add_cluster(fit, weight);
        count++;
        for (size_t s = 0; s < samples; s++)
            fit_phi(fit, s)[k] = lesser(survey->prevalence[site * samples + s], 2);
    }
}

static void split(const struct survey *survey, struct centres *centres, struct fit *fit, size_t k)
{
    const size_t samples = fit->samples, twin = fit_add_cluster(fit, fit->cluster[k].weight /= 2);
    const double *axis = survey->axis + k * samples;
    const double sign = vector_sum(ISA_BASELINE, samples, axis) > 0 ? 1 : -1;
    for (size_t s = 0; s < samples; s++) {
        double *mean = centres->mean + s, *variance = centres->variance + s;
        mean[twin * samples] = greater(mean[k * samples] - sign * axis[s], 0);
        mean[k * samples] = greater(mean[k * samples] + sign * axis[s], 0);
        variance[twin * samples] = variance[k * samples] *= 2;
    }
    centres->events[twin] = 0;
    centres->on_gains[twin] = centres->on_gains[k];
    /* Of the mutations that preceded a cluster's gains, some may have come with its twin. */
    if ((k == FOUNDER || fit->cluster[k].has_own_gains) &&
        centres->evidence->gained_share >= GAINED_SHARE)
        fit->cluster[twin].has_own_gains = true;
}

void split_clusters(const struct survey *survey, struct centres *centres, struct fit *fit,
                    size_t rank)
{
    const size_t together = split_together(survey, fit), first = rank - (together && rank);
    const size_t end = together && rank == 0 ? together : first + 1;
    for (size_t j = first; j < end && fit->clusters < FIT_MAX_CLUSTERS; j++)
        split(survey, centres, fit, survey->splits[j]);
}

void remove_clusters(const struct survey *survey, struct centres *centres, struct fit *fit,
                     size_t rank)
{
    const size_t batches = removal_batches(survey);
    if (rank >= batches)
        prune_apply(centres, fit, survey->removals[rank - batches]);
    for (size_t j = 0; rank < batches && j < survey->removal_count >> (rank + 2); j++)
        prune_apply(centres, fit, prune_plan(centres, fit, survey->removals[j].cluster));
}

/* The one sample in which a cluster stands above the detection limit, or else `samples`. */
static size_t private_sample(const struct centres *centres, size_t k)
{
    const size_t samples = centres->evidence->samples;
    size_t home = samples;
    for (size_t s = 0; s < samples; s++) {
        if (centres->mean[k * samples + s] < centres->evidence->reads.sample[s].limit_vaf / 2)
            continue;
        if (home < samples)
            return samples;
        home = s;
    }
    return home;
}

bool leave_to_tails(struct centres *centres, struct fit *fit, double ccf)
{
    bool any = false;
    for (size_t k = FOUNDER + 1; k <= fit->clusters; k++) {
        const size_t s = private_sample(centres, k);
        if (s == fit->samples || fit->cluster[k].label != UNKNOWN || centres->events[k] >= 1 ||
            centres->mean[k * fit->samples + s] > ccf * fit_purity(fit, s))
            continue;
        fit->sample[s].tail_weight += fit->cluster[k].weight;
        fit->sample[s].tail_top = ccf < 1 ? USUAL_TAIL_TOP : TAIL_TOPS - 1;
        fit->stray_weight[STRAY_PRIVATE] += lesser(fit->cluster[k].weight, FEW_ARTEFACTS);
        prune_apply(centres, fit, (struct removal){.cluster = k});
        any |= centres->mean[k * fit->samples + s] > ccf / 2 * fit_purity(fit, s) || ccf < 0.2;
    }
    return any;
}

/* Adds a cluster at the strays that are strongest in one sample, if there are several. */
static void seed_strays(const struct survey *survey, struct fit *fit, size_t s)
{
    const struct evidence *evidence = survey->centres.evidence;
    double count = 0, sum[MAX_SAMPLES] = {0};
    for (size_t i = 0; i < evidence->fitted_sites; i++) {
        if (survey->cluster[i] || (size_t)evidence->strays[evidence->site[i]].sample != s)
            continue;
        count++;
        for (size_t t = 0; t < fit->samples; t++)
            sum[t] += survey->prevalence[i * fit->samples + t];
    }
    if (count < LEAST_SEEDS || fit->clusters == FIT_MAX_CLUSTERS)
        return;
    const size_t k = fit_add_cluster(fit, count);
    for (size_t t = 0; t < fit->samples; t++)
        fit_phi(fit, t)[k] = lesser(sum[t] / count, 2);
}

bool close_tails(const struct survey *survey, struct fit *fit)
{
    if (fit_close_tails(fit) < FEW_ARTEFACTS)
        return false;
    for (size_t s = 0; s < fit->samples; s++)
        seed_strays(survey, fit, s);
    return true;
}

bool take_own_gains(struct centres *centres, struct fit *fit)
{
    bool any = false;
    for (size_t k = FOUNDER + 1; k <= fit->clusters; k++) {
        struct cluster *cluster = &fit->cluster[k];
        if (!cluster->has_own_gains || cluster->early < 1 - LATER_EARLY_SHARE)
            continue;
        centres_scale(centres, k, 2);
        cluster->has_own_gains = false;
        cluster->early = LATER_EARLY_SHARE;
        any = true;
    }
    return any;
}

void offer_own_gains(struct fit *fit)
{
    for (struct cluster *cluster = fit->cluster + FOUNDER + 1;
         cluster <= fit->cluster + fit->clusters; cluster++) {
        cluster->early = cluster->has_own_gains ? cluster->early : LATER_EARLY_SHARE;
        cluster->has_own_gains = true;
    }
}

bool keep_used_gains(const struct fit *base, struct fit *fit)
{
    bool changed = false;
    for (size_t k = FOUNDER + 1; k <= fit->clusters; k++) {
        fit->cluster[k].has_own_gains = fit->cluster[k].early > LATER_EARLY_SHARE;
        changed |= fit->cluster[k].has_own_gains != base->cluster[k].has_own_gains;
    }
    return changed;
}
