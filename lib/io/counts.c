/* Tables of read counts with a row for each site and sample: ours, PyClone's and many others. */
#include "io/counts.h"

#include "io/gc.h"

struct site_columns find_site_columns(struct grid *grid, const struct format *format)
{
    const struct column_names *names = format->dialect;
    return (struct site_columns){
        .id = grid_column(grid, "mutation_id|variant_id"),
        .gene = grid_column(grid, or_else(names->gene, COLUMN_GENE)),
        .contig = grid_column(grid, COLUMN_CONTIG),
        .position = grid_column(grid, or_else(names->position, COLUMN_POSITION "|start")),
        .ref_allele = grid_column(grid, names->ref_allele),
        .alt_allele = grid_column(grid, names->alt_allele),
        .kind = grid_column(grid, "kind"),
        .gc = grid_column(grid, COLUMN_GC),
        .usual_kind = format->role == ROLE_GERMLINE ? SITE_GERMLINE : SITE_SOMATIC};
}

struct sample_columns find_sample_columns(struct grid *grid, const struct column_names *names)
{
    return (struct sample_columns){
        .counts = {grid_column(grid, or_else(names->ref, COLUMN_REF)),
                   grid_column(grid, or_else(names->alt, COLUMN_ALT)),
                   grid_column(grid, or_else(names->depth, COLUMN_DEPTH))},
        .copies = {grid_column(grid, or_else(names->major, "major_cn")),
                   grid_column(grid, or_else(names->minor, "minor_cn")),
                   grid_column(grid, COLUMN_TOTAL_CN), names->major != NULL},
        .karyotype = grid_column(grid, names->karyotype),
        .log_ratio = grid_column(grid, "log_ratio"),
        .normal_cn = grid_column(grid, "normal_cn"),
        .error_rate = grid_column(grid, "error_rate")};
}

static enum site_kind read_kind(struct grid *grid, const struct site_columns *columns)
{
    const struct span text = grid_text(grid, columns->kind);
    if (text.length == 0)
        return columns->usual_kind;
    for (enum site_kind kind = SITE_SOMATIC; kind <= SITE_PHASED; kind++)
        if (span_equals(text, span_of(SITE_KIND_NAMES[kind])))
            return kind;
    for (enum site_kind kind = SITE_SOMATIC; kind <= SITE_PHASED; kind++)
        if (span_is(text, SITE_KIND_NAMES[kind]))
            return kind;
    grid_fail(grid, columns->kind, "is not somatic, germline or phased");
    return SITE_SOMATIC;
}

/* R reads a column that holds only T as TRUE, and writes it so. */
static struct span read_allele(struct grid *grid, int column)
{
    const struct span allele = grid_text(grid, column);
    return span_equals(allele, span_of("TRUE")) ? span_of("T") : allele;
}

void read_site(struct reader *reader, struct grid *grid, const struct site_columns *columns,
               struct row *row)
{
    row->kind = read_kind(grid, columns);
    read_place(reader, grid, columns->contig, columns->position, row);
    read_gc(reader, grid, columns->gc, (struct gc_stretch){row->spelling, row->pos, row->pos, 0});
    if (row->kind != SITE_SOMATIC) {
        if (row->spelling == UNKNOWN)
            cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "a %s site needs a chrom and a pos",
                        SITE_KIND_NAMES[row->kind]);
        return;
    }
    if (columns->id != ABSENT)
        row->id = reader_id(reader, grid_text(grid, columns->id));
    if (columns->gene != ABSENT)
        row->gene = reader_label(reader, grid_text(grid, columns->gene));
    if (columns->alt_allele != ABSENT && row->spelling != UNKNOWN)
        row->alleles = reader_pair(reader, read_allele(grid, columns->ref_allele), ":",
                                   read_allele(grid, columns->alt_allele));
}

static struct copies read_karyotype(struct grid *grid, int column)
{
    struct span rest = grid_text(grid, column);
    const double major = grid_real_in(grid, column, span_cut(&rest, ':'), 0, MAX_COPIES);
    const double minor = grid_real_in(grid, column, span_cut(&rest, ':'), 0, MAX_COPIES);
    return copies_complete((struct copies){copies_fitted(major), copies_fitted(minor), UNKNOWN});
}

void read_context(struct grid *grid, const struct sample_columns *columns, struct reading *reading)
{
    if (columns->log_ratio != ABSENT)
        reading->log_ratio = read_log_ratio(grid, columns->log_ratio);
    if (columns->karyotype != ABSENT)
        reading_set_copies(reading, read_karyotype(grid, columns->karyotype));
    else if (columns->copies.major != ABSENT || columns->copies.total != ABSENT)
        reading_set_copies(reading, read_copies(grid, columns->copies));
    if (columns->normal_cn != ABSENT)
        reading->normal_cn = (int32_t)grid_count(grid, columns->normal_cn, MAX_COPIES);
    if (columns->error_rate != ABSENT) {
        const double rate = grid_real(grid, columns->error_rate, 0, 0.5);
        reading->error_rate = isnan(rate) ? DEFAULT_ERROR_RATE : (float)rate;
    }
}

void read_sites(struct reader *reader, struct grid *grid, const struct format *format)
{
    const struct column_names *names = format->dialect;
    struct owner_columns owner = columns_of_owner(
        reader, grid, or_else(names->tumour, COLUMN_TUMOUR), or_else(names->sample, COLUMN_SAMPLE));
    owner.purity = grid_column(grid, or_else(names->purity, COLUMN_PURITY));
    const struct site_columns site = find_site_columns(grid, format);
    const struct sample_columns sample = find_sample_columns(grid, names);
    note_unused(reader, grid, names);
    while (reader_next(reader, grid)) {
        struct row row = reader_row(reader, read_owner(reader, grid, &owner));
        if (!read_counts(grid, sample.counts, &row.reading)) {
            reader_set_aside(reader, FATE_NO_COUNTS);
            continue;
        }
        read_site(reader, grid, &site, &row);
        read_context(grid, &sample, &row.reading);
        reader_add_row(reader, &row);
    }
}
