/* The public ways into a dataset, and the start and end of every source. */
#include "io/formats.h"
#include "io/gc.h"
#include "io/vcf/vcf.h"

#include <sys/stat.h>

static struct reader reader_begin(clonal_dataset *dataset, const char *name, const char *unit)
{
    struct reader reader = {.dataset = dataset,
                            .settings = model_settings(dataset->model),
                            .cursor = {name, unit, 0, CLONAL_OK}};
    const char *slash = strrchr(name, '/'), *base = slash ? slash + 1 : name;
    /* Not reader_label, as a path need not be UTF-8. */
    reader.source =
        (struct source){.name = names_intern(&dataset->labels, name, strlen(name)),
                        .stem = names_intern(&dataset->labels, base, strcspn(base, ".")),
                        .rows = {dataset->row_count, dataset->row_count},
                        .segments = {dataset->segment_count, dataset->segment_count},
                        .tracks = {dataset->track_count, dataset->track_count},
                        .spellings = {dataset->spelling_count, dataset->spelling_count}};
    if (reader.source.name < 0 || reader.source.stem < 0)
        reader.cursor.status = CLONAL_ERROR_MEMORY;
    return reader;
}

/* A sheet's sample renames a file's only sample, or picks one from several. */
static void apply_sheet(struct reader *reader, const struct track *given)
{
    const struct range range = reader->source.tracks;
    bool found = given->sample == BLANK || range.end - range.first <= 1;
    for (size_t i = range.first; i < range.end; i++) {
        struct track *track = &reader->dataset->tracks[i];
        if (given->sample != BLANK && range.end - range.first == 1)
            track->sample = given->sample;
        track->unwanted = given->sample != BLANK && track->sample != given->sample;
        found |= !track->unwanted;
        track->tumour = given->tumour != BLANK ? given->tumour : track->tumour;
        track->group = given->group != BLANK ? given->group : track->group;
        track->sex = given->sex != SEX_AUTO ? given->sex : track->sex;
        track->purity = isnan(given->purity) ? track->purity : given->purity;
        track->ploidy = isnan(given->ploidy) ? track->ploidy : given->ploidy;
        track->time = isnan(given->time) ? track->time : given->time;
        track->estimated &= isnan(given->purity);
    }
    if (!found)
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT, "none of its samples is named '%s'",
                    dataset_label(reader->dataset, given->sample));
}

/* Only counts at every SNP are taken of the normal as a matter of course, so only there does a
 * name alone make a sample the normal. A VCF has settled the matter for itself. */
static void mark_normals(const struct reader *reader)
{
    const struct source *source = &reader->source;
    if (!*reader->settings->normal && !(source->traits & TRAIT_UNGENOTYPED))
        return;
    for (size_t i = source->tracks.first; i < source->tracks.end; i++) {
        struct track *track = &reader->dataset->tracks[i];
        const int32_t name = track->sample != BLANK ? track->sample : source->stem;
        track->normal = source->role != ROLE_DESCRIPTION &&
                        reader_is_normal(reader, dataset_label(reader->dataset, name));
    }
}

/* The word before the last PAIR_MARK in a name or a path, or an empty text. */
static struct span tumour_of_pair(const char *text)
{
    const char *mark = NULL;
    for (const char *at = strstr(text, PAIR_MARK); at; at = strstr(at + 1, PAIR_MARK))
        mark = at;
    const char *start = mark;
    while (start && start > text && start[-1] != '/')
        start--;
    return mark ? (struct span){start, (size_t)(mark - start)} : span_of("");
}

/* A file's lone sample may be called only TUMOR, or nothing, where its path names the pair. */
static void find_pair(struct reader *reader)
{
    const struct source *source = &reader->source;
    if (source->tracks.end - source->tracks.first != 1 || source->role == ROLE_DESCRIPTION)
        return;
    struct track *track = &reader->dataset->tracks[source->tracks.first];
    const struct span name = reader_text(reader, track->sample);
    const bool generic = name.length == 0 || span_is(name, "TUMOR|TUMOUR");
    const struct span pair = tumour_of_pair(generic ? reader->cursor.name : name.text);
    if (pair.length > 0 && span_is_utf8(pair))
        track->pair = reader_pair(reader, pair, "", span_of("")); /* A copy: labels may move. */
}

static clonal_status reader_finish(struct reader *reader, const struct track *given)
{
    clonal_dataset *dataset = reader->dataset;
    struct source *source = &reader->source;
    reader->cursor.line = 0;
    if (source->role == ROLE_SOMATIC && reader->somatic_rows == 0 &&
        source->rows.end > source->rows.first)
        source->role = ROLE_GERMLINE;
    if (!given || given->sample == BLANK)
        find_pair(reader);
    if (given)
        apply_sheet(reader, given);
    if (cursor_check(&reader->cursor, CLONAL_OK) &&
        cursor_check(&reader->cursor, memory_reserve(&dataset->sources, &dataset->source_capacity,
                                                     dataset->source_count + 1, sizeof *source))) {
        mark_normals(reader);
        dataset->sources[dataset->source_count++] = *source;
    }
    names_release(&reader->tracks);
    names_release(&reader->contigs);
    buffer_release(&reader->scratch);
    return reader->cursor.status;
}

static void read_grid(struct reader *reader, struct grid grid)
{
    grid.cursor = &reader->cursor;
    const struct format *format = detect_format(reader, &grid);
    if (format) {
        reader->source.format = format->name;
        reader->source.role = format->role;
        reader->source.traits = format->traits;
        format->read(reader, &grid, format);
    }
    grid_release(&grid);
}

static clonal_status read_file(clonal_dataset *dataset, const char *path, const struct track *given)
{
    struct reader reader =
        reader_begin(dataset, strcmp(path, "-") == 0 ? "standard input" : path, "line");
    reader.listed = given != NULL;
    struct stream stream = {0};
    if (reader.cursor.status == CLONAL_OK && stream_open(&stream, &reader.cursor, path)) {
        const struct span head = stream_peek(&stream);
        if (span_starts(head, "BCF\2"))
            read_bcf(&reader, &stream);
        else if (span_starts(head, "##fileformat=VCF") || span_starts(head, "#CHROM\tPOS\tID\tREF"))
            read_vcf(&reader, &stream);
        else if (is_wig(head))
            read_wig(&reader, &stream);
        else
            read_grid(&reader, (struct grid){.stream = &stream});
    }
    stream_close(&stream);
    return reader_finish(&reader, given);
}

clonal_status read_path(clonal_dataset *dataset, const char *path, const struct track *given)
{
    struct stat about;
    if (strcmp(path, "-") == 0 || stat(path, &about) != 0 || !S_ISDIR(about.st_mode))
        return read_file(dataset, path, given);
    struct buffer inner = {0};
    buffer_printf(&inner, "%s%smutations.tsv", path, path[strlen(path) - 1] == '/' ? "" : "/");
    const clonal_status status =
        inner.failed ? CLONAL_ERROR_MEMORY : read_file(dataset, inner.bytes, given);
    buffer_release(&inner);
    return status;
}

clonal_status clonal_dataset_read(clonal_dataset *dataset, const char *path)
{
    if (is_null(dataset) || is_null(path))
        return CLONAL_ERROR_ARGUMENT;
    const clonal_dataset earlier = *dataset;
    const clonal_status status = read_path(dataset, path, NULL);
    if (status != CLONAL_OK)
        dataset_roll_back(dataset, &earlier);
    return status;
}

clonal_status clonal_dataset_add_table(clonal_dataset *dataset, const clonal_table *table)
{
    if (is_null(dataset) || is_null(table))
        return CLONAL_ERROR_ARGUMENT;
    const clonal_dataset earlier = *dataset;
    char name[TEXT_NUMBER_SIZE];
    text_format(name, sizeof name, "table %zu", dataset->source_count + 1);
    struct reader reader = reader_begin(dataset, name, "row");
    if (table->row_count >= UINT32_MAX)
        cursor_fail(&reader.cursor, CLONAL_ERROR_LIMIT, "the count of rows passes its limit");
    if (reader.cursor.status == CLONAL_OK)
        read_grid(&reader, (struct grid){.table = table});
    const clonal_status status = reader_finish(&reader, NULL);
    if (status != CLONAL_OK)
        dataset_roll_back(dataset, &earlier);
    return status;
}
