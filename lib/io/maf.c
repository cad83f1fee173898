/* The Mutation Annotation Format, as GDC, cBioPortal and vcf2maf write it. */
#include "io/formats.h"

/* The classes that leave a protein as it was. Any other counts, so that a new one is not lost. */
#define SILENT_CLASSES "Silent|Intron|IGR|3'UTR|5'UTR|3'Flank|5'Flank|RNA|lincRNA|Splice_Region"

/* The first three fields of a barcode, as in TCGA-AB-3009, name the patient. */
enum { TCGA_PATIENT_LENGTH = 12 };

struct layout {
    struct owner_columns owner;
    struct count_columns counts;
    int gene, contig, position, reference, first_allele, second_allele, effect, status, filter;
    int normal_depth;
};

static struct layout find_layout(struct reader *reader, struct grid *grid)
{
    return (struct layout){
        .owner = columns_of_owner(reader, grid, COLUMN_TUMOUR, "Tumor_Sample_Barcode"),
        .counts = {grid_column(grid, COLUMN_REF "|i_t_ref_count|tumor_ref_count"),
                   grid_column(grid, COLUMN_ALT "|i_t_alt_count|tumor_alt_count"),
                   grid_column(grid, "t_depth|depth")},
        .gene = grid_column(grid, "Hugo_Symbol"),
        .contig = grid_column(grid, COLUMN_CONTIG),
        .position = grid_column(grid, "Start_Position|" COLUMN_POSITION),
        .reference = grid_column(grid, "Reference_Allele"),
        .first_allele = grid_column(grid, "Tumor_Seq_Allele1"),
        .second_allele = grid_column(grid, "Tumor_Seq_Allele2"),
        .effect = grid_column(grid, "Variant_Classification"),
        .status = grid_column(grid, "Mutation_Status"),
        .filter = grid_column(grid, "FILTER"),
        .normal_depth = grid_column(grid, "n_depth|n_ref_count")};
}

/* cBioPortal writes -1 for a count that it does not have. */
static bool has_counts(struct grid *grid, const struct layout *layout, struct reading *reading)
{
    return grid_real(grid, layout->counts.alt, -1, MAX_READS) != -1 &&
           grid_real(grid, layout->counts.ref, -1, MAX_READS) != -1 &&
           read_counts(grid, layout->counts, reading);
}

static enum fate judge(const struct reader *reader, struct grid *grid, const struct layout *layout,
                       struct reading *reading)
{
    const struct span filter = grid_text(grid, layout->filter);
    if (reader->settings->filter == FILTER_PASS && filter.length > 0 && !span_is(filter, "PASS"))
        return FATE_FAILED_FILTER;
    if (span_is(grid_text(grid, layout->status), "Germline|LOH|Wildtype"))
        return FATE_NOT_SOMATIC;
    return has_counts(grid, layout, reading) ? FATE_USED : FATE_NO_COUNTS;
}

static void read_mutation(struct reader *reader, struct grid *grid, const struct layout *layout,
                          struct row *row)
{
    read_place(reader, grid, layout->contig, layout->position, row);
    const struct span reference = grid_text(grid, layout->reference);
    struct span variant = grid_text(grid, layout->second_allele);
    if (variant.length == 0 || span_equals(variant, reference))
        variant = grid_text(grid, layout->first_allele);
    if (row->spelling != UNKNOWN && variant.length > 0)
        row->alleles = reader_pair(reader, reference, ":", variant);
    const struct span first = grid_text(grid, layout->first_allele);
    if (first.length > 0 && !span_equals(first, reference) && !span_equals(first, variant))
        row->reading.ref = reads_without_variant(
            row->reading.ref, row->reading.alt,
            (int32_t)fmax(grid_real(grid, layout->counts.depth, -1, MAX_READS), 0));
    row->uncalled = row->alleles != BLANK && span_is(grid_text(grid, layout->status), "UNCALLED");
    row_set_normal_depth(row, grid_real(grid, layout->normal_depth, -1, INFINITY));
    const bool silent = span_is(grid_text(grid, layout->effect), SILENT_CLASSES);
    const struct span gene = grid_text(grid, layout->gene);
    reader_set_gene(reader, span_is(gene, "Unknown") ? span_of("") : gene, silent, row);
}

static void name_tcga_patients(struct reader *reader)
{
    for (size_t i = reader->source.tracks.first; i < reader->source.tracks.end; i++) {
        struct track *track = &reader->dataset->tracks[i];
        const struct span barcode = reader_text(reader, track->sample);
        if (track->tumour != BLANK || !span_starts(barcode, "TCGA-") ||
            barcode.length < TCGA_PATIENT_LENGTH)
            continue;
        char patient[TCGA_PATIENT_LENGTH]; /* A copy, as interning moves the labels. */
        memcpy(patient, barcode.text, sizeof patient);
        track->tumour = reader_label(reader, (struct span){patient, sizeof patient});
    }
}

static void read_maf(struct reader *reader, struct grid *grid, const struct format *format)
{
    struct layout layout = find_layout(reader, grid);
    if (layout.counts.alt == ABSENT ||
        (layout.counts.ref == ABSENT && layout.counts.depth == ABSENT))
        cursor_fail(grid->cursor, CLONAL_ERROR_INPUT,
                    "this %s has no read counts: it needs the column t_alt_count, with t_ref_count "
                    "or t_depth",
                    format->name);
    while (reader_next(reader, grid)) {
        struct row row = reader_row(reader, read_owner(reader, grid, &layout.owner));
        const enum fate fate = judge(reader, grid, &layout, &row.reading);
        if (fate != FATE_USED) {
            reader_set_aside(reader, fate);
            continue;
        }
        read_mutation(reader, grid, &layout, &row);
        reader_add_row(reader, &row);
    }
    name_tcga_patients(reader);
}

const struct format maf_formats[] = {
    {"MAF",
     {"Hugo_Symbol|Variant_Classification", "Tumor_Sample_Barcode"},
     ROLE_SOMATIC,
     TRAIT_MANY_PATIENTS,
     read_maf,
     NULL},
    {0}};
