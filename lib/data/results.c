#include "data/results.h"

#include "base/folder.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "model/settings.h"

#include <stdlib.h>
#include <string.h>

clonal_table *summary_begin(const clonal_model *model, const char *scope)
{
    clonal_table *summary = table_begin("key:t value:t", 64);
    summary_add(summary, "version", "%s", clonal_version());
    for (size_t i = 0; i < clonal_setting_count(); i++) {
        if (!setting_applies(i, scope))
            continue;
        const char *name = clonal_setting_describe(i, "name");
        char key[64];
        text_format(key, sizeof key, "setting.%s", name);
        summary_add(summary, key, "%s", clonal_model_get(model, name));
    }
    return summary;
}

void summary_add(clonal_table *summary, const char *key, const char *format, ...)
{
    struct buffer value = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&value, format, arguments);
    va_end(arguments);
    if (summary && value.failed)
        summary->failed = true;
    table_put_text(summary, key);
    table_put_text(summary, value.bytes);
    buffer_release(&value);
}

void summary_add_real(clonal_table *summary, const char *key, const char *of, double value)
{
    char name[ERROR_MESSAGE_SIZE], number[TEXT_NUMBER_SIZE + 1];
    text_format(name, sizeof name, "%s%s%s", key, of ? "." : "", of ? of : "");
    *text_from_real(number, value) = '\0';
    summary_add(summary, name, "%s", number);
}

/* What follows the prefix in a warning's key; NULL for any other note. */
static const char *warning_code(const struct note *note)
{
    const size_t length = strlen(WARNING_PREFIX);
    return strncmp(note->key, WARNING_PREFIX, length) == 0 ? note->key + length : NULL;
}

void summary_add_notes(clonal_table *summary, const struct note *notes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        summary_add(summary, warning_code(&notes[i]) ? "warning" : notes[i].key, "%s",
                    notes[i].value);
}

clonal_table *warnings_begin(void)
{
    return table_begin("code:t sample_id:t message:t", 0);
}

void warnings_add(clonal_table *warnings, const struct note *notes, size_t count,
                  const char *const *samples)
{
    for (const struct note *note = notes; count-- > 0; note++) {
        if (!warning_code(note))
            continue;
        table_put_text(warnings, warning_code(note));
        table_put_text(warnings, note->sample == UNKNOWN ? NULL : samples[note->sample]);
        table_put_text(warnings, note->value);
    }
}

struct trace_point {
    int32_t stage;
    double objective;
};

enum { LONGEST_STAGE = 100 };

clonal_status trace_add(struct trace *trace, const char *stage, double objective)
{
    const int32_t number = names_intern(&trace->stages, stage, strnlen(stage, LONGEST_STAGE));
    if (number < 0 || memory_reserve(&trace->points, &trace->capacity, trace->count + 1,
                                     sizeof *trace->points) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    trace->points[trace->count++] = (struct trace_point){number, objective};
    return CLONAL_OK;
}

clonal_status trace_table(const struct trace *trace, clonal_table **table)
{
    clonal_table *rows = table_begin("step:i stage:t objective:r", trace->count);
    for (size_t i = 0; i < trace->count; i++) {
        table_put_integer(rows, (int64_t)i + 1);
        table_put_text(rows, names_text(&trace->stages, trace->points[i].stage));
        table_put_real(rows, trace->points[i].objective);
    }
    return table_finish(rows, table);
}

double trace_last_objective(const struct trace *trace)
{
    return trace->count ? trace->points[trace->count - 1].objective : NAN;
}

void trace_transfer(struct trace *trace, struct archive *archive)
{
    size_t count = trace->count;
    if (archive->loading)
        trace->count = 0;
    archive_length(archive, &count, sizeof(uint64_t) + sizeof(double));
    for (size_t i = 0; i < count && archive->status == CLONAL_OK; i++) {
        char stage[LONGEST_STAGE + 1] = "";
        double objective = 0;
        if (!archive->loading) {
            text_format(stage, sizeof stage, "%s",
                        names_text(&trace->stages, trace->points[i].stage));
            objective = trace->points[i].objective;
        }
        size_t length = strlen(stage);
        archive_size(archive, &length, 0, LONGEST_STAGE);
        archive_bytes(archive, stage, length);
        archive_bytes(archive, &objective, sizeof objective);
        if (archive->loading)
            archive_check(archive, trace_add(trace, stage, objective));
    }
}

void trace_release(struct trace *trace)
{
    names_release(&trace->stages);
    free(trace->points);
    *trace = (struct trace){0};
}

struct results results_begin(const char *folder, const char *job, size_t threads)
{
    struct results results = {.threads = threads};
    results.status = folder_open(&results.folder, folder, job);
    return results;
}

static void add(struct results *results, const char *file, clonal_status made, file_filler *fill,
                const void *source)
{
    if (results->status == CLONAL_OK)
        results->status = made < 0 ? made : folder_stage(results->folder, file, fill, source);
}

/* Threads make this many tables side by side. One thread keeps just one in memory. */
enum { MOST_AT_ONCE = 16 };

struct making {
    table_maker *make;
    void *source;
    size_t first;
    const char *names[MOST_AT_ONCE];
    clonal_table *tables[MOST_AT_ONCE];
};

static clonal_status make_table(void *context, size_t index, size_t worker)
{
    (void)worker;
    struct making *making = context;
    return making->make(making->source, making->first + index, &making->names[index],
                        &making->tables[index]);
}

void results_add_tables(struct results *results, table_maker *make, void *source, size_t first,
                        size_t end)
{
    const size_t most = results->threads == 1 ? 1 : MOST_AT_ONCE;
    for (; first < end && results->status == CLONAL_OK; first += most) {
        struct making making = {.make = make, .source = source, .first = first};
        const size_t count = end - first < most ? end - first : most;
        results->status = parallel_for(results->threads, count, make_table, &making);
        for (size_t i = 0; i < count; i++) {
            char file[64];
            text_format(file, sizeof file, "%s.tsv", making.names[i] ? making.names[i] : "");
            add(results, file, CLONAL_OK, table_fill,
                &(struct table_source){making.tables[i], results->threads});
            clonal_table_finalize(making.tables[i]);
        }
    }
}

void results_reserve_table(struct results *results, const char *name)
{
    char file[64];
    text_format(file, sizeof file, "%s.tsv", name);
    if (results->status == CLONAL_OK)
        results->status = folder_reserve(results->folder, file);
}

void results_add_file(struct results *results, const char *file, clonal_status made,
                      const void *bytes, size_t size)
{
    add(results, file, made, fill_with_bytes, &(struct bytes){bytes, size});
}

clonal_status results_publish(struct results *results)
{
    if (results->status == CLONAL_OK)
        results->status = folder_publish(results->folder);
    folder_close(results->folder);
    results->folder = NULL;
    return results->status;
}

clonal_status clonal_folder_prepare(const char *path)
{
    if (is_null(path))
        return CLONAL_ERROR_ARGUMENT;
    struct folder *folder;
    const clonal_status status = folder_open(&folder, path, "check");
    folder_close(folder);
    return status;
}
