/* The method for a tumour with somatic sites, and perhaps germline sites too. */
#include "fhmm/somatic/describe.h"
#include "fhmm/somatic/describe_joint.h"

#include <stdlib.h>

struct somatic {
    struct somatic_fit fit;
    struct schedule schedule;
    bool is_joint;
    struct joint joint;
};

static clonal_status init(void **state, const struct problem *problem)
{
    struct somatic *self = *state = memory_zeroed(1, sizeof *self);
    if (!self)
        return CLONAL_ERROR_MEMORY;
    self->is_joint = problem->tumour->germline.count > 0;
    clonal_status status = self->is_joint
                               ? joint_build(&self->joint, &self->fit, &self->schedule, problem)
                               : somatic_build(&self->fit, problem, NULL);
    if (status == CLONAL_OK)
        status = schedule_build(&self->schedule, &self->fit);
    return status == CLONAL_OK ? schedule_begin(&self->schedule, &self->fit) : status;
}

static void finalize(void *state)
{
    struct somatic *self = state;
    joint_release(&self->joint);
    schedule_release(&self->schedule);
    somatic_release(&self->fit);
    free(self);
}

static clonal_status step(void *state)
{
    struct somatic *self = state;
    if (self->is_joint)
        return joint_step(&self->joint);
    return self->schedule.stage == STAGE_DONE ? somatic_settle(&self->fit)
                                              : schedule_step(&self->schedule, &self->fit);
}

/* Passes on the status of a change to the prevalences, once the genome has followed it. */
static clonal_status follow(struct somatic *self, clonal_status status)
{
    return status == CLONAL_OK && self->is_joint ? joint_follow(&self->joint) : status;
}

static clonal_status gibbs_sweep(void *state)
{
    struct somatic *self = state;
    return somatic_gibbs_sweep(&self->fit);
}

static clonal_status eg_update(void *state)
{
    struct somatic *self = state;
    return follow(self, somatic_eg_update(&self->fit));
}

static clonal_status set_prevalences(void *state, size_t sample, const double *phi)
{
    struct somatic *self = state;
    return follow(self, somatic_set_prevalences(&self->fit, sample, phi));
}

static struct glance glance(const void *state)
{
    const struct somatic *self = state;
    struct glance glance = {schedule_stage_name(&self->schedule),
                            schedule_progress(&self->schedule),
                            somatic_log_likelihood(&self->fit),
                            {.clones = self->fit.phylogeny.nodes - 1,
                             .parent = self->fit.phylogeny.parent,
                             .phi = self->fit.phylogeny.phi}};
    if (self->is_joint)
        joint_glance(&self->joint, &glance);
    return glance;
}

static clonal_status solve(void *state, struct solution *solution)
{
    struct somatic *self = state;
    clonal_status status = describe_begin(&self->fit, solution);
    if (status == CLONAL_OK)
        status = self->is_joint ? describe_joint(&self->joint, solution)
                                : describe_trees(&self->fit, solution);
    if (status == CLONAL_OK)
        status = describe_end(&self->fit, solution);
    solution->converged = self->schedule.stage == STAGE_DONE;
    return status == CLONAL_OK ? pool_status(&solution->pool) : status;
}

static void transfer(void *state, struct archive *archive)
{
    struct somatic *self = state;
    if (self->is_joint) {
        joint_transfer(&self->joint, archive);
    } else {
        somatic_transfer(&self->fit, archive);
        schedule_transfer(&self->schedule, &self->fit, archive);
    }
}

/* This engine starts afresh. */
static clonal_status adopt(void *state, const struct best_fit *fit, bool finished)
{
    (void)state, (void)fit, (void)finished;
    return CLONAL_OK;
}

const struct method somatic_method = {"somatic", 1,           init,      finalize,
                                      step,      gibbs_sweep, eg_update, set_prevalences,
                                      glance,    solve,       transfer,  adopt};
