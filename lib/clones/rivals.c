#include "clones/rivals.h"

#include "clones/constants.h"
#include "numeric/vector.h"

/* Purities are alike within this much, or within this share of the larger. */
static const double ALIKE_PURITY = 0.04, ALIKE_SHARE = 0.15;

enum { MOST_CLIMBERS = 3 };

/* In nats: how far another purity's best fit may trail and still be climbed from. */
static const double CLIMBING_MARGIN = 40;

void rivals_init(struct rivals *rivals, size_t samples, struct pool *pool)
{
    for (size_t i = 0; i < MOST_RIVALS; i++)
        if ((rivals->kept[i] = POOL_ARRAY(pool, struct kept, 1)))
            fit_init(&rivals->kept[i]->fit, samples, pool);
}

static int32_t later_doublings(const struct fit *fit)
{
    int32_t count = 0;
    for (size_t k = FOUNDER + 1; k <= fit->clones; k++)
        count += fit->cluster[k].doublings;
    return count;
}

bool fits_are_alike(const struct fit *a, const struct fit *b)
{
    double apart = 0;
    for (size_t s = 0; s < a->samples; s++) {
        const double p = fit_purity(a, s), q = fit_purity(b, s);
        apart += fabs(p - q) / lesser(ALIKE_PURITY, ALIKE_SHARE * greater(p, q) + 1e-4);
    }
    return apart <= (double)a->samples && later_doublings(a) == later_doublings(b) &&
           a->cluster[FOUNDER].doublings == b->cluster[FOUNDER].doublings;
}

struct kept *rivals_offer(struct rivals *rivals, const struct fit *fit)
{
    size_t at = 0;
    while (at < rivals->count && !(rivals->kept[at]->fit.clones == fit->clones &&
                                   fits_are_alike(&rivals->kept[at]->fit, fit)))
        at++;
    at -= at == MOST_RIVALS;
    if (!(fit->score > (at < rivals->count ? rivals->kept[at]->fit.score : -INFINITY)))
        return NULL;
    rivals->count += at == rivals->count;
    struct kept *kept = rivals->kept[at];
    for (; at > 0 && rivals->kept[at - 1]->fit.score < fit->score; at--)
        rivals->kept[at] = rivals->kept[at - 1];
    rivals->kept[at] = kept;
    fit_copy(&kept->fit, fit);
    return kept;
}

/* The rank of the best fit like this one among the first `count`, or else `count`. */
static size_t first_alike(const struct rivals *rivals, size_t count, const struct fit *fit)
{
    size_t like = 0;
    while (like < count && !fits_are_alike(&rivals->kept[like]->fit, fit))
        like++;
    return like;
}

struct kept *rivals_next_climber(const struct rivals *rivals)
{
    for (size_t i = 0, leaders = 0; i < rivals->count && leaders < MOST_CLIMBERS; i++) {
        struct kept *kept = rivals->kept[i];
        const size_t like = first_alike(rivals, i, &kept->fit);
        leaders += like == i;
        if (like == i && !kept->agenda.exhausted &&
            kept->fit.score > rivals->kept[0]->fit.score - CLIMBING_MARGIN)
            return kept;
    }
    return NULL;
}

struct kept *rivals_succeed(struct rivals *rivals, const struct fit *fit, double least_gain)
{
    const size_t like = first_alike(rivals, rivals->count, fit);
    struct agenda agenda = {0};
    if (like < rivals->count) {
        const struct kept *leader = rivals->kept[like];
        agenda = leader->agenda;
        agenda.exhausted &= fit->score <= leader->fit.score + least_gain;
        if (fit->score > leader->fit.score && fit->clusters != leader->fit.clusters)
            agenda_renew(&agenda, false);
    } else {
        agenda_renew(&agenda, true);
    }
    struct kept *kept = rivals_offer(rivals, fit);
    if (kept)
        kept->agenda = agenda;
    return kept;
}

void rivals_weigh(const struct rivals *rivals, double *weight)
{
    for (size_t i = 0; i < rivals->count; i++)
        weight[i] = rivals->kept[i]->fit.score / SCORE_TEMPERATURE;
    vector_softmax(ISA_BASELINE, rivals->count, weight);
}

void rivals_transfer(struct rivals *rivals, struct archive *archive)
{
    archive_size(archive, &rivals->count, 0, MOST_RIVALS);
    for (size_t i = 0; i < rivals->count; i++) {
        struct kept *kept = rivals->kept[i];
        fit_transfer(&kept->fit, archive);
        archive_require(archive, isfinite(kept->fit.score));
        agenda_transfer(&kept->agenda, archive);
    }
}
