#include "segments/tabulate.h"

#include "numeric/vector.h"
#include "segments/alleles.h"

enum {
    PRODUCT_SITES = 16, /* So many likelihoods can be multiplied without underflow. */
    CACHED_SIDE = 64,   /* Counts that differ by a multiple of this share a place in the cache. */
};

/* A site's own bias repeats in every sample, and would pass for a shared imbalance. So a sample
 * orients the sites only if its squared imbalance is this many times their variance. */
static const double ORIENTING = 1;

/* A site's densities at the knots. Counts repeat so often that most sites find theirs made. */
struct row {
    struct counts counts;
    size_t sample;
    float density[CURVE_KNOTS];
};

struct tabulator {
    struct shares knots; /* In the sample last used. */
    size_t sample;
    double *imbalance; /* [sample] */
    struct row cache[CACHED_SIDE * CACHED_SIDE];
};

struct tabulator *tabulator_take(struct pool *pool, size_t samples)
{
    struct tabulator *tabulator = POOL_ARRAY(pool, struct tabulator, 1);
    if (tabulator) {
        tabulator->sample = samples;
        tabulator->imbalance = POOL_ARRAY(pool, double, samples);
    }
    return tabulator;
}

/* Multiplies in a site's likelihood at each knot. `on_a` is the chance that its reference allele is
 * on haplotype A. */
static SIMD_BODY void multiply_body(const float *density, double on_a, double stray,
                                    double *product)
{
#pragma omp simd
    for (int i = 0; i < CURVE_KNOTS; i++)
        product[i] *= on_a * density[i] + (1 - on_a) * density[CURVE_SPANS - i] + stray;
}
static SIMD_KERNEL(multiply, (const float *density, double on_a, double stray, double *product),
                   (density, on_a, stray, product))

/* One segment's curve in one sample, being made. */
struct tabulation {
    struct tabulator *tabulator;
    struct segmentation *segmentation;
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
    struct row *row = &tabulator->cache[place];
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
        const double stray = alleles_outlier_density(noise, counts);
        alleles_densities(job->isa, &shares, COUNT_OF(fractions), counts, density);
        const double on_a = job->on_a[i] * (density[0] + stray);
        job->on_a[i] = (float)(on_a / (on_a + (1 - job->on_a[i]) * (density[1] + stray)));
    }
}

/* Fills the information, and returns the imbalance in excess of the noise. */
static double weigh_sample(const struct tabulation *job, struct segment_summary *summary)
{
    const struct site_noise *noise = &job->segmentation->noise[job->sample];
    const double balance = alleles_read_share(noise, 0.5);
    double imbalance = 0;
    summary->allele_information = 0;
    for (size_t i = 0; i < job->count; i++) {
        const struct counts counts = alleles_counts(job->segmentation, job->first + i, job->sample);
        const double depth = counts.ref + counts.alt;
        if (depth == 0)
            continue;
        const double reads = depth * (noise->precision + 1) / (noise->precision + depth);
        const double lean = counts.ref / depth - balance;
        imbalance += 4 * reads * lean * lean - 1;
        summary->allele_information += 2 * reads;
    }
    return imbalance;
}

/* Samples share each site's orientation. By the chain rule, their joint likelihood is the product
 * of each one's given those before it. Taking the most imbalanced first, and holding those before
 * at their peaks, loses next to nothing and leaves one curve a sample. */
double tabulate_segment(struct tabulator *tabulator, struct segmentation *segmentation,
                        size_t segment, enum isa isa, float *on_a)
{
    const size_t first = segmentation->segment[segment].first, samples = segmentation->samples;
    struct tabulation job = {
        tabulator, segmentation, first, segmentation->segment[segment].last + 1 - first,
        0,         isa,          on_a};
    struct segment_summary *summary = segmentation->summary + segment * samples;
    double *imbalance = tabulator->imbalance, total = 0;
    bool phased = false;
    for (size_t i = 0; i < job.count; i++) {
        phased |= segmentation_is_phased(segmentation, first + i);
        on_a[i] = segmentation_is_phased(segmentation, first + i) ? 1 : 0.5F;
    }
    segmentation->segment[segment].phased = phased;
    for (job.sample = 0; job.sample < samples; job.sample++)
        imbalance[job.sample] = weigh_sample(&job, &summary[job.sample]);
    for (size_t done = 1; done <= samples; done++) {
        double log_likelihood[CURVE_KNOTS] = {0}, peak;
        job.sample = vector_argmax(samples, imbalance);
        const bool orients = imbalance[job.sample] > ORIENTING * (double)job.count;
        imbalance[job.sample] = -INFINITY;
        sum_sites(&job, log_likelihood);
        total +=
            curve_fit(&segmentation->curve[segment * samples + job.sample], log_likelihood, &peak);
        summary[job.sample].fraction = curve_fraction(peak);
        if (done < samples && orients)
            orient_sites(&job, summary[job.sample].fraction);
    }
    return total;
}
