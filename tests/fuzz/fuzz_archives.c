/* Checkpoints and saved priors.
 *
 * An input picks a job and a moment of its run, and then patches the file that was saved there. So
 * it starts from a sound file, and keeps its worth when a method changes. The size and the checksum
 * are mended, and whatever loads is stepped and asked for its tables.
 */
#include "base/file.h"
#include "base/memory.h"
#include "base/rng.h"
#include "fuzz/harness.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

enum { MOST_MOMENTS = 256, STEPS_AFTER = 3, LARGEST_FILE = 1 << 20 };

/* Of the layout in lib/base/archive.c. */
enum { HEADER_SIZE = 32, SIZE_OFFSET = 24, CHECKSUM_SIZE = 4 };

/* The bytes before the first patch, and those of a patch before its contents. */
enum { CHOICES = 3, PREFIX = 3 };

enum kind { SAMPLER, COHORT, PRIOR, VERSION_1 };

struct recipe {
    enum kind kind;
    const char *settings, *table; /* For version 1, the name of the stored files. */
};

struct job {
    enum kind kind;
    clonal_model *model;
    clonal_dataset *dataset;
    size_t moments;
    struct buffer saved[MOST_MOMENTS];
};

#define TUMOUR "max-clones=3\nclone-count=2\nsample-count=2\n"
static const struct recipe RECIPES[] = {
    {SAMPLER, TUMOUR "snp-count=20\nmutation-count=6\nmethod=paper\nsweeps=3", "sites"},
    {SAMPLER, "scenario=hetfhmm\nsnp-count=40\nmax-clones=2\nchains=independent", "sites"},
    {SAMPLER, "max-clones=2\nclone-count=2\nsnp-count=150\nmutation-count=0", "sites"},
    {SAMPLER, TUMOUR "snp-count=0\nmutation-count=12", "pyclone"},
    {SAMPLER, "max-clones=2\nclone-count=2\nsnp-count=150\nmutation-count=12", "sites"},
    {COHORT, "scenario=hintra-b\ntumour-count=4\nmethod=paper", "sites"},
    {COHORT, "scenario=cohort\ntumour-count=4\ngene-count=5\nmost-genes=4\ntrials=4", "sites"},
    {COHORT,
     "scenario=hintra-chain\ntumour-count=1\nchain-length=6\ndelta=0.25\nexact-genes=3\ntrials=1",
     "sites"},
    {PRIOR, "scenario=cohort\ntumour-count=4\ngene-count=5\nmost-genes=4\ntrials=4", "sites"},
    {PRIOR, "scenario=hintra-b\ntumour-count=4\nmethod=paper", "sites"},
    {VERSION_1, "method=best", "somatic"},
    {VERSION_1, "method=best", "joint"},
    {VERSION_1, "method=best", "related"},
    {VERSION_1, "clones=2\nchains=independent", "independent"},
    {VERSION_1, "method=paper\nmax-clones=3\nsweeps=10", "hetfhmm"},
};

static void must(clonal_status status)
{
    require(status >= 0, "a sound job to run");
}

static void keep_moment(struct job *job)
{
    if (job->moments < MOST_MOMENTS)
        must(file_read("saved", LARGEST_FILE, &job->saved[job->moments++]));
}

static void record_sampler(struct job *job)
{
    clonal_sampler *sampler;
    must(clonal_sampler_init(&sampler, job->model, job->dataset));
    for (clonal_status status = CLONAL_CONTINUE;; must(status = clonal_sampler_step(sampler))) {
        must(clonal_sampler_save(sampler, "saved"));
        keep_moment(job);
        if (status == CLONAL_OK)
            break;
    }
    clonal_sampler_finalize(sampler);
}

static void record_cohort(struct job *job)
{
    clonal_cohort *cohort;
    must(clonal_cohort_init(&cohort, job->model, job->dataset));
    for (clonal_status status = CLONAL_CONTINUE;; must(status = clonal_cohort_step(cohort))) {
        if (job->kind == COHORT || status == CLONAL_OK) {
            must((job->kind == PRIOR ? clonal_cohort_save_prior : clonal_cohort_save)(cohort,
                                                                                      "saved"));
            keep_moment(job);
        }
        if (status == CLONAL_OK)
            break;
    }
    clonal_cohort_finalize(cohort);
    if (job->kind == PRIOR)
        must(clonal_model_set(job->model, "prior", "patched"));
}

static void recall(struct job *job, struct recipe recipe)
{
    static const char *const MOMENTS[] = {"", "-finished", "-driven", "-edited"};
    char path[256];
    job->kind = SAMPLER;
    job->model =
        model_from((struct part){(const uint8_t *)recipe.settings, strlen(recipe.settings)});
    text_format(path, sizeof path, "tests/stored/version-1/%s.tsv.gz", recipe.table);
    must(clonal_dataset_init(&job->dataset, job->model));
    must(clonal_dataset_read(job->dataset, path));
    for (; job->moments < COUNT_OF(MOMENTS); job->moments++) {
        text_format(path, sizeof path, "tests/stored/version-1/%s%s.checkpoint", recipe.table,
                    MOMENTS[job->moments]);
        must(file_read(path, LARGEST_FILE, &job->saved[job->moments]));
    }
}

static void record(struct job *job, struct recipe recipe)
{
    clonal_simulation *simulation;
    clonal_table *table;
    job->kind = recipe.kind;
    job->model =
        model_from((struct part){(const uint8_t *)recipe.settings, strlen(recipe.settings)});
    must(clonal_simulation_init(&simulation, job->model));
    must(clonal_simulation_table(simulation, recipe.table, &table));
    must(clonal_dataset_init(&job->dataset, job->model));
    must(clonal_dataset_add_table(job->dataset, table));
    clonal_table_finalize(table);
    clonal_simulation_finalize(simulation);
    (job->kind == SAMPLER ? record_sampler : record_cohort)(job);
}

/* A patch is two bytes of offset, a byte of action, and up to eight bytes to put there. It
 * overwrites, inserts or deletes. */
static void apply_patch(struct buffer *file, struct part *patches)
{
    enum { OVERWRITE_BELOW = 224, INSERT_BELOW = 240 };
    const size_t offset = (patches->bytes[0] | (size_t)patches->bytes[1] << 8) % file->size;
    const uint8_t action = patches->bytes[2], *bytes = patches->bytes + PREFIX;
    size_t length = 1 + action % 8;
    length = length < patches->size - PREFIX ? length : patches->size - PREFIX;
    *patches = (struct part){bytes + length, patches->size - PREFIX - length};

    require(buffer_room(file, length) != NULL, "memory");
    char *place = file->bytes + offset;
    if (action < OVERWRITE_BELOW) {
        memcpy(place, bytes, length);
    } else if (action < INSERT_BELOW) {
        memmove(place + length, place, file->size - offset);
        memcpy(place, bytes, length);
        file->size += length;
    } else if (offset >= HEADER_SIZE && offset + length <= file->size) {
        file->size -= length;
        memmove(place, place + length, file->size - offset);
    }
}

static void write_patched(const struct buffer *saved, struct part patches)
{
    struct buffer file = {0};
    buffer_add(&file, saved->bytes, saved->size - CHECKSUM_SIZE);
    while (patches.size > PREFIX)
        apply_patch(&file, &patches);
    const uint64_t size = file.size - HEADER_SIZE;
    memcpy(file.bytes + SIZE_OFFSET, &size, sizeof size);
    const uint32_t sum = (uint32_t)crc32_z(0, (const uint8_t *)file.bytes, file.size);
    buffer_add(&file, &sum, CHECKSUM_SIZE);
    write_file("patched", (struct part){(const uint8_t *)file.bytes, file.size});
    buffer_release(&file);
}

static void drop_table(clonal_status made, clonal_table **table)
{
    accepted(made);
    clonal_table_finalize(*table);
}

static void use_sampler(const struct job *job, size_t steps, bool halves)
{
    clonal_sampler *sampler;
    clonal_table *table;
    const char *text;
    if (!accepted(clonal_sampler_resume(&sampler, job->model, job->dataset, "patched")))
        return;
    if (halves && accepted(clonal_sampler_gibbs_sweep(sampler)))
        accepted(clonal_sampler_eg_update(sampler));
    while (steps-- > 0 && accepted(clonal_sampler_step(sampler)))
        clonal_sampler_dump(sampler);
    for (size_t i = 0; (text = clonal_sampler_table_name(sampler, i)); i++)
        drop_table(clonal_sampler_table(sampler, text, &table), &table);
    accepted(clonal_sampler_tree(sampler, "newick", &text));
    clonal_sampler_finalize(sampler);
}

static void use_cohort(const struct job *job, size_t steps, bool halves)
{
    clonal_cohort *cohort;
    clonal_table *table;
    const char *name;
    if (!accepted(job->kind == PRIOR
                      ? clonal_cohort_init(&cohort, job->model, job->dataset)
                      : clonal_cohort_resume(&cohort, job->model, job->dataset, "patched")))
        return;
    if (halves && accepted(clonal_cohort_e_step(cohort)))
        accepted(clonal_cohort_m_step(cohort));
    while (steps-- > 0 && accepted(clonal_cohort_step(cohort)))
        clonal_cohort_dump(cohort);
    for (size_t i = 0; (name = clonal_cohort_table_name(cohort, i)); i++)
        drop_table(clonal_cohort_table(cohort, name, &table), &table);
    drop_table(clonal_cohort_predict(cohort, (const char *[]){"G1"}, 1, &table), &table);
    clonal_cohort_finalize(cohort);
}

/* The first three bytes are the job, the moment, and what to do after loading. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct job jobs[COUNT_OF(RECIPES)];
    if (size < CHOICES)
        return 0;
    struct job *job = &jobs[data[0] % COUNT_OF(jobs)];
    if (job->moments == 0 && RECIPES[job - jobs].kind == VERSION_1)
        recall(job, RECIPES[job - jobs]);
    enter_scratch();
    if (job->moments == 0)
        record(job, RECIPES[job - jobs]);
    write_patched(&job->saved[data[1] % job->moments],
                  (struct part){data + CHOICES, size - CHOICES});
    (job->kind == SAMPLER ? use_sampler : use_cohort)(job, data[2] / 2 % (STEPS_AFTER + 1),
                                                      data[2] % 2);
    leave_scratch();
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Blind changes seldom make a number that passes a file's bounds, so most changes put in a first
 * patch of a small byte or an extreme real. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static const double REALS[] = {0,   1,       -1,       DBL_TRUE_MIN, 1e-300,
                                   1e9, DBL_MAX, -DBL_MAX, INFINITY,     -INFINITY};
    struct rng rng = rng_seeded(seed, 0);
    if (size < CHOICES || size + PREFIX + sizeof(double) > max_size || rng_below(&rng, 4) == 0)
        return LLVMFuzzerMutate(data, size, max_size);

    const size_t length = rng_below(&rng, 2) ? sizeof(double) : 1;
    const size_t kept = rng_below(&rng, 2) ? size - CHOICES : 0;
    /* Offsets of every scale: a file's counts and stages come early, and its arrays late. */
    const size_t offset = HEADER_SIZE + rng_below(&rng, (size_t)64 << rng_below(&rng, 10));
    uint8_t *patch = data + CHOICES;
    memmove(patch + PREFIX + length, patch, kept);
    patch[0] = (uint8_t)offset;
    patch[1] = (uint8_t)(offset >> 8);
    patch[2] = (uint8_t)(length - 1);
    if (length == 1)
        patch[PREFIX] = (uint8_t)rng_below(&rng, 8);
    else
        memcpy(patch + PREFIX, &REALS[rng_below(&rng, COUNT_OF(REALS))], length);
    return CHOICES + PREFIX + length + kept;
}
