/* Taking clusters away from a fit and its centres: which would be missed least, by a Gaussian
 * estimate of the change in score. The fit must be arranged afterwards. */
#ifndef CLONAL_CLONES_PRUNE_H
#define CLONAL_CLONES_PRUNE_H

#include "clones/centres.h"

struct removal {
    size_t cluster, into; /* The second is 0 to leave its sites to whatever explains them. */
    double cost;          /* In nats; INFINITY if it must stay. */
};

/* The cheaper way to remove a cluster. */
struct removal prune_plan(const struct centres *centres, const struct fit *fit, size_t cluster);
void prune_apply(struct centres *centres, struct fit *fit, struct removal removal);

/* Makes every removal that seems to gain, and any more that leave no more than `most` clusters, but
 * leaves at least `least`. Returns how many it made. */
size_t prune(struct centres *centres, struct fit *fit, size_t least, size_t most);

#endif
