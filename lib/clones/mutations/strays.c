#include "clones/mutations/strays.h"

#include "base/parallel.h"
#include "clones/constants.h"
#include "data/dataset.h"
#include "numeric/counts.h"

enum { STEPS_PER_TOP = VAF_STEPS_PER_OCTAVE / 4, SITES_A_TASK = 512 };

struct grid {
    enum isa isa;
    float vaf[VAF_KNOTS], log_vaf[VAF_KNOTS], log_rest[VAF_KNOTS];
    float log_artefact[VAF_KNOTS]; /* The prior of a recurrent one, over its chance of listing. */
    float over_tail[VAF_KNOTS];    /* An artefact's prior density over a tail's. */
};

static void grid_build(struct grid *grid, const struct reads *reads)
{
    double listed = 1e-9;
    for (int knot = 0; knot < VAF_KNOTS; knot++) {
        const double vaf = vaf_knot(knot), z = log(vaf / ARTEFACT_VAF) / ARTEFACT_SD;
        double log_unseen = 0;
        for (size_t s = 0; s < reads->samples; s++)
            log_unseen += reads->sample[s].log_unseen[0][0].value[knot];
        grid->vaf[knot] = (float)vaf;
        grid->log_vaf[knot] = (float)log(vaf);
        grid->log_rest[knot] = (float)log(1 - lesser(vaf, 0.99));
        grid->log_artefact[knot] = (float)(-z * z / 2);
        grid->over_tail[knot] = (float)(exp(-z * z / 2) * vaf);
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

/* The private classes in one sample: a tail, whose density is 1/f^2 up to each top, and an
 * artefact, whose likelihood is returned. Each is over its chance of being listed at this site's
 * depth, which takes two reads at least, and is a multiple of exp(`peak`). */
static SIMD_BODY float weigh_private(const struct grid *grid, const struct reads *reads,
                                     size_t site, size_t s, float peak, float *tail)
{
    const float alt = reads_of(reads, site)[s], depth = reads_of(reads, site)[reads->samples + s];
    const float whole = reads->depth[site * reads->samples + s];
    float values[VAF_KNOTS], listed[TRIALS_AT_ONCE], artefact = 0, artefacts = 1e-3F, sum = 0,
                                                     all = 1e-3F;
    limit_curve(grid->isa, fmaxf(limit_reads(reads->limit, whole), 2), whole,
                (struct site_noise){0}, grid->vaf, listed);
#pragma omp simd reduction(+ : artefact, artefacts)
    for (int knot = 0; knot < VAF_KNOTS - 1; knot++) {
        const float exponent =
            alt * grid->log_vaf[knot] + (depth - alt) * grid->log_rest[knot] - peak;
        values[knot] = expf(exponent > -40 ? exponent : -40) / grid->vaf[knot];
        listed[knot] = (listed[knot] < 0.9999F ? 1 - listed[knot] : 0) / grid->vaf[knot];
        artefact += values[knot] * grid->over_tail[knot];
        artefacts += listed[knot] * grid->over_tail[knot];
    }
    for (int top = 0, knot = 0; top < TAIL_KNOTS; top++) {
        for (; knot < VAF_KNOTS - 1 - (TAIL_KNOTS - 1 - top) * STEPS_PER_TOP; knot++) {
            sum += values[knot];
            all += listed[knot];
        }
        /* A tail that ends well below the limit is never seen. */
        tail[top] = listed[knot - 1] * grid->vaf[knot - 1] > LEAST_SEEN ? sum / all : 0;
    }
    return artefact / artefacts;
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
    enum { KINDS = 3 };
    static const double SHARES[KINDS] = {0.1, 0.5, 0.95};
    double shift = 0, product[] = {1, 1, 1}, nowhere[] = {1, 1, 1};
    for (size_t s = 0; s < samples; s++) {
        const double lower = exp(-lesser(fabs(odds[s]), 50));
        for (size_t j = 0; j < KINDS; j++) {
            const double share = odds[s] > 0 ? SHARES[j] : 1 - SHARES[j];
            product[j] *= share + (1 - share) * lower;
            nowhere[j] *= 1 - SHARES[j];
        }
        shift += greater(odds[s], 0);
    }
    double sum = 0;
    for (size_t j = 0; j < KINDS; j++)
        sum += greater(product[j] - nowhere[j] * exp(-lesser(shift, 50)), 0) / (1 - nowhere[j]);
    return shift + log(sum / KINDS + 1e-305);
}

struct stray_tables {
    struct grid grid;
    struct sample_terms terms;
    const struct reads *reads;
    size_t count;
    const uint32_t *site;
    struct stray *strays;
};

static SIMD_BODY void tabulate_site_body(const struct stray_tables *tables,
                                         const struct reads *reads, size_t site,
                                         struct stray *stray)
{
    const float *counts = reads_of(reads, site);
    double absent[MAX_SAMPLES], odds[MAX_SAMPLES];
    odds[0] = 0;
    const double nowhere = weigh_presence(&tables->terms, reads, counts, absent, odds);
    size_t s = 0;
    for (size_t other = 1; other < reads->samples; other++)
        s = odds[other] > odds[s] ? other : s;
    const double alt = counts[s], ref = counts[reads->samples + s] - alt;
    const double peak = counts_log_binomial(ref, alt, (alt + 1e-9) / (alt + ref + 2e-9));
    const double outlier = nowhere + outlier_log_odds(reads->samples, odds);
    const double recurrent = artefact_log_likelihood(&tables->grid, reads, counts);
    const double private = nowhere - absent[s] + peak;
    const double scale = greater(greater(outlier, recurrent), private);
    *stray = (struct stray){.log_scale = (float)scale,
                            .kind = {(float)exp(greater(outlier - scale, -30)),
                                     (float)exp(greater(recurrent - scale, -30))},
                            .sample = (int32_t)s};
    if (alt > 1.5 && private > scale - 20)
        stray->kind[STRAY_PRIVATE] = weigh_private(&tables->grid, reads, site, s,
                                                   (float)(peak + scale - private), stray->tail) /
                                     (float)reads->samples;
}
static SIMD_KERNEL(tabulate_site,
                   (const struct stray_tables *tables, const struct reads *reads, size_t site,
                    struct stray *stray),
                   (tables, reads, site, stray))

static void describe_sample(struct stray_tables *tables, const struct sample_reads *sample,
                            size_t s)
{
    const float log_error = (float)log(sample->error_rate);
    tables->terms.log_error[s] = log_error;
    tables->terms.log_right[s] = (float)log1p(-sample->error_rate);
    tables->terms.missing_if_absent[s] = vaf_curve_at(&sample->log_missing, vaf_place(log_error));
    tables->terms.missing_if_present[s] = (float)log(DROPOUT_SHARE + sample->limit_vaf);
}

static clonal_status tabulate_sites(void *context, size_t task, size_t thread)
{
    const struct stray_tables *tables = context;
    (void)thread;
    for (size_t i = task * SITES_A_TASK; i < fewer((task + 1) * SITES_A_TASK, tables->count); i++)
        tabulate_site(tables->grid.isa, tables, tables->reads, tables->site[i],
                      &tables->strays[tables->site[i]]);
    return CLONAL_OK;
}

clonal_status strays_tabulate(const struct settings *settings, const struct reads *reads,
                              size_t count, const uint32_t *site, struct stray *strays)
{
    struct stray_tables tables = {
        .grid.isa = settings->isa, .reads = reads, .count = count, .site = site, .strays = strays};
    grid_build(&tables.grid, reads);
    for (size_t s = 0; s < reads->samples; s++)
        describe_sample(&tables, &reads->sample[s], s);
    return parallel_for((size_t)settings->threads, (count + SITES_A_TASK - 1) / SITES_A_TASK,
                        tabulate_sites, &tables);
}

double stray_weight(double count, double prior)
{
    return prior + greater(count - 0.5, 0);
}

struct stray_prior stray_prior(const struct fit *fit, size_t sample, double clonal_vaf,
                               const double *weight, double total)
{
    const double highest = clamp(4 * log2(greater(clonal_vaf, 1e-9)) + TAIL_KNOTS - 2,
                                 TAIL_TOPS - 1, TAIL_KNOTS - 1.001);
    const int32_t first = (int32_t)highest - (TAIL_TOPS - 1);
    struct stray_prior prior = {
        .tail = (float)(stray_weight(fit->sample[sample].tail_weight, TAIL_PRIOR) / total),
        .first = first,
        .top = first + (int32_t)fit->sample[sample].tail_top,
        .blend = (float)(highest - floor(highest))};
    for (int kind = 0; kind < STRAY_KINDS; kind++)
        prior.kind[kind] = (float)(weight[kind] / total);
    return prior;
}

void census_add(struct census *census, const struct census *more, size_t samples)
{
    for (int kind = 0; kind < STRAY_KINDS; kind++)
        census->kind[kind] += more->kind[kind];
    for (size_t s = 0; s < samples; s++) {
        census->tail[s].sites += more->tail[s].sites;
        for (int top = 0; top < TAIL_TOPS; top++)
            census->tail[s].gain[top] += more->tail[s].gain[top];
    }
}

static SIMD_BODY void stray_count_body(const struct stray *stray, const struct stray_prior *prior,
                                       float probability, struct census *census)
{
    const float scale = probability / stray_likelihood(stray, prior),
                in_tail = scale * stray_tail(stray, prior);
    const float *tails = stray->tail + prior->first, rest = in_tail < 0.9999F ? 1 - in_tail : 1e-4F;
    struct tail_census *tail = &census->tail[stray->sample];
    for (int kind = 0; kind < STRAY_KINDS; kind++)
        census->kind[kind] += scale * prior->kind[kind] * stray->kind[kind];
    tail->sites += in_tail;
    if (scale * prior->tail * tails[TAIL_TOPS] + in_tail < 1e-3F)
        return;
    float gain[TAIL_TOPS];
#pragma omp simd
    for (int top = 0; top < TAIL_TOPS; top++)
        gain[top] = logf(rest + scale * prior->tail *
                                    (tails[top] + prior->blend * (tails[top + 1] - tails[top])));
    for (int top = 0; top < TAIL_TOPS; top++)
        tail->gain[top] += gain[top];
}
SIMD_KERNEL(stray_count,
            (const struct stray *stray, const struct stray_prior *prior, float probability,
             struct census *census),
            (stray, prior, probability, census))
