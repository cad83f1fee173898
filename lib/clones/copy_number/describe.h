/* What is said of the genome, after an E-step at the fit. */
#ifndef CLONAL_CLONES_COPY_NUMBER_DESCRIBE_H
#define CLONAL_CLONES_COPY_NUMBER_DESCRIBE_H

#include "clones/describe.h"

/* Each clone's segments, the segments as measured, and the doubts that they raise. Needs units. */
void genome_describe(struct description *self);

/* The doublings, gains and losses on each edge, from measured or stated copy number. */
void events_describe(struct description *self);

/* A clone's copies in a unit's likeliest state. In a complex one they are the whole numbers nearest
 * to those of the sample where it is commonest. Node 0 has the normal copies. */
void describe_copies(const struct point *point, const struct shortlist *list, int32_t normal_copies,
                     int32_t clone, int32_t copies[2]);

#endif
