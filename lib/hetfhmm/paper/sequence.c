#include "base/sort.h"
#include "data/dataset.h"
#include "hetfhmm/paper/fit.h"
#include "method/content_order.h"
#include "numeric/counts.h"

static bool comes_first(const struct site *germline, const struct site *somatic)
{
    if (germline->contig != somatic->contig)
        return somatic->contig == UNKNOWN || germline->contig < somatic->contig;
    return germline->pos <= somatic->pos;
}

static double stickiness_between(const struct site *before, const struct site *site, double length)
{
    if (!before || site->contig == UNKNOWN || site->contig != before->contig)
        return GENOTYPE_RESTART;
    /* Two sites at one position are a base apart, lest a change between them be impossible. */
    return genotype_stickiness(greater((double)(site->pos - before->pos), 1), length);
}

static void add_reading(struct paper_track *track, size_t site, const struct reading *reading)
{
    const bool has_ratio = !isnan(reading->log_ratio);
    track->ref[site] = reading->ref;
    track->alt[site] = reading->alt;
    track->log_ratio[site] = has_ratio ? reading->log_ratio : 0;
    track->has_ratio[site] = has_ratio;
    track->ratio_count += has_ratio;
    track->log_choose += counts_log_choose(reading->ref, reading->alt);
}

/* By place, and by content where the place leaves the order open. */
static clonal_status order_mutations(const struct tumour *tumour, struct keyed *order)
{
    const struct sites *somatic = &tumour->somatic;
    for (size_t m = 0; m < somatic->count; m++) {
        const struct site *site = &somatic->site[m];
        const uint64_t content = site_content_key(somatic, m, tumour->sample_count);
        const uint64_t place = place_key(site->contig, (uint32_t)site->pos);
        order[m] = (struct keyed){place, (uint32_t)content, (uint32_t)m};
    }
    return sort_keyed(order, somatic->count);
}

static void merge_sites(struct sequence *sequence, const struct keyed *order)
{
    const struct sites *germline = &sequence->problem->tumour->germline;
    const struct sites *somatic = &sequence->problem->tumour->somatic;
    const double length = sequence->problem->settings->transition_length;
    const struct site *before = NULL;
    for (size_t t = 0, g = 0, m = 0; t < sequence->count; t++) {
        const bool is_germline = m == somatic->count ||
                                 (g < germline->count &&
                                  comes_first(&germline->site[g], &somatic->site[order[m].index]));
        const struct sites *from = is_germline ? germline : somatic;
        const size_t index = is_germline ? g++ : order[m++].index;
        (is_germline ? sequence->germline_at : sequence->somatic_at)[index] = t;
        sequence->normal[t] = is_germline ? GENOTYPE_AB : GENOTYPE_AA;
        sequence->stickiness[t] = stickiness_between(before, &from->site[index], length);
        sequence->log_stay[t] = log(sequence->stickiness[t]);
        for (size_t s = 0; s < sequence->samples; s++)
            add_reading(&sequence->tracks[s], t, &from->reading[index * sequence->samples + s]);
        before = &from->site[index];
    }
    sequence->stickiness[sequence->count] = GENOTYPE_RESTART;
}

clonal_status sequence_init(struct sequence *sequence, struct pool *pool,
                            const struct problem *problem)
{
    const struct tumour *tumour = problem->tumour;
    const size_t count = tumour->germline.count + tumour->somatic.count;
    *sequence = (struct sequence){
        .problem = problem,
        .count = count,
        .samples = tumour->sample_count,
        .germline_at = POOL_ARRAY(pool, size_t, tumour->germline.count),
        .somatic_at = POOL_ARRAY(pool, size_t, tumour->somatic.count),
        .normal = POOL_ARRAY(pool, uint8_t, count),
        .stickiness = POOL_ARRAY(pool, double, count + 1),
        .log_stay = POOL_ARRAY(pool, double, count),
        .tracks = POOL_ARRAY(pool, struct paper_track, tumour->sample_count),
    };
    if (!sequence->tracks)
        return CLONAL_ERROR_MEMORY;
    for (size_t s = 0; s < sequence->samples; s++) {
        sequence->tracks[s] = (struct paper_track){
            .ref = POOL_ARRAY(pool, double, count),
            .alt = POOL_ARRAY(pool, double, count),
            .log_ratio = POOL_ARRAY(pool, double, count),
            .has_ratio = POOL_ARRAY(pool, double, count),
        };
    }
    struct keyed *order = POOL_ARRAY(pool, struct keyed, tumour->somatic.count);
    const clonal_status status =
        pool->failed ? CLONAL_ERROR_MEMORY : order_mutations(tumour, order);
    if (status == CLONAL_OK)
        merge_sites(sequence, order);
    return status;
}
