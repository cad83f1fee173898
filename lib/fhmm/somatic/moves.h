/* Ways to do without a cluster. */
#ifndef CLONAL_FHMM_SOMATIC_MOVES_H
#define CLONAL_FHMM_SOMATIC_MOVES_H

#include "fhmm/somatic/clustering.h"

enum move_kind {
    MOVE_REMOVE,
    MOVE_MERGE,     /* With the partner. */
    MOVE_INTO_TAIL, /* Of the partner, with every lower cluster that it could hold. */
    MOVE_DROP_TAIL  /* The cluster itself stays. */
};

struct move {
    enum move_kind kind;
    size_t cluster, partner;
    double cost; /* A guess at the objective's fall. */
};

enum { MAX_MOVES = 3 * MAX_CLUSTERS };

/* Lists the moves that an evaluated clustering allows, cheapest first, and returns their count. */
size_t moves_list(const struct clustering *clustering, const struct data *data, struct move *moves);

/* A faint cluster shows no peak of its own. Where the tails hold more sites than it, it is taken
 * for what they failed to fit. Gives the move that ends the last such cluster, if there is one. */
bool move_for_faint_cluster(const struct clustering *clustering, const struct data *data,
                            struct move *move);

/* Makes `result` the clustering's mixture after a move. */
void move_apply(struct move move, const struct clustering *clustering, struct mixture *result);

#endif
