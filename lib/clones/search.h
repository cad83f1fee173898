/* The search for the best fits, a step at a time: iterated local search from a few starts.
 *
 * From each start, a mixture of clusters off the tree grows until it explains the mutations, and is
 * then grafted under each likely founder. The best fit at each of the best purities and ploidies
 * then tries a cycle of moves, until none is due.
 */
#ifndef CLONAL_CLONES_SEARCH_H
#define CLONAL_CLONES_SEARCH_H

#include "clones/attempt.h"
#include "clones/copy_number/starts.h"
#include "clones/rivals.h"

enum search_stage {
    SEARCH_MEASURE,
    SEARCH_GROW,
    SEARCH_GRAFT,
    SEARCH_CLIMB,
    SEARCH_PRICE, /* Frees the best fit of what the user has given. */
    SEARCH_AGREE,
    SEARCH_DONE
};

struct search {
    struct pool pool;
    struct evidence evidence;
    struct starts *starts; /* NULL unless there are measured units. */
    struct worker worker;  /* The search's alone, since it holds a move from step to step. */
    struct survey survey;
    const struct fit *surveyed; /* NULL if the survey is out of date. */
    struct attempt attempt;
    size_t attempt_steps; /* So far; 0 between moves. */

    enum search_stage stage;
    size_t measuring_steps, start, round, moves_made;
    double constraint_cost; /* The least that the given clusters and edges cost in score. */
    struct fit mixture;
    struct rivals rivals;
};

/* Starts a zeroed search, which is to be released even on failure. */
clonal_status search_init(struct search *search, const struct problem *problem);
void search_release(struct search *search);

/* CLONAL_CONTINUE, or CLONAL_OK once the stage is SEARCH_DONE. */
clonal_status search_step(struct search *search);

/* Steps until this stage is reached.  */
clonal_status search_reach(struct search *search, enum search_stage stage);

/* Settles a fit from elsewhere, and takes it as one more rival. The search must have reached
 * SEARCH_CLIMB. */
clonal_status search_offer(struct search *search, const struct fit *fit);

/* The founder alone, at the stated purity or at that which the higher VAFs suggest. */
void search_first_guess(const struct evidence *evidence, struct fit *fit);

/* Whether it has made all the moves that it may. */
bool search_is_spent(const struct search *search);

double search_progress(const struct search *search);
void search_transfer(struct search *search, struct archive *archive);

#endif
