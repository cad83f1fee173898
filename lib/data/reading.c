#include "data/reading.h"

#include "numeric/counts.h"

/* With nothing else known, a variant is as likely to precede a locus's gains as to follow them. */
static const double EARLY_PRIOR = 0.5;

/* An early variant is mostly on every copy of its haplotype; the rest arose between two gains. */
static const double EVERY_COPY_PRIOR = 0.8;

/* No sequencer is better than the first; past the second, reads say next to nothing. */
static const double LEAST_ERROR_RATE = 1e-6, GREATEST_ERROR_RATE = 0.49;

/* Cell fractions handled at a time, so that the scratch space fits on the stack. */
enum { PIECE = 128 };

int32_t reading_given_total(const struct reading *reading)
{
    if (reading->major_cn != UNKNOWN && reading->minor_cn != UNKNOWN)
        return reading->major_cn + reading->minor_cn;
    return reading->total_cn;
}

struct locus reading_locus(const struct reading *reading)
{
    const int32_t normal = reading->normal_cn, total = reading_given_total(reading);
    int32_t one = reading->major_cn, other = reading->minor_cn;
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

/* total = log(exp(total) + exp(term + shift)) */
static SIMD_BODY void add_logs_body(size_t n, const double *term, double shift, double *total)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double high = greater(total[i], term[i] + shift);
        const double low = lesser(total[i], term[i] + shift);
        total[i] = high + log(1 + exp(greater(low - high, EXP_FLOOR)));
    }
}
static SIMD_KERNEL(add_logs, (size_t n, const double *term, double shift, double *total),
                   (n, term, shift, total))

void reading_log_likelihood(enum isa isa, const struct reading *reading, double purity,
                            double precision, size_t n, const double *cell_fractions, double *out)
{
    const struct locus locus = reading_locus(reading);
    const double mean_copies = locus_mean_copies(locus, purity);
    const double share_per_copy = mean_copies > 0 ? purity / mean_copies : 0;
    const double error_rate = reading_error_rate(reading);
    const double log_choose = counts_log_choose(reading->ref, reading->alt);
    struct multiplicity options[LOCUS_MAX_MULTIPLICITIES];
    const size_t option_count = locus_multiplicities(locus, options);

    for (size_t first = 0; first < n; first += PIECE) {
        const size_t count = n - first < PIECE ? n - first : PIECE;
        for (size_t m = 0; m < option_count; m++) {
            const double slope = share_per_copy * options[m].copies;
            const double shift = log_choose + log(options[m].prior);
            double fractions[PIECE], term[PIECE];
            for (size_t i = 0; i < count; i++)
                fractions[i] =
                    expected_allele_fraction(slope * cell_fractions[first + i], error_rate);
            counts_log_density(isa, reading->ref, reading->alt, precision, count, fractions, term);
            if (m > 0)
                add_logs(isa, count, term, shift, out + first);
            for (size_t i = 0; m == 0 && i < count; i++)
                out[first + i] = term[i] + shift;
        }
    }
}
