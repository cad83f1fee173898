#include "fuzz/harness.h"

#include "data/study.h"

#include <fcntl.h>
#include <ftw.h>
#include <htslib/hts_log.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char scratch[] = "/tmp/clonal-fuzz-XXXXXX";
static int outer_folder = -1, inner_folder = -1;

void require(bool holds, const char *claim)
{
    if (holds)
        return;
    printf("expected %s; the latest error is: %s\n", claim, clonal_error_message());
    fflush(stdout);
    abort();
}

bool accepted(clonal_status status)
{
    require(status != CLONAL_ERROR_MEMORY, "no lack of memory");
    require(status >= 0 || *clonal_error_message(), "a message");
    return status >= 0;
}

struct part cut_part(struct part *rest, char delimiter)
{
    const struct part whole = *rest;
    const uint8_t *end = whole.size ? memchr(whole.bytes, delimiter, whole.size) : NULL;
    const size_t size = end ? (size_t)(end - whole.bytes) : whole.size;
    *rest = end ? (struct part){end + 1, whole.size - size - 1} : (struct part){0};
    return (struct part){whole.bytes, size};
}

bool part_starts(struct part part, const char *prefix)
{
    return part.size >= strlen(prefix) && memcmp(part.bytes, prefix, strlen(prefix)) == 0;
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *place)
{
    (void)about, (void)type, (void)place;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

/* Work is one level down, so that ".." is ours too. */
void enter_scratch(void)
{
    if (inner_folder < 0) {
        outer_folder = open(".", O_DIRECTORY);
        require(mkdtemp(scratch) && chdir(scratch) == 0 && mkdir("work", S_IRWXU) == 0, "a folder");
        inner_folder = open("work", O_DIRECTORY);
        atexit(remove_scratch);
        hts_set_log_level(HTS_LOG_OFF);
    }
    require(fchdir(inner_folder) == 0, "a scratch folder");
}

void leave_scratch(void)
{
    require(fchdir(outer_folder) == 0, "the way back");
}

void write_file(const char *name, struct part contents)
{
    unlink(name); /* Some file systems write a replaced file out at once. */
    FILE *file = fopen(name, "wb");
    require(file != NULL, "a scratch file");
    const bool whole = !contents.size || fwrite(contents.bytes, contents.size, 1, file) == 1;
    require(fclose(file) == 0 && whole, "room for a scratch file");
}

/* A copy to free, with no slashes. Settings and sample sheets name files, and a fuzzer must reach
 * none outside the scratch folder. */
static char *confined_copy(struct part part)
{
    char *copy = calloc(part.size + 1, 1);
    require(copy != NULL, "memory");
    for (size_t i = 0; i < part.size; i++)
        copy[i] = (char)(part.bytes[i] == '/' ? '|' : part.bytes[i]);
    return copy;
}

static void set_and_read_back(clonal_model *model, const char *name, const char *value)
{
    if (!accepted(clonal_model_set(model, name, value)))
        return;
    char *shown = strdup(clonal_model_get(model, name));
    require(clonal_model_set(model, name, shown) == CLONAL_OK, "a setting to take its own value");
    require(strcmp(shown, clonal_model_get(model, name)) == 0, "a setting to keep its value");
    free(shown);
}

clonal_model *model_from(struct part lines)
{
    clonal_model *model;
    require(clonal_model_init(&model) == CLONAL_OK, "a model");
    while (lines.size > 0) {
        struct part line = cut_part(&lines, '\n');
        char *name = confined_copy(cut_part(&line, '=')), *value = confined_copy(line);
        set_and_read_back(model, name, value);
        free(name);
        free(value);
    }
    return model;
}

/* A VCF names no files, and needs its slashes. Gzip has its own fuzzer, and BCF is htslib's. */
static void write_input(const char *name, struct part contents)
{
    if (part_starts(contents, "\x1f\x8b") || part_starts(contents, "BCF"))
        contents.size = 0;
    char *confined = confined_copy(contents);
    if (!part_starts(contents, "##fileformat=VCF"))
        contents.bytes = (const uint8_t *)confined;
    write_file(name, contents);
    free(confined);
}

static void check_sites(const struct sites *sites, size_t sample_count)
{
    for (size_t i = 0; i < sites->count * sample_count; i++) {
        const struct reading *r = &sites->reading[i];
        require(r->ref >= 0 && r->alt >= 0 && r->ref <= INT32_MAX - r->alt, "counts that add up");
        require(!isinf(r->log_ratio), "a finite log ratio");
        require(r->total_cn == UNKNOWN || (r->total_cn >= 0 && isfinite(r->total_cn)), "a total");
        require(r->minor_cn == UNKNOWN || (r->minor_cn >= 0 && r->minor_cn <= r->major_cn),
                "a minor copy number up to the major");
    }
}

/* What every reader promises, whatever its file held. */
static void check_study(const struct study *study)
{
    for (const struct tally *t = study->tallies; t < study->tallies + study->tally_count; t++) {
        size_t lines = 0;
        for (enum fate fate = FATE_USED; fate < FATE_COUNT; fate++)
            lines += t->lines[fate];
        require(lines == t->read, "every row to be used or set aside");
    }
    for (const struct tumour *t = study->tumours; t < study->tumours + study->tumour_count; t++) {
        for (size_t sample = 0; sample < t->sample_count; sample++)
            require(!(t->purity[sample] < 0 || t->purity[sample] > 1), "a purity from 0 to 1");
        check_sites(&t->somatic, t->sample_count);
        check_sites(&t->germline, t->sample_count);
        check_sites(&t->depth, t->sample_count);
    }
}

void join_every_way(const clonal_dataset *dataset)
{
    static const char *const TABLES[] = {"sites", "rows"};
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        clonal_table *table;
        if (accepted(clonal_dataset_table(dataset, TABLES[i], &table)))
            clonal_table_dump(table);
        clonal_table_finalize(table);
    }
    static const enum study_purpose PURPOSES[] = {STUDY_ONE_TUMOUR, STUDY_COHORT};
    for (size_t i = 0; i < COUNT_OF(PURPOSES); i++) {
        struct study study = {0};
        if (accepted(study_build(&study, dataset, PURPOSES[i]))) {
            check_study(&study);
            study_fingerprint(&study);
        }
        study_release(&study);
    }
    clonal_dataset_dump(dataset);
}

void read_inputs(struct part input)
{
    /* Short names, which a sample sheet can hit upon, and that of a pair. */
    static const char *const FILES[] = {"a", "b", "c_vs_a"};
    enter_scratch();
    clonal_model *model = model_from(cut_part(&input, '\f'));
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        count += input.bytes != NULL;
        write_input(FILES[i], cut_part(&input, '\f'));
    }

    clonal_dataset *dataset;
    if (accepted(clonal_dataset_init(&dataset, model))) {
        for (size_t i = 0; i < count; i++)
            accepted(clonal_dataset_read(dataset, FILES[i]));
        join_every_way(dataset);
    }
    clonal_dataset_finalize(dataset);
    clonal_model_dump(model);
    clonal_model_finalize(model);
    leave_scratch();
}
