/* The caller's detection limit, fitted by likelihood to the weakest calls, and the chance that a
 * variant of a given VAF passes it. */
#ifndef CLONAL_CLONES_MUTATIONS_DETECTION_H
#define CLONAL_CLONES_MUTATIONS_DETECTION_H

#include "data/study.h"
#include "numeric/simd.h"

/* A call needs both. */
struct limit {
    double reads, vaf;
};

/* The readings that a limit applies to. */
enum limited {
    LIMITED_STRONGEST, /* Each site's strongest, as where samples were called together. */
    LIMITED_ALL,       /* All, as where samples were called apart. */
    LIMITED_OTHERS     /* The others that show the variant, as where uncalled ones were zeroed. */
};

/* It is zero if the readings show none. */
struct limit limit_fit(const struct sites *sites, size_t samples, enum limited which);

/* The variant reads that a reading of this depth needs. */
static inline float limit_reads(struct limit limit, float depth)
{
    const float by_vaf = ceilf((float)limit.vaf * depth - 1e-3F);
    return by_vaf > (float)limit.reads ? by_vaf : (float)limit.reads;
}

static inline bool limit_passes(struct limit limit, const struct reading *reading)
{
    return (float)reading->alt >= limit_reads(limit, (float)reading->alt + (float)reading->ref);
}

/* What the sites of a fit have beyond binomial noise, and that of a reading. */
struct site_noise {
    bool clean;        /* Their biases are small. */
    float loose_share; /* Of them, those that have the wider noise. */
};

float bias_sd(bool clean);

enum { TRIALS_AT_ONCE = 128 };

/* Readings that need so many variant reads, at a depth and a VAF. */
struct trials {
    size_t count;
    float needed[TRIALS_AT_ONCE], depth[TRIALS_AT_ONCE], vaf[TRIALS_AT_ONCE];
};

/* Fills the chance that each has fewer, noise included. */
void limit_failures(enum isa isa, const struct trials *trials, struct site_noise noise,
                    float *failure);

/* Functions of the VAF are tabulated at 2^-14, ..., 1. */
enum { VAF_STEPS_PER_OCTAVE = 8, VAF_OCTAVES = 14 };
enum { VAF_KNOTS = VAF_OCTAVES * VAF_STEPS_PER_OCTAVE + 1 };

struct vaf_curve {
    float value[VAF_KNOTS + 1]; /* The last repeats the one before. */
};

static inline double vaf_knot(int knot)
{
    return exp2((double)knot / VAF_STEPS_PER_OCTAVE - VAF_OCTAVES);
}

#define VAF_STEPS_PER_NAT ((float)(VAF_STEPS_PER_OCTAVE * M_LOG2E))

static SIMD_BODY float vaf_place(float log_vaf)
{
    const float place = log_vaf * VAF_STEPS_PER_NAT + (VAF_KNOTS - 1);
    return place > 0 ? place : 0;
}

static SIMD_BODY float vaf_curve_at(const struct vaf_curve *curve, float place)
{
    const int knot = (int)place;
    const float low = curve->value[knot];
    return low + (place - (float)knot) * (curve->value[knot + 1] - low);
}

/* The derivative by the log of the VAF. */
static inline float vaf_curve_slope(const struct vaf_curve *curve, float place)
{
    return (curve->value[(int)place + 1] - curve->value[(int)place]) * VAF_STEPS_PER_NAT;
}

/* The same for one depth at the VAF of every knot. */
void limit_curve(enum isa isa, float needed, float depth, struct site_noise noise, const float *vaf,
                 float *failure);

/* A sample's depths, at even quantiles. */
enum { DEPTH_QUANTILES = 15 };

struct depths {
    double quantile[DEPTH_QUANTILES];
};

clonal_status depths_measure(const struct sites *sites, size_t samples, size_t sample,
                             struct depths *depths);

/* The log of the chance that a reading fails the limit, or else drops out. */
void limit_tabulate(enum isa isa, struct limit limit, const struct depths *depths,
                    struct site_noise noise, double dropout, struct vaf_curve *log_failure);

#endif
