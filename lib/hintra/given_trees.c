/* From the trees of clones that the input gives a tumour to trees of its genes. Clones with no gene
 * drop out, genes that share a clone in every tree share a node, and those that do so only in some
 * are tied there. */
#include "base/error.h"
#include "base/rng.h"
#include "hintra/constants.h"
#include "hintra/profile.h"
#include "numeric/simd.h"

#include <stdlib.h>
#include <string.h>

/* Each tree is split this many ways about its timed events, which resolves their probabilities. */
enum { TIMINGS = 64 };

enum phase { EARLY, AT_EVENT, LATE };

/* How one tree orders the genes, as sets of the profile's mutations. */
struct ordering {
    node_set above[MAX_GENES], same[MAX_GENES];
};

struct gathering {
    struct profile *profile;
    const struct clone_edge *timings[MAX_GENES]; /* NULL for a gene that is not timed. */
    int32_t clones[MAX_GENES];
    struct names orderings;
    double *weights, total;
    double founding[MAX_GENES]; /* The weight of the trees whose only root has the gene. */
    size_t capacity;
};

struct edges {
    const struct clone_edge *first, *end;
};

/* The edges of the tree that starts here. */
static struct edges tree_at(const struct tumour *tumour, const struct clone_edge *first)
{
    struct edges tree = {first, first};
    while (tree.end < tumour->edges + tumour->edge_count && tree.end->tree == first->tree)
        tree.end++;
    return tree;
}

static struct edges edges_of(struct edges tree, int32_t clone)
{
    struct edges own = tree;
    while (own.first < own.end) {
        const struct clone_edge *middle = own.first + (own.end - own.first) / 2;
        if (middle->clone < clone)
            own.first = middle + 1;
        else
            own.end = middle;
    }
    while (own.end < tree.end && own.end->clone == clone)
        own.end++;
    return own;
}

/* A clone is split about its event only if one of its genes says something of the order. */
static void find_timings(struct gathering *gathering, struct edges timed)
{
    const struct profile *profile = gathering->profile;
    const struct clone_edge *found[MAX_GENES];
    for (size_t i = 0; i < profile->gene_count; i++) {
        const int32_t clone = profile->tumour->somatic.site[profile->mutations[i].site].clone;
        const struct edges own = edges_of(timed, clone);
        found[i] = own.first < own.end ? own.first : NULL;
        gathering->clones[i] = found[i] ? found[i]->parent : clone;
    }
    for (size_t i = 0; i < profile->gene_count; i++)
        for (size_t j = 0; j < profile->gene_count; j++)
            if (found[j] && found[j]->kind == EDGE_TIMED &&
                gathering->clones[j] == gathering->clones[i])
                gathering->timings[i] = found[i];
}

/* Follows the edges that join clones, to the one that names them all. `steps` runs out in a cycle.
 * Returns that clone's edge to its parent, or NULL. */
static const struct clone_edge *climb(struct edges tree, int32_t clone, size_t *steps)
{
    for (; *steps > 0; --*steps) {
        const struct edges own = edges_of(tree, clone);
        if (own.first == own.end)
            return NULL;
        if (own.end[-1].kind == EDGE_CHILD)
            return own.end[-1].parent == own.first->parent ? own.first : NULL;
        clone = own.end[-1].parent;
    }
    return NULL;
}

/* Whether no clone but this one is a child of the germline. */
static bool is_founder(struct edges tree, const struct clone_edge *own)
{
    for (const struct clone_edge *edge = tree.first; edge < tree.end; edge++) {
        size_t steps = (size_t)(tree.end - tree.first);
        if (edge->parent == UNKNOWN && climb(tree, edge->clone, &steps) != own)
            return false;
    }
    return true;
}

static clonal_status refuse(const struct profile *profile, size_t mutation)
{
    return error_raise(
        CLONAL_ERROR_INPUT,
        "in a tree of tumour '%s', '%s' or an ancestor of it has no parent, has two, "
        "or is its own ancestor",
        profile->tumour->name, profile->tumour->somatic.site[profile->mutations[mutation].site].id);
}

static clonal_status order_clones(struct gathering *gathering, struct edges tree,
                                  struct ordering *ordering)
{
    const size_t genes = gathering->profile->gene_count, most = 2 * (size_t)(tree.end - tree.first);
    const struct clone_edge *own[MAX_GENES];
    for (size_t i = 0, steps = most; i < genes; i++, steps = most)
        if (!(own[i] = climb(tree, gathering->clones[i], &steps)))
            return refuse(gathering->profile, i);
    for (size_t i = 0, steps = most; i < genes; i++, steps = most) {
        for (const struct clone_edge *edge = own[i];; steps -= steps > 0) {
            for (size_t j = 0; j < genes; j++)
                if (own[j] == edge)
                    *(edge == own[i] ? &ordering->same[i] : &ordering->above[i]) |= node_bit(j);
            if (edge->parent == UNKNOWN)
                break;
            if (!(edge = climb(tree, edge->parent, &steps)))
                return refuse(gathering->profile, i);
        }
        if (own[i]->parent == UNKNOWN && is_founder(tree, own[i]))
            gathering->founding[i] += tree.first->value;
    }
    return CLONAL_OK;
}

static clonal_status add_ordering(struct gathering *gathering, const struct ordering *ordering,
                                  double weight)
{
    const size_t count = gathering->orderings.count;
    if (memory_reserve(&gathering->weights, &gathering->capacity, count + 1, sizeof weight) !=
        CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    gathering->weights[count] = 0;
    const int32_t number = names_intern(&gathering->orderings, ordering, sizeof *ordering);
    if (number < 0)
        return CLONAL_ERROR_MEMORY;
    gathering->weights[number] += weight;
    return CLONAL_OK;
}

/* Each gene runs through the same even grid of chances, in an order of its own. */
static struct ordering split_clones(const struct gathering *gathering, struct ordering ordering,
                                    size_t timing)
{
    const size_t genes = gathering->profile->gene_count;
    enum phase phases[MAX_GENES];
    struct rng rng = rng_seeded(0, 0);
    for (size_t i = 0; i < genes; i++) {
        const uint64_t bits = rng_bits(&rng);
        const double chance =
            ((double)((timing * (bits | 1) + (bits >> 32)) % TIMINGS) + 0.5) / TIMINGS;
        const struct clone_edge *edge = gathering->timings[i];
        phases[i] = !edge ? AT_EVENT : chance < edge->value ? EARLY : LATE;
    }
    for (size_t i = 0; i < genes; i++)
        for (size_t j = 0; j < genes; j++)
            if (ordering.same[i] & node_bit(j) && phases[j] != phases[i]) {
                ordering.same[i] ^= node_bit(j);
                ordering.above[i] |= phases[j] < phases[i] ? node_bit(j) : 0;
            }
    return ordering;
}

static clonal_status add_tree(struct gathering *gathering, struct edges tree)
{
    struct ordering ordering = {0};
    size_t timings = 1;
    for (size_t i = 0; i < gathering->profile->gene_count; i++)
        timings = gathering->timings[i] ? TIMINGS : timings;
    clonal_status status = order_clones(gathering, tree, &ordering);
    gathering->total += tree.first->value;
    for (size_t i = 0; i < timings && status == CLONAL_OK && tree.first->value > 0; i++) {
        const struct ordering split = split_clones(gathering, ordering, i);
        status = add_ordering(gathering, &split, tree.first->value / (double)timings);
    }
    return status;
}

static struct ordering ordering_at(const struct gathering *gathering, size_t number)
{
    struct ordering ordering;
    memcpy(&ordering, names_text(&gathering->orderings, (int32_t)number), sizeof ordering);
    return ordering;
}

/* Nodes go by their mean number of ancestors, so that the first few are the top of the tree. */
static void assign_nodes(const struct gathering *gathering)
{
    struct profile *profile = gathering->profile;
    const size_t genes = profile->gene_count;
    node_set always[MAX_GENES], left = node_bit(genes) - 1;
    double depths[MAX_GENES] = {0};
    memset(always, 0xff, sizeof always);
    for (size_t number = 0; number < gathering->orderings.count; number++) {
        const struct ordering ordering = ordering_at(gathering, number);
        for (size_t i = 0; i < genes; i++) {
            always[i] &= ordering.same[i];
            depths[i] += gathering->weights[number] * (double)node_set_size(ordering.above[i]);
        }
    }
    for (; left; profile->node_count++) {
        size_t next = (size_t)__builtin_ctz(left);
        for (size_t i = 0; i < genes; i++)
            next = left & node_bit(i) && depths[i] < depths[next] ? i : next;
        for (size_t i = 0; i < genes; i++)
            if (always[next] & node_bit(i))
                profile->mutations[i].node = (int32_t)profile->node_count;
        left &= ~always[next];
    }
}

/* The nodes of one clone are tied in a row, by rising number or by falling. */
static struct weighted_tree make_tree(const struct profile *profile,
                                      const struct ordering *ordering, bool rising)
{
    struct weighted_tree tree = {0};
    node_set above[MAX_GENES] = {0}, mates[MAX_GENES] = {0};
    for (size_t i = 0; i < profile->gene_count; i++)
        for (size_t j = 0; j < profile->gene_count; j++) {
            const int32_t node = profile->mutations[i].node, other = profile->mutations[j].node;
            if (ordering->same[i] & node_bit(j) && (rising ? other < node : other > node))
                mates[node] |= node_bit((size_t)other);
            if (ordering->above[i] & node_bit(j))
                above[node] |= node_bit((size_t)other);
        }
    for (size_t node = 0; node < profile->node_count; node++) {
        tree.parents[node] = GERMLINE;
        tree.ties |= mates[node] ? node_bit(node) : 0;
        for (size_t other = 0; other < profile->node_count; other++)
            if ((above[other] | mates[other] | node_bit(other)) == (above[node] | mates[node]))
                tree.parents[node] = (int8_t)other;
    }
    return tree;
}

/* The given weights are taken as they are until the cohort says otherwise, so the starting penalty
 * of each further root is divided out. */
static double starting_prior(const struct profile *profile, const int8_t *parents)
{
    double roots = 0;
    for (size_t i = 0; i < profile->gene_count; i++)
        roots += parents[profile->mutations[i].node] == GERMLINE;
    return exp(ROOT_LOG_ODDS * (roots - 1));
}

static int compare_weights(const void *left, const void *right)
{
    const struct weighted_tree *a = left, *b = right;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
           : a->ties != b->ties   ? (a->ties > b->ties) - (a->ties < b->ties)
                                  : memcmp(a->parents, b->parents, sizeof a->parents);
}

static clonal_status list_trees(const struct gathering *gathering, struct pool *pool)
{
    struct profile *profile = gathering->profile;
    struct weighted_tree *trees = memory_zeroed(2 * gathering->orderings.count, sizeof *trees);
    size_t count = 0;
    if (!trees)
        return CLONAL_ERROR_MEMORY;
    for (size_t number = 0; number < gathering->orderings.count; number++) {
        const struct ordering ordering = ordering_at(gathering, number);
        const size_t ways = make_tree(profile, &ordering, true).ties ? 2 : 1;
        for (size_t way = 0; way < ways; way++) {
            trees[count] = make_tree(profile, &ordering, way == 0);
            trees[count].weight = gathering->weights[number] / gathering->total / (double)ways /
                                  starting_prior(profile, trees[count].parents);
            count++;
        }
    }
    qsort(trees, count, sizeof *trees, compare_weights);
    profile->given_count = count < MAX_GIVEN_TREES ? count : MAX_GIVEN_TREES;
    profile->given = pool_copy(pool, trees, profile->given_count, sizeof *trees);
    free(trees);
    for (size_t i = 0; i < profile->gene_count; i++)
        profile->mutations[i].clonal = gathering->founding[i] / gathering->total;
    return pool_status(pool);
}

clonal_status profile_take_trees(struct profile *profile, struct pool *pool)
{
    const struct tumour *tumour = profile->tumour;
    struct gathering gathering = {.profile = profile};
    struct edges tree = {tumour->edges, tumour->edges};
    if (tumour->edges->tree == UNKNOWN)
        tree = tree_at(tumour, tumour->edges);
    find_timings(&gathering, tree);
    clonal_status status = CLONAL_OK;
    while (status == CLONAL_OK && tree.end < tumour->edges + tumour->edge_count)
        status = add_tree(&gathering, tree = tree_at(tumour, tree.end));
    if (status == CLONAL_OK && gathering.orderings.count == 0)
        status = error_raise(CLONAL_ERROR_INPUT, "every tree of tumour '%s' has a weight of zero",
                             tumour->name);
    if (status == CLONAL_OK) {
        assign_nodes(&gathering);
        status = list_trees(&gathering, pool);
    }
    names_release(&gathering.orderings);
    free(gathering.weights);
    return status;
}
