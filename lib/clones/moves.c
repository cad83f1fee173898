#include "clones/moves.h"

#include "clones/consensus.h"
#include "clones/constants.h"
#include "clones/copy_number/proposals.h"
#include "clones/given.h"
#include "numeric/vector.h"

#include <string.h>

enum { MOST_REMOVALS = 8, MOST_SPLITS = 3, MOST_FOUNDERS = 3, SEEDINGS = 2, TAIL_DEPTHS = 4 };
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

/* The clusters that seem to gain by a split, if there are so many that they are split at once. */
static size_t split_together(const struct survey *survey, const struct fit *fit)
{
    size_t count = 0;
    while (count < survey->split_count && survey->spread[survey->splits[count]] > NEAR)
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

size_t moves_list(const struct survey *survey, const struct fit *fit, bool open, struct move *moves)
{
    const struct evidence *evidence = survey->centres.evidence;
    const bool measured = evidence_is_measured(evidence);
    const bool reroots = evidence->fitted_sites && given_founders(evidence->problem) == 0;
    const bool free_sites =
        !open && vector_sum(evidence->isa, evidence->fitted_sites, survey->need) > 0;
    const bool gained = !open && evidence->gained_share >= GAINED_SHARE;
    const size_t counts[MOVE_KINDS] = {
        [MOVE_GRAFT] = open || fit->clusters > fit->clones,
        [MOVE_NOISE] = evidence->fitted_sites && !open,
        [MOVE_REMOVE] =
            open ? 0 : removal_batches(survey) + fewer(survey->removal_count, MOST_REMOVALS),
        [MOVE_TAILS] = free_sites ? TAIL_DEPTHS : 0,
        [MOVE_NO_TAILS] = free_sites && fit->clusters > 1,
        [MOVE_SEED] = free_sites ? SEEDINGS : 0,
        [MOVE_SPLIT] =
            free_sites ? fewer(survey->split_count, MOST_SPLITS) + (split_together(survey, fit) > 0)
                       : 0,
        [MOVE_FOUNDER] = reroots
                             ? fewer(survey->rival_count,
                                     measured || fit->clusters > MANY_CLUSTERS ? 1 : MOST_FOUNDERS)
                             : 0,
        [MOVE_EMPTY_FOUNDER] = reroots && !measured &&
                               (fit->clusters > fit->clones ||
                                (fit->clones > 2 && fit->cluster[FOUNDER].weight < 3)) &&
                               !centres_is_empty(&survey->centres, fit, FOUNDER),
        [MOVE_RAISE] = reroots && !measured ? free_sites + (fit->cluster[0].weight >= 0.5) : 0,
        [MOVE_HALVE] = reroots && !measured && gained,
        [MOVE_GAINS] = gained && fit->clusters > 1 ? 2 : 0,

        [MOVE_COPY_NUMBER] = measured && !open ? fewer(proposal_count(fit), MOST_RANKS) : 0};
    size_t count = 0;
    for (size_t rank = 0; rank < MOST_RANKS; rank++)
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

static bool have_seeds_taken(struct attempt *self)
{
    const struct evidence *evidence = self->worker->centres.evidence;
    const size_t before = self->base->clusters, most = most_clusters(evidence);
    const size_t kept = self->fit.clusters -
                        prune(&self->worker->centres, &self->fit, least_clusters(evidence), most);
    return kept > before ||
           (before == most && self->fit.log_likelihood > self->base->log_likelihood + NEAR);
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

static void split_clusters(const struct survey *survey, struct centres *centres, struct fit *fit,
                           size_t rank)
{
    const size_t together = split_together(survey, fit), first = rank - (together && rank);
    const size_t end = together && rank == 0 ? together : first + 1;
    for (size_t j = first; j < end && fit->clusters < FIT_MAX_CLUSTERS; j++)
        split(survey, centres, fit, survey->splits[j]);
}

static void remove_clusters(const struct survey *survey, struct centres *centres, struct fit *fit,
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

static bool has_several_lineages(struct centres *centres, const struct fit *fit)
{
    size_t lineages = 0;
    centres_begin_walk(centres, fit);
    walk_search(&centres->walk);
    for (size_t k = FOUNDER + 1; k <= fit->clusters; k++)
        lineages += centres->walk.parent[k] == FOUNDER &&
                    fit->cluster[k].weight > 0.05 * fit->cluster[fit->clusters].weight;
    return lineages > 1;
}

/* Adds a cluster at the sites that stand highest above the founder in every sample. */
static void seed_highest(const struct survey *survey, struct fit *fit)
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

/* A cluster that is nearly all on two copies goes on one, in twice the cells. Returns whether any
 * had gains of its own. */
static bool take_own_gains(struct centres *centres, struct fit *fit)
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

static void offer_own_gains(struct fit *fit)
{
    for (struct cluster *cluster = fit->cluster + FOUNDER + 1;
         cluster <= fit->cluster + fit->clusters; cluster++) {
        cluster->early = cluster->has_own_gains ? cluster->early : LATER_EARLY_SHARE;
        cluster->has_own_gains = true;
    }
}

/* Returns whether the clusters that make use of them are not the base's. */
static bool keep_used_gains(const struct fit *base, struct fit *fit)
{
    bool changed = false;
    for (size_t k = FOUNDER + 1; k <= fit->clusters; k++) {
        fit->cluster[k].has_own_gains = fit->cluster[k].early > LATER_EARLY_SHARE;
        changed |= fit->cluster[k].has_own_gains != base->cluster[k].has_own_gains;
    }
    return changed;
}

static bool make_founder(struct centres *centres, struct fit *fit, size_t k)
{
    trade_with_founder(centres, fit, k);
    follow_purity(centres, fit);
    return true;
}

static bool then_refine(struct attempt *self, size_t steps, double rival)
{
    refine_begin(self->worker, &self->fit, steps, rival);
    return true;
}

/* Changes the fit and the worker's centres, and may begin to refine them. False if it cannot. */
static bool change(struct attempt *self)
{
    const struct survey *survey = self->survey;
    struct centres *centres = &self->worker->centres;
    struct fit *fit = &self->fit;
    const size_t rank = self->move.rank;
    switch (self->move.kind) {
    case MOVE_GRAFT:
        centres_graft(centres, fit, !isfinite(self->base->score));
        return then_refine(self, FREE_STEPS, -INFINITY);
    case MOVE_NOISE:
        fit->loose_share = fit->loose_share > 0 ? 0 : LOOSE_SHARE;
        return then_refine(self, FREE_STEPS, self->rival);
    case MOVE_REMOVE:
        remove_clusters(survey, centres, fit, rank);
        return true;
    case MOVE_TAILS:
        if (!leave_to_tails(centres, fit, 1 / (double)(1 << rank)))
            return false;
        centres_graft(centres, fit, true);
        return then_refine(self, FREE_STEPS, self->rival - HOPELESS);
    case MOVE_NO_TAILS:
        return close_tails(fit);
    case MOVE_GROW:
    case MOVE_SEED:
        if (self->move.kind == MOVE_SEED || rank > 0)
            add_seeds(survey, &self->rng, fit);
        return then_refine(self, FREE_STEPS, -INFINITY);
    case MOVE_SPLIT:
        split_clusters(survey, centres, fit, rank);
        centres_graft(centres, fit, true);
        return then_refine(self, 2 * FREE_STEPS, self->base->log_likelihood);
    case MOVE_FOUNDER:
        return make_founder(centres, fit, survey->rivals[rank]);
    case MOVE_EMPTY_FOUNDER:
        empty_founder(centres, fit);
        return has_several_lineages(centres, fit);
    case MOVE_RAISE:
        if (rank == 0 && fit->cluster[0].weight >= 0.5)
            return make_founder(centres, fit, claim_germline(centres, fit));
        seed_highest(survey, fit);
        return then_refine(self, 2, -INFINITY);
    case MOVE_HALVE:
        vector_scale(ISA_BASELINE, fit->samples, 0.5, centres->mean + FOUNDER * fit->samples);
        fit->cluster[FOUNDER].early = 0.8;
        follow_purity(centres, fit);
        return true;
    case MOVE_GAINS:
        if (rank == 0)
            return take_own_gains(centres, fit);
        offer_own_gains(fit);
        return then_refine(self, FREE_STEPS, -INFINITY);
    case MOVE_COPY_NUMBER:
        return proposal_make(self->worker->expectation.measured, rank, fit) &&
               then_refine(self, FREE_STEPS, -INFINITY);
    case MOVE_CONSENSUS:
        return take_consensus(self->worker, fit, &self->rng) &&
               then_refine(self, 2 * FREE_STEPS, -INFINITY);
    default:
        return then_refine(self, FREE_STEPS, -INFINITY);
    }
}

/* After the change's own refinement: whether the fit is worth settling. If not, it stands as it is.
 */
static bool follow(struct attempt *self)
{
    struct centres *centres = &self->worker->centres;
    struct fit *fit = &self->fit;
    bool promising = isfinite(fit->score);
    switch (self->move.kind) {
    case MOVE_GROW:
        if (self->move.rank > 0) {
            prune(centres, fit, 1, FIT_MAX_CLUSTERS - MOST_SEEDS);
            centres_place(centres, fit);
            fit_arrange(fit);
        }
        return false;
    case MOVE_CONSENSUS:
        return false;
    case MOVE_SPLIT:
        if (fit->clusters > most_clusters(centres->evidence) ||
            fit->clusters == self->base->clusters)
            break;
        return promising &&
               (fit->score > self->base->score - NEAR || fit->clusters > self->base->clusters + 1);
    case MOVE_SEED:
        promising = promising && have_seeds_taken(self);
        break;
    case MOVE_GAINS:
        promising = promising && keep_used_gains(self->base, fit);
        break;
    case MOVE_RAISE:
        promising =
            fit->cluster[fit->clusters].weight >= 0.5 && make_founder(centres, fit, fit->clusters);
        break;
    default:
        break;
    }
    fit->score = promising ? fit->score : -INFINITY;
    return promising;
}

bool move_names_cluster(enum move_kind kind)
{
    return kind == MOVE_REMOVE || kind == MOVE_SPLIT || kind == MOVE_COPY_NUMBER ||
           kind == MOVE_GRAFT;
}

double hopeless_below(const struct fit *fit, double overlap_penalty)
{
    double bound =
        fit->log_likelihood - HOPELESS - HOPELESS_EACH * (double)fit->samples - overlap_penalty;
    for (size_t k = fit->clones + 1; k <= fit->clusters; k++)
        bound -= OFF_TREE_SITE_PENALTY * fit->cluster[k].weight;
    return bound;
}

bool attempt_begin(struct attempt *self)
{
    fit_copy(&self->fit, self->base);
    centres_copy(&self->worker->centres, &self->survey->centres, self->base->clusters);
    self->worker->refinement.running = false;
    self->round = -1;
    if (self->base->clusters == FIT_MAX_CLUSTERS || !change(self)) {
        self->fit.score = -INFINITY;
        return false;
    }
    return self->worker->refinement.running ||
           settle(self->worker, &self->fit, ++self->round, self->rival);
}

bool attempt_step(struct attempt *self)
{
    struct worker *worker = self->worker;
    if (worker->refinement.running) {
        refine_step(worker, &self->fit);
        return worker->expectation.status == CLONAL_OK;
    }
    return (self->round >= 0 || follow(self)) &&
           settle(worker, &self->fit, ++self->round, self->rival);
}
