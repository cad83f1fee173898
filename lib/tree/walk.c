#include "tree/walk.h"

#include "numeric/vector.h"

#include <string.h>

/* A move must gain this many nats, so that ties do not wander. */
static const double LEAST_GAIN = 0.02;
enum { MOST_ROUNDS = 8 };

/* A host is not tried if a node exceeds it by so many nats, and one for each sample. */
static const double HOPELESS = 40;

/* Each node has rows of floats. GIFT is what it takes from its parent, which is nothing where it
 * seems absent, and OWN is what is left of its estimate after its children. Each is a row of means
 * and a row of variances. Two spare nodes hold trial values. */
enum { GIFT = 0, OWN = 2, NODE_ROWS = 4, SPARE_NODES = 2 };

static float *row(const struct walk *walk, size_t node, size_t which)
{
    return walk->scratch + (node * NODE_ROWS + which) * walk->samples;
}

size_t walk_scratch_size(size_t nodes, size_t samples)
{
    return (nodes + SPARE_NODES) * NODE_ROWS * samples;
}

/* The normal tail is from Mills's ratio, within 6%. */
static SIMD_BODY double judge_body(size_t samples, const float *own, const double *slab,
                                   float absent)
{
    const float density = 0.39894228F;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t s = 0; s < samples; s++) {
        const float variance = own[samples + s] > 1e-14F ? own[samples + s] : 1e-14F;
        const float precision = 1 / sqrtf(variance), z = own[s] * precision, half = 0.5F * z * z;
        const float mills = 2 * density / (fabsf(z) + sqrtf(z * z + 2.546479F));
        const float spike = absent * density * precision, wide = (1 - absent) * (float)slab[s];
        const float decay = expf(-half > -40 ? -half : -40);
        const float above = wide + decay * (spike - wide * mills), below = spike + wide * mills;
        sum += logf(z > 0 ? above : below) - (z > 0 ? 0 : half);
    }
    return sum;
}
static SIMD_REDUCTION(judge, (size_t samples, const float *own, const double *slab, float absent),
                      (samples, own, slab, absent))

static double node_score(const struct walk *walk, size_t node)
{
    return walk->edges[node] + judge(walk->isa, walk->samples, row(walk, node, OWN), walk->slab,
                                     (float)walk->absent_share);
}

static SIMD_BODY double excess_body(size_t samples, const float *gift, const double *mean,
                                    const double *variance)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t s = 0; s < samples; s++) {
        const float over = gift[s] - (float)mean[s];
        sum += (over > 0 ? over * over : 0) / (gift[samples + s] + (float)variance[s]);
    }
    return sum / 2;
}
static SIMD_REDUCTION(excess,
                      (size_t samples, const float *gift, const double *mean,
                       const double *variance),
                      (samples, gift, mean, variance))

/* A quick test that spares most hosts the whole score. The root's children pass it always. */
static bool could_hold(const struct walk *walk, size_t host, size_t node)
{
    const size_t at = host * walk->samples;
    return walk->parent[host] == 0 ||
           excess(walk->isa, walk->samples, row(walk, node, GIFT), walk->mean + at,
                  walk->variance + at) < HOPELESS + (double)walk->samples;
}

/* Sets `to` to the remainder of `from` with a child added (sign 1) or taken away (sign -1). */
static void shift(struct walk *walk, size_t to, size_t from, size_t child, float sign)
{
    const size_t samples = walk->samples;
    const float *gift = row(walk, child, GIFT), *before = row(walk, from, OWN);
    float *after = row(walk, to, OWN);
    walk->edge[to] = walk->edge[from];
    walk->edges[to] = walk->edges[from] + sign * walk->edge[from];
#pragma omp simd
    for (size_t s = 0; s < samples; s++) {
        after[s] = before[s] - sign * gift[s];
        after[samples + s] = before[samples + s] + sign * gift[samples + s];
    }
}

/* Works out a node's remainder and score from its present children. */
static void renew(struct walk *walk, size_t node)
{
    const size_t samples = walk->samples;
    float *own = row(walk, node, OWN);
    walk->edges[node] = 0;
    walk->edge[node] = walk->parent[node] == 0 ? walk->founder_edge : 0;
    for (size_t s = 0; s < samples; s++) {
        own[s] = (float)walk->mean[node * samples + s];
        own[samples + s] = (float)walk->variance[node * samples + s];
    }
    for (size_t child = 1; child < walk->nodes; child++)
        if (walk->parent[child] == (int32_t)node)
            shift(walk, node, node, child, 1);
    walk->score[node] = walk->parent[node] >= 0               ? node_score(walk, node)
                        : walk->parent[node] == TREE_DETACHED ? walk->detached[node]
                                                              : 0;
}

static double total(const struct walk *walk)
{
    return vector_sum(ISA_BASELINE, walk->nodes - 1, walk->score + 1);
}

static double renew_all(struct walk *walk)
{
    for (size_t node = 1; node < walk->nodes; node++)
        renew(walk, node);
    return total(walk);
}

double walk_begin(struct walk *walk)
{
    const size_t samples = walk->samples;
    for (size_t node = 1; node < walk->nodes; node++)
        for (size_t s = 0; s < samples; s++) {
            const double mean = greater(walk->mean[node * samples + s], 0);
            const double variance = walk->variance[node * samples + s];
            const double spike =
                exp(greater(-0.5 * mean * mean / variance, -50)) / sqrt(2 * M_PI * variance);
            const double present = walk->slab[s] / (walk->slab[s] + spike);
            const double factor = walk->factor[node];
            float *gift = row(walk, node, GIFT);
            gift[s] = (float)(factor * present * mean);
            gift[samples + s] =
                (float)(factor * factor * present * (variance + (1 - present) * mean * mean));
        }
    return renew_all(walk);
}

static void set_parent(struct walk *walk, size_t node, int32_t parent)
{
    const int32_t old = walk->parent[node];
    walk->parent[node] = parent;
    if (old > 0)
        renew(walk, (size_t)old);
    if (parent > 0)
        renew(walk, (size_t)parent);
}

static bool can_move(const struct walk *walk, size_t node)
{
    return !walk->fixed[node] && (walk->parent[node] > 0 || walk->parent[node] == TREE_DETACHED);
}

/* Takes a subtree off the tree, and fills in the gain from hanging it under each node. */
static void weigh_hosts(struct walk *walk, size_t node, double *gain)
{
    const int32_t old = walk->parent[node];
    set_parent(walk, node, TREE_DETACHED);
    for (size_t host = 0; host < walk->nodes; host++) {
        gain[host] = -INFINITY;
        if (host == 0 || !tree_is_within(walk->parent, (int32_t)host, 0) ||
            ((int32_t)host != old && !could_hold(walk, host, node)))
            continue;
        shift(walk, walk->nodes, host, node, 1);
        gain[host] = node_score(walk, walk->nodes) - walk->score[host];
    }
}

double walk_log_breadth(struct walk *walk)
{
    double sum = 0, gain[TREE_MAX_NODES];
    for (size_t node = 1; node < walk->nodes; node++) {
        const int32_t parent = walk->parent[node];
        if (!can_move(walk, node) || parent < 0)
            continue;
        weigh_hosts(walk, node, gain);
        const double best = vector_max(walk->isa, walk->nodes, gain);
        sum += vector_softmax(walk->isa, walk->nodes, gain) - best;
        set_parent(walk, node, parent);
    }
    return sum;
}

/* Where no host has a finite gain, the subtree stays where it was. */
static void hang(struct walk *walk, size_t node, size_t host, int32_t old)
{
    const bool valid = host > 0 && tree_is_within(walk->parent, (int32_t)host, 0);
    set_parent(walk, node, valid ? (int32_t)host : old);
}

/* Moves a subtree to its best parent. */
static bool regraft(struct walk *walk, size_t node)
{
    const int32_t old = walk->parent[node];
    double gain[TREE_MAX_NODES];
    weigh_hosts(walk, node, gain);
    gain[old] += LEAST_GAIN;
    hang(walk, node, vector_argmax(walk->nodes, gain), old);
    return walk->parent[node] != old;
}

static void draw_parent(struct walk *walk, size_t node, struct rng *rng)
{
    const int32_t old = walk->parent[node];
    double gain[TREE_MAX_NODES];
    weigh_hosts(walk, node, gain);
    vector_softmax(walk->isa, walk->nodes, gain);
    hang(walk, node, rng_choose(rng, gain, walk->nodes), old);
}

/* The score gained by putting a detached node under a host, where it adopts each of the host's
 * children that it is better for. `alone` is its score with none. */
static double try_host(struct walk *walk, size_t node, double alone, size_t host, bool *adopted)
{
    const size_t above = walk->nodes, below = above + 1;
    shift(walk, above, host, node, 1);
    shift(walk, below, node, node, 0);
    double best = node_score(walk, above) + alone;
    for (size_t child = 1; child < walk->nodes; child++) {
        adopted[child] = false;
        if (walk->parent[child] != (int32_t)host || walk->fixed[child])
            continue;
        shift(walk, above, above, child, -1);
        shift(walk, below, below, child, 1);
        const double score = node_score(walk, above) + node_score(walk, below);
        adopted[child] = score > best;
        best = greater(score, best);
        if (!adopted[child]) {
            shift(walk, above, above, child, 1);
            shift(walk, below, below, child, -1);
        }
    }
    return best - walk->score[host];
}

bool walk_insert(struct walk *walk, size_t node)
{
    bool adopted[TREE_MAX_NODES];
    const double alone = node_score(walk, node);
    double best = walk->detached[node];
    size_t chosen = 0;
    for (size_t host = 1; host < walk->nodes; host++) {
        const double gain = walk->parent[host] >= 0 && could_hold(walk, host, node)
                                ? try_host(walk, node, alone, host, adopted)
                                : -INFINITY;
        if (gain > best) {
            best = gain;
            chosen = host;
        }
    }
    if (!chosen)
        return false;
    try_host(walk, node, alone, chosen, adopted);
    for (size_t child = 1; child < walk->nodes; child++)
        walk->parent[child] = adopted[child] ? (int32_t)node : walk->parent[child];
    set_parent(walk, node, (int32_t)chosen);
    renew(walk, node);
    return true;
}

/* Takes a node alone off the tree: its children go to its parent. */
static void detach(struct walk *walk, size_t node)
{
    for (size_t child = 1; child < walk->nodes; child++)
        if (walk->parent[child] == (int32_t)node)
            walk->parent[child] = walk->parent[node];
    set_parent(walk, node, TREE_DETACHED);
    renew(walk, node);
}

static bool is_free(const struct walk *walk, size_t node)
{
    for (size_t child = 1; child < walk->nodes; child++)
        if (walk->parent[child] == (int32_t)node && walk->fixed[child])
            return false;
    return can_move(walk, node);
}

static void restore(struct walk *walk, const int32_t *parent)
{
    bool stale[TREE_MAX_NODES] = {false};
    for (size_t node = 1; node < walk->nodes; node++)
        if (walk->parent[node] != parent[node]) {
            stale[node] = stale[parent[node] > 0 ? parent[node] : 0] = true;
            stale[walk->parent[node] > 0 ? walk->parent[node] : 0] = true;
            walk->parent[node] = parent[node];
        }
    for (size_t node = 1; node < walk->nodes; node++)
        if (stale[node])
            renew(walk, node);
}

static bool reinsert(struct walk *walk, size_t node)
{
    int32_t parent[TREE_MAX_NODES];
    memcpy(parent, walk->parent, walk->nodes * sizeof *parent);
    const double before = total(walk);
    detach(walk, node);
    walk_insert(walk, node);
    if (total(walk) > before + LEAST_GAIN || isinf(before))
        return true;
    restore(walk, parent);
    return false;
}

static double climb(struct walk *walk)
{
    bool moved = true;
    for (int round = 0; moved && round < MOST_ROUNDS; round++) {
        moved = false;
        for (size_t node = 1; node < walk->nodes; node++) {
            moved |= is_free(walk, node) && reinsert(walk, node);
            moved |= can_move(walk, node) && walk->parent[node] > 0 && regraft(walk, node);
        }
    }
    return total(walk);
}

static void rebuild(struct walk *walk)
{
    double size[TREE_MAX_NODES] = {-INFINITY};
    for (size_t node = 1; node < walk->nodes; node++) {
        const double *mean = walk->mean + node * walk->samples;
        size[node] =
            is_free(walk, node) ? vector_sum(ISA_BASELINE, walk->samples, mean) : -INFINITY;
        if (is_free(walk, node))
            detach(walk, node);
    }
    for (size_t node; (node = vector_argmax(walk->nodes, size)); size[node] = -INFINITY)
        walk_insert(walk, node);
}

double walk_search(struct walk *walk)
{
    int32_t climbed[TREE_MAX_NODES];
    const double score = climb(walk);
    memcpy(climbed, walk->parent, walk->nodes * sizeof *climbed);
    rebuild(walk);
    if (climb(walk) < score + LEAST_GAIN)
        restore(walk, climbed);
    return total(walk);
}

/* Metropolis and Hastings: two nodes trade places. The move is its own inverse. */
static void trade(struct walk *walk, size_t node, struct rng *rng)
{
    const int32_t a = (int32_t)node, b = walk->parent[node];
    if (b <= 0 || !is_free(walk, node) || !is_free(walk, (size_t)b))
        return;
    int32_t before[TREE_MAX_NODES], after[TREE_MAX_NODES];
    memcpy(before, walk->parent, walk->nodes * sizeof *before);
    for (int32_t k = 0; k < (int32_t)walk->nodes; k++) {
        const int32_t parent = before[k == a ? b : k == b ? a : k];
        after[k] = parent == a ? b : parent == b ? a : parent;
    }
    const double score = total(walk);
    restore(walk, after);
    if (log(1 - rng_uniform(rng)) > total(walk) - score)
        restore(walk, before);
}

void walk_draw(struct walk *walk, struct rng *rng)
{
    for (size_t node = 1; node < walk->nodes; node++) {
        if (can_move(walk, node) && walk->parent[node] > 0)
            draw_parent(walk, node, rng);
        trade(walk, 1 + rng_below(rng, walk->nodes - 1), rng);
    }
}
