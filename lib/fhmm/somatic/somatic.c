/* The method for somatic sites whose copy number is given. */
#include "fhmm/somatic/describe.h"
#include "fhmm/somatic/schedule.h"

#include <stdlib.h>

struct somatic {
    struct somatic_fit fit;
    struct schedule schedule;
};

static clonal_status init(void **state, const struct problem *problem)
{
    struct somatic *somatic = *state = memory_zeroed(1, sizeof *somatic);
    if (!somatic)
        return CLONAL_ERROR_MEMORY;
    clonal_status status = somatic_build(&somatic->fit, problem, NULL);
    if (status == CLONAL_OK)
        status = schedule_build(&somatic->schedule, &somatic->fit);
    return status == CLONAL_OK ? schedule_begin(&somatic->schedule, &somatic->fit) : status;
}

static void finalize(void *state)
{
    struct somatic *somatic = state;
    schedule_release(&somatic->schedule);
    somatic_release(&somatic->fit);
    free(somatic);
}

static clonal_status step(void *state)
{
    struct somatic *somatic = state;
    if (somatic->schedule.stage == STAGE_DONE)
        return somatic_settle(&somatic->fit);
    const clonal_status status = schedule_step(&somatic->schedule, &somatic->fit);
    return status == CLONAL_OK ? CLONAL_CONTINUE : status;
}

static clonal_status gibbs_sweep(void *state)
{
    return somatic_gibbs_sweep(&((struct somatic *)state)->fit);
}

static clonal_status eg_update(void *state)
{
    return somatic_eg_update(&((struct somatic *)state)->fit);
}

static clonal_status set_prevalences(void *state, size_t sample, const double *phi)
{
    return somatic_set_prevalences(&((struct somatic *)state)->fit, sample, phi);
}

static struct glance glance(const void *state)
{
    const struct somatic *somatic = state;
    return (struct glance){schedule_stage_name(&somatic->schedule),
                           schedule_progress(&somatic->schedule),
                           somatic_log_likelihood(&somatic->fit), somatic->fit.phylogeny.nodes - 1,
                           somatic->fit.phylogeny.phi};
}

static clonal_status solve(void *state, struct solution *solution)
{
    struct somatic *somatic = state;
    struct somatic_fit *fit = &somatic->fit;
    clonal_status status = solution_begin(solution, fit->panel.samples, fit->phylogeny.nodes - 1);
    if (status == CLONAL_OK)
        status = describe_clones(fit, solution);
    if (status == CLONAL_OK)
        status = describe_mutations(fit, solution);
    solution->converged = somatic->schedule.stage == STAGE_DONE;
    return status == CLONAL_OK ? pool_status(&solution->pool) : status;
}

static void transfer(void *state, struct archive *archive)
{
    struct somatic *somatic = state;
    somatic_transfer(&somatic->fit, archive);
    schedule_transfer(&somatic->schedule, &somatic->fit, archive);
}

const struct method somatic_method = {
    init, finalize, step, gibbs_sweep, eg_update, set_prevalences, glance, solve, transfer};
