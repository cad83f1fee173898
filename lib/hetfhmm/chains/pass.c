#include "hetfhmm/chains/pass.h"

#include "numeric/vector.h"

#include <stdlib.h>
#include <string.h>

/* Keeps three simultaneous changes within the range of a float. */
static const double LEAST_CHANGE = 1e-6;

static const struct transition RESTART = {0, GENOTYPE_RESTART};

/* The group's states in one sample. */
struct sample_states {
    float a[LATTICE_MAX_SIZE], b[LATTICE_MAX_SIZE];
    float axis[LATTICE_MAX_SIZE], log_ratio[LATTICE_MAX_SIZE];
    _Alignas(64) float other_a; /* What `axis` and `log_ratio` were found for. */
    float other_b;
};

struct pass_workspace {
    struct pool pool;
    struct sample_states *states; /* [sample] */
    float *beliefs;               /* [segment of the window][state], given the segments up to it. */
    float *misfit, *mirrored;
    struct transition transitions[PASS_WINDOW + 1];
};

/* One fit over one window of segments. */
struct window {
    const struct chain_data *data;
    const struct chain_pass *pass;
    struct chain_fit *fit;
    struct pass_workspace *space;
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

static float *belief_at(const struct window *window, size_t segment)
{
    return window->space->beliefs + (segment - window->first) * window->size;
}

static struct transition *transition_into(const struct window *window, size_t segment)
{
    return &window->space->transitions[segment - window->first];
}

/* Noise is drawn afresh for each segment, as if by one more chain that changed at every breakpoint.
 * Where it swamps a segment's own error, which `cost` measures, the fit must pay for that change,
 * or noise would beat any clone. Each chain is then as likely as the noise to have made the
 * breakpoint. Sets the transition, and returns the penalty in nats. */
static double cross_breakpoint(const struct window *window, size_t segment, double cost)
{
    const double span = segment == window->first ? 0 : window->data->links[segment].span;
    *transition_into(window, segment) = RESTART;
    if (span == 0)
        return 0;
    const double change = greater(1 - genotype_stickiness(span, window->length), LEAST_CHANGE);
    const double clones = (double)window->fit->clones, any_change = lesser(clones * change, 1);
    const double swamped = -expm1(-cost / (double)window->data->samples);
    const double rho = 1 - change * pow(1 / ((clones + 1) * change), swamped);
    *transition_into(window, segment) =
        (struct transition){rho - genotype_move(rho), genotype_move(rho)};
    return -swamped * log(any_change);
}

static void mix_group(const struct window *window)
{
    const struct chain_group *group = &window->pass->group;
    for (size_t s = 0; s < window->data->samples; s++) {
        struct sample_states *states = &window->space->states[s];
        double weight[LATTICE_MAX_CHAINS] = {0};
        for (size_t i = 0; i < group->count; i++)
            weight[i] = window->fit->shares[s].weight[group->clone[i]];
        lattice_mix(group->count, weight, states->a, states->b);
        states->other_a = 0; /* The normal cells always add some. */
    }
}

/* Adds one sample's misfits, and returns what its noise costs. */
static double add_sample(const struct window *window, size_t segment, size_t sample,
                         const struct chain_column *column)
{
    const struct chain_shares *shares = &window->fit->shares[sample];
    const struct observation *point = observation_at(window->data, segment, sample);
    struct pass_workspace *space = window->space;
    struct sample_states *states = &space->states[sample];
    double a = 0, b = 0, undrawn = 0;
    for (size_t k = 0; k <= window->fit->clones; k++) {
        const double weight = is_in_group(&window->pass->group, k) ? 0 : shares->weight[k];
        a += weight * column->a[k];
        b += weight * column->b[k];
        undrawn += column->undrawn[k] * weight * weight;
    }
    if (states->other_a != (float)a || states->other_b != (float)b) {
        states->other_a = (float)a;
        states->other_b = (float)b;
        lattice_locate(window->isa, window->size, states->a, states->b, states->other_a,
                       states->other_b, states->axis, states->log_ratio);
    }
    const struct gaussian gaussian =
        observation_gaussian(window->data, point, shares->noise, undrawn);
    lattice_add_misfit(window->isa, window->size, point, &gaussian, 1, states->axis,
                       states->log_ratio, space->misfit);
    if (window->data->links[segment].mirrored)
        lattice_add_misfit(window->isa, window->size, point, &gaussian, -1, states->axis,
                           states->log_ratio, space->mirrored);
    return gaussian.cost;
}

/* Fills each state's misfit to a segment, and returns what the noise costs. */
static double measure(const struct window *window, size_t segment)
{
    const bool mirrored = window->data->links[segment].mirrored;
    struct pass_workspace *space = window->space;
    struct chain_column column;
    double cost = 0;
    chain_fit_column(window->data, window->fit, segment, &column);
    memset(space->misfit, 0, window->size * sizeof(float));
    if (mirrored)
        memset(space->mirrored, 0, window->size * sizeof(float));
    for (size_t s = 0; s < window->data->samples; s++)
        cost += add_sample(window, segment, s, &column);
    if (mirrored)
        lattice_keep_lesser(window->isa, window->size, space->mirrored, space->misfit);
    return cost;
}

/* The log prior of the drawn paths outside the group, on entering a segment. */
static double held_prior(const struct window *window, size_t segment, struct transition transition)
{
    double prior = 1;
    for (size_t k = 1; k <= window->fit->clones; k++) {
        const uint8_t *path = chain_fit_path(window->data, window->fit, k);
        if (is_in_group(&window->pass->group, k) || path[segment] == GENOTYPE_UNDRAWN)
            continue;
        const bool stays = transition.stay > 0 && path[segment] == path[segment - 1];
        prior *= transition.move + (stays ? transition.stay : 0);
    }
    return log(prior);
}

static double forward(const struct window *window)
{
    double sum = 0;
    mix_group(window);
    for (size_t segment = window->first; segment < window->end; segment++) {
        const double cost = measure(window, segment),
                     penalty = cross_breakpoint(window, segment, cost);
        const struct transition transition = *transition_into(window, segment);
        if (transition.stay > 0)
            lattice_advance(window->isa, window->pass->group.count, transition,
                            belief_at(window, segment - 1), belief_at(window, segment));
        else
            lattice_restart(window->isa, window->size, belief_at(window, segment));
        sum += lattice_observe(window->isa, window->size, window->space->misfit,
                               belief_at(window, segment)) +
               held_prior(window, segment, transition) - cost - penalty;
    }
    *transition_into(window, window->end) = RESTART;
    return sum;
}

static void draw_backward(const struct window *window, struct rng *rng)
{
    const struct chain_group *group = &window->pass->group;
    for (size_t segment = window->end, state = 0; segment-- > window->first;) {
        state = lattice_draw(window->isa, group->count, belief_at(window, segment),
                             *transition_into(window, segment + 1), state, rng);
        for (size_t i = 0; i < group->count; i++)
            chain_fit_path(window->data, window->fit, group->clone[i])[segment] =
                (uint8_t)lattice_genotype(state, i);
    }
}

/* Turns a segment's belief into its posterior, given the next segment's: it is multiplied by the
 * transition of posterior / prediction, the transition being its own transpose. */
static void smooth(const struct window *window, size_t segment, struct transition transition)
{
    const size_t chains = window->pass->group.count;
    float *belief = belief_at(window, segment), *ratio = window->space->misfit;
    const float *next = belief_at(window, segment + 1);
    lattice_advance(window->isa, chains, transition, belief, ratio);
    for (size_t i = 0; i < window->size; i++)
        ratio[i] = ratio[i] > 0 ? next[i] / ratio[i] : 0;
    lattice_advance(window->isa, chains, transition, ratio, ratio);
    for (size_t i = 0; i < window->size; i++)
        belief[i] *= ratio[i];
}

static void smooth_backward(const struct window *window)
{
    const struct chain_group *group = &window->pass->group;
    for (size_t segment = window->end; segment-- > window->first;) {
        const struct transition transition = *transition_into(window, segment + 1);
        if (transition.stay > 0)
            smooth(window, segment, transition);
        for (size_t i = 0; i < group->count; i++) {
            const size_t at = (group->clone[i] - 1) * window->data->count + segment;
            window->pass->probability[at] = lattice_marginal(
                group->count, belief_at(window, segment), i, window->fit->paths[at]);
        }
    }
}

struct pass_task {
    const struct chain_data *data;
    const struct chain_pass *pass;
    struct pass_workspaces *workspaces;
    struct chain_fit *fits;
    size_t windows;
    double *log_likelihood; /* [fit * windows + window] */
};

static clonal_status take_workspace(struct pass_workspace **slot, size_t samples)
{
    if (*slot)
        return pool_status(&(*slot)->pool);
    struct pass_workspace *space = *slot = memory_zeroed(1, sizeof *space);
    if (!space)
        return CLONAL_ERROR_MEMORY;
    space->states = POOL_ARRAY(&space->pool, struct sample_states, samples);
    space->beliefs = POOL_ARRAY(&space->pool, float, (size_t)PASS_WINDOW *LATTICE_MAX_SIZE);
    space->misfit = POOL_ARRAY(&space->pool, float, LATTICE_MAX_SIZE);
    space->mirrored = POOL_ARRAY(&space->pool, float, LATTICE_MAX_SIZE);
    return pool_status(&space->pool);
}

static clonal_status run_window(void *context, size_t index, size_t worker)
{
    const struct pass_task *job = context;
    const struct chain_data *data = job->data;
    const struct settings *settings = data->problem->settings;
    const size_t member = index / job->windows, part = index % job->windows;
    const clonal_status status = take_workspace(&job->workspaces->space[worker], data->samples);
    if (status != CLONAL_OK)
        return status;
    const struct window window = {
        .data = data,
        .pass = job->pass,
        .fit = &job->fits[member],
        .space = job->workspaces->space[worker],
        .isa = settings->isa,
        .first = part * data->count / job->windows,
        .end = (part + 1) * data->count / job->windows,
        .size = lattice_size(job->pass->group.count),
        .length = chain_data_transition_length(data, job->fits[member].clones),
    };
    struct rng rng =
        rng_seeded((uint64_t)settings->seed, (job->pass->stream + member) << 32 | part);
    job->log_likelihood[index] = forward(&window);
    if (job->pass->goal != PASS_SCORE)
        draw_backward(&window, job->pass->goal == PASS_DRAW ? &rng : NULL);
    if (job->pass->goal == PASS_DECODE)
        smooth_backward(&window);
    return CLONAL_OK;
}

/* The log prior that no chain changes within any segment, where equation 3 is 1 - d / 2L. */
static double staying_prior(const struct chain_data *data, size_t clones)
{
    return -(double)clones * data->length / (2 * chain_data_transition_length(data, clones));
}

clonal_status pass_run(const struct chain_data *data, struct pass_workspaces *workspaces,
                       const struct chain_pass *pass, struct chain_fit *fits, size_t count)
{
    const size_t threads = (size_t)data->problem->settings->threads;
    const size_t windows = (data->count + PASS_WINDOW - 1) / PASS_WINDOW;
    struct pass_task job = {data, pass,    workspaces,
                            fits, windows, memory_zeroed(count * windows, sizeof(double))};
    if (!job.log_likelihood)
        return CLONAL_ERROR_MEMORY;
    const clonal_status status = parallel_for(threads, count * windows, run_window, &job);
    for (size_t i = 0; i < count; i++)
        fits[i].log_likelihood =
            data->saturated + staying_prior(data, fits[i].clones) +
            vector_sum(ISA_BASELINE, windows, job.log_likelihood + i * windows);
    free(job.log_likelihood);
    return status;
}

void workspaces_release(struct pass_workspaces *workspaces)
{
    for (size_t i = 0; i < PARALLEL_MAX_THREADS; i++) {
        if (workspaces->space[i])
            pool_release(&workspaces->space[i]->pool);
        free(workspaces->space[i]);
    }
}
