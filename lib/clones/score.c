#include "clones/score.h"

#include "clones/constants.h"
#include "clones/copy_number/measured.h"
#include "clones/maximise.h"
#include "clones/objective.h"
#include "clones/weigh.h"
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
    double clones, impure; /* The own prevalences, and the normal cells', that are not zero. */
};

struct sample_prior {
    const struct fit *fit;
    double purity, slab, pure;
    struct presence presence;
};

/* The log of one variable's likelihood, over its prior. Gives the chance that it is not zero. */
static double integrate(struct sample_prior *prior, size_t k, double mean, double variance,
                        double *present)
{
    const struct fit *fit = prior->fit;
    *present = 1;
    if (k > fit->clusters)
        return log(ROOT_TWO_PI * sqrt(variance));
    if (k > fit->clones)
        return log(spike_and_slab(mean, variance, 0.5, 1 / greater(prior->purity, mean), present));
    const double factor =
        k ? spike_and_slab(mean, variance, fit->absent_share, prior->slab, present)
          : normal_cells_factor(greater(mean, 0), variance, prior->pure, present);
    *(k ? &prior->presence.clones : &prior->presence.impure) += *present;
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

static double prevalences_log_prior(struct expectation *expectation, struct fit *fit, double *out)
{
    const double samples = (double)fit->samples, cells = samples * (double)fit->clones;
    struct presence presence = {0};
    struct quadratic quadratic;
    double sum = 0, pure = 2 * PURE_PRIOR;
    for (size_t s = 0; s < fit->samples; s++)
        pure += fit_phi(fit, s)[0] < 2 * PURE_SD;
    pure /= samples + 2;
    for (size_t s = 0; s < fit->samples && quadratic_build(expectation, s, &quadratic); s++) {
        double own[TREE_MAX_NODES], *variance = out ? out + s * TREE_MAX_NODES : own;
        struct gaussian gaussian = {0};
        struct sample_prior prior = {
            fit,
            greater(fit_purity(fit, s), 1e-3),
            prevalence_slab(fit->absent_share, fit->clones, fit_purity(fit, s)),
            pure,
            {0, 0}};
        measure_errors(&quadratic, fit_phi(fit, s), fit->clones, &gaussian, variance);
        sum += sample_log_prior(&prior, &quadratic, &gaussian, fit_phi(fit, s), variance);
        presence.clones += prior.presence.clones;
        presence.impure += prior.presence.impure;
    }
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

static double class_log_prior(double count, double weight, double prior)
{
    return log_rising(prior, count) - count * log(stray_weight(weight, prior));
}

/* The chance of so many clusters under a Chinese restaurant process, less the clusters' own terms,
 * at the likeliest concentration. */
static double restaurant_log_prior(double clusters, double sites)
{
    double best = -INFINITY;
    for (int step = -8; step <= 20; step++) {
        const double log_alpha = step / 4.0, z = log_alpha / CONCENTRATION_SD;
        best = greater(best, clusters * log_alpha - log_rising(exp(log_alpha), sites) - z * z / 2);
    }
    return best;
}

static double weights_log_prior(const struct expectation *expectation, const struct fit *fit)
{
    const struct census *census = &expectation->census;
    const struct evidence *evidence = expectation->point.evidence;
    const double all = (double)evidence->fitted_sites, germline = expectation->sites[0];
    const double strays =
        vector_sum(ISA_BASELINE, STRAY_KINDS, STRAY_PRIOR) + TAIL_PRIOR * (double)fit->samples;
    double sum = all * log(greater(expectation->posterior.total_weight, 1e-9)) -
                 log_rising(SOMATIC_PRIOR + GERMLINE_PRIOR, all) +
                 log_rising(SOMATIC_PRIOR, all - germline) + log_rising(GERMLINE_PRIOR, germline) -
                 germline * log(cluster_weight(evidence, fit, 0)) -
                 log_rising(CLONE_COUNT_PRIOR + strays, all - germline);
    for (int kind = 0; kind < STRAY_KINDS; kind++)
        sum += class_log_prior(census->kind[kind], fit->stray_weight[kind], STRAY_PRIOR[kind]);
    for (size_t s = 0; s < fit->samples; s++) {
        struct tail_census tail = census->tail[s];
        sum += class_log_prior(tail.sites, fit->sample[s].tail_weight, TAIL_PRIOR) +
               vector_softmax(ISA_BASELINE, TAIL_TOPS, tail.gain) - log(TAIL_TOPS);
    }
    sum += lesser(lesser(census->kind[STRAY_RECURRENT], census->kind[STRAY_PRIVATE]), 1) *
           log(SECOND_ARTEFACT_PRIOR / STRAY_PRIOR[STRAY_PRIVATE]);
    const double artefacts = (census->kind[STRAY_RECURRENT] + census->kind[STRAY_PRIVATE]) /
                             (ARTEFACT_SHARE_SD * greater(all, 1));
    sum -= artefacts * artefacts / 2;
    if (fit->loose_share > 0)
        sum += learn_chance(expectation->loose_sites, expectation->plain_sites, fit->loose_share,
                            LOOSE_SHARE, LOOSE_PRIOR_SITES);
    double clusters = 0, sites = 0;
    for (size_t k = 1; k <= fit->clusters; k++) {
        const double count = expectation->sites[k], timed = expectation->timed[k];
        const double early = fit_usual_early(fit, k);
        sites += count;
        clusters += lesser(count, 1);
        sum += log_gamma(greater(count, 1)) - count * log(cluster_weight(evidence, fit, k));
        sum += learn_chance(expectation->early[k], timed, fit->cluster[k].early, early,
                            EARLY_PRIOR_SITES);
    }
    return sum + log_rising(CLONE_COUNT_PRIOR, sites) + restaurant_log_prior(clusters, sites);
}

/* Uniform over the rooted trees of so many clones. */
static double tree_log_prior(const struct expectation *expectation, const struct fit *fit)
{
    const double clones = (double)fit->clones;
    double sum = -(clones - 1) * log(clones);
    const struct evidence *evidence = expectation->point.evidence;
    const double unfounded =
        evidence_is_measured(evidence) ? 0 : greater(1 - expectation->sites[FOUNDER], 0);
    for (size_t k = 1; k <= fit->clones && evidence->fitted_sites; k++)
        sum += greater(1 - expectation->sites[k], 0) * log(EMPTY_CLONE_PRIOR) +
               (fit->parent[k] == FOUNDER) * unfounded * log(FOUNDER_PRIOR) +
               fit->cluster[k].has_own_gains * log(OWN_GAINS_PRIOR);
    for (size_t k = fit->clones + 1; k <= fit->clusters; k++)
        sum += log(OFF_TREE_PRIOR) - OFF_TREE_SITE_PENALTY * expectation->sites[k];
    return sum;
}

void score_fit(struct expectation *expectation, struct fit *fit, double *variance)
{
    const struct evidence *evidence = expectation->point.evidence;
    fit->log_likelihood = expectation->log_likelihood;
    for (size_t s = 0; s < fit->samples; s++)
        fit->log_likelihood += purity_log_likelihood(evidence, s, fit_purity(fit, s));
    fit->score = fit->log_likelihood + tree_log_prior(expectation, fit) +
                 weights_log_prior(expectation, fit) +
                 prevalences_log_prior(expectation, fit, variance);
    if (evidence_is_measured(evidence))
        fit->score += measured_log_prior(expectation->measured, fit, expectation->shortlist);
    if (expectation->status != CLONAL_OK || isnan(fit->score))
        fit->score = -INFINITY;
}
