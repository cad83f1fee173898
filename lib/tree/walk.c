#include "tree/walk.h"

#include "numeric/vector.h"
#include "tree/messages.h"

#include <string.h>

/* A move must gain this many nats, so that ties do not wander. */
static const double LEAST_GAIN = 0.02;
enum { MOST_ROUNDS = 8 };

/* A host is not tried if a node exceeds it by so many nats, and half a nat for each sample. */
static const double HOPELESS = 20;

/* A host's ancestors are not asked if it trails the best by so many nats without them. */
static const double FAR_BEHIND = 8;

/* Each node has these messages. Spare nodes hold trial values, and the last one the slabs. */
enum { ESTIMATE, CHILDREN, MESSAGE, NODE_MESSAGES };
enum { ABOVE, BELOW, CLIMBING, SLABS, SPARE_NODES };

static float *at(const struct walk *walk, size_t node, size_t which)
{
    return walk->scratch +
           (node * NODE_MESSAGES + which) * MESSAGE_ROWS * message_width(walk->samples);
}

static float *spare(const struct walk *walk, size_t node, size_t which)
{
    return at(walk, walk->nodes + node, which);
}

size_t walk_scratch_size(size_t nodes, size_t samples)
{
    return (nodes + SPARE_NODES) * NODE_MESSAGES * MESSAGE_ROWS * message_width(samples);
}

static void add(const struct walk *walk, float *to, const float *from, float sign,
                const float *message)
{
    message_add(message_width(walk->samples), to, from, sign, message);
}

/* A node's score and message, had it these children. */
static double pass(const struct walk *walk, size_t node, const float *children, float *message)
{
    const struct own_prior prior = {message_width(walk->samples),
                                    (float)(node ? walk->absent_share : walk->pure_share),
                                    spare(walk, SLABS, node == 0)};
    return message_pass(walk->isa, &prior, at(walk, node, ESTIMATE), children,
                        node ? (float)walk->factor[node] : 1, message);
}

static double edge_log_prior(const struct walk *walk, int32_t parent)
{
    return parent > 0 && walk->parent[parent] == 0 ? walk->founder_edge : 0;
}

/* What a node's ancestors would gain if its message were this one, which is used up. */
static double ancestors_gain(const struct walk *walk, size_t node, float *message)
{
    float *children = spare(walk, CLIMBING, CHILDREN);
    double gain = 0;
    for (; walk->parent[node] >= 0; node = (size_t)walk->parent[node]) {
        const size_t parent = (size_t)walk->parent[node];
        add(walk, children, at(walk, parent, CHILDREN), -1, at(walk, node, MESSAGE));
        add(walk, children, children, 1, message);
        gain += pass(walk, parent, children, message) - walk->score[parent];
    }
    return gain;
}

/* A quick test that spares most hosts the whole score. The root's children pass it always. */
static bool could_hold(const struct walk *walk, size_t host, size_t node)
{
    return walk->parent[host] == 0 ||
           message_excess(walk->isa, message_width(walk->samples), at(walk, node, MESSAGE),
                          at(walk, host, ESTIMATE)) < HOPELESS + (double)walk->samples / 2;
}

/* Works out a node's message and score from its present children. */
static void renew(struct walk *walk, size_t node)
{
    float *children = at(walk, node, CHILDREN);
    memset(children, 0, MESSAGE_ROWS * message_width(walk->samples) * sizeof *children);
    for (size_t child = 1; child < walk->nodes; child++)
        if (walk->parent[child] == (int32_t)node)
            add(walk, children, children, 1, at(walk, child, MESSAGE));
    walk->score[node] = pass(walk, node, children, at(walk, node, MESSAGE));
}

static void renew_upwards(struct walk *walk, int32_t node)
{
    for (; node >= 0; node = walk->parent[node])
        renew(walk, (size_t)node);
}

/* Renews the stale nodes and their ancestors, each after its children. */
static void renew_stale(struct walk *walk, const bool *stale)
{
    int32_t waiting[TREE_MAX_NODES] = {0};
    bool due[TREE_MAX_NODES] = {false};
    for (size_t node = 0; node < walk->nodes; node++)
        for (int32_t k = (int32_t)node; stale[node] && k >= 0 && !due[k]; k = walk->parent[k]) {
            due[k] = true;
            if (walk->parent[k] >= 0)
                waiting[walk->parent[k]]++;
        }
    for (size_t node = 0; node < walk->nodes; node++)
        for (int32_t k = (int32_t)node; k >= 0 && due[k] && !waiting[k]; k = walk->parent[k]) {
            renew(walk, (size_t)k);
            due[k] = false;
            if (walk->parent[k] >= 0)
                waiting[walk->parent[k]]--;
        }
}

static double total(const struct walk *walk)
{
    double sum = walk->score[0];
    for (size_t node = 1; node < walk->nodes; node++)
        sum += walk->parent[node] >= 0
                   ? walk->score[node] + edge_log_prior(walk, walk->parent[node])
               : walk->parent[node] == TREE_DETACHED ? walk->detached[node]
                                                     : 0;
    return sum;
}

double walk_begin(struct walk *walk)
{
    const size_t samples = walk->samples, width = message_width(samples);
    bool stale[TREE_MAX_NODES];
    for (size_t node = 0; node < walk->nodes; node++) {
        float *estimate = at(walk, node, ESTIMATE);
        for (size_t s = 0; s < width; s++) {
            estimate[s] = s < samples ? (float)greater(walk->mean[node * samples + s], 0) : 0;
            estimate[width + s] =
                s < samples ? (float)greater(walk->variance[node * samples + s], 1e-14) : 1;
        }
        stale[node] = true;
    }
    for (size_t s = 0; s < width; s++) {
        spare(walk, SLABS, 0)[s] = s < samples ? (float)walk->slab[s] : 0;
        spare(walk, SLABS, 1)[s] = s < samples;
    }
    renew_stale(walk, stale);
    return total(walk);
}

static void set_parent(struct walk *walk, size_t node, int32_t parent)
{
    const int32_t old = walk->parent[node];
    walk->parent[node] = parent;
    renew_upwards(walk, old);
    renew_upwards(walk, parent);
}

static bool can_move(const struct walk *walk, size_t node)
{
    return !walk->fixed[node] && (walk->parent[node] > 0 || walk->parent[node] == TREE_DETACHED);
}

/* The gain from hanging a subtree under a host. The host's ancestors count if it may reach `best`.
 */
static double hanging_gain(const struct walk *walk, size_t node, size_t host, double best)
{
    float *children = spare(walk, ABOVE, CHILDREN), *message = spare(walk, ABOVE, MESSAGE);
    add(walk, children, at(walk, host, CHILDREN), 1, at(walk, node, MESSAGE));
    const double gain = pass(walk, host, children, message) - walk->score[host] +
                        edge_log_prior(walk, (int32_t)host);
    return gain > best - FAR_BEHIND ? gain + ancestors_gain(walk, host, message) : gain;
}

/* Takes a subtree off the tree, and fills in the gain from hanging it under each node. */
static void weigh_hosts(struct walk *walk, size_t node, double *gain)
{
    const size_t old = (size_t)walk->parent[node];
    set_parent(walk, node, TREE_DETACHED);
    double best = gain[old] = hanging_gain(walk, node, old, -INFINITY);
    for (size_t host = 0; host < walk->nodes; host++) {
        if (host == old)
            continue;
        gain[host] =
            host && could_hold(walk, host, node) && tree_is_within(walk->parent, (int32_t)host, 0)
                ? hanging_gain(walk, node, host, best)
                : -INFINITY;
        best = greater(best, gain[host]);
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

bool walk_prefer(struct walk *walk, size_t node, const double *merit, double margin)
{
    const int32_t old = walk->parent[node];
    double gain[TREE_MAX_NODES];
    if (!can_move(walk, node) || old < 0)
        return false;
    weigh_hosts(walk, node, gain);
    const double least = vector_max(walk->isa, walk->nodes, gain) - margin;
    size_t best = (size_t)old;
    for (size_t host = 1; host < walk->nodes; host++)
        best = gain[host] > least && merit[host] > merit[best] ? host : best;
    hang(walk, node, best, old);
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

/* The score of a host and a node below it, given the sums of the other children of each. */
static double pair_score(const struct walk *walk, size_t host, size_t node)
{
    const double below =
        pass(walk, node, spare(walk, BELOW, CHILDREN), spare(walk, BELOW, MESSAGE));
    float *children = spare(walk, ABOVE, ESTIMATE);
    add(walk, children, spare(walk, ABOVE, CHILDREN), 1, spare(walk, BELOW, MESSAGE));
    return below + pass(walk, host, children, spare(walk, ABOVE, MESSAGE));
}

static void hand_down(const struct walk *walk, size_t child, float sign)
{
    add(walk, spare(walk, ABOVE, CHILDREN), spare(walk, ABOVE, CHILDREN), -sign,
        at(walk, child, MESSAGE));
    add(walk, spare(walk, BELOW, CHILDREN), spare(walk, BELOW, CHILDREN), sign,
        at(walk, child, MESSAGE));
}

/* The score gained by putting a detached node under a host, where it adopts each of the host's
 * children that it is better for. The host's ancestors count if that may reach `least`. */
static double try_host(struct walk *walk, size_t node, size_t host, double least, bool *adopted)
{
    const size_t size = MESSAGE_ROWS * message_width(walk->samples) * sizeof(float);
    const double edge = edge_log_prior(walk, (int32_t)host);
    memcpy(spare(walk, ABOVE, CHILDREN), at(walk, host, CHILDREN), size);
    memset(spare(walk, BELOW, CHILDREN), 0, size);
    double best = pair_score(walk, host, node), edges = edge;
    for (size_t child = 1; child < walk->nodes; child++) {
        adopted[child] = false;
        if (walk->parent[child] != (int32_t)host || walk->fixed[child] ||
            !could_hold(walk, node, child))
            continue;
        hand_down(walk, child, 1);
        const double score = pair_score(walk, host, node);
        adopted[child] = score - edge > best;
        best = adopted[child] ? score : best;
        edges -= adopted[child] * edge;
        if (!adopted[child])
            hand_down(walk, child, -1);
    }
    const double gain = best + edges - walk->score[host];
    if (gain < least - FAR_BEHIND)
        return gain;
    pair_score(walk, host, node);
    return gain + ancestors_gain(walk, host, spare(walk, ABOVE, MESSAGE));
}

bool walk_insert(struct walk *walk, size_t node)
{
    bool adopted[TREE_MAX_NODES];
    double best = walk->detached[node];
    size_t chosen = 0;
    for (size_t host = 1; host < walk->nodes; host++) {
        const double gain = walk->parent[host] >= 0 && could_hold(walk, host, node)
                                ? try_host(walk, node, host, best, adopted)
                                : -INFINITY;
        if (gain > best) {
            best = gain;
            chosen = host;
        }
    }
    if (!chosen)
        return false;
    try_host(walk, node, chosen, INFINITY, adopted);
    for (size_t child = 1; child < walk->nodes; child++)
        walk->parent[child] = adopted[child] ? (int32_t)node : walk->parent[child];
    walk->parent[node] = (int32_t)chosen;
    renew_upwards(walk, (int32_t)node);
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
    renew_stale(walk, stale);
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

double walk_climb(struct walk *walk)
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
    const double score = walk_climb(walk);
    memcpy(climbed, walk->parent, walk->nodes * sizeof *climbed);
    rebuild(walk);
    if (walk_climb(walk) < score + LEAST_GAIN)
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
