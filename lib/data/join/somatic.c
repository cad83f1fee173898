/* Somatic sites: their names, places and order. */
#include "data/join/sites.h"

#include <stdlib.h>
#include <string.h>

static const char *id_of(const struct join *join, const struct keyed *entry)
{
    return join->id_text + row_of(join, entry)->id;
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
        buffer_add_text(text, join_label(join, row->alleles));
    }
    return text->failed ? NULL : pool_copy_text(&join->study->pool, text->bytes);
}

/* A VCF's ID column names the mutations only if it names every one, and no two alike. */
static clonal_status check_ids(const struct join *join, struct run all, bool *usable)
{
    struct names seen = {0};
    int32_t sites = 0, number = 0;
    *usable = true;
    for (const struct keyed *entry = all.first; *usable && entry < all.end && entry->key < KEY_ID;
         entry++) {
        const char *id = id_of(join, entry);
        sites += entry == all.first || !keyed_equal(entry, entry - 1);
        number = *id ? names_intern(&seen, id, strlen(id)) : 0;
        *usable = *id && number == sites - 1;
    }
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
        const char *id = named ? id_of(join, run.first) : make_id(join, run.first, &text);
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

/* Follows each cycle of the permutation, marking what is in place as its own source. */
static void permute(struct sites *sites, size_t sample_count, struct keyed *order)
{
    for (uint32_t start = 0; start < sites->count; start++) {
        uint32_t at = start;
        while (order[at].index != start) {
            const uint32_t from = order[at].index;
            swap_sites(sites, sample_count, at, from);
            order[at].index = at;
            at = from;
        }
        order[at].index = at;
    }
}

static clonal_status order_sites(const struct sites *sites, struct keyed *order, const char **ids)
{
    for (uint32_t i = 0; i < sites->count; i++) {
        const struct site *site = &sites->site[i];
        const uint64_t key =
            site->contig == UNKNOWN ? UINT64_MAX : place_key(site->contig, (uint32_t)site->pos);
        order[i] = (struct keyed){key, 0, i};
        ids[i] = site->id;
    }
    clonal_status status = sort_keyed(order, sites->count);
    const struct run all = {order, order + sites->count};
    for (struct run run = run_from(order, all); status == CLONAL_OK && run.first < all.end;
         run = run_from(run.end, all))
        status = sort_texts(run.first, (size_t)(run.end - run.first), ids);
    return status;
}

static clonal_status sort_sites(struct sites *sites, size_t sample_count)
{
    struct keyed *order = memory_zeroed(sites->count, sizeof *order);
    const char **ids = memory_zeroed(sites->count, sizeof *ids);
    const clonal_status status =
        order && ids ? order_sites(sites, order, ids) : CLONAL_ERROR_MEMORY;
    if (status == CLONAL_OK)
        permute(sites, sample_count, order);
    free(order);
    free(ids);
    return status;
}

/* Sites that have only an id come out of sites_identify in order. */
static bool is_in_order(const struct sites *sites, struct run all)
{
    if (sites->count < 2)
        return true;
    bool placed = false;
    for (size_t i = 0; !placed && i < sites->count; i++)
        placed = sites->site[i].contig != UNKNOWN;
    return !placed && all.end[-1].key < KEY_GENE;
}

clonal_status join_somatic(struct join *join, size_t index)
{
    struct tumour *tumour = &join->study->tumours[index];
    const struct run all = run_of(join, join->patients[index].somatic);
    clonal_status status = sites_identify(join, all, tumour);
    if (status == CLONAL_OK)
        status = sites_prepare(join, all, tumour->sample_count, &tumour->somatic);
    if (status == CLONAL_OK)
        status = make_sites(join, all, tumour);
    if (status == CLONAL_OK && !is_in_order(&tumour->somatic, all))
        status = sort_sites(&tumour->somatic, tumour->sample_count);
    return status;
}
