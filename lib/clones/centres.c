#include "clones/centres.h"

#include "clones/constants.h"
#include "clones/given.h"
#include "clones/maximise.h"
#include "clones/objective.h"
#include "clones/score.h"
#include "numeric/vector.h"
#include "tree/sum_rule.h"

#include <string.h>

/* That of a prevalence about which nothing is known. */
static const double LEAST_INFORMATION = 2 * M_PI;

void centres_init(struct centres *centres, const struct evidence *evidence, struct pool *pool)
{
    const size_t samples = evidence->samples;
    centres->evidence = evidence;
    centres->mean = POOL_ARRAY(pool, double, TREE_MAX_NODES *samples);
    centres->variance = POOL_ARRAY(pool, double, TREE_MAX_NODES *samples);
    centres->slab = POOL_ARRAY(pool, double, samples);
    centres->walk.scratch = POOL_ARRAY(pool, float, walk_scratch_size(TREE_MAX_NODES, samples));
}

void centres_copy(struct centres *to, const struct centres *from, size_t clusters)
{
    const size_t size = (clusters + 1) * from->evidence->samples * sizeof(double);
    memcpy(to->mean, from->mean, size);
    memcpy(to->variance, from->variance, size);
    memcpy(to->loss, from->loss, sizeof to->loss);
    memcpy(to->on_gains, from->on_gains, sizeof to->on_gains);
    memcpy(to->events, from->events, sizeof to->events);
}

/* Two steps of Fisher scoring on each coordinate alone. The founder's moves the purity too. */
static clonal_status measure_sample(void *context, size_t s, size_t thread)
{
    struct centres *centres = context;
    const struct expectation *expectation = centres->expectation;
    (void)thread;
    const struct point *point = &expectation->point;
    const struct fit *fit = point->fit;
    double x[TREE_MAX_NODES], slope[TREE_MAX_NODES], diagonal[TREE_MAX_NODES];
    struct objective objective = {.slope = slope, .diagonal = diagonal};
    memcpy(x, point_x(point, s), objective_size(fit) * sizeof *x);
    for (size_t pass = 0; pass < 2; pass++) {
        objective_evaluate(expectation, s, x, &objective);
        slope[FOUNDER] += slope[0] - slope[fit_normal(fit)];
        diagonal[FOUNDER] += purity_information(point->evidence, s, fit_purity(fit, s)) +
                             (evidence_is_measured(point->evidence) ? diagonal[0] : 0);
        for (size_t k = FOUNDER + pass; k <= fit->clusters; k++) {
            const double variance = 1 / (diagonal[k] + LEAST_INFORMATION);
            const double mean = x[k] - clamp(slope[k] * variance, -0.5, 0.5);
            centres->variance[k * fit->samples + s] = variance;
            centres->mean[k * fit->samples + s] = greater(mean, 0);
            x[k] = k == FOUNDER ? x[k] : greater(mean, 0);
        }
    }
    return CLONAL_OK;
}

static double overlap_penalty(const struct fit *fit, double doubtful)
{
    const double each = fit->clean && fit->loose_share == 0 ? CLEAN_DOUBT_PENALTY : DOUBT_PENALTY;
    return each * doubtful * doubtful / (doubtful + DOUBTFUL_SITES);
}

void centres_measure(struct centres *centres, struct expectation *expectation)
{
    const struct fit *fit = expectation->point.fit;
    centres->expectation = expectation;
    expectation_share(expectation, fit->samples, measure_sample, centres);
    centres->overlap_penalty = overlap_penalty(fit, expectation->counts.doubtful);
    for (size_t k = 0; k <= fit->clusters; k++) {
        centres->loss[k] = expectation->counts.cluster[k].loss;
        centres->events[k] = expectation->events[k];
        centres->on_gains[k] =
            expectation->counts.cluster[k].timed / (expectation->counts.cluster[k].sites + 1e-9);
    }
}

bool centres_is_empty(const struct centres *centres, const struct fit *fit, size_t cluster)
{
    const bool measured = cluster == FOUNDER
                              ? evidence_is_measured(centres->evidence)
                              : centres->events[cluster] + fit->cluster[cluster].doublings >= 1;
    return fit->cluster[cluster].weight < 0.5 && !measured;
}

/* The walk takes the samples' errors to be independent, which the sites' biases are not. That is
 * worth half a nat a sample to a cluster on the tree. */
static double off_tree_score(const struct centres *centres, const struct fit *fit, size_t k)
{
    const size_t samples = fit->samples;
    double score = log(OFF_TREE_PRIOR * M_E * (double)fit->clusters) -
                   OFF_TREE_SITE_PENALTY * fit->cluster[k].weight - (double)samples / 2,
           present;
    for (size_t s = 0; s < samples; s++) {
        const double mean = centres->mean[k * samples + s],
                     variance = centres->variance[k * samples + s];
        const double room = greater(greater(centres->mean[FOUNDER * samples + s], mean), 1e-3);
        score += log(spike_and_slab(mean, variance, 0.5, 1 / room, &present) /
                     sqrt(2 * M_PI * variance));
    }
    return score;
}

/* An empty founder can hold any clones that fit in the sample. */
static void open_founder(struct centres *centres, const struct fit *fit)
{
    for (size_t s = 0; s < fit->samples; s++)
        if (isnan(centres->evidence->purity[s]) || centres->evidence->purity_sd[s] > 0) {
            centres->mean[FOUNDER * fit->samples + s] = 1;
            centres->variance[FOUNDER * fit->samples + s] = 1e-6;
        }
}

/* The share of the centres that are at zero: on any tree, at least as many own prevalences are. */
static double absent_centres(const struct centres *centres, const struct fit *fit)
{
    double absent = 1, all = 2;
    for (size_t i = fit->samples; i < (fit->clusters + 1) * fit->samples; i++) {
        const bool there = fit->parent[i / fit->samples] != REMOVED;
        absent += there && centres->mean[i] * centres->mean[i] < centres->variance[i];
        all += there;
    }
    return absent / all;
}

/* The tumour cells are at most all of the cells, which doubled ones count for more than. */
static void bound_root(struct centres *centres, const struct fit *fit)
{
    double genomes = 1;
    for (size_t k = FOUNDER + 1; k <= fit->clusters; k++)
        genomes *= 1 << fit->cluster[k].doublings;
    for (size_t s = 0; s < fit->samples; s++) {
        centres->mean[s] = genomes;
        centres->variance[s] = PURE_SD * PURE_SD / 4;
    }
}

void centres_begin_walk(struct centres *centres, const struct fit *fit)
{
    const struct problem *problem = centres->evidence->problem;
    struct walk *walk = &centres->walk;
    walk->isa = centres->evidence->isa;
    walk->nodes = fit->clusters + 1;
    walk->samples = fit->samples;
    walk->mean = centres->mean;
    walk->variance = centres->variance;
    walk->slab = centres->slab;
    walk->absent_share = greater(fit->absent_share, absent_centres(centres, fit));
    memcpy(walk->parent, fit->parent, walk->nodes * sizeof *walk->parent);

    walk->pure_share = pure_share(fit);
    walk->founder_edge = centres_is_empty(centres, fit, FOUNDER) ? log(FOUNDER_PRIOR) : 0;
    if (centres_is_empty(centres, fit, FOUNDER))
        open_founder(centres, fit);
    bound_root(centres, fit);
    for (size_t s = 0; s < fit->samples; s++)
        centres->slab[s] = prevalence_slab(walk->absent_share, fit->clusters,
                                           centres->mean[FOUNDER * fit->samples + s]);
    for (size_t k = 1; k <= fit->clusters; k++) {
        const bool may_leave =
            !problem->settings->clones && centres->events[k] < 1 && !fit->cluster[k].doublings;
        walk->factor[k] = k == FOUNDER ? 1 : 1 << fit->cluster[k].doublings;
        walk->fixed[k] = given_parent(problem, fit, k) != UNKNOWN;
        walk->detached[k] = may_leave ? off_tree_score(centres, fit, k) : -INFINITY;
    }
    walk_begin(walk);
}

/* Counted in founder genomes, doubled cells obey the plain sum rule. Nodes that are not on the tree
 * hang from the root, with nothing. */
static void place_sample(const struct centres *centres, struct fit *fit, const double *genomes,
                         const int32_t *parent, size_t s)
{
    double mean[TREE_MAX_NODES], variance[TREE_MAX_NODES], own[TREE_MAX_NODES];
    double *phi = fit_phi(fit, s), purity = 0;
    mean[0] = variance[0] = 0;
    for (size_t k = 1; k <= fit->clusters; k++) {
        phi[k] = centres->mean[k * fit->samples + s];
        mean[k] = genomes[k] * phi[k];
        variance[k] = greater(genomes[k] * genomes[k], 1) * centres->variance[k * fit->samples + s];
        mean[0] = greater(mean[0], genomes[k]);
    }
    sum_rule_project(fit->clusters + 1, parent, mean, variance, own);
    if (centres_is_empty(centres, fit, FOUNDER) && isnan(centres->evidence->purity[s]))
        own[FOUNDER] = 0;
    for (size_t k = 1; k <= fit->clusters; k++)
        if (genomes[k] > 0)
            purity += phi[k] = own[k] / genomes[k];
    for (size_t k = 1; purity > 1 && k <= fit->clusters; k++)
        phi[k] /= genomes[k] > 0 ? purity : 1;
    phi[0] = greater(1 - purity, 0);
}

void centres_place(const struct centres *centres, struct fit *fit)
{
    double genomes[TREE_MAX_NODES];
    int32_t parent[TREE_MAX_NODES] = {-1};
    for (size_t k = 1; k <= fit->clusters; k++) {
        parent[k] = fit->parent[k] > 0 ? fit->parent[k] : 0;
        genomes[k] = fit->parent[k] >= 0;
        for (int32_t above = (int32_t)k; fit->parent[above] > 0; above = fit->parent[above])
            genomes[k] = lesser(genomes[k] * (1 << fit->cluster[above].doublings), 4);
    }
    for (size_t s = 0; s < fit->samples; s++)
        place_sample(centres, fit, genomes, parent, s);
}

void centres_scale(struct centres *centres, size_t k, double factor)
{
    const size_t samples = centres->evidence->samples;
    vector_scale(ISA_BASELINE, samples, factor, centres->mean + k * samples);
    vector_scale(ISA_BASELINE, samples, factor * factor, centres->variance + k * samples);
    centres->walk.detached[k] -= (double)samples * log(factor) / 2;
}

/* Where the genome has gained, a cluster that is too high for the tree may be on two copies. */
static void try_own_gains(struct centres *centres, struct fit *fit)
{
    for (size_t k = FOUNDER + 1; k <= fit->clusters; k++) {
        struct cluster *cluster = &fit->cluster[k];
        if (fit->parent[k] == TREE_DETACHED && cluster->early > 2 * LATER_EARLY_SHARE)
            cluster->has_own_gains = true;
        if (centres->walk.parent[k] != TREE_DETACHED || cluster->has_own_gains ||
            centres->on_gains[k] < 1 - LATER_EARLY_SHARE)
            continue;
        centres_scale(centres, k, 0.5);
        centres->walk.detached[k] -= log(OWN_GAINS_PRIOR);
        walk_begin(&centres->walk);
        if (walk_insert(&centres->walk, k)) {
            cluster->has_own_gains = true;
            cluster->early = 1 - LATER_EARLY_SHARE;
        } else {
            centres_scale(centres, k, 2);
        }
    }
}

void centres_graft(struct centres *centres, struct fit *fit, bool may_detach)
{
    centres_begin_walk(centres, fit);
    walk_search(&centres->walk);
    try_own_gains(centres, fit);
    if (!may_detach) {
        for (size_t k = 1; k <= fit->clusters; k++)
            centres->walk.detached[k] = -INFINITY;
        walk_begin(&centres->walk);
        walk_search(&centres->walk);
    }
    memcpy(fit->parent, centres->walk.parent, (fit->clusters + 1) * sizeof *fit->parent);
    centres_place(centres, fit);
    fit->absent_share = centres->walk.absent_share;
    fit->growing = false;
    fit_arrange(fit);
    for (size_t s = 0; s < fit->samples; s++)
        hold_purity(centres->evidence, fit, s);
}
