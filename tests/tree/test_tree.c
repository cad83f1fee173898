#include "base/names.h"
#include "support/support.h"
#include "support/trees.h"
#include "tree/write.h"

#include <math.h>

static const int32_t PARENT[] = {-1, 3, 3, 0, 1};

START_TEST(subtree_sums_and_own_shares_are_inverses)
{
    const double own[] = {1, 2, 4, 8, 16};
    double subtree[5], again[5];
    int32_t order[5];
    tree_preorder(5, PARENT, order);
    ck_assert_mem_eq(order, ((int32_t[]){0, 3, 1, 4, 2}), sizeof order);
    tree_subtree_sums(5, PARENT, own, subtree);
    ck_assert(subtree[0] == 31 && subtree[1] == 18 && subtree[2] == 4 && subtree[3] == 30);
    ck_assert_double_eq(tree_own_shares(5, PARENT, subtree, again), 1);
    for (int node = 0; node < 5; node++)
        ck_assert_double_eq(again[node], own[node]);
    ck_assert(tree_is_within(PARENT, 4, 3) && !tree_is_within(PARENT, 4, 2));
}
END_TEST

START_TEST(cycles_and_strays_are_invalid)
{
    ck_assert(tree_is_valid(5, PARENT));
    ck_assert(!tree_is_valid(3, (const int32_t[]){-1, 2, 1}));
    ck_assert(!tree_is_valid(3, (const int32_t[]){-1, 0, 3}));
}
END_TEST

START_TEST(the_indices_give_every_tree_once)
{
    const uint64_t cayley[] = {0, 0, 1, 2, 9, 64, 625};
    for (size_t nodes = 2; nodes <= 6; nodes++) {
        struct names seen = {0};
        for (uint64_t index = 0; index < tree_count(nodes); index++) {
            int32_t parent[6], trunks = 0;
            tree_from_index(nodes, index, parent);
            for (size_t node = 1; node < nodes; node++)
                trunks += parent[node] == 0;
            ck_assert(tree_is_valid(nodes, parent) && trunks == 1);
            names_intern(&seen, parent, nodes * sizeof *parent);
        }
        ck_assert_uint_eq(seen.count, cayley[nodes]);
        names_release(&seen);
    }
}
END_TEST

START_TEST(names_are_quoted_in_newick_and_dot)
{
    const char *const names[] = {"n", "it's", "a;b", "t", "\"]\\"};
    const struct drawn_tree tree = {.nodes = 5,
                                    .parent = PARENT,
                                    .names = names,
                                    .captions = names,
                                    .lengths = (const double[]){0, 1, 2, 3, 4},
                                    .probabilities = (const double[]){NAN, 0.5, NAN, 1, 1}};
    struct buffer out = {0};
    tree_write_newick(&tree, &out);
    ck_assert_str_eq(out.bytes, "((('\"]\\':4)'it''s':1,'a;b':2)t:3)n;\n");
    tree_write_dot(&tree, &out);
    ck_assert_ptr_nonnull(strstr(out.bytes, "4 [label=\"\\\"]\\\\\\n\\\"]\\\\\"];"));
    ck_assert_ptr_nonnull(strstr(out.bytes, "3 -> 1 [label=\"0.50\"];\n    3 -> 2;"));
    buffer_release(&out);
}
END_TEST

SUITE("tree", subtree_sums_and_own_shares_are_inverses, cycles_and_strays_are_invalid,
      the_indices_give_every_tree_once, names_are_quoted_in_newick_and_dot)
