/* The segments as independent chains see them: each one a Gaussian in log ratio and in axis
 * (curve.h), which thousands of joint states can be held against in vectors. */
#ifndef CLONAL_HETFHMM_CHAINS_PROFILE_H
#define CLONAL_HETFHMM_CHAINS_PROFILE_H

#include "segments/segmentation.h"

/* One segment in one sample. */
struct profile_point {
    double log_ratio,
        log_ratio_information; /* log2 of the mixed copies, on the sample's own scale. */
    double axis, axis_information;
    double copies; /* 2 to the log ratio, or the mean where that is unknown. */
};

/* What lies between a segment and the one before. */
struct link {
    double span;   /* The bases over which the breakpoint might lie; 0 where chains restart. */
    bool mirrored; /* The segment's axes may all have the other sign. */
};

struct chain_profile {
    const struct problem *problem;
    const struct segmentation *segmentation;
    size_t count, samples;
    struct profile_point *points; /* [segment * samples + sample] */
    struct link *links;           /* [segment] */
    /* [sample]: what was taken from the log ratios, so that the mixed copies average MEAN_COPIES.
     */
    double *offset;
    double breakpoints,
        length; /* Within contigs: the boundaries, and the bases that segments cover. */
};

/* About what the paper's genotypes give, so that weights are near the prevalences. */
#define MEAN_COPIES 3.0

clonal_status profile_init(struct chain_profile *profile, struct pool *pool,
                           const struct problem *problem, const struct segmentation *segmentation);

static inline const struct profile_point *profile_point(const struct chain_profile *profile,
                                                        size_t segment, size_t sample)
{
    return &profile->points[segment * profile->samples + sample];
}

/* As the input or the setting gives it, or NaN. */
static inline double profile_purity(const struct chain_profile *profile, size_t sample)
{
    const double stated = profile->problem->tumour->purity[sample];
    return isnan(stated) && profile->problem->settings->purity > 0
               ? profile->problem->settings->purity
               : stated;
}

/* Equation 3's L, as the number of breakpoints has it if this many chains share them. */
double profile_transition_length(const struct chain_profile *profile, size_t clones);

#endif
