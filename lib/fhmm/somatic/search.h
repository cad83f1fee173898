/* The search for the number of clusters. Each round adds several to the best clustering so far,
 * takes the cheapest away while that pays, and keeps the result if it is better. */
#ifndef CLONAL_FHMM_SOMATIC_SEARCH_H
#define CLONAL_FHMM_SOMATIC_SEARCH_H

#include "fhmm/somatic/clustering.h"

enum search_phase { SEARCH_PLANT, SEARCH_PRUNE, SEARCH_POLISH, SEARCH_DONE };

struct cluster_search {
    struct clustering current, trial;
    size_t phase;
    size_t rounds, barren; /* All of them, and those since the last that did better. */
    size_t refused;        /* Moves, since the last that was taken. */
};

/* The arrays are the pool's; check pool_status before use. */
struct cluster_search cluster_search_take(struct pool *pool, size_t samples);

/* Each search starts from an evaluated `best`, and keeps it evaluated. */
void cluster_search_begin(struct cluster_search *search);

/* Sets *better if it replaced `best`. */
clonal_status cluster_search_step(struct cluster_search *search, const struct data *data,
                                  struct rng *rng, struct clustering *best, bool *better);

/* From 0 to 1. */
double cluster_search_progress(const struct cluster_search *search);

/* Loading evaluates the current clustering again. */
void cluster_search_transfer(struct cluster_search *search, const struct data *data,
                             struct archive *archive);

#endif
