/* One row for each site and sample: our own table, PyClone's, and those of the allele counters. */
#include "io/formats.h"
#include "io/gc.h"

struct layout {
    struct owner_columns owner;
    struct count_columns counts;
    struct copy_columns copies;
    int id, gene, contig, position, kind, log_ratio, normal_cn, error_rate, gc;
    enum site_kind usual_kind;
};

static struct layout find_layout(struct reader *reader, struct grid *grid, enum role role)
{
    return (struct layout){.owner = columns_of_owner(reader, grid, COLUMN_TUMOUR, COLUMN_SAMPLE),
                           .counts = {grid_column(grid, COLUMN_REF), grid_column(grid, COLUMN_ALT),
                                      grid_column(grid, COLUMN_DEPTH)},
                           .copies = {grid_column(grid, "major_cn"), grid_column(grid, "minor_cn"),
                                      grid_column(grid, "total_cn|copy_number|cn"), false},
                           .id = grid_column(grid, "mutation_id|variant_id"),
                           .gene = grid_column(grid, COLUMN_GENE),
                           .contig = grid_column(grid, COLUMN_CONTIG),
                           .position = grid_column(grid, COLUMN_POSITION "|start"),
                           .kind = grid_column(grid, "kind"),
                           .log_ratio = grid_column(grid, "log_ratio"),
                           .normal_cn = grid_column(grid, "normal_cn"),
                           .error_rate = grid_column(grid, "error_rate"),
                           .gc = grid_column(grid, COLUMN_GC),
                           .usual_kind = role == ROLE_GERMLINE ? SITE_GERMLINE : SITE_SOMATIC};
}

static enum site_kind read_kind(struct grid *grid, const struct layout *layout)
{
    const struct span text = grid_text(grid, layout->kind);
    if (text.length == 0)
        return layout->usual_kind;
    for (enum site_kind kind = SITE_SOMATIC; kind <= SITE_PHASED; kind++)
        if (span_equals(text, span_of(SITE_KIND_NAMES[kind])))
            return kind;
    for (enum site_kind kind = SITE_SOMATIC; kind <= SITE_PHASED; kind++)
        if (span_is(text, SITE_KIND_NAMES[kind]))
            return kind;
    grid_fail(grid, layout->kind, "is not somatic, germline or phased");
    return SITE_SOMATIC;
}

static void read_context(struct grid *grid, const struct layout *layout, struct reading *reading)
{
    if (layout->log_ratio != ABSENT)
        reading->log_ratio = read_log_ratio(grid, layout->log_ratio);
    if (layout->copies.major != ABSENT || layout->copies.total != ABSENT) {
        const struct copies copies = read_copies(grid, layout->copies);
        reading->major_cn = copies.major;
        reading->minor_cn = copies.minor;
        reading->total_cn = copies.total;
    }
    if (layout->normal_cn != ABSENT)
        reading->normal_cn = (int16_t)grid_count(grid, layout->normal_cn, MAX_COPIES);
    if (layout->error_rate != ABSENT) {
        const double rate = grid_real(grid, layout->error_rate, 0, 0.5);
        reading->error_rate = isnan(rate) ? DEFAULT_ERROR_RATE : (float)rate;
    }
}

static void read_table(struct reader *reader, struct grid *grid, const struct format *format)
{
    struct layout layout = find_layout(reader, grid, format->role);
    while (reader_next(reader, grid)) {
        struct row row = reader_row(reader, read_owner(reader, grid, &layout.owner));
        if (!read_counts(grid, layout.counts, &row.reading)) {
            reader_set_aside(reader, FATE_NO_COUNTS);
            continue;
        }
        row.kind = read_kind(grid, &layout);
        read_place(reader, grid, layout.contig, layout.position, &row);
        read_context(grid, &layout, &row.reading);
        read_gc(reader, grid, layout.gc, (struct gc_stretch){row.spelling, row.pos, row.pos, 0});
        if (row.kind == SITE_SOMATIC) {
            if (layout.id != ABSENT)
                row.id = reader_id(reader, grid_text(grid, layout.id));
            if (layout.gene != ABSENT)
                row.gene = reader_label(reader, grid_text(grid, layout.gene));
        } else if (row.spelling == UNKNOWN) {
            cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "a %s site needs a chrom and a pos",
                        SITE_KIND_NAMES[row.kind]);
        }
        reader_add_row(reader, &row);
    }
}

#define ALLELE_COUNTER ROLE_GERMLINE, TRAIT_WHOLE_SAMPLE | TRAIT_UNGENOTYPED, read_table, NULL

const struct format count_formats[] = {
    {"GATK allelic counts",
     {"CONTIG", "POSITION", "REF_COUNT", "ALT_COUNT", "REF_NUCLEOTIDE"},
     ALLELE_COUNTER},
    {"GATK ASEReadCounter",
     {"contig", "position", "refCount", "altCount", "otherBases"},
     ALLELE_COUNTER},
    {"TITAN counts", {COLUMN_CONTIG, COLUMN_POSITION, "refCount", "NrefCount"}, ALLELE_COUNTER},
    {"PyClone", {"ref_counts", "var_counts"}, ROLE_SOMATIC, TRAIT_WHOLE_SAMPLE, read_table, NULL},
    {"counts", {COLUMN_REF "|" COLUMN_DEPTH, COLUMN_ALT}, ROLE_SOMATIC, 0, read_table, NULL},
    {0}};
