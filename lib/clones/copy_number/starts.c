#include "clones/copy_number/starts.h"

struct starts {
    struct fit fit[4];
};

void starts_complete(const struct evidence *evidence, struct fit *fit)
{
    const struct segments *segments = &evidence->segments;
    fit->early_event_rate = fit->complex_share = 0.05;
    for (size_t k = 1; k <= fit->clusters; k++)
        fit->cluster[k].event_rate = 0.1;
    for (size_t s = 0; s < fit->samples; s++) {
        double sum = 0, length = 1;
        for (size_t u = 0; u < segments->unit_count; u++) {
            const struct measurement *seen = &segments->measurement[u * fit->samples + s];
            const double weight = isfinite(seen->log_ratio_variance) ? segments->unit[u].length : 0;
            sum += weight ? weight * seen->log_ratio : 0;
            length += weight;
        }
        fit->sample[s].log_ratio_sd = 0.03;
        fit->sample[s].imbalance_sd = 0.005;
        fit->sample[s].offset =
            sum / length - log2(1 + 0.8 * fit_purity(fit, s) * fit->cluster[FOUNDER].doublings);
    }
}

struct starts *starts_take(struct pool *pool, const struct evidence *evidence)
{
    struct starts *starts = POOL_ARRAY(pool, struct starts, 1);
    for (size_t i = 0; starts && i < COUNT_OF(starts->fit); i++) {
        fit_init(&starts->fit[i], evidence->samples, pool);
        if (pool->failed)
            return NULL;
        starts->fit[i].cluster[FOUNDER].doublings = (int32_t)(i / 2);
        for (size_t s = 0; s < evidence->samples; s++)
            fit_set_purity(&starts->fit[i], s, i % 2 ? 0.4 : 0.75);
        starts_complete(evidence, &starts->fit[i]);
    }
    return starts;
}

clonal_status starts_step(struct starts *starts)
{
    (void)starts;
    return CLONAL_OK;
}

size_t starts_count(const struct starts *starts)
{
    return COUNT_OF(starts->fit);
}

const struct fit *starts_fit(const struct starts *starts, size_t index)
{
    return &starts->fit[index];
}

size_t proposal_count(const struct fit *fit)
{
    (void)fit;
    return 0;
}

bool proposal_make(struct expectation *expectation, size_t index, struct fit *fit)
{
    (void)expectation, (void)index, (void)fit;
    return false;
}
