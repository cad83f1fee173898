/* Fits from measured copy number alone, for the full search to start from: a beam search that
 * begins at the peaks of the scan, and adds clones and doublings while they pay. */
#ifndef CLONAL_CLONES_COPY_NUMBER_STARTS_H
#define CLONAL_CLONES_COPY_NUMBER_STARTS_H

#include "clones/evidence.h"

enum { MOST_STARTS = 12 };

/* For evidence that is measured; or NULL. */
struct starts *starts_take(struct pool *pool, const struct evidence *evidence);

/* CLONAL_CONTINUE, or CLONAL_OK from the last step. */
clonal_status starts_step(struct starts *starts);

/* Whether the best has enough events of the founder's to measure the purity. */
bool starts_show_purity(const struct starts *starts);

/* They are distinct, and the best comes first. */
size_t starts_count(const struct starts *starts);
const struct fit *starts_fit(const struct starts *starts, size_t i);

#endif
