/* The saved prior and the checkpoint. docs/methods-cohort.md lists their fields. */
#include "base/file.h"
#include "hintra/version_1.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* Raise this when the same state would resume to other bytes. */
enum { ENGINE_VERSION = 2 };

static const double MAX_COUNT = 1e9; /* Of tumours, as evidence or support. */

static bool is_good(const struct archive *archive)
{
    return archive->status == CLONAL_OK;
}

/* Loading interns each item in turn, so a repeat is damage. */
static bool check_number(struct archive *archive, int32_t number, size_t wanted)
{
    archive_check(archive, number < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK);
    return archive_require(archive, (size_t)number == wanted);
}

/* The text loaded lasts until `scratch` changes. */
static const char *transfer_text(struct archive *archive, const char *text, struct buffer *scratch)
{
    size_t length = archive->loading ? 0 : strlen(text);
    archive_length(archive, &length, 1);
    scratch->size = 0;
    char *room = buffer_room(scratch, length);
    if (!archive_check(archive, buffer_status(scratch)) || !room)
        return "";
    if (!archive->loading)
        memcpy(room, text, length);
    archive_bytes(archive, room, length);
    room[length] = '\0';
    return room;
}

static void transfer_genes(struct names *genes, struct archive *archive, struct buffer *scratch)
{
    size_t count = genes->count;
    archive_length(archive, &count, sizeof(uint64_t));
    for (size_t i = 0; i < count && is_good(archive); i++) {
        const char *name =
            transfer_text(archive, i < genes->count ? names_text(genes, (int32_t)i) : "", scratch);
        if (archive->loading)
            check_number(archive, names_intern(genes, name, strlen(name)), i);
    }
}

/* Numbers from 0 to `high`: the index-th key of `keys` when saving. Returns their count. */
static size_t transfer_key(struct archive *archive, const struct names *keys, size_t index,
                           int32_t *key, int32_t shortest, int32_t longest, int32_t high)
{
    int32_t length = 0;
    if (index < keys->count) {
        length = (int32_t)(names_length(keys, (int32_t)index) / sizeof *key);
        memcpy(key, names_text(keys, (int32_t)index), (size_t)length * sizeof *key);
    }
    archive_integers(archive, &length, 1, shortest, longest);
    archive_integers(archive, key, (size_t)length, 0, high);
    return (size_t)length;
}

static void transfer_hyperparameters(double *values, struct archive *archive)
{
    for (size_t i = 0; i < HYPERPARAMETERS; i++)
        archive_reals(archive, &values[i], 1, i < TUNED ? DBL_MIN : 0, HYPER_GRIDS[i].most);
}

static void transfer_terms(struct prior *prior, struct archive *archive)
{
    size_t count = prior->terms.count;
    archive_flag(archive, &prior->paper);
    archive_reals(archive, &prior->unseen, 1, -MAX_WEIGHT, MAX_WEIGHT);
    archive_length(archive, &count, sizeof(double));
    for (size_t i = 0; i < count && is_good(archive); i++) {
        int32_t key[MAX_TERM_LENGTH];
        const size_t length =
            transfer_key(archive, &prior->terms, i, key, 2, MAX_TERM_LENGTH, INT32_MAX);
        double weight = i < prior->terms.count ? prior->weights[i] : 0;
        archive_reals(archive, &weight, 1, -MAX_WEIGHT, MAX_WEIGHT);
        if (archive->loading && archive_require(archive, key[0] < TERM_KINDS))
            check_number(archive, prior_intern(prior, key, length, weight), i);
    }
}

static void transfer_tally(struct factor_tally *tally, size_t genes, struct archive *archive)
{
    size_t sets = tally->sets.count, gains = tally->gains.count;
    archive_length(archive, &sets, sizeof(double));
    for (size_t i = 0; i < sets && is_good(archive); i++) {
        struct gene_set set;
        set.count =
            transfer_key(archive, &tally->sets, i, set.gene, 0, MAX_GENES, (int32_t)genes - 1);
        if (!archive->loading || check_number(archive, tally_intern_set(tally, &set), i))
            archive_reals(archive, &tally->support[i].expected, 1, 0, MAX_COUNT);
    }
    archive_length(archive, &gains, sizeof(double));
    for (size_t i = 0; i < gains && is_good(archive); i++) {
        struct gain gain = archive->loading ? (struct gain){0} : tally_gain(tally, i);
        archive_integers(archive, &gain.set, 1, 0, (int32_t)sets - 1);
        archive_integers(archive, &gain.gene, 1, 0, (int32_t)genes - 1);
        if (!archive->loading || check_number(archive, tally_intern_gain(tally, gain), i))
            archive_reals(archive, &tally->evidence[i].expected, 1, 0,
                          tally->support[gain.set].expected);
    }
}

static void transfer_prior(void *object, struct archive *archive)
{
    clonal_cohort *cohort = object;
    struct buffer scratch = {0};
    size_t count = cohort->group_count;
    archive_size(archive, &count, 1, MAX_GROUPS);
    if (archive->loading)
        cohort->groups = POOL_ARRAY(&cohort->pool, struct group, count);
    for (size_t g = 0; g < count && archive_check(archive, pool_status(&cohort->pool)); g++) {
        struct group *group = &cohort->groups[g];
        struct learned *learned = &group->learned;
        const char *name = transfer_text(archive, group->name ? group->name : "", &scratch);
        if (archive->loading) {
            group->name = *name ? pool_copy_text(&cohort->pool, name) : NULL;
            group->applied = true;
            cohort->group_count++;
        }
        transfer_hyperparameters(learned->hyperparameters, archive);
        transfer_genes(&learned->genes, archive, &scratch);
        transfer_terms(&learned->prior, archive);
        archive_require(archive, learned->prior.paper == cohort->groups->learned.prior.paper);
        group->applied_terms = archive->loading ? learned->prior.terms.count : 0;
        transfer_tally(&learned->tally, learned->genes.count, archive);
        if (archive->version == 1 && is_good(archive))
            archive_check(archive, version_1_migrate_prior(&learned->prior));
    }
    archive_check(archive, pool_status(&cohort->pool));
    buffer_release(&scratch);
}

/* The file is kept as it was, since the new tumours will add their genes and terms. */
static void load_prior(void *object, struct archive *archive)
{
    clonal_cohort *cohort = object;
    buffer_add(&cohort->given_prior, archive->data.bytes, archive->data.size + sizeof(uint32_t));
    archive_check(archive, buffer_status(&cohort->given_prior));
    transfer_prior(cohort, archive);
}

clonal_status cohort_load_prior(clonal_cohort *cohort)
{
    return archive_load(cohort->settings->prior, ARCHIVE_PRIOR, load_prior, cohort);
}

clonal_status cohort_encode_prior(clonal_cohort *cohort, struct buffer *bytes)
{
    if (cohort->groups->applied) {
        buffer_add(bytes, cohort->given_prior.bytes, cohort->given_prior.size);
        return buffer_status(bytes);
    }
    const clonal_status status = cohort_tally(cohort);
    return status == CLONAL_OK ? archive_encode(ARCHIVE_PRIOR, transfer_prior, cohort, bytes)
                               : status;
}

clonal_status clonal_cohort_save_prior(clonal_cohort *cohort, const char *path)
{
    if (is_null(cohort) || is_null(path))
        return CLONAL_ERROR_ARGUMENT;
    struct buffer bytes = {0};
    clonal_status status = error_if_broken(cohort->broken);
    if (status == CLONAL_OK)
        status = cohort_encode_prior(cohort, &bytes);
    if (status == CLONAL_OK)
        status = file_write(path, bytes.bytes, bytes.size);
    buffer_release(&bytes);
    return status;
}

/* The schedule's place is not stored either: it is the first work that is not done. */
/* A group's part of the permanent section, as loaded. */
struct stored_group {
    double hyperparameters[HYPERPARAMETERS];
    size_t stop;
    bool same_genes;
};

static bool are_same_names(const struct names *a, const struct names *b)
{
    return a->count == b->count && a->text.size == b->text.size &&
           (a->count == 0 || memcmp(a->text.bytes, b->text.bytes, a->text.size) == 0);
}

static void transfer_fit(struct group *group, struct learned *learned, struct stored_group *fit,
                         struct archive *archive)
{
    struct buffer scratch = {0};
    memcpy(fit->hyperparameters, group->learned.hyperparameters, sizeof fit->hyperparameters);
    fit->stop = group_has_learned(group) ? group->stop : STOP_NOT_YET;
    transfer_hyperparameters(fit->hyperparameters, archive);
    transfer_genes(&learned->genes, archive, &scratch);
    transfer_terms(&learned->prior, archive);
    archive_size(archive, &group->iteration, 0, INT32_MAX);
    archive_size(archive, &fit->stop, STOP_NOT_YET, STOP_APPLIED);
    archive_require(archive, group->applied == (fit->stop == STOP_APPLIED));
    group_transfer_totals(group, archive);
    fit->same_genes = is_good(archive) && are_same_names(&learned->genes, &group->learned.genes);
    buffer_release(&scratch);
}

/* Weights are keyed by gene number, so they are taken only if the genes are numbered as they were.
 */
static void load_fit(struct group *group, struct stored_group *fit, struct archive *archive)
{
    struct learned loaded = {0};
    transfer_fit(group, &loaded, fit, archive);
    if (fit->same_genes) {
        group->learned.prior.unseen = loaded.prior.unseen;
        archive_check(archive, prior_adopt(&group->learned.prior, &loaded.prior, true));
    }
    names_release(&loaded.genes);
    prior_release(&loaded.prior);
}

static void transfer_engine(clonal_cohort *cohort, const struct stored_group *fits, bool same_input,
                            struct archive *archive)
{
    const bool resumes =
        checkpoint_transfer_engine("hintra", ENGINE_VERSION, archive) && same_input;
    for (size_t g = 0; g < cohort->group_count && is_good(archive); g++) {
        struct group *group = &cohort->groups[g];
        const enum stop stop = fits[g].same_genes ? (enum stop)fits[g].stop : STOP_NOT_YET;
        bool adopts = !resumes || group->adopted;
        if (resumes)
            archive_flag(archive, &adopts);
        if (archive->loading && adopts)
            archive_check(archive, group_adopt(group, fits[g].hyperparameters, stop));
        else if (archive->loading)
            group_forget_likelihoods(group);
        if (resumes && archive_require(archive, fits[g].same_genes))
            group_transfer(group, archive);
    }
}

/* The schedule's place is not stored: it is the first work that is not done. */
static void transfer_checkpoint(void *object, struct archive *archive)
{
    clonal_cohort *cohort = object;
    const struct run_input input = {"cohort",
                                    cohort->model,
                                    &cohort->study,
                                    {cohort->given_prior.bytes, cohort->given_prior.size}};
    if (archive->version == 1) {
        version_1_load_checkpoint(cohort, &input, archive);
        return;
    }
    struct stored_group *fits = memory_zeroed(cohort->group_count, sizeof *fits);
    size_t section = archive_begin_section(archive);
    const enum input_match match = checkpoint_transfer_input(&input, archive);
    trace_transfer(&cohort->trace, archive);
    archive_check(archive, fits ? CLONAL_OK : CLONAL_ERROR_MEMORY);
    for (size_t g = 0; fits && g < cohort->group_count && is_good(archive); g++)
        if (archive->loading)
            load_fit(&cohort->groups[g], &fits[g], archive);
        else
            transfer_fit(&cohort->groups[g], &cohort->groups[g].learned, &fits[g], archive);
    archive_end_section(archive, section);
    section = archive_begin_section(archive);
    if (fits)
        transfer_engine(cohort, fits, match == INPUT_SAME, archive);
    archive_end_section(archive, section);
    free(fits);
}

clonal_status cohort_load_checkpoint(clonal_cohort *cohort, const char *path)
{
    const clonal_status status = archive_load(path, ARCHIVE_COHORT, transfer_checkpoint, cohort);
    if (status == CLONAL_OK)
        cohort_settle(cohort);
    return status;
}

clonal_status clonal_cohort_save(clonal_cohort *cohort, const char *path)
{
    if (is_null(cohort) || is_null(path))
        return CLONAL_ERROR_ARGUMENT;
    const clonal_status status = error_if_broken(cohort->broken);
    return status == CLONAL_OK ? archive_save(path, ARCHIVE_COHORT, transfer_checkpoint, cohort)
                               : status;
}
