/* Tables as tab-separated text. */
#include "base/memory.h"
#include "base/parallel.h"
#include "data/table.h"

#include <stdlib.h>
#include <string.h>

/* Threads format a batch of chunks, which is then written in order. */
enum { CHUNK_ROWS = 4096, BATCH_CHUNKS = 16, DUMP_ROWS = 10 };

struct chunk_batch {
    const clonal_table *table;
    size_t first_row;
    struct buffer chunks[BATCH_CHUNKS];
};

static void add_header(const clonal_table *table, struct buffer *out)
{
    for (size_t i = 0; i < table->column_count; i++) {
        buffer_add_escaped(out, table->columns[i].name, "");
        buffer_add(out, i + 1 < table->column_count ? "\t" : "\n", 1);
    }
}

/* A missing integer or text is an empty cell, and a missing real is NA. */
static void add_row(const clonal_table *table, size_t row, struct buffer *out)
{
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (column->type == CLONAL_TYPE_TEXT && column->codes[row] >= 0)
            buffer_add_escaped(out, names_text(&column->levels, column->codes[row]), "");
        char *const start = buffer_room(out, TEXT_NUMBER_SIZE + 1), *end = start;
        if (!start)
            return;
        if (column->type == CLONAL_TYPE_REAL)
            end = text_from_real(start, column->reals[row]);
        else if (column->type == CLONAL_TYPE_INTEGER && column->integers[row] != TABLE_MISSING)
            end = text_from_integer(start, column->integers[row]);
        *end++ = i + 1 < table->column_count ? '\t' : '\n';
        out->size += (size_t)(end - start);
    }
}

static clonal_status format_chunk(void *context, size_t chunk, size_t worker)
{
    (void)worker;
    struct chunk_batch *batch = context;
    struct buffer out = batch->chunks[chunk]; /* A copy, as neighbours share a cache line. */
    const size_t first = batch->first_row + chunk * CHUNK_ROWS;
    out.size = 0;
    if (first == 0)
        add_header(batch->table, &out);
    for (size_t row = first; row < first + CHUNK_ROWS && row < batch->table->row_count; row++)
        add_row(batch->table, row, &out);
    batch->chunks[chunk] = out;
    return buffer_status(&out);
}

clonal_status table_fill(const void *source, struct sink sink)
{
    const struct table_source *from = source;
    struct chunk_batch batch = {.table = from->table};
    clonal_status status = CLONAL_OK;
    for (size_t left = from->table->row_count / CHUNK_ROWS + 1; status == CLONAL_OK && left > 0;) {
        const size_t chunks = from->threads == 1 ? 1 : left < BATCH_CHUNKS ? left : BATCH_CHUNKS;
        status = parallel_for(from->threads, chunks, format_chunk, &batch);
        for (size_t i = 0; status == CLONAL_OK && i < chunks; i++)
            status = sink_write(sink, batch.chunks[i].bytes, batch.chunks[i].size);
        batch.first_row += chunks * CHUNK_ROWS;
        left -= chunks;
    }
    for (size_t i = 0; i < BATCH_CHUNKS; i++)
        buffer_release(&batch.chunks[i]);
    return status;
}

clonal_status clonal_table_write(const clonal_table *table, const char *path)
{
    if (is_null(table) || is_null(path))
        return CLONAL_ERROR_ARGUMENT;
    return file_fill(path, table_fill, &(struct table_source){table, 1});
}

const char *clonal_table_dump(const clonal_table *table)
{
    if (is_null(table))
        return NULL;
    struct buffer text = {0};
    add_header(table, &text);
    for (size_t row = 0; row < DUMP_ROWS && row < table->row_count; row++)
        add_row(table, row, &text);
    const char *dump = dump_begin();
    dump_printf("clonal_table: %zu rows, %zu columns\n%.*s%s", table->row_count,
                table->column_count, (int)text.size, text.bytes ? text.bytes : "",
                table->row_count > DUMP_ROWS ? "...\n" : "");
    buffer_release(&text);
    return dump;
}
