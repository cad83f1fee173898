#include "method/content_order.h"

#include "base/names.h"

#include <stdlib.h>
#include <string.h>

uint64_t site_content_key(const struct sites *sites, size_t site, size_t samples)
{
    const struct reading *reading = sites->reading + site * samples;
    uint64_t hash = 0;
    for (size_t s = 0; s < samples; s++)
        hash = hash_bytes(hash, (int32_t[]){reading[s].ref, reading[s].alt}, 2 * sizeof(int32_t));
    return hash;
}

uint64_t reading_content_key(const struct reading *reading)
{
    const uint64_t counts = (uint64_t)reading->ref << 32 | (uint32_t)reading->alt;
    return hash_bytes(0, &counts, sizeof counts);
}

/* A sum, so that the order of the sites, and with it their names, does not count. */
static void add_hashes(const struct sites *sites, size_t samples, uint64_t *hashes)
{
    const struct reading *reading = sites->reading;
    for (size_t site = 0; site < sites->count; site++)
        for (size_t sample = 0; sample < samples; sample++)
            hashes[sample] += reading_content_key(reading++);
}

/* Narrows each row of `before` items to those that `order` lists. */
static void gather(void *rows, size_t count, size_t size, size_t before, const size_t *order,
                   size_t after, char *spare)
{
    for (size_t row = 0; row < count; row++) {
        memcpy(spare, (char *)rows + row * before * size, before * size);
        for (size_t i = 0; i < after; i++)
            memcpy((char *)rows + (row * after + i) * size, spare + order[i] * size, size);
    }
}

clonal_status select_samples(struct tumour *tumour, const size_t *order, size_t count)
{
    const size_t before = tumour->sample_count;
    double *const reals[] = {tumour->purity, tumour->ploidy, tumour->time};
    struct sites *const kinds[] = {&tumour->germline, &tumour->somatic, &tumour->depth};
    char *spare = memory_zeroed(before, sizeof(struct reading));
    if (!spare)
        return CLONAL_ERROR_MEMORY;
    gather(tumour->samples, 1, sizeof *tumour->samples, before, order, count, spare);
    for (size_t i = 0; i < COUNT_OF(reals); i++)
        gather(reals[i], 1, sizeof(double), before, order, count, spare);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        gather(kinds[i]->reading, kinds[i]->count, sizeof(struct reading), before, order, count,
               spare);
    tumour->sample_count = count;
    free(spare);
    return CLONAL_OK;
}

clonal_status order_samples_by_content(struct tumour *tumour, size_t *places)
{
    const size_t samples = tumour->sample_count;
    places[0] = 0;
    if (samples == 1)
        return CLONAL_OK;
    struct pool pool = {0};
    uint64_t *hashes = POOL_ARRAY(&pool, uint64_t, samples);
    size_t *order = POOL_ARRAY(&pool, size_t, samples);
    clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK) {
        add_hashes(&tumour->germline, samples, hashes);
        add_hashes(&tumour->somatic, samples, hashes);
        for (size_t i = 0; i < samples; i++) {
            places[i] = 0;
            for (size_t j = 0; j < samples; j++)
                places[i] += hashes[j] < hashes[i] || (hashes[j] == hashes[i] && j < i);
            order[places[i]] = i;
        }
        status = select_samples(tumour, order, samples);
    }
    pool_release(&pool);
    return status;
}
