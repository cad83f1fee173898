/* The mutations' densities, against sums over every count. A factor of 0.9 between two classes is
 * multiplied by thousands of sites, and makes clones. */
#include "base/text.h"
#include "clones/constants.h"
#include "clones/expect.h"
#include "clones/fitted.h"
#include "numeric/counts.h"
#include "sampler/sampler.h"

/* The binomial's lower tail, averaged over normal noise in the log odds. */
static double exact_failure(int needed, int depth, double vaf)
{
    const double sd = hypot(READING_SD, SITE_BIAS_SD);
    double sum = 0, weights = 0;
    for (int step = -20; step <= 20; step++) {
        const double z = step / 5.0, weight = exp(-z * z / 2);
        const double noisy = vaf / (vaf + (1 - vaf) * exp(-sd * z));
        weights += weight;
        for (int alt = 0; alt < needed; alt++)
            sum += weight * exp(counts_log_choose(depth - alt, alt) +
                                counts_log_binomial(depth - alt, alt, noisy));
    }
    return sum / weights;
}

START_TEST(the_chance_of_failing_a_limit_is_the_noisy_binomials)
{
    static const int LIMITS[][2] = {{1, 10},   {3, 30},    {4, 100},    {12, 60},
                                    {6, 1000}, {20, 1000}, {100, 5000}, {400, 20000}};
    float vaf[VAF_KNOTS - 1], failure[VAF_KNOTS - 1];
    for (int knot = 0; knot < VAF_KNOTS - 1; knot++)
        vaf[knot] = (float)vaf_knot(knot);
    for (size_t i = 0; i < COUNT_OF(LIMITS); i++) {
        const int needed = LIMITS[i][0], depth = LIMITS[i][1];
        struct trials trials = {.count = COUNT_OF(vaf)};
        for (size_t j = 0; j < trials.count; j++) {
            trials.needed[j] = (float)needed;
            trials.depth[j] = (float)depth;
            trials.vaf[j] = vaf[j];
        }
        limit_failures(isa_detect(), &trials, (struct site_noise){0}, failure);
        for (size_t knot = 0; knot < COUNT_OF(vaf); knot++)
            ck_assert_double_eq_tol(failure[knot], exact_failure(needed, depth, vaf[knot]), 0.02);
    }
}
END_TEST

/* A site for every combination of counts that a caller would list. */
struct table_shape {
    size_t samples;
    int depth, least, repeats; /* The last gives the limit enough weak calls to be found from. */
};

static const char *every_count(struct table_shape counts)
{
    struct buffer text = {0};
    const int values = counts.depth + 1;
    buffer_add_text(&text, "mutation_id\tsample_id\tref_counts\talt_counts\tmajor_cn\tminor_cn\n");
    for (int site = 0; site < counts.repeats * ((counts.samples == 1 ? values : values * values));
         site++) {
        const int alt[] = {site % values, site / values % values};
        for (size_t s = 0; s < counts.samples &&
                           (alt[0] >= counts.least || alt[counts.samples - 1] >= counts.least);
             s++)
            buffer_printf(&text, "m%d\tS%zu\t%d\t%d\t1\t1\n", site, s, counts.depth - alt[s],
                          alt[s]);
    }
    const char *path = scratch_file("counts.tsv", text.bytes);
    buffer_release(&text);
    return path;
}

/* The likelihood leaves out the binomial coefficients, and is of counts that are scaled down. */
static void add_densities(void *sum, const struct point *point,
                          const struct tract_posterior *posterior)
{
    const struct reads *reads = &point->evidence->reads;
    for (size_t i = 0; i < posterior->sites.count; i++) {
        const size_t site = posterior->sites.site[i];
        const float *counts = reads_of(reads, site);
        double density = exp((double)posterior->log_likelihood[0][i]);
        for (size_t s = 0; s < reads->samples; s++) {
            const double alt = counts[s], depth = counts[reads->samples + s];
            density *= exp(counts_log_choose(depth - alt, alt)) *
                       (alt > 0 ? depth / reads->depth[site * reads->samples + s] : 1);
        }
        *(double *)sum += density;
    }
}

enum part { TRUNK, NOISY_TRUNK, FAINT_CLONE, GERMLINE, TAIL, PRIVATE, RECURRENT, OUTLIER, PARTS };

/* The sum of the density under a fit that gives nearly all of its weight to one part. */
static double sum_density(struct expectation *expectation, enum part part)
{
    struct fit fit;
    double sum = 0;
    fit_init(&fit, expectation->point.evidence->samples, &expectation->pool);
    fit.parent[fit.clones = fit_add_cluster(&fit, 1)] = FOUNDER;
    for (size_t s = 0; s < fit.samples; s++)
        memcpy(fit_phi(&fit, s), (const double[]){0.2, 0.68, 0.12}, 3 * sizeof(double));
    double *const weights[PARTS] = {&fit.cluster[FOUNDER].weight,
                                    &fit.cluster[FOUNDER].weight,
                                    &fit.cluster[2].weight,
                                    &fit.cluster[0].weight,
                                    &fit.sample[0].tail_weight,
                                    &fit.stray_weight[STRAY_PRIVATE],
                                    &fit.stray_weight[STRAY_RECURRENT],
                                    &fit.stray_weight[STRAY_OUTLIER]};
    *weights[part] = 1e6;
    fit.loose_share = part == NOISY_TRUNK ? 0.9 : 0;
    expect(expectation, &fit,
           (struct expect_options){
               .relist = true, .which = LIST_STATED, .visit = add_densities, .context = &sum});
    ASSERT_OK(expectation->status);
    return sum;
}

/* The two widest parts fall a little short, which only makes them rarer: an outlier's density is
 * not divided by its chance of being listed, and a noisy site's is scaled only to first order. With
 * no limit a tail has sites of two reads, which the spread of the error rates inflates in every
 * class. */
static void expect_densities(struct table_shape counts)
{
    struct fitted fitted;
    struct evidence evidence = {0};
    struct expectation expectation = {0};
    fitted_read(&fitted, every_count(counts), NULL);
    fitted_start(&fitted, "");
    ASSERT_OK(evidence_init(&evidence, &fitted.sampler->problem));
    ASSERT_OK(evidence_step(&evidence));
    ASSERT_OK(expectation_init(&expectation, &evidence));
    for (enum part part = 0; part < PARTS; part++) {
        const double sum = sum_density(&expectation, part) / counts.repeats;
        const double least = part == NOISY_TRUNK || part == OUTLIER ? 0.92 : 0.98;
        ck_assert_msg(sum > least && sum < (counts.least ? 1.02 : 1.035),
                      "part %d sums to %.3f at depth %d", part, sum, counts.depth);
    }
    expectation_release(&expectation);
    evidence_release(&evidence);
    fitted_release(&fitted);
}

START_TEST(each_class_sums_to_one_over_the_counts_that_are_listed)
{
    static const struct table_shape COUNTS[] = {
        {1, 60, 3, 10}, {1, 100, 5, 10}, {1, 300, 6, 10}, {1, 100, 0, 10}, {2, 60, 4, 1}};
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++)
        expect_densities(COUNTS[i]);
}
END_TEST

SUITE("densities", the_chance_of_failing_a_limit_is_the_noisy_binomials,
      each_class_sums_to_one_over_the_counts_that_are_listed)
