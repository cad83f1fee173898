/* The mutations.tsv of one tumour's fit, ours or PyClone-VI's, as input for a cohort. Our result
 * folder gives its trees too. Otherwise its cell fractions are used, and not its counts, as they
 * have allowed for purity and copy number. */
#include "io/trees.h"

#include <stdlib.h>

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

struct layout {
    struct owner_columns owner;
    int id, gene, cluster, prevalence, contig, position, class, early, driver;
    struct fit_folder folder;
    bool has_drivers;
};

/* Whether the row's early_probability is about this event. */
static bool covers(struct reader *reader, struct grid *grid, const struct layout *layout,
                   const struct timed_event *event)
{
    const double position = grid_real(grid, layout->position, 0, INFINITY);
    return event->contig == BLANK ||
           (reader_label(reader, grid_text(grid, layout->contig)) == event->contig &&
            position >= event->start && position <= event->end);
}

static void read_row(struct reader *reader, struct grid *grid, struct layout *layout)
{
    struct row row = reader_row(reader, read_owner(reader, grid, &layout->owner));
    const double fraction = grid_real(grid, layout->prevalence, 0, MAX_CELL_FRACTION);
    const struct span class = grid_text(grid, layout->class);
    if (isnan(fraction) || (class.length > 0 && !span_is(class, "clone"))) {
        reader_set_aside(reader, isnan(fraction) ? FATE_NO_VALUE : FATE_NO_CLONE);
        return;
    }
    row.id = reader_id(reader, grid_text(grid, layout->id));
    row.gene = reader_gene(reader, grid_text(grid, layout->gene));
    row.clone = reader_label(reader, grid_text(grid, layout->cluster));
    row.passenger = grid_count(grid, layout->driver, 1) == 0;
    layout->has_drivers |= !row.passenger;
    const struct timed_event *event = fit_folder_event(&layout->folder, row.clone);
    if (event && row.gene != BLANK)
        reader_time_row(reader, event, &row,
                        covers(reader, grid, layout, event) ? grid_real(grid, layout->early, 0, 1)
                                                            : NAN);
    reader_set_fraction(reader, fraction, &row);
    reader_add_row(reader, &row);
}

/* The drivers that the fit was given are the cohort's too, unless the settings choose others. */
static void settle_drivers(const struct reader *reader, bool has_drivers)
{
    const struct settings *settings = reader->settings;
    if (has_drivers && !*settings->genes && !*settings->gene_file && !*settings->drivers)
        return;
    for (size_t i = reader->source.rows.first; i < reader->source.rows.end; i++)
        reader->dataset->rows[i].passenger = false;
}

static void read_fit(struct reader *reader, struct grid *grid, const struct format *format)
{
    (void)format;
    const bool ours =
        grid_find(grid, "copy_number") != ABSENT && grid_find(grid, "outlier") != ABSENT;
    struct layout layout = {.owner = columns_of_owner(reader, grid, COLUMN_TUMOUR, COLUMN_SAMPLE),
                            .id = grid_column(grid, "mutation_id"),
                            .gene = grid_column(grid, COLUMN_GENE),
                            .cluster = grid_column(grid, "cluster_id"),
                            .prevalence = grid_column(grid, "cellular_prevalence"),
                            .contig = grid_column(grid, "chrom"),
                            .position = grid_column(grid, "pos"),
                            .class = ours ? grid_column(grid, "class") : ABSENT,
                            .early = grid_column(grid, "early_probability"),
                            .driver = ours ? grid_column(grid, "driver") : ABSENT};
    layout.owner.purity = ABSENT;
    for (bool first = true; reader_next(reader, grid); first = false) {
        if (first && ours && !grid->table)
            fit_folder_read(&layout.folder, reader, read_owner(reader, grid, &layout.owner));
        read_row(reader, grid, &layout);
    }
    free(layout.folder.events);
    settle_drivers(reader, layout.has_drivers);
    if (reader->listed || layout.owner.track == UNKNOWN ||
        reader->dataset->tracks[layout.owner.track].tumour != BLANK)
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
