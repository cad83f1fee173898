/* Each copy-number state's mixture of genotypes at one fit. Many tracts share a state, so one
 * thread keeps those that it has tabulated. */
#ifndef CLONAL_CLONES_TABLES_H
#define CLONAL_CLONES_TABLES_H

#include "clones/mutations/mixture.h"
#include "clones/point.h"

/* All that a mixture depends on, beside the fit. */
struct state_key {
    struct state state;
    int32_t normal_copies;
    int32_t below;            /* If not 0, only this clone and its ancestors are listed. */
    const float *real_copies; /* NULL unless the state is complex. */
};

static inline struct state_key state_key(const struct tract *tract, const struct shortlist *list,
                                         const struct state *state)
{
    return (struct state_key){*state, tract->normal_copies, 0,
                              state->complex ? list->real_copies : NULL};
}

bool state_key_equal(const struct state_key *a, const struct state_key *b);

/* A float array that grows. */
struct floats {
    float *items;
    size_t count, capacity;
};

/* Room for `count` floats, or NULL. Failure sticks in `status`. */
float *floats_room(struct floats *floats, size_t count, clonal_status *status);

enum { TABLE_SLOTS = 2048 };

/* Start from {0}. */
struct tables {
    clonal_status status;
    size_t fit; /* Counts the fits. */
    size_t count, capacity, genotype_count, genotype_capacity;
    struct table *items;
    struct genotype *genotypes;
    struct floats floats;
    uint32_t slot[TABLE_SLOTS]; /* By a key's hash, the item that last had it. */
};

void tables_release(struct tables *tables);

/* Call when the fit has changed. The genotypes are kept while its tree has not. */
void tables_begin(struct tables *tables, bool same_tree);

/* Forgets the tables if they take much memory. */
void tables_tidy(struct tables *tables);

/* The number of a state's table, which is made if need be. Check the status before using it. */
size_t tables_find(struct tables *tables, const struct point *point, const struct state_key *key);

/* Valid until another table is made. */
const struct mixture *tables_mixture(struct tables *tables, size_t index);

#endif
