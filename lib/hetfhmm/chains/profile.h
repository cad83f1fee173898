/* The blocks as independent chains see them: each one a Gaussian in level and in axis (curve.h),
 * which thousands of joint states can be held against in vectors. */
#ifndef CLONAL_HETFHMM_CHAINS_PROFILE_H
#define CLONAL_HETFHMM_CHAINS_PROFILE_H

#include "segments/blocks.h"

/* One block in one sample. */
struct point {
    double level, level_information; /* log2 of the mixed copies, on the sample's own scale. */
    double axis, axis_information;
    double copies; /* 2 to the level, or the mean where that is unknown. */
};

/* What lies between a block and the one before. */
struct link {
    double span;   /* The bases over which the cut might lie; 0 where chains restart. */
    bool mirrored; /* The block's axes may all have the other sign. */
};

struct profile {
    const struct problem *problem;
    const struct blocks *blocks;
    size_t count, samples;
    struct point *points; /* [block * samples + sample] */
    struct link *links;   /* [block] */
    /* [sample]: what was taken from the levels, so that the mixed copies average MEAN_COPIES. */
    double *offset;
    double cuts, length; /* Within contigs: the boundaries, and the bases that blocks cover. */
};

/* About what the paper's genotypes give, so that weights are near the prevalences. */
#define MEAN_COPIES 3.0

clonal_status profile_init(struct profile *profile, struct pool *pool,
                           const struct problem *problem, const struct blocks *blocks);

static inline const struct point *profile_point(const struct profile *profile, size_t block,
                                                size_t sample)
{
    return &profile->points[block * profile->samples + sample];
}

/* As the input or the setting gives it, or NaN. */
static inline double profile_purity(const struct profile *profile, size_t sample)
{
    const double stated = profile->problem->tumour->purity[sample];
    return isnan(stated) && profile->problem->settings->purity > 0
               ? profile->problem->settings->purity
               : stated;
}

/* Equation 3's L, as the number of cuts has it if this many chains share them. */
double profile_transition_length(const struct profile *profile, size_t clones);

#endif
