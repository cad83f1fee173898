/* Independent chains on scattered sites, whose genotypes ignore their neighbours'.
 *
 * Every site is then a draw from one mixture over the joint states, and no site reveals its own
 * state. So sites that look alike are pooled into cells, and the weights climb the marginal
 * likelihood directly.
 */
#ifndef CLONAL_HETFHMM_CHAINS_SCATTER_H
#define CLONAL_HETFHMM_CHAINS_SCATTER_H

#include "hetfhmm/chains/weights.h"

struct cells {
    size_t count;
    struct profile_point *points; /* [cell * samples + sample]: the mean of its sites. */
    double *sites;                /* [cell] */
    double coverage;              /* The share of all sites that the cells hold. */
};

clonal_status cells_init(struct cells *cells, struct pool *pool,
                         const struct chain_profile *profile);

/* Sets the blend's log-likelihood and, unless NULL, each sample's slope. */
clonal_status scatter_evaluate(const struct chain_profile *profile, const struct cells *cells,
                               struct blend *blend, struct slope *slopes);

/* One step of Fisher scoring that never lowers the posterior. Sets the log-likelihood. */
clonal_status scatter_update(const struct chain_profile *profile, const struct cells *cells,
                             struct blend *blend);

#endif
