/* Trees judged by noisy estimates of each node's subtree share, in several samples: a search for
 * the best, and Markov chain Monte Carlo over them.
 *
 * A node's own share, its estimate less its children's, is zero or else uniform. A tree's score is
 * the log marginal likelihood of the estimates, by messages from the leaves up.
 */
#ifndef CLONAL_TREE_WALK_H
#define CLONAL_TREE_WALK_H

#include "base/rng.h"
#include "numeric/simd.h"
#include "tree/tree.h"

/* The root's estimate is of the whole, and its children stay where they are. A node whose parent is
 * below TREE_DETACHED is ignored. */
struct walk {
    enum isa isa;
    size_t nodes, samples;
    const double *mean, *variance;   /* [node * samples + sample]; every variance is above zero. */
    const double *slab;              /* [sample]: the density of an own share that is not zero. */
    double absent_share;             /* The chance that one is. */
    double pure_share;               /* The same for the root, whose density is otherwise 1. */
    double factor[TREE_MAX_NODES];   /* How many times each node counts towards its parent. */
    double detached[TREE_MAX_NODES]; /* Each node's score off the tree, or -INFINITY. */
    double founder_edge;             /* The log prior of each edge from a child of the root. */
    bool fixed[TREE_MAX_NODES];      /* Its edge is not to change. */
    int32_t parent[TREE_MAX_NODES];

    float *scratch; /* walk_scratch_size floats. */
    double score[TREE_MAX_NODES];
};

size_t walk_scratch_size(size_t nodes, size_t samples);

/* Call after filling in or changing the fields. Returns the tree's score. */
double walk_begin(struct walk *walk);

/* Moves nodes and subtrees while that gains. Returns the score. */
double walk_climb(struct walk *walk);

/* Takes the better of two climbs: from the present tree, and from one built from the largest node
 * down. Returns its score. */
double walk_search(struct walk *walk);

/* Puts a detached node on the tree, if it does better there. Returns whether it did. */
bool walk_insert(struct walk *walk, size_t node);

/* About the log of the number of trees that are as good: the sum over the subtrees of the log of
 * their parents' total weight, against the best one's. */
double walk_log_breadth(struct walk *walk);

/* Moves a subtree to the parent with the most `merit`, among those within `margin` nats of the
 * best. Returns whether it moved. */
bool walk_prefer(struct walk *walk, size_t node, const double *merit, double margin);

/* Draws every subtree's parent anew, and offers each node its parent's place. */
void walk_draw(struct walk *walk, struct rng *rng);

#endif
