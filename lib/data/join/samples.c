/* Which tumour and which sample each track belongs to. */
#include "data/join/members.h"

#include <stdlib.h>
#include <string.h>

/* The tumour of a sample name that several tumours use. */
enum { SHARED = -1 };

/* Fills in tumours from any other track that has the same sample, as a clinical table does. */
static void borrow_tumours(struct track_list all, int32_t *tumour_of)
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
static void assume_only_tumour(struct track_list all)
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

static clonal_status name_tumours(struct join *join, struct track_list all)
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

static int compare_samples(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    return a->sample == b->sample ? (int)a->role - (int)b->role
                                  : text_compare_natural(a->name, b->name);
}

static double *unknown_values(struct join *join, size_t count)
{
    double *values = POOL_ARRAY(&join->study->pool, double, count);
    for (size_t i = 0; values && i < count; i++)
        values[i] = NAN;
    return values;
}

/* Samples are those that have counts; segments of any other sample go unused. */
static clonal_status assign_samples(struct join *join, struct track_list tracks,
                                    struct tumour *tumour)
{
    const size_t size = (size_t)(tracks.end - tracks.first);
    const int32_t index = (int32_t)(tumour - join->study->tumours);
    tumour->name = join_label(join, tracks.first->tumour);
    tumour->samples = POOL_ARRAY(&join->study->pool, const char *, size);
    tumour->purity = unknown_values(join, size);
    tumour->ploidy = unknown_values(join, size);
    tumour->time = unknown_values(join, size);
    if (!tumour->samples || join->study->pool.failed)
        return CLONAL_ERROR_MEMORY;
    for (struct member *m = tracks.first; m < tracks.end; m++)
        m->name = join_label(join, m->sample);
    qsort(tracks.first, size, sizeof *tracks.first, compare_samples);
    int32_t latest = UNKNOWN;
    for (const struct member *m = tracks.first; m < tracks.end; m++) {
        if (m->normal) {
            join->assignments[m->track] =
                (struct assignment){has_counts(m) ? index : UNKNOWN, NORMAL_SAMPLE};
            continue;
        }
        if (has_counts(m) && m->sample != latest) {
            latest = m->sample;
            tumour->samples[tumour->sample_count++] = join_label(join, latest);
        }
        if (m->sample == latest)
            join->assignments[m->track] =
                (struct assignment){index, (int32_t)tumour->sample_count - 1};
    }
    if (tumour->sample_count > MAX_SAMPLES)
        return error_raise(CLONAL_ERROR_LIMIT,
                           "one tumour has %zu samples, and the limit is %d; samples of different "
                           "patients need a tumour_id",
                           tumour->sample_count, MAX_SAMPLES);
    return CLONAL_OK;
}

/* The setting `tumour` lists tumours, or else samples. Marks the labels of the tumours it means. */
static void choose_tumours(struct join *join, struct track_list all, bool *chosen)
{
    const char *wanted = join->settings->tumour;
    bool found = false;
    for (const struct member *m = all.first; m < all.end; m++)
        if (!*wanted || list_has(wanted, join_label(join, m->tumour)))
            found = chosen[m->tumour] = true;
    join->picks_samples = *wanted && !found;
    for (const struct member *m = all.first; join->picks_samples && m < all.end; m++)
        chosen[m->tumour] |=
            has_counts(m) && !m->normal && list_has(wanted, join_label(join, m->sample));
}

static bool is_wanted(const struct join *join, const struct member *member, const bool *chosen)
{
    return member->role != ROLE_DESCRIPTION && !join->dataset->tracks[member->track].unwanted &&
           chosen[member->tumour];
}

/* Keeps the tracks of tumours that have counts, ordered by tumour and role. */
static clonal_status gather(struct join *join, struct track_list *all)
{
    const size_t count = (size_t)(all->end - all->first);
    int32_t *rank = join_unknowns(join, join->dataset->labels.count);
    struct keyed *order = POOL_ARRAY(&join->scratch, struct keyed, count);
    struct member *sorted = POOL_ARRAY(&join->scratch, struct member, count);
    bool *chosen = POOL_ARRAY(&join->scratch, bool, join->dataset->labels.count);
    if (!rank || !order || !sorted || !chosen)
        return CLONAL_ERROR_MEMORY;
    choose_tumours(join, *all, chosen);
    for (const struct member *m = all->first; m < all->end; m++)
        if (has_counts(m) && is_wanted(join, m, chosen) && !m->normal)
            rank[m->tumour] = 0;
    clonal_status status = join_rank_labels(join, rank, &join->study->tumour_count);
    size_t kept = 0;
    for (const struct member *m = all->first; m < all->end; m++)
        if (rank[m->tumour] != UNKNOWN && is_wanted(join, m, chosen))
            order[kept++] = (struct keyed){(uint64_t)rank[m->tumour], m->role, (uint32_t)m->track};
    if (status == CLONAL_OK)
        status = sort_keyed(order, kept);
    for (size_t i = 0; i < kept; i++)
        sorted[i] = all->first[order[i].index];
    *all = (struct track_list){sorted, sorted + kept};
    return status;
}

static clonal_status check_tumours(const struct join *join, struct track_list all)
{
    const size_t count = join->study->tumour_count;
    if (count == 0 && *join->settings->tumour)
        return error_raise(CLONAL_ERROR_INPUT, "the input has no tumour or sample '%s'",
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

static clonal_status assign_tumours(struct join *join, struct track_list all)
{
    struct study *study = join->study;
    study->tumours = POOL_ARRAY(&study->pool, struct tumour, study->tumour_count);
    join->patients = POOL_ARRAY(&join->scratch, struct patient, study->tumour_count);
    clonal_status status = study->tumours && join->patients ? CLONAL_OK : CLONAL_ERROR_MEMORY;
    struct track_list tracks = {all.first, all.first};
    for (size_t tumour = 0; status == CLONAL_OK && tumour < study->tumour_count; tumour++) {
        tracks.first = tracks.end;
        while (tracks.end < all.end && tracks.end->tumour == tracks.first->tumour)
            tracks.end++;
        struct track_list picked = tracks;
        if (join->picks_samples)
            status = tracks_pick_samples(join, &picked);
        if (status == CLONAL_OK)
            status = tracks_name_samples(join, picked);
        if (status == CLONAL_OK)
            status = assign_samples(join, picked, &study->tumours[tumour]);
    }
    return status;
}

/* With no read counts at all, a lone tumour's samples are those that have bins or segments. */
static void let_segments_lead(struct track_list all)
{
    for (const struct member *m = all.first; m < all.end; m++)
        if (has_counts(m))
            return;
    for (struct member *m = all.first; m < all.end; m++)
        if (m->role == ROLE_SEGMENTS)
            m->role = ROLE_GERMLINE;
}

/* A file of counts at common SNPs may be of a sample that a VCF knows for the normal. */
static bool is_normal(const struct join *join, int32_t index)
{
    const struct track *track = &join->dataset->tracks[index];
    return track->normal ||
           (join_source(join, index)->traits & TRAIT_UNGENOTYPED &&
            note_is(&join->dataset->notes, NOTE_NORMAL, join_label(join, track->sample)));
}

clonal_status join_samples(struct join *join)
{
    const size_t count = join->dataset->track_count;
    struct member *members = POOL_ARRAY(&join->scratch, struct member, count);
    join->assignments = POOL_ARRAY(&join->scratch, struct assignment, count);
    if (!members || !join->assignments)
        return CLONAL_ERROR_MEMORY;
    for (int32_t i = 0; i < (int32_t)count; i++) {
        const struct track *track = &join->dataset->tracks[i];
        members[i] = (struct member){
            i, track->tumour, track->sample, join_source(join, i)->role, is_normal(join, i), NULL};
        join->assignments[i] = (struct assignment){UNKNOWN, UNKNOWN};
    }
    struct track_list all = {members, members + count};
    if (join->purpose == STUDY_ONE_TUMOUR)
        let_segments_lead(all);
    clonal_status status = name_tumours(join, all);
    if (status == CLONAL_OK)
        status = gather(join, &all);
    if (status == CLONAL_OK)
        status = check_tumours(join, all);
    return status == CLONAL_OK ? assign_tumours(join, all) : status;
}
