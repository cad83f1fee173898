/* A mutation is known by its place and alleles, or else its id, its place or its gene. */
#include "data/join/sites.h"

#include <stdlib.h>
#include <string.h>

static void set_keys(const struct join *join, struct run all)
{
    for (struct keyed *entry = all.first; entry < all.end; entry++) {
        const struct row *row = row_of(join, entry);
        if (row->alleles != BLANK)
            entry->subkey = (uint32_t)row->alleles;
        else if (row->id != BLANK)
            entry->key = KEY_ID | (uint64_t)row->id;
        else if (row->spelling == UNKNOWN)
            entry->key = KEY_GENE | (uint64_t)row->gene;
    }
}

struct hit {
    int32_t sample;
    uint32_t index;
    const struct reading *reading;
};

/* By sample, and then from the highest allele fraction down. */
static int compare_hits(const void *left, const void *right)
{
    const struct hit *first = left, *second = right;
    const struct reading *a = first->reading, *b = second->reading;
    const int64_t keys[] = {first->sample - second->sample,
                            (b->alt > 0) - (a->alt > 0),
                            (int64_t)b->alt * a->ref - (int64_t)a->alt * b->ref,
                            b->alt + b->ref - a->alt - a->ref,
                            (b->total_cn > a->total_cn) - (b->total_cn < a->total_cn),
                            (b->major_cn > a->major_cn) - (b->major_cn < a->major_cn)};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i] != 0)
            return keys[i] < 0 ? -1 : 1;
    return 0;
}

/* Rows that say only their gene pair up across samples by the rank of their allele fraction, which
 * does not depend on their order. With no gene either, equal rows are different mutations. */
static clonal_status rank_within_gene(struct join *join, struct run run)
{
    const bool has_gene = row_of(join, run.first)->gene != BLANK;
    const size_t count = (size_t)(run.end - run.first);
    struct hit *hits = POOL_ARRAY(&join->scratch, struct hit, count);
    if (!hits)
        return CLONAL_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const struct row *row = row_of(join, &run.first[i]);
        hits[i] =
            (struct hit){join->assignments[row->track].sample, run.first[i].index, &row->reading};
    }
    qsort(hits, count, sizeof *hits, compare_hits);
    for (size_t i = 0; i < count; i++) {
        run.first[i].index = hits[i].index;
        if (i > 0 && hits[i].sample == hits[i - 1].sample)
            run.first[i].subkey =
                run.first[i - 1].subkey + (!has_gene || compare_hits(&hits[i], &hits[i - 1]) != 0);
    }
    return CLONAL_OK;
}

static clonal_status rank_unnamed(struct join *join, struct run all, const struct tumour *tumour)
{
    for (struct run run = run_from(all.first, all); run.first < all.end;
         run = run_from(run.end, all)) {
        const struct row *row = row_of(join, run.first);
        if (row->gene == BLANK && tumour->sample_count > 1)
            return error_raise(CLONAL_ERROR_INPUT,
                               "%s, line %u: with several samples, a mutation needs a mutation_id, "
                               "a chrom and pos, or a gene",
                               join_file(join, row->track), row->line);
        if (run.end - run.first > 1 && rank_within_gene(join, run) != CLONAL_OK)
            return CLONAL_ERROR_MEMORY;
    }
    return CLONAL_OK;
}

/* Rewrites the entries in the order of their ids, with the id's rank for a key. */
static void regroup(struct run all, const struct keyed *order, size_t count,
                    const char *const *texts, struct run copy)
{
    uint64_t key = KEY_ID;
    for (size_t i = 0; i < count; i++) {
        key += i > 0 && strcmp(texts[order[i].index], texts[order[i - 1].index]) != 0;
        const struct run run = run_from(copy.first + order[i].index, copy);
        for (const struct keyed *entry = run.first; entry < run.end; entry++)
            *all.first++ = (struct keyed){key, 0, entry->index};
    }
}

/* The dataset may hold an id more than once; sorting them brings the copies together. */
static clonal_status rank_ids(const struct join *join, struct run all)
{
    const size_t size = (size_t)(all.end - all.first);
    struct keyed *copy = memory_zeroed(2 * size, sizeof *copy);
    const char **texts = memory_zeroed(size, sizeof *texts);
    clonal_status status = CLONAL_ERROR_MEMORY;
    if (copy && texts) {
        memcpy(copy, all.first, size * sizeof *copy);
        struct keyed *order = copy + size;
        size_t count = 0;
        for (struct keyed *at = all.first; at < all.end; at = run_from(at, all).end) {
            texts[at - all.first] = join->id_text + (at->key - KEY_ID);
            order[count++].index = (uint32_t)(at - all.first);
        }
        status = sort_texts(order, count, texts);
        regroup(all, order, count, texts, (struct run){copy, copy + size});
    }
    free(copy);
    free(texts);
    return status;
}

static struct keyed *first_from(struct run all, uint64_t key)
{
    while (all.first < all.end && all.first->key < key)
        all.first++;
    return all.first;
}

clonal_status sites_identify(struct join *join, struct run all, const struct tumour *tumour)
{
    set_keys(join, all);
    clonal_status status = sort_keyed(all.first, (size_t)(all.end - all.first));
    const struct run named = {first_from(all, KEY_ID), first_from(all, KEY_GENE)};
    if (status == CLONAL_OK && named.first < named.end)
        status = rank_ids(join, named);
    return status == CLONAL_OK ? rank_unnamed(join, (struct run){named.end, all.end}, tumour)
                               : status;
}
