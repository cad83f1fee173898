#include "data/name_list.h"

#include "base/memory.h"
#include "data/table.h"
#include "model/settings.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* A list of every human gene, with a paragraph about each, is smaller. */
enum { MAX_FILE_SIZE = 1 << 26 };

static const char *const HEADINGS[] = {"mutation_id", "gene", "sample_id", "Hugo_Symbol", "sample"};
static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static bool is_heading(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(HEADINGS); i++)
        if (strlen(HEADINGS[i]) == length && strncasecmp(HEADINGS[i], name, length) == 0)
            return true;
    return false;
}

static clonal_status add(struct names *names, const char *name, size_t length)
{
    while (length > 0 && strchr(" \"", *name))
        name++, length--;
    while (length > 0 && strchr(" \"", name[length - 1]))
        length--;
    if (length == 0 || *name == '#' || (names->count == 0 && is_heading(name, length)))
        return CLONAL_OK;
    return names_intern(names, name, length) < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK;
}

/* Adds the first field of each item, where any of `ends` ends an item. */
static clonal_status add_items(struct names *names, const char *text, const char *ends)
{
    clonal_status status = CLONAL_OK;
    while (status == CLONAL_OK && *text) {
        const size_t length = strcspn(text, ends);
        status = add(names, text, strcspn(text, memchr(text, '\t', length) ? "\t" : ",;\r\n"));
        text += length + strspn(text + length, ends);
    }
    return status;
}

static clonal_status add_file(struct names *names, const char *path)
{
    struct buffer file = {0};
    clonal_status status = file_read(path, MAX_FILE_SIZE, &file);
    if (status == CLONAL_OK && file.size > 0 && memchr(file.bytes, '\0', file.size))
        status = error_raise(CLONAL_ERROR_INPUT, "%s: a list of names must be plain text", path);
    if (status == CLONAL_OK && file.size > 0)
        status = add_items(names, file.bytes + strspn(file.bytes, BYTE_ORDER_MARK), "\r\n");
    buffer_release(&file);
    return status;
}

static clonal_status add_table(struct names *names, const clonal_table *table, const char *setting)
{
    const struct column *column = table->columns;
    for (size_t i = COUNT_OF(HEADINGS); i-- > 0;)
        for (size_t j = 0; j < table->column_count; j++)
            if (strcmp(table->columns[j].name, HEADINGS[i]) == 0)
                column = &table->columns[j];
    if (table->column_count == 0 || column->type == CLONAL_TYPE_REAL)
        return error_raise(CLONAL_ERROR_INPUT, "the table for '%s' has no column of names",
                           setting);
    clonal_status status = CLONAL_OK;
    for (size_t row = 0; status == CLONAL_OK && row < table->row_count; row++) {
        char number[TEXT_NUMBER_SIZE];
        if (column->type == CLONAL_TYPE_TEXT && column->codes[row] >= 0)
            status = add(names, names_text(&column->levels, column->codes[row]),
                         names_length(&column->levels, column->codes[row]));
        else if (column->type == CLONAL_TYPE_INTEGER && column->integers[row] != TABLE_MISSING)
            status = add(names, number,
                         (size_t)(text_from_integer(number, column->integers[row]) - number));
    }
    return status;
}

clonal_status name_list_read(const clonal_model *model, const char *setting, struct names *names)
{
    const clonal_table *table = model_table(model, setting);
    const char *value = clonal_model_get(model, setting);
    if (table)
        return add_table(names, table, setting);
    struct stat about;
    return stat(value, &about) == 0 && !S_ISDIR(about.st_mode) ? add_file(names, value)
                                                               : add_items(names, value, ",;\r\n");
}

int32_t name_list_find(const struct names *names, const char *name, struct buffer *scratch)
{
    const int32_t found = names_find(names, name, strlen(name));
    if (found >= 0 || !*name)
        return found;
    scratch->size = 0;
    buffer_add_escaped(scratch, name, "");
    return scratch->failed ? -1 : names_find(names, scratch->bytes, scratch->size);
}
