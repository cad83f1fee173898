/* A tree as text for other programs. */
#ifndef CLONAL_TREE_WRITE_H
#define CLONAL_TREE_WRITE_H

#include "base/text.h"

struct drawn_tree {
    size_t nodes;
    const int32_t *parent;
    const char *const *names;
    const char *const *captions; /* Lines under each name, in DOT. */
    const double *lengths;       /* Of the edge above each node, in Newick; may be NULL. */
    const double *probabilities; /* Of the edge above each node, in DOT; NaN for none. */
};

/* Names and captions are quoted, so they may hold anything. */
void tree_write_newick(const struct drawn_tree *tree, struct buffer *out);
void tree_write_dot(const struct drawn_tree *tree, struct buffer *out);

#endif
