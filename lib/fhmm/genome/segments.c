/* The likeliest path, as each clone's segments. */
#include "fhmm/genome/trellis.h"

/* The posterior of a clone's decoded copies; of either order, where the phase is unknown. */
static double call_probability(const struct options *options, const struct block *block,
                               size_t clone)
{
    const uint8_t *called = options->state[options->best].copies[clone];
    double probability = 0;
    for (size_t j = 0; j < options->count; j++) {
        const uint8_t *copies = options->state[j].copies[clone];
        const bool same = copies[0] == called[0] && copies[1] == called[1];
        const bool swapped = copies[0] == called[1] && copies[1] == called[0];
        probability += same || (swapped && !block->phased) ? options->posterior[j] : 0;
    }
    return lesser(probability, 1);
}

static struct segment_call call_block(const struct related *fit, size_t index, size_t clone)
{
    const struct blocks *blocks = fit->blocks;
    const struct block *block = &blocks->block[index];
    const struct options *options = &fit->column[index].options;
    const uint8_t *copies = options->state[options->best].copies[clone];
    struct segment_call call = {block->first, block->last, (int32_t)clone, 0, 0, 1};
    if (blocks->sites->reading[block->first * blocks->samples].normal_cn > 0) {
        call.copies_a = copies[0];
        call.copies_b = copies[1];
        call.probability = call_probability(options, block, clone);
    }
    return call;
}

/* A segment's probability is the mean over its sites. */
static void add_call(struct solution *solution, struct segment_call call, bool may_join)
{
    struct segment_call *last = solution->segments + solution->segment_count - may_join;
    if (!may_join || last->copies_a != call.copies_a || last->copies_b != call.copies_b) {
        solution->segments[solution->segment_count++] = call;
        return;
    }
    const double share = (double)(call.last - last->last) / (double)(call.last + 1 - last->first);
    last->probability += share * (call.probability - last->probability);
    last->last = call.last;
}

double related_ploidy(const struct related *fit, const struct lineage *lineage, size_t sample)
{
    const double *phi = lineage_phi(lineage, sample);
    double copies = 0, weight = 0;
    for (size_t index = 0; index < fit->blocks->count; index++) {
        const struct block *block = &fit->blocks->block[index];
        const struct options *options = &fit->column[index].options;
        const double length = block->normal_copies > 0 ? block->length + 1 : 0;
        for (size_t j = 0; j < options->count; j++) {
            for (size_t clone = 1; clone <= lineage->clones; clone++) {
                const uint8_t *own = options->state[j].copies[clone];
                const double share = length * options->posterior[j] * phi[clone];
                copies += share * (own[0] + own[1]);
                weight += share;
            }
        }
    }
    return weight > 0 ? copies / weight : NAN;
}

clonal_status related_report(struct related *fit, const struct lineage *lineage,
                             struct solution *solution)
{
    const struct blocks *blocks = fit->blocks;
    solution->segments =
        POOL_ARRAY(&solution->pool, struct segment_call, blocks->count * lineage->clones);
    if (!solution->segments)
        return CLONAL_ERROR_MEMORY;
    related_decode(fit, lineage);
    solution->segment_count = 0;
    for (size_t clone = 1; clone <= lineage->clones; clone++) {
        for (size_t block = 0; block < blocks->count; block++) {
            struct segment_call call = call_block(fit, block, clone);
            add_call(solution, call, !blocks->block[block].opens_contig);
        }
    }
    for (size_t sample = 0; sample < lineage->samples; sample++) {
        solution->ploidy[sample] = related_ploidy(fit, lineage, sample);
        solution->log_ratio_offset[sample] = lineage->calibration[sample].offset;
    }
    return CLONAL_OK;
}
