#include "clones/mutations/strays.h"

#include "clones/constants.h"
#include "data/dataset.h"
#include "numeric/counts.h"

#include <stdlib.h>

enum { STEPS_PER_TOP = VAF_STEPS_PER_OCTAVE / 2 };

struct grid {
    float log_vaf[VAF_KNOTS], log_rest[VAF_KNOTS];
    float log_artefact[VAF_KNOTS]; /* The prior of a listed artefact, over its chance of listing. */
};

static void grid_build(struct grid *grid, const struct reads *reads)
{
    double listed = 1e-9;
    for (int knot = 0; knot < VAF_KNOTS; knot++) {
        const double vaf = vaf_knot(knot), z = log(vaf / ARTEFACT_VAF) / ARTEFACT_SD;
        double log_unseen = 0;
        for (size_t s = 0; s < reads->samples; s++)
            log_unseen += reads->sample[s].log_unseen.value[knot];
        grid->log_vaf[knot] = (float)log(vaf);
        grid->log_rest[knot] = (float)log(1 - lesser(vaf, 0.99));
        grid->log_artefact[knot] = (float)(-z * z / 2);
        listed += exp(-z * z / 2) * (1 - exp(log_unseen));
    }
    for (int knot = 0; knot < VAF_KNOTS; knot++)
        grid->log_artefact[knot] -= (float)log(listed);
}

/* Turns log values into multiples of the largest, whose log it returns. */
static SIMD_BODY float exponentiate(float *values)
{
    float peak = -INFINITY;
#pragma omp simd reduction(max : peak)
    for (int knot = 0; knot < VAF_KNOTS - 1; knot++)
        peak = values[knot] > peak ? values[knot] : peak;
#pragma omp simd
    for (int knot = 0; knot < VAF_KNOTS - 1; knot++)
        values[knot] = expf(values[knot] - peak > EXPF_FLOOR ? values[knot] - peak : EXPF_FLOOR);
    return peak;
}

/* One VAF in every sample. */
static SIMD_BODY double artefact_log_likelihood(const struct grid *grid, const struct reads *reads,
                                                const float *counts)
{
    const size_t samples = reads->samples;
    float alt = 0, depth = 0, values[VAF_KNOTS], sum = 0;
    for (size_t s = 0; s < samples; s++) {
        alt += counts[s];
        depth += counts[samples + s];
    }
#pragma omp simd
    for (int knot = 0; knot < VAF_KNOTS - 1; knot++)
        values[knot] = grid->log_artefact[knot] + alt * grid->log_vaf[knot] +
                       (depth - alt) * grid->log_rest[knot];
    for (size_t s = 0; reads->called_apart && s < samples; s++)
        for (int knot = 0; counts[2 * samples + s] && knot < VAF_KNOTS - 1; knot++)
            values[knot] += reads->sample[s].log_missing.value[knot];
    const float peak = exponentiate(values);
#pragma omp simd reduction(+ : sum)
    for (int knot = 0; knot < VAF_KNOTS - 1; knot++)
        sum += values[knot];
    return peak + log(sum);
}

/* A density of 1/f^2 up to each top, over its chance of being listed, which is 1 / `scale`. */
static SIMD_BODY double tail_log_likelihood(const struct grid *grid, const float *scale, float alt,
                                            float depth, float *tail)
{
    float values[VAF_KNOTS], sum = 0;
#pragma omp simd
    for (int knot = 0; knot < VAF_KNOTS - 1; knot++)
        values[knot] = (alt - 1) * grid->log_vaf[knot] + (depth - alt) * grid->log_rest[knot];
    const float peak = exponentiate(values);
    tail[0] = 0;
    for (int top = 1; top < TAIL_KNOTS; top++) {
        const float *span = values + (top - 1) * STEPS_PER_TOP;
        sum += (span[0] + span[1]) + (span[2] + span[3]);
        tail[top] = alt > 1.5F ? sum * scale[top] : 0;
    }
    return peak;
}

struct sample_terms {
    float log_error[MAX_SAMPLES], log_right[MAX_SAMPLES];
    float missing_if_absent[MAX_SAMPLES], missing_if_present[MAX_SAMPLES];
};

/* Each sample's log-likelihood if the variant is absent, and the log odds of a uniform VAF. */
static SIMD_BODY double weigh_presence(const struct sample_terms *terms, const struct reads *reads,
                                       const float *counts, double *absent, double *odds)
{
    const size_t samples = reads->samples;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t s = 0; s < samples; s++) {
        const double alt = counts[s], ref = counts[samples + s] - alt;
        sum += absent[s] = alt * terms->log_error[s] + ref * terms->log_right[s];
        odds[s] = log_gamma(alt + 1) + log_gamma(ref + 1) - log_gamma(alt + ref + 2) - absent[s];
    }
    for (size_t s = 0; reads->called_apart && s < samples; s++)
        if (counts[2 * samples + s]) {
            sum += absent[s] = terms->missing_if_absent[s];
            odds[s] = terms->missing_if_present[s] - absent[s];
        }
    return sum;
}

/* An outlier is present in few, half or nearly all of the samples, and in at least one. */
static double outlier_log_odds(size_t samples, const double *odds)
{
    static const double SHARES[] = {0.1, 0.5, 0.95};
    double shift = 0, product[] = {1, 1, 1}, nowhere[] = {1, 1, 1};
    for (size_t s = 0; s < samples; s++) {
        const double lower = exp(-lesser(fabs(odds[s]), 50));
        for (size_t j = 0; j < COUNT_OF(SHARES); j++) {
            const double share = odds[s] > 0 ? SHARES[j] : 1 - SHARES[j];
            product[j] *= share + (1 - share) * lower;
            nowhere[j] *= 1 - SHARES[j];
        }
        shift += greater(odds[s], 0);
    }
    double sum = 0;
    for (size_t j = 0; j < COUNT_OF(SHARES); j++)
        sum += product[j] / (1 - nowhere[j]);
    return shift + log(sum / (double)COUNT_OF(SHARES) + 1e-305);
}

struct tables {
    struct grid grid;
    struct sample_terms terms;
    float tail_scale[MAX_SAMPLES][TAIL_KNOTS];
};

static SIMD_BODY void tabulate_site_body(const struct tables *tables, const struct reads *reads,
                                         const float *counts, struct stray *stray)
{
    double absent[MAX_SAMPLES], odds[MAX_SAMPLES];
    const double nowhere = weigh_presence(&tables->terms, reads, counts, absent, odds);
    size_t s = 0;
    for (size_t other = 1; other < reads->samples; other++)
        s = odds[other] > odds[s] ? other : s;
    const double outlier = nowhere + outlier_log_odds(reads->samples, odds);
    const double artefact = artefact_log_likelihood(&tables->grid, reads, counts);
    const double tail = nowhere - absent[s] +
                        tail_log_likelihood(&tables->grid, tables->tail_scale[s], counts[s],
                                            counts[reads->samples + s], stray->tail);
    const double scale = greater(greater(outlier, artefact), tail);
    const float tail_factor = (float)exp(greater(tail - scale, -30));
    stray->sample = (int32_t)s;
    stray->log_scale = (float)scale;
    stray->outlier = (float)exp(greater(outlier - scale, -30));
    stray->artefact = (float)exp(greater(artefact - scale, -30));
    for (int top = 0; top < TAIL_KNOTS; top++)
        stray->tail[top] = stray->tail[top] > 1e-12F ? stray->tail[top] * tail_factor : 0;
}
static SIMD_KERNEL(tabulate_site,
                   (const struct tables *tables, const struct reads *reads, const float *counts,
                    struct stray *stray),
                   (tables, reads, counts, stray))

static void describe_sample(struct tables *tables, const struct sample_reads *sample, size_t s)
{
    const float log_error = (float)log(sample->error_rate);
    tables->terms.log_error[s] = log_error;
    tables->terms.log_right[s] = (float)log1p(-sample->error_rate);
    tables->terms.missing_if_absent[s] = vaf_curve_at(&sample->log_missing, vaf_place(log_error));
    tables->terms.missing_if_present[s] = (float)log(DROPOUT_SHARE + sample->limit_vaf);
    double listed = 1e-3;
    for (int knot = 0; knot < VAF_KNOTS - 1; knot++) {
        listed += -expm1(sample->log_unlisted.value[knot]) / vaf_knot(knot);
        tables->tail_scale[s][knot / STEPS_PER_TOP + 1] = (float)(1 / listed);
    }
}

clonal_status strays_tabulate(enum isa isa, const struct reads *reads, struct stray *strays)
{
    struct tables *tables = memory_zeroed(1, sizeof *tables);
    if (!tables)
        return CLONAL_ERROR_MEMORY;
    grid_build(&tables->grid, reads);
    for (size_t s = 0; s < reads->samples; s++)
        describe_sample(tables, &reads->sample[s], s);
    for (size_t site = 0; site < reads->sites; site++)
        tabulate_site(isa, tables, reads, reads_of(reads, site), &strays[site]);
    free(tables);
    return CLONAL_OK;
}

double stray_weight(double count, double prior)
{
    return prior + greater(count - 0.5, 0);
}

static double top_weight(const struct fit *fit, size_t sample, int top)
{
    return stray_weight(fit->sample[sample].tail_weight[top], TAIL_PRIOR / TAIL_TOPS);
}

struct stray_prior stray_prior(const struct fit *fit, const struct reads *reads, size_t sample,
                               double clonal_vaf, double total)
{
    const double highest = clamp(2 * log2(greater(clonal_vaf, 1e-9)) + TAIL_KNOTS - 2,
                                 TAIL_TOPS - 1, TAIL_KNOTS - 1.001);
    const double least = 2 * log2(reads->sample[sample].limit_vaf) + TAIL_KNOTS - 1;
    struct stray_prior prior = {
        .outlier = (float)(stray_weight(fit->outlier_weight, OUTLIER_PRIOR) / total),
        .artefact = (float)(stray_weight(fit->artefact_weight, ARTEFACT_PRIOR) / total),
        .first = (int32_t)highest - (TAIL_TOPS - 1),
        .blend = (float)(highest - floor(highest))};
    /* A tail that ends below the limit is never seen. */
    for (int top = 0; top < TAIL_TOPS; top++) {
        const float weight = (float)(top_weight(fit, sample, top) / total);
        prior.tail[top] += prior.first + top >= least ? weight * (1 - prior.blend) : 0;
        prior.tail[top + 1] += prior.first + top + 1 >= least ? weight * prior.blend : 0;
    }
    return prior;
}

void stray_count(const struct stray *stray, const struct stray_prior *prior, const struct fit *fit,
                 double total, double probability, struct census *census)
{
    const double scale = probability / stray_likelihood(stray, prior);
    census->outliers += scale * prior->outlier * stray->outlier;
    census->artefacts += scale * prior->artefact * stray->artefact;
    const float *tail = stray->tail + prior->first;
    for (int top = 0; top < TAIL_TOPS; top++) {
        const float low = prior->tail[top] > 0 ? (1 - prior->blend) * tail[top] : 0;
        const float high = prior->tail[top + 1] > 0 ? prior->blend * tail[top + 1] : 0;
        census->tail[(size_t)stray->sample * TAIL_TOPS + (size_t)top] +=
            scale * top_weight(fit, (size_t)stray->sample, top) / total * (low + high);
    }
}
