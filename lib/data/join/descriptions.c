/* What any track says of its tumour: its group and sex. */
#include "data/join/join.h"

#include <string.h>

struct directory {
    int32_t *tumour_named, *tumour_with_sample; /* For each label. */
};

/* The study's names point into its copy of the labels, so they can be looked up again. */
static int32_t label_of(const struct join *join, const char *name)
{
    return names_find(&join->dataset->labels, name, strlen(name));
}

static int32_t find_sample(const struct tumour *tumour, const char *name)
{
    for (size_t sample = 0; sample < tumour->sample_count; sample++)
        if (tumour->samples[sample] == name)
            return (int32_t)sample;
    return UNKNOWN;
}

static struct assignment find_seat(const struct join *join, struct directory directory,
                                   const struct track *track)
{
    const int32_t tumour = track->tumour != BLANK && directory.tumour_named[track->tumour] >= 0
                               ? directory.tumour_named[track->tumour]
                               : directory.tumour_with_sample[track->sample];
    if (tumour == UNKNOWN || track->sample == BLANK)
        return (struct assignment){tumour, UNKNOWN};
    const struct tumour *found = &join->study->tumours[tumour];
    const int32_t sample = find_sample(found, join_label(join, track->sample));
    const bool other_patient =
        track->tumour != BLANK && *found->name && found->name != join_label(join, track->tumour);
    return (struct assignment){sample == UNKNOWN || other_patient ? UNKNOWN : tumour, sample};
}

/* Seats the rows of clinical tables. One with a tumour and no sample describes all its samples. */
static clonal_status seat_descriptions(struct join *join)
{
    const clonal_dataset *dataset = join->dataset;
    const struct directory directory = {join_unknowns(join, dataset->labels.count),
                                        join_unknowns(join, dataset->labels.count)};
    if (!directory.tumour_named || !directory.tumour_with_sample)
        return CLONAL_ERROR_MEMORY;
    for (size_t i = 0; i < join->study->tumour_count; i++) {
        const struct tumour *tumour = &join->study->tumours[i];
        directory.tumour_named[label_of(join, tumour->name)] = (int32_t)i;
        for (size_t sample = 0; sample < tumour->sample_count; sample++)
            directory.tumour_with_sample[label_of(join, tumour->samples[sample])] = (int32_t)i;
    }
    for (int32_t i = 0; i < (int32_t)dataset->track_count; i++)
        if (join_source(join, i)->role == ROLE_DESCRIPTION)
            join->assignments[i] = find_seat(join, directory, &dataset->tracks[i]);
    return CLONAL_OK;
}

static clonal_status describe_patient(const struct join *join, int32_t index)
{
    const struct track *track = &join->dataset->tracks[index];
    const struct assignment owner = join->assignments[index];
    struct patient *patient = &join->patients[owner.tumour];
    const struct source *source = join_source(join, index);
    patient->has_normal |= owner.sample == NORMAL_SAMPLE && source->role == ROLE_GERMLINE;
    patient->ungenotyped |= (source->traits & TRAIT_UNGENOTYPED) != 0;
    if (track->sex == SEX_AUTO)
        return CLONAL_OK;
    if (patient->sex != SEX_AUTO && patient->sex != track->sex)
        return error_raise(CLONAL_ERROR_INPUT,
                           "%s contradicts the sex given before for tumour '%s'",
                           join_file(join, index), join->study->tumours[owner.tumour].name);
    patient->sex = track->sex;
    return CLONAL_OK;
}

/* Where a tumour's samples are in different groups, the first sample decides. */
static clonal_status assign_groups(struct join *join)
{
    struct study *study = join->study;
    int32_t *decider = POOL_ARRAY(&join->scratch, int32_t, study->tumour_count);
    if (!decider)
        return CLONAL_ERROR_MEMORY;
    bool found = false, mixed = false;
    for (size_t i = 0; i < join->dataset->track_count; i++) {
        const struct assignment owner = join->assignments[i];
        if (owner.tumour == UNKNOWN || join->dataset->tracks[i].group == BLANK)
            continue;
        const char *group = join_label(join, join->dataset->tracks[i].group);
        const char **held = &study->tumours[owner.tumour].group;
        mixed |= *held && *held != group;
        if (!*held || owner.sample < decider[owner.tumour] ||
            (owner.sample == decider[owner.tumour] && strcmp(group, *held) < 0)) {
            *held = group;
            decider[owner.tumour] = owner.sample;
        }
        found = true;
    }
    if (!found)
        return error_raise(CLONAL_ERROR_INPUT, "no input gives these tumours a '%s' to group by",
                           join->settings->group_by);
    for (size_t i = 0; i < study->tumour_count; i++)
        if (!study->tumours[i].group)
            study->tumours[i].group = "unknown";
    return mixed ? note_add(&join->notes, "warning:mixed_groups",
                            "some tumours have samples in several groups, and go with their first")
                 : CLONAL_OK;
}

/* Segments that fit no sample at all are more likely misnamed than unwanted. */
static clonal_status check_seated(const struct join *join, const struct source *source)
{
    for (size_t i = source->tracks.first; i < source->tracks.end; i++)
        if (join->assignments[i].tumour != UNKNOWN || join->dataset->tracks[i].normal)
            return CLONAL_OK;
    if (source->tracks.first == source->tracks.end || join->study->tumour_count == 0 ||
        *join->settings->tumour)
        return CLONAL_OK;
    const struct track *track = &join->dataset->tracks[source->tracks.first];
    return error_raise(CLONAL_ERROR_INPUT,
                       "%s matches no sample: it has '%s', and the read counts have '%s'; a sample "
                       "sheet (columns sample_id and file) can rename it",
                       join_label(join, source->name),
                       join_label(join, track->sample == BLANK ? track->tumour : track->sample),
                       join->study->tumours[0].samples[0]);
}

clonal_status join_descriptions(struct join *join)
{
    const clonal_dataset *dataset = join->dataset;
    bool described = false;
    for (size_t i = 0; i < dataset->source_count; i++)
        described |= dataset->sources[i].role == ROLE_DESCRIPTION;
    clonal_status status = described ? seat_descriptions(join) : CLONAL_OK;
    for (size_t i = 0; status == CLONAL_OK && i < dataset->source_count; i++)
        status = check_seated(join, &dataset->sources[i]);
    for (int32_t i = 0; status == CLONAL_OK && i < (int32_t)dataset->track_count; i++)
        if (join->assignments[i].tumour != UNKNOWN)
            status = describe_patient(join, i);
    return status == CLONAL_OK && *join->settings->group_by ? assign_groups(join) : status;
}
