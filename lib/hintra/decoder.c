#include "hintra/decoder.h"

#include "base/parallel.h"
#include "hintra/chain.h"

#include <stdlib.h>

/* Work is counted in trees summed for one sample. */
enum {
    WORK_PER_STEP = 600000, /* A few hundredths of a second. */
    WORK_PER_TUMOUR = 150,
    CHAIN_WORK_PER_PAIR = 2000 /* A chain costs about this much for each pair of nodes. */
};

static size_t chain_tasks(const struct decoder *decoder)
{
    return decoder->sampled * CHAINS;
}

static size_t tumour_of(const struct decoder *decoder, size_t task)
{
    return task < chain_tasks(decoder) ? task / CHAINS
                                       : task - chain_tasks(decoder) + decoder->sampled;
}

clonal_status decoder_init(struct decoder *decoder, size_t exact, struct plan *plans)
{
    clonal_status status = CLONAL_OK;
    decoder->plans = plans;
    for (size_t i = 0; i < decoder->count && status == CLONAL_OK; i++) {
        const size_t nodes = decoder->profiles[i].node_count;
        decoder->sampled += nodes > exact;
        decoder->task_count += nodes > exact ? CHAINS : nodes > 0;
        if (nodes > 0 && nodes <= exact)
            status = plan_prepare(&plans[nodes], nodes);
    }
    decoder->posteriors = memory_zeroed(decoder->count, sizeof *decoder->posteriors);
    decoder->draws = memory_zeroed(decoder->sampled, sizeof *decoder->draws);
    return decoder->posteriors && decoder->draws ? status : CLONAL_ERROR_MEMORY;
}

static clonal_status do_task(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct decoder *decoder = context;
    const size_t task = decoder->done + index, tumour = tumour_of(decoder, task);
    const struct profile *profile = &decoder->profiles[tumour];
    struct local_prior prior;
    local_prior_init(&prior, decoder->prior, profile);
    if (tumour >= decoder->sampled)
        return posterior_sum(&decoder->posteriors[tumour], &prior, decoder->model,
                             &decoder->plans[profile->node_count]);
    const size_t chain = task % CHAINS;
    return chain_run(&prior, decoder->model, rng_seeded(decoder->seed, profile->key + chain),
                     &decoder->draws[tumour][chain * DRAWS_PER_CHAIN * profile->node_count]);
}

static clonal_status count_draws(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct decoder *decoder = context;
    const size_t task = decoder->done + index, tumour = tumour_of(decoder, task);
    if (tumour >= decoder->sampled || task % CHAINS != CHAINS - 1)
        return CLONAL_OK;
    const clonal_status status =
        posterior_count(&decoder->posteriors[tumour], &decoder->profiles[tumour], decoder->model,
                        decoder->draws[tumour]);
    free(decoder->draws[tumour]);
    decoder->draws[tumour] = NULL;
    return status;
}

static clonal_status run_step(struct decoder *decoder, size_t end)
{
    for (size_t task = decoder->done; task < end && task < chain_tasks(decoder); task++) {
        int8_t **draws = &decoder->draws[task / CHAINS];
        if (!*draws)
            *draws = memory_zeroed((size_t)CHAINS * DRAWS_PER_CHAIN,
                                   decoder->profiles[task / CHAINS].node_count);
        if (!*draws)
            return CLONAL_ERROR_MEMORY;
    }
    clonal_status status = parallel_for(decoder->threads, end - decoder->done, do_task, decoder);
    if (status == CLONAL_OK && decoder->done < chain_tasks(decoder))
        status = parallel_for(decoder->threads, end - decoder->done, count_draws, decoder);
    decoder->done = end;
    return status;
}

clonal_status decoder_run(struct decoder *decoder, size_t end)
{
    clonal_status status = CLONAL_OK;
    while (status == CLONAL_OK && decoder->done < end) {
        const size_t stop = decoder_next_stop(decoder);
        status = run_step(decoder, stop < end ? stop : end);
    }
    if (status != CLONAL_OK)
        decoder_reset(decoder);
    return status;
}

size_t decoder_next_stop(const struct decoder *decoder)
{
    size_t end = decoder->done;
    for (size_t work = 0; end < decoder->task_count; end++) {
        /* Every thread gets as many tasks, since there may be few. */
        if (work >= WORK_PER_STEP * decoder->threads &&
            (end - decoder->done) % decoder->threads == 0)
            break;
        const struct profile *profile = &decoder->profiles[tumour_of(decoder, end)];
        const size_t nodes = profile->node_count;
        work += profile->tumour->sample_count * (end < chain_tasks(decoder)
                                                     ? CHAIN_WORK_PER_PAIR * nodes * nodes
                                                     : WORK_PER_TUMOUR + plan_tree_count(nodes));
    }
    return end;
}

void decoder_reset(struct decoder *decoder)
{
    for (size_t i = 0; decoder->posteriors && i < decoder->count; i++)
        posterior_release(&decoder->posteriors[i]);
    decoder->done = 0;
}

void decoder_release(struct decoder *decoder)
{
    decoder_reset(decoder);
    for (size_t i = 0; decoder->draws && i < decoder->sampled; i++)
        free(decoder->draws[i]);
    free(decoder->draws);
    free(decoder->posteriors);
}
