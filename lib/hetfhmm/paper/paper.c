/* The paper's schedule: for each clone count, alternate the two halves from a random start until
 * the likelihood stops rising; then keep the count whose likelihood is highest. */
#include "hetfhmm/paper/fit.h"
#include "hetfhmm/unrelated.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The paper tries 3 to 10 clones on real data, counting the normal cells. */
    FEWEST_CLONES = 2,
    MOST_CLONES = 9,
    MOST_FITS = MOST_CLONES - FEWEST_CLONES + 1,
    /* A sweep moves phi's optimum little, and this many EG updates catch up with it. */
    UPDATES_PER_SWEEP = 3,
    /* Sweeps without a record likelihood after which a fit has converged. */
    PATIENCE = 20,
};

#define NOISE_SD "log_ratio_sd"

struct paper {
    struct pool pool;
    struct sequence sequence;
    struct paper_fit fits[MOST_FITS]; /* Only the best and the running one have genotypes. */
    size_t fit_count, best, running;
    size_t sweeps, stale; /* The running fit's: in all, and since its record. */
    double record;
    bool converged; /* The best fit's. */
};

static clonal_status take_genotypes(const struct paper *paper, struct paper_fit *fit)
{
    if (!fit->genotypes)
        fit->genotypes = memory_zeroed(fit->clones, paper->sequence.count);
    return fit->genotypes ? CLONAL_OK : CLONAL_ERROR_MEMORY;
}

static void drop_genotypes(struct paper_fit *fit)
{
    free(fit->genotypes);
    fit->genotypes = NULL;
}

static clonal_status start_fit(struct paper *paper)
{
    struct paper_fit *fit = &paper->fits[paper->running];
    clonal_status status = take_genotypes(paper, fit);
    if (status != CLONAL_OK)
        return status;
    gibbs_start(&paper->sequence, fit);
    status = prevalence_update(&paper->sequence, fit, 0);
    paper->sweeps = paper->stale = 0;
    paper->record = fit->log_likelihood;
    return status;
}

static void plan_fits(struct paper *paper, const struct settings *settings, size_t samples)
{
    const int64_t allowed = settings->max_clones < MOST_CLONES ? settings->max_clones : MOST_CLONES;
    const size_t most = (size_t)(settings->clones > 0 ? settings->clones : allowed);
    const size_t fewest = settings->clones > 0 || most < FEWEST_CLONES ? most : FEWEST_CLONES;
    for (size_t clones = fewest; clones <= most; clones++) {
        paper->fits[paper->fit_count++] = (struct paper_fit){
            .clones = clones,
            .log_likelihood = -DBL_MAX, /* Not yet run. */
            .phi = POOL_ARRAY(&paper->pool, double, (clones + 1) * samples),
            .sigma = POOL_ARRAY(&paper->pool, double, samples),
            .rate = POOL_ARRAY(&paper->pool, double, samples),
        };
    }
}

static clonal_status paper_init(void **state, const struct problem *problem)
{
    struct paper *paper = *state = memory_zeroed(1, sizeof *paper);
    if (!paper)
        return CLONAL_ERROR_MEMORY;
    plan_fits(paper, problem->settings, problem->tumour->sample_count);
    const clonal_status status = sequence_init(&paper->sequence, &paper->pool, problem);
    return status == CLONAL_OK ? start_fit(paper) : status;
}

static void paper_finalize(void *state)
{
    struct paper *paper = state;
    if (!paper)
        return;
    for (size_t i = 0; i < paper->fit_count; i++)
        drop_genotypes(&paper->fits[i]);
    pool_release(&paper->pool);
    free(paper);
}

/* The running fit takes over if it is the likeliest, and the next begins. */
static clonal_status finish_fit(struct paper *paper)
{
    struct paper_fit *fit = &paper->fits[paper->running], *best = &paper->fits[paper->best];
    const bool wins = fit == best || fit->log_likelihood > best->log_likelihood;
    if (fit != best)
        drop_genotypes(wins ? best : fit);
    if (wins) {
        paper->best = paper->running;
        paper->converged = paper->stale >= PATIENCE;
    }
    if (++paper->running == paper->fit_count)
        return CLONAL_OK;
    const clonal_status status = start_fit(paper);
    return status == CLONAL_OK ? CLONAL_CONTINUE : status;
}

static clonal_status paper_step(void *state)
{
    struct paper *paper = state;
    if (paper->running == paper->fit_count)
        return CLONAL_OK;
    struct paper_fit *fit = &paper->fits[paper->running];
    clonal_status status = gibbs_sweep(&paper->sequence, fit);
    if (status == CLONAL_OK)
        status = prevalence_update(&paper->sequence, fit, UPDATES_PER_SWEEP);
    if (status != CLONAL_OK)
        return status;
    paper->sweeps++;
    paper->stale = fit->log_likelihood > paper->record ? 0 : paper->stale + 1;
    paper->record = greater(paper->record, fit->log_likelihood);
    if (paper->stale < PATIENCE &&
        paper->sweeps < (size_t)paper->sequence.problem->settings->sweeps)
        return CLONAL_CONTINUE;
    return finish_fit(paper);
}

static clonal_status paper_gibbs_sweep(void *state)
{
    struct paper *paper = state;
    struct paper_fit *fit = &paper->fits[paper->best];
    const clonal_status status = gibbs_sweep(&paper->sequence, fit);
    return status == CLONAL_OK ? prevalence_update(&paper->sequence, fit, 0) : status;
}

static clonal_status paper_eg_update(void *state)
{
    struct paper *paper = state;
    return prevalence_update(&paper->sequence, &paper->fits[paper->best], 1);
}

static clonal_status paper_set_prevalences(void *state, size_t sample, const double *phi)
{
    struct paper *paper = state;
    struct paper_fit *fit = &paper->fits[paper->best];
    memcpy(paper_phi(fit, sample), phi, (fit->clones + 1) * sizeof *phi);
    fit->rate[sample] = 0;
    return prevalence_update(&paper->sequence, fit, 0);
}

static struct glance paper_glance(const void *state)
{
    const struct paper *paper = state;
    const struct paper_fit *fit = &paper->fits[paper->best];
    const double part = (double)paper->sweeps / (double)paper->sequence.problem->settings->sweeps;
    return (struct glance){
        .stage = "alternating Gibbs sweeps and EG updates",
        .progress = lesser(((double)paper->running + part) / (double)paper->fit_count, 1),
        .log_likelihood = fit->log_likelihood,
        .fit = {.clones = fit->clones,
                .phi = fit->phi,
                .noise_count = 1,
                .noise = {{NOISE_SD, fit->sigma}}},
    };
}

static void add_rival(const struct paper_fit *fit, struct solution *solution)
{
    double *phi =
        unrelated_add_rival(solution, fit->clones, fit->log_likelihood, fit->log_likelihood);
    if (phi)
        memcpy(phi, fit->phi, solution->samples * (fit->clones + 1) * sizeof *phi);
}

static clonal_status paper_solve(void *state, struct solution *solution)
{
    const struct paper *paper = state;
    const struct paper_fit *best = &paper->fits[paper->best];
    const clonal_status status = paper_decode(&paper->sequence, best, solution);
    if (status != CLONAL_OK)
        return status;
    add_rival(best, solution);
    for (size_t i = 0; i < paper->running; i++)
        if (i != paper->best && paper->fits[i].log_likelihood > -DBL_MAX)
            add_rival(&paper->fits[i], solution);
    solution->converged = paper->converged;
    return unrelated_finish(solution, &paper->sequence.problem->tumour->germline);
}

static void transfer_chains(const struct paper *paper, struct paper_fit *fit,
                            struct archive *archive)
{
    const size_t samples = paper->sequence.samples, size = fit->clones * paper->sequence.count;
    if (!archive_check(archive, take_genotypes(paper, fit)))
        return;
    archive_bytes(archive, fit->genotypes, size);
    for (size_t i = 0; archive->loading && i < size; i++)
        if (!archive_require(archive, fit->genotypes[i] < GENOTYPE_COUNT))
            return;
    archive_reals(archive, fit->sigma, samples, SIGMA_FLOOR, FLT_MAX);
    archive_reals(archive, fit->rate, samples, 0, DBL_MAX);
    archive_size(archive, &fit->draws, 0, UINT32_MAX);
}

static void paper_transfer(void *state, struct archive *archive)
{
    struct paper *paper = state;
    archive_size(archive, &paper->running, 0, paper->fit_count);
    archive_size(archive, &paper->best, 0, paper->running - (paper->running == paper->fit_count));
    archive_size(archive, &paper->sweeps, 0, (size_t)paper->sequence.problem->settings->sweeps);
    archive_size(archive, &paper->stale, 0, PATIENCE);
    archive_reals(archive, &paper->record, 1, -DBL_MAX, DBL_MAX);
    archive_flag(archive, &paper->converged);
    for (size_t i = 0; i <= paper->running && i < paper->fit_count; i++) {
        struct paper_fit *fit = &paper->fits[i];
        archive_reals(archive, fit->phi, paper->sequence.samples * (fit->clones + 1), 0, 1);
        archive_reals(archive, &fit->log_likelihood, 1, -DBL_MAX, DBL_MAX);
        if (i == paper->best || i == paper->running)
            transfer_chains(paper, fit, archive);
    }
}

/* No genotypes come with the fit, so sweeps draw them under its prevalences. */
static clonal_status paper_adopt(void *state, const struct best_fit *stored, bool finished)
{
    struct paper *paper = state;
    const size_t index = stored->clones - paper->fits[0].clones;
    if (index >= paper->fit_count)
        return error_raise(CLONAL_ERROR_INPUT, "the paper's method does not try %zu clones",
                           stored->clones);
    drop_genotypes(&paper->fits[0]);
    paper->fits[0].log_likelihood = -DBL_MAX;
    paper->best = paper->running = index;
    struct paper_fit *fit = &paper->fits[index];
    const double *sigma = best_fit_noise(stored, NOISE_SD);
    clonal_status status = start_fit(paper);
    for (size_t i = 0; i < paper->sequence.samples * (fit->clones + 1); i++)
        fit->phi[i] = isnan(stored->phi[i]) ? fit->phi[i] : lesser(stored->phi[i], 1);
    for (size_t s = 0; sigma && s < paper->sequence.samples; s++)
        fit->sigma[s] = sigma[s] >= SIGMA_FLOOR && sigma[s] <= FLT_MAX ? sigma[s] : 1;
    for (size_t sweep = 0; status == CLONAL_OK && sweep < PATIENCE; sweep++)
        status = paper_gibbs_sweep(paper);
    paper->running = finished ? paper->fit_count : index;
    paper->converged = finished;
    return status;
}

const struct method paper_method = {
    .name = "paper",
    .version = 1,
    .init = paper_init,
    .finalize = paper_finalize,
    .step = paper_step,
    .gibbs_sweep = paper_gibbs_sweep,
    .eg_update = paper_eg_update,
    .set_prevalences = paper_set_prevalences,
    .glance = paper_glance,
    .solve = paper_solve,
    .transfer = paper_transfer,
    .adopt = paper_adopt,
};
