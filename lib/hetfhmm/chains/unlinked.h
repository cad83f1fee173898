/* Independent chains on unlinked sites, whose genotypes ignore their neighbours'.
 *
 * Every site is then a draw from one mixture over the joint states, and no site reveals its own
 * state. So sites that look alike are pooled into bins, and the weights climb the marginal
 * likelihood directly.
 */
#ifndef CLONAL_HETFHMM_CHAINS_UNLINKED_H
#define CLONAL_HETFHMM_CHAINS_UNLINKED_H

#include "hetfhmm/chains/weights.h"

struct bins {
    size_t count;
    struct observation *points; /* [bin * samples + sample]: the mean of its sites. */
    double *sites;              /* [bin] */
    double coverage;            /* The share of all sites that the bins hold. */
};

clonal_status bins_init(struct bins *bins, struct pool *pool, const struct chain_data *data);

/* Sets the fit's log-likelihood and, unless NULL, each sample's derivatives. */
clonal_status unlinked_evaluate(const struct chain_data *data, const struct bins *bins,
                                struct chain_fit *fit, struct derivatives *derivatives);

/* One step of Fisher scoring that never lowers the posterior. Sets the log-likelihood. */
clonal_status unlinked_update(const struct chain_data *data, const struct bins *bins,
                              struct chain_fit *fit);

#endif
