#include "data/version_1.h"

#include "base/names.h"
#include "model/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The defaults of release 1.0.0 that have changed since. */
static const struct {
    const char *key, *value;
} OLD_DEFAULTS[] = {{"max-clones", "60"}, {"exact-genes", "7"}};

static const char *old_default(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(OLD_DEFAULTS); i++)
        if (strcmp(OLD_DEFAULTS[i].key, clonal_setting_describe(index, "name")) == 0)
            return OLD_DEFAULTS[i].value;
    return clonal_setting_describe(index, "default");
}

/* A sum over the job's own settings, `method` and `seed`, where they are not at their defaults. */
static uint64_t hash_settings(const clonal_model *model, const char *scope)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < clonal_setting_count(); i++) {
        const char *name = clonal_setting_describe(i, "name"), *value = model_given(model, i);
        const bool counts = !strcmp(clonal_setting_describe(i, "scope"), scope) ||
                            !strcmp(name, "method") || !strcmp(name, "seed");
        if (!counts || !value || model_has_value(model, i, old_default(i)))
            continue;
        const uint64_t key = hash_bytes(0, name, strlen(name));
        double number;
        sum += strcmp(clonal_setting_describe(i, "type"), "text") != 0 &&
                       text_to_real(value, strlen(value), &number)
                   ? hash_bytes(key, &number, sizeof number)
                   : hash_bytes(key, value, strlen(value));
    }
    return sum;
}

struct old_reading {
    int32_t ref, alt;
    float log_ratio, error_rate;
    int16_t major_cn, minor_cn, total_cn, normal_cn;
};

/* Each allele's copies were rounded. */
static struct old_reading old_reading(const struct reading *r)
{
    const int16_t major = (int16_t)lroundf(r->major_cn), minor = (int16_t)lroundf(r->minor_cn);
    const int16_t total =
        (int16_t)(major >= 0 && minor >= 0 ? major + minor : lroundf(r->total_cn));
    return (struct old_reading){r->ref, r->alt, r->log_ratio, r->error_rate,
                                major,  minor,  total,        (int16_t)r->normal_cn};
}

struct hasher {
    uint64_t hash;
    const size_t *order;
    int32_t *contigs; /* The number of each, among those that have read counts. */
    double purity;    /* The setting, which stood in for each sample's that was not given. */
    struct buffer values;
};

static size_t sample_at(const struct hasher *hasher, size_t place)
{
    return hasher->order ? hasher->order[place] : place;
}

static void hash_values(struct hasher *hasher)
{
    hasher->hash = hash_bytes(hasher->hash, hasher->values.bytes, hasher->values.size);
    hasher->values.size = 0;
}

static void hash_sites(struct hasher *hasher, const struct sites *sites, size_t samples)
{
    const uint64_t count = sites->count;
    hasher->hash = hash_bytes(hasher->hash, &count, sizeof count);
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = &sites->site[i];
        const int32_t contig = site->contig == UNKNOWN ? UNKNOWN : hasher->contigs[site->contig];
        const int32_t fields[] = {(int32_t)site->pos, contig, site->gene, site->clone,
                                  (int32_t)site->kind};
        hasher->hash = hash_text(hash_bytes(hasher->hash, fields, sizeof fields), site->id);
        for (size_t s = 0; s < samples; s++) {
            const struct old_reading reading =
                old_reading(&sites->reading[i * samples + sample_at(hasher, s)]);
            buffer_add(&hasher->values, &reading, sizeof reading);
        }
    }
    hash_values(hasher);
}

static void hash_tumour(struct hasher *hasher, const struct tumour *tumour)
{
    hasher->hash = hash_text(hash_text(hasher->hash, tumour->name), tumour->group);
    hasher->hash = hash_bytes(hasher->hash, &tumour->male, sizeof tumour->male);
    for (size_t s = 0; s < tumour->sample_count; s++) {
        const double *given = &tumour->purity[sample_at(hasher, s)];
        hasher->hash = hash_text(hasher->hash, tumour->samples[sample_at(hasher, s)]);
        buffer_add(&hasher->values, isnan(*given) && hasher->purity > 0 ? &hasher->purity : given,
                   sizeof(double));
    }
    hash_values(hasher);
    hash_sites(hasher, &tumour->germline, tumour->sample_count);
    hash_sites(hasher, &tumour->somatic, tumour->sample_count);
}

static void hash_study(struct hasher *hasher, const struct study *study)
{
    for (size_t i = 0; i < study->gene_count; i++)
        hasher->hash = hash_text(hasher->hash, study->genes[i]);
    for (size_t i = 0, counted = 0; i < study->contig_count; i++)
        if (study->contigs[i].counted) {
            hasher->hash = hash_text(hasher->hash, study->contigs[i].name);
            hasher->contigs[i] = (int32_t)counted++;
        }
    for (size_t i = 0; i < study->tumour_count; i++)
        hash_tumour(hasher, &study->tumours[i]);
}

/* Even in a plain table, a man's X and rows with only a log ratio are now read otherwise. */
static bool is_read_as_before(const struct study *study)
{
    bool same = true;
    for (size_t i = 0; i < study->tally_count; i++)
        same &= strcmp(study->tallies[i].format, "counts") == 0;
    for (size_t i = 0; i < study->tumour_count; i++)
        same &= !study->tumours[i].male && study->tumours[i].depth.count == 0;
    return same;
}

enum input_match version_1_check_input(const struct run_input *input, const size_t *order,
                                       struct archive *archive)
{
    const struct study *study = input->study;
    struct hasher hasher = {.order = order,
                            .contigs = memory_zeroed(study->contig_count, sizeof(int32_t)),
                            .purity = model_settings(input->model)->purity};
    if (hasher.contigs)
        hash_study(&hasher, study);
    archive_check(archive, hasher.contigs ? CLONAL_OK : CLONAL_ERROR_MEMORY);
    free(hasher.contigs);
    archive_check(archive, buffer_status(&hasher.values));
    buffer_release(&hasher.values);
    uint64_t hash = hasher.hash ^ hash_settings(input->model, input->scope);
    if (strcmp(input->scope, "cohort") == 0)
        hash = hash_bytes(hash, input->other.start, input->other.size);
    if (hash == archive->fingerprint)
        return INPUT_SAME;
    return is_read_as_before(study) ? checkpoint_refuse(archive) : INPUT_SIMILAR;
}
