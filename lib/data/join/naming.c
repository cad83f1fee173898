/* Which sample each of a tumour's tracks is of, where the files do not say or do not agree. */
#include "data/join/members.h"

#include <string.h>

static int32_t pair_of(const struct join *join, const struct member *member)
{
    return member->normal ? BLANK : join->dataset->tracks[member->track].pair;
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
static int32_t sample_in_path(const struct join *join, struct track_list tracks, int32_t track)
{
    int32_t best = BLANK;
    size_t best_end = 0;
    for (const struct member *m = tracks.first; m < tracks.end; m++) {
        if (!has_counts(m) || m->sample == BLANK || m->normal)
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
static const struct member *duplicate_of(const struct join *join, struct track_list tracks,
                                         const struct member *member)
{
    const struct source *source = join_source(join, member->track);
    if (!(source->traits & TRAIT_WHOLE_SAMPLE))
        return NULL;
    for (const struct member *m = tracks.first; m < tracks.end; m++) {
        const struct source *other = join_source(join, m->track);
        if (other->name != source->name && other->format == source->format &&
            join->dataset->tracks[m->track].sample == BLANK && !m->normal &&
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

static clonal_status name_duplicates(const struct join *join, struct track_list tracks)
{
    for (struct member *m = tracks.first; m < tracks.end; m++) {
        const struct member *duplicate = m->sample == BLANK ? duplicate_of(join, tracks, m) : NULL;
        if (!duplicate || m->normal)
            continue;
        struct track_list leaders = {tracks.first, tracks.first};
        while (leaders.end->role < m->role)
            leaders.end++;
        m->sample = sample_in_path(join, leaders, m->track);
        if (m->sample == BLANK)
            m->sample = join_source(join, m->track)->stem;
        if (m->sample == duplicate->sample)
            return refuse_unnamed(join, m);
    }
    return CLONAL_OK;
}

/* The name to give every track, if no kind of file has two samples: a VCF's TUMOR and a segment
 * file's P1 are then the same. Otherwise UNKNOWN. */
static int32_t only_sample(struct track_list tracks)
{
    int32_t names[ROLE_DESCRIPTION] = {BLANK}, name = BLANK;
    for (const struct member *m = tracks.first; m < tracks.end; m++) {
        if (m->sample == BLANK || m->normal)
            continue;
        if (names[m->role] != BLANK && names[m->role] != m->sample)
            return UNKNOWN;
        names[m->role] = m->sample;
        name = name == BLANK ? m->sample : name;
    }
    return name == BLANK ? DEFAULT_SAMPLE : name;
}

static clonal_status name_alike(struct join *join, struct track_list tracks, int32_t name)
{
    clonal_status status = CLONAL_OK;
    for (struct member *m = tracks.first; status == CLONAL_OK && m < tracks.end; m++) {
        if (m->sample != BLANK && m->sample != name && !m->normal)
            status = note_add(&join->notes, "same_sample", "%s of %s is taken to be %s",
                              join_label(join, m->sample), join_file(join, m->track),
                              join_label(join, name));
        m->sample = name;
    }
    return status;
}

/* The shortest name that a file of counts gives the T of a pair: sarek's Mutect2 writes PATIENT_T.
 */
static int32_t sample_of_pair(const struct join *join, struct track_list tracks, int32_t pair)
{
    const char *wanted = join_label(join, pair);
    const size_t length = strlen(wanted);
    int32_t best = pair;
    size_t shortest = SIZE_MAX;
    for (const struct member *m = tracks.first; m < tracks.end && has_counts(m); m++) {
        const char *name = join_label(join, m->sample);
        const size_t size = strlen(name);
        if (m->normal || pair_of(join, m) != BLANK || size >= shortest ||
            !names_sample(name, wanted, length))
            continue;
        best = m->sample;
        shortest = size;
    }
    return best;
}

/* Where there is only one sample, its files need not agree on its name, and keep it. */
static void name_pairs(const struct join *join, struct track_list tracks)
{
    bool several = only_sample(tracks) == UNKNOWN;
    int32_t seen = BLANK;
    for (const struct member *m = tracks.first; m < tracks.end; m++)
        if (pair_of(join, m) != BLANK) {
            several |= seen != BLANK && seen != pair_of(join, m);
            seen = pair_of(join, m);
        }
    for (struct member *m = tracks.first; several && m < tracks.end; m++)
        if (pair_of(join, m) != BLANK)
            m->sample = sample_of_pair(join, tracks, pair_of(join, m));
}

clonal_status tracks_name_samples(struct join *join, struct track_list tracks)
{
    name_pairs(join, tracks);
    const clonal_status status = name_duplicates(join, tracks);
    if (status != CLONAL_OK)
        return status;
    const int32_t only = only_sample(tracks);
    if (only != UNKNOWN)
        return name_alike(join, tracks, only);
    struct track_list counted = {tracks.first, tracks.first};
    while (counted.end < tracks.end && has_counts(counted.end))
        counted.end++;
    const int32_t only_counted = only_sample(counted);
    for (struct member *m = tracks.first; m < tracks.end; m++) {
        if (m->sample != BLANK || m->normal)
            continue;
        m->sample = only_counted != UNKNOWN ? only_counted : sample_in_path(join, tracks, m->track);
        if (m->sample == BLANK)
            return refuse_unnamed(join, m);
    }
    return CLONAL_OK;
}

static bool is_picked(const struct join *join, const struct member *member)
{
    return list_has(join->settings->tumour, join_label(join, member->sample));
}

/* A sample is left out if it stands beside a picked one in the same kind of file. A file of another
 * kind may have its own name for the picked one. */
clonal_status tracks_pick_samples(struct join *join, struct track_list *tracks)
{
    name_pairs(join, *tracks);
    const clonal_status status = name_duplicates(join, *tracks);
    bool *left_out = POOL_ARRAY(&join->scratch, bool, join->dataset->labels.count);
    if (status != CLONAL_OK || !left_out)
        return left_out ? status : CLONAL_ERROR_MEMORY;
    bool has_picked[ROLE_DESCRIPTION] = {false};
    for (struct member *m = tracks->first; m < tracks->end; m++) {
        if (m->sample == BLANK && !m->normal)
            m->sample = sample_in_path(join, *tracks, m->track);
        has_picked[m->role] |= is_picked(join, m);
    }
    for (const struct member *m = tracks->first; m < tracks->end; m++)
        left_out[m->sample] |= has_picked[m->role] && m->sample != BLANK && !is_picked(join, m);
    struct member *kept = tracks->first;
    for (const struct member *m = tracks->first; m < tracks->end; m++)
        if (m->normal || !left_out[m->sample])
            *kept++ = *m;
    tracks->end = kept;
    return CLONAL_OK;
}
