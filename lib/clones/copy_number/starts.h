/* Fits from the measured units alone, for the search to start from, and changes that they suggest.
 */
#ifndef CLONAL_CLONES_COPY_NUMBER_STARTS_H
#define CLONAL_CLONES_COPY_NUMBER_STARTS_H

#include "clones/expect.h"

struct starts;

/* NULL if memory ran out. The evidence is ready, and has units. */
struct starts *starts_take(struct pool *pool, const struct evidence *evidence);

/* CLONAL_CONTINUE, or CLONAL_OK from the last step. */
clonal_status starts_step(struct starts *starts);

/* At least one, distinct, and the best first. */
size_t starts_count(const struct starts *starts);
const struct fit *starts_fit(const struct starts *starts, size_t index);

/* Gives a fit that came from elsewhere the noise, rates and offsets that suit its prevalences. */
void starts_complete(const struct evidence *evidence, struct fit *fit);

/* Changes an arranged fit by one of its proposals, or returns false if that one does not apply. */
size_t proposal_count(const struct fit *fit);
bool proposal_make(struct expectation *expectation, size_t index, struct fit *fit);

#endif
