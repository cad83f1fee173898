/* The mutations.tsv of one tumour's fit, ours or PyClone-VI's, as input for a cohort. Its cell
 * fractions have allowed for purity and copy number, so they are used and its counts are not. */
#include "io/formats.h"

/* A result that names no tumour takes the name of its folder, or of its file if that is renamed. */
static int32_t name_from_path(struct reader *reader, const struct grid *grid)
{
    if (grid->table)
        return reader->source.name;
    if (strcmp(dataset_label(reader->dataset, reader->source.stem), "mutations") != 0)
        return reader->source.stem;
    const char *path = reader->cursor.name, *end = strrchr(path, '/');
    if (!end)
        return reader->source.stem;
    const char *slash = memrchr(path, '/', (size_t)(end - path)),
               *folder = slash ? slash + 1 : path;
    return reader_label(reader, (struct span){folder, (size_t)(end - folder)});
}

/* Cluster numbers mean nothing outside their own fit, so two fits cannot be one tumour. */
static void check_unique(struct reader *reader, int32_t name)
{
    const clonal_dataset *dataset = reader->dataset;
    for (size_t i = 0; i < reader->source.tracks.first; i++) {
        const struct source *other = &dataset->sources[dataset->tracks[i].source];
        if (dataset->tracks[i].tumour == name && other->format == reader->source.format &&
            other->name != reader->source.name)
            cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT,
                        "this and %s would both be tumour '%s': name them in a sample sheet "
                        "(columns tumour_id and file)",
                        dataset_label(dataset, other->name), dataset_label(dataset, name));
    }
}

/* Undoes the escape that kept a gene such as +8q from running in a spreadsheet. */
static int32_t read_gene(struct reader *reader, struct span gene)
{
    static const char *const escapes[][2] = {
        {"%2B", "+"}, {"%2D", "-"}, {"%3D", "="}, {"%40", "@"}};
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        if (span_starts(gene, escapes[i][0])) {
            const size_t skipped = strlen(escapes[i][0]);
            return reader_pair(reader, span_of(escapes[i][1]), "",
                               (struct span){gene.text + skipped, gene.length - skipped});
        }
    return reader_label(reader, gene);
}

static void read_fit(struct reader *reader, struct grid *grid, const struct format *format)
{
    (void)format;
    struct owner_columns owner = columns_of_owner(reader, grid, COLUMN_TUMOUR, COLUMN_SAMPLE);
    owner.purity = ABSENT;
    const int id = grid_column(grid, "mutation_id"), gene = grid_column(grid, COLUMN_GENE);
    const int cluster = grid_column(grid, "cluster_id");
    const int prevalence = grid_column(grid, "cellular_prevalence");
    while (reader_next(reader, grid)) {
        struct row row = reader_row(reader, read_owner(reader, grid, &owner));
        const double fraction = grid_real(grid, prevalence, 0, MAX_CELL_FRACTION);
        if (isnan(fraction)) {
            reader_set_aside(reader, FATE_NO_VALUE);
            continue;
        }
        row.id = reader_id(reader, grid_text(grid, id));
        row.gene = read_gene(reader, grid_text(grid, gene));
        row.clone = reader_label(reader, grid_text(grid, cluster));
        reader_set_fraction(reader, fraction, &row);
        reader_add_row(reader, &row);
    }
    if (reader->listed || owner.track == UNKNOWN ||
        reader->dataset->tracks[owner.track].tumour != BLANK)
        return;
    reader->cursor.line = 0;
    const int32_t name = name_from_path(reader, grid);
    check_unique(reader, name);
    for (size_t i = reader->source.tracks.first; i < reader->source.tracks.end; i++)
        reader->dataset->tracks[i].tumour = name;
}

const struct format fit_formats[] = {
    {"fit",
     {"mutation_id", "sample_id", "cluster_id", "cellular_prevalence"},
     ROLE_SOMATIC,
     0,
     read_fit,
     NULL},
    {0}};
