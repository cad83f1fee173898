#include "clones/copy_number/climb.h"

#include "base/parallel.h"
#include "clones/copy_number/term.h"
#include "clones/objective.h"
#include "data/dataset.h"
#include "numeric/nnls.h"

enum { MOST_SIZE = CLIMB_MOST_CLONES + 3, ROUNDS_PER_SEARCH = 3, MOST_MEDIAN_COPIES = 6 };

static const double LEAST_GAIN = 0.1;   /* Nats a round. */
static const double LONGEST_STEP = 0.1; /* Of a prevalence; the states would change beyond it. */
static const double UNIFORM_INFORMATION = 12; /* One over the variance of a uniform share. */

/* The objective by one sample's prevalences, whose sum is left free to stand for the offset. */
struct slopes {
    size_t size;
    double slope[MOST_SIZE], information[MOST_SIZE * MOST_SIZE];
};

/* The scan's one sample is climbed without its stated purity. */
static bool has_all_samples(const struct measured *measured)
{
    return measured->segments == &measured->evidence->segments;
}

static void add_stated_purity(const struct evidence *evidence, const struct fit *fit, size_t sample,
                              struct slopes *slopes)
{
    const double purity = fit_purity(fit, sample),
                 information = purity_information(evidence, sample, purity);
    for (size_t i = 0; information > 0 && i < slopes->size; i++) {
        const double by_i = (i > 0) - purity;
        slopes->slope[i] += information * (purity - evidence->purity[sample]) * by_i;
        for (size_t j = 0; j < slopes->size; j++)
            slopes->information[i * slopes->size + j] += information * by_i * ((j > 0) - purity);
    }
}

static void find_slopes(const struct measured *measured, const struct fit *fit, size_t sample,
                        struct slopes *slopes)
{
    const size_t n = objective_size(fit), size = fit->clones + 1;
    double by_x[MOST_SIZE * MOST_SIZE] = {0}, by_phi[MOST_SIZE * MOST_SIZE];
    *slopes = (struct slopes){.size = size};
    measured_add_objective(measured, measured->lists, sample, measured_x(measured, sample),
                           &(struct objective){.slope = slopes->slope, .information = by_x});
    fit_pull_back(fit, measured->topology, 1, slopes->slope);
    fit_pull_back(fit, measured->topology, n, by_x);
    for (size_t i = 0; i < n * n; i++)
        by_phi[i] = by_x[i % n * n + i / n];
    fit_pull_back(fit, measured->topology, n, by_phi);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            slopes->information[i * size + j] = by_phi[i * n + j] + (i == j) * UNIFORM_INFORMATION;
    if (has_all_samples(measured) &&
        (measured->holds_purity || !purity_is_fixed(measured->evidence, sample)))
        add_stated_purity(measured->evidence, fit, sample, slopes);
}

/* Fisher scoring, kept non-negative. */
static void step_sample(struct fit *fit, size_t sample, const struct slopes *slopes)
{
    double *phi = fit_phi(fit, sample), sum = 0;
    double low[MOST_SIZE], step[MOST_SIZE], scratch[MOST_SIZE * MOST_SIZE];
    for (size_t k = 0; k < slopes->size; k++)
        low[k] = -phi[k];
    nnls_solve(slopes->size, slopes->information, slopes->slope, low, scratch, step);
    double longest = LONGEST_STEP;
    for (size_t k = 0; k < slopes->size; k++)
        longest = greater(longest, fabs(step[k]));
    for (size_t k = 0; k < slopes->size; k++)
        sum += phi[k] = greater(phi[k] + step[k] * LONGEST_STEP / longest, 1e-12);
    for (size_t k = 0; k < slopes->size; k++)
        phi[k] /= sum;
    fit->sample[sample].offset += log2(sum);
}

/* Each prevalence is zero or uniform, with even odds, and integrated out by Laplace's method. */
static double log_occam_factor(const struct fit *fit, size_t sample, const struct slopes *slopes)
{
    size_t present[MOST_SIZE], n = 0;
    for (size_t k = 0; k <= fit->clones; k++) {
        const double phi = fit_phi(fit, sample)[k];
        if (k == 0 || phi * phi * slopes->information[k * slopes->size + k] > 1)
            present[n++] = k;
    }
    double factor[MOST_SIZE * MOST_SIZE], total = -M_LN2 * (double)fit->clones;
    if (!nnls_factor(slopes->size, slopes->information, n, present, factor))
        return total;
    for (size_t i = 0; i < n; i++)
        total += log(sqrt(2 * M_PI) * greater((double)i, 1) / factor[i * n + i]);
    return total;
}

struct sample_task {
    const struct measured *measured;
    struct fit *fit;
    double *occam_factors; /* [sample], to fill; if NULL, the samples take a step. */
};

static clonal_status visit_sample(void *context, size_t sample, size_t worker)
{
    (void)worker;
    const struct sample_task *task = context;
    struct slopes slopes;
    find_slopes(task->measured, task->fit, sample, &slopes);
    if (task->occam_factors)
        task->occam_factors[sample] = log_occam_factor(task->fit, sample, &slopes);
    else
        step_sample(task->fit, sample, &slopes);
    return CLONAL_OK;
}

void climb(struct measured *measured, struct fit *fit, int rounds)
{
    struct topology topology;
    double occam_factors[MAX_SAMPLES];
    topology_build(&topology, fit);
    double before = -INFINITY;
    for (int round = 0;; round++) {
        fit->log_likelihood = (round % ROUNDS_PER_SEARCH ? measured_reweigh : measured_list)(
            measured, fit, &topology, measured->lists);
        fit->score = fit->log_likelihood + measured_log_prior(measured, fit, measured->lists);
        if (round == rounds || fabs(fit->score - before) < LEAST_GAIN)
            break;
        before = fit->score;
        parallel_for(measured->threads, fit->samples, visit_sample,
                     &(struct sample_task){measured, fit, NULL});
        measured_update(measured, fit, measured->lists);
    }
    fit->score -= (double)(fit->clones - 1) * log((double)fit->clones); /* The trees. */
    parallel_for(measured->threads, fit->samples, visit_sample,
                 &(struct sample_task){measured, fit, occam_factors});
    for (size_t s = 0; s < fit->samples; s++) {
        fit->score += occam_factors[s];
        if (has_all_samples(measured))
            fit->score += purity_log_likelihood(measured->evidence, s, fit_purity(fit, s));
    }
}

/* Newton's step for each sample's offset alone. */
static void step_offsets(const struct measured *measured, struct fit *fit)
{
    for (size_t s = 0; s < fit->samples; s++) {
        double slope[TREE_MAX_NODES] = {0}, diagonal[TREE_MAX_NODES] = {0};
        measured_add_objective(measured, measured->lists, s, measured_x(measured, s),
                               &(struct objective){.slope = slope, .diagonal = diagonal});
        fit->sample[s].offset -=
            slope[fit_offset(fit)] / (diagonal[fit_offset(fit)] + UNIFORM_INFORMATION);
    }
}

/* From the founder's having so many copies at the median log ratio. Returns the log-likelihood. */
static double complete_from(struct measured *measured, struct fit *fit,
                            const struct topology *topology, int copies)
{
    double log_likelihood = 0;
    measured_start(measured, fit);
    measured_prepare(measured, fit, topology);
    for (size_t s = 0; s < fit->samples; s++) {
        const double *x = measured_x(measured, s);
        fit->sample[s].offset = measured->median[s] - log2(x[fit_normal(fit)] + x[0] * copies / 2);
    }
    for (int round = 0; round < ROUNDS_PER_SEARCH; round++) {
        log_likelihood = measured_list(measured, fit, topology, measured->lists);
        step_offsets(measured, fit);
        measured_update(measured, fit, measured->lists);
    }
    return log_likelihood;
}

void climb_complete(struct measured *measured, struct fit *fit)
{
    struct topology topology;
    topology_build(&topology, fit);
    int best = 2;
    double most = -INFINITY;
    for (int copies = 1; copies <= MOST_MEDIAN_COPIES; copies++) {
        const double log_likelihood = complete_from(measured, fit, &topology, copies);
        best = log_likelihood > most ? copies : best;
        most = greater(most, log_likelihood);
    }
    complete_from(measured, fit, &topology, best);
}
