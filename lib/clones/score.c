#include "clones/score.h"

#include "clones/constants.h"
#include "clones/copy_number/measured.h"
#include "clones/maximise.h"
#include "clones/objective.h"
#include "data/dataset.h"
#include "numeric/counts.h"
#include "numeric/matrix.h"
#include "numeric/nnls.h"
#include "numeric/vector.h"

static const double ROOT_TWO_PI = 2.5066282746310002;

double spike_and_slab(double estimate, double variance, double absent, double slab, double *present)
{
    const double sd = sqrt(variance), z = greater(estimate, 0) / sd;
    const double wide = (1 - absent) * slab * sd * ROOT_TWO_PI * erfc(-z * M_SQRT1_2) / 2;
    const double sum = wide + absent * exp(greater(-z * z / 2, EXP_FLOOR));
    *present = wide / sum;
    return sum;
}

/* The Gaussian posterior of one sample's variables that are not at zero. */
struct gaussian {
    size_t count, index[TREE_MAX_NODES];
    double mean[TREE_MAX_NODES];
    double *covariance; /* count * count */
};

/* Fills each variable's marginal variance too. A prevalence at zero has that of a half-normal that
 * falls as fast as its likelihood, and the pivot that of the sum of the other shares. */
static void measure_errors(struct quadratic *quadratic, const double *phi, size_t clones,
                           struct gaussian *gaussian, double *variance)
{
    const size_t size = quadratic->size;
    size_t count = 0;
    for (size_t k = 0; k < size; k++) {
        const double slope = greater(quadratic->slope[k], 0);
        variance[k] = 1 / (quadratic->information[k * size + k] + M_PI_2 * slope * slope);
        gaussian->mean[count] = k == size - 1 ? INFINITY : phi[k];
        gaussian->index[count] = k;
        count += k != quadratic->pivot && gaussian->mean[count] > 0;
    }
    gaussian->count = count =
        nnls_factor(size, quadratic->information, count, gaussian->index, quadratic->scratch)
            ? count
            : 0;
    matrix_cholesky_invert(count, quadratic->scratch,
                           gaussian->covariance = quadratic->information);
    variance[quadratic->pivot] = 1e-10;
    for (size_t i = 0; i < count; i++) {
        variance[gaussian->index[i]] = gaussian->covariance[i * count + i];
        for (size_t j = 0;
             j < count && gaussian->index[i] <= clones && gaussian->index[j] <= clones; j++)
            variance[quadratic->pivot] += gaussian->covariance[i * count + j];
    }
}

/* The variable that is nearest to zero in SDs, of those not yet integrated. */
static size_t weakest(const struct gaussian *gaussian)
{
    size_t best = gaussian->count;
    double least = INFINITY;
    for (size_t i = 0; i < gaussian->count; i++) {
        const double variance = gaussian->covariance[i * gaussian->count + i],
                     mean = greater(gaussian->mean[i], 0);
        if (variance > 0 && (best == gaussian->count || mean * mean < least * variance)) {
            least = mean * mean / variance;
            best = i;
        }
    }
    return best;
}

/* Conditions the others on one variable's falling by `drop`, and leaves it with no variance. */
static void condition(struct gaussian *gaussian, size_t fixed, double drop)
{
    const size_t n = gaussian->count;
    double *row = gaussian->covariance + fixed * n;
    for (size_t i = 0; i < n; i++) {
        const double slope = row[i] / row[fixed];
        double *other = gaussian->covariance + i * n;
        if (i == fixed || other[i] <= 0)
            continue;
        gaussian->mean[i] -= slope * drop;
#pragma omp simd
        for (size_t j = 0; j < n; j++)
            other[j] -= slope * row[j];
        other[i] = greater(other[i], 1e-14);
    }
    row[fixed] = 0;
}

double pure_share(const struct fit *fit)
{
    double pure = 2 * PURE_PRIOR;
    for (size_t s = 0; s < fit->samples; s++)
        pure += fit_phi(fit, s)[0] < 2 * PURE_SD;
    return pure / ((double)fit->samples + 2);
}

/* As spike_and_slab, for the normal cells, half of whose spike is a half-normal. */
static double normal_cells_factor(double estimate, double variance, double pure, double *impure)
{
    const double both = variance + PURE_SD * PURE_SD, shrink = sqrt(variance / both);
    const double narrow = pure / 2 *
                          (exp(greater(-estimate * estimate / variance / 2, EXP_FLOOR)) +
                           shrink * exp(-estimate * estimate / both / 2) *
                               erfc(-estimate * PURE_SD / sqrt(2 * variance * both)));
    const double wide = spike_and_slab(estimate, variance, 0, 1 - pure, impure);
    *impure = wide / (wide + narrow);
    return wide + narrow;
}

struct presence {
    double variables;      /* The clones' own prevalences. */
    double clones, impure; /* The own prevalences, and the normal cells', that are not zero. */
};

struct sample_prior {
    const struct fit *fit;
    double purity, slab, pure;
    bool bare;
    struct presence presence;
};

/* The log of one variable's likelihood, over its prior. Gives the chance that it is not zero. */
static double integrate(struct sample_prior *prior, size_t k, double mean, double variance,
                        double *present)
{
    const struct fit *fit = prior->fit;
    *present = 1;
    if (k == FOUNDER && prior->bare)
        return 0;
    if (k > fit->clusters)
        return log(ROOT_TWO_PI * sqrt(variance));
    if (k > fit->clones)
        return log(spike_and_slab(mean, variance, 0.5, 1 / greater(prior->purity, mean), present));
    const double factor =
        k ? spike_and_slab(mean, variance, fit->absent_share, prior->slab, present)
          : normal_cells_factor(greater(mean, 0), variance, prior->pure, present);
    *(k ? &prior->presence.clones : &prior->presence.impure) += *present;
    prior->presence.variables += k > 0;
    return log(factor);
}

/* Purity is uniform, and the clones that are present share the tumour cells uniformly. The
 * variables are integrated in turn from the weakest, each given what is expected of those before
 * it. */
static double sample_log_prior(struct sample_prior *prior, const struct quadratic *quadratic,
                               struct gaussian *gaussian, const double *phi, const double *variance)
{
    double sum = 0, present;
    for (size_t k = 0; k < quadratic->size - 1; k++)
        if (phi[k] <= 0 || k == quadratic->pivot)
            sum += integrate(prior, k, phi[k], variance[k], &present);
    sum -= log(ROOT_TWO_PI * sqrt(variance[quadratic->pivot])); /* It is no variable. */
    for (size_t i; (i = weakest(gaussian)) < gaussian->count;) {
        sum += integrate(prior, gaussian->index[i], gaussian->mean[i],
                         gaussian->covariance[i * gaussian->count + i], &present);
        condition(gaussian, i, present < 1 ? (1 - present) * gaussian->mean[i] : 0);
    }
    const double shares = greater(prior->presence.clones, 1);
    return sum + log_gamma(shares) - (shares - 1) * log(prior->purity) -
           prior->presence.clones * log(prior->slab);
}

/* Replaces a fixed chance of `count` successes in `trials` with a beta prior of this mean. */
static double learn_chance(double count, double trials, double used, double mean, double strength)
{
    const double a = mean * strength, b = strength - a, rest = trials - count;
    return log_gamma(count + a) + log_gamma(rest + b) - log_gamma(trials + strength) -
           log_gamma(a) - log_gamma(b) + log_gamma(strength) - count * log(used) -
           rest * log(1 - used);
}

struct samples_prior {
    struct expectation *expectation;
    double pure, *variance;
    double log_prior[MAX_SAMPLES];
    struct presence presence[MAX_SAMPLES];
};

static clonal_status integrate_sample(void *context, size_t s, size_t thread)
{
    struct samples_prior *all = context;
    const struct fit *fit = all->expectation->point.fit;
    double own[TREE_MAX_NODES],
        *variance = all->variance ? all->variance + s * TREE_MAX_NODES : own;
    struct quadratic quadratic;
    struct gaussian gaussian = {0};
    struct sample_prior prior = {
        fit,
        greater(fit_purity(fit, s), 1e-3),
        prevalence_slab(fit->absent_share, fit->clones, fit_purity(fit, s)),
        all->pure,
        founder_is_bare(all->expectation->point.evidence, fit, s),
        {0, 0, 0}};
    if (!quadratic_build(all->expectation, thread, s, &quadratic))
        return CLONAL_ERROR_MEMORY;
    measure_errors(&quadratic, fit_phi(fit, s), fit->clones, &gaussian, variance);
    all->log_prior[s] = sample_log_prior(&prior, &quadratic, &gaussian, fit_phi(fit, s), variance);
    all->presence[s] = prior.presence;
    return CLONAL_OK;
}

static double prevalences_log_prior(struct expectation *expectation, struct fit *fit, double *out)
{
    const double samples = (double)fit->samples;
    struct presence presence = {0};
    const double pure = pure_share(fit);
    double sum = 0;
    struct samples_prior all = {.expectation = expectation, .pure = pure, .variance = out};
    expectation_share(expectation, fit->samples, integrate_sample, &all);
    for (size_t s = 0; s < fit->samples; s++) {
        sum += all.log_prior[s];
        presence.clones += all.presence[s].clones;
        presence.impure += all.presence[s].impure;
        presence.variables += all.presence[s].variables;
    }
    const double cells = presence.variables;
    sum += learn_chance(cells - presence.clones, cells, fit->absent_share, 0.5, 2);
    sum += learn_chance(samples - presence.impure, samples, pure, PURE_PRIOR, 3);
    fit->absent_share = (cells - presence.clones + 1) / (cells + 2);
    return sum;
}

/* log(Gamma(prior + count) / Gamma(prior)), but straight up to the first whole site. */
static double log_rising(double prior, double count)
{
    return count < 1 ? count * log(prior) : log_gamma(prior + count) - log_gamma(prior);
}

/* The Dirichlet's part for one class, in place of the weight that the likelihood gave its sites. */
static double class_log_prior(double count, double weight, double prior)
{
    return log_rising(prior, count) - count * log(weight);
}

/* A mixture of finite mixtures (Miller and Harrison 2018): K clusters have prior 1 / (K (K + 1)),
 * and their weights are Dirichlet. This is a partition's chance, less its clusters' factorials. */
static double partition_log_prior(double clusters, double sites)
{
    const double k = greater(clusters, 1);
    return log_gamma(k) - log(k + 1) + log_gamma(k * CLONE_SIZE_SHAPE) -
           log_gamma(sites + k * CLONE_SIZE_SHAPE);
}

static double false_calls_log_prior(const struct expectation *expectation)
{
    const struct point *point = &expectation->point;
    const double *count = expectation->counts.census.kind,
                 germline = expectation->counts.cluster[0].sites;
    const double all = (double)point->evidence->fitted_sites;
    const double somatic = all - germline - vector_sum(ISA_BASELINE, STRAY_KINDS, count);
    double sum = class_log_prior(germline, point->weight[0], GERMLINE_PRIOR) +
                 log_rising(SOMATIC_PRIOR, somatic) -
                 log_rising(SOMATIC_PRIOR + GERMLINE_PRIOR +
                                vector_sum(ISA_BASELINE, STRAY_KINDS, STRAY_PRIOR),
                            all);
    for (int kind = 0; kind < STRAY_KINDS; kind++)
        sum += class_log_prior(count[kind], point->stray_weight[kind], STRAY_PRIOR[kind]);
    return sum + lesser(lesser(count[STRAY_RECURRENT], count[STRAY_PRIVATE]), 1) *
                     log(SECOND_ARTEFACT_PRIOR / STRAY_PRIOR[STRAY_PRIVATE]);
}

static double tails_log_prior(const struct expectation *expectation, const struct fit *fit,
                              double clustered)
{
    double sum = log_rising(CLONAL_PRIOR, clustered), all = clustered;
    for (size_t s = 0; s < fit->samples; s++) {
        struct tail_census tail = expectation->counts.census.tail[s];
        all += tail.sites;
        sum += class_log_prior(tail.sites, stray_weight(fit->sample[s].tail_weight, TAIL_PRIOR),
                               TAIL_PRIOR) +
               vector_softmax(ISA_BASELINE, TAIL_TOPS, tail.gain) - log(TAIL_TOPS);
    }
    return sum - log_rising(CLONAL_PRIOR + TAIL_PRIOR * (double)fit->samples, all);
}

static double weights_log_prior(const struct expectation *expectation, const struct fit *fit)
{
    const struct point *point = &expectation->point;
    const struct counts *counts = &expectation->counts;
    double sum = (double)point->evidence->fitted_sites * log(greater(point->total_weight, 1e-9));
    double clusters = 0, sites = 0;
    if (fit->loose_share > 0)
        sum += learn_chance(counts->loose_sites, counts->plain_sites, fit->loose_share, LOOSE_SHARE,
                            LOOSE_PRIOR_SITES);
    for (size_t k = 1; k <= fit->clusters; k++) {
        const struct cluster_counts *own = &counts->cluster[k];
        sites += own->sites;
        clusters += lesser(own->sites, 1);
        sum += log_rising(CLONE_SIZE_SHAPE, greater(own->sites, 1)) -
               own->sites * log(point->weight[k]) +
               learn_chance(own->early, own->timed, fit->cluster[k].early, fit_usual_early(fit, k),
                            EARLY_PRIOR_SITES);
    }
    return sum + false_calls_log_prior(expectation) + tails_log_prior(expectation, fit, sites) +
           partition_log_prior(clusters, sites);
}

/* Uniform over the rooted trees of so many clones. */
static double tree_log_prior(const struct expectation *expectation, const struct fit *fit)
{
    const double clones = (double)fit->clones;
    double sum = -(clones - 1) * log(clones);
    const struct evidence *evidence = expectation->point.evidence;
    const double unfounded = evidence_is_measured(evidence)
                                 ? 0
                                 : greater(1 - expectation->counts.cluster[FOUNDER].sites, 0);
    for (size_t k = 1; k <= fit->clones && evidence->fitted_sites; k++)
        sum += greater(1 - expectation->counts.cluster[k].sites, 0) * log(EMPTY_CLONE_PRIOR) +
               (fit->parent[k] == FOUNDER) * unfounded * log(FOUNDER_PRIOR) +
               fit->cluster[k].has_own_gains * log(OWN_GAINS_PRIOR);
    for (size_t k = fit->clones + 1; k <= fit->clusters; k++)
        sum += log(OFF_TREE_PRIOR) - OFF_TREE_SITE_PENALTY * expectation->counts.cluster[k].sites;
    return sum;
}

void score_fit(struct expectation *expectation, struct fit *fit, double *variance)
{
    const struct evidence *evidence = expectation->point.evidence;
    fit->log_likelihood = expectation->counts.log_likelihood;
    for (size_t s = 0; s < fit->samples; s++)
        fit->log_likelihood += purity_log_likelihood(evidence, s, fit_purity(fit, s));
    fit->score = fit->log_likelihood + tree_log_prior(expectation, fit) +
                 weights_log_prior(expectation, fit) +
                 prevalences_log_prior(expectation, fit, variance);
    if (evidence_is_measured(evidence))
        fit->score += measured_log_prior(expectation->measured, fit, expectation->shortlist) -
                      pow(fit->reference_bias / REFERENCE_BIAS_SD, 2) / 2;
    if (expectation->status != CLONAL_OK || isnan(fit->score))
        fit->score = -INFINITY;
}
