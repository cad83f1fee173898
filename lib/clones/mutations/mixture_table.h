/* The layout of a mixture's table, which mixture.c fills and mixture_sites.c multiplies by. */
#ifndef CLONAL_CLONES_MUTATIONS_MIXTURE_TABLE_H
#define CLONAL_CLONES_MUTATIONS_MIXTURE_TABLE_H

#include "clones/mutations/mixture.h"

/* The table has these rows for each sample, and then the last three once. */
enum { VAF, SPREAD, LOGIT, LOG_REST, LOG_MISSING, SAMPLE_ROWS };
enum { LOG_PRIOR, LOG_UNSEEN, LOG_SEEN, LAST_ROWS };

static const float IMPOSSIBLE = -1e30F;

/* Far below any probability that counts, and far above the denormals, which are slow. */
static const float LEAST_LOG_RATIO = -40;

static SIMD_BODY float *table_row(const struct mixture *mixture, size_t sample, size_t row)
{
    return mixture->table + (sample * SAMPLE_ROWS + row) * mixture->stride;
}

static SIMD_BODY float at_least(float value, float low)
{
    return value > low ? value : low;
}

static SIMD_BODY float at_most(float value, float high)
{
    return value < high ? value : high;
}

#endif
