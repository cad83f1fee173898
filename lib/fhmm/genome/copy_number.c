/* Builds the blocks, and lets related and independent clones contend for them. */
#include "fhmm/genome/copy_number.h"

#include "fhmm/genome/descent.h"

#include <stdlib.h>

enum { INDEPENDENT, RELATED, CONTENDERS };

struct contender {
    const struct method *method;

    void *state; /* NULL if it does not take part. */
    bool done;
};

struct copy_number {
    const struct problem *problem;
    struct blocks blocks;
    struct contender contender[CONTENDERS];
    bool related_won; /* So far, and of two. */
};

static clonal_status init(void **state, const struct problem *problem)
{
    struct copy_number *self = *state = memory_zeroed(1, sizeof *self);
    if (!self)
        return CLONAL_ERROR_MEMORY;
    self->problem = problem;
    self->contender[RELATED].method = &descent_method;
    const clonal_status status = blocks_build(&self->blocks, problem);
    return status == CLONAL_OK
               ? descent_init(&self->contender[RELATED].state, problem, &self->blocks)
               : status;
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

/* Independent chains run first, and lead until related clones pass them. */
static const struct contender *leader(const struct copy_number *self)
{
    const struct contender *first = &self->contender[INDEPENDENT],
                           *second = &self->contender[RELATED];
    if (!first->state || !second->state)
        return first->state ? first : second;
    return self->related_won ? second : first;
}

/* CONTENDERS when all have done. */
static size_t runner(const struct copy_number *self)
{
    size_t i = 0;
    while (i < CONTENDERS && (!self->contender[i].state || self->contender[i].done))
        i++;
    return i;
}

static clonal_status step(void *state)
{
    struct copy_number *self = state;
    const size_t index = runner(self);
    if (index == CONTENDERS)
        return CLONAL_OK;
    struct contender *contender = &self->contender[index];
    const clonal_status status = contender->method->step(contender->state);
    if (status < 0)
        return status;
    contender->done = status == CLONAL_OK;
    return runner(self) == CONTENDERS ? CLONAL_OK : CLONAL_CONTINUE;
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
    const struct copy_number *self = state;
    const struct contender *best = leader(self);
    struct glance glance = best->method->glance(best->state);
    const size_t index = runner(self);
    if (index < CONTENDERS && self->contender[INDEPENDENT].state &&
        self->contender[RELATED].state) {
        const struct glance running =
            self->contender[index].method->glance(self->contender[index].state);
        glance.stage = running.stage;
        glance.progress = ((double)index + running.progress) / CONTENDERS;
    }
    return glance;
}

static bool has_log_ratios(const struct blocks *blocks, size_t sample)
{
    for (size_t site = 0; site < blocks->sites->count; site++)
        if (!isnan(blocks->sites->reading[site * blocks->samples + sample].log_ratio))
            return true;
    return false;
}

static void note_noise(const struct copy_number *self, size_t sample, struct solution *solution)
{
    const struct noise *noise = &self->blocks.noise[sample];
    const struct {
        const char *name;
        double value;
    } notes[] = {{"log_ratio_spread", noise->spread},       {"log_ratio_wave", noise->wave},
                 {"depth_weight", noise->depth_weight},     {"allele_precision", noise->precision},
                 {"reference_bias", noise->reference_bias}, {"allele_outliers", noise->outliers}};
    for (size_t i = 0; i < COUNT_OF(notes); i++) {
        char key[ERROR_MESSAGE_SIZE];
        text_format(key, sizeof key, "%s.%s", notes[i].name,
                    self->problem->tumour->samples[sample]);
        solution_note(solution, key, "%.4g", notes[i].value);
    }
    if (!has_log_ratios(&self->blocks, sample))
        solution_note(solution, "warning",
                      "sample %s has no log ratios, so its total copies rest on %s",
                      self->problem->tumour->samples[sample],
                      noise->depth_weight > 0 ? "its raw read depth" : "allele fractions alone");
}

static clonal_status solve(void *state, struct solution *solution)
{
    const struct copy_number *self = state;
    const struct contender *best = leader(self);
    const clonal_status status = best->method->solve(best->state, solution);
    if (status != CLONAL_OK)
        return status;
    solution_note(solution, "blocks", "%zu", self->blocks.count);
    for (size_t sample = 0; sample < self->blocks.samples; sample++)
        note_noise(self, sample, solution);
    return pool_status(&solution->pool);
}

static void transfer(void *state, struct archive *archive)
{
    struct copy_number *self = state;
    archive_flag(archive, &self->related_won);
    for (size_t i = 0; i < CONTENDERS; i++) {
        struct contender *contender = &self->contender[i];
        if (contender->state) {
            archive_flag(archive, &contender->done);
            contender->method->transfer(contender->state, archive);
        }
    }
}

/* This engine starts afresh. */
static clonal_status adopt(void *state, const struct best_fit *fit, bool finished)
{
    (void)state, (void)fit, (void)finished;
    return CLONAL_OK;
}

const struct method copy_number_method = {"copy_number", 1,           init,      finalize,
                                          step,          gibbs_sweep, eg_update, set_prevalences,
                                          glance,        solve,       transfer,  adopt};

const struct blocks *copy_number_blocks(const void *state)
{
    return &((const struct copy_number *)state)->blocks;
}

const struct lineage *copy_number_lineage(const void *state, size_t rank, double *score)
{
    const void *related = ((const struct copy_number *)state)->contender[RELATED].state;
    const struct candidate *candidate =
        related ? search_ranked(descent_search(related), rank) : NULL;
    if (candidate && score)
        *score = candidate->score;
    return candidate ? &candidate->lineage : NULL;
}
