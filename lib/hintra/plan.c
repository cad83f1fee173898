#include "hintra/plan.h"

#include "tree/tree.h"

#include <stdlib.h>
#include <string.h>

/* A subtree or a forest. Its roots, and the nodes outside it, have GERMLINE for a parent. */
struct piece {
    int8_t parents[MAX_EXACT_NODES];
    uint32_t curve;
};

struct pieces {
    struct piece *piece;
    size_t count;
};

struct builder {
    struct plan *plan;
    size_t nodes;
    clonal_status status;
    uint32_t weighted_root, outside, subtree; /* Curves that are used at once and not kept. */
    struct pieces trees[1 << MAX_EXACT_NODES], forests[1 << MAX_EXACT_NODES];
};

clonal_status tree_list_init(struct tree_list *list, size_t nodes, size_t count, size_t factors,
                             struct pool *pool)
{
    *list = (struct tree_list){.nodes = nodes};
    list->parents = POOL_ARRAY(pool, int8_t, count * nodes);
    list->uses = POOL_ARRAY(pool, uint16_t, count * nodes);
    list->factors = POOL_ARRAY(pool, struct factor, factors);
    return pool_status(pool);
}

node_set tree_ancestors(const int8_t *parents, size_t node)
{
    node_set ancestors = 0;
    for (int8_t above = parents[node]; above != GERMLINE; above = parents[above])
        ancestors |= node_bit(above);
    return ancestors;
}

size_t plan_tree_count(size_t nodes)
{
    return nodes ? tree_count(nodes + 1) : 0;
}

static uint32_t emit(struct builder *builder, enum operation_kind kind, uint32_t a, uint32_t b,
                     uint32_t out)
{
    struct plan *plan = builder->plan;
    if (builder->status == CLONAL_OK)
        builder->status = memory_reserve(&plan->operations, &plan->operation_capacity,
                                         plan->operation_count + 1, sizeof *plan->operations);
    if (builder->status == CLONAL_OK)
        plan->operations[plan->operation_count++] = (struct operation){kind, a, b, out};
    return out;
}

static uint32_t new_curve(struct builder *builder)
{
    return (uint32_t)builder->plan->curve_count++;
}

/* Hangs a forest on these nodes beneath `root`. */
static struct piece hang(struct piece forest, node_set nodes, size_t root)
{
    for (size_t node = 0; node < MAX_EXACT_NODES; node++)
        if (nodes & node_bit(node) && forest.parents[node] == GERMLINE)
            forest.parents[node] = (int8_t)root;
    return forest;
}

static struct piece join(struct piece forest, const struct piece *tree)
{
    for (size_t node = 0; node < MAX_EXACT_NODES; node++)
        if (tree->parents[node] != GERMLINE)
            forest.parents[node] = tree->parents[node];
    return forest;
}

static struct piece make_tree(struct builder *builder, const struct piece *forest, node_set nodes,
                              size_t root, uint32_t curve)
{
    struct piece tree = hang(*forest, nodes, root);
    tree.curve = emit(builder, OPERATION_MULTIPLY, CURVE_NODES + root, forest->curve, curve);
    return tree;
}

static void list_trees(struct builder *builder, node_set nodes)
{
    struct pieces *trees = &builder->trees[nodes];
    for (size_t root = 0; root < builder->nodes; root++) {
        const node_set below = nodes & ~node_bit(root);
        const struct pieces *forests = &builder->forests[below];
        for (size_t i = 0; below != nodes && i < forests->count; i++)
            trees->piece[trees->count++] =
                make_tree(builder, &forests->piece[i], below, root, new_curve(builder));
    }
}

/* A forest splits in one way only into the tree that holds its lowest node, and the rest. */
static bool holds_lowest(node_set part, node_set nodes)
{
    return part & nodes & -nodes;
}

static void list_forests(struct builder *builder, node_set nodes)
{
    struct pieces *forests = &builder->forests[nodes];
    for (node_set part = nodes; part; part = (part - 1) & nodes) {
        const struct pieces *trees = &builder->trees[part],
                            *rests = &builder->forests[nodes ^ part];
        for (size_t i = 0; holds_lowest(part, nodes) && i < rests->count * trees->count; i++) {
            const struct piece *rest = &rests->piece[i / trees->count];
            const struct piece *tree = &trees->piece[i % trees->count];
            struct piece forest = join(*rest, tree);
            forest.curve =
                emit(builder, OPERATION_CONVOLVE, tree->curve, rest->curve, new_curve(builder));
            forests->piece[forests->count++] = forest;
        }
    }
}

static void add_whole_tree(struct builder *builder, struct piece tree, uint32_t a, uint32_t b)
{
    struct tree_list *list = &builder->plan->trees;
    const size_t n = list->nodes;
    emit(builder, OPERATION_DOT, a, b, (uint32_t)list->count);
    memcpy(&list->parents[list->count * n], tree.parents, n);
    for (size_t node = 0; node < n; node++) {
        /* A node is never its own ancestor, so its bit is squeezed out of the index. */
        const node_set ancestors = tree_ancestors(tree.parents, node), low = node_bit(node) - 1;
        const size_t index = node << (n - 1) | (ancestors >> 1 & ~low) | (ancestors & low);
        list->factors[index] = (struct factor){ancestors, (int32_t)node};
        list->uses[list->count * n + node] = (uint16_t)index;
    }
    list->count++;
}

/* The trees whose trunk has one child. Their subtrees are too many to keep. */
static void finish_single_child(struct builder *builder, size_t trunk, node_set below)
{
    emit(builder, OPERATION_CORRELATE, CURVE_OWN, builder->weighted_root, builder->outside);
    for (size_t child = 0; child < builder->nodes; child++) {
        const node_set lower = below & ~node_bit(child);
        const struct pieces *forests = &builder->forests[lower];
        for (size_t i = 0; lower != below && i < forests->count; i++) {
            const struct piece tree =
                make_tree(builder, &forests->piece[i], lower, child, builder->subtree);
            add_whole_tree(builder, hang(tree, below, trunk), tree.curve, builder->outside);
        }
    }
}

/* Folds the trunk and all its subtrees but one into a curve, so that a whole tree costs one dot
 * product rather than a convolution. */
static void finish_trunk(struct builder *builder, size_t trunk)
{
    const node_set below = (node_bit(builder->nodes) - 1) ^ node_bit(trunk);
    emit(builder, OPERATION_MULTIPLY, CURVE_NODES + trunk, CURVE_ROOT, builder->weighted_root);
    if (!below)
        add_whole_tree(builder, builder->forests[0].piece[0], CURVE_OWN, builder->weighted_root);
    finish_single_child(builder, trunk, below);
    for (node_set part = (below - 1) & below; part; part = (part - 1) & below) {
        const struct pieces *trees = &builder->trees[part],
                            *rests = &builder->forests[below ^ part];
        for (size_t i = 0; holds_lowest(part, below) && i < rests->count; i++) {
            emit(builder, OPERATION_CORRELATE, rests->piece[i].curve, builder->weighted_root,
                 builder->outside);
            for (size_t j = 0; j < trees->count; j++)
                add_whole_tree(builder, hang(join(rests->piece[i], &trees->piece[j]), below, trunk),
                               trees->piece[j].curve, builder->outside);
        }
    }
}

/* Lists the subtrees and forests on every set that leaves out at least two nodes. */
static clonal_status list_pieces(struct builder *builder, struct pool *pool)
{
    for (node_set nodes = 0; nodes < node_bit(builder->nodes); nodes++) {
        const size_t size = (size_t)__builtin_popcount(nodes);
        if (size > 0 && size + 2 > builder->nodes)
            continue;
        struct pieces *forests = &builder->forests[nodes];
        builder->trees[nodes].piece = POOL_ARRAY(pool, struct piece, plan_tree_count(size));
        forests->piece = POOL_ARRAY(pool, struct piece, plan_tree_count(size + 1) / (size + 1));
        if (pool->failed)
            return CLONAL_ERROR_MEMORY;
        list_trees(builder, nodes);
        list_forests(builder, nodes);
        if (size == 0) {
            memset(forests->piece->parents, GERMLINE, MAX_EXACT_NODES);
            forests->piece[forests->count++].curve = CURVE_OWN;
        }
    }
    return builder->status;
}

clonal_status plan_prepare(struct plan *plan, size_t nodes)
{
    if (plan->trees.nodes)
        return CLONAL_OK;
    struct pool pool = {0};
    struct builder builder = {.plan = plan, .nodes = nodes};
    plan->curve_count = CURVE_NODES + nodes;
    builder.weighted_root = new_curve(&builder);
    builder.outside = new_curve(&builder);
    builder.subtree = new_curve(&builder);
    const size_t factors = nodes << (nodes - 1);
    builder.status =
        tree_list_init(&plan->trees, nodes, plan_tree_count(nodes), factors, &plan->pool);
    plan->trees.factor_count = factors;
    if (builder.status == CLONAL_OK)
        builder.status = list_pieces(&builder, &pool);
    for (size_t trunk = 0; trunk < nodes && builder.status == CLONAL_OK; trunk++)
        finish_trunk(&builder, trunk);
    pool_release(&pool);
    return builder.status;
}

void plan_release(struct plan *plan)
{
    free(plan->operations);
    pool_release(&plan->pool);
}
