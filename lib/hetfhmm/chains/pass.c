#include "hetfhmm/chains/pass.h"

#include "numeric/vector.h"

#include <stdlib.h>
#include <string.h>

/* Keeps three simultaneous changes within the range of a float. */
static const double LEAST_CHANGE = 1e-6;

static const struct transition RESTART = {0, GENOTYPE_RESTART};

/* One sample's view of the group's states. */
struct view {
    float a[LATTICE_MAX_SIZE], b[LATTICE_MAX_SIZE];
    float axis[LATTICE_MAX_SIZE], log_ratio[LATTICE_MAX_SIZE];
    _Alignas(64) float other_a; /* What `axis` and `log_ratio` were found for. */
    float other_b;
};

struct bench {
    struct pool pool;
    struct view *views; /* [sample] */
    float *beliefs;     /* [segment of the window][state], given the segments up to it. */
    float *misfit, *mirrored;
    struct transition transitions[PASS_WINDOW + 1];
};

/* One blend over one window of segments. */
struct walk {
    const struct chain_profile *profile;
    const struct chain_pass *pass;
    struct blend *blend;
    struct bench *bench;
    enum isa isa;
    size_t first, end, size;
    double length; /* Equation 3's L. */
};

struct chain_group group_from(size_t first, size_t clones)
{
    struct chain_group group = {.count = clones < LATTICE_MAX_CHAINS ? clones : LATTICE_MAX_CHAINS};
    const size_t start = first + group.count <= clones + 1 ? first : clones + 1 - group.count;
    for (size_t i = 0; i < group.count; i++)
        group.clone[i] = start + i;
    return group;
}

static bool is_in_group(const struct chain_group *group, size_t clone)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->clone[i] == clone)
            return true;
    return false;
}

static float *belief_at(const struct walk *walk, size_t segment)
{
    return walk->bench->beliefs + (segment - walk->first) * walk->size;
}

static struct transition *transition_into(const struct walk *walk, size_t segment)
{
    return &walk->bench->transitions[segment - walk->first];
}

/* Noise is drawn afresh for each segment, as if by one more chain that changed at every cut. Where
 * it swamps a segment's own error, which `cost` measures, the fit must pay for that change, or
 * noise would beat any clone. Each chain is then as likely as the noise to have made the
 * breakpoint. Sets the transition, and returns the toll in nats. */
static double cross_cut(const struct walk *walk, size_t segment, double cost)
{
    const double span = segment == walk->first ? 0 : walk->profile->links[segment].span;
    *transition_into(walk, segment) = RESTART;
    if (span == 0)
        return 0;
    const double change = greater(1 - genotype_stickiness(span, walk->length), LEAST_CHANGE);
    const double clones = (double)walk->blend->clones, any_change = lesser(clones * change, 1);
    const double swamped = -expm1(-cost / (double)walk->profile->samples);
    const double rho = 1 - change * pow(1 / ((clones + 1) * change), swamped);
    *transition_into(walk, segment) =
        (struct transition){rho - genotype_move(rho), genotype_move(rho)};
    return -swamped * log(any_change);
}

static void mix_group(const struct walk *walk)
{
    const struct chain_group *group = &walk->pass->group;
    for (size_t s = 0; s < walk->profile->samples; s++) {
        struct view *view = &walk->bench->views[s];
        double weight[LATTICE_MAX_CHAINS] = {0};
        for (size_t i = 0; i < group->count; i++)
            weight[i] = walk->blend->shares[s].weight[group->clone[i]];
        lattice_mix(group->count, weight, view->a, view->b);
        view->other_a = 0; /* The normal cells always add some. */
    }
}

/* Adds one sample's misfits, and returns what its noise costs. */
static double add_sample(const struct walk *walk, size_t segment, size_t sample,
                         const struct chain_column *column)
{
    const struct chain_shares *shares = &walk->blend->shares[sample];
    const struct profile_point *point = profile_point(walk->profile, segment, sample);
    struct bench *bench = walk->bench;
    struct view *view = &bench->views[sample];
    double a = 0, b = 0, undrawn = 0;
    for (size_t k = 0; k <= walk->blend->clones; k++) {
        const double weight = is_in_group(&walk->pass->group, k) ? 0 : shares->weight[k];
        a += weight * column->a[k];
        b += weight * column->b[k];
        undrawn += column->undrawn[k] * weight * weight;
    }
    if (view->other_a != (float)a || view->other_b != (float)b) {
        view->other_a = (float)a;
        view->other_b = (float)b;
        lattice_locate(walk->isa, walk->size, view->a, view->b, view->other_a, view->other_b,
                       view->axis, view->log_ratio);
    }
    const struct bell bell = blend_bell(walk->profile, point, shares->noise, undrawn);
    lattice_add_misfit(walk->isa, walk->size, point, &bell, 1, view->axis, view->log_ratio,
                       bench->misfit);
    if (walk->profile->links[segment].mirrored)
        lattice_add_misfit(walk->isa, walk->size, point, &bell, -1, view->axis, view->log_ratio,
                           bench->mirrored);
    return bell.cost;
}

/* Fills each state's misfit to a segment, and returns what the noise costs. */
static double measure(const struct walk *walk, size_t segment)
{
    const bool mirrored = walk->profile->links[segment].mirrored;
    struct bench *bench = walk->bench;
    struct chain_column column;
    double cost = 0;
    blend_column(walk->profile, walk->blend, segment, &column);
    memset(bench->misfit, 0, walk->size * sizeof(float));
    if (mirrored)
        memset(bench->mirrored, 0, walk->size * sizeof(float));
    for (size_t s = 0; s < walk->profile->samples; s++)
        cost += add_sample(walk, segment, s, &column);
    if (mirrored)
        lattice_keep_lesser(walk->isa, walk->size, bench->mirrored, bench->misfit);
    return cost;
}

/* The log prior of the drawn paths outside the group, on entering a segment. */
static double held_prior(const struct walk *walk, size_t segment, struct transition transition)
{
    double prior = 1;
    for (size_t k = 1; k <= walk->blend->clones; k++) {
        const uint8_t *path = blend_path(walk->profile, walk->blend, k);
        if (is_in_group(&walk->pass->group, k) || path[segment] == GENOTYPE_UNDRAWN)
            continue;
        const bool stays = transition.stay > 0 && path[segment] == path[segment - 1];
        prior *= transition.move + (stays ? transition.stay : 0);
    }
    return log(prior);
}

static double forward(const struct walk *walk)
{
    double sum = 0;
    mix_group(walk);
    for (size_t segment = walk->first; segment < walk->end; segment++) {
        const double cost = measure(walk, segment), toll = cross_cut(walk, segment, cost);
        const struct transition transition = *transition_into(walk, segment);
        if (transition.stay > 0)
            lattice_advance(walk->isa, walk->pass->group.count, transition,
                            belief_at(walk, segment - 1), belief_at(walk, segment));
        else
            lattice_restart(walk->isa, walk->size, belief_at(walk, segment));
        sum +=
            lattice_observe(walk->isa, walk->size, walk->bench->misfit, belief_at(walk, segment)) +
            held_prior(walk, segment, transition) - cost - toll;
    }
    *transition_into(walk, walk->end) = RESTART;
    return sum;
}

static void draw_backward(const struct walk *walk, struct rng *rng)
{
    const struct chain_group *group = &walk->pass->group;
    for (size_t segment = walk->end, state = 0; segment-- > walk->first;) {
        state = lattice_draw(walk->isa, group->count, belief_at(walk, segment),
                             *transition_into(walk, segment + 1), state, rng);
        for (size_t i = 0; i < group->count; i++)
            blend_path(walk->profile, walk->blend, group->clone[i])[segment] =
                (uint8_t)lattice_genotype(state, i);
    }
}

/* Turns a segment's belief into its posterior, given the next segment's: it is multiplied by the
 * transition of posterior / prediction, the transition being its own transpose. */
static void smooth(const struct walk *walk, size_t segment, struct transition transition)
{
    const size_t chains = walk->pass->group.count;
    float *belief = belief_at(walk, segment), *ratio = walk->bench->misfit;
    const float *next = belief_at(walk, segment + 1);
    lattice_advance(walk->isa, chains, transition, belief, ratio);
    for (size_t i = 0; i < walk->size; i++)
        ratio[i] = ratio[i] > 0 ? next[i] / ratio[i] : 0;
    lattice_advance(walk->isa, chains, transition, ratio, ratio);
    for (size_t i = 0; i < walk->size; i++)
        belief[i] *= ratio[i];
}

static void smooth_backward(const struct walk *walk)
{
    const struct chain_group *group = &walk->pass->group;
    for (size_t segment = walk->end; segment-- > walk->first;) {
        const struct transition transition = *transition_into(walk, segment + 1);
        if (transition.stay > 0)
            smooth(walk, segment, transition);
        for (size_t i = 0; i < group->count; i++) {
            const size_t at = (group->clone[i] - 1) * walk->profile->count + segment;
            walk->pass->probability[at] =
                lattice_marginal(group->count, belief_at(walk, segment), i, walk->blend->paths[at]);
        }
    }
}

struct job {
    const struct chain_profile *profile;
    const struct chain_pass *pass;
    struct benches *benches;
    struct blend *blends;
    size_t windows;
    double *log_likelihood; /* [blend * windows + window] */
};

static clonal_status take_bench(struct bench **slot, size_t samples)
{
    if (*slot)
        return pool_status(&(*slot)->pool);
    struct bench *bench = *slot = memory_zeroed(1, sizeof *bench);
    if (!bench)
        return CLONAL_ERROR_MEMORY;
    bench->views = POOL_ARRAY(&bench->pool, struct view, samples);
    bench->beliefs = POOL_ARRAY(&bench->pool, float, (size_t)PASS_WINDOW *LATTICE_MAX_SIZE);
    bench->misfit = POOL_ARRAY(&bench->pool, float, LATTICE_MAX_SIZE);
    bench->mirrored = POOL_ARRAY(&bench->pool, float, LATTICE_MAX_SIZE);
    return pool_status(&bench->pool);
}

static clonal_status walk_window(void *context, size_t index, size_t worker)
{
    const struct job *job = context;
    const struct chain_profile *profile = job->profile;
    const struct settings *settings = profile->problem->settings;
    const size_t member = index / job->windows, window = index % job->windows;
    const clonal_status status = take_bench(&job->benches->bench[worker], profile->samples);
    if (status != CLONAL_OK)
        return status;
    const struct walk walk = {
        .profile = profile,
        .pass = job->pass,
        .blend = &job->blends[member],
        .bench = job->benches->bench[worker],
        .isa = settings->isa,
        .first = window * profile->count / job->windows,
        .end = (window + 1) * profile->count / job->windows,
        .size = lattice_size(job->pass->group.count),
        .length = profile_transition_length(profile, job->blends[member].clones),
    };
    struct rng rng =
        rng_seeded((uint64_t)settings->seed, (job->pass->stream + member) << 32 | window);
    job->log_likelihood[index] = forward(&walk);
    if (job->pass->goal != PASS_SCORE)
        draw_backward(&walk, job->pass->goal == PASS_DRAW ? &rng : NULL);
    if (job->pass->goal == PASS_DECODE)
        smooth_backward(&walk);
    return CLONAL_OK;
}

/* The log prior that no chain changes within any segment, where equation 3 is 1 - d / 2L. */
static double staying_prior(const struct chain_profile *profile, size_t clones)
{
    return -(double)clones * profile->length / (2 * profile_transition_length(profile, clones));
}

clonal_status pass_run(const struct chain_profile *profile, struct benches *benches,
                       const struct chain_pass *pass, struct blend *blends, size_t count)
{
    const size_t threads = (size_t)profile->problem->settings->threads;
    const size_t windows = (profile->count + PASS_WINDOW - 1) / PASS_WINDOW;
    struct job job = {profile, pass,    benches,
                      blends,  windows, memory_zeroed(count * windows, sizeof(double))};
    if (!job.log_likelihood)
        return CLONAL_ERROR_MEMORY;
    const clonal_status status = parallel_for(threads, count * windows, walk_window, &job);
    for (size_t i = 0; i < count; i++)
        blends[i].log_likelihood =
            profile->segmentation->saturated + staying_prior(profile, blends[i].clones) +
            vector_sum(ISA_BASELINE, windows, job.log_likelihood + i * windows);
    free(job.log_likelihood);
    return status;
}

void benches_release(struct benches *benches)
{
    for (size_t i = 0; i < PARALLEL_MAX_THREADS; i++) {
        if (benches->bench[i])
            pool_release(&benches->bench[i]->pool);
        free(benches->bench[i]);
    }
}
