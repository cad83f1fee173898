/* The E-step: the posterior of every hidden variable given a fit, or one draw from it. Along each
 * tract a sticky chain carries the copy-number state, and forward-backward sums over it. Out come
 * the log-likelihood and the expected counts that the M-step needs. */
#ifndef CLONAL_CLONES_EXPECT_H
#define CLONAL_CLONES_EXPECT_H

#include "base/parallel.h"
#include "clones/statistics.h"

/* The fitted tracts are cut into runs, by the input alone, and so are the others. Threads take a
 * run at a time, and the runs' counts are added in order. */
enum { MOST_RUNS = 12 };

/* The memory for fitting. Failure sticks, and then every result is meaningless but safe. */
struct expectation {
    struct pool pool;
    clonal_status status;
    bool ignores_labels; /* Frees the sites whose clusters the user has given. */
    bool pins_purity;    /* The M-step leaves each sample's purity and offset as they are. */
    struct point point;
    struct shortlist *shortlist; /* [tract] */
    struct measured *measured;   /* NULL unless there are units. */

    struct counts counts;
    double events[TREE_MAX_NODES]; /* The measured units that each edge alters. */
    size_t runs, threads, first_tract[2 * MOST_RUNS + 1];
    struct statistics *statistics; /* [run] */
    struct scratch *scratch;       /* [thread] */
};

/* It is called from several threads at once, each with its own tract. */
typedef void tract_visitor(void *context, const struct point *point,
                           const struct tract_posterior *posterior);

struct expect_options {
    bool relist; /* Search for each tract's states. Needed first, and after any change of tree. */
    /* Which states of a stated copy number: those that it suggests, those that only mutations show,
     * which do not suit a rough fit, or both. LIST_AGAIN is both, beside those of the last E-step,
     * on the same tree. */
    enum { LIST_ALL, LIST_STATED, LIST_HIDDEN, LIST_AGAIN } which;
    bool losses;     /* Count what dropping each cluster would cost. */
    bool every_site; /* Visit the sites that are not fitted too. */
    struct rng *rng; /* Draws the hidden variables, and counts that draw. */
    tract_visitor *visit;
    void *context;
};

/* Starts a zeroed expectation, which is to be released even on failure. */
clonal_status expectation_init(struct expectation *self, const struct evidence *evidence);
void expectation_release(struct expectation *self);

/* The fit must stay as it is for as long as the expectation's point is used. */
void expect(struct expectation *self, const struct fit *fit, struct expect_options options);

/* Shares a loop among the expectation's threads, and then takes in their scratches' failures. */
void expectation_share(struct expectation *self, size_t count, parallel_task *task, void *context);

#endif
