#include "hintra/decoder.h"

#include "base/parallel.h"
#include "hintra/chain.h"

#include <stdlib.h>

enum { WARM_UP = 64 }; /* In sweeps. */

/* Work is counted in likelihoods of one tree in one sample. */
enum {
    WORK_PER_STEP = 1500000, /* A few hundredths of a second. */
    WORK_PER_TUMOUR = 1000,
    CHAIN_WORK_PER_PAIR = 16000 /* A tumour's chains cost about this for each pair of nodes. */
};

static bool is_sampled(const struct decoder *decoder, const struct profile *profile)
{
    return !profile->given && profile->node_count > decoder->exact;
}

clonal_status decoder_init(struct decoder *decoder, size_t exact, struct plan *plans)
{
    const bool paper = decoder->model->paper;
    clonal_status status = CLONAL_OK;
    decoder->plans = plans;
    decoder->exact = paper ? MAX_EXACT_NODES : exact < MAX_TIED_NODES ? exact : MAX_TIED_NODES;
    for (size_t i = 0; i < decoder->count && status == CLONAL_OK; i++) {
        const struct profile *profile = &decoder->profiles[i];
        const size_t nodes = profile->node_count;
        decoder->sampled += is_sampled(decoder, profile);
        decoder->task_count += nodes > 0;
        if (nodes > 0 && nodes <= decoder->exact && !profile->given)
            status = plan_prepare(&plans[nodes], nodes, paper);
    }
    decoder->posteriors = memory_zeroed(decoder->count, sizeof *decoder->posteriors);
    return decoder->posteriors ? status : CLONAL_ERROR_MEMORY;
}

/* The tumours from `done` on that one step decodes. */
struct decoding {
    const struct decoder *decoder;
    struct weighted_tree **draws; /* [tumour][chain][draw], for those that are sampled. */
};

static clonal_status run_chain(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct decoding *decoding = context;
    const struct decoder *decoder = decoding->decoder;
    const size_t tumour = index / CHAINS, number = index % CHAINS;
    const struct profile *profile = &decoder->profiles[decoder->done + tumour];
    if (!decoding->draws[tumour])
        return CLONAL_OK;
    struct pool pool = {0};
    struct tree_scorer scorer;
    struct local_prior prior;
    struct chain chain =
        chain_start(profile->node_count, rng_seeded(decoder->seed, profile->key + number));
    local_prior_init(&prior, decoder->prior, profile);
    const clonal_status status = tree_scorer_init(&scorer, decoder->model, profile, &pool);
    if (status == CLONAL_OK)
        chain_run(&chain, &prior, &scorer, (struct sweeps){WARM_UP, DRAWS_PER_CHAIN},
                  &decoding->draws[tumour][number * DRAWS_PER_CHAIN]);
    pool_release(&pool);
    return status;
}

static clonal_status decode(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct decoding *decoding = context;
    const struct decoder *decoder = decoding->decoder;
    const struct profile *profile = &decoder->profiles[decoder->done + index];
    struct tree_posterior *posterior = &decoder->posteriors[decoder->done + index];
    if (decoding->draws[index])
        return posterior_count(posterior, profile, decoder->model, decoding->draws[index]);
    struct local_prior prior;
    local_prior_init(&prior, decoder->prior, profile);
    if (profile->given)
        return posterior_weigh(posterior, &prior, decoder->model);
    return posterior_sum(posterior, &prior, decoder->model, &decoder->plans[profile->node_count]);
}

static clonal_status decode_next(struct decoder *decoder, size_t count)
{
    struct pool pool = {0};
    struct decoding decoding = {decoder, POOL_ARRAY(&pool, struct weighted_tree *, count)};
    size_t chains = 0;
    for (size_t i = 0; decoding.draws && i < count; i++)
        if (is_sampled(decoder, &decoder->profiles[decoder->done + i])) {
            decoding.draws[i] =
                POOL_ARRAY(&pool, struct weighted_tree, (size_t)CHAINS * DRAWS_PER_CHAIN);
            chains = (i + 1) * CHAINS;
        }
    clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK)
        status = parallel_for(decoder->threads, chains, run_chain, &decoding);
    if (status == CLONAL_OK)
        status = parallel_for(decoder->threads, count, decode, &decoding);
    decoder->done += count;
    pool_release(&pool);
    return status;
}

clonal_status decoder_run(struct decoder *decoder, size_t end)
{
    clonal_status status = CLONAL_OK;
    while (decoder->done < end && status == CLONAL_OK) {
        const size_t stop = decoder_next_stop(decoder);
        status = decode_next(decoder, (stop < end ? stop : end) - decoder->done);
    }
    if (status != CLONAL_OK)
        decoder_reset(decoder);
    return status;
}

size_t decoder_next_stop(const struct decoder *decoder)
{
    size_t end = decoder->done;
    for (size_t work = 0; end < decoder->task_count && work < WORK_PER_STEP * decoder->threads;
         end++) {
        const struct profile *profile = &decoder->profiles[end];
        const size_t nodes = profile->node_count;
        const size_t trees = profile->given                 ? nodes * profile->given_count
                             : is_sampled(decoder, profile) ? CHAIN_WORK_PER_PAIR * nodes * nodes
                                                            : decoder->plans[nodes].value_count;
        work += profile->tumour->sample_count * (WORK_PER_TUMOUR + trees);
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
    free(decoder->posteriors);
}
