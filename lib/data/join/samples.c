/* Which tumour and which sample each track belongs to. */
#include "data/join/join.h"

#include <stdlib.h>
#include <string.h>

/* The tumour of a sample name that several tumours use. */
enum { SHARED = -1 };

/* A track, with its names as far as they are settled. */
struct member {
    int32_t track, tumour, sample; /* The last two are labels. */
    enum role role;
};

/* The tracks of one tumour, by role. */
struct family {
    struct member *first, *end;
};

static bool has_counts(const struct member *member)
{
    return member->role < ROLE_SEGMENTS;
}

static bool is_normal(const struct join *join, const struct member *member)
{
    return join->dataset->tracks[member->track].normal;
}

/* Fills in tumours from any other track that has the same sample, as a clinical table does. */
static void borrow_tumours(struct family all, int32_t *tumour_of)
{
    for (const struct member *m = all.first; m < all.end; m++)
        if (m->tumour != BLANK && m->sample != BLANK) {
            int32_t *known = &tumour_of[m->sample];
            *known = *known == BLANK || *known == m->tumour ? m->tumour : SHARED;
        }
    for (struct member *m = all.first; m < all.end; m++)
        if (m->tumour == BLANK && tumour_of[m->sample] != SHARED)
            m->tumour = tumour_of[m->sample];
}

/* Where the counts name just one tumour, every track that names none is of that one. */
static void assume_only_tumour(struct family all)
{
    int32_t only = BLANK;
    for (const struct member *m = all.first; m < all.end; m++)
        if (has_counts(m) && m->tumour != BLANK) {
            if (only != BLANK && only != m->tumour)
                return;
            only = m->tumour;
        }
    for (struct member *m = all.first; m < all.end; m++)
        if (m->tumour == BLANK)
            m->tumour = only;
}

static clonal_status name_tumours(struct join *join, struct family all)
{
    int32_t *tumour_of = POOL_ARRAY(&join->scratch, int32_t, join->dataset->labels.count);
    if (!tumour_of)
        return CLONAL_ERROR_MEMORY;
    borrow_tumours(all, tumour_of);
    const bool apart = join->purpose != STUDY_ONE_TUMOUR || *join->settings->tumour;
    for (struct member *m = all.first; apart && m < all.end; m++)
        if (m->tumour == BLANK && join_source(join, m->track)->traits & TRAIT_MANY_PATIENTS)
            m->tumour = m->sample;
    borrow_tumours(all, tumour_of);
    assume_only_tumour(all);
    return CLONAL_OK;
}

static bool is_word_byte(char c)
{
    return (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* Where the last mention of a name as a whole word ends in a path, or 0. */
static size_t mention(const char *path, const char *name)
{
    const size_t length = strlen(name);
    size_t end = 0;
    for (const char *at = strstr(path, name); at; at = strstr(at + 1, name))
        if ((at == path || !is_word_byte(at[-1])) && !is_word_byte(at[length]))
            end = (size_t)(at - path) + length;
    return end;
}

/* The sample that a track's path names, or BLANK. A later mention wins, and then a longer one. */
static int32_t sample_in_path(const struct join *join, struct family family, int32_t track)
{
    int32_t best = BLANK;
    size_t best_end = 0;
    for (const struct member *m = family.first; m < family.end; m++) {
        if (!has_counts(m) || m->sample == BLANK || is_normal(join, m))
            continue;
        const char *name = join_label(join, m->sample);
        const size_t end = mention(join_file(join, track), name);
        if (end > best_end ||
            (end > 0 && end == best_end && strlen(name) > strlen(join_label(join, best)))) {
            best = m->sample;
            best_end = end;
        }
    }
    return best;
}

/* Another unnamed file of the same format and contigs, which must be another sample; or NULL. */
static const struct member *rival_of(const struct join *join, struct family family,
                                     const struct member *member)
{
    const struct source *source = join_source(join, member->track);
    if (!(source->traits & TRAIT_WHOLE_SAMPLE))
        return NULL;
    for (const struct member *m = family.first; m < family.end; m++) {
        const struct source *other = join_source(join, m->track);
        if (other->name != source->name && other->format == source->format &&
            join->dataset->tracks[m->track].sample == BLANK && !is_normal(join, m) &&
            join_overlap(join, source, other))
            return m;
    }
    return NULL;
}

static clonal_status refuse_unnamed(const struct join *join, const struct member *member)
{
    return error_raise(CLONAL_ERROR_INPUT,
                       "%s does not say which sample it is of: put the sample's name in the file's "
                       "name, or list the files in a sample sheet (columns sample_id and file)",
                       join_file(join, member->track));
}

static clonal_status name_rivals(const struct join *join, struct family family)
{
    for (struct member *m = family.first; m < family.end; m++) {
        const struct member *rival = m->sample == BLANK ? rival_of(join, family, m) : NULL;
        if (!rival || is_normal(join, m))
            continue;
        struct family leaders = {family.first, family.first};
        while (leaders.end->role < m->role)
            leaders.end++;
        m->sample = sample_in_path(join, leaders, m->track);
        if (m->sample == BLANK)
            m->sample = join_source(join, m->track)->stem;
        if (m->sample == rival->sample)
            return refuse_unnamed(join, m);
    }
    return CLONAL_OK;
}

/* The name to give every track, if no kind of file has two samples: a VCF's TUMOR and a segment
 * file's P1 are then the same. Otherwise UNKNOWN. */
static int32_t only_sample(const struct join *join, struct family family)
{
    int32_t names[ROLE_DESCRIPTION] = {BLANK}, name = BLANK;
    for (const struct member *m = family.first; m < family.end; m++) {
        if (m->sample == BLANK || is_normal(join, m))
            continue;
        if (names[m->role] != BLANK && names[m->role] != m->sample)
            return UNKNOWN;
        names[m->role] = m->sample;
        name = name == BLANK ? m->sample : name;
    }
    return name == BLANK ? DEFAULT_SAMPLE : name;
}

static clonal_status name_alike(struct join *join, struct family family, int32_t name)
{
    clonal_status status = CLONAL_OK;
    for (struct member *m = family.first; status == CLONAL_OK && m < family.end; m++) {
        if (m->sample != BLANK && m->sample != name && !is_normal(join, m))
            status = note_add(&join->notes, "same_sample", "%s of %s is taken to be %s",
                              join_label(join, m->sample), join_file(join, m->track),
                              join_label(join, name));
        m->sample = name;
    }
    return status;
}

static clonal_status name_samples(struct join *join, struct family family)
{
    const clonal_status status = name_rivals(join, family);
    if (status != CLONAL_OK)
        return status;
    const int32_t only = only_sample(join, family);
    if (only != UNKNOWN)
        return name_alike(join, family, only);
    struct family counted = {family.first, family.first};
    while (counted.end < family.end && has_counts(counted.end))
        counted.end++;
    const int32_t only_counted = only_sample(join, counted);
    for (struct member *m = family.first; m < family.end; m++) {
        if (m->sample != BLANK || is_normal(join, m))
            continue;
        m->sample = only_counted != UNKNOWN ? only_counted : sample_in_path(join, family, m->track);
        if (m->sample == BLANK)
            return refuse_unnamed(join, m);
    }
    return CLONAL_OK;
}

static int compare_samples(const void *left, const void *right, void *join)
{
    const struct member *a = left, *b = right;
    if (a->sample == b->sample)
        return (int)a->role - (int)b->role;
    return text_compare_natural(join_label(join, a->sample), join_label(join, b->sample));
}

/* Samples are those that have counts; segments of any other sample go unused. */
static clonal_status seat_family(struct join *join, struct family family, struct tumour *tumour)
{
    const size_t size = (size_t)(family.end - family.first);
    const int32_t index = (int32_t)(tumour - join->study->tumours);
    tumour->name = join_label(join, family.first->tumour);
    tumour->samples = POOL_ARRAY(&join->study->pool, const char *, size);
    tumour->purity = POOL_ARRAY(&join->study->pool, double, size);
    tumour->ploidy = POOL_ARRAY(&join->study->pool, double, size);
    if (!tumour->samples || !tumour->purity || !tumour->ploidy)
        return CLONAL_ERROR_MEMORY;
    qsort_r(family.first, size, sizeof *family.first, compare_samples, join);
    int32_t latest = UNKNOWN;
    for (const struct member *m = family.first; m < family.end; m++) {
        if (is_normal(join, m)) {
            join->seats[m->track] = (struct seat){has_counts(m) ? index : UNKNOWN, NORMAL_SAMPLE};
            continue;
        }
        if (has_counts(m) && m->sample != latest) {
            latest = m->sample;
            tumour->purity[tumour->sample_count] = tumour->ploidy[tumour->sample_count] = NAN;
            tumour->samples[tumour->sample_count++] = join_label(join, latest);
        }
        if (m->sample == latest)
            join->seats[m->track] = (struct seat){index, (int32_t)tumour->sample_count - 1};
    }
    if (tumour->sample_count > MAX_SAMPLES)
        return error_raise(CLONAL_ERROR_LIMIT,
                           "one tumour has %zu samples, and the limit is %d; samples of different "
                           "patients need a tumour_id",
                           tumour->sample_count, MAX_SAMPLES);
    return CLONAL_OK;
}

static bool is_wanted(const struct join *join, const struct member *member)
{
    const char *wanted = join->settings->tumour;
    return member->role != ROLE_DESCRIPTION && !join->dataset->tracks[member->track].unwanted &&
           (!*wanted || list_has(wanted, join_label(join, member->tumour)));
}

/* Keeps the tracks of tumours that have counts, ordered by tumour and role. */
static clonal_status gather(struct join *join, struct family *all)
{
    const size_t count = (size_t)(all->end - all->first);
    int32_t *rank = join_unknowns(join, join->dataset->labels.count);
    struct keyed *order = POOL_ARRAY(&join->scratch, struct keyed, count);
    struct member *sorted = POOL_ARRAY(&join->scratch, struct member, count);
    if (!rank || !order || !sorted)
        return CLONAL_ERROR_MEMORY;
    for (const struct member *m = all->first; m < all->end; m++)
        if (has_counts(m) && is_wanted(join, m) && !is_normal(join, m))
            rank[m->tumour] = 0;
    clonal_status status = join_rank_labels(join, rank, &join->study->tumour_count);
    size_t kept = 0;
    for (const struct member *m = all->first; m < all->end; m++)
        if (rank[m->tumour] != UNKNOWN && is_wanted(join, m))
            order[kept++] = (struct keyed){(uint64_t)rank[m->tumour], m->role, (uint32_t)m->track};
    if (status == CLONAL_OK)
        status = sort_keyed(order, kept);
    for (size_t i = 0; i < kept; i++)
        sorted[i] = all->first[order[i].index];
    *all = (struct family){sorted, sorted + kept};
    return status;
}

static clonal_status check_tumours(const struct join *join, struct family all)
{
    const size_t count = join->study->tumour_count;
    if (count == 0 && *join->settings->tumour)
        return error_raise(CLONAL_ERROR_INPUT, "the input has no tumour '%s'",
                           join->settings->tumour);
    if (count > 0 && all.first->tumour == BLANK && (count > 1 || join->purpose == STUDY_COHORT))
        return error_raise(CLONAL_ERROR_INPUT,
                           "%s does not say which tumour it is of: give it a tumour_id column, or "
                           "list it in a sample sheet (columns tumour_id and file)",
                           join_file(join, all.first->track));
    if (count > 1 && join->purpose == STUDY_ONE_TUMOUR)
        return error_raise(CLONAL_ERROR_INPUT,
                           "the input has %zu tumours, from '%s' to '%s', and this job takes one: "
                           "choose it with the setting 'tumour'",
                           count, join_label(join, all.first->tumour),
                           join_label(join, all.end[-1].tumour));
    return CLONAL_OK;
}

static clonal_status seat_all(struct join *join, struct family all)
{
    struct study *study = join->study;
    study->tumours = POOL_ARRAY(&study->pool, struct tumour, study->tumour_count);
    join->patients = POOL_ARRAY(&join->scratch, struct patient, study->tumour_count);
    clonal_status status = study->tumours && join->patients ? CLONAL_OK : CLONAL_ERROR_MEMORY;
    struct family family = {all.first, all.first};
    for (size_t tumour = 0; status == CLONAL_OK && tumour < study->tumour_count; tumour++) {
        family.first = family.end;
        while (family.end < all.end && family.end->tumour == family.first->tumour)
            family.end++;
        status = name_samples(join, family);
        if (status == CLONAL_OK)
            status = seat_family(join, family, &study->tumours[tumour]);
    }
    return status;
}

/* With no read counts at all, a lone tumour's samples are those that have bins or segments. */
static void let_segments_lead(struct family all)
{
    for (const struct member *m = all.first; m < all.end; m++)
        if (has_counts(m))
            return;
    for (struct member *m = all.first; m < all.end; m++)
        if (m->role == ROLE_SEGMENTS)
            m->role = ROLE_GERMLINE;
}

clonal_status join_samples(struct join *join)
{
    const size_t count = join->dataset->track_count;
    struct member *members = POOL_ARRAY(&join->scratch, struct member, count);
    join->seats = POOL_ARRAY(&join->scratch, struct seat, count);
    if (!members || !join->seats)
        return CLONAL_ERROR_MEMORY;
    for (int32_t i = 0; i < (int32_t)count; i++) {
        const struct track *track = &join->dataset->tracks[i];
        members[i] = (struct member){i, track->tumour, track->sample, join_source(join, i)->role};
        join->seats[i] = (struct seat){UNKNOWN, UNKNOWN};
    }
    struct family all = {members, members + count};
    if (join->purpose == STUDY_ONE_TUMOUR)
        let_segments_lead(all);
    clonal_status status = name_tumours(join, all);
    if (status == CLONAL_OK)
        status = gather(join, &all);
    if (status == CLONAL_OK)
        status = check_tumours(join, all);
    return status == CLONAL_OK ? seat_all(join, all) : status;
}
