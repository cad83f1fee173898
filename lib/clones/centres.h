/* Each cluster's cellular prevalences as its own evidence gives them, free of the tree, and the way
 * back: choosing a tree for such centres, and the nearest prevalences that obey it. */
#ifndef CLONAL_CLONES_CENTRES_H
#define CLONAL_CLONES_CENTRES_H

#include "clones/expect.h"
#include "tree/walk.h"

struct centres {
    const struct evidence *evidence;
    const struct expectation *expectation; /* That they were last measured from. */
    double *mean, *variance;               /* [cluster * samples + sample] */
    double loss[TREE_MAX_NODES];     /* The log-likelihood that dropping each cluster would cost. */
    double on_gains[TREE_MAX_NODES]; /* The share of its sites that could be on several copies. */
    double events[TREE_MAX_NODES];   /* The measured units that its edge alters. */
    double overlap_penalty;          /* The tolerance that overlapping clusters cost. */
    double *slab;
    struct walk walk;
};

void centres_init(struct centres *centres, const struct evidence *evidence, struct pool *pool);
void centres_copy(struct centres *to, const struct centres *from, size_t clusters);

/* Fills them from an expectation's counts, with its losses if it has counted those. */
void centres_measure(struct centres *centres, struct expectation *expectation);

/* Whether nothing tells of a cluster's prevalences. */
bool centres_is_empty(const struct centres *centres, const struct fit *fit, size_t cluster);

void centres_scale(struct centres *centres, size_t k, double factor);

/* Readies the walk at the fit's tree. Clusters may be off the tree unless `clones` is set. */
void centres_begin_walk(struct centres *centres, const struct fit *fit);

/* Gives the fit the prevalences that obey its tree and lie nearest to the centres. */
void centres_place(const struct centres *centres, struct fit *fit);

/* Searches for the best tree, places the fit on it, and arranges it, which outdates the centres. */
void centres_graft(struct centres *centres, struct fit *fit, bool may_detach);

#endif
