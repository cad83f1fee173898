#include "clones/moves.h"

#include "clones/constants.h"
#include "clones/copy_number/proposals.h"
#include "clones/given.h"
#include "numeric/vector.h"

#include <string.h>

enum {
    MOST_REMOVALS = 8,
    MOST_SPLITS = 3,
    MOST_FOUNDERS = 3,
    SEEDINGS = 2,
    TAIL_DEPTHS = 4,
    MOST_PROPOSALS = 24
};
/* Past so many clusters, pruning does what single moves would. */
enum { MANY_CLUSTERS = 50 };
enum { LEAST_SEEDS = 3, MOST_SEEDS = 40, FREE_STEPS = 6, HIGHEST_SITES = 3 };

/* A move is given up once its log-likelihood trails by more than it could save in prior: so many
 * nats, and so many for each sample. */
static const double HOPELESS = 30, HOPELESS_EACH = 3;

/* A split that trails by more nats than this is kept as a rival, and not pursued. */
static const double NEAR = 3;

/* Of a dropped cluster's sites, so many are offered to the artefacts too. */
static const double FEW_ARTEFACTS = 20;

size_t moves_list(const struct survey *survey, const struct fit *fit, bool open, struct move *moves)
{
    const struct evidence *evidence = survey->centres.evidence;
    const bool measured = evidence_is_measured(evidence);
    const bool reroots = evidence->fitted_sites && given_founders(evidence->problem) == 0;
    const bool free_sites =
        !open && vector_sum(evidence->isa, evidence->fitted_sites, survey->need) > 0;
    const size_t counts[MOVE_KINDS] = {
        [MOVE_GRAFT] = open || fit->clusters > fit->clones,
        [MOVE_NOISE] = evidence->fitted_sites && !open,
        [MOVE_REMOVE] =
            open ? 0
                 : fewer(survey->removal_count, fit->clusters > MANY_CLUSTERS ? 2 : MOST_REMOVALS),
        [MOVE_TAILS] = free_sites ? TAIL_DEPTHS : 0,
        [MOVE_NO_TAILS] = free_sites && fit->clusters > 1,
        [MOVE_SEED] = free_sites ? SEEDINGS : 0,
        [MOVE_SPLIT] = free_sites ? fewer(survey->split_count, MOST_SPLITS) : 0,
        [MOVE_FOUNDER] = reroots
                             ? fewer(survey->rival_count,
                                     measured || fit->clusters > MANY_CLUSTERS ? 1 : MOST_FOUNDERS)
                             : 0,
        [MOVE_EMPTY_FOUNDER] = reroots && !measured &&
                               (fit->clusters > fit->clones ||
                                (fit->clones > 2 && fit->cluster[FOUNDER].weight < 3)) &&
                               !centres_is_empty(&survey->centres, fit, FOUNDER),
        [MOVE_RAISE] = reroots && !measured ? free_sites + (fit->cluster[0].weight >= 0.5) : 0,
        [MOVE_HALVE] = reroots && !measured && !open && evidence->ploidy[0] >= GAINED_PLOIDY,

        [MOVE_COPY_NUMBER] = measured && !open ? fewer(proposal_count(fit), MOST_PROPOSALS) : 0};
    size_t count = 0;
    for (size_t rank = 0; rank < MOST_PROPOSALS; rank++)
        for (int kind = 0; kind < MOVE_KINDS; kind++)
            if (rank < counts[kind])
                moves[count++] = (struct move){(enum move_kind)kind, rank};
    return count;
}

static void add_seeds(const struct survey *survey, struct rng *rng, struct fit *fit)
{
    const size_t sites = survey->centres.evidence->fitted_sites, samples = fit->samples;
    const size_t seeds = fewer(fewer(LEAST_SEEDS + fit->clusters / 2, MOST_SEEDS), sites);
    const double weight = greater((double)sites / (double)(4 * (fit->clusters + seeds)), 1);
    size_t taken[MOST_SEEDS], count = 0;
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

/* Returns whether any seed has taken. */
static bool seed_clusters(const struct survey *survey, struct worker *worker, struct rng *rng,
                          struct fit *fit)
{
    const struct evidence *evidence = survey->centres.evidence;
    const size_t before = fit->clusters;
    const double log_likelihood = fit->log_likelihood;
    add_seeds(survey, rng, fit);
    refine(worker, fit, FREE_STEPS, -INFINITY);
    const size_t kept = fit->clusters - prune(&worker->centres, fit, least_clusters(evidence),
                                              most_clusters(evidence));
    return kept > before ||
           (before == most_clusters(evidence) && fit->log_likelihood > log_likelihood + NEAR);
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
}

/* The first split takes along every other that seems to gain. */
static void split_clusters(const struct survey *survey, struct centres *centres, struct fit *fit,
                           size_t rank)
{
    const size_t clusters = fit->clusters;
    for (size_t j = rank; j < survey->split_count && fit->clusters < FIT_MAX_CLUSTERS; j++)
        if (j == rank ||
            (rank == 0 && clusters > MOST_REMOVALS && survey->spread[survey->splits[j]] > 3))
            split(survey, centres, fit, survey->splits[j]);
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

/* Drops every private cluster under this cancer cell fraction. Returns whether one was
 * over half of it, or it is the least that is tried. */
static bool leave_to_tails(struct centres *centres, struct fit *fit, double ccf)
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

/* Returns whether they held enough sites to bend a cluster. */
static bool close_tails(struct fit *fit)
{
    double held = fit->stray_weight[STRAY_RECURRENT] + fit->stray_weight[STRAY_PRIVATE];
    fit->stray_weight[STRAY_RECURRENT] = fit->stray_weight[STRAY_PRIVATE] = 0;
    for (size_t s = 0; s < fit->samples; s++) {
        held += fit->sample[s].tail_weight;
        fit->sample[s].tail_weight = 0;
    }
    return held > FEW_ARTEFACTS;
}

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
            vector_sum(ISA_BASELINE, samples, centres->mean + k * samples) > 1.05 * height)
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

/* Adds a cluster at the sites that stand highest above the founder in every sample. */
static size_t seed_highest(const struct survey *survey, struct fit *fit)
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
    return k;
}

/* In a sample of tumour cells alone, truncal mutations look like germline variants. */
static size_t claim_germline(struct centres *centres, struct fit *fit)
{
    const size_t k = fit_add_cluster(fit, fit->cluster[0].weight);
    fit->cluster[0].weight = centres->events[k] = centres->loss[k] = 0;
    for (size_t s = 0; s < fit->samples; s++) {
        centres->mean[k * fit->samples + s] =
            (2 + (centres->evidence->ploidy[s] - 2) * fit_purity(fit, s)) /
            centres->evidence->ploidy[s];
        centres->variance[k * fit->samples + s] = 1e-4;
    }
    return k;
}

/* Returns whether the fit and the worker's centres are ready to settle. */
static bool change(struct move move, const struct survey *survey, const struct fit *base,
                   struct worker *worker, struct rng *rng, double rival, struct fit *fit)
{
    struct centres *centres = &worker->centres;
    switch (move.kind) {
    case MOVE_GRAFT:
        centres_graft(centres, fit, false);
        refine(worker, fit, FREE_STEPS, -INFINITY);
        break;
    case MOVE_NOISE:
        fit->loose_share = fit->loose_share > 0 ? 0 : LOOSE_SHARE;
        refine(worker, fit, FREE_STEPS, rival);
        return isfinite(fit->score);
    case MOVE_REMOVE:
        prune_apply(centres, fit, survey->removals[move.rank]);
        break;
    case MOVE_TAILS:
        if (!leave_to_tails(centres, fit, 1 / (double)(1 << move.rank)))
            return false;
        centres_graft(centres, fit, true);
        refine(worker, fit, FREE_STEPS, rival - HOPELESS);
        return isfinite(fit->score);
    case MOVE_NO_TAILS:
        return close_tails(fit);
    case MOVE_SEED:
        return seed_clusters(survey, worker, rng, fit);
    case MOVE_SPLIT:
        split_clusters(survey, centres, fit, move.rank);
        centres_graft(centres, fit, true);
        refine(worker, fit, 2 * FREE_STEPS, base->log_likelihood);
        return fit->score > base->score - NEAR ||
               (isfinite(fit->score) && fit->clusters > base->clusters + 1);
    case MOVE_FOUNDER:
        trade_with_founder(centres, fit, survey->rivals[move.rank]);
        follow_purity(centres, fit);
        break;
    case MOVE_EMPTY_FOUNDER:
        empty_founder(centres, fit);
        break;
    case MOVE_RAISE: {
        const bool germline = move.rank == 0 && fit->cluster[0].weight >= 0.5;
        const size_t k = germline ? claim_germline(centres, fit) : seed_highest(survey, fit);
        if (!germline)
            refine(worker, fit, 2, -INFINITY);
        if (fit->cluster[k].weight < 0.5)
            return false;
        trade_with_founder(centres, fit, k);
        follow_purity(centres, fit);
        break;
    }
    case MOVE_HALVE:
        vector_scale(ISA_BASELINE, fit->samples, 0.5, centres->mean + FOUNDER * fit->samples);
        fit->cluster[FOUNDER].early = 0.8;
        follow_purity(centres, fit);
        break;

    case MOVE_COPY_NUMBER:
        if (!proposal_make(worker->expectation.measured, move.rank, fit))
            return false;
        refine(worker, fit, FREE_STEPS, -INFINITY);
        break;
    default:
        break;
    }
    return true;
}

void move_make(struct move move, const struct survey *survey, const struct fit *base,
               struct worker *worker, struct rng *rng, struct fit *fit)
{
    double rival = base->log_likelihood - HOPELESS - HOPELESS_EACH * (double)base->samples -
                   centres_overlap_penalty(&survey->centres);
    for (size_t k = base->clones + 1; k <= base->clusters; k++)
        rival -= OFF_TREE_SITE_PENALTY * base->cluster[k].weight;
    fit_copy(fit, base);
    centres_copy(&worker->centres, &survey->centres, base->clusters);
    const bool changed =
        base->clusters < FIT_MAX_CLUSTERS && change(move, survey, base, worker, rng, rival, fit);
    const bool stands = move.kind == MOVE_SPLIT && fit->clusters > base->clusters &&
                        fit->clusters <= most_clusters(survey->centres.evidence);
    if (changed || !stands)
        fit->score = -INFINITY;
    if (changed)
        settle(worker, fit, isfinite(base->score) ? rival : -INFINITY);
    if (!worker->expectation.ignores_labels &&
        !given_is_obeyed(survey->centres.evidence->problem, fit))
        fit->score = -INFINITY;
}

void move_grow_mixture(const struct survey *survey, struct worker *worker, struct rng *rng,
                       struct fit *fit)
{
    struct centres *centres = &worker->centres;
    if (vector_sum(ISA_BASELINE, centres->evidence->fitted_sites, survey->need) > 0)
        add_seeds(survey, rng, fit);
    refine(worker, fit, FREE_STEPS, -INFINITY);
    if (worker->expectation.status != CLONAL_OK)
        return;
    prune(centres, fit, 1, FIT_MAX_CLUSTERS - MOST_SEEDS);
    centres_place(centres, fit);
    fit_arrange(fit);
}
