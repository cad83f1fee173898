#include "data/dataset.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* A homozygous site shows three reads of another allele, a quarter of all, next to never. */
enum { HETEROZYGOUS_MIN_READS = 3, HETEROZYGOUS_MIN_SHARE = 4 };

/* Sequencing errors make up less than one read in this many. */
enum { ERROR_READS = 50 };

static clonal_status start_names(clonal_dataset *dataset)
{
    buffer_add(&dataset->ids, "", 1);
    const bool made = !dataset->ids.failed && names_intern(&dataset->labels, "", 0) == BLANK &&
                      names_intern(&dataset->labels, "S1", 2) == DEFAULT_SAMPLE;
    return made ? CLONAL_OK : CLONAL_ERROR_MEMORY;
}

clonal_status clonal_dataset_init(clonal_dataset **dataset, const clonal_model *model)
{
    if (is_null_output(dataset))
        return CLONAL_ERROR_ARGUMENT;
    *dataset = memory_zeroed(1, sizeof **dataset);
    if (!*dataset)
        return CLONAL_ERROR_MEMORY;
    clonal_status status = model_copy(model, &(*dataset)->model);
    if (status == CLONAL_OK)
        status = start_names(*dataset);
    if (status != CLONAL_OK) {
        clonal_dataset_finalize(*dataset);
        *dataset = NULL;
    }
    return status;
}

void clonal_dataset_finalize(clonal_dataset *dataset)
{
    if (!dataset)
        return;
    clonal_model_finalize(dataset->model);
    names_release(&dataset->labels);
    buffer_release(&dataset->ids);
    names_release(&dataset->notes);
    free(dataset->sources);
    free(dataset->tracks);
    free(dataset->rows);
    free(dataset->segments);
    free(dataset->gc);
    free(dataset->edges);
    free(dataset->spellings);
    free(dataset);
}

const char *clonal_dataset_dump(const clonal_dataset *dataset)
{
    if (is_null(dataset))
        return NULL;
    const char *text = dump_begin();
    dump_printf("dataset: %zu sources, %zu rows of counts, %zu segments\n", dataset->source_count,
                dataset->row_count, dataset->segment_count);
    for (size_t i = 0; i < dataset->source_count; i++) {
        const struct source *source = &dataset->sources[i];
        dump_printf("  %s: %s, %zu rows read, %zu samples\n", dataset_label(dataset, source->name),
                    source->format, source->read, source->tracks.end - source->tracks.first);
    }
    return text;
}

void dataset_roll_back(clonal_dataset *dataset, const clonal_dataset *earlier)
{
    names_truncate(&dataset->labels, earlier->labels.count);
    dataset->ids.size = earlier->ids.size;
    dataset->ids.failed = false;
    names_truncate(&dataset->notes, earlier->notes.count);
    dataset->source_count = earlier->source_count;
    dataset->track_count = earlier->track_count;
    dataset->row_count = earlier->row_count;
    dataset->segment_count = earlier->segment_count;
    dataset->gc_count = earlier->gc_count;
    dataset->edge_count = earlier->edge_count;
    dataset->spelling_count = earlier->spelling_count;
}

clonal_status note_add(struct names *notes, const char *key, const char *format, ...)
{
    char note[ERROR_MESSAGE_SIZE];
    const size_t start = (size_t)text_format(note, sizeof note, "%s", key) + 1;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(note + start, sizeof note - start, format, arguments);
    va_end(arguments);
    const size_t length = start + strlen(note + start);
    return names_intern(notes, note, length) < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK;
}

bool note_is(const struct names *notes, const char *key, const char *value)
{
    char note[ERROR_MESSAGE_SIZE];
    const int length = text_format(note, sizeof note, "%s%c%s", key, '\0', value);
    return (size_t)length < sizeof note && names_find(notes, note, (size_t)length) >= 0;
}

bool list_has(const char *list, const char *name)
{
    const size_t length = strlen(name);
    while (length > 0 && *list) {
        list += strspn(list, ", ");
        if (strncmp(list, name, length) == 0 && (list[length] == ',' || !list[length]))
            return true;
        list += strcspn(list, ",");
    }
    return false;
}

bool names_sample(const char *sample, const char *name, size_t length)
{
    const size_t size = strlen(sample);
    return size >= length && memcmp(sample + size - length, name, length) == 0 &&
           (size == length || sample[size - length - 1] == '_');
}

bool is_heterozygous(int32_t ref, int32_t alt)
{
    const int64_t fewer = ref < alt ? ref : alt;
    return fewer >= HETEROZYGOUS_MIN_READS && fewer * HETEROZYGOUS_MIN_SHARE >= (int64_t)ref + alt;
}

bool has_both_alleles(int32_t ref, int32_t alt)
{
    const int64_t fewer = ref < alt ? ref : alt;
    return fewer > 1 && fewer * ERROR_READS > (int64_t)ref + alt;
}

float depth_log_ratio(double tumour, double normal)
{
    /* Half a read removes the first-order bias of the log of a Poisson count. */
    return (float)log2((tumour + 0.5) / (normal + 0.5));
}
