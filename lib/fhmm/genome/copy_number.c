/* Builds the blocks, and lets related and independent clones contend for them. */
#include "fhmm/genome/copy_number.h"

#include "fhmm/genome/descent.h"

#include <stdlib.h>

enum { RELATED, INDEPENDENT, CONTENDERS };

struct contender {
    const struct method *method;
    void *state; /* NULL if it does not take part. */
    bool done;
};

struct copy_number {
    const struct problem *problem;
    struct blocks blocks;
    struct contender contender[CONTENDERS];
};

static clonal_status init(void **state, const struct problem *problem)
{
    struct copy_number *self = *state = memory_zeroed(1, sizeof *self);
    if (!self)
        return CLONAL_ERROR_MEMORY;
    self->problem = problem;
    self->contender[RELATED].method = &descent_method;
    clonal_status status = blocks_build(&self->blocks, problem);
    if (status == CLONAL_OK)
        status = descent_init(&self->contender[RELATED].state, problem, &self->blocks);
    return status;
}

static void finalize(void *state)
{
    struct copy_number *self = state;
    for (size_t i = 0; i < CONTENDERS; i++)
        if (self->contender[i].state)
            self->contender[i].method->finalize(self->contender[i].state);
    blocks_release(&self->blocks);
    free(self);
}

static const struct contender *leader(const struct copy_number *self)
{
    return &self->contender[RELATED];
}

static clonal_status step(void *state)
{
    const struct contender *best = leader(state);
    return best->method->step(best->state);
}

static clonal_status gibbs_sweep(void *state)
{
    const struct contender *best = leader(state);
    return best->method->gibbs_sweep(best->state);
}

static clonal_status eg_update(void *state)
{
    const struct contender *best = leader(state);
    return best->method->eg_update(best->state);
}

static clonal_status set_prevalences(void *state, size_t sample, const double *phi)
{
    const struct contender *best = leader(state);
    return best->method->set_prevalences(best->state, sample, phi);
}

static struct glance glance(const void *state)
{
    const struct contender *best = leader(state);
    return best->method->glance(best->state);
}

static clonal_status solve(void *state, struct solution *solution)
{
    const struct contender *best = leader(state);
    return best->method->solve(best->state, solution);
}

static void transfer(void *state, struct archive *archive)
{
    struct copy_number *self = state;
    for (size_t i = 0; i < CONTENDERS; i++) {
        struct contender *contender = &self->contender[i];
        if (contender->state) {
            archive_flag(archive, &contender->done);
            contender->method->transfer(contender->state, archive);
        }
    }
}

const struct method copy_number_method = {
    init, finalize, step, gibbs_sweep, eg_update, set_prevalences, glance, solve, transfer};

const struct blocks *copy_number_blocks(const void *state)
{
    return &((const struct copy_number *)state)->blocks;
}

const struct lineage *copy_number_lineage(const void *state, size_t rank, double *score)
{
    const struct copy_number *self = state;
    const struct candidate *candidate =
        search_ranked(descent_search(self->contender[RELATED].state), rank);
    if (candidate && score)
        *score = candidate->score;
    return candidate ? &candidate->lineage : NULL;
}
