#include "hetfhmm/chains/tabulate.h"

#include "numeric/vector.h"

enum {
    PRODUCT_SITES = 16, /* So many likelihoods can be multiplied without underflow. */
    CACHED_SIDE = 64,   /* Counts that differ by a multiple of this share a place in the cache. */
};

_Static_assert((int)CURVE_KNOTS <= ALLELES_MOST_SHARES, "every knot needs a share");

/* A site's densities at the knots. Counts repeat so often that most sites find theirs made. */
struct knot_row {
    struct counts counts;
    size_t sample;
    float density[CURVE_KNOTS];
};

struct tabulator {
    struct shares knots; /* In the sample last used. */
    size_t sample;
    double *imbalance;           /* [sample] */
    struct allele_curve *curves; /* [sample] */
    struct knot_row cache[CACHED_SIDE * CACHED_SIDE];
};

struct tabulator *tabulator_take(struct pool *pool, size_t samples)
{
    struct tabulator *tabulator = POOL_ARRAY(pool, struct tabulator, 1);
    if (tabulator) {
        tabulator->sample = samples;
        tabulator->imbalance = POOL_ARRAY(pool, double, samples);
        tabulator->curves = POOL_ARRAY(pool, struct allele_curve, samples);
    }
    return tabulator;
}

/* Multiplies in a site's likelihood at each knot. `on_a` is the chance that its reference allele is
 * on haplotype A. */
static SIMD_BODY void multiply_body(const float *density, double on_a, double outlier,
                                    double *product)
{
#pragma omp simd
    for (int i = 0; i < CURVE_KNOTS; i++)
        product[i] *= on_a * density[i] + (1 - on_a) * density[CURVE_SPANS - i] + outlier;
}
static SIMD_KERNEL(multiply, (const float *density, double on_a, double outlier, double *product),
                   (density, on_a, outlier, product))

/* One segment's curve in one sample, being made. */
struct tabulation {
    struct tabulator *tabulator;
    const struct segmentation *segmentation;
    size_t first, count, sample;
    enum isa isa;
    float *on_a; /* [site of the segment] */
};

/* For counts with some reads. */
static const float *knot_densities(const struct tabulation *job, struct counts counts)
{
    struct tabulator *tabulator = job->tabulator;
    const size_t place =
        (size_t)counts.ref % CACHED_SIDE * CACHED_SIDE + (size_t)counts.alt % CACHED_SIDE;
    struct knot_row *row = &tabulator->cache[place];
    if (row->counts.ref == counts.ref && row->counts.alt == counts.alt &&
        row->sample == job->sample)
        return row->density;
    double values[ALLELES_MOST_SHARES];
    if (tabulator->sample != job->sample) {
        for (int i = 0; i < ALLELES_MOST_SHARES; i++)
            values[i] = i < CURVE_KNOTS ? curve_fraction(curve_knot(i)) : 0.5;
        alleles_set_shares(&tabulator->knots, &job->segmentation->noise[job->sample],
                           ALLELES_MOST_SHARES, values);
        tabulator->sample = job->sample;
    }
    alleles_densities(job->isa, &tabulator->knots, ALLELES_MOST_SHARES, counts, values);
    row->counts = counts;
    row->sample = job->sample;
    for (int i = 0; i < CURVE_KNOTS; i++)
        row->density[i] = (float)values[i];
    return row->density;
}

static void sum_sites(const struct tabulation *job, double *log_likelihood)
{
    const struct site_noise *noise = &job->segmentation->noise[job->sample];
    double product[CURVE_KNOTS];
    for (size_t from = 0; from < job->count; from += PRODUCT_SITES) {
        for (int i = 0; i < CURVE_KNOTS; i++)
            product[i] = 1;
        for (size_t i = from; i < job->count && i < from + PRODUCT_SITES; i++) {
            const struct counts counts =
                alleles_counts(job->segmentation, job->first + i, job->sample);
            if (counts.ref + counts.alt > 0)
                multiply(job->isa, knot_densities(job, counts), job->on_a[i],
                         alleles_outlier_density(noise, counts), product);
        }
        vector_log(job->isa, CURVE_KNOTS, product, product);
        vector_add_scaled(job->isa, CURVE_KNOTS, 1, product, log_likelihood);
    }
}

/* What this sample, at its likeliest fraction, says of each site's orientation. */
static void orient_sites(const struct tabulation *job, double fraction)
{
    const struct site_noise *noise = &job->segmentation->noise[job->sample];
    const double fractions[] = {fraction, 1 - fraction};
    double density[COUNT_OF(fractions)];
    struct shares shares;
    alleles_set_shares(&shares, noise, COUNT_OF(fractions), fractions);
    for (size_t i = 0; i < job->count; i++) {
        const struct counts counts = alleles_counts(job->segmentation, job->first + i, job->sample);
        const double outlier = alleles_outlier_density(noise, counts);
        alleles_densities(job->isa, &shares, COUNT_OF(fractions), counts, density);
        const double on_a = job->on_a[i] * (density[0] + outlier);
        job->on_a[i] = (float)(on_a / (on_a + (1 - job->on_a[i]) * (density[1] + outlier)));
    }
}

/* Fills the information, and returns the imbalance in excess of the noise. */
static double weigh_sample(const struct tabulation *job, double *information)
{
    const struct site_noise *noise = &job->segmentation->noise[job->sample];
    const double balance = alleles_read_share(noise, 0.5);
    double imbalance = 0;
    *information = 0;
    for (size_t i = 0; i < job->count; i++) {
        const struct counts counts = alleles_counts(job->segmentation, job->first + i, job->sample);
        const double depth = counts.ref + counts.alt;
        if (depth == 0)
            continue;
        const double reads = depth * (noise->precision + 1) / (noise->precision + depth);
        const double lean = counts.ref / depth - balance;
        imbalance += 4 * reads * lean * lean - 1;
        *information += 2 * reads;
    }
    return imbalance;
}

/* Samples share each site's orientation. By the chain rule, their joint likelihood is the product
 * of each one's given those before it. Taking the most imbalanced first, and holding those before
 * at their peaks, loses next to nothing and leaves one curve a sample. */
const struct allele_curve *tabulate_segment(struct tabulator *tabulator,
                                            const struct segmentation *segmentation, size_t segment,
                                            enum isa isa, float *on_a, double *log_likelihood)
{
    const size_t first = segmentation->segment[segment].first, samples = segmentation->samples;
    struct tabulation job = {
        tabulator, segmentation, first, segmentation->segment[segment].last + 1 - first,
        0,         isa,          on_a};
    double *imbalance = tabulator->imbalance;
    *log_likelihood = 0;
    for (size_t i = 0; i < job.count; i++)
        on_a[i] = segmentation_is_phased(segmentation, first + i) ? 1 : 0.5F;
    for (job.sample = 0; job.sample < samples; job.sample++)
        imbalance[job.sample] = weigh_sample(&job, &tabulator->curves[job.sample].information);
    for (size_t done = 1; done <= samples; done++) {
        double at_knots[CURVE_KNOTS] = {0}, peak;
        job.sample = vector_argmax(samples, imbalance);
        struct allele_curve *curve = &tabulator->curves[job.sample];
        /* A site's own bias repeats in every sample, and would pass for a shared imbalance. So a
         * sample orients the sites only if its squared imbalance is more than their variance. */
        const bool orients = imbalance[job.sample] > (double)job.count;
        imbalance[job.sample] = -INFINITY;
        sum_sites(&job, at_knots);
        *log_likelihood += curve_fit(&curve->curve, at_knots, &peak);
        curve->fraction = curve_fraction(peak);
        if (done < samples && orients)
            orient_sites(&job, curve->fraction);
    }
    return tabulator->curves;
}
