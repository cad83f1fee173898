/* Tables with a row for each mutation and columns for each sample, such as R1.ref and R1.var, as
 * SciClone's results and most papers' supplements have. */
#include "io/counts.h"

#include <stdlib.h>

/* What a wide table's column may hold for its sample, in the order in which names are tried. */
enum part { PART_ALT, PART_REF, PART_DEPTH, PART_MAJOR, PART_MINOR, PART_TOTAL, PART_COUNT };
static const char *const PATTERNS[PART_COUNT] = {
    (WIDE_ALT),
    WIDE_REF,
    WIDE_DEPTH,
    "*major_cn|major_cn*",
    "*minor_cn|minor_cn*",
    "*total_cn|*copy_number|*cn|total_cn*|copy_number*|cn*"};

struct wide_sample {
    int32_t name; /* A label. */
    int parts[PART_COUNT];
    struct sample_columns columns;
};

struct wide {
    struct wide_sample *samples;
    size_t count, capacity;
};

/* The sample that a column's name holds, or an empty text. */
static struct span find_part(struct span name, enum part *part)
{
    for (*part = 0; *part < PART_COUNT; ++*part)
        for (struct span rest = span_of(PATTERNS[*part]); rest.text;) {
            const struct span sample = span_stem(name, span_cut(&rest, '|'));
            if (sample.length > 0)
                return sample;
        }
    return span_of("");
}

static struct wide_sample *find_sample(struct reader *reader, struct wide *wide, int32_t name)
{
    for (size_t i = 0; i < wide->count; i++)
        if (wide->samples[i].name == name)
            return &wide->samples[i];
    if (!cursor_check(&reader->cursor, memory_reserve(&wide->samples, &wide->capacity,
                                                      wide->count + 1, sizeof *wide->samples)))
        return NULL;
    struct wide_sample *sample = &wide->samples[wide->count++];
    sample->name = name;
    for (enum part part = 0; part < PART_COUNT; part++)
        sample->parts[part] = ABSENT;
    return sample;
}

static void gather_parts(struct reader *reader, struct grid *grid, struct wide *wide)
{
    for (int column = 0; column < (int)grid->column_count; column++) {
        enum part part;
        const struct span name = grid_column_name(grid, column);
        const int32_t label = reader_label(reader, find_part(name, &part));
        struct wide_sample *sample = label == BLANK ? NULL : find_sample(reader, wide, label);
        if (sample && sample->parts[part] != ABSENT)
            cursor_fail(grid->cursor, CLONAL_ERROR_INPUT,
                        "column '%.*s' is the second of its kind for sample '%s'", (int)name.length,
                        name.text, dataset_label(reader->dataset, label));
        else if (sample)
            sample->parts[part] = column;
    }
}

/* Keeps the tumour samples. Names such as ref_allele and alt_allele are no sample's. */
static bool is_tumour_sample(struct reader *reader, const struct wide_sample *sample)
{
    const char *name = dataset_label(reader->dataset, sample->name);
    if (sample->parts[PART_ALT] == ABSENT ||
        (sample->parts[PART_REF] == ABSENT && sample->parts[PART_DEPTH] == ABSENT) ||
        span_is(span_of(name), "allele|base|seq|aa|codon|nucleotide"))
        return false;
    const bool normal = reader_is_normal(reader, name) ||
                        (!*reader->settings->normal && span_is(span_of(name), "N"));
    if (normal || sounds_like_rna(name))
        reader_note(reader, normal ? NOTE_NORMAL : NOTE_RNA, "%s", name);
    return !normal && !sounds_like_rna(name);
}

/* A sample with no copy number of its own has the table's, if there is one. */
static void choose_samples(struct reader *reader, struct grid *grid, struct wide *wide)
{
    static const struct column_names SHARED = {.ref = "", .alt = "", .depth = ""};
    const struct sample_columns shared = find_sample_columns(grid, &SHARED);
    size_t kept = 0;
    for (size_t i = 0; i < wide->count; i++) {
        struct wide_sample sample = wide->samples[i];
        if (!is_tumour_sample(reader, &sample))
            continue;
        int *parts = sample.parts;
        for (enum part part = 0; part < PART_COUNT; part++)
            grid_use(grid, parts[part]);
        sample.columns = shared;
        sample.columns.counts =
            (struct count_columns){parts[PART_REF], parts[PART_ALT], parts[PART_DEPTH]};
        if (parts[PART_MAJOR] != ABSENT || parts[PART_TOTAL] != ABSENT)
            sample.columns.copies = (struct copy_columns){parts[PART_MAJOR], parts[PART_MINOR],
                                                          parts[PART_TOTAL], false};
        wide->samples[kept++] = sample;
    }
    wide->count = kept;
    if (kept == 0)
        cursor_fail(grid->cursor, CLONAL_ERROR_INPUT,
                    "no tumour sample has a pair of count columns, such as R1.ref and R1.alt; a "
                    "table with a row for each sample needs ref_counts and alt_counts");
}

/* A table of several patients has a column of their names. One that has a column of samples too
 * has a single pair of counts, such as tumor_ref and tumor_var, for whichever sample that is. */
static void read_wide_row(struct reader *reader, struct grid *grid, const struct wide *wide,
                          const struct site_columns *site, const struct owner_columns *owner)
{
    const int32_t tumour = reader_label(reader, grid_text(grid, owner->tumour));
    const int32_t named = reader_label(reader, grid_text(grid, owner->sample));
    const size_t before = reader->source.rows.end;
    struct row row = reader_row(reader, UNKNOWN);
    read_site(reader, grid, site, &row);
    for (const struct wide_sample *s = wide->samples; s < wide->samples + wide->count; s++) {
        row.reading = NO_READING;
        if (!read_counts(grid, s->columns.counts, &row.reading))
            continue;
        row.track = reader_track(reader, tumour, named != BLANK ? named : s->name);
        if (row.track != UNKNOWN)
            read_description(reader, grid, owner, &reader->dataset->tracks[row.track]);
        read_context(grid, &s->columns, &row.reading);
        reader_add_row(reader, &row);
    }
    if (reader->source.rows.end == before)
        reader_set_aside(reader, FATE_NO_COUNTS);
}

/* Without an id, the alleles tell two mutations at one place apart. */
static void find_alleles(struct grid *grid, struct site_columns *site)
{
    site->id = grid_column(grid, WIDE_ID);
    site->ref_allele = grid_column(grid, "ref_allele|Reference_Allele|reference|ref");
    site->alt_allele =
        site->ref_allele == ABSENT || site->id != ABSENT
            ? ABSENT
            : grid_column(grid, "alt_allele|var_allele|Tumor_Seq_Allele2|variant|alt|var");
}

void read_wide_sites(struct reader *reader, struct grid *grid, const struct format *format)
{
    struct wide wide = {0};
    gather_parts(reader, grid, &wide);
    choose_samples(reader, grid, &wide);
    struct site_columns site = find_site_columns(grid, format);
    find_alleles(grid, &site);
    struct owner_columns owner = columns_of_owner(reader, grid, COLUMN_TUMOUR, COLUMN_SAMPLE);
    if (wide.count > 1 && owner.sample != ABSENT) { /* It can only name the patient. */
        owner.tumour = owner.tumour == ABSENT ? owner.sample : owner.tumour;
        owner.sample = ABSENT;
    }
    while (reader_next(reader, grid))
        read_wide_row(reader, grid, &wide, &site, &owner);
    free(wide.samples);
}
