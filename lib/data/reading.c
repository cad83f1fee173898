#include "data/reading.h"

/* With nothing else known, a variant is as likely to precede a locus's gains as to follow them. */
static const double EARLY_PRIOR = 0.5;

/* An early variant is mostly on every copy of its haplotype; the rest arose between two gains. */
static const double EVERY_COPY_PRIOR = 0.8;

/* No sequencer is better than the first; past the second, reads say next to nothing. */
static const double LEAST_ERROR_RATE = 1e-6, GREATEST_ERROR_RATE = 0.49;

double reading_given_total(const struct reading *reading)
{
    if (reading->major_cn != UNKNOWN && reading->minor_cn != UNKNOWN)
        return reading->major_cn + reading->minor_cn;
    return reading->total_cn;
}

struct locus reading_locus(const struct reading *reading)
{
    const int32_t normal = reading->normal_cn;
    const int32_t total = (int32_t)lround(reading_given_total(reading));
    int32_t one = (int32_t)lroundf(reading->major_cn), other = (int32_t)lroundf(reading->minor_cn);
    if (total > 0 && one == UNKNOWN && other == UNKNOWN)
        return (struct locus){normal, total, UNKNOWN, UNKNOWN};
    if (total > 0) {
        const int32_t known = one != UNKNOWN ? one : other;
        one = known < total ? known : total;
        other = total - one;
    } else if (total == UNKNOWN && one > 0) {
        other = normal > 1;
    } else {
        other = normal / 2;
        one = normal > 0 ? normal - other : 1;
    }
    return (struct locus){normal, one + other, one > other ? one : other,
                          one > other ? other : one};
}

double reading_mean_copies(const struct reading *reading, double purity)
{
    const double given = reading_given_total(reading);
    return (1 - purity) * reading->normal_cn +
           purity * (given > 0 ? given : reading_locus(reading).total);
}

/* P(multiplicity | an early variant on a haplotype that now has `copies`). */
static double haplotype_prior(int32_t copies, int32_t multiplicity)
{
    if (multiplicity > copies)
        return 0;
    return (1 - EVERY_COPY_PRIOR) / copies + (multiplicity == copies ? EVERY_COPY_PRIOR : 0);
}

static double split_prior(int32_t major, int32_t minor, int32_t multiplicity)
{
    const double on_major = haplotype_prior(major, multiplicity);
    return minor > 0 ? (on_major + haplotype_prior(minor, multiplicity)) / 2 : on_major;
}

/* P(multiplicity | an early variant), averaged over the ways to split a lone total. */
static double early_prior(struct locus locus, int32_t multiplicity)
{
    if (locus.major != UNKNOWN)
        return split_prior(locus.major, locus.minor, multiplicity);
    const int32_t splits = locus.total / 2 + 1;
    double sum = 0;
    for (int32_t minor = 0; minor < splits; minor++)
        sum += split_prior(locus.total - minor, minor, multiplicity);
    return sum / splits;
}

size_t locus_multiplicities(struct locus locus, struct multiplicity *out)
{
    const int32_t most = locus.major != UNKNOWN ? locus.major : locus.total;
    const int32_t count = most < LOCUS_MAX_MULTIPLICITIES ? most : LOCUS_MAX_MULTIPLICITIES;
    double sum = 0;
    for (int32_t i = 0; i < count; i++) {
        out[i].copies = i == 0 ? 1 : 1 + (most - 1) * i / (count - 1);
        out[i].prior = early_prior(locus, out[i].copies);
        sum += out[i].prior;
    }
    for (int32_t i = 0; i < count; i++)
        out[i].prior = EARLY_PRIOR * out[i].prior / sum + (i == 0 ? 1 - EARLY_PRIOR : 0);
    return (size_t)count;
}

double reading_error_rate(const struct reading *reading)
{
    return clamp(reading->error_rate, LEAST_ERROR_RATE, GREATEST_ERROR_RATE);
}
