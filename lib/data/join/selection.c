/* Which rows go on to become sites. */
#include "base/file.h"
#include "data/join/sites.h"

#include <string.h>

/* A list of every human gene, with a paragraph about each, is smaller. */
enum { MAX_GENE_FILE_SIZE = 1 << 26 };

/* Marks the first field of each item, where `ends` ends an item. */
static void mark_genes(const struct join *join, const char *list, const char *ends, bool *listed)
{
    static const char padding[] = " \"\xEF\xBB\xBF"; /* With the byte-order mark. */
    while (*list) {
        list += strspn(list, padding);
        const int32_t label =
            names_find(&join->dataset->labels, list, strcspn(list, "\",; \t\r\n"));
        if (label > BLANK)
            listed[label] = true;
        list += strcspn(list, ends);
        list += strspn(list, ends);
    }
}

/* Leaves *listed NULL if there is no list. */
static clonal_status list_genes(struct join *join, bool **listed)
{
    const struct settings *settings = join->settings;
    if (!*settings->genes && !*settings->gene_file)
        return CLONAL_OK;
    *listed = POOL_ARRAY(&join->scratch, bool, join->dataset->labels.count);
    if (!*listed)
        return CLONAL_ERROR_MEMORY;
    mark_genes(join, settings->genes, ",; \t\r\n", *listed);
    struct buffer file = {0};
    const clonal_status status = *settings->gene_file
                                     ? file_read(settings->gene_file, MAX_GENE_FILE_SIZE, &file)
                                     : CLONAL_OK;
    if (status == CLONAL_OK && file.size > 0)
        mark_genes(join, file.bytes, "\r\n", *listed);
    buffer_release(&file);
    return status;
}

static enum fate judge(const struct join *join, const struct row *row, const bool *listed)
{
    const struct assignment owner = join->assignments[row->track];
    if (owner.tumour == UNKNOWN || (owner.sample == NORMAL_SAMPLE && row->kind == SITE_SOMATIC))
        return FATE_OTHER_SAMPLE;
    if (row->kind != SITE_SOMATIC)
        return join->purpose == STUDY_COHORT ? FATE_NOT_SOMATIC : FATE_USED;
    if (join->purpose == STUDY_COHORT && row->passenger)
        return FATE_NOT_DRIVER;
    if (join->purpose != STUDY_COHORT && !listed && join->settings->min_gene_frequency == 0)
        return FATE_USED;
    if (row->gene == BLANK)
        return row->silent ? FATE_SILENT : FATE_NO_GENE;
    return listed && !listed[row->gene] ? FATE_UNLISTED_GENE : FATE_USED;
}

static struct range *range_of(const struct join *join, const struct row *row)
{
    struct patient *patient = &join->patients[join->assignments[row->track].tumour];
    return row->kind == SITE_SOMATIC ? &patient->somatic : &patient->germline;
}

/* Turns a count, held in `end`, into an empty range with that much room. */
static void make_room(struct range *range, size_t *used)
{
    const size_t count = range->end;
    *range = (struct range){*used, *used};
    *used += count;
}

/* A counting sort of the rows in use, which keeps their order within a tumour. */
static void make_entries(const struct join *join, const bool *listed)
{
    const struct row *rows = join->dataset->rows;
    for (size_t i = 0; i < join->dataset->row_count; i++) {
        join->fates[i] = (uint8_t)judge(join, &rows[i], listed);
        if (join->fates[i] == FATE_USED)
            range_of(join, &rows[i])->end++;
    }
    size_t used = 0;
    for (size_t tumour = 0; tumour < join->study->tumour_count; tumour++) {
        make_room(&join->patients[tumour].germline, &used);
        make_room(&join->patients[tumour].somatic, &used);
    }
    for (size_t i = 0; i < join->dataset->row_count; i++)
        if (join->fates[i] == FATE_USED) {
            const struct row *row = &rows[i];
            const int32_t contig = row->spelling == UNKNOWN ? 0 : join->contig_of[row->spelling];
            join->entries[range_of(join, row)->end++] =
                (struct keyed){place_key(contig, row->pos), 0, (uint32_t)i};
        }
}

static bool any_is(const struct join *join, struct run run, bool uncalled)
{
    for (const struct keyed *entry = run.first; entry < run.end; entry++)
        if (row_of(join, entry)->uncalled == uncalled)
            return true;
    return false;
}

/* Leaves out the alleles that were called in none of a tumour's samples. */
static clonal_status drop_uncalled(const struct join *join, struct range *somatic)
{
    const struct run all = run_of(join, *somatic);
    if (!any_is(join, all, true))
        return CLONAL_OK;
    for (struct keyed *entry = all.first; entry < all.end; entry++)
        entry->subkey = (uint32_t)row_of(join, entry)->alleles;
    const clonal_status status = sort_keyed(all.first, (size_t)(all.end - all.first));
    somatic->end = somatic->first;
    for (struct run run = run_from(all.first, all); run.first < all.end;
         run = run_from(run.end, all)) {
        const bool called = any_is(join, run, false);
        for (const struct keyed *entry = run.first; entry < run.end; entry++)
            if (called)
                join->entries[somatic->end++] = *entry;
            else
                join->fates[entry->index] = FATE_NOT_CALLED;
    }
    return status;
}

/* How many tumours of a group carry a gene; under the gene BLANK, how many the group has. */
struct census {
    struct names keys;
    struct head_count {
        size_t tumours, latest;
    } * counts;
};

static struct head_count *look_up(const struct join *join, struct census *census, size_t tumour,
                                  int32_t gene)
{
    /* Equal groups are one string. */
    const uintptr_t key[] = {(uintptr_t)join->study->tumours[tumour].group, (uintptr_t)gene};
    const int32_t number = names_intern(&census->keys, key, sizeof key);
    return number < 0 ? NULL : &census->counts[number];
}

static bool count_once(const struct join *join, struct census *census, size_t tumour, int32_t gene)
{
    struct head_count *count = look_up(join, census, tumour, gene);
    if (count && (count->tumours == 0 || count->latest != tumour))
        *count = (struct head_count){count->tumours + 1, tumour};
    return count != NULL;
}

static clonal_status take_census(const struct join *join, struct census *census)
{
    for (size_t tumour = 0; tumour < join->study->tumour_count; tumour++) {
        const struct range somatic = join->patients[tumour].somatic;
        bool counted = count_once(join, census, tumour, BLANK);
        for (size_t i = somatic.first; counted && i < somatic.end; i++) {
            const struct row *row = &join->dataset->rows[join->entries[i].index];
            counted = row->reading.alt > 0 ? count_once(join, census, tumour, row->gene)
                                           : look_up(join, census, tumour, row->gene) != NULL;
        }
        if (!counted)
            return CLONAL_ERROR_MEMORY;
    }
    return CLONAL_OK;
}

static void drop_from_tumour(const struct join *join, struct census *census, size_t tumour)
{
    struct range *somatic = &join->patients[tumour].somatic;
    const double size = (double)look_up(join, census, tumour, BLANK)->tumours;
    size_t kept = somatic->first;
    for (size_t i = somatic->first; i < somatic->end; i++) {
        const uint32_t row = join->entries[i].index;
        const size_t carriers =
            look_up(join, census, tumour, join->dataset->rows[row].gene)->tumours;
        if ((double)carriers / size >= join->settings->min_gene_frequency)
            join->entries[kept++] = join->entries[i];
        else
            join->fates[row] = FATE_RARE_GENE;
    }
    somatic->end = kept;
}

static clonal_status drop_rare_genes(struct join *join)
{
    struct census census = {.counts =
                                POOL_ARRAY(&join->scratch, struct head_count,
                                           join->dataset->row_count + join->study->tumour_count)};
    const clonal_status status = census.counts ? take_census(join, &census) : CLONAL_ERROR_MEMORY;
    for (size_t tumour = 0; status == CLONAL_OK && tumour < join->study->tumour_count; tumour++)
        drop_from_tumour(join, &census, tumour);
    names_release(&census.keys);
    return status;
}

static clonal_status number_genes_and_clones(struct join *join)
{
    struct study *study = join->study;
    for (size_t tumour = 0; tumour < study->tumour_count; tumour++) {
        const struct range somatic = join->patients[tumour].somatic;
        for (size_t i = somatic.first; i < somatic.end; i++) {
            const struct row *row = &join->dataset->rows[join->entries[i].index];
            join->gene_of[row->gene] = join->clone_of[row->clone] = 0;
        }
    }
    for (size_t i = 0; i < join->dataset->edge_count; i++) {
        const struct clone_edge edge = join->dataset->edges[i].edge;
        join->clone_of[edge.tree] = join->clone_of[edge.clone] = join->clone_of[edge.parent] = 0;
    }
    join->gene_of[BLANK] = join->clone_of[BLANK] = UNKNOWN;
    size_t clone_count;
    if (join_rank_labels(join, join->clone_of, &clone_count) != CLONAL_OK ||
        join_rank_labels(join, join->gene_of, &study->gene_count) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    study->genes = POOL_ARRAY(&study->pool, const char *, study->gene_count);
    for (int32_t label = 0; study->genes && label < (int32_t)join->dataset->labels.count; label++)
        if (join->gene_of[label] != UNKNOWN)
            study->genes[join->gene_of[label]] = join_label(join, label);
    return pool_status(&study->pool);
}

clonal_status join_selection(struct join *join)
{
    const clonal_dataset *dataset = join->dataset;
    join->fates = POOL_ARRAY(&join->scratch, uint8_t, dataset->row_count);
    join->entries = POOL_ARRAY(&join->scratch, struct keyed, dataset->row_count);
    join->gene_of = join_unknowns(join, dataset->labels.count);
    join->clone_of = join_unknowns(join, dataset->labels.count);
    bool *listed = NULL;
    clonal_status status = pool_status(&join->scratch);
    if (status == CLONAL_OK)
        status = list_genes(join, &listed);
    if (status != CLONAL_OK)
        return status;
    make_entries(join, listed);
    for (size_t i = 0; status == CLONAL_OK && i < join->study->tumour_count; i++)
        status = drop_uncalled(join, &join->patients[i].somatic);
    if (status == CLONAL_OK)
        status = join_keep_drivers(join);
    if (status == CLONAL_OK && join->settings->min_gene_frequency > 0)
        status = drop_rare_genes(join);
    return status == CLONAL_OK ? number_genes_and_clones(join) : status;
}
