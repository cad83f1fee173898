#include "sampler/content_order.h"

#include "base/names.h"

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

static void permute(void *rows, size_t count, size_t samples, size_t size, const size_t *places,
                    char *spare)
{
    for (char *row = rows; count > 0; count--, row += samples * size) {
        memcpy(spare, row, samples * size);
        for (size_t sample = 0; sample < samples; sample++)
            memcpy(row + places[sample] * size, spare + sample * size, size);
    }
}

clonal_status order_samples_by_content(struct tumour *tumour, size_t *places)
{
    const size_t samples = tumour->sample_count;
    places[0] = 0;
    if (samples == 1)
        return CLONAL_OK;
    struct pool pool = {0};
    uint64_t *hashes = POOL_ARRAY(&pool, uint64_t, samples);
    char *spare = pool_take(&pool, samples, sizeof(struct reading));
    const clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK) {
        const struct sites *germline = &tumour->germline, *somatic = &tumour->somatic;
        add_hashes(germline, samples, hashes);
        add_hashes(somatic, samples, hashes);
        for (size_t i = 0; i < samples; i++) {
            places[i] = 0;
            for (size_t j = 0; j < samples; j++)
                places[i] += hashes[j] < hashes[i] || (hashes[j] == hashes[i] && j < i);
        }
        permute(tumour->samples, 1, samples, sizeof *tumour->samples, places, spare);
        permute(tumour->purity, 1, samples, sizeof *tumour->purity, places, spare);
        permute(tumour->ploidy, 1, samples, sizeof *tumour->ploidy, places, spare);
        permute(germline->reading, germline->count, samples, sizeof(struct reading), places, spare);
        permute(tumour->depth.reading, tumour->depth.count, samples, sizeof(struct reading), places,
                spare);
        permute(somatic->reading, somatic->count, samples, sizeof(struct reading), places, spare);
    }
    pool_release(&pool);
    return status;
}
