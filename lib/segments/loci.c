#include "segments/loci.h"

#include "data/dataset.h"

enum { DEPTH, GERMLINE, SOMATIC, SOURCES };

/* A merge of three ordered lists. */
struct merger {
    const struct sites *source[SOURCES];
    size_t next[SOURCES], end[SOURCES];
    size_t samples;
    int *ratios_from; /* [sample]: a source, or SOURCES for none. */
};

static size_t count_placed(const struct sites *sites)
{
    size_t count = sites->count;
    while (count > 0 && sites->site[count - 1].contig == UNKNOWN)
        count--;
    return count;
}

bool loci_have_ratios(const struct sites *sites, size_t samples, size_t sample)
{
    const size_t count = count_placed(sites);
    for (size_t i = 0; i < count; i++)
        if (!isnan(sites->reading[i * samples + sample].log_ratio))
            return true;
    return false;
}

static uint64_t next_place(const struct merger *merger, int source)
{
    if (merger->next[source] == merger->end[source])
        return UINT64_MAX;
    const struct site *site = &merger->source[source]->site[merger->next[source]];
    return place_key(site->contig, (uint32_t)site->pos);
}

static void take_next(struct merger *merger, const struct sites *loci, size_t at)
{
    struct reading *readings = &loci->reading[at * merger->samples];
    int source = DEPTH;
    for (int other = GERMLINE; other < SOURCES; other++)
        source = next_place(merger, other) < next_place(merger, source) ? other : source;
    const size_t index = merger->next[source]++;
    loci->site[at] = merger->source[source]->site[index];
    if (loci->gc && merger->source[source]->gc)
        loci->gc[at] = merger->source[source]->gc[index];
    for (size_t s = 0; s < merger->samples; s++) {
        readings[s] = merger->source[source]->reading[index * merger->samples + s];
        if (source != GERMLINE)
            readings[s].ref = readings[s].alt = 0;
        if (source != merger->ratios_from[s])
            readings[s].log_ratio = NAN;
    }
}

static void choose_sources(struct merger *merger)
{
    merger->end[GERMLINE] = merger->source[GERMLINE]->count;
    for (size_t s = 0; s < merger->samples; s++) {
        int source = DEPTH;
        while (source < SOURCES && !loci_have_ratios(merger->source[source], merger->samples, s))
            source++;
        merger->ratios_from[s] = source;
        if (source < SOURCES)
            merger->end[source] = count_placed(merger->source[source]);
    }
}

struct sites *loci_gather(const struct tumour *tumour, struct pool *pool)
{
    struct merger merger = {.source = {&tumour->depth, &tumour->germline, &tumour->somatic},
                            .samples = tumour->sample_count,
                            .ratios_from = POOL_ARRAY(pool, int, tumour->sample_count)};
    struct sites *loci = POOL_ARRAY(pool, struct sites, 1);
    if (pool->failed)
        return NULL;
    choose_sources(&merger);
    loci->count = merger.end[DEPTH] + merger.end[GERMLINE] + merger.end[SOMATIC];
    if (loci->count == tumour->germline.count) {
        *loci = tumour->germline;
        return loci;
    }
    loci->gc = tumour->germline.gc ? POOL_ARRAY(pool, float, loci->count) : NULL;
    loci->site = POOL_ARRAY(pool, struct site, loci->count);
    loci->reading = POOL_ARRAY(pool, struct reading, loci->count * merger.samples);
    if (pool->failed)
        return NULL;
    for (size_t i = 0; i < loci->count; i++)
        take_next(&merger, loci, i);
    return loci;
}
