/* The segments as independent chains see them: each one a Gaussian in log ratio and in axis
 * (segments/alleles.h), which thousands of joint states can be held against in vectors. The
 * log-likelihood of all the data is `saturated`, less each segment's misfit in each sample. */
#ifndef CLONAL_HETFHMM_CHAINS_DATA_H
#define CLONAL_HETFHMM_CHAINS_DATA_H

#include "hetfhmm/chains/tabulate.h"
#include "hetfhmm/constants.h"

/* One segment in one sample. */
struct observation {
    /* log2 of the mixed copies, on the sample's own scale. */
    double log_ratio, log_ratio_information;
    double axis, axis_information;
    double copies; /* 2 to the log ratio, or the mean where that is unknown. */
};

/* What lies between a segment and the one before. */
struct link {
    double span;   /* The bases over which the breakpoint might lie; 0 where chains restart. */
    bool mirrored; /* The segment's axes may all have the other sign. */
};

struct chain_data {
    struct pool pool, scratch;
    const struct problem *problem;
    struct segmentation segmentation;
    struct tabulating *tabulating; /* In the scratch. */
    size_t count, samples;         /* The count is 0 until the last step. */
    /* Phased neighbours have nothing in common, so each site is a segment. The spread of the log
     * ratios is then no more than an upper bound. */
    bool unlinked;
    struct observation *points; /* [segment * samples + sample] */
    struct link *links;         /* [segment] */
    double *offset; /* [sample]: taken from the log ratios, so the copies average MEAN_COPIES. */
    double breakpoints, length; /* Within contigs; the second in bases. */
    double saturated;
};

/* Starts zeroed data on the germline sites. They must not move, and are to be released even on
 * failure. */
clonal_status chain_data_init(struct chain_data *data, const struct problem *problem);

/* CLONAL_CONTINUE, or CLONAL_OK from the last step. */
clonal_status chain_data_step(struct chain_data *data);
void chain_data_release(struct chain_data *data);

static inline const struct observation *observation_at(const struct chain_data *data,
                                                       size_t segment, size_t sample)
{
    return &data->points[segment * data->samples + sample];
}

/* As the input or the setting gives it, or NaN. */
static inline double chain_data_purity(const struct chain_data *data, size_t sample)
{
    const double stated = data->problem->tumour->purity[sample];
    return isnan(stated) && data->problem->settings->purity > 0 ? data->problem->settings->purity
                                                                : stated;
}

/* Equation 3's L, as the number of breakpoints has it if this many chains share them. */
double chain_data_transition_length(const struct chain_data *data, size_t clones);

#endif
