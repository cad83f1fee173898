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

/* Makes `result` the clustering's mixture after a move. */
void move_apply(struct move move, const struct clustering *clustering, struct mixture *result);

#endif
