/* Exponentiated gradient on the prevalences (section 3.1), and the likelihood of equation 1. */
#include "base/parallel.h"
#include "hetfhmm/paper/runs.h"
#include "numeric/curvature.h"
#include "numeric/vector.h"

#include <stdlib.h>

/* Equation 1's logarithm has a term for each sample's emissions, and one for each chain. */
struct update {
    const struct sequence *sequence;
    struct paper_fit *fit;
    size_t updates;
    double *terms;
};

static clonal_status update_sample(const struct update *update, size_t sample)
{
    const struct paper_track *track = &update->sequence->tracks[sample];
    struct paper_fit *fit = update->fit;
    double *phi = paper_phi(fit, sample);
    struct runs runs;
    const clonal_status status = runs_init(&runs, update->sequence, fit, sample);
    if (status != CLONAL_OK)
        goto done;
    for (size_t i = 0; i < update->updates; i++)
        simplex_eg_update(fit->clones + 1, phi, &fit->rate[sample], runs_loss, &runs);
    if (update->updates > 0 && track->ratio_count > 0) {
        runs_loss(&runs, phi, NULL);
        runs.sigma = sqrt(greater(runs.misfit / track->ratio_count, SIGMA_FLOOR * SIGMA_FLOOR));
        fit->sigma[sample] = runs.sigma;
    }
    update->terms[sample] = track->log_choose - runs_loss(&runs, phi, NULL) -
                            track->ratio_count * log(runs.sigma * sqrt(2 * M_PI));
done:
    pool_release(&runs.pool);
    return status;
}

static double chain_log_prior(const struct sequence *sequence, const uint8_t *chain)
{
    double sum = log(GENOTYPE_RESTART);
    for (size_t t = 1; t < sequence->count; t++)
        sum += chain[t] == chain[t - 1] ? sequence->log_stay[t]
                                        : log(genotype_move(sequence->stickiness[t]));
    return sum;
}

static clonal_status update_term(void *context, size_t index, size_t worker)
{
    const struct update *update = context;
    const struct sequence *sequence = update->sequence;
    (void)worker;
    if (index < sequence->samples)
        return update_sample(update, index);
    const size_t clone = index - sequence->samples + 1;
    update->terms[index] = chain_log_prior(sequence, paper_chain(sequence, update->fit, clone));
    return CLONAL_OK;
}

clonal_status prevalence_update(const struct sequence *sequence, struct paper_fit *fit,
                                size_t updates)
{
    const struct settings *settings = sequence->problem->settings;
    const size_t count = sequence->samples + fit->clones;
    struct update update = {sequence, fit, updates, memory_zeroed(count, sizeof(double))};
    if (!update.terms)
        return CLONAL_ERROR_MEMORY;
    const clonal_status status =
        parallel_for((size_t)settings->threads, count, update_term, &update);
    fit->log_likelihood = vector_sum(settings->isa, count, update.terms);
    free(update.terms);
    return status;
}

clonal_status prevalence_covariance(const struct sequence *sequence, const struct paper_fit *fit,
                                    size_t sample, double *covariance)
{
    struct runs runs;
    clonal_status status = runs_init(&runs, sequence, fit, sample);
    if (status == CLONAL_OK)
        status = curvature_covariance(fit->clones + 1, paper_phi(fit, sample), runs_loss, &runs,
                                      covariance);
    pool_release(&runs.pool);
    return status;
}
