#include "hintra/plan.h"

#include "tree/tree.h"

#include <stdlib.h>
#include <string.h>

/* A part of a tree, and its curve. Its roots, and the nodes outside it, have GERMLINE for a parent.
 */
struct piece {
    int8_t parents[MAX_EXACT_NODES];
    uint8_t ties;
    uint32_t curve;
};

struct pieces {
    struct piece *piece;
    size_t count, capacity;
};

struct builder {
    struct plan *plan;
    size_t nodes, listed; /* Subtrees of up to `listed` nodes are made from the leaves up. */
    bool paper;
    clonal_status status;
    /* A set's trees have consecutive curves. Its forests' curves include `own`. */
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

size_t plan_tree_count(size_t nodes, bool paper)
{
    return nodes == 0 ? 0 : paper ? tree_count(nodes + 1) : tree_count(nodes + 2) / (nodes + 1);
}

static bool reserve(struct builder *builder, void *array, size_t *capacity, size_t count,
                    size_t size)
{
    if (builder->status == CLONAL_OK)
        builder->status = memory_reserve(array, capacity, count + 1, size);
    return builder->status == CLONAL_OK;
}

static void add_operation(struct builder *builder, struct operation operation)
{
    struct plan *plan = builder->plan;
    if (reserve(builder, &plan->operations, &plan->operation_capacity, plan->operation_count,
                sizeof operation))
        plan->operations[plan->operation_count++] = operation;
}

/* Returns the new curve. */
static uint32_t emit(struct builder *builder, enum operation_kind kind, size_t a, size_t b)
{
    const uint32_t out = (uint32_t)builder->plan->curve_count++;
    add_operation(builder, (struct operation){kind, (uint32_t)a, (uint32_t)b, out, 1});
    return out;
}

static void add_piece(struct builder *builder, struct pieces *pieces, struct piece piece)
{
    if (reserve(builder, &pieces->piece, &pieces->capacity, pieces->count, sizeof piece))
        pieces->piece[pieces->count++] = piece;
}

/* Adds a piece on these nodes to another, beneath `parent`. */
static struct piece hang(struct piece whole, const struct piece *piece, node_set nodes, int parent,
                         bool tied)
{
    whole.ties |= piece->ties;
    for (; nodes; nodes &= nodes - 1) {
        const int node = __builtin_ctz(nodes);
        const bool root = piece->parents[node] == GERMLINE;
        whole.parents[node] = (int8_t)(root ? parent : piece->parents[node]);
        whole.ties |= (uint8_t)((root && tied) << node);
    }
    return whole;
}

static const struct piece *empty_piece(const struct builder *builder)
{
    return builder->forests[0].piece;
}

static void grow_trees(struct builder *builder, node_set nodes, size_t root, size_t curve,
                       bool tied)
{
    const node_set below = nodes & ~node_bit(root);
    const struct pieces *pieces = tied ? &builder->trees[below] : &builder->forests[below];
    for (size_t i = 0; i < pieces->count; i++) {
        struct piece tree = hang(*empty_piece(builder), &pieces->piece[i], below, (int)root, tied);
        tree.curve = emit(builder, OPERATION_MULTIPLY, curve, pieces->piece[i].curve);
        add_piece(builder, &builder->trees[nodes], tree);
    }
}

static void list_trees(struct builder *builder, node_set nodes)
{
    const size_t size = node_set_size(nodes);
    const bool ties = !builder->paper && size > 1;
    uint32_t tied[MAX_EXACT_NODES] = {0};
    for (size_t root = 0; ties && root < builder->nodes; root++)
        if (nodes & node_bit(root))
            tied[root] = emit(builder, OPERATION_MULTIPLY, CURVE_NODES + root,
                              tie_curve(builder->nodes, size));
    for (size_t root = 0; root < builder->nodes; root++) {
        if (nodes & node_bit(root))
            grow_trees(builder, nodes, root, CURVE_NODES + root, false);
        if (nodes & node_bit(root) && ties)
            grow_trees(builder, nodes, root, tied[root], true);
    }
}

/* A forest splits in one way only into the tree that holds its lowest node, and the rest. */
static void list_forests(struct builder *builder, node_set nodes)
{
    for (node_set part = nodes; part; part = (part - 1) & nodes) {
        const struct pieces *trees = &builder->trees[part],
                            *rests = &builder->forests[nodes ^ part];
        for (size_t i = 0; part & nodes & -nodes && i < rests->count * trees->count; i++) {
            const struct piece *rest = &rests->piece[i / trees->count];
            const struct piece *tree = &trees->piece[i % trees->count];
            struct piece forest = hang(*rest, tree, part, GERMLINE, false);
            forest.curve = emit(builder, OPERATION_CONVOLVE, tree->curve, rest->curve);
            add_piece(builder, &builder->forests[nodes], forest);
        }
    }
}

static void add_tree(struct tree_list *list, const int8_t *parents)
{
    const size_t n = list->nodes;
    memcpy(&list->parents[list->count * n], parents, n);
    for (size_t node = 0; node < n; node++) {
        /* A node is never its own ancestor, so its bit is squeezed out of the index. */
        const node_set ancestors = tree_ancestors(parents, node), low = node_bit(node) - 1;
        const size_t index = node << (n - 1) | (ancestors >> 1 & ~low) | (ancestors & low);
        list->factors[index] = (struct factor){ancestors, (int32_t)node};
        list->uses[list->count * n + node] = (uint16_t)index;
    }
    list->count++;
}

static void add_value(struct builder *builder, struct piece whole)
{
    struct plan *plan = builder->plan;
    const size_t n = builder->nodes, value = plan->value_count++;
    if (builder->paper) {
        add_tree(&plan->trees, whole.parents);
        return;
    }
    const int32_t tree = names_intern(&plan->numbers, whole.parents, n);
    builder->status = tree < 0 ? CLONAL_ERROR_MEMORY : builder->status;
    if (!reserve(builder, &plan->tyings, &plan->tying_capacity, value, sizeof *plan->tyings))
        return;
    if ((size_t)tree == plan->trees.count)
        add_tree(&plan->trees, whole.parents);
    const size_t tied = node_set_size(whole.ties);
    const size_t only = node_set_size(tree_only_children(whole.parents, n));
    plan->tyings[value] =
        (struct tying){(uint32_t)tree, whole.ties, (uint8_t)tied, (uint8_t)(only - tied)};
}

/* From here on, a piece is the top of a tree, and its curve weighs the cell fraction of the rest.
 */
static void finish_forest(struct builder *builder, struct piece top, node_set nodes, int parent,
                          node_set previous);

/* Completes it with every tree on these nodes, beneath `parent`. */
static void finish_tree(struct builder *builder, struct piece top, node_set nodes, int parent,
                        bool tied)
{
    const struct pieces *trees = &builder->trees[nodes];
    if (trees->count > 0) {
        add_operation(builder, (struct operation){OPERATION_DOT, trees->piece->curve, top.curve,
                                                  (uint32_t)builder->plan->value_count,
                                                  (uint32_t)trees->count});
        for (size_t i = 0; i < trees->count && builder->status == CLONAL_OK; i++)
            add_value(builder, hang(top, &trees->piece[i], nodes, parent, tied));
        return;
    }
    for (node_set rest = nodes; rest && builder->status == CLONAL_OK; rest &= rest - 1) {
        const int root = __builtin_ctz(rest);
        const node_set below = nodes ^ node_bit((size_t)root);
        const uint32_t read =
            emit(builder, OPERATION_MULTIPLY, CURVE_NODES + (size_t)root, top.curve);
        struct piece longer = hang(top, empty_piece(builder), nodes ^ below, parent, tied);
        longer.curve = emit(builder, OPERATION_CORRELATE, CURVE_OWN, read);
        finish_forest(builder, longer, below, root, 0);
        if (builder->paper)
            continue;
        longer.curve = emit(builder, OPERATION_MULTIPLY,
                            tie_curve(builder->nodes, node_set_size(nodes)), read);
        finish_tree(builder, longer, below, root, true);
    }
}

static bool is_smaller(node_set a, node_set b)
{
    return node_set_size(a) != node_set_size(b) ? node_set_size(a) < node_set_size(b) : a < b;
}

/* The same with every forest, whose trees are taken from the smallest to the largest. */
static void finish_forest(struct builder *builder, struct piece top, node_set nodes, int parent,
                          node_set previous)
{
    finish_tree(builder, top, nodes, parent, false);
    for (node_set part = (nodes - 1) & nodes; part; part = (part - 1) & nodes) {
        const struct pieces *trees = &builder->trees[part];
        if (!is_smaller(previous, part) || !is_smaller(part, nodes ^ part))
            continue;
        for (size_t i = 0; i < trees->count && builder->status == CLONAL_OK; i++) {
            struct piece wider = hang(top, &trees->piece[i], part, parent, false);
            wider.curve = emit(builder, OPERATION_CORRELATE, trees->piece[i].curve, top.curve);
            finish_forest(builder, wider, nodes ^ part, parent, part);
        }
    }
}

static void build(struct builder *builder)
{
    const node_set all = node_bit(builder->nodes) - 1;
    struct piece empty = {.curve = CURVE_OWN};
    memset(empty.parents, GERMLINE, sizeof empty.parents);
    add_piece(builder, builder->forests, empty);
    for (node_set nodes = 1; nodes <= all && builder->status == CLONAL_OK; nodes++) {
        if (node_set_size(nodes) <= builder->listed)
            list_trees(builder, nodes);
        if (node_set_size(nodes) < builder->listed)
            list_forests(builder, nodes);
    }
    empty.curve = CURVE_ROOT;
    if (builder->status == CLONAL_OK && builder->paper)
        finish_tree(builder, empty, all, GERMLINE, false);
    else if (builder->status == CLONAL_OK)
        finish_forest(builder, empty, all, GERMLINE, 0);
}

clonal_status plan_prepare(struct plan *plan, size_t nodes, bool paper)
{
    if (plan->trees.nodes)
        return CLONAL_OK;
    struct builder builder = {plan, nodes, paper ? (nodes + 1) / 2 : nodes / 2 + 1, .paper = paper};
    const size_t factors = nodes << (nodes - 1);
    plan->curve_count = theta_curve_count(nodes, paper);
    builder.status =
        tree_list_init(&plan->trees, nodes, plan_tree_count(nodes, paper), factors, &plan->pool);
    plan->trees.factor_count = factors;
    build(&builder);
    for (size_t set = 0; set < COUNT_OF(builder.trees); set++) {
        free(builder.trees[set].piece);
        free(builder.forests[set].piece);
    }
    return builder.status;
}

void plan_release(struct plan *plan)
{
    free(plan->operations);
    free(plan->tyings);
    names_release(&plan->numbers);
    pool_release(&plan->pool);
}
