/* GC content, from a `gc` column or a wig file onto the sites that it covers. */
#include "data/join/join.h"

/* Where stretches overlap, the one that starts last stands. */
static clonal_status lay_gc(struct join *join, const struct keyed *order, size_t count,
                            struct sites *sites)
{
    sites->gc = POOL_ARRAY(&join->study->pool, float, sites->count);
    for (size_t i = 0, next = 0; sites->gc && i < sites->count; i++) {
        const struct site *site = &sites->site[i];
        while (next < count && order[next].key <= place_key(site->contig, (uint32_t)site->pos))
            next++;
        const struct gc_stretch *last = next ? &join->dataset->gc[order[next - 1].index] : NULL;
        const bool covers =
            last && place_contig(order[next - 1].key) == site->contig && last->end >= site->pos;
        sites->gc[i] = covers ? last->gc : NAN;
    }
    return pool_status(&join->study->pool);
}

clonal_status join_gc(struct join *join)
{
    const clonal_dataset *dataset = join->dataset;
    if (join->purpose != STUDY_ONE_TUMOUR || join->study->tumour_count == 0 || !dataset->gc_count)
        return CLONAL_OK;
    struct keyed *order = POOL_ARRAY(&join->scratch, struct keyed, dataset->gc_count);
    if (!order)
        return CLONAL_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < dataset->gc_count; i++) {
        const struct gc_stretch *stretch = &dataset->gc[i];
        const int32_t contig = join->contig_of[stretch->spelling];
        if (contig != UNKNOWN) /* The subkey settles ties, whatever the order of the files. */
            order[count++] = (struct keyed){place_key(contig, stretch->start),
                                            (uint32_t)(stretch->gc * 1e9), (uint32_t)i};
    }
    clonal_status status = sort_keyed(order, count);
    struct tumour *tumour = join->study->tumours;
    struct sites *lists[] = {&tumour->germline, &tumour->somatic, &tumour->depth};
    for (size_t i = 0; status == CLONAL_OK && i < COUNT_OF(lists); i++)
        status = lay_gc(join, order, count, lists[i]);
    return status;
}
