/* Learns the noise of a sample's read counts by EM on moment equations. Without phase, a slight
 * imbalance looks like overdispersion, so a segment counts as balanced unless it clearly is not. */
#include "segments/alleles.h"

enum {
    NOISE_ROUNDS = 7,
    NOISE_SITES = 32768, /* Enough for the variance to a hundredth; the rest are passed over. */
    FEWEST_SITES = 8,    /* A smaller segment's own fraction would hide its noise. */
};

/* Starting loose lets balanced segments be seen as such; from below, noise passes for imbalance. */
static const double FIRST_PRECISION = 50;

/* Bounds that keep the densities finite. */
static const double LEAST_PRECISION = 2, MOST_PRECISION = 1e5, MOST_BIAS = 2;

/* Of a site in its segment's fraction. At first, all of them may look like outliers. */
static const double LEAST_WEIGHT = 0.01;

/* Sums for the moment equations of the noise, each site weighed by its posterior. */
struct noise_moments {
    double log_likelihood, sites, outliers;
    double excess, excess_weight; /* Their ratio is the correlation between reads. */
    double bias_score, bias_information;
};

static void add_reads(struct noise_moments *moments, struct counts counts, double share,
                      double weight, double correlation, bool phased)
{
    const double depth = counts.ref + counts.alt, variance = depth * share * (1 - share);
    const double inflation = 1 + (depth - 1) * correlation, gap = counts.ref - depth * share;
    /* Where one allele is rare the squared gap is too skewed to count in full. */
    const double trust = weight * (depth - 1) / (inflation * inflation * (1 + 0.5 / variance));
    moments->excess += trust * (gap * gap / variance - 1);
    moments->excess_weight += trust * (depth - 1);
    if (!phased) {
        moments->bias_score += weight * gap / inflation;
        moments->bias_information += weight * variance / inflation;
    }
}

static void add_moments(struct noise_moments *to, const struct noise_moments *from)
{
    to->sites += from->sites;
    to->outliers += from->outliers;
    to->excess += from->excess;
    to->excess_weight += from->excess_weight;
    to->bias_score += from->bias_score;
    to->bias_information += from->bias_information;
}

/* One segment under two hypotheses, its own fraction and exact balance. */
struct segment_survey {
    const struct site_noise *noise;
    struct shares shares; /* The fraction, its mirror image, and a half. */
    struct noise_moments own, balanced;
    double weight, phased_weight, lean, spare_square; /* Moments that give the next fraction. */
};

static void survey_site(struct segment_survey *survey, struct counts counts, bool phased,
                        enum isa isa)
{
    double density[4], share[3];
    alleles_densities(isa, &survey->shares, COUNT_OF(density), counts, density);
    for (size_t i = 0; i < COUNT_OF(share); i++)
        share[i] = survey->shares.ref[i] / survey->shares.precision;
    const double outlier = alleles_outlier_density(survey->noise, counts);
    const double correlation = 1 / (survey->noise->precision + 1);
    const double same = phased ? density[0] : density[0] / 2, other = phased ? 0 : density[1] / 2;
    const double own = same + other + outlier, balanced = density[2] + outlier;

    add_reads(&survey->own, counts, share[0], same / own, correlation, phased);
    add_reads(&survey->own, counts, share[1], other / own, correlation, phased);
    add_reads(&survey->balanced, counts, share[2], density[2] / balanced, correlation, phased);
    survey->own.log_likelihood += log(own / balanced);
    survey->own.outliers += outlier / own;
    survey->balanced.outliers += outlier / balanced;
    survey->balanced.sites = ++survey->own.sites;

    const double depth = counts.ref + counts.alt, lean = counts.ref / depth - share[2];
    const double noise = (1 + (depth - 1) * correlation) / depth;
    const double weight = (1 - outlier / own + LEAST_WEIGHT) / noise;
    survey->weight += weight;
    survey->phased_weight += phased ? weight : 0;
    survey->lean += phased ? weight * lean : 0;
    survey->spare_square += weight * (lean * lean - share[0] * (1 - share[0]) * noise);
}

static double survey_fraction(const struct segment_survey *survey)
{
    const double lean = 2 * survey->phased_weight > survey->weight
                            ? survey->lean / survey->phased_weight
                            : sqrt(greater(survey->spare_square / survey->weight, 0));
    return clamp(0.5 + lean / (1 - 2 * MISREAD), 0, 1);
}

/* Adds a segment to the sums, and improves its fraction. */
static void survey_segment(struct segmentation *segmentation, size_t segment, size_t sample,
                           enum isa isa, struct noise_moments *moments)
{
    double *fraction = &segmentation->summary[segment * segmentation->samples + sample].fraction;
    const size_t stride = 1 + segmentation->sites->count / NOISE_SITES;
    const double fractions[] = {*fraction, 1 - *fraction, 0.5, 0.5};
    struct segment_survey survey = {.noise = &segmentation->noise[sample]};
    alleles_set_shares(&survey.shares, survey.noise, COUNT_OF(fractions), fractions);
    for (size_t i = segmentation->segment[segment].first; i <= segmentation->segment[segment].last;
         i += stride) {
        const struct counts counts = alleles_counts(segmentation, i, sample);
        if (counts.ref + counts.alt > 1)
            survey_site(&survey, counts, segmentation_is_phased(segmentation, i), isa);
    }
    if (survey.own.sites < FEWEST_SITES)
        return;
    add_moments(moments,
                survey.own.log_likelihood > IMBALANCE_PENALTY ? &survey.own : &survey.balanced);
    *fraction = survey_fraction(&survey);
}

static struct noise_moments prior_moments(const struct site_noise *noise)
{
    return (struct noise_moments){.sites = OUTLIER_PRIOR_SITES,
                                  .outliers = OUTLIER_PRIOR_SITES * USUAL_OUTLIERS,
                                  .excess = PRECISION_PRIOR_WEIGHT / (USUAL_PRECISION + 1),
                                  .excess_weight = PRECISION_PRIOR_WEIGHT,
                                  .bias_score = -BIAS_INFORMATION * log(noise->reference_bias),
                                  .bias_information = BIAS_INFORMATION};
}

static void update_noise(struct site_noise *noise, const struct noise_moments *moments)
{
    const double correlation =
        greater(moments->excess / moments->excess_weight, 1 / MOST_PRECISION);
    noise->precision = greater(1 / correlation - 1, LEAST_PRECISION);
    noise->outliers = clamp(moments->outliers / moments->sites, LEAST_OUTLIERS, MOST_OUTLIERS);
    noise->reference_bias *= exp(moments->bias_score / moments->bias_information);
    noise->reference_bias = clamp(noise->reference_bias, 1 / MOST_BIAS, MOST_BIAS);
}

void alleles_learn_noise(struct segmentation *segmentation, size_t sample, enum isa isa)
{
    struct site_noise *noise = &segmentation->noise[sample];
    noise->precision = FIRST_PRECISION;
    noise->outliers = USUAL_OUTLIERS;
    noise->reference_bias = 1;
    for (size_t segment = 0; segment < segmentation->count; segment++)
        segmentation->summary[segment * segmentation->samples + sample].fraction = 0.5;
    for (int round = 0; round < NOISE_ROUNDS; round++) {
        struct noise_moments moments = prior_moments(noise);
        for (size_t segment = 0; segment < segmentation->count; segment++)
            survey_segment(segmentation, segment, sample, isa, &moments);
        if (round > 0) /* The first only finds the fractions. */
            update_noise(noise, &moments);
    }
}
