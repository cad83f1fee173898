/* A mutation is known by its place and alleles, or else its id, its place or its gene. */
#include "data/join/sites.h"

#include <stdlib.h>
#include <string.h>

/* Keys above those of places. */
#define KEY_ID (UINT64_C(2) << 62)
#define KEY_GENE (UINT64_C(3) << 62)

static void identify(const struct join *join, struct run all)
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

static int32_t sample_of(const struct join *join, const struct keyed *entry)
{
    return join->seats[row_of(join, entry)->track].sample;
}

/* By sample, and then from the highest allele fraction down. */
static int compare_fractions(const void *left, const void *right, void *join)
{
    const struct reading *a = &row_of(join, left)->reading, *b = &row_of(join, right)->reading;
    const int64_t keys[] = {sample_of(join, left) - sample_of(join, right),
                            (b->alt > 0) - (a->alt > 0),
                            (int64_t)b->alt * a->ref - (int64_t)a->alt * b->ref,
                            b->alt + b->ref - a->alt - a->ref,
                            b->total_cn - a->total_cn,
                            b->major_cn - a->major_cn};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i] != 0)
            return keys[i] < 0 ? -1 : 1;
    return 0;
}

/* Rows that say only their gene pair up across samples by the rank of their allele fraction, which
 * does not depend on their order. With no gene either, equal rows are different mutations. */
static void rank_within_gene(struct join *join, struct run run)
{
    const bool has_gene = row_of(join, run.first)->gene != BLANK;
    qsort_r(run.first, (size_t)(run.end - run.first), sizeof *run.first, compare_fractions, join);
    for (struct keyed *entry = run.first + 1; entry < run.end; entry++)
        if (sample_of(join, entry) == sample_of(join, entry - 1))
            entry->subkey =
                entry[-1].subkey + (!has_gene || compare_fractions(entry, entry - 1, join) != 0);
}

static clonal_status rank_unnamed(struct join *join, struct run all, const struct tumour *tumour)
{
    const clonal_status status = sort_keyed(all.first, (size_t)(all.end - all.first));
    for (struct run run = run_from(all.first, all); status == CLONAL_OK && run.first < all.end;
         run = run_from(run.end, all)) {
        const struct row *row = row_of(join, run.first);
        if (run.first->key == (KEY_GENE | BLANK) && tumour->sample_count > 1)
            return error_raise(CLONAL_ERROR_INPUT,
                               "%s, line %u: with several samples, a mutation needs a mutation_id, "
                               "a chrom and pos, or a gene",
                               join_file(join, row->track), row->line);
        if (run.first->key >= KEY_GENE && run.end - run.first > 1)
            rank_within_gene(join, run);
    }
    return status;
}

static const char *id_text(const struct join *join, int32_t id)
{
    return join->id_text + join->dataset->ids.starts[id];
}

/* "chr1:100:A:T", "chr1:100", "TP53", "TP53#2", or "m1". */
static const char *make_id(const struct join *join, const struct keyed *entry, struct buffer *text)
{
    const struct row *row = row_of(join, entry);
    char number[TEXT_NUMBER_SIZE + 1];
    text->size = 0;
    if (entry->key >= KEY_GENE) {
        if (row->gene != BLANK && entry->subkey == 0)
            return join_label(join, row->gene);
        buffer_add_text(text, join_label(join, row->gene));
        buffer_add_text(text, row->gene == BLANK ? "m" : "#");
        *text_from_integer(number, entry->subkey + 1) = '\0';
    } else {
        buffer_add_text(text, join->study->contigs[join->contig_of[row->spelling]].name);
        buffer_add_text(text, ":");
        *text_from_integer(number, row->pos) = '\0';
    }
    buffer_add_text(text, number);
    if (row->alleles != BLANK) {
        buffer_add_text(text, ":");
        buffer_add_text(text, id_text(join, row->alleles));
    }
    return text->failed ? NULL : pool_copy_text(&join->study->pool, text->bytes);
}

/* A VCF's ID column names the mutations only if it names every one, and no two alike. */
static clonal_status check_ids(const struct join *join, struct run all, bool *usable)
{
    *usable = false;
    size_t count = 0;
    for (const struct keyed *entry = all.first; entry < all.end && entry->key < KEY_ID; entry++) {
        const bool same_site = entry > all.first && keyed_equal(entry, entry - 1);
        const int32_t id = row_of(join, entry)->id;
        if (id == BLANK || (same_site && id != row_of(join, entry - 1)->id))
            return CLONAL_OK;
        count++;
    }
    if (count == 0)
        return CLONAL_OK;
    struct names seen = {0};
    int32_t number = 0;
    size_t sites = 0;
    for (struct keyed *at = all.first; number >= 0 && at < all.end; at = run_from(at, all).end) {
        number = names_intern(&seen, &row_of(join, at)->id, sizeof(int32_t));
        sites++;
    }
    *usable = seen.count == sites;
    names_release(&seen);
    return number < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK;
}

/* Of two numbers that rows give a site, the one that does not depend on their order. */
static int32_t lower_known(int32_t a, int32_t b)
{
    return a == UNKNOWN || (b != UNKNOWN && b < a) ? b : a;
}

static clonal_status describe(const struct join *join, struct run run, struct site *site)
{
    for (const struct keyed *entry = run.first; entry < run.end; entry++) {
        const struct row *row = row_of(join, entry);
        site->gene = lower_known(site->gene, join->gene_of[row->gene]);
        site->clone = lower_known(site->clone, join->clone_of[row->clone]);
        if (row->spelling == UNKNOWN)
            continue;
        const int32_t contig = join->contig_of[row->spelling];
        if (site->contig != UNKNOWN && (site->contig != contig || site->pos != row->pos))
            return error_raise(CLONAL_ERROR_INPUT,
                               "%s, line %u: '%s' is at %s:%u here, and at %s:%lld in another row",
                               join_file(join, row->track), row->line, site->id,
                               join->study->contigs[contig].name, row->pos,
                               join->study->contigs[site->contig].name, (long long)site->pos);
        site->contig = contig;
        site->pos = row->pos;
    }
    return CLONAL_OK;
}

static clonal_status make_sites(struct join *join, struct run all, struct tumour *tumour)
{
    struct sites *sites = &tumour->somatic;
    struct buffer text = {0};
    bool ids_usable;
    clonal_status status = check_ids(join, all, &ids_usable);
    for (struct run run = run_from(all.first, all); status == CLONAL_OK && run.first < all.end;
         run = run_from(run.end, all)) {
        const struct row *row = row_of(join, run.first);
        const bool named = row->id != BLANK && (row->alleles == BLANK || ids_usable);
        const char *id = named ? id_text(join, row->id) : make_id(join, run.first, &text);
        struct reading *readings = &sites->reading[sites->count * tumour->sample_count];
        struct site *site = &sites->site[sites->count++];
        *site = (struct site){id, 0, UNKNOWN, UNKNOWN, UNKNOWN, SITE_SOMATIC};
        status = id ? describe(join, run, site) : CLONAL_ERROR_MEMORY;
        if (status == CLONAL_OK)
            status = sites_fill(join, run, tumour, site, readings);
    }
    buffer_release(&text);
    return status;
}

static int compare_sites(const struct site *a, const struct site *b)
{
    if (a->contig != b->contig) /* Unsigned, so that UNKNOWN comes last. */
        return (uint32_t)a->contig < (uint32_t)b->contig ? -1 : 1;
    if (a->pos != b->pos)
        return a->pos < b->pos ? -1 : 1;
    return text_compare_natural(a->id, b->id);
}

static int compare_indices(const void *a, const void *b, void *sites)
{
    const struct site *site = sites;
    return compare_sites(&site[*(const uint32_t *)a], &site[*(const uint32_t *)b]);
}

static void swap_sites(struct sites *sites, size_t sample_count, size_t a, size_t b)
{
    const struct site site = sites->site[a];
    sites->site[a] = sites->site[b];
    sites->site[b] = site;
    for (size_t sample = 0; sample < sample_count; sample++) {
        const struct reading reading = sites->reading[a * sample_count + sample];
        sites->reading[a * sample_count + sample] = sites->reading[b * sample_count + sample];
        sites->reading[b * sample_count + sample] = reading;
    }
}

static clonal_status sort_sites(struct sites *sites, size_t sample_count)
{
    size_t sorted = 1;
    while (sorted < sites->count &&
           compare_sites(&sites->site[sorted - 1], &sites->site[sorted]) <= 0)
        sorted++;
    if (sorted >= sites->count)
        return CLONAL_OK;
    uint32_t *order = memory_zeroed(sites->count, sizeof *order);
    if (!order)
        return CLONAL_ERROR_MEMORY;
    for (uint32_t i = 0; i < sites->count; i++)
        order[i] = i;
    qsort_r(order, sites->count, sizeof *order, compare_indices, sites->site);
    /* Follows each cycle of the permutation, marking what is in place as its own source. */
    for (uint32_t start = 0; start < sites->count; start++) {
        uint32_t at = start;
        while (order[at] != start) {
            const uint32_t from = order[at];
            swap_sites(sites, sample_count, at, from);
            order[at] = at;
            at = from;
        }
        order[at] = at;
    }
    free(order);
    return CLONAL_OK;
}

clonal_status join_somatic(struct join *join, size_t index)
{
    struct tumour *tumour = &join->study->tumours[index];
    const struct run all = run_of(join, join->patients[index].somatic);
    identify(join, all);
    clonal_status status = rank_unnamed(join, all, tumour);
    if (status == CLONAL_OK)
        status = sites_prepare(join, all, tumour->sample_count, &tumour->somatic);
    if (status == CLONAL_OK)
        status = make_sites(join, all, tumour);
    return status == CLONAL_OK ? sort_sites(&tumour->somatic, tumour->sample_count) : status;
}
