/* FACETS's snp-pileup: counts at every common SNP in a normal and one or more tumour samples. The
 * normal picks the heterozygous sites, and every position measures depth. For the paper's method,
 * which reads sites alone, each position also lends its reads to the nearest site's log ratio. */
#include "io/pileup.h"

#include "io/formats.h"
#include "io/gc.h"

#include <stdlib.h>

/* Further than this from a site, a position is too likely to have another copy number. */
enum { REACH = 1000000 };

static int file_column(struct grid *grid, size_t file, char allele)
{
    char name[TEXT_NUMBER_SIZE];
    text_format(name, sizeof name, "File%zu%c", file + 1, allele);
    return grid_column(grid, name);
}

static void find_files(struct grid *grid, struct pileup *pileup)
{
    while (pileup->file_count <= MAX_SAMPLES) {
        const struct count_columns columns = {file_column(grid, pileup->file_count, 'R'),
                                              file_column(grid, pileup->file_count, 'A'), ABSENT};
        if (columns.ref == ABSENT || columns.alt == ABSENT ||
            !cursor_check(grid->cursor,
                          memory_reserve(&pileup->files, &pileup->file_capacity,
                                         pileup->file_count + 1, sizeof(struct file))))
            return;
        pileup->files[pileup->file_count++] = (struct file){.columns = columns};
    }
    cursor_fail(grid->cursor, CLONAL_ERROR_LIMIT, "the samples pass the limit of %d", MAX_SAMPLES);
}

/* FACETS has the normal first. A lone tumour sample stays unnamed, to take another file's name. */
static void name_files(struct reader *reader, struct pileup *pileup)
{
    char name[TEXT_NUMBER_SIZE];
    for (size_t file = 0; file < pileup->file_count; file++) {
        text_format(name, sizeof name, "File%zu", file + 1);
        if (list_has(reader->settings->normal, name))
            pileup->normal = file;
    }
    reader_note(reader, NOTE_NORMAL, "File%zu", pileup->normal + 1);
    for (size_t file = 0; file < pileup->file_count; file++) {
        text_format(name, sizeof name, "File%zu", file + 1);
        if (file != pileup->normal)
            pileup->files[file].track =
                reader_track(reader, BLANK,
                             pileup->file_count > 2 ? reader_label(reader, span_of(name)) : BLANK);
    }
}

static bool make_room(struct reader *reader, struct pileup *pileup)
{
    const size_t needed = pileup->count + 1;
    return reader_has_room(reader, needed) &&
           cursor_check(&reader->cursor,
                        memory_reserve(&pileup->positions, &pileup->position_capacity, needed,
                                       sizeof(struct keyed))) &&
           cursor_check(&reader->cursor,
                        memory_reserve(&pileup->counts, &pileup->count_capacity,
                                       needed * pileup->file_count, sizeof(struct pair)));
}

static void read_positions(struct reader *reader, struct grid *grid, struct pileup *pileup)
{
    const int contig = grid_column(grid, COLUMN_CONTIG),
              position = grid_column(grid, COLUMN_POSITION), gc = grid_column(grid, COLUMN_GC);
    while (reader_next(reader, grid) && make_room(reader, pileup)) {
        struct row row = reader_row(reader, UNKNOWN);
        read_place(reader, grid, contig, position, &row);
        if (row.spelling == UNKNOWN)
            cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "a position needs a contig and a number");
        read_gc(reader, grid, gc, (struct gc_stretch){row.spelling, row.pos, row.pos + REACH, 0});
        struct pair *counts = &pileup->counts[pileup->count * pileup->file_count];
        for (size_t file = 0; file < pileup->file_count; file++) {
            struct reading reading = {0};
            read_counts(grid, pileup->files[file].columns, &reading);
            counts[file] = (struct pair){reading.ref, reading.alt};
        }
        pileup->positions[pileup->count] =
            (struct keyed){place_key(row.spelling, row.pos), row.line, (uint32_t)pileup->count};
        pileup->count++;
    }
}

static void drop_repeats(struct reader *reader, struct pileup *pileup)
{
    size_t kept = 0;
    for (size_t i = 0; i < pileup->count; i++)
        if (kept > 0 && pileup->positions[i].key == pileup->positions[kept - 1].key)
            reader_set_aside(reader, FATE_REPEATED);
        else
            pileup->positions[kept++] = pileup->positions[i];
    pileup->count = kept;
}

/* The first heterozygous position from this one on, or the count. */
static size_t next_site(const struct pileup *pileup, size_t position)
{
    while (position < pileup->count && !pileup_is_heterozygous(pileup, position))
        position++;
    return position;
}

/* Sums the depths from `first` to halfway to the next site, and returns where that is. No read
 * counts twice, so the sites' errors stay independent. */
static size_t pool_depths(struct pileup *pileup, size_t first, size_t site, size_t next)
{
    const uint64_t here = pileup->positions[site].key;
    uint64_t last = here + REACH;
    if (next < pileup->count && (pileup->positions[next].key - here) / 2 < REACH)
        last = here + (pileup->positions[next].key - here) / 2;
    for (size_t file = 0; file < pileup->file_count; file++)
        pileup->files[file].pooled = 0;
    for (; first < next && pileup->positions[first].key <= last; first++) {
        const struct pair *counts = pileup_counts(pileup, first);
        if (pileup->positions[first].key + REACH >= here)
            for (size_t file = 0; file < pileup->file_count; file++)
                pileup->files[file].pooled += counts[file].ref + counts[file].alt;
    }
    return first;
}

static void add_site(struct reader *reader, const struct pileup *pileup, size_t site)
{
    const struct keyed position = pileup->positions[site];
    for (size_t file = 0; file < pileup->file_count; file++) {
        if (!pileup_uses(pileup, file))
            continue;
        struct row row = reader_row(reader, pileup->files[file].track);
        row.kind = SITE_GERMLINE;
        row.spelling = place_contig(position.key);
        row.pos = (uint32_t)position.key;
        row.line = position.subkey;
        row.reading.ref = pileup_counts(pileup, site)[file].ref;
        row.reading.alt = pileup_counts(pileup, site)[file].alt;
        row.reading.log_ratio =
            depth_log_ratio(pileup->files[file].pooled, pileup->files[pileup->normal].pooled);
        reader_add_row(reader, &row);
    }
}

static void add_sites(struct reader *reader, struct pileup *pileup)
{
    size_t pooled = 0, sites = 0;
    for (size_t site = next_site(pileup, 0); site < pileup->count; sites++) {
        const size_t next = next_site(pileup, site + 1);
        pooled = pool_depths(pileup, pooled, site, next);
        add_site(reader, pileup, site);
        site = next;
    }
    reader->source.set_aside[FATE_NOT_HETEROZYGOUS] += pileup->count - sites;
}

static void read_pileup(struct reader *reader, struct grid *grid, const struct format *format)
{
    (void)format;
    struct pileup pileup = {0};
    find_files(grid, &pileup);
    name_files(reader, &pileup);
    read_positions(reader, grid, &pileup);
    if (reader->cursor.status == CLONAL_OK &&
        cursor_check(&reader->cursor, sort_keyed(pileup.positions, pileup.count))) {
        drop_repeats(reader, &pileup);
        pileup_check_normal(reader, &pileup);
        add_sites(reader, &pileup);
        pileup_add_depth(reader, &pileup);
    }
    free(pileup.files);
    free(pileup.positions);
    free(pileup.counts);
}

const struct format pileup_formats[] = {
    {"snp-pileup",
     {COLUMN_CONTIG, COLUMN_POSITION, "File1R", "File1A", "File2R", "File2A"},
     ROLE_GERMLINE,
     TRAIT_WHOLE_SAMPLE | TRAIT_RAW_DEPTH,
     read_pileup,
     NULL},
    {0}};
