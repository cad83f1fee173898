/* The tables beside a clonal-fit's mutations.tsv: solutions.tsv for the tumour's trees and their
 * weights, and events.tsv for its doublings and its gains and losses of named regions. */
#include "io/trees.h"

#include <sys/stat.h>

static const char MUTATIONS[] = "mutations.tsv";

struct folder_reader {
    struct fit_folder *folder;
    struct reader *reader;
    int32_t track;
    uint32_t line; /* An event's row counts as a further line of the source. */
};

typedef void table_reader(struct folder_reader *from, struct grid *grid);

static bool is_file(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode);
}

static void read_sibling(struct folder_reader *from, const char *name, table_reader *read)
{
    struct reader *reader = from->reader;
    const struct cursor own = reader->cursor;
    struct buffer path = {0};
    buffer_add(&path, own.name, strlen(own.name) - strlen(MUTATIONS));
    buffer_add_text(&path, name);
    if (cursor_check(&reader->cursor, buffer_status(&path)) && is_file(path.bytes)) {
        struct stream stream = {0};
        struct grid grid = {.cursor = &reader->cursor, .stream = &stream};
        struct span header;
        reader->cursor = (struct cursor){path.bytes, own.unit, 0, CLONAL_OK};
        if (stream_open(&stream, &reader->cursor, path.bytes) && stream_line(&stream, &header) &&
            grid_try_header(&grid, header, '\t'))
            read(from, &grid);
        grid_release(&grid);
        stream_close(&stream);
        reader->cursor = (struct cursor){own.name, own.unit, own.line, reader->cursor.status};
    }
    buffer_release(&path);
}

/* Only the solutions of the first fit share its clones' numbers. Independent chains have no tree.
 */
static void read_solutions(struct folder_reader *from, struct grid *grid)
{
    struct reader *reader = from->reader;
    const int solution = grid_require(grid, "solution"), fit = grid_column(grid, "fit|solution");
    const int clone = grid_require(grid, "clone"), parent = grid_require(grid, "parent");
    const int sample = grid_require(grid, "sample_id"), apart = grid_require(grid, "independent");
    const int probability = grid_column(grid, "tree_probability");
    int32_t first_sample = UNKNOWN;
    while (grid_next(grid)) {
        const int32_t label = reader_label(reader, grid_text(grid, sample));
        first_sample = first_sample == UNKNOWN ? label : first_sample;
        if (label != first_sample || grid_count(grid, fit, INT32_MAX) != 1 ||
            grid_count(grid, apart, 1) == 1 || grid_count(grid, clone, INT32_MAX) < 1)
            continue;
        const double weight = grid_real(grid, probability, 0, 2);
        struct clone_edge edge = {.value = isnan(weight) ? 1 : (float)weight};
        edge.tree = reader_label(reader, grid_text(grid, solution));
        edge.clone = reader_label(reader, grid_text(grid, clone));
        if (grid_count(grid, parent, INT32_MAX) > 0)
            edge.parent = reader_label(reader, grid_text(grid, parent));
        reader_add_edge(reader, from->track, edge);
        from->folder->has_tree = true;
    }
}

static struct timed_event *find_event(const struct fit_folder *folder, int32_t clone)
{
    for (size_t i = 0; i < folder->event_count; i++)
        if (folder->events[i].clone == clone)
            return &folder->events[i];
    return NULL;
}

struct event_columns {
    int clone, kind, contig, start, end, time, low, high, regions;
};

static struct event_columns columns_of_events(struct grid *grid)
{
    return (struct event_columns){grid_require(grid, "clone"),    grid_require(grid, "kind"),
                                  grid_require(grid, "chrom"),    grid_require(grid, "start"),
                                  grid_require(grid, "end"),      grid_require(grid, "time"),
                                  grid_require(grid, "time_low"), grid_require(grid, "time_high"),
                                  grid_require(grid, "regions")};
}

static struct timed_event read_event(struct reader *reader, struct grid *grid,
                                     const struct event_columns *columns)
{
    const double interval_in_sds = 3.92;
    struct timed_event event = {.clone = reader_label(reader, grid_text(grid, columns->clone))};
    if (!span_is(grid_text(grid, columns->kind), "doubling"))
        event.contig = reader_label(reader, grid_text(grid, columns->contig));
    event.start = grid_real(grid, columns->start, 0, INFINITY);
    event.end = grid_real(grid, columns->end, 0, INFINITY);
    event.time = grid_real(grid, columns->time, 0, 1);
    event.error = (grid_real(grid, columns->high, 0, 1) - grid_real(grid, columns->low, 0, 1)) /
                  interval_in_sds;
    event.gains = event.contig != BLANK;
    return event;
}

static void find_timed_events(struct folder_reader *from, struct grid *grid)
{
    struct fit_folder *folder = from->folder;
    const struct event_columns columns = columns_of_events(grid);
    while (grid_next(grid)) {
        const struct timed_event event = read_event(from->reader, grid, &columns);
        if (event.contig != BLANK && (!span_is(grid_text(grid, columns.kind), "gain") ||
                                      grid_text(grid, columns.regions).length == 0))
            continue;
        struct timed_event *known = find_event(folder, event.clone);
        if (known && known->contig != BLANK && event.contig == BLANK)
            *known = event;
        else if (known && known->contig != BLANK)
            known->gains++;
        else if (!known &&
                 cursor_check(grid->cursor, memory_reserve(&folder->events, &folder->event_capacity,
                                                           folder->event_count + 1, sizeof event)))
            folder->events[folder->event_count++] = event;
    }
}

void reader_time_row(struct reader *reader, const struct timed_event *event, struct row *row,
                     double before)
{
    const char *id = reader->dataset->ids.bytes + row->id;
    const double usual = isnan(event->time) ? 0.5 : event->time;
    row->clone = reader_pair(reader, span_of(id), "/", span_of("timed"));
    reader_add_edge(reader, row->track,
                    (struct clone_edge){BLANK, row->clone, event->clone,
                                        isnan(before) ? EDGE_UNTIMED : EDGE_TIMED,
                                        (float)(isnan(before) ? usual : before)});
}

const struct timed_event *fit_folder_event(const struct fit_folder *folder, int32_t clone)
{
    const struct timed_event *event = find_event(folder, clone);
    return event && event->gains <= 1 ? event : NULL;
}

/* As a mutation of a gene such as WGD or 8q_gain. */
static void add_event(struct folder_reader *from, const struct timed_event *event, int32_t gene,
                      bool is_gain)
{
    struct reader *reader = from->reader;
    struct row row = reader_row(reader, from->track);
    char id[ERROR_MESSAGE_SIZE];
    text_format(id, sizeof id, "%s:%s:%u", dataset_label(reader->dataset, gene),
                dataset_label(reader->dataset, event->clone), row.line - 1);
    row.id = reader_id(reader, span_of(id));
    row.gene = gene;
    row.clone = event->clone;
    row.event = true;
    const struct timed_event *other = fit_folder_event(from->folder, event->clone);
    const bool is_other = event->contig == BLANK || (other && other->contig != BLANK && is_gain);
    if (other && !is_other) {
        const double error = fmax(hypot(event->error, other->error), 0.01);
        reader_time_row(reader, other, &row,
                        erfc((event->time - other->time) / error / sqrt(2)) / 2);
    }
    row.line = ++from->line;
    reader->source.read++;
    reader_set_fraction(reader, 1, &row);
    reader_add_row(reader, &row);
}

static void add_events(struct folder_reader *from, struct grid *grid)
{
    struct reader *reader = from->reader;
    const struct event_columns columns = columns_of_events(grid);
    while (grid_next(grid)) {
        const struct timed_event event = read_event(reader, grid, &columns);
        const struct span kind = grid_text(grid, columns.kind);
        if (event.contig == BLANK)
            add_event(from, &event, reader_label(reader, span_of("WGD")), false);
        for (struct span rest = grid_text(grid, columns.regions);
             event.contig != BLANK && rest.length > 0;) {
            const int32_t region = reader_gene(reader, span_cut(&rest, ';'));
            add_event(from, &event, reader_pair(reader, reader_text(reader, region), "_", kind),
                      span_is(kind, "gain"));
        }
    }
}

void fit_folder_read(struct fit_folder *folder, struct reader *reader, int32_t track)
{
    const char *path = reader->cursor.name, *slash = strrchr(path, '/');
    /* Far past the last line of mutations.tsv. */
    struct folder_reader from = {folder, reader, track, UINT32_MAX / 2};
    /* The paper's method takes cell fractions alone. */
    if (strcmp(slash ? slash + 1 : path, MUTATIONS) != 0 ||
        reader->settings->method == METHOD_PAPER)
        return;
    read_sibling(&from, "solutions.tsv", read_solutions);
    if (!folder->has_tree)
        return;
    read_sibling(&from, "events.tsv", find_timed_events);
    read_sibling(&from, "events.tsv", add_events);
}
