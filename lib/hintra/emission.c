#include "hintra/emission.h"

#include "numeric/counts.h"
#include "numeric/vector.h"

#include <string.h>

/* VAF = multiplicity x / (copies + slope x) */
struct vaf_formula {
    double multiplicity, copies, slope;
};

static void add_curve(struct emission *emission, struct vaf_formula *curves, enum copy_state state,
                      double share, struct vaf_formula curve)
{
    size_t at = 0;
    while (at < emission->curve_count &&
           (curves[at].multiplicity != curve.multiplicity ||
            fabs(curves[at].copies - curve.copies) > 1e-9 || curves[at].slope != curve.slope))
        at++;
    emission->curve_count += at == emission->curve_count;
    curves[at] = curve;
    emission->shares[at][state] += (float)share;
}

static void list_curves(struct emission *emission, const struct reading *reading, double purity,
                        struct vaf_formula *curves)
{
    const struct locus locus = reading_locus(reading);
    const double normal = greater(locus.normal, 1);
    const bool diploid = locus.normal == 2;
    add_curve(emission, curves, COPY_HETEROZYGOUS, 1, (struct vaf_formula){1, normal, 0});
    add_curve(emission, curves, COPY_LOSS, 1, (struct vaf_formula){1, normal, -diploid});
    add_curve(emission, curves, COPY_NEUTRAL_LOH, 1, (struct vaf_formula){1 + diploid, normal, 0});
    if (!emission->stated)
        return;
    const double copies = greater(reading_mean_copies(reading, purity), 1e-3);
    struct multiplicity options[LOCUS_MAX_MULTIPLICITIES];
    const size_t count = locus_multiplicities(locus, options);
    add_curve(emission, curves, COPY_SINGLE, 1, (struct vaf_formula){1, copies, 0});
    for (size_t i = count > 1; i < count; i++)
        add_curve(emission, curves, COPY_MULTIPLE,
                  i ? options[i].prior / (1 - options[0].prior) : 1,
                  (struct vaf_formula){options[i].copies, copies, 0});
    add_curve(emission, curves, COPY_CARRIERS, 1,
              (struct vaf_formula){options[count - 1].copies, normal,
                                   reading_mean_copies(reading, 1) - normal});
}

double emission_top(const struct profile *profile, size_t nodes, size_t sample)
{
    const double reach = 4; /* In SDs. */
    double highest = 0, fractions[2] = {0};
    for (size_t i = 0; i < profile->gene_count; i++) {
        if ((size_t)profile->mutations[i].node >= nodes)
            continue;
        const struct reading *reading =
            tumour_reading(profile->tumour, profile->mutations[i].site, sample);
        const double scale =
            greater(reading->normal_cn, reading_mean_copies(reading, profile->purities[sample]));
        const double depth = (double)reading->ref + reading->alt;
        if (depth == 0 && profile->called_apart)
            continue;
        const double vaf = (reading->alt + 1.0) / (depth + 2);
        const double variance = 1 / (depth + 2) + 1 / PRECISION_VALUES[2];
        highest = greater(highest, scale * (vaf + reach * sqrt(vaf * variance)));
        fractions[1] = greater(fractions[1], lesser(fractions[0], scale * vaf));
        fractions[0] = greater(fractions[0], scale * vaf);
    }
    /* Two roots add up. */
    return highest > 0 ? lesser(highest + fractions[1], 1) : 1;
}

static SIMD_BODY void trace_curve_body(const struct vaf_formula *curve, struct axis axis,
                                       double error_rate, double *vafs)
{
    const struct vaf_formula c = *curve;
#pragma omp simd
    for (int j = 0; j < (int)axis.points; j++) {
        const double x = axis.top * j / (double)(axis.points - 1);
        vafs[j] = expected_allele_fraction(lesser(c.multiplicity * x / (c.copies + c.slope * x), 1),
                                           error_rate);
    }
}
static SIMD_KERNEL(trace_curve,
                   (const struct vaf_formula *curve, struct axis axis, double error_rate,
                    double *vafs),
                   (curve, axis, error_rate, vafs))

clonal_status emission_init(struct emission *emission, const struct read_model *model,
                            const struct profile *profile, size_t site, size_t sample,
                            struct axis axis, struct pool *pool)
{
    const struct reading *reading = tumour_reading(profile->tumour, site, sample);
    const bool uncalled = profile->called_apart && reading->ref == 0 && reading->alt == 0;
    const double ref = uncalled ? UNCALLED_READS : reading->ref;
    struct vaf_formula curves[MAX_VAF_CURVES] = {0};
    *emission = (struct emission){.stated = reading_has_copy_number(reading),
                                  .floor = uncalled ? MISSED_CALLS : exp(OUTLIER_FLOOR)};
    list_curves(emission, reading, profile->purities[sample], curves);
    const size_t length = emission->curve_count * axis.points;
    const size_t total = model->precision_count * length;
    if (!(emission->values = POOL_ARRAY(pool, double, total)))
        return CLONAL_ERROR_MEMORY;
    double vafs[MAX_VAF_CURVES * MAX_POINTS];
    for (size_t i = 0; i < emission->curve_count; i++)
        trace_curve(model->isa, &curves[i], axis, reading_error_rate(reading),
                    &vafs[i * axis.points]);
    for (size_t k = 0; k < model->precision_count; k++)
        counts_log_density(model->isa, ref, reading->alt,
                           uncalled ? INFINITY : model->precisions[k], length, vafs,
                           &emission->values[k * length]);
    const double peak = vector_max(model->isa, total, emission->values);
    /* Far below the floor, and far enough above underflow to be multiplied at full speed. */
    for (size_t i = 0; i < total; i++)
        emission->values[i] = greater(emission->values[i], peak + 5 * OUTLIER_FLOOR);
    vector_exp(model->isa, total, emission->values, peak, emission->values);
    emission->log_scale = peak + counts_log_choose(ref, reading->alt);
    return CLONAL_OK;
}

static SIMD_BODY double curve_probability(const struct emission *emission, size_t curve,
                                          const double *states)
{
    double sum = 0;
    for (size_t state = 0; state < COPY_STATES; state++)
        sum += emission->shares[curve][state] * states[state];
    return sum;
}

static SIMD_BODY void mix_body(const struct emission *emission, const struct read_model *model,
                               size_t gene, size_t points, double *mixed)
{
    const double *states = &model->probabilities[copy_slot(gene, emission->stated)];
    for (size_t j = 0; j < points; j++)
        mixed[j] = emission->floor;
    for (size_t curve = 0; curve < emission->curve_count; curve++) {
        const double share = curve_probability(emission, curve, states);
        for (size_t k = 0; k < model->precision_count; k++) {
            const double weight = share * model->probabilities[SLOT_PRECISIONS + k];
            const double *values = &emission->values[(k * emission->curve_count + curve) * points];
#pragma omp simd
            for (size_t j = 0; j < points; j++)
                mixed[j] += weight * values[j];
        }
    }
}
static SIMD_KERNEL(mix,
                   (const struct emission *emission, const struct read_model *model, size_t gene,
                    size_t points, double *mixed),
                   (emission, model, gene, points, mixed))

void emission_mix(const struct emission *emission, const struct read_model *model, size_t gene,
                  size_t points, double *mixed)
{
    mix(model->isa, emission, model, gene, points, mixed);
}

void emission_count(const struct emission *emission, const struct read_model *model, size_t gene,
                    size_t points, const double *posterior, double *precisions, double *states)
{
    const double *priors = &model->probabilities[copy_slot(gene, emission->stated)];
    double ratios[MAX_POINTS];
    emission_mix(emission, model, gene, points, ratios);
    for (size_t j = 0; j < points; j++)
        ratios[j] = posterior[j] / ratios[j];
    for (size_t curve = 0; curve < emission->curve_count; curve++) {
        const double share = curve_probability(emission, curve, priors);
        double total = 0;
        for (size_t k = 0; k < model->precision_count; k++) {
            const double *values = &emission->values[(k * emission->curve_count + curve) * points];
            const double part = model->probabilities[SLOT_PRECISIONS + k] *
                                vector_dot(model->isa, points, ratios, values);
            precisions[k] += share * part;
            total += part;
        }
        for (size_t state = 0; state < COPY_STATES; state++)
            states[state] += total * emission->shares[curve][state] * priors[state];
    }
}

/* Of Student's t with 2 degrees of freedom. */
static double heavy_tailed_cdf(double z)
{
    return 0.5 + z / (2 * sqrt(2 + z * z));
}

/* Each law's mass below x. That of Beta(i, n + 1 - i) is the chance of i or more in n trials. */
static void root_cdfs(double purity, double x, double *cdfs)
{
    double powers[ROOT_BETAS + 1] = {1}, choose = 1, rest = 1, sum = 0;
    for (size_t i = 1; i <= ROOT_BETAS; i++)
        powers[i] = powers[i - 1] * x;
    for (size_t i = ROOT_BETAS; i > 0; i--) {
        cdfs[i - 1] = sum += choose * powers[i] * rest;
        choose = choose * (double)i / (double)(ROOT_BETAS + 1 - i);
        rest *= 1 - x;
    }
    cdfs[ROOT_AT_ONE] = x == 1;
    cdfs[ROOT_AT_PURITY] = isnan(purity) || x == 1 ? 1 : heavy_tailed_cdf((x - purity) / PURITY_SD);
    cdfs[ROOT_BELOW_PURITY] = x < purity ? x / purity : 1;
}

/* Each point takes the mass up to halfway to its neighbours. */
void root_laws_tabulate(double purity, struct axis axis, double *masses)
{
    double below[ROOT_LAWS] = {0}, cdfs[ROOT_LAWS];
    for (size_t j = 0; j < axis.points; j++) {
        root_cdfs(purity, axis.top * lesser(((double)j + 0.5) / (double)(axis.points - 1), 1),
                  cdfs);
        for (size_t law = 0; law < ROOT_LAWS; law++)
            masses[law * axis.points + j] = greater(cdfs[law] - below[law], 0);
        memcpy(below, cdfs, sizeof below);
    }
}
