/* The search for the best fits, a step at a time: iterated local search from a few starts.
 *
 * From each start, a mixture of clusters off the tree grows until it explains the mutations, and is
 * then grafted under each likely founder. The best fit at each of the best purities and ploidies
 * then tries a cycle of moves, until a whole cycle fails.
 */
#ifndef CLONAL_CLONES_SEARCH_H
#define CLONAL_CLONES_SEARCH_H

#include "clones/copy_number/starts.h"
#include "clones/moves.h"
#include "clones/rivals.h"

enum search_stage { SEARCH_MEASURE, SEARCH_GROW, SEARCH_GRAFT, SEARCH_CLIMB, SEARCH_DONE };

/* Moves are made in batches that do not depend on the thread count. */
enum { MOST_BATCH = 4 };

struct search {
    struct pool pool;
    struct evidence evidence;
    struct starts *starts; /* NULL unless there are measured units. */
    size_t worker_count;
    struct worker *workers;
    struct survey survey;
    const struct fit *surveyed; /* NULL if the survey is out of date. */
    struct fit results[MOST_BATCH];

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

/* Steps until this stage is reached. The workers are there from SEARCH_GROW on. */
clonal_status search_reach(struct search *search, enum search_stage stage);

/* Settles a fit from elsewhere, and takes it as one more rival. Needs the workers. */
clonal_status search_offer(struct search *search, const struct fit *fit);

/* The founder alone, at the stated purity or at that which the higher VAFs suggest. */
void search_first_guess(const struct evidence *evidence, struct fit *fit);

/* The first failure of any worker. */
clonal_status search_status(const struct search *search);

/* Whether it has made all the moves that it may. */
bool search_is_spent(const struct search *search);

double search_progress(const struct search *search);
void search_transfer(struct search *search, struct archive *archive);

#endif
