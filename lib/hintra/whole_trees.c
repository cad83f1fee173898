#include "hintra/whole_trees.h"

#include "base/parallel.h"
#include "tree/tree.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NODES = 16,       /* Larger trees mix too slowly, and make the prior overconfident. */
    MAX_READINGS = 40000, /* Of nodes in samples. Their curves fill about 60 MB. */
    WARM_UP = 48,         /* In sweeps. */
    DRAWS = 2,            /* From each chain, for each step. */
    WORK_PER_NODE = 3000, /* Of one sample in one step, in trees of the design. */
    WORK_PER_ADVANCE = 20000000, /* A few hundredths of a second. */
    AVERAGED = WHOLE_TREE_STEPS / 4
};

/* Adam's rates, in log odds a step, and the memories of its two moments. */
static const double FIRST_RATE = 0.15, LAST_RATE = 0.02, MEAN_DECAY = 0.8, SQUARE_DECAY = 0.95;

enum side { POSTERIOR, PRIOR, SIDES };

struct chain_pair {
    const struct profile *profile;
    struct chain chains[SIDES];
    struct weighted_tree draws[SIDES][DRAWS];
    struct sparse terms[SIDES]; /* Of the draws, as one open row. */
    bool listed[SIDES];
    struct pool pool;
    struct tree_scorer scorer;
};

struct moments {
    double mean, square, age; /* Of a term's gradient, and the steps since it was made. */
    double total;             /* Of its weight, over the steps that are averaged. */
};

clonal_status whole_trees_start(struct whole_trees *whole, const struct profile *profiles)
{
    size_t end = 0, readings = 0;
    while (end < whole->design->tumour_count && profiles[end].node_count > whole->design->core)
        end++;
    for (whole->first = end; whole->first > 0; whole->first--) {
        const struct profile *next = &profiles[whole->first - 1];
        readings += next->node_count * next->tumour->sample_count;
        if (next->node_count > MAX_NODES || readings > MAX_READINGS)
            break;
    }
    whole->count = end - whole->first;
    if (whole->count == 0)
        return CLONAL_OK;
    if (!(whole->pairs = memory_zeroed(whole->count, sizeof *whole->pairs)))
        return CLONAL_ERROR_MEMORY;
    whole->work = whole->design->work;
    for (size_t i = 0; i < whole->count; i++) {
        const struct profile *profile = whole->pairs[i].profile = &profiles[whole->first + i];
        whole->work += WORK_PER_NODE * profile->node_count * profile->tumour->sample_count;
        for (size_t side = 0; side < SIDES; side++)
            whole->pairs[i].chains[side] = chain_start(
                profile->node_count, rng_seeded(whole->seed, profile->key + SIDES * i + side));
    }
    return CLONAL_OK;
}

static clonal_status draw_given(struct chain_pair *pair, const struct local_prior *prior,
                                enum isa isa)
{
    const struct profile *profile = pair->profile;
    double *weights = memory_zeroed(profile->given_count, sizeof *weights);
    if (!weights)
        return CLONAL_ERROR_MEMORY;
    local_prior_weigh_given(prior, isa, weights);
    for (size_t draw = 0; draw < DRAWS; draw++)
        pair->draws[POSTERIOR][draw] =
            profile->given[rng_choose(&pair->chains[POSTERIOR].rng, weights, profile->given_count)];
    free(weights);
    return CLONAL_OK;
}

static clonal_status run_chains(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct whole_trees *whole = context;
    struct chain_pair *pair = &whole->pairs[index];
    const struct sweeps sweeps = {whole->step == 0 ? WARM_UP : 0, DRAWS};
    struct local_prior prior;
    local_prior_init(&prior, whole->prior, pair->profile);
    chain_run(&pair->chains[PRIOR], &prior, NULL, sweeps, pair->draws[PRIOR]);
    if (pair->profile->given)
        return draw_given(pair, &prior, whole->design->model->isa);
    if (!whole->scored) {
        pool_release(&pair->pool);
        const clonal_status status =
            tree_scorer_init(&pair->scorer, whole->design->model, pair->profile, &pair->pool);
        if (status != CLONAL_OK)
            return status;
    }
    chain_run(&pair->chains[POSTERIOR], &prior, &pair->scorer, sweeps, pair->draws[POSTERIOR]);
    return CLONAL_OK;
}

static struct gene_set ancestors_in(const struct chain_pair *pair, enum side side, size_t draw,
                                    size_t mutation)
{
    const size_t node = (size_t)pair->profile->mutations[mutation].node;
    return profile_genes(pair->profile, tree_ancestors(pair->draws[side][draw].parents, node));
}

/* Makes a set term for each factor that two tumours' posterior chains have at once. */
static clonal_status add_shared_sets(struct whole_trees *whole)
{
    struct names seen = {0};
    int32_t number = 0;
    for (size_t i = 0; i < whole->count && number >= 0; i++) {
        const struct chain_pair *pair = &whole->pairs[i];
        for (size_t j = 0; j < pair->profile->gene_count && number >= 0; j++) {
            const struct gene_set ancestors = ancestors_in(pair, POSTERIOR, 0, j);
            int32_t key[MAX_TERM_LENGTH];
            const size_t length = prior_set_key(&ancestors, pair->profile->mutations[j].gene, key);
            const size_t known = seen.count;
            number = names_intern(&seen, key, length * sizeof *key);
            if (number >= 0 && (size_t)number < known)
                number = prior_intern(whole->prior, key, length, 0);
        }
    }
    names_release(&seen);
    return number < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK;
}

static clonal_status list_terms(const struct whole_trees *whole, size_t index, bool known)
{
    struct chain_pair *pair = &whole->pairs[index % whole->count];
    const enum side side = (enum side)(index / whole->count);
    struct sparse *row = &pair->terms[side];
    clonal_status status = CLONAL_OK;
    row->entries = 0;
    for (size_t draw = 0; draw < DRAWS; draw++)
        for (size_t j = 0; j < pair->profile->gene_count && status == CLONAL_OK; j++) {
            const struct gene_set ancestors = ancestors_in(pair, side, draw, j);
            status = prior_add_terms(whole->prior, &ancestors, pair->profile->mutations[j].gene,
                                     (struct usage){.known = known}, row);
        }
    pair->listed[side] = status == CLONAL_OK;
    return status;
}

static clonal_status list_known_terms(void *context, size_t index, size_t worker)
{
    (void)worker;
    return list_terms(context, index, true);
}

/* Threads list the draws that have no new term, which is soon nearly all of them. */
static clonal_status list_all_terms(struct whole_trees *whole)
{
    const size_t count = SIDES * whole->count;
    clonal_status status = parallel_for(whole->design->threads, count, list_known_terms, whole);
    for (size_t i = 0; i < count && status == CLONAL_OK; i++)
        if (!whole->pairs[i % whole->count].listed[i / whole->count])
            status = list_terms(whole, i, false);
    return status;
}

static clonal_status grow_moments(struct whole_trees *whole)
{
    const size_t terms = whole->prior->terms.count;
    const clonal_status status =
        memory_reserve(&whole->moments, &whole->moment_capacity, terms, sizeof *whole->moments);
    while (status == CLONAL_OK && whole->moment_count < terms)
        whole->moments[whole->moment_count++] = (struct moments){0};
    return status;
}

static void follow(struct whole_trees *whole, const double *gradient)
{
    const double rate =
        FIRST_RATE + (LAST_RATE - FIRST_RATE) * (double)whole->step / (WHOLE_TREE_STEPS - 1);
    whole->step++;
    for (size_t term = 0; term < whole->moment_count; term++) {
        if (prior_term_kind(whole->prior, term) >= TERM_TIE)
            continue;
        struct moments *moments = &whole->moments[term];
        double *weight = &whole->prior->weights[term];
        const double penalty = prior_penalty_weight(whole->prior, whole->hyperparameters, term);
        const double slope =
            gradient[term] - penalty * (*weight - prior_term_mean(whole->prior, term));
        moments->age++;
        moments->mean += (1 - MEAN_DECAY) * (slope - moments->mean);
        moments->square +=
            greater(1 - SQUARE_DECAY, 1 / moments->age) * (slope * slope - moments->square);
        /* The second part of the divisor keeps a term that only its penalty moves from ringing. */
        *weight += rate * moments->mean / (sqrt(moments->square) + rate * penalty);
        moments->total += whole->step > WHOLE_TREE_STEPS - AVERAGED ? *weight : 0;
        if (whole->step == WHOLE_TREE_STEPS)
            *weight = moments->total / AVERAGED;
    }
}

static clonal_status take_step(struct whole_trees *whole)
{
    const struct pass pass = {.posterior = true,
                              .prior = true,
                              .held_out = NO_FOLD,
                              .skip_first = whole->first,
                              .skip_end = whole->first + whole->count};
    struct totals totals;
    double *gradient = memory_zeroed(whole->prior->terms.count, sizeof *gradient);
    clonal_status status = gradient ? grow_moments(whole) : CLONAL_ERROR_MEMORY;
    if (status == CLONAL_OK)
        status = design_pass(whole->design, pass, whole->prior->weights, &totals, gradient);
    for (size_t i = 0; status == CLONAL_OK && i < SIDES * whole->count; i++) {
        const size_t side = i / whole->count;
        const struct sparse *terms = &whole->pairs[i % whole->count].terms[side];
        for (size_t j = 0; j < terms->entries; j++)
            gradient[terms->columns[j]] += (side == POSTERIOR ? 1.0 : -1.0) / DRAWS;
    }
    if (status == CLONAL_OK)
        follow(whole, gradient);
    free(gradient);
    return status;
}

static clonal_status iterate(struct whole_trees *whole)
{
    clonal_status status = parallel_for(whole->design->threads, whole->count, run_chains, whole);
    whole->scored = true;
    if (status == CLONAL_OK)
        status = add_shared_sets(whole);
    if (status == CLONAL_OK)
        status = list_all_terms(whole);
    if (status == CLONAL_OK)
        status = take_step(whole);
    if (whole->step == WHOLE_TREE_STEPS)
        whole_trees_release(whole);
    return status;
}

clonal_status whole_trees_advance(struct whole_trees *whole)
{
    clonal_status status = CLONAL_OK;
    for (size_t work = 0; work < WORK_PER_ADVANCE && status == CLONAL_OK && whole->pairs;
         work += whole->work)
        status = iterate(whole);
    return status;
}

static void transfer_chain(struct chain *chain, size_t nodes, struct archive *archive)
{
    int32_t parents[MAX_GENES + 1] = {-1}, ties = (int32_t)chain->tree.ties;
    for (size_t node = 0; node < nodes; node++)
        parents[node + 1] = chain->tree.parents[node] + 1;
    archive_integers(archive, parents + 1, nodes, 0, (int32_t)nodes);
    archive_integers(archive, &ties, 1, 0, (int32_t)node_bit(nodes) - 1);
    archive_rng(archive, &chain->rng);
    archive_require(archive, tree_is_valid(nodes + 1, parents));
    chain->tree.ties = (node_set)ties;
    for (size_t node = 0; node < nodes; node++)
        chain->tree.parents[node] = (int8_t)(parents[node + 1] - 1);
}

void whole_trees_transfer(struct whole_trees *whole, struct archive *archive)
{
    bool running = whole_trees_running(whole);
    archive_flag(archive, &running);
    if (!archive_require(archive, whole->pairs || !running) || !running) {
        whole_trees_release(whole);
        return;
    }
    archive_size(archive, &whole->step, 0, WHOLE_TREE_STEPS - 1);
    if (whole->step == 0 || !archive_check(archive, grow_moments(whole)))
        return;
    for (size_t i = 0; i < SIDES * whole->count; i++)
        transfer_chain(&whole->pairs[i / SIDES].chains[i % SIDES],
                       whole->pairs[i / SIDES].profile->node_count, archive);
    for (struct moments *moments = whole->moments; moments < whole->moments + whole->moment_count;
         moments++) {
        archive_reals(archive, &moments->mean, 1, -MAX_WEIGHT, MAX_WEIGHT);
        archive_reals(archive, &moments->square, 1, 0, DBL_MAX);
        archive_reals(archive, &moments->age, 1, 0, WHOLE_TREE_STEPS);
        archive_reals(archive, &moments->total, 1, -MAX_WEIGHT, MAX_WEIGHT);
    }
}

void whole_trees_release(struct whole_trees *whole)
{
    for (size_t i = 0; whole->pairs && i < whole->count; i++) {
        pool_release(&whole->pairs[i].pool);
        for (size_t side = 0; side < SIDES; side++)
            sparse_release(&whole->pairs[i].terms[side]);
    }
    free(whole->pairs);
    free(whole->moments);
    whole->pairs = NULL;
    whole->moments = NULL;
    whole->moment_count = whole->moment_capacity = 0;
}
