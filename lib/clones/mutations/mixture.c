/* Tabulates each genotype's VAFs, and its prior given that its site is listed. */
#include "clones/mutations/mixture_table.h"

#include "clones/constants.h"

#include <string.h>

size_t mixture_table_size(const struct mixture *mixture)
{
    return (mixture->reads->samples * SAMPLE_ROWS + LAST_ROWS) * mixture->stride;
}

float *mixture_shares(const struct mixture *mixture, size_t sample)
{
    return table_row(mixture, sample, VAF);
}

float *mixture_priors(const struct mixture *mixture)
{
    return table_row(mixture, mixture->reads->samples, LOG_PRIOR);
}

const float *mixture_log_unseen(const struct mixture *mixture)
{
    return table_row(mixture, mixture->reads->samples, LOG_UNSEEN);
}

static SIMD_BODY void tabulate_sample(const struct mixture *mixture, size_t s, float *log_unseen)
{
    const struct sample_reads *sample = &mixture->reads->sample[s];
    const float error = (float)sample->error_rate;
    float *vaf = table_row(mixture, s, VAF), *spread = table_row(mixture, s, SPREAD);
    float *logit = table_row(mixture, s, LOGIT), *log_rest = table_row(mixture, s, LOG_REST);
    float *log_missing = table_row(mixture, s, LOG_MISSING);
    for (size_t j = mixture->count; j < mixture->stride; j++)
        vaf[j] = 0;
#pragma omp simd
    for (size_t j = 0; j < mixture->stride; j++) {
        const float f = vaf[j] = error + (1 - 2 * error) * at_most(at_least(vaf[j], 0), 1);
        const float log_vaf = logf(f);
        spread[j] = f * (1 - f);
        log_rest[j] = logf(1 - f);
        logit[j] = log_vaf - log_rest[j];
        log_missing[j] = vaf_place(log_vaf);
    }
    for (size_t j = 0; j < mixture->count; j++)
        if (log_unseen[j] > -10)
            log_unseen[j] += vaf_curve_at(unseen_curve(sample, mixture->noise), log_missing[j]);
    for (size_t j = 0; mixture->reads->called_apart && j < mixture->stride; j++)
        log_missing[j] = vaf_curve_at(&sample->log_missing, log_missing[j]);
}

/* Whether a genotype could be called in only a few samples, and which. */
static bool describe_faint(const struct mixture *mixture, size_t j, struct faint *faint)
{
    *faint = (struct faint){.genotype = (uint16_t)j};
    for (size_t s = 0; s < mixture->reads->samples; s++) {
        if (table_row(mixture, s, VAF)[j] < 0.2 * mixture->reads->sample[s].limit_vaf)
            continue;
        if (faint->samples == FAINT_SAMPLES)
            return false;
        faint->sample[faint->samples++] = (uint16_t)s;
    }
    return faint->samples > 0;
}

static SIMD_BODY void mixture_tabulate_body(struct mixture *mixture)
{
    float *prior = mixture_priors(mixture), *log_unseen = prior + mixture->stride;
    float *log_seen = table_row(mixture, mixture->reads->samples, LOG_SEEN);
    memset(log_unseen, 0, mixture->stride * sizeof *log_unseen);
    for (size_t s = 0; s < mixture->reads->samples; s++)
        tabulate_sample(mixture, s, log_unseen);
    for (size_t j = mixture->count; j < mixture->stride; j++)
        prior[j] = 1;
#pragma omp simd
    for (size_t j = 0; j < mixture->stride; j++) {
        const float seen = 1 - expf(at_least(log_unseen[j], LEAST_LOG_RATIO));
        log_seen[j] = logf(at_least(seen, (float)LEAST_SEEN));
        prior[j] = logf(at_least(prior[j], 1e-30F)) - log_seen[j];
    }
    mixture->log_share[0] = mixture->noise.loose_share > 0 && mixture->noise.loose_share < 1
                                ? log1pf(-mixture->noise.loose_share)
                                : 0;
    mixture->log_share[1] = mixture->noise.loose_share > 0 ? logf(mixture->noise.loose_share) : 0;
    mixture->faint_count = 0;
    for (size_t j = 0; j < mixture->count && mixture->faint_count < MOST_FAINT; j++)
        if (log_unseen[j] > -4 && log_unseen[j] < -1e-3F && prior[j] > -5)
            mixture->faint_count +=
                describe_faint(mixture, j, &mixture->faint[mixture->faint_count]);
    for (size_t j = mixture->count; j < mixture->stride; j++)
        prior[j] = IMPOSSIBLE;
}
SIMD_KERNEL(mixture_tabulate, (struct mixture * mixture), (mixture))
