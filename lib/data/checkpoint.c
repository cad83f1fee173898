#include "data/checkpoint.h"

#include "base/names.h"
#include "model/settings.h"

#include <math.h>
#include <string.h>

/* The cosine between unrelated studies' sketches has an SD of 1/16, so this is 8 SDs. */
enum { SKETCH_SIZE = 256 };
static const double SIMILAR_COSINE = 0.5;

static uint64_t hash_reading(uint64_t hash, const struct reading *r)
{
    const double values[] = {r->ref,      r->alt,      r->log_ratio, r->error_rate,
                             r->major_cn, r->minor_cn, r->total_cn,  r->normal_cn};
    return hash_bytes(hash, values, sizeof values);
}

static uint64_t hash_sites(uint64_t hash, const struct sites *sites, size_t samples)
{
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = &sites->site[i];
        const int64_t fields[] = {site->pos, site->contig, site->gene, site->clone, site->kind};
        hash = hash_text(hash_bytes(hash, fields, sizeof fields), site->id);
        for (size_t s = 0; s < samples; s++)
            hash = hash_reading(hash, &sites->reading[i * samples + s]);
    }
    return sites->gc ? hash_bytes(hash, sites->gc, sites->count * sizeof *sites->gc) : hash;
}

uint64_t study_fingerprint(const struct study *study)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < study->gene_count; i++)
        hash = hash_text(hash, study->genes[i]);
    for (size_t i = 0; i < study->contig_count; i++)
        hash = hash_text(hash, study->contigs[i].name);
    for (const struct tumour *t = study->tumours; t < study->tumours + study->tumour_count; t++) {
        hash = hash_bytes(hash_text(hash_text(hash, t->name), t->group), &t->male, sizeof t->male);
        for (size_t s = 0; s < t->sample_count; s++)
            hash = hash_bytes(hash_text(hash, t->samples[s]),
                              (double[]){t->purity[s], t->ploidy[s]}, 2 * sizeof(double));
        hash = hash_sites(hash, &t->germline, t->sample_count);
        hash = hash_sites(hash, &t->somatic, t->sample_count);
        hash = hash_sites(hash, &t->depth, t->sample_count);
        if (t->edge_count > 0)
            hash = hash_bytes(hash, t->edges, t->edge_count * sizeof *t->edges);
    }
    return hash;
}

/* A count sketch (Charikar et al. 2002) of the variant reads by sample and position. Cosines
 * between sketches estimate the share of readings that two studies have in common, and no reading
 * can be recovered from one. Stored files hold these sums, so the recipe never changes. */
static void sketch_sites(const struct tumour *tumour, const struct sites *sites, double *sketch)
{
    for (size_t s = 0; s < tumour->sample_count; s++) {
        const uint64_t sample = hash_text(hash_text(0, tumour->name), tumour->samples[s]);
        for (size_t i = 0; i < sites->count; i++) {
            const struct site *site = &sites->site[i];
            const int64_t key[] = {site->contig == UNKNOWN ? 0 : site->pos,
                                   sites->reading[i * tumour->sample_count + s].alt};
            const uint64_t hash = hash_bytes(sample, key, sizeof key);
            if (key[1] > 0)
                sketch[(hash >> 1) % SKETCH_SIZE] += hash & 1 ? 1 : -1;
        }
    }
}

static bool transfer_sketch(const struct study *study, struct archive *archive)
{
    double own[SKETCH_SIZE] = {0}, stored[SKETCH_SIZE];
    for (const struct tumour *t = study->tumours; t < study->tumours + study->tumour_count; t++) {
        sketch_sites(t, &t->germline, own);
        sketch_sites(t, &t->somatic, own);
    }
    memcpy(stored, own, sizeof own);
    archive_reals(archive, stored, SKETCH_SIZE, INT32_MIN, INT32_MAX);
    double shared = 0, own_squares = 0, stored_squares = 0;
    for (size_t i = 0; i < SKETCH_SIZE; i++) {
        shared += own[i] * stored[i];
        own_squares += own[i] * own[i];
        stored_squares += stored[i] * stored[i];
    }
    return shared > SIMILAR_COSINE * sqrt(own_squares * stored_squares) ||
           own_squares + stored_squares == 0;
}

static bool transfer_hash(uint64_t own, struct archive *archive)
{
    uint64_t stored = own;
    archive_bytes(archive, &stored, sizeof stored);
    return stored == own;
}

static bool transfer_name(const char *own, struct archive *archive)
{
    struct pool pool = {0};
    const char *stored = own;
    archive_text(archive, &stored, &pool);
    const bool same = strcmp(stored, own) == 0;
    pool_release(&pool);
    return same;
}

/* Only those that the host gave, so that a release may add a setting or change a default. */
static void save_settings(const struct run_input *input, struct archive *archive)
{
    for (size_t i = 0; i < clonal_setting_count(); i++) {
        const char *name = clonal_setting_describe(i, "name");
        const char *value = model_given(input->model, i);
        if (value && setting_shapes_results(i, input->scope)) {
            archive_text(archive, &name, NULL);
            archive_text(archive, &value, NULL);
        }
    }
    archive_text(archive, &(const char *){""}, NULL);
}

static void refuse_setting(const char *name, struct archive *archive)
{
    if (archive->status == CLONAL_OK)
        archive->status =
            error_raise(CLONAL_ERROR_INPUT,
                        "%s: this checkpoint was made from other data or settings: %s differs",
                        archive->path, name);
}

static void check_settings(const struct run_input *input, struct archive *archive)
{
    struct pool pool = {0};
    const size_t count = clonal_setting_count();
    const char **stored = POOL_ARRAY(&pool, const char *, count), *name = "", *value = "";
    while (archive_check(archive, pool_status(&pool)) && *archive_text(archive, &name, &pool)) {
        archive_text(archive, &value, &pool);
        for (size_t i = 0; i < count; i++)
            if (strcmp(clonal_setting_describe(i, "name"), name) == 0)
                stored[i] = value;
    }
    for (size_t i = 0; archive->status == CLONAL_OK && i < count; i++)
        if (setting_shapes_results(i, input->scope) &&
            !model_has_value(input->model, i,
                             stored[i] ? stored[i] : clonal_setting_describe(i, "default")))
            refuse_setting(clonal_setting_describe(i, "name"), archive);
    pool_release(&pool);
}

enum input_match checkpoint_transfer_input(const struct run_input *input, struct archive *archive)
{
    const bool same_release = transfer_name(clonal_version(), archive);
    (archive->loading ? check_settings : save_settings)(input, archive);
    const bool same_other =
        transfer_hash(hash_bytes(0, input->other.start, input->other.size), archive);
    const bool same = transfer_hash(study_fingerprint(input->study), archive);
    const bool similar = transfer_sketch(input->study, archive);
    if (same && same_other)
        return INPUT_SAME;
    return similar && same_other && !same_release ? INPUT_SIMILAR : checkpoint_refuse(archive);
}

bool checkpoint_transfer_engine(const char *name, uint32_t version, struct archive *archive)
{
    const bool same_name = transfer_name(name, archive);
    return transfer_hash(version, archive) && same_name && version > 0 &&
           archive->status == CLONAL_OK;
}

enum input_match checkpoint_refuse(struct archive *archive)
{
    if (archive->status == CLONAL_OK)
        archive->status =
            error_raise(CLONAL_ERROR_INPUT,
                        "%s: this checkpoint was made from other data or settings", archive->path);
    return INPUT_OTHER;
}
