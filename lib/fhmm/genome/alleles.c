#include "fhmm/genome/alleles.h"

#include "numeric/counts.h"
#include "numeric/vector.h"

enum {
    NOISE_ROUNDS = 7,
    NOISE_SITES = 32768, /* Enough for the variance to a hundredth; the rest are passed over. */
    FEWEST_SITES = 8,    /* A smaller block's own fraction would hide its noise. */
    PRODUCT_SITES = 16,  /* So many likelihoods can be multiplied without underflow. */
    ROW = (CURVE_KNOTS + 7) / 8 * 8,
};

static const double DEEPEST = 1000;
static const double MISREAD = 0.001 / 3; /* One of three wrong bases is the other allele. */
/* Starting loose lets balanced blocks be seen as such; from below, noise passes for imbalance. */
static const double FIRST_PRECISION = 50, USUAL_PRECISION = 300;
static const double LEAST_PRECISION = 2, MOST_PRECISION = 1e5;
static const double USUAL_OUTLIERS = 0.002, LEAST_OUTLIERS = 1e-4, MOST_OUTLIERS = 0.1;
static const double MOST_BIAS = 2;
static const double IMBALANCE_TOLL = 2.5;   /* Nats by which a block must beat exact balance. */
static const double BIAS_INFORMATION = 400; /* The prior on the log bias has an SD of 0.05. */

/* A site's own bias repeats in every sample, and would pass for a shared imbalance. So a sample
 * orients the sites only if its squared imbalance is this many times their variance. */
static const double ORIENTING = 1;

struct counts alleles_counts(const struct blocks *blocks, size_t site, size_t sample)
{
    const struct reading *reading = &blocks->sites->reading[site * blocks->samples + sample];
    const double depth = (double)reading->ref + reading->alt;
    const double scale = blocks_normal_copies(blocks, site) != 2 ? 0
                         : depth > DEEPEST                       ? DEEPEST / depth
                                                                 : 1;
    return (struct counts){scale * reading->ref, scale * reading->alt};
}

static bool is_phased(const struct blocks *blocks, size_t site)
{
    return blocks->sites->site[site].kind == SITE_PHASED;
}

/* The expected share of reference reads, where the reference allele has this share of copies. */
static double read_share(const struct noise *noise, double fraction)
{
    const double ref = fraction * noise->reference_bias;
    return MISREAD + (1 - 2 * MISREAD) * ref / (ref + 1 - fraction);
}

static double outlier_density(const struct noise *noise, struct counts counts)
{
    return noise->outliers / (counts.ref + counts.alt + 1);
}

/* Shares of reference reads to try, with the part of the beta-binomial that ignores the counts. */
struct shares {
    double precision;
    double ref[ROW], base[ROW]; /* `ref` is precision * share. */
};

static void shares_set(struct shares *shares, const struct noise *noise, size_t n,
                       const double *fractions)
{
    shares->precision = noise->precision;
    for (size_t i = 0; i < n; i++) {
        const double ref = shares->ref[i] = noise->precision * read_share(noise, fractions[i]);
        shares->base[i] = log_gamma(noise->precision) + log1p(-noise->outliers) - log_gamma(ref) -
                          log_gamma(noise->precision - ref);
    }
}

/* The density of a site that is no outlier, at each share. */
static SIMD_BODY void densities_body(const struct shares *shares, size_t n, struct counts counts,
                                     double *density)
{
    const double precision = shares->precision;
    const double common =
        counts_log_choose(counts.ref, counts.alt) - log_gamma(precision + counts.ref + counts.alt);
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double varying = log_gamma(counts.ref + shares->ref[i]) +
                               log_gamma(counts.alt + precision - shares->ref[i]);
        density[i] = exp(greater(common + shares->base[i] + varying, EXP_FLOOR));
    }
}
static SIMD_KERNEL(densities,
                   (const struct shares *shares, size_t n, struct counts counts, double *density),
                   (shares, n, counts, density))

/* Sums for the moment equations of the noise, each site weighed by its posterior. */
struct moments {
    double log_likelihood, sites, outliers;
    double excess, excess_weight; /* Their ratio is the correlation between reads. */
    double bias_score, bias_information;
};

static void add_reads(struct moments *moments, struct counts counts, double share, double weight,
                      double correlation, bool phased)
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

static void add_moments(struct moments *to, const struct moments *from)
{
    to->sites += from->sites;
    to->outliers += from->outliers;
    to->excess += from->excess;
    to->excess_weight += from->excess_weight;
    to->bias_score += from->bias_score;
    to->bias_information += from->bias_information;
}

/* One block under two accounts, its own fraction and exact balance. */
struct survey {
    const struct noise *noise;
    struct shares shares; /* The fraction, its mirror image, and a half. */
    struct moments own, balanced;
    double weight, phased_weight, lean, spare_square; /* Moments that give the next fraction. */
};

static void survey_site(struct survey *survey, struct counts counts, bool phased, enum isa isa)
{
    double density[4], share[3];
    densities(isa, &survey->shares, COUNT_OF(density), counts, density);
    for (size_t i = 0; i < COUNT_OF(share); i++)
        share[i] = survey->shares.ref[i] / survey->shares.precision;
    const double stray = outlier_density(survey->noise, counts);
    const double correlation = 1 / (survey->noise->precision + 1);
    const double same = phased ? density[0] : density[0] / 2, other = phased ? 0 : density[1] / 2;
    const double own = same + other + stray, balanced = density[2] + stray;

    add_reads(&survey->own, counts, share[0], same / own, correlation, phased);
    add_reads(&survey->own, counts, share[1], other / own, correlation, phased);
    add_reads(&survey->balanced, counts, share[2], density[2] / balanced, correlation, phased);
    survey->own.log_likelihood += log(own / balanced);
    survey->own.outliers += stray / own;
    survey->balanced.outliers += stray / balanced;
    survey->balanced.sites = ++survey->own.sites;

    const double depth = counts.ref + counts.alt, lean = counts.ref / depth - share[2];
    const double noise = (1 + (depth - 1) * correlation) / depth;
    const double weight = (1 - stray / own + 0.01) / noise;
    survey->weight += weight;
    survey->phased_weight += phased ? weight : 0;
    survey->lean += phased ? weight * lean : 0;
    survey->spare_square += weight * (lean * lean - share[0] * (1 - share[0]) * noise);
}

static double survey_fraction(const struct survey *survey)
{
    const double lean = 2 * survey->phased_weight > survey->weight
                            ? survey->lean / survey->phased_weight
                            : sqrt(greater(survey->spare_square / survey->weight, 0));
    return clamp(0.5 + lean / (1 - 2 * MISREAD), 0, 1);
}

/* Adds a block to the moments, and improves its fraction. */
static void survey_block(struct blocks *blocks, size_t block, size_t sample, enum isa isa,
                         struct moments *moments)
{
    double *fraction = &blocks->evidence[block * blocks->samples + sample].fraction;
    const size_t stride = 1 + blocks->sites->count / NOISE_SITES;
    const double fractions[] = {*fraction, 1 - *fraction, 0.5, 0.5};
    struct survey survey = {.noise = &blocks->noise[sample]};
    shares_set(&survey.shares, survey.noise, COUNT_OF(fractions), fractions);
    for (size_t i = blocks->block[block].first; i <= blocks->block[block].last; i += stride) {
        const struct counts counts = alleles_counts(blocks, i, sample);
        if (counts.ref + counts.alt > 1)
            survey_site(&survey, counts, is_phased(blocks, i), isa);
    }
    if (survey.own.sites < FEWEST_SITES)
        return;
    add_moments(moments,
                survey.own.log_likelihood > IMBALANCE_TOLL ? &survey.own : &survey.balanced);
    *fraction = survey_fraction(&survey);
}

/* The usual noise, with the weight of about 20 sites for the precision and 200 for the rest. */
static struct moments prior_moments(const struct noise *noise)
{
    const double sites = 200, excess_weight = 5e4;
    return (struct moments){.sites = sites,
                            .outliers = sites * USUAL_OUTLIERS,
                            .excess = excess_weight / (USUAL_PRECISION + 1),
                            .excess_weight = excess_weight,
                            .bias_score = -BIAS_INFORMATION * log(noise->reference_bias),
                            .bias_information = BIAS_INFORMATION};
}

static void update_noise(struct noise *noise, const struct moments *moments)
{
    const double correlation =
        greater(moments->excess / moments->excess_weight, 1 / MOST_PRECISION);
    noise->precision = greater(1 / correlation - 1, LEAST_PRECISION);
    noise->outliers = clamp(moments->outliers / moments->sites, LEAST_OUTLIERS, MOST_OUTLIERS);
    noise->reference_bias *= exp(moments->bias_score / moments->bias_information);
    noise->reference_bias = clamp(noise->reference_bias, 1 / MOST_BIAS, MOST_BIAS);
}

void alleles_learn_noise(struct blocks *blocks, size_t sample, enum isa isa)
{
    struct noise *noise = &blocks->noise[sample];
    noise->precision = FIRST_PRECISION;
    noise->outliers = USUAL_OUTLIERS;
    noise->reference_bias = 1;
    for (size_t block = 0; block < blocks->count; block++)
        blocks->evidence[block * blocks->samples + sample].fraction = 0.5;
    for (int round = 0; round < NOISE_ROUNDS; round++) {
        struct moments moments = prior_moments(noise);
        for (size_t block = 0; block < blocks->count; block++)
            survey_block(blocks, block, sample, isa, &moments);
        if (round > 0) /* The first only finds the fractions. */
            update_noise(noise, &moments);
    }
}

/* Multiplies in a site's likelihood at each knot. `on_a` is the chance that its reference allele is
 * on haplotype A. */
static SIMD_BODY void multiply_body(const double *density, double on_a, double stray,
                                    double *product)
{
#pragma omp simd
    for (int i = 0; i < CURVE_KNOTS; i++)
        product[i] *= on_a * density[i] + (1 - on_a) * density[CURVE_SPANS - i] + stray;
}
static SIMD_KERNEL(multiply, (const double *density, double on_a, double stray, double *product),
                   (density, on_a, stray, product))

/* One block's curve in one sample, being made. */
struct tabulation {
    struct blocks *blocks;
    size_t first, count, sample;
    enum isa isa;
    float *on_a; /* [site of the block] */
};

static void sum_sites(const struct tabulation *job, double *log_likelihood)
{
    const struct noise *noise = &job->blocks->noise[job->sample];
    double row[ROW], product[CURVE_KNOTS];
    struct shares shares;
    for (int i = 0; i < ROW; i++)
        row[i] = i < CURVE_KNOTS ? curve_fraction(curve_knot(i)) : 0.5;
    shares_set(&shares, noise, ROW, row);
    for (size_t from = 0; from < job->count; from += PRODUCT_SITES) {
        for (int i = 0; i < CURVE_KNOTS; i++)
            product[i] = 1;
        for (size_t i = from; i < job->count && i < from + PRODUCT_SITES; i++) {
            const struct counts counts = alleles_counts(job->blocks, job->first + i, job->sample);
            if (counts.ref + counts.alt == 0)
                continue;
            densities(job->isa, &shares, ROW, counts, row);
            multiply(job->isa, row, job->on_a[i], outlier_density(noise, counts), product);
        }
        vector_log(job->isa, CURVE_KNOTS, product, product);
        vector_add_scaled(job->isa, CURVE_KNOTS, 1, product, log_likelihood);
    }
}

/* What this sample, at its likeliest fraction, says of each site's orientation. */
static void orient_sites(const struct tabulation *job, double fraction)
{
    const struct noise *noise = &job->blocks->noise[job->sample];
    const double fractions[] = {fraction, 1 - fraction};
    double density[COUNT_OF(fractions)];
    struct shares shares;
    shares_set(&shares, noise, COUNT_OF(fractions), fractions);
    for (size_t i = 0; i < job->count; i++) {
        const struct counts counts = alleles_counts(job->blocks, job->first + i, job->sample);
        const double stray = outlier_density(noise, counts);
        densities(job->isa, &shares, COUNT_OF(fractions), counts, density);
        const double on_a = job->on_a[i] * (density[0] + stray);
        job->on_a[i] = (float)(on_a / (on_a + (1 - job->on_a[i]) * (density[1] + stray)));
    }
}

/* Fills the information, and returns the imbalance in excess of the noise. */
static double weigh_sample(const struct tabulation *job, struct evidence *evidence)
{
    const struct noise *noise = &job->blocks->noise[job->sample];
    const double balance = read_share(noise, 0.5);
    double imbalance = 0;
    evidence->allele_information = 0;
    for (size_t i = 0; i < job->count; i++) {
        const struct counts counts = alleles_counts(job->blocks, job->first + i, job->sample);
        const double depth = counts.ref + counts.alt;
        if (depth == 0)
            continue;
        const double reads = depth * (noise->precision + 1) / (noise->precision + depth);
        const double lean = counts.ref / depth - balance;
        imbalance += 4 * reads * lean * lean - 1;
        evidence->allele_information += 2 * reads;
    }
    return imbalance;
}

/* Samples share each site's orientation. By the chain rule, their joint likelihood is the product
 * of each one's given those before it. Taking the most imbalanced first, and holding those before
 * at their peaks, loses next to nothing and leaves one curve a sample. */
double alleles_tabulate(struct blocks *blocks, size_t block, enum isa isa, float *on_a,
                        double *imbalance)
{
    const size_t first = blocks->block[block].first, samples = blocks->samples;
    struct tabulation job = {blocks, first, blocks->block[block].last + 1 - first, 0, isa, on_a};
    struct evidence *evidence = blocks->evidence + block * samples;
    double total = 0;
    bool phased = false;
    for (size_t i = 0; i < job.count; i++) {
        phased |= is_phased(blocks, first + i);
        on_a[i] = is_phased(blocks, first + i) ? 1 : 0.5F;
    }
    blocks->block[block].phased = phased;
    blocks->block[block].mirrored = samples > 1 && !phased;
    for (job.sample = 0; job.sample < samples; job.sample++)
        imbalance[job.sample] = weigh_sample(&job, &evidence[job.sample]);
    for (size_t done = 1; done <= samples; done++) {
        double log_likelihood[CURVE_KNOTS] = {0}, peak;
        job.sample = vector_argmax(samples, imbalance);
        const bool orients = imbalance[job.sample] > ORIENTING * (double)job.count;
        imbalance[job.sample] = -INFINITY;
        sum_sites(&job, log_likelihood);
        total += curve_fit(&blocks->curve[block * samples + job.sample], log_likelihood, &peak);
        evidence[job.sample].fraction = curve_fraction(peak);
        if (done < samples && orients)
            orient_sites(&job, evidence[job.sample].fraction);
    }
    return total;
}
