/* The gains and losses along a tree of clones, and what they leave at any one site. */
#ifndef CLONAL_SIMULATE_HISTORY_H
#define CLONAL_SIMULATE_HISTORY_H

#include "simulate/scenario.h"

/* A place is a position on the autosomes laid end to end, from 0. */
int64_t genome_length(void);
void genome_locate(int64_t place, struct true_site *site);

struct history {
    struct event *events; /* Clone by clone, each clone's in order of time. */
    size_t *first;        /* Clone k has the events from first[k] up to first[k + 1]. */
    size_t doubling;      /* Its place among them, or SIZE_MAX. */
    double doubling_time; /* As the setting. */
};

clonal_status history_draw(struct history *history, struct pool *pool,
                           const struct settings *settings, struct rng *rng);

/* Follows one site down the tree, and fills its timing and its genotype in every clone. A germline
 * variant starts on either haplotype; a somatic one strikes one copy at some time in its clone of
 * origin. */
void history_replay(const struct history *history, struct true_tumour *tumour, size_t site,
                    int64_t place, struct rng *rng);

#endif
